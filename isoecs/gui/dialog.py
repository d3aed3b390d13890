"""A question that must be answered before the game goes on."""

import functools
from collections.abc import Callable, Mapping
from typing import Unpack

from isoecs.gui.controls import Button
from isoecs.gui.display import Label
from isoecs.gui.layout import BoxOptions, Panel, Row, Spacer
from isoecs.gui.text import RichText
from isoecs.gui.widget import Widget

Callback = Callable[[], object] | None


class Dialog(Panel):
    """A modal panel in the middle of the frame. Each button closes it and then calls its function, if any.

    The first button has the focus. Escape closes it too, and calls `on_cancel`, unless not `cancellable`.
    """

    modal = True
    anchor: str | None = "center"
    width: float | None = 380

    def __init__(
        self,
        title: str,
        *content: RichText | Widget,
        buttons: Mapping[str, Callback] | None = None,
        on_cancel: Callback = None,
        cancellable: bool = True,
        **options: Unpack[BoxOptions],
    ) -> None:
        choices = [
            Button(text, functools.partial(self._finish, callback), primary=index == 0)
            for index, (text, callback) in enumerate(({"OK": None} if buttons is None else buttons).items())
        ]
        parts = (part if isinstance(part, Widget) else Label(part) for part in content)
        super().__init__(*parts, Spacer(height=0), Row(Spacer(), *choices), title=title, **options)
        self.on_cancel, self.cancellable = on_cancel, cancellable
        self._default = choices[:1]

    def key_down(self, key: str) -> bool:
        if key == "escape" and self.cancellable:
            self._finish(self.on_cancel)
        elif key == "enter":  # from a text field
            for button in self._default:
                if button.usable:
                    button.activate()
        return key in ("escape", "enter")

    def _finish(self, callback: Callback) -> None:
        self.close()
        if callback is not None:
            callback()

"""The widgets that are on the screen: their order, their look, and finding them."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, overload

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError, NotFoundError, unknown
from isoecs.gui.pixels import Point, Rect, Size
from isoecs.gui.root import Root
from isoecs.gui.style import Style
from isoecs.gui.theme import Theme
from isoecs.gui.widget import Widget

Kind = TypeVar("Kind", bound=Widget)

SCALES = (0.25, 8.0)


class Scene:
    def __init__(self, size: Size, theme: Theme | None = None) -> None:
        self.locate: Callable[[int, float], Point | None] = lambda entity, above: None
        """The point of the frame at a height over an entity; None hides what follows it."""
        self.alive: Callable[[int], bool] = lambda entity: True
        """What follows an entity is removed once this is False."""
        self.style = Style(theme or Theme(), 1.0)
        self.arrangement = 0
        """Grows whenever a widget that follows nothing may have come, gone, moved or changed its size."""
        self._roots: list[Root] = []
        self.resize(size)

    @property
    def size(self) -> Size:
        return self.bounds.width, self.bounds.height

    def resize(self, size: Size) -> None:
        self.bounds = Rect(0, 0, int(size[0]), int(size[1]))
        self._restyle()

    @property
    def scale(self) -> float:
        """Pixels to a unit. Text and skins are painted at the new size, not stretched."""
        return self.style.scale

    @scale.setter
    def scale(self, scale: float) -> None:
        if not SCALES[0] <= scale <= SCALES[1]:
            raise InvalidValueError(f"the GUI's scale must be from {SCALES[0]} to {SCALES[1]}, not {scale!r}")
        self._restyle(scale=float(scale))

    @property
    def theme(self) -> Theme:
        return self.style.theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._restyle(theme=theme)

    @property
    def images(self) -> Callable[[str], Pixels]:
        """Gives the straight-alpha pixels of an image's name. By default, names are files."""
        return self.style.images

    @images.setter
    def images(self, images: Callable[[str], Pixels]) -> None:
        self._restyle(images=images)

    def forget_images(self) -> None:
        """Have every widget fetch its images again, and be painted afresh."""
        self.images = functools.partial(self.images)  # to them, a new source

    @property
    def widgets(self) -> list[Widget]:
        """Those that were added, from back to front: followers, then the rest, then modal ones."""
        return [root.widget for root in self._roots]

    @overload
    def find(self, label: str) -> Any: ...
    @overload
    def find(self, label: str, kind: type[Kind]) -> Kind: ...
    def find(self, label: str, kind: type[Widget] = Widget) -> Any:
        """The visible widget with this name or these words: the front one, and a control before a label."""
        known = [widget for widget in self.showing() if isinstance(widget, kind)]
        if found := [widget for widget in known if label and label in (widget.name, widget.label)]:
            return min(found, key=lambda widget: (widget.name != label, not widget.focusable))
        labels = (text for widget in known for text in (widget.name, widget.label))
        raise NotFoundError(unknown("widget", label, labels))

    def widget_at(self, x: float, y: float) -> Widget | None:
        """The front widget under a point that is solid or has a tooltip. None is behind a modal one."""
        for root in reversed(self._roots):
            widget = root.widget
            notices = (widget.modal or root.cast.notices_pointer) and widget.visible and not root.inert
            if notices and ((found := root.hit(x, y)) or (widget.modal and root.shown)):
                return found
        return None

    def covers(self, x: float, y: float) -> bool:
        """A click at this point would not reach the game."""
        found = self.widget_at(x, y)
        return self.modal is not None or (found is not None and any(each.solid for each in found.lineage()))

    @property
    def modal(self) -> Widget | None:
        """The front modal widget that shows."""
        for root in reversed(self._roots):
            if not root.widget.modal or root.inert:
                break
            if root.shown:
                return root.widget
        return None

    def showing(self) -> Iterator[Widget]:
        """Every visible widget, those inside others too, from the front."""
        for root in reversed(self._roots):
            if not root.hidden:
                yield from root.widget.walk()

    def _restyle(self, **changes: Any) -> None:
        style = self.style._replace(**changes)
        if style != self.style or not changes:
            self.style = style
            for root in self._roots:
                root.widget._forget()
                root.invalidate(layout=True)

"""One line of text that the player edits."""

import re
from collections.abc import Callable
from typing import Unpack

from isoecs.gui.attributes import FUNCTION, passes
from isoecs.gui.canvas import Canvas
from isoecs.gui.pixels import Point, Rect, Size
from isoecs.gui.style import Style
from isoecs.gui.text import printable
from isoecs.gui.widget import Options, Widget

_INSET = 9
_BLINK_SECONDS = 0.55
_WORD_START = re.compile(r"\b\w")


class TextField(Widget):
    """While it has the focus, keys go to it and not to the game. Enter submits, and Escape leaves."""

    solid = focusable = takes_text = True
    looks = Widget.looks | {"text"}
    _checks = Widget._checks | {
        "text": passes("a string", lambda text: isinstance(text, str)),
        "on_change": FUNCTION,
        "on_submit": FUNCTION,
    }

    def __init__(
        self,
        text: str = "",
        *,
        placeholder: str = "",
        max_length: int = 256,
        secret: bool = False,
        on_change: Callable[[str], object] | None = None,
        on_submit: Callable[[str], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self._lit_for = 0.0
        self._shift = 0  # pixels of the text that are out of sight to the left
        self._text = ""
        self._caret = self._mark = 0  # the selection lies between the two
        self.text, self.placeholder, self.max_length, self.secret = text, placeholder, max_length, secret
        self.on_change, self.on_submit = on_change, on_submit

    @property
    def text(self) -> str:
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        if text != self._text:
            self._text = printable(text).replace("\n", " ")
            self._caret = self._mark = len(self._text)

    @property
    def label(self) -> str:
        return self.placeholder

    @property
    def selection(self) -> str:
        return self._text[slice(*self._range())]

    def measure(self, style: Style, room: int) -> Size:
        return style.px(200), max(style.px(style.theme.control_height), style.font().height)

    def update(self, dt: float) -> None:
        if self.focused:
            was_lit, self._lit_for = self._caret_is_lit(), self._lit_for + dt
            if was_lit != self._caret_is_lit():
                self.invalidate()

    def paint(self, canvas: Canvas) -> None:
        style, theme, area, font = canvas.style, canvas.style.theme, canvas.area, canvas.style.font()
        canvas.skin(theme.well, state="hover" if self.hovered else "normal")
        canvas = canvas.clipped(area.inset(style.px(3)))
        edges, top = self._edges(style), (area.height - font.height) // 2
        if self.focused:
            start, end = (edges[index] for index in self._range())
            canvas.skin(theme.selection, Rect(start, top, end - start, font.height), theme.accent)
            if self._caret_is_lit():
                canvas.fill(Rect(edges[self._caret], top, style.hairline, font.height), theme.accent)
        words, color = (
            (self._shown(), theme.text) if self._text else (printable(self.placeholder), theme.muted)
        )
        canvas.text(words, font, edges[0], top + font.ascent, color)

    def pointer_down(self, at: Point, button: str) -> bool:
        if button == "mouse_left" and self.gui is not None:
            self._move(self._index_at(self.gui.style, at[0]), select=self.gui.holds("shift"))
        return button == "mouse_left"

    def pointer_moved(self, at: Point) -> None:
        if self.pressed and self.gui is not None:
            self._move(self._index_at(self.gui.style, at[0]), select=True)

    def typed(self, text: str) -> None:
        start, end = self._range()
        room = max(self.max_length - len(self._text) + end - start, 0)
        self._replace(start, end, printable(text)[:room])

    def key_down(self, key: str) -> bool:
        assert self.gui is not None
        shift, command = self.gui.holds("shift"), self.gui.holds("ctrl") or self.gui.holds("meta")
        start, end = self._range()
        before, after = self._neighbours(by_word=command or self.gui.holds("alt"))
        if key in ("left", "right") and start < end and not shift:
            self._move(start if key == "left" else end, select=False)
        elif key in ("left", "right", "home", "end"):
            self._move({"left": before, "right": after, "home": 0, "end": len(self._text)}[key], shift)
        elif key in ("backspace", "delete"):
            if start == end:
                start, end = (before, end) if key == "backspace" else (start, after)
            self._replace(start, end, "")
        elif key == "enter" and self.on_submit is not None:
            self.on_submit(self._text)
        elif command and not self.gui.holds("alt"):  # AltGr arrives as Ctrl and Alt, and types a character
            self._shortcut(key)
        else:
            return False
        return True

    def _shortcut(self, key: str) -> None:
        if key == "a":
            self._mark = 0
            self._move(len(self._text), select=True)
        elif key in ("c", "x") and self.selection and not self.secret and self.gui is not None:
            self.gui.copy(self.selection)
            if key == "x":
                self._replace(*self._range(), "")

    def _shown(self) -> str:
        return "•" * len(self._text) if self.secret else self._text

    def _range(self) -> tuple[int, int]:
        return min(self._caret, self._mark), max(self._caret, self._mark)

    def _caret_is_lit(self) -> bool:
        return self._lit_for // _BLINK_SECONDS % 2 == 0

    def _neighbours(self, by_word: bool) -> tuple[int, int]:
        """The places that the caret steps to, on either side."""
        stops = [word.start() for word in _WORD_START.finditer(self._shown())]
        if not by_word:
            stops = [self._caret - 1, min(self._caret + 1, len(self._text))]
        return (
            max([0, *(stop for stop in stops if stop < self._caret)]),
            min([len(self._text), *(stop for stop in stops if stop > self._caret)]),
        )

    def _scroll(self, style: Style) -> tuple[list[int], int]:
        """The characters' offsets, and the least change of `_shift` that has the caret in sight."""
        offsets, room = style.font().offsets(self._shown()), self._box.width - 2 * style.px(_INSET)
        caret = offsets[self._caret]
        return offsets, max(min(self._shift, caret, offsets[-1] - room), caret - room, 0)

    def _edges(self, style: Style) -> list[int]:
        """Where each gap between characters is, from the field's left side."""
        offsets, shift = self._scroll(style)
        return [offset - shift + style.px(_INSET) for offset in offsets]

    def _index_at(self, style: Style, x: float) -> int:
        edges = self._edges(style)
        return min(range(len(edges)), key=lambda index: abs(edges[index] - x))

    def _move(self, caret: int, select: bool) -> None:
        assert self.gui is not None
        self._shift = self._scroll(self.gui.style)[1]
        self._caret, self._lit_for = caret, 0.0
        if not select:
            self._mark = caret
        self.invalidate()

    def _replace(self, start: int, end: int, text: str) -> None:
        old, self._text = self._text, self._text[:start] + text + self._text[end:]
        self._caret = start + len(text)
        self._move(self._caret, select=False)
        if self._text != old and self.on_change is not None:
            self.on_change(self._text)

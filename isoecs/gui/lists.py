"""Widgets that scroll: any widgets in a window, and a list of rows to choose from."""

from collections.abc import Callable, Iterable
from typing import TypeVar, Unpack

from isoecs.errors import InvalidValueError
from isoecs.gui.attributes import COUNT, FINITE, FUNCTION
from isoecs.gui.canvas import Canvas
from isoecs.gui.layout import Column
from isoecs.gui.pixels import Point, Rect, Size
from isoecs.gui.style import Style
from isoecs.gui.text import RichText, lay_out, plain
from isoecs.gui.widget import Options, Widget

Child = TypeVar("Child", bound=Widget)

_BAR_ROOM = 12
_NOTCH = 48
_INSET = 3


class _Scrolling(Widget):
    """Keeps how far its content has scrolled, and works the scroll bar."""

    solid = clips = True
    grow: float = 1
    looks = Widget.looks | {"scroll"}
    _checks = Widget._checks | {"scroll": FINITE}

    _scale = 1.0
    _extent = 0  # the content's height, in pixels
    _scroll = 0.0
    _grip: float | None = None  # where the pointer holds the thumb

    @property
    def scroll(self) -> float:
        """The units of content that are out of sight above. Assigning too many scrolls to the end."""
        self._settle()
        return self._hidden / self._scale

    @scroll.setter
    def scroll(self, units: float) -> None:
        self._scroll = units

    @property
    def _limit(self) -> int:
        return max(self._extent - self._box.height, 0)

    @property
    def _hidden(self) -> int:
        return min(max(round(self._scroll * self._scale), 0), self._limit)

    def _settle(self) -> None:
        if (root := self._top()._root) is not None:
            root.settle()

    def _scroll_to(self, pixels: float) -> None:
        self._scroll = min(max(pixels, 0), self._limit) / self._scale
        self.invalidate()

    def reveal(self, rect: Rect) -> None:
        self._scroll_to(self._hidden + min(rect.top, max(rect.bottom - self._box.height, 0)))

    def scrolled(self, notches: float) -> bool:
        self._scroll_to(min(self._scroll * self._scale, self._limit) - notches * _NOTCH * self._scale)
        return self._limit > 0

    def pointer_down(self, at: Point, button: str) -> bool:
        if button != "mouse_left" or not self._over_bar(at):
            return False
        thumb = self._thumb()
        self._grip = at[1] - thumb.top if thumb.top <= at[1] < thumb.bottom else thumb.height / 2
        self.pointer_moved(at)
        return True

    def pointer_moved(self, at: Point) -> None:
        if self._grip is not None:
            inset = round(_INSET * self._scale)
            travel = self._box.height - 2 * inset - self._thumb().height
            self._scroll_to((at[1] - self._grip - inset) / max(travel, 1) * self._limit)

    def pointer_up(self, at: Point, button: str, inside: bool) -> None:
        self._grip = None
        self.invalidate()

    def _over_bar(self, at: Point) -> bool:
        return self._limit > 0 and at[0] >= self._box.width - _BAR_ROOM * self._scale

    def _thumb(self) -> Rect:
        inset, width = round(_INSET * self._scale), round(6 * self._scale)
        track = self._box.height - 2 * inset
        length = min(max(track * self._box.height // self._extent, 4 * width), track)
        top = inset + round((track - length) * self._hidden / self._limit)
        return Rect(self._box.width - inset - width, top, width, length)

    def _paint_bar(self, canvas: Canvas) -> None:
        if self._limit:
            theme = canvas.style.theme
            for _ in range(2):  # the skin is faint, to go behind text
                canvas.skin(
                    theme.selection, self._thumb(), theme.text if self._grip is None else theme.accent
                )


class Scroll(_Scrolling):
    """A column seen through a window of `height`. With `follow_end`, new lines come into view."""

    def __init__(
        self,
        *children: Widget,
        gap: float | None = None,
        follow_end: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self.content = Column(*children, gap=gap, padding=2)  # room for a focus ring
        self.follow_end = follow_end
        self._adopt(self.content)

    def add(self, child: Child) -> Child:
        return self.content.add(child)

    def clear(self) -> None:
        self.content.clear()

    def measure(self, style: Style, room: int) -> Size:
        width, height = self.content.wanted(style, max(room - style.px(_BAR_ROOM), 0))
        return width + style.px(_BAR_ROOM), height

    def place(self, style: Style, box: Rect) -> None:
        at_end = self._hidden == self._limit
        width = max(box.width - style.px(_BAR_ROOM), 0)
        self._box, self._scale, self._extent = box, style.scale, self.content.wanted(style, width)[1]
        if self.follow_end and at_end:
            self._scroll = self._limit / self._scale
        self.content.place(style, Rect(0, -self._hidden, width, self._extent))

    def invalidate(self, layout: bool = False) -> None:
        if self.children:
            self.content._box = self.content._box._replace(top=-self._hidden)
        super().invalidate(layout)

    def key_down(self, key: str) -> bool:
        if key in ("page_up", "page_down"):
            self._scroll_to(self._hidden + self._box.height * (0.9 if key == "page_down" else -0.9))
        return key in ("page_up", "page_down")

    def paint(self, canvas: Canvas) -> None:
        self._paint_bar(canvas)


class ListBox(_Scrolling):
    """Rows of text, one of which may be `selected`. Only those in sight are painted, so there may be many.

    `on_select` gets the index as the choice moves; `on_activate` on Enter, or a click on the chosen row.
    """

    focusable = True
    _checks = _Scrolling._checks | {"rows": COUNT, "on_select": FUNCTION, "on_activate": FUNCTION}

    def __init__(
        self,
        items: Iterable[RichText] = (),
        selected: int | None = None,
        *,
        rows: int = 6,
        on_select: Callable[[int], object] | None = None,
        on_activate: Callable[[int], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self._items: tuple[RichText, ...] = tuple(items)
        self._selected: int | None = None
        self._pointed: int | None = None
        self._row_height = 1
        self._seeking = False  # the selected row is to be brought into sight
        self.selected, self.rows, self.on_select, self.on_activate = selected, rows, on_select, on_activate

    @property
    def items(self) -> tuple[RichText, ...]:
        return self._items

    @items.setter
    def items(self, items: Iterable[RichText]) -> None:
        self._items = tuple(items)
        if self._selected is not None and self._selected >= len(self._items):
            self._selected = None

    @property
    def selected(self) -> int | None:
        return self._selected

    @selected.setter
    def selected(self, index: int | None) -> None:
        if index is not None and not 0 <= index < len(self._items):
            raise InvalidValueError(f"{self!r} has {len(self._items)} rows, and no row {index}")
        if index != self._selected:
            self._selected, self._seeking = index, True

    def row_rect(self, row: int | str) -> Rect:
        """Scroll a row, given by its index or its text, into sight; and say where it is in the frame."""
        texts = [plain(item) for item in self._items]
        if row not in texts and row not in range(len(texts)):
            raise InvalidValueError(f"{self!r} has no row {row!r}")
        index, rect = texts.index(row) if isinstance(row, str) else row, self.rect
        self.reveal(self._row(index))
        return self._row(index).moved(rect.left, rect.top)

    def measure(self, style: Style, room: int) -> Size:
        return style.px(200), self.rows * (style.font().height + style.px(5)) + 2 * style.px(_INSET)

    def arrange(self, style: Style, area: Rect) -> None:
        self._scale, self._row_height = style.scale, style.font().height + style.px(5)
        self._extent = len(self._items) * self._row_height + 2 * style.px(_INSET)
        if self._seeking and self._selected is not None:
            self.reveal(self._row(self._selected).inset(-style.px(_INSET)))
        self._seeking = False

    def paint(self, canvas: Canvas) -> None:
        style, theme = canvas.style, canvas.style.theme
        canvas.skin(theme.well)
        self._paint_bar(canvas)
        canvas = canvas.clipped(canvas.area.inset(style.hairline))
        first = self._hidden // self._row_height
        end = (self._hidden + self._box.height) // self._row_height + 1
        for index in range(max(first - 1, 0), min(end, len(self._items))):
            row, chosen = self._row(index), index == self._selected
            if chosen or (self.hovered and index == self._pointed):
                canvas.skin(theme.selection, row, theme.accent if chosen else (255, 255, 255, 90))
            block = lay_out(self._items[index], style)
            canvas.clipped(row).block(block, row.moved(style.px(7), 0), theme.accent if chosen else None)

    def pointer_down(self, at: Point, button: str) -> bool:
        if super().pointer_down(at, button) or button != "mouse_left":
            return button == "mouse_left"
        if (index := self._index_at(at)) == self._selected:
            self._activate()
        elif index is not None:
            self._choose(index)
        return True

    def pointer_moved(self, at: Point) -> None:
        super().pointer_moved(at)
        if (index := self._index_at(at)) != self._pointed:
            self._pointed = index
            self.invalidate()

    def key_down(self, key: str) -> bool:
        if key in ("enter", "space"):
            self._activate()
            return True
        last, page = len(self._items) - 1, max(self._box.height // self._row_height - 1, 1)
        steps = {"up": -1, "down": 1, "page_up": -page, "page_down": page, "home": -last - 1, "end": last + 1}
        if key not in steps or last < 0:
            return False
        index = min(max((-1 if self._selected is None else self._selected) + steps[key], 0), last)
        if index == self._selected:
            return False  # past either end, the focus moves on
        self._choose(index)
        return True

    def _row(self, index: int) -> Rect:
        inset = round(_INSET * self._scale)
        width = self._box.width - inset - (round(_BAR_ROOM * self._scale) if self._limit else inset)
        return Rect(inset, inset + index * self._row_height - self._hidden, width, self._row_height)

    def _index_at(self, at: Point) -> int | None:
        index = int((at[1] - self._row(0).top) // self._row_height)
        return index if 0 <= index < len(self._items) and not self._over_bar(at) else None

    def _choose(self, index: int) -> None:
        self.selected = index
        if self.on_select is not None:
            self.on_select(index)

    def _activate(self) -> None:
        if self._selected is not None and self.on_activate is not None:
            self.on_activate(self._selected)

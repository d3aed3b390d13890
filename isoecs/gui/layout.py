"""Widgets that place others: rows, columns, grids, stacks and panels."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal, TypeVar, Unpack

from isoecs.gui.attributes import ANCHORS, COUNT, LENGTH, instance_of, one_of
from isoecs.gui.canvas import SHARES, Canvas
from isoecs.gui.display import Label
from isoecs.gui.pixels import Rect, Size
from isoecs.gui.skins import Skin
from isoecs.gui.style import Style
from isoecs.gui.widget import Options, Widget

Child = TypeVar("Child", bound=Widget)
Crosswise = Literal["stretch", "start", "center", "end"]


class BoxOptions(Options, total=False):
    gap: float | None
    padding: float | None
    align: Crosswise


class Container(Widget):
    gap: float | None = None
    """Between children; by default the theme's."""
    padding: float | None = None
    align: Crosswise = "stretch"
    """Where a child sits across the line. One with a size of its own is never stretched."""
    _checks = Widget._checks | {"gap": LENGTH, "padding": LENGTH, "align": one_of(SHARES)}

    def __init__(self, *children: Widget, **options: Unpack[BoxOptions]) -> None:
        self.gap = options.pop("gap", self.gap)
        self.padding = options.pop("padding", self.padding)
        self.align = options.pop("align", self.align)
        super().__init__(**options)  # type: ignore[misc]
        self._adopt(*children)

    def add(self, child: Child) -> Child:
        self._adopt(child)
        return child

    def clear(self) -> None:
        children, self._children = self._children, ()
        for child in children:
            child._parent = None
        self.invalidate(layout=True)

    def measure(self, style: Style, room: int) -> Size:
        padding = 2 * self._padding(style)
        width, height = self._content(style, max(room - padding, 0)) if self._shown() else (0, 0)
        return width + padding, height + padding

    def arrange(self, style: Style, area: Rect) -> None:
        if shown := self._shown():
            boxes = self._boxes(style, area.inset(self._padding(style)))
            for child, box in zip(shown, boxes, strict=True):
                child.place(style, box)

    def _content(self, style: Style, room: int) -> Size:
        raise NotImplementedError

    def _boxes(self, style: Style, area: Rect) -> list[Rect]:
        raise NotImplementedError

    def _shown(self) -> list[Widget]:
        return [child for child in self.children if child.visible]

    def _gap(self, style: Style) -> int:
        return style.px(style.theme.gap if self.gap is None else self.gap)

    def _padding(self, style: Style) -> int:
        return style.px(self.padding or 0)

    def _across(self, own: float | None, wanted: int, start: int, room: int) -> tuple[int, int]:
        length = room if self.align == "stretch" and own is None else min(wanted, room)
        return start + int((room - length) * SHARES[self.align]), length


def _grown(lengths: Sequence[int], shares: Sequence[float], spare: int) -> list[int]:
    """Share out spare pixels, or a lack of them, so that rounding loses none."""
    total = sum(shares) or 1
    marks = [round(spare * share / total) for share in itertools.accumulate(shares, initial=0)]
    return [
        max(length + end - start, 0)
        for length, (start, end) in zip(lengths, itertools.pairwise(marks), strict=True)
    ]


def _starts(first: int, lengths: Sequence[int], gap: int) -> list[int]:
    return list(itertools.accumulate((length + gap for length in lengths[:-1]), initial=first))


def _total(lengths: Sequence[int], gap: int) -> int:
    return sum(lengths) + gap * (len(lengths) - 1)


def _fitted(widths: list[int], room: int) -> list[int]:
    """Narrow the widest until all fit, so that long text wraps and small things keep their size."""
    for count, width in enumerate(sorted(widths)):
        fair = max(room, 0) // (len(widths) - count)
        if width > fair:
            return [min(each, fair) for each in widths]
        room -= width
    return widths


class Column(Container):
    """Its children, from top to bottom."""

    def _content(self, style: Style, room: int) -> Size:
        widths, heights = zip(*(child.wanted(style, room) for child in self._shown()), strict=True)
        return max(widths), _total(heights, self._gap(style))

    def _boxes(self, style: Style, area: Rect) -> list[Rect]:
        shown, gap = self._shown(), self._gap(style)
        widths, heights = zip(*(child.wanted(style, area.width) for child in shown), strict=True)
        if any(shares := [child.grow for child in shown]):
            heights = tuple(_grown(heights, shares, area.height - _total(heights, gap)))
        (left, top, room, _), boxes = area, []
        for child, wanted, height in zip(shown, widths, heights, strict=True):
            start, width = self._across(child.width, wanted, left, room)
            boxes.append(Rect(start, top, width, height))
            top += height + gap
        return boxes


class Grid(Container):
    """Its children in reading order. A column is as wide as its widest, and grows if any of them does."""

    align: Crosswise = "center"
    _checks = Container._checks | {"columns": COUNT}

    def __init__(self, *children: Widget, columns: int, **options: Unpack[BoxOptions]) -> None:
        self.columns = columns
        super().__init__(*children, **options)

    def _column_count(self) -> int:
        return min(self.columns, len(self._shown()))

    def _tracks(self, style: Style, room: int, fill: bool) -> tuple[list[int], list[int], list[Size]]:
        """The columns' widths, the rows' heights, and each child's size."""
        shown, count = self._shown(), self._column_count()
        room = max(room - self._gap(style) * (count - 1), 0)
        sizes = [child.wanted(style, room) for child in shown]
        widths = _fitted([max(width for width, _ in sizes[column::count]) for column in range(count)], room)
        if fill:
            shares = [max(child.grow for child in shown[column::count]) for column in range(count)]
            widths = _grown(widths, shares, room - sum(widths))
        for index, child in enumerate(shown):
            if sizes[index][0] > widths[index % count]:
                sizes[index] = child.wanted(style, widths[index % count])
        heights = [max(height for _, height in sizes[at : at + count]) for at in range(0, len(shown), count)]
        return widths, heights, sizes

    def _content(self, style: Style, room: int) -> Size:
        widths, heights, _ = self._tracks(style, room, fill=False)
        return _total(widths, self._gap(style)), _total(heights, self._gap(style))

    def _boxes(self, style: Style, area: Rect) -> list[Rect]:
        widths, heights, sizes = self._tracks(style, area.width, fill=True)
        if len(heights) == 1:
            heights = [area.height]
        lefts = _starts(area.left, widths, self._gap(style))
        tops = _starts(area.top, heights, self._gap(style))
        boxes = []
        for index, child in enumerate(self._shown()):
            row, column = divmod(index, len(widths))
            width = widths[column] if child.width is None or child.grow else sizes[index][0]
            top, height = self._across(child.height, sizes[index][1], tops[row], heights[row])
            boxes.append(Rect(lefts[column], top, width, height))
        return boxes


class Row(Grid):
    """Its children, from left to right."""

    def __init__(self, *children: Widget, **options: Unpack[BoxOptions]) -> None:
        super().__init__(*children, columns=1, **options)

    def _column_count(self) -> int:
        return len(self._shown())


def anchored(
    style: Style, widget: Widget, size: Size, area: tuple[int, int, int, int], default: str = "top_left"
) -> Rect:
    """Where a widget of this size sits in `area`, by its anchor and offset."""
    (across, down), (right, lower) = ANCHORS[widget.anchor or default], widget.offset
    (left, top, room_across, room_down), (width, height) = area, size
    left += math.floor((room_across - width) * across) + (style.px(right) if right else 0)
    top += math.floor((room_down - height) * down) + (style.px(lower) if lower else 0)
    return Rect(left, top, width, height)


class Stack(Container):
    """Its children over one another, each at its own `anchor`."""

    def _content(self, style: Style, room: int) -> Size:
        sizes = [(child.wanted(style, room), 2 * style.px(child.margin or 0)) for child in self._shown()]
        return max(size[0] + margins for size, margins in sizes), max(
            size[1] + margins for size, margins in sizes
        )

    def _boxes(self, style: Style, area: Rect) -> list[Rect]:
        boxes = []
        for child in self._shown():
            room = area.inset(style.px(child.margin or 0))
            size = (room.width, room.height) if child.anchor == "fill" else child.wanted(style, room.width)
            boxes.append(anchored(style, child, size, room))
        return boxes


class Spacer(Widget):
    """Takes the spare room of a row or a column; or, given a size, that much."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self.grow = 0 if {"width", "height"} & options.keys() else 1
        super().__init__(**options)


class Separator(Widget):
    """A thin line across a column."""

    def measure(self, style: Style, room: int) -> Size:
        return style.hairline, style.hairline

    def paint(self, canvas: Canvas) -> None:
        canvas.fill(canvas.area, canvas.style.theme.line)


class _Title(Label):
    def _text_size(self, style: Style) -> float:
        return style.theme.title_size

    def paint(self, canvas: Canvas) -> None:
        canvas.block(self._block(canvas.style, canvas.area.width), color=canvas.style.theme.accent)


class Panel(Column):
    """A column on a background, which stops the pointer."""

    solid = True
    _checks = Container._checks | {"skin": instance_of(Skin)}

    def __init__(
        self, *children: Widget, title: str = "", skin: Skin | None = None, **options: Unpack[BoxOptions]
    ) -> None:
        self._title = _Title(bold=True)
        self._heading = Column(self._title, Separator(), gap=5)
        super().__init__(self._heading, *children, **options)
        self.title, self.skin = title, skin

    @property
    def title(self) -> str:
        return self._title.label

    @title.setter
    def title(self, title: str) -> None:
        self._title.text = title
        self._heading.visible = bool(title)

    def clear(self) -> None:
        super().clear()
        self._adopt(self._heading)

    def paint(self, canvas: Canvas) -> None:
        canvas.skin(self.skin or canvas.style.theme.panel)

    def _padding(self, style: Style) -> int:
        return style.px(style.theme.padding if self.padding is None else self.padding)

"""Where the pages of ground lie: which of them a window shows, and which it is about to."""

import math
from collections.abc import Sequence

from isoecs.render.records import TILE
from isoecs.render.spatial import Rect
from isoecs.render.stamps import Window

PAGE_WIDTH, PAGE_HEIGHT = TILE, 4 * TILE  # one tile wide, so that a tile's ground is one run of memory
AHEAD = 2 * TILE
"""How far beyond a scrolling window pages are made, in pixels."""

Place = tuple[int, int]
"""A page's column and row."""
Spans = tuple[range, range]


def spans_of(window: Window) -> Spans:
    """The columns and the rows of the pages that a window meets."""
    left, top, right, bottom = window
    return (
        range(left // PAGE_WIDTH, (right - 1) // PAGE_WIDTH + 1),
        range(top // PAGE_HEIGHT, (bottom - 1) // PAGE_HEIGHT + 1),
    )


def beyond(window: Window, across: int, down: int) -> Window:
    x, y = AHEAD * ((across > 0) - (across < 0)), AHEAD * ((down > 0) - (down < 0))
    return window[0] + x, window[1] + y, window[2] + x, window[3] + y


def strips_ahead(window: Window, across: int, down: int) -> list[list[Place]]:
    """The columns of pages that a window is moving toward, nearest first, and then the row."""
    columns, rows = spans_of(window)
    far_columns, far_rows = spans_of(beyond(window, across, down))
    new_columns = [column for column in far_columns if column not in columns][:: -1 if across < 0 else 1]
    return [
        *(places_in([column], rows) for column in new_columns),
        *(places_in(far_columns, [row]) for row in far_rows if row not in rows),
    ]


def places_in(columns: Sequence[int], rows: Sequence[int]) -> list[Place]:
    return [(column, row) for row in rows for column in columns]


def hull(places: list[Place]) -> Window:
    columns, rows = zip(*places, strict=True)
    return window_of((min(columns), min(rows)), (max(columns), max(rows)))


def window_of(first: Place, last: Place) -> Window:
    return (
        first[0] * PAGE_WIDTH,
        first[1] * PAGE_HEIGHT,
        (last[0] + 1) * PAGE_WIDTH,
        (last[1] + 1) * PAGE_HEIGHT,
    )


def source_of(window: Window, zoom: float) -> Window:
    """The pixels at zoom 1 that resampling reads for a window."""
    left, top, right, bottom = window
    margin = _margin(zoom)
    return (
        math.floor(left / zoom) - margin,
        math.floor(top / zoom) - margin,
        math.ceil(right / zoom) + margin,
        math.ceil(bottom / zoom) + margin,
    )


def spans_reading(rect: Rect, zoom: float) -> Spans:
    """The pages whose sources may meet a rectangle at zoom 1."""
    (left, top, right, bottom), margin = rect, _margin(zoom) + 1
    return spans_of(
        (
            math.floor((left - margin) * zoom),
            math.floor((top - margin) * zoom),
            math.ceil((right + margin) * zoom),
            math.ceil((bottom + margin) * zoom),
        )
    )


def _margin(zoom: float) -> int:
    return 0 if zoom == 1 else math.ceil(1 / zoom) + 2

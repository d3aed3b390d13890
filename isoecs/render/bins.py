"""Sorting rectangles into the screen tiles that they touch."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, int64, kernel, unsigned
from isoecs.render.buffers import Buffers, counting
from isoecs.render.records import TILE, Bins, record

RANGE = record(("u2", "left", "top", "right", "bottom"))
"""The tiles that a rectangle touches."""
_NO_RECTS = np.zeros((0, 4), np.int64)


def bin_rects(
    buffers: Buffers, name: str, rects: Array, columns: int, rows: int, order: Array | None = None
) -> Bins:
    """List the rectangles (left, top, right, bottom) over each tile, in `order` or else as they come."""
    ranges = buffers.get("ranges", len(rects), RANGE)
    return _listed(
        buffers, name, rects, ranges, columns, rows, counting(len(rects)) if order is None else order
    )


def bin_ranges(buffers: Buffers, name: str, ranges: Array, columns: int, rows: int) -> Bins:
    return _listed(buffers, name, _NO_RECTS, ranges, columns, rows, counting(len(ranges)))


def _listed(
    buffers: Buffers, name: str, rects: Array, ranges: Array, columns: int, rows: int, order: Array
) -> Bins:
    cursors = buffers.at_least("cursors", (rows + 2) * (columns + 2), np.int64)
    starts, room = buffers.get(name + " starts", columns * rows + 1, np.int64), 0
    while True:
        entries = buffers.at_least(name + " entries", room, np.int32)
        room = _bin(rects, order, columns, rows, ranges, cursors, starts, entries) + 1
        if room <= len(entries):
            return Bins(starts, entries[: room - 1])


@inline
def tiles_between(start: int, end: int, count: int) -> tuple[int, int]:
    first = min(max(start // TILE, 0), count)
    return first, min(max((end + TILE - 1) // TILE, first), count)


@kernel
def _bin(
    rects: Array,
    order: Array,
    columns: int,
    rows: int,
    ranges: Array,
    cursors: Array,
    starts: Array,
    entries: Array,
) -> int:
    """Return the number of entries, and write them if there is room for one more than that."""
    pitch = np.uint64(columns + 2)
    for cell in range((rows + 2) * (columns + 2)):
        cursors[cell] = 0
    for index in range(len(rects)):
        tiles = ranges[index]
        tiles.left, tiles.right = tiles_between(rects[index, 0], rects[index, 2], columns)
        tiles.top, tiles.bottom = tiles_between(rects[index, 1], rects[index, 3], rows)
    # Each marks only its corners. Sums along the rows and then down the columns make those into counts.
    for index in order:
        tiles = ranges[unsigned(index)]
        cursors[tiles.top * pitch + tiles.left] += 1
        cursors[tiles.top * pitch + tiles.right] -= 1
        cursors[tiles.bottom * pitch + tiles.left] -= 1
        cursors[tiles.bottom * pitch + tiles.right] += 1
    total = starts[0] = 0
    for row in range(rows):
        count = 0
        for column in range(columns):
            cell = row * (columns + 2) + column
            count += cursors[cell]
            cursors[cell + columns + 2] += cursors[cell]
            cursors[cell] = total
            total = starts[row * columns + column + 1] = total + count
    if total >= len(entries):
        return total
    for index in order:
        tiles = ranges[unsigned(index)]
        first, wide, tall = tiles.top * pitch + tiles.left, tiles.right - tiles.left, tiles.bottom - tiles.top
        if wide * tall == 1:
            entries[unsigned(cursors[first])] = index
            cursors[first] += 1
            continue
        if max(wide, tall) <= 2:  # loops of one or two turns would be mispredicted
            for down, across in ((0, 0), (0, 1), (1, 0), (1, 1)):
                cell = first + np.uint64(down) * pitch + np.uint64(across)
                touches = (across < wide) & (down < tall)
                entries[np.uint64(total + (cursors[cell] - total & -int64(touches)))] = index
                cursors[cell] += touches
            continue
        for start in range(first, first + tall * pitch, pitch):
            for cell in range(start, start + wide):
                entries[np.uint64(cursors[cell])] = index
                cursors[cell] += 1
    return total

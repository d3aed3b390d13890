"""Sorting rectangles into the screen tiles that they touch."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.buffers import Buffers
from isoecs.render.records import TILE, Bins


def bin_rects(
    buffers: Buffers, name: str, rects: Array, columns: int, rows: int, order: Array | None = None
) -> Bins:
    """List the rectangles (left, top, right, bottom) over each tile, in `order` or else as they come."""
    order = np.arange(len(rects)) if order is None else order
    starts = buffers.get(f"{name} starts", columns * rows + 2, np.int64)
    entries = buffers.get(f"{name} entries", _count(rects, order, columns, rows, starts), np.int32)
    _fill(rects, order, columns, rows, starts, entries)
    return Bins(starts[:-1], entries)


@inline
def _tiles_under(rects: Array, index: int, columns: int, rows: int) -> tuple[int, int, int, int]:
    return (
        max(rects[index, 0] // TILE, 0),
        max(rects[index, 1] // TILE, 0),
        min((rects[index, 2] + TILE - 1) // TILE, columns),
        min((rects[index, 3] + TILE - 1) // TILE, rows),
    )


@kernel
def _count(rects: Array, order: Array, columns: int, rows: int, starts: Array) -> int:
    """Leave each tile's start one place late, where `_fill` moves it on to be the next tile's."""
    for tile in range(len(starts)):
        starts[tile] = 0
    for index in order:
        left, top, right, bottom = _tiles_under(rects, index, columns, rows)
        for row in range(top, bottom):
            for column in range(left, right):
                starts[row * columns + column + 2] += 1
    for tile in range(1, len(starts)):
        starts[tile] += starts[tile - 1]
    return int(starts[-1])


@kernel
def _fill(rects: Array, order: Array, columns: int, rows: int, starts: Array, entries: Array) -> None:
    for index in order:
        left, top, right, bottom = _tiles_under(rects, index, columns, rows)
        for row in range(top, bottom):
            for column in range(left, right):
                tile = row * columns + column + 1
                entries[starts[tile]] = index
                starts[tile] += 1

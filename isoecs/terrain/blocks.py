"""Blocks of cells, and checks on the cells that a game gives."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT, Grid
from isoecs.render.layers import CellRange

NOWHERE = (0, 0, 0, 0)


def overlap(a: CellRange, b: CellRange) -> CellRange | None:
    shared = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return shared if shared[0] < shared[2] and shared[1] < shared[3] else None


def union(blocks: Iterable[CellRange]) -> CellRange:
    first_i, first_j, end_i, end_j = zip(*[b for b in blocks if overlap(b, b)] or [NOWHERE], strict=True)
    return min(first_i), min(first_j), max(end_i), max(end_j)


def bounds(i: Array, j: Array) -> CellRange:
    return int(i.min()), int(j.min()), int(i.max()) + 1, int(j.max()) + 1


def within(block: CellRange, extent: CellRange) -> tuple[slice, slice]:
    return np.s_[block[1] - extent[1] : block[3] - extent[1], block[0] - extent[0] : block[2] - extent[0]]


def patches(block: CellRange, side: int) -> Iterator[CellRange]:
    for j in range(block[1], block[3], side):
        for i in range(block[0], block[2], side):
            yield i, j, min(i + side, block[2]), min(j + side, block[3])


def cells_round(grid: Grid, low_x: float, low_y: float, high_x: float, high_y: float) -> CellRange:
    """A block that holds every cell that touches a rectangle of the world, and their neighbours."""
    i, j = grid.cells_at([low_x, high_x, low_x, high_x], [low_y, low_y, high_y, high_y])
    columns, rows, spare = i.tolist(), j.tolist(), 2 if grid.in_rows else 1
    return min(columns) - spare, min(rows) - spare, max(columns) + spare + 1, max(rows) + spare + 1


def cells_in(block: CellRange) -> tuple[Array, Array]:
    j, i = np.divmod(np.arange((block[2] - block[0]) * (block[3] - block[1])), block[2] - block[0] or 1)
    return i + block[0], j + block[1]


def checked_cells(i: ArrayLike, j: ArrayLike) -> tuple[Array, Array]:
    try:
        both = np.array(np.broadcast_arrays(np.asarray(i), np.asarray(j)))
    except ValueError:
        raise InvalidValueError(
            f"i and j must be alike in shape, not {np.shape(i)} and {np.shape(j)}"
        ) from None
    if both.size and (both.dtype.kind not in "iu" or np.abs(both).max() > COORDINATE_LIMIT):
        raise InvalidValueError(f"cells must be whole numbers within {COORDINATE_LIMIT:g}, not {i!r}, {j!r}")
    both = both.astype(np.int64)
    return both[0, ...], both[1, ...]

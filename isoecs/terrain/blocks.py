"""Blocks of cells, and checks on the cells and marks that a game gives."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT, Grid
from isoecs.render.layers import MAX_COST, MIN_COST, CellRange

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


def checked_mark(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = np.asarray(value)
    if name == "cost":
        expected = f"from {MIN_COST:g} to {MAX_COST:g}"
        fits = array.dtype.kind in "iuf" and ((array >= MIN_COST) & (array <= MAX_COST)).all()
    else:
        expected, fits = "True or False", array.dtype.kind in "biuf" and ((array == 0) | (array == 1)).all()
    if not fits or array.shape not in ((), shape):
        raise InvalidValueError(
            f"{name} must be {expected}, once for all the cells or for each, not {value!r}"
        )
    return array

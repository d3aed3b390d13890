"""Which of a layer's cells or pictures stand in an area of the plane."""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Grid
from isoecs.geometry.grid import Lattice
from isoecs.jit import inline, kernel
from isoecs.render.layers import CellRange, Layer, PictureLayer, TileLayer
from isoecs.render.records import record
from isoecs.render.spatial import Rect

SPOT = record(
    ("i8", "place"),  # its flat index among the layer's cells or pictures
    ("i8", "rank"),  # rises in the order that they are drawn in
    ("i8", "kind"),
    ("f8", "across", "down"),
)

_MOST_REPEATS = 1 << 20
_center_of = inline(Lattice.center)


def spots_in(grid: Grid, layer: Layer, area: Rect, wanted: Array) -> Array:
    """Those of the `wanted` kinds, in the layer's order."""
    if isinstance(layer, PictureLayer):
        return _pictures_in(grid, layer, area, wanted)
    assert isinstance(layer, TileLayer)
    area = float(area[0]), float(area[1]), float(area[2]), float(area[3])
    i, j, end_i, end_j = block = _block_round(grid.lattice, layer, area)
    spots = np.empty(max(end_i - i, 0) * max(end_j - j, 0), SPOT)
    across, down = layer.order if grid.orientation == "orthogonal" else (1, 1)
    order = grid.orientation == "isometric", bool(across > 0), bool(down > 0)
    spots = spots[: _scan(grid.lattice, layer.cells, layer.origin, order, block, area, wanted, spots)]
    return spots.take(spots["rank"].argsort(kind="stable"))


def _block_round(lattice: Lattice, layer: TileLayer, area: Rect) -> CellRange:
    """Columns and rows of a layer's array that hold all the cells centred in an area."""
    (left, top), (a, c), (b, d), _, _ = lattice
    corners = [(x - left, y - top) for x in area[::2] for y in area[1::2]]
    i = [(d * x - b * y) / (a * d - b * c) - layer.origin[0] for x, y in corners]
    j = [(a * y - c * x) / (a * d - b * c) - layer.origin[1] for x, y in corners]
    rows, columns = layer.cells.shape
    return (
        max(math.floor(min(i)) - 1, 0),
        max(math.floor(min(j)) - 1, 0),
        min(math.ceil(max(i)) + 2, columns),
        min(math.ceil(max(j)) + 2, rows),
    )


@inline
def _rank(i: int, j: int, is_lower: bool, shape: tuple[int, int], order: tuple[bool, bool, bool]) -> int:
    (rows, columns), (by_diagonals, rightward, downward) = shape, order
    if by_diagonals:  # each is no longer than the shorter side
        return (i + j) * min(rows, columns) + (i if columns <= rows else rows - 1 - j)
    return (2 * (j if downward else rows - 1 - j) + is_lower) * columns + (
        i if rightward else columns - 1 - i
    )


@kernel
def _scan(
    lattice: Lattice,
    cells: Array,
    origin: tuple[int, int],
    order: tuple[bool, bool, bool],
    block: CellRange,
    area: Rect,
    wanted: Array,
    spots: Array,
) -> int:
    count = 0
    for j in range(block[1], block[3]):
        for i in range(block[0], block[2]):
            if cells[j, i] < 0 or not wanted[cells[j, i]]:
                continue
            across, down = _center_of(lattice, i + origin[0], j + origin[1])
            if area[0] <= across <= area[2] and area[1] <= down <= area[3]:
                is_lower = lattice.odd_i_down != 0 and ((i + origin[0]) % 2 == 1) == (lattice.odd_i_down > 0)
                spot, count = spots[count], count + 1
                spot.place, spot.rank = j * cells.shape[1] + i, _rank(i, j, is_lower, cells.shape, order)
                spot.kind, spot.across, spot.down = cells[j, i], across, down
    return count


def _pictures_in(grid: Grid, layer: PictureLayer, area: Rect, wanted: Array) -> Array:
    """Each as often as it repeats there."""
    places = np.flatnonzero(np.append(wanted, False)[layer.kinds])  # the last is for -1
    points = list(grid.projection.to_plane(*layer.positions[places].T))
    for axis, period in enumerate(layer.repeat):
        if period and len(places):
            count = min(int((area[axis + 2] - area[axis]) // period) + 1, _MOST_REPEATS // len(places) + 1)
            first = area[axis] + (points[axis] - area[axis]) % period
            points[axis], points[1 - axis] = (
                (first[:, None] + np.arange(count) * period).ravel(),
                points[1 - axis].repeat(count),
            )
            places = places.repeat(count)
    (across, down), (left, top, right, bottom) = points, area
    chosen = np.flatnonzero((across >= left) & (across <= right) & (down >= top) & (down <= bottom))
    spots = np.empty(len(chosen), SPOT)
    spots["place"] = spots["rank"] = places[chosen]
    spots["kind"], spots["across"], spots["down"] = layer.kinds[places[chosen]], across[chosen], down[chosen]
    return spots

"""The borders of solid and raised cells, merged into long straight edges."""

from collections.abc import Iterator

import numpy as np

from isoecs.arrays import Array
from isoecs.physics import moving
from isoecs.physics.outlines import Outline, Outlines
from isoecs.physics.records import BARRIER, CHUNK, CLIFF, LOOSE, WALL
from isoecs.terrain import RAMP_REACH, STEP, Terrain
from isoecs.terrain.blocks import cells_in, cells_round
from isoecs.terrain.slopes import cell_shape

OVERLAP = 1.0
"""Edges run on this far into the next chunk, so that a body that slides along them meets no end."""


def chunk_cells(terrain: Terrain, chunk: tuple[int, int], spare: float) -> tuple[Array, Array, Array]:
    """The i, j and centres of the cells whose centres are in a chunk, or within `spare` of it."""
    low, high = np.multiply(chunk, CHUNK) - spare, np.multiply(chunk, CHUNK) + CHUNK + spare
    i, j = cells_in(cells_round(terrain.grid, low[0], low[1], high[0], high[1]))
    centers = np.column_stack(terrain.grid.centers(i, j))
    inside = ((centers >= low) & (centers < high)).all(axis=1)
    return i[inside], j[inside], centers[inside]


def borders(terrain: Terrain, chunk: tuple[int, int], outlines: Outlines, fenced: bool) -> Iterator[Array]:
    """A SOLID for each straight edge of the walls, barriers and cliffs in a chunk."""
    i, j, centers = chunk_cells(terrain, chunk, OVERLAP)
    around = centers[:, None] + cell_shape(terrain.grid).neighbours
    next_i, next_j = terrain.grid.cells_at(around[..., 0], around[..., 1])
    cells = np.column_stack([i, next_i]), np.column_stack([j, next_j])
    filled, height, wall_height, ramp, floor = (
        terrain.sample(array, *cells)
        for array in (terrain.filled, terrain.height, terrain.wall_height, terrain.ramp, terrain.floor)
    )
    own, other = np.s_[:, :1], np.s_[:, 1:]
    is_wall, low = wall_height > 0, np.minimum(height[own], height[other])
    barrier = (filled | (fenced & ~floor)) & ~(filled & is_wall)
    rise = height[own] - height[other]
    joined = (ramp[own] | ramp[other]) & (rise <= RAMP_REACH)
    for category, shots_only, tops, faces in (
        (WALL, False, np.where(filled & is_wall, height + wall_height, -np.inf), True),
        (WALL, True, np.where(~filled & is_wall, height + wall_height, -np.inf), True),
        (BARRIER, False, np.where(barrier, np.inf, -np.inf), True),
        (CLIFF, False, height, ~joined),
    ):
        shown = (tops[own] > tops[other]) & faces
        for side in np.flatnonzero(shown.any(axis=0)).tolist():
            rows = shown[:, side]
            for solid in _runs(terrain, outlines, side, centers[rows], tops[rows, 0], low[rows, side]):
                solid["category"], solid["shots_only"] = category, shots_only
                yield solid


def _runs(
    terrain: Terrain, outlines: Outlines, side: int, centers: Array, tops: Array, lows: Array
) -> Iterator[Array]:
    """Join up one side of many cells, wherever those sides are in line and alike in height."""
    corners = cell_shape(terrain.grid).corners
    span = corners[side] - corners[side - 1]
    length = float(np.hypot(*span))
    (cos, sin), middles = span / length, centers + (corners[side] + corners[side - 1]) / 2
    along, across = middles @ (cos, sin), np.round(middles @ (-sin, cos), 4)
    order = np.lexsort([along, across, tops, lows])
    alike = np.column_stack([across, tops, lows])[order]
    breaks = (alike[1:] != alike[:-1]).any(axis=1) | (np.diff(along[order]) > length * 1.01)
    for run in np.split(order, np.flatnonzero(breaks) + 1):
        half, top, low = length * len(run) / 2, tops[run[0]], lows[run[0]]
        solid = outlines.solid(Outline(((-half, 0.0), (half, 0.0))))
        one = solid[0]
        one["x"], one["y"] = (middles[run[0]] + middles[run[-1]]) / 2
        one["cos"], one["sin"], one["half_x"], one["half_y"] = cos, sin, abs(cos) * half, abs(sin) * half
        one["bottom"], one["top"] = -np.inf, top
        one["level"] = moving.level_at(low) if top - low > STEP + 1e-6 else LOOSE
        yield solid

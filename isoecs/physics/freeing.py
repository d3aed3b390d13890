"""Getting bodies out of what a game or an edit of the map has put them in."""

import numpy as np

from isoecs.arrays import Array
from isoecs.physics.bodies import Bodies
from isoecs.physics.records import BARRIER, DYNAMIC, WALL
from isoecs.terrain import Terrain
from isoecs.terrain.blocks import cells_in, cells_round

_FARTHEST_EJECTION = 8


def free(bodies: Bodies, terrain: Terrain, rows: Array) -> None:
    """Bring bodies in solid cells to the nearest open one, and those under the ground up to it."""
    solids, at = bodies.solids, bodies.at
    rows = rows[solids["kind"][rows] == DYNAMIC]
    if not (len(rows) and terrain.solid.size):
        return
    stuck = rows[_blocks(bodies, terrain, rows, *terrain.grid.cells_at(at.x[rows], at.y[rows]))]
    for row in stuck.tolist():
        x, y, reach = at.x[row], at.y[row], _FARTHEST_EJECTION
        i, j = cells_in(cells_round(terrain.grid, x - reach, y - reach, x + reach, y + reach))
        is_open = ~_blocks(bodies, terrain, row, i, j) & (
            terrain.sample(terrain.floor, i, j) | (not terrain.layers)
        )
        xs, ys = terrain.grid.centers(i[is_open], j[is_open])
        if len(xs):
            nearest = np.hypot(xs - x, ys - y).argmin()
            at.x[row], at.y[row] = xs[nearest], ys[nearest]
    ground = terrain.height_at(at.x[rows], at.y[rows])
    if (sunk := at.z[rows] < ground).any() or len(stuck):
        at.z[rows[sunk]] = ground[sunk]
        bodies.transforms.touch(np.union1d(stuck, rows[sunk]))
        bodies.refresh()


def _blocks(bodies: Bodies, terrain: Terrain, rows: Array | int, i: Array, j: Array) -> Array:
    at = bodies.at
    wall_height = terrain.sample(terrain.wall_height, i, j)
    layer = np.where(wall_height > 0, WALL, BARRIER) & bodies.solids["mask"][rows]
    over = (wall_height > 0) & (
        at.z[rows] + at.step[rows] >= terrain.sample(terrain.height, i, j) + wall_height
    )
    return np.asarray(terrain.sample(terrain.filled, i, j) & (layer != 0) & ~over)

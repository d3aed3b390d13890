"""The cells that static solids stand on, which paths must go round."""

from collections.abc import Hashable

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Grid
from isoecs.physics import casting
from isoecs.physics.outlines import Outlines
from isoecs.physics.records import BARRIER
from isoecs.terrain import TALL, Terrain
from isoecs.terrain.blocks import cells_in, cells_round

CLEARANCE = 0.49
"""A cell is covered if a solid comes this near its centre, so a box that fills one cell covers no other."""
_FIRST = np.zeros(1, np.int64)


class Covers:
    def __init__(self, terrain: Terrain, outlines: Outlines) -> None:
        self._terrain, self._outlines = terrain, outlines
        self._solids: dict[Hashable, Array] = {}
        self._grid = terrain.grid

    def add(self, key: Hashable, solid: Array) -> None:
        """`solid` is an array of one."""
        self._solids[key] = solid = solid.copy()
        grid, one = self._grid, solid[0]
        x, y, half_x, half_y = (float(one[name]) for name in ("x", "y", "half_x", "half_y"))
        i, j = cells_in(cells_round(grid, x - half_x, y - half_y, x + half_x, y + half_y))
        gaps = np.zeros((1, len(i)))
        casting.distances(solid, _FIRST, self._outlines.edges, *grid.centers(i, j), 1.0, gaps)
        # A line may run along the very border between two cells, and something small may stand on a corner.
        is_line = not (one["closed"] or one["radius"])
        covered = gaps[0] <= max(1 - CLEARANCE if is_line else CLEARANCE, gaps.min())
        opaque = one["top"] - one["bottom"] >= TALL and one["category"] != BARRIER
        self._terrain.cover((self, key), i[covered], j[covered], opaque=bool(opaque))

    def remove(self, key: Hashable) -> None:
        if self._solids.pop(key, None) is not None:
            self._terrain.uncover((self, key))

    def follow(self, grid: Grid) -> None:
        if grid is not self._grid:
            self._grid = grid
            for key, solid in self._solids.items():
                self.add(key, solid)

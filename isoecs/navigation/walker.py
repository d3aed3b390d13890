"""Who is walking: how wide, and how nimble."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.geometry import Grid
from isoecs.geometry.lattice import Axes, axes_of
from isoecs.navigation.clearance import STILL, THINNEST, Gait, sides_touched
from isoecs.navigation.land import STEPS, centers_of
from isoecs.terrain import STEP, Terrain

MAX_RADIUS = 8
_CORNER = 0.5 - 1e-8  # just short of it, so as to be in the cell whose node it is


@dataclass(frozen=True)
class Walker:
    """One who walks. Equal walkers share what has been worked out about the map.

    Attributes:
        radius: Half its width, in cells.
        step: The rise that it climbs with no ramp.
        drop: How far it will jump down. None is the same as `step`.
        diagonal: Whether it goes from corner to corner, where cells are square.
        needs_floor: Whether it keeps off cells on which no layer has a tile.
    """

    radius: float = 0.25
    step: float = STEP
    drop: float | None = None
    diagonal: bool = True
    needs_floor: bool = True

    def __post_init__(self) -> None:
        checks.number("a walker's radius", self.radius, 0, MAX_RADIUS)
        checks.number("a walker's step", self.step, 0, math.inf)
        checks.number("a walker's drop", self.drop or 0, 0, math.inf)

    def gait(self, terrain: Terrain, has_floor: bool, avoided: Array) -> Gait:
        radius, axes = max(float(self.radius), THINNEST), axes_of(terrain.grid)
        offset = _CORNER if math.ceil(2 * radius) % 2 == 0 and not axes.is_hexagonal else 0.0
        di, dj = _neighbours(terrain.grid)
        return Gait(
            radius,
            float(self.step),
            float(self.step if self.drop is None else self.drop),
            bool(self.needs_floor and has_floor),
            terrain.has_costs,
            offset,
            6 if axes.is_hexagonal else 8 if self.diagonal else 4,
            _needs(axes, radius, offset),
            np.zeros(terrain.solid.size, np.uint8),
            np.zeros(terrain.solid.size, np.uint16),
            dj * terrain.solid.shape[1] + di,
            avoided,
        )


@functools.lru_cache(16)
def _neighbours(grid: Grid) -> tuple[Array, Array]:
    """Each 2 x 8: how i and j change with a step each way, from a cell in an even row and from one in an odd."""
    axes, starts = axes_of(grid), np.array([[(0, 0)], [(1, 0)]])
    x, y = centers_of(axes, starts + np.vstack([(0, 0), STEPS[int(axes.is_hexagonal)]]))
    i, j = grid.cells_at(x, y)
    return i[:, 1:] - i[:, :1], j[:, 1:] - j[:, :1]


@functools.lru_cache(64)
def _needs(axes: Axes, radius: float, offset: float) -> Array:
    """The sides that a walker touches as it takes each way from cell (0, 0)."""
    reach, ways = math.ceil(radius * 1.2) + 2, []
    for way in [*STEPS[int(axes.is_hexagonal)], (0, 0)]:
        line = tuple(np.transpose(centers_of(axes, np.add([(0, 0), way], offset))).ravel().tolist())
        rows = [
            (a, b, sides_touched(axes, a, b, line, radius))
            for a, b in itertools.product(range(-reach, reach + 1), repeat=2)
        ]
        ways.append([row for row in rows if row[2]])
    needs = np.zeros((STILL + 1, max(map(len, ways)) + 1, 3), np.int64)
    for table, rows in zip(needs, ways, strict=True):
        table[: len(rows)] = np.reshape(rows, (-1, 3))
    return needs

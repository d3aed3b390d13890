"""Who is walking: how wide, and how nimble."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.geometry.lattice import Axes
from isoecs.navigation.clearance import STILL, THINNEST, Gait, touches
from isoecs.navigation.land import STEPS, Land, list_strides
from isoecs.terrain import STEP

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

    def gait(self, land: Land, has_floor: bool, has_costs: bool, avoided: Array) -> Gait:
        radius, is_hexagonal = max(float(self.radius), THINNEST), land.axes.is_hexagonal
        offset = _CORNER if math.ceil(2 * radius) % 2 == 0 and not is_hexagonal else 0.0
        list_strides(land, strides := np.zeros((2, 8), np.int64))
        return Gait(
            radius,
            float(self.step),
            float(self.step if self.drop is None else self.drop),
            bool(self.needs_floor and has_floor),
            has_costs,
            offset,
            6 if is_hexagonal else 8 if self.diagonal else 4,
            _needs(land.axes, radius, offset),
            np.zeros(len(land.solid), np.uint8),
            np.zeros(len(land.solid), np.uint16),
            strides,
            avoided,
        )


@functools.lru_cache(64)
def _needs(axes: Axes, radius: float, offset: float) -> Array:
    """The sides that a walker touches as it takes each way from cell (0, 0)."""
    reach, sides = math.ceil(radius * 1.2) + 2, range(6 if axes.is_hexagonal else 4)
    to_world = np.reshape(axes[3:], (2, 2))
    ways = []
    for way in [*STEPS[int(axes.is_hexagonal)], (0, 0)]:
        line = tuple((0.5 + np.add([(0, 0), way], offset) @ to_world).ravel().tolist())
        rows = [
            (a, b, sum(touches(axes, a, b, side, line, radius, False) << side for side in sides))
            for a, b in itertools.product(range(-reach, reach + 1), repeat=2)
        ]
        ways.append([row for row in rows if row[2]])
    needs = np.zeros((STILL + 1, max(map(len, ways)) + 1, 3), np.int64)
    for table, rows in zip(needs, ways, strict=True):
        table[: len(rows)] = np.reshape(rows, (-1, 3))
    return needs

"""Kernels that keep the fog's cells, and paint them as a smooth brightness over the world."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import center, from_world
from isoecs.jit import inline, kernel
from isoecs.navigation.land import OFF_MAP, Land, node_of, place_of
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    floats,
    maximum,
    ramp,
    scratch,
    store,
    to_floats,
    truncate,
    where,
)

UNSEEN, REMEMBERED, VISIBLE = range(3)
SOFTNESS = 1.7
"""How many cells from its centre a cell's brightness has any weight."""
PATCH = 4
"""The side of a square of samples that are painted together."""


class Cells(NamedTuple):
    """By node."""

    known: Array
    viewers: Array
    """How many see it."""
    was: Array
    """Its brightness when `known` last changed."""
    since: Array
    """The time of that."""


class Moment(NamedTuple):
    time: float
    fade: float
    levels: tuple[float, float, float]
    """The brightness of what is unseen, remembered and visible."""


@inline
def _brightness(cells: Cells, node: int, moment: Moment) -> float:
    level, age = moment.levels[cells.known[node]], moment.time - cells.since[node]
    if not cells.since[node] or not 0 <= age < moment.fade:
        return level
    return float(cells.was[node] + (level - cells.was[node]) * age / moment.fade)


@kernel
def count_viewer(cells: Cells, nodes: Array, change: int, moment: Moment, changed: Array) -> int:
    """Add a viewer to nodes, or take one away, or with 0 only explore them. List and count those that change."""
    count = 0
    for node in nodes:
        cells.viewers[node] += change
        known = VISIBLE if cells.viewers[node] else REMEMBERED
        if known != cells.known[node]:
            cells.was[node] = _brightness(cells, node, moment)
            cells.known[node], cells.since[node] = known, moment.time if moment.fade else 0.0
            changed[count] = node
            count += 1
    return count


@kernel
def paint(
    land: Land,
    cells: Cells,
    moment: Moment,
    nodes: Array,
    veil: Array,
    place: tuple[float, float, float],
    patches: Array,
    edition: int,
) -> None:
    """Paint afresh the samples round some nodes. `place` is the veil's origin and step.

    `patches` holds the edition in which each patch was last painted, so that none is painted twice.
    """
    (left, top, step), samples = place, scratch(PATCH * PATCH, np.float32)
    for node in nodes:
        a, b = place_of(land, node)
        x, y = center(land.axes, a, b)
        across, down, reach = (x - left) / step / PATCH, (y - top) / step / PATCH, SOFTNESS / step / PATCH
        for row in range(int(max(down - reach, 0)), min(int(down + reach) + 1, patches.shape[0])):
            for column in range(int(max(across - reach, 0)), min(int(across + reach) + 1, patches.shape[1])):
                if patches[row, column] != edition:
                    patches[row, column] = edition
                    x, y = left + column * PATCH * step, top + row * PATCH * step
                    _blur(land, cells, moment, x, y, step, samples)
                    for n in range(PATCH * PATCH):
                        veil[row * PATCH + n // PATCH, column * PATCH + n % PATCH] = samples[n]


@inline
def _blur(land: Land, cells: Cells, moment: Moment, x: float, y: float, step: float, samples: Array) -> None:
    """For a patch that starts at a point: the mean of the cells round each sample.

    Those off the map do not count, so its edge is not dimmed.
    """
    half = step * (PATCH - 1) / 2
    middle_a, middle_b = from_world(land.axes, x + half, y + half)
    reach = (SOFTNESS + half * math.sqrt(2)) * (1.16 if land.axes.is_hexagonal else 1.0)
    rows = to_floats(truncate(ramp() * (1 / PATCH)))  # lanes hold half of the patch at a time
    across, down = (ramp() - rows * PATCH) * step, rows * step
    upper = lower = upper_weights = lower_weights = floats(0)
    for b in range(math.ceil(middle_b - reach), math.floor(middle_b + reach) + 1):
        for a in range(math.ceil(middle_a - reach), math.floor(middle_a + reach) + 1):
            node = node_of(land, a, b)
            if node != OFF_MAP:
                brightness, (cell_x, cell_y) = _brightness(cells, node, moment), center(land.axes, a, b)
                weight = _weight(across + (x - cell_x), down + (y - cell_y))
                upper, upper_weights = upper + weight * brightness, upper_weights + weight
                weight = _weight(across + (x - cell_x), down + (y - cell_y + step * PATCH / 2))
                lower, lower_weights = lower + weight * brightness, lower_weights + weight
    store(samples, 0, where(upper_weights > 0, upper / upper_weights, moment.levels[UNSEEN]))
    store(samples, WIDTH, where(lower_weights > 0, lower / lower_weights, moment.levels[UNSEEN]))


@inline
def _weight(dx: Lanes, dy: Lanes) -> Lanes:
    root = maximum(1 - (dx * dx + dy * dy) * (1 / SOFTNESS**2), 0)
    return root * root

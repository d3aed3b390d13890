"""Kernels that keep the fog's cells, and paint them as a smooth brightness over the world."""

import math
from typing import NamedTuple

from isoecs.arrays import Array
from isoecs.geometry.lattice import center, from_world
from isoecs.jit import inline, kernel
from isoecs.navigation.land import OFF_MAP, Land, node_at, node_of, place_of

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
    left, top, step = place
    for node in nodes:
        a, b = place_of(land, node)
        x, y = center(land.axes, a, b)
        across, down, reach = (x - left) / step / PATCH, (y - top) / step / PATCH, SOFTNESS / step / PATCH
        for row in range(int(max(down - reach, 0)), min(int(down + reach) + 1, patches.shape[0])):
            for column in range(int(max(across - reach, 0)), min(int(across + reach) + 1, patches.shape[1])):
                if patches[row, column] != edition:
                    patches[row, column] = edition
                    for v in range(row * PATCH, (row + 1) * PATCH):
                        for u in range(column * PATCH, (column + 1) * PATCH):
                            veil[v, u] = _sample(land, cells, moment, left + u * step, top + v * step)


@inline
def _sample(land: Land, cells: Cells, moment: Moment, x: float, y: float) -> float:
    """The mean of the cells round a point. Those off the map do not count, so its edge is not dimmed."""
    own_a, own_b = from_world(land.axes, x, y)
    skew = 1.0 if land.axes.is_hexagonal else 0.0
    total = weights = 0.0
    for b in range(math.floor(own_b) - 1, math.floor(own_b) + 3):
        for a in range(math.floor(own_a) - 1, math.floor(own_a) + 3):
            da, db = a - own_a, b - own_b
            weight = 1 - (da * da + db * db + skew * da * db) * (1 / SOFTNESS**2)
            node = node_of(land, a, b)
            if weight > 0 and node != OFF_MAP:
                total, weights = total + weight**2 * _brightness(cells, node, moment), weights + weight**2
    return total / weights if weights else moment.levels[UNSEEN]


@kernel
def look_up(land: Land, known: Array, xs: Array, ys: Array, found: Array) -> None:
    for n in range(len(found)):
        node = node_at(land, xs[n], ys[n])
        found[n] = UNSEEN if node == OFF_MAP else known[node]


@kernel
def hide(land: Land, known: Array, xs: Array, ys: Array, figures: Array, hidden: Array) -> bool:
    """Flag the figures that stand where nobody sees, and say whether any flag has changed."""
    has_changed = False
    for row in range(len(figures)):
        is_hidden = False
        if figures[row]:
            node = node_at(land, xs[row], ys[row])
            is_hidden = node == OFF_MAP or known[node] != VISIBLE
        has_changed |= is_hidden != hidden[row]
        hidden[row] = is_hidden
    return has_changed

"""Where a disc may go. It may touch no side of a cell that it could not cross in the way that it is going."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import Axes, center, from_world, holding
from isoecs.jit import inline, kernel
from isoecs.navigation.land import (
    HAIR,
    OFF_MAP,
    Land,
    centers_of,
    next_cell,
    node_at,
    node_of,
    normal,
    side_count,
    step,
)
from isoecs.terrain import RAMP_REACH

STILL = 8
"""The way of one who stays put, after the ways of STEPS."""
THINNEST = 1e-3
"""The least radius: even a point cannot slip between two walls that meet at a corner."""
_EXITS_KNOWN, _WAYS_KNOWN = 1 << 7, 1 << 9
_SLACK = 1 - 1e-6  # so that a disc fits a gap of exactly its width
_HEIGHT_SLACK = 1e-6

Line = tuple[float, float, float, float]
"""From x, y to x, y."""


class Gait(NamedTuple):
    """A Walker for kernels, and what is known so far of where it can go."""

    radius: float
    climb: float
    drop: float
    needs_floor: bool
    has_costs: bool
    """False only if every cell costs 1."""
    offset: float
    """How far along a and b it stands from a cell's centre. One that is two cells wide stands on a corner."""
    way_count: int
    needs: Array
    """For each way, rows of a, b and the exits that the cell so far off must have, until a row with none."""
    exits: Array
    """By node, a bit for each side that can be crossed outward. 0 until it is worked out."""
    ways: Array
    """By node, a bit for each way that can be taken. 0 until it is worked out."""
    strides: Array
    """From a node in an even row, or an odd one, to the next each way."""
    avoided: Array
    """By node, whether it counts as solid for now."""


@inline
def is_open(land: Land, gait: Gait, node: int) -> bool:
    if node == OFF_MAP or land.solid[node] or gait.avoided[node]:
        return False
    return bool(land.floor[node]) or not gait.needs_floor


@inline
def exits_of(land: Land, gait: Gait, a: int, b: int) -> int:
    node = node_of(land, a, b)
    if node == OFF_MAP:
        return 0
    if not gait.exits[np.uint32(node)]:
        gait.exits[node] = _find_exits(land, gait, a, b, node)
    return int(gait.exits[np.uint32(node)])


@inline
def _find_exits(land: Land, gait: Gait, a: int, b: int, node: int) -> int:
    exits = _EXITS_KNOWN
    for side in range(side_count(land.axes) if is_open(land, gait, node) else 0):
        da, db = step(land.axes, side)
        other = node_of(land, a + da, b + db)
        if is_open(land, gait, other):
            rise = land.height[other] - land.height[node]
            slope = RAMP_REACH if land.ramp[node] or land.ramp[other] else 0.0
            if -max(gait.drop, slope) - _HEIGHT_SLACK <= rise <= max(gait.climb, slope) + _HEIGHT_SLACK:
                exits |= 1 << side
    return exits


@inline
def ways_of(land: Land, gait: Gait, a: int, b: int, node: int) -> int:
    if not gait.ways[np.uint32(node)]:
        gait.ways[node] = _find_ways(land, gait, a, b, node)
    return int(gait.ways[np.uint32(node)])


@kernel
def _find_ways(land: Land, gait: Gait, a: int, b: int, node: int) -> int:
    ways = _WAYS_KNOWN
    for way in range(STILL + 1 if is_open(land, gait, node) else 0):
        if way < gait.way_count or way == STILL:
            lacking, n = 0, np.uint32(0)
            while gait.needs[np.uint32(way), n, 2] and not lacking:
                need = gait.needs[np.uint32(way), n]
                lacking, n = need[2] & ~exits_of(land, gait, a + need[0], b + need[1]), n + np.uint32(1)
            ways |= (not lacking) << way
    return ways


@inline
def fits(land: Land, gait: Gait, a: int, b: int) -> bool:
    node = node_of(land, a, b)
    return node != OFF_MAP and ways_of(land, gait, a, b, node) >> STILL & 1 == 1


@inline
def stand(land: Land, gait: Gait, a: int, b: int) -> tuple[float, float]:
    return center(land.axes, a + gait.offset, b + gait.offset)


def off_center(land: Land, gait: Gait) -> Array:
    """The x and y from a cell's centre to where a walker stands in it."""
    return np.subtract(centers_of(land.axes, np.full(2, gait.offset)), 0.5)


@inline
def nearest_stand(land: Land, gait: Gait, x: float, y: float) -> tuple[int, int]:
    corner_x, corner_y = stand(land, gait, 0, 0)
    return holding(land.axes, x + (0.5 - corner_x), y + (0.5 - corner_y))


@inline
def _to_line(x: float, y: float, line: Line) -> float:
    """The square of the distance from a point to a line's nearest."""
    dx, dy, x, y = line[2] - line[0], line[3] - line[1], x - line[0], y - line[1]
    t = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-30), 0.0), 1.0)
    return (x - t * dx) ** 2 + (y - t * dy) ** 2


@inline
def _straddles(line: Line, other: Line) -> bool:
    dx, dy = line[2] - line[0], line[3] - line[1]
    first = dx * (other[1] - line[1]) - dy * (other[0] - line[0])
    return first * (dx * (other[3] - line[1]) - dy * (other[2] - line[0])) < -1e-18


@inline
def _gaps(axes: Axes, a: int, b: int, side: int, line: Line) -> tuple[float, float]:
    """The squares of how near a line is to a side of a cell at its start, and how near it comes later.

    A side that it would meet only from outside the cell is infinitely far.
    """
    (x, y), (out_x, out_y) = center(axes, a, b), normal(axes, side)
    if (line[2] - line[0]) * out_x + (line[3] - line[1]) * out_y < -1e-9:
        return math.inf, math.inf
    half = math.sqrt(1 / 12) if axes.is_hexagonal else 0.5
    x, y = x + out_x / 2, y + out_y / 2
    edge = x - out_y * half, y + out_x * half, x + out_y * half, y - out_x * half
    if _straddles(line, edge) and _straddles(edge, line):
        return math.inf, 0.0
    later = min(
        _to_line(line[2], line[3], edge), _to_line(edge[0], edge[1], line), _to_line(edge[2], edge[3], line)
    )
    return _to_line(line[0], line[1], edge), later


@kernel
def sides_touched(axes: Axes, a: int, b: int, line: Line, radius: float) -> int:
    """A bit for each side of a cell that a disc meets as it goes along a line."""
    touched = 0
    for side in range(side_count(axes)):
        at_start, later = _gaps(axes, a, b, side, line)
        touched |= (min(at_start, later) < radius**2 * _SLACK) << side
    return touched


@kernel
def is_clear(land: Land, gait: Gait, line: Line, radius: float) -> bool:
    """Whether a disc can go straight along a line. One that starts too near a side may, if it comes no nearer."""
    axes = land.axes
    line = (*_off_the_edge(axes, line[0], line[1]), line[2], line[3])
    first_a, first_b = from_world(axes, line[0], line[1])
    last_a, last_b = from_world(axes, line[2], line[3])
    reach = (radius + 0.578) / 0.866 if axes.is_hexagonal else radius + 0.5
    a_per_b = (last_a - first_a) / (last_b - first_b) if abs(last_b - first_b) > 1e-9 else 0.0
    low, high = min(first_b, last_b), max(first_b, last_b)
    for b in range(math.ceil(low - reach), math.floor(high + reach) + 1):
        one, other = first_a, last_a
        if a_per_b:
            one = first_a + (max(b - reach, low) - first_b) * a_per_b
            other = first_a + (min(b + reach, high) - first_b) * a_per_b
        for a in range(math.ceil(min(one, other) - reach), math.floor(max(one, other) + reach) + 1):
            closed = ~exits_of(land, gait, a, b) & (1 << side_count(axes)) - 1
            for side in range(side_count(axes) if closed else 0):
                if closed >> side & 1:
                    at_start, later = _gaps(axes, a, b, side, line)
                    if later < min(at_start, radius**2) * _SLACK:
                        return False
    return True


@inline
def cost_along(land: Land, line: Line) -> float:
    """The sum, over the cells that a line crosses, of its length there times their cost.

    One that runs along the border between cells is taken on its dearer side.
    """
    dx, dy, dearest = line[2] - line[0], line[3] - line[1], 0.0
    length = math.sqrt(dx * dx + dy * dy)
    for hair in (HAIR, -HAIR):
        x, y = line[0] - dy * hair / max(length, HAIR), line[1] + dx * hair / max(length, HAIR)
        (a, b), total, entered = holding(land.axes, x, y), 0.0, 0.0
        while entered < 1:
            node = node_of(land, a, b)
            a, b, left = next_cell(land.axes, a, b, x, y, dx, dy)
            left = min(left, 1.0)
            if left < 1 and (left - entered) * length < 100 * HAIR:  # a corner that only the hair crosses
                continue
            total, entered = total + (left - entered) * (1.0 if node == OFF_MAP else land.cost[node]), left
        dearest = max(dearest, total)
    return dearest * length


@inline
def _off_the_edge(axes: Axes, x: float, y: float) -> tuple[float, float]:
    """A point, moved a hair into its own cell if need be, so that it lies on no side."""
    a, b = holding(axes, x, y)
    center_x, center_y = center(axes, a, b)
    return x + (center_x - x) * 1e-4, y + (center_y - y) * 1e-4


@inline
def entry(land: Land, gait: Gait, x: float, y: float) -> int:
    """The node at which a walker at a point joins the grid, or OFF_MAP. One inside a wall steps out of it."""
    inner_x, inner_y = _off_the_edge(land.axes, x, y)
    own_a, own_b = nearest_stand(land, gait, inner_x, inner_y)
    if fits(land, gait, own_a, own_b):
        return node_of(land, own_a, own_b)
    is_walled_in = not is_open(land, gait, node_at(land, x, y))
    reach, nearest, found = math.ceil(gait.radius) + 1, math.inf, OFF_MAP
    for b in range(own_b - reach, own_b + reach + 1):
        for a in range(own_a - reach, own_a + reach + 1):
            to_x, to_y = stand(land, gait, a, b)
            distance = math.sqrt((to_x - inner_x) ** 2 + (to_y - inner_y) ** 2)
            if distance < min(nearest, reach) and fits(land, gait, a, b):  # noqa: SIM102
                if is_walled_in or is_clear(land, gait, (x, y, to_x, to_y), gait.radius):
                    nearest, found = distance, node_of(land, a, b)
    return found


def forget(land: Land, gait: Gait, blocks: Array) -> None:
    """Drop what is known round N blocks of cells that have changed."""
    reach = 2 * math.ceil(gait.radius * 1.2) + 6  # staggered rows are half as far apart as cells are wide
    wider = blocks - (land.first_i + reach, land.first_j + reach, land.first_i - reach, land.first_j - reach)
    _wipe(gait.exits, gait.ways, land.columns, wider.clip(0, (land.columns, land.rows) * 2))


@kernel
def _wipe(exits: Array, ways: Array, columns: int, blocks: Array) -> None:
    for n in range(len(blocks)):
        for row in range(blocks[n, 1], blocks[n, 3]):
            for node in range(row * columns + blocks[n, 0], row * columns + blocks[n, 2]):
                exits[node] = ways[node] = 0

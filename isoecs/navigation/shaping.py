"""Kernels that turn chains of nodes into points to walk through, and into ways to head."""

import math

from isoecs.arrays import Array
from isoecs.jit import fixed_kernel, inline, int64, kernel
from isoecs.navigation.clearance import (
    THINNEST,
    Gait,
    Line,
    cost_along,
    entry,
    fits,
    is_clear,
    nearest_stand,
    stand,
)
from isoecs.navigation.land import OFF_MAP, Land, node_at, node_of, place_of

X, Y, SPENT = range(3)
"""A point of a path, and the cost from the start to there."""


@kernel
def locate(land: Land, gait: Gait, line: Line) -> tuple[int, int, int]:
    """The node at which a journey joins the grid, and the a and b of the one nearest to its end."""
    a, b = nearest_stand(land, gait, line[2], line[3])
    return entry(land, gait, line[0], line[1]), a, b


@inline
def _between(points: Array, first: int, last: int) -> Line:
    return points[first, X], points[first, Y], points[last, X], points[last, Y]


@inline
def _cost(land: Land, gait: Gait, line: Line) -> float:
    if gait.has_costs:
        return cost_along(land, line)
    return math.sqrt((line[2] - line[0]) ** 2 + (line[3] - line[1]) ** 2)


@inline
def _is_shortcut(land: Land, gait: Gait, points: Array, first: int, last: int) -> bool:
    line = _between(points, first, last)
    saved = points[last, SPENT] - points[first, SPENT]
    return is_clear(land, gait, line, gait.radius) and _cost(land, gait, line) <= saved * (1 + 1e-6)


@inline
def _add_up(land: Land, gait: Gait, points: Array, count: int) -> None:
    for n in range(1, count):
        points[n, SPENT] = points[n - 1, SPENT] + _cost(land, gait, _between(points, n - 1, n))


@inline
def _straighten(land: Land, gait: Gait, points: Array, count: int) -> int:
    """Leave out the points that a clear line, which costs no more, can skip."""
    kept = at = 0
    while at < count - 1:
        # Strides double and then halve, so a long straight takes few tries. The very first goes all the way.
        reached, stride, is_growing, is_first = at + 1, 1, True, at == 0
        while stride and reached < count - 1:
            tried = count - 1 if is_first else min(reached + stride, count - 1)
            is_shortcut = _is_shortcut(land, gait, points, at, tried)
            reached = tried if is_shortcut else reached
            if not is_first:
                is_growing &= is_shortcut
                stride = stride * 2 if is_growing else stride // 2
            is_first = False
        kept, at = kept + 1, reached
        for field in range(3):
            points[kept, field] = points[at, field]
    return kept + 1


@inline
def _append(points: Array, count: int, x: float, y: float) -> int:
    if abs(x - points[count - 1, X]) + abs(y - points[count - 1, Y]) < 1e-7:
        return count
    points[count, X], points[count, Y] = x, y
    return count + 1


@kernel
def lay_out(
    land: Land, gait: Gait, journey: Line, nodes: Array, smooth: bool, points: Array
) -> tuple[int, bool]:
    """Write the points from a journey's start, through the nodes, to as near its end as the walker fits.

    Returns their count, and whether the walker then stands on the end or in its cell.
    """
    points[0, X], points[0, Y], points[0, SPENT], count = journey[0], journey[1], 0.0, 1
    for node in nodes:
        a, b = place_of(land, int64(node))
        x, y = stand(land, gait, a, b)
        count = _append(points, count, x, y)
    x, y, goal_x, goal_y = points[count - 1, X], points[count - 1, Y], journey[2], journey[3]
    dx, dy, share = goal_x - x, goal_y - y, 0.0
    is_there = node_at(land, goal_x, goal_y) == nodes[-1]
    is_near = math.hypot(dx, dy) < gait.radius + 1.5
    if is_there or (is_near and is_clear(land, gait, (x, y, goal_x, goal_y), THINNEST)):
        stride = 1.0
        while stride > 1e-3 and share < 1:
            tried = share + stride
            if is_clear(land, gait, (x, y, x + dx * tried, y + dy * tried), gait.radius):
                share = tried
            stride /= 2
        count = _append(points, count, goal_x - dx * (1 - share), goal_y - dy * (1 - share))
        is_there = is_there or (1 - share) * math.hypot(dx, dy) <= gait.radius * 1.5
    for rounds_left in (2, 1, 0):  # the first round's strides pass over some shortcuts
        _add_up(land, gait, points, count)
        if not (rounds_left and smooth and count > 2):
            break
        count = _straighten(land, gait, points, count)
    return count, is_there


@fixed_kernel
def sample_flow(
    land: Land, gait: Gait, onward: Array, costs: Array, goals: Array, at: Array, flow: Array
) -> None:
    """For each point, write the unit vector along which to head, and the cost from its cell to the goal.

    `onward` is, by node, 1 more than the next node, or -1 less the index of its goal, or 0 if it is cut off.
    """
    for n in range(len(at)):
        x, y = at[n, 0], at[n, 1]
        a, b = nearest_stand(land, gait, x, y)
        is_on_it = fits(land, gait, a, b)
        node = node_of(land, a, b) if is_on_it else entry(land, gait, x, y)
        flow[n, 0], flow[n, 1], flow[n, 2] = 0.0, 0.0, math.inf
        if node == OFF_MAP or not onward[node]:
            continue
        ahead = onward[node] - 1 if is_on_it and onward[node] > 0 else node
        a, b = place_of(land, ahead)
        to_x, to_y = stand(land, gait, a, b)
        if onward[ahead] < 0:
            goal_x, goal_y = goals[-1 - onward[ahead], 0], goals[-1 - onward[ahead], 1]
            is_near = math.hypot(goal_x - to_x, goal_y - to_y) < gait.radius + 1.5
            radius = THINNEST if ahead == node else gait.radius
            if is_near and is_clear(land, gait, (x, y, goal_x, goal_y), radius):
                to_x, to_y = goal_x, goal_y
        distance, flow[n, 2] = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2), costs[node]
        if distance > 1e-9:
            flow[n, 0], flow[n, 1] = (to_x - x) / distance, (to_y - y) / distance

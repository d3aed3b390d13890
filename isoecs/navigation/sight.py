"""Who sees what. Sight runs from eye to eye, so it is the same both ways."""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import center, holding
from isoecs.jit import fixed_kernel, inline, kernel
from isoecs.navigation.clearance import Line
from isoecs.navigation.land import HAIR, OFF_MAP, Land, next_cell, node_at, node_of, place_of, step
from isoecs.navigation.search import separation

EYE = 0.75
"""How far over the ground eyes are, unless one says otherwise."""
MAX_SIGHT = 128
_IN_SIGHT, _PLAIN = 1, 2
_GRAZE = 1e-4  # a line that only just clears a top is blocked, so that rounding never decides


@inline
def _ground(land: Land, node: int) -> float:
    return 0.0 if node == OFF_MAP else float(land.height[node])


@inline
def _top(land: Land, node: int, eye: float) -> float:
    """A wall always blocks those who stand level with it. From higher ground, a low one is seen over."""
    if not land.opaque[node]:
        return float(land.height[node])
    return float(
        land.height[node] + (max(land.wall_height[node], eye) if land.wall_height[node] else math.inf)
    )


@inline
def _sees(land: Land, line: Line, eye: float) -> bool:
    """Whether the cells between a line's ends leave it clear.

    Two lines a hair apart are tried, so one may graze a wall, but none slips between two that touch.
    """
    x, y, far_x, far_y = (
        line if (line[0], line[1]) < (line[2], line[3]) else (line[2], line[3], line[0], line[1])
    )
    first, last, dx, dy = node_at(land, x, y), node_at(land, far_x, far_y), far_x - x, far_y - y
    z, dz = _ground(land, first) + eye, _ground(land, last) - _ground(land, first)
    apart = HAIR / max(math.hypot(dx, dy), 1e-30)
    for hair in (apart, -apart):
        from_x, from_y = x - dy * hair, y + dx * hair
        (a, b), entered = holding(land.axes, from_x, from_y), 0.0
        while entered < 1:
            node = node_of(land, a, b)
            a, b, left = next_cell(land.axes, a, b, from_x, from_y, dx, dy)
            if node != first and node != last and node != OFF_MAP:  # noqa: SIM102
                if z + dz * (entered if dz > 0 else min(left, 1.0)) <= _top(land, node, eye) + _GRAZE:
                    break
            entered = left
        if entered >= 1:
            return True
    return False


def sees_along(land: Land, lines: Array, eye: float) -> Array:
    """Whether each of N lines, in a contiguous N x 4, is clear."""
    _see_many(land, lines, eye, seen := np.empty(len(lines), bool))
    return seen


@fixed_kernel
def _see_many(land: Land, lines: Array, eye: float, seen: Array) -> None:
    for n in range(len(lines)):
        seen[n] = _sees(land, (lines[n, 0], lines[n, 1], lines[n, 2], lines[n, 3]), eye)


@kernel
def center_of(land: Land, node: int) -> tuple[float, float]:
    a, b = place_of(land, node)
    return center(land.axes, a, b)


def field_of_view(land: Land, x: float, y: float, radius: float, eye: float) -> Array:
    """The nodes seen from the centre of the cell that holds a point, and the walls that border their ground."""
    side = 2 * math.ceil(radius * 1.16) + 3  # a and b reach farther than the radius between hexagons' axes
    nodes, seen = np.empty(side * side, np.int64), np.zeros((side, side), np.uint8)
    return nodes[: _look_round(land, x, y, radius, eye, seen, nodes)].copy()


@inline
def _outward(n: int) -> int:
    """0, -1, 1, -2, 2, ..."""
    return n >> 1 ^ -(n & 1)


@inline
def _is_plain(land: Land, seen: Array, node: int, da: int, db: int, level: float) -> bool:
    """Whether all is open, and level with the viewer, from it to this cell and as far to either side.

    The line between them keeps to those cells, and need not be walked. Between hexagons that is not so.
    """
    middle = len(seen) // 2
    if land.axes.is_hexagonal or land.opaque[node] or land.height[node] != level:
        return False
    nearer_a, nearer_b = middle + da - np.sign(da), middle + db - np.sign(db)
    return (not da or seen[middle + db, nearer_a] == _PLAIN) and (
        not db or seen[nearer_b, middle + da] == _PLAIN
    )


@inline
def _borders_seen_ground(land: Land, seen: Array, own_a: int, own_b: int, da: int, db: int) -> bool:
    axes, middle = land.axes, len(seen) // 2
    for way in range(6 if axes.is_hexagonal else 8):
        a, b = da + step(axes, way)[0], db + step(axes, way)[1]
        is_nearer = seen[middle + b, middle + a] and separation(axes, a, b) < separation(axes, da, db)
        if is_nearer and not land.opaque[node_of(land, own_a + a, own_b + b)]:
            return True
    return False


@kernel
def _look_round(land: Land, x: float, y: float, radius: float, eye: float, seen: Array, nodes: Array) -> int:
    axes, middle, count = land.axes, len(seen) // 2, 0
    own_a, own_b = holding(axes, x, y)
    (x, y), level = center(axes, own_a, own_b), _ground(land, node_of(land, own_a, own_b))
    for is_border in (False, True):
        for row in range(2 * middle - 1):
            for column in range(2 * middle - 1):
                da, db = _outward(column), _outward(row)
                node = node_of(land, own_a + da, own_b + db)
                if (
                    node == OFF_MAP
                    or separation(axes, da, db) > radius * radius
                    or seen[middle + db, middle + da]
                ):
                    continue
                if is_border:
                    if not (land.opaque[node] and _borders_seen_ground(land, seen, own_a, own_b, da, db)):
                        continue
                elif _is_plain(land, seen, node, da, db, level):
                    seen[middle + db, middle + da] = _PLAIN
                elif _sees(land, (x, y, *center(axes, own_a + da, own_b + db)), eye):
                    seen[middle + db, middle + da] = _IN_SIGHT
                else:
                    continue
                nodes[count] = node
                count += 1
    return count

"""One search, which is A* when it has a goal and Dijkstra's when it has none."""

import math
from typing import Any, NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import Axes
from isoecs.jit import inline, kernel
from isoecs.navigation.clearance import Gait, fits, ways_of
from isoecs.navigation.land import OFF_MAP, Land, node_of, opposite, place_of, step

FOUND, EXHAUSTED, CUT_SHORT = range(3)
_SETTLED = -1
_ONWARD = 1 + 1e-9  # of equally good nodes, the one nearer to the goal comes first


class Scratch(NamedTuple):
    """A search touches only what it visits, so its time does not grow with the map."""

    cost: Array
    parent: Array
    slot: Array
    """By node: 0 if it is unvisited, else its place in the heap, or _SETTLED."""
    heap: Array
    keys: Array
    settled: Array
    """The nodes that the last search settled, in order."""

    @classmethod
    def of(cls, nodes: int) -> "Scratch":
        kinds = (np.float64, np.int32, np.int32, np.int32, np.float64, np.int32)
        return cls(*(np.zeros(nodes + 2, kind) for kind in kinds))


class Goal(NamedTuple):
    a: int
    b: int
    near: int
    """The search ends at the first node whose `separation` from the goal is no more. Negative for no goal."""
    cheapest: float
    """No cell costs less."""


NO_GOAL = Goal(0, 0, -1, 0.0)


@inline
def separation(axes: Axes, a: int, b: int) -> int:
    """The square of the distance between cells that are so far apart."""
    return a * a + b * b + (a * b if axes.is_hexagonal else 0)


@inline
def _walk(way_count: int, a: int, b: int) -> float:
    """The length of the shortest walk, were nothing in the way."""
    if way_count == 6:
        return (abs(a) + abs(b) + abs(a + b)) / 2
    return abs(a) + abs(b) - (2 - math.sqrt(2)) * (min(abs(a), abs(b)) if way_count == 8 else 0)


@inline
def _rise(scratch: Scratch, at: int, node: int, key: float) -> None:
    place = np.uint64(at)
    while place > 1 and key < scratch.keys[place >> np.uint64(1)]:
        above = place >> np.uint64(1)
        scratch.keys[place], scratch.heap[place] = scratch.keys[above], scratch.heap[above]
        scratch.slot[np.uint32(scratch.heap[place])] = place
        place = above
    scratch.keys[place], scratch.heap[place], scratch.slot[node] = key, node, place


@inline
def _drop_first(scratch: Scratch, size: int) -> None:
    """Take the first off a heap. The gap sinks to the bottom, which needs no guess at a branch."""
    place, below = np.uint64(1), np.uint64(2)
    while below < np.uint64(size):
        below += np.uint64(scratch.keys[below + np.uint64(1)] < scratch.keys[below])
        scratch.keys[place], scratch.heap[place] = scratch.keys[below], scratch.heap[below]
        scratch.slot[np.uint32(scratch.heap[place])] = place
        place, below = below, below + below
    if place != np.uint64(size):
        _rise(scratch, int(place), scratch.heap[size], scratch.keys[size])


@inline
def _leads_here(land: Land, gait: Gait, a: int, b: int, way: int) -> bool:
    node = node_of(land, a, b)
    return node != OFF_MAP and ways_of(land, gait, a, b, node) >> way & 1 == 1


@kernel
def search(
    land: Land,
    gait: Gait,
    scratch: Scratch,
    sources: Array,
    goal: Goal,
    budget: float,
    most: int,
    backward: bool,
) -> tuple[int, int, int]:
    """Settle up to `most` nodes that cost no more than `budget` to reach, or with `backward` to come from.

    Returns how it ended, the count of `scratch.settled`, and the cheapest of the nodes nearest to the goal.
    """
    axes, size, count = land.axes, 0, 0
    for source in sources:
        if not scratch.slot[source]:
            size += 1
            scratch.cost[source], scratch.parent[source] = 0, OFF_MAP
            _rise(scratch, size, source, 0.0)
    # No node that would end the search is a longer walk from the goal than this.
    last_stretch = math.sqrt(max(goal.near, 0)) * (1.42 if gait.way_count == 4 else 1.16)
    best, nearest, ending = OFF_MAP, 1 << 62, EXHAUSTED
    while size and ending == EXHAUSTED:
        node = scratch.heap[1]
        _drop_first(scratch, size)
        scratch.slot[node], scratch.settled[count] = _SETTLED, node
        size, count, so_far = size - 1, count + 1, scratch.cost[node]
        a, b = place_of(land, node)
        apart = separation(axes, a - goal.a, b - goal.b)
        if apart < nearest or (apart == nearest and so_far < scratch.cost[best]):
            best, nearest = node, apart
        if apart <= goal.near or count == most:
            ending = FOUND if apart <= goal.near else CUT_SHORT
            continue
        own_cost = np.float64(land.cost[node])
        ways = 255 if backward else ways_of(land, gait, a, b, node)
        for way in range(gait.way_count):
            if not ways >> way & 1:
                continue
            da, db = step(axes, way)
            if backward and not _leads_here(land, gait, a + da, b + db, opposite(axes, way)):
                continue
            other: Any = np.uint32(node + gait.strides[(a + b) & 1, way])  # unsigned indices are quicker
            slot = scratch.slot[other]
            if slot == _SETTLED:
                continue
            half = math.sqrt(0.5) if way >= 4 and not axes.is_hexagonal else 0.5
            cost = so_far + half * (own_cost + land.cost[other])
            if cost <= budget and (slot == 0 or cost < scratch.cost[other]):
                scratch.cost[other], scratch.parent[other] = cost, node
                ahead = max(_walk(gait.way_count, a + da - goal.a, b + db - goal.b) - last_stretch, 0.0)
                size += slot == 0
                _rise(scratch, slot or size, other, cost + ahead * goal.cheapest * _ONWARD)
    for n in range(count):
        scratch.slot[scratch.settled[n]] = 0
    for n in range(1, size + 1):
        scratch.slot[scratch.heap[n]] = 0
    return ending, count, best


@kernel
def nearest_places(land: Land, gait: Gait, a: int, b: int, cut_off: Array, places: Array) -> tuple[int, int]:
    """List the nodes nearest to a cell at which a walker fits, but for those in the ascending `cut_off`.

    Returns their count and their separation from it. It looks only so far, and may find none.
    """
    count, nearest = 0, 1 << 62
    for ring in range(256):
        if 3 * ring * ring // 4 > nearest:
            return count, nearest
        for db in range(-ring, ring + 1):
            for da in range(-ring, ring + 1, 1 if abs(db) == ring else 2 * ring):
                apart = separation(land.axes, da, db)
                if apart <= nearest and fits(land, gait, a + da, b + db):
                    node = node_of(land, a + da, b + db)
                    if not _holds(cut_off, node):
                        count, nearest = count if apart == nearest else 0, apart
                        places[count] = node
                        count += 1
    return 0, 0


@inline
def _holds(ascending: Array, value: int) -> bool:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return bool(low < len(ascending) and ascending[low] == value)


@kernel
def trace(parent: Array, last: int, nodes: Array) -> int:
    """List the nodes from `last` back to its source, and count them."""
    count = 0
    while last != OFF_MAP:
        nodes[count], last = last, parent[last]
        count += 1
    return count

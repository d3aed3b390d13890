"""One search, which is A* when it has a goal and Dijkstra's when it has none."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import Axes
from isoecs.jit import inline, int64, kernel, unsigned
from isoecs.navigation.clearance import Gait, fits, ways_of
from isoecs.navigation.heap import SPARE, Heap, drop_first, key_of, put, rise
from isoecs.navigation.land import OFF_MAP, Land, node_of, opposite, place_of, step
from isoecs.render.lanes import lowest_bit

FOUND, EXHAUSTED, CUT_SHORT = range(3)
_SETTLED = -1
_WELL_ON, _HASTE = 56, 4.0
_ONWARD = 1 + 1e-9  # of equally good nodes, the one nearer to the goal comes first


class Scratch(NamedTuple):
    """A search touches only what it visits, so its time does not grow with the map."""

    cost: Array
    parent: Array
    heap: Heap
    """The place of a node that has left it is _SETTLED."""
    settled: Array
    """The nodes that the last search settled, in order."""

    @classmethod
    def of(cls, nodes: int) -> "Scratch":
        heap = Heap(*(np.zeros(nodes + SPARE, kind) for kind in (np.int32, np.int64, np.int32)))
        return cls(np.zeros(nodes), np.zeros(nodes, np.int32), heap, np.zeros(nodes, np.int32))


class Goal(NamedTuple):
    a: int
    b: int
    near: int
    """The search ends at the first node whose `separation` from the goal is no more. Negative for no goal."""
    cheapest: float
    """No cell costs less. If some do, the search is hasty: it finds a way sooner, but not the cheapest."""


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
def _ways_here(land: Land, gait: Gait, a: int, b: int) -> int:
    """A bit for each way in which there lies a neighbour that can come here."""
    ways = 0
    for way in range(gait.way_count):
        da, db = step(land.axes, way)
        node = node_of(land, a + da, b + db)
        if node != OFF_MAP:
            ways |= (ways_of(land, gait, a + da, b + db, node) >> opposite(land.axes, way) & 1) << way
    return ways


@inline
def _cost_through(land: Land, gait: Gait, scratch: Scratch, node: int, way: int, other: int) -> float:
    here, half = unsigned(node), math.sqrt(0.5) if way >= 4 and not land.axes.is_hexagonal else 0.5
    both = np.float64(land.cost[here]) + land.cost[other] if gait.has_costs else 2.0
    return float(scratch.cost[here] + half * both)


@inline
def _improving(
    land: Land, gait: Gait, scratch: Scratch, node: int, strides: Array, ways: int, budget: float
) -> int:
    """Those of `ways` that are the cheapest yet to where they lead. It has no branch to guess at."""
    found = 0
    for way in range(8):
        other = unsigned(node + (strides[way] & -(ways >> way & 1)))  # a closed way leads back to the node
        cost, place = _cost_through(land, gait, scratch, node, way, other), scratch.heap.places[other]
        found |= ((cost <= budget) & ((place == 0) | (place > 0) & (cost < scratch.cost[other]))) << way
    return found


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
    axes, heap, size, count = land.axes, scratch.heap, 0, 0
    for source in sources:
        if not heap.places[source]:
            size += 1
            scratch.cost[source], scratch.parent[source] = 0, OFF_MAP
            put(heap, size, int64(source), 0)
    # No node that would end the search is a longer walk from the goal than this.
    last_stretch = math.sqrt(max(goal.near, 0)) * (1.42 if gait.way_count == 4 else 1.16)
    best, nearest, ending = OFF_MAP, 1 << 62, EXHAUSTED
    while size:
        # The first place stays open for a neighbour that is as good, which then need neither rise nor sink.
        node, least, is_open, heap.keys[1] = int64(heap.nodes[1]), heap.keys[1], True, -1
        heap.places[unsigned(node)], scratch.settled[unsigned(count)], count = _SETTLED, node, count + 1
        a, b = place_of(land, node)
        apart = separation(axes, a - goal.a, b - goal.b)
        if apart < nearest or (apart == nearest and scratch.cost[node] < scratch.cost[best]):
            best, nearest = node, apart
        if apart <= goal.near or count == most:
            ending = FOUND if apart <= goal.near else CUT_SHORT
            break
        ways = _ways_here(land, gait, a, b) if backward else ways_of(land, gait, a, b, node)
        strides = gait.strides[(a + b) & 1]
        ways = _improving(land, gait, scratch, node, strides, ways, budget)
        while ways:
            way, ways = lowest_bit(ways), ways & ways - 1
            other, (da, db) = unsigned(node + strides[way]), step(axes, way)
            cost, place = _cost_through(land, gait, scratch, node, way, other), heap.places[other]
            scratch.cost[other], scratch.parent[other] = cost, node
            ahead = max(_walk(gait.way_count, a + da - goal.a, b + db - goal.b) - last_stretch, 0.0)
            key = key_of(cost + ahead * goal.cheapest * _ONWARD)
            if is_open and not place and key <= least:
                is_open = False
                put(heap, 1, int64(other), key)
            else:
                size += place == 0
                rise(heap, place or size, int64(other), key)
        if is_open:
            drop_first(heap, size)
            size -= 1
    for n in range(count):
        heap.places[scratch.settled[n]] = 0
    for n in range(1, size + 1):
        heap.places[heap.nodes[n]] = 0
    return ending, count, best


@kernel
def way_out(land: Land, a: int, b: int, start: int) -> Goal:
    """For a hasty search from a cell toward the node `start`: to get there, or well on the way."""
    to_a, to_b = place_of(land, start)
    share = _WELL_ON / math.sqrt(separation(land.axes, to_a - a, to_b - b))
    if share >= 1:
        return Goal(to_a, to_b, 0, _HASTE)
    return Goal(a + int((to_a - a) * share), b + int((to_b - b) * share), 8 * 8, _HASTE)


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

"""The nodes that a search has reached but not settled, in a heap with four branches to a place."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, int64, unsigned

SPARE = 4
"""How much longer than the count of nodes the arrays must be."""
_LAST = 2**63 - 1


class Heap(NamedTuple):
    """Places count from 1. Those under place p are 4p - 2 to 4p + 1."""

    nodes: Array
    keys: Array
    places: Array
    """By node: its place, or 0 if it has never had one."""


@inline
def key_of(value: float) -> int:
    """Positive floats are in the order of their bits, and integers are the quicker to compare."""
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


@inline
def put(heap: Heap, place: int, node: int, key: int) -> None:
    heap.keys[unsigned(place)], heap.nodes[unsigned(place)], heap.places[unsigned(node)] = key, node, place


@inline
def rise(heap: Heap, place: int, node: int, key: int) -> None:
    """Put a node at a place that is free or its own, or as far above as its key deserves."""
    while place > 1 and key < heap.keys[unsigned(place + 2 >> 2)]:
        above = place + 2 >> 2
        put(heap, place, int64(heap.nodes[unsigned(above)]), heap.keys[unsigned(above)])
        place = above
    put(heap, place, node, key)


@inline
def drop_first(heap: Heap, size: int) -> None:
    """The gap sinks to the bottom, which needs no guess at a branch, and the last node rises from there."""
    keys, place, below = heap.keys, 1, 2
    node, key = int64(heap.nodes[unsigned(size)]), keys[unsigned(size)]
    keys[unsigned(size)] = keys[unsigned(size + 1)] = keys[unsigned(size + 2)] = _LAST
    while below < size:
        first, second = keys[unsigned(below)], keys[unsigned(below + 1)]
        third, fourth = keys[unsigned(below + 2)], keys[unsigned(below + 3)]
        left, right = int(second < first), 2 + (fourth < third)
        below += left + (right - left) * (min(third, fourth) < min(first, second))
        put(heap, place, int64(heap.nodes[unsigned(below)]), keys[unsigned(below)])
        place, below = below, 4 * below - 2
    if size > 1:
        rise(heap, place, node, key)

"""Which of two items is in front.

A key, how far down the screen the centre of the foot is, orders nearly everything: between boxes with square
feet that share some height it never disagrees with a ray. `is_nearer` is the whole rule, which the raster
applies pixel by pixel to the few pairs where the key may be wrong.
"""

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, kernel
from isoecs.render.buffers import Buffers
from isoecs.render.records import BACKDROP, COVER, DEEP, FLOOR, UNRANKED, Lens

TOUCHING = 1e-6
"""Boxes that overlap by no more than this only touch."""

BEHIND, NEARER, BY_DEPTH = range(3)

_KEY_STEPS = 2.0**24  # to a cell: fine enough for any real gap, and coarse enough to absorb rounding
_STAGE_SHIFT = 48
_INDEX_BITS = 25
_INDEX = (1 << _INDEX_BITS) - 1
_LONGEST_RUN = 256


def front_to_back(buffers: Buffers, lens: Lens, items: Array) -> tuple[Array, bool]:
    """The items' indices by stage, key and entity, from the front; and whether the key may be wrong anywhere."""
    keys = buffers.get("sort keys", len(items), np.int64, 2)
    order = buffers.get("order", len(items), np.int64)
    in_doubt = _write_keys(lens, items, keys, order)
    order.sort()  # several times as fast as an argsort
    return order if _settle(keys, order) else np.lexsort(keys.T[::-1]), in_doubt


@inline
def key_of(lens: Lens, item: Record) -> int:
    """Unnormalised, so that on a diamond grid equal sums of x and y give equal keys."""
    x_share = lens.x_axis[1] / lens.y_axis[1]
    return int(np.rint(((item.x0 + item.x1) * x_share + (item.y0 + item.y1)) * (_KEY_STEPS / 2)))


@fixed_kernel
def _write_keys(lens: Lens, items: Array, keys: Array, rough: Array) -> bool:
    """Write each item's key and tie-break, least at the front, and a rough key with its index in the low bits.

    Ties put tiles behind entities: tiles as they were gathered, and entities oldest first.
    """
    nearby = int(lens.top * lens.near_per_pixel / lens.y_axis[1] * _KEY_STEPS)
    highest_foot, lowest_top, in_doubt = -np.inf, np.inf, False
    for index, item in enumerate(items):
        if not item.flags & BACKDROP:
            highest_foot, lowest_top = max(highest_foot, item.z0), min(lowest_top, item.z1)
            in_doubt |= is_irregular(item) or item.rank != UNRANKED
        key = key_of(lens, item)
        near = min(max(key - nearby >> 2, -(1 << 33)), 1 << 33)
        if item.flags & (BACKDROP | COVER):
            key, near = index - (1 << _STAGE_SHIFT - 1), index - (1 << 34)
        keys[index, 0] = -((np.int64(item.stage) << _STAGE_SHIFT) + key)
        keys[index, 1] = -(index if item.id < 0 else len(items) + item.id)
        rough[index] = -((np.int64(item.stage) << 36) + near) << _INDEX_BITS | ~index & _INDEX
    return in_doubt or highest_foot >= lowest_top - TOUCHING


@kernel
def _settle(keys: Array, order: Array) -> bool:
    """Turn sorted rough keys into indices in exact order, or return False if too many are alike to do so quickly."""
    run, last = 0, 1 << 62  # which no rough key is
    for place in range(len(order)):
        rough, index = order[place] >> _INDEX_BITS, ~order[place] & _INDEX
        run, last, hole = run if rough == last else place, rough, place
        if place - run > _LONGEST_RUN:
            return False
        while hole > run and (keys[index, 0], keys[index, 1]) < (
            keys[order[hole - 1], 0],
            keys[order[hole - 1], 1],
        ):
            order[hole] = order[hole - 1]
            hole -= 1
        order[hole] = index
    return True


@inline
def is_irregular(item: Record) -> bool:
    """Whether its shape alone can put it out of the key's order."""
    return bool(item.flags & DEEP) or abs((item.x1 - item.x0) - (item.y1 - item.y0)) > TOUCHING


@inline
def is_nearer(lens: Lens, item: Record, other: Record, by_key: bool) -> int:
    """Whether `item` is NEARER than `other` or BEHIND it, or whether the two must be compared BY_DEPTH."""
    keyed = NEARER if by_key else BEHIND
    flags = item.flags | other.flags
    if item.stage != other.stage or flags & BACKDROP:
        return keyed
    if item.rank != UNRANKED and other.rank != UNRANKED:
        return NEARER if item.rank > other.rank else BEHIND
    if flags & COVER:
        return BEHIND
    above, below = item.z0 >= other.z1 - TOUCHING, other.z0 >= item.z1 - TOUCHING
    if above != below and (other.flags if above else item.flags) & FLOOR:
        return NEARER if above else BEHIND
    if above and below and (item.id < 0) != (other.id < 0) and item.flags & other.flags & FLOOR:
        return NEARER if other.id < 0 else BEHIND  # a rug lies on a raised cell
    x_counts = lens.x_axis[1] > 0
    ahead = above or item.y0 >= other.y1 - TOUCHING or (x_counts and item.x0 >= other.x1 - TOUCHING)
    behind = below or other.y0 >= item.y1 - TOUCHING or (x_counts and other.x0 >= item.x1 - TOUCHING)
    if ahead != behind:
        return NEARER if ahead else BEHIND
    # Either the boxes intersect, or no ray meets both and only overhanging art can overlap.
    return BY_DEPTH if flags & DEEP and not ahead else keyed

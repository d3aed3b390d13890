"""Which of two items is in front.

A key, how far down the screen the centre of the foot is, orders nearly everything: between boxes with square
feet that share some height it never disagrees with a ray. `is_nearer` is the whole rule, which the raster
applies pixel by pixel to the few pairs where the key may be wrong.
"""

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.buffers import Buffers
from isoecs.render.records import BACKDROP, COVER, DEEP, FLOOR, UNRANKED, Lens

TOUCHING = 1e-6
"""Boxes that overlap by no more than this only touch."""

BEHIND, NEARER, BY_DEPTH = range(3)

_KEY_STEPS = 2.0**24  # to a cell: fine enough for any real gap, and coarse enough to absorb rounding
_STAGE_SHIFT = 48
_TIE_BITS = 38


def front_to_back(buffers: Buffers, lens: Lens, items: Array) -> tuple[Array, bool]:
    """The items' indices by stage, key and entity, from the front; and whether the key may be wrong anywhere."""
    keys = buffers.get("sort keys", len(items), np.int64)
    in_doubt = _write_keys(lens, items, keys)
    order = keys.argsort()
    ties = buffers.get("sort ties", len(items), np.int64)
    return order[ties.argsort()] if _write_ties(items, keys, order, ties) else order, in_doubt


@kernel
def _write_keys(lens: Lens, items: Array, keys: Array) -> bool:
    # Unnormalised, so that on a diamond grid equal sums of x and y give equal keys.
    x_share = lens.x_axis[1] / lens.y_axis[1]
    highest_foot, lowest_top, in_doubt = -np.inf, np.inf, False
    for index, item in enumerate(items):
        if not item.flags & BACKDROP:
            highest_foot, lowest_top = max(highest_foot, item.z0), min(lowest_top, item.z1)
            in_doubt |= is_irregular(item) or item.rank != UNRANKED
        key = int(np.rint(((item.x0 + item.x1) * x_share + (item.y0 + item.y1)) * (_KEY_STEPS / 2)))
        if item.flags & (BACKDROP | COVER):
            key = -(1 << (_STAGE_SHIFT - 1))
        keys[index] = -((int(item.stage) << _STAGE_SHIFT) + key)
    return in_doubt or highest_foot >= lowest_top - TOUCHING


@kernel
def _write_ties(items: Array, keys: Array, order: Array, ties: Array) -> bool:
    """Keys that keep `order` and settle its ties: tiles as they were gathered, then entities, oldest first."""
    run = 0
    for place, index in enumerate(order):
        run += place > 0 and keys[index] != keys[order[place - 1]]
        identity = items[index].id
        ties[place] = (run << _TIE_BITS) - (index if identity < 0 else len(items) + identity)
    return run < len(order) - 1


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

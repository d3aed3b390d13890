"""Finding which shadow volumes may touch a piece, which of their planes cut it, and on which rows."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, int64
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    element,
    floats,
    greatest,
    least,
    load,
    lowest_bit,
    maximum,
    minimum,
    store,
    to_bits,
    where,
)
from isoecs.render.planes import BLOCK, CONSTANT, FLAT_SCALE, NEAR, RIGHT, UPRIGHT_SCALE, Z
from isoecs.render.records import (
    DEEP,
    Lens,
)
from isoecs.render.surface import Bounds, Corner
from isoecs.render.volumes import Volumes

PASS = 4
"""Planes that are tested together."""
SIEVE = 63
"""Volumes that are sifted together."""
_FAR = 1e30


class Box(NamedTuple):
    """Round all of a piece's fragments."""

    middle: tuple[np.float32, np.float32, np.float32]
    half: tuple[np.float32, np.float32, np.float32]
    flat: bool


@inline
def box_round(bounds: Bounds, item: Record) -> Box:
    used, half = bounds.top < bounds.bottom, np.float32(0.5)
    left, right = least(where(used, bounds.right, _FAR)), greatest(where(used, bounds.right, -_FAR))
    far, near = least(where(used, bounds.far, _FAR)), greatest(where(used, bounds.near, -_FAR))
    low, high = least(where(used, bounds.low, _FAR)), greatest(where(used, bounds.high, -_FAR))
    middle = (left + right) * half, (far + near) * half, (low + high) * half
    return Box(
        middle,
        ((right - left) * half + bounds.half_width, (near - far) * half, (high - low) * half),
        item.z0 == item.z1 and not item.flags & DEEP,
    )


@inline
def planes_from(
    planes: Array, block: int, volume: Record, corner: Corner
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Eight planes' coefficients, for positions measured from the tile's corner."""
    a, b = load(planes, block * BLOCK + RIGHT), load(planes, block * BLOCK + NEAR)
    d = (
        load(planes, block * BLOCK + CONSTANT)
        + a * (corner.right - volume.right)
        + b * (corner.near - volume.near)
    )
    return a, b, load(planes, block * BLOCK + Z), d


@inline
def _over(planes: Array, block: int, volume: Record, corner: Corner, box: Box) -> tuple[Lanes, Lanes, Lanes]:
    """Eight planes' distances at a box's middle, how far they stray from that within it, and their scales."""
    a, b, c, d = planes_from(planes, block, volume, corner)
    middle = d + a * box.middle[0] + b * box.middle[1] + c * box.middle[2]
    spread = absolute(a) * box.half[0] + absolute(b) * box.half[1] + absolute(c) * box.half[2]
    return middle, spread, load(planes, block * BLOCK + (FLAT_SCALE if box.flat else UPRIGHT_SCALE))


@inline
def sift(
    volumes: Volumes, entries: Array, first: int, end: int, item: Record, corner: Corner, box: Box
) -> int:
    """A bit for each of a few volumes that may touch a piece, found with no branch to mispredict."""
    found, lowest = 0, box.middle[2] - box.half[2]
    for entry in range(first, end):
        volume = volumes.records[np.uint32(element(entries, entry))]
        middle, spread, scale = _over(volumes.planes, volume.first, volume, corner, box)
        touches = (
            (to_bits((middle + spread) * scale < -1) == 0)
            & ((volume.id != item.id) | (volume.lift > 0))
            & (lowest < volume.ceiling)
        )
        found |= int64(touches) << entry - first
    return found


@inline
def cutting_planes(
    planes: Array, volume: Record, corner: Corner, box: Box, spare: Array, cutting: Array
) -> int:
    """List the planes of a volume that a piece is not wholly inside, and count them."""
    count = 0
    for block in range(volume.first, volume.end):
        a, b, c, d = planes_from(planes, block, volume, corner)
        middle, spread, scale = _over(planes, block, volume, corner, box)
        for n, coefficient in enumerate((a * scale, b * scale, c * scale, d * scale + 1)):
            store(spare, n * WIDTH, coefficient)
        lanes = to_bits(middle < spread)
        while lanes:
            for n in range(4):
                cutting[np.uint64(4 * count + n)] = element(spare, n * WIDTH + lowest_bit(lanes))
            lanes &= lanes - 1
            count += 1
    for n in range(4 * PASS):  # planes that everything is inside, to fill the last pass
        cutting[np.uint64(4 * count + n)] = n % 4 == 3
    return count


@inline
def plane_of(cutting: Array, n: int) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    return (
        element(cutting, 4 * n),
        element(cutting, 4 * n + 1),
        element(cutting, 4 * n + 2),
        element(cutting, 4 * n + 3),
    )


@inline
def narrow(
    lens: Lens, bounds: Bounds, flat: bool, ceiling: np.float32, on_top: bool, cutting: Array, count: int
) -> tuple[Lanes, Lanes]:
    """The rows of each strip that may be inside some planes."""
    top, bottom = bounds.top, bounds.bottom
    per_z, step = np.float32(lens.near_per_z), np.float32(lens.near_per_pixel)
    low, high = (
        (bounds.low, bounds.high) if flat else (bounds.far if on_top else bounds.far_below_top, bounds.near)
    )
    if not flat:
        top = maximum((low - ceiling * per_z) * (np.float32(1) / step) - 0.5, top)
    per_near = np.float32(1) / per_z
    for n in range(count):
        a, b, c, d = plane_of(cutting, n)
        # Down a strip a floor keeps its z and a wall its near, so the plane is a function of that and the row.
        per_held, per_row = (c + b * per_z, b * step) if flat else (b + c * per_near, -c * per_near * step)
        most = bounds.right * a + (d + abs(a) * bounds.half_width + per_row * np.float32(0.5))
        most += maximum(low * per_held, high * per_held)
        crossing, rises = most * (np.float32(-1) / per_row), floats(per_row) > 0
        top = where(rises, maximum(crossing, top), top)
        bottom = where(
            floats(per_row) < 0, minimum(crossing + 1, bottom), where(rises | (most > 0), bottom, 0)
        )
    return top, bottom

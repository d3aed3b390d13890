"""How a stamp lies in the atlas: its planes, one after another, and then its bit masks.

A strip may begin before a row or end after it, so each plane has a margin of zeros. The masks are stored by
columns of 64 pixels, with a clear column on either side and clear rows between, so that eight rows of any
shifted copy are two loads.
"""

import functools
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    floats,
    greatest,
    ints,
    least,
    load,
    maximum,
    minimum,
    ramp,
    sqrt,
    store,
    to_bits,
    truncate,
    where,
)
from isoecs.render.records import STAMP, TILE

SHOWN, OPAQUE = range(2)
LEVEL_BYTE = 128.0
"""What stands for zero in a stamp's normals, which are in view space."""
_ALIGNMENT = 16

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""
Parts = tuple[bool, bool, bool, bool]
"""Which planes a stamp has: colour, depth, normals and emissive."""


class Memory(NamedTuple):
    """The atlas, for the kernels that make stamps. The last three are views of one block."""

    stamps: Array
    texels: Array
    floats: Array
    words: Array

    @classmethod
    def of(cls, stamps: Array, texels: Array) -> "Memory":
        return cls(stamps, texels, texels.view(np.float32), texels.view(np.uint64))


@functools.lru_cache(4096)
def lay_out(width: int, height: int, parts: Parts) -> tuple[int, ...]:
    """A stamp's size in texels, then the offsets of its four planes and of its masks."""
    offsets, end = [], _ALIGNMENT
    for is_there in parts:
        offsets.append(end * is_there)
        end += _aligned(width * height + 2 * WIDTH) * is_there
    mask_words = 2 * ((width + TILE - 1) // TILE + 2) * (height + WIDTH) + WIDTH
    size = end + _aligned(2 * mask_words)
    step = 1 << max(int(size).bit_length() - 5, 0)  # so that a stamp often fits just where another was
    return -(-size // step) * step, *offsets, end


def loose_stamps(count: int, width: int, height: int, parts: Parts) -> Memory:
    """Room for some stamps of one size, in slots from 0, outside any atlas."""
    stamps, layout = np.zeros(count, STAMP), lay_out(width, height, parts)
    stamps[:] = 0, *layout, 0, 0, 0, 0, width, height, 0, 0, 0, False, False
    stamps["start"] = np.arange(count) * layout[0]
    return Memory.of(stamps, np.empty(count * layout[0], np.uint32))


def planes_in(memory: Memory, slot: int) -> list[Array]:
    """H x W uint32 views of the planes that a stamp has."""
    stamp = memory.stamps[slot]
    block, shape = memory.texels[stamp["start"] :], (int(stamp["height"]), int(stamp["width"]))
    offsets = (stamp[name] for name in ("color", "depth", "normals", "emissive"))
    return [block[offset:][: shape[0] * shape[1]].reshape(shape) for offset in offsets if offset]


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


@inline
def mask_column(stamp: Record, kind: int, column: int) -> int:
    """Where row 0 of a mask's column is, in the atlas seen as uint64. Column 1 starts at the left edge."""
    columns = (stamp.width + TILE - 1) // TILE + 2
    return int((stamp.start + stamp.masks) // 2 + WIDTH + (kind * columns + column) * (stamp.height + WIDTH))


@inline
def packed_normal(x: Lanes, y: Lanes, z: Lanes, zero: float) -> Lanes:
    """At unit length, a byte to an axis."""
    scale, half = (255 - zero) / sqrt(x * x + y * y + z * z + 1e-12), zero + 0.5
    return truncate(x * scale + half) | truncate(y * scale + half) << 8 | truncate(z * scale + half) << 16


@inline
def finish(memory: Memory, stamp: Record, rise: float) -> None:
    """Once its planes are written: clear a stamp's margins, write its masks and measure its depth.

    Whoever wrote a plane may have run up to eight texels past its end. `rise` is the pixels to a unit of depth.
    """
    texels, start, width, height = memory.texels, stamp.start, stamp.width, stamp.height
    for offset in (stamp.color, stamp.depth, stamp.normals, stamp.emissive):
        if offset:
            store(texels, start + offset - WIDTH, ints(0))
            store(texels, start + offset + width * height, ints(0))
    for at in range(start + stamp.masks, 2 * mask_column(stamp, OPAQUE + 1, 0), WIDTH):
        store(texels, at, ints(0))

    stamp.opaque, high, far, near = True, floats(0), floats(np.inf), floats(-np.inf)
    for first in range(0, width, TILE):
        column, end = first // TILE + 1, min(first + TILE, width)
        shown_at, opaque_at = mask_column(stamp, SHOWN, column), mask_column(stamp, OPAQUE, column)
        for row in range(height):
            shown = opaque = 0
            for left in range(first, end, WIDTH):
                at = start + row * width + left
                alpha = where(ramp() < width - left, load(texels, at + stamp.color) >> 24, 0)
                shown |= to_bits(alpha != 0) << (left - first)
                opaque |= to_bits(alpha == 255) << (left - first)
                if stamp.depth:
                    depth = load(memory.floats, at + stamp.depth)
                    ground = depth * rise + (row + 0.5)
                    high = maximum(high, where(alpha != 0, depth, 0))
                    far = minimum(far, where(alpha != 0, ground, np.inf))
                    near = maximum(near, where(alpha != 0, ground, -np.inf))
            memory.words[shown_at + row], memory.words[opaque_at + row] = shown, opaque
            stamp.opaque &= opaque == ~(-2 << (end - first - 1))
    if stamp.depth:
        stamp.high, stamp.far, stamp.near = greatest(high), least(far), greatest(near)

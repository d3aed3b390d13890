"""Colours in lanes: unpacking, packing and sampling texels."""

from typing import NamedTuple

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.render.lanes import Lanes, gather_pairs, maximum, minimum, to_floats, truncate

Channels = tuple[Lanes, Lanes, Lanes, Lanes]
"""Red, green, blue and alpha, each from 0 to 255."""


class Texture(NamedTuple):
    """One plane of a stamp. Unlike the stamp's record, it stays in registers through a loop."""

    start: int
    width: int
    height: int


@inline
def channels(texels: Lanes) -> Channels:
    return (
        to_floats(texels & 255),
        to_floats((texels >> 8) & 255),
        to_floats((texels >> 16) & 255),
        to_floats(texels >> 24),
    )


@inline
def to_byte(value: Lanes) -> Lanes:
    return truncate(minimum(value, 255) + 0.5)


@inline
def packed(red: Lanes, green: Lanes, blue: Lanes, alpha: Lanes) -> Lanes:
    return to_byte(red) | to_byte(green) << 8 | to_byte(blue) << 16 | to_byte(alpha) << 24


@inline
def clamp(value: Lanes) -> Lanes:
    """Between 0 and 1; NaN becomes 0."""
    return minimum(maximum(value, 0), 1)


@inline
def neighbours(place: Lanes, size: int) -> tuple[Lanes, Lanes, Lanes]:
    """The texels to either side of a place, and the second's share. The edge repeats, so reads stay inside."""
    place = minimum(maximum(place - 0.5, 0), size - 1)
    first = truncate(place)
    return first, minimum(first + 1, size - 1), place - to_floats(first)


@inline
def texture_of(stamp: Record, plane: int) -> Texture:
    return Texture(stamp.start + plane, stamp.width, stamp.height)


@inline
def corners(texels: Array, texture: Texture, u: Lanes, v: Lanes) -> tuple[Channels, Channels]:
    """The four texels round (u, v), in texels from a texture's corner, and the bilinear weight of each."""
    start, width, height = texture
    left, _, across = neighbours(u, width)  # past the last of a row is one with no weight
    down = minimum(maximum(v - 0.5, 0), height - 1)
    upper = minimum(truncate(down), max(height - 2, 0))
    down, at = down - to_floats(upper), upper * width + left
    four = *gather_pairs(texels, start, at), *gather_pairs(texels, start + width * (height > 1), at)
    return four, ((1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down)


@inline
def by_alpha(four: Channels, weights: Channels) -> Channels:
    """What `corners` found as each texel's share of an opaque result. Their sum is the sample's alpha, from 0 to 1."""
    return (
        to_floats(four[0] >> 24) * (weights[0] * (1 / 255)),
        to_floats(four[1] >> 24) * (weights[1] * (1 / 255)),
        to_floats(four[2] >> 24) * (weights[2] * (1 / 255)),
        to_floats(four[3] >> 24) * (weights[3] * (1 / 255)),
    )


@inline
def blended(four: Channels, weights: Channels, shift: int) -> Lanes:
    """One channel of what `corners` found."""
    return (
        to_floats((four[0] >> shift) & 255) * weights[0]
        + to_floats((four[1] >> shift) & 255) * weights[1]
        + to_floats((four[2] >> shift) & 255) * weights[2]
        + to_floats((four[3] >> shift) & 255) * weights[3]
    )

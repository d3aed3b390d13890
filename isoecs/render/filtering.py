"""A tent filter, run across and then down a strip of eight pixels. `sums` carries rows from one step to the other.

Art has straight alpha, and is filtered in floats, so that faint pixels keep their colour. Composed ground is
premultiplied and there is far more of it, so it is filtered in 16 bits, which takes half as long.
"""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline
from isoecs.render.blending import added, get, narrowed, put, scaled, to_share, unpacked
from isoecs.render.color import Channels, channels
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    bits_as_floats,
    element,
    floats,
    gather_pairs,
    ints,
    load,
    maximum,
    prefetch,
    store,
    to_floats,
)

LINE = 4 * WIDTH
"""What a row takes of the sums."""


class Axis(NamedTuple):
    zoom: float
    offset: float
    origin: int
    length: int
    """The source's first texel, and how many it has."""
    taps: int
    """How many of them each pixel draws on."""

    @classmethod
    def of(cls, zoom: float, offset: float, origin: int, length: int, smooth: bool) -> "Axis":
        taps = min(math.ceil(2 * max(1 / abs(zoom), 1)), length) if smooth else 1
        return cls(float(zoom), float(offset), origin, length, taps)


class Taps(NamedTuple):
    """Along one axis: each pixel draws on `reach` texels from its first, with [tap, pixel] weights."""

    firsts: Array
    weights: Array
    reach: int


class Reading(NamedTuple):
    """The part of a source that a strip draws on. Taps are read in pairs, so one texel past it is read too."""

    stride: int
    top: int
    bottom: int
    columns: Taps
    left: int
    """The strip's first pixel."""


@inline
def place(taps: Taps, axis: Axis, start: int, smooth: bool) -> None:
    """Weights do not depend on the window or on the source's origin, so parts of a picture meet exactly."""
    radius, pixels = max(1 / abs(axis.zoom), 1.0), len(taps.firsts)
    for pixel in range(pixels):
        center = (start + pixel + 0.5 - axis.offset) / axis.zoom - 0.5
        # The nudge settles centres that fall exactly between two texels.
        nearest = math.floor(center + (0.500001 if axis.zoom > 0 else 0.499999))
        first = (math.floor(center - radius) + 1 if smooth else nearest) - axis.origin
        taps.firsts[pixel] = inside = min(max(first, 0), axis.length - taps.reach)
        taps.weights[pixel] = inside == first
        if smooth:
            past = center - np.floor(center)
            per_total = 1 / (_ramp_sum(radius - past) + _ramp_sum(radius - 1 + past))
            for tap in range(taps.reach):
                weight = max(radius - abs(inside + axis.origin + tap - center), 0.0)
                taps.weights[tap * pixels + pixel] = weight * per_total


@inline
def _ramp_sum(top: float) -> float:
    """top + (top - 1) + (top - 2)..., while above 0."""
    count = np.ceil(top)
    return float(count * (top - (count - 1) / 2))


@inline
def _weights(reading: Reading, tap: int) -> tuple[Lanes, Lanes]:
    (firsts, weights, reach), at = reading.columns, tap * len(reading.columns.firsts) + reading.left
    return load(weights, at), load(weights, at + len(firsts)) if tap + 1 < reach else floats(0)


@inline
def _pair(texels: Array, reading: Reading, firsts: Lanes, line: int, tap: int) -> tuple[Lanes, Lanes]:
    start = line * reading.stride + tap
    below = (reading.bottom - reading.top) * reading.stride
    prefetch(texels, start + element(reading.columns.firsts, reading.left) + below)
    return gather_pairs(texels, start, firsts)  # type: ignore[no-any-return]


@inline
def _weighted(found: Lanes, colors: Lanes, weight: Lanes, is_float: bool) -> Channels:
    (red, green, blue, _), say = channels(found), to_floats(colors >> 24) * weight
    return (bits_as_floats(found) if is_float else red) * say, green * say, blue * say, say


@inline
def straight_across(
    texels: Array, colors: Array, is_map: bool, is_float: bool, reading: Reading, sums: Array
) -> None:
    """Sum three bytes of each texel, or its one float, weighted by the alpha of its colour, and sum that too."""
    firsts = load(reading.columns.firsts, reading.left)
    for tap in range(0, reading.columns.reach, 2):
        weights = _weights(reading, tap)
        for line in range(reading.top, reading.bottom):
            found = _pair(texels, reading, firsts, line, tap)
            alphas = _pair(colors, reading, firsts, line, tap) if is_map else found
            a = _weighted(found[0], alphas[0], weights[0], is_float)
            b = _weighted(found[1], alphas[1], weights[1], is_float)
            for n in range(4):
                at = (line - reading.top) * LINE + n * WIDTH
                store(sums, at, a[n] + b[n] + load(sums, at) if tap else a[n] + b[n])


@inline
def straight_down(rows: Taps, row: int, top: int, sums: Array) -> Channels:
    """Three means and an alpha."""
    red = green = blue = alpha = floats(0)
    for tap in range(rows.reach):
        at = (element(rows.firsts, row) - top + tap) * LINE
        weight = element(rows.weights, tap * len(rows.firsts) + row)
        red += load(sums, at) * weight
        green += load(sums, at + WIDTH) * weight
        blue += load(sums, at + 2 * WIDTH) * weight
        alpha += load(sums, at + 3 * WIDTH) * weight
    mean = 1 / maximum(alpha, 1e-6)
    return red * mean, green * mean, blue * mean, alpha


@inline
def premultiplied_across(texels: Array, reading: Reading, sums: Array) -> None:
    firsts = load(reading.columns.firsts, reading.left)
    for tap in range(0, reading.columns.reach, 2):
        weights = _weights(reading, tap)
        a, b = to_share(weights[0]), to_share(weights[1])
        for line in range(reading.top, reading.bottom):
            found = _pair(texels, reading, firsts, line, tap)
            both = added(scaled(unpacked(found[0]), (a, a)), scaled(unpacked(found[1]), (b, b)))
            put(sums, 0, line - reading.top, added(both, get(sums, 0, line - reading.top)) if tap else both)


@inline
def premultiplied_down(rows: Taps, row: int, top: int, sums: Array) -> Lanes:
    """Texels."""
    total = ints(0), ints(0)
    for tap in range(rows.reach):
        share = to_share(floats(element(rows.weights, tap * len(rows.firsts) + row)))
        total = added(total, scaled(get(sums, 0, element(rows.firsts, row) - top + tap), (share, share)))
    return narrowed(total)

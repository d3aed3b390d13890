"""Writing planes into stamps: copied, flipped, or scaled along their axes."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels, Record
from isoecs.jit import inline, kernel
from isoecs.render import crew
from isoecs.render.color import Channels, channels, packed, to_byte
from isoecs.render.crew import DONE
from isoecs.render.lanes import (
    WIDTH,
    bits_as_floats,
    element,
    floats,
    gather,
    load,
    maximum,
    store,
    to_bits,
    to_floats,
    where,
)
from isoecs.render.native import Arguments, defer
from isoecs.render.stamps import LEVEL_BYTE, Memory, Parts, finish, packed_normal

_COLOR, _DEPTH, _NORMALS, _EMISSIVE = range(4)
_NO_TEXELS = np.zeros(0, np.uint32)


class Planes(NamedTuple):
    """An image's maps, all of one size, with `left` and `top` from the pixel where it stands."""

    color: Pixels
    left: int = 0
    top: int = 0
    depth: Array | None = None
    """H x W float32."""
    normals: Array | None = None
    """H x W x 3 or 4 uint8, as in a normal map: 127.5 is zero. Any length will do."""
    emissive: Array | None = None
    """H x W uint8, or the first of 4."""
    mapped: bool = False
    to_view: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    """The ways of the normals' axes in view space, one after another."""
    rise: float = 0.0
    """The output pixels to a unit of `depth`."""
    premultiplied: bool = False

    @property
    def parts(self) -> Parts:
        return True, self.depth is not None, self.normals is not None, self.emissive is not None


class Fit(NamedTuple):
    """The planes' point (u, v) lands at (`across` + u * `zoom_x`, `down` + v * `zoom_y`). A zoom below 0 flips."""

    zoom_x: float = 1.0
    zoom_y: float = 1.0
    across: float = 0.0
    down: float = 0.0
    smooth: bool = False
    """Whether a tent filter is used, by which clear texels get no say, and not the nearest texel."""


class _Axis(NamedTuple):
    zoom: float
    offset: float
    origin: int
    length: int
    """The source's first texel, and how many it has."""
    taps: int
    """How many of them each pixel draws on."""


class _Source(NamedTuple):
    planes: tuple[Array, Array, Array, Array]
    stride: int
    across: _Axis
    down: _Axis
    smooth: bool
    premultiplied: bool
    to_view: tuple[float, ...]


class _Taps(NamedTuple):
    """Along one axis: each pixel draws on `reach` texels from its first, with [tap, pixel] weights."""

    firsts: Array
    weights: Array
    reach: int


def write(memory: Memory, slots: list[int], planes: Planes, fit: Fit, threads: int = 1) -> None:
    """Fill stamps, all of one size, with what falls in their windows. Outside the planes is clear."""
    (height, width), (sources, stride) = planes.color.shape[:2], _flattened(planes)
    across = _axis(fit.zoom_x, fit.across, planes.left, width, fit.smooth)
    down = _axis(fit.zoom_y, fit.down, planes.top, height, fit.smooth)
    first = memory.stamps[slots[0]]
    wide, high = -(-int(first["width"]) // WIDTH) * WIDTH, int(first["height"])
    source = _Source(sources, stride, across, down, fit.smooth, planes.premultiplied, planes.to_view)
    work = (
        (np.empty((threads, wide), np.int32), np.empty((threads, wide * across.taps), np.float32)),
        (np.empty((threads, high), np.int32), np.empty((threads, high * down.taps), np.float32)),
        (np.empty((threads, down.taps), np.int32), np.empty((threads, 4 * wide * down.taps), np.float32)),
    )
    crew.run(threads, len(slots), [(_bind, (memory, np.array(slots), source, float(planes.rise), *work))])


def _axis(zoom: float, offset: float, origin: int, length: int, smooth: bool) -> _Axis:
    taps = min(math.ceil(2 * max(1 / abs(zoom), 1)), length) if smooth else 1
    return _Axis(float(zoom), float(offset), origin, length, taps)


def _flattened(planes: Planes) -> tuple[tuple[Array, Array, Array, Array], int]:
    """Each plane as flat texels, and how many there are from row to row."""
    color, (height, width) = planes.color, planes.color.shape[:2]
    stride, is_alone = color.strides[0] // 4, not any(planes.parts[1:])
    if is_alone and color.strides[1:] == (4, 1) and stride > width:  # part of a canvas, read where it lies
        color = np.lib.stride_tricks.as_strided(color, (4 * (stride * (height - 1) + width),), (1,))
    else:
        stride = width
    return (
        _texels(color),
        _texels(planes.depth),
        _widened(planes.normals),
        _widened(planes.emissive),
    ), stride


def _texels(values: Array | None) -> Array:
    """Flat, and in the one kind of array that the kernel is compiled for."""
    if values is None:
        return _NO_TEXELS
    return (values if values.flags.carray else values.copy()).ravel().view(np.uint32)


def _widened(values: Array | None) -> Array:
    """A texel for each pixel of one, three or four bytes."""
    if values is None or values.shape[2:] == (4,):
        return _texels(values)
    if values.ndim == 2:
        return values.astype(np.uint32).ravel()
    # Each texel ends with a byte of the next pixel, which is never used.
    return np.ndarray(values.size // 3, np.uint32, values.tobytes() + b"\0", strides=(3,)).copy()


@inline
def _write(
    unit: int,
    worker: int,
    memory: Memory,
    slots: Array,
    source: _Source,
    rise: float,
    across: tuple[Array, Array],
    down: tuple[Array, Array],
    recent: tuple[Array, Array],
) -> int:
    stamp = memory.stamps[slots[unit]]
    columns = _Taps(across[0][worker], across[1][worker], source.across.taps)
    rows = _Taps(down[0][worker], down[1][worker], source.down.taps)
    _place(columns, source.across, stamp.left, source.smooth)
    _place(rows, source.down, stamp.top, source.smooth)
    for kind, offset in enumerate((stamp.color, stamp.depth, stamp.normals, stamp.emissive)):
        if offset and len(source.planes[kind]):
            if source.smooth:
                _filter(memory, stamp, source, kind, columns, rows, recent[0][worker], recent[1][worker])
            else:
                _pick(memory, stamp, source, kind, columns, rows)
    finish(memory, stamp, rise)
    return DONE


@kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _write, arguments)


@inline
def _place(taps: _Taps, axis: _Axis, start: int, smooth: bool) -> None:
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
            total = _ramp_sum(radius - past) + _ramp_sum(radius - 1 + past)
            for tap in range(taps.reach):
                weight = max(radius - abs(inside + axis.origin + tap - center), 0.0)
                taps.weights[tap * pixels + pixel] = weight / total


@inline
def _ramp_sum(top: float) -> float:
    """top + (top - 1) + (top - 2)..., while above 0."""
    count = np.ceil(top)
    return float(count * (top - (count - 1) / 2))


@inline
def _pick(memory: Memory, stamp: Record, source: _Source, kind: int, columns: _Taps, rows: _Taps) -> None:
    texels, firsts = source.planes[kind], columns.firsts
    for row in range(stamp.height):
        line, at = rows.firsts[row] * source.stride, stamp.start + row * stamp.width
        for left in range(0, stamp.width, WIDTH):
            first = element(firsts, left)
            if source.across.zoom == 1 and element(firsts, left + WIDTH - 1) == first + WIDTH - 1:
                found = load(texels, line + first)
            else:
                found = where(load(columns.weights, left) > 0, gather(texels, line, load(firsts, left)), 0)
            found &= -1 if rows.weights[row] else 0
            if kind == _COLOR and not (source.premultiplied and to_bits(found >> 24 != 255)):
                store(memory.texels, at + left + stamp.color, found)
                continue
            red, green, blue, alpha = channels(found)
            gain = 255 / maximum(alpha, 1) if source.premultiplied else floats(1)
            first_value = bits_as_floats(found) if kind == _DEPTH else red * gain
            _store(memory, stamp, at + left, kind, (first_value, green * gain, blue * gain, alpha), source)


@inline
def _filter(
    memory: Memory,
    stamp: Record,
    source: _Source,
    kind: int,
    columns: _Taps,
    rows: _Taps,
    lines: Array,
    sums: Array,
) -> None:
    """Filter across, then down. `sums` keeps the last few rows of the first step, and `lines` says which."""
    width, per_line, gain = stamp.width, 4 * len(columns.firsts), 255 if source.premultiplied else 1
    for tap in range(rows.reach):
        lines[tap] = -1
    for row in range(stamp.height):
        first = rows.firsts[row]
        for line in range(first, first + rows.reach):
            place = line % rows.reach
            if lines[place] != line:
                lines[place] = line
                for left in range(0, width, WIDTH):
                    at = place * per_line + 4 * left
                    red, green, blue, alpha = _across(source, kind, line * source.stride, columns, left)
                    store(sums, at, red)
                    store(sums, at + WIDTH, green)
                    store(sums, at + 2 * WIDTH, blue)
                    store(sums, at + 3 * WIDTH, alpha)
        oldest = first % rows.reach
        for left in range(0, width, WIDTH):
            red = green = blue = alpha = floats(0)
            place = oldest
            for tap in range(rows.reach):
                at, weight = place * per_line + 4 * left, element(rows.weights, tap * len(rows.firsts) + row)
                red += load(sums, at) * weight
                green += load(sums, at + WIDTH) * weight
                blue += load(sums, at + 2 * WIDTH) * weight
                alpha += load(sums, at + 3 * WIDTH) * weight
                place = place + 1 if place + 1 < rows.reach else 0
            at, mean = stamp.start + row * width + left, gain / maximum(alpha, 1e-6)
            _store(memory, stamp, at, kind, (red * mean, green * mean, blue * mean, alpha), source)


@inline
def _across(source: _Source, kind: int, line: int, columns: _Taps, left: int) -> Channels:
    """Eight pixels' sums along a row of the source: three values, weighted by alpha, and alpha."""
    texels, firsts = source.planes[kind], load(columns.firsts, left)
    red = green = blue = alpha = floats(0)
    for tap in range(columns.reach):
        found = gather(texels, line + tap, firsts)
        reds, greens, blues, alphas = channels(found)
        if kind != _COLOR:
            alphas = to_floats(gather(source.planes[_COLOR], line + tap, firsts) >> 24)
            reds = bits_as_floats(found) if kind == _DEPTH else reds
        weight = load(columns.weights, tap * len(columns.firsts) + left)
        alpha += alphas * weight
        weight = weight if source.premultiplied else alphas * weight
        red, green, blue = red + reds * weight, green + greens * weight, blue + blues * weight
    return red, green, blue, alpha


@inline
def _store(memory: Memory, stamp: Record, at: int, kind: int, values: Channels, source: _Source) -> None:
    """Put a plane's values into the form that stamps keep. Maps have zeros where the colour is clear."""
    if kind == _COLOR:
        store(memory.texels, at + stamp.color, packed(values[0], values[1], values[2], values[3]))
        return
    shown, (a, b, c, _), turn = load(memory.texels, at + stamp.color) >> 24 != 0, values, source.to_view
    if kind == _DEPTH:
        store(memory.floats, at + stamp.depth, where(shown, maximum(a, 0), 0))
    elif kind == _EMISSIVE:
        store(memory.texels, at + stamp.emissive, where(shown, to_byte(a), 0))
    else:
        a, b, c = a - 127.5, b - 127.5, c - 127.5
        right, near = a * turn[0] + b * turn[3] + c * turn[6], a * turn[1] + b * turn[4] + c * turn[7]
        normal = packed_normal(right, near, a * turn[2] + b * turn[5] + c * turn[8], LEVEL_BYTE)
        store(memory.texels, at + stamp.normals, where(shown, normal, 0))

"""Writing planes into stamps: copied, flipped, or scaled along their axes."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels, Record
from isoecs.jit import inline, kernel
from isoecs.render import crew, filtering
from isoecs.render.color import Channels, channels, packed, to_byte
from isoecs.render.crew import DONE
from isoecs.render.filtering import Axis, Reading, Taps
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    bits_as_floats,
    element,
    floats,
    gather,
    load,
    maximum,
    prefetch,
    store,
    to_bits,
    where,
)
from isoecs.render.native import Arguments, defer
from isoecs.render.stamps import LEVEL_BYTE, Memory, Parts, finish, packed_normal

_COLOR, _DEPTH, _NORMALS, _EMISSIVE = range(4)
_BAND = 32  # rows
_ROWS_AHEAD = 4
_NO_TEXELS = np.zeros(0, np.uint32)

_Sums = tuple[Array, Array]
"""One block, as ints and as floats."""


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


class _Source(NamedTuple):
    planes: tuple[Array, Array, Array, Array]
    stride: int
    across: Axis
    down: Axis
    smooth: bool
    premultiplied: bool
    to_view: tuple[float, ...]


def write(memory: Memory, slots: list[int], planes: Planes, fit: Fit, threads: int = 1) -> None:
    """Fill stamps, all of one size, with what falls in their windows. Outside the planes is clear."""
    (height, width), (sources, stride) = planes.color.shape[:2], _flattened(planes)
    across = Axis.of(fit.zoom_x, fit.across, planes.left, width, fit.smooth)
    down = Axis.of(fit.zoom_y, fit.down, planes.top, height, fit.smooth)
    first = memory.stamps[slots[0]]
    wide, high = -(-int(first["width"]) // WIDTH) * WIDTH, int(first["height"])
    source = _Source(sources, stride, across, down, fit.smooth, planes.premultiplied, planes.to_view)
    lines = min(math.ceil(_BAND / abs(down.zoom)) + down.taps + 1, height)
    sums = np.empty((threads, lines * filtering.LINE), np.int32)
    work = (
        (np.empty((threads, wide), np.int32), np.empty((threads, wide * across.taps), np.float32)),
        (np.empty((threads, high), np.int32), np.empty((threads, high * down.taps), np.float32)),
        (sums, sums.view(np.float32)),
    )
    crew.run(threads, len(slots), [(_bind, (memory, np.array(slots), source, float(planes.rise), *work))])


def _flattened(planes: Planes) -> tuple[tuple[Array, Array, Array, Array], int]:
    """Each plane as flat texels, with one to spare, and how many there are from row to row."""
    color, (height, width) = planes.color, planes.color.shape[:2]
    stride = color.strides[0] // 4
    if planes.premultiplied and stride > width and not any(planes.parts[1:]):  # part of a canvas: no copy
        color = np.lib.stride_tricks.as_strided(color, (4 * (stride * (height - 1) + width + 1),), (1,))
        return (color.view(np.uint32), _NO_TEXELS, _NO_TEXELS, _NO_TEXELS), stride
    return (_texels(color), _texels(planes.depth), _texels(planes.normals), _texels(planes.emissive)), width


def _texels(values: Array | None) -> Array:
    """A texel for each pixel of one, three or four bytes."""
    if values is None:
        return _NO_TEXELS
    count = values.shape[0] * values.shape[1]
    texels = np.empty(count + 1, np.uint32)
    texels[count] = 0
    if values.nbytes == 4 * count:
        texels[:count].view(values.dtype).reshape(values.shape)[:] = values
    else:  # each texel ends with bytes of the next pixels, which are never used
        texels[:count] = np.ndarray(
            count, np.uint32, values.tobytes() + bytes(3), strides=(values.size // count,)
        )
    return texels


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
    sums: _Sums,
) -> int:
    stamp = memory.stamps[slots[unit]]
    columns = Taps(across[0][worker], across[1][worker], source.across.taps)
    rows = Taps(down[0][worker], down[1][worker], source.down.taps)
    filtering.place(columns, source.across, stamp.left, source.smooth)
    filtering.place(rows, source.down, stamp.top, source.smooth)
    for kind, offset in enumerate((stamp.color, stamp.depth, stamp.normals, stamp.emissive)):
        if offset and len(source.planes[kind]):
            if not source.smooth:
                _pick(memory, stamp, source, kind, columns, rows)
            else:
                _filter(memory, stamp, source, kind, columns, rows, (sums[0][worker], sums[1][worker]))
    finish(memory, stamp, rise)
    return DONE


@kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _write, arguments)


@inline
def _pick(memory: Memory, stamp: Record, source: _Source, kind: int, columns: Taps, rows: Taps) -> None:
    texels, firsts = source.planes[kind], columns.firsts
    for row in range(stamp.height):
        line, at = rows.firsts[row] * source.stride, stamp.start + row * stamp.width
        for left in range(0, stamp.width, WIDTH):
            first = element(firsts, left)
            if source.across.zoom == 1 and element(firsts, left + WIDTH - 1) == first + WIDTH - 1:
                prefetch(texels, line + first + _ROWS_AHEAD * source.stride)
                found = load(texels, line + first)
            else:
                found = where(load(columns.weights, left) > 0, gather(texels, line, load(firsts, left)), 0)
            _store_texels(memory, stamp, at + left, kind, found & (-1 if rows.weights[row] else 0), source)


@inline
def _filter(
    memory: Memory, stamp: Record, source: _Source, kind: int, columns: Taps, rows: Taps, sums: _Sums
) -> None:
    """In strips of a few rows, which keep one set of taps and stay in the cache."""
    texels, colors, start, width = source.planes[kind], source.planes[_COLOR], stamp.start, stamp.width
    for top in range(0, stamp.height, _BAND):
        band = range(top, min(top + _BAND, stamp.height))
        ends = rows.firsts[top], rows.firsts[band.stop - 1]
        # From the right, since the last strip runs over into the first.
        for left in range(len(columns.firsts) - WIDTH, -1, -WIDTH):
            reading = Reading(source.stride, min(ends), max(ends) + rows.reach, columns, left)
            if source.premultiplied:
                filtering.premultiplied_across(texels, reading, sums[0])
                for row in band:
                    prefetch(memory.texels, start + (row + _BAND) * width + left)
                    found = filtering.premultiplied_down(rows, row, reading.top, sums[0])
                    _store_texels(memory, stamp, start + row * width + left, kind, found, source)
            else:
                filtering.straight_across(texels, colors, kind != _COLOR, kind == _DEPTH, reading, sums[1])
                for row in band:
                    values = filtering.straight_down(rows, row, reading.top, sums[1])
                    _store(memory, stamp, start + row * width + left, kind, values, source)


@inline
def _store_texels(memory: Memory, stamp: Record, at: int, kind: int, found: Lanes, source: _Source) -> None:
    if kind == _COLOR and not (source.premultiplied and to_bits(found >> 24 != 255)):
        store(memory.texels, at + stamp.color, found)
        return
    red, green, blue, alpha = channels(found)
    gain = 255 / maximum(alpha, 1) if source.premultiplied else floats(1)
    first = bits_as_floats(found) if kind == _DEPTH else red * gain
    _store(memory, stamp, at, kind, (first, green * gain, blue * gain, alpha), source)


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

"""Kernels that lay premultiplied pixels over others. A pixel is one uint32, with alpha in its top byte."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.lanes import WIDTH, Lanes, element, ints, load, prefetch, scale_halves, store
from isoecs.render.underlay import NOT_KEPT, close_run, keep

BLOCK = 2 * WIDTH
"""Runs begin and end on multiples of this many pixels, so that they fill whole vectors."""

_ROWS_AHEAD = 3


@inline
def faded(pixel: np.uint32, share: np.uint32) -> np.uint32:
    """Each channel times share / 255, rounded; two channels to a multiplication."""
    mask, half = np.uint32(0x00FF00FF), np.uint32(0x00800080)
    even = np.uint32((pixel & mask) * share + half)
    odd = np.uint32(((pixel >> np.uint32(8)) & mask) * share + half)
    even = np.uint32(even + ((even >> np.uint32(8)) & mask))
    odd = np.uint32(odd + ((odd >> np.uint32(8)) & mask))
    return np.uint32(((even >> np.uint32(8)) & mask) | (odd & np.uint32(0xFF00FF00)))


@inline
def all_faded(pixels: Lanes, shares: Lanes) -> Lanes:
    """The same as `faded`, for eight pixels."""
    even = scale_halves((pixels & 0x00FF00FF) * shares + 0x00800080, ints(0x01010101))
    odd = scale_halves((pixels >> 8 & 0x00FF00FF) * shares + 0x00800080, ints(0x01010101))
    return even | odd << 8


@inline
def over(top: np.uint32, bottom: np.uint32) -> np.uint32:
    return np.uint32(top + faded(bottom, np.uint32(np.uint32(255) - (top >> np.uint32(24)))))


@inline
def _all_over(top: Lanes, bottom: Lanes, opacity: int) -> Lanes:
    if opacity != 255:
        top = all_faded(top, ints(opacity))
    return top + all_faded(bottom, ~top >> 24)


@inline
def _blend_run(
    target: Array,
    at: int,
    stride: int,
    source: Array,
    start: int,
    count: int,
    opacity: int,
    log: Array,
    length: int,
) -> None:
    """Blend at least eight pixels, and copy what was there into the log on the way."""
    # The last eight may overlap those before them, so they are read first.
    last = count - WIDTH
    under_last = load(target, at + last)
    for step in range(0, count, WIDTH):
        prefetch(target, at + step + _ROWS_AHEAD * stride)
        place, under = (step, load(target, at + step)) if step < last else (last, under_last)
        if length != NOT_KEPT:
            store(log, length + place, under)
        store(target, at + place, _all_over(load(source, start + place), under, opacity))


@kernel
def blend_runs(
    target: Array,
    stride: int,
    clip: tuple[int, int, int, int],
    source: Array,
    runs: Array,
    x: int,
    y: int,
    opacity: int,
    log: Array,
    length: int,
) -> int:
    """Lay the runs of `source`, whose corner is at x, y, over a flat `target`, inside `clip`.

    A run is its first and end row, and its first and end column. `clip` is left, top, right, bottom.
    What is covered goes into an Underlay's `log`, whose new length is returned.
    """
    for run in range(len(runs)):
        left, right = max(runs[run, 2] + x, clip[0]), min(runs[run, 3] + x, clip[2])
        if left < right:
            for row in range(max(runs[run, 0] + y, clip[1]), min(runs[run, 1] + y, clip[3])):
                at, start, count = row * stride + left, (row - y) * source.shape[1] + left - x, right - left
                if count >= WIDTH:
                    _blend_run(target, at, stride, source, start, count, opacity, log, length)
                    length = close_run(at, count, log, length)
                else:
                    length = keep(target, at, count, log, length)
                    for step in range(count):
                        top = faded(element(source, start + step), np.uint32(opacity))
                        target[at + step] = over(top, target[at + step])
    return length


@kernel
def find_runs(source: Array, runs: Array) -> int:
    """List the stretches of each row that are not clear, and count them. Two are at least a block apart."""
    height, width = source.shape
    count = 0
    for y in range(height):
        in_run = False
        for left in range(0, width, BLOCK):
            end, bits = min(left + BLOCK, width), np.uint32(0)
            for x in range(left, end):
                bits |= source[y, x]
            if bits and not in_run:
                runs[count, 0], runs[count, 1], runs[count, 2] = y, y + 1, left
                count += 1
            if bits:
                runs[count - 1, 3] = end
            in_run = bits != 0
    return count


@kernel
def set_glyphs(line: Array, left: int, top: int, edges: Array, texels: Array, tint: int) -> None:
    """Put tinted glyphs on a clear `line`, whose corner is at `left` and `top`. Where two overlap, the brighter wins.

    A column of `edges` is a glyph's left, top, right and bottom, and `texels` holds each one's rows in turn.
    """
    at = 0
    for glyph in range(edges.shape[1]):
        for y in range(edges[1, glyph] - top, edges[3, glyph] - top):
            for x in range(edges[0, glyph] - left, edges[2, glyph] - left):
                if texels[at]:
                    pixel = 0
                    for shift in range(0, 32, 8):
                        ink = ((texels[at] >> shift & 255) * (tint >> shift & 255) + 127) // 255
                        pixel |= max(ink, line[y, x] >> shift & 255) << shift
                    line[y, x] = pixel
                at += 1

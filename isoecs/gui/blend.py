"""Kernels that lay premultiplied pixels over others. A pixel is one uint32, with alpha in its top byte."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel

BLOCK = 16
"""Runs begin and end on multiples of this many pixels, so that they fill whole vectors."""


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
def over(top: np.uint32, bottom: np.uint32) -> np.uint32:
    return np.uint32(top + faded(bottom, np.uint32(np.uint32(255) - (top >> np.uint32(24)))))


@inline
def _blend_row(target: Array, source: Array, opacity: int) -> None:
    if opacity == 255:
        for x in range(len(target)):
            target[x] = over(source[x], target[x])
    else:
        for x in range(len(target)):
            target[x] = over(faded(source[x], np.uint32(opacity)), target[x])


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
) -> None:
    """Lay the runs of `source`, whose corner is at x, y, over a flat `target`, inside `clip`.

    A run is its first and end row, and its first and end column. `clip` is left, top, right, bottom.
    """
    for run in range(len(runs)):
        left, right = max(runs[run, 2] + x, clip[0]), min(runs[run, 3] + x, clip[2])
        if left < right:
            for row in range(max(runs[run, 0] + y, clip[1]), min(runs[run, 1] + y, clip[3])):
                start = row * stride
                _blend_row(
                    target[start + left : start + right], source[row - y][left - x : right - x], opacity
                )


@kernel
def find_runs(source: Array, runs: Array) -> int:
    """List the stretches of each row that are not clear, and count them. Two are at least a block apart."""
    height, width = source.shape
    count = 0
    for y in range(height):
        in_run = False
        for left in range(0, width, BLOCK):
            block = source[y][left : left + BLOCK]
            bits = np.uint32(0)
            for x in range(len(block)):
                bits |= block[x]
            if bits and not in_run:
                runs[count, 0], runs[count, 1], runs[count, 2] = y, y + 1, left
                count += 1
            if bits:
                runs[count - 1, 3] = left + len(block)
            in_run = bits != 0
    return count

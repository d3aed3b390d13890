"""Smoothing a picture that has come to rest, by painting it again from other points of each pixel."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import kernel
from isoecs.render.composite import Canvas
from isoecs.render.lanes import WIDTH, ints, load, scale_halves, store
from isoecs.render.records import TILE, Lens

_BOTH_HALVES = 0x00010001
_JITTERS = (-0.13, -0.4), (0.4, -0.13), (0.13, 0.4), (-0.4, 0.13)  # no two share a row or a column


class Refinement:
    """One more picture in each frame, so that no frame is long."""

    def __init__(self) -> None:
        self.count = 0
        """Of the pictures so far. The first is the one that was sampled at the pixels' centres."""
        self._sums = np.zeros(0, np.int32)

    @property
    def jitter(self) -> tuple[float, float] | None:
        """Where in its pixels the next picture is to be sampled, or None when there are enough."""
        return _JITTERS[max(self.count - 1, 0)] if self.count <= len(_JITTERS) else None

    def blend_into(self, lens: Lens, canvas: Canvas) -> None:
        """Count a canvas's picture in, and replace it with the mean so far."""
        width, height = lens.columns * TILE, lens.rows * TILE
        if not self.count:
            self._sums = np.zeros(2 * width * height, np.int32)
        self.count += 1
        _average(canvas, width, height, self._sums, self.count)
        if self.jitter is None:
            self._sums = np.zeros(0, np.int32)


@kernel
def _average(canvas: Canvas, width: int, height: int, sums: Array, count: int) -> None:
    """The sums have two channels to an int."""
    share, half = ints((0xFFFF // max(count, 2) + 1) * _BOTH_HALVES), count // 2 * _BOTH_HALVES
    for row in range(height):
        for left in range(0, width, WIDTH):
            at, place = canvas.start + row * canvas.stride + left, 2 * (row * width + left)
            pixels, mean = load(canvas.pixels, at), ints(0)
            for pair in range(2):
                total = load(sums, place + pair * WIDTH) + (pixels >> 8 * pair & 255 * _BOTH_HALVES)
                store(sums, place + pair * WIDTH, total)
                mean |= scale_halves(total + half, share) << 8 * pair
            if count > 1:
                store(canvas.pixels, at, mean)

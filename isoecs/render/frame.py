"""The frame, which is a view's kept canvas until something has to draw over it."""

import numpy as np

from isoecs.arrays import Pixels
from isoecs.render.buffers import Buffers
from isoecs.render.repaint import RepaintingView


class Frame:
    def __init__(self) -> None:
        self.pixels: Pixels | None = None
        """Premultiplied. Write on it only what has been saved, or through `to_change`."""
        self._buffers = Buffers()
        self._is_borrowed = False
        self._covered: list[tuple[Pixels, Pixels]] = []

    def give_back(self) -> None:
        """Put a borrowed canvas back as it was."""
        while self._covered:
            part, saved = self._covered.pop()
            part[:] = saved

    def borrow(self, pixels: Pixels, view: RepaintingView) -> None:
        """Take what a view has just composed. Its `window` and `stale` say how that differs from its last."""
        self.pixels, self._is_borrowed = pixels, True

    def blank(self, width: int, height: int) -> Pixels:
        """Start a frame of its own, holding anything."""
        self.pixels = self._buffers.get("frame", width * height, np.uint8, 4).reshape(height, width, 4)
        self._is_borrowed = False
        return self.pixels

    def to_change(self) -> Pixels:
        """The pixels, to be written anywhere. The first call in a frame may copy them all."""
        assert self.pixels is not None
        if self._is_borrowed:
            borrowed = self.pixels
            self.blank(borrowed.shape[1], borrowed.shape[0])[:] = borrowed
        return self.pixels

    def save(self, left: int, top: int, right: int, bottom: int) -> None:
        """Make a rectangle of `pixels` safe to write on."""
        if self._is_borrowed and self.pixels is not None:
            part = self.pixels[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
            self._covered.append((part, part.copy()))

"""Smoothing a picture that has come to rest, by painting it again from other points of each pixel."""

import numpy as np

from isoecs.arrays import Array, Pixels

_JITTERS = (-0.13, -0.4), (0.4, -0.13), (0.13, 0.4), (-0.4, 0.13)  # no two share a row or a column


class Refinement:
    """One more picture in each frame, so that no frame is long."""

    def __init__(self) -> None:
        self._count = 0
        self._sums: Array | None = None

    @property
    def jitter(self) -> tuple[float, float] | None:
        """Where in its pixels the next picture is to be sampled, or None when there are enough."""
        return _JITTERS[self._count] if self._count < len(_JITTERS) else None

    @property
    def has_begun(self) -> bool:
        return self._count > 0

    def begin(self, picture: Pixels) -> None:
        """With the picture that was sampled at the pixels' centres, unless it has begun."""
        if not self.has_begun:
            self._sums = picture.astype(np.uint16)

    def blend_into(self, picture: Pixels) -> None:
        """Count a picture in, and replace it with the mean so far."""
        assert self._sums is not None
        self._sums += picture
        self._count += 1
        pictures = self._count + 1
        np.floor_divide(self._sums + pictures // 2, pictures, out=picture, casting="unsafe")
        if self.jitter is None:
            self._sums = None

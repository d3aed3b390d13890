"""Coarse masks of where art is solid, and sums over many of them at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.look import Look
from isoecs.maps.space import Pair, look_bounds

_COLUMNS, _ROWS = 32, 16  # samples to a cell
_MOST_SAMPLES = 256  # to a side
_SOLID = 0.85  # of the art's greatest alpha, which leaves out painted shadows and glows


class Lattice(NamedTuple):
    """Points on the plane, from `first` and `step` apart, and the pixels of an image that they fall on."""

    first: Pair
    step: Pair
    u: Array
    v: Array
    inside: Array | None
    """Which fall on any, if the image is turned."""

    @classmethod
    def over(cls, look: Look, size: tuple[int, int], cell_size: Pair) -> "Lattice":
        left, top, right, bottom = look_bounds(look, size)
        across = max(cell_size[0] / _COLUMNS, (right - left) / _MOST_SAMPLES)
        down = max(cell_size[1] / _ROWS, (bottom - top) / _MOST_SAMPLES)
        first = left + across / 2, top + down / 2
        a, b, c, d = look.matrix
        x = (np.arange(first[0], right, across)[:, None] - look.offset[0]) / (a * d - b * c)
        y = (np.arange(first[1], bottom, down) - look.offset[1]) / (a * d - b * c)
        if b or c:
            u, v = d * x - b * y, a * y - c * x
            inside = (u >= 0) & (u < size[0]) & (v >= 0) & (v < size[1])
        else:
            u, v, inside = d * x[:, 0], a * y, None
        columns, rows = (
            np.minimum(abs(at), side - 1).astype(np.intp) for at, side in zip((u, v), size, strict=True)
        )
        return cls(first, (across, down), columns, rows, inside)

    def mask(self, pixels: Pixels) -> Array:
        """[column, row]: where the art is solid."""
        u, v, inside = self.u, self.v, self.inside
        alpha = pixels[v, :, 3].T[u] if inside is None else pixels[v, u, 3] * inside
        return np.asarray(alpha > int(_SOLID * alpha.max(initial=0)))


class Columns:
    """Those columns of some masks that hold anything, side by side. No mask may be empty.

    numpy takes as long over one small mask as over fifty, so all are measured together.
    """

    def __init__(self, masks: Sequence[tuple[Lattice, Array]]) -> None:
        widths, heights = np.array([mask.shape for _, mask in masks]).T
        left, top, self.across, self.down = np.array([each.first + each.step for each, _ in masks]).T
        self._solid = np.flatnonzero(np.concatenate([mask.ravel() for _, mask in masks]))
        owner = np.repeat(np.arange(len(masks)), widths)
        edges = np.concatenate([[0], heights[owner].cumsum()])
        before = self._solid.searchsorted(edges)
        kept = np.flatnonzero(before[1:] > before[:-1])

        self.owner = owner = owner[kept]
        """By column: its mask. Index with this to repeat a mask's value for each of its columns."""
        self.count = np.bincount(owner)
        self.last = self.count.cumsum() - 1
        self.first = self.last + 1 - self.count
        self._start, self._rows, self._top = edges[kept], heights[owner], top[owner]
        self.step = self.down[owner]
        self.rights = left[owner] + (kept - (widths.cumsum() - widths)[owner]) * self.across[owner]
        self.tops = self._top + (self._solid[before[kept]] - self._start - 0.5) * self.step
        self.bottoms = self._top + (self._solid[before[kept + 1] - 1] - self._start + 0.5) * self.step
        self.samples = before[kept + 1] - before[kept]
        """By column: how many are solid."""

    def least(self, values: Array) -> Array:
        return np.minimum.reduceat(values, self.first)

    def most(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.first)

    def total(self, values: Array) -> Array:
        return np.bincount(self.owner, values)

    def ranked(self, values: Array, rank: Array) -> Array:
        """By mask: the value that has `rank` smaller ones."""
        return np.asarray(values[np.lexsort((values, self.owner))[self.first + rank]])

    def share(self, tops: Array, bottoms: Array) -> Array:
        """By mask: how much is solid between two outlines."""
        first = np.minimum(np.maximum(np.ceil((tops - self._top) / self.step), 0), self._rows)
        end = np.minimum(np.maximum((bottoms - self._top) // self.step + 1, first), self._rows)
        before, through = self._solid.searchsorted(self._start + np.array([first, end], np.intp))
        whole = np.maximum(self.total(bottoms - tops) / self.down, self.total(end - first))
        return np.asarray(self.total(through - before) / np.maximum(whole, 1))

"""The frame, which is a view's kept canvas until something has to draw all over it."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.render.buffers import aligned
from isoecs.render.records import TILE
from isoecs.render.repaint import RepaintingView
from isoecs.render.underlay import Patch, Underlay

Edges = tuple[int, int, int, int]
"""Left, top, right and bottom."""

_SAMPLED_ROWS = 64


class Changes(NamedTuple):
    """How to make a frame of an earlier one: move that left and up by `scroll`, and then renew `parts`."""

    scroll: tuple[int, int]
    parts: list[Edges]
    """None is empty or outside the frame, but they may overlap."""


class _Shown(NamedTuple):
    number: int
    view: RepaintingView
    window: Edges
    patches: list[Patch]


class Frame:
    def __init__(self) -> None:
        self.pixels: Pixels | None = None
        """Premultiplied. Write on it only what `underlay` has kept, or through `to_change`."""
        self.underlay: Underlay | None = None
        """None while the pixels are the frame's own."""
        self._underlay = Underlay()
        self._view: RepaintingView | None = None
        self._number = 0
        self._own = self._own_shown = np.zeros((0, 0, 4), np.uint8)
        self._shown: _Shown | Pixels | None = None

    def give_back(self) -> None:
        """Put a borrowed canvas back as it was."""
        self._underlay.restore()

    def borrow(self, pixels: Pixels, view: RepaintingView) -> None:
        """Take what a view has just composed. Its `window` and `areas` say how that differs from its last."""
        self.pixels, self.underlay, self._view = pixels, self._underlay, view
        self._number += 1

    def blank(self, width: int, height: int) -> Pixels:
        """Start a frame of its own, holding anything."""
        if self._own is self._shown:  # it is wanted for `take_changes`
            self._own, self._own_shown = self._own_shown, self._own
        if self._own.shape != (height, width, 4):
            self._own = aligned((height, width, 4), np.uint8)
        self.pixels, self.underlay, self._view = self._own, None, None
        self._number += 1
        return self.pixels

    def to_change(self) -> Pixels:
        """The pixels, to be written anywhere. The first call in a frame may copy them all."""
        old, new = self.to_rewrite()
        if new is not old:
            new[:] = old
        return new

    def to_rewrite(self) -> tuple[Pixels, Pixels]:
        """The pixels, and where every one of them is to be written anew, which may be the same place."""
        old = self.pixels
        assert old is not None
        return old, old if self._view is None else self.blank(old.shape[1], old.shape[0])

    def take_changes(self) -> Changes | None:
        """How the frame differs from what it was at the last call. None stands for everywhere."""
        old, view = self._shown, self._view
        if view is None:
            self._shown = self._own
            is_same = isinstance(old, np.ndarray) and old is not self._own and _are_equal(old, self._own)
            return Changes((0, 0), []) if is_same else None
        new = self._shown = _Shown(self._number, view, view.window, self._underlay.patches)
        if not isinstance(old, _Shown) or (old.number + 1, old.view) != (new.number, view):
            return None
        left, top, right, bottom = new.window
        across, down, width, height = left - old.window[0], top - old.window[1], right - left, bottom - top
        if old.window[2:] != (right - across, bottom - down):
            return None
        parts = [
            *_repainted(view.areas.reshape(view.lens.rows, -1), -(left % TILE), -(top % TILE)),
            *_redrawn(old.patches, new.patches, across, down),
            (width - across, 0, width, height) if across > 0 else (0, 0, -across, height),
            (0, height - down, width, height) if down > 0 else (0, 0, width, -down),
        ]
        inside = [(max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)) for x0, y0, x1, y1 in parts]
        return Changes((across, down), [part for part in inside if part[0] < part[2] and part[1] < part[3]])


def _are_equal(first: Pixels, second: Pixels) -> bool:
    """A few rows tell most frames apart."""
    one, other = first.view(np.uint32), second.view(np.uint32)
    return np.array_equal(one[::_SAMPLED_ROWS], other[::_SAMPLED_ROWS]) and np.array_equal(one, other)


def _repainted(areas: Array, left: int, top: int) -> list[Edges]:
    """Round the areas of each run of tiles, the first of all having its corner at `left` and `top`."""
    parts: list[Edges] = []
    rows, columns = areas["right"].nonzero()
    for row, column, area in zip(rows.tolist(), columns.tolist(), areas[rows, columns].tolist(), strict=True):
        x, y = left + column * TILE, top + row * TILE
        x0, y0, x1, y1 = x + area[0], y + area[1], x + area[2], y + area[3]
        if parts and parts[-1][2] == x0 and y <= parts[-1][1]:  # it carries on from the tile before
            x0, upper, _, lower = parts.pop()
            y0, y1 = min(y0, upper), max(y1, lower)
        parts.append((x0, y0, x1, y1))
    return parts


def _redrawn(old: list[Patch], new: list[Patch], across: int, down: int) -> list[Edges]:
    """Where the patches differ, once the old have scrolled away with the picture under them."""
    old = [(token, x0 - across, y0 - down, x1 - across, y1 - down) for token, x0, y0, x1, y1 in old]
    kept = set(old) & set(new)
    if [patch for patch in old if patch in kept] != [patch for patch in new if patch in kept]:
        kept.clear()  # their order has changed
    return list({patch[1:]: None for patch in old + new if patch not in kept})

"""One block of memory for all stamps. When it fills, those drawn longest ago make room, and none is moved."""

import bisect
import itertools
from collections.abc import Hashable, Iterable

import numpy as np

from isoecs.arrays import Array
from isoecs.render import scaling
from isoecs.render.buffers import aligned, grown, make_ready
from isoecs.render.records import STAMP
from isoecs.render.scaling import Fit, Planes
from isoecs.render.stamps import Memory, Parts, Window, lay_out

EMPTY = 0
"""The slot of a stamp with no pixels."""

_FIRST_SIZE = 1 << 16  # texels
_READY = 1 << 21  # texels past the last stamp
_SWEEPS = 8  # to a budget: each frees this share of it, so that they are both short and rare
_AS_IT_IS = Fit()
_serials = itertools.count(1)  # across atlases: a view signs its tiles with these, and outlives an atlas


class Atlas:
    """Stamps by key. A slot holds until `generation` changes, and even then if it was used in this frame."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        """In bytes. It is exceeded only while one frame needs more."""
        self.frame = 1
        self.generation = 0
        self._clear()

    def find(self, key: Hashable) -> int | None:
        if (slot := self._slots.get(key)) is not None:
            self._used[slot] = self.frame
        return slot

    def touch(self, slots: Array) -> None:
        """Keep stamps through this frame."""
        self._used[slots] = self.frame

    def add(self, key: Hashable, planes: Planes, fit: Fit = _AS_IT_IS, window: Window | None = None) -> int:
        """Make a stamp of some planes as they are, or of what a fit of them puts in a window."""
        if not planes.color.size:
            return EMPTY
        height, width = planes.color.shape[:2]
        window = window or (planes.left, planes.top, planes.left + width, planes.top + height)
        slot = self.reserve(key, window, planes.parts, planes.mapped)
        scaling.write(self.memory, [slot], planes, fit)
        return slot

    def reserve(self, key: Hashable, window: Window, parts: Parts, mapped: bool = False) -> int:
        """Make room for a stamp, which the caller is to write and `finish` through `memory`."""
        left, top, right, bottom = window
        width, height = right - left, bottom - top
        layout = lay_out(width, height, parts)
        start = self._allocate(layout[0])
        if self._free:
            slot = self._free.pop()
        elif (slot := len(self._slots) + 1) == len(self.stamps):
            self._keep(grown(self.stamps, slot + 1), self.texels)
        self._slots[key], self._keys[slot] = slot, key
        place = left, top, width, height
        self.stamps[slot] = start, *layout, next(_serials), self.frame, *place, 0, 0, 0, False, mapped
        return slot

    def discard(self, keys: Iterable[Hashable]) -> None:
        """Free stamps whose slots nobody keeps, unless this frame or the last used them. `generation` stays."""
        slots = np.array(list(set(filter(None, map(self._slots.get, keys)))), np.int64)
        slots = slots[self._used[slots] < self.frame - 1]
        self._holes += zip(
            self.stamps["size"][slots].tolist(), self.stamps["start"][slots].tolist(), strict=True
        )
        self._holes.sort()
        self._holes_may_touch = True
        self._release(slots)

    def trim(self) -> None:
        """Between frames: start afresh if over the budget, and the last frame would have fitted well within it."""
        if self.texels.nbytes > max(self.budget, 4 * _FIRST_SIZE) and self._used[1:].max() < self.frame:
            slots = self._live()
            if 4 * self.stamps["size"][slots[self._used[slots] >= self.frame - 1]].sum() <= self.budget // 2:
                self.generation += 1
                self._clear()

    def _clear(self) -> None:
        self._keep(np.zeros(64, STAMP), aligned((_FIRST_SIZE,), np.uint32))
        self._slots: dict[Hashable, int] = {}
        self._keys: dict[int, Hashable] = {}
        self._free: list[int] = []
        self._holes = [(_FIRST_SIZE, 0)]  # size and start, in order
        self._holes_may_touch = False
        self._ready = 0

    def _keep(self, stamps: Array, texels: Array) -> None:
        self.stamps, self.texels, self.memory = stamps, texels, Memory.of(stamps, texels)
        self._used = stamps["used"]

    def _live(self) -> Array:
        return np.fromiter(self._keys, np.int64, len(self._keys))

    def _release(self, slots: Array) -> None:
        for slot in slots.tolist():
            del self._slots[self._keys.pop(slot)]
            self._free.append(slot)

    def _allocate(self, size: int) -> int:
        """From the smallest hole that will do."""
        wanted = max(size, len(self.texels) // _SWEEPS)
        while not self._holes or self._holes[-1][0] < size:
            if self._holes_may_touch:
                self._holes_may_touch = False
            elif len(self.texels) < (room := self.budget // 4 & -16):
                self._enlarge(room)  # all at once, since pages of memory that are never written cost nothing
            elif not self._evict(wanted):
                self._enlarge((len(self.texels) + size) * 3 // 2 & -16)
            self._find_holes()
            wanted *= 2
        room, start = self._holes.pop(bisect.bisect_left(self._holes, (size, 0)))
        if room > size:
            bisect.insort(self._holes, (room - size, start + size))
        if start + size + _READY // 2 > self._ready and start > _READY // 2:
            self._ready = start + size + _READY
            make_ready(self.texels[start + size : self._ready])
        return start

    def _enlarge(self, size: int) -> None:
        texels = aligned((size,), np.uint32)
        texels[: len(self.texels)] = self.texels
        self._keep(self.stamps, texels)

    def _evict(self, wanted: int) -> bool:
        """Free so many texels of the oldest stamps, but not this frame's or the last's. Say if there were any."""
        slots = self._live()
        slots = slots[self._used[slots] < self.frame - 1]
        slots = slots[self._used[slots].argsort(kind="stable")]
        self._release(slots[: self.stamps["size"][slots].cumsum().searchsorted(wanted) + 1])
        self.generation += 1
        return len(slots) > 0

    def _find_holes(self) -> None:
        slots = self._live()
        slots = slots[self.stamps["start"][slots].argsort()]
        starts, sizes = self.stamps["start"][slots], self.stamps["size"][slots]
        ends = np.append(0, starts + sizes)
        gaps = np.append(starts, len(self.texels)) - ends
        self._holes = sorted(zip(gaps[gaps > 0].tolist(), ends[gaps > 0].tolist(), strict=True))

"""One block of memory for all stamps. When it fills, those drawn longest ago make room."""

import itertools
from collections.abc import Hashable

import numpy as np

from isoecs.arrays import Array
from isoecs.render import stamps
from isoecs.render.buffers import aligned, grown
from isoecs.render.records import STAMP
from isoecs.render.resample import Planes

EMPTY = 0
"""The slot of a stamp with no pixels."""

_serials = itertools.count(1)  # across atlases: a view signs its tiles with these, and outlives an atlas


class Atlas:
    """Stamps by key. A slot holds until `generation` changes, and even then if it was used in this frame."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        """In bytes. It is exceeded only while one frame needs more."""
        self.texels = aligned((1 << 16,), np.uint32)
        self.stamps = np.zeros(64, STAMP)
        self._used = self.stamps["used"]
        self.frame = 1
        self.generation = 0
        self._slots: dict[Hashable, int] = {}
        self._free: list[int] = []
        self._unused = itertools.count(EMPTY + 1)
        self._end = 0

    def find(self, key: Hashable) -> int | None:
        if (slot := self._slots.get(key)) is not None:
            self._used[slot] = self.frame
        return slot

    def touch(self, slots: Array) -> None:
        """Keep stamps through this frame."""
        self._used[slots] = self.frame

    def add(self, key: Hashable, planes: Planes) -> int:
        if not planes.color.size:
            return EMPTY
        fields = stamps.lay_out(planes)
        start = self._allocate(fields["size"])
        slot = self._slots[key] = self._free.pop() if self._free else next(self._unused)
        self.stamps = grown(self.stamps, slot + 1)
        self._used = self.stamps["used"]
        fields.update(
            start=start, serial=next(_serials), used=self.frame, opaque=False, high=0, far=0, near=0
        )
        fields.update(left=planes.left, top=planes.top, mapped=planes.mapped)
        self.stamps[slot] = tuple(fields[name] for name in STAMP.names or ())
        stamps.write(self.texels, self.stamps, slot, planes)
        return slot

    def _allocate(self, size: int) -> int:
        if self._end + size > len(self.texels):
            room = self.budget // self.texels.itemsize
            if self._end + size > room:
                self._evict(keep=room // 2)
            # Pages of memory that are never written cost nothing, so the whole budget is reserved at once.
            if (needed := max(room, (self._end + size) * 3 // 2 & -16)) > len(self.texels):
                kept, self.texels = self.texels[: self._end], aligned((needed & -16,), np.uint32)
                self.texels[: self._end] = kept
        self._end += size
        return self._end - size

    def _evict(self, keep: int) -> None:
        """Keep this frame's and the last's stamps, then the most recent up to `keep` texels, and close the gaps."""
        used, sizes, starts = self.stamps["used"], self.stamps["size"], self.stamps["start"]
        total = 0
        for key, slot in sorted(self._slots.items(), key=lambda entry: -used[entry[1]]):
            total += sizes[slot]
            if total > keep and used[slot] < self.frame - 1:
                self._free.append(self._slots.pop(key))
        self._end = 0
        for slot in sorted(self._slots.values(), key=lambda slot: starts[slot]):
            start, size = int(starts[slot]), int(sizes[slot])
            self.texels[self._end : self._end + size] = self.texels[start : start + size]
            starts[slot] = self._end
            self._end += size
        self.generation += 1

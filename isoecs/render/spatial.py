"""A spatial index of rectangles on the plane, so that culling costs what is in view and no more."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import fixed_kernel, inline
from isoecs.render.buffers import grown

Rect = tuple[float, float, float, float]
"""Left, top, right and bottom."""

_SIDE = 512  # buckets along each side of a level; the plane wraps round them
_SMALLEST = 256  # pixels across a bucket of the first level
_STEP = 8  # how much larger each level's are
_LEVELS = 4
_SCAN_SHARE = 16
_NONE = 0  # rows and buckets are stored plus one, so that fresh zeros are an empty index


def rounded_out(rect: Rect, step: int, margin: int) -> tuple[int, int, int, int]:
    """The least rectangle of whole steps that holds another, and a margin round it."""
    left, top, right, bottom = rect
    return (
        math.floor((left - margin) / step) * step,
        math.floor((top - margin) / step) * step,
        math.ceil((right + margin) / step) * step,
        math.ceil((bottom + margin) / step) * step,
    )


class Buckets(NamedTuple):
    """Each row is linked into the bucket of its top-left corner, on the first level that it fits."""

    heads: Array
    population: Array
    extents: Array
    bucket: Array
    before: Array
    after: Array


class SpatialIndex:
    def __init__(self) -> None:
        links = (np.zeros(0, np.int32) for _ in range(3))
        heads = np.zeros(_LEVELS * _SIDE * _SIDE, np.int32)
        self.buckets = Buckets(heads, np.zeros(_LEVELS, np.int64), np.zeros((0, 4)), *links)
        self._found, self._count = np.zeros(0, np.int64), 0

    def reserve(self, rows: int) -> None:
        if rows > len(self._found):
            self.buckets = Buckets(*self.buckets[:2], *(grown(array, rows) for array in self.buckets[2:]))
            self._found = grown(self._found, rows)

    def query(self, rect: Rect) -> Array:
        """The rows whose extents meet `rect`, in no order. Valid until the next query."""
        left, top, right, bottom = map(float, rect)
        # When much of everything is in view, reading it all in order is quicker than following links.
        scans = self._count * _SCAN_SHARE > len(self._found) and right - left > _SMALLEST
        self._count = _query(self.buckets, scans, left, top, right, bottom, self._found)
        return self._found[: self._count]


@inline
def remove(index: Buckets, row: int) -> None:
    bucket, before, after = index.bucket[row], index.before[row], index.after[row]
    if bucket == _NONE:
        return
    if before == _NONE:
        index.heads[bucket - 1] = after
    else:
        index.after[before - 1] = after
    if after != _NONE:
        index.before[after - 1] = before
    index.population[(bucket - 1) // (_SIDE * _SIDE)] -= 1
    index.bucket[row] = _NONE


@inline
def put(index: Buckets, row: int, left: float, top: float, right: float, bottom: float) -> None:
    extents = index.extents
    extents[row, 0], extents[row, 1], extents[row, 2], extents[row, 3] = left, top, right, bottom
    level, per_pixel = 0, 1 / _SMALLEST
    while max(right - left, bottom - top) * per_pixel > 1 and level < _LEVELS - 1:
        level, per_pixel = level + 1, per_pixel / _STEP
    bucket = level * _SIDE * _SIDE
    if level < _LEVELS - 1:  # the last level is one bucket, for things of any size
        bucket += int(np.floor(top * per_pixel)) % _SIDE * _SIDE + int(np.floor(left * per_pixel)) % _SIDE
    if index.bucket[row] != bucket + 1:
        remove(index, row)
        head = index.heads[bucket]
        index.bucket[row], index.before[row], index.after[row] = bucket + 1, _NONE, head
        if head != _NONE:
            index.before[head - 1] = row + 1
        index.heads[bucket] = row + 1
        index.population[level] += 1


@inline
def _buckets_along(low: float, high: float, level: int) -> tuple[int, int]:
    if level == _LEVELS - 1:
        return 0, 1
    size = _SMALLEST * _STEP**level
    first = int(np.floor(low / size)) - 1  # a row may reach one bucket past its own
    return first, min(int(np.floor(high / size)) + 1, first + _SIDE)


@inline
def _meets(extents: Array, row: int, left: float, top: float, right: float, bottom: float) -> bool:
    across = (extents[row, 0] < right) & (extents[row, 2] > left)
    return bool(across & (extents[row, 1] < bottom) & (extents[row, 3] > top))


@inline
def _scan(index: Buckets, left: float, top: float, right: float, bottom: float, found: Array) -> int:
    count = 0
    for row in range(len(found)):
        found[count] = row
        count += (index.bucket[row] != _NONE) & _meets(index.extents, row, left, top, right, bottom)
    return count


@fixed_kernel
def _query(
    index: Buckets, scans: bool, left: float, top: float, right: float, bottom: float, found: Array
) -> int:
    if scans:
        return _scan(index, left, top, right, bottom, found)
    count = 0
    for level in range(_LEVELS):
        if index.population[level] == 0:
            continue
        first_row, end_row = _buckets_along(top, bottom, level)
        first_column, end_column = _buckets_along(left, right, level)
        for down in range(first_row, end_row):
            for across in range(first_column, end_column):
                row = index.heads[(level * _SIDE + down % _SIDE) * _SIDE + across % _SIDE] - 1
                while row >= 0:
                    if _meets(index.extents, row, left, top, right, bottom):
                        found[count] = row
                        count += 1
                    row = index.after[row] - 1
    return count

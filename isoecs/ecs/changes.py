"""Which rows of a table have changed, for any number of readers."""

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.rows import lengthened

_ROWS_PER_ENTRY = 64
"""Past one change in so many rows, scanning every row's stamp is quicker than sorting the changes."""


class Changes:
    """Counts changes, keeps the latest in a ring, and stamps each row with the count at its last.

    A reader is only a position in that count, so one that never reads costs nothing.
    """

    def __init__(self) -> None:
        self.marked: set[int] = set()
        """Rows changed one at a time, and not yet counted."""
        self._count = 0
        self._stamps: Array = np.zeros(0, np.int64)
        self._ring: Array = np.zeros(0, np.int64)
        self._ring_start = 0

    def resize(self, capacity: int) -> None:
        self._stamps = lengthened(self._stamps, capacity)
        self._ring = np.zeros(capacity // _ROWS_PER_ENTRY, np.int64)
        self._ring_start = self._count

    def record(self, rows: Array, index: Array | slice | None = None) -> None:
        """Count `rows` as changed. `index` may select the same rows more quickly."""
        start, self._count = self._count, self._count + len(rows)
        self._stamps[rows if index is None else index] = self._count
        if len(rows) <= len(self._ring):
            self._ring[self._places(start)] = rows

    def position(self) -> int:
        if self.marked:
            self.record(np.fromiter(self.marked, np.int64, len(self.marked)))
            self.marked.clear()
        return self._count

    def since(self, position: int) -> Array:
        """The rows changed after an earlier `position()`, ascending and each once."""
        if position == self._count:
            return np.empty(0, np.int64)
        if position < max(self._ring_start, self._count - len(self._ring)):
            return np.flatnonzero(self._stamps > position)
        rows = self._ring[self._places(position)]
        rows.sort()
        is_first = np.ones(len(rows), np.bool_)
        np.not_equal(rows[1:], rows[:-1], out=is_first[1:])
        return rows[is_first]

    def _places(self, start: int) -> Array:
        return np.arange(start, self._count) & (len(self._ring) - 1)  # the length is a power of two

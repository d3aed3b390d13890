"""Which rows of a table have changed, for any number of readers."""

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.rows import Selection, count_of, distinct, lengthened, listed

_ROWS_PER_ENTRY = 64
"""Past one change in so many rows, scanning every row's stamp is quicker than sorting the changes."""
_FEW = 100  # Python sorts so many in less time than numpy's calls take
_NONE = np.zeros(0, np.int64)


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
        self._answered, self._answer = (0, 0), _NONE

    def resize(self, capacity: int) -> None:
        self._stamps = lengthened(self._stamps, capacity)
        self._ring = np.zeros(capacity // _ROWS_PER_ENTRY, np.int64)
        self._ring_start = self._count

    def record(self, rows: Selection) -> None:
        """Count `rows` as changed."""
        start, self._count = self._count, self._count + count_of(rows)
        self._stamps[rows] = self._count
        if self._count - start <= len(self._ring):
            self._ring[self._places(start)] = listed(rows)

    def position(self) -> int:
        if self.marked:
            self.record(np.fromiter(self.marked, np.int64, len(self.marked)))
            self.marked.clear()
        return self._count

    def since(self, position: int) -> Array:
        """The rows changed after an earlier `position()`, ascending and each once."""
        if position == self._count:
            return _NONE
        if self._answered != (position, self._count):  # several readers usually ask alike
            self._answered, self._answer = (position, self._count), self._find(position)
        return self._answer.copy()

    def _find(self, position: int) -> Array:
        if position < max(self._ring_start, self._count - len(self._ring)):
            return (self._stamps > position).nonzero()[0]
        rows = self._ring[self._places(position)]
        if len(rows) <= _FEW:
            return np.array(sorted(set(rows.tolist())), np.int64)
        return distinct(np.sort(rows))

    def _places(self, start: int) -> Array | slice:
        first = start % (len(self._ring) or 1)
        end = first + self._count - start
        return slice(first, end) if end <= len(self._ring) else np.arange(first, end) % len(self._ring)

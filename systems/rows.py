"""Following which rows of the world's tables are in use, or have changed."""

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs import Table
from isoecs.ecs.rows import distinct

NO_ROWS = np.zeros(0, np.int64)


class Members:
    """The rows that are present in a table, found afresh only after it changes."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._watcher = table.watch()
        self._rows = NO_ROWS

    def rows(self) -> Array:
        if self._watcher.has_news:
            rows = union(self._rows, self._watcher.take())
            self._rows = rows[self.table.present[rows]]
        return self._rows

    def newest(self) -> int | None:
        rows = self.rows()
        return int(rows[self.table.serial[rows].argmax()]) if len(rows) else None


def showing(table: Table, images: set[str]) -> Array:
    """The rows whose `image` is any of these."""
    codes = [code for code, image in enumerate(table.values("image")) if image in images] if images else []
    return np.flatnonzero(np.isin(table.columns["image"], codes) & table.present) if codes else NO_ROWS


def union(*rows: Array) -> Array:
    """Merge ascending arrays of rows."""
    merged = NO_ROWS
    for each in rows:
        if len(each):
            merged = _merged(merged, each) if len(merged) else each
    return merged


def _merged(first: Array, second: Array) -> Array:
    return distinct(np.sort(np.concatenate([first, second]), kind="stable"))  # which merges the two runs

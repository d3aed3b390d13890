"""The tweens of one field, as arrays."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from isoecs.animation.easing import eased
from isoecs.arrays import Array
from isoecs.ecs.fields import LEAST_NONZERO, Number
from isoecs.ecs.table import Table
from isoecs.jit import inline, kernel
from isoecs.render.buffers import grown
from isoecs.render.records import record

TWEEN = record(
    ("i8", "row", "serial"),  # the component that it belongs to
    ("f8", "elapsed", "seconds"),  # `elapsed` is below 0 during a delay
    ("i8", "repeat"),  # 0 for ever
    ("i4", "ease", "name"),
    ("?", "yoyo", "angle", "has_start"),
)
_CANCELLED = -1
_SLACK = 1e-9  # seconds; sixty sixtieths may add up to a hair under 1


class Lane:
    """At most one tween for each row, packed at the front of `tweens` and of `ends`."""

    def __init__(self, table: Table, name: str, field: Number) -> None:
        self.table, self.name, self.count = table, name, 0
        self.tweens = np.zeros(0, TWEEN)
        self.ends = np.zeros((0, 2, math.prod(field.shape)))
        """[tween, 0 for its start or 1 for its goal, number of the tuple]"""
        self._limits = float(field.low), float(field.high), field.type is int, LEAST_NONZERO * field.nonzero
        self._slots = np.zeros(0, np.int64)  # by row: one more than its tween's index
        self._scratch = np.zeros((0, 3), np.int64)

    def put(self, rows: Array, start: Any, goal: Any, settings: Mapping[str, Any]) -> None:
        """Give each row a tween, in place of any that it has."""
        self._slots = grown(self._slots, len(self.table.present))
        if len(new := rows[self._slots[rows] == 0]):
            first, self.count = self.count, self.count + len(new)
            self.tweens, self.ends = grown(self.tweens, self.count), grown(self.ends, self.count)
            self._scratch = grown(self._scratch, self.count)
            self._slots[new] = np.arange(first + 1, self.count + 1)
        at = self._slots[rows] - 1
        for name, values in {**settings, "row": rows, "serial": self.table.serial[rows]}.items():
            self.tweens[name][at] = values
        for end, values in enumerate((start, goal)):
            self.ends[at, end] = np.reshape(values, (-1, self.ends.shape[2]))

    def find(self, rows: Array) -> Array:
        """The indices of the tweens that are running on any of these rows."""
        rows = rows[rows < len(self._slots)]
        rows = rows[(self._slots[rows] > 0) & self.table.present[rows]]
        at = self._slots[rows] - 1
        return np.asarray(at[self.tweens["serial"][at] == self.table.serial[rows]])

    def cancel(self, rows: Array) -> int:
        self.tweens["serial"][at := self.find(rows)] = _CANCELLED
        return len(at)

    def advance(self, dt: float) -> list[list[int]]:
        """Move every tween on, and return the row and the name of each that has finished."""
        table, scratch = self.table, self._scratch
        column = table.columns[self.name].reshape(len(table.present), -1)
        arrays = self.tweens[: self.count], self.ends, self._slots
        values = column.astype(float, copy=False)  # whole numbers would have the kernel compiled again
        self.count, written, finished = _advance(
            dt, arrays, values, table.present, table.serial, self._limits, scratch
        )
        if written:
            rows = scratch[:written, 0]
            if values is not column:
                column[rows] = values[rows]
            table.touch(rows)
        return scratch[:finished, 1:].tolist() if finished else []


@kernel
def _advance(
    dt: float,
    arrays: tuple[Array, Array, Array],
    column: Array,
    present: Array,
    serials: Array,
    limits: tuple[float, float, bool, float],
    scratch: Array,
) -> tuple[int, int, int]:
    """Counts the tweens left, the rows written (`scratch[:, 0]`) and the tweens finished (the rest)."""
    tweens, ends, slots = arrays
    left = written = finished = 0
    for index, tween in enumerate(tweens):
        row, span = tween.row, ends[index]
        slots[row] = 0
        if not present[row] or serials[row] != tween.serial:
            continue
        tween.elapsed += dt
        if tween.elapsed > -_SLACK:
            if not tween.has_start:
                tween.has_start = True
                for axis in range(column.shape[1]):
                    span[0, axis] = span[1, axis] if np.isnan(column[row, axis]) else column[row, axis]
            legs = 2 if tween.yoyo else 1
            is_over = tween.repeat > 0 and tween.elapsed + _SLACK >= tween.seconds * legs * tween.repeat
            share = 0.0 if tween.yoyo else 1.0
            if not is_over:
                share = max(tween.elapsed, 0.0) / tween.seconds
                share -= np.floor(share / legs) * legs
                share = eased(tween.ease, min(share, 2 - share))
            _write(column[row], span, share, tween.angle, limits)
            scratch[written, 0] = row
            written += 1
            if is_over:
                scratch[finished, 1], scratch[finished, 2] = row, tween.name
                finished += 1
                continue
        if left < index:
            tweens[left] = tween
            for axis in range(column.shape[1]):
                ends[left, 0, axis], ends[left, 1, axis] = span[0, axis], span[1, axis]
        left += 1
        slots[row] = left
    return left, written, finished


@inline
def _write(
    cell: Array, span: Array, share: float, angle: bool, limits: tuple[float, float, bool, float]
) -> None:
    """Write a value that the field accepts. A direction that would be nothing keeps what it has."""
    longest = 0.0
    for axis in range(len(cell) if limits[3] else 0):
        longest = max(longest, abs(_between(span[0, axis], span[1, axis], share, angle, limits)))
    if longest >= limits[3]:
        for axis in range(len(cell)):
            cell[axis] = _between(span[0, axis], span[1, axis], share, angle, limits)


@inline
def _between(
    start: float, goal: float, share: float, angle: bool, limits: tuple[float, float, bool, float]
) -> float:
    low, high, is_whole, _ = limits
    if angle and share != 1:
        goal = start + (goal - start + math.pi) % math.tau - math.pi
    value = start if start == goal else start * (1 - share) + goal * share
    if is_whole:
        return float(min(max(np.rint(value), np.ceil(low)), np.floor(high)))
    return min(max(value, low), high)

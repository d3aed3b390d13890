"""Entity ids, and the row that each living entity has in every table."""

import reprlib
from typing import Any

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.cells import Cells
from isoecs.errors import InvalidValueError, NotFoundError

ENTITY_LIMIT = 2**24
"""The most entities that can be alive in one world."""
_FIRST_CAPACITY = 256
_SHORTEST_RUN = 256  # for fewer rows, looking for a run takes longer than it saves
_TRUE = np.ones(1, bool)

Selection = Array | slice
"""Some rows. Entities that were spawned together lie in a run, and a slice is several times as quick."""


def listed(rows: Selection) -> Array:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


def count_of(rows: Selection) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


def lengthened(array: Array, length: int, fill: int = 0) -> Array:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    if fill:
        longer[len(array) :] = fill
    return longer


def distinct(ascending: Array) -> Array:
    """Each value once. There must be at least one."""
    return np.asarray(ascending[np.concatenate((_TRUE, ascending[1:] != ascending[:-1]))])


def whole_numbers(values: Any, what: str) -> Array:
    """Any collection of integers as a flat int64 array."""
    if isinstance(values, np.ndarray):
        array = values
    else:
        try:
            array = np.array(list(values))
        except (TypeError, ValueError):
            array = np.array(None)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InvalidValueError(f"{what} must be a flat sequence of integers, not {reprlib.repr(values)}")
    return array.astype(np.int64, copy=False)


class Rows:
    """Issues ids, which count up from 1 and are never reused, and rows, which are."""

    def __init__(self) -> None:
        self.next_entity = 1
        self.capacity = 0
        self.free_count = 0
        self.entity_of_row: Array = np.zeros(0, np.int64)
        self.dormant: Array = np.zeros(0, np.bool_)
        """Rows whose entity was spawned in bulk, and has no Python objects yet."""
        self._free: Array = np.zeros(0, np.int64)  # a stack
        self._row_of_entity: Array = np.zeros(0, np.int32)
        self._reserve_ids(_FIRST_CAPACITY)
        self.grow(_FIRST_CAPACITY)

    def grow(self, wanted: int) -> None:
        """Make at least `wanted` rows free."""
        needed = self.capacity - self.free_count + wanted
        if needed > ENTITY_LIMIT:
            raise InvalidValueError(f"a world holds at most {ENTITY_LIMIT:,} entities, not {needed:,}")
        capacity = 1 << (needed - 1).bit_length()
        free = np.concatenate([np.arange(capacity - 1, self.capacity - 1, -1), self._free[: self.free_count]])
        self.capacity, self.free_count = capacity, len(free)
        self._free = lengthened(free, capacity)
        self.entity_of_row = lengthened(self.entity_of_row, capacity)
        self.dormant = lengthened(self.dormant, capacity)
        self._free_cells: Cells = self._free.data
        self._entity_cells: Cells = self.entity_of_row.data

    def _reserve_ids(self, count: int) -> None:
        self._id_limit = 2 * (self.next_entity + count)
        # Both ends stay -1, so that an id out of range can be clipped to "no row".
        self._row_of_entity = lengthened(self._row_of_entity, self._id_limit + 1, fill=-1)
        self.row_cells: Cells = self._row_of_entity.data

    def claim(self) -> int:
        """Give `next_entity` a free row, and return the row."""
        entity = self.next_entity
        if entity >= self._id_limit:
            self._reserve_ids(1)
        self.next_entity = entity + 1
        self.free_count -= 1
        row: int = self._free_cells[self.free_count]
        self._entity_cells[row] = entity
        self.row_cells[entity] = row
        return row

    def release(self, entity: int) -> int:
        """Free an entity's row, and return it."""
        row: int = self.row_cells[entity]
        self.row_cells[entity] = -1
        self._entity_cells[row] = 0
        self._free_cells[self.free_count] = row
        self.free_count += 1
        return row

    def issue(self, count: int) -> Array:
        """The next `count` ids, which have no rows yet."""
        if self.next_entity + count > self._id_limit:
            self._reserve_ids(count)
        self.next_entity += count
        return np.arange(self.next_entity - count, self.next_entity, dtype=np.int64)

    def claim_many(self, entities: Array) -> None:
        """Give issued ids free rows, as dormant entities."""
        self.free_count -= len(entities)
        rows = self._free[self.free_count : self.free_count + len(entities)][::-1].copy()
        self.entity_of_row[rows], self._row_of_entity[entities] = entities, rows
        self.dormant[rows] = True

    def release_many(self, rows: Selection) -> None:
        self._row_of_entity[self.entity_of_row[rows]] = -1
        self.entity_of_row[rows] = 0
        self.dormant[rows] = False
        first, self.free_count = self.free_count, self.free_count + count_of(rows)
        self._free[first : self.free_count] = listed(rows)[::-1]

    def was_issued(self, entity: object) -> bool:
        return isinstance(entity, (int, np.integer)) and 0 < int(entity) < self.next_entity

    def find(self, entity: Any) -> int:
        """The entity's row, or -1."""
        return self.row_cells[entity] if self.was_issued(entity) else -1

    def find_many(self, entities: Array) -> Array:
        """Each entity's row, or -1."""
        return self._row_of_entity.take(entities, mode="clip").astype(np.int64)

    def run_of(self, entities: Array) -> slice | None:
        """The rows of many entities, if `entity_of_row` has them side by side. There, 0 is a free row."""
        if len(entities) >= _SHORTEST_RUN and (first := self.find(entities[0])) >= 0:
            run = slice(first, first + len(entities))
            if self.find(entities[-1]) == run.stop - 1 and (self.entity_of_row[run] == entities).all():
                return run
        return None

    def missing(self, entity: object) -> NotFoundError:
        if self.was_issued(entity):
            return NotFoundError(f"entity {entity} was despawned")
        shown = entity if isinstance(entity, np.integer) else reprlib.repr(entity)
        return NotFoundError(f"there is no entity {shown} in this world")

"""Entities and their components, one at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar, overload
from weakref import ref

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.context import Record
from isoecs.ecs.kinds import check_distinct, lacks
from isoecs.ecs.query import Match
from isoecs.ecs.rows import Selection, whole_numbers
from isoecs.ecs.storage import Storage

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")

# A record reports what esper does to it. The world's own changes need no report.
_take = dict.pop
_peek = dict.get


class Entities(Storage):
    """The part of a World that spawns, finds, changes and despawns."""

    def spawn(self, *components: object) -> int:
        """Make an entity with these components, and return its id. Ids are never reused."""
        record, makeup, rows, owners = Record(), self._bare, self._rows, self._owners
        for component in components:
            kind = type(component)
            makeup = makeup.adding.get(kind) or self._adding(makeup, kind, component)
            if id(component) in owners or (makeup.tables and getattr(component, "_table", None) is not None):
                self._check_attachable(component)
            record.setdefault(kind, component)
        if not rows.free_count:
            self._make_room(1)
        record.entity = entity = rows.next_entity
        record.world, record.makeup, row = self, makeup, rows.claim()
        self._records.setdefault(entity, record)
        for kind in makeup.plain:
            owners[id(record[kind])] = entity
        for kind, table in makeup.tables:
            table.attach(record[kind], row)
        for query in makeup.queries:
            query.admit(entity, record)
        if self._esper_cache:
            self._esper_cache.clear()
        return entity

    def despawn(self, entity: int) -> bool:
        """Remove an entity at once. Returns False, having done nothing, if it was already gone."""
        record = self._records.pop(entity, None)
        if record is None:
            if not self._rows.was_issued(entity):
                raise self._rows.missing(entity)
            return self._records.get(entity) is not None and self.despawn(entity)  # that woke a dormant one
        entity, makeup = record.entity, record.makeup
        row = self._rows.release(entity)
        for query in makeup.queries:
            query.drop(entity)
        if self._esper_cache:
            self._esper_cache.clear()
        for kind in makeup.plain:
            self._owners.pop(id(record[kind]), None)
        for kind, table in makeup.tables:
            table.detach(row, ref(_take(record, kind))())  # one that nobody else holds needs no values back
        if self._doomed:
            self._doomed.discard(entity)
        return True

    def clear(self) -> None:
        """Despawn every entity."""
        self.despawn_many(self._rows.entity_of_row[self._rows.entity_of_row > 0])

    def despawn_many(self, entities: Array | Iterable[int]) -> None:
        """Despawn each of these entities that is not already gone."""
        ids = whole_numbers(entities, "entities")
        if (unissued := (ids < 1) | (ids >= self._rows.next_entity)).any():
            raise self._rows.missing(ids[unissued][0])
        rows: Selection | None = self._rows.run_of(ids)
        if rows is None or not self._rows.dormant[rows].all():
            found = np.sort(self._rows.find_many(ids))
            found = found[np.diff(found, prepend=-1) > 0]  # each once, and without the -1 of those gone
            dormant = self._rows.dormant[found]
            for entity in self._rows.entity_of_row[found[~dormant]].tolist():
                self.despawn(entity)
            rows = found[dormant]
        for table in self._tables.values():
            table.detach_many(rows)
        self._rows.release_many(rows)

    def get(self, entity: int, kind: type[A]) -> A:
        """The entity's component of exactly this type. Raises NotFoundError if either is missing."""
        record = self._records[entity]
        try:
            return record[kind]  # type: ignore[no-any-return]
        except (KeyError, TypeError):
            raise lacks(entity, kind) from None

    def try_get(self, entity: int, kind: type[A]) -> A | None:
        """As `get`, but None if the entity is gone or has no such component."""
        record = _peek(self._records, entity) or self._records.get(entity)
        return record.get(kind) if record else None

    def has(self, entity: int, *kinds: type) -> bool:
        """Whether the entity is alive and has a component of each type."""
        record = _peek(self._records, entity) or self._records.get(entity)
        if record is None:
            return False
        return kinds[0] in record if len(kinds) == 1 else all(map(record.__contains__, kinds))

    def add(self, entity: int, *components: object) -> None:
        """Give an entity components. Each replaces any that it has of the same type."""
        record = self._records[entity]
        if len(components) > 1:
            check_distinct([type(component) for component in components])
            for component in components:
                if record.get(type(component)) is not component:
                    self._check_attachable(component)
        for component in components:
            self._put(record, type(component), component)

    def remove(self, entity: int, kind: type[A]) -> A:
        """Take a component off an entity and return it. Raises NotFoundError if either is missing."""
        record = self._records[entity]
        try:
            component: Any = _take(record, kind)
        except (KeyError, TypeError):
            raise lacks(entity, kind) from None
        makeup = record.makeup
        record.makeup = makeup.removing.get(kind) or self._removing(makeup, kind)
        if kind in self._tables:
            self._tables[kind].detach(self._rows.row_cells[record.entity], component)
        else:
            self._owners.pop(id(component), None)
        for query in makeup.queries:
            if kind in query.kinds:
                query.drop(record.entity)
        if self._esper_cache:
            self._esper_cache.clear()
        return component  # type: ignore[no-any-return]

    def try_remove(self, entity: int, kind: type[A]) -> A | None:
        """As `remove`, but None if the entity is gone or has no such component."""
        return self.remove(entity, kind) if self.has(entity, kind) else None

    def components(self, entity: int) -> tuple[Any, ...]:
        """All of an entity's components."""
        return tuple(self._records[entity].values())

    @overload
    def query(self, a: type[A], /) -> Iterator[tuple[int, tuple[A]]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /) -> Iterator[tuple[int, tuple[A, B]]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /) -> Iterator[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /
    ) -> Iterator[tuple[int, tuple[A, B, C, D]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], /
    ) -> Iterator[tuple[int, tuple[A, B, C, D, E]]]: ...
    @overload
    def query(self, *kinds: type) -> Iterator[Match]: ...
    def query(self, *kinds: type) -> Iterator[Match]:
        """Iterate over `(entity, components)` for each entity that has all these types, oldest first.

        The loop may change anything. An entity that is despawned or stops matching before its turn is
        skipped, and one that is spawned or starts to match is left for the next query.
        """
        return iter(self._query(kinds))

    def sync(self) -> None:
        """Carry out the deletions that `esper.delete_entity` has deferred."""
        if self._doomed:
            for entity in self._doomed:
                self.despawn(entity)

    def __enter__(self) -> Self:
        """Make esper's own functions act on this world."""
        self._context.enter()
        return self

    def __exit__(self, *_: object) -> None:
        self._context.leave()

    def __contains__(self, entity: object) -> bool:
        return entity in self._records

    def __iter__(self) -> Iterator[int]:
        """The ids of the living entities, oldest first."""
        entities: list[int] = np.sort(self._rows.entity_of_row)[self._rows.free_count :].tolist()
        return iter(entities)

    def __len__(self) -> int:
        return self._rows.capacity - self._rows.free_count

    def __bool__(self) -> bool:
        return True  # even when empty

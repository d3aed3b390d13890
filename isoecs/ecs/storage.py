"""Where a world keeps things, and how they are kept in step."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.component import Component
from isoecs.ecs.context import Context, Record
from isoecs.ecs.kinds import Makeup, check_component, check_distinct, is_shareable, taken
from isoecs.ecs.query import Query
from isoecs.ecs.rows import Rows, Selection
from isoecs.ecs.table import Table
from isoecs.errors import InvalidValueError

if TYPE_CHECKING:
    from isoecs.ecs.entities import Entities


class Storage:
    """An entity is a row in the tables, a record of its components for esper, and a match in some queries.

    One that was made in bulk is *dormant*, and only a row, until something looks it up.
    """

    def __init__(self) -> None:
        self._rows = Rows()
        self._context = Context(cast("Entities", self))
        self._records = self._context.records
        self._doomed = self._context.doomed
        self._esper_cache = self._context.query_cache
        self._tables: dict[type, Table] = {}
        self._makeups: dict[frozenset[type], Makeup] = {}
        self._owners: dict[int, int] = {}  # the id() of each plain component, to its entity
        self._queries: dict[tuple[type, ...], Query] = {}
        self._batches = 0  # how many times entities have been made in bulk
        self._bare = self._makeup(frozenset())

    def table(self, kind: type[Component]) -> Table:
        """The columns of a type of component."""
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            name = getattr(kind, "__name__", repr(kind))
            raise InvalidValueError(f"{name} has no columns: only subclasses of isoecs.ecs.Component do")
        if kind not in self._tables:
            self._tables[kind] = Table(kind, self._rows)
        return self._tables[kind]

    def _makeup(self, kinds: frozenset[type]) -> Makeup:
        if (makeup := self._makeups.get(kinds)) is None:
            tables = [(kind, self.table(kind)) for kind in kinds if issubclass(kind, Component)]
            plain = [kind for kind in kinds if kind not in self._tables]
            queries = [query for query in self._queries.values() if kinds.issuperset(query.kinds)]
            makeup = self._makeups[kinds] = Makeup(kinds, tables, plain, queries)
        return makeup

    def _adding(self, makeup: Makeup, kind: type, component: object) -> Makeup:
        check_component(component)
        check_distinct([*makeup.kinds, kind])
        return makeup.adding.setdefault(kind, self._makeup(makeup.kinds | {kind}))

    def _removing(self, makeup: Makeup, kind: type) -> Makeup:
        return makeup.removing.setdefault(kind, self._makeup(makeup.kinds - {kind}))

    def _check_attachable(self, component: Any) -> None:
        if type(component) not in self._bare.adding:
            self._adding(self._bare, type(component), component)
        if type(component) in self._tables:
            if component._table is not None:
                raise taken(component, component._table.entity(component._row))
        elif id(component) in self._owners and not is_shareable(component):
            raise taken(component, self._owners[id(component)])

    def _put(self, record: Record, kind: type, component: Any) -> None:
        """Give an entity a component, in place of any that it has of that kind."""
        table, entity, makeup = self._tables.get(kind), record.entity, record.makeup.adding.get(kind)
        if makeup is None and kind in record:
            return self._replace(record, kind, component)
        if makeup is None or table is not None or id(component) in self._owners:
            self._check_attachable(component)
            table, makeup = self._tables.get(kind), makeup or self._adding(record.makeup, kind, component)
        record.setdefault(kind, component)
        record.makeup = makeup
        if table is None:
            self._owners[id(component)] = entity
        else:
            table.attach(component, self._rows.row_cells[entity])
        for query in makeup.queries:
            if kind in query.kinds:
                query.admit(entity, record)
        if self._esper_cache:
            self._esper_cache.clear()

    def _replace(self, record: Record, kind: type, component: Any) -> None:
        if (old := record[kind]) is component:
            return
        self._check_attachable(component)
        if (table := self._tables.get(kind)) is None:
            self._owners.pop(id(old), None)
            self._owners[id(component)] = record.entity
        else:
            table.detach(row := self._rows.row_cells[record.entity], old)
            table.attach(component, row)
        self._swap(record, kind, component)

    def _swap(self, record: Record, kind: type, component: Any) -> None:
        """Have another object stand for a component that the entity has."""
        record.update({kind: component})  # assigning is esper's way in, and leads back here
        for query in record.makeup.queries:
            if kind in query.kinds:
                query.renew(record.entity, record)
        self._esper_cache.clear()

    def _make_room(self, count: int) -> None:
        """Have at least `count` rows free."""
        if count > self._rows.free_count:
            self._rows.grow(count)
            for table in self._tables.values():
                table.resize()

    def _admit_dormant(self, entities: Array) -> Selection:
        """Give rows to issued ids that have none."""
        self._rows.claim_many(entities)
        self._batches += 1
        self._esper_cache.clear()
        return self._rows.run_of(entities) or self._rows.find_many(entities)

    def _wake(self, row: int) -> Record:
        """Make the objects of an entity that has so far been only a row."""
        record = Record(
            [(kind, table.handle(row)) for kind, table in self._tables.items() if table.present[row]]
        )
        entity, makeup = int(self._rows.entity_of_row[row]), self._makeup(frozenset(record))
        record.world, record.entity, record.makeup = cast("Entities", self), entity, makeup
        for query in makeup.queries:
            query.admit(entity, record)
        self._rows.dormant[row] = False
        return self._records.setdefault(entity, record)

    def _query(self, kinds: tuple[type, ...]) -> Query:
        """The query for some types, with the dormant entities that match it woken."""
        try:
            query = self._queries[kinds]
        except (KeyError, TypeError):
            query = self._new_query(kinds)
        if query.batches_seen != self._batches:
            query.batches_seen = self._batches
            if all(kind in self._tables for kind in kinds):
                wanted = np.logical_and.reduce(
                    [self._rows.dormant, *(self._tables[k].present for k in kinds)]
                )
                for row in np.flatnonzero(wanted).tolist():
                    self._wake(row)
        return query

    def _new_query(self, kinds: tuple[type, ...]) -> Query:
        if not kinds or not all(isinstance(kind, type) for kind in kinds):
            raise InvalidValueError(f"a query takes one or more types of component, not {kinds!r}")
        query = self._queries[kinds] = Query(kinds)
        for makeup in self._makeups.values():
            if makeup.kinds.issuperset(kinds):
                makeup.queries.append(query)
        for entity, record in self._records.items():
            if record.makeup.kinds.issuperset(kinds):
                query.admit(entity, record)
        return query

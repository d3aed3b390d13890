"""The world: entities, events, time and chance, and the calls that work on many entities at once."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.component import Batch, Component
from isoecs.ecs.entities import Entities
from isoecs.ecs.events import Events
from isoecs.ecs.kinds import check_distinct, is_shareable, lacks
from isoecs.ecs.rows import ENTITY_LIMIT, Selection, whole_numbers
from isoecs.ecs.table import Table
from isoecs.errors import InvalidValueError


class World(Entities, Events):
    """Everything that a game's systems work on. Inside `with world:`, esper's own functions act on it.

    `random` is a numpy Generator, repeatable if `seed` is given. `time` (in seconds) and `ticks` count the
    ticks that have finished.
    """

    def __init__(self, seed: int | None = None) -> None:
        Entities.__init__(self)
        Events.__init__(self)
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise InvalidValueError(f"seed must be a whole number, 0 or more, or None, not {seed!r}")
        self.random = np.random.default_rng(seed)
        self.time = 0.0
        self.ticks = 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} entities at tick {self.ticks}>"

    @property
    def capacity(self) -> int:
        """The length of every table's arrays."""
        return self._rows.capacity

    @property
    def entity_of_row(self) -> Array:
        """The entity in each row, or 0 where the row is free: int64, replaced when the world grows."""
        return self._rows.entity_of_row

    def row(self, entity: int) -> int:
        """The entity's row in every table, which it keeps for life."""
        row = self._rows.find(entity)
        if row < 0:
            raise self._rows.missing(entity)
        return row

    def rows(self, entities: Array | Iterable[int]) -> Array:
        """Each entity's row, as int64."""
        ids = whole_numbers(entities, "entities")
        rows = self._rows.find_many(ids)
        if len(rows) and rows.min() < 0:
            raise self._rows.missing(ids[rows.argmin()])
        return rows

    def has_many(self, entities: Array | Iterable[int]) -> Array:
        """For each entity, whether it is alive."""
        return np.asarray(self._rows.find_many(whole_numbers(entities, "entities")) >= 0)

    def entities(self, kind: type, *kinds: type) -> Array:
        """The ids that `query` would give, as an int64 array for `read` and `write`."""
        kinds = (kind, *kinds)
        columns = [each for each in kinds if isinstance(each, type) and issubclass(each, Component)]
        if len(columns) < len(kinds):
            return np.array([entity for entity, _ in self.query(*kinds)], np.int64)
        present = np.logical_and.reduce([self.table(each).present for each in columns])
        return np.sort(self.entity_of_row[present])

    def read(self, entities: Array | Iterable[int], kind: type[Component], name: str) -> Array:
        """A copy of one field of each entity's component.

        Tuples come as N x k, None in a number or tuple as NaN, and strings and the like as objects.
        """
        table = self.table(kind)
        return table.read(self._rows_in(table, whole_numbers(entities, "entities")), name)

    def write(self, entities: Array | Iterable[int], kind: type[Component], /, **fields: Any) -> None:
        """Set fields of each entity's component, to one value for all or to one for each.

        If any entity or value is refused, nothing is written.
        """
        table = self.table(kind)
        ids = whole_numbers(entities, "entities")
        rows = self._rows_in(table, ids)
        table.write(rows, {name: table.encode(name, values, ids) for name, values in fields.items()})

    def spawn_many(self, count: int, *components: object) -> Array:
        """Spawn `count` entities and return their ids, as int64. If anything is refused, none is spawned.

        Each argument gives them all one type of component, and is one of:

        - `Transform.many(x=xs, y=ys)`: fields with one value for each entity, or one for all;
        - `Sprite("tree")`: a Component whose values they all start with;
        - `[Health(10) for _ in range(count)]`: one object for each, or one immutable object for all.

        Entities that have only the first two kinds cost no Python objects until something looks them up.
        """
        if not (isinstance(count, Integral) and 0 <= count <= ENTITY_LIMIT):
            raise InvalidValueError(f"count must be a whole number in 0..{ENTITY_LIMIT:,}, not {count!r}")
        ids = range(self._rows.next_entity, self._rows.next_entity + count)
        encoded: list[tuple[Table, dict[str, Any]]] = []
        objects: list[list[Any]] = []
        for given in components:
            if isinstance(given, Component):
                given = Batch(type(given), given.__getstate__())
            if isinstance(given, Batch):
                table = self.table(given.kind)
                encoded.append(
                    (table, {name: table.encode(name, v, ids) for name, v in given.values.items()})
                )
            elif each := self._one_for_each(given, len(ids)):
                objects.append(each)
        check_distinct([table.kind for table, _ in encoded] + [type(each[0]) for each in objects])

        self._make_room(len(ids))
        entities = self._rows.issue(len(ids))
        rows = self._admit_dormant(entities)
        for table, values in encoded:
            table.attach_many(rows, values)
        for each in objects:
            for entity, component in zip(ids, each, strict=True):
                self._put(self._records[entity], type(component), component)
        return entities

    def _one_for_each(self, given: Any, count: int) -> list[Any]:
        each = list(given) if type(given) in (list, tuple) else [given] * count
        if len(each) != count or len(set(map(type, each))) > 1:
            raise InvalidValueError(f"a list of components must hold {count}, all of one type")
        for component in each:
            self._check_attachable(component)
        if len(set(map(id, each))) < count and (isinstance(each[0], Component) or not is_shareable(each[0])):
            name = type(each[0]).__name__
            raise InvalidValueError(f"entities cannot share one {name}: pass a list with one for each")
        return each

    def _rows_in(self, table: Table, entities: Array) -> Selection:
        if (run := self._rows.run_of(entities)) and table.present[run].all():
            return run
        rows = self.rows(entities)
        if len(table) < len(self) and not (present := table.present.take(rows)).all():
            raise lacks(self.entity_of_row[rows[present.argmin()]], table.kind)
        return rows

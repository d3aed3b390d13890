"""A world's esper context. This is the only module that knows how esper stores things.

esper keeps a dict of entities, each a dict of components, and a set of entities for each type. It has no
hooks, so a world gives it subclasses of those containers, which report what esper's functions do to them.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import esper

from isoecs.errors import InvalidValueError

if TYPE_CHECKING:
    from isoecs.ecs.entities import Entities

_context_numbers = itertools.count(1)
_NO_DEFAULT: Any = object()


class Record(dict[type, Any]):
    """One entity's components, by type."""

    __slots__ = ("entity", "world")
    entity: int
    world: "Entities"

    def __setitem__(self, kind: type, component: Any) -> None:  # esper.add_component
        try:
            self.world._put(self, kind, component)
        except InvalidValueError:
            if kind not in self:
                self.world._members[kind].discard(self.entity)
            raise

    def pop(self, kind: type, default: Any = _NO_DEFAULT) -> Any:  # esper.remove_component
        if kind not in self and default is not _NO_DEFAULT:
            return default
        return self.world.remove(self.entity, kind)


class Records(dict[int, Record]):
    """Every entity's record. One spawned in bulk gets its record when that is first looked up."""

    def __init__(self, world: "Entities") -> None:
        self._world = world

    def __missing__(self, entity: int) -> Record:
        row = self._world._rows.find(entity)
        if row < 0:
            self._forget(entity)
            raise self._world._rows.missing(entity)
        return self._world._wake(row)

    def __contains__(self, entity: object) -> bool:
        return self._world._rows.find(entity) >= 0

    def __iter__(self) -> Iterator[int]:
        return iter(self._world)

    def get(self, entity: int, default: Any = None) -> Any:
        return self[entity] if entity in self else default  # noqa: SIM401

    def __setitem__(self, entity: int, components: dict[type, Any]) -> None:  # esper.create_entity
        try:
            self._world.spawn(*components.values())
        except InvalidValueError:
            self._forget(entity)
            raise

    def __delitem__(self, entity: int) -> None:  # esper.delete_entity
        self._world.despawn(entity)

    def clear(self) -> None:  # esper.clear_database
        self._world.clear()
        esper._entity_count = self._world._context.state["_entity_count"]  # it would start again from 1

    def _forget(self, entity: int) -> None:
        """esper lists an entity under a type before it finds out whether it may."""
        for members in self._world._members.values():
            members.discard(entity)


class Members(defaultdict[type, set[int]]):
    """The entities that have each type of component."""

    def __init__(self, world: "Entities") -> None:
        super().__init__(set)
        self._world = world

    def get(self, kind: type, default: Any = None) -> Any:  # esper's queries
        self._world._wake_all((kind,))
        return super().get(kind, default)

    def __delitem__(self, kind: type) -> None:
        """Keep a set that has emptied: the world holds it too."""

    def clear(self) -> None:
        """Keep the sets. `esper.clear_database` goes on to despawn every entity, which empties them."""


class Doomed(set[int]):
    """The entities whose deletion esper has deferred. One that is already gone would make `process` raise."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def add(self, entity: int) -> None:
        if self._records.get(entity) is not None:
            super().add(entity)

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(super().__iter__()))  # a copy, since each despawn takes its entity out


class Context:
    """Makes a world esper's current one.

    esper's registry knows the world only between `enter` and `leave`, so it never keeps a dropped one alive.
    """

    def __init__(self, world: "Entities") -> None:
        self.records = Records(world)
        self.members = Members(world)
        self.doomed = Doomed(self.records)
        self.query_cache: dict[Any, Any] = {}
        self.state: dict[str, Any] = {
            "_entity_count": iter(lambda: world._rows.next_entity, None),
            "_entities": self.records,
            "_components": self.members,
            "_dead_entities": self.doomed,
            "_get_component_cache": self.query_cache,  # keyed by types,
            "_get_components_cache": self.query_cache,  # and by tuples of them
            "_processors": [],
            "_processors_dict": {},
            "process_times": {},
            "event_registry": {},
        }
        if absent := self.state.keys() - vars(esper).keys():
            raise RuntimeError(f"esper {esper.__version__} is not supported: it has no {min(absent)}")
        self._name = f"isoecs-{next(_context_numbers)}"
        self._outer: list[str] = []

    def enter(self) -> None:
        self._outer.append(esper.current_world)
        esper.switch_world(self._name)
        if len(self._outer) == 1:
            vars(esper).update(self.state)

    def leave(self) -> None:
        esper.switch_world(self._outer.pop())
        if not self._outer:
            esper.delete_world(self._name)

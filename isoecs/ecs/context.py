"""A world's esper context. This is the only module that knows how esper stores things.

esper keeps a dict of entities, each a dict of components, and a set of entities for each type. It has no
hooks, so a world gives it stand-ins for those containers, which pass on what esper's functions do to them.
"""

import itertools
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import esper

from isoecs.ecs.kinds import Makeup, check_alias

if TYPE_CHECKING:
    from isoecs.ecs.entities import Entities

_context_numbers = itertools.count(1)
_NO_DEFAULT: Any = object()


class Record(dict[type, Any]):
    """One entity's components, by type."""

    __slots__ = ("entity", "makeup", "world")
    entity: int
    makeup: Makeup
    world: "Entities"

    def __setitem__(self, kind: type, component: Any) -> None:  # esper.add_component
        if kind is not type(component):
            check_alias(self.entity, kind, component)
        self.world._put(self, kind, component)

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
            raise self._world._rows.missing(entity)
        return self._world._wake(row)

    def __contains__(self, entity: object) -> bool:
        return self._world._rows.find(entity) >= 0

    def __iter__(self) -> Iterator[int]:
        return iter(self._world)

    def get(self, entity: int, default: Any = None) -> Any:
        return self[entity] if entity in self else default  # noqa: SIM401

    def __setitem__(self, entity: int, components: dict[type, Any]) -> None:  # esper.create_entity
        self._world.spawn(*components.values())

    def __delitem__(self, entity: int) -> None:  # esper.delete_entity
        self._world.despawn(entity)

    def clear(self) -> None:  # esper.clear_database
        self._world.clear()
        esper._entity_count = self._world._context.state["_entity_count"]  # it would start again from 1


class Members:
    """The entities that have one type of component. A query knows them, so what esper reports is not needed."""

    def __init__(self, entities: Collection[int] = ()) -> None:
        self._entities = entities

    def __iter__(self) -> Iterator[int]:
        return iter(self._entities)

    def __len__(self) -> int:
        return len(self._entities)

    def add(self, entity: int) -> None: ...
    def discard(self, entity: int) -> None: ...


class MembersByKind:
    """esper reads through `get`. It indexes only to report a change, which the records hear of too."""

    def __init__(self, world: "Entities") -> None:
        self._world = world

    def get(self, kind: type) -> Members:
        return Members(self._world._query((kind,)).places)

    def __contains__(self, kind: type) -> bool:
        return True

    def __getitem__(self, kind: type) -> Members:
        return Members()

    def __delitem__(self, kind: type) -> None: ...
    def clear(self) -> None: ...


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
        self.doomed = Doomed(self.records)
        self.query_cache: dict[Any, Any] = {}
        self.state: dict[str, Any] = {
            "_entity_count": iter(lambda: world._rows.next_entity, None),
            "_entities": self.records,
            "_components": MembersByKind(world),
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

"""Prefabs: sets of components, checked once and then stamped out."""

import copy
import dataclasses
import enum
import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from isoecs import components as built_in
from isoecs.components import Animation, Prefab, Sprite, Transform
from isoecs.ecs import Component, World
from isoecs.errors import InvalidValueError, unknown
from isoecs.mods.documents import KeyPath, ListEdit, Table
from isoecs.mods.merging import as_list
from isoecs.mods.records import record_of
from isoecs.mods.shapes import Reading, Schema, Shape

Parts = dict[type, Table]
"""Each component of a prefab, with the arguments that make it."""

_ORIGIN = {"x": 0, "y": 0}


def built_in_components() -> dict[str, type]:
    exported = vars(built_in)
    return {
        name: cls for name, cls in exported.items() if isinstance(cls, type) and issubclass(cls, Component)
    }


class Template:
    """A prefab, ready to spawn."""

    def __init__(self, full_id: str, parts: Parts) -> None:
        self.id, self.parts = full_id, parts

    def __contains__(self, kind: object) -> bool:
        return kind in self.parts

    def __repr__(self) -> str:
        return f"<prefab {self.id}: {', '.join(kind.__name__ for kind in self.parts)}>"

    def get(self, kind: type[Any]) -> Any:
        """A new component as the prefab has it, or None if it has none of that type."""
        return self._makers[kind]() if kind in self.parts else None

    def make(self, given: Iterable[object] = ()) -> list[object]:
        """New components for one entity, with `given` in the place of those of the same types."""
        made = list(given)
        replaced = set(map(type, made))
        return [make() for kind, make in self._makers.items() if kind not in replaced] + made

    def changed(self, kind: type, changes: Mapping[str, Any]) -> object:
        """A new component with some fields other than the prefab's."""
        record = record_of(kind)
        for name in changes.keys() - record.defaults.keys():
            raise InvalidValueError(f"{kind.__name__}: {unknown('field', name, record.defaults)}")
        values = copy.deepcopy(self.parts.get(kind, _ORIGIN if kind is Transform else {})) | dict(changes)
        for name in set(record.required) - values.keys():
            raise InvalidValueError(f'{kind.__name__}: the field "{name}" is missing')
        return kind(**values)

    def bring_up_to_date(self, world: World, entity: int, old: "Template") -> None:
        """Apply what differs from `old` to a living entity, but not to fields that play has changed."""
        for kind in old.parts.keys() - self.parts.keys() - {Transform}:
            world.try_remove(entity, kind)
        for kind in self.parts:
            current = world.try_get(entity, kind)
            if current is None and kind not in old:
                world.add(entity, self.get(kind))
            elif current is not None and kind in old and old.parts[kind] != self.parts[kind]:
                before, after = old.get(kind), self.get(kind)
                names = old.parts[kind].keys() | self.parts[kind].keys()
                new = {n: getattr(after, n) for n in names if getattr(current, n) == getattr(before, n)}
                try:
                    for name, value in new.items():
                        setattr(current, name, value)
                except AttributeError:  # it is frozen
                    fields = {name: getattr(current, name) for name in record_of(kind).defaults}
                    world.add(entity, kind(**fields | new))

    @functools.cached_property
    def _makers(self) -> dict[type, Callable[[], Any]]:
        return {
            kind: _maker(kind, values) for kind, values in (self.parts | {Prefab: {"id": self.id}}).items()
        }


def _maker(kind: type, values: Table) -> Callable[[], Any]:
    if issubclass(kind, Component):
        return kind(**values).__copy__
    mutable = {name: value for name, value in values.items() if not _is_immutable(value)}
    if not mutable:
        return functools.partial(kind, **values)
    copiers = {
        name: value.copy if _is_shallow(value) else functools.partial(copy.deepcopy, value)
        for name, value in mutable.items()
    }
    return lambda: kind(**values | {name: copier() for name, copier in copiers.items()})


def _is_shallow(value: Any) -> bool:
    entries = value.values() if isinstance(value, dict) else value
    return isinstance(value, list | set | dict) and all(map(_is_immutable, entries))


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_immutable, value))
    if dataclasses.is_dataclass(value) and value.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return all(_is_immutable(getattr(value, each.name)) for each in dataclasses.fields(value))
    return value is None or isinstance(value, str | int | float | enum.Enum)


class Components(Shape):
    """A table of components by name."""

    def __init__(self, classes: Mapping[str, type]) -> None:
        self._classes = {name: cls for name, cls in classes.items() if cls is not Prefab}

    def tidy(self, table: Table) -> Table:
        """Spell out short forms: true adds a component, false takes it away, a value is its first field."""
        if all(isinstance(value, dict) or name not in self._classes for name, value in table.items()):
            return table
        tidied = dict(table)
        for name, value in table.items():
            if name not in self._classes or isinstance(value, dict):
                continue
            if value is False:
                tidied["unset"] = [*as_list(tidied.get("unset")), name]
                del tidied[name]
            elif value is True:
                tidied[name] = {}
            elif first := next(iter(record_of(self._classes[name]).defaults), None):
                tidied[name] = {first: value}
        return tidied

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Parts:
        parts = {}
        for name, table in value.items():
            where, kind = (*path, name), self._classes.get(name)
            if kind is None:
                reading.fail(where, self._unknown(name))
            elif not isinstance(table, dict | ListEdit):
                reading.fail(where, "it has no fields, so write true or {}")
            else:
                faults, table = len(reading.faults), table if isinstance(table, dict) else table.changes
                parts[kind] = record_of(kind).values(
                    _ORIGIN | table if kind is Transform else table, reading, where
                )
                is_whole = len(reading.faults) == faults and not reading.is_partial
                if is_whole and hasattr(kind, "__post_init__"):
                    reading.attempt(where, functools.partial(kind, **copy.deepcopy(parts[kind])))
        if parts.get(Sprite, {}).get("image") == "" and Animation not in parts and not reading.is_partial:
            reading.fail((*path, "Sprite", "image"), "it may be empty only beside an Animation")
        return parts

    def schema(self, named: Schema) -> Schema:
        properties = {}
        for name, kind in self._classes.items():
            record = record_of(kind)
            first = [shape.schema(named) for shape in record.fields.values()][:1]
            short = [{"allOf": [{"not": {"type": "object"}}, each]} for each in first]
            properties[name] = {"anyOf": [record.schema(named), {"type": "boolean"}, *short]}
        return {"type": "object", "properties": properties | {"unset": {}}, "additionalProperties": False}

    def _unknown(self, name: str) -> str:
        message = unknown("component", name, [*self._classes, "extends", "abstract"])
        advice = "" if message.endswith("?)") else "; a game declares its own with app.content.component"
        return message + advice

"""Copying entities out of a world, and putting them back under the ids that they had."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.component import Component
from isoecs.ecs.table import Table
from isoecs.ecs.world import World


@dataclass
class Part:
    """Components of one type, as `columns` or as `objects`, for `entities` in ascending order."""

    kind: type
    entities: Array
    serials: Array | None = None
    """The order in which they were attached, for a type that has a table."""
    columns: dict[str, Array] = field(default_factory=dict)
    values: dict[str, list[Any]] = field(default_factory=dict)
    """What the codes stand for, in those columns that hold codes."""
    objects: list[Any] | None = None


class Numbering(NamedTuple):
    next_entity: int
    last_serial: int
    rows: Array
    """Those of the living entities, oldest first, and then the free ones in the order of their use."""


def living(world: World) -> Array:
    return np.sort(world.entity_of_row)[world.capacity - len(world) :]


def numbering(world: World) -> Numbering:
    rows = world._rows
    order = np.concatenate([world.rows(living(world)), rows._free[: rows.free_count][::-1]])
    last_serial = max((table._last_serial for table in world._tables.values()), default=0)
    return Numbering(rows.next_entity, last_serial, order)


def take(world: World) -> list[Part]:
    """Every component. Columns are copied; plain objects are the world's own."""
    parts = [_copied(world, table) for table in world._tables.values() if len(table)]
    plain: dict[type, dict[int, Any]] = {}
    for entity, record in sorted(world._records.items()):
        for kind, component in record.items():
            if kind not in world._tables:
                plain.setdefault(kind, {})[entity] = component
    for kind, objects in plain.items():
        parts.append(Part(kind, np.array(list(objects), np.int64), objects=list(objects.values())))
    return parts


def renumber(world: World, numbers: Numbering) -> None:
    """Have an empty world give out ids and rows as another did. Systems that go by row then do the same."""
    rows, count = world._rows, len(numbers.rows)
    world._make_room(count)
    rows._free[:] = np.concatenate([numbers.rows, np.arange(count, rows.capacity)])[::-1]
    rows.next_entity = numbers.next_entity
    if rows.next_entity > rows._id_limit:
        rows._reserve_ids(0)
    for table in world._tables.values():
        table._last_serial = max(table._last_serial, numbers.last_serial)


def put(world: World, entities: Array, parts: Iterable[Part]) -> None:
    """Bring back entities whose ids were issued and are not in use. Their values are taken on trust."""
    world._make_room(len(entities))
    world._admit_dormant(entities)
    # Columns come first, since an entity that has been given an object no longer looks for more of them.
    for part in sorted(parts, key=lambda part: part.objects is not None):
        own = world.rows(part.entities)
        if part.objects is None:
            table = world.table(part.kind)
            codes = {
                name: np.array([table.code(name, value) for value in values], np.int32)[part.columns[name]]
                for name, values in part.values.items()
            }
            table.attach_many(own, part.columns | codes)
        else:
            for entity, component in zip(part.entities.tolist(), part.objects, strict=True):
                world._put(world._records[entity], part.kind, component)
        if part.serials is not None and part.kind in world._tables:
            table = world._tables[part.kind]
            table.serial[own] = part.serials
            table._last_serial = int(part.serials.max(initial=table._last_serial))


def handles(world: World) -> list[tuple[int, Component]]:
    """The objects that stand for rows of tables, each with its entity."""
    return [
        (entity, record[kind])
        for entity, record in world._records.items()
        for kind, _ in record.makeup.tables
    ]


def rebind(world: World, held: Iterable[tuple[int, Component]]) -> None:
    """Have the `handles` of entities that were despawned, and then `put` back, stand for them again."""
    for entity, handle in held:
        handle._table, handle._row, handle._values = world.table(type(handle)), world.row(entity), None
        world._swap(world._records[entity], type(handle), handle)


def _copied(world: World, table: Table) -> Part:
    rows = np.flatnonzero(table.present)
    rows = rows[world.entity_of_row[rows].argsort()]
    part = Part(table.kind, world.entity_of_row[rows], table.serial[rows])
    for name, column in table.columns.items():
        part.columns[name] = column[rows]
        if name in table._coded:
            used = np.flatnonzero(np.bincount(part.columns[name]))
            part.columns[name] = used.searchsorted(part.columns[name]).astype(np.int32)
            part.values[name] = [table.values(name)[code] for code in used.tolist()]
    return part

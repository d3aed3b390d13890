"""From a world's components to a save's blocks, and back."""

import copy
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Attached, Prefab
from isoecs.ecs import Component
from isoecs.ecs.fields import Coded, Field, Number
from isoecs.ecs.snapshot import Part
from isoecs.errors import InvalidValueError, IsoecsError
from isoecs.saves.aside import NO_HINT, Unpacker, put_back
from isoecs.saves.classes import Classes, short_name
from isoecs.saves.errors import DamagedSaveError, MissingModError, SaveError
from isoecs.saves.model import Block, Item, Stage
from isoecs.saves.values import Packed, Packer, UnsaveableError

NO_ENTITIES = np.zeros(0, np.int64)
_LONGEST_PATH = 120


@dataclass
class Aside:
    """What the running level has of missing mods."""

    entities: Array = field(default_factory=NO_ENTITIES.copy)
    blocks: list[Block] = field(default_factory=list)
    """All of those entities' components, and some of others'."""
    items: list[Item] = field(default_factory=list)

    def of(self, entities: Array) -> "Aside":
        blocks, chosen = blocks_of(self.blocks, entities), set(entities.tolist())
        items = [item for item in self.items if item.entity in chosen]
        return Aside(np.intersect1d(self.entities, entities), blocks, items)

    def __add__(self, other: "Aside") -> "Aside":
        return Aside(
            np.union1d(self.entities, other.entities), self.blocks + other.blocks, self.items + other.items
        )


def blocks_of(blocks: Iterable[Block], entities: Array) -> list[Block]:
    chosen = (block.only(np.isin(block.entities, entities)) for block in blocks)
    return [block for block in chosen if len(block.entities)]


def with_attached(entities: Array, blocks: Iterable[Block]) -> Array:
    """These entities, and all that is Attached to them at any remove."""
    children = defaultdict(list)
    for block in blocks:
        if block.kind == Attached.__name__:
            for child, parent in zip(block.entities.tolist(), block.field("parent"), strict=True):
                children[parent].append(child)
    family = entities.tolist()
    for parent in family:
        family += children.pop(parent, [])
    return np.unique(np.array(family, np.int64))


def pack_value(packer: Packer, value: Any, where: str) -> Packed:
    try:
        return packer.pack(value)
    except UnsaveableError as error:
        raise SaveError(f"{where}{error.path[:_LONGEST_PATH]}: {error}") from None


def pack_part(part: Part, classes: Classes, packer: Packer) -> Block:
    block = Block(classes.name(part.kind), part.entities, part.serials, part.columns)
    label = part.kind.__name__
    if part.objects is not None:
        pairs = zip(part.entities.tolist(), part.objects, strict=True)
        block.objects = [pack_value(packer, each, f"entity {entity}: {label}") for entity, each in pairs]
        return block
    fields: dict[str, Field] = vars(part.kind)["_fields"]
    for name, column in part.columns.items():
        if name not in part.values:
            _numbers(fields[name], column, part.entities)  # so that nothing is written that would not load
            continue
        holders = np.empty(len(part.values[name]), np.int64)
        holders[column] = part.entities
        block.values[name] = [
            pack_value(packer, value, f"entity {entity}: {label}.{name}")
            for entity, value in zip(holders.tolist(), part.values[name], strict=True)
        ]
    return block


def rejoin(entities: Array, blocks: list[Block], aside: Aside) -> tuple[Array, list[Block], list[Item]]:
    """Add what was set aside, but for what was part of an entity that has since gone."""
    if not (aside.blocks or aside.items):
        return entities, blocks, []
    entities, items = np.union1d(entities, aside.entities), aside.of(entities).items
    own = list(blocks)
    for block in blocks_of(aside.blocks, entities):
        replaced = np.concatenate([NO_ENTITIES, *(each.entities for each in own if each.kind == block.kind)])
        blocks = [*blocks, block.only(~np.isin(block.entities, replaced))]
    holders: dict[tuple[int, str], Packed] = {}
    wanted, joined = defaultdict(list), []
    for item in items:
        wanted[item.holder].append(item.entity)
    for block in blocks:
        lacking = np.isin(block.entities, wanted[block.kind])
        opened = copy.copy(block.only(lacking).as_objects())
        opened.objects = [copy.deepcopy(each) for each in opened.objects or ()]  # rows may share a value
        holders |= {
            (e, block.kind): each for e, each in zip(opened.entities.tolist(), opened.objects, strict=True)
        }
        joined += [each for each in (block.only(~lacking), opened) if len(each.entities)]
    return entities, joined, put_back(items, lambda item: holders.get((item.entity, item.holder)))


def unpack_entities(stage: Stage, unpacker: Unpacker) -> tuple[Array, list[Part], Aside]:
    """Check everything, so that putting the result into a world cannot fail."""
    for block in stage.blocks:
        _check_block(block, stage.entities)
    absent = _absent_entities(stage.blocks, unpacker)
    aside = Aside(absent, blocks_of(stage.blocks, absent))
    entities = stage.entities[~np.isin(stage.entities, absent)]
    parts, first_item = [], len(unpacker.items)
    for block in blocks_of(stage.blocks, entities) if len(absent) else stage.blocks:
        try:
            kind = unpacker.find(block.kind)
        except MissingModError as missing:
            unpacker.missed.add(missing.mod)
            aside.blocks.append(block)
            continue
        if block.objects is None and issubclass(kind, Component):
            part, is_whole = _unpack_columns(block, kind, unpacker)
            parts.append(part)
            block = block.only(~is_whole)
        parts.append(_unpack_objects(block.as_objects(), kind, unpacker, aside))
    aside.items = stage.waiting + unpacker.items[first_item:]
    parts = [part for part in parts if len(part.entities)]
    for kind in {part.kind for part in parts}:
        holders = np.sort(np.concatenate([part.entities for part in parts if part.kind is kind]))
        if len(twice := holders[1:][holders[1:] == holders[:-1]]):
            raise SaveError(f"entity {twice[0]} has more than one {kind.__name__}")
    return entities, parts, aside


def _check_block(block: Block, entities: Array) -> None:
    lengths = {
        len(each) for each in (block.serials, block.objects, *block.columns.values()) if each is not None
    }
    is_sound = (
        block.entities.dtype == np.int64 and block.entities.ndim == 1 and lengths <= {len(block.entities)}
    )
    for name, values in block.values.items():
        codes = block.columns[name]
        is_sound &= (
            codes.dtype.kind == "i" and codes.ndim == 1 and bool(((codes >= 0) & (codes < len(values))).all())
        )
    if not (is_sound and np.isin(block.entities, entities).all()):
        raise DamagedSaveError(f"its {short_name(block.kind)} components are damaged")


def _absent_entities(blocks: list[Block], unpacker: Unpacker) -> Array:
    absent = []
    for block in blocks:
        if unpacker.absent and block.kind == Prefab.__name__:
            for entity, prefab in zip(block.entities.tolist(), block.field("id"), strict=True):
                if mod := unpacker.absent("prefab", prefab):
                    unpacker.missed.add(mod)
                    absent.append(entity)
    return with_attached(np.array(absent), blocks) if absent else NO_ENTITIES


def _unpack_columns(block: Block, kind: type[Component], unpacker: Unpacker) -> tuple[Part, Array]:
    """The rows that can be taken in bulk, and a mask of which they are."""
    is_whole = np.ones(len(block.entities), bool)
    decoded: dict[str, dict[int, Any]] = {}
    is_as_saved = block.columns.keys() == kind._fields.keys() and all(
        isinstance(each, Coded) == (name in block.values)
        and (block.columns[name].dtype, block.columns[name].shape[1:]) == (np.dtype(each.dtype), each.shape)
        for name, each in kind._fields.items()
    )
    if not is_as_saved:
        return Part(kind, NO_ENTITIES), ~is_whole
    for name, nodes in block.values.items():
        hint, decoded[name] = unpacker.hints(kind).get(name, NO_HINT), {}
        for code in np.flatnonzero(np.bincount(block.columns[name])).tolist():
            try:
                decoded[name][code] = kind._fields[name].check(unpacker.whole(nodes[code], hint))
            except IsoecsError:  # one at a time, it is set aside or reported with its entity
                continue
        is_whole &= np.isin(block.columns[name], list(decoded[name]))
    block = block.only(is_whole)
    part = Part(kind, block.entities, block.serials)
    for name, column in block.columns.items():
        if name in decoded:
            part.values[name] = list(decoded[name].values())
            part.columns[name] = np.searchsorted(list(decoded[name]), column)
        else:
            part.columns[name] = _numbers(kind._fields[name], column, block.entities)
    return part, is_whole


def _unpack_objects(block: Block, kind: type, unpacker: Unpacker, aside: Aside) -> Part:
    objects, is_here = [], np.ones(len(block.entities), bool)
    for at, (entity, node) in enumerate(zip(block.entities.tolist(), block.objects or (), strict=True)):
        try:
            objects.append(unpacker.most(node, entity, block.kind))
        except MissingModError as missing:
            unpacker.missed.add(missing.mod)
            is_here[at] = False
        except IsoecsError as error:
            raise SaveError(f"entity {entity}: {error}") from None
    if not is_here.all():
        aside.blocks.append(block.only(~is_here))
    serials = None if block.serials is None else block.serials[is_here]
    return Part(kind, block.entities[is_here], serials, objects=objects)


def _numbers(declared: Field, column: Array, entities: Array) -> Array:
    """Kernels trust the columns, so a number outside its field's range is brought to the nearer end of it."""
    if not isinstance(declared, Number) or not len(column) or declared.check_each(column) is not None:
        return column
    low, high = declared.low, declared.high
    column = column.clip(*((np.ceil(low), np.floor(high)) if declared.type is int else (low, high)))
    is_given = ~np.isnan(column).reshape(len(column), -1).all(axis=1) | (not declared.optional)
    if is_given.any() and declared.check_each(column[is_given]) is None:
        for entity, value in zip(entities[is_given].tolist(), column[is_given].tolist(), strict=True):
            try:
                declared.check(value)
            except InvalidValueError as error:
                raise SaveError(f"entity {entity}: {error}") from None
    return column.astype(declared.dtype)

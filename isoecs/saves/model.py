"""What the body of a save holds. Nothing here needs the game's classes, or its mods, to be present."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from isoecs.arrays import Array
from isoecs.ecs import ENTITY_LIMIT
from isoecs.saves.errors import DamagedSaveError
from isoecs.saves.values import Packed

_LARGEST_ID = 2**30


class Block(Struct, omit_defaults=True):
    """Components of one type, in `columns` or as `objects`. A stage may have several blocks of a type."""

    kind: str
    entities: np.ndarray
    serials: np.ndarray | None = None
    columns: dict[str, np.ndarray] = {}
    values: dict[str, list[Packed]] = {}
    """What the codes stand for, in those columns that hold codes."""
    objects: list[Packed] | None = None

    def only(self, chosen: Array) -> "Block":
        """The part for which a mask is true."""
        if chosen.all():
            return self
        return replace(
            self,
            entities=self.entities[chosen],
            serials=None if self.serials is None else self.serials[chosen],
            columns={name: column[chosen] for name, column in self.columns.items()},
            objects=self.objects and [self.objects[at] for at in np.flatnonzero(chosen).tolist()],
        )

    def as_objects(self) -> "Block":
        if self.objects is not None:
            return self
        fields = {name: self.field(name) for name in self.columns}
        objects = [
            {"$": self.kind, "v": {name: values[at] for name, values in fields.items()}}
            for at in range(len(self.entities))
        ]
        return Block(self.kind, self.entities, self.serials, objects=objects)

    def field(self, name: str) -> list[Packed]:
        """One field of each component."""
        if self.objects is not None:
            return [each["v"][name] for each in self.objects]
        column = self.columns[name].tolist()
        if name in self.values:
            return [self.values[name][code] for code in column]
        if self.columns[name].ndim == 1:
            return [None if math.isnan(value) else value for value in column]
        return [None if math.isnan(row[0]) else {"$": "!tuple", "v": row} for row in column]


class Item(Struct):
    """A value that was taken out of a component, or out of kept state if `entity` is 0."""

    entity: int
    holder: str
    path: list[Packed]
    """The fields, indices and keys that lead to it."""
    place: Literal["item", "slot", "entry", "field"]
    value: Packed
    stand_in: Packed = None


class SavedLayer(Struct, omit_defaults=True):
    """A whole layer, or with a `source` in the stage's map only how it differs from that."""

    settings: Packed
    tiles: list[Packed]
    """A number is a global id in the map's tilesets."""
    kinds: np.ndarray
    """Indices into `tiles`: for every cell, or for each of `places`."""
    places: np.ndarray | None = None
    """N x 2: where the pictures are, or which cells of a map's layer were changed."""
    heights: np.ndarray | None = None
    source: str | None = None


class SavedMap(Struct):
    root: Literal["id", "content", "script", "working", "absolute"]
    """Whether `name` is the id of a mod's map, or else the folder that it is a path from."""
    name: str
    overrides: Packed
    visible: dict[str, bool]
    """For every layer and group that the map had."""


class Stage(Struct):
    """One level."""

    entities: np.ndarray
    blocks: list[Block]
    waiting: list[Item]
    """What came back from a missing mod, and found its place taken."""
    grid: Packed
    map: SavedMap | None
    layers: list[SavedLayer]
    features: dict[str, Any]


class Game(Struct):
    level: str
    stages: dict[str, Stage]
    time: float
    ticks: int
    random: Packed
    next_entity: int
    last_serial: int
    rows: np.ndarray
    sound: dict[str, Any]
    kept: dict[str, Packed]
    waiting: list[Item]
    owners: dict[str, str]
    """The mod of each name that does not itself say whose it is."""

    def check(self) -> None:
        """Every id must have been issued and be in one level only, and `rows` must have each row once."""
        ids, rows = np.sort(np.concatenate([stage.entities for stage in self.stages.values()])), self.rows
        if not (
            0 < self.next_entity <= _LARGEST_ID
            and all(0 <= number < 2**62 for number in (self.last_serial, self.time, self.ticks))
            and ids.dtype == rows.dtype == np.int64
            and (np.diff(ids, prepend=0, append=self.next_entity) > 0).all()
            and len(rows) <= ENTITY_LIMIT
            and np.array_equal(np.sort(rows), np.arange(len(rows)))
        ):
            raise DamagedSaveError("its entities' ids, or its clock, are damaged")

    def blocks(self) -> Iterator[Block]:
        return (block for stage in self.stages.values() for block in stage.blocks)

    def convert(self, change: Callable[[Any], Any]) -> None:
        """Pass through a function every value that is the game's own to define."""
        self.kept = {name: change(value) for name, value in self.kept.items()}
        for block in self.blocks():
            block.objects = block.objects and list(map(change, block.objects))
            block.values = {name: list(map(change, values)) for name, values in block.values.items()}
        for item in [*self.waiting, *(item for stage in self.stages.values() for item in stage.waiting)]:
            item.value = change(item.value)
        for layer in (layer for stage in self.stages.values() for layer in stage.layers):
            layer.tiles = list(map(change, layer.tiles))

"""The kinds of definition that TOML may hold: the engine's own, and those that a game declares."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from isoecs.animation import AnimationSet, ParticleKind
from isoecs.ecs import Range
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.gui import Theme
from isoecs.input import controls
from isoecs.mods.documents import VERBS, KeyPath, Table
from isoecs.mods.prefabs import Components, Template
from isoecs.mods.records import record_of, shape_of
from isoecs.mods.refs import Ref
from isoecs.mods.shapes import Checked, Dictionary, Many, Reading, Schema, Shape, Text
from isoecs.mods.strings import Language, flattened
from isoecs.render.materials import Material, Materials
from isoecs.sound.voice import LOUDEST, PITCHES

DIRECTIONS = ("extends", "abstract")
"""Keys of a definition that are not fields."""
_RESERVED = (*VERBS, "image", "audio", "model", "string", "file")

_Place = Annotated[tuple[float, float], Range(-COORDINATE_LIMIT, COORDINATE_LIMIT)]


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    shape: Shape
    finish: Callable[[str, Any], Any] = lambda full_id, value: value
    tidy: Callable[[Table], Table] = lambda table: table
    """Puts one file's table in the form in which tables are merged."""
    named_field: str | None = None
    """A field that, if it is left out, is the definition's own name."""
    has_id: bool = False
    """Whether its field `id` is filled in."""
    is_shared: bool = False
    """Its names have no `mod:`, and every mention adds to the same table."""
    built_in: Mapping[str, Table] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Effect:
    """A sound: one of its files, taken at random, played at a volume and a pitch."""

    files: tuple[Annotated[str, Ref("audio")], ...]
    volume: Annotated[float, Range(0, LOUDEST)] = 1
    pitch: Annotated[float, Range(*PITCHES)] = 1
    vary: Annotated[float, Range(0, 1)] = 0

    def __post_init__(self) -> None:
        if not (self.files and all(self.files)):
            raise ValueError("it needs the name of a sound file")


@dataclass(frozen=True, kw_only=True)
class ObjectPatch:
    """Changes to the objects that have this name or id. `position` is in cells."""

    prefab: Annotated[str, Ref("prefab")] | None = None
    position: _Place | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    removed: bool = False


@dataclass(frozen=True, kw_only=True)
class NewObject:
    """A point to add to the map. `position` is in cells."""

    position: _Place
    prefab: Annotated[str, Ref("prefab")] = ""
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class MapPatch:
    """Changes to a Tiled map."""

    objects: dict[str, ObjectPatch] = field(default_factory=dict)
    add: dict[str, NewObject] = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)


class _ThemeShape(Shape):
    """A theme's tables change the default theme's skins, and do not start from empty ones."""

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        parts = Reading(reading.resolve, True, reading.faults, reading.warnings)
        changes = record_of(Theme).values(value, parts, path)
        faulty = {fault.path[len(path)] for fault in reading.faults}
        for name in changes.keys() - faulty:
            try:
                Theme().replace(**{name: changes[name]})
            except ValueError as error:
                reading.fail((*path, name), str(error).removeprefix("theme: ").removeprefix(f"[{name}]: "))
        return None if reading.faults else Theme().replace(**changes)

    def schema(self, named: Schema) -> Schema:
        return record_of(Theme).schema(named)


def _control(name: str) -> str:
    controls.chords(name)
    return name


def engine_kinds() -> dict[str, Kind]:
    """Those that depend on nothing that a game declares, and so are read as the app is made."""
    materials = Materials()
    usual = {name: dataclasses.asdict(materials[name]) for name in materials}
    usual = {name: {key: row[key] for key in row if row[key] is not None} for name, row in usual.items()}
    kinds = [
        Kind("material", record_of(Material), built_in=usual),
        Kind("animation", record_of(AnimationSet), named_field="sheet"),
        Kind("particle", record_of(ParticleKind)),
        Kind("sound", record_of(Effect), named_field="files"),
        Kind("theme", _ThemeShape(), built_in={"default": {}}),
        Kind("keys", Dictionary(Text(), Many(Checked(Text(), _control), tuple)), is_shared=True),
        Kind("strings", Language(), tidy=flattened, is_shared=True),
    ]
    return {kind.name: kind for kind in kinds}


def component_kinds(components: Mapping[str, type]) -> dict[str, Kind]:
    shape = Components(components)
    return {"prefab": Kind("prefab", shape, Template, shape.tidy), "map": Kind("map", shape_of(MapPatch))}


def game_kind(name: str, schema: type, taken: Mapping[str, Kind]) -> Kind:
    if not isinstance(name, str) or not name.isidentifier():
        raise InvalidValueError(f'a kind\'s name is one word, such as "item", not {name!r}')
    if name in taken or name in _RESERVED:
        raise InvalidValueError(f'"{name}" is taken, and cannot name a new kind')
    record = record_of(schema)
    for key in record.defaults.keys() & {*DIRECTIONS, "unset"}:
        raise InvalidValueError(f'{schema.__name__}: "{key}" has a meaning in TOML, and cannot name a field')
    return Kind(name, record, has_id="id" in record.defaults)

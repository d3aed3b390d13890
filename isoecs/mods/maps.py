"""Maps as content: patched, and peopled with prefabs."""

import contextlib
import difflib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from isoecs.assets.files import parse_toml
from isoecs.components import Animation, Prefab, Sprite, Transform
from isoecs.errors import InvalidValueError, NotFoundError
from isoecs.maps import Level, MapObject
from isoecs.maps.model import LayerData, ObjectData
from isoecs.maps.nesting import Nested, flattened
from isoecs.maps.properties import merged
from isoecs.maps.tiles import Tiles
from isoecs.mods.build import Build
from isoecs.mods.documents import KeyPath, Layer, Source, Table, dotted, marked
from isoecs.mods.kinds import MapPatch, ObjectPatch
from isoecs.mods.map_files import MapFiles
from isoecs.mods.merging import author, leaves
from isoecs.mods.packages import Mod
from isoecs.mods.prefabs import Template
from isoecs.mods.records import record_of
from isoecs.mods.shapes import Reading, Shape

ADDED_LAYER = "Added by mods"
_FIRST_ADDED_ID = 2**27


class Placement(NamedTuple):
    """What a map's object spawns."""

    prefab: str
    position: tuple[float, float, float]
    changes: dict[type, Table]

    def transform(self, template: Template) -> object:
        own = template.get(Transform) or Transform(0, 0)
        x, y, z = self.position
        place = {"x": x + own.x, "y": y + own.y, "z": z + own.z} | self.changes.get(Transform, {})
        return template.changed(Transform, place)

    def components(self, template: Template, where: str, object_id: int) -> list[object]:
        changed = [
            self.transform(template) if kind is Transform else template.changed(kind, self.changes[kind])
            for kind in dict.fromkeys([*self.changes, Transform])
        ]
        return template.make([*changed, Prefab(template.id, where, object_id)])


class MapReading:
    """One map on its way in. Its problems are noted in the build's."""

    def __init__(self, build: Build, name: str | Path, components: dict[str, type]) -> None:
        self.build, self._components = build, components
        self.id = build.map_id(name)
        self.mod: Mod = build.mods[0]
        self.patch = MapPatch()
        if self.id is None:
            self.path, label = Path(name).resolve(), str(name)
        else:
            file = build.media.file("map", self.id)
            self.mod, self.path, label = file.mod, file.path, file.label
            self.patch = build.values["map"].get(self.id, self.patch)
        self.source = Source(self.mod.id, label, self.path.parent)
        self.files = MapFiles(build, is_confined=self.id is not None or build.holds(self.path))
        self.placements: dict[int, Placement] = {}
        self._patchers: dict[int, KeyPath] = {}

    def edit(self, layers: list[Nested], tiles: Tiles) -> None:
        """Apply the patches, and leave to its prefab the picture of any tile object that has one."""
        tiles.data.properties = merged(tiles.data.properties, self.patch.properties)
        if self.patch.add:
            layers += flattened([LayerData(type="objectgroup", name=ADDED_LAYER)], tiles, {})
        for name, new in self.patch.add.items():
            # From its name, so as to be the same with any other mods.
            number = _FIRST_ADDED_ID + zlib.crc32(name.encode()) % _FIRST_ADDED_ID
            item = ObjectData(id=number, name=name, class_name=new.prefab, properties=dict(new.properties))
            item.x, item.y = _in_pixels(new.position, layers[-1], tiles)
            layers[-1].data.objects.append(item)
            self._patchers[number] = ("add", name)
        known = set()
        for nested in layers:
            known |= {key for item in nested.data.objects for key in (item.name, str(item.id))}
            nested.data.objects = [item for item in nested.data.objects if self._edit(item, nested, tiles)]
        for name in self.patch.objects.keys() - known:
            layer = self._patcher(("objects", name))
            message = self.build.problems.unknown("object", name, known)
            self.build.problems.add(layer.source.problem(layer.key(("objects",)), message, is_error=False))

    def survey(self, level: Level, *, is_thorough: bool = False) -> None:
        """Work out what each object spawns. `is_thorough` also points out what looks like a slip."""
        for index, item in enumerate(level.objects, 1):
            try:
                template = self._template(item.class_name)
            except NotFoundError as error:
                self._note(item, (), str(error))
                continue
            if template:
                x, y = item.position if item.shape in ("point", "tile") else item.center
                changes = self._changes(item, template, is_thorough)
                number = item.id if item.id and item.id not in self.placements else -index
                self.placements[number] = placement = Placement(template.id, (x, y, item.z), changes)
                try:
                    if Transform not in changes:  # else it has been checked
                        placement.transform(template)
                except InvalidValueError as error:
                    self._note(item, (), str(error))
            elif is_thorough and item.class_name:
                self._note_any_slip(item)

    def _edit(self, item: ObjectData, nested: Nested, tiles: Tiles) -> bool:
        for key in (item.name, str(item.id)):
            if (patch := self.patch.objects.get(key)) is not None:
                if patch.removed:
                    return False
                self._patchers[item.id] = ("objects", key)
                _apply(patch, item, nested, tiles)
        if item.tile:
            name = item.class_name or item.tile.data.class_name
            template = None
            with contextlib.suppress(NotFoundError):  # the survey reports it
                template = self._template(name)
            if template and (Sprite in template or Animation in template):
                item.class_name, item.properties = name, merged(item.tile.data.properties, item.properties)
                item.tile, item.gid, item.point = None, 0, True
        return True

    def _template(self, name: str) -> Template | None:
        """Raises if the name is that of an abstract prefab, or of several."""
        if not (name and (full_id := self.build.ledger.names["prefab"].find(name, self.mod))):
            return None
        self.build.resolve("prefab", full_id, self.mod)
        template: Template | None = self.build.values["prefab"].get(full_id)
        return template

    def _note_any_slip(self, item: MapObject) -> None:
        """An object's class need not be a prefab, but one that is nearly so was probably meant to be."""
        ledger, name = self.build.ledger, item.class_name
        names = ledger.names["prefab"]
        if not names.find(name, self.mod) and (":" in name or _near(name.lower(), names.suggestions(name))):
            self._note(item, (), f"it spawns nothing: {ledger.unknown(names, name)}", is_error=False)

    def _changes(self, item: MapObject, template: Template, is_thorough: bool) -> dict[type, Table]:
        reading = Reading(lambda kind, name: self.build.resolve(kind, name, self._writer(item)))
        changes: dict[type, Table] = {}
        for kind, name, value in self._fields(item, template, reading, is_thorough):
            record, path = record_of(kind), (kind.__name__,)
            value = marked(_as_toml(value, record.fields.get(name, Shape())), self.source)
            changes.setdefault(kind, {}).update(record.values({name: value}, reading, path, is_whole=False))
        for kind in () if reading.faults else changes:
            reading.attempt((), lambda kind=kind: template.changed(kind, changes[kind]))  # type: ignore[misc]
        for path, message, _ in reading.faults:  # type: ignore[assignment]
            self._note(item, path[:-1] if message.startswith("unknown field") else path, message)
        return changes

    def _fields(
        self, item: MapObject, template: Template, reading: Reading, is_thorough: bool
    ) -> Iterator[tuple[type, str, Any]]:
        """`Health.points`, a class property `Health` with a member `points`, or just `points`."""
        for key, value in item.properties.items():
            head, _, name = key.partition(".")
            if kind := self._components.get(head):
                if name:
                    yield kind, name, value
                elif isinstance(value, dict):
                    yield from ((kind, field, each) for field, each in value.items())
                else:
                    yield kind, next(iter(record_of(kind).defaults), ""), value
                continue
            kinds = [kind for kind in {Transform, *template.parts} if key in record_of(kind).defaults]
            if len(kinds) == 1:
                yield kinds[0], key, value
            elif kinds:
                choices = " or ".join(sorted(f"{kind.__name__}.{key}" for kind in kinds))
                reading.fail((key,), f"it could be {choices}; name the property so")
            elif name and head[:1].isupper():
                reading.fail((key,), self.build.problems.unknown("component", head, self._components))
            elif is_thorough:
                fields = [field for kind in template.parts for field in record_of(kind).defaults]
                if near := _near(key, fields):
                    self._note(item, (key,), f'it sets no field (did you mean "{near}"?)', is_error=False)

    def _writer(self, item: MapObject) -> Mod:
        path = self._patchers.get(item.id)
        return self.build.ledger.mods[self._patcher(path).source.mod] if path else self.mod

    def _patcher(self, path: KeyPath) -> Layer:
        assert self.id is not None
        return author(self.build.ledger.layers["map"][self.id], path)

    def _note(self, item: MapObject, path: KeyPath, message: str, *, is_error: bool = True) -> None:
        source, key = self.source, f"object {item.id}{f' ({item.name})' if item.name else ''}"
        if where := self._patchers.get(item.id):
            layer = self._patcher(where)
            if not path or any(str(path[-1]) in dotted(each) for each, _ in leaves(layer.table)):
                source, key = layer.source, layer.key(where)
        self.build.problems.add(
            source.problem(f"{key}: {dotted(path)}" if path else key, message, is_error=is_error)
        )


def _apply(patch: ObjectPatch, item: ObjectData, nested: Nested, tiles: Tiles) -> None:
    item.class_name = item.class_name if patch.prefab is None else patch.prefab
    properties = dict(item.properties)
    # Each goes last, to win over another way of writing its field.
    for key, value in patch.properties.items():
        old = properties.pop(key, None)
        properties[key] = old | value if isinstance(old, dict) and isinstance(value, dict) else value
    item.properties = properties
    if patch.position is not None:
        item.x, item.y = _in_pixels(patch.position, nested, tiles)


def _in_pixels(cell: tuple[float, float], nested: Nested, tiles: Tiles) -> tuple[float, float]:
    """Where Tiled would have an object of this layer that stands at a point of the world."""
    space, projection = tiles.space, tiles.space.grid.projection
    screen = np.subtract(projection.to_plane(*cell), np.add(space.origin, nested.shift(projection.rise)))
    zero, *units = (np.array(space.pixels_to_screen(*point)) for point in ((0, 0), (1, 0), (0, 1)))
    x, y = np.linalg.solve(np.column_stack([unit - zero for unit in units]), screen - zero).tolist()
    return x, y


def _as_toml(value: Any, shape: Shape) -> Any:
    """Tiled has few types, so anything else is written in a text property as it would be in TOML."""
    if isinstance(value, Path):
        return value.stem
    if isinstance(value, tuple):
        return "#" + bytes(value).hex()
    if isinstance(value, str) and not (shape.fits(value) and "," not in value):
        for text in (value, f"[{value}]"):
            try:
                if shape.fits(parsed := parse_toml(f"value = {text}")["value"]):
                    return parsed
            except ValueError:
                continue
    return value


def _near(name: str, known: list[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name, known[:2000], 1, 0.8)), None)

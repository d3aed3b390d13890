"""Reads a map, with its tilesets and templates, from any mix of XML and JSON files."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from isoecs.errors import ContentError
from isoecs.maps.cells import MAX_MAP_CELLS, from_base64, numbered, read_gids
from isoecs.maps.files import Blame, Files, blamed
from isoecs.maps.model import (
    Count,
    Described,
    ImageData,
    LayerData,
    MapData,
    ObjectData,
    Raw,
    TileData,
    TilesetData,
    checked,
    checked_parts,
    find_tile,
)
from isoecs.maps.properties import merged, parse_color, read_properties
from isoecs.maps.tmx import parse_xml

MAX_LAYERS = 4096

_SHAPES = {"point", "ellipse", "capsule", "polygon", "polyline"}
_FILLED_IN_LATER = {"layers", "objects", "tilesets", "tiles", "shapes", "tile", "numbered", "origin"}
Tilesets = dict[int, TilesetData]
Part = TypeVar("Part", bound=Described)


def read_map(path: Path, files: Files) -> MapData:
    with Blame(path):
        return _Reader(files).map(path)


class _Reader:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._tilesets: dict[Path, TilesetData] = {}
        self._templates: dict[Path, tuple[Raw, ObjectData]] = {}
        self._cells = 0
        self._layers = 0

    def map(self, path: Path) -> MapData:
        raw = self._document(path, "map")
        data = self._part(raw, MapData, path, path=path)
        for entry in _children(raw, "tilesets"):
            data.tilesets[_first_gid(entry)] = self._tileset_entry(entry, path)
        data.layers = [self._layer(layer, data) for layer in _children(raw, "layers")]
        return data

    def _document(self, path: Path, kind: str) -> Raw:
        content = self._files.read(path)
        opening = re.search(rb"[<{]", content[:4096])
        if not opening:
            raise ContentError(
                f"it is not a Tiled {kind}, in XML or JSON" if content else "the file is empty"
            )
        try:
            raw = parse_xml(content) if opening[0] == b"<" else checked(json.loads(content), Raw)
        except ContentError:
            raise
        except ValueError as error:
            raise ContentError(f"broken JSON: {error}") from None
        if raw.get("type", kind) != kind:
            raise ContentError(f"it holds a {raw['type']!r:.40}, not a Tiled {kind}")
        return raw

    def _part(self, raw: Raw, kind: type[Part], file: Path, **more: Any) -> Part:
        """One element, with its properties, class and image but none of its children."""
        fields = raw | more
        # A file may not set what is worked out from it. A null leaves the default, except for x and y.
        if None in raw.values() or not _FILLED_IN_LATER.isdisjoint(raw):
            for key, value in raw.items():
                if key in _FILLED_IN_LATER or (value is None and key not in ("x", "y", *more)):
                    del fields[key]
        # "type" was the class of tiles and objects before and after Tiled 1.9.
        fields["class_name"] = raw.get("class") or (kind in (TileData, ObjectData) and raw.get("type")) or ""
        fields["properties"] = read_properties(raw, lambda name: self._files.locate(name, file))
        if kind is not ObjectData:
            fields["image"] = self._image(raw, file)
        return checked(fields, kind)

    def _image(self, raw: Raw, file: Path) -> ImageData | None:
        reference, embedded = str(raw.get("image") or ""), raw.get("imagedata")
        if reference.startswith("data:"):
            reference, embedded = "", reference.partition(",")[2]
        if not reference and not embedded:
            return None
        key = parse_color(str(raw.get("transparentcolor") or ""))
        return ImageData(self._files.locate(reference, file) if reference else from_base64(embedded), key)

    def _tileset_entry(self, entry: Raw, file: Path) -> TilesetData:
        if not entry.get("source"):
            with Blame(f'tileset "{entry.get("name", "")}"'):
                return self._tileset(entry, file)
        path = self._files.locate(str(entry["source"]), file)
        if path not in self._tilesets:
            with Blame(f"tileset {path}"):
                self._tilesets[path] = self._tileset(self._document(path, "tileset"), path)
        return self._tilesets[path]

    def _tileset(self, raw: Raw, file: Path) -> TilesetData:
        tileset = self._part(raw, TilesetData, file, path=file)
        if tileset.image and not (tileset.tilewidth and tileset.tileheight):
            raise ContentError('"tilewidth" and "tileheight" must be at least 1')
        for entry in _tile_entries(raw):
            with Blame(f"tile {entry.get('id')}"):
                tile = self._part(entry, TileData, file)
                shapes = checked(entry.get("objectgroup") or {}, Raw, "objectgroup")
                tile.shapes = self._objects(_children(shapes, "objects"), file, None)
            tileset.tiles[tile.id] = tile
        return tileset

    def _layer(self, raw: Raw, owner: MapData) -> LayerData:
        self._layers += 1
        if self._layers > MAX_LAYERS:
            raise ContentError(f"it has more than the limit of {MAX_LAYERS:,} layers")
        with Blame(f'layer "{raw.get("name", "")}"'):
            layer = self._part(raw, LayerData, owner.path)
            parse_color(layer.tintcolor)
            if layer.type == "tilelayer":
                sized = {"width": owner.width, "height": owner.height, **raw}
                room = MAX_MAP_CELLS - self._cells
                gids, layer.origin = read_gids(sized, infinite=owner.infinite, room=room)
                layer.numbered = numbered(gids)
                self._cells += gids.size
            elif layer.type == "objectgroup":
                layer.objects = self._objects(_children(raw, "objects"), owner.path, owner.tilesets)
            elif layer.type == "group":
                layer.layers = [self._layer(child, owner) for child in _children(raw, "layers")]
            elif not (layer.offsetx or layer.offsety):  # Before Tiled 0.15, x and y placed an image layer.
                layer.offsetx, layer.offsety = layer.x, layer.y
        return layer

    def _objects(self, raws: list[Raw], file: Path, tilesets: Tilesets | None) -> list[ObjectData]:
        """Without `tilesets` they are a tile's collision shapes, which can show no tile."""
        items, tile_of = [], cache(partial(find_tile, tilesets)) if tilesets is not None else None
        try:
            for raw in raws:
                if tile_of and raw.get("template"):
                    item = self._instance(raw, file)
                else:
                    item = self._part(raw, ObjectData, file)
                if tile_of and item.gid:
                    item.tile = tile_of(item.gid)
                items.append(item)
        except ContentError as error:
            raise blamed(f"object {raw['id']}" if "id" in raw else "object", error) from None
        return items

    def _instance(self, raw: Raw, file: Path) -> ObjectData:
        """An object that is made from a template."""
        fields, template = self._template(self._files.locate(str(raw["template"]), file))
        item = self._part(fields | raw, ObjectData, file)
        if not any(raw.get(shape) for shape in _SHAPES):
            for shape in _SHAPES - raw.keys():  # Shared, however many points there are.
                setattr(item, shape, getattr(template, shape))
        item.properties = merged(template.properties, item.properties)
        item.class_name, item.tile = item.class_name or template.class_name, template.tile
        return item

    def _template(self, path: Path) -> tuple[Raw, ObjectData]:
        """The fields that an instance starts from, and the template's own object."""
        if path not in self._templates:
            with Blame(f"template {path}"):
                raw = self._document(path, "template")
                fields = checked(raw.get("object"), Raw, "object") | {"template": None}
                entry = checked(raw.get("tileset") or {}, Raw, "tileset")
                tilesets = {_first_gid(entry): self._tileset_entry(entry, path)} if entry else {}
                (template,) = self._objects([fields], path, tilesets)
            apart = ("id", "gid", "properties", "class", "type", *_SHAPES)
            self._templates[path] = {key: fields[key] for key in fields if key not in apart}, template
        return self._templates[path]


def _children(raw: Raw, key: str) -> list[Raw]:
    return checked_parts(raw.get(key), key)


def _first_gid(entry: Raw) -> int:
    return checked(entry.get("firstgid", 1), Count, "firstgid")


def _tile_entries(tileset: Raw) -> list[Raw]:
    """Before Tiled 1.2, JSON keyed tiles by id and kept their properties apart."""
    if isinstance(tileset.get("tiles"), list):
        return _children(tileset, "tiles")
    tiles, values, types = (
        checked(tileset.get(key) or {}, dict[str, Raw], key)
        for key in ("tiles", "tileproperties", "tilepropertytypes")
    )
    return [
        {"id": key, "properties": values.get(key), "propertytypes": types.get(key), **tiles.get(key, {})}
        for key in tiles | values
    ]

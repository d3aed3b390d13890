"""Layers, whole or as changes to a Tiled map's."""

import copy
import zlib
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from isoecs import checks
from isoecs.assets.look import Look
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.render.layers import MAX_PIXELS, Layer, PictureLayer, Tile, TileLayer
from isoecs.saves.aside import Unpacker
from isoecs.saves.entities import pack_value
from isoecs.saves.errors import DamagedSaveError
from isoecs.saves.model import SavedLayer
from isoecs.saves.values import Packed, Packer

if TYPE_CHECKING:
    from isoecs.maps import Level
    from isoecs.maps.level import MapLayer

BLANK = "tile of a missing mod"
_SETTINGS = ("name", "visible", "on_minimap", "alpha", "tint", "z", "offset", "parallax", "parallax_origin")


@dataclass
class Layout:
    """Layers, and what each is to hold. Where it can, a layer stays the object that the game has in hand."""

    layers: dict[Layer, dict[str, Any]] = field(default_factory=dict)
    visible: "dict[MapLayer, bool]" = field(default_factory=dict)

    @classmethod
    def of(cls, layers: list[Layer], level: "Level | None") -> "Layout":
        visible = {each: each.visible for each in level.layers} if level else {}
        return cls({layer: _settings(layer) | _contents(layer) for layer in layers}, visible)

    def apply(self) -> list[Layer]:
        for each, visible in self.visible.items():
            each.visible = visible
        for layer, attributes in self.layers.items():
            for name, value in attributes.items():
                if name != "tiles" or len(value) > len(layer.tiles):
                    setattr(layer, name, value)
        return list(self.layers)


def key_of(layer: "MapLayer") -> str:
    return f"{layer.id} {layer.path}"


class Scenery:
    def __init__(self) -> None:
        self._stood_for: dict[Tile, Packed] = {}

    def pack(self, layers: list[Layer], level: "Level | None", packer: Packer) -> list[SavedLayer]:
        sources = {each.scenery: each for each in level.layers} if level else {}
        return [self._pack(layer, sources.get(layer), packer) for layer in layers]

    def unpack(
        self,
        saved: list[SavedLayer],
        level: "Level | None",
        visible: dict[str, bool],
        at_hand: list[Layer],
        unpacker: Unpacker,
    ) -> Layout:
        sources = {key_of(each): each for each in level.layers} if level else {}
        layout = Layout(visible={sources[key]: shown for key, shown in visible.items() if key in sources})
        order: list[Layer] = []
        for each in saved:
            settings, source = unpacker.plain(each.settings), sources.get(each.source or "")
            tiles = [self._unpack_tile(node, unpacker) for node in each.tiles]
            if each.source is None:
                fresh = _whole_layer(each, settings, tuple(tiles))
                layer = next((old for old in at_hand if old not in order and _can_become(old, fresh)), fresh)
            elif source and source.scenery:
                layer, fresh = source.scenery, _edited_layer(each, settings, tiles, source)
            else:  # the map has it no longer
                continue
            fresh.check_settings()
            fresh.visible = bool(fresh.visible)
            checks.numbers("a layer's order", getattr(fresh, "order", (1, 1)), 2, -1, 1)
            layout.layers[layer] = _settings(fresh) | _contents(fresh)
            order.append(layer)
        for key, source in sources.items():
            if level and source.scenery and key not in visible:  # the map has gained it
                order.insert(level.scenery.index(source.scenery), source.scenery)
        layout.layers = {layer: layout.layers.get(layer, {}) for layer in order}
        return layout

    def _pack(self, layer: Layer, source: "MapLayer | None", packer: Packer) -> SavedLayer:
        def packed(tile: Tile) -> Packed:
            return self._stood_for.get(tile) or pack_value(packer, tile, f'layer "{layer.name}": Tile')

        layer.check_settings()
        saved = SavedLayer(
            pack_value(packer, _settings(layer), f'layer "{layer.name}"'), [], np.zeros(0, int)
        )
        saved.heights = copy.copy(getattr(layer, "heights", None))
        saved.source = key_of(source) if source else None
        if source is None:
            saved.tiles = list(map(packed, layer.tiles))
            if isinstance(layer, PictureLayer):
                saved.kinds, saved.places = layer.kinds, layer.positions
            elif isinstance(layer, TileLayer):
                saved.kinds = layer.cells.astype(np.min_scalar_type(-len(layer.tiles) - 1))
        elif isinstance(layer, TileLayer) and source.palette:
            is_changed = layer.cells != source.as_read
            used, saved.kinds = np.unique(layer.cells[is_changed], return_inverse=True)
            saved.places = np.argwhere(is_changed)[:, ::-1] + layer.origin
            gids = {-1: 0} | source.palette.gids
            saved.tiles = [
                gids[kind] if kind in gids else packed(layer.tiles[kind]) for kind in used.tolist()
            ]
        return saved

    def _unpack_tile(self, node: Packed, unpacker: Unpacker) -> Any:
        """A missing mod's tile gives way to a blank that remembers it, so its cells are edited like any others."""
        if not isinstance(tile := unpacker.plain(node), int):
            _check_tile(tile)
        if not (isinstance(tile, Tile) and unpacker.absent):
            return tile
        images = [tile.look.image, tile.side or "", *(look.image for look, _ in tile.frames)]
        for kind, name in [*(("image", image) for image in images), ("material", tile.material)]:
            if mod := unpacker.absent(kind, name):
                unpacker.missed.add(mod)
                # Its frame lasts as long as no other blank's, which is all that tells them apart.
                look, seconds = Look(BLANK, (0, 0)), 1 + zlib.crc32(msgspec.msgpack.encode(node))
                tile = Tile(look, frames=((look, seconds),))
                self._stood_for[tile] = node
                break
        return tile


def _check_tile(tile: Any) -> None:
    """Nothing else looks into a tile before it is drawn."""
    looks = [tile.look, *(look for look, _ in tile.frames)]
    for look in looks:
        checks.numbers("a tile's look", [*look.offset, *look.matrix], 6, -MAX_PIXELS, MAX_PIXELS)
    checks.numbers("a tile's box", tile.box or (0, 0, 0), 3, 0, COORDINATE_LIMIT)
    checks.numbers("a tile's foot", tile.foot, 2, -COORDINATE_LIMIT, COORDINATE_LIMIT)
    traits = [tile.cost or 0, tile.solid or 0, tile.ramp or 0, tile.shaped or 0, *(s for _, s in tile.frames)]
    has_names = all(isinstance(name, str) for name in (tile.side or "", *(look.image for look in looks)))
    if np.isnan(traits).any() or not has_names or tile.shadow not in (None, "box", "silhouette"):
        raise DamagedSaveError("one of its tiles is damaged")


def _settings(layer: Layer) -> dict[str, Any]:
    own = ("repeat",) if isinstance(layer, PictureLayer) else ("origin", "order")
    return {name: getattr(layer, name) for name in (*_SETTINGS, *own)}


def _contents(layer: Layer) -> dict[str, Any]:
    if isinstance(layer, TileLayer):
        return {"tiles": layer.tiles, "cells": layer.cells.copy(), "heights": copy.copy(layer.heights)}
    return {}


def _whole_layer(saved: SavedLayer, settings: dict[str, Any], tiles: tuple[Tile, ...]) -> Layer:
    if saved.places is None:
        return TileLayer(tiles=tiles, cells=saved.kinds, heights=saved.heights, **settings)
    return PictureLayer(tiles=tiles, kinds=saved.kinds, positions=saved.places, **settings)


def _edited_layer(saved: SavedLayer, settings: dict[str, Any], tiles: list[Any], source: "MapLayer") -> Layer:
    layer = source.scenery
    assert layer is not None
    if not (isinstance(layer, TileLayer) and source.palette and saved.places is not None):
        return replace(layer, **{name: value for name, value in settings.items() if hasattr(layer, name)})
    kinds = []
    for tile in tiles:  # to add a kind of tile changes no cell
        if isinstance(tile, Tile):
            layer.tiles += (tile,) * (tile not in layer.tiles)
            kinds.append(layer.tiles.index(tile))
        else:
            kinds.append(source.palette.kind_of(tile, layer) if tile else -1)
    cells, (i, j) = np.array(source.as_read, np.int32), (saved.places - settings["origin"]).T
    inside = (i >= 0) & (i < cells.shape[1]) & (j >= 0) & (j < cells.shape[0])
    cells[j[inside], i[inside]] = np.array(kinds, int)[saved.kinds[inside]]
    heights = saved.heights if saved.heights is not None and saved.heights.shape == cells.shape else None
    return TileLayer(tiles=layer.tiles, cells=cells, heights=heights, **settings)


def _can_become(old: Layer, new: Layer) -> bool:
    if old.name != new.name or any(a != b for a, b in zip(old.tiles, new.tiles, strict=False)):
        return False
    if isinstance(old, PictureLayer) and isinstance(new, PictureLayer):
        return np.array_equal(old.kinds, new.kinds) and np.array_equal(old.positions, new.positions)
    return isinstance(old, TileLayer) and isinstance(new, TileLayer) and old.cells.shape == new.cells.shape

"""From a map's file to a level."""

import os
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from isoecs.assets import Assets
from isoecs.assets.look import Look
from isoecs.errors import ContentError
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.maps.files import Files, blaming
from isoecs.maps.level import Layers, Level, MapLayer
from isoecs.maps.model import MAX_PIXELS, LayerData, ObjectData
from isoecs.maps.objects import MapObject, Objects, map_object
from isoecs.maps.palette import Palette, Tiles, shifted
from isoecs.maps.properties import parse_color
from isoecs.maps.reader import read_map
from isoecs.maps.settings import MapWarning, Overrides, Settings, checked_overrides, stood
from isoecs.maps.space import Bounds, Pair, Space, look_bounds, union
from isoecs.maps.terrain import Sheet, Stance, Terrain
from isoecs.render.layers import MAX_PARALLAX, PictureLayer, Tile, TileLayer


def load_level(
    path: str | os.PathLike[str],
    assets: Assets,
    *,
    layers: Overrides | None = None,
    rise: float | None = None,
    materials: Collection[str] | None = None,
    files: Files | None = None,
) -> Level:
    """Read a Tiled map. Its images are added to `assets` last, so a failure changes nothing.

    `layers` overrides layers' settings by name, `materials` names the material classes that there are, and
    `files` is the way to the map and to all that it refers to.
    """
    files = files or Files()
    data = read_map(Path(path), files)
    with blaming(data.path):
        space = Space(data, rise)
        tiles = Tiles(data, space, files, assets, materials)
        names = {name for layer_path in _paths(data.layers, "") for name in layer_path}
        level = _Builder(tiles, checked_overrides(layers or {}, names, materials)).level()
    for message in tiles.warnings:
        warnings.warn(message, MapWarning, stacklevel=2)
    tiles.pictures.register(assets)
    return level


def _paths(layers: list[LayerData], prefix: str) -> Iterator[tuple[str, str]]:
    for layer in layers:
        yield layer.name, prefix + layer.name
        yield from _paths(layer.layers, f"{prefix}{layer.name}/")


class _Nested(NamedTuple):
    """A layer with all that its groups hand down to it."""

    data: LayerData
    layer: MapLayer
    offset: Pair
    parallax: Pair
    color: tuple[float, ...]
    """Red, green, blue and alpha, 0..1."""
    settings: Settings
    overrides: Settings

    @property
    def tinted(self) -> bool:
        return self.color[:3] != (1, 1, 1)

    @property
    def z(self) -> float:
        return float((self.settings | self.overrides).get("z", 0.0))


class _Builder:
    def __init__(self, tiles: Tiles, overrides: dict[str, Settings]) -> None:
        self._tiles, self._overrides = tiles, overrides
        self._data, self._space, self._grid = tiles.data, tiles.space, tiles.space.grid
        self._bounds: list[Bounds] = []

    def level(self) -> Level:
        data = self._data
        everything = [nested for layer in data.layers for nested in self._nest(layer, None)]
        terrain = self._tile_layers([nested for nested in everything if nested.data.type == "tilelayer"])
        for nested in everything:
            with blaming(f'layer "{nested.layer.path}"'):
                if nested.data.type == "objectgroup":
                    self._object_layer(nested, terrain)
                elif nested.data.type == "imagelayer" and nested.data.image:
                    self._image_layer(nested, terrain)
        layers = [nested.layer for nested in everything]
        return Level(
            data.path,
            self._grid,
            (data.width, data.height),
            data.class_name,
            data.properties,
            parse_color(data.backgroundcolor),
            self._whole_bounds(everything),
            Layers(layers),
            Objects(item for layer in layers for item in layer.objects),
            [layer.scenery for layer in layers if layer.scenery],
        )

    def _nest(self, data: LayerData, group: _Nested | None) -> Iterator[_Nested]:
        path = f"{group.layer.path}/{data.name}" if group else data.name
        layer = MapLayer(data.name, path, data.id, data.type, data.class_name, data.properties)
        layer.visible, place = data.visible, f'layer "{path}"'
        offset, parallax = np.array([data.offsetx, data.offsety]), np.array([data.parallaxx, data.parallaxy])
        color = np.divide(parse_color(data.tintcolor) or [255] * 4, 255) * [1, 1, 1, data.opacity]
        settings = {"blend": "add"} if data.mode == "add" else {}
        if data.mode not in ("normal", "add"):
            self._tiles.warn(place, f'there is no blend mode "{data.mode}", so it is drawn normally')
        settings |= self._tiles.settings(data.properties, place)
        overrides = self._overrides.get(data.name, {}) | self._overrides.get(path, {})
        if group:
            layer._parent = group.layer
            group.layer.children.append(layer)
            offset, parallax, color = offset + group.offset, parallax * group.parallax, color * group.color
            settings, overrides = group.settings | settings, group.overrides | overrides
        if np.abs(parallax).max() > MAX_PARALLAX or np.abs(offset).max() > MAX_PIXELS:
            raise ContentError(f"{place}: with those of its groups, its parallax or offset is too large")
        as_tuples = (tuple(values.tolist()) for values in (offset, parallax, color))
        yield (nested := _Nested(data, layer, *as_tuples, settings, overrides))  # type: ignore[call-arg, arg-type]
        for child in data.layers:
            yield from self._nest(child, nested)

    def _common(self, nested: _Nested, offset: Pair) -> dict[str, Any]:
        left, top = self._space.origin
        return {
            "name": nested.layer.name,
            "visible": nested.layer.shown,
            "alpha": nested.color[3],
            "tint": tuple(round(255 * share) for share in nested.color[:3]),
            "z": nested.z,
            "offset": offset,
            "parallax": nested.parallax,
            "parallax_origin": (left + self._data.parallaxoriginx, top + self._data.parallaxoriginy),
        }

    def _shift(self, nested: _Nested) -> Pair:
        """A layer at some z stays where Tiled shows it: so much of its offset is lift, and this is the rest."""
        return nested.offset[0], nested.offset[1] + nested.z * self._grid.projection.rise

    def _tile_layers(self, layers: list[_Nested]) -> Terrain:
        palettes, sheets = [], []
        for nested in layers:
            layer, origin, shift = nested.layer, nested.data.origin, self._shift(nested)
            palette = layer._palette = Palette(
                self._tiles, layer.path, nested.settings, nested.overrides, shift, nested.tinted
            )
            with blaming(f'layer "{layer.path}"'):
                cells, nested.data.gids = palette.number(nested.data.gids, origin), None
            palettes.append(palette)
            in_world = layer.shown and nested.parallax == (1, 1)
            sheets.append(Sheet(layer.path, in_world, cells, origin, -shift[1], palette.shapes))
        terrain = Terrain(self._grid, sheets)
        order = (-1 if "left" in self._data.renderorder else 1, -1 if "up" in self._data.renderorder else 1)
        for nested, palette, sheet, stances in zip(layers, palettes, sheets, terrain.stances, strict=True):
            stances = [_in_world(stance, nested) for stance in stances]
            rounding = self._space.rounding(sheet.cells, sheet.origin, palette.tilesets)
            offset = tuple(np.sum([self._shift(nested), self._space.odd_halves, rounding], axis=0).tolist())
            nested.layer.scenery = scenery = TileLayer(
                tiles=palette.stand(terrain, stances),
                cells=sheet.cells,
                origin=sheet.origin,
                order=order,
                **self._common(nested, offset),
            )
            if scenery.visible and scenery.tiles:
                self._bounds.append(self._drawn_bounds(scenery))
        return terrain

    def _object_layer(self, nested: _Nested, terrain: Terrain) -> None:
        objects, pictures = [], []
        for item in nested.data.objects:
            with blaming(f"object {item.id}" + (f' ("{item.name}")' if item.name else "")):
                flat = item.tile and self._tiles.flat(item.tile, nested.tinted, item)
                objects.append(self._object(item, flat, nested))
                if flat and item.visible:
                    pictures.append((item.y, *self._tile_object(item, flat, nested, terrain)))
        nested.layer.objects = Objects(objects)
        if nested.data.draworder == "topdown":
            pictures.sort(key=lambda picture: picture[0])
        if pictures:
            self._picture_layer(nested, [picture[1:] for picture in pictures])

    def _object(self, item: ObjectData, flat: Tile | None, nested: _Nested) -> MapObject:
        (left, top), (across, down) = self._space.origin, self._shift(nested)
        tile, corner = None, (0.0, 0.0)
        if flat:
            width, height = self._tiles.object_size(item)
            item, corner = (
                replace(item, width=width, height=height),
                self._space.object_corner(item.tile, (width, height)),
            )
            tile = self._tiles.describe(item.tile, flat.look)

        def to_world(point: Pair) -> Pair:
            x, y = self._grid.projection.to_world(point[0] + left + across, point[1] + top + down)
            if max(abs(x), abs(y)) >= COORDINATE_LIMIT - 1:
                raise ContentError(
                    f"it lies beyond the limit of {COORDINATE_LIMIT:,.0f} cells from the origin"
                )
            return x, y

        to_screen = self._space.pixels_to_screen
        return map_object(
            item, to_screen, to_world, corner=corner, tile=tile, layer=nested.layer.name, z=nested.z
        )

    def _tile_object(
        self, item: ObjectData, flat: Tile, nested: _Nested, terrain: Terrain
    ) -> tuple[Tile, Pair]:
        settings = self._tiles.tile_settings(item.tile, nested.settings)
        settings |= self._tiles.settings(item.properties, f'layer "{nested.layer.path}"') | nested.overrides
        stance = self._loose_stance(flat.look, nested, terrain)
        return stood(flat, stance, settings, self._grid), self._space.pixels_to_screen(item.x, item.y)

    def _loose_stance(self, look: Look, nested: _Nested, terrain: Terrain) -> Stance:
        """A picture is judged as if it were a tile on a cell, and its foot is then moved back to where it is."""
        left, _, right, bottom = look_bounds(look, self._tiles.pictures.size(look.image))
        across, down = (left + right) / 2, bottom - self._grid.cell_size[1] / 2
        on_cell = look._replace(offset=(look.offset[0] - across, look.offset[1] - down))
        stance = terrain.loose_stance(self._tiles.shape(on_cell), nested.layer.path)
        return _in_world(stance._replace(foot=(stance.foot[0] + across, stance.foot[1] + down)), nested)

    def _image_layer(self, nested: _Nested, terrain: Terrain) -> None:
        pictures = self._tiles.pictures
        look = Look(pictures.altered(pictures.of_image(nested.data.image), tinted=nested.tinted), (0.0, 0.0))
        tile, settings = Tile(look), nested.settings | nested.overrides
        if settings:
            stance = self._loose_stance(look, nested, terrain)._replace(tall=False)
            tile = stood(tile, stance, settings, self._grid)
        width, height = self._tiles.pictures.size(look.image)
        self._picture_layer(
            nested, [(tile, (0.0, 0.0))], (width * nested.data.repeatx, height * nested.data.repeaty)
        )

    def _picture_layer(
        self, nested: _Nested, pictures: list[tuple[Tile, Pair]], repeat: Pair = (0, 0)
    ) -> None:
        """Each picture stands on a whole pixel, and its look takes the fraction, so that Tiled's pixels result."""
        kinds: dict[Tile, int] = {}
        screen = np.array([place for _, place in pictures]) + nested.offset
        whole = np.floor(screen + 0.5)
        numbers = [
            kinds.setdefault(_nudged(tile, rest), len(kinds))
            for (tile, _), rest in zip(pictures, (screen - whole).tolist(), strict=True)
        ]
        plane = whole + np.floor(np.add(self._space.origin, 0.5))
        positions = np.column_stack(self._grid.projection.to_world(plane[:, 0], plane[:, 1], nested.z))
        if np.abs(positions).max() > COORDINATE_LIMIT:
            raise ContentError(f"it lies beyond the limit of {COORDINATE_LIMIT:,.0f} cells from the origin")
        nested.layer.scenery = PictureLayer(
            tiles=tuple(kinds),
            kinds=np.array(numbers),
            positions=positions,
            repeat=repeat,
            **self._common(nested, (0, 0)),
        )
        if nested.layer.shown:
            self._bounds.append(union(self._reaches(tuple(kinds))[numbers] + np.tile(plane, 2)))

    def _reaches(self, tiles: tuple[Tile, ...]) -> Any:
        return np.array(
            [look_bounds(tile.look, self._tiles.pictures.size(tile.look.image)) for tile in tiles]
        )

    def _drawn_bounds(self, layer: TileLayer) -> Bounds:
        """Round the cells at the ends of each row, by as much as any of the layer's tiles reaches."""
        filled = layer.cells >= 0
        rows = np.flatnonzero(filled.any(axis=1))
        first, last = filled.argmax(axis=1)[rows], filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)[rows]
        i = (
            np.array([first, np.minimum(first + 1, last), np.maximum(last - 1, first), last])
            + layer.origin[0]
        )
        right, down = self._grid.center_on_plane(i, rows + layer.origin[1])
        offset = np.tile(np.subtract(layer.offset, (0, layer.z * self._grid.projection.rise)), 2)
        cells = np.array([right.min(), down.min(), right.max(), down.max()])
        return union([cells + offset + union(self._reaches(layer.tiles))])

    def _whole_bounds(self, everything: list[_Nested]) -> Bounds:
        """Like Tiled's canvas, it has room for the grid at every layer's offset."""
        extents = [(0, 0, self._data.width, self._data.height)]
        if self._data.infinite:
            sceneries = [nested.layer.scenery for nested in everything]
            extents = [
                layer.extent for layer in sceneries if isinstance(layer, TileLayer) and layer.cells.size
            ]
        grid = union([self._space.cell_bounds(*extent) for extent in extents or [(0, 0, 1, 1)]])
        offsets = np.tile([(0, 0), *(nested.offset for nested in everything)], 2)
        return union([*(offsets + grid), *self._bounds])


def _in_world(stance: Stance, nested: _Nested) -> Stance:
    """What moves with parallax is a backdrop or an overlay, and stands nowhere."""
    return stance if nested.parallax == (1, 1) else stance._replace(tall=False)


def _nudged(tile: Tile, by: Pair) -> Tile:
    """Art that is neither scaled nor turned lands on whole pixels, so that its copies can share one look."""
    # Where a pixel's centre falls exactly between two of the art's, Tiled takes the earlier.
    a, b, c, d = tile.look.matrix
    by = by[0] + (a + b) * 1e-3, by[1] + (c + d) * 1e-3
    if all(value in (-1, 0, 1) for value in tile.look.matrix):
        by = tuple(np.floor(np.add(tile.look.offset, by) + 0.5) - tile.look.offset)
    return shifted(tile, by)

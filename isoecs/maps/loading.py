"""From a map's file to a level."""

import os
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np

from isoecs.assets import Assets
from isoecs.garbage import uncollected
from isoecs.maps.files import Blame, Files
from isoecs.maps.level import Layers, Level
from isoecs.maps.loose import LooseLayer
from isoecs.maps.model import MapData, TileRef, find_tile
from isoecs.maps.nesting import Nested, flattened, names_in
from isoecs.maps.objects import Objects
from isoecs.maps.palette import Palette
from isoecs.maps.properties import parse_color
from isoecs.maps.reader import read_map
from isoecs.maps.relief import Relief, Sheet
from isoecs.maps.settings import MapWarning, Overrides, checked_overrides
from isoecs.maps.space import Bounds, Space, look_bounds, union
from isoecs.maps.tiles import Tiles
from isoecs.render.layers import Layer, PictureLayer, TileLayer


@uncollected()
def load_level(
    path: str | os.PathLike[str],
    assets: Assets,
    *,
    layers: Overrides | None = None,
    rise: float | None = None,
    materials: Collection[str] | None = None,
    files: Files | None = None,
    edit: Callable[[list[Nested], Tiles], None] | None = None,
) -> Level:
    """Read a Tiled map. Its images are added to `assets` last, so a failure changes nothing.

    `layers` overrides layers' settings by name, `materials` names the material classes that there are, and
    `files` is the way to the map and to all that it refers to. `edit` may change the layers as they were read.
    """
    files = files or Files()
    data = read_map(Path(path), files)
    overrides = checked_overrides(layers or {}, set(names_in(data.layers)), materials)
    with Blame(data.path):
        tiles = Tiles(data, Space(data, rise), files, assets, materials)
        everything = list(flattened(data.layers, tiles, overrides))
        if edit is not None:
            edit(everything, tiles)
        tiles.pictures.read_ahead(_tiles_used(everything, data))
        relief = _read_tile_layers([each for each in everything if each.data.type == "tilelayer"], tiles)
        for nested in everything:
            with Blame(nested.place):
                if nested.data.type == "objectgroup":
                    LooseLayer(nested, tiles, relief).read_objects()
                elif nested.data.type == "imagelayer" and nested.data.image:
                    LooseLayer(nested, tiles, relief).read_image()
        found = Layers(nested.layer for nested in everything)
        scenery = [layer.scenery for layer in found if layer.scenery]
        drawn = [_drawn_bounds(layer, tiles) for layer in scenery if layer.visible and layer.tiles]
        level = Level(
            data.path,
            tiles.space.grid,
            (data.width, data.height),
            data.class_name,
            data.properties,
            parse_color(data.backgroundcolor),
            union([_grid_bounds(everything, tiles), *drawn]),
            found,
            Objects(item for layer in found for item in layer.objects),
            scenery,
        )
    for message in tiles.warnings:
        warnings.warn(message, MapWarning, stacklevel=3)
    tiles.pictures.register(assets)
    return level


def _tiles_used(everything: list[Nested], data: MapData) -> Iterator[TileRef]:
    for nested in everything:
        yield from {item.tile: None for item in nested.data.objects if item.tile}
        for gid in nested.data.numbered.gids if nested.data.numbered else ():
            yield find_tile(data.tilesets, gid)


def _read_tile_layers(layers: list[Nested], tiles: Tiles) -> Relief:
    """All together, since whether a tile is ground depends on the other layers."""
    space, renderorder = tiles.space, tiles.data.renderorder
    palettes, sheets = [], []
    for nested in layers:
        layer, origin, shift = nested.layer, nested.data.origin, nested.shift(space.grid.projection.rise)
        palettes.append(Palette(tiles, layer.path, nested.settings, nested.overrides, shift, nested.tinted))
        with Blame(nested.place):
            shapes = palettes[-1].fill(nested.data.numbered, origin)
        cells, nested.data.numbered = nested.data.numbered.cells, None  # The scenery makes its own copy.
        in_world = layer.shown and nested.parallax == (1, 1)
        sheets.append(Sheet(layer.path, in_world, cells, origin, -shift[1], shapes))
    relief = Relief(space.grid, sheets)
    for nested, palette, sheet, stances in zip(layers, palettes, sheets, relief.stances, strict=True):
        rounding = space.rounding(sheet.cells, sheet.origin, palette.tilesets)
        across, down = np.sum([palette.shift, space.odd_halves, rounding], axis=0).tolist()
        nested.layer.palette = palette
        nested.layer.as_read = sheet.cells.astype(np.min_scalar_type(-len(sheet.shapes) - 1))
        nested.layer.scenery = TileLayer(
            tiles=palette.stand(relief, [nested.allows(stance) for stance in stances]),
            cells=sheet.cells,
            origin=sheet.origin,
            order=(-1 if "left" in renderorder else 1, -1 if "up" in renderorder else 1),
            offset=(across, down),
            **nested.scenery_fields(tiles),
        )
    return relief


def _grid_bounds(everything: list[Nested], tiles: Tiles) -> Bounds:
    """Like Tiled's canvas, it has room for the grid at every layer's offset."""
    extents = [(0, 0, tiles.data.width, tiles.data.height)]
    if tiles.data.infinite:
        layers = (nested.layer.scenery for nested in everything)
        extents = [layer.extent for layer in layers if isinstance(layer, TileLayer) and layer.cells.size]
    grid = union([tiles.space.cell_bounds(*extent) for extent in extents or [(0, 0, 1, 1)]])
    return union(np.tile([(0, 0), *(nested.offset for nested in everything)], 2) + grid)


def _drawn_bounds(layer: Layer, tiles: Tiles) -> Bounds:
    grid = tiles.space.grid
    reaches = np.array([look_bounds(tile.look, tiles.pictures.size(tile.look.image)) for tile in layer.tiles])
    if isinstance(layer, PictureLayer):
        right, down = grid.projection.to_plane(layer.positions[:, 0], layer.positions[:, 1])
        reach = reaches[layer.kinds]
    else:
        assert isinstance(layer, TileLayer)
        # The outermost cells are at the ends of rows, or next to those where columns are staggered.
        filled = layer.cells >= 0
        rows = np.flatnonzero(filled.any(axis=1))
        first, last = filled.argmax(axis=1)[rows], filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)[rows]
        i = np.concatenate([first, np.minimum(first + 1, last), last]) + layer.origin[0]
        right, down = grid.center_on_plane(i, np.tile(rows, 3) + layer.origin[1])
        reach = np.array(union(reaches))
    places = np.column_stack([right, down - layer.z * grid.projection.rise]) + layer.offset
    return union(np.tile(places, 2) + reach)

"""Object layers and image layers: what is on no cell."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from isoecs.assets.look import Look
from isoecs.errors import ContentError
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.maps.files import Blame
from isoecs.maps.model import ObjectData
from isoecs.maps.nesting import Nested
from isoecs.maps.objects import MapObject, MapTile, Objects, map_object
from isoecs.maps.relief import Relief, Stance
from isoecs.maps.settings import Settings, stood
from isoecs.maps.space import Pair, look_bounds
from isoecs.maps.tiles import Tiles, shifted
from isoecs.render.layers import PictureLayer, Tile


class _Appearance(NamedTuple):
    """All that tile objects share when they differ only in where they are."""

    tile: Tile
    described: MapTile
    size: Pair
    corner: Pair


class LooseLayer:
    """Fills in one layer's objects and scenery."""

    def __init__(self, nested: Nested, tiles: Tiles, relief: Relief) -> None:
        self._nested, self._tiles, self._relief = nested, tiles, relief
        self._space, self._grid = tiles.space, tiles.space.grid
        across, down = nested.shift(self._grid.projection.rise)
        self._origin = self._space.origin[0] + across, self._space.origin[1] + down
        self._appearances: dict[object, _Appearance] = {}

    def read_objects(self) -> None:
        layer, data = self._nested.layer, self._nested.data
        objects, pictures = [], []
        for item in data.objects:
            with Blame(f"object {item.id}"):
                appearance = self._appearance(item) if item.tile else None
                objects.append(self._object(item, appearance))
            if appearance and item.visible:
                pictures.append((item.y, appearance.tile, self._space.pixels_to_screen(item.x, item.y)))
        layer.objects = Objects(objects)
        if data.draworder == "topdown":
            pictures.sort(key=lambda picture: picture[0])
        if pictures:
            layer.scenery = self._scenery([picture[1:] for picture in pictures], (0, 0))

    def read_image(self) -> None:
        nested, pictures = self._nested, self._tiles.pictures
        tile = Tile(
            Look(pictures.altered(pictures.of_image(nested.data.image), tinted=nested.tinted), (0, 0))
        )
        if settings := nested.settings | nested.overrides:
            tile = stood(tile, self._stance(tile.look)._replace(tall=False), settings, self._grid)
        width, height = pictures.size(tile.look.image)
        repeat = width * nested.data.repeatx, height * nested.data.repeaty
        nested.layer.scenery = self._scenery([(tile, (0.0, 0.0))], repeat)

    def _object(self, item: ObjectData, appearance: _Appearance | None) -> MapObject:
        tile, corner = None, (0.0, 0.0)
        if appearance:
            _, tile, (width, height), corner = appearance
            item = replace(item, width=width, height=height)
        name, z = self._nested.layer.name, self._nested.z
        found = map_object(item, self._space.pixels_to_screen, self._to_world, corner, tile, name, z)
        _check_reach(max(map(abs, found.position)))
        return found

    def _to_world(self, point: Pair) -> Pair:
        return self._grid.projection.to_world(point[0] + self._origin[0], point[1] + self._origin[1])

    def _appearance(self, item: ObjectData) -> _Appearance:
        tiles, nested = self._tiles, self._nested
        own: Settings = tiles.settings(item.properties, nested.place)
        key = item.tile, item.width, item.height, item.rotation, item.opacity, frozenset(own.items())
        if key not in self._appearances:
            flat, size = tiles.flat(item.tile, nested.tinted, item), tiles.object_size(item)
            settings = tiles.tile_settings(item.tile, nested.settings) | own | nested.overrides
            self._appearances[key] = _Appearance(
                stood(flat, self._stance(flat.look), settings, self._grid),
                tiles.describe(item.tile, flat.look),
                size,
                self._space.object_corner(item.tile, size),
            )
        return self._appearances[key]

    def _stance(self, look: Look) -> Stance:
        """A picture is judged as if it were a tile on a cell, and its foot is then moved back."""
        left, _, right, bottom = look_bounds(look, self._tiles.pictures.size(look.image))
        across, down = (left + right) / 2, bottom - self._grid.cell_size[1] / 2
        on_cell = look._replace(offset=(look.offset[0] - across, look.offset[1] - down))
        stance = self._relief.loose_stance(self._tiles.shape(on_cell), self._nested.layer.path)
        return self._nested.allows(stance.moved((across, down)))

    def _scenery(self, pictures: list[tuple[Tile, Pair]], repeat: Pair) -> PictureLayer:
        """Each picture stands on a whole pixel and its look takes the fraction, to match Tiled."""
        screen = np.array([place for _, place in pictures]) + self._nested.offset
        whole = np.floor(screen + 0.5)
        kinds: dict[tuple[int, Pair], int] = {}
        tiles: list[Tile] = []
        numbers = []
        for (tile, _), fraction in zip(pictures, (screen - whole).tolist(), strict=True):
            if (key := (id(tile), _nudge(tile.look, fraction))) not in kinds:
                kinds[key] = len(tiles)
                tiles.append(shifted(tile, key[1]))
            numbers.append(kinds[key])
        right, down = (whole + np.floor(np.add(self._space.origin, 0.5))).T
        positions = np.column_stack(self._grid.projection.to_world(right, down, self._nested.z))
        _check_reach(np.abs(positions).max())
        fields = self._nested.scenery_fields(self._tiles)
        return PictureLayer(
            tiles=tuple(tiles), kinds=np.array(numbers), positions=positions, repeat=repeat, **fields
        )


def _nudge(look: Look, fraction: Pair) -> Pair:
    """Art that is neither scaled nor turned lands on whole pixels, so that its copies can share one look."""
    (a, b, c, d), (right, down) = look.matrix, look.offset
    # Where a pixel's centre falls exactly between two of the art's, Tiled takes the earlier.
    across, along = fraction[0] + (a + b) * 1e-3, fraction[1] + (c + d) * 1e-3
    if not {a, b, c, d} <= {-1, 0, 1}:
        return across, along
    return math.floor(right + across + 0.5) - right, math.floor(down + along + 0.5) - down


def _check_reach(cells: float) -> None:
    if cells > COORDINATE_LIMIT:
        raise ContentError(f"it lies beyond the limit of {COORDINATE_LIMIT:,.0f} cells from the origin")

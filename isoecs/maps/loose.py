"""Object layers and image layers: what is on no cell."""

import math
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.assets.look import Look
from isoecs.errors import ContentError
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.maps.files import blamed
from isoecs.maps.model import ObjectData
from isoecs.maps.nesting import Nested
from isoecs.maps.objects import MapTile, Objects, Placing
from isoecs.maps.relief import Relief, Stance
from isoecs.maps.settings import Settings, stood
from isoecs.maps.space import Pair, look_bounds
from isoecs.maps.tiles import Tiles, shifted
from isoecs.render.layers import PictureLayer, Tile


class _Appearance(NamedTuple):
    """All that tile objects share when they differ only in where they are."""

    flat: Tile
    settings: Settings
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
        self._kinds: dict[object, int] = {}
        self._appearances: list[_Appearance] = []

    def read_objects(self) -> None:
        layer, data = self._nested.layer, self._nested.data
        placing = Placing(self._space.pixels_to_screen, self._to_world, layer.name, self._nested.z)
        objects, shown = [], []
        try:
            for item in data.objects:
                if item.tile:
                    _, _, tile, size, corner = self._appearances[kind := self._kind(item)]
                    item.width, item.height = size
                    objects.append(placing.object(item, tile, corner))
                    if item.visible:
                        shown.append((kind, item.x, item.y))
                else:
                    objects.append(placing.object(item))
                _check_reach(*objects[-1].position)
        except ContentError as error:
            raise blamed(f"object {item.id}", error) from None
        layer.objects = Objects(objects)
        if shown:
            if data.draworder == "topdown":
                shown.sort(key=itemgetter(2))
            kinds, x, y = np.array(shown).T
            stances = self._stances([each.flat.look for each in self._appearances])
            tiles = [
                stood(each.flat, stance, each.settings, self._grid)
                for each, stance in zip(self._appearances, stances, strict=True)
            ]
            screen = np.column_stack(self._space.pixels_to_screen(x, y))
            layer.scenery = self._scenery(tiles, kinds.astype(int).tolist(), screen, (0, 0))

    def read_image(self) -> None:
        nested, pictures = self._nested, self._tiles.pictures
        image = pictures.altered(pictures.of_image(nested.data.image), tinted=nested.tinted)
        tile = Tile(Look(image, (0, 0)))
        if settings := nested.settings | nested.overrides:
            tile = stood(tile, self._stances([tile.look])[0]._replace(tall=False), settings, self._grid)
        width, height = pictures.size(image)
        repeat = width * nested.data.repeatx, height * nested.data.repeaty
        nested.layer.scenery = self._scenery([tile], [0], np.zeros((1, 2)), repeat)

    def _to_world(self, point: Pair) -> Pair:
        return self._grid.projection.to_world(point[0] + self._origin[0], point[1] + self._origin[1])

    def _kind(self, item: ObjectData) -> int:
        """Which of the appearances a tile object has."""
        tiles, nested = self._tiles, self._nested
        own = tiles.settings(item.properties, nested.place)
        key = item.tile, item.width, item.height, item.rotation, item.opacity, frozenset(own.items())
        if (kind := self._kinds.setdefault(key, len(self._kinds))) == len(self._appearances):
            flat, size = tiles.flat(item.tile, nested.tinted, item), tiles.object_size(item)
            settings = tiles.tile_settings(item.tile, nested.settings) | own | nested.overrides
            described, corner = (
                tiles.describe(item.tile, flat.look),
                self._space.object_corner(item.tile, size),
            )
            self._appearances.append(_Appearance(flat, settings, described, size, corner))
        return kind

    def _stances(self, looks: list[Look]) -> list[Stance]:
        """A picture is judged as if it were a tile on a cell, and its foot is then moved back."""
        centers, on_cells = [], []
        for look in looks:
            left, _, right, bottom = look_bounds(look, self._tiles.pictures.size(look.image))
            across, down = (left + right) / 2, bottom - self._grid.cell_size[1] / 2
            centers.append((across, down))
            on_cells.append(look._replace(offset=(look.offset[0] - across, look.offset[1] - down)))
        return [
            self._nested.allows(self._relief.loose_stance(shape, self._nested.layer.path).moved(center))
            for shape, center in zip(self._tiles.shapes(on_cells), centers, strict=True)
        ]

    def _scenery(self, tiles: list[Tile], kinds: list[int], screen: Array, repeat: Pair) -> PictureLayer:
        """Each picture stands on a whole pixel and its look takes the fraction, to match Tiled."""
        screen = screen + self._nested.offset
        whole = np.floor(screen + 0.5)
        variants: dict[tuple[int, Pair], int] = {}
        numbers = [
            variants.setdefault((kind, _nudge(tiles[kind].look, fraction)), len(variants))
            for kind, fraction in zip(kinds, (screen - whole).tolist(), strict=True)
        ]
        right, down = (whole + np.floor(np.add(self._space.origin, 0.5))).T
        positions = np.column_stack(self._grid.projection.to_world(right, down, self._nested.z))
        _check_reach(*np.abs(positions).max(axis=0))
        return PictureLayer(
            tiles=tuple(shifted(tiles[kind], nudge) for kind, nudge in variants),
            kinds=np.array(numbers),
            positions=positions,
            repeat=repeat,
            **self._nested.scenery_fields(self._tiles),
        )


def _nudge(look: Look, fraction: Pair) -> Pair:
    """Art that is neither scaled nor turned lands on whole pixels, so that its copies can share one look."""
    (a, b, c, d), (right, down) = look.matrix, look.offset
    # Where a pixel's centre falls exactly between two of the art's, Tiled takes the earlier.
    across, along = fraction[0] + (a + b) * 1e-3, fraction[1] + (c + d) * 1e-3
    if not {a, b, c, d} <= {-1, 0, 1}:
        return across, along
    return math.floor(right + across + 0.5) - right, math.floor(down + along + 0.5) - down


def _check_reach(x: float, y: float) -> None:
    if abs(x) > COORDINATE_LIMIT or abs(y) > COORDINATE_LIMIT:
        raise ContentError(f"it lies beyond the limit of {COORDINATE_LIMIT:,.0f} cells from the origin")

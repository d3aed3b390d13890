"""From Tiled's tiles to the renderer's."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Assets
from isoecs.assets.look import Look
from isoecs.errors import ContentError, InvalidValueError
from isoecs.maps.files import Blame, Files
from isoecs.maps.model import ID_MASK, MapData, ObjectData, Properties, TileRef, TilesetData, find_tile
from isoecs.maps.objects import MapTile, collision_shapes
from isoecs.maps.pictures import Pictures
from isoecs.maps.settings import Settings, settings_in, stood
from isoecs.maps.silhouette import Silhouette, Silhouettes
from isoecs.maps.space import Pair, Space, placed
from isoecs.maps.terrain import Stance, Terrain
from isoecs.render.layers import Tile, TileLayer

MAX_KINDS = 2**17
"""Different tiles in one layer, counting each way of flipping one."""
MAX_DRAWN_SIDE = 2**17
_TABLE_LIMIT = 2**22


class Tiles:
    """What all of a map's layers share: its tilesets, their pictures and their outlines."""

    def __init__(
        self, data: MapData, space: Space, files: Files, assets: Assets, materials: Collection[str] | None
    ) -> None:
        self.data, self.space, self.assets = data, space, assets
        self.pictures = Pictures(files)
        self.warnings: dict[str, None] = {}
        self._materials = materials
        self._silhouettes = Silhouettes(space.grid)
        self._first_gids = {tileset: first for first, tileset in data.tilesets.items()}

    def flat(self, tile: TileRef, tinted: bool, item: ObjectData | None = None, shift: Pair = (0, 0)) -> Tile:
        """A tile with its animation, as a cell or an object shows it, not yet stood up."""
        grid, image = self.space.grid, self.pictures.of_tile(tile)
        drawn: Pair = self.pictures.size(image)
        if item:
            drawn = self.object_size(item)
        elif tile.tileset.tilerendersize == "grid":
            drawn = grid.tile

        def look(image: str) -> Look:
            image = self.pictures.altered(image, opacity=item.opacity if item else 1, tinted=tinted)
            if item is None:
                made = self.space.on_cell(tile, image, self.pictures.size(image), drawn)
                axes = self.space.slid_axes(made, shift)
                return made._replace(image=self.pictures.slid(image, axes)) if axes else made
            return self.space.as_object(tile, image, self.pictures.size(image), drawn, item.rotation)

        frames = tuple(
            (look(self.pictures.of_tile(tile._replace(id=frame.tileid))), frame.duration / 1000)
            for frame in tile.data.animation
        )
        return Tile(frames[0][0] if frames else look(image), frames=frames if len(frames) > 1 else ())

    def object_size(self, item: ObjectData) -> Pair:
        """Old files give tile objects no size."""
        natural = self.pictures.size(self.pictures.of_tile(item.tile))
        width, height = item.width or natural[0], item.height or natural[1]
        if not (1e-3 <= abs(width) <= MAX_DRAWN_SIDE and 1e-3 <= abs(height) <= MAX_DRAWN_SIDE):
            raise ContentError(
                f"its size, {width:g} x {height:g}, must be from 0.001 to {MAX_DRAWN_SIDE:,} pixels"
            )
        return width, height

    def shape(self, look: Look) -> Silhouette:
        return self._silhouettes.of(self.pictures[look.image], look)

    def settings(self, properties: Properties, place: str) -> Settings:
        return settings_in(properties, self._materials, partial(self.warn, place)) if properties else {}

    def tile_settings(self, tile: TileRef, layer: Settings) -> Settings:
        """The more particular wins: a tile over its layer, and that over the tileset."""
        place = f'tileset "{tile.tileset.name}"'
        return (
            self.settings(tile.tileset.properties, place) | layer | self.settings(tile.data.properties, place)
        )

    def warn(self, place: str, cause: str) -> None:
        self.warnings[f"{self.data.path}: {place}: {cause}"] = None

    def describe(self, tile: TileRef, look: Look) -> MapTile:
        first, data = self._first_gids.get(tile.tileset), tile.data
        shapes = collision_shapes(
            tile, self.pictures.size(look.image), lambda at: placed(look, [at])[0], self.space
        )
        gid = None if first is None else first + tile.id | tile.flags << 28
        return MapTile(gid, tile.tileset.name, tile.id, data.class_name, data.properties, look.image, shapes)


class Palette:
    """The kinds of tile in one tile layer. `shift` is from a cell's centre to where its tile is placed."""

    def __init__(
        self, tiles: Tiles, name: str, settings: Settings, overrides: Settings, shift: Pair, tinted: bool
    ) -> None:
        self._tiles, self._name, self.shift, self._tinted = tiles, name, shift, tinted
        self._settings, self._overrides = settings, overrides
        self._kinds: dict[int, int] = {}
        self._refs: list[TileRef] = []
        self._flat: list[Tile] = []
        self._described: dict[int, MapTile] = {}
        self._terrain: Terrain | None = None
        self.shapes: list[Silhouette] = []

    @property
    def tilesets(self) -> set[TilesetData]:
        return {tile.tileset for tile in self._refs}

    @property
    def gids(self) -> dict[int, int]:
        """The global id of each kind."""
        return {kind: gid for gid, kind in self._kinds.items()}

    def number(self, gids: Array, origin: tuple[int, int]) -> Array:
        """Give each global id a kind, and return the cells' kinds."""
        keys = gids[is_filled := gids != 0]
        keys = keys << 4 | keys >> 28  # With the flags at the low end, the keys are small enough for a table.
        if (largest := int(keys.max(initial=0))) < _TABLE_LIMIT:
            seen = np.zeros(largest + 1, bool)
            seen[keys] = True
            used = slots = np.flatnonzero(seen)
        else:
            used = np.unique(keys)
            keys, slots = used.searchsorted(keys), np.arange(len(used))
        if len(used) > MAX_KINDS:
            raise ContentError(f"it has {len(used):,} different tiles, more than the limit of {MAX_KINDS:,}")
        table = np.full(slots.max(initial=0) + 1, -1, np.int32)
        for slot, key in zip(slots.tolist(), used.tolist(), strict=True):
            if (gid := key >> 4 | (key & 15) << 28) & ID_MASK:
                try:
                    table[slot] = self._add(gid)
                except ContentError as error:
                    j, i = np.unravel_index((gids == gid).argmax(), gids.shape)
                    raise ContentError(f"cell ({i + origin[0]}, {j + origin[1]}): {error}") from None
        cells = np.full(gids.shape, -1, np.int32)
        cells[is_filled] = table.take(keys)
        return cells

    def stand(self, terrain: Terrain, stances: list[Stance]) -> tuple[Tile, ...]:
        self._terrain = terrain
        return tuple(map(self._stood, range(len(stances)), stances))

    def kind_of(self, gid: int, layer: TileLayer) -> int:
        """A tile that the layer has not had before is added to it."""
        if not (isinstance(gid, Integral) and 0 < gid < 2**32):
            raise InvalidValueError(f'layer "{self._name}": a gid is a whole number of 32 bits, not {gid!r}')
        if gid not in self._kinds:
            assert self._terrain
            with Blame(f'{self._tiles.data.path}: layer "{self._name}"'):
                kind = self._add(int(gid))
            self._tiles.pictures.register(self._tiles.assets)
            layer.tiles += (self._stood(kind, self._terrain.late_stance(self.shapes[kind], self._name)),)
        return self._kinds[gid]

    def describe(self, kind: int) -> MapTile:
        if kind not in self._described:
            look = shifted(self._flat[kind], self.shift).look
            self._described[kind] = self._tiles.describe(self._refs[kind], look)
        return self._described[kind]

    def _add(self, gid: int) -> int:
        tile = find_tile(self._tiles.data.tilesets, gid)
        flat = self._tiles.flat(tile, self._tinted, shift=self.shift)
        self._kinds[gid] = len(self._refs)
        self._refs.append(tile)
        self._flat.append(flat)
        self.shapes.append(self._tiles.shape(flat.look))
        return self._kinds[gid]

    def _stood(self, kind: int, stance: Stance) -> Tile:
        settings = self._tiles.tile_settings(self._refs[kind], self._settings) | self._overrides
        stance = stance.moved(self.shift)
        # The halves of an odd cell size go into the layer's offset, to be rounded with each cell's place.
        across, down = self._tiles.space.odd_halves
        return stood(shifted(self._flat[kind], (-across, -down)), stance, settings, self._tiles.space.grid)


def shifted(tile: Tile, by: Pair) -> Tile:
    def moved(look: Look) -> Look:
        return look._replace(offset=(look.offset[0] + by[0], look.offset[1] + by[1]))

    if by == (0, 0):
        return tile
    return replace(
        tile, look=moved(tile.look), frames=tuple((moved(look), time) for look, time in tile.frames)
    )

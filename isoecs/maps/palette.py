"""The kinds of tile that one layer has."""

from numbers import Integral

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import ContentError, InvalidValueError
from isoecs.maps.files import Blame
from isoecs.maps.model import ID_MASK, TileRef, TilesetData, find_tile
from isoecs.maps.objects import MapTile
from isoecs.maps.relief import Relief, Stance
from isoecs.maps.settings import Settings, stood
from isoecs.maps.silhouette import Silhouette
from isoecs.maps.space import Pair
from isoecs.maps.tiles import Tiles, shifted
from isoecs.render.layers import Tile, TileLayer

MAX_KINDS = 2**17
"""Different tiles in one layer, counting each way of flipping one."""
_TABLE_LIMIT = 2**22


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
        self._relief: Relief | None = None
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

    def stand(self, relief: Relief, stances: list[Stance]) -> tuple[Tile, ...]:
        self._relief = relief
        return tuple(map(self._stood, range(len(stances)), stances))

    def kind_of(self, gid: int, layer: TileLayer) -> int:
        """A tile that the layer has not had before is added to it."""
        if not (isinstance(gid, Integral) and 0 < gid < 2**32):
            raise InvalidValueError(f'layer "{self._name}": a gid is a whole number of 32 bits, not {gid!r}')
        if gid not in self._kinds:
            assert self._relief
            with Blame(f'{self._tiles.data.path}: layer "{self._name}"'):
                kind = self._add(int(gid))
            self._tiles.pictures.register(self._tiles.assets)
            layer.tiles += (self._stood(kind, self._relief.late_stance(self.shapes[kind], self._name)),)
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

"""The kinds of tile that one layer has."""

from numbers import Integral

import numpy as np

from isoecs.errors import ContentError, InvalidValueError
from isoecs.maps.files import Blame
from isoecs.maps.model import Numbered, TileRef, TilesetData, find_tile
from isoecs.maps.objects import MapTile
from isoecs.maps.relief import Relief, Stance
from isoecs.maps.settings import Settings, stood
from isoecs.maps.silhouette import Silhouette
from isoecs.maps.space import Pair
from isoecs.maps.tiles import Tiles, shifted
from isoecs.render.layers import Tile, TileLayer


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

    def fill(self, numbered: Numbered, origin: tuple[int, int]) -> None:
        """Take in the kinds that the layer has in its file."""
        for kind, gid in enumerate(numbered.gids):
            try:
                self._add(gid)
            except ContentError as error:
                j, i = np.argwhere(numbered.cells == kind)[0]
                raise ContentError(f"cell ({i + origin[0]}, {j + origin[1]}): {error}") from None
        self.shapes += self._tiles.shapes(flat.look for flat in self._flat)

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
            self.shapes += self._tiles.shapes([self._flat[kind].look])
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
        return self._kinds[gid]

    def _stood(self, kind: int, stance: Stance) -> Tile:
        settings = self._tiles.tile_settings(self._refs[kind], self._settings) | self._overrides
        stance = stance.moved(self.shift)
        # The halves of an odd cell size go into the layer's offset, to be rounded with each cell's place.
        across, down = self._tiles.space.odd_halves
        return stood(shifted(self._flat[kind], (-across, -down)), stance, settings, self._tiles.space.grid)

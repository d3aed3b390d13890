"""The kinds of tile that one layer has."""

from numbers import Integral
from typing import NamedTuple

import numpy as np

from isoecs.errors import ContentError, InvalidValueError
from isoecs.maps.files import Blame, blamed
from isoecs.maps.model import Numbered, TileRef, TilesetData, find_tile
from isoecs.maps.objects import MapTile
from isoecs.maps.relief import Relief, Stance
from isoecs.maps.settings import Settings, stood
from isoecs.maps.silhouette import Silhouette
from isoecs.maps.space import Pair
from isoecs.maps.tiles import Tiles, shifted
from isoecs.render.layers import Tile, TileLayer


class _Kind(NamedTuple):
    ref: TileRef
    flat: Tile


class Palette:
    """The map's tiles among one tile layer's kinds. `shift` is from a cell's centre to where its tile is placed."""

    def __init__(
        self, tiles: Tiles, name: str, settings: Settings, overrides: Settings, shift: Pair, tinted: bool
    ) -> None:
        self._tiles, self._name, self.shift, self._tinted = tiles, name, shift, tinted
        self._settings, self._overrides = settings, overrides
        self._numbers: dict[int, int] = {}
        self._kinds: dict[int, _Kind] = {}  # with gaps where the game has added tiles of its own
        self._described: dict[int, MapTile] = {}
        self._relief: Relief | None = None

    @property
    def tilesets(self) -> set[TilesetData]:
        return {kind.ref.tileset for kind in self._kinds.values()}

    @property
    def gids(self) -> dict[int, int]:
        """The global id of each kind."""
        return {kind: gid for gid, kind in self._numbers.items()}

    def fill(self, numbered: Numbered, origin: tuple[int, int]) -> list[Silhouette]:
        """Take in the kinds that the layer has in its file, and measure them."""
        for kind, gid in enumerate(numbered.gids):
            try:
                self._add(gid, kind)
            except ContentError as error:
                j, i = np.argwhere(numbered.cells == kind)[0]
                raise blamed(f"cell ({i + origin[0]}, {j + origin[1]})", error) from None
        return self._tiles.shapes(kind.flat.look for kind in self._kinds.values())

    def stand(self, relief: Relief, stances: list[Stance]) -> tuple[Tile, ...]:
        self._relief = relief
        return tuple(map(self._stood, self._kinds.values(), stances))

    def kind_of(self, gid: int, layer: TileLayer) -> int:
        """A tile that the layer has not had before is added to it."""
        if not (isinstance(gid, Integral) and 0 < gid < 2**32):
            raise InvalidValueError(f'layer "{self._name}": a gid is a whole number of 32 bits, not {gid!r}')
        if gid not in self._numbers:
            assert self._relief
            with Blame(f'{self._tiles.data.path}: layer "{self._name}"'):
                kind = self._add(int(gid), len(layer.tiles))
            self._tiles.pictures.register(self._tiles.assets)
            (shape,) = self._tiles.shapes([kind.flat.look])
            layer.tiles += (self._stood(kind, self._relief.late_stance(shape, self._name)),)
        return self._numbers[gid]

    def describe(self, kind: int) -> MapTile | None:
        """None for an empty cell, and for a tile that is the game's own."""
        if kind not in self._described and kind in self._kinds:
            ref, flat = self._kinds[kind]
            self._described[kind] = self._tiles.describe(ref, shifted(flat, self.shift).look)
        return self._described.get(kind)

    def _add(self, gid: int, number: int) -> _Kind:
        ref = find_tile(self._tiles.data.tilesets, gid)
        self._kinds[number] = _Kind(ref, self._tiles.flat(ref, self._tinted, shift=self.shift))
        self._numbers[gid] = number
        return self._kinds[number]

    def _stood(self, kind: _Kind, stance: Stance) -> Tile:
        settings = self._tiles.tile_settings(kind.ref, self._settings) | self._overrides
        # The halves of an odd cell size go into the layer's offset, to be rounded with each cell's place.
        across, down = self._tiles.space.odd_halves
        flat = shifted(kind.flat, (-across, -down))
        return stood(flat, stance.moved(self.shift), settings, self._tiles.space.grid)

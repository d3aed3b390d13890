"""From Tiled's tiles to the renderer's."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

from isoecs.assets import Assets
from isoecs.assets.look import Look
from isoecs.errors import ContentError
from isoecs.maps.files import Files
from isoecs.maps.model import MapData, ObjectData, Properties, TileRef
from isoecs.maps.objects import MapTile, collision_shapes
from isoecs.maps.pictures import Pictures
from isoecs.maps.settings import Settings, settings_in
from isoecs.maps.silhouette import Silhouette, silhouettes
from isoecs.maps.space import Pair, Space
from isoecs.render.layers import Tile

MAX_DRAWN_SIDE = 2**17


class Tiles:
    """What all of a map's layers share: its tilesets, their pictures and their outlines."""

    def __init__(
        self, data: MapData, space: Space, files: Files, assets: Assets, materials: Collection[str] | None
    ) -> None:
        self.data, self.space, self.assets = data, space, assets
        self.pictures = Pictures(files)
        self.warnings: dict[str, None] = {}
        self._materials = materials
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

    def shapes(self, looks: Iterable[Look]) -> list[Silhouette]:
        return silhouettes([(self.pictures[look.image], look) for look in looks], self.space.grid)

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
        shapes = collision_shapes(tile, look, self.pictures.size(look.image), self.space)
        gid = None if first is None else first + tile.id | tile.flags << 28
        return MapTile(gid, tile.tileset.name, tile.id, data.class_name, data.properties, look.image, shapes)


def shifted(tile: Tile, by: Pair) -> Tile:
    def moved(look: Look) -> Look:
        return look._replace(offset=(look.offset[0] + by[0], look.offset[1] + by[1]))

    if by == (0, 0):
        return tile
    return replace(
        tile, look=moved(tile.look), frames=tuple((moved(look), time) for look, time in tile.frames)
    )

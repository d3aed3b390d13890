"""The half of an app that says what is drawn: its map, cameras and light."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from isoecs import checks
from isoecs.app.physics import Physics
from isoecs.app.world import World
from isoecs.arrays import Color
from isoecs.assets import Assets
from isoecs.assets.look import Look
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry import COORDINATE_LIMIT, Camera, Grid
from isoecs.geometry.camera import MAX_FRAME_SIDE, Area
from isoecs.render.crew import MAX_THREADS
from isoecs.render.layers import MAX_COST, MIN_COST, Layer, Tile, TileLayer
from isoecs.systems import Hit, Picker, Renderer
from isoecs.terrain import Terrain

if TYPE_CHECKING:
    from isoecs.maps import Level


class Setting:
    def __init__(self, size: tuple[int, int], grid: Grid, seed: int | None) -> None:
        self.world = World(seed)
        self.assets = Assets()
        self.renderer = Renderer(self.world, self.assets, checked_size(size), grid)
        """What the frame's systems share, for a pass of your own."""
        self.materials = self.renderer.materials
        self.models = self.renderer.models
        self.switches = self.renderer.switches
        self.effects = self.renderer.effects
        self.camera = self.add_camera()
        self.level: Level | None = None
        """The map that `load_map` last loaded."""
        self.level_overrides: Mapping[str, Any] | None = None
        self.own_grid = grid
        """The grid that the app was made with, whatever map has since been loaded."""
        self.terrain = Terrain(self.renderer)
        """What each cell of the layers is like: solid, opaque, raised, dear to cross."""
        self.physics = Physics(self)
        self._rise = grid.rise
        self._picker = Picker(self.renderer)

    @property
    def size(self) -> tuple[int, int]:
        """The frame's width and height."""
        return self.renderer.size

    @property
    def grid(self) -> Grid:
        return self.renderer.grid

    @property
    def layers(self) -> list[Layer]:
        """The map's layers, lowest first. Take one out of the list to be rid of it."""
        return self.renderer.layers

    @property
    def cameras(self) -> list[Camera]:
        """`camera`, and then those that `add_camera` made. Each is drawn over those before it."""
        return self.renderer.cameras

    @property
    def ambient(self) -> Color:
        """The colour of daylight. White draws art as painted."""
        return self.renderer.ambient

    @ambient.setter
    def ambient(self, color: Color) -> None:
        checks.numbers("ambient", color, 3, 0, 255)
        self.renderer.ambient = color[0], color[1], color[2]

    @property
    def background(self) -> tuple[int, int, int, int]:
        """What shows where nothing is drawn: RGB or RGBA."""
        return self.renderer.background

    @background.setter
    def background(self, color: Sequence[int]) -> None:
        rgba = (*color, 255) if hasattr(color, "__len__") and len(color) == 3 else color
        self.renderer.background = checks.numbers("background", rgba, 4, 0, 255, whole=True)

    @property
    def threads(self) -> int:
        """How many threads draw. It starts as the number of cores, and never changes the picture."""
        return self.renderer.threads

    @threads.setter
    def threads(self, count: int) -> None:
        (self.renderer.threads,) = checks.numbers("threads", [count], 1, 1, MAX_THREADS, whole=True)

    def add_camera(self, viewport: Area | None = None, *, scissor: Area | None = None) -> Camera:
        """Add a camera that draws on part of the frame: (left, top, width, height)."""
        camera = Camera(self.grid, self.size)
        camera.viewport, camera.scissor = viewport, scissor
        camera.display_scale = self.cameras[0].display_scale if self.cameras else 1.0
        self.cameras.append(camera)
        return camera

    def add_tiles(
        self,
        cells: ArrayLike,
        names: Sequence[str | Tile],
        *,
        heights: ArrayLike | None = None,
        sides: str | None = None,
        material: str = "ground",
        box: tuple[float, float, float] | None = None,
        origin: tuple[int, int] = (0, 0),
        name: str = "",
        solid: bool | Collection[str] = False,
        ramps: Collection[str] = (),
        costs: Mapping[str, float] | None = None,
    ) -> TileLayer:
        """Lay a layer over those already there: `cells[y, x]` indexes `names`, and -1 is empty.

        `heights`, shaped like `cells`, raises cells; the image `sides` covers what that bares. With a `box`
        the tiles stand up, to sort among entities and cast shadows. `origin` is the cell of `cells[0, 0]`.
        `solid` (True for all), `ramps` and `costs` say by image name what the tiles are like to walk on.
        """
        if isinstance(names, str):
            raise InvalidValueError(f'names must be a list of image names, such as ["{names}"]')
        self.materials.number(material)
        if sides is not None:
            self.assets.info(sides)
        if box is not None:
            box = checks.numbers("box", box, 3, 0, COORDINATE_LIMIT)
        tiles = tuple(
            each if isinstance(each, Tile) else self._tile(each, material, box, sides) for each in names
        )
        tiles = _for_walking(tiles, solid, ramps, costs or {})
        origin = checks.numbers("origin", origin, 2, -COORDINATE_LIMIT, COORDINATE_LIMIT, whole=True)
        layer = TileLayer(name=name, tiles=tiles, cells=cells, heights=heights, origin=origin)  # type: ignore[arg-type]
        self.layers.append(layer)
        return layer

    def load_map(self, path: str | os.PathLike[str], layers: Mapping[str, Any] | None = None) -> "Level":
        """Replace the layers and the grid with a Tiled map's. Entities stay.

        `layers` overrides a layer's material class, height or solidity, by its name.
        """
        return self.use_level(self.read_level(path, layers), layers)

    def read_level(
        self, path: str | os.PathLike[str], layers: Mapping[str, Any] | None = None, **options: Any
    ) -> "Level":
        """The first half of `load_map`, which changes nothing but the assets."""
        from isoecs.maps import load_level

        materials = list(self.materials)
        return load_level(path, self.assets, layers=layers, rise=self._rise, materials=materials, **options)

    def use_level(self, level: "Level", layers: Mapping[str, Any] | None = None) -> "Level":
        """The second half of `load_map`."""
        self.level, self.level_overrides, self.layers[:] = level, layers, level.scenery
        self.terrain.unset_all()
        self.physics.use_level(level, layers)
        if level.grid != self.grid:
            self.renderer.set_grid(level.grid)
        return level

    def drop_level(self, grid: Grid) -> None:
        """Have no map and no layers."""
        self.level, self.level_overrides, self.layers[:] = None, None, []
        self.terrain.unset_all()
        self.physics.use_level(None)
        if grid != self.grid:
            self.renderer.set_grid(grid)

    def pick(self, px: float, py: float, materials: Collection[str] | str | None = None) -> Hit | None:
        """What shows at a pixel, or None. With `materials`, all of other classes is looked through.

        It skips effects, faded walls and pixels under half opacity.
        """
        self.world.sync()
        return self._picker.pick(px, py, materials)

    def _tile(
        self, image: str, material: str, box: tuple[float, float, float] | None, side: str | None
    ) -> Tile:
        info, projection = self.assets.info(image), self.grid.projection
        (width, height), cell_height = info.size, self.grid.cell_size[1]
        left, top = info.anchor or (width / 2, height - cell_height / 2)
        if box is None and self.materials[material].stage != "ground":
            box = info.box or (1, 1, max((top - info.content[1] - cell_height / 2) / projection.rise, 0))
        shadow = "box" if box and box[2] else None
        return Tile(Look(image, (-left, -top)), box, material, shadow, keeps_order=box is None, side=side)  # type: ignore[arg-type]


def _for_walking(
    tiles: tuple[Tile, ...], solid: bool | Collection[str], ramps: Collection[str], costs: Mapping[str, float]
) -> tuple[Tile, ...]:
    images = [tile.look.image for tile in tiles]
    if isinstance(solid, bool):
        solid = images if solid else []
    solid, ramps = ([names] if isinstance(names, str) else names for names in (solid, ramps))
    for image in (*solid, *ramps, *costs):
        if image not in images:
            raise InvalidValueError(unknown("tile", image, images))
    costs = {name: checks.number(f'the cost of "{name}"', costs[name], MIN_COST, MAX_COST) for name in costs}
    return tuple(
        replace(
            tile,
            solid=tile.solid or image in solid,
            ramp=tile.ramp or image in ramps,
            cost=costs.get(image, tile.cost),
        )
        for tile, image in zip(tiles, images, strict=True)
    )


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = checks.numbers("size", size, 2, 1, MAX_FRAME_SIDE, whole=True)
    return width, height

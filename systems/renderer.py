"""What the frame's systems share."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from isoecs.arrays import Array, Color, Pixels
from isoecs.assets import Assets
from isoecs.assets.models import Models
from isoecs.ecs import World
from isoecs.errors import InvalidValueError, IsoecsError
from isoecs.geometry import Camera, Grid
from isoecs.render.art import Art
from isoecs.render.crew import available_cores
from isoecs.render.culling import Batch
from isoecs.render.frame import Frame
from isoecs.render.layers import Layer
from isoecs.render.listing import shown_pieces
from isoecs.render.materials import Materials
from isoecs.render.post import Effects
from isoecs.render.repaint import RepaintingView
from isoecs.render.resample import Style, Window
from isoecs.render.scenery import Center, Scenery
from isoecs.render.spatial import Rect
from isoecs.render.veil import Veil
from isoecs.render.view import View

from .mesh_index import MeshIndex
from .motion import Motion
from .rows import NO_ROWS
from .sprite_index import SpriteIndex


@dataclass(slots=True)
class Switches:
    """Parts of the picture that can be turned off during play, and views that show how it is made."""

    shadows: bool = True
    decals: bool = True
    light: bool = True
    textures: bool = True
    fog: bool = True
    blur: bool = True
    refine: bool = False
    """Smooth the edges of shadows, decals and intersections, over a few frames, once nothing moves."""
    view: Literal["depth", "normals", "stencil", "overdraw", "boxes"] | None = None


@dataclass
class Fading:
    """How far something has given way to a revealed entity."""

    entity: int
    alpha: float
    radius: float | None
    seconds: float
    progress: float = 0.0

    @property
    def strength(self) -> float:
        return self.progress * (1 - self.alpha)


class CameraView(RepaintingView):
    """A camera's view, and where it goes on the frame."""

    area: tuple[int, int, int, int]
    """Left, top, right and bottom."""
    seen: Rect
    """The part of the plane whose art may reach it."""

    def __init__(self, camera: Camera) -> None:
        super().__init__()
        self.camera = camera
        self.is_recolored = False
        self._stages_done: set[str] = set()

    def aim(self, art: Art, style: Style, window: Window, threads: int = 1) -> Rect:
        self._stages_done = set()
        return super().aim(art, style, window, threads)

    def cull(self, art: Art, materials: Array, batches: list[Batch]) -> None:
        super().cull(art, materials, batches)
        self._stages_done = {"culling"}

    def sort(self) -> None:
        self.require("culling")
        super().sort()

    def rasterize(self) -> None:
        self.require("culling")
        self._stages_done.add("raster")
        super().rasterize()

    def finish(self) -> None:
        self.require("raster")
        if "composite" in self._stages_done:
            raise IsoecsError('a pass that reads fragments must run before "composite", which uses them up')
        super().finish()

    def composite(self, edition: object = None) -> Pixels:
        self.require("raster")
        if self._chain.stages:  # else `finish` has kept all that they made
            self._stages_done.add("composite")
        return super().composite(edition)

    def require(self, system: str) -> None:
        """Any system can be switched off, but kernels must never read what an earlier frame left."""
        if system not in self._stages_done:
            raise IsoecsError(
                f'the "{system}" system has not run in this frame, and what follows it needs it'
            )


class Source(Protocol):
    """More to draw, but not to pick."""

    @property
    def edition(self) -> object:
        """Differs whenever what it gives may."""

    def near(self, view: CameraView) -> Batch:
        """Its items. It may give the view motes as well."""


@dataclass(eq=False)
class Renderer:
    world: World
    assets: Assets
    size: tuple[int, int]
    grid: Grid
    cameras: list[Camera] = field(default_factory=list)
    """Each is drawn over those before it."""
    layers: list[Layer] = field(default_factory=list)
    materials: Materials = field(default_factory=Materials)
    switches: Switches = field(default_factory=Switches)
    models: Models = field(default_factory=Models)
    effects: Effects = field(default_factory=Effects)
    ambient: Color = (255, 255, 255)
    background: tuple[int, int, int, int] = (0, 0, 0, 255)
    threads: int = field(default_factory=available_cores)
    fading: dict[int, Fading] = field(default_factory=dict)
    """By the id of the item that fades."""
    veil: Veil | None = None
    sources: list[Source] = field(default_factory=list)
    views: list[CameraView] = field(default_factory=list)
    """This frame's, one for each camera that draws anything."""
    frame: Frame = field(default_factory=Frame)
    is_drawing: bool = False
    may_rest: bool = False
    """Whether the systems from camera to composite are to run with nothing between them."""
    is_resting: bool = False
    """Whether this frame's views are the last's, and need no work."""

    def __post_init__(self) -> None:
        self.motion = Motion(self.world)
        self.concealed, self._occlusion = NO_ROWS, View()
        self.set_grid(self.grid)

    @property
    def views_to_paint(self) -> list[CameraView]:
        return [] if self.is_resting else self.views

    @property
    def pixels(self) -> Pixels | None:
        """The frame so far, premultiplied, to be changed anywhere. See `frame` for cheaper ways."""
        return None if self.frame.pixels is None else self.frame.to_change()

    def set_grid(self, grid: Grid) -> None:
        """Change the projection, and start afresh all that depends on it."""
        self.grid = grid
        for camera in self.cameras:
            x, y = camera.grid.projection.to_world(*camera.center)
            camera.grid, camera.center = grid, grid.projection.to_plane(x, y)
        self.art = Art(self.assets, grid.projection)
        self.sprites = SpriteIndex(self.world, self.art, self.materials, self.motion)
        self.meshes = MeshIndex(self.world, self.art, self.models, self.motion, self.sprites.material_numbers)
        self.scenery = Scenery(grid, self.art, self.materials)
        self._replaced: set[str] = set()

    def refresh(self) -> None:
        """Catch up with the world, the layers and the assets."""
        self._replaced |= self.art.catch_up()
        self.sprites.refresh(self._replaced, self.concealed)
        self.meshes.refresh(self.sprites.is_concealed)
        self.scenery.update(self.layers, self.world.time, self._replaced)
        self._replaced = set()

    def conceal(self, rows: Array) -> None:
        """Leave out these rows' entities, and no others: they are not drawn or picked, and cast no shadow."""
        self.concealed = np.unique(np.asarray(rows, np.int64))
        if len(self.concealed) and not 0 <= self.concealed[0] <= self.concealed[-1] < self.world.capacity:
            raise InvalidValueError(f"the rows to conceal must be from 0 to {self.world.capacity - 1}")

    def is_concealed(self, entity: int) -> bool:
        return len(self.concealed) > 0 and self.world.row(entity) in self.concealed

    def style_of(self, camera: Camera) -> Style:
        return Style(camera.magnification, camera.sampling == "smooth", bool(self.switches.textures))

    def standing(self, rect: Rect, style: Style, center: Center = None) -> list[Batch]:
        """All but the flat ground that may draw on a rectangle of the plane."""

        def shown(stand_ins: Batch, window: Window) -> set[int]:
            view = self._occlusion
            near = view.aim(self.art, style, window)
            view.cull(
                self.art,
                self.materials.table,
                [*self.scenery.standing(near, center), self.sprites.near(near), stand_ins],
            )
            view.items["alpha"][[index for index, _ in self.faded(view.items)]] = 0.5
            view.sort()
            view.rasterize()
            owners = view.fragments.pieces["item"][shown_pieces(view.fragments)]
            return set(view.items["id"][owners].tolist())

        meshes = [self.meshes.near(rect, style, shown, self.threads)] if len(self.meshes) else []
        return [*self.scenery.standing(rect, center), self.sprites.near(rect), *meshes]

    def probe(self, view: View, style: Style, window: Window, center: Center = None) -> None:
        """Cull and sort what stands in a small window, to answer a question and not to draw."""
        if not self.is_drawing:
            self.art.atlas.frame += 1
        rect = view.aim(self.art, style, window)
        view.cull(self.art, self.materials.table, self.standing(rect, style, center))
        view.sort()

    def faded(self, items: Array) -> list[tuple[int, Fading]]:
        """The indices of the items that are giving way."""
        found = np.flatnonzero(np.isin(items["id"], list(self.fading))).tolist() if self.fading else []
        return [(index, self.fading[int(items["id"][index])]) for index in found]


def parallax_center(camera: Camera) -> Center:
    return (
        (camera.center[0] + camera.drift[0], camera.center[1] + camera.drift[1]) if camera.parallax else None
    )

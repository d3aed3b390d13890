"""One view of the world on its way to pixels. Each method is a stage, and fills in what the next one reads."""

import functools
from typing import Any

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.render import composite, culling, lighting, motes, order, raster
from isoecs.render.air import Air
from isoecs.render.art import Art
from isoecs.render.bins import bin_rects
from isoecs.render.buffers import Buffers
from isoecs.render.chain import Chain, Stage
from isoecs.render.composite import Canvas, Kept
from isoecs.render.crew import Job
from isoecs.render.culling import Batch
from isoecs.render.lighting import ONLY_THE_SUN, Lights
from isoecs.render.mote_shading import Shading
from isoecs.render.motes import Motes
from isoecs.render.raster import Sheets
from isoecs.render.records import AREA, BAND, DAB, LINE, TILE, Bins, Dabs, Fragments, Lens, Room, Scene
from isoecs.render.resample import Style, Window
from isoecs.render.spatial import Rect
from isoecs.render.volumes import NO_VOLUMES, Volumes

_NO_TEXELS = np.zeros(0, np.uint32)
_CLEAR_AIR = Air()
_NO_SHADOWS = NO_VOLUMES, Bins(np.zeros(0, np.int64), np.zeros(0, np.int32))
_NO_DABS = Dabs(np.zeros((0, 0), DAB), np.zeros((0, 0), np.int32))
_TILES_TO_A_THREAD = 8


class View:
    lens: Lens
    style: Style
    window: Window
    """What it shows, in output pixels from the world's origin."""
    items: Array
    rects: Array
    _order: Array | None
    bins: Bins
    areas: Array
    """By tile: what is to be painted."""
    patches: Array
    """The colours of the pieces that are `patched`."""
    lights: Lights
    light_rects: Array
    air: Air
    motes: Motes | None
    shadows: tuple[Volumes, Bins]

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.threads = 1
        self.seconds: dict[str, float] = {}
        """What each stage's work on pixels took, in the last `composite`."""
        self._chain = Chain()
        self._sheets, self._kept = Sheets.new(0, 0), Kept.new(0, 0)
        self._placed: tuple[object, Any] = None, None

    def aim(self, art: Art, style: Style, window: Window, threads: int = 1) -> Rect:
        """Look at a window of the output, and return the part of the plane whose art may reach it."""
        self.style, self.window, self.threads = style, window, threads
        self.lens = culling.lens_for(art.projection, style.zoom, self._covered(window))
        self.patches, self.air, self._chain.stages, self.seconds = _NO_TEXELS, _CLEAR_AIR, {}, {}
        self.motes, self.shadows, self._dabs = None, _NO_SHADOWS, _NO_DABS
        return culling.seen_by(self.lens, style.zoom)

    def cull(self, art: Art, materials: Array, batches: list[Batch]) -> None:
        self._atlas = art.atlas
        self.items, self.rects = culling.cull(self.buffers, art, materials, self.lens, self.style, batches)
        self._order, self._in_doubt = None, False

    @property
    def order(self) -> Array:
        """The items, from front to back. Until they are sorted, the last gathered is in front."""
        return np.arange(len(self.items) - 1, -1, -1) if self._order is None else self._order

    @order.setter
    def order(self, order: Array) -> None:
        self._order = order

    @property
    def scene(self) -> Scene:
        """Made afresh for each kernel, since the atlas replaces its arrays when it grows."""
        return Scene(self.items, self.rects, self._atlas.stamps, self._atlas.texels)

    def place_lights(self, records: Array = ONLY_THE_SUN) -> None:
        """Keep the lights that may reach the view, the first of which is the sun."""
        # With the sun alone, which reaches every tile, a scroll changes nothing.
        state = records.tobytes(), (self.lens.columns, self.lens.rows) if len(records) == 1 else self.lens
        if state != self._placed[0]:
            self._placed = state, lighting.place(self.buffers, self.lens, records)
        self.lights, self.light_rects = self._placed[1]

    def sort(self) -> None:
        self.order, self._in_doubt = order.front_to_back(self.buffers, self.lens, self.items)

    def rasterize(self) -> None:
        self.bins = bin_rects(
            self.buffers, "items", self.rects, self.lens.columns, self.lens.rows, self.order
        )
        self.areas = areas_within(self.lens.columns, self.lens.rows, self.lens.clip)
        self.submit("raster", self._raster_job)

    def submit(self, name: str, stage: Stage) -> None:
        self._chain.stages[name] = stage

    def finish(self) -> None:
        """Have every stage that has been submitted done, on every tile, and keep what they make."""
        if self._chain.stages:
            self._run_chain(keeps=True)

    @property
    def fragments(self) -> Fragments:
        self.finish()
        return self.current_fragments

    @property
    def current_fragments(self) -> Fragments:
        """For a stage's job, which may read only the tile that it is given."""
        return self._sheets.fragments

    def composite(self) -> Pixels:
        """The window's pixels, premultiplied. They are valid until the next call."""
        stride = self.stride(self.lens.columns)
        canvas = Canvas(self.buffers.get("canvas", self.lens.rows * TILE * stride, np.uint32), 0, stride)
        return self._paint(canvas)

    @staticmethod
    def stride(columns: int) -> int:
        return columns * TILE + 16  # never a large power of two, which would crowd a few of the cache's sets

    def _covered(self, window: Window) -> Window:
        return window

    def _raster_job(self, room: Room) -> Job:
        self._sheets = self._sheets.fitting(len(self.areas), self.threads, room.size)
        return raster.job(self.lens, self.scene, self.bins, self.areas, room, self._in_doubt, self._sheets)

    def _motes_job(self, seen: Motes, room: Room) -> Job:
        shape, get = (self.threads, room.size), self.buffers.get
        self._dabs = Dabs(
            get("dabs", self.threads * room.size, DAB).reshape(shape),
            get("dab heads", self.threads * room.size, np.int32).reshape(shape),
        )
        work = get("dab work", self.threads * room.size * 4, np.int32).reshape(self.threads, 4, -1)
        shading = Shading(self.lights, self.air, *self.shadows)
        return motes.job(self.lens, self.scene, self.current_fragments, seen, shading, self._dabs, work)

    def _composite_job(self, canvas: Canvas, room: Room) -> Job:
        threads, tiles = len(self._kept.sums), len(self._kept.grounds) - 1
        if threads < self.threads or tiles < len(self.areas):
            self._kept = Kept.new(max(threads, self.threads), max(tiles, len(self.areas)))
        made = self.scene, self.current_fragments, self.patches, self.lights, self.air, self._dabs
        return composite.job(self.lens, *made, self.areas, canvas, self._kept)

    def _threads_worth_waking(self) -> int:
        return 1 + len(self.areas) // _TILES_TO_A_THREAD

    def _run_chain(self, keeps: bool) -> dict[str, float]:
        self.threads = min(self.threads, self._threads_worth_waking())
        return self._chain.run(self.threads, len(self.areas), keeps)

    def _paint(self, canvas: Canvas) -> Pixels:
        lens, (left, top, right, bottom) = self.lens, self.window
        if self.motes is not None:
            self.submit("motes", functools.partial(self._motes_job, self.motes))
        self.submit("composite", functools.partial(self._composite_job, canvas))
        self.seconds = self._run_chain(keeps=False)
        start = canvas.start + (top - lens.top) * canvas.stride + left - lens.left
        return np.ndarray(
            (bottom - top, right - left, 4), np.uint8, canvas.pixels, 4 * start, (4 * canvas.stride, 4, 1)
        )


def areas_within(columns: int, rows: int, window: Window) -> Array:
    """By tile, the least area that holds its part of a window, which is from the first tile's corner."""
    left, top, right, bottom = window
    return _areas(columns, rows, left & -LINE, top & -BAND, -(-right & -LINE), -(-bottom & -BAND))


@functools.lru_cache(64)
def _areas(columns: int, rows: int, left: int, top: int, right: int, bottom: int) -> Array:
    areas = np.full((rows, columns, 4), (0, 0, TILE, TILE), np.uint8).view(AREA)[..., 0]
    areas["left"][:, 0], areas["right"][:, -1] = left, right - (columns - 1) * TILE
    areas["top"][0], areas["bottom"][-1] = top, bottom - (rows - 1) * TILE
    return np.ascontiguousarray(areas).ravel()

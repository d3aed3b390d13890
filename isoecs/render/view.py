"""One view of the world on its way to pixels. Each method is a stage, and fills in what the next one reads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.render import composite, culling, lighting, order, raster
from isoecs.render.air import Air
from isoecs.render.art import Art
from isoecs.render.bins import bin_rects
from isoecs.render.buffers import Buffers, counting
from isoecs.render.composite import Canvas
from isoecs.render.culling import Batch
from isoecs.render.lighting import LIGHT, Lights
from isoecs.render.records import TILE, Bins, Fragments, Lens, Scene
from isoecs.render.resample import Style, Window
from isoecs.render.spatial import Rect

_ONLY_THE_SUN = np.zeros(1, LIGHT)
_NO_TEXELS = np.zeros(0, np.uint32)
_CLEAR_AIR = Air()
_ENTRIES_TO_A_THREAD = 1500
_FIT_THE_CACHE = 4000  # items

Task = Callable[[Array], None]
"""A stage's work on pixels, given a flag for each tile that needs it."""


class View:
    lens: Lens
    style: Style
    window: Window
    """What it shows, in output pixels from the world's origin."""
    items: Array
    rects: Array
    _order: Array | None
    fragments: Fragments
    patches: Array
    """The colours of the pieces that are `patched`."""
    lights: Lights
    air: Air
    stale_share = 1.0
    """The share of the tiles that its stages are to work on."""

    def __init__(self) -> None:
        self.buffers = Buffers()
        self.threads = 1
        self._placed: tuple[object, Any] = None, None

    def aim(self, art: Art, style: Style, window: Window, threads: int = 1) -> Rect:
        """Look at a window of the output, and return the part of the plane whose art may reach it."""
        self.style, self.window, self.threads = style, window, threads
        self.lens = culling.lens_for(art.projection, style.zoom, self._covered(window))
        self.patches, self.air = _NO_TEXELS, _CLEAR_AIR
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

    def place_lights(self, records: Array = _ONLY_THE_SUN) -> None:
        """Keep the lights that may reach the view, the first of which is the sun."""
        # With the sun alone, which reaches every tile, a scroll changes nothing.
        state = records.tobytes(), (self.lens.columns, self.lens.rows) if len(records) == 1 else self.lens
        if state != self._placed[0]:
            self._placed = state, lighting.place(self.buffers, self.lens, records)
        self.lights = self._placed[1]

    def sort(self) -> None:
        self.order, self._in_doubt = order.front_to_back(self.buffers, self.lens, self.items)
        if len(self.items) > _FIT_THE_CACHE:
            self.items, self.rects = order.arranged(self.buffers, self.items, self.rects, self.order)
            self.order = counting(len(self.items))

    def rasterize(self) -> Bins:
        bins = bin_rects(self.buffers, "items", self.rects, self.lens.columns, self.lens.rows, self.order)

        def task(stale: Array) -> None:
            self.fragments = raster.rasterize(
                self.buffers,
                self.threads_for(len(bins.entries), _ENTRIES_TO_A_THREAD),
                self.lens,
                self.scene,
                bins,
                stale,
                self._in_doubt,
            )

        self.submit("raster", task)
        return bins

    def threads_for(self, work: float, worth_a_thread: float) -> int:
        """Small jobs are done sooner than a thread is woken."""
        return min(self.threads, 1 + int(work * self.stale_share / worth_a_thread))

    def submit(self, name: str, task: Task) -> None:
        task(self._every_tile())

    def finish(self) -> None:
        """Have every stage that has been submitted done, on every tile."""

    def composite(self) -> Pixels:
        """The window's pixels, premultiplied. They are valid until the next call."""
        stride = self.stride(self.lens.columns)
        canvas = Canvas(self.buffers.get("canvas", self.lens.rows * TILE * stride, np.uint32), 0, stride)
        return self._paint(self._every_tile(), canvas)

    @staticmethod
    def stride(columns: int) -> int:
        return columns * TILE + 16  # never a large power of two, which would crowd a few of the cache's sets

    def _covered(self, window: Window) -> Window:
        return window

    def _every_tile(self) -> Array:
        return np.ones(self.lens.rows * self.lens.columns, bool)

    def _paint(self, stale: Array | None, canvas: Canvas) -> Pixels:
        lens, (left, top, right, bottom) = self.lens, self.window
        if stale is not None:
            composite.composite(
                self.threads,
                lens,
                self.scene,
                self.fragments,
                self.patches,
                self.lights,
                self.air,
                stale,
                canvas,
            )
        start = canvas.start + (top - lens.top) * canvas.stride + left - lens.left
        return np.ndarray(
            (bottom - top, right - left, 4), np.uint8, canvas.pixels, 4 * start, (4 * canvas.stride, 4, 1)
        )

"""A view that repaints only the tiles that have changed.

Tiles keep their place in the world, and so does the canvas that they are painted on: a scroll only moves the
window over it. Each stage signs the tiles with all that it would put into them, and leaves its work on pixels
until the end, when the signatures say where that is needed.
"""

from time import perf_counter

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.render import signatures
from isoecs.render.art import Art
from isoecs.render.buffers import aligned
from isoecs.render.composite import Canvas
from isoecs.render.records import TILE, Bins
from isoecs.render.resample import Style, Window
from isoecs.render.signatures import as_words
from isoecs.render.spatial import Rect
from isoecs.render.veil import NO_VEIL
from isoecs.render.view import Task, View

_NOTHING = np.zeros((0, 0), np.uint64)
_TILES_TO_A_THREAD = 48


class RepaintingView(View):
    signatures: Array
    """[row, column]."""
    stale: Array
    """[row, column]: the tiles that the last frame painted. The first holds the window's top-left pixel."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[str, float] = {}
        """What each stage's work on pixels took."""
        self.repainted = 0
        """How many tiles the last frame painted."""
        self._shared: object = None
        self._tasks: dict[str, Task] = {}
        self._canvas = Canvas(np.zeros(0, np.uint32), 0, 0)
        self._painted, self._corner = _NOTHING, (0, 0)

    def aim(self, art: Art, style: Style, window: Window, threads: int = 1) -> Rect:
        rect = super().aim(art, style, window, threads)
        self.signatures = np.zeros((self.lens.rows, self.lens.columns), np.uint64)
        self._tasks, self.seconds = {}, {}
        self._is_finished, self.stale_share = False, 1.0
        return rect

    def forget(self) -> None:
        """Repaint everything in the next frame."""
        self._painted = _NOTHING

    def sign(self, bins: Bins, keys: Array) -> None:
        signatures.sign_tiles(bins, keys, self.signatures.reshape(-1))

    def rasterize(self) -> Bins:
        bins, keys = super().rasterize(), self.buffers.get("item keys", len(self.items), np.uint64)
        signatures.sign_items(
            self.lens, self.scene, as_words(self.items), self.air.holes.view(np.uint64), keys
        )
        self.sign(bins, keys)
        return bins

    def submit(self, name: str, task: Task) -> None:
        self._tasks[name] = task

    def finish(self) -> None:
        self._run_tasks(self._every_tile())
        self.seconds.clear()  # they count toward whoever asked
        self._is_finished = True  # whoever asked may change the fragments, which no signature would show

    def composite(self, edition: object = None) -> Pixels:
        """As a View's, but kept for the next frame: write on them only after `forget`. A new `edition` repaints all."""
        lens, lights, air = self.lens, self.lights, self.air
        if len(lights.records) > 1:
            keys = self.buffers.get("light keys", len(lights.records), np.uint64)
            signatures.sign_records(as_words(lights.records), keys)
            self.sign(lights.bins, keys)
        down, across = (lens.top - self._corner[1]) // TILE, (lens.left - self._corner[0]) // TILE
        self._move_canvas()
        if self._is_finished:
            self.forget()
        stale = self.buffers.get("stale", self.signatures.size, bool)
        # Holes are signed with the items that they cut, and the veil is known by its edition.
        shared = air._replace(veil=NO_VEIL, holes=_NOTHING), self.style, edition, lights.records[:1].tobytes()
        if shared != self._shared:
            self._shared = shared
            self.forget()
        self.repainted = signatures.compare(
            self.signatures, self._painted, down, across, stale.reshape(lens.rows, -1)
        )
        self.stale = stale.reshape(lens.rows, -1)
        self.forget()  # in case a stage fails
        self.stale_share = self.repainted / len(stale)
        self.threads = self.threads_for(len(stale) * (1 + len(self.items) // 1000), _TILES_TO_A_THREAD)
        if self.repainted:
            self._run_tasks(stale)
        pixels = self._paint(stale if self.repainted else None, self._canvas)
        self._painted = _NOTHING if self._is_finished else self.signatures
        return pixels

    def _covered(self, window: Window) -> Window:
        """Whole tiles, since a scroll may show any part of them."""
        left, top, right, bottom = window
        return left // TILE * TILE, top // TILE * TILE, -(-right // TILE) * TILE, -(-bottom // TILE) * TILE

    def _run_tasks(self, stale: Array) -> None:
        tasks, self._tasks = self._tasks, {}
        for name, task in tasks.items():
            start = perf_counter()
            task(stale)
            self.seconds[name] = perf_counter() - start

    def _move_canvas(self) -> None:
        """Rows of the canvas run on into each other, so only a long scroll up or down reaches its end."""
        lens, (pixels, start, stride), (left, top, right, bottom) = self.lens, self._canvas, self.window
        start += (lens.top - self._corner[1]) * stride + lens.left - self._corner[0]
        wanted = self.stride((right - left) // TILE + 2)
        size = ((bottom - top) // TILE + 2) * TILE * wanted
        if stride != wanted or len(pixels) != 2 * size:
            pixels, start, stride = aligned((2 * size,), np.uint32), -1, wanted
        if not 0 <= start <= size:
            start = (
                size // 2 if start == -1 else size * (start < 0)
            )  # with the most room to go on the same way
            self.forget()
        self._canvas, self._corner = Canvas(pixels, start, stride), (lens.left, lens.top)

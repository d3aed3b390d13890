"""A view that repaints only the tiles that have changed.

Tiles keep their place in the world, and so does the canvas that they are painted on: a scroll only moves the
window over it. Each stage signs the tiles with all that it would put into them, and leaves its work on pixels
until the end, when the signatures say where that is needed.

While nearly everything changes in every frame, signing only costs time, so it is left off but for a look now and then.
"""

import functools

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.render import signatures
from isoecs.render.air import Air
from isoecs.render.art import Art
from isoecs.render.buffers import aligned, make_ready
from isoecs.render.composite import Canvas
from isoecs.render.records import AREA, TILE, Bins
from isoecs.render.refining import Refinement
from isoecs.render.resample import Style, Window
from isoecs.render.signatures import SIGNATURE, Past, as_words
from isoecs.render.spatial import Rect, rounded_out
from isoecs.render.view import View, areas_within

_NOTHING = np.zeros((0, 0, SIGNATURE), np.uint64)
_NO_STARTS = np.zeros(0, np.int64)
_UNSIGNED_AIR = Air._fields.index("veil")  # the fields before it are plain numbers
_WORTH_A_THREAD = 100e-6  # seconds
_BUSY_SHARE = 0.95  # of the window, repainted
_BUSY_FRAMES, _UNSIGNED_FRAMES = 4, 30
_FRAMES_TO_A_LOOK = 2  # the first has nothing to be compared with


class RepaintingView(View):
    can_rest = False
    """Whether its last picture is whole, and may be shown again."""

    def __init__(self) -> None:
        super().__init__()
        self._shared: object = None
        self._canvas = Canvas(np.zeros(0, np.uint32), 0, 0)
        self._painted, self._corner = _NOTHING, (0, 0)
        self._last_work = np.inf
        self._busy = 0  # how many frames in a row have repainted nearly everything
        self._unsigned = 0  # how many are yet to go without signatures
        self._picture = np.zeros((0, 0, 4), np.uint8)
        self.refinement = Refinement()

    @property
    def repainted(self) -> int:
        """How many tiles the last frame painted."""
        return int(np.count_nonzero(self.areas["right"]))

    def aim(self, art: Art, style: Style, window: Window, threads: int = 1) -> Rect:
        rect = super().aim(art, style, window, threads)
        self._signatures = self._borrowed = _blank(self.lens.rows, self.lens.columns)
        self._is_finished = self.can_rest = False
        return rect

    def forget(self) -> None:
        """Repaint everything in the next frame."""
        self._painted, self.can_rest = _NOTHING, False

    def rest(self) -> Pixels:
        """The last picture again, in place of all the stages."""
        self.areas, self.seconds = np.zeros(len(self.areas), AREA), {}
        return self._picture

    def refine(self, goes_on: bool) -> None:
        """After `aim`: make this frame a step in refining the last, or else start afresh."""
        if goes_on and self.refinement.jitter:
            self.lens = self.lens._replace(jitter=self.refinement.jitter)
        elif self.refinement.count:
            self.refinement = Refinement()

    def _own_signatures(self) -> Array:
        """[row, column]: of all but the items, for a stage to add to."""
        if self._signatures is self._borrowed:
            self._signatures = self._borrowed.copy()
        return self._signatures

    def sign_with(self, kept: Array) -> None:
        """Add signatures that a stage keeps from frame to frame. Often they are the only ones, and need no copy."""
        if self._unsigned:
            return
        if self._signatures is _blank(self.lens.rows, self.lens.columns):
            self._signatures = self._borrowed = kept
        else:
            self._signatures = self._signatures + kept

    def sign(self, bins: Bins, rects: Array, keys: Array) -> None:
        if not self._unsigned:
            signatures.sign_tiles(bins, rects, keys, self._own_signatures())

    def finish(self) -> None:
        super().finish()
        self._is_finished = True  # whoever asked may change the fragments, which no signature would show

    def composite(self, edition: object = None) -> Pixels:
        """As a View's, but kept for the next frame: write on them only after `forget`. A new `edition` repaints all."""
        lens, air = self.lens, self.air
        down, across = (lens.top - self._corner[1]) // TILE, (lens.left - self._corner[0]) // TILE
        self._move_canvas()
        # Holes are signed with the items that they cut, and the veil is known by its edition.
        shared = air[:_UNSIGNED_AIR], self.style, lens.jitter, edition, self.lights.records[:1].tobytes()
        if shared != self._shared:
            self._shared, self._last_work, self._painted = shared, np.inf, _NOTHING
        past = Past(self._painted, down, across)
        self.forget()  # in case a stage fails
        signed = _NOTHING
        if not (self._is_finished or self._unsigned):
            signed = self._paint_only_changes(past)
        elif not self._is_finished and self.motes is None:  # motes need the whole of their tiles
            self._paint_only_the_window()
        if (refines := any(lens.jitter)) and not self.refinement.count:
            self.refinement.blend_into(lens, self._canvas)
        self._picture = self._paint(self._canvas)
        if refines:
            self.refinement.blend_into(lens, self._canvas)
        self._painted, self._last_work = signed, sum(self.seconds.values()) * self.threads
        self.can_rest = not self._is_finished
        self._weigh_signing()
        return self._picture

    def _paint_only_changes(self, past: Past) -> Array:
        """Put a stage first that narrows each tile's area. Returns the signatures, which that will fill in."""
        if len(records := self.lights.records) > 1:
            keys = self.buffers.get("light keys", len(records), np.uint64)
            signatures.sign_records(as_words(records), keys)
            self.sign(self.lights.bins, self.light_rects, keys)
        mote_starts = _NO_STARTS
        if self.motes is not None:
            _, keys, forms, bins = self.motes
            signatures.sign_together(keys, forms.view(np.uint64), bins, self._own_signatures())
            mote_starts = bins.starts
        signed, self.areas = np.empty(self._signatures.shape, np.uint64), np.empty(len(self.areas), AREA)
        drawn = self.scene, self.bins, self.air.holes, mote_starts
        job = signatures.job(self.lens, *drawn, self._signatures, past, signed, self.areas)
        self._chain.stages = {"signatures": lambda room: job, **self._chain.stages}
        return signed

    def _paint_only_the_window(self) -> None:
        lens, (left, top, right, bottom) = self.lens, self.window
        window = left - lens.left, top - lens.top, right - lens.left, bottom - lens.top
        self.areas = areas_within(lens.columns, lens.rows, window)

    def _weigh_signing(self) -> None:
        """Count the frame just painted, and begin an unsigned spell after enough busy ones."""
        if self._unsigned:
            self._unsigned -= 1
            return
        left, top, right, bottom = self.window
        enough = _BUSY_SHARE * (right - left) * (bottom - top)
        # The count of tiles is quicker to find, and rules most frames out.
        is_busy = self.repainted * TILE**2 >= enough and _pixels_in(self.areas) >= enough
        self._busy = self._busy + 1 if is_busy else 0
        if self._busy == _BUSY_FRAMES:
            self._busy, self._unsigned = _BUSY_FRAMES - _FRAMES_TO_A_LOOK, _UNSIGNED_FRAMES

    def _threads_worth_waking(self) -> int:
        return int(min(super()._threads_worth_waking(), 1 + self._last_work / _WORTH_A_THREAD))

    def _covered(self, window: Window) -> Window:
        """Whole tiles, since a scroll may show any part of them."""
        return rounded_out(window, TILE, 0)

    def _move_canvas(self) -> None:
        """Rows of the canvas run on into each other, so only a long scroll up or down reaches its end."""
        lens, (pixels, start, stride), (left, top, right, bottom) = self.lens, self._canvas, self.window
        start += (lens.top - self._corner[1]) * stride + lens.left - self._corner[0]
        wanted = self.stride((right - left) // TILE + 2)
        size = ((bottom - top) // TILE + 2) * TILE * wanted
        if stride != wanted or len(pixels) != 2 * size:
            pixels, start, stride = aligned((2 * size,), np.uint32), -1, wanted
            make_ready(pixels)
        if not 0 <= start <= size:
            start = size // 2 if start == -1 else size * (start < 0)  # the most room to go on the same way
            self.forget()
        self._canvas, self._corner = Canvas(pixels, start, stride), (lens.left, lens.top)


def _pixels_in(areas: Array) -> int:
    return int(np.dot(areas["right"] - areas["left"], (areas["bottom"] - areas["top"]).astype(int)))


@functools.lru_cache(16)
def _blank(rows: int, columns: int) -> Array:
    return np.zeros((rows, columns, SIGNATURE), np.uint64)

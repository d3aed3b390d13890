"""Laying decals on each view's fragments."""

import functools
import math
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import IsoecsError
from isoecs.jit import kernel
from isoecs.render import decals
from isoecs.render.bins import bin_rects
from isoecs.render.crew import Job
from isoecs.render.decals import Patches
from isoecs.render.patching import DECAL, Decals
from isoecs.render.records import TILE, Lens, Room
from isoecs.render.resample import Window
from isoecs.render.signatures import SIGNATURE, sign_tiles
from isoecs.render.spatial import rounded_out

from .base import RenderSystem
from .decal_index import DecalIndex
from .renderer import CameraView, Renderer

_SNAP = 4 * TILE  # a window is rounded out to this, so that a scroll seldom bins decals again
_LEAD = TILE // 2  # and not in a frame that has a new column of tiles to paint
_TEXELS_TO_A_PIXEL = 1.5  # at most; a finer image is halved
_HALVINGS = 16


@dataclass
class _Kept:
    """What one view keeps from frame to frame."""

    patches: Patches | None = None
    frame: int = 1
    state: Hashable = None
    decals: Decals | None = None
    signed: tuple[Hashable, Array] = None, np.zeros(0)
    slots: Array = field(default_factory=lambda: np.zeros(0, int))


class DecalSystem(RenderSystem):
    """From Decal components and each view's `fragments` to its `patches`."""

    name = "decal"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._index = DecalIndex(renderer)
        self._kept: dict[CameraView, _Kept] = {}

    def process(self, dt: float) -> None:
        renderer = self.renderer
        if renderer.is_resting:
            return
        if self._index.art is not renderer.art:
            self._index, self._kept = DecalIndex(renderer), {}
        if len(self._index.table) or self._index.edition:
            self._index.refresh()
        if not (renderer.switches.decals and len(self._index.table)):
            return
        self._kept = {view: self._kept.get(view) or _Kept() for view in renderer.views}
        for view, kept in self._kept.items():
            if view.is_recolored:
                raise IsoecsError('a pass that recolours fragments must run after "decal"')
            if (binned := self._binned(view, kept)) is not None:
                view.sign_with(self._signatures(view.lens, kept, binned))
                view.submit(self.name, functools.partial(self._project, view, kept, binned))

    def _signatures(self, lens: Lens, kept: _Kept, binned: Decals) -> Array:
        if kept.signed[0] != (kept.state, lens):
            row, column = (lens.top - binned.top) // TILE, (lens.left - binned.left) // TILE
            part = binned.signatures[row : row + lens.rows, column : column + lens.columns]
            kept.signed = (kept.state, lens), part.copy()
        return kept.signed[1]

    def _project(self, view: CameraView, kept: _Kept, binned: Decals, room: Room) -> Job:
        kept.frame += 1
        count = len(view.areas) * 2 + room.size
        if kept.patches is None or not kept.patches.fits(view.lens, count):
            kept.patches = Patches.new(view.lens, count + count // 8)
        view.patches = kept.patches.texels
        return decals.job(view.lens, view.scene, view.current_fragments, binned, kept.patches, kept.frame)

    def _binned(self, view: CameraView, kept: _Kept) -> Decals | None:
        atlas = self.renderer.art.atlas
        window = rounded_out(view.window, _SNAP, _LEAD)
        state = window, view.style, self._index.edition, len(self.renderer.materials), atlas.generation
        if state != kept.state:
            kept.decals, kept.state = self._bin(view, kept, window), state
        atlas.touch(kept.slots)
        return kept.decals

    def _bin(self, view: CameraView, kept: _Kept, window: Window) -> Decals | None:
        index, art, zoom, (left, top, right, bottom) = self._index, self.renderer.art, view.style.zoom, window
        rows = index.near(((left - 1) / zoom, (top - 1) / zoom, (right + 1) / zoom, (bottom + 1) / zoom))
        if not len(rows):
            return None
        images, count = index.table.values("image"), len(rows)
        records = np.empty(count, DECAL)
        rects = np.empty((count, 4), np.int64)
        keys = np.empty(count, np.uint64)
        wanted = np.zeros(len(images) * _HALVINGS, bool)
        fineness = view.style.smooth / (_TEXELS_TO_A_PIXEL * art.projection.unit_width * zoom)
        _choose(
            rows,
            index.records,
            index.extents,
            (zoom, left, top),
            fineness,
            hash(view.style),
            (records, rects, keys),
            wanted,
        )
        textures, slots = wanted.nonzero()[0], np.zeros(len(wanted), np.int32)
        slots[textures] = kept.slots = np.array(
            [art.texture(images[key // _HALVINGS], key % _HALVINGS) for key in textures.tolist()]
        )
        records["stamp"] = slots[records["stamp"]]

        columns, bands = (right - left) // TILE, (bottom - top) // TILE
        bins = bin_rects(view.buffers, "decals", rects, columns, bands)
        signatures = np.zeros((bands, columns, SIGNATURE), np.uint64)
        sign_tiles(bins, rects, keys, signatures)
        receivers = _receivers(tuple(index.table.values("receivers")), tuple(self.renderer.materials))
        return Decals(records, rects, bins, signatures, receivers, left, top, view.style.smooth)


@functools.lru_cache(4)
def _receivers(lists: tuple[tuple[str, ...] | None, ...], classes: tuple[str, ...]) -> Array:
    return np.array([[names is None or name in names for name in classes] for names in lists])


@kernel
def _choose(
    rows: Array,
    source: Array,
    extents: Array,
    place: tuple[float, int, int],
    fineness: float,
    salt: int,
    chosen: tuple[Array, Array, Array],
    wanted: Array,
) -> None:
    """Copy some decals, with their rects and keys. Each one's `stamp` is left as its place in `wanted`."""
    (zoom, left, top), (records, rects, keys) = place, chosen
    for n, row in enumerate(rows):
        records[n] = decal = source[row]
        halvings = min(math.ceil(math.log2(max(decal.detail * fineness, 1.0))), _HALVINGS - 1)
        records[n].stamp, keys[n] = decal.image * _HALVINGS + halvings, decal.edition ^ salt
        wanted[records[n].stamp] = True
        for side, origin in enumerate((left, top, left - 1, top - 1)):
            rects[n, side] = math.floor(extents[row, side] * zoom) - origin

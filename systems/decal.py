"""Laying decals on each view's fragments."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import IsoecsError
from isoecs.render import decals
from isoecs.render.bins import bin_rects
from isoecs.render.crew import Job
from isoecs.render.decals import Decals, Patches
from isoecs.render.records import TILE, Room
from isoecs.render.signatures import SIGNATURE, sign_tiles

from .base import RenderSystem
from .decal_index import DecalIndex
from .renderer import CameraView, Renderer

_SNAP = (
    4 * TILE
)  # decals are binned for a window rounded out to this, so that a scroll seldom bins them again
_TEXELS_TO_A_PIXEL = 1.5  # at most; a finer image is halved


@dataclass
class _Kept:
    """What one view keeps from frame to frame."""

    patches: Patches | None = None
    frame: int = 1
    state: Hashable = None
    decals: Decals | None = None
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
                row, column = (view.lens.top - binned.top) // TILE, (view.lens.left - binned.left) // TILE
                view.signatures += binned.signatures[
                    row : row + view.lens.rows, column : column + view.lens.columns
                ]
                view.submit(self.name, functools.partial(self._project, view, kept, binned))

    def _project(self, view: CameraView, kept: _Kept, binned: Decals, room: Room) -> Job:
        kept.frame += 1
        count = len(view.areas) * 2 + room.size
        if kept.patches is None or not kept.patches.fits(view.lens, count):
            kept.patches = Patches.new(view.lens, count + count // 8)
        view.patches = kept.patches.texels
        return decals.job(view.lens, view.scene, view.current_fragments, binned, kept.patches, kept.frame)

    def _binned(self, view: CameraView, kept: _Kept) -> Decals | None:
        atlas = self.renderer.art.atlas
        left, top, right, bottom = view.window
        window = (
            left // _SNAP * _SNAP,
            top // _SNAP * _SNAP,
            -(-right // _SNAP) * _SNAP,
            -(-bottom // _SNAP) * _SNAP,
        )
        state = window, view.style, self._index.edition, len(self.renderer.materials), atlas.generation
        if state != kept.state:
            kept.decals, kept.state = self._bin(view, kept, window), state
        atlas.touch(kept.slots)
        return kept.decals

    def _bin(self, view: CameraView, kept: _Kept, window: tuple[int, int, int, int]) -> Decals | None:
        index, art, zoom = self._index, self.renderer.art, view.style.zoom
        left, top, right, bottom = window
        rows, extents = index.near(
            ((left - 1) / zoom, (top - 1) / zoom, (right + 1) / zoom, (bottom + 1) / zoom)
        )
        if not len(rows):
            return None
        records = index.records.take(rows)
        excess = index.detail[rows] * (
            view.style.smooth / (_TEXELS_TO_A_PIXEL * art.projection.unit_width * zoom)
        )
        halvings = np.ceil(np.log2(np.clip(excess, 1, 1 << 15))).astype(int)
        textures, which = np.unique(
            index.table.columns["image"][rows].astype(int) * 16 + halvings, return_inverse=True
        )
        images = index.table.values("image")
        kept.slots = np.array([art.texture(images[key // 16], key % 16) for key in textures.tolist()])
        records["stamp"] = kept.slots[which]

        rects = np.floor(extents * zoom - [left, top, left - 1, top - 1]).astype(np.int64)
        columns, bands = (right - left) // TILE, (bottom - top) // TILE
        bins = bin_rects(view.buffers, "decals", rects, columns, bands)
        signatures = np.zeros((bands, columns, SIGNATURE), np.uint64)
        sign_tiles(bins, rects, (index.editions[rows] ^ hash(view.style)).view(np.uint64), signatures)
        classes = list(self.renderer.materials)
        receivers = np.array(
            [
                [names is None or name in names for name in classes]
                for names in index.table.values("receivers")
            ]
        )
        return Decals(records, rects, bins, signatures, receivers, left, top, view.style.smooth)

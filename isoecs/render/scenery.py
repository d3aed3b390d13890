"""All of a map's layers, as the batches of items that a view draws."""

import itertools
from collections.abc import Hashable, Iterator

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Grid
from isoecs.render.art import Art
from isoecs.render.buffers import joined
from isoecs.render.culling import Batch
from isoecs.render.ground import Part, Sheet
from isoecs.render.layers import Layer, TileLayer
from isoecs.render.materials import STANDING, Materials
from isoecs.render.placing import Placer
from isoecs.render.records import BACKDROP, COVER, ITEM, NO_SHADOW, UNRANKED
from isoecs.render.resample import Style, Window
from isoecs.render.spatial import Rect, rounded_out
from isoecs.render.view import View

_SNAP = 256  # items are placed for rectangles rounded out to this, so that a scroll seldom needs new ones
_LEAD = 12  # and not in a frame that has a new column of tiles to paint
_RECTS_REMEMBERED = 8

Center = tuple[float, float] | None
"""The point of the plane at the middle of the view, or None to ignore parallax."""


class Scenery:
    def __init__(self, grid: Grid, art: Art, materials: Materials) -> None:
        self.placers: list[Placer] = []
        self._grid, self._art, self._materials = grid, art, materials
        self._layers: list[Layer] = []
        self._table = materials.table
        self._grounds: list[Sheet | Placer] = []
        self._settings: list[Hashable] = []
        self._sheets: dict[Hashable, Sheet] = {}
        self._placed: dict[int, dict[Hashable, Array]] = {}
        self._view = View()
        self.edition = 0
        """Goes up whenever what it draws may have changed."""

    def update(self, layers: list[Layer], time: float, replaced: set[str]) -> None:
        """Catch up with the layers, the clock and the images that have been replaced."""
        is_stale = self._table is not self._materials.table
        for placer in self.placers:
            is_stale |= len(placer.kinds) != len(placer.layer.tiles) or not replaced.isdisjoint(placer.images)
        if is_stale or layers != self._layers:
            self._layers = []  # so that a failure is met again
            self.placers = [
                Placer(layer, n, self._grid, self._art, self._materials) for n, layer in enumerate(layers)
            ]
            self._layers, self._table, self._settings = list(layers), self._materials.table, [None]
            self._placed.clear()
        edits = []
        for placer in self.placers:
            frames = dict(placer.frames)
            edits += (changed := placer.update(time))
            if changed or frames != placer.frames:
                self._placed.pop(placer.number, None)
                self.edition += 1
        if (settings := [placer.settings for placer in self.placers]) != self._settings:
            for placer, before in zip(self.placers, self._settings, strict=False):
                if placer.settings != before:
                    self._placed.pop(placer.number, None)
            self._settings, self._grounds = settings, self._group()
            self.edition += 1
        for rect in edits:
            for ground in self._grounds:
                if isinstance(ground, Sheet):
                    ground.forget(rect)

    def ground(self, style: Style, window: Window, rect: Rect, center: Center, threads: int) -> list[Batch]:
        """The pages and pictures that lie behind all else in a window of the output."""
        batches = []
        for ground in self._grounds:
            if isinstance(ground, Sheet):
                shift = ground.parts[0][0].shift(center)
                across, down = (round(distance * style.zoom) for distance in shift)
                moved = window[0] - across, window[1] - down, window[2] - across, window[3] - down
                batches.append(Batch(ground.items(style, moved, threads), shift=shift))
            else:
                batches.append(self._batch(ground, "ground", rect, center))
        return batches

    def flat_tiles(self, rect: Rect, center: Center) -> list[Batch]:
        """What `ground` shows, tile by tile."""
        return [self._batch(placer, "ground", rect, center) for placer in self.placers if placer.has_flat]

    def standing(self, rect: Rect, center: Center) -> list[Batch]:
        """What entities sort among, and the flat tiles that the layers' order may put over some of it."""
        batches, covered = [], False
        for placer in self.placers:
            if placer.has_standing:
                batches.append(self._batch(placer, "standing", rect, center))
                covered = covered or bool((batches[-1].items["rank"] != UNRANKED).any())
            if covered and placer.has_flat:
                batches.append(self._batch(placer, "covers", rect, center))
        return batches

    def casters(self, rect: Rect) -> Array:
        casting = [placer for placer in self.placers if placer.highest or placer.casts]
        return joined([self._batch(placer, "casters", rect, None).items for placer in casting], ITEM)

    def _batch(self, placer: Placer, kind: str, rect: Rect, center: Center) -> Batch:
        across, down = shift = placer.shift(center)
        rect = rounded_out((rect[0] - across, rect[1] - down, rect[2] - across, rect[3] - down), _SNAP, _LEAD)
        placed, key = self._placed.setdefault(placer.number, {}), (kind, rect)
        if (items := placed.pop(key, None)) is None:
            items = (placer.ground if kind in ("ground", "covers") else placer.standing)(rect)
            if kind == "casters":
                items = items.compress(items["shadow"] != NO_SHADOW)
            elif kind == "covers":
                items = items.compress(items["rank"] != UNRANKED)
                items["flags"] ^= BACKDROP | COVER
                items["stage"] = STANDING
        placed[key] = items
        if len(placed) > _RECTS_REMEMBERED:
            del placed[next(iter(placed))]
        return Batch(items, shift=shift)

    def _group(self) -> list[Sheet | Placer]:
        """A sheet is kept while its own layers' settings are, so that fading a roof does not remake the ground."""
        before, self._sheets = self._sheets, {}
        grounds: list[Sheet | Placer] = []
        for kin, run in itertools.groupby(self._flat_parts(), key=lambda each: each[0]):
            parts = [part for _, part in run]
            if kin is None:
                grounds += [placer for placer, _ in parts]
                continue
            material, _ = kin
            key = kin, *parts, *(placer.settings for placer, _ in parts)
            self._sheets[key] = before.get(key) or Sheet(material, parts, self._art, self._view)
            grounds.append(self._sheets[key])
        return grounds

    def _flat_parts(self) -> Iterator[tuple[tuple[int, Hashable] | None, Part]]:
        """Each with what it must share with its neighbours to share their sheet. Pictures have none."""
        for placer in self.placers:
            layer = placer.layer
            if not (layer.visible and layer.z <= 0 and placer.has_flat):
                continue
            if not isinstance(layer, TileLayer):
                yield None, (placer, None)
                continue
            plane = layer.z, tuple(layer.parallax), tuple(layer.parallax_origin)
            for number, material in enumerate(np.unique(placer.kinds["material"][placer.lies_flat]).tolist()):
                # A layer's first sheet has all its tiles, so that no seam opens where two classes meet.
                yield (material, plane), (placer, material if number else None)

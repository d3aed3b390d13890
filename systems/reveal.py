"""Walls and roofs that give way in front of an entity."""

import numpy as np

from isoecs.components import Reveal, Sprite, Transform
from isoecs.render.culling import Batch
from isoecs.render.records import BOTTOM, END, FADES, FIRST, TILE, TOP
from isoecs.render.resample import Style
from isoecs.render.view import View

from .base import RenderSystem
from .renderer import Fading, Renderer

_ROWS = np.arange(TILE)[:, None]
_LONGEST_WAIT = 0.1
_REACH = 1024  # pixels; of a huge sprite, only the part round its foot is looked at


class RevealSystem(RenderSystem):
    """Keeps `renderer.fading`. It runs in ticks, so that picking gives the same answers with or without frames."""

    name = "reveal"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._view = View()
        self._hiders: dict[int, set[int]] = {}

    def process(self, dt: float) -> None:
        fading, hiding = self.renderer.fading, set()
        known, self._hiders = self._hiders, {}
        for entity, (reveal, _, _) in self.world.query(Reveal, Sprite, Transform):
            # Looking twice in the course of a fade is as good to the eye as looking in every tick.
            interval = max(int(min(reveal.seconds / 2, _LONGEST_WAIT) / dt + 1e-6), 1) if dt else 1
            is_due = entity not in known or self.world.ticks % interval == 0
            self._hiders[entity] = self._in_front_of(entity, reveal.radius) if is_due else known[entity]
            for identity in self._hiders[entity]:
                progress = fading[identity].progress if identity in fading else 0.0
                fading[identity] = Fading(entity, reveal.alpha, reveal.radius, reveal.seconds, progress)
                hiding.add(identity)
        for identity, each in list(fading.items()):
            step = dt / each.seconds if each.seconds else 1.0
            each.progress = min(each.progress + (step if identity in hiding else -step), 1.0)
            if each.progress < 1e-9:
                del fading[identity]

    def _in_front_of(self, entity: int, radius: float | None) -> set[int]:
        """The things that fade and hide some of an entity. If any does, so do all that its hole would cut."""
        renderer, view = self.renderer, self._view
        renderer.refresh()
        renderer.art.atlas.frame += 1
        item = renderer.sprites.items[self.world.row(entity)]
        left, top, right, bottom = np.clip(renderer.art.extents[item["look"]], -_REACH, _REACH)
        if radius is not None:
            half = min(radius * renderer.art.projection.unit_width, _REACH)
            middle = max((item["z0"] - item["z1"]) * renderer.art.projection.rise / 2, -_REACH)
            left, top, right, bottom = (
                min(left, -half),
                min(top, middle - half),
                max(right, half),
                max(bottom, middle + half),
            )
        across, down = round(item["across"]), round(item["down"])
        window = across + int(left) - 1, down + int(top) - 1, across + int(right) + 2, down + int(bottom) + 2
        fades, batches = renderer.materials.table["flags"] & FADES != 0, []
        count = 0
        for items, rows, shift in renderer.standing(window, Style()):
            rows = np.arange(len(items)) if rows is None else rows
            if len(rows := rows[fades[items["material"][rows]] | (items["id"][rows] == entity)]):
                batches.append(Batch(items, rows, shift))
                count += len(rows)
        if count < 2:
            return set()
        view.aim(renderer.art, Style(), window)
        view.cull(renderer.art, renderer.materials.table, batches)
        view.sort()
        ids = view.items["id"]
        view.items["alpha"] = 0.5  # so that nothing closes a pixel
        view.rasterize()
        found: set[int] = set()
        fragments = view.fragments
        for first, end in fragments.tiles[:, [FIRST, END]].tolist():
            owners = ids[fragments.pieces["item"][first:end]]
            spans = fragments.spans[first:end, :, None]
            masks = fragments.masks[first:end] * ((spans[:, TOP] <= _ROWS) & (spans[:, BOTTOM] > _ROWS))
            for own in np.flatnonzero(owners == entity).tolist():
                found.update(owners[:own][(masks[:own] & masks[own]).any(axis=(1, 2))].tolist())
        if found - {entity} and radius is not None:
            in_order = ids[view.order].tolist()
            found.update(in_order[: in_order.index(entity)])
        return found - {entity}

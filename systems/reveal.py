"""Walls and roofs that give way in front of an entity."""

import numpy as np

from isoecs.components import Reveal, Sprite, Transform
from isoecs.render.records import BOTTOM, END, FADES, FIRST, TILE, TOP
from isoecs.render.resample import Style
from isoecs.render.view import View

from .base import RenderSystem
from .renderer import Fading, Renderer

_ROWS = np.arange(TILE)[:, None]
_REACH = 1024  # pixels; of a huge sprite, only the part round its foot is looked at


class RevealSystem(RenderSystem):
    """Keeps `renderer.fading`. It runs in ticks, so that picking gives the same answers with or without frames."""

    name = "reveal"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._view = View()

    def process(self, dt: float) -> None:
        fading, hiding = self.renderer.fading, set()
        for entity, (reveal, _, _) in self.world.query(Reveal, Sprite, Transform):
            for identity in self._in_front_of(entity, reveal.radius):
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
        item = renderer.sprites.items[self.world.row(entity)]
        left, top, right, bottom = np.clip(renderer.art.extents[item["look"]], -_REACH, _REACH)
        if radius is not None:
            half, middle = min(radius * renderer.art.projection.unit_width, _REACH), (top + bottom) / 2
            left, top, right, bottom = (
                min(left, -half),
                min(top, middle - half),
                max(right, half),
                max(bottom, middle + half),
            )
        across, down = round(item["across"]), round(item["down"])
        renderer.probe(
            view,
            Style(),
            (across + int(left) - 1, down + int(top) - 1, across + int(right) + 2, down + int(bottom) + 2),
        )
        ids, fades = view.items["id"], view.items["flags"] & FADES != 0
        view.order = view.order[(fades | (ids == entity))[view.order]]
        if len(view.order) < 2:
            return set()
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

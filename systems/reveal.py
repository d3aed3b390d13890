"""Walls and roofs that give way in front of an entity."""

import math

import numpy as np

from isoecs.components import Reveal, Sprite, Transform
from isoecs.render.records import END, FADES, FIRST
from isoecs.render.resample import Style
from isoecs.render.view import View

from .base import RenderSystem
from .renderer import Fading, Renderer


class RevealSystem(RenderSystem):
    """Keeps `renderer.fading`. It runs in ticks, so that picking gives the same answers with or without frames."""

    name = "reveal"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._view = View()

    def process(self, dt: float) -> None:
        fading, hiding = self.renderer.fading, set()
        for entity, (reveal, _, _) in self.world.query(Reveal, Sprite, Transform):
            for identity in self._in_front_of(entity):
                progress = fading[identity].progress if identity in fading else 0.0
                fading[identity] = Fading(entity, reveal.alpha, reveal.radius, reveal.seconds, progress)
                hiding.add(identity)
        for identity, each in list(fading.items()):
            step = dt / each.seconds if each.seconds else 1.0
            each.progress = min(each.progress + (step if identity in hiding else -step), 1.0)
            if each.progress < 1e-9:
                del fading[identity]

    def _in_front_of(self, entity: int) -> set[int]:
        """The things that fade and have a fragment in front of one of the entity's."""
        renderer, view = self.renderer, self._view
        renderer.refresh()
        item = renderer.sprites.items[self.world.row(entity)]
        left, top, right, bottom = renderer.art.extents[item["look"]] + [item["across"], item["down"]] * 2
        reach = 1024  # of a huge sprite, only the part round its foot is looked at
        left, top = max(left, item["across"] - reach), max(top, item["down"] - reach)
        window = (
            math.floor(left),
            math.floor(top),
            math.ceil(min(right, left + 2 * reach)) + 1,
            math.ceil(min(bottom, top + 2 * reach)) + 1,
        )
        if window[0] >= window[2] or window[1] >= window[3]:
            return set()
        renderer.probe(view, Style(), window)
        ids, fades = view.items["id"], view.items["flags"] & FADES != 0
        if not fades.any():
            return set()
        view.order = view.order[(fades | (ids == entity))[view.order]]
        view.items["alpha"] = 0.5  # so that nothing closes a pixel
        view.rasterize()
        found: set[int] = set()
        fragments = view.fragments
        for first, end in fragments.tiles[:, [FIRST, END]].tolist():
            owners = ids[fragments.pieces["item"][first:end]]
            masks = fragments.masks[first:end].view(np.uint64)[..., 0]
            for own in np.flatnonzero(owners == entity).tolist():
                found.update(owners[:own][(masks[:own] & masks[own]).any(axis=1)].tolist())
        return found - {entity}

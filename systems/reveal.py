"""Walls and roofs that give way in front of an entity."""

import numpy as np

from isoecs.components import Reveal, Sprite, Transform
from isoecs.render import hiding
from isoecs.render.culling import Batch
from isoecs.render.resample import Style, Window
from isoecs.render.view import View

from .base import RenderSystem
from .renderer import Fading, Renderer

_LONGEST_WAIT = 0.1
_REACH = 1024  # pixels; of a huge sprite, only the part round its foot is looked at


class RevealSystem(RenderSystem):
    """Keeps `renderer.fading`.

    It runs in ticks, so that picking gives the same answers with or without frames; and before anything
    moves, when the last frame has just brought the renderer up to date.
    """

    name = "reveal"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._view = View()
        self._hiders: dict[int, set[int]] = {}

    def process(self, dt: float) -> None:
        fading, in_the_way = self.renderer.fading, set()
        known, self._hiders = self._hiders, {}
        for entity, (reveal, _, _) in self.world.query(Reveal, Sprite, Transform):
            # Looking twice in the course of a fade is as good to the eye as looking in every tick.
            alpha, radius, seconds = reveal.alpha, reveal.radius, reveal.seconds
            interval = max(int(min(seconds / 2, _LONGEST_WAIT) / dt + 1e-6), 1) if dt else 1
            is_due = entity not in known or self.world.ticks % interval == 0
            self._hiders[entity] = self._in_front_of(entity, radius) if is_due else known[entity]
            for identity in self._hiders[entity]:
                progress = fading[identity].progress if identity in fading else 0.0
                fading[identity] = Fading(entity, alpha, radius, seconds, progress)
                in_the_way.add(identity)
        for identity, each in list(fading.items()):
            step = dt / each.seconds if each.seconds else 1.0
            each.progress = min(each.progress + (step if identity in in_the_way else -step), 1.0)
            if each.progress < 1e-9:
                del fading[identity]

    def _in_front_of(self, entity: int, radius: float | None) -> set[int]:
        """The things that fade and hide some of an entity. If any does, so do all that its hole would cut."""
        renderer, view, row, style = self.renderer, self._view, self.world.row(entity), Style()
        renderer.refresh()
        renderer.art.atlas.frame += 1
        window, materials = self._window(row, radius), renderer.materials.table
        view.aim(renderer.art, style, window)
        batches, count = [], 0
        for items, rows, shift in renderer.standing(window, style):
            rows = np.arange(len(items)) if rows is None else rows.copy()
            if kept := hiding.keep_suspects(view.lens, items, rows, materials, renderer.sprites.items, row):
                batches.append(Batch(items, rows[:kept], shift))
                count += kept
        if count < 2:
            return set()
        view.cull(renderer.art, materials, batches)
        verdicts = np.empty(len(view.items), np.uint8)
        if not hiding.judge(view.lens, view.scene, entity, verdicts):
            return set()
        return set(
            view.items["id"][verdicts >= (hiding.HIDES if radius is None else hiding.IN_FRONT)].tolist()
        )

    def _window(self, row: int, radius: float | None) -> Window:
        """Round an entity's sprite and its hole, on the plane."""
        item, art = self.renderer.sprites.items[row], self.renderer.art
        left, top, right, bottom = (
            min(max(edge, -_REACH), _REACH) for edge in art.extents[item["look"]].tolist()
        )
        if radius is not None:
            half = min(radius * art.projection.unit_width, _REACH)
            middle = max((item["z0"] - item["z1"]) * art.projection.rise / 2, -_REACH)
            left, right = min(left, -half), max(right, half)
            top, bottom = min(top, middle - half), max(bottom, middle + half)
        across, down = round(item["across"]), round(item["down"])
        return across + int(left) - 1, down + int(top) - 1, across + int(right) + 2, down + int(bottom) + 2

"""Lifting the fog of war, and hiding who is in it."""

from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array
from isoecs.components import MaterialClass, Mesh, Sight, Sprite, Transform
from isoecs.render.buffers import grown

from .base import RenderSystem
from .renderer import Renderer
from .rows import NO_ROWS, Members

if TYPE_CHECKING:
    from isoecs.navigation import FogOfWar


class SightSystem(RenderSystem):
    """Runs in ticks, so that what is known, and what can be picked, never depends on the frames."""

    name = "sight"

    def __init__(self, renderer: Renderer, fog: "FogOfWar") -> None:
        super().__init__(renderer)
        self._fog, self._viewers = fog, Members(self.world.table(Sight))
        self._hidden: Array = np.zeros(0, bool)

    def process(self, dt: float) -> None:
        if self._fog.enabled:
            self._look(self.world.time + dt)
        if self._fog.is_active:
            self._hide()
        elif len(self._hidden):
            self._hidden = np.zeros(0, bool)
            self.renderer.conceal(NO_ROWS)

    def _look(self, time: float) -> None:
        from isoecs.navigation.land import find_nodes

        fog, transforms, columns = self._fog, self.world.table(Transform), self._viewers.table.columns
        land, rows = fog.land(), self._viewers.rows()
        rows = rows[transforms.present[rows]]
        nodes, points = np.empty_like(rows), np.empty((len(rows), 2))
        points[:, 0], points[:, 1] = transforms.columns["x"][rows], transforms.columns["y"][rows]
        find_nodes(land, points, nodes)
        viewers = zip(
            nodes.tolist(), columns["radius"][rows].tolist(), columns["eye"][rows].tolist(), strict=True
        )
        fog.look([viewer for viewer in viewers if viewer[0] >= 0], time)

    def _hide(self) -> None:
        from isoecs.navigation.veiling import hide

        world, fog = self.world, self._fog
        transforms, classes = world.table(Transform), world.table(MaterialClass)
        hides = np.array([name in fog.hides for name in classes.values("name")] or [False])
        figures = np.where(classes.present, hides.take(classes.columns["name"]), "actor" in fog.hides)
        drawn = world.table(Sprite).present | world.table(Mesh).present
        figures &= transforms.present & drawn & ~self._viewers.table.present
        self._hidden = grown(self._hidden, world.capacity)
        xs, ys = transforms.columns["x"], transforms.columns["y"]
        if hide(fog.land(), fog.cells.known, xs, ys, figures, self._hidden):
            self.renderer.conceal(np.flatnonzero(self._hidden))

"""Lifting the fog of war, and hiding who is in it."""

from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array
from isoecs.components import MaterialClass, Mesh, Sight, Sprite, Transform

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
        self._hidden = NO_ROWS

    def process(self, dt: float) -> None:
        if self._fog.enabled:
            self._look(self.world.time + dt)
        hidden = self._out_of_sight() if self._fog.is_active else NO_ROWS
        if not np.array_equal(hidden, self._hidden):
            self._hidden = hidden
            self.renderer.conceal(hidden)

    def _look(self, time: float) -> None:
        fog, transforms, columns = self._fog, self.world.table(Transform), self._viewers.table.columns
        land, rows = fog.land(), self._viewers.rows()
        rows = rows[transforms.present[rows]]
        nodes = land.nodes_at(transforms.columns["x"][rows], transforms.columns["y"][rows])
        viewers = zip(
            nodes.tolist(), columns["radius"][rows].tolist(), columns["eye"][rows].tolist(), strict=True
        )
        fog.look([viewer for viewer in viewers if viewer[0] >= 0], time)

    def _out_of_sight(self) -> Array:
        from isoecs.navigation import VISIBLE

        world, fog = self.world, self._fog
        transforms, classes = world.table(Transform), world.table(MaterialClass)
        hides = np.array([name in fog.hides for name in classes.values("name")] or [False])
        figures = np.where(classes.present, hides.take(classes.columns["name"]), "actor" in fog.hides)
        drawn = world.table(Sprite).present | world.table(Mesh).present
        rows = np.flatnonzero(figures & transforms.present & drawn & ~self._viewers.table.present)
        known = fog.look_up(transforms.columns["x"][rows], transforms.columns["y"][rows])
        return np.asarray(rows[known != VISIBLE])

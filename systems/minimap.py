"""The minimap's picture, which is the last thing to be drawn."""

from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Marker, Transform

from .base import RenderSystem
from .renderer import Renderer
from .rows import Members

if TYPE_CHECKING:
    from isoecs.gui import Gui
    from isoecs.minimap import Minimap
    from isoecs.navigation import FogOfWar

_KNOWLEDGE_NEEDED = {"always": 0, "remembered": 1, "visible": 2}  # as the fog numbers its states


class MinimapSystem(RenderSystem):
    """Gathers the markers, and has the minimap draw itself. Until one is made, it does nothing."""

    name = "minimap"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self.fog: FogOfWar | None = None
        self._minimap: Minimap | None = None

    def make(self, gui: "Gui") -> "Minimap":
        from isoecs.minimap import Minimap
        from isoecs.minimap.picture import NO_MARKS

        self._markers, self._transforms = Members(self.world.table(Marker)), self.world.table(Transform)
        self._watchers = self._markers.table.watch(), self._transforms.watch()
        self._marks: Array = NO_MARKS
        self._gathered_for: object = None
        self._minimap = Minimap(self.renderer, self, gui, self.world.emit)
        return self._minimap

    def process(self, dt: float) -> None:
        if self._minimap is not None and (pixels := self.renderer.frame.pixels) is not None:
            self._minimap.draw(pixels, self.renderer.frame.save)

    def followed(self) -> tuple[float, float] | None:
        target = self.renderer.cameras[0].target
        at = None if target is None else self.world.try_get(target, Transform)
        return None if at is None else self.renderer.grid.projection.to_plane(at.x, at.y)

    def marks(self) -> Array:
        restyled, moved = (watcher.take() for watcher in self._watchers)
        setting = self.renderer.grid, self.fog and (self.fog.enabled, self.fog.revision)
        has_moved = len(moved) and self._markers.table.present[moved].any()
        if len(restyled) or has_moved or setting != self._gathered_for:
            self._marks, self._gathered_for = self._gather(), setting
        return self._marks

    def _gather(self) -> Array:
        from isoecs.minimap.painting import SHAPES

        table, places, projection = (
            self._markers.table,
            self._transforms.columns,
            self.renderer.grid.projection,
        )
        rows, columns = self._markers.rows(), table.columns
        rows = rows[self._transforms.present[rows]]
        if self.fog is not None and self.fog.enabled and len(rows):
            needed = np.array([_KNOWLEDGE_NEEDED[shown] for shown in table.values("shown")])
            rows = rows[
                self.fog.look_up(places["x"][rows], places["y"][rows]) >= needed[columns["shown"][rows]]
            ]
        rows = rows[np.lexsort((table.serial[rows], columns["layer"][rows]))]
        marks, heading = np.zeros(len(rows), self._marks.dtype), places["heading"][rows]
        marks["right"], marks["down"] = projection.to_plane(places["x"][rows], places["y"][rows])
        marks["angle"] = np.arctan2(*projection.to_plane(np.cos(heading), np.sin(heading))[::-1])
        marks["shape"] = np.array([SHAPES.index(shape) for shape in table.values("shape")])[
            columns["shape"][rows]
        ]
        for name in ("size", "color", "pinned"):
            marks[name] = columns[name][rows]
        return marks

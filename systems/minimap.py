"""The minimap's picture, which is the last thing to be drawn."""

from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Marker, Transform

from .base import RenderSystem
from .renderer import Renderer

if TYPE_CHECKING:
    from isoecs.gui import Gui
    from isoecs.minimap import Minimap
    from isoecs.minimap.picture import Window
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
        from isoecs.minimap.painting import MARK, place_marks

        self._markers, self._transforms = self.world.table(Marker), self.world.table(Transform)
        self._watcher, self._place = self._markers.watch(), place_marks
        self._marks, self._needed, self._all = np.zeros(0, MARK), np.zeros(0, int), np.zeros(0, bool)
        self._edition = 0
        self._minimap = Minimap(self.renderer, self, gui, self.world.emit)
        return self._minimap

    def process(self, dt: float) -> None:
        if self._minimap is not None and (pixels := self.renderer.frame.pixels) is not None:
            self._minimap.draw(pixels, self.renderer.frame.underlay)

    def followed(self) -> tuple[float, float] | None:
        target = self.renderer.cameras[0].target
        at = None if target is None else self.world.try_get(target, Transform)
        return None if at is None else self.renderer.grid.projection.to_plane(at.x, at.y)

    def marks(self, window: "Window", scale: float, corner: float) -> tuple[Array, int]:
        if len(self._watcher.take()):
            self._gather()
        if len(marks := self._marks):
            columns, is_known = self._transforms.columns, self._all
            transforms = columns["x"], columns["y"], columns["heading"], self._transforms.present
            if self.fog is not None and self.fog.enabled:
                is_known = (
                    self.fog.look_up(columns["x"][marks["row"]], columns["y"][marks["row"]]) >= self._needed
                )
            axes = self.renderer.grid.projection[:4]
            self._edition += self._place(marks, is_known, transforms, axes, window[:], scale, corner)
        return marks, self._edition

    def _gather(self) -> None:
        from isoecs.minimap.painting import SHAPES

        table, columns = self._markers, self._markers.columns
        rows = np.flatnonzero(table.present)
        rows = rows[np.lexsort((table.serial[rows], columns["layer"][rows]))]
        marks = self._marks = np.zeros(len(rows), self._marks.dtype)
        shapes = np.array([SHAPES.index(shape) for shape in table.values("shape")], int)
        marks["row"], marks["shape"] = rows, shapes[columns["shape"][rows]]
        for name in ("size", "color", "pinned"):
            marks[name] = columns[name][rows]
        needed = np.array([_KNOWLEDGE_NEEDED[shown] for shown in table.values("shown")], int)
        self._needed, self._all = needed[columns["shown"][rows]], np.ones(len(rows), bool)
        self._edition += 1

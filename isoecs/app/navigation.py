"""An app's paths and fog of war. Neither is made, nor imported, until it is first asked for."""

from typing import TYPE_CHECKING

import numpy as np

from isoecs import systems
from isoecs.arrays import Array
from isoecs.components import Route, Transform
from isoecs.gui.pixels import Paint
from isoecs.navigation import FlowField, FogOfWar, Navigator, Path, Reach
from isoecs.terrain.slopes import cell_shape

if TYPE_CHECKING:
    from isoecs.app.app import App

_COMPLETE, _SHORT = (110, 230, 255), (255, 150, 70)
_ARROWS_EACH_WAY = 40  # cells, beyond which a far zoom would only show a tangle


class Navigation(Navigator):
    def __init__(self, app: "App") -> None:
        super().__init__(app.terrain)
        self.debug = False
        """Whether frames show the route of each entity that has WalkTo."""
        self._app = app
        app.add_system(self._draw_routes, name="routes", before="gui")

    def draw(self, found: Path | Reach | FlowField | None, color: Paint | None = None) -> None:
        """Show a path, a reach or a flow field on the ground, through `app.draw`."""
        app = self._app
        if isinstance(found, Path):
            self._draw_line(found.points, color or (_COMPLETE if found.complete else _SHORT))
        elif isinstance(found, Reach):
            for x, y, z in self._on_ground(np.column_stack(app.grid.centers(*found.cells.T))).tolist():
                corners = np.insert(cell_shape(app.grid).corners * 0.88 + (x, y), 2, z, axis=1)
                app.draw.polygon(corners, color or (*_COMPLETE, 90), fill=True)
        elif isinstance(found, FlowField):
            middle = app.grid.projection.to_world(*app.camera.center)
            near = np.mgrid[-_ARROWS_EACH_WAY:_ARROWS_EACH_WAY, -_ARROWS_EACH_WAY:_ARROWS_EACH_WAY].reshape(
                2, -1
            )
            i, j = app.grid.cell_at(*middle)
            xs, ys = app.grid.centers(near[0] + i, near[1] + j)
            ways = found.directions(xs, ys)
            tails, ways = self._on_ground(np.column_stack([xs, ys]))[ways.any(axis=1)], ways[ways.any(axis=1)]
            app.draw.circles(tails, 0.06, color or _COMPLETE, fill=True)
            app.draw.lines(tails, tails + np.pad(ways * 0.45, ((0, 0), (0, 1))), color or _COMPLETE)

    def _draw_routes(self, world: object, dt: float) -> None:
        for _, (route, at) in self._app.world.query(Route, Transform) if self.debug else ():
            self._draw_line(
                np.array([(at.x, at.y), *route.points[1:]]), _COMPLETE if route.complete else _SHORT
            )

    def _draw_line(self, turns: Array, color: Paint) -> None:
        draw, line = self._app.draw, turns
        if not self._app.terrain.is_level:  # in short pieces, to follow the ground
            along = np.append(0, np.hypot(*np.diff(turns, axis=0).T).cumsum())
            stops = np.union1d(along, np.arange(0, along[-1], 0.25))
            line = np.column_stack([np.interp(stops, along, axis) for axis in turns.T])
        draw.polygon(self._on_ground(line), color, 2, closed=False)
        draw.circles(self._on_ground(turns), 0.08, color, fill=True)
        draw.circles(self._on_ground(turns[-1:]), 0.25, color, 2)

    def _on_ground(self, points: Array) -> Array:
        return np.column_stack([points, self._app.terrain.height_at(*points.T)])


def install_fog(app: "App", minimap: systems.MinimapSystem) -> FogOfWar:
    fog = FogOfWar(app.navigation.survey, lambda: app.level)
    app.add_system(systems.SightSystem(app.renderer, fog), after="attach")
    app.add_system(systems.VeilSystem(app.renderer, fog), before="camera")
    minimap.fog = fog
    return fog

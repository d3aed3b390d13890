"""From Sun and Light components to the records that kernels read."""

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Light, Sun, Transform
from isoecs.geometry.projection import unit
from isoecs.render.lighting import LIGHT, SUN

from .renderer import Renderer
from .rows import Members

_FALLOFFS = {"linear": (1, 0, 0), "square": (0, 1, 0), "smooth": (0, 3, -2)}
_SPOT_CORE = 0.7  # the share of a spot light's angle that is at full strength
_FLICKERS = np.array([7.3, 13.1, 23.7])  # radians a second, with no common beat


class Lamps:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._suns, self._lights = (Members(renderer.world.table(kind)) for kind in (Sun, Light))

    def gather(self) -> Array:
        """The sun, then every light. A sun's `red` is its `shadow`, and with none that is 0."""
        renderer = self._renderer
        rows = self._lights.rows()
        rows = rows[renderer.world.table(Transform).present[rows] & bool(renderer.switches.light)]
        records = np.zeros(1 + len(rows), LIGHT)
        if (row := self._suns.newest()) is not None:
            columns, sun = self._suns.table.columns, records[SUN]
            sun["right"], sun["near"], sun["z"] = (
                -unit(columns["direction"][row]) @ renderer.art.ground_axes.T
            )
            sun["red"], sun["softness"] = columns["shadow"][row], columns["softness"][row]
            sun["shadows"] = sun["red"] > 0 and sun["z"] >= 0
        if len(rows):
            self._fill(records[1:], rows)
        return records

    def _fill(self, records: Array, rows: Array) -> None:
        renderer, table = self._renderer, self._lights.table
        lights = {name: column[rows] for name, column in table.columns.items()}
        records["id"] = entities = renderer.world.entity_of_row[rows]
        records["right"], records["near"], records["z"] = (
            renderer.art.ground_axes @ renderer.motion.at(rows).T
        )
        records["z"] += lights["height"]
        waves = np.sin((renderer.world.time + entities[:, None] * 1.618) * _FLICKERS).mean(axis=1)
        strength = lights["intensity"] * (1 - lights["flicker"] * (waves + 1) / 2) / 255
        records["red"], records["green"], records["blue"] = lights["color"].T * strength
        falloffs = np.array([_FALLOFFS[name] for name in table.values("falloff")])
        records["linear"], records["square"], records["cube"] = falloffs[lights["falloff"]].T
        for name in ("radius", "softness", "shadows"):
            records[name] = lights[name]
        if (spots := ~np.isnan(lights["direction"][:, 0])).any():
            aims = np.nan_to_num(unit(lights["direction"]))
            records["aim_right"], records["aim_near"], records["aim_z"] = renderer.art.ground_axes @ aims.T
            records["cone_cosine"] = edge = np.cos(lights["cone"])
            records["cone_sharpness"] = spots / np.maximum(np.cos(lights["cone"] * _SPOT_CORE) - edge, 1e-6)

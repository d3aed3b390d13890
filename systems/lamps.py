"""From Sun and Light components to the records that kernels read."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Light, Sun, Transform
from isoecs.jit import fixed_kernel, kernel
from isoecs.render.lighting import LIGHT, ONLY_THE_SUN, SUN
from isoecs.render.vectors import direction_in, row_of, scaled, transformed

from .renderer import Renderer
from .rows import NO_ROWS, Members

_FALLOFFS = {"linear": (1.0, 0.0, 0.0), "square": (0.0, 1.0, 0.0), "smooth": (0.0, 3.0, -2.0)}
_SPOT_CORE = 0.7  # the share of a spot light's angle that is at full strength
_FLICKERS = 7.3, 13.1, 23.7  # radians a second, with no common beat


class _Lights(NamedTuple):
    color: Array
    radius: Array
    height: Array
    shadows: Array
    intensity: Array
    direction: Array
    cone: Array
    flicker: Array
    softness: Array
    falloff: Array


class Lamps:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._transforms = renderer, renderer.world.table(Transform)
        self._suns, self._lights = (Members(renderer.world.table(kind)) for kind in (Sun, Light))

    def gather(self) -> Array:
        """The sun, then every light. A sun's `red` is its `shadow`, and with none that is 0."""
        renderer, world, table = self._renderer, self._renderer.world, self._lights.table
        rows, sun = self._lights.rows() if renderer.switches.light else NO_ROWS, self._suns.newest()
        if sun is not None and not self._suns.table.columns["shadow"][sun]:
            sun = None  # it changes no pixel, so its moving should repaint none
        if sun is None and not len(rows):
            return ONLY_THE_SUN
        rows, to_view = rows[self._transforms.present[rows]], renderer.art.ground_axes
        records = np.zeros(1 + len(rows), LIGHT)
        if sun is not None:
            columns = self._suns.table.columns
            _write_sun(sun, columns["direction"], columns["shadow"], columns["softness"], to_view, records)
        if len(rows):
            lights = _Lights(*[table.columns[name] for name in _Lights._fields])
            falloffs = np.array([_FALLOFFS[name] for name in table.values("falloff")])
            at, time = renderer.motion.at(rows), float(world.time)
            _write_lights(rows, at, world.entity_of_row, lights, falloffs, time, to_view, records)
        return records


@kernel
def _write_sun(
    row: int, directions: Array, shadows: Array, softness: Array, to_view: Array, records: Array
) -> None:
    sun = records[SUN]
    sun.right, sun.near, sun.z = transformed(to_view, scaled(direction_in(directions, row), -1.0))
    sun.red, sun.softness = shadows[row], softness[row]
    sun.shadows = sun.z >= 0


@fixed_kernel
def _write_lights(
    rows: Array,
    at: Array,
    entities: Array,
    lights: _Lights,
    falloffs: Array,
    time: float,
    to_view: Array,
    records: Array,
) -> None:
    for n, row in enumerate(rows):
        light, wave = records[1 + n], 0.0
        light.right, light.near, light.z = transformed(
            to_view, (at[n, 0], at[n, 1], at[n, 2] + lights.height[row])
        )
        light.id, light.radius = entities[row], lights.radius[row]
        light.softness, light.shadows = lights.softness[row], lights.shadows[row]
        for pace in _FLICKERS:
            wave += math.sin((time + light.id * 1.618) * pace) / len(_FLICKERS)
        strength = lights.intensity[row] * (1 - lights.flicker[row] * (wave + 1) / 2) / 255
        light.red, light.green, light.blue = scaled(row_of(lights.color, row), strength)
        light.linear, light.square, light.cube = row_of(falloffs, lights.falloff[row])
        if not math.isnan(lights.direction[row, 0]):
            light.aim_right, light.aim_near, light.aim_z = transformed(
                to_view, direction_in(lights.direction, row)
            )
            light.cone_cosine = edge = math.cos(lights.cone[row])
            light.cone_sharpness = 1 / max(math.cos(lights.cone[row] * _SPOT_CORE) - edge, 1e-6)

"""Days and nights."""

import math

import numpy as np

from isoecs.components import DayCycle, Sun

from .base import RenderSystem

_STEPS = 1440  # from sunrise to sunset: too fine to see, and between steps nothing need be repainted
_NIGHT, _TWILIGHT, _DAY = -0.25, 0.04, 0.4  # the sine of the sun's height at which each colour is pure
_NOON_HEIGHT = math.radians(58)
_FULL_SHADOW_ABOVE = 0.25  # the sine of the sun's height; shadows fade below it, so none jumps at dusk


class DayCycleSystem(RenderSystem):
    """The sun rises on the left, passes on the camera's side and sets on the right. The moon does the same."""

    name = "day_cycle"
    _shown: object = None

    def process(self, dt: float) -> None:
        for entity, (cycle,) in self.world.query(DayCycle):
            cycle.hour = (cycle.hour + 24 * dt / cycle.length) % 24
            turn = round((cycle.hour - 6) / 12 * _STEPS) / _STEPS * math.pi
            state = entity, turn, cycle.night, cycle.twilight, cycle.day, cycle.shadow, self.renderer.art
            if self._shown == (state, self.renderer.ambient) and self.world.has(entity, Sun):
                continue
            height = math.sin(turn)
            color, pure_at = (cycle.day, _DAY) if height > _TWILIGHT else (cycle.night, _NIGHT)
            share = min((height - _TWILIGHT) / (pure_at - _TWILIGHT), 1)
            red, green, blue = (
                round(start + (end - start) * share) for start, end in zip(cycle.twilight, color, strict=True)
            )
            self.renderer.ambient = red, green, blue
            self._shown = state, self.renderer.ambient
            arc = turn % math.pi
            toward = (
                -math.cos(arc),
                math.sin(arc) * math.cos(_NOON_HEIGHT),
                math.sin(arc) * math.sin(_NOON_HEIGHT),
            )
            x, y, z = -np.array(toward) @ self.renderer.art.ground_axes
            shadow = cycle.shadow * min(abs(height) / _FULL_SHADOW_ABOVE, 1) * (1 if height > 0 else 0.5)
            if (sun := self.world.try_get(entity, Sun)) is None:
                self.world.add(entity, Sun((x, y, z), shadow))
            else:
                sun.direction, sun.shadow = (x, y, z), shadow

"""A camera that the player moves."""

import math
from collections.abc import Sequence

import esper

from isoecs import checks
from isoecs.geometry import Camera
from isoecs.geometry.camera import MAX_ZOOM, MIN_ZOOM
from isoecs.input import Input

_NOTCHES_TO_DOUBLE = 4
_PANS = {"pan_left": "a", "pan_right": "d", "pan_up": "w", "pan_down": "s"}
_CONTROLS: dict[str, Sequence[str]] = {
    **{action: [key, action[4:], f"pad_right_stick_{action[4:]}"] for action, key in _PANS.items()},
    "pan_drag": ["mouse_middle", "mouse_right"],
}


class SteerSystem(esper.Processor):
    """Pans with keys, a stick or a drag, and zooms at the pointer with the wheel."""

    name = "steer"

    def __init__(self, camera: Camera, keys: Input, speed: float, zoom: tuple[float, float]) -> None:
        self._camera, self._keys = camera, keys
        self._speed = checks.number("speed", speed, 0, 1e6)
        self._least, self._most = sorted(checks.numbers("zoom", zoom, 2, MIN_ZOOM, MAX_ZOOM))
        self._turned = 0.0
        keys.bind_all({action: each for action, each in _CONTROLS.items() if action not in keys.bindings})

    def process(self, dt: float) -> None:
        camera, keys = self._camera, self._keys
        right, down = (part * self._speed * camera.display_scale * dt for part in keys.vector(*_PANS))
        if drag := keys.dragged("pan_drag"):
            right, down = right - drag.delta[0], down - drag.delta[1]
        if right or down:
            camera.pan(right, down)
        # Art is resampled for each new zoom, so keep to a few that come round again.
        self._turned, notches = math.modf(self._turned + keys.wheel)
        if notches:
            doublings = (round(math.log2(camera.zoom) * _NOTCHES_TO_DOUBLE) + notches) / _NOTCHES_TO_DOUBLE
            zoom = 2 ** min(doublings, math.log2(MAX_ZOOM))
            camera.zoom_at(*keys.pointer, min(max(zoom, self._least), self._most))

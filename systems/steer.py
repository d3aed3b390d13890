"""A camera that the player moves."""

from collections.abc import Sequence

import esper

from isoecs import checks
from isoecs.geometry import Camera
from isoecs.geometry.camera import MAX_ZOOM, MIN_ZOOM
from isoecs.input import Input

_ZOOM_PER_NOTCH = 1.2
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
        keys.bind_all({action: each for action, each in _CONTROLS.items() if action not in keys.bindings})

    def process(self, dt: float) -> None:
        camera, keys = self._camera, self._keys
        right, down = (part * self._speed * camera.display_scale * dt for part in keys.vector(*_PANS))
        if drag := keys.dragged("pan_drag"):
            right, down = right - drag.delta[0], down - drag.delta[1]
        if right or down:
            camera.pan(right, down)
        if keys.smooth_wheel:
            zoom = camera.zoom * _ZOOM_PER_NOTCH**keys.smooth_wheel
            camera.zoom_at(*keys.pointer, min(max(zoom, self._least), self._most))

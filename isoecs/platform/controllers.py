"""Game controllers, which may come and go during play. All of them work the same `pad_` controls."""

import contextlib
from typing import Any

from isoecs.input import Input
from isoecs.input.controls import DIRECTIONS, PAD

_TRIGGER_DEAD_ZONE = 0.05

# pyglet says "leftshoulder" for "pad_left_shoulder".
_NAMES = {name.removeprefix("pad_").replace("_", ""): name for name in PAD}


class Controllers:
    """Passes the events of pyglet's controllers to an Input."""

    def __init__(self, input: Input) -> None:
        self._input = input
        self._open: list[Any] = []
        self._manager: Any = None

    def watch(self) -> None:
        import pyglet.input

        # Where the system has no folder of input devices, or keeps it from us, there are no controllers.
        with contextlib.suppress(OSError):
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self)
            for controller in self._manager.get_controllers():
                self.on_connect(controller)

    def close(self) -> None:
        if self._manager is not None:
            self._manager.remove_handlers(self)
        for controller in list(self._open):
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        with contextlib.suppress(DeviceException):  # another program has it
            controller.open()
            controller.push_handlers(self)
            self._open.append(controller)

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._open:
            self._open.remove(controller)
            controller.remove_handlers(self)
            with contextlib.suppress(OSError):
                controller.close()
            for control in sorted(PAD):
                self._input.release(control)

    def on_button_press(self, _: Any, button: str) -> None:
        if button in _NAMES:
            self._input.press(_NAMES[button])

    def on_button_release(self, _: Any, button: str) -> None:
        if button in _NAMES:
            self._input.release(_NAMES[button])

    def on_stick_motion(self, _: Any, stick: str, vector: Any) -> None:
        self._input.tilt(_NAMES[stick], vector.x, -vector.y)

    def on_dpad_motion(self, _: Any, vector: Any) -> None:
        for direction, amount in zip(DIRECTIONS, (-vector.x, vector.x, vector.y, -vector.y), strict=True):
            self._input.press(f"pad_{direction}", float(amount > 0))

    def on_trigger_motion(self, _: Any, trigger: str, value: float) -> None:
        self._input.press(_NAMES[trigger], min(value, 1.0) if value > _TRIGGER_DEAD_ZONE else 0.0)

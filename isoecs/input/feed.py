"""The way in: the window and tests report what the player does through the same methods."""

import math
import re
from numbers import Integral

from isoecs.errors import InvalidValueError, unknown
from isoecs.input import controls
from isoecs.input.bindings import Bindings
from isoecs.input.events import FARTHEST, Blur, Event, Leave, Move, Press, Release, Scroll, Text

_BREAKS = re.compile(r"\r\n|[\t-\r]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Feed(Bindings):
    """Queues events for the next tick. A `name` is a control, a chord, or an action (its first control)."""

    def __init__(self) -> None:
        super().__init__()
        self.dead_zone = 0.2
        """The share of a stick's travel, round its centre, that is ignored."""
        self._queue: list[Event] = []

    @property
    def is_pending(self) -> bool:
        """Whether any event is waiting for the next tick."""
        return bool(self._queue)

    def press(self, name: str, strength: float = 1.0) -> None:
        """Hold a control until it is released. A trigger's `strength` is how far it is pulled."""
        if not 0 <= strength <= 1:
            raise InvalidValueError(f'"{name}": strength must be from 0 to 1, not {strength!r}')
        self._queue += (
            Press(control, float(strength)) if strength else Release(control) for control in self._chord(name)
        )

    def release(self, name: str) -> None:
        self._queue += map(Release, reversed(self._chord(name)))

    def tap(self, name: str) -> None:
        self.press(name)
        self.release(name)

    def tilt(self, stick: str, x: float, y: float) -> None:
        """Move "pad_left_stick" or "pad_right_stick": each axis is -1..1, with right and down positive."""
        if stick not in controls.STICKS:
            raise InvalidValueError(unknown("stick", stick, controls.STICKS))
        length = math.hypot(*_bounded("a stick's position", x, y))
        # A round dead zone keeps the direction true; the travel that is left is stretched back to 0..1.
        travel = min(length, 1) - self.dead_zone
        gain = travel / (1 - self.dead_zone) / length if travel > 0 else 0.0
        for direction, amount in zip(controls.DIRECTIONS, (-x, x, -y, y), strict=True):
            self.press(f"{stick}_{direction}", min(max(amount * gain, 0.0), 1.0))

    def move_pointer(self, x: float, y: float) -> None:
        self._queue.append(Move(*_bounded("the pointer's position", x, y)))

    def leave(self) -> None:
        """The pointer leaves the window."""
        self._queue.append(Leave())

    def click(self, x: float, y: float, button: str = "mouse_left") -> None:
        self.move_pointer(x, y)
        self.tap(button)

    def drag(self, start: tuple[float, float], end: tuple[float, float], button: str = "mouse_left") -> None:
        self.move_pointer(*start)
        self.press(button)
        self.move_pointer(*end)
        self.release(button)

    def scroll(self, up: float, right: float = 0.0) -> None:
        """Turn the wheel by some notches."""
        self._queue.append(Scroll(*_bounded("a turn of the wheel", up, right)))

    def type_text(self, text: str) -> None:
        """Enter characters, without the keys. Line breaks and tabs become spaces; control codes go."""
        if text := _UNPRINTABLE.sub("", _BREAKS.sub(" ", text)):
            self._queue.append(Text(text))

    def lose_focus(self) -> None:
        """Release everything, as when the player turns to another window."""
        self._queue.append(Blur())

    def _chord(self, name: str) -> controls.Chord:
        # A control's own name comes first: the window's "left" is the key, even beside an action "left".
        if name in controls.CONTROLS:
            return (name,)
        if not (chords := self._chords(name)):
            raise InvalidValueError(f'action "{name}" has no control to press')
        return chords[0]


def _bounded(what: str, x: float, y: float) -> tuple[float, float]:
    if not (abs(x) <= FARTHEST and abs(y) <= FARTHEST):
        raise InvalidValueError(f"{what} must be finite and within {FARTHEST:,}, not ({x}, {y})")
    return (int(x), int(y)) if isinstance(x, Integral) and isinstance(y, Integral) else (float(x), float(y))

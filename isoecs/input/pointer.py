"""Telling clicks from drags, and easing motion without losing any."""

import math
from typing import NamedTuple

from isoecs.input.events import Point

DRAG_FROM = 4.0
"""How far a held button moves, at display scale 1, before it drags and no longer clicks."""

DOUBLE_CLICK_SECONDS = 0.4

_GRAIN = 2.0**-16
_NEGLIGIBLE = 2.0**-8


class Smoother:
    """Hands out what is put in over the next moments. What comes out adds up to exactly what went in."""

    def __init__(self) -> None:
        self._owed = 0.0

    def add(self, amount: float) -> None:
        self._owed += amount

    def take(self, dt: float, half_life: float) -> float:
        """This tick's part: half of what is owed comes out in each `half_life`, at any tick rate."""
        part = self._owed
        if half_life > 0 and abs(part) > _NEGLIGIBLE:
            # Whole grains add without rounding, so a notch up and a notch down cancel exactly.
            part = math.ceil(abs(part) * (1 - 0.5 ** (dt / half_life)) / _GRAIN) * math.copysign(_GRAIN, part)
        self._owed -= part
        return part


class Drag(NamedTuple):
    start: Point
    position: Point
    delta: Point
    """The motion in this tick. A drag's deltas add up to `position` less `start`."""
    finished: bool
    """The button came up in this tick."""


class Gesture:
    """What one mouse button does in a tick: `click`, `double_click`, `drag` and `glide`."""

    def __init__(self) -> None:
        self.click: Point | None = None
        self.double_click: Point | None = None
        self.drag: Drag | None = None
        self.glide: Point = (0.0, 0.0)
        self._start: Point | None = None
        self._reached: Point | None = None  # None until the press has become a drag
        self._last_click: Point = (0.0, 0.0)
        self._since_click = math.inf
        self._smoothers = Smoother(), Smoother()

    def begin_tick(self, dt: float) -> None:
        self.click = self.double_click = None
        self._since_click += dt
        self.drag = (
            Drag(self._start, self._reached, (0.0, 0.0), False) if self._start and self._reached else None
        )

    def end_tick(self, dt: float, half_life: float) -> None:
        across, down = self._smoothers
        if self.drag:
            across.add(self.drag.delta[0])
            down.add(self.drag.delta[1])
        self.glide = across.take(dt, half_life), down.take(dt, half_life)

    def press(self, at: Point) -> None:
        self._start, self._reached = at, None

    def move(self, to: Point, slack: float) -> None:
        if self._start is None or (self._reached is None and math.dist(self._start, to) <= slack):
            return
        x, y = self._reached or self._start
        across, down = self.drag.delta if self.drag else (0.0, 0.0)
        self.drag = Drag(self._start, to, (across + to[0] - x, down + to[1] - y), False)
        self._reached = to

    def release(self, slack: float) -> None:
        if self._start and not self._reached:
            self.click = self._start
            if self._since_click <= DOUBLE_CLICK_SECONDS and math.dist(self._last_click, self.click) <= slack:
                self.double_click, self._since_click = self.click, math.inf
            else:
                self._last_click, self._since_click = self.click, 0.0
        self.cancel()

    def cancel(self) -> None:
        """End without a click."""
        if self.drag:
            self.drag = self.drag._replace(finished=True)
        self._start = self._reached = None

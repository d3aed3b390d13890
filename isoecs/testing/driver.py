"""Playing an app from a test, through the same input as a window feeds."""

import contextlib
import inspect
import math
from collections.abc import Callable, Iterator
from typing import TypeVar

from isoecs import checks
from isoecs.ecs import System
from isoecs.testing.aiming import Target, pixel_of
from isoecs.testing.witness import Witness

Result = TypeVar("Result")


class Driver(Witness):
    """Each action runs the ticks that it takes, so that its effects can be checked on the next line."""

    def tick(self, count: int = 1) -> None:
        self.app.tick(count)

    def wait(self, seconds: float) -> None:
        """Tick for so much of the game's time."""
        self.app.tick(self._ticks_in(seconds))

    def until(self, condition: Callable[[], Result | None], seconds: float = 10.0) -> Result:
        """Tick until `condition()` is true, and return its value. Fail after so much of the game's time."""
        __tracebackhide__ = True
        app, ticks = self.app, self._ticks_in(seconds)
        for left in range(ticks, -1, -1):
            if result := condition():
                return result
            app.tick(min(left, 1))
        scene = f' The scene is "{app.scenes.current}".' if app.scenes.current else ""
        raise AssertionError(
            f"still {result!r} after {seconds:g} s ({ticks} ticks): {_source_of(condition)}\n"
            f"{scene}{' The game is paused.' * app.paused}".rstrip()
        )

    def run_system(self, system: str | System, ticks: int = 1, *, dt: float | None = None) -> None:
        """Run one system and no other: one of the app's by name, or any function or processor."""
        schedule = self.app.schedule
        dt = 1 / self.app.tick_rate if dt is None else checks.number("dt", dt, 0, math.inf)
        self.app.scenes.apply()
        name = system if isinstance(system, str) else schedule.add(system)
        try:
            for _ in range(ticks):
                schedule.run_system(name, dt)
        finally:
            if not isinstance(system, str):
                schedule.remove(name)

    def press(self, *names: str) -> None:
        """Tap keys, buttons, chords or actions, one to a tick."""
        for name in names:
            self.app.input.tap(name)
            self.app.tick()

    def hold(self, *names: str, seconds: float) -> None:
        """Hold these down together for so long, and then tick once more to let go."""
        with self.holding(*names):
            self.wait(seconds)

    @contextlib.contextmanager
    def holding(self, *names: str) -> Iterator[None]:
        """Hold these down for the ticks inside the block."""
        for name in names:
            self.app.input.press(name)
        try:
            yield
        finally:
            for name in names:
                self.app.input.release(name)
        self.app.tick()

    def type(self, text: str, *, into: Target | None = None) -> None:
        """Enter text, after clicking on the field `into` and selecting what it holds."""
        __tracebackhide__ = True
        if into is not None:
            self.click(into)
            self.press("ctrl+a", *([] if text else ["backspace"]))
        self.app.input.type_text(text)
        self.app.tick()

    def click(self, target: Target, button: str = "mouse_left") -> None:
        """Click on a target. Fail if a player could not: it is out of view, covered or disabled."""
        __tracebackhide__ = True
        self.app.input.click(*pixel_of(self.app, target, to_use=True), button)
        self.app.tick()

    def hover(self, target: Target) -> None:
        __tracebackhide__ = True
        self.app.input.move_pointer(*self.point(target))
        self.app.tick()

    def drag(self, start: Target, end: Target, button: str = "mouse_left") -> None:
        __tracebackhide__ = True
        self.app.input.move_pointer(*pixel_of(self.app, start, to_use=True))
        with self.holding(button):
            self.app.tick()
            self.hover(end)

    def scroll(self, notches: float, *, over: Target | None = None) -> None:
        """Turn the wheel: up is positive."""
        __tracebackhide__ = True
        if over is not None:
            self.app.input.move_pointer(*self.point(over))
        self.app.input.scroll(notches)
        self.app.tick()

    def _ticks_in(self, seconds: float) -> int:
        return math.ceil(checks.number("seconds", seconds, 0, 1e9) * self.app.tick_rate - 1e-6)


def _source_of(function: Callable[[], object]) -> str:
    try:
        return inspect.getsource(function).strip()
    except (OSError, TypeError, SyntaxError):
        return repr(function)

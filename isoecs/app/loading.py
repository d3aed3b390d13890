"""The scene that runs a long job a slice at a time, behind a progress bar."""

import math
from collections.abc import Generator, Iterator
from numbers import Real
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

from isoecs.app.scenes import Scene
from isoecs.errors import InvalidValueError
from isoecs.gui import Bar, Canvas, Column, Label, Stack
from isoecs.gui.pixels import rgba

if TYPE_CHECKING:
    from isoecs.app import App

Progress: TypeAlias = float | str | tuple[float, str] | None
"""What a job yields: the share that is done, what it is doing, both, or neither."""

_SLICE = 0.012  # seconds of work between two frames


class _Curtain(Stack):
    def paint(self, canvas: Canvas) -> None:
        canvas.fill(canvas.area, rgba(canvas.style.theme.backdrop)[:3])


class Loading(Scene):
    def __init__(self, app: "App", steps: Iterator[Progress], then: str | None, text: str) -> None:
        if not isinstance(steps, Iterator):
            raise InvalidValueError(f"load() takes a running generator, such as build_level(), not {steps!r}")
        self._app, self._steps, self._then = app, steps, then
        self.label, self.bar = Label(text, align="center"), Bar(0.0, name="progress", height=14)
        self.bar.color = app.gui.theme.accent
        column = Column(self.label, self.bar, width=360, anchor="center")
        super().__init__(_Curtain(column, anchor="fill", modal=True), pauses=True, hides=True)
        self.add_system(self._work, name="loading")

    def leave(self) -> None:
        if isinstance(self._steps, Generator):
            self._steps.close()

    def _work(self, world: object, dt: float) -> None:
        app = self._app
        # Wherever the count of ticks must come out the same again, it may not depend on the clock.
        repeatable = app.headless or app.input.recording is not None or app.input.replaying
        deadline = -math.inf if repeatable else perf_counter() + _SLICE
        try:
            while app.scenes.next == "loading":  # the job may itself ask for another scene
                self._show(next(self._steps))
                if perf_counter() >= deadline:
                    break
        except StopIteration:
            self._finish(self._then)
        except Exception:
            self._finish(None)  # a job that failed must not look finished on the next tick
            raise

    def _finish(self, then: str | None) -> None:
        scenes = self._app.scenes
        if scenes.next == "loading":
            scenes.pop() if then is None else scenes.switch(then)

    def _show(self, progress: Progress) -> None:
        for part in progress if isinstance(progress, tuple) else [progress]:
            if isinstance(part, str):
                self.label.text = part
            elif isinstance(part, Real) and math.isfinite(part):
                self.bar.value = min(max(float(part), 0.0), 1.0)
            elif part is not None:
                raise InvalidValueError(f"a loading job yields a share, a text or both, not {progress!r}")

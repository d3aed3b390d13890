"""isoecs bench: how fast this machine draws."""

import time
from typing import Annotated

import typer

from isoecs import checks
from isoecs.errors import InvalidValueError, unknown

_WARM_UP = 20


def bench(
    scenes: Annotated[
        list[str] | None, typer.Argument(help="village, crowd, horde, smoke or night; else all.")
    ] = None,
    frames: Annotated[int, typer.Option(min=10, max=1000, help="How many frames of each to time.")] = 200,
    size: Annotated[tuple[int, int], typer.Option(help="The frame's width and height.")] = (1920, 1080),
    zoom: Annotated[float, typer.Option(min=0.5, max=4, help="The camera's zoom.")] = 1.0,
    threads: Annotated[int | None, typer.Option(min=1, help="One for each core, if left out.")] = None,
) -> None:
    """Time whole frames of the generated scenes, with no window."""
    import numpy as np

    from isoecs.bench.scenes import RECIPES, Plan, Stage

    size = checks.numbers("--size", size, 2, 256, 4096, whole=True)
    for name in scenes or ():
        if name not in RECIPES:
            raise InvalidValueError(unknown("scene", name, RECIPES))
    print(f"{'scene':8} {'median':>9} {'p99':>9} {'frames/s':>9}")
    for name in scenes or RECIPES:
        plan = Plan(RECIPES[name], _WARM_UP + frames, size, zoom)
        stage, times = Stage(plan, threads), []
        for frame in range(plan.frames):
            xs, ys = plan.positions(frame)
            start = time.perf_counter()
            stage.draw(frame, xs, ys)
            times.append((time.perf_counter() - start) * 1e3)
        median, worst = np.percentile(times[_WARM_UP:], [50, 99])
        print(f"{name:8} {median:6.2f} ms {worst:6.2f} ms {1e3 / median:9.0f}", flush=True)

"""isoecs bench: how fast this machine draws."""

import time
from collections.abc import Sequence

from isoecs.cli.parsing import argument, command, within
from isoecs.errors import InvalidValueError, unknown

_WARM_UP = 20


@command(
    argument("scenes", "village, crowd, horde, smoke or night; else all.", nargs="*"),
    argument("--frames", "How many frames of each to time.", within(int, 10, 1000)),
    argument("--size", "The frame's size.", within(int, 256, 4096), nargs=2, metavar=("WIDTH", "HEIGHT")),
    argument("--zoom", "The camera's zoom.", within(float, 0.5, 4)),
    argument("--threads", "One for each core, if left out.", within(int, 1)),
)
def bench(
    scenes: Sequence[str] = (),
    frames: int = 200,
    size: Sequence[int] = (1920, 1080),
    zoom: float = 1.0,
    threads: int | None = None,
) -> None:
    """Time whole frames of the generated scenes, with no window."""
    import numpy as np

    from isoecs.bench.scenes import RECIPES, Plan, Stage

    for name in scenes:
        if name not in RECIPES:
            raise InvalidValueError(unknown("scene", name, RECIPES))
    print(f"{'scene':8} {'median':>9} {'p99':>9} {'frames/s':>9}")
    for name in scenes or RECIPES:
        plan = Plan(RECIPES[name], _WARM_UP + frames, (size[0], size[1]), zoom)
        stage, times = Stage(plan, threads), []
        for frame in range(plan.frames):
            xs, ys = plan.positions(frame)
            start = time.perf_counter()
            stage.draw(frame, xs, ys)
            times.append((time.perf_counter() - start) * 1e3)
        median, worst = np.percentile(times[_WARM_UP:], [50, 99])
        print(f"{name:8} {median:6.2f} ms {worst:6.2f} ms {1e3 / median:9.0f}", flush=True)

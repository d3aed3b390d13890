"""Time saving and loading as the world grows tenfold: python tests/bench/saves.py"""

import sys
import tempfile
from dataclasses import dataclass
from time import perf_counter, process_time

import numpy as np

import isoecs
from isoecs.components import ShadowCaster, Sprite, Transform

COUNTS = 20_000, 63_000, 200_000
REPEATS = 3
STEEPEST = 1.5
"""How much dearer an entity may be in the largest world than in the smallest."""


@dataclass
class Health:
    points: float
    wounds: list[int]


def new_app(folder):
    app = isoecs.App(seed=0)
    app.saves.folder = folder
    return app


def timed(action, *arguments):
    """The processor's time, which a busy machine disturbs less, and the clock's."""
    start = process_time(), perf_counter()
    action(*arguments)
    return process_time() - start[0], perf_counter() - start[1]


def measure(folder, count, with_objects):
    app = new_app(folder)
    dice = app.world.random
    images = [f"tree {number}" for number in dice.integers(50, size=count)]
    parts = [Transform.many(*dice.uniform(0, 500, (2, count))), Sprite.many(images), ShadowCaster()]
    if with_objects:
        parts.append([Health(points, [1, 2]) for points in dice.random(count).tolist()])
    app.world.spawn_many(count, *parts)
    saving = min(timed(app.saves.save, "slot") for _ in range(REPEATS))
    loading = min(timed(new_app(folder).saves.load, "slot") for _ in range(REPEATS))
    return saving, loading, app.saves.latest().path.stat().st_size


def main():
    is_linear = True
    for title, with_objects in (("three column components", False), ("those and a dataclass", True)):
        print(
            f"\n{title}\n{'entities':>9} {'save ms':>9} {'(clock)':>9} {'load ms':>9} {'(clock)':>9} {'MB':>6}"
        )
        each = []
        for count in COUNTS:
            with tempfile.TemporaryDirectory() as folder:
                saving, loading, size = measure(folder, count, with_objects)
            print(
                f"{count:9,}",
                *(f"{seconds * 1000:9.1f}" for seconds in (*saving, *loading)),
                f"{size / 1e6:6.2f}",
            )
            each.append(np.array([saving[0], loading[0]]) / count)
        growth = each[-1] / each[0]
        print(
            f"an entity costs {growth[0]:.2f} times as much to save in the largest, and {growth[1]:.2f} to load"
        )
        is_linear &= growth.max() <= STEEPEST
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())

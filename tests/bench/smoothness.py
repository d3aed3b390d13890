"""How even frames are, and what a still scene costs: `python tests/bench/smoothness.py`."""

import time

import numpy as np

from isoecs.bench.scenes import RECIPES, Plan, Stage
from isoecs.components import Sprite, Transform

FRAMES, WARM_UP = 600, 30


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - began) * 1e3


def scrolling(stage):
    return lambda *_: None


def zooming(stage):
    """A step of the wheel every half second, in and out over five levels."""

    def change(frame, xs, ys):
        stage.app.camera.zoom = 1.25 ** (abs(frame // 30 % 8 - 4) - 2)

    return change


def spawning(stage):
    """A thousand a second, one at a time, each of which lives for a second."""
    world, living = stage.app.world, []

    def change(frame, xs, ys):
        for n in range(frame * 17, frame * 17 + 17):
            living.append(world.spawn(Transform(xs[n % len(xs)] + 0.3, ys[n % len(xs)]), Sprite("actor0")))
        while len(living) > 1000:
            world.despawn(living.pop(0))

    return change


def evenness(scene, trial):
    plan = Plan(RECIPES[scene], FRAMES)
    stage = Stage(plan)
    change, times = trial(stage), []
    for frame in range(FRAMES):
        places = plan.positions(frame)
        times.append(timed(change, frame, *places) + timed(stage.draw, frame, *places))
    middle, worst = np.percentile(times[WARM_UP:], [50, 99])
    print(f"{scene}, {trial.__name__}: {middle:.2f} ms, p99 {worst:.2f}, {worst / middle:.1f}x", flush=True)


def stillness(scene):
    plan = Plan(RECIPES[scene], FRAMES)
    stage = Stage(plan)
    stage.draw(0, *plan.positions(0))
    app, whole = stage.app, []
    for _ in range(100):
        app.renderer.views[0].forget()
        whole.append(timed(app.step))
    whole, still = np.median(whole), np.median([timed(app.step) for _ in range(100)])
    app.switches.refine = True
    refining = sum(timed(app.step) for _ in range(6))
    print(f"{scene}, still: {still:.3f} ms, {still / whole:.1%} of {whole:.2f}; refined in {refining:.0f} ms")


if __name__ == "__main__":
    for scene in ("village", "crowd", "night"):  # the last has a moving sun
        evenness(scene, scrolling)
    for trial in (spawning, zooming):
        evenness("crowd", trial)
    for scene in ("village", "crowd", "night"):
        stillness(scene)

"""How even frames are, and what a still scene costs: `python tests/bench/smoothness.py [frontier_plains.tmx]`."""

import gc
import sys
import time

import numpy as np
from frames import on_tiled_map

import isoecs
from isoecs.bench.scenes import RECIPES, Plan, Stage
from isoecs.components import Sight, Sprite, Transform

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


def gliding_zoom(stage):
    """A zoom that is new in every frame."""
    return lambda frame, *_: setattr(stage.app.camera, "zoom", 1 + 0.3 * np.sin(frame / 40))


def editing(stage):
    """A cell of the ground that is in view, in every frame."""
    layer = stage.app.layers[0]
    return lambda frame, xs, ys: layer.set(int(xs[frame % len(xs)]), int(ys[frame % len(xs)]), frame % 4)


def dimming(stage):
    return lambda frame, *_: setattr(stage.app, "ambient", (255 - frame / 4,) * 3)


def brightening(stage):
    stage.app.effects.brightness = 1.1
    return scrolling(stage)


def exploring(stage):
    """Fog of war, with ten viewers."""
    stage.app.fog_of_war.enable()
    for actor in stage.actors[:10].tolist():
        stage.app.world.add(actor, Sight(8))
    return scrolling(stage)


def splitting(stage):
    """Two cameras at different zooms."""
    stage.app.camera.viewport = 0, 0, 960, 1080
    second = stage.app.add_camera((960, 0, 960, 1080))
    second.zoom = 0.7
    return lambda frame, *_: setattr(second, "center", stage.plan.center(FRAMES - frame))


def evenness(scene, trial, tiled=None):
    plan, app = Plan(RECIPES[scene], FRAMES), None
    if tiled:
        on_tiled_map(plan, tiled)
        app, scene = isoecs.App(plan.size), "flare"
        app.load_map(tiled)
    stage = Stage(plan, app=app)
    change, times = trial(stage), []
    gc.collect()
    gc.freeze()  # as `App.run` does
    for frame in range(FRAMES):
        places = plan.positions(frame)
        times.append(timed(change, frame, *places) + timed(stage.draw, frame, *places))
    gc.unfreeze()
    middle, worst = np.percentile(times[WARM_UP:], [50, 99])
    name, most = f"{scene}, {trial.__name__}", max(times[WARM_UP:])
    print(f"{name}: {middle:.2f} ms, p99 {worst:.2f}, {worst / middle:.1f}x, most {most:.1f}", flush=True)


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
    for path in sys.argv[1:]:
        evenness("village", scrolling, path)
    for trial in (spawning, zooming):
        evenness("crowd", trial)
    for trial in (editing, splitting, brightening, dimming, exploring, gliding_zoom):
        evenness("village", trial)
    for scene in ("village", "crowd", "night"):
        stillness(scene)

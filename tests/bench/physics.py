"""Time a tick of bodies beside pymunk's own step within it: python tests/bench/physics.py"""

import sys
from pathlib import Path
from time import thread_time

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from physics_rig import lay_walls, new_app, spawn

from isoecs.components import Body, Transform
from isoecs.physics import Collided

WARM_UP, TICKS = 120, 720


def crowd(walkers, side, *, statics=0, shots=0, listening=False, hills=False, steered=False):
    """Walkers in a walled square, each of which picks a new way every two seconds."""
    app, random = new_app(), np.random.default_rng(1)
    walls = random.random((side, side)) < 0.03
    walls[[0, -1]] = walls[:, [0, -1]] = True
    heights = np.kron(random.integers(2, size=(side // 10,) * 2), np.ones((10, 10))) if hills else None
    app.add_tiles(np.zeros((side, side), int), ["grass"], heights=heights)
    lay_walls(app, walls, 3)
    if listening:
        app.world.on(Collided, id)
    xs, ys = random.uniform(2, side - 2, (2, statics))
    app.world.spawn_many(statics, Transform.many(xs, ys), Body(0.3, "static"))
    xs, ys = random.uniform(2, side - 2, (2, walkers))
    crowd = app.world.spawn_many(walkers, Transform.many(xs, ys), Body(0.3))
    app.tick()

    system = app.schedule.get("physics")
    space, steps, ticks, flying = system.simulation.space.native, [], [], []

    def timed_step(dt, step=space.step):
        start = thread_time()
        step(dt)
        steps.append(thread_time() - start)

    space.step = timed_step
    for tick in range(TICKS):
        if tick % 120 == 0:
            angles = random.uniform(0, 2 * np.pi, walkers)
        if tick % 120 == 0 or steered:
            app.world.write(crowd, Body, walk=np.column_stack([np.cos(angles), np.sin(angles)]) * 3)
        flying = [shot for shot in flying if shot in app.world]
        while len(flying) < shots:
            muzzle = (*random.uniform(2, side - 2, 2), 1.5 if hills else 0.5)
            flying.append(spawn(app, muzzle, 0.1, "projectile", velocity=random.uniform(-9, 9, 2)))
        start = thread_time()
        system.process(1 / 60)
        ticks.append(thread_time() - start)
    return np.mean(ticks[WARM_UP:]) * 1e3, np.mean(steps[WARM_UP:]) * 1e3


def main():
    print(f"{'mean ms of CPU time':46}{'physics':>9}{'pymunk':>9}{'ours':>7}")
    for name, walkers, side, options in (
        ("2,000 walkers on 50 x 50", 2000, 50, {}),
        ("2,000 walkers on 100 x 100", 2000, 100, {}),
        ("2,000 on 50 x 50, steered in every tick", 2000, 50, {"steered": True}),
        ("2,000 on 50 x 50, every collision heard", 2000, 50, {"listening": True}),
        ("2,000 on 50 x 50, with cliffs", 2000, 50, {"hills": True}),
        ("60 walkers, 1,000 static", 60, 100, {"statics": 1000}),
        (
            "the same with cliffs, events and 12 shots",
            60,
            100,
            {"statics": 1000, "hills": True, "listening": True, "shots": 12},
        ),
    ):
        whole, step = crowd(walkers, side, **options)
        print(f"{name:46}{whole:9.3f}{step:9.3f}{whole / step - 1:7.0%}")
    print("Callbacks, for heights and for events, run within pymunk's step and are counted there.")

    app = new_app()
    lay_walls(app, np.random.default_rng(1).random((2048, 2048)) < 0.1)
    spawn(app, (1000, 1000))
    for name, work in (("terrain", app.terrain.update), ("first tick", app.tick)):
        start = thread_time()
        work()
        print(f"2,048 x 2,048, {name}: {(thread_time() - start) * 1e3:.0f} ms")


if __name__ == "__main__":
    main()

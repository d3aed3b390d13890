"""What each feature adds to a frame: `python tests/bench/features.py [NAME...]`."""

import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import trimesh
from frames import alternate
from peer import Peer
from PIL import Image

import isoecs
from isoecs import gui
from isoecs.bench.scenes import NIGHT, RECIPES, Plan, Stage
from isoecs.components import Animation, Emitter, Light, Marker, Mesh, ShadowCaster, Sprite, Transform
from isoecs.meshes import from_trimesh

FRAMES = 200


def added(scene, dress):
    """The milliseconds of a scene, of what `dress` adds to it, and of pygame-ce's `crowd` frame."""
    plan, crowd = Plan(RECIPES[scene], FRAMES), Plan(RECIPES["crowd"], FRAMES)
    plain, dressed = Stage(plan), Stage(plan)
    dress(dressed)
    times = alternate([plain, dressed, Peer(crowd, "premultiplied")], [plan, plan, crowd], FRAMES)
    before, after, theirs = map(np.median, times)
    more = after - before
    return f"{scene} {before:.2f} ms, +{more:.2f}: {more / before:.0%} of it, {more / theirs:.2f} of pygame-ce's crowd"


def spots_in_view(stage, count):
    plan, random = stage.plan, np.random.default_rng(1)
    right, down = random.uniform([-600, -480], [600, 520], (count, 2)).T
    middle = plan.center(FRAMES // 2)
    return plan.projection.to_world(right + middle[0], down + middle[1])


def animation():
    def dress(stage):
        pixels, anchor = stage.plan.art["actor0"]
        stage.folder = tempfile.TemporaryDirectory()
        path = Path(stage.folder.name, "walker.png")
        Image.fromarray(np.hstack([np.roll(pixels, n % 3 - 1, axis=1) for n in range(8)])).save(path)
        stage.app.assets.add_grid("walker", path, (48, 64), anchor=anchor)
        for entity, start in zip(stage.actors.tolist(), np.linspace(0, 9, len(stage.actors)), strict=True):
            stage.app.world.add(entity, Animation("walker", time=start))

    return added("horde", dress)


def particles(material="effect", scene="village"):
    def dress(stage):
        app = stage.app
        app.particles.add(
            "spark", rate=250, lifetime=2, radius=2, speed=(0.5, 2), spread=1.2, size=0.15, material=material
        )
        app.world.spawn_many(100, Transform.many(*spots_in_view(stage, 100)), Emitter("spark"))
        app.tick(130)
        assert abs(app.particles.count - 50_000) < 1000

    return added(scene, dress)


def lit_particles():
    return particles("translucent")


def night_particles():
    """Under its sun's shadows and its lights."""
    return particles("translucent", "night")


def torches():
    """Eight moving lights, from which every wall, tree and actor casts a shadow."""

    def dress(stage):
        app, (xs, ys) = stage.app, spots_in_view(stage, 8)
        app.ambient = NIGHT
        for entity in [entity for entity, _ in app.world.query(Sprite)]:
            app.world.add(entity, ShadowCaster())
        lights = app.world.spawn_many(8, Transform.many(xs, ys), Light((255, 200, 140), 5, shadows=True))
        app.add_system(lambda world, dt: world.write(lights, Transform, x=xs + np.sin(world.time)))

    return added("village", dress)


def meshes(turn=0.0):
    def dress(stage):
        app, ring = stage.app, from_trimesh(trimesh.creation.torus(0.6, 0.25, 25, 20)).smooth().moved(z=0.85)
        assert len(ring.triangles) == 1000
        for n in range(100):
            app.models.add(f"ring{n}", ring.painted((255, 100 + n, 60)))
        headings = np.arange(100.0)
        rings = app.world.spawn_many(
            100, Transform.many(*spots_in_view(stage, 100)), Mesh.many(list(app.models))
        )
        xs = app.world.read(rings, Transform, "x")
        app.add_system(
            lambda world, dt: world.write(
                rings, Transform, x=xs + np.sin(world.time * 3), heading=headings + world.time * turn
            )
        )

    return added("village", dress)


def turning_meshes():
    return meshes(turn=2.0)


def hud(**minimap):
    """Nothing in it changes, but for the view's outline on the minimap, while the world scrolls under it."""

    def dress(stage):
        stage.app.minimap.show(**minimap)
        bars = gui.Column(gui.Label("Castaway"), gui.Bar(0.8), gui.Bar(0.4))
        stage.app.gui.add(gui.Panel(bars, anchor="top_left"))
        stage.app.gui.add(gui.Panel(gui.Row(*(gui.Slot() for _ in range(8))), anchor="bottom"))
        for actor in stage.actors.tolist() if minimap else ():
            stage.app.world.add(actor, Marker())

    return added("village", dress)


def scrolling_hud():
    """The minimap is so close that it moves in every frame, and so do its markers."""
    return hud(zoom=22)


def budget():
    """Walk past ten budgets' worth of images."""
    app, side = isoecs.App((1280, 720)), 256
    app.assets.budget = 32 * 2**20
    count = 10 * app.assets.budget // (side * side * 4)
    with tempfile.TemporaryDirectory() as folder:
        for n in range(count):
            Image.new("RGBA", (side, side), (n % 256, n // 256 * 40, 90, 255)).save(Path(folder, f"{n}.png"))
        app.assets.add_folder(folder)
        places, most = np.arange(count) * 2.0, 0
        app.world.spawn_many(
            count, Transform.many(places, -places), Sprite.many([str(n) for n in range(count)])
        )
        app.camera.look_at(100, 100)  # where none is in view
        app.step()
        tracemalloc.start()
        for place in places:
            app.camera.look_at(place, -place)
            app.step()
            most = max(most, app.assets.loaded_bytes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    budget, most, peak = (round(size / 2**20) for size in (app.assets.budget, most, peak))
    return f"budget {budget} MB, images at most {most} MB, all that the walk allocated {peak} MB"


if __name__ == "__main__":
    moving = animation, particles, lit_particles, night_particles, torches, meshes, turning_meshes
    for feature in (*moving, hud, scrolling_hud, budget):
        if feature.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"{feature.__name__}: {feature()}", flush=True)

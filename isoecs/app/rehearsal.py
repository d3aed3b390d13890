"""Tiny games that use the kernels, so that they need not be compiled in the middle of a real one."""

import contextlib
import gc
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from isoecs import components as c
from isoecs import gui
from isoecs.app.app import App
from isoecs.jit.cache import cache_root
from isoecs.jit.compiler import KernelCompiler

_WHITE = np.full((32, 64, 4), 255, np.uint8)


def compile_all() -> None:
    """Rehearse each part in a process of its own, and wait for them, unless that has been done or cannot be."""
    marker = _marker()
    if marker is None or marker.exists() or getattr(sys, "frozen", False):
        return
    with contextlib.ExitStack() as stack:
        children = []
        for part in PARTS:
            command = [sys.executable, "-P", "-m", __name__, part]
            quiet = subprocess.DEVNULL
            children.append(stack.enter_context(subprocess.Popen(command, stdin=quiet, stdout=quiet)))
            stack.callback(children[-1].terminate)  # if interrupted; what it has compiled so far is kept
        if {child.wait() for child in children} == {0}:
            marker.touch()


def _small_app() -> App:
    app = App((96, 96), seed=0)
    app.assets.add_image("flat", _WHITE)
    app.assets.add_image("deep", _WHITE, depth=np.zeros((32, 64)))
    app.add_tiles(np.zeros((8, 8), int), ["flat"], heights=np.eye(8, k=6))
    app.camera.look_at(1, 1)
    return app


def _pictures() -> None:
    app = _small_app()
    app.world.spawn(c.Transform(1, 1), c.Sprite("deep"), c.ShadowCaster())
    app.world.spawn(c.Transform(1, 1), c.Decal("flat"), c.Sun((1, 0, -1)), c.Light((255, 255, 255), 3))
    app.particles.add("spark", rate=60, burst=4, gravity=99, landing="vanish")
    app.world.spawn(c.Transform(1, 1, 0.1), c.Emitter("spark"))
    app.tick(10)
    app.effects.brightness = 0.9
    app.render()
    app.pick(48, 48)
    app.camera.zoom, app.switches.refine = 1.5, True
    for _ in range(4):
        app.render()


def _the_rest() -> None:
    """What needs no frame comes first, and by then `_pictures` has left a frame's kernels in the cache."""
    from isoecs import meshes

    app = _small_app()
    hero = app.world.spawn(c.Transform(1, 1), c.Body(), c.WalkTo(6, 6), c.Sight(4), c.Marker())
    _move_about(app)
    meshes.rasterize(box := meshes.shapes.box(0.2), app.grid.projection)
    app.world.add(hero, c.Sprite("deep"), c.Reveal())
    app.world.spawn(c.Transform(1.8, 1.8), c.Sprite("flat"), c.MaterialClass("wall"))
    app.tweens.start(hero, c.Sprite, "alpha", 0.5, 1)
    app.gui.add(gui.Label("text"))
    app.minimap.show()
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(_WHITE).save(Path(folder, "sheet.png"))
        app.assets.add_grid("sheet", Path(folder, "sheet.png"), (32, 32))
        app.world.spawn(c.Transform(1, 1), c.Animation("sheet"))
        app.tick()
        app.draw.line((0, 0), (1, 1))
        app.render()
        app.fog_of_war.enable()
        app.models.add("box", box)
        app.world.spawn(c.Transform(1.5, 1), c.Mesh("box"), c.ShadowCaster(), c.Sun((1, 0, -1)))
        app.advance(0.05)


def _move_about(app: App) -> None:
    app.world.spawn(c.Transform(2, 5, 1), c.Body(kind="projectile", velocity=(9, 0)))
    app.world.spawn(c.Transform(5, 2), c.Body(velocity=(0, 60)))  # so fast that it is swept
    app.tick(10)
    app.terrain.set(3, 3, solid=True)
    app.navigation.flow((6, 6)).directions(np.ones(2), np.ones(2))
    app.navigation.can_walk((1, 1), (6, 6))
    app.navigation.line_of_sight((1, 1), (6, 6))
    app.navigation.lines_of_sight(np.ones((2, 2)), np.full((2, 2), 5.0))
    app.physics.ray((0.5, 0.5), (6, 6))


PARTS = {"pictures": _pictures, "rest": _the_rest}


def _marker() -> Path | None:
    """A file that says that these very sources have been rehearsed."""
    newest = max(path.stat().st_mtime_ns for path in Path(__file__).parent.parent.rglob("*.py"))
    return (root := cache_root()) and root / f"rehearsed-{sys.implementation.cache_tag}-{newest}"


if __name__ == "__main__":
    gc.disable()  # a tenth of the time, for a process that is about to end
    KernelCompiler.has_explained_the_wait = sys.argv[1] != "pictures"  # one speaks for all
    PARTS[sys.argv[1]]()

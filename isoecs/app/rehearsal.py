"""A tiny game that uses the kernels, so that they need not be compiled in the middle of a real one."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from isoecs import jit


@contextlib.contextmanager
def alongside() -> Iterator[None]:
    """Rehearse in another process meanwhile, and wait for it, unless that has been done or cannot be."""
    marker = _marker()
    if marker is None or marker.exists() or getattr(sys, "frozen", False):
        yield
        return
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as child:
        try:
            yield
        except BaseException:
            child.terminate()  # what it has compiled so far is kept
            raise


def rehearse() -> None:
    from isoecs import App, gui, meshes
    from isoecs import components as c

    app = App((96, 96), seed=0)
    white = np.full((32, 64, 4), 255, np.uint8)
    app.assets.add_image("flat", white)
    app.assets.add_image("deep", white, depth=np.zeros((32, 64)))
    app.add_tiles(np.zeros((8, 8), int), ["flat"], heights=np.eye(8, k=6))
    app.camera.look_at(1, 1)
    body = c.Body(), c.WalkTo(6, 6), c.Sight(4), c.Marker(), c.Reveal()
    hero = app.world.spawn(c.Transform(1, 1), c.Sprite("deep"), c.ShadowCaster(), *body)
    app.world.spawn(c.Transform(1, 1), c.Decal("flat"), c.Sun((1, 0, -1)), c.Light((255, 255, 255), 3))
    app.world.spawn(c.Transform(1.3, 1.3), c.Sprite("flat"), c.MaterialClass("wall"))
    app.world.spawn(c.Transform(2, 5, 1), c.Body(kind="projectile", velocity=(9, 0)))
    app.world.spawn(c.Transform(5, 2), c.Body(velocity=(0, 60)))  # so fast that it is swept
    app.models.add("box", meshes.shapes.box(0.2))
    app.world.spawn(c.Transform(1.5, 1), c.Mesh("box"), c.ShadowCaster())
    app.particles.add("spark", rate=60, burst=4, gravity=99, landing="vanish")
    app.world.spawn(c.Transform(1, 1, 0.1), c.Emitter("spark"))
    app.tweens.start(hero, c.Sprite, "alpha", 0.5, 1)
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(white).save(Path(folder, "sheet.png"))
        app.assets.add_grid("sheet", Path(folder, "sheet.png"), (32, 32))
        app.world.spawn(c.Transform(1, 1), c.Animation("sheet"))
        app.tick(10)  # logic first, while the game's own process compiles what its first frame needs
        app.terrain.set(3, 3, solid=True)
        app.navigation.flow((6, 6)).directions(np.ones(2), np.ones(2))
        app.navigation.can_walk((1, 1), (6, 6))
        app.navigation.line_of_sight((1, 1), (6, 6))
        app.navigation.lines_of_sight(np.ones((2, 2)), np.full((2, 2), 5.0))
        app.physics.ray((0.5, 0.5), (6, 6))
        app.gui.add(gui.Label("text"))
        app.draw.line((0, 0), (1, 1))
        app.step()
        app.pick(48, 48)
        app.effects.brightness = 0.9
        app.camera.zoom = 1.5
        app.minimap.show()
        app.fog_of_war.enable()
        app.advance(0.02)


def _marker() -> Path | None:
    """A file that says that these very sources have been rehearsed."""
    newest = max(path.stat().st_mtime_ns for path in Path(__file__).parent.parent.rglob("*.py"))
    return (root := jit.cache_root()) and root / f"rehearsed-{sys.implementation.cache_tag}-{newest}"


if __name__ == "__main__":
    rehearse()
    if (done := _marker()) is not None:
        done.touch()

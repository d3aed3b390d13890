"""A tiny game that uses every kernel, so that none has to be compiled in the middle of a real one."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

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
    from isoecs import App, gui
    from isoecs import components as c

    app = App((96, 96), seed=0)
    white = np.full((32, 64, 4), 255, np.uint8)
    app.assets.add_image("flat", white)
    app.assets.add_image("deep", white, depth=np.zeros((32, 64)))
    app.add_tiles(np.zeros((8, 8), int), ["flat"])
    app.terrain.set(3, 3, solid=True)
    app.camera.look_at(1, 1)
    app.world.spawn(
        c.Transform(1, 1),
        c.Sprite("deep"),
        c.ShadowCaster(),
        c.Body(),
        c.WalkTo(6, 6),
        c.Sight(4),
        c.Marker(),
    )
    app.world.spawn(c.Transform(1, 1), c.Decal("flat"), c.Sun((1, 0, -1)))
    app.particles.add("spark", burst=4)
    app.particles.burst("spark", 1, 1, 1)
    app.effects.brightness = 0.9
    app.gui.add(gui.Label("text"))
    app.draw.line((0, 0), (1, 1))
    app.tick()  # logic first, while the game's own process compiles what its first frame needs
    app.navigation.flow((6, 6))
    app.navigation.line_of_sight((1, 1), (6, 6))
    app.physics.ray((0.5, 0.5), (6, 6))
    app.step()
    app.pick(48, 48)
    app.camera.zoom = 1.5
    app.world.spawn_many(
        5000, c.Transform(1, 1), c.Sprite("flat", scale=0.05)
    )  # a crowd is sorted another way
    app.minimap.show()
    app.fog_of_war.enable()
    app.step()


def _marker() -> Path | None:
    """A file that says that these very sources have been rehearsed."""
    newest = max(path.stat().st_mtime_ns for path in Path(__file__).parent.parent.rglob("*.py"))
    return (root := jit.cache_root()) and root / f"rehearsed-{sys.implementation.cache_tag}-{newest}"


if __name__ == "__main__":
    rehearse()
    if (done := _marker()) is not None:
        done.touch()

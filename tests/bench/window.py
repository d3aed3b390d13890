"""What a window uploads, and what a pause costs: `python tests/bench/window.py`. It starts its own Xvfb."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent))

from x_server import x_server

from isoecs import gui
from isoecs.bench.scenes import RECIPES, Plan, Stage
from isoecs.game import build, voyage

FRAMES = 120
SECONDS = 5


def uploads():
    """The `village` scene with a HUD. The times are those of Mesa's software driver, and say little of a GPU."""
    import pyglet

    pyglet.options.shadow_window = pyglet.options.debug_gl = False
    from isoecs.platform.presenter import Presenter

    plan = Plan(RECIPES["village"], FRAMES)
    stage, window = Stage(plan), pyglet.window.Window(64, 64, visible=False)
    app, presenter = stage.app, Presenter()
    app.minimap.show()
    app.gui.add(gui.Panel(gui.Row(*(gui.Slot() for _ in range(8))), anchor="bottom"))
    cases = {
        "all of it": lambda frame: stage.draw(frame, *plan.positions(frame)),
        "scrolling and moving": lambda frame: stage.draw(frame, *plan.positions(frame)),
        "scrolling": lambda frame: stage.draw(frame, *plan.positions(0)),
        "moving": lambda frame: stage.draw(0, *plan.positions(frame)),
        "still": lambda frame: app.step(),
    }
    for name, draw in cases.items():
        sizes, times = [], []
        for frame in range(FRAMES):
            draw(frame)
            before, began = presenter.uploaded, time.perf_counter()
            changes = app.take_changes()
            presenter.upload(app.renderer.frame.pixels, None if name == "all of it" else changes)
            times.append(time.perf_counter() - began)
            sizes.append(presenter.uploaded - before)
        size = np.mean(sizes[2:])
        share = size / (4 * app.size[0] * app.size[1])
        print(f"{name}: {size / 1e6:.2f} MB a frame, {share:.0%} of it, in {np.median(times) * 1e3:.2f} ms")
    window.close()


def pause():
    """The sample game in a window, with its menu open."""
    app, marks = build(1), []

    def watch(world, dt):
        if app.scenes.next == "title":
            voyage.set_out(app)
        elif app.scenes.next == "play" and not app.effects.fade:
            app.scenes.push("pause")
        elif app.paused:
            marks.append((time.perf_counter(), time.process_time()))
            app.running = marks[-1][0] < marks[0][0] + 2 + SECONDS

    app.add_system(watch, stage="input")
    app.run()
    seconds, used = np.subtract(marks[-1], next(mark for mark in marks if mark[0] > marks[0][0] + 2))
    print(f"paused: {used / seconds:.1%} of a core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, x_server(Path(folder)) as environment:
        os.environ.update(environment, ISOECS_HOME=folder)
        uploads()
        pause()

import runpy
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from x_server import Window, needs_x, wait_for, x_server

from isoecs.gui import Label, Panel

SCRIPT = Path(__file__).with_name("restless.py")
Restless = runpy.run_path(str(SCRIPT))["Restless"]


def area(changes):
    return sum((right - left) * (bottom - top) for left, top, right, bottom in changes.parts)


@pytest.mark.parametrize("seed", range(4))
def test_the_changes_turn_each_frame_into_the_next(seed):
    game, shown, partial = Restless(seed), None, 0
    for _ in range(300):
        game.change()
        if game.dice.random() < 0.01:
            game.app.resize(tuple(game.dice.integers(200, 500, 2).tolist()))
        frame, changes = game.app.step(), game.app.take_changes()
        if changes is None:
            shown = frame.copy()
            continue
        partial += 1
        shown = np.roll(shown, np.negative(changes.scroll), (1, 0))
        for left, top, right, bottom in changes.parts:
            shown[top:bottom, left:right] = frame[top:bottom, left:right]
        assert np.array_equal(shown, frame)
    assert partial > 100


@pytest.mark.parametrize("brightness", [1, 0.5])
def test_a_still_frame_has_no_changes(brightness):
    app = Restless(0).app
    app.effects.brightness = brightness
    app.gui.add(Panel(Label("Paused"), modal=True))
    changes = [(app.step(), app.take_changes())[1] for _ in range(3)]
    assert changes == [None, ((0, 0), []), ((0, 0), [])]


def test_a_scroll_renews_little_more_than_what_it_uncovers():
    app = Restless(0).app
    app.gui.clear()
    app.schedule.enable("gui", False)
    app.resize((1280, 720))
    app.step()
    app.take_changes()
    total = 0
    for _ in range(64):
        app.camera.pan(2, 0)
        app.step()
        changes = app.take_changes()
        assert changes.scroll == (2, 0)
        total += area(changes)
    assert 128 * 720 <= total <= 3 * 128 * 720


@needs_x
@pytest.mark.parametrize(
    ("scaling", "sizes"),
    [
        ("expand", [(400, 300), (613, 411), (350, 500)]),
        ("integer", [(800, 600)] * 2),
        ("fit", [(600, 450)] * 2),
    ],
)
def test_the_window_shows_the_frame_after_random_changes_and_rests_in_a_pause(scaling, sizes, tmp_path):
    with (
        x_server(tmp_path) as display,
        Window.open(display, SCRIPT, tmp_path / "seen.json", scaling) as window,
    ):
        for stills, size in enumerate(sizes, 1):
            window.resize(*size)
            goal = window.seen()["changes"] + 90
            wait_for(lambda goal=goal: window.seen()["changes"] > goal)
            window.do("key", "F1")
            goal = window.seen()["frames"] + 30  # for the floating text to go
            wait_for(lambda goal=goal: window.seen()["frames"] > goal)
            window.do("key", "F2")
            window.until(stills=stills)
            frame = Image.fromarray(np.load(tmp_path / "frame.npy")).convert("RGB")
            sampling = Image.Resampling.BILINEAR if scaling == "fit" else Image.Resampling.NEAREST
            difference = abs(window.pixels(*size).astype(int) - frame.resize(size, sampling))
            assert difference.max() <= (3 if scaling == "fit" else 0)
            if stills < len(sizes):
                window.do("key", "F1")
        time.sleep(2)
        start, frames = time.monotonic(), window.seen()["frames"]
        time.sleep(1)
        assert window.seen()["frames"] - frames <= 5 * (time.monotonic() - start) + 2

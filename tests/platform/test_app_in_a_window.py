import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from x_server import Window, needs_x, x_server

from isoecs.testing import Driver

SCRIPT = Path(__file__).with_name("small_game.py")
Game = runpy.run_path(str(SCRIPT))["Game"]

# The frame's centre, (200, 150), shows (6, 6). These are the centres of cells (8, 5) and (6, 9).
CLICKS = {(296, 182): [8, 5], (104, 214): [6, 9]}


@pytest.mark.parametrize("scale", [1, 1.25, 2])
def test_the_same_click_picks_the_same_cell_at_any_display_scale(scale):
    game = Game()
    game.app.display_scale = scale
    game.app.resize((int(400 * scale), int(300 * scale)))
    for x, y in CLICKS:
        Driver(game.app).click((x * scale, y * scale))
    assert game.cells == list(CLICKS.values())


def test_a_click_on_a_panel_moves_nobody_and_one_pixel_outside_it_does():
    game = Game()
    panel = game.name.parent.rect
    for x, moves in [(panel.right - 1, 0), (panel.right, 1)]:
        Driver(game.app).click((x, panel.top + 20))
        assert len(game.cells) == moves


def test_widgets_leave_no_trace_in_later_frames():
    game, bare = Game(), Game()
    assert game.picture() == game.picture()
    game.app.gui.clear()
    bare.app.gui.clear()
    assert game.picture() == bare.picture()


@needs_x
@pytest.mark.parametrize("scale", [1, 1.25, 2])
def test_a_real_window_ends_as_the_same_input_does_headless_and_as_its_recording_does(scale, tmp_path):
    if scale != 1 and not shutil.which("xprop"):
        pytest.skip("needs xprop to set the display's scale")
    headless = Game()
    field, box = headless.name.rect.center, headless.brave.rect.center
    with x_server(tmp_path) as display:
        if scale != 1:
            dpi = [
                "-format",
                "RESOURCE_MANAGER",
                "8s",
                "-set",
                "RESOURCE_MANAGER",
                f"Xft.dpi: {96 * scale:.0f}",
            ]
            subprocess.run(["xprop", "-root", *dpi], env=display, check=True)
        with Window.open(display, SCRIPT, tmp_path / "seen.json") as window:
            window.until(size=[400 * scale, 300 * scale], scale=scale)
            for point, key in zip([field, box, *CLICKS], ["d", None, None, "d"], strict=True):
                window.click(*(int(each * scale) for each in point))
                headless.app.input.click(*point)
                if key:
                    window.do("key", key)
                    headless.app.input.tap(key)
                    headless.app.input.type_text(key)
                window.settle()
                headless.app.tick()
            window.resize(640, 480)
            window.do("key", "F4")
            assert window.process.wait(20) == 0
    seen = window.seen()
    picture = seen.pop("picture")
    assert (
        seen == headless.state() == {"cells": list(CLICKS.values()), "at": [7, 9], "name": "d", "brave": True}
    )

    replayed = Game()
    replayed.app.tick(replayed.app.input.replay(tmp_path / "run.json").ticks)
    assert (replayed.state(), replayed.app.size, replayed.picture()) == (seen, (640, 480), picture)

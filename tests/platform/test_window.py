import functools
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from x_server import SCREEN, Window, needs_x, x_server

HOST = Path(__file__).with_name("window_host.py")


@pytest.fixture(scope="module")
def display(tmp_path_factory):
    with x_server(tmp_path_factory.mktemp("x")) as environment:
        yield environment


@pytest.fixture
def open_window(display, tmp_path):
    return functools.partial(Window.open, display, HOST, tmp_path / "seen.json")


def places(width, height):
    rows, columns = np.mgrid[:height, :width] % 256
    return np.dstack([columns, rows, np.full_like(rows, 255)])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_error_says_what_to_do(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    environment["PYTHONPATH"] = str(HOST.parents[1])
    command = [sys.executable, HOST, tmp_path / "seen.json", "fit"]
    last_line = subprocess.run(command, env=environment, capture_output=True, text=True).stderr.splitlines()[
        -1
    ]
    assert "IsoecsError: cannot open a window" in last_line
    assert "--headless" in last_line


@needs_x
def test_an_expanding_window_shows_every_pixel_through_resize_and_full_screen(open_window):
    with open_window("expand") as window:
        window.resize(501, 333)
        window.until(size=[501, 333])
        assert (window.pixels(501, 333) == places(501, 333)).all()
        window.click(0, 0)
        window.click(500, 332)
        window.until(clicks=[[0, 0], [500, 332]])
        window.do("key", "F11")
        window.until(size=list(SCREEN))
        assert (window.pixels(*SCREEN) == places(*SCREEN)).all()
        window.do("key", "alt+Return")
        window.until(size=[501, 333], held=[])
        window.do("key", "F4")
        assert window.process.wait(10) == 0


@needs_x
def test_integer_scaling_has_whole_pixels_and_black_bars(open_window):
    with open_window("integer") as window:
        window.resize(700, 500)
        expected = np.zeros((500, 700, 3), int)
        expected[50:450, 30:670] = places(320, 200).repeat(2, 0).repeat(2, 1)
        assert (window.pixels(700, 500) == expected).all()
        window.click(30 + 2 * 100, 50 + 2 * 70)
        window.until(clicks=[[100, 70]], size=[320, 200])


@needs_x
def test_fit_fills_the_window_sleeps_between_frames_and_closes(open_window):
    with open_window("fit") as window:
        window.resize(480, 400)
        shot = window.pixels(480, 400).astype(int)
        assert not shot[:50].any()
        assert abs(shot[50 + 105, 150] - (100, 70, 255)).max() <= 1
        start, frames = time.monotonic(), window.seen()["frames"]
        time.sleep(0.5)
        assert window.seen()["frames"] - frames <= 62 * (time.monotonic() - start) + 2
        window.do("key", "alt+F4")
        assert window.process.wait(10) == 0


@needs_x
def test_keys_text_wheel_and_clipboard_arrive_and_no_key_sticks(open_window):
    with open_window("expand") as window:
        window.do("key", "Escape", "Page_Up", "shift+Tab", "Return")
        window.do("keydown", "1", "keydown", "Shift_L", "keyup", "1", "keyup", "Shift_L")
        window.click(9, 9, button=4)
        names = ["escape", "page_up", "left_shift", "tab", "enter", "1", "left_shift", "wheel_up"]
        window.until(pressed=names, held=[], wheel=1, text="1")
        window.do("type", "Hi!")
        window.do("key", "F2")
        window.settle()
        window.do("key", "ctrl+v")
        window.until(text="1Hi!copiéd")


@needs_x
def test_a_key_held_while_focus_is_lost_is_released_and_works_again(open_window):
    with open_window("expand") as window:
        identity = window.id
        window.do("keydown", "w")
        window.until(held=["w"])
        window.do("windowminimize", "--sync", identity)
        window.until(held=[])
        window.do("keyup", "w", "windowactivate", "--sync", identity)
        window.settle()
        window.do("key", "w")
        window.until(pressed=["w", "w"])
        assert (window.pixels(320, 200) == places(320, 200)).all()

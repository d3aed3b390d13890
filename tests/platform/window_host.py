"""A small host for the window's tests, run as a script. It keeps a file up to date with what it has seen."""

import sys
from pathlib import Path

import numpy as np
from x_server import publish

from isoecs.input import Input
from isoecs.platform.window import run


class Host:
    paused = False

    def __init__(self, report):
        self.size, self.display_scale, self.running = (320, 200), 1.0, True
        self.input, self.report = Input(self), report
        self.frames, self.pressed, self.clicks, self.text, self.wheel = 0, [], [], "", 0

    def resize(self, size):
        self.size = size

    def take_changes(self):
        return None

    def advance(self, seconds):
        input = self.input
        input.begin_tick(1 / 60)
        self.frames += 1
        self.pressed += input.pressed_controls
        self.clicks += filter(None, [input.clicked()])
        self.text += input.text
        self.wheel += input.wheel
        self.running = not input.pressed("f4")
        if input.pressed("f2"):
            input.copy("copiéd")
        seen = {name: getattr(self, name) for name in SEEN}
        seen["held"] = [name for name in dict.fromkeys(self.pressed) if input.held(name)]
        publish(self.report, seen)
        return picture(*self.size)


SEEN = ("size", "display_scale", "frames", "pressed", "clicks", "text", "wheel")


def picture(width, height):
    """Every pixel tells its own place, and rows are strided."""
    frame = np.full((height, width + 7, 4), 255, np.uint8)[:, 3 : width + 3]
    frame[..., 1], frame[..., 0] = np.mgrid[:height, :width] % 256
    return frame


if __name__ == "__main__":
    run(Host(Path(sys.argv[1])), title="under test", scaling=sys.argv[2], vsync=False)

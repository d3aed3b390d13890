"""A private X server with a window manager, and programs on it that xdotool drives."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

SCREEN = (1024, 768)
needs_x = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))), reason="needs Xvfb, xdotool and openbox"
)


def wait_for(look, seconds=20):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return found


def publish(report, seen):
    """For a program under test: replace its report in one step."""
    report.with_suffix(".new").write_text(json.dumps(seen))
    report.with_suffix(".new").replace(report)


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def x_server(folder):
    """Yields the environment for its clients."""
    screen = "{}x{}x24".format(*SCREEN)
    options = ("-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset")
    with started("Xvfb", *options, stdout=subprocess.PIPE, text=True, stderr=subprocess.DEVNULL) as server:
        number = int(server.stdout.readline())
        environment = os.environ | {"DISPLAY": f":{number}", "LC_ALL": "C.UTF-8"}
        with started(
            "openbox", "--startup", f"touch {folder / 'ready'}", env=environment, stdout=subprocess.DEVNULL
        ):
            wait_for((folder / "ready").exists)
            yield environment


class Window:
    """A script that opens a window titled "under test" and reports to the JSON file given to it."""

    def __init__(self, process, environment, report):
        self.process, self.environment, self.report = process, environment, report
        wait_for(lambda: report.exists() or process.poll() is not None, seconds=120)
        assert process.poll() is None
        self.do("windowactivate", "--sync", self.id)

    @classmethod
    @contextlib.contextmanager
    def open(cls, environment, script, report, *arguments):
        environment = environment | {"PYTHONPATH": str(Path(__file__).parent)}
        with started(sys.executable, script, report, *arguments, env=environment) as process:
            yield cls(process, environment, report)

    @property
    def id(self):
        return self.do("search", "--sync", "--onlyvisible", "--name", "under test").split()[-1]

    def do(self, *command):
        words = ["xdotool", *map(str, command)]
        return subprocess.check_output(words, env=self.environment, text=True, timeout=20)

    def seen(self):
        return json.loads(self.report.read_text())

    def until(self, **expected):
        with contextlib.suppress(AssertionError):
            wait_for(lambda: expected.items() <= self.seen().items(), seconds=10)
        seen = self.seen()
        assert expected.items() <= seen.items(), f"expected {expected}, but saw {seen}"

    def settle(self):
        frames = self.seen()["frames"]
        wait_for(lambda: self.seen()["frames"] > frames + 5)

    def resize(self, width, height):
        self.do("windowmove", self.id, 0, 0, "windowsize", "--sync", self.id, width, height)
        self.settle()

    def point(self, x, y):
        """Move the pointer to a pixel of the window, and say where that is on the screen."""
        self.do("mousemove", "--window", self.id, x, y)
        return [int(word[2:]) for word in self.do("getmouselocation").split()[:2]]

    def click(self, x, y, button=1):
        self.point(x, y)
        self.do("click", button)

    def pixels(self, width, height):
        left, top = self.point(0, 0)
        self.settle()
        return np.asarray(
            ImageGrab.grab((left, top, left + width, top + height), xdisplay=self.environment["DISPLAY"])
        )

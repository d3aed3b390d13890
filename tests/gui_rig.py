"""A GUI with its input, wired as an app wires them, and with no world."""

import numpy as np

from isoecs.gui import Gui
from isoecs.input import Input

DT = 1 / 60


class Rig:
    def __init__(self, *widgets, size=(640, 480), scale=1, theme=None):
        self.gui, self.input = Gui(size, theme), Input()
        self.gui.scale = scale
        self.input.filter, self.gui.copy = self.gui.handle, self.input.copy
        for widget in widgets:
            self.gui.add(widget)

    def tick(self, count=1):
        for _ in range(count):
            self.input.begin_tick(DT)
            self.gui.update(DT)

    def tap(self, *names):
        for name in names:
            self.input.tap(name)
            self.tick()

    def type(self, text):
        self.input.type_text(text)
        self.tick()

    def click(self, target, button="mouse_left"):
        self.input.click(*self.point(target), button)
        self.tick()

    def drag(self, start, end):
        self.input.drag(self.point(start), self.point(end))
        self.tick()

    def hover(self, target):
        self.input.move_pointer(*self.point(target))
        self.tick()

    def point(self, target):
        """A point as it is, or the middle of a widget or of the widget with a label."""
        if isinstance(target, tuple):
            return target
        return (self.gui.find(target) if isinstance(target, str) else target).rect.center

    def frame(self, background=(0, 0, 0, 0)):
        frame = np.full((*self.gui.size[::-1], 4), background, np.uint8)
        self.gui.draw(frame)
        return frame


def inked(frame):
    """Left, top, right and bottom of all that is not clear."""
    rows, columns = np.nonzero(frame[..., 3])
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1

"""A widget that was added to the GUI itself: its layout, and the picture that is kept of it."""

import math
from typing import TYPE_CHECKING

import numpy as np

from isoecs.gui.canvas import Canvas
from isoecs.gui.layout import anchored
from isoecs.gui.pixels import Point, Rect, Stamp, Surface
from isoecs.gui.skins import LONGEST_SHADOW
from isoecs.gui.widget import Widget

if TYPE_CHECKING:
    from isoecs.gui.gui import Gui

_FARTHEST = 1e7


class Root:
    def __init__(self, gui: "Gui", widget: Widget) -> None:
        self.gui, self.widget = gui, widget
        self.spot: Point | None = None
        """The point of the frame at which it hangs, if it is not anchored to the frame's sides."""
        self.lost = False
        """What it follows is nowhere to be seen."""
        self._live: list[Widget] | None = None
        self._laid_out = False
        self._stamp: Stamp | None = None
        self._uses = 0
        widget._root = self

    @property
    def shown(self) -> bool:
        return self.widget.visible and not self.lost

    def invalidate(self, layout: bool) -> None:
        self._stamp = None
        if layout:
            self._laid_out, self._live = False, None

    def live_widgets(self) -> list[Widget]:
        """Those that change by themselves. Hidden ones count, as they may be watching for when to show."""
        if self._live is None:
            widgets = [self.widget]
            for widget in widgets:
                widgets += widget.children
            self._live = [each for each in widgets if each._watches or type(each).update is not Widget.update]
        return self._live

    def settle(self) -> None:
        """Bring sizes and places up to date. Input needs this, and no painting."""
        widget, style = self.widget, self.gui.style
        self.track()
        area = Rect(0, 0, *self.gui.size)
        if self.spot is None:
            margin = 0 if widget.anchor == "fill" else style.theme.margin
            area = area.inset(style.px(margin if widget.margin is None else widget.margin))
        if not self._laid_out:
            self._laid_out = True
            width, height = area[2:] if widget.anchor == "fill" else widget.wanted(style, area.width)
            widget.place(style, Rect(0, 0, width, min(height, area.height)))
        size = (widget._box.width, widget._box.height)
        if self.spot is None:
            widget._box = anchored(style, widget, size, area, "center" if widget.modal else "top_left")
        else:
            point = Rect(math.floor(self.spot[0] + 0.5), math.floor(self.spot[1] + 0.5), 0, 0)
            widget._box = anchored(style, widget, size, point, "bottom")

    def track(self) -> None:
        """Find what it follows."""
        follow = self.widget.follow
        if follow is not None:
            spot = follow() if callable(follow) else self.gui.locate(follow, self.widget.above)
            if spot is not None and abs(spot[0]) < _FARTHEST and abs(spot[1]) < _FARTHEST:
                self.spot, self.lost = spot, False
            else:
                self.lost = self.spot is None or not self.widget.lingers

    def draw(self, surface: Surface) -> None:
        self.settle()
        box, reach = self.widget._box, self.gui.style.px(LONGEST_SHADOW)
        left, top, bounds = box.left - reach, box.top - reach, surface.bounds
        if self.lost or not (
            -box.width - 2 * reach < left < bounds.width and -box.height - 2 * reach < top < bounds.height
        ):
            return
        if self._stamp is None:
            self._stamp, self._uses = self._paint(reach), 0
        elif self._uses == 1:  # not for a picture that changes in every frame
            self._stamp = self._stamp.trimmed()
        self._uses += 1
        surface.lay(self._stamp, left, top, self.widget.opacity)

    def _paint(self, reach: int) -> Stamp:
        _, _, width, height = self.widget._box
        pixels = np.zeros((height + 2 * reach, width + 2 * reach, 4), np.uint8)
        surface = Surface(pixels)
        self.widget.render(Canvas(surface, self.gui.style, Rect(reach, reach, width, height), surface.bounds))
        return Stamp.of(pixels)

"""A widget that was added to the GUI itself: its layout, and the picture that is kept of it."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isoecs.gui.canvas import Canvas
from isoecs.gui.layout import anchored
from isoecs.gui.pixels import Point, Rect, Size, Stamp, Surface
from isoecs.gui.skins import LONGEST_SHADOW
from isoecs.gui.widget import Widget

if TYPE_CHECKING:
    from isoecs.gui.gui import Gui

_FARTHEST = 1e7


class _Cast(NamedTuple):
    """What in a tree of widgets needs attention. Hidden ones count: they may be watching for when to show."""

    watching: list[Widget]
    updating: list[Widget]
    notices_pointer: bool


class Root:
    def __init__(self, gui: "Gui", widget: Widget) -> None:
        self.gui, self.widget = gui, widget
        self.spot: Point | None = None
        """The point of the frame at which it hangs, if it is not anchored to the frame's sides."""
        self.lost = False
        """What it follows is nowhere to be seen."""
        self.inert = self.hidden = False
        """It is set aside: see `Gui.set_aside`."""
        self._cast: _Cast | None = None
        self._size: Size | None = None
        self._placed_by: object = None
        self._stamp: Stamp | None = None
        self._reach = self._uses = 0
        widget._root = self

    @property
    def shown(self) -> bool:
        return self.widget.visible and not (self.lost or self.hidden)

    @property
    def cast(self) -> _Cast:
        if self._cast is None:
            widgets = [self.widget]
            for widget in widgets:
                widgets += widget.children
            self._cast = _Cast(
                [widget for widget in widgets if widget._watches],
                [widget for widget in widgets if type(widget).update is not Widget.update],
                any(widget.notices_pointer for widget in widgets),
            )
        return self._cast

    def invalidate(self, layout: bool) -> None:
        self._stamp = None
        if layout:
            self._size = self._cast = None

    def settle(self) -> None:
        """Bring sizes and places up to date. Input needs this, and no painting."""
        widget, style = self.widget, self.gui.style
        self.track()
        if self._size is None:
            area = self._area()
            width, height = area[2:] if widget.anchor == "fill" else widget.wanted(style, area.width)
            self._size = size = (width, min(height, area.height))
            widget.place(style, Rect(0, 0, *size))
        elif self._placed_by == (self.spot, widget.offset):
            return
        self._placed_by, size = (self.spot, widget.offset), widget._box[2:]
        if self.spot is None:
            widget._box = anchored(
                style, widget, size, self._area(), "center" if widget.modal else "top_left"
            )
        else:
            point = Rect(math.floor(self.spot[0] + 0.5), math.floor(self.spot[1] + 0.5), 0, 0)
            widget._box = anchored(style, widget, size, point, "bottom")

    def _area(self) -> Rect:
        widget, style = self.widget, self.gui.style
        margin = 0 if widget.anchor == "fill" else style.theme.margin
        return Rect(0, 0, *self.gui.size).inset(style.px(margin if widget.margin is None else widget.margin))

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
        box = self.widget._box
        if self.lost:
            return
        if self._stamp is None:
            self._reach, self._uses = self.gui.style.px(LONGEST_SHADOW), 0
            if not all(box.inset(-self._reach).overlap(surface.bounds)[2:]):
                return
            self._stamp = self._paint()
        elif self._uses == 1:  # so never for a picture that changes in every frame
            self._stamp = self._stamp.trimmed()
        self._uses += 1
        surface.lay(self._stamp, box.left - self._reach, box.top - self._reach, self.widget.opacity)

    def _paint(self) -> Stamp:
        (_, _, width, height), reach = self.widget._box, self._reach
        pixels = np.zeros((height + 2 * reach, width + 2 * reach, 4), np.uint8)
        surface = Surface(pixels)
        self.widget.render(Canvas(surface, self.gui.style, Rect(reach, reach, width, height), surface.bounds))
        return Stamp.of(pixels)

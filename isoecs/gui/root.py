"""A widget that was added to the GUI itself: its layout, and its place on the frame."""

import math
from typing import TYPE_CHECKING

from isoecs.gui.layout import anchored
from isoecs.gui.painting import Painting, render
from isoecs.gui.pixels import Point, Rect
from isoecs.gui.skins import LONGEST_SHADOW
from isoecs.gui.surface import Stroke
from isoecs.gui.widget import Widget

if TYPE_CHECKING:
    from isoecs.gui.gui import Gui

_FARTHEST = 1e7


class Cast:
    """What in a tree of widgets needs attention. Hidden ones count: they may be watching for when to show."""

    def __init__(self, top: Widget) -> None:
        widgets = [top]
        for widget in widgets:
            widgets += widget._children
        self.watching = [widget for widget in widgets if widget._watches]
        self.updating = [widget for widget in widgets if type(widget).update is not Widget.update]
        self.notices_pointer = any(widget.notices_pointer for widget in widgets)


class Root:
    def __init__(self, gui: "Gui", widget: Widget) -> None:
        self.gui, self.widget = gui, widget
        self.lost = False
        """What it follows is nowhere to be seen."""
        self.inert = self.hidden = False
        """It is set aside: see `Gui.set_aside`."""
        self._spot: tuple[int, int] | None = None
        self._cast: Cast | None = None
        self._is_measured = self._is_placed = self._is_painted = False
        self._painting = Painting()
        self._laid: list[Stroke] | None = None
        self._hit: tuple[Point, Widget | None] | None = None
        widget._root = self
        widget._forget()

    @property
    def shown(self) -> bool:
        return self.widget.visible and not (self.lost or self.hidden)

    @property
    def cast(self) -> Cast:
        if self._cast is None:
            self._cast = Cast(self.widget)
        return self._cast

    def invalidate(self, layout: bool) -> None:
        """Something in it is to be painted again, and perhaps to be measured."""
        self._is_painted, self._laid, self._hit = False, None, None
        if layout:
            self._is_measured, self._cast = False, None
            self.displace()

    def displace(self) -> None:
        """Its place or its opacity has changed. Those are applied as its picture is laid, so they cost no painting."""
        self._is_placed, self._laid, self._hit = False, None, None
        if self.widget.follow is None or self.widget.modal:
            self.gui.arrangement += 1

    def refresh(self) -> None:
        """Bring the attributes that its widgets `watch` up to date."""
        for widget in self.cast.watching:
            for name, source in widget._watches:
                setattr(widget, name, source())

    def hang(self, x: float, y: float) -> None:
        """Put it at a point of the frame, and not by the frame's sides."""
        if (spot := (math.floor(x + 0.5), math.floor(y + 0.5))) != self._spot:
            self._spot = spot
            self.displace()

    def track(self) -> None:
        """Find what it follows."""
        follow = self.widget.follow
        if follow is not None:
            spot = follow() if callable(follow) else self.gui.locate(follow, self.widget.above)
            if spot is not None and abs(spot[0]) < _FARTHEST and abs(spot[1]) < _FARTHEST:
                self.hang(*spot)
                self.lost = False
            else:
                self.lost = self._spot is None or not self.widget.lingers

    def settle(self) -> None:
        """Bring sizes and places up to date. Input needs this, and no painting."""
        widget, style = self.widget, self.gui.style
        if widget.follow is not None:
            self.track()
        if not self._is_measured:
            area = self._area()
            width, height = area[2:] if widget.anchor == "fill" else widget.wanted(style, area.width)
            self._is_measured = True
            widget.place(style, Rect(0, 0, width, min(height, area.height)))
        if not self._is_placed:
            self._is_placed, size = True, widget._box[2:]
            if self._spot is None:
                box = anchored(style, widget, size, self._area(), "center" if widget.modal else "top_left")
            else:
                box = anchored(style, widget, size, (*self._spot, 0, 0), "bottom")
            widget._box = box

    def hit(self, x: float, y: float) -> Widget | None:
        if not self._is_placed or self.widget.follow is not None:
            self.settle()
        if self._hit is None or self._hit[0] != (x, y):
            self._hit = (x, y), self.widget.hit(x, y)
        return None if self.lost or self.hidden else self._hit[1]

    def strokes(self) -> list[Stroke]:
        """Its picture, in its place on the frame."""
        if self.widget.follow is not None or not self._is_placed:
            self.settle()
        if self._laid is None:
            self._laid = self._lay()
        self._painting.count_use()
        return [] if self.lost else self._laid

    def _area(self) -> Rect:
        widget, style = self.widget, self.gui.style
        margin = 0 if widget.anchor == "fill" else style.theme.margin
        return self.gui.bounds.inset(style.px(margin if widget.margin is None else widget.margin))

    def _lay(self) -> list[Stroke]:
        box, frame = self.widget._box, self.gui.bounds
        if not self._is_painted:
            reach = self.gui.style.px(LONGEST_SHADOW)
            if not box.inset(-reach).meets(frame):
                return []
            place = Rect(0, 0, box.width, box.height)
            self._painting.change_to(render(self.widget, self.gui.style, place, place.inset(-reach)))
            self._is_painted = True
        return self._painting.laid(box.left, box.top, frame, self.widget.opacity)

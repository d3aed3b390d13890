"""From a tree of widgets to strokes, and from those to a picture, each done again only where it has changed."""

from isoecs.gui.canvas import Canvas
from isoecs.gui.pixels import Rect
from isoecs.gui.skins import LONGEST_SHADOW
from isoecs.gui.style import Style
from isoecs.gui.surface import Stamp, Stroke, extent, merged, repaint, stroke
from isoecs.gui.widget import Widget

_DISABLED_OPACITY = 0.45
_USES_TO_TRIM = 8


def render(widget: Widget, style: Style, place: Rect, clip: Rect, edition: int = 0) -> list[Stroke]:
    """A widget, what it holds, and its focus ring. `edition` is that of the latest change to any that holds it."""
    edition = max(edition, widget._edition)
    if widget._rendered is None or widget._rendered[0] != (place, clip, edition):
        canvas = Canvas([], style, place, clip)
        opacity = (1 if widget._root else widget.opacity) * (1 if widget.enabled else _DISABLED_OPACITY)
        if opacity < 1:
            with canvas.faded(opacity) as group:
                _paint(widget, group, edition)
        else:
            _paint(widget, canvas, edition)
        widget._rendered = (place, clip, edition), canvas.strokes
    return widget._rendered[1]


def _paint(widget: Widget, canvas: Canvas, edition: int) -> None:
    widget.paint(canvas)
    strokes, style, (left, top, _, _), clip = canvas.clipped(canvas.area) if widget.clips else canvas
    if widget._children:
        reach = style.px(LONGEST_SHADOW)
        highest, lowest = clip.top - reach - top, clip.bottom + reach - top
        for child in widget._children:
            x, y, width, height = child._box
            if highest < y + height and y < lowest and child.visible:
                strokes += render(child, style, Rect(left + x, top + y, width, height), clip, edition)
    if widget.focused:
        canvas.skin(style.theme.focus, canvas.area.inset(-style.px(2)), style.theme.accent)


class Painting:
    """Strokes, kept as one picture."""

    def __init__(self) -> None:
        self._strokes: list[Stroke] = []
        self._stamp: Stamp | None = None
        self._left = self._top = self._uses = 0

    def change_to(self, strokes: list[Stroke]) -> None:
        old, self._strokes = self._strokes, strokes
        if strokes == old:
            return
        self._uses = 0
        if not strokes:
            self._stamp = None
        elif self._stamp is None or extent(strokes) != extent(old):
            self._stamp, self._left, self._top = merged(strokes)
        else:
            repaint(self._stamp.pixels, self._left, self._top, strokes, extent(_differing(old, strokes)))
            self._stamp = Stamp(self._stamp.pixels)

    def laid(self, x: int, y: int, clip: Rect, opacity: float) -> list[Stroke]:
        """The picture, with the strokes' origin at x, y."""
        return stroke(self._stamp, x + self._left, y + self._top, clip, opacity) if self._stamp else []

    def count_use(self) -> None:
        """A picture that lasts is worth trimming."""
        self._uses += 1
        if self._uses == _USES_TO_TRIM and self._stamp:
            self._stamp.trim()


def _differing(old: list[Stroke], new: list[Stroke]) -> list[Stroke]:
    """What is left of both, without the strokes that they begin and end with alike."""
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while head + tail < most and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return old[head : len(old) - tail] + new[head : len(new) - tail]

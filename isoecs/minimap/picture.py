"""What is inside the minimap's frame, painted again only as far as it has changed."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Projection
from isoecs.gui import Rect, Style
from isoecs.gui.pixels import Stamp, Surface, packed, rgba
from isoecs.minimap import painting
from isoecs.minimap.chart import Chart, affine
from isoecs.render.veil import Veil

MARK = np.dtype(
    [(name, float) for name in ("right", "down", "angle", "size")]
    + [("color", np.uint8, 3), ("shape", np.uint8), ("pinned", bool)],
    align=True,
)
"""A marker on the plane. `shape` indexes `painting.SHAPES`."""
NO_MARKS = np.zeros(0, MARK)


class Window(NamedTuple):
    """The part of the chart that shows, and the chart's pixels to one of the plane's."""

    rect: Rect
    scale: float


class Picture:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._plain = self._ground = np.zeros((1, 1, 4), np.uint8)
        self._stamp = Stamp.of(self._ground)
        self._marks = NO_MARKS
        self._ground_key: tuple[object, ...] = ()
        self._key: object = None

    def ground(self, window: Window, projection: Projection, veil: Veil | None) -> None:
        """Bring the map and its fog up to date."""
        key = window, self._chart.revision, veil and veil.edition
        if key == self._ground_key:
            return
        (left, top, width, height), scale = window
        if key[:2] != self._ground_key[:2]:
            self._plain = np.zeros((height, width, 4), np.uint8)
            self._chart.draw(self._plain, scale, left, top)
        self._ground = self._plain.copy()
        if veil is not None:
            x, y, *steps = affine(projection, ((left + 0.5) / scale, (top + 0.5) / scale), 1 / scale)
            _, veil_x, veil_y, per_cell = veil.samples
            to_veil = tuple(per_cell * each for each in (x - veil_x, y - veil_y, *steps))
            painting.veil(Stamp.of(self._ground).pixels, veil.brightness, to_veil)  # type: ignore[arg-type]
        self._ground_key, self._key = key, None

    def finished(self, window: Window, view: Rect | None, marks: Array, style: Style, corner: float) -> Stamp:
        """The ground with the view's outline and the marks on it: the same object while nothing changes."""
        key = view, style, corner
        if key == self._key and (marks is self._marks or marks.tobytes() == self._marks.tobytes()):
            self._marks = marks
            return self._stamp
        pixels = self._ground.copy()
        self._stamp, self._key, self._marks = Stamp.of(pixels), key, marks
        if view is not None:
            _outline(Surface(pixels), view, style)
        place, outline = (window.scale, *window.rect[:2]), packed(rgba(style.theme.outline))
        painting.draw_marks(self._stamp.pixels, marks, place, style.scale, corner, outline)
        painting.round_corners(self._stamp.pixels, corner)
        return self._stamp


def _outline(surface: Surface, view: Rect, style: Style) -> None:
    (left, top, width, height), line, color = view, style.hairline, rgba(style.theme.text)
    for side in (
        Rect(left, top, width, line),
        Rect(left, view.bottom - line, width, line),
        Rect(left, top + line, line, height - 2 * line),
        Rect(view.right - line, top + line, line, height - 2 * line),
    ):
        surface.fill(side, color, 0.85)

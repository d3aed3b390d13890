"""What is inside the minimap's frame, painted again only as far as it has changed."""

import functools
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Projection
from isoecs.gui import Rect, Style
from isoecs.gui.pixels import from_rounded_box, packed, rgba
from isoecs.gui.surface import Stamp
from isoecs.minimap import painting
from isoecs.minimap.chart import PAGE, Chart, affine
from isoecs.render.lanes import WIDTH
from isoecs.render.veil import Veil

_OUTLINE_OPACITY = 217


class Window(NamedTuple):
    """The part of the chart that shows, and the chart's pixels to one of the plane's."""

    left: int
    top: int
    width: int
    height: int
    scale: float


class Picture:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._plain = self._ground = np.zeros((1, 1), np.uint32)
        self._stamp = Stamp(self._ground)
        self._pages_key: object = None
        self._edition: int | None = None
        self._key: object = None

    def ground(self, window: Window, projection: Projection, veil: Veil | None) -> None:
        """Bring the map and its fog up to date, in whole pages, so that most scrolls need nothing done."""
        left, top, width, height, scale = window
        pages = left // PAGE, top // PAGE, (width + WIDTH) // PAGE + 2, height // PAGE + 2
        key, edition = (pages, scale, self._chart.revision), None if veil is None else veil.edition
        if key != self._pages_key:
            self._plain, self._pages_key = self._chart.pages(scale, Rect(*pages)), key
        elif edition == self._edition:
            return
        self._ground, self._edition, self._key = self._plain, edition, None
        if veil is not None:
            corner = (pages[0] * PAGE + 0.5) / scale, (pages[1] * PAGE + 0.5) / scale
            (x, y, *steps) = affine(projection, corner, 1 / scale)
            _, veil_x, veil_y, per_cell = veil.samples
            to_veil = tuple(per_cell * each for each in (x - veil_x, y - veil_y, *steps))
            self._ground = np.empty_like(self._plain)
            painting.veil(self._plain, veil.brightness, to_veil, self._ground)  # type: ignore[arg-type]

    def finished(
        self, window: Window, view: painting.Box, marks: Array, edition: int, style: Style, corner: float
    ) -> Stamp:
        """The ground with the view's outline and the marks on it: the same object while nothing changes."""
        key = window, view, edition, style, corner
        if key != self._key:
            mask, theme = _mask(window.width, window.height, corner), style.theme
            pixels = np.empty_like(mask.pixels)
            painting.compose(
                pixels,
                self._ground,
                (window.left % PAGE, window.top % PAGE),
                (view, style.hairline, packed((*rgba(theme.text)[:3], _OUTLINE_OPACITY))),
                marks,
                (style.scale, packed(rgba(theme.outline))),
                mask.pixels,
            )
            self._stamp, self._key = Stamp(pixels, mask.runs), key
        return self._stamp


@functools.lru_cache(4)
def _mask(width: int, height: int, corner: float) -> Stamp:
    """Out of 255, how much of each pixel is inside a rounded box. Its rows are padded to whole sets of lanes."""
    x, y = np.arange(-(-width // WIDTH) * WIDTH) + 0.5, np.arange(height)[:, None] + 0.5
    outside = from_rounded_box(x, y, (width, height), corner)
    mask = Stamp(((0.5 - outside).clip(0, 1) * 255 + 0.5).astype(np.uint32))
    mask.trim()
    return mask

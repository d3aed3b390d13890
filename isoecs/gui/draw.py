"""Lines, circles, polygons and text drawn by hand, in the world or on the screen."""

import contextlib
import math
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array, Pixels
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry import Camera
from isoecs.gui.attributes import ANCHORS
from isoecs.gui.canvas import Align, Canvas
from isoecs.gui.pixels import WHITE, Paint, Rect, packed, rgba
from isoecs.gui.shapes import MOST_SIDES, Target, draw_shapes
from isoecs.gui.style import Style
from isoecs.gui.surface import Surface
from isoecs.gui.text import RichText, lay_out
from isoecs.gui.theme import Theme
from isoecs.render.underlay import NO_LOG, NOT_KEPT, Underlay

WIDEST_LINE = 1024

_FEW_SHAPES = 200
_FARTHEST = 1e100  # beyond this, products would overflow
_FEW_POINTS = 32
_SHAPE_FIELDS = 6
_AS_PIXELS = (1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0)


class _Words(NamedTuple):
    text: RichText
    at: tuple[float, float, float]
    color: Paint
    size: float | None
    anchor: str
    outline: bool
    screen: bool


class Draw:
    """Keeps shapes until `clear`. Text goes over the shapes.

    A point is (x, y) or (x, y, z) in cells; with `screen=True` it is (x, y) in the frame's pixels.
    Widths are pixels either way.
    """

    def __init__(self) -> None:
        self.style: Callable[[], Style] = lambda: Style(Theme(), 1.0)
        """Gives the font and the scale of text."""
        self._coverage = np.zeros(0, np.uint8)
        self._edges = np.zeros(0)
        self._ring = np.empty((MOST_SIDES, 2))
        self.clear()

    def clear(self) -> None:
        self._points = array("d")
        self._shapes = array("d")
        self._words: list[_Words] = []

    def __len__(self) -> int:
        return len(self._shapes) // _SHAPE_FIELDS + len(self._words)

    def line(
        self,
        start: Sequence[float],
        end: Sequence[float],
        color: Paint = WHITE,
        width: float = 1.0,
        *,
        screen: bool = False,
    ) -> None:
        points, shape = _point(start) + _point(end), _shape(2, False, False, width, color, screen)
        self._points.extend(points)
        self._shapes.extend(shape)

    def lines(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        color: Paint = WHITE,
        width: float = 1.0,
        *,
        screen: bool = False,
    ) -> None:
        """Many lines at once, from two arrays of N x 2 or N x 3."""
        first, second = _points(starts), _points(ends)
        if len(first) != len(second):
            raise InvalidValueError(f"lines have {len(first)} starts but {len(second)} ends")
        self._add(np.hstack([first, second]), _shape(2, False, False, width, color, screen), len(first))

    def circle(
        self,
        center: Sequence[float],
        radius: float,
        color: Paint = WHITE,
        width: float = 1.0,
        *,
        fill: bool = False,
        screen: bool = False,
    ) -> None:
        """In the world it lies level, and so is seen as an ellipse."""
        x, y, z = _point(center)
        if not 0 <= radius < _FARTHEST:
            raise InvalidValueError(f"a circle's radius must be finite and not negative, not {radius!r}")
        self._shapes.extend(_shape(3, True, True, None if fill else width, color, screen))
        self._points.extend((x, y, z, x + radius, y, z, x, y + radius, z))

    def circles(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        color: Paint = WHITE,
        width: float = 1.0,
        *,
        fill: bool = False,
        screen: bool = False,
    ) -> None:
        """Many circles at once, with one radius for all or one each."""
        middles, radii = _points(centers), np.asarray(radii, float).reshape(-1, 1)
        if len(radii) not in (1, len(middles)) or not ((radii >= 0) & (radii < _FARTHEST)).all():
            raise InvalidValueError(
                f"{len(middles)} circles need one finite radius, or one each, none negative"
            )
        points = np.hstack([middles, middles + radii * (1, 0, 0), middles + radii * (0, 1, 0)])
        self._add(points, _shape(3, True, True, None if fill else width, color, screen), len(middles))

    def polygon(
        self,
        points: ArrayLike,
        color: Paint = WHITE,
        width: float = 1.0,
        *,
        fill: bool = False,
        closed: bool = True,
        screen: bool = False,
    ) -> None:
        """An outline, a filled shape, or with `closed=False` a path. Fewer than two points draw nothing."""
        corners = _corners(points)
        shape = _shape(len(corners) // 3, closed, False, None if fill else width, color, screen)
        if len(corners) > 3:
            self._points.extend(corners)
            self._shapes.extend(shape)

    def text(
        self,
        text: RichText,
        at: Sequence[float],
        color: Paint = WHITE,
        size: float | None = None,
        *,
        anchor: str | None = None,
        outline: bool = True,
        screen: bool = False,
    ) -> None:
        """Its `anchor` is on the point: by default its centre in the world, its top left on the screen."""
        anchor = anchor or ("top_left" if screen else "center")
        if anchor not in ANCHORS:
            raise InvalidValueError(unknown("anchor", anchor, ANCHORS))
        lay_out(text, self.style(), size=size)  # so that a mistake is raised here, and not in the frame
        self._words.append(_Words(text, _point(at), rgba(color), size, anchor, outline, screen))

    def paint(self, frame: Pixels, camera: Camera | None = None, underlay: Underlay | None = None) -> None:
        """Draw everything onto a premultiplied frame. Without a camera, x and y in the world are pixels."""
        if self._shapes:
            self._paint_shapes(Surface(frame, underlay), camera)
        if self._words:
            self._paint_words(Surface(frame, underlay), camera)

    def _add(self, points: Array, shape: tuple[float, ...], times: int) -> None:
        self._points.frombytes(points.tobytes())
        self._shapes.extend(array("d", shape) * times)

    def _paint_shapes(self, surface: Surface, camera: Camera | None) -> None:
        width, height, underlay = surface.width, surface.height, surface.underlay
        if len(self._coverage) < width * height or len(self._edges) < width + 2:
            self._coverage, self._edges = np.zeros(width * height, np.uint8), np.zeros(width + 2)
        lens = (
            _AS_PIXELS if camera is None else (*camera.grid.projection, camera.magnification, *camera.origin)
        )
        shapes, points = self._shapes.tobytes(), self._points.tobytes()
        boxes = np.empty((len(self._shapes) // _SHAPE_FIELDS, 4), np.int64)
        length = draw_shapes(
            Target(surface.words, surface.stride, width, height, self._coverage, self._edges),
            np.frombuffer(shapes).reshape(-1, _SHAPE_FIELDS),
            np.frombuffer(bytearray(points)).reshape(-1, 3),
            tuple(map(float, lens)),
            self._ring,
            boxes,
            NO_LOG if underlay is None else underlay.reserve(2 * (width + 2) * height),
            NOT_KEPT if underlay is None else underlay.length,
        )
        if underlay is not None:
            token, underlay.length = (shapes, points, lens), length
            parts = boxes.tolist() if len(boxes) <= _FEW_SHAPES else [(0, 0, width, height)]
            underlay.patches += [(token, left, top, right, bottom) for left, top, right, bottom in parts]

    def _paint_words(self, surface: Surface, camera: Camera | None) -> None:
        canvas = Canvas([], self.style(), surface.bounds, surface.bounds)
        for words in self._words:
            x, y = words.at[:2] if words.screen or camera is None else camera.to_screen(*words.at)
            block, (across, down) = lay_out(words.text, canvas.style, size=words.size), ANCHORS[words.anchor]
            rect = Rect(round(x - block.width * across), round(y - block.height * down), *block[:2])
            if rect.inset(-block.height).meets(canvas.clip):
                align: Align = "left" if across == 0 else "right" if across == 1 else "center"
                canvas.block(block, rect, words.color, align, words.outline)
        surface.lay(canvas.strokes)


def _shape(
    points: int, closed: bool, round_: bool, width: float | None, color: Paint, screen: bool
) -> tuple[float, ...]:
    if width is not None and not 0 < width <= WIDEST_LINE:
        raise InvalidValueError(f"a line's width must be above 0 and at most {WIDEST_LINE}, not {width!r}")
    return points, closed, round_, width or 0, packed(rgba(color)), screen


def _point(point: Sequence[float]) -> tuple[float, float, float]:
    try:
        x, y, z = point if len(point) == 3 else (*point, 0.0)
        if math.hypot(x, y, z) < _FARTHEST:
            return x, y, z
    except (TypeError, ValueError):
        pass
    raise InvalidValueError(f"a point must be 2 or 3 finite numbers, not {point!r}")


def _corners(points: Any) -> "array[float]":
    """`_points`, flat. For a short list of pairs, numpy would be the slower."""
    if isinstance(points, list) and len(points) <= _FEW_POINTS:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            numbers = array("d", [number for x, y in points for number in (x, y, 0.0)])
            if math.hypot(*numbers) < _FARTHEST:
                return numbers
    return array("d", _points(points).tobytes())


def _points(points: ArrayLike) -> Array:
    """N x 3, checked."""
    try:
        given = np.asarray(points, float)
    except (TypeError, ValueError):
        raise InvalidValueError("points must all be 2 numbers, or all 3") from None
    if not given.size:
        return np.zeros((0, 3))
    if given.ndim != 2 or given.shape[1] not in (2, 3):
        raise InvalidValueError(f"points must be N x 2 or N x 3, not {given.shape}")
    if not (abs(given) < _FARTHEST).all():
        raise InvalidValueError("points must be finite")
    full = np.zeros((len(given), 3))
    full[:, : given.shape[1]] = given
    return full

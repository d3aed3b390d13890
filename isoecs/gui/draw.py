"""Lines, circles, polygons and text drawn by hand, in the world or on the screen."""

import math
from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array, Pixels
from isoecs.errors import InvalidValueError, unknown
from isoecs.gui.attributes import ANCHORS
from isoecs.gui.canvas import Align, Canvas
from isoecs.gui.pixels import WHITE, Paint, Rect, Save, Surface, packed, rgba
from isoecs.gui.style import Style
from isoecs.gui.text import RichText, lay_out
from isoecs.gui.theme import Theme

ToScreen = Callable[[Any, Any, Any], tuple[Any, Any]]

WIDEST_LINE = 1024

_FEW_SHAPES = 200
_FARTHEST = 1e100  # beyond this, products would overflow
_SHAPE_FIELDS = 6  # the kernel's five, and whether it is on the screen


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
        self._scratch = np.zeros(0, np.uint8)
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
        corners = _points(points)
        shape = _shape(len(corners), closed, False, None if fill else width, color, screen)
        if len(corners) > 1:
            self._add(corners, shape, 1)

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

    def paint(self, frame: Pixels, to_screen: ToScreen | None = None, save: Save | None = None) -> None:
        """Draw everything onto a premultiplied frame. `to_screen(x, y, z)` takes floats or arrays."""
        if len(self):
            surface = Surface(frame, save)
            project = to_screen or (lambda x, y, z: (x, y))
            if self._shapes:
                self._paint_shapes(surface, project)
            if self._words:
                self._paint_words(Canvas(surface, self.style(), surface.bounds, surface.bounds), project)

    def _add(self, points: Array, shape: tuple[float, ...], times: int) -> None:
        self._points.frombytes(points.tobytes())
        self._shapes.extend(array("d", shape) * times)

    def _paint_shapes(self, surface: Surface, to_screen: ToScreen) -> None:
        from isoecs.gui.shapes import MOST_SIDES, Target, draw_shapes

        shapes, given = (
            np.array(self._shapes).reshape(-1, _SHAPE_FIELDS),
            np.array(self._points).reshape(-1, 3),
        )
        counts, on_screen = shapes[:, 0].astype(np.intp), shapes[:, 5] != 0
        # On the screen, whole numbers name pixels: a line of odd width runs through their centres.
        points = given[:, :2] + np.repeat(0.5 * (on_screen & (shapes[:, 3] % 2 == 1)), counts)[:, None]
        if not on_screen.all():
            in_world = np.repeat(~on_screen, counts) if on_screen.any() else slice(None)
            points[in_world, 0], points[in_world, 1] = to_screen(*given[in_world].T)
        if not np.isfinite(points).all():
            raise InvalidValueError("a shape's place on the screen is not finite")
        _, _, width, height = surface.bounds
        if surface.save is not None:
            for box in _boxes(shapes, counts, points, (width, height)):
                surface.save(*box)
        if len(self._scratch) < width * height:
            self._scratch = np.zeros(width * height, np.uint8)
        target = Target(surface.words, surface.stride, width, height, self._scratch, np.zeros(width + 2))
        draw_shapes(target, shapes, points, np.empty((MOST_SIDES, 2)))

    def _paint_words(self, canvas: Canvas, to_screen: ToScreen) -> None:
        for words in self._words:
            x, y = words.at[:2] if words.screen else to_screen(*words.at)
            block, (across, down) = lay_out(words.text, canvas.style, size=words.size), ANCHORS[words.anchor]
            rect = Rect(round(x - block.width * across), round(y - block.height * down), *block[:2])
            if all(rect.inset(-block.height).overlap(canvas.clip)[2:]):
                align: Align = "left" if across == 0 else "right" if across == 1 else "center"
                canvas.block(block, rect, words.color, align, words.outline)


def _boxes(shapes: Array, counts: Array, points: Array, size: tuple[int, int]) -> list[list[int]]:
    """Rectangles of the frame that hold all the shapes: one for each, or all of it where that would be more."""
    if len(shapes) <= _FEW_SHAPES:
        starts = counts.cumsum() - counts
        low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        # A circle's points are its centre and the ends of two radii.
        margin = shapes[:, 3:4] + 2 + (high - low) * 2 * shapes[:, 2:3]
        low, high = (np.clip(edge, 0, size).astype(int) for edge in (low - margin, high + margin))
        if (high - low).prod(axis=1).sum() < size[0] * size[1]:
            return [[*first, *last] for first, last in zip(low.tolist(), high.tolist(), strict=True)]
    return [[0, 0, *size]]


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

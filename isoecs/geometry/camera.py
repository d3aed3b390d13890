"""A camera: which part of the world lands on which part of the frame."""

import math
from numbers import Integral
from typing import Literal

from isoecs import checks
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry.grid import MAX_TILE_SIZE, Grid
from isoecs.geometry.projection import COORDINATE_LIMIT, Number

MIN_ZOOM, MAX_ZOOM = 0.25, 4.0
MAX_FRAME_SIDE = 16384
SAMPLINGS = ("smooth", "nearest")
_PLANE_LIMIT = 2 * COORDINATE_LIMIT * MAX_TILE_SIZE

Area = tuple[int, int, int, int]
"""Left, top, width and height, in the frame's pixels."""


class Camera:
    """An orthographic view. It snaps to whole pixels, so that panning never makes the picture shimmer."""

    __slots__ = (
        "_bounds",
        "_center",
        "_display_scale",
        "_sampling",
        "_scissor",
        "_viewport",
        "_zoom",
        "drift",
        "frame_size",
        "grid",
        "lag",
        "parallax",
        "target",
    )

    def __init__(self, grid: Grid, frame_size: tuple[int, int]) -> None:
        self.grid = grid
        self.frame_size = frame_size
        self.parallax = True
        """Whether layers shift by their parallax factors."""
        self.target: int | None = None
        """The entity that it follows."""
        self.lag = 0.0
        self.drift = (0.0, 0.0)
        """While a frame is drawn between two ticks, how far it is from `center`."""
        self._center = (0.0, 0.0)
        self._zoom = self._display_scale = 1.0
        self._sampling: Literal["smooth", "nearest"] = "smooth"
        self._bounds: tuple[float, float, float, float] | None = None
        self._viewport: Area | None = None
        self._scissor: Area | None = None

    @property
    def center(self) -> tuple[float, float]:
        """The point of the plane, in pixels at zoom 1 from the world's origin, at the centre of the view."""
        return self._center

    @center.setter
    def center(self, point: tuple[float, float]) -> None:
        self._center = checks.numbers("the camera's center", point, 2, -_PLANE_LIMIT, _PLANE_LIMIT)
        if self._bounds is not None:
            x, y = self.grid.projection.to_world(*self._center)
            x0, y0, x1, y1 = self._bounds
            if not (x0 <= x <= x1 and y0 <= y <= y1):
                self._center = self.grid.projection.to_plane(min(max(x, x0), x1), min(max(y, y0), y1))

    @property
    def zoom(self) -> float:
        """From 0.25 to 4. A larger or smaller positive number stops at the nearer limit."""
        return self._zoom

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        self._zoom = min(max(checks.number("zoom", zoom, 1e-9, 1e9), MIN_ZOOM), MAX_ZOOM)

    @property
    def display_scale(self) -> float:
        """The display's pixels to a point. The app keeps it up to date."""
        return self._display_scale

    @display_scale.setter
    def display_scale(self, scale: float) -> None:
        self._display_scale = checks.number("the display's scale", scale, 0.25, 8)

    @property
    def magnification(self) -> float:
        """The frame's pixels to one of the plane's: `zoom` times `display_scale`."""
        return self._zoom * self._display_scale

    @property
    def sampling(self) -> Literal["smooth", "nearest"]:
        """How art is resampled when it is zoomed or scaled. Pixel art wants "nearest"."""
        return self._sampling

    @sampling.setter
    def sampling(self, sampling: Literal["smooth", "nearest"]) -> None:
        if sampling not in SAMPLINGS:
            raise InvalidValueError(unknown("sampling", sampling, SAMPLINGS))
        self._sampling = sampling

    @property
    def bounds(self) -> tuple[float, float, float, float] | None:
        """The least x and y, and the greatest x and y, of the ground at the centre of the view."""
        return self._bounds

    @bounds.setter
    def bounds(self, bounds: tuple[float, float, float, float] | None) -> None:
        if bounds is not None:
            bounds = checks.numbers("bounds", bounds, 4, -COORDINATE_LIMIT, COORDINATE_LIMIT)
        if bounds is not None and (bounds[0] > bounds[2] or bounds[1] > bounds[3]):
            raise InvalidValueError(
                f"bounds must be (least x, least y, greatest x, greatest y), not {bounds}"
            )
        self._bounds = bounds
        self.center = self._center

    @property
    def viewport(self) -> Area:
        """Where on the frame it draws. None, the default, is all of it."""
        return self._viewport or (0, 0, *self.frame_size)

    @viewport.setter
    def viewport(self, area: Area | None) -> None:
        self._viewport = _checked_area("viewport", area)

    @property
    def scissor(self) -> Area | None:
        """A box on the frame outside which it draws nothing. It moves nothing."""
        return self._scissor

    @scissor.setter
    def scissor(self, area: Area | None) -> None:
        self._scissor = _checked_area("scissor", area)

    @property
    def shown(self) -> tuple[int, int, int, int] | None:
        """The left, top, right and bottom of the frame's pixels that it draws, if there are any."""
        left, top, (right, bottom) = 0, 0, self.frame_size
        for x, y, width, height in (viewport := self.viewport, self._scissor or viewport):
            left, top = max(left, x), max(top, y)
            right, bottom = min(right, x + width), min(bottom, y + height)
        return (left, top, right, bottom) if left < right and top < bottom else None

    @property
    def origin(self) -> tuple[int, int]:
        """The pixel of the frame on which the world's origin lands."""
        left, top, width, height = self.viewport
        return (
            left + width // 2 - math.floor((self._center[0] + self.drift[0]) * self.magnification + 0.5),
            top + height // 2 - math.floor((self._center[1] + self.drift[1]) * self.magnification + 0.5),
        )

    def look_at(self, x: float, y: float, z: float = 0.0) -> None:
        """Put a point of the world at the centre of the view, and stop following."""
        x, y, z = checks.numbers("the point to look at", (x, y, z), 3, -COORDINATE_LIMIT, COORDINATE_LIMIT)
        self.center, self.target = self.grid.projection.to_plane(x, y, z), None

    def pan(self, right: float, down: float) -> None:
        """Move the view by so many of the frame's pixels, and stop following."""
        scale = self.magnification
        self.center = self._center[0] + right / scale, self._center[1] + down / scale
        self.target = None

    def follow(self, entity: int | None, *, lag: float = 0.0) -> None:
        """Keep an entity at the centre, trailing it by about `lag` seconds. None stops."""
        self.lag = checks.number("lag", lag, 0, 3600)
        if not (entity is None or isinstance(entity, Integral)):
            raise InvalidValueError(f"the camera follows an entity, which is an int, not {entity!r}")
        self.target = None if entity is None else int(entity)

    def zoom_at(self, px: float, py: float, zoom: float) -> None:
        """Change the zoom, keeping what is under a pixel there."""
        left, top, width, height = self.viewport
        px, py = checks.numbers("the pixel to zoom at", (px, py), 2, -_PLANE_LIMIT, _PLANE_LIMIT)
        before, self.zoom = self.magnification, zoom
        change = 1 / before - 1 / self.magnification
        right, down = (px - left - width // 2) * change, (py - top - height // 2) * change
        self.center = self._center[0] + right, self._center[1] + down

    def to_screen(self, x: Number, y: Number, z: Number | float = 0.0) -> tuple[Number, Number]:
        """Where on the frame a point of the world lands. Arrays of points work too."""
        right, down = self.grid.projection.to_plane(x, y, z)
        left, top = self.origin
        return right * self.magnification + left, down * self.magnification + top

    def to_world(self, px: Number, py: Number, z: Number | float = 0.0) -> tuple[Number, Number]:
        """The x and y that land on a point of the frame, at height `z`."""
        left, top = self.origin
        return self.grid.projection.to_world(
            (px - left) / self.magnification, (py - top) / self.magnification, z
        )

    def to_cell(self, px: float, py: float) -> tuple[int, int]:
        """The cell of level ground under a point of the frame. Two ints name a pixel, and mean its centre."""
        half = 0.5 if isinstance(px, Integral) and isinstance(py, Integral) else 0.0
        px, py = checks.numbers("the pixel", (px, py), 2, -_PLANE_LIMIT, _PLANE_LIMIT)
        return self.grid.cell_at(*self.to_world(px + half, py + half))


def _checked_area(what: str, area: Area | None) -> Area | None:
    if area is None:
        return None
    left, top, width, height = checks.numbers(what, area, 4, -MAX_FRAME_SIDE, MAX_FRAME_SIDE, whole=True)
    if width < 0 or height < 0:
        raise InvalidValueError(f"{what} is left, top, width and height, so {area} has a negative size")
    return left, top, width, height

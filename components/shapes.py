"""The solids that throw shadows. Each stands on its entity's Transform, and is measured in cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from isoecs.ecs import Range
from isoecs.ecs.fields import Number, Vector
from isoecs.errors import InvalidValueError

from .units import SIZE_LIMIT

Point: TypeAlias = tuple[float, float]

POINT_LIMIT = 64
_SIZE = Range(0, SIZE_LIMIT, positive=True)
_POINT = Vector("each of Prism.points", 2, Range(-SIZE_LIMIT, SIZE_LIMIT))
_LEAST_AREA = 1e-12


@dataclass(frozen=True)
class Box:
    """An upright box, `x` by `y`, centred on the Transform."""

    x: float
    y: float
    height: float

    def __post_init__(self) -> None:
        _check_sizes(self, "x", "y", "height")


@dataclass(frozen=True)
class Cylinder:
    """An upright cylinder, centred on the Transform."""

    radius: float
    height: float

    def __post_init__(self) -> None:
        _check_sizes(self, "radius", "height")


@dataclass(frozen=True)
class Prism:
    """A polygon raised to a height.

    `points` are 3 to 64 corners (x, y), relative to the Transform and in either winding, and are kept as
    tuples. The polygon may be concave, but may not cross or touch itself. A corner given twice in a row, as
    when the last closes the outline, counts once.
    """

    points: Sequence[Point]
    height: float

    def __post_init__(self) -> None:
        _check_sizes(self, "height")
        object.__setattr__(self, "points", _simple_polygon(self.points))


@dataclass(frozen=True)
class Silhouette:
    """The outline of the entity's sprite."""


Shape: TypeAlias = Box | Cylinder | Prism | Silhouette


def as_shape(value: Any) -> Shape:
    if isinstance(value, Shape):
        return value
    if isinstance(value, tuple | list | np.ndarray) and len(value) == 3:
        return Box(*value)
    raise ValueError("it takes a Box, Cylinder, Prism or Silhouette, or the three sizes of a box")


def _check_sizes(shape: object, *names: str) -> None:
    for name in names:
        size = Number(f"{type(shape).__name__}.{name}", _SIZE).check(getattr(shape, name))
        object.__setattr__(shape, name, size)


def _simple_polygon(given: Any) -> tuple[Point, ...]:
    wrong_count = f"Prism.points must be a sequence of 3 to {POINT_LIMIT} different corners"
    if _POINT.is_one(given) or len(given) > POINT_LIMIT + 1:
        raise InvalidValueError(wrong_count)
    points = [_POINT.check(point) for point in given]
    if points[:1] == points[-1:]:
        points = points[:-1]
    edges = [(a, b) for a, b in zip(points, points[1:] + points[:1], strict=True) if a != b]
    if not 3 <= len(edges) <= POINT_LIMIT:
        raise InvalidValueError(f"{wrong_count}, not {len(edges)}")
    for (i, first), (j, second) in combinations(enumerate(edges), 2):
        if j - i not in (1, len(edges) - 1) and _meet(*first, *second):
            raise InvalidValueError(f"Prism.points cross: the edge {first} meets the edge {second}")
    if abs(sum(_turn(points[0], a, b) for a, b in edges)) / 2 < _LEAST_AREA:
        raise InvalidValueError("Prism.points enclose no area")
    return tuple(start for start, _ in edges)


def _turn(a: Point, b: Point, c: Point) -> float:
    """Twice the signed area of a triangle: which side of the line a-b the point c is on."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _meet(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the segments a-b and c-d share a point."""
    bounds_overlap = all(
        min(a[k], b[k]) <= max(c[k], d[k]) and min(c[k], d[k]) <= max(a[k], b[k]) for k in (0, 1)
    )
    return bounds_overlap and _turn(a, b, c) * _turn(a, b, d) <= 0 and _turn(c, d, a) * _turn(c, d, b) <= 0

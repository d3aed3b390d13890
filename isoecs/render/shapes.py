"""The table of shadow casters' shapes, each cut into convex prisms."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from isoecs.render.volumes import MAX_CORNERS, Shapes

Point = tuple[float, float]

_SQUARE = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
_BEVEL = 1e-3


class ShapeTable:
    """Numbers shapes, after the four that need no entry of their own: none, an item's box, silhouette and mesh."""

    def __init__(self) -> None:
        pairs = np.zeros((0, 2), np.int64)
        self.shapes = Shapes(pairs, np.zeros(0), np.zeros(0), np.zeros(0, bool), pairs, np.zeros((0, 2)))
        for _ in range(4):
            self._append(_SQUARE, 0.0, False)
        self._numbers: dict[tuple[tuple[Point, ...], float, bool], int] = {}

    def add(self, points: Sequence[Point], height: float, *, turns: bool) -> int:
        """The number of a simple polygon that is raised to a height."""
        if (key := (tuple(points), height, turns)) not in self._numbers:
            self._numbers[key] = self._append(points, height, turns)
        return self._numbers[key]

    def _append(self, points: Sequence[Point], height: float, turns: bool) -> int:
        old, prisms = self.shapes, [_blunted(part) for part in convex_parts(list(points))]
        ends = len(old.points) + np.cumsum([0, *map(len, prisms)])
        self.shapes = Shapes(
            np.vstack([old.parts, [len(old.corners), len(old.corners) + len(prisms)]]),
            np.append(old.heights, height),
            np.append(old.radii, max(math.hypot(*point) for point in points)),
            np.append(old.turns, turns),
            np.vstack([old.corners, np.column_stack([ends[:-1], ends[1:]])]),
            np.vstack([old.points, *prisms]),
        )
        return len(old.parts)


def rectangle(size_x: float, size_y: float) -> list[Point]:
    return [(x * size_x, y * size_y) for x, y in _SQUARE]


def circle(radius: float) -> list[Point]:
    """A polygon within about a hundredth of a cell of the circle, up to a radius of eight."""
    sides = min(4 * math.ceil(6 * math.sqrt(radius)) + 4, 64)
    return [
        (radius * math.cos(turn), radius * math.sin(turn)) for turn in np.arange(sides) * math.tau / sides
    ]


def convex_parts(points: list[Point]) -> list[list[Point]]:
    """Clip ears off a simple polygon until what is left is convex."""
    if sum(_turn(points[0], a, b) for a, b in itertools.pairwise(points)) < 0:
        points = points[::-1]
    parts: list[list[Point]] = []
    while True:
        corners = [(points[n - 2], points[n - 1], points[n]) for n in range(len(points))]
        if all(_turn(*corner) >= 0 for corner in corners):
            return [*parts, points]
        ear = min(
            (corner for corner in corners if _turn(*corner) > 0),
            key=lambda corner: sum(_holds(corner, point) for point in points if point not in corner),
        )
        parts.append(list(ear))
        points = [point for point in points if point != ear[1]]


def _blunted(points: list[Point]) -> list[Point]:
    """Bevel acute corners. A shadow fades outside each side, so past a sharp corner it would run on in a spike."""
    corners, blunted = [complex(*point) for point in points], []
    for n, corner in enumerate(corners):
        back, ahead = corners[n - 1] - corner, corners[(n + 1) % len(corners)] - corner
        cut = min(_BEVEL, abs(back) / 4, abs(ahead) / 4)
        is_acute = (back * ahead.conjugate()).real > 0
        blunted += [corner + way / abs(way) * cut for way in (back, ahead)] if is_acute else [corner]
    return [(each.real, each.imag) for each in blunted] if len(blunted) <= MAX_CORNERS else points


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _holds(triangle: tuple[Point, Point, Point], point: Point) -> bool:
    a, b, c = triangle
    return min(_turn(a, b, point), _turn(b, c, point), _turn(c, a, point)) >= 0

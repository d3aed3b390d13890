"""Shapes as seen from above, each kept once."""

import functools
import math
from typing import NamedTuple, TypeAlias

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Box, Cylinder, Prism
from isoecs.physics.records import EVERY_LAYER, SOLID, STATIC
from isoecs.render.buffers import grown

Point: TypeAlias = tuple[float, float]
Points: TypeAlias = tuple[Point, ...]
_MOST_CORNERS = 512  # the time to cut one up grows with the cube of this
_FLAT = 1e-12


class Outline(NamedTuple):
    """A polygon or, if it is not closed, a line. One point with a radius is a circle."""

    points: Points
    radius: float = 0.0
    closed: bool = False

    @property
    def edges(self) -> list[tuple[Point, Point]]:
        following = self.points[1:] + self.points[:1] if self.closed else self.points[1:] or self.points
        return list(zip(self.points, following, strict=False))


@functools.lru_cache(1024)
def outline_of(shape: Box | Cylinder | Prism) -> Outline:
    if isinstance(shape, Cylinder):
        return Outline(((0.0, 0.0),), shape.radius)
    if isinstance(shape, Prism):
        return Outline(tuple(shape.points), closed=True)
    x, y = shape.x / 2, shape.y / 2
    return Outline(((-x, -y), (x, -y), (x, y), (-x, y)), closed=True)


class Outlines:
    """Numbers outlines, and keeps their edges in one array for the kernels."""

    def __init__(self) -> None:
        self.edges = np.zeros((64, 4))
        self.all: list[Outline] = []
        self._solids: dict[Outline, Array] = {}
        self._edge_count = 0

    def solid(self, outline: Outline) -> Array:
        """One new static SOLID of this outline, at the origin, that meets every layer."""
        if outline not in self._solids:
            edges = np.reshape(outline.edges, (-1, 4))
            first, self._edge_count = self._edge_count, self._edge_count + len(edges)
            self.edges = grown(self.edges, self._edge_count)
            self.edges[first : self._edge_count] = edges
            solid = self._solids[outline] = np.zeros(1, SOLID)
            solid["first"], solid["end"], solid["outline"] = first, self._edge_count, len(self.all)
            solid["half_x"], solid["half_y"] = np.abs(outline.points).max(axis=0) + outline.radius
            solid["cos"], solid["radius"], solid["closed"] = 1, outline.radius, outline.closed
            solid["kind"], solid["mask"] = STATIC, EVERY_LAYER
            self.all.append(outline)
        return self._solids[outline].copy()


@functools.lru_cache(1024)
def convex_parts(points: Points) -> list[Points]:
    """Cut a polygon into convex ones. One that crosses itself, or has very many corners, yields none."""
    if len(points) > _MOST_CORNERS or _crosses_itself(points):
        return []
    ring = list(points if _area(points) > 0 else points[::-1])
    if _is_convex(ring):
        return [tuple(ring)]
    parts: list[list[Point]] = []
    while (
        len(ring) >= 3 and (tip := next((k for k in range(len(ring)) if _is_ear(ring, k)), None)) is not None
    ):
        ear = [ring[tip - 2], ring[tip - 1], ring[tip]]
        del ring[tip - 1]
        if _turn(*ear) > _FLAT:
            parts.append(_grown(ear, parts))
    return [tuple(part) for part in parts]


def rounded(points: Points, most: float) -> tuple[Points, float]:
    """A convex polygon drawn in by some radius, and that radius, which swells it back with round corners."""
    corners = np.array(points)
    along = np.roll(corners, -1, axis=0) - corners
    inward = along[:, ::-1] * (-1, 1) / np.hypot(*along.T)[:, None]
    radius = min(most, ((corners.mean(axis=0) - corners) * inward).sum(axis=1).min() / 3)
    before = np.roll(inward, 1, axis=0)
    moved = corners + radius * (inward + before) / (1 + (inward * before).sum(axis=1))[:, None]
    return tuple(map(tuple, moved.tolist())), float(radius)


def centered(points: Points, *, closed: bool) -> tuple[Outline, Point]:
    """An outline about the middle of its bounds, and where that is."""
    xs, ys = zip(*points, strict=True)
    middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
    arms = [(x - middle[0], y - middle[1]) for x, y in points]
    kept = [b for a, b in zip([None, *arms], arms, strict=False) if a != b]
    if closed and len(kept) > 1 and kept[0] == kept[-1]:
        kept.pop()
    return Outline(tuple(kept), closed=closed and len(kept) > 2), middle


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _area(points: Points) -> float:
    return math.fsum(_turn(points[0], points[k - 1], points[k]) for k in range(len(points))) / 2


def _crosses_itself(points: Points) -> bool:
    starts = np.array(points)
    along, to_start = np.roll(starts, -1, axis=0) - starts, starts[None] - starts[:, None]
    sides = along[:, None, 0] * to_start[..., 1] - along[:, None, 1] * to_start[..., 0]
    straddles = sides * np.roll(sides, -1, axis=1) < -_FLAT
    return bool((straddles & straddles.T).any())


def _is_convex(ring: list[Point]) -> bool:
    return all(_turn(ring[k - 2], ring[k - 1], ring[k]) >= -_FLAT for k in range(len(ring)))


def _is_ear(ring: list[Point], k: int) -> bool:
    a, b, c = ear = ring[k - 2], ring[k - 1], ring[k]
    if abs(turn := _turn(*ear)) <= _FLAT:
        return True
    inside = (min(_turn(a, b, p), _turn(b, c, p), _turn(c, a, p)) >= -_FLAT for p in ring if p not in ear)
    return turn > 0 and not any(inside)


def _grown(part: list[Point], others: list[list[Point]]) -> list[Point]:
    """Take into a part each of the others that shares an edge with it and leaves it convex."""
    for other in list(others):
        for k in range(len(part)):
            if part[k] in other and other[(at := other.index(part[k]) + 1) % len(other)] == part[k - 1]:
                joined = part[:k] + (other[at:] + other[:at])[1:-1] + part[k:]
                if _is_convex(joined):
                    others.remove(other)
                    part = joined
                break
    return part

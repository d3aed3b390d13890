"""Simple solids to assemble models from. Sizes are in cells, and `color` is as `Model.painted` takes it."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError

from .model import GREY, Model, Paint, Point
from .surface import smooth_normals, unit


def box(size: float | Point = 1, color: Paint = GREY) -> Model:
    """A box that stands on the origin."""
    corners = np.array(list(itertools.product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * size
    sides = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    return Model.of(corners, sides[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), color)


def sphere(radius: float | Point = 0.5, color: Paint = GREY, *, sides: int = 16) -> Model:
    """A ball round the origin; three radii make it an ellipsoid."""
    angles = np.linspace(0, math.pi, max(sides // 2, 2) + 1)
    return (
        lathe(np.column_stack([np.sin(angles), -np.cos(angles)]), sides=sides).scaled(radius).painted(color)
    )


def cylinder(
    radius: float = 0.5, height: float = 1, color: Paint = GREY, *, top: float | None = None, sides: int = 16
) -> Model:
    """A cylinder that stands on the origin. It tapers to the radius `top`, so 0 makes a cone."""
    # A cone ends in a tiny ring, since one point could not have a normal for each side.
    foot, rim = (radius, 0), (radius if top is None else top or radius / 200, height)
    return lathe([(0, 0), foot, foot, rim, rim, (0, height)], color, sides=sides)


def lathe(profile: ArrayLike, color: Paint = GREY, *, sides: int = 16) -> Model:
    """Spin (radius, z) pairs, listed from the bottom up, round the z axis. A repeated pair makes a crease."""
    radii, heights = _rows("a profile", profile, 2).T[..., None]
    cos, sin = _circle(sides)
    return _skin(np.stack(np.broadcast_arrays(radii * cos, radii * sin, heights), axis=2), color)


def tube(path: ArrayLike, radius: ArrayLike = 0.1, color: Paint = GREY, *, sides: int = 10) -> Model:
    """A limb, branch or rope with round ends, along N x 3 points. It takes one radius, or one for each."""
    points = _rows("a path", path, 3)
    steps = unit(np.diff(points, axis=0))
    if np.size(radius) not in (1, len(points)) or not steps.any(axis=1).all():
        raise InvalidValueError(f"a tube needs points that differ, and 1 or {len(points)} radii")
    radii = np.broadcast_to(radius, len(points))
    tangents = unit(np.vstack([steps[:1], steps]) + np.vstack([steps, steps[-1:]]))
    across = np.eye(3)[np.abs(tangents[0]).argmin()]
    cos, sin = _circle(sides)
    circles = []
    for tangent in tangents:
        across = unit(across - tangent * (across @ tangent))  # carried along, so that the tube never twists
        circles.append(np.outer(cos, across) + np.outer(sin, np.cross(tangent, across)))
    cap = np.linspace(0, math.pi / 2, 4)[1:]
    stations = [(0, -angle) for angle in cap[::-1]] + [(index, 0) for index in range(len(points))]
    rings = [
        points[index] + radii[index] * (circles[index] * math.cos(angle) + tangents[index] * math.sin(angle))
        for index, angle in stations + [(-1, angle) for angle in cap]
    ]
    return _skin(np.array(rings), color)


def patch(grid: ArrayLike, color: Paint = GREY) -> Model:
    """A smooth sheet through rows x columns x 3 points, seen from both sides: a leaf, a sail, terrain."""
    points = np.asarray(grid, float)
    if points.ndim != 3 or points.shape[2] != 3 or min(points.shape) < 2:
        raise InvalidValueError(f"a patch needs at least 2 x 2 points of 3 numbers, not shape {points.shape}")
    return _surface(points, np.arange(points[..., 0].size).reshape(points.shape[:2]), color)


def _skin(rings: Array, color: Paint) -> Model:
    """The surface over rings x sides x 3 points."""
    index = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    return _surface(rings, np.column_stack([index, index[:, 0]]), color)


def _surface(grid: Array, index: Array, color: Paint) -> Model:
    points = grid.reshape(-1, 3)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    corners = points[triangles]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    triangles = triangles[~(areas <= 1e-9 * areas.max())]
    rows = np.arange(len(grid)).repeat(grid.shape[1])[:, None]  # rows in one place stay apart, as a crease
    return Model.of(points, triangles, color, normals=smooth_normals(points, triangles, rows))


def _circle(sides: int) -> tuple[Array, Array]:
    if sides < 3:
        raise InvalidValueError(f"a round shape needs at least 3 sides, not {sides}")
    angles = np.arange(sides) * math.tau / sides
    return np.cos(angles), np.sin(angles)


def _rows(what: str, values: ArrayLike, length: int) -> Array:
    rows = np.asarray(values, float)
    if rows.shape[1:] != (length,) or len(rows) < 2:
        raise InvalidValueError(f"{what} needs at least 2 rows of {length} numbers, not shape {rows.shape}")
    return rows

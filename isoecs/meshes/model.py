"""Coloured, textured triangles, and the ways to move, paint and join them."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array, Pixels
from isoecs.assets.image import Box, Image
from isoecs.errors import InvalidValueError
from isoecs.geometry.projection import COORDINATE_LIMIT

from .material import Material
from .surface import creased_normals, is_solid, product, smooth_normals, unit

GREY = (170, 170, 170)
TRIANGLE_LIMIT = 4_000_000
FILE_LIMIT = 512 * 2**20

Point = Sequence[float] | Array
Paint = ArrayLike | Callable[[Array], ArrayLike]
"""One value, one for each vertex, or a function that makes them from the V x 3 points."""

_PER_VERTEX = ("points", "normals", "colors", "emissive", "uvs")


def placement(
    move: Point = (0, 0, 0),
    *,
    heading: float = 0,
    pitch: float = 0,
    roll: float = 0,
    scale: float | Point = 1,
    about: Point = (0, 0, 0),
) -> Array:
    """The 4 x 4 matrix that scales, rolls, pitches and turns round the point `about`, and then moves.

    `heading` turns the front (+x) to the right (+y), `pitch` lifts it, and `roll` leans the top to the right.
    """
    linear = np.eye(3) * scale
    for angle, start, toward in ((roll, 2, 1), (pitch, 0, 2), (heading, 0, 1)):
        turn = np.eye(3)
        turn[start, start] = turn[toward, toward] = math.cos(angle)
        turn[toward, start], turn[start, toward] = math.sin(angle), -math.sin(angle)
        linear = turn @ linear
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, np.add(move, about) - linear @ np.asarray(about)
    return matrix


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Triangles in cells, standing on the origin: x is its front, y its right and z up.

    A model never changes: its methods return new ones. `Model.of` builds one from plain arrays.
    """

    points: Array
    """V x 3."""
    triangles: Array
    """T x 3 indices (a, b, c), in the order that makes cross(b - a, c - a) point outward."""
    normals: Array
    """V x 3."""
    colors: Array
    """V x 4, 0..255."""
    emissive: Array
    """V shares."""
    uvs: Array
    """V x 2."""
    materials: tuple[Material, ...]
    material_ids: Array
    """T indices into `materials`."""

    def __post_init__(self) -> None:
        vertices, triangles = len(self.points), len(self.triangles)
        if not 0 < triangles <= TRIANGLE_LIMIT:
            raise InvalidValueError(f"a model needs 1 to {TRIANGLE_LIMIT:,} triangles, not {triangles:,}")
        for name, dtype, shape, least, most in (
            ("points", np.float32, (vertices, 3), -COORDINATE_LIMIT, COORDINATE_LIMIT),
            ("triangles", np.int32, (triangles, 3), 0, vertices - 1),
            ("normals", np.float32, (vertices, 3), -1.001, 1.001),
            ("colors", np.float32, (vertices, 4), 0, 255),
            ("emissive", np.float32, (vertices,), 0, 1),
            ("uvs", np.float32, (vertices, 2), -COORDINATE_LIMIT, COORDINATE_LIMIT),
            ("material_ids", np.int32, (triangles,), 0, len(self.materials) - 1),
        ):
            array = np.array(_checked(name, getattr(self, name), shape, least, most), dtype, order="C")
            array.flags.writeable = False  # kernels rely on what was checked
            object.__setattr__(self, name, array)

    @classmethod
    def of(
        cls,
        points: ArrayLike,
        triangles: ArrayLike,
        color: Paint = GREY,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        texture: Pixels | None = None,
    ) -> "Model":
        """Build a model from V x 3 points and T x 3 indices. It is flat-shaded unless `normals` are given."""
        if not np.size(triangles):
            raise InvalidValueError("the model has no triangles")
        count = len(np.atleast_1d(points))
        model = cls(
            np.asarray(points),
            np.asarray(triangles),
            np.zeros((count, 3)) if normals is None else unit(np.asarray(normals, float)),
            np.full((count, 4), 255),
            np.zeros(count),
            np.zeros((count, 2)) if uvs is None else np.asarray(uvs),
            (Material(),),
            np.zeros(len(np.atleast_1d(triangles)), int),
        )
        holes = texture is not None and Image(texture).pixels[..., 3].min() < 255
        two_sided = holes or not is_solid(model.points, model.triangles)
        material = Material(texture, two_sided=two_sided, alpha="blend" if holes else "opaque")
        model = replace(model, materials=(material,))
        model = model.painted((255, 255, 255) if texture is not None and color is GREY else color)
        return model.flat() if normals is None else model

    @classmethod
    def join(cls, parts: Iterable["Model"]) -> "Model":
        """All the parts as one model. `a + b` joins two."""
        parts = list(parts)
        if not parts:
            raise InvalidValueError("the model has no triangles")
        materials = {material: None for part in parts for material in part.materials}
        ids = {material: index for index, material in enumerate(materials)}
        starts = np.cumsum([0] + [len(part.points) for part in parts[:-1]])
        return cls(
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _PER_VERTEX},
            triangles=np.concatenate([part.triangles + at for part, at in zip(parts, starts, strict=True)]),
            materials=tuple(materials),
            material_ids=np.concatenate(
                [np.array([ids[each] for each in part.materials])[part.material_ids] for part in parts]
            ),
        )

    def __add__(self, other: "Model") -> "Model":
        return Model.join([self, other])

    def __repr__(self) -> str:
        return f"<Model of {len(self.triangles):,} triangles>"

    @functools.cached_property
    def bounds(self) -> Array:
        """2 x 3: the least and the greatest x, y and z."""
        return np.array([self.points.min(axis=0), self.points.max(axis=0)], float)

    @functools.cached_property
    def box(self) -> Box:
        """The least box, with the origin at the centre of its foot, that holds all that is above ground."""
        x, y, _ = 2 * np.abs(self.bounds).max(axis=0)
        return float(x), float(y), max(float(self.bounds[1, 2]), 0.0)

    def transformed(self, matrix: ArrayLike) -> "Model":
        """Apply a 4 x 4 matrix, such as `placement` makes. One that mirrors leaves the outside outside."""
        matrix = _checked("matrix", matrix, (4, 4), -math.inf, math.inf)
        x, y, z = matrix[:3, :3].T
        cofactors = np.cross([y, z, x], [z, x, y])  # unlike the inverse, these exist when an axis is squashed
        mirrors = x @ cofactors[0] < 0
        return replace(
            self,
            points=product(self.points, matrix[:3, :3].T) + matrix[:3, 3],
            normals=unit(product(self.normals, -cofactors if mirrors else cofactors)),
            triangles=self.triangles[:, ::-1] if mirrors else self.triangles,
        )

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Model":
        return self.transformed(placement((x, y, z)))

    def turned(
        self, heading: float = 0, *, pitch: float = 0, roll: float = 0, about: Point = (0, 0, 0)
    ) -> "Model":
        """See `placement` for which way each angle turns."""
        return self.transformed(placement(heading=heading, pitch=pitch, roll=roll, about=about))

    def scaled(self, scale: float | Point, *, about: Point = (0, 0, 0)) -> "Model":
        return self.transformed(placement(scale=scale, about=about))

    def mirrored(self) -> "Model":
        """With left and right swapped."""
        return self.scaled((1, -1, 1))

    def warped(self, warp: Callable[[Array], ArrayLike]) -> "Model":
        """Move the vertices to `warp(points)`. Smooth parts stay smooth and creases stay sharp."""
        moved = replace(self, points=np.asarray(warp(self.points.astype(float))))
        return replace(moved, normals=smooth_normals(moved.points, self.triangles, self.normals))

    def painted(self, color: Paint) -> "Model":
        """Colour it with RGB or RGBA, 0..255."""
        colors = np.atleast_2d(self._values(color))
        if colors.shape[1:] not in ((3,), (4,)) or len(colors) not in (1, len(self.points)):
            raise InvalidValueError(
                f"colours must be RGB or RGBA, one or {len(self.points)} of them, not shape {colors.shape}"
            )
        rgba = np.full((len(self.points), 4), 255.0)
        rgba[:, : colors.shape[1]] = colors
        materials = self.materials
        if rgba[:, 3].min() < 255:
            materials = tuple(replace(material, alpha="blend") for material in materials)
        return replace(self, colors=rgba, materials=materials)

    def glowing(self, share: Paint = 1.0) -> "Model":
        """At a share of 1 it shows its painted colour whatever the light."""
        return replace(self, emissive=self._values(share) * np.ones(len(self.points)))

    def flat(self) -> "Model":
        """Shade each triangle as a facet."""
        corners = self.points.take(self.triangles, axis=0)
        facing = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        apart = {name: getattr(self, name).take(self.triangles.ravel(), axis=0) for name in _PER_VERTEX}
        apart["normals"] = facing.repeat(3, axis=0)
        return replace(self, **apart, triangles=np.arange(self.triangles.size).reshape(-1, 3))

    def smooth(self, crease: float | None = None) -> "Model":
        """Shade it as a rounded surface. Edges that bend by more than the angle `crease` stay sharp."""
        if crease is None:
            return replace(self, normals=smooth_normals(self.points, self.triangles))
        facets = self.flat()
        return replace(facets, normals=creased_normals(facets.points, facets.normals, crease))

    def _values(self, paint: Paint) -> Array:
        return np.asarray(paint(self.points.astype(float)) if callable(paint) else paint, float)


def _checked(name: str, values: Any, shape: tuple[int, ...], least: float, most: float) -> Array:
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "fiu":
        raise InvalidValueError(
            f"{name} must be numbers of shape {shape}, not {array.shape} of {array.dtype}"
        )
    if array.size and not least <= array.min() <= array.max() <= most:
        wild = array[~((array >= least) & (array <= most))][0]
        raise InvalidValueError(f"{name} must be from {least:g} to {most:g}, not {wild}")
    return array

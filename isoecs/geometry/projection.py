"""The orthographic projection that camera, culling, picking, maps, minimap and baking share.

"The plane" is the screen at zoom 1, in pixels from where the world's origin lands. Along the ray through a
pixel, higher is nearer to the camera, so a fragment's z serves as its depth.
"""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from isoecs.arrays import Array

COORDINATE_LIMIT = 1e6
"""No position or length, in cells, may be larger."""

TRUE_RISE = math.sqrt(1.5)
"""The height of a unit, in tile heights, under a camera tilted 30 degrees and turned 45."""

Number = TypeVar("Number", float, Array)


class Projection(NamedTuple):
    """How far a step along each of the world's axes moves a point on the plane."""

    right_per_x: float
    down_per_x: float
    right_per_y: float
    down_per_y: float
    rise: float

    @classmethod
    def diamond(cls, width: float, height: float, rise: float | None = None) -> "Projection":
        """A unit square lands as a diamond of this size: x runs down-right and y down-left."""
        width, height = float(width), float(height)  # kernels are compiled for nothing else
        rise = height * TRUE_RISE if rise is None else rise
        return cls(width / 2, height / 2, -width / 2, height / 2, float(rise))

    @classmethod
    def square(cls, width: float, height: float, rise: float | None = None) -> "Projection":
        """A unit square lands as a rectangle of this size: x runs right and y down."""
        return cls(float(width), 0.0, 0.0, float(height), float(height if rise is None else rise))

    def to_plane(self, x: Number, y: Number, z: Number | float = 0.0) -> tuple[Number, Number]:
        return (
            self.right_per_x * x + self.right_per_y * y,
            self.down_per_x * x + self.down_per_y * y - self.rise * z,
        )

    def to_world(self, right: Number, down: Number, z: Number | float = 0.0) -> tuple[Number, Number]:
        """The x and y at which the ray through a point of the plane is at height `z`."""
        area = self.right_per_x * self.down_per_y - self.right_per_y * self.down_per_x
        down = down + self.rise * z
        return (
            (self.down_per_y * right - self.right_per_y * down) / area,
            (self.right_per_x * down - self.down_per_x * right) / area,
        )

    def zoomed(self, zoom: float) -> "Projection":
        return Projection(*(step * zoom for step in self))

    def footprint(self, size_x: Number, size_y: Number) -> tuple[Number, Number]:
        """The width and height, on the plane, of a rectangle that lies on the ground."""
        return (
            abs(self.right_per_x) * size_x + abs(self.right_per_y) * size_y,
            self.down_per_x * size_x + self.down_per_y * size_y,
        )

    @property
    def unit_width(self) -> float:
        """The pixels that one cell's length covers when it runs straight across the screen."""
        return math.hypot(self.right_per_x, self.right_per_y)

    @property
    def unit_depth(self) -> float:
        """The pixels that one cell's length covers when it runs along the ground, straight at the camera."""
        return math.hypot(self.down_per_x, self.down_per_y)

    def ground_axes(self) -> Array:
        """3 x 3: the world's unit vectors that point right, along the ground at the camera, and up."""
        right = np.array([self.right_per_x, self.right_per_y, 0.0]) / self.unit_width
        near = np.array([self.down_per_x, self.down_per_y, 0.0]) / self.unit_depth
        return np.array([right, near, [0.0, 0.0, 1.0]])

    def view_axes(self) -> Array:
        """3 x 3: the world's unit vectors that point right, up and at the camera, as normal maps use them."""
        right = self.ground_axes()[0]
        toward = np.array([*self.to_world(0.0, 0.0, 1.0), 1.0])
        toward /= np.linalg.norm(toward)
        return np.array([right, np.cross(right, toward), toward])

"""The terrain as kernels see it. A node is a cell's index in the flattened arrays."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import Axes, axes_of, center, from_cell, holding, to_cell
from isoecs.jit import fixed_kernel, inline
from isoecs.terrain import Terrain

OFF_MAP = -1
HAIR = 1e-7
"""A line that may run through corners, or along sides, is tried so far to its left and to its right."""
STEPS = np.array(
    [
        [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)],
        [(1, 0), (0, 1), (-1, 0), (0, -1), (-1, 1), (1, -1), (0, 0), (0, 0)],
    ]
)
"""From a square, and from a hexagon, to its neighbours: first those across its sides."""


class Land(NamedTuple):
    axes: Axes
    first_i: int
    first_j: int
    columns: int
    rows: int
    solid: Array
    opaque: Array
    floor: Array
    ramp: Array
    height: Array
    wall_height: Array
    cost: Array

    @classmethod
    def of(cls, terrain: Terrain) -> "Land":
        """It shares the terrain's arrays."""
        arrays = (getattr(terrain, name).reshape(-1) for name in cls._fields[5:])
        (i, j), (rows, columns) = terrain.origin, terrain.solid.shape
        return cls(axes_of(terrain.grid), int(i), int(j), columns, rows, *arrays)

    def cells(self, nodes: Array) -> Array:
        """N x 2: the i and j of nodes."""
        cells = np.empty((len(nodes), 2), np.int64)
        np.divmod(nodes, self.columns or 1, out=(cells[:, 1], cells[:, 0]))
        return cells + (self.first_i, self.first_j)  # noqa: RUF005

    def nodes(self, cells: Array) -> Array:
        """The nodes of those of N x 2 cells that are on the map."""
        i, j = cells[:, 0] - self.first_i, cells[:, 1] - self.first_j
        return np.asarray((j * self.columns + i)[(i >= 0) & (i < self.columns) & (j >= 0) & (j < self.rows)])

    def nodes_at(self, xs: Array, ys: Array) -> Array:
        """The node that holds each of N points, or OFF_MAP."""
        nodes = np.empty(len(xs), np.int64)
        _find_nodes(self, np.ascontiguousarray(xs, float), np.ascontiguousarray(ys, float), nodes)
        return nodes


def centers_of(axes: Axes, places: Array) -> tuple[Array, Array]:
    """The x and y of an array, ... x 2, of a and b."""
    points = 0.5 + places @ np.reshape(axes[3:], (2, 2))
    return points[..., 0], points[..., 1]


@inline
def node_of(land: Land, a: int, b: int) -> int:
    i, j = to_cell(land.axes, a, b)
    i, j = i - land.first_i, j - land.first_j
    return j * land.columns + i if 0 <= i < land.columns and 0 <= j < land.rows else OFF_MAP


@inline
def place_of(land: Land, node: int) -> tuple[int, int]:
    """A node's a and b."""
    row = np.int64(np.uint32(node) // np.uint32(land.columns))
    return from_cell(land.axes, land.first_i + node - row * land.columns, land.first_j + row)  # type: ignore[arg-type]


@inline
def node_at(land: Land, x: float, y: float) -> int:
    a, b = holding(land.axes, x, y)
    return node_of(land, a, b)


@fixed_kernel
def _find_nodes(land: Land, xs: Array, ys: Array, nodes: Array) -> None:
    for n in range(len(nodes)):
        nodes[n] = node_at(land, xs[n], ys[n])


@inline
def side_count(axes: Axes) -> int:
    return 6 if axes.is_hexagonal else 4


@inline
def step(axes: Axes, way: int) -> tuple[int, int]:
    return STEPS[int(axes.is_hexagonal), way, 0], STEPS[int(axes.is_hexagonal), way, 1]


@inline
def opposite(axes: Axes, way: int) -> int:
    return way ^ 1 if axes.is_hexagonal and way >= 4 else way ^ 2


@inline
def normal(axes: Axes, side: int) -> tuple[float, float]:
    a, b = step(axes, side)
    return a * axes.x_per_a + b * axes.x_per_b, a * axes.y_per_a + b * axes.y_per_b


@inline
def next_cell(axes: Axes, a: int, b: int, x: float, y: float, dx: float, dy: float) -> tuple[int, int, float]:
    """The cell into which the line (x, y) + t (dx, dy) leaves cell (a, b), and the t at which it does."""
    center_x, center_y = center(axes, a, b)
    soonest, onward_a, onward_b = math.inf, a, b
    for side in range(side_count(axes)):
        out_x, out_y = normal(axes, side)
        speed = dx * out_x + dy * out_y
        if speed > 1e-9:
            t = (0.5 - (x - center_x) * out_x - (y - center_y) * out_y) / speed
            if t < soonest:
                da, db = step(axes, side)
                soonest, onward_a, onward_b = t, a + da, b + db
    return onward_a, onward_b, soonest

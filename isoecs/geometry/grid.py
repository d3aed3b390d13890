"""How the world divides into cells, on each of Tiled's four orientations.

The world is continuous on all of them, and cell (0, 0) is centred on (0.5, 0.5). A staggered map is the
isometric world with its cells numbered in rows. On a hexagonal map neighbouring centres are 1 apart.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry.projection import Projection

ORIENTATIONS = ("isometric", "staggered", "hexagonal", "orthogonal")
MAX_TILE_SIZE = 4096
_CHOICES = {"orientation": ORIENTATIONS, "stagger_axis": ("x", "y"), "stagger_index": ("odd", "even")}


class Lattice(NamedTuple):
    """Cell (i, j) is centred on the plane at origin + i * per_i + j * per_j + the shifts of odd i and j."""

    origin: tuple[float, float]
    per_i: tuple[float, float]
    per_j: tuple[float, float]
    odd_i_down: float = 0.0
    odd_j_right: float = 0.0

    def center(self, i: Any, j: Any) -> tuple[Any, Any]:
        """Of one cell, or of arrays of them."""
        return (
            self.origin[0] + i * self.per_i[0] + j * self.per_j[0] + j % 2 * self.odd_j_right,
            self.origin[1] + i * self.per_i[1] + j * self.per_j[1] + i % 2 * self.odd_i_down,
        )


@dataclass(frozen=True)
class Grid:
    """Cells of one size and orientation. `stagger_axis`, `stagger_index` and `hex_side` are as in Tiled."""

    tile: tuple[int, int] = (64, 32)
    orientation: str = "isometric"
    rise: float | None = None
    stagger_axis: Literal["x", "y"] = "y"
    stagger_index: Literal["odd", "even"] = "odd"
    hex_side: int = 0

    def __post_init__(self) -> None:
        for name, known in _CHOICES.items():
            if getattr(self, name) not in known:
                raise InvalidValueError(unknown(name, getattr(self, name), known))
        smallest = 2 if self.in_rows else 1
        if np.shape(self.tile) != (2,) or not all(smallest <= side <= MAX_TILE_SIZE for side in self.tile):
            raise InvalidValueError(
                f"tile must be a width and a height from {smallest} to {MAX_TILE_SIZE} pixels,"
                f" not {self.tile}"
            )
        if self.rise is not None and not (isinstance(self.rise, Real) and 1 <= self.rise <= MAX_TILE_SIZE):
            raise InvalidValueError(f"rise must be from 1 to {MAX_TILE_SIZE} pixels, not {self.rise!r}")
        if not 0 <= self.hex_side <= MAX_TILE_SIZE:
            raise InvalidValueError(f"hex_side must be from 0 to {MAX_TILE_SIZE} pixels, not {self.hex_side}")

    @property
    def in_rows(self) -> bool:
        """Whether every other row, or column, is shifted by half a cell."""
        return self.orientation in ("staggered", "hexagonal")

    @property
    def cell_size(self) -> tuple[int, int]:
        """The pixels that a cell spans: Tiled rounds odd sizes down where rows are staggered."""
        width, height = self.tile
        return (width & ~1, height & ~1) if self.in_rows else (width, height)

    @cached_property
    def projection(self) -> Projection:
        if self.orientation == "orthogonal":
            return Projection.square(*self.cell_size, self.rise)
        if self.orientation != "hexagonal":
            return Projection.diamond(*self.cell_size, self.rise)
        across, down = self._row_steps()
        between_rows = math.sqrt(3) / 2
        if self.stagger_axis == "x":
            across /= between_rows
        else:
            down /= between_rows
        return Projection.diamond(
            across * math.sqrt(2), down * math.sqrt(2), self.tile[1] if self.rise is None else self.rise
        )

    @cached_property
    def lattice(self) -> Lattice:
        steps = self.projection
        origin = steps.to_plane(0.5, 0.5)
        if not self.in_rows:
            return Lattice(origin, steps.to_plane(1.0, 0.0), steps.to_plane(0.0, 1.0))
        across, down = self._row_steps()
        shift = 0.5 if self.stagger_index == "odd" else -0.5
        shifts = (down * shift, 0.0) if self.stagger_axis == "x" else (0.0, across * shift)
        return Lattice(origin, (across, 0.0), (0.0, down), *shifts)

    def center_on_plane(self, i: ArrayLike, j: ArrayLike) -> tuple[Array, Array]:
        return self.lattice.center(np.asarray(i), np.asarray(j))

    def centers(self, i: ArrayLike, j: ArrayLike) -> tuple[Array, Array]:
        """The x and y of the centres of many cells."""
        return self.projection.to_world(*self.center_on_plane(i, j))

    def cells_at(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """The i and j of the cells that hold many points."""
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        if not self.in_rows:
            return np.floor(x).astype(np.int64), np.floor(y).astype(np.int64)
        # Diamonds and hexagons alike hold the points nearest to their centres.
        right, down = self.projection.to_plane(x, y)
        origin, (across, _), (_, between), _, _ = self.lattice
        i = np.floor((right - origin[0]) / across).astype(np.int64)[..., None] + [0, 1, 0, 1]
        j = np.floor((down - origin[1]) / between).astype(np.int64)[..., None] + [0, 0, 1, 1]
        if self.stagger_axis == "y":
            i = np.round((right[..., None] - self.center_on_plane(0, j)[0]) / across).astype(np.int64)
        else:
            j = np.round((down[..., None] - self.center_on_plane(i, 0)[1]) / between).astype(np.int64)
        center_x, center_y = self.centers(i, j)
        nearest = np.hypot(center_x - x[..., None], center_y - y[..., None]).argmin(axis=-1)[..., None]
        return np.take_along_axis(i, nearest, -1)[..., 0], np.take_along_axis(j, nearest, -1)[..., 0]

    def center(self, i: int, j: int) -> tuple[float, float]:
        x, y = self.centers(i, j)
        return float(x), float(y)

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        i, j = self.cells_at(x, y)
        return int(i), int(j)

    def neighbors(self, i: int, j: int, *, diagonal: bool = False) -> list[tuple[int, int]]:
        """The cells that share a side with one, clockwise; with `diagonal`, those at a square's corners too."""
        count = 6 if self.orientation == "hexagonal" else 8 if diagonal else 4
        (x, y), angles = self.center(i, j), self._angles(count)
        columns, rows = self.cells_at(x + np.cos(angles), y + np.sin(angles))
        return list(zip(columns.tolist(), rows.tolist(), strict=True))

    def distance(self, start: tuple[int, int], end: tuple[int, int], *, diagonal: bool = False) -> int:
        """The fewest steps between two cells, from neighbour to neighbour, whatever is in the way."""
        x, y = map(float, np.subtract(self.center(*end), self.center(*start)))
        if self.orientation != "hexagonal":
            return round(max(abs(x), abs(y)) if diagonal else abs(x) + abs(y))
        angles = self._angles(6)  # rows of hexagons run along each, sqrt(3) / 2 apart
        return round(float((x * np.sin(angles) - y * np.cos(angles)).max()) * 2 / math.sqrt(3))

    def mask(self) -> Array:
        """Height x width, True in the pixels that a cell covers: the shape to which to cut a tile's picture."""
        width, height = self.cell_size
        down, right = np.indices((height, width)) + 0.5
        across, along = abs(2 * right / width - 1), abs(2 * down / height - 1)
        side = {"hexagonal": self.hex_side / height, "orthogonal": 1}.get(self.orientation, 0)
        if self.orientation == "hexagonal" and self.stagger_axis == "x":
            across, along, side = along, across, self.hex_side / width
        return np.asarray(along <= 1 - across * (1 - side) + 1e-9)

    def _angles(self, count: int) -> Array:
        """Headings evenly round the circle, from that of a neighbour."""
        first = 0 if self.orientation != "hexagonal" else 1 if self.stagger_axis == "x" else -1
        return first * math.pi / 4 + np.arange(count) * math.tau / count

    def _row_steps(self) -> tuple[float, float]:
        """The pixels between one column and the next, and between one row and the next."""
        width, height = self.cell_size
        side = self.hex_side if self.orientation == "hexagonal" else 0
        if self.stagger_axis == "x":
            return float((width - side) // 2 + side), float(height)
        return float(width), float((height - side) // 2 + side)

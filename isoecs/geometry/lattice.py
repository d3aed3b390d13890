"""Cells for kernels: one numbering, (a, b), in which every grid is the same from every cell.

Cell (a, b) is centred a steps along one axis and b along another from cell (0, 0). Where cells are square the
axes are square too. Where they are hexagons the axes are 60 degrees apart, and (1, -1) is a neighbour.
"""

import functools
import math
from typing import NamedTuple

from isoecs.geometry.grid import Grid
from isoecs.jit import inline

UNSTAGGERED, STAGGERED_X, STAGGERED_Y = range(3)


class Axes(NamedTuple):
    stagger: int
    shift: int
    """Half cells by which odd rows, or columns, are moved along."""
    is_hexagonal: bool
    x_per_a: float
    y_per_a: float
    x_per_b: float
    y_per_b: float


@functools.lru_cache(16)
def axes_of(grid: Grid) -> Axes:
    if not grid.in_rows:
        return Axes(UNSTAGGERED, 0, False, 1.0, 0.0, 0.0, 1.0)
    shift = 1 if grid.stagger_index == "odd" else -1
    stagger = STAGGERED_X if grid.stagger_axis == "x" else STAGGERED_Y
    # The two neighbours of cell (0, 0) in the next row, or column.
    ends = [((along - shift) // 2, 1)[:: -1 if stagger == STAGGERED_X else 1] for along in (1, -1)]
    steps = [round(place - 0.5, 14) for i, j in ends for place in grid.center(i, j)]
    return Axes(stagger, shift, grid.orientation == "hexagonal", *steps)


@inline
def to_cell(axes: Axes, a: int, b: int) -> tuple[int, int]:
    if axes.stagger == UNSTAGGERED:
        return a, b
    row = a + b
    along = (a - b - axes.shift * (row & 1)) >> 1
    return (row, along) if axes.stagger == STAGGERED_X else (along, row)


@inline
def from_cell(axes: Axes, i: int, j: int) -> tuple[int, int]:
    if axes.stagger == UNSTAGGERED:
        return i, j
    row, along = (i, j) if axes.stagger == STAGGERED_X else (j, i)
    a = (row + 2 * along + axes.shift * (row & 1)) >> 1
    return a, row - a


@inline
def center(axes: Axes, a: float, b: float) -> tuple[float, float]:
    return 0.5 + a * axes.x_per_a + b * axes.x_per_b, 0.5 + a * axes.y_per_a + b * axes.y_per_b


@inline
def from_world(axes: Axes, x: float, y: float) -> tuple[float, float]:
    """A point's a and b, which are whole at the centres of cells."""
    per_area = 1 / (axes.x_per_a * axes.y_per_b - axes.x_per_b * axes.y_per_a)
    x, y = x - 0.5, y - 0.5
    return (x * axes.y_per_b - y * axes.x_per_b) * per_area, (y * axes.x_per_a - x * axes.y_per_a) * per_area


@inline
def holding(axes: Axes, x: float, y: float) -> tuple[int, int]:
    """The a and b of the cell that holds a point."""
    if axes.stagger == UNSTAGGERED:
        return math.floor(x), math.floor(y)
    exact_a, exact_b = from_world(axes, x, y)
    a, b = math.floor(exact_a + 0.5), math.floor(exact_b + 0.5)
    if axes.is_hexagonal:
        off_a, off_b = exact_a - a, exact_b - b
        along_a, along_b = 2 * off_a + off_b, 2 * off_b + off_a  # past 1, a neighbour's centre is nearer
        if abs(along_a) > max(abs(along_b), 1):
            a += 1 if along_a > 0 else -1
        elif abs(along_b) > 1:
            b += 1 if along_b > 0 else -1
    return a, b

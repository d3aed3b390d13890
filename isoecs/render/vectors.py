"""Vectors of three, as tuples, for kernels."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline

Vector = tuple[float, float, float]


@inline
def minus(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    return a[0] - b[0] * times, a[1] - b[1] * times, a[2] - b[2] * times


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def scaled(a: Vector, times: float) -> Vector:
    return a[0] * times, a[1] * times, a[2] * times


@inline
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / (np.sqrt(dot(a, a)) + 1e-30))


@inline
def row_of(array: Array, row: int) -> Vector:
    return array[row, 0], array[row, 1], array[row, 2]


@inline
def direction_in(array: Array, row: int) -> Vector:
    """A row at length 1. Even a tiny one keeps its direction."""
    x, y, z = row_of(array, row)
    longest = max(abs(x), abs(y), abs(z))
    return unit((x / longest, y / longest, z / longest))


@inline
def transformed(matrix: Array, a: Vector) -> Vector:
    return dot(row_of(matrix, 0), a), dot(row_of(matrix, 1), a), dot(row_of(matrix, 2), a)

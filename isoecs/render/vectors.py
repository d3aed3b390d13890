"""Vectors of three, as tuples, for kernels."""

import numpy as np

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

"""Checks on the points and cells that users pass in, made before they reach a kernel."""

from typing import Any

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT

Point = tuple[float, float]
Cell = tuple[int, int]


def point(what: str, given: Any) -> Point:
    """From (x, y), (x, y, z), or anything with an x and a y, such as a Transform."""
    try:
        x, y = (given.x, given.y) if hasattr(given, "x") else given[:2] if len(given) == 3 else given
        if abs(x) <= COORDINATE_LIMIT and abs(y) <= COORDINATE_LIMIT:
            return float(x), float(y)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise InvalidValueError(f"{what} must be a point (x, y) within {COORDINATE_LIMIT:g} cells, not {given!r}")


def points(what: str, given: Any) -> Array:
    """A contiguous ... x 2, from one point or from any array of them."""
    try:
        array = np.array(point(what, given) if hasattr(given, "x") else given, float)
    except (TypeError, ValueError):
        array = np.array([point(what, each) for each in given] if isinstance(given, list | tuple) else np.nan)
    if array.shape == (0,):
        return np.zeros((0, 2))
    if array.shape[-1:] not in ((2,), (3,)) or not (np.abs(array) <= COORDINATE_LIMIT).all():
        raise InvalidValueError(
            f"{what} must be points (x, y) within {COORDINATE_LIMIT:g} cells, not {given!r}"
        )
    return np.ascontiguousarray(array[..., :2])


def paired(x: Any, y: Any) -> Array:
    """A contiguous ... x 2, from numbers or arrays of them."""
    try:
        both = np.stack(np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float)), axis=-1)
    except (TypeError, ValueError):
        raise InvalidValueError(
            f"x and y must be numbers, or arrays of one shape, not {x!r} and {y!r}"
        ) from None
    return points("x and y", both)


def cells(what: str, given: Any) -> Array:
    """N x 2, from any collection of (i, j)."""
    array = points(what, list(given) if isinstance(given, set | frozenset) else given).reshape(-1, 2)
    if (array % 1).any():
        raise InvalidValueError(f"{what} must be cells (i, j), which are whole numbers, not {given!r}")
    return array.astype(np.int64)


def joined(starts: Array, ends: Array) -> Array:
    """... x 4, from two arrays of points that broadcast."""
    try:
        return np.ascontiguousarray(np.concatenate(np.broadcast_arrays(starts, ends), axis=-1))
    except ValueError:
        raise InvalidValueError(
            f"points of shapes {starts.shape} and {ends.shape} cannot be paired"
        ) from None

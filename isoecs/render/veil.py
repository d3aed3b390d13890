"""A brightness for each place in the world, which darkens whatever stands there: fog of war."""

import itertools
from typing import NamedTuple

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.jit import inline
from isoecs.render.color import clamp, neighbours
from isoecs.render.lanes import WIDTH, Lanes, floats, gather, store, to_bits
from isoecs.render.records import Lens
from isoecs.render.surface import Corner, Surface

_ROWS_TO_A_SAMPLE = 8
_editions = itertools.count(1)


class Samples(NamedTuple):
    brightness: Array
    x: float
    y: float
    per_cell: float


NO_VEIL = Samples(np.zeros((0, 0), np.float32), 0.0, 0.0, 1.0)


class Veil:
    """`brightness[row, column]`, from 0 to 1, holds at `origin + (column, row) * step`, and its edges go on for ever.

    The array is shared, not copied: write to it, then call `touch`.
    """

    def __init__(self, brightness: Array, origin: tuple[float, float] = (0, 0), step: float = 1) -> None:
        is_plain = isinstance(brightness, np.ndarray) and brightness.flags.c_contiguous
        if not (
            is_plain
            and brightness.dtype == np.float32
            and brightness.ndim == 2
            and 0 < brightness.size < 2**31
        ):
            raise InvalidValueError("a veil's brightness must be a contiguous 2-D array of float32")
        x, y = checks.numbers("a veil's origin", origin, 2, -COORDINATE_LIMIT, COORDINATE_LIMIT)
        self.brightness = brightness
        self.samples = Samples(
            brightness, x, y, 1 / checks.number("a veil's step", step, 1e-3, COORDINATE_LIMIT)
        )
        self.touch()

    def touch(self) -> None:
        self.edition = next(_editions)


@inline
def _between(first: Lanes, second: Lanes, share: Lanes) -> Lanes:
    return first + (second - first) * share


@inline
def sample(brightness: Array, x: Lanes, y: Lanes) -> Lanes:
    """Smoothly, where the first sample is at 0.5, 0.5."""
    height, width = brightness.shape
    (left, right, across), (upper, lower, down) = neighbours(x, width), neighbours(y, height)
    upper, lower = upper * width, lower * width
    above = _between(gather(brightness, 0, upper + left), gather(brightness, 0, upper + right), across)
    below = _between(gather(brightness, 0, lower + left), gather(brightness, 0, lower + right), across)
    return clamp(_between(above, below, down))


@inline
def brightness_at(lens: Lens, veil: Samples, corner: Corner, right: Lanes, near: Lanes) -> Lanes:
    (x_right, x_near), (y_right, y_near) = lens.x_axis, lens.y_axis
    x = right * x_right + near * x_near + (corner.right * x_right + corner.near * x_near - veil.x)
    y = right * y_right + near * y_near + (corner.right * y_right + corner.near * y_near - veil.y)
    return sample(veil.brightness, x * veil.per_cell + 0.5, y * veil.per_cell + 0.5)


@inline
def _ground(surface: Surface, row: int) -> Lanes:
    return floats((row + 0.5) * surface.near_per_pixel + surface.z0 * surface.near_per_z)


@inline
def write_veil(
    lens: Lens, veil: Samples, corner: Corner, surface: Surface, top: int, bottom: int, rows: Array
) -> bool:
    """Write how far some rows of a strip are dimmed, and say whether any is.

    What stands up takes that of its foot, all the way up.
    """
    is_flat = surface.z0 == surface.z1
    first = top - top % _ROWS_TO_A_SAMPLE
    after = brightness_at(
        lens, veil, corner, surface.right, _ground(surface, first) if is_flat else surface.wall
    )
    dimmed = after < 1
    for start in range(first, bottom, _ROWS_TO_A_SAMPLE):
        before = after
        if is_flat:
            after = brightness_at(
                lens, veil, corner, surface.right, _ground(surface, start + _ROWS_TO_A_SAMPLE)
            )
            dimmed |= after < 1
        for row in range(_ROWS_TO_A_SAMPLE):
            store(rows, (start + row) * WIDTH, 1 - _between(before, after, floats(row / _ROWS_TO_A_SAMPLE)))
    return bool(to_bits(dimmed))

"""Painting flat pictures with numpy."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from isoecs.arrays import Array


def cloud(dice: Generator, shape: tuple[int, int], size: float, squash: float = 1) -> Array:
    """Noise that tiles, with blotches about `size` pixels wide and a deviation of 1."""
    down, across = np.fft.fftfreq(shape[0])[:, None] / squash, np.fft.rfftfreq(shape[1])
    spectrum = np.fft.rfft2(dice.normal(size=shape)) * np.exp(-(down**2 + across**2) * size**2)
    noise = np.fft.irfft2(spectrum, shape)
    return np.asarray((noise - noise.mean()) / noise.std())


def ease(values: ArrayLike, low: float | Array, high: float) -> Array:
    """0 at `low`, rising smoothly to 1 at `high`."""
    share = np.clip((np.asarray(values) - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def over(under: ArrayLike, color: ArrayLike, cover: Array) -> Array:
    return np.asarray(under + np.subtract(color, under) * cover[..., None])


def with_alpha(color: ArrayLike, cover: Array) -> Array:
    return np.dstack([np.broadcast_to(color, (*cover.shape, 3)), cover.clip(0, 1) * 255])


def plane(side: int) -> tuple[Array, Array, Array, Array]:
    """For each pixel of a square: x and y from -1 to 1, the distance from the centre, and the angle."""
    y, x = (np.mgrid[:side, :side] + 0.5) / side * 2 - 1
    return x, y, np.hypot(x, y), np.arctan2(y, x)


def stroke(x: Array, y: Array, points: ArrayLike) -> Array:
    """The distance from each pixel to a line through some points."""
    corners = np.asarray(points, float) @ (1, 1j)
    start, step = corners[:-1], np.diff(corners)
    offset = (x + 1j * y)[..., None] - start
    return np.asarray(np.abs(offset - (offset / step).real.clip(0, 1) * step).min(axis=-1))


def dabs(dice: Generator, shape: tuple[int, int], count: int, mark: ArrayLike) -> Array:
    """A small mark, repeated at random over a picture that tiles."""
    spots = np.zeros(shape)
    spots.flat[dice.integers(spots.size, size=count)] = dice.uniform(0.5, 1, count)
    marks = [np.roll(spots, at, (0, 1)) * cover for at, cover in np.ndenumerate(np.asarray(mark)) if cover]
    return np.asarray(np.max(marks, axis=0))

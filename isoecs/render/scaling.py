"""Smooth scaling of colour along its axes, which a change of zoom does to everything in view."""

import math

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.jit import kernel
from isoecs.render.color import channels, packed
from isoecs.render.lanes import WIDTH, floats, gather, load, maximum, store


def scale(
    source: Pixels, corner: tuple[float, float], zoom: tuple[float, float], size: tuple[int, int]
) -> Pixels:
    """Resample with a tent filter, by which clear pixels get no say. The result begins at `corner` of the source.

    Both have straight alpha, and outside the source is clear.
    """
    padded = -(-size[0] // WIDTH) * WIDTH
    columns, across = _taps(corner[0], zoom[0], padded, source.shape[1])
    rows, down = _taps(corner[1], zoom[1], size[1], source.shape[0])
    top, left = rows.min(), columns.min()
    texels = np.array(source[top : rows.max() + 1, left : columns.max() + 1], order="C").view(np.uint32)[
        ..., 0
    ]
    sums, result = np.empty((len(texels), padded * 4), np.float32), np.empty((size[1], padded), np.uint32)
    _scale(texels, columns - left, across, rows - top, down, sums, result)
    return result[:, : size[0], None].view(np.uint8)


def _taps(start: float, zoom: float, count: int, limit: int) -> tuple[Array, Array]:
    """[tap, pixel]: the texels that each pixel of the result draws on, all inside the source, and their weights."""
    radius = max(1 / zoom, 1)
    centers = np.round(start + (np.arange(count) + 0.5) / zoom - 0.5, 7)
    places = np.floor(centers - radius) + np.arange(1, math.ceil(2 * radius) + 1)[:, None]
    weights = np.maximum(radius - np.abs(places - centers), 0)
    inside = np.minimum(np.maximum(places, 0), limit - 1)
    return inside.astype(np.int32), (weights * (inside == places) / weights.sum(axis=0)).astype(np.float32)


@kernel
def _scale(
    texels: Array, columns: Array, across: Array, rows: Array, down: Array, sums: Array, result: Array
) -> None:
    width = result.shape[1]
    for row in range(len(texels)):
        for left in range(0, width, WIDTH):
            red = green = blue = alpha = floats(0)
            for at in range(left, columns.size, width):
                reds, greens, blues, share = channels(
                    gather(texels, row * texels.shape[1], load(columns, at))
                )
                share *= load(across, at)
                red, green, blue, alpha = (
                    red + reds * share,
                    green + greens * share,
                    blue + blues * share,
                    alpha + share,
                )
            for n, total in enumerate((red, green, blue, alpha)):
                store(sums, (row * width + left) * 4 + n * WIDTH, total)
    for row in range(len(result)):
        for left in range(0, width, WIDTH):
            red = green = blue = alpha = floats(0)
            for tap in range(len(rows)):
                at, weight = (rows[tap, row] * width + left) * 4, down[tap, row]
                red, green = red + load(sums, at) * weight, green + load(sums, at + WIDTH) * weight
                blue, alpha = (
                    blue + load(sums, at + 2 * WIDTH) * weight,
                    alpha + load(sums, at + 3 * WIDTH) * weight,
                )
            share = 1 / maximum(alpha, 1e-6)
            store(result, row * width + left, packed(red * share, green * share, blue * share, alpha))

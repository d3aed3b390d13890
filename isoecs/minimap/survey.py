"""Kernels that sample the map's layers from above, and turn the samples into shaded pixels."""

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry.lattice import Axes, holding, to_cell
from isoecs.jit import kernel

SAMPLES = 3
"""Along each side of a pixel."""
ALPHA, HEIGHT = 3, 4
"""A sample, and a tile's swatch, are premultiplied red, green, blue and alpha from 0 to 1, and a height."""

Affine = tuple[float, float, float, float, float, float]
"""Column c of row r is at x = [0] + c * [2] + r * [4], y = [1] + c * [3] + r * [5]."""


@kernel
def lay_cells(
    samples: Array,
    to_world: Affine,
    axes: Axes,
    origin: tuple[int, int],
    cells: Array,
    heights: Array,
    swatches: Array,
) -> None:
    """Lay a layer's tiles over the samples. `heights` is shaped like `cells`, or empty."""
    for row in range(samples.shape[0]):
        for column in range(samples.shape[1]):
            x = to_world[0] + column * to_world[2] + row * to_world[4]
            y = to_world[1] + column * to_world[3] + row * to_world[5]
            a, b = holding(axes, x, y)
            i, j = to_cell(axes, a, b)
            i, j = i - origin[0], j - origin[1]
            if 0 <= i < cells.shape[1] and 0 <= j < cells.shape[0] and cells[j, i] >= 0:
                sample, swatch = samples[row, column], swatches[cells[j, i]]
                for channel in range(4):
                    sample[channel] = swatch[channel] + sample[channel] * (1 - swatch[ALPHA])
                top = swatch[HEIGHT] + (heights[j, i] if len(heights) else 0.0)
                sample[HEIGHT] += max(top - sample[HEIGHT], 0.0) * swatch[ALPHA]


@kernel
def shade(samples: Array, rim: int, pixels: Array) -> None:
    """Average samples into pixels, in relief: lit from the top left, and brighter with height.

    The samples reach `2 * rim` past the pixels on every side.
    """
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            red = green = blue = alpha = 0.0
            for row in range(y * SAMPLES + 2 * rim, (y + 1) * SAMPLES + 2 * rim):
                for column in range(x * SAMPLES + 2 * rim, (x + 1) * SAMPLES + 2 * rim):
                    sample = samples[row, column]
                    height = sample[HEIGHT]
                    near = samples[row - rim, column - rim // 2, HEIGHT] - height
                    far = samples[row - 2 * rim, column - rim, HEIGHT] - height
                    behind = samples[row + rim, column + rim // 2, HEIGHT] - height
                    light = 1 + 0.06 * min(max(height, -4.0), 4.0)
                    light *= 1 + 0.3 * min(max(-near, 0.0), 1.0)  # an edge that faces the light
                    light *= 1 - 0.36 * min(max(near, 0.0), 1.0) - 0.2 * min(max(far, 0.0), 1.0)
                    light *= 1 - 0.18 * min(max(behind, 0.0), 1.0)  # so that the far side has an outline too
                    red += min(sample[0] * light, sample[ALPHA])
                    green += min(sample[1] * light, sample[ALPHA])
                    blue += min(sample[2] * light, sample[ALPHA])
                    alpha += sample[ALPHA]
            for channel, total in enumerate((red, green, blue, alpha)):
                pixels[y, x, channel] = np.uint8(total * (255 / SAMPLES**2) + 0.5)

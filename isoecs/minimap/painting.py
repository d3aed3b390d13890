"""Kernels that put fog and markers on the chart, and cut it to its frame. A pixel is one uint32."""

import math

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.gui.blend import faded, over
from isoecs.jit import inline, kernel
from isoecs.minimap.survey import Affine

SHAPES = ("dot", "square", "diamond", "ring", "arrow")
_DOT, _SQUARE, _DIAMOND, _RING, _ARROW = range(len(SHAPES))


@inline
def _share(share: float) -> np.uint32:
    return np.uint32(min(max(share, 0.0), 1.0) * 255 + 0.5)


@kernel
def veil(pixels: Array, brightness: Array, to_veil: Affine) -> None:
    """Fade each pixel by the brightness under it, sampled smoothly."""
    last_row, last_column = np.float32(brightness.shape[0] - 1), np.float32(brightness.shape[1] - 1)
    zero, one = np.float32(0), np.float32(1)
    for y in range(pixels.shape[0]):
        row, first_u, first_v = pixels[y], to_veil[0] + y * to_veil[4], to_veil[1] + y * to_veil[5]
        for x in range(len(row)):
            if row[x]:
                u = min(max(np.float32(first_u + x * to_veil[2]), zero), last_column)
                v = min(max(np.float32(first_v + x * to_veil[3]), zero), last_row)
                left, top = np.uint32(u), np.uint32(v)
                right, bottom = np.uint32(min(u + one, last_column)), np.uint32(min(v + one, last_row))
                share, across, down = brightness[top, left], u - np.float32(left), v - np.float32(top)
                beside, below, beyond = (
                    brightness[top, right],
                    brightness[bottom, left],
                    brightness[bottom, right],
                )
                if not share == beside == below == beyond:
                    share += (beside - share) * across
                    share += (below + (beyond - below) * across - share) * down
                row[x] = faded(row[x], _share(share)) if share > 0 else 0


@inline
def _distance(shape: int, x: float, y: float, radius: float) -> float:
    """From a shape's edge, negative inside. An arrow points along x."""
    if shape == _SQUARE:
        return max(abs(x), abs(y)) - radius
    if shape == _DIAMOND:
        return (abs(x) + abs(y) - 1.2 * radius) * math.sqrt(0.5)
    if shape == _ARROW:
        return max(
            0.447 * (x - 1.25 * radius) + 0.894 * abs(y), -0.894 * (x + 0.45 * radius) - 0.447 * abs(y)
        )
    from_middle = math.sqrt(x * x + y * y)
    return abs(from_middle - 0.8 * radius) - 0.2 * radius if shape == _RING else from_middle - radius


@inline
def _mark(pixels: Array, mark: Record, x: float, y: float, scale: float, outline: np.uint32) -> None:
    radius = mark.size * scale / 2
    red, green, blue = np.uint32(mark.color[0]), np.uint32(mark.color[1]), np.uint32(mark.color[2])
    color = np.uint32(red | green << 8 | blue << 16 | 255 << 24)
    cos, sin = (math.cos(mark.angle), math.sin(mark.angle)) if mark.shape == _ARROW else (1.0, 0.0)
    reach = radius * (1.5 if mark.shape == _ARROW else 1.2) + 2 * scale
    for row in range(int(max(y - reach, 0)), int(min(y + reach + 1, pixels.shape[0]))):
        for column in range(int(max(x - reach, 0)), int(min(x + reach + 1, pixels.shape[1]))):
            across, down = column + 0.5 - x, row + 0.5 - y
            inside = 0.5 - _distance(mark.shape, across * cos + down * sin, down * cos - across * sin, radius)
            if inside + scale > 0:
                rimmed = over(faded(outline, _share(inside + scale)), pixels[row, column])
                pixels[row, column] = over(faded(color, _share(inside)), rimmed)


@kernel
def draw_marks(
    pixels: Array, marks: Array, view: tuple[float, int, int], scale: float, corner: float, outline: int
) -> None:
    """Draw marks in order. `view` is the chart's scale, and the left and top of what `pixels` shows of it."""
    half_width, half_height = pixels.shape[1] / 2, pixels.shape[0] / 2
    for mark in marks:
        # On the middle of a pixel, so that a marker keeps its shape as it moves.
        x = math.floor(mark.right * view[0]) - view[1] + 0.5
        y = math.floor(mark.down * view[0]) - view[2] + 0.5
        room = mark.size * scale / 2 + 2 * scale
        if (
            mark.pinned
            and _from_frame(x - half_width, y - half_height, half_width, half_height, corner) > -room
        ):
            across, down, inner, outer = x - half_width, y - half_height, 0.0, 1.0
            for _ in range(40):
                share = (inner + outer) / 2
                fits = _from_frame(across * share, down * share, half_width, half_height, corner) <= -room
                inner, outer = (share, outer) if fits else (inner, share)
            x, y = half_width + across * inner, half_height + down * inner
        if abs(x - half_width) < half_width + 2 * room and abs(y - half_height) < half_height + 2 * room:
            _mark(pixels, mark, x, y, scale, np.uint32(outline))


@inline
def _from_frame(x: float, y: float, half_width: float, half_height: float, corner: float) -> float:
    """The distance from the edge of a rounded box that is centred on the origin, negative inside."""
    across, down = abs(x) - half_width + corner, abs(y) - half_height + corner
    return math.sqrt(max(across, 0) ** 2 + max(down, 0) ** 2) + min(max(across, down), 0) - corner


@kernel
def round_corners(pixels: Array, corner: float) -> None:
    height, width = pixels.shape
    for y in range(height):
        if min(y, height - 1 - y) < corner:
            for x in range(width):
                if min(x, width - 1 - x) < corner:
                    off = _from_frame(
                        x + 0.5 - width / 2, y + 0.5 - height / 2, width / 2, height / 2, corner
                    )
                    pixels[y, x] = faded(pixels[y, x], _share(0.5 - off))

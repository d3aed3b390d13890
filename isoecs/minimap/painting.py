"""Kernels that put fog and markers on the chart, and cut it to its frame. A pixel is one uint32."""

import math

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.gui.blend import all_faded, faded, over
from isoecs.jit import inline, kernel
from isoecs.minimap.survey import Affine
from isoecs.render.color import to_byte
from isoecs.render.lanes import WIDTH, load, ramp, store, to_bits
from isoecs.render.records import record
from isoecs.render.veil import sample

SHAPES = ("dot", "square", "diamond", "ring", "arrow")
_DOT, _SQUARE, _DIAMOND, _RING, _ARROW = range(len(SHAPES))

MARK = record(
    ("i8", "row"),
    ("f8", "size", "x", "y", "angle"),
    ("3u1", "color"),
    ("u1", "shape"),
    ("?", "pinned", "shown"),
)
"""A marker, whose `shape` indexes SHAPES. `place_marks` fills in `x` and `y` on the picture, `angle` and `shown`."""

Box = tuple[int, int, int, int]
"""Left, top, width and height."""


@inline
def _share(share: float) -> np.uint32:
    return np.uint32(min(max(share, 0.0), 1.0) * 255 + 0.5)


@kernel
def veil(plain: Array, brightness: Array, to_veil: Affine, veiled: Array) -> None:
    """Fade each pixel by the brightness under it, sampled smoothly. Rows are whole sets of lanes."""
    height, width = plain.shape
    for y in range(height):
        for x in range(0, width, WIDTH):
            pixels = load(plain, y * width + x)
            if to_bits(pixels != 0):
                u = ramp() * to_veil[2] + (to_veil[0] + x * to_veil[2] + y * to_veil[4] + 0.5)
                v = ramp() * to_veil[3] + (to_veil[1] + x * to_veil[3] + y * to_veil[5] + 0.5)
                pixels = all_faded(pixels, to_byte(sample(brightness, u, v) * 255))
            store(veiled, y * width + x, pixels)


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
def _mark(pixels: Array, mark: Record, scale: float, outline: np.uint32) -> None:
    x, y, radius = mark.x, mark.y, mark.size * scale / 2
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


@inline
def _from_frame(x: float, y: float, half_width: float, half_height: float, corner: float) -> float:
    """The distance from the edge of a rounded box that is centred on the origin, negative inside."""
    across, down = abs(x) - half_width + corner, abs(y) - half_height + corner
    return math.sqrt(max(across, 0) ** 2 + max(down, 0) ** 2) + min(max(across, down), 0) - corner


@inline
def _pinned(x: float, y: float, width: int, height: int, corner: float, room: float) -> tuple[float, float]:
    """A point, drawn toward the middle of a rounded box until it is `room` inside."""
    across, down, inner, outer = x - width / 2, y - height / 2, 0.0, 1.0
    if _from_frame(across, down, width / 2, height / 2, corner) <= -room:
        return x, y
    for _ in range(40):
        share = (inner + outer) / 2
        fits = _from_frame(across * share, down * share, width / 2, height / 2, corner) <= -room
        inner, outer = (share, outer) if fits else (inner, share)
    return width / 2 + across * inner, height / 2 + down * inner


@kernel
def place_marks(
    marks: Array,
    is_known: Array,
    transforms: tuple[Array, Array, Array, Array],
    axes: tuple[float, float, float, float],
    window: tuple[int, int, int, int, float],
    scale: float,
    corner: float,
) -> bool:
    """Put marks where their entities are, and say whether that changes the picture.

    `transforms` are the columns x, y and heading, and which rows are present. `axes` are a projection's.
    """
    (xs, ys, headings, present), (left, top, width, height, zoom), changed = transforms, window, False
    for index, mark in enumerate(marks):
        # On the middle of a pixel, so that a marker keeps its shape as it moves.
        x = math.floor((axes[0] * xs[mark.row] + axes[2] * ys[mark.row]) * zoom) - left + 0.5
        y = math.floor((axes[1] * xs[mark.row] + axes[3] * ys[mark.row]) * zoom) - top + 0.5
        room, angle = mark.size * scale / 2 + 2 * scale, 0.0
        if mark.pinned:
            x, y = _pinned(x, y, width, height, corner, room)
        if mark.shape == _ARROW:
            cos, sin = math.cos(headings[mark.row]), math.sin(headings[mark.row])
            angle = math.atan2(axes[1] * cos + axes[3] * sin, axes[0] * cos + axes[2] * sin)
        is_near = -2 * room < x < width + 2 * room and -2 * room < y < height + 2 * room
        shown = is_near and present[mark.row] and is_known[index]
        changed |= shown != mark.shown or (shown and (x, y, angle) != (mark.x, mark.y, mark.angle))
        mark.x, mark.y, mark.angle, mark.shown = x, y, angle, shown
    return changed


@inline
def _outline(pixels: Array, box: Box, line: int, color: np.uint32) -> None:
    left, top, width, height = box
    for y in range(max(top, 0), min(top + height, pixels.shape[0])):
        gap = max(width - 2 * line, 0) if top + line <= y < top + height - line else 0
        for start, end in ((left, left + line), (left + line + gap, left + width)):
            for x in range(max(start, 0), min(end, pixels.shape[1])):
                pixels[y, x] = over(color, pixels[y, x])


@kernel
def compose(
    pixels: Array,
    ground: Array,
    start: tuple[int, int],
    view: tuple[Box, int, int],
    marks: Array,
    rim: tuple[float, int],
    mask: Array,
) -> None:
    """Copy the ground from `start`, outline a box on it in a line's width and colour, add marks, and cut it out.

    `rim` is the width and colour of a mark's edge. Rows of `pixels` and `mask` are whole sets of lanes.
    """
    height, width = pixels.shape
    for y in range(height):
        for x in range(0, width, WIDTH):
            store(pixels, y * width + x, load(ground, (start[1] + y) * ground.shape[1] + start[0] + x))
    _outline(pixels, view[0], view[1], np.uint32(view[2]))
    for mark in marks:
        if mark.shown:
            _mark(pixels, mark, rim[0], np.uint32(rim[1]))
    for at in range(0, pixels.size, WIDTH):
        store(pixels, at, all_faded(load(pixels, at), load(mask, at)))

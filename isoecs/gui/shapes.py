"""Kernels that draw anti-aliased lines, outlines and filled shapes. Pixel centres are at halves."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.gui.blend import faded, over
from isoecs.jit import inline, kernel
from isoecs.render.underlay import NOT_KEPT, keep

MOST_SIDES = 2048
"""Of the polygon that stands for a circle."""

_SAGITTA = 0.1  # pixels by which a circle's sides may fall short of it
_SUBROWS = 16
_BLEND, _MARK, _FLUSH = 0, 1, 2


class Target(NamedTuple):
    words: Array
    stride: int
    width: int
    height: int
    marks: Array
    """A byte of coverage for each pixel, zero between shapes."""
    edges: Array
    """`width` + 2 floats, zero between rows."""


@inline
def _index(value: float, limit: int) -> int:
    """Rounded down into 0..limit. NaN gives 0."""
    return (int(value) if value < limit else limit) if value > 0 else 0


@inline
def _lay(target: Target, at: int, color: np.uint32, share: int) -> None:
    target.words[at] = over(faded(color, np.uint32(share)), target.words[at])


@inline
def _cut(a: float, a_other: float, b: float, b_other: float, low: float, high: float) -> tuple[float, float]:
    """End `a` of a segment, slid along it until its first coordinate is within low..high."""
    to = min(max(a, low), high)
    if to == a:
        return a, a_other
    slope = (b_other - a_other) / (b - a)
    # Measuring from the nearer end keeps the precision when the other is astronomically far.
    return to, (a_other + (to - a) * slope if abs(to - a) < abs(to - b) else b_other + (to - b) * slope)


@inline
def _segment(target: Target, start: Array, end: Array, width: float, color: np.uint32, step: int) -> None:
    """Visit the pixels within reach of a segment with round ends, and no others."""
    reach, weight = max(width, 1.0) / 2 + 0.5, min(width, 1.0) * 255
    x0, y0, x1, y1 = start[0], start[1], end[0], end[1]
    for limit in (target.width, target.height):  # the axes are swapped after each turn
        if max(x0, x1) < -reach or min(x0, x1) > limit + reach:
            return
        cut_x, cut_y = _cut(x0, y0, x1, y1, -reach, limit + reach)
        y1, x1 = _cut(x1, y1, x0, y0, -reach, limit + reach)
        y0, x0 = cut_x, cut_y
    dx, dy = x1 - x0, y1 - y0
    inverse = 1 / max(dx * dx + dy * dy, 1e-12)
    slope = dx / dy if abs(dy) > 1e-6 else 0.0
    spread = reach * math.sqrt(1 + slope * slope) if abs(dy) > 1e-6 else math.inf
    leftmost, rightmost = min(x0, x1) - reach, max(x0, x1) + reach
    for y in range(
        _index(min(y0, y1) - reach + 0.5, target.height), _index(max(y0, y1) + reach + 0.5, target.height)
    ):
        down = y + 0.5 - y0
        middle = x0 + down * slope
        first = _index(max(middle - spread, leftmost) + 0.5, target.width)
        for x in range(first, _index(min(middle + spread, rightmost) + 0.5, target.width)):
            mark = y * target.width + x
            if step == _FLUSH:
                share, target.marks[mark] = int(target.marks[mark]), 0
            else:
                across = x + 0.5 - x0
                along = min(max((across * dx + down * dy) * inverse, 0.0), 1.0)
                distance = math.sqrt((across - along * dx) ** 2 + (down - along * dy) ** 2)
                share = _index(min(reach - distance, 1.0) * weight + 0.5, 255)
            if step == _MARK:
                target.marks[mark] = max(target.marks[mark], share)
            elif share:
                _lay(target, y * target.stride + x, color, share)


@inline
def _stroke(target: Target, points: Array, closed: bool, width: float, color: np.uint32) -> None:
    """Several segments are all marked and then all flushed, so that no joint is blended twice."""
    count = len(points) if closed else len(points) - 1
    for step in range(_BLEND if count == 1 else _MARK, (_BLEND if count == 1 else _FLUSH) + 1):
        for index in range(count):
            _segment(target, points[index], points[(index + 1) % len(points)], width, color, step)


@inline
def _fill(target: Target, points: Array, color: np.uint32) -> None:
    """Each edge notes how it changes the coverage to its right; a running sum along the row then gives it."""
    top, bottom = math.inf, -math.inf
    for index in range(len(points)):
        top, bottom = min(top, points[index, 1]), max(bottom, points[index, 1])
    for y in range(_index(top, target.height), _index(bottom + 1, target.height)):
        first, end = target.width, 0
        for index in range(len(points)):
            x0, y0, x1, y1 = points[index - 1, 0], points[index - 1, 1], points[index, 0], points[index, 1]
            if max(y0, y1) <= y or min(y0, y1) >= y + 1:
                continue
            if abs(y1 - y) < abs(y0 - y):
                x0, y0, x1, y1, winding = x1, y1, x0, y0, -1.0
            else:
                winding = 1.0
            slope, change = (x1 - x0) / (y1 - y0), math.copysign(1 / _SUBROWS, y1 - y0) * winding
            for subrow in range(_SUBROWS):
                level = y + (subrow + 0.5) / _SUBROWS
                if (y0 <= level) != (y1 <= level):
                    x = x0 + (level - y0) * slope
                    column = _index(x, target.width)
                    part = x - column if 0 < x < target.width else 0.0
                    target.edges[column] += change * (1 - part)
                    target.edges[column + 1] += change * part
                    first, end = min(first, column), max(end, column + 2)
        coverage = 0.0
        for x in range(first, end):
            coverage += target.edges[x]
            target.edges[x] = 0
            share = _index(abs(coverage) * 255 + 0.5, 255)
            if share and x < target.width:
                _lay(target, y * target.stride + x, color, share)


@inline
def _ellipse(target: Target, axes: Array, width: float, ring: Array) -> int:
    """From a centre and the ends of two radii, fill `ring` with corners. Count them: 0 if out of sight."""
    x, y = axes[0, 0], axes[0, 1]
    ax, ay, bx, by = axes[1, 0] - x, axes[1, 1] - y, axes[2, 0] - x, axes[2, 1] - y
    across, down = math.hypot(ax, bx) + width + 1, math.hypot(ay, by) + width + 1
    if x + across < 0 or x - across > target.width or y + down < 0 or y - down > target.height:
        return 0
    sides = max(_index(math.pi * math.sqrt(max(across, down) / (4 * _SAGITTA)), MOST_SIDES), 8)
    turn_cos, turn_sin = math.cos(2 * math.pi / sides), math.sin(2 * math.pi / sides)
    cos, sin = math.sqrt(2 * math.pi / sides / turn_sin), 0.0  # a little over 1, to keep the circle's area
    for corner in range(sides):
        ring[corner, 0], ring[corner, 1] = x + ax * cos + bx * sin, y + ay * cos + by * sin
        cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
    return sides


@inline
def _project(points: Array, lens: tuple[float, ...]) -> None:
    right_per_x, down_per_x, right_per_y, down_per_y, rise, zoom, left, top = lens
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        points[index, 0] = (right_per_x * x + right_per_y * y) * zoom + left
        points[index, 1] = (down_per_x * x + down_per_y * y - rise * z) * zoom + top


@inline
def _box(target: Target, points: Array, width: float) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the frame's pixels that a shape may touch."""
    left, top, right, bottom, reach = math.inf, math.inf, -math.inf, -math.inf, width / 2 + 2
    for index in range(len(points)):
        left, right = min(left, points[index, 0] - reach), max(right, points[index, 0] + reach)
        top, bottom = min(top, points[index, 1] - reach), max(bottom, points[index, 1] + reach)
    left, right = _index(left, target.width), _index(right + 1, target.width)
    return left, _index(top, target.height), right, _index(bottom + 1, target.height) if left < right else 0


@kernel
def draw_shapes(
    target: Target,
    shapes: Array,
    points: Array,
    lens: tuple[float, ...],
    ring: Array,
    boxes: Array,
    log: Array,
    length: int,
) -> int:
    """Draw in order, and note each shape's box. `points` holds each one's in turn, all finite, and is spoilt.

    A shape is its count of points, whether closed, whether round, its width (0 fills), its colour and
    whether it is on the screen. `lens` is a projection, a magnification and an origin. What is covered goes
    into an Underlay's `log`, which needs room for the frame twice over, and whose new length is returned.
    """
    first, room = 0, -1 if length == NOT_KEPT else (target.width + 2) * target.height
    for shape in range(len(shapes)):
        own = points[first : first + int(shapes[shape, 0])]
        first += len(own)
        width, color = shapes[shape, 3], np.uint32(shapes[shape, 4])
        if not shapes[shape, 5]:
            _project(own, lens)
        elif width % 2 == 1:  # whole numbers name pixels, and a line of odd width runs through their centres
            for index in range(len(own)):
                own[index, 0], own[index, 1] = own[index, 0] + 0.5, own[index, 1] + 0.5
        if shapes[shape, 2]:
            own = ring[: _ellipse(target, own, width, ring)]
        left, top, right, bottom = _box(target, own, width)
        boxes[shape, 0], boxes[shape, 1], boxes[shape, 2], boxes[shape, 3] = left, top, right, bottom
        if room >= 0:
            room -= (right - left + 2) * max(bottom - top, 0)
            if room < 0:  # from here on it is less work to keep everything once
                left, top, right, bottom = 0, 0, target.width, target.height
            for y in range(top, bottom):
                length = keep(target.words, y * target.stride + left, right - left, log, length)
        if width:
            _stroke(target, own, shapes[shape, 1] != 0, width, color)
        else:
            _fill(target, own, color)
    return length

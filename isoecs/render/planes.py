"""The planes that bound the space which a light cannot reach behind one caster.

A plane gives a point `value = (right * a + near * b + z * c + d) * scale + 1`, and the point's shadow is the
least of its values, clamped to 0..1. So a shadow is whole everywhere inside its volume and fades just outside,
and the shadows of neighbours meet with no light between them.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.render.lanes import WIDTH
from isoecs.render.records import Lens
from isoecs.render.vectors import Vector, cross, dot, minus, scaled, unit

BLOCK = 6 * WIDTH
RIGHT, NEAR, Z, CONSTANT, FLAT_SCALE, UPRIGHT_SCALE = range(0, BLOCK, WIDTH)
"""Planes are stored in blocks of eight, one coefficient after another. A volume that has a texture is
preceded by a block of linear forms, which give u * w, v * w, w and, for a mesh, depth * w."""

_HARD = 1e5
BIAS = 1e-3  # a face that the light falls on is this far outside its own shadow
_GRAZING = 0.25


class Builder(NamedTuple):
    """One volume in the making. The light is at `light` from the caster's foot, or that way if `w` is 0."""

    planes: Array
    light: Vector
    w: float
    inside: Vector
    lens: Lens
    softness: float


@inline
def _place_of(plane: int) -> int:
    return plane // WIDTH * BLOCK + plane % WIDTH


@inline
def write_form(planes: Array, at: int, normal: Vector, constant: float) -> int:
    lane = _place_of(at)
    planes[lane + RIGHT], planes[lane + NEAR], planes[lane + Z], planes[lane + CONSTANT] = *normal, constant
    planes[lane + FLAT_SCALE] = planes[lane + UPRIGHT_SCALE] = 1
    return at + 1


@inline
def _pixel_on_floor(lens: Lens, inward: Vector) -> float:
    """How far from a plane one pixel of level ground can lead."""
    across, down = inward[0] * lens.right_per_pixel, inward[1] * lens.near_per_pixel
    return float(max(np.sqrt(across * across + down * down), lens.right_per_pixel * 0.01))


@inline
def add_plane(builder: Builder, at: int, inward: Vector, point: Vector, soft: bool) -> int:
    """A soft plane fades over one pixel of the surface that it cuts, and then over the light's softness."""
    planes, lens = builder.planes, builder.lens
    write_form(planes, at, inward, -dot(inward, point) - (0 if soft else BIAS))
    on_floor = _pixel_on_floor(lens, inward)
    planes[_place_of(at) + FLAT_SCALE] = 1 / (on_floor + builder.softness) if soft else _HARD
    planes[_place_of(at) + UPRIGHT_SCALE] = 1 / (lens.right_per_pixel + builder.softness) if soft else _HARD
    return at + 1


@inline
def _add_edge(builder: Builder, at: int, start: Vector, end: Vector) -> int:
    """The plane that holds the light and an edge of the caster's outline."""
    normal = unit(cross(minus(end, start), minus(builder.light, start, builder.w)))
    inward = scaled(normal, 1.0 if dot(normal, minus(builder.inside, start)) > 0 else -1.0)
    return add_plane(builder, at, inward, start, True)


@inline
def _cosine(builder: Builder, outward: Vector, point: Vector) -> float:
    return dot(outward, unit(minus(builder.light, point, builder.w)))


@inline
def _add_cap(builder: Builder, at: int, outward: Vector, point: Vector, cosine: float) -> int:
    """A face that the light falls on. One that it only grazes runs beside the shadow's edge, and fades as that does.

    Behind any other upright one the shadow comes in over a pixel, or it would show as a row of dots along the foot.
    """
    inward = scaled(outward, -1.0)
    if outward[2] != 0 or cosine < _GRAZING:
        return add_plane(builder, at, inward, point, outward[2] == 0)
    per_pixel = scaled(inward, 1 / _pixel_on_floor(builder.lens, inward))
    return write_form(builder.planes, at, per_pixel, -dot(per_pixel, point) - 1)


@inline
def add_prism(
    builder: Builder,
    at: int,
    outline: Array,
    count: int,
    low: float,
    high: float,
    grounded: bool,
    cosines: Array,
) -> int:
    """The planes of an upright convex prism, outline first; none where the light is inside it.

    Its top is left to the volume's ceiling. With nothing in view below a `grounded` prism, its foot needs none.
    """
    top = builder.light[2] - builder.w * high
    bottom = builder.w * low - builder.light[2]
    for side in range(count):
        point = outline[2 * side], outline[2 * side + 1], low
        cosines[side] = _cosine(builder, _outward(builder, outline, side, count), point)
    for side in range(count):
        if (cosines[side] > 0) != (cosines[(side + count - 1) % count] > 0):
            right, near = outline[2 * side], outline[2 * side + 1]
            at = _add_edge(builder, at, (right, near, 0.0), (right, near, 1.0))
    for height, lit, matters in ((high, top > 0, True), (low, bottom > 0, not grounded or bottom >= 0)):
        for side in range(count * matters):
            if (cosines[side] > 0) != lit:
                after = (side + 1) % count
                start = (outline[2 * side], outline[2 * side + 1], height)
                end = (outline[2 * after], outline[2 * after + 1], height)
                at = _add_edge(builder, at, start, end)
    for side in range(count):
        if cosines[side] > 0:
            point = outline[2 * side], outline[2 * side + 1], low
            at = _add_cap(builder, at, _outward(builder, outline, side, count), point, cosines[side])
    if bottom > 0:
        at = _add_cap(builder, at, (0.0, 0.0, -1.0), (0.0, 0.0, low), 1.0)
    return at


@inline
def _outward(builder: Builder, outline: Array, side: int, count: int) -> Vector:
    after = (side + 1) % count
    start = outline[2 * side], outline[2 * side + 1], 0.0
    normal = unit((outline[2 * after + 1] - start[1], start[0] - outline[2 * after], 0.0))
    return scaled(normal, -1.0 if dot(normal, minus(builder.inside, start)) > 0 else 1.0)


@inline
def add_card(
    builder: Builder, at: int, low: float, foot: float, stamp: Record, texel: tuple[float, float]
) -> int:
    """The forms and then the planes of a sprite's silhouette, on a card that stands on its foot and faces the light.

    Under a high light the card leans back, so that its shadow is never shorter than its foot is wide.
    """
    height = -stamp.top * texel[1]
    toward = minus(builder.light, (0.0, 0.0, low), builder.w)
    away = unit((-toward[0], -toward[1] - 1e-9, 0.0))
    length = height * np.hypot(toward[0], toward[1]) / toward[2] if toward[2] > 0 else np.inf
    lean = max(foot - length, 0.0)
    sideways = abs(away[1]), -away[0] if away[1] > 0 else away[0], 0.0
    across, down = scaled(sideways, stamp.width * texel[0]), (-away[0] * lean, -away[1] * lean, -height)
    corner = minus((away[0] * lean / 2, away[1] * lean / 2, low + height), sideways, -stamp.left * texel[0])

    light, normal = minus(builder.light, corner, builder.w), cross(across, down)
    facing = dot(normal, light)
    for n, (edge, texels) in enumerate(((across, float(stamp.width)), (down, float(-stamp.top)))):
        axis = scaled(edge, texels / dot(edge, edge))
        form = minus(axis, normal, dot(axis, light) / facing)
        write_form(builder.planes, at + n, form, -dot(form, corner))
    form = scaled(normal, -builder.w / facing)
    write_form(builder.planes, at + 2, form, 1 - dot(form, corner))

    top_right, bottom_left = minus(corner, across, -1.0), minus(corner, down, -1.0)
    bottom_right = minus(top_right, down, -1.0)
    middle = minus(corner, minus(bottom_right, corner), -0.5)
    builder, at = Builder(builder.planes, builder.light, builder.w, middle, builder.lens, 0.0), at + WIDTH
    for start, end in (
        (corner, bottom_left),
        (top_right, bottom_right),
        (corner, top_right),
        (bottom_left, bottom_right),
    ):
        at = _add_edge(builder, at, start, end)
    return _add_cap(builder, at, scaled(unit(normal), 1.0 if facing > 0 else -1.0), corner, 1.0)

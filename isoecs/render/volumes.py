"""Shadow volumes: one for each light and each convex part of each caster that may darken a view."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.lanes import WIDTH, scratch
from isoecs.render.lighting import SUN
from isoecs.render.planes import FORMS, Builder, add_card, add_plane, add_prism, write_form
from isoecs.render.records import BOX_SHADOW, SILHOUETTE_SHADOW, Lens, record
from isoecs.render.vectors import scaled

REACH = 96.0
"""How far the sun throws a shadow, in cells. It matters only when the sun is within a degree or two of setting."""
MAX_CORNERS = 64
MOST_PLANES = 2 * MAX_CORNERS + 2 * WIDTH

VOLUME = record(
    ("f8", "right", "near"),  # its planes' origin, on the ground
    ("f8", "x1", "y1", "z1"),  # the faces of a caster that is a box, else NaN
    ("i8", "id"),
    ("i4", "light", "first", "count"),
    ("i4", "stamp"),  # the texture of a silhouette, or 0
    ("?", "lit_x", "lit_y"),  # whether the light falls on those faces
)

_THINNEST = 1e-4  # a wall or a roof with no thickness still has two sides


class Shapes(NamedTuple):
    """Casters' shapes, each made of convex prisms. An item's `shadow` indexes `parts`."""

    parts: Array
    """[shape]: its first prism, and one past its last."""
    heights: Array
    turns: Array
    """[shape]: whether it turns with its caster's heading."""
    corners: Array
    """[prism]: its first point, and one past its last."""
    points: Array


class Volumes(NamedTuple):
    records: Array
    rects: Array
    planes: Array
    """[RIGHT..UPRIGHT_SCALE, plane]. Each volume has at least one set of lanes' worth."""
    used: Array
    """How many volumes and planes there are."""


class Casters(NamedTuple):
    items: Array
    slots: Array
    """Each silhouette's stamp."""
    zooms: Array
    """The zoom that each of those was made at."""
    unit_width: float
    rise: float
    shapes: Shapes
    floor: float
    """Nothing in view is lower."""


class _Body(NamedTuple):
    """An upright cylinder round a caster, in view space."""

    right: float
    near: float
    radius: float
    low: float
    high: float


@inline
def _write_outline(
    lens: Lens, shapes: Shapes, item: Record, prism: int, outline: Array
) -> tuple[float, float]:
    """Write a prism's corners in view space, from the caster's foot, and return their greatest x and y."""
    size_x, size_y = (item.x1 - item.x0, item.y1 - item.y0) if item.shadow == BOX_SHADOW else (1.0, 1.0)
    cosine, sine = (np.cos(item.heading), np.sin(item.heading)) if shapes.turns[item.shadow] else (1.0, 0.0)
    far_x = far_y = 0.0
    for corner, point in enumerate(range(shapes.corners[prism, 0], shapes.corners[prism, 1])):
        x, y = (
            shapes.points[point, 0] * max(size_x, _THINNEST),
            shapes.points[point, 1] * max(size_y, _THINNEST),
        )
        x, y = x * cosine - y * sine, x * sine + y * cosine
        far_x, far_y = max(far_x, x), max(far_y, y)
        outline[2 * corner] = x * lens.x_axis[0] + y * lens.y_axis[0]
        outline[2 * corner + 1] = x * lens.x_axis[1] + y * lens.y_axis[1]
    return far_x, far_y


@inline
def _write_rect(lens: Lens, light: Record, is_sun: bool, body: _Body, floor: float, rect: Array) -> bool:
    """Write the pixels that a body's shadow may fall on, and say whether any is in view."""
    right, near, radius, low, high = body
    if is_sun:
        run = min((high - floor) / light.z, REACH) if light.z > 0 else REACH
        shift, spread = scaled((light.right, light.near, light.z), -run), radius
        soft = light.softness / max(light.z, 0.1)
        low = min(low, max(low + shift[2], floor))
    else:
        gap = np.hypot(right - light.right, near - light.near) - radius
        if gap > light.radius:
            return False
        # The shadow is the caster, enlarged about the light until it leaves the light's reach or meets the floor.
        times = light.radius / max(gap, 1e-3)
        times = max(min(times, (light.z - floor) / (light.z - high)) if light.z > high else times, 1.0)
        shift, spread = (
            scaled((right - light.right, near - light.near, high - light.z), times - 1),
            radius * times,
        )
        soft, low = light.softness * max(times, 2.0), floor
    soft += 2 * lens.near_per_pixel
    left, rightmost = (
        min(right - radius, right + shift[0] - spread),
        max(right + radius, right + shift[0] + spread),
    )
    top = min(
        near - radius - high * lens.near_per_z,
        near + shift[1] - spread - max(high + shift[2], floor) * lens.near_per_z,
    )
    bottom = max(near + radius, near + shift[1] + spread) - low * lens.near_per_z
    rect[0] = max((left - soft) / lens.right_per_pixel - lens.left, lens.clip[0])
    rect[1] = max((top - soft) / lens.near_per_pixel - lens.top, lens.clip[1])
    rect[2] = min((rightmost + soft) / lens.right_per_pixel - lens.left + 1, lens.clip[2])
    rect[3] = min((bottom + soft) / lens.near_per_pixel - lens.top + 1, lens.clip[3])
    return bool(rect[0] < rect[2] and rect[1] < rect[3])


@kernel
def build(lens: Lens, lights: Array, number: int, casters: Casters, stamps: Array, volumes: Volumes) -> bool:
    """Append the volumes that one light casts into a view, or return False if there is no room for them."""
    light, is_sun, planes, shapes = lights[number], number == SUN, volumes.planes, casters.shapes
    outline, cosines = scratch(2 * MAX_CORNERS, np.float64), scratch(MAX_CORNERS, np.float64)
    count, at, w = volumes.used[0], volumes.used[1], 0.0 if is_sun else 1.0
    for index, item in enumerate(casters.items):
        x, y = (item.x0 + item.x1) / 2, (item.y0 + item.y1) / 2
        right, near = x * lens.x_axis[0] + y * lens.y_axis[0], x * lens.x_axis[1] + y * lens.y_axis[1]
        source = light.right - right * w, light.near - near * w, light.z
        stamp, is_card = stamps[casters.slots[index]], item.shadow == SILHOUETTE_SHADOW
        texel = 1 / (casters.unit_width * casters.zooms[index]), 1 / (casters.rise * casters.zooms[index])
        for prism in range(
            shapes.parts[item.shadow, 0], shapes.parts[item.shadow, 1] * (item.id != light.id)
        ):
            if count == len(volumes.records) or at + MOST_PLANES > planes.shape[1]:
                return False
            far_x, far_y = _write_outline(lens, shapes, item, prism, outline)
            corners = shapes.corners[prism, 1] - shapes.corners[prism, 0]
            middle_right = middle_near = square = 0.0
            for corner in range(corners):
                middle_right, middle_near = (
                    middle_right + outline[2 * corner],
                    middle_near + outline[2 * corner + 1],
                )
                square = max(square, outline[2 * corner] ** 2 + outline[2 * corner + 1] ** 2)
            height = (
                max(item.z1 - item.z0, _THINNEST)
                if item.shadow == BOX_SHADOW
                else shapes.heights[item.shadow]
            )
            if is_card:
                height = -stamp.top * texel[1]
                square = (max(-stamp.left, stamp.left + stamp.width) * texel[0]) ** 2 + (
                    (item.x1 - item.x0) / 2
                ) ** 2
            body = _Body(right, near, np.sqrt(square), item.z0, item.z0 + height)
            if height <= 0 or not _write_rect(lens, light, is_sun, body, casters.floor, volumes.rects[count]):
                continue

            inside = middle_right / corners, middle_near / corners, item.z0 + height / 2
            builder = Builder(planes, source, w, inside, lens, np.float64(light.softness))
            first = at + FORMS * is_card
            if is_card:
                at = add_card(builder, at, item, stamp, texel)
            else:
                at = add_prism(builder, at, outline, corners, body.low, body.high, cosines)
            if at == first:
                continue
            if is_sun and body.high - casters.floor > REACH * light.z:
                at = add_plane(builder, at, source, scaled(source, -REACH), False)
            volume, is_box = (
                volumes.records[count],
                corners == 4 and not (is_card or shapes.turns[item.shadow]),
            )
            volume.first, volume.count, volume.light, volume.id = first, at - first, number, item.id
            volume.right, volume.near, volume.stamp = right, near, casters.slots[index]
            volume.x1, volume.y1, volume.z1 = (
                (x + far_x, y + far_y, body.high) if is_box else (np.nan, np.nan, body.high)
            )
            volume.lit_x = source[0] * lens.x_axis[0] + source[1] * lens.x_axis[1] > w * far_x - 1e-6
            volume.lit_y = source[0] * lens.y_axis[0] + source[1] * lens.y_axis[1] > w * far_y - 1e-6
            while at < first + WIDTH:
                at = write_form(planes, at, (0.0, 0.0, 0.0), 1.0)
            count += 1
    volumes.used[0], volumes.used[1] = count, at
    return True

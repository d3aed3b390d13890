"""Shadow volumes: one for each light and each convex part of each caster that may darken a view."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, int64, kernel
from isoecs.render.lanes import WIDTH, scratch
from isoecs.render.lighting import SUN
from isoecs.render.planes import BIAS, BLOCK, Builder, add_card, add_plane, add_prism, write_form
from isoecs.render.records import BOX_SHADOW, NO_LOOK, SILHOUETTE_SHADOW, Lens, record
from isoecs.render.signatures import NO_KEY, mix, mix_float
from isoecs.render.vectors import Vector, scaled

REACH = 96.0
"""How far the sun throws a shadow, in cells. It matters only when the sun is within a degree or two of setting."""
MAX_CORNERS = 64
MOST_PLANES = 2 * MAX_CORNERS + 3 * WIDTH

VOLUME = record(
    ("f8", "right", "near"),  # its planes' origin, on the ground
    ("f8", "x1", "y1", "z1"),  # the faces of a caster that is a box, else NaN
    ("f8", "ceiling"),  # nothing higher is in its shadow
    (
        "f8",
        "lift",
    ),  # of a mesh, which alone shades itself: how far its fragments leave its surface first; else 0
    ("i8", "id"),
    ("i4", "light"),
    ("i4", "first", "end"),  # its blocks of planes
    ("i4", "stamp"),  # the texture of a silhouette or a mesh, or 0
    ("?", "lit_x", "lit_y"),  # whether the light falls on those faces
)

_KNOWN = 256
_THINNEST = 1e-4  # a wall or a roof with no thickness still has two sides


class Shapes(NamedTuple):
    """Casters' shapes, each made of convex prisms. An item's `shadow` indexes `parts`."""

    parts: Array
    """[shape]: its first prism, and one past its last."""
    heights: Array
    radii: Array
    turns: Array
    """[shape]: whether it turns with its caster's heading."""
    corners: Array
    """[prism]: its first point, and one past its last."""
    points: Array


class Volumes(NamedTuple):
    records: Array
    rects: Array
    planes: Array
    keys: Array
    """A hash of each."""
    used: Array
    """How many volumes and planes there are."""


NO_VOLUMES = Volumes(
    np.zeros(0, VOLUME),
    np.zeros((0, 4), np.int64),
    np.zeros(0, np.float32),
    np.zeros(0, np.uint64),
    np.zeros(2, np.int64),
)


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


class Body(NamedTuple):
    """An upright cylinder round a caster, in view space."""

    right: float
    near: float
    radius: float
    low: float
    high: float


@inline
def _write_outline(
    lens: Lens, shapes: Shapes, item: Record, size: Vector, prism: int, outline: Array
) -> tuple[float, float]:
    """Write a prism's corners in view space, from the caster's foot, and return their mean."""
    size_x, size_y = size[:2] if item.shadow == BOX_SHADOW else (1.0, 1.0)
    heading = np.float64(item.heading) * shapes.turns[item.shadow]
    cosine, sine, right, near = np.cos(heading), np.sin(heading), 0.0, 0.0
    first, end = shapes.corners[prism, 0], shapes.corners[prism, 1]
    for corner in range(end - first):
        x, y = shapes.points[first + corner, 0] * size_x, shapes.points[first + corner, 1] * size_y
        x, y = x * cosine - y * sine, x * sine + y * cosine
        outline[2 * corner] = x * lens.x_axis[0] + y * lens.y_axis[0]
        outline[2 * corner + 1] = x * lens.x_axis[1] + y * lens.y_axis[1]
        right, near = right + outline[2 * corner], near + outline[2 * corner + 1]
    return right / (end - first), near / (end - first)


@inline
def write_rect(lens: Lens, light: Record, is_sun: bool, body: Body, floor: float, rect: Array) -> bool:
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
        shift = scaled((right - light.right, near - light.near, high - light.z), times - 1)
        spread = radius * times
        soft, low = light.softness * max(times, 2.0), floor
    soft += 2 * lens.near_per_pixel
    left = min(right - radius, right + shift[0] - spread)
    rightmost = max(right + radius, right + shift[0] + spread)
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


@inline
def _size_of(item: Record) -> tuple[float, float, float]:
    """Rounded, so that boxes of one size are alike wherever they stand."""
    x, y, z = np.float32(item.x1 - item.x0), np.float32(item.y1 - item.y0), np.float32(item.z1 - item.z0)
    return max(np.float64(x), _THINNEST), max(np.float64(y), _THINNEST), max(np.float64(z), _THINNEST)


@inline
def _key_of(item: Record, prism: int, serial: int, shapes: Shapes) -> np.uint64:
    """A hash of all that makes a prism's volume, but for where it stands and the light."""
    key = mix(mix(mix(NO_KEY, item.shadow), prism), serial)
    for number in (*_size_of(item), item.z0, np.float64(item.heading) * shapes.turns[item.shadow]):
        key = mix_float(key, number)
    return key


@kernel
def silhouettes(
    lens: Lens, lights: Array, items: Array, extents: Array, sizes: Vector, floor: float, looks: Array
) -> None:
    """Write the look of each item whose silhouette may fall in a view, so that no other's image need be loaded.

    `sizes` is the pixels to a cell across and up, and those by which a blurred stamp may outgrow its extent.
    """
    (unit_width, rise, fringe), rect = sizes, scratch(4, np.int64)
    for index, item in enumerate(items):
        looks[index] = NO_LOOK
        for number in range(len(lights) * (item.shadow == SILHOUETTE_SHADOW)):
            if lights[number].shadows:
                radius = (max(-extents[item.look, 0], extents[item.look, 2]) + fringe) / unit_width
                high = item.z0 + (fringe - extents[item.look, 1]) / rise
                body = Body(*foot_of(lens, item), radius + (item.x1 - item.x0) / 2, item.z0, high)
                if write_rect(lens, lights[number], number == SUN, body, floor, rect):
                    looks[index] = item.look


@inline
def foot_of(lens: Lens, item: Record) -> tuple[float, float]:
    x, y = (item.x0 + item.x1) / 2, (item.y0 + item.y1) / 2
    return x * lens.x_axis[0] + y * lens.y_axis[0], x * lens.x_axis[1] + y * lens.y_axis[1]


@kernel
def build(lens: Lens, lights: Array, number: int, casters: Casters, stamps: Array, volumes: Volumes) -> bool:
    """Append the volumes that one light casts into a view, or return False if there is no room for them.

    Under the sun, casters that are alike have the same planes about their feet, and share them.
    """
    light, is_sun, planes, shapes = lights[number], number == SUN, volumes.planes, casters.shapes
    outline, cosines = scratch(2 * MAX_CORNERS, np.float64), scratch(MAX_CORNERS, np.float64)
    known_keys, known_blocks = scratch(_KNOWN, np.uint64), scratch(2 * _KNOWN, np.int64)
    for slot in range(_KNOWN):
        known_keys[slot] = 0
    count, at, w = volumes.used[0], volumes.used[1], 0.0 if is_sun else 1.0
    for index, item in enumerate(casters.items):
        x, y = (item.x0 + item.x1) / 2, (item.y0 + item.y1) / 2
        right, near = foot_of(lens, item)
        source = light.right - right * w, light.near - near * w, light.z
        stamp, is_card, size = stamps[casters.slots[index]], item.shadow == SILHOUETTE_SHADOW, _size_of(item)
        texel = 1 / (casters.unit_width * casters.zooms[index]), 1 / (casters.rise * casters.zooms[index])
        radius, height = shapes.radii[item.shadow], shapes.heights[item.shadow]
        if item.shadow == BOX_SHADOW:
            radius, height = np.sqrt(size[0] ** 2 + size[1] ** 2) / 2, size[2]
        elif is_card:
            radius = max(-stamp.left, stamp.left + stamp.width) * texel[0] + size[0] / 2
            height = -stamp.top * texel[1]
        grounded = item.z0 <= casters.floor
        body = Body(right, near, radius, item.z0, item.z0 + height)
        for prism in range(
            shapes.parts[item.shadow, 0], shapes.parts[item.shadow, 1] * (item.id != light.id)
        ):
            if count == len(volumes.records) or (at + MOST_PLANES) // WIDTH * BLOCK > len(planes):
                return False
            if height <= 0 or not write_rect(lens, light, is_sun, body, casters.floor, volumes.rects[count]):
                break
            volume, key = volumes.records[count], mix(_key_of(item, prism, stamp.serial, shapes), grounded)
            corners = shapes.corners[prism, 1] - shapes.corners[prism, 0]
            slot = int64(key % np.uint64(_KNOWN))
            if not (is_sun and known_keys[slot] == key):
                inside = _write_outline(lens, shapes, item, size, prism, outline)
                builder = Builder(
                    planes, source, w, (*inside, item.z0 + height / 2), lens, np.float64(light.softness)
                )
                first = at + WIDTH * is_card
                if is_card:
                    at = add_card(builder, at, item.z0, min(size[0], size[1]), stamp, texel)
                else:
                    at = add_prism(builder, at, outline, corners, body.low, body.high, grounded, cosines)
                if is_sun and at > first and body.high - casters.floor > REACH * light.z:
                    at = add_plane(builder, at, source, scaled(source, -REACH), False)
                while at % WIDTH:
                    at = write_form(planes, at, (0.0, 0.0, 0.0), 1.0)
                known_keys[slot] = key
                known_blocks[2 * slot] = first // WIDTH
                known_blocks[2 * slot + 1] = at // WIDTH
            volume.first, volume.end = known_blocks[2 * slot], known_blocks[2 * slot + 1]
            volume.light, volume.id, volume.stamp = number, item.id, casters.slots[index]
            volume.right, volume.near, volume.z1, volume.lift = right, near, body.high, 0
            volume.ceiling = body.high - BIAS if source[2] > w * body.high and not is_card else np.inf
            far_x = far_y = np.nan
            if item.shadow == BOX_SHADOW:
                far_x, far_y = item.x1 - x, item.y1 - y
            elif corners == 4 and not (is_card or shapes.turns[item.shadow]):
                far_x = shapes.points[shapes.corners[prism, 0] + 2, 0]
                far_y = shapes.points[shapes.corners[prism, 0] + 2, 1]
            volume.x1, volume.y1 = x + far_x, y + far_y
            volume.lit_x = source[0] * lens.x_axis[0] + source[1] * lens.x_axis[1] > w * far_x - 1e-6
            volume.lit_y = source[0] * lens.y_axis[0] + source[1] * lens.y_axis[1] > w * far_y - 1e-6
            key = mix_float(mix_float(key, x), y)
            volumes.keys[count] = mix(mix(key, item.id), light.id)
            count += volume.end > volume.first
    volumes.used[0], volumes.used[1] = count, at
    return True

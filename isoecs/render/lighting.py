"""How much light each fragment gets.

daylight = ambient * (1 - shadow * dark)
gain     = daylight + the sum, over the lights that reach it, of color * falloff * facing
"""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, int64, unsigned
from isoecs.render.bins import bin_rects
from isoecs.render.blending import (
    GAIN_UNIT,
    Wide,
    added,
    byte_share,
    get,
    halves_of,
    less,
    put,
    scaled,
    to_share,
    wide,
)
from isoecs.render.buffers import Buffers
from isoecs.render.color import clamp
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    add_halves,
    element,
    floats,
    ints,
    load,
    load_bytes,
    maximum,
    scale_halves,
    sqrt,
    store,
    to_bits,
)
from isoecs.render.records import STRIPS, TILE, Bins, Lens, record
from isoecs.render.surface import Bounds, Corner, Surface, normal, plane_row, position

LIGHT = record(
    ("f8", "right", "near", "z"),  # for the sun, the way to it
    ("i8", "id"),
    ("f4", "radius", "red", "green", "blue"),
    ("f4", "linear", "square", "cube"),  # falloff, as a polynomial of 1 - distance / radius
    ("f4", "aim_right", "aim_near", "aim_z", "cone_cosine", "cone_sharpness"),  # 0 sharpness is no spot
    ("f4", "softness"),
    ("?", "shadows"),
    ("i4", "red_blue", "green_alpha"),  # its colour as a gain, and
    ("f4", "per_radius"),  # the inverse of its radius, once it is placed
)
SUN = 0
"""The first light is always the sun, which reaches every tile."""
ONLY_THE_SUN = np.zeros(1, LIGHT)

NO_MASK = -1
CHANNEL = TILE * WIDTH
"""A strip's scratch arrays hold one quantity after another, each this long."""

WORK = 5 * CHANNEL

_NEAR, _Z, _NORMAL = 0, CHANNEL, 2 * CHANNEL
_LOW_SUN = 0.2
_NO_STENCILS = np.zeros(0, np.int64), np.zeros(0, np.uint64)


class Lights(NamedTuple):
    """The lights over each tile, and their stencils.

    A stencil has a word for each of the tile's pieces. Its low byte says which strips have any shadow, and the
    rest where the piece's shadow is: [strip, row] of words, with a byte for each pixel.
    """

    records: Array
    bins: Bins
    stencil_starts: Array
    """For each of the bins' entries, where its stencil begins, or NO_MASK. Empty where none has one."""
    stencils: Array


class Strip(NamedTuple):
    """Some rows of one strip of one piece."""

    piece: int
    """Counted from the tile's first."""
    strip: int
    top: int
    bottom: int


def place(buffers: Buffers, lens: Lens, records: Array) -> tuple[Lights, Array]:
    """Bin the sun, and those of the other lights that may reach a view. Returns their rects too."""
    seen = buffers.get("lights", len(records), LIGHT)
    rects = buffers.get("light rects", len(records), np.int64, 4)
    count = _find(lens, records, seen, rects)
    return Lights(
        seen[:count], bin_rects(buffers, "lights", rects[:count], lens.columns, lens.rows), *_NO_STENCILS
    ), rects


@fixed_kernel
def _find(lens: Lens, records: Array, seen: Array, rects: Array) -> int:
    count = 0
    for number, light in enumerate(records):
        across = light.right / lens.right_per_pixel - lens.left
        down = (light.near - light.z * lens.near_per_z) / lens.near_per_pixel - lens.top
        wide = light.radius / lens.right_per_pixel + 1 if number != SUN else np.inf
        tall = (
            light.radius * math.hypot(1, lens.near_per_z) / lens.near_per_pixel + 1
            if number != SUN
            else np.inf
        )
        left, right = max(across - wide, lens.clip[0]), min(across + wide, lens.clip[2])
        top, bottom = max(down - tall, lens.clip[1]), min(down + tall, lens.clip[3])
        if left < right and top < bottom:
            seen[count] = light
            placed = seen[count]
            red_blue, green_alpha = halves_of(light.red, light.green, light.blue, 0, GAIN_UNIT)
            placed.red_blue, placed.green_alpha, placed.per_radius = red_blue, green_alpha, 1 / light.radius
            rects[count, 0], rects[count, 1], rects[count, 2], rects[count, 3] = left, top, right, bottom
            count += 1
    return count


@inline
def stencil_of(lights: Lights, entry: int, piece: int) -> int:
    start = element(lights.stencil_starts, entry) if len(lights.stencil_starts) else NO_MASK
    return 0 if start == NO_MASK else int64(element(lights.stencils, start + piece))


@inline
def shadow_rows(stencil: int, strip: int) -> tuple[bool, int]:
    """Whether a piece's stencil has any shadow on a strip, and where its row 0 is."""
    return stencil >> strip & 1 != 0, (stencil >> STRIPS) + strip * TILE


@inline
def shadow_share(lights: Lights, rows: int, row: int) -> Lanes:
    return byte_share(load_bytes(lights.stencils, rows + row))


@inline
def reached_strips(light: Record, corner: Corner, bounds: Bounds) -> int:
    """A bit for each strip of a piece that a light may reach."""
    light_near = np.float32(light.near - corner.near)
    across = maximum(absolute(bounds.right - (light.right - corner.right)) - bounds.half_width, 0)
    along = maximum(maximum(bounds.far - light_near, light_near - bounds.near), 0)
    up = maximum(maximum(bounds.low - light.z, light.z - bounds.high), 0)
    return int(to_bits(across * across + along * along + up * up < light.radius * light.radius))


@inline
def write_surface(
    lens: Lens, surface: Surface, texels: Array, strip: Strip, with_normals: bool, work: Array
) -> None:
    """Work out a strip's positions and normals once, for all its lights."""
    for row in range(strip.top, strip.bottom):
        near, z = position(surface, texels, row)
        store(work, _NEAR + row * WIDTH, near)
        store(work, _Z + row * WIDTH, z)
    for row in range(strip.top, strip.bottom * with_normals):
        for axis, lanes in enumerate(normal(lens, surface, texels, row, load(work, _Z + row * WIDTH))):
            store(work, _NORMAL + axis * CHANNEL + row * WIDTH, lanes)


@inline
def _along_normal(work: Array, row: int, right: Lanes, near: Lanes, up: Lanes) -> Lanes:
    at = _NORMAL + row * WIDTH
    return right * load(work, at) + near * load(work, at + CHANNEL) + up * load(work, at + 2 * CHANNEL)


@inline
def in_shadow(ambient: Wide, dark: Lanes, depth: Lanes) -> Wide:
    loss = scale_halves(dark, depth)
    return less(ambient, (loss, loss))


@inline
def write_daylight(
    ambient: Wide,
    shadow: float,
    shading: float,
    lights: Lights,
    stencil: int,
    strip: Strip,
    work: Array,
    gains: Array,
) -> None:
    """Start the gains that multiply a strip's art."""
    sun, depth = lights.records[SUN], to_share(floats(shadow))
    shadowed, rows = shadow_rows(stencil, strip.strip)
    right, near = floats(sun.right), floats(sun.near)
    up, steepness = floats(sun.z), floats(1 / max(sun.z, _LOW_SUN))
    for row in range(strip.top, strip.bottom):
        dark = shadow_share(lights, rows, row) if shadowed else ints(0)
        if shading > 0:
            turned = to_share(clamp((up - _along_normal(work, row, right, near, up)) * steepness) * shading)
            dark = add_halves(dark, scale_halves(~dark, turned))
        put(gains, 0, row, in_shadow(ambient, dark, depth))


@inline
def gain_of(light: Record) -> Wide:
    return ints(light.red_blue), ints(light.green_alpha)


@inline
def share_of_light(
    light: Record, per_radius: Lanes, across: Lanes, along: Lanes, up: Lanes, is_plain: bool
) -> tuple[Lanes, Lanes]:
    """How much of a light reaches some points, given the way to it, and how far it is."""
    distance = sqrt(across * across + 1e-12 + along * along + up * up)
    closeness = maximum(1 - distance * per_radius, 0)
    if is_plain:
        return closeness * closeness, distance
    share = closeness * (light.linear + closeness * (light.square + closeness * light.cube))
    if light.cone_sharpness > 0:
        behind = (across * light.aim_right + along * light.aim_near + up * light.aim_z) / distance
        share *= clamp((0 - behind - light.cone_cosine) * light.cone_sharpness)
    return share, distance


@inline
def _shine(
    light: Record,
    corner: Corner,
    right: Lanes,
    strip: Strip,
    even: bool,
    is_plain: bool,
    shadow: tuple[Lights, bool, int],
    work: Array,
    gains: Array,
) -> None:
    across = (light.right - corner.right) - right
    color = gain_of(light)
    light_near, light_z, (lights, shadowed, rows) = floats(light.near - corner.near), floats(light.z), shadow
    per_radius = floats(light.per_radius)
    for row in range(strip.top, strip.bottom):
        along, up = light_near - load(work, _NEAR + row * WIDTH), light_z - load(work, _Z + row * WIDTH)
        falloff, distance = share_of_light(light, per_radius, across, along, up, is_plain)
        if not even:
            falloff *= clamp(_along_normal(work, row, across, along, up) / distance)
        share = to_share(falloff)
        if not is_plain and shadowed:
            share -= scale_halves(share, shadow_share(lights, rows, row))
        put(gains, 0, row, added(get(gains, 0, row), scaled(color, (share, share))))


@inline
def add_light(
    lights: Lights,
    entry: int,
    corner: Corner,
    right: Lanes,
    even: bool,
    strip: Strip,
    work: Array,
    gains: Array,
) -> None:
    light = lights.records[unsigned(element(lights.bins.entries, entry))]
    shadow = (lights, *shadow_rows(stencil_of(lights, entry, strip.piece), strip.strip))
    # Constant flags compile the usual cases to loops with no branch in them.
    if shadow[1] or light.cone_sharpness > 0 or light.square != 1:
        _shine(light, corner, right, strip, even, False, shadow, work, gains)
    elif even:
        _shine(light, corner, right, strip, True, True, shadow, work, gains)
    else:
        _shine(light, corner, right, strip, False, True, shadow, work, gains)


@inline
def add_glow(surface: Surface, texels: Array, strip: Strip, gains: Array) -> None:
    """Bring emissive pixels toward their painted colour."""
    painted = wide(1, 1, 1, 0, GAIN_UNIT)
    for row in range(strip.top, strip.bottom):
        glow = byte_share(plane_row(surface, texels, surface.emissive, row))
        put(gains, 0, row, added(scaled(get(gains, 0, row), (~glow, ~glow)), scaled(painted, (glow, glow))))

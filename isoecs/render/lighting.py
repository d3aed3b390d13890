"""How much light each fragment gets.

daylight = ambient * (1 - shadow * dark)
gain     = daylight + the sum, over the lights that reach it, of color * falloff * facing
"""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.render.bins import bin_rects
from isoecs.render.buffers import Buffers
from isoecs.render.color import clamp
from isoecs.render.lanes import WIDTH, Lanes, floats, load, maximum, sqrt, store, to_bits, to_floats
from isoecs.render.records import FIGURE, TILE, Bins, Lens, record
from isoecs.render.surface import Corner, Surface, normal, plane_row, position, reach

LIGHT = record(
    ("f8", "right", "near", "z"),  # for the sun, the way to it
    ("i8", "id"),
    ("f4", "radius", "red", "green", "blue"),
    ("f4", "linear", "square", "cube"),  # falloff, as a polynomial of 1 - distance / radius
    ("f4", "aim_right", "aim_near", "aim_z", "cone_cosine", "cone_sharpness"),  # 0 sharpness is no spot
    ("f4", "softness"),
    ("?", "shadows"),
)
SUN = 0
"""The first light is always the sun, which reaches every tile."""

NO_MASK = -1
CHANNEL = TILE * WIDTH
"""A strip's scratch arrays hold one quantity after another, each this long."""

_LOW_SUN = 0.2


class Lights(NamedTuple):
    """The lights over each tile, and their stencils.

    A stencil has a byte for each of the tile's pieces, whose bits say which strips have any shadow, and then,
    for those strips, a byte of shadow for each pixel of each row.
    """

    records: Array
    bins: Bins
    stencil_starts: Array
    """For each of the bins' entries, where its stencil begins, or NO_MASK."""
    stencils: Array


class Strip(NamedTuple):
    """Some rows of one strip of one piece."""

    tile: int
    piece: int
    """Counted from the tile's first."""
    strip: int
    top: int
    bottom: int
    mask: int
    """From the start of any of the tile's stencils to this strip's row 0."""


def place(buffers: Buffers, lens: Lens, records: Array) -> Lights:
    """Bin the sun, and those of the other lights that may reach a view."""
    rects = np.array([lens.clip])
    if len(records) > 1:
        across, down = records["right"], records["near"] - records["z"] * lens.near_per_z
        wide, tall = records["radius"], records["radius"] * math.hypot(1, lens.near_per_z)
        rects = np.column_stack([across - wide, down - tall, across + wide, down + tall])
        rects = rects / ([lens.right_per_pixel, lens.near_per_pixel] * 2) - [
            lens.left,
            lens.top,
            lens.left - 1,
            lens.top - 1,
        ]
        rects[SUN] = lens.clip
        seen = (rects[:, :2] < lens.clip[2:]).all(axis=1) & (rects[:, 2:] > lens.clip[:2]).all(axis=1)
        records, rects = records.compress(seen), np.floor(rects[seen]).astype(np.int64)
    bins = bin_rects(buffers, "lights", rects, lens.columns, lens.rows)
    return Lights(records, bins, np.full(len(bins.entries), NO_MASK), np.zeros(0, np.uint8))


@inline
def _shadow_rows(lights: Lights, entry: int, strip: Strip) -> tuple[bool, int]:
    """Whether a light's stencil has any shadow on a strip, and where its row 0 is."""
    start = lights.stencil_starts[entry]
    return start != NO_MASK and lights.stencils[
        start + strip.piece
    ] >> strip.strip & 1 != 0, start + strip.mask


@inline
def _shadow(lights: Lights, rows: int, row: int) -> Lanes:
    return to_floats(load(lights.stencils, rows + row * WIDTH)) * (1 / 255)


@inline
def _reaches(
    light: Record, corner: Corner, surface: Surface, bounds: tuple[Lanes, Lanes, Lanes, Lanes]
) -> bool:
    far, near, low, high = bounds
    light_near = light.near - corner.near
    across = surface.right - (light.right - corner.right)
    along = maximum(maximum(far - light_near, light_near - near), 0)
    up = maximum(maximum(low - light.z, light.z - high), 0)
    return bool(to_bits(across * across + along * along + up * up < light.radius * light.radius))


@inline
def _write_daylight(
    lens: Lens,
    ambient: tuple[float, float, float],
    shadow: float,
    lights: Lights,
    surface: Surface,
    texels: Array,
    shading: float,
    strip: Strip,
    gain: Array,
) -> None:
    sun = lights.records[SUN]
    shadowed, rows = _shadow_rows(lights, lights.bins.starts[strip.tile], strip)
    for row in range(strip.top, strip.bottom):
        dark = floats(0)
        if shading > 0:
            right, near, up = normal(lens, surface, texels, row, position(surface, texels, row)[1])
            turned = sun.z - (right * sun.right + near * sun.near + up * sun.z)
            dark = clamp(turned * (1 / max(sun.z, _LOW_SUN))) * shading
        if shadowed:
            dark = dark + (1 - dark) * _shadow(lights, rows, row)
        day = 1 - dark * shadow
        store(gain, row * WIDTH, day * ambient[0])
        store(gain, CHANNEL + row * WIDTH, day * ambient[1])
        store(gain, 2 * CHANNEL + row * WIDTH, day * ambient[2])


@inline
def _add_light(
    lens: Lens,
    lights: Lights,
    entry: int,
    corner: Corner,
    surface: Surface,
    texels: Array,
    even: bool,
    strip: Strip,
    gain: Array,
) -> None:
    light = lights.records[lights.bins.entries[entry]]
    shadowed, rows = _shadow_rows(lights, entry, strip)
    across = (light.right - corner.right) - surface.right
    light_near, light_z = floats(light.near - corner.near), floats(light.z)
    per_radius = np.float32(1) / light.radius
    for row in range(strip.top, strip.bottom):
        near, z = position(surface, texels, row)
        along, up = light_near - near, light_z - z
        square = across * across + along * along + up * up + 1e-12
        if not to_bits(square < light.radius * light.radius):
            continue
        distance = sqrt(square)
        closeness = maximum(1 - distance * per_radius, 0)
        share = closeness * (light.linear + closeness * (light.square + closeness * light.cube))
        if not even:
            normal_right, normal_near, normal_up = normal(lens, surface, texels, row, z)
            share *= maximum(across * normal_right + along * normal_near + up * normal_up, 0) / distance
        if light.cone_sharpness:
            behind = (across * light.aim_right + along * light.aim_near + up * light.aim_z) / distance
            share *= clamp((0 - behind - light.cone_cosine) * light.cone_sharpness)
        if shadowed:
            share *= 1 - _shadow(lights, rows, row)
        at = row * WIDTH
        store(gain, at, load(gain, at) + share * light.red)
        store(gain, CHANNEL + at, load(gain, CHANNEL + at) + share * light.green)
        store(gain, 2 * CHANNEL + at, load(gain, 2 * CHANNEL + at) + share * light.blue)


@inline
def is_evenly_lit(lights: Lights, shadow: float, item: Record, stamp: Record, strip: Strip) -> bool:
    """Whether the ambient colour is all that a strip gets, which is the common case and needs no `illuminate`."""
    first, end = lights.bins.starts[strip.tile], lights.bins.starts[strip.tile + 1]
    shaded = shadow > 0 and (item.shading > 0 or _shadow_rows(lights, first, strip)[0])
    return end == first + 1 and not shaded and not stamp.emissive


@inline
def illuminate(
    lens: Lens,
    ambient: tuple[float, float, float],
    shadow: float,
    lights: Lights,
    item: Record,
    corner: Corner,
    surface: Surface,
    texels: Array,
    strip: Strip,
    gain: Array,
) -> None:
    """Write the red, green and blue that multiply a strip's art."""
    shading = item.shading if shadow > 0 else np.float32(0)
    _write_daylight(lens, ambient, shadow, lights, surface, texels, shading, strip, gain)
    first, end = lights.bins.starts[strip.tile] + 1, lights.bins.starts[strip.tile + 1]
    if end > first:
        bounds = reach(surface, texels, strip.top, strip.bottom)
        for entry in range(first, end):
            if _reaches(lights.records[lights.bins.entries[entry]], corner, surface, bounds):
                _add_light(
                    lens, lights, entry, corner, surface, texels, item.flags & FIGURE != 0, strip, gain
                )
    if surface.emissive:
        for row in range(strip.top, strip.bottom):
            glow = to_floats(plane_row(surface, texels, surface.emissive, row) & 255) * (1 / 255)
            for at in range(row * WIDTH, 3 * CHANNEL, CHANNEL):
                store(gain, at, load(gain, at) * (1 - glow) + glow)

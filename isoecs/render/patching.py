"""Painting one piece's patch: its colours, with the decals that land on it."""

from typing import NamedTuple

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.render.color import Channels, blended, by_alpha, channels, clamp, corners, packed, texture_of
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    floats,
    greatest,
    least,
    load,
    lowest_bit,
    maximum,
    minimum,
    store,
    to_bits,
    to_floats,
    truncate,
    where,
)
from isoecs.render.records import ADDITIVE, NORMAL, TILE, Bins, Lens, Scene, record
from isoecs.render.surface import (
    Corner,
    Surface,
    corner_texel,
    is_tinted,
    normal,
    plane_row,
    position,
    surface_of,
)
from isoecs.render.vectors import Vector, dot

DECAL = record(
    ("f8", "right", "near", "z"),
    ("(3,)f4", "across", "down", "through"),  # from view space to -0.5..0.5 over the image and the reach
    ("(3,)f4", "back"),  # the way to the projector
    ("f4", "red", "green", "blue", "alpha"),
    ("f4", "half_near", "half_z"),  # how far it reaches from its middle
    ("f4", "detail"),  # its image's texels to a cell
    ("i4", "image", "stamp", "receivers", "blend"),
    ("i8", "edition"),  # a number that no other decal, and no earlier state of this one, has had
)

FULL_COSINE, GONE_COSINE = 0.7, 0.15
"""A decal is at full strength on a surface turned up to 45 degrees from it, and gone at 81."""

COLORS = TILE * 4 * WIDTH
"""The floats that a strip's colours take."""
_HAIR = 1e-3
_LEAST_SLOPE = 1e-4  # of an image to a row; with less, rounding could misplace its edge by a row


class Decals(NamedTuple):
    """The decals round a view, binned on tiles of their own, which begin at `left` and `top` and outlast a scroll."""

    records: Array
    rects: Array
    bins: Bins
    signatures: Array
    """[row, column]: of its decals."""
    receivers: Array
    """[a decal's `receivers`, material]: whether it lands."""
    left: int
    top: int
    smooth: bool


@inline
def _tinted(texels: Lanes, item: Record) -> Channels:
    red, green, blue, alpha = channels(texels)
    return red * item.red, green * item.green, blue * item.blue, alpha


@inline
def _kept(colors: Array, row: int) -> Channels:
    at = row * 4 * WIDTH
    return (
        load(colors, at),
        load(colors, at + WIDTH),
        load(colors, at + 2 * WIDTH),
        load(colors, at + 3 * WIDTH),
    )


@inline
def _three(values: Array) -> Vector:
    return values[0], values[1], values[2]


@inline
def _apply(
    lens: Lens,
    scene: Scene,
    item: Record,
    decal: Record,
    smooth: bool,
    corner: Corner,
    surface: Surface,
    rows: range,
    colors: Array,
    landed: int,
) -> int:
    """Blend one decal into some rows of a strip. `landed` has a bit for each row that is in `colors`: return it."""
    stamp, tints = scene.stamps[decal.stamp], (decal.red, decal.green, decal.blue)
    texture, blend, opacity = texture_of(stamp, stamp.color), decal.blend, decal.alpha
    across, down, through, back = (
        _three(decal.across),
        _three(decal.down),
        _three(decal.through),
        _three(decal.back),
    )
    right, middle = surface.right - (decal.right - corner.right), (decal.near - corner.near, decal.z)
    for row in rows:
        near, z = position(surface, scene.texels, row)
        point = right, near - middle[0], z - middle[1]
        u, v = dot(point, across) + 0.5, dot(point, down) + 0.5
        within = absolute(dot(point, through)) <= 0.50001
        within &= (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
        if not to_bits(within):
            continue
        cosine = dot(normal(lens, surface, scene.texels, row, z), back)
        strength = (
            where(within, clamp((cosine - GONE_COSINE) * (1 / (FULL_COSINE - GONE_COSINE))), 0) * opacity
        )
        if not to_bits(strength > 0):
            continue
        u, v = u * texture.width, v * texture.height
        if not smooth:
            u, v = to_floats(truncate(u)) + 0.5, to_floats(truncate(v)) + 0.5
        four, weights = corners(scene.texels, texture, u, v)
        weights = by_alpha(four, weights)
        keep = 1 - (weights[0] + weights[1] + weights[2] + weights[3]) * strength
        if landed >> row & 1:
            below = _kept(colors, row)
        else:
            below = _tinted(plane_row(surface, scene.texels, surface.color, row), item)
            landed |= 1 << row
        for channel in range(3):
            paint = blended(four, weights, 8 * channel) * strength * tints[channel]
            if blend == NORMAL:
                paint += below[channel] * keep
            elif blend == ADDITIVE:
                paint = minimum(below[channel] + paint, 255)
            else:
                paint = below[channel] * (keep + paint * (1 / 255))
            store(colors, (row * 4 + channel) * WIDTH, paint)
        store(colors, (row * 4 + 3) * WIDTH, below[3])
    return landed


@inline
def _rows_reached(lens: Lens, scene: Scene, item: Record, decal: Record, corner: Corner) -> tuple[int, int]:
    """The rows of a tile that a decal may land on, at the heights which an item has."""
    stamp = scene.stamps[item.stamp]
    low = max(item.z0, decal.z - decal.half_z)
    high = min(item.z0 + stamp.high if stamp.depth else item.z1, decal.z + decal.half_z)
    if low > high + _HAIR:
        return 0, 0
    top, bottom = -decal.half_near - high * lens.near_per_z, decal.half_near - low * lens.near_per_z
    middle, per_near = decal.near - corner.near, 1 / lens.near_per_pixel
    return int(max((middle + top) * per_near - 1, 0)), int(min((middle + bottom) * per_near + 1, TILE))


@inline
def _rows_on_floor(lens: Lens, decal: Record, corner: Corner, surface: Surface) -> tuple[int, int]:
    """Of a level strip, those that a decal's image may cover: often half of those that its rect does."""
    right, height = surface.right - (decal.right - corner.right), floats(surface.z0 - decal.z)
    near = floats(surface.z0 * lens.near_per_z - (decal.near - corner.near))
    top, bottom = floats(0), floats(TILE)
    for axis in (_three(decal.across), _three(decal.down)):
        per_row = axis[1] * lens.near_per_pixel
        if abs(per_row) > _LEAST_SLOPE:
            middle, half = dot((right, near, height), axis) * (-1 / per_row), 0.5 / abs(per_row) + 1
            top, bottom = maximum(middle - half, top), minimum(middle + half, bottom)
    return int(min(least(top), TILE)), int(max(greatest(bottom), 0) + 1)


@inline
def _copy(scene: Scene, index: int, corner: Corner, strips: range, rows: range, patch: Array) -> None:
    item = scene.items[index]
    stamp, has_tint = scene.stamps[item.stamp], is_tinted(item)
    start, stride = corner_texel(scene, index, corner) + stamp.color, stamp.width
    for row in rows:
        for strip in strips:
            texels = load(scene.texels, start + row * stride + strip * WIDTH)
            store(patch, row * TILE + strip * WIDTH, packed(*_tinted(texels, item)) if has_tint else texels)


@inline
def paint(
    lens: Lens,
    scene: Scene,
    decals: Decals,
    tile: int,
    index: int,
    corner: Corner,
    area: tuple[int, int, int, int],
    even_if_bare: bool,
    patch: Array,
    colors: Array,
) -> bool:
    """Paint all of an item that lies in an area of a tile, hidden or not, if any decal lands there. Say if it did."""
    item, rects, is_begun = scene.items[index], scene.rects, False
    top, bottom = max(rects[index, 1] - corner.top, area[1]), min(rects[index, 3] - corner.top, area[3])
    left, right = max(rects[index, 0] - corner.left, area[0]), min(rects[index, 2] - corner.left, area[2])
    across, down = lens.left + corner.left - decals.left, lens.top + corner.top - decals.top
    strips = range(left // WIDTH, (right + WIDTH - 1) // WIDTH)
    for strip in strips:
        surface, landed = surface_of(lens, scene, index, corner, strip), 0
        for entry in range(decals.bins.starts[tile], decals.bins.starts[tile + 1]):
            number = decals.bins.entries[entry]
            decal, rect = decals.records[number], decals.rects[number]
            if (
                rect[0] - WIDTH < across + strip * WIDTH < rect[2]
                and decals.receivers[decal.receivers, item.material]
            ):
                first, end = _rows_reached(lens, scene, item, decal, corner)
                if item.z0 == item.z1 and not surface.depth:
                    upper, lower = _rows_on_floor(lens, decal, corner, surface)
                    first, end = max(first, upper), min(end, lower)
                rows = range(max(first, rect[1] - down, top), min(end, rect[3] - down, bottom))
                landed = _apply(
                    lens, scene, item, decal, decals.smooth, corner, surface, rows, colors, landed
                )
        if (landed or even_if_bare) and not is_begun:
            _copy(scene, index, corner, strips, range(top, bottom), patch)
            is_begun = True
        while landed:
            row, landed = lowest_bit(landed), landed & landed - 1
            store(patch, row * TILE + strip * WIDTH, packed(*_kept(colors, row)))
    return is_begun or even_if_bare

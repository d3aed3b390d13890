"""Marking the fragments that lie inside any shadow volume, in one stencil for each light."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.bins import bin_rects
from isoecs.render.buffers import Buffers
from isoecs.render.color import blended, clamp, corners
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    element,
    floats,
    greatest,
    ints,
    least,
    load,
    maximum,
    minimum,
    ramp,
    scratch,
    store,
    to_bits,
    to_floats,
    truncate,
    where,
)
from isoecs.render.lighting import NO_MASK, Lights
from isoecs.render.parallel import share, take
from isoecs.render.planes import CONSTANT, FLAT_SCALE, FORMS, NEAR, RIGHT, UPRIGHT_SCALE, Z
from isoecs.render.records import (
    BOTTOM,
    END,
    FIRST,
    GROUP,
    GROUPS,
    STRIPS,
    TAKES_SHADOWS,
    TOP,
    Bins,
    Fragments,
    Lens,
    Scene,
)
from isoecs.render.surface import Corner, Surface, corner_of, position, reach, surface_of
from isoecs.render.volumes import MOST_PLANES, Volumes

_FLUSH = 1e-6
_RUN = 2  # tiles to a ticket


class _Receiver(NamedTuple):
    """Bounds on where a piece's fragments are."""

    flat: bool
    strips: Array
    """For each strip, the least and greatest near, then the least and greatest z."""
    middle: tuple[float, float, float]
    half: tuple[float, float, float]


def mark(
    buffers: Buffers,
    threads: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    lights: Lights,
    volumes: Volumes,
) -> Lights:
    """`lights`, with a stencil on each tile for each light that casts shadows."""
    tiles = fragments.tiles
    sizes = np.repeat(tiles[:, END] - tiles[:, FIRST] + tiles[:, GROUPS] * WIDTH, np.diff(lights.bins.starts))
    sizes *= (casts := lights.records["shadows"][lights.bins.entries])
    ends = sizes.cumsum()
    stencils = buffers.get("stencils", int(ends[-1]), np.uint8)
    lights = lights._replace(stencil_starts=np.where(casts, ends - sizes, NO_MASK), stencils=stencils)
    bins = bin_rects(buffers, "volumes", volumes.rects[: volumes.used[0]], lens.columns, lens.rows)
    share(threads, _mark, lens, scene, fragments, lights, volumes, bins)
    return lights


@inline
def _receiver(
    lens: Lens, scene: Scene, fragments: Fragments, piece: int, corner: Corner, strips: Array
) -> _Receiver:
    index = fragments.pieces[piece].item
    first, end = STRIPS, 0
    all_far, all_near, all_low, all_high = (
        np.float32(np.inf),
        np.float32(-np.inf),
        np.float32(np.inf),
        np.float32(-np.inf),
    )
    for strip in range(STRIPS):
        top, bottom = fragments.spans[piece, TOP, strip], fragments.spans[piece, BOTTOM, strip]
        if top < bottom:
            far, near, low, high = reach(
                surface_of(lens, scene, index, corner, strip), scene.texels, top, bottom
            )
            bounds = least(far), greatest(near), least(low), greatest(high)
            all_far, all_near = min(all_far, bounds[0]), max(all_near, bounds[1])
            all_low, all_high = min(all_low, bounds[2]), max(all_high, bounds[3])
            first, end = min(first, strip), strip + 1
        else:
            bounds = np.float32(0), np.float32(0), np.float32(0), np.float32(0)
        for kind in range(4):
            strips[kind * STRIPS + strip] = bounds[kind]
    width = WIDTH * lens.right_per_pixel / 2
    middle = (first + end) * width, (all_far + all_near) / 2, (all_low + all_high) / 2
    half = (end - first) * width, (all_near - all_far) / 2, (all_high - all_low) / 2
    return _Receiver(all_low == all_high, strips, middle, half)


@inline
def _may_touch(planes: Array, volume: Record, corner: Corner, receiver: _Receiver) -> bool:
    """Test a piece's bounds against a volume's first eight planes at once."""
    stride = planes.shape[1]
    a, b = load(planes, RIGHT * stride + volume.first), load(planes, NEAR * stride + volume.first)
    c, d = load(planes, Z * stride + volume.first), load(planes, CONSTANT * stride + volume.first)
    middle, half = receiver.middle, receiver.half
    d += (
        a * (middle[0] + corner.right - volume.right)
        + b * (middle[1] + corner.near - volume.near)
        + c * middle[2]
    )
    d += absolute(a) * half[0] + absolute(b) * half[1] + absolute(c) * half[2]
    scale = load(planes, (FLAT_SCALE if receiver.flat else UPRIGHT_SCALE) * stride + volume.first)
    return not to_bits(d * scale < -1)


@inline
def _form(
    planes: Array, plane: int, volume: Record, corner: Corner, scale: np.float32
) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    """A plane's coefficients, for positions measured from the tile's corner."""
    stride = planes.shape[1]
    a, b = element(planes, RIGHT * stride + plane), element(planes, NEAR * stride + plane)
    d = (
        element(planes, CONSTANT * stride + plane)
        + a * (corner.right - volume.right)
        + b * (corner.near - volume.near)
    )
    return a * scale, b * scale, element(planes, Z * stride + plane) * scale, np.float32(d * scale)


@inline
def _clip(
    lens: Lens,
    planes: Array,
    volume: Record,
    corner: Corner,
    receiver: _Receiver,
    top: Lanes,
    bottom: Lanes,
    cutting: Array,
) -> tuple[Lanes, Lanes, int]:
    """Narrow each strip's rows to those that a volume may cover, and list the planes that cut the piece."""
    count, per_z = 0, np.float32(lens.near_per_z)
    held = 2 * STRIPS if receiver.flat else 0
    low, high = load(receiver.strips, held), load(receiver.strips, held + STRIPS)
    right, half_strip = (
        (ramp() + 0.5) * (WIDTH * lens.right_per_pixel),
        np.float32(WIDTH * lens.right_per_pixel / 2),
    )
    scales = (FLAT_SCALE if receiver.flat else UPRIGHT_SCALE) * planes.shape[1]
    for plane in range(volume.first, volume.first + volume.count):
        a, b, c, d = _form(planes, plane, volume, corner, element(planes, scales + plane))
        # Down a strip a floor keeps its z and a wall its near, so the plane is a function of that and the row.
        per_held, per_row = (c + b * per_z, b) if receiver.flat else (b + c / per_z, -c / per_z)
        per_row *= np.float32(lens.near_per_pixel)
        base = right * a + (d + 1 + per_row / 2)
        most = base + abs(a) * half_strip + maximum(low * per_held, high * per_held)
        fewest = base - abs(a) * half_strip + minimum(low * per_held, high * per_held)
        if not to_bits((top < bottom) & (fewest + minimum(top * per_row, bottom * per_row) < 1)):
            continue
        if per_row > 0:
            top = maximum(top, most * (-1 / per_row))
        elif per_row < 0:
            bottom = minimum(bottom, most * (-1 / per_row) + 1)
        else:
            bottom = where(most > 0, bottom, 0)
        if not to_bits(top < bottom):
            break
        cutting[4 * count], cutting[4 * count + 1], cutting[4 * count + 2], cutting[4 * count + 3] = (
            a,
            b,
            c,
            d + 1,
        )
        count += 1
    return top, bottom, count


@inline
def _silhouette(
    scene: Scene, planes: Array, volume: Record, corner: Corner, right: Lanes, near: Lanes, z: Lanes
) -> Lanes:
    first, one = volume.first - FORMS, np.float32(1)
    a, b, c, d = _form(planes, first + 2, volume, corner, one)
    per_w = 1 / (right * a + near * b + z * c + d)
    a, b, c, d = _form(planes, first, volume, corner, one)
    u = (right * a + near * b + z * c + d) * per_w
    a, b, c, d = _form(planes, first + 1, volume, corner, one)
    stamp = scene.stamps[volume.stamp]
    four, weights = corners(scene.texels, stamp, stamp.color, u, (right * a + near * b + z * c + d) * per_w)
    return blended(four, weights, 24) * (1 / 255)


@inline
def _spared(item: Record, volume: Record, surface: Surface) -> tuple[Lanes, bool]:
    """Which of a box's upright faces, and whether its top, only continue the caster's and so are its own.

    Otherwise each block of a long wall would throw a tooth of shadow on the next.
    """
    level = abs(item.z1 - volume.z1) < _FLUSH and not surface.depth
    on_x = abs(item.x1 - volume.x1) < _FLUSH and (level or volume.lit_x)
    on_y = abs(item.y1 - volume.y1) < _FLUSH and (level or volume.lit_y)
    return (surface.on_x_face & on_x | ~surface.on_x_face & on_y) & (not surface.depth), level


@kernel
def _mark(
    tickets: Array,
    worker: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    lights: Lights,
    volumes: Volumes,
    bins: Bins,
) -> None:
    strips, cutting = scratch(4 * STRIPS, np.float32), scratch(4 * MOST_PLANES, np.float32)
    rows = scratch(2 * STRIPS, np.int32)
    stencils, spans, tiles = lights.stencils, fragments.spans, lens.columns * lens.rows
    while True:
        run = take(tickets) * _RUN
        if run >= tiles:
            return
        for tile in range(run, min(run + _RUN, tiles)):
            corner = corner_of(lens, tile)
            first, end = fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
            first_light, end_light = lights.bins.starts[tile], lights.bins.starts[tile + 1]
            for entry in range(first_light, end_light):
                for piece in range((end - first) * (lights.stencil_starts[entry] != NO_MASK)):
                    stencils[lights.stencil_starts[entry] + piece] = 0
            for piece in range(first, end if bins.starts[tile] < bins.starts[tile + 1] else first):
                index = fragments.pieces[piece].item
                item = scene.items[index]
                if not item.flags & TAKES_SHADOWS:
                    continue
                receiver = _receiver(lens, scene, fragments, piece, corner, strips)
                entry = first_light
                for number in bins.entries[bins.starts[tile] : bins.starts[tile + 1]]:
                    volume = volumes.records[number]
                    if not _may_touch(volumes.planes, volume, corner, receiver) or volume.id == item.id:
                        continue
                    while entry < end_light and lights.bins.entries[entry] < volume.light:
                        entry += 1
                    if entry == end_light or lights.bins.entries[entry] != volume.light:
                        continue
                    top = to_floats(load(spans, (piece * 3 + TOP) * STRIPS))
                    bottom = to_floats(load(spans, (piece * 3 + BOTTOM) * STRIPS))
                    top, bottom, count = _clip(
                        lens, volumes.planes, volume, corner, receiver, top, bottom, cutting
                    )
                    touched = to_bits(top < bottom)
                    store(rows, 0, truncate(top))
                    store(rows, STRIPS, truncate(bottom))
                    start = lights.stencil_starts[entry]
                    for strip in range(STRIPS if touched else 0):
                        if not touched >> strip & 1:
                            continue
                        mask = start + end - first + spans[piece, GROUP, strip] * WIDTH
                        if not stencils[start + piece - first] >> strip & 1:
                            stencils[start + piece - first] |= 1 << strip
                            for row in range(spans[piece, TOP, strip], spans[piece, BOTTOM, strip]):
                                store(stencils, mask + row * WIDTH, ints(0))
                        surface = surface_of(lens, scene, index, corner, strip)
                        spared_sides, spared_top = _spared(item, volume, surface)
                        spares = spared_top or to_bits(spared_sides) != 0
                        for row in range(rows[strip], rows[STRIPS + strip]):
                            near, z = position(surface, scene.texels, row)
                            shadow = floats(1)
                            for at in range(0, 4 * count, 4):
                                value = surface.right * element(cutting, at) + element(cutting, at + 3)
                                shadow = minimum(
                                    shadow,
                                    value + near * element(cutting, at + 1) + z * element(cutting, at + 2),
                                )
                            if spares:
                                on_top = z >= surface.z1
                                shadow = where(on_top & spared_top | ~on_top & spared_sides, 0, shadow)
                            if volume.stamp and to_bits(shadow > 0):
                                shadow = clamp(shadow) * _silhouette(
                                    scene, volumes.planes, volume, corner, surface.right, near, z
                                )
                            marked = truncate(maximum(shadow, 0) * 255 + 0.5)
                            store(
                                stencils,
                                mask + row * WIDTH,
                                maximum(load(stencils, mask + row * WIDTH), marked),
                            )

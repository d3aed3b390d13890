"""Marking the fragments that lie inside any shadow volume, in one stencil for each light."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, int64
from isoecs.render.buffers import first_free, use_up_to
from isoecs.render.color import blended, corners
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    bits_as_floats,
    element,
    floats,
    greatest,
    least,
    load,
    lowest_bit,
    maximum,
    minimum,
    scratch,
    store,
    store_bytes,
    to_bits,
    truncate,
    where,
)
from isoecs.render.lighting import CHANNEL, NO_MASK, Lights
from isoecs.render.native import Arguments, defer
from isoecs.render.planes import BLOCK, CONSTANT, FLAT_SCALE, NEAR, RIGHT, UPRIGHT_SCALE, Z
from isoecs.render.records import (
    DEEP,
    END,
    FIRST,
    STRIPS,
    TAKES_SHADOWS,
    TILE,
    Bins,
    Fragments,
    Lens,
    Room,
    Scene,
)
from isoecs.render.surface import Bounds, Corner, bounds_of, corner_of, normal, position, rows_of, surface_of
from isoecs.render.volumes import MOST_PLANES, Volumes

_FLUSH = 1e-5
SHADOW_WORDS = (TILE + 1) * STRIPS
"""What one light's shadow on one piece takes."""
_PASS = 4  # planes that are tested together
_SIEVE = 63  # volumes that are sifted together
_FAR = 1e30
# A piece's working sheet. Its parts are staggered, to keep them out of each other's cache sets.
_NEAR, _Z, _DARK, _RIGHT = (n * (STRIPS * CHANNEL + 336) for n in range(4))
_SHEET = _RIGHT + STRIPS * WIDTH


class _Box(NamedTuple):
    """Round all of a piece's fragments."""

    middle: tuple[np.float32, np.float32, np.float32]
    half: tuple[np.float32, np.float32, np.float32]
    flat: bool


def job(
    lens: Lens, scene: Scene, fragments: Fragments, lights: Lights, volumes: Volumes, bins: Bins, room: Room
) -> Job:
    """Give a tile a stencil for each light that casts shadows."""
    return _bind, (lens, scene, fragments, lights, volumes, bins, room)


@inline
def _box_round(bounds: Bounds, item: Record) -> _Box:
    used, half = bounds.top < bounds.bottom, np.float32(0.5)
    left, right = least(where(used, bounds.right, _FAR)), greatest(where(used, bounds.right, -_FAR))
    far, near = least(where(used, bounds.far, _FAR)), greatest(where(used, bounds.near, -_FAR))
    low, high = least(where(used, bounds.low, _FAR)), greatest(where(used, bounds.high, -_FAR))
    middle = (left + right) * half, (far + near) * half, (low + high) * half
    return _Box(
        middle,
        ((right - left) * half + bounds.half_width, (near - far) * half, (high - low) * half),
        item.z0 == item.z1 and not item.flags & DEEP,
    )


@inline
def _block(planes: Array, block: int, volume: Record, corner: Corner) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Eight planes' coefficients, for positions measured from the tile's corner."""
    a, b = load(planes, block * BLOCK + RIGHT), load(planes, block * BLOCK + NEAR)
    d = (
        load(planes, block * BLOCK + CONSTANT)
        + a * (corner.right - volume.right)
        + b * (corner.near - volume.near)
    )
    return a, b, load(planes, block * BLOCK + Z), d


@inline
def _over(planes: Array, block: int, volume: Record, corner: Corner, box: _Box) -> tuple[Lanes, Lanes, Lanes]:
    """Eight planes' distances at a box's middle, how far they stray from that within it, and their scales."""
    a, b, c, d = _block(planes, block, volume, corner)
    middle = d + a * box.middle[0] + b * box.middle[1] + c * box.middle[2]
    spread = absolute(a) * box.half[0] + absolute(b) * box.half[1] + absolute(c) * box.half[2]
    return middle, spread, load(planes, block * BLOCK + (FLAT_SCALE if box.flat else UPRIGHT_SCALE))


@inline
def _sift(
    volumes: Volumes, entries: Array, first: int, end: int, item: Record, corner: Corner, box: _Box
) -> int:
    """A bit for each of a few volumes that may touch a piece, found with no branch to mispredict."""
    found, lowest = 0, box.middle[2] - box.half[2]
    for entry in range(first, end):
        volume = volumes.records[np.uint32(element(entries, entry))]
        middle, spread, scale = _over(volumes.planes, volume.first, volume, corner, box)
        touches = (
            (to_bits((middle + spread) * scale < -1) == 0)
            & ((volume.id != item.id) | (volume.lift > 0))
            & (lowest < volume.ceiling)
        )
        found |= int64(touches) << entry - first
    return found


@inline
def _cutting_planes(
    planes: Array, volume: Record, corner: Corner, box: _Box, spare: Array, cutting: Array
) -> int:
    """List the planes of a volume that a piece is not wholly inside, and count them."""
    count = 0
    for block in range(volume.first, volume.end):
        (a, b, c, d), (middle, spread, scale) = (
            _block(planes, block, volume, corner),
            _over(planes, block, volume, corner, box),
        )
        for n, coefficient in enumerate((a * scale, b * scale, c * scale, d * scale + 1)):
            store(spare, n * WIDTH, coefficient)
        lanes = to_bits(middle < spread)
        while lanes:
            for n in range(4):
                cutting[np.uint64(4 * count + n)] = element(spare, n * WIDTH + lowest_bit(lanes))
            lanes &= lanes - 1
            count += 1
    for n in range(4 * _PASS):  # planes that everything is inside, to fill the last pass
        cutting[np.uint64(4 * count + n)] = n % 4 == 3
    return count


@inline
def _plane(cutting: Array, n: int) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    return (
        element(cutting, 4 * n),
        element(cutting, 4 * n + 1),
        element(cutting, 4 * n + 2),
        element(cutting, 4 * n + 3),
    )


@inline
def _narrow(
    lens: Lens, bounds: Bounds, flat: bool, ceiling: np.float32, on_top: bool, cutting: Array, count: int
) -> tuple[Lanes, Lanes]:
    """The rows of each strip that may be inside some planes."""
    top, bottom, per_z, step = (
        bounds.top,
        bounds.bottom,
        np.float32(lens.near_per_z),
        np.float32(lens.near_per_pixel),
    )
    low, high = (
        (bounds.low, bounds.high) if flat else (bounds.far if on_top else bounds.far_below_top, bounds.near)
    )
    if not flat:
        top = maximum((low - ceiling * per_z) * (np.float32(1) / step) - 0.5, top)
    per_near = np.float32(1) / per_z
    for n in range(count):
        a, b, c, d = _plane(cutting, n)
        # Down a strip a floor keeps its z and a wall its near, so the plane is a function of that and the row.
        per_held, per_row = (c + b * per_z, b * step) if flat else (b + c * per_near, -c * per_near * step)
        most = bounds.right * a + (d + abs(a) * bounds.half_width + per_row * np.float32(0.5))
        most += maximum(low * per_held, high * per_held)
        crossing, rises = most * (np.float32(-1) / per_row), floats(per_row) > 0
        top = where(rises, maximum(crossing, top), top)
        bottom = where(
            floats(per_row) < 0, minimum(crossing + 1, bottom), where(rises | (most > 0), bottom, 0)
        )
    return top, bottom


@inline
def _form(forms: Array, lane: int, right: Lanes, near: Lanes, z: Lanes) -> Lanes:
    return (
        right * forms[lane]
        + near * forms[WIDTH + lane]
        + z * forms[2 * WIDTH + lane]
        + forms[3 * WIDTH + lane]
    )


@inline
def _stopped(scene: Scene, forms: Array, volume: Record, right: Lanes, near: Lanes, z: Lanes) -> Lanes:
    """The share of the light that a caster's silhouette, or depth map, stops on its way to some points."""
    stamp, is_mesh = scene.stamps[volume.stamp], volume.lift > 0
    per_w = 1 / _form(forms, 2, right, near, z)
    u, v = _form(forms, 0, right, near, z) * per_w, _form(forms, 1, right, near, z) * per_w
    four, weights = corners(scene.texels, stamp, stamp.depth if is_mesh else stamp.color, u, v)
    if not is_mesh:
        return blended(four, weights, 24) * (1 / 255)
    depth, stopped = _form(forms, 3, right, near, z) * per_w, floats(0)
    for texel in range(4):
        stopped += where(bits_as_floats(four[texel]) < depth, weights[texel], 0)
    return stopped


@inline
def _store_block(planes: Array, block: int, volume: Record, corner: Corner, forms: Array) -> None:
    for n, coefficient in enumerate(_block(planes, block, volume, corner)):
        store(forms, n * WIDTH, coefficient)


@inline
def shadow_on_points(
    scene: Scene,
    volumes: Volumes,
    index: int,
    corner: Corner,
    right: Lanes,
    near: Lanes,
    z: Lanes,
    forms: Array,
) -> Lanes:
    """How far any eight points are in one volume's shadow. Below 0 is none."""
    volume = volumes.records[index]
    shadow = where(z < volume.ceiling, 1, 0)
    for block in range(volume.first, volume.end):
        _store_block(volumes.planes, block, volume, corner, forms)
        for lane in range(WIDTH):
            scale = element(volumes.planes, block * BLOCK + FLAT_SCALE + lane)
            shadow = minimum(shadow, _form(forms, lane, right, near, z) * scale + 1)
    if volume.stamp and to_bits(shadow > 0):
        _store_block(volumes.planes, volume.first - 1, volume, corner, forms)
        shadow = maximum(shadow, 0) * _stopped(scene, forms, volume, right, near, z)
    return shadow


@inline
def _spared(item: Record, volume: Record) -> tuple[bool, bool, np.float32]:
    """Whether a box's x face and y face only continue the caster's, and the height from which all of it is spared.

    They count as the caster's own. Otherwise each block of a long wall would throw a tooth of shadow on the next.
    """
    if item.flags & DEEP:
        return False, False, np.float32(volume.ceiling)
    level = abs(item.z1 - volume.z1) < _FLUSH
    on_x, on_y = abs(item.x1 - volume.x1) < _FLUSH, abs(item.y1 - volume.y1) < _FLUSH
    ceiling = np.float32(min(volume.ceiling, item.z1) if level else volume.ceiling)
    return on_x & (level | volume.lit_x), on_y & (level | volume.lit_y), ceiling


@inline
def _open_strip(
    lens: Lens, scene: Scene, fragments: Fragments, piece: int, corner: Corner, strip: int, sheet: Array
) -> None:
    """Write a strip's positions on the sheet, with no shadow yet."""
    surface = surface_of(lens, scene, fragments.pieces[piece].item, corner, strip)
    store(sheet, _RIGHT + strip * WIDTH, surface.right)
    for row in range(*rows_of(fragments, piece, strip)):
        near, z = position(surface, scene.texels, row)
        at = strip * CHANNEL + row * WIDTH
        store(sheet, _NEAR + at, near)
        store(sheet, _Z + at, z)
        store(sheet, _DARK + at, floats(0))


@inline
def _inside(
    cutting: Array, first: int, count: int, right: Lanes, near: Lanes, z: Lanes, shadow: Lanes
) -> Lanes:
    for n in range(first, first + count):
        a, b, c, d = _plane(cutting, n)
        shadow = minimum(shadow, (right * a + d) + near * b + z * c)
    return shadow


@inline
def _darken_by(
    count: int, cutting: Array, right: Lanes, ceiling: np.float32, rows: range, sheet: Array
) -> None:
    """With a constant `count`, this compiles to a loop that keeps its planes in registers."""
    for at in rows:
        z = load(sheet, _Z + at)
        shadow = _inside(cutting, 0, count, right, load(sheet, _NEAR + at), z, where(z < ceiling, 1, 0))
        # The + 0 keeps LLVM from making a masked store, which some processors take ten times as long over.
        store(sheet, _DARK + at, maximum(shadow, load(sheet, _DARK + at)) + 0)


@inline
def _darken(
    lens: Lens,
    scene: Scene,
    index: int,
    corner: Corner,
    volume: Record,
    cutting: Array,
    count: int,
    forms: Array,
    strip: int,
    top: int,
    bottom: int,
    sheet: Array,
) -> None:
    """Add one volume's shadow to some rows of an open strip."""
    item = scene.items[index]
    right, (on_x, on_y, ceiling) = load(sheet, _RIGHT + strip * WIDTH), _spared(item, volume)
    rows = range(strip * CHANNEL + top * WIDTH, strip * CHANNEL + bottom * WIDTH, WIDTH)
    if not (volume.stamp or on_x or on_y) and count <= 6:  # by far the most common
        if count <= 2:
            _darken_by(2, cutting, right, ceiling, rows, sheet)
        elif count <= 4:
            _darken_by(4, cutting, right, ceiling, rows, sheet)
        else:
            _darken_by(6, cutting, right, ceiling, rows, sheet)
        return
    surface = surface_of(lens, scene, index, corner, strip)
    sides = where(surface.on_x_face, not on_x, not on_y)
    for at in rows:
        near, z, dark = load(sheet, _NEAR + at), load(sheet, _Z + at), load(sheet, _DARK + at)
        shadow = where(z < ceiling, where(z < item.z1, sides, 1), 0)
        for first in range(0, count, _PASS):
            shadow = _inside(cutting, first, _PASS, right, near, z, shadow)
        if volume.stamp and to_bits(shadow > dark):
            across = right
            if volume.id == item.id:
                lift = normal(lens, surface, scene.texels, (at - strip * CHANNEL) // WIDTH, z)
                across, near, z = (
                    right + lift[0] * volume.lift,
                    near + lift[1] * volume.lift,
                    z + lift[2] * volume.lift,
                )
            shadow = maximum(shadow, 0) * _stopped(scene, forms, volume, across, near, z)
        store(sheet, _DARK + at, maximum(shadow, dark) + 0)


@inline
def _close_strips(
    fragments: Fragments, piece: int, strips: int, sheet: Array, stencils: Array, start: int
) -> None:
    """Move the open strips' shadow from the sheet to a stencil."""
    while strips:
        strip = lowest_bit(strips)
        strips &= strips - 1
        for row in range(*rows_of(fragments, piece, strip)):
            dark = load(sheet, _DARK + strip * CHANNEL + row * WIDTH)
            store_bytes(stencils, start + strip * TILE + row, truncate(dark * 255 + 0.5))


@inline
def _mark(
    tile: int,
    worker: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    lights: Lights,
    volumes: Volumes,
    bins: Bins,
    room: Room,
) -> int:
    sheet, cutting = scratch(_SHEET, np.float32), scratch(4 * (MOST_PLANES + _PASS), np.float32)
    spare, rows = scratch(4 * WIDTH, np.float32), scratch(2 * STRIPS, np.int32)
    corner, first, last = corner_of(lens, tile), fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
    free, limit = first_free(room, worker), (worker + 1) * room.size - SHADOW_WORDS
    entries, has_volumes = (
        range(lights.bins.starts[tile], lights.bins.starts[tile + 1]),
        bins.starts[tile] < bins.starts[tile + 1],
    )
    for entry in entries:
        casts = has_volumes and lights.records[lights.bins.entries[entry]].shadows
        lights.stencil_starts[entry] = free if casts else NO_MASK
        free += casts * (last - first)
    for piece in range(first, last * has_volumes):
        index = fragments.pieces[piece].item
        item, bounds = scene.items[index], bounds_of(lens, scene, fragments, piece, corner)
        box = _box_round(bounds, item)
        # Both bins are in the lights' order, so one walk through the volumes serves all the lights.
        cursor, end = bins.starts[tile], bins.starts[tile + 1] if item.flags & TAKES_SHADOWS else 0
        sifted, found = cursor - _SIEVE, 0
        for entry in entries:
            if lights.stencil_starts[entry] == NO_MASK:
                continue
            if free > limit:
                return SHORT
            light, opened = lights.bins.entries[entry], 0
            while found or sifted + _SIEVE < end:
                if not found:
                    sifted += _SIEVE
                    found = _sift(volumes, bins.entries, sifted, min(sifted + _SIEVE, end), item, corner, box)
                    continue
                volume = volumes.records[element(bins.entries, sifted + lowest_bit(found))]
                if volume.light > light:
                    break
                found &= found - 1
                if volume.light < light:
                    continue
                count, ceiling = (
                    _cutting_planes(volumes.planes, volume, corner, box, spare, cutting),
                    _spared(item, volume)[2],
                )
                top, bottom = _narrow(
                    lens, bounds, box.flat, ceiling, bool(ceiling > np.float32(item.z1)), cutting, count
                )
                strips = to_bits(top < bottom)
                store(rows, 0, truncate(minimum(top, bounds.bottom)))
                store(rows, STRIPS, truncate(maximum(bottom, 0)))
                if volume.stamp:
                    _store_block(volumes.planes, volume.first - 1, volume, corner, spare)
                while strips:
                    strip = lowest_bit(strips)
                    strips &= strips - 1
                    if not opened >> strip & 1:
                        _open_strip(lens, scene, fragments, piece, corner, strip, sheet)
                        opened |= 1 << strip
                    _darken(
                        lens,
                        scene,
                        index,
                        corner,
                        volume,
                        cutting,
                        count,
                        spare,
                        strip,
                        element(rows, strip),
                        element(rows, STRIPS + strip),
                        sheet,
                    )
            _close_strips(fragments, piece, opened, sheet, lights.stencils, free)
            lights.stencils[lights.stencil_starts[entry] + piece - first] = (
                free << STRIPS | opened if opened else 0
            )
            free += SHADOW_WORDS if opened else 0
    use_up_to(room, worker, free)
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _mark, arguments)

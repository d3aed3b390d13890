"""Marking the fragments that lie inside any shadow volume, in one stencil for each light."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, int64, unsigned
from isoecs.render.buffers import first_free, use_up_to
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    element,
    floats,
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
from isoecs.render.sifting import PASS, SIEVE, Box, box_round, cutting_planes, narrow, plane_of, sift
from isoecs.render.stopping import stopped, store_block
from isoecs.render.surface import Bounds, Corner, bounds_of, corner_of, normal, position, rows_of, surface_of
from isoecs.render.volumes import MOST_PLANES, Volumes

SHADOW_WORDS = (TILE + 1) * STRIPS
"""What one light's shadow on one piece takes."""

_FLUSH = 1e-5
# A piece's working sheet. Its parts are staggered, to keep them out of each other's cache sets.
_NEAR, _Z, _DARK, _RIGHT = (n * (STRIPS * CHANNEL + 336) for n in range(4))
_SHEET = _RIGHT + STRIPS * WIDTH


class _Work(NamedTuple):
    sheet: Array
    cutting: Array
    """The planes of the volume in hand that cut the piece."""
    forms: Array
    rows: Array
    """The first row of each strip that the volume may darken, and then one past the last of each."""


class _Receiver(NamedTuple):
    """A piece, and where its fragments may be."""

    piece: int
    item: int
    corner: Corner
    bounds: Bounds
    box: Box


def job(
    lens: Lens, scene: Scene, fragments: Fragments, lights: Lights, volumes: Volumes, bins: Bins, room: Room
) -> Job:
    """Give a tile a stencil for each light that casts shadows."""
    return _bind, (lens, scene, fragments, lights, volumes, bins, room)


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
def _open_strips(
    lens: Lens, scene: Scene, fragments: Fragments, receiver: _Receiver, strips: int, sheet: Array
) -> None:
    """Write some strips' positions on the sheet, with no shadow yet."""
    while strips:
        strip, strips = lowest_bit(strips), strips & strips - 1
        surface = surface_of(lens, scene, receiver.item, receiver.corner, strip)
        store(sheet, _RIGHT + strip * WIDTH, surface.right)
        for row in range(*rows_of(fragments, receiver.piece, strip)):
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
        a, b, c, d = plane_of(cutting, n)
        shadow = minimum(shadow, (right * a + d) + near * b + z * c)
    return shadow


@inline
def _places_in(rows: Array, strip: int) -> range:
    start = strip * CHANNEL
    return range(start + element(rows, strip) * WIDTH, start + element(rows, STRIPS + strip) * WIDTH, WIDTH)


@inline
def _darken_plainly(count: int, strips: int, ceiling: np.float32, work: _Work) -> None:
    """With a constant `count`, this compiles to a loop that keeps its planes in registers."""
    sheet = work.sheet
    while strips:
        strip, strips = lowest_bit(strips), strips & strips - 1
        right = load(sheet, _RIGHT + strip * WIDTH)
        for at in _places_in(work.rows, strip):
            z = load(sheet, _Z + at)
            shadow = _inside(
                work.cutting, 0, count, right, load(sheet, _NEAR + at), z, where(z < ceiling, 1, 0)
            )
            # The + 0 keeps LLVM from making a masked store, which some processors take ten times as long over.
            store(sheet, _DARK + at, maximum(shadow, load(sheet, _DARK + at)) + 0)


@inline
def _darken(
    lens: Lens, scene: Scene, receiver: _Receiver, volume: Record, count: int, strip: int, work: _Work
) -> None:
    """The whole rule, with any number of planes, spared faces and a texture."""
    item, sheet = scene.items[receiver.item], work.sheet
    on_x, on_y, ceiling = _spared(item, volume)
    surface = surface_of(lens, scene, receiver.item, receiver.corner, strip)
    sides = where(surface.on_x_face, not on_x, not on_y)
    for at in _places_in(work.rows, strip):
        right, near = surface.right, load(sheet, _NEAR + at)
        z, dark = load(sheet, _Z + at), load(sheet, _DARK + at)
        shadow = where(z < ceiling, where(z < item.z1, sides, 1), 0)
        for first in range(0, count, PASS):
            shadow = _inside(work.cutting, first, PASS, right, near, z, shadow)
        if volume.stamp and to_bits(shadow > dark):
            if volume.id == item.id:
                way, lift = normal(lens, surface, scene.texels, at % CHANNEL // WIDTH, z), volume.lift
                right, near, z = right + way[0] * lift, near + way[1] * lift, z + way[2] * lift
            shadow = maximum(shadow, 0) * stopped(scene, work.forms, volume, right, near, z)
        store(sheet, _DARK + at, maximum(shadow, dark) + 0)


@inline
def _cast(
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    receiver: _Receiver,
    planes: Array,
    volume: Record,
    opened: int,
    work: _Work,
) -> int:
    """Add one volume's shadow to the sheet, on which some strips are open, and return those that then are."""
    item, (_, _, corner, bounds, box) = scene.items[unsigned(receiver.item)], receiver
    count = cutting_planes(planes, volume, corner, box, work.forms, work.cutting)
    on_x, on_y, ceiling = _spared(item, volume)
    top, bottom = narrow(
        lens, bounds, box.flat, ceiling, bool(ceiling > np.float32(item.z1)), work.cutting, count
    )
    strips: int = to_bits(top < bottom)
    store(work.rows, 0, truncate(minimum(top, bounds.bottom)))
    store(work.rows, STRIPS, truncate(maximum(bottom, 0)))
    _open_strips(lens, scene, fragments, receiver, strips & ~opened, work.sheet)
    opened |= strips
    if volume.stamp or on_x or on_y or count > 6:
        if volume.stamp:
            store_block(planes, volume.first - 1, volume, corner, work.forms)
        while strips:
            _darken(lens, scene, receiver, volume, count, lowest_bit(strips), work)
            strips &= strips - 1
    elif count > 4:
        _darken_plainly(6, strips, ceiling, work)
    elif count > 2:
        _darken_plainly(4, strips, ceiling, work)
    else:
        _darken_plainly(2, strips, ceiling, work)
    return opened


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
    sheet, cutting = scratch(_SHEET, np.float32), scratch(4 * (MOST_PLANES + PASS), np.float32)
    work = _Work(sheet, cutting, scratch(4 * WIDTH, np.float32), scratch(2 * STRIPS, np.int32))
    corner, first, end = corner_of(lens, tile), fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
    free, entries = first_free(room, worker), range(lights.bins.starts[tile], lights.bins.starts[tile + 1])
    last_volume = bins.starts[tile]
    for entry in entries:
        # Both bins are in the lights' order.
        first_volume = last_volume
        while last_volume < bins.starts[tile + 1]:
            if volumes.records[bins.entries[last_volume]].light > lights.bins.entries[entry]:
                break
            first_volume += volumes.records[bins.entries[last_volume]].light < lights.bins.entries[entry]
            last_volume += 1
        start = lights.stencil_starts[entry] = free if first_volume < last_volume else NO_MASK
        if start == NO_MASK:
            continue
        free += end - first
        for piece in range(first, end):
            if free + SHADOW_WORDS > (worker + 1) * room.size:
                return SHORT
            index, opened = int64(fragments.pieces[unsigned(piece)].item), 0
            item, bounds = scene.items[unsigned(index)], bounds_of(lens, scene, fragments, piece, corner)
            receiver = _Receiver(piece, index, corner, bounds, box_round(bounds, item))
            for batch in range(first_volume, last_volume * (item.flags & TAKES_SHADOWS != 0), SIEVE):
                found = sift(
                    volumes, bins.entries, batch, min(batch + SIEVE, last_volume), item, corner, receiver.box
                )
                while found:
                    volume = volumes.records[unsigned(element(bins.entries, batch + lowest_bit(found)))]
                    opened = _cast(lens, scene, fragments, receiver, volumes.planes, volume, opened, work)
                    found &= found - 1
            _close_strips(fragments, piece, opened, sheet, lights.stencils, free)
            lights.stencils[start + piece - first] = free << STRIPS | opened if opened else 0
            free += SHADOW_WORDS if opened else 0
    use_up_to(room, worker, free)
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _mark, arguments)

"""Small particles, which are sorted and shaded as points, and so need no items, masks or pieces.

After a tile's raster, each of its motes finds its place among the pieces and becomes a dab: a rectangle of
texels with one gain. The composite lays each dab just before the piece that it is behind.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, int64, kernel, unsigned
from isoecs.render.atlas import Atlas
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    WIDTH,
    bit_length,
    bits_as_floats,
    element,
    load,
    lowest_bit,
    prefetch,
    scratch,
    to_bits,
)
from isoecs.render.mote_shading import Shading, shade
from isoecs.render.native import Arguments, defer
from isoecs.render.order import BY_DEPTH, NEARER, is_nearer, key_of
from isoecs.render.records import (
    BACKDROP,
    END,
    FIRST,
    LAST_DAB,
    LOOSE,
    MOTE,
    NO_DABS,
    TILE,
    UNRANKED,
    Bins,
    Dabs,
    Fragments,
    Lens,
    Scene,
    record,
)
from isoecs.render.stamps import SHOWN, mask_column
from isoecs.render.surface import Corner, corner_of, corner_texel

LARGEST = 2 * WIDTH
"""The most pixels across or down that a mote's stamp may have."""

FORM = record(("i8", "color", "serial"), ("i4", "left", "top", "right", "bottom", "stride"))
"""A stamp less any clear border, all from the pixel where it stands."""

_HALVES = MOTE.itemsize // 4
_AHEAD = 12
_KEY_STEPS = 32  # to a cell
_KEYS = 1 << 14  # to a stage
_BUCKETS = 256


class Motes(NamedTuple):
    records: Array
    """Only those that are binned mean anything."""
    keys: Array
    """Hashes that cover all of those."""
    forms: Array
    bins: Bins


class _Point(NamedTuple):
    """A mote, as `is_nearer` reads an item."""

    x0: float
    x1: float
    y0: float
    y1: float
    z0: float
    z1: float
    stage: int
    flags: int
    rank: int
    id: int


def forms_of(atlas: Atlas, slots: Array) -> Array:
    forms = np.zeros(len(slots), FORM)
    _trim(atlas.stamps, atlas.texels.view(np.uint64), slots, forms)
    return forms


@kernel
def _trim(stamps: Array, bits: Array, slots: Array, forms: Array) -> None:
    for number, slot in enumerate(slots):
        stamp, form, rows, columns = stamps[slot], forms[number], 0, 0
        for row in range(stamp.height):
            shown = int64(bits[mask_column(stamp, SHOWN, 1) + row])
            rows, columns = rows | (shown != 0) << row, columns | shown
        if rows:
            form.left, form.right = stamp.left + lowest_bit(columns), stamp.left + bit_length(columns)
            form.top, form.bottom = stamp.top + lowest_bit(rows), stamp.top + bit_length(rows)
            form.color = stamp.start + stamp.color - stamp.top * stamp.width - stamp.left
            form.stride, form.serial = stamp.width, stamp.serial


def job(
    lens: Lens, scene: Scene, fragments: Fragments, motes: Motes, shading: Shading, dabs: Dabs, work: Array
) -> Job:
    """Make a tile's dabs. `work` is [worker, 4, as many as a worker has dabs] of int32."""
    return _bind, (lens, scene, motes.records.view(np.int32), fragments, motes, shading, dabs, work)


@inline
def _hides(lens: Lens, scene: Scene, index: int, mote: Record) -> bool:
    item = scene.items[unsigned(index)]
    point = _Point(mote.x, mote.x, mote.y, mote.y, mote.z, mote.z, int64(mote.stage), 0, UNRANKED, LOOSE)
    by_key = item.stage > point.stage or (
        item.stage == point.stage and not item.flags & BACKDROP and key_of(lens, item) >= key_of(lens, point)
    )
    verdict = is_nearer(lens, item, point, by_key)
    if verdict != BY_DEPTH:
        return bool(verdict == NEARER)
    stamp, left, top = scene.stamps[item.stamp], scene.rects[index, 0], scene.rects[index, 1]
    pixel = Corner(
        min(max(mote.across, left), left + stamp.width - 1),
        min(max(mote.down, top), top + stamp.height - 1),
        0.0,
        0.0,
    )
    height = bits_as_floats(load(scene.texels, corner_texel(scene, index, pixel) + stamp.depth))
    return bool(to_bits(height > mote.z - item.z0) & 1)


@inline
def _cut_out(form: Record, mote: Record, corner: Corner, dab: Record) -> None:
    across, down = mote.across - corner.left, mote.down - corner.top
    dab.left, dab.right = max(across + form.left, 0), min(across + form.right, TILE)
    dab.top, dab.bottom = max(down + form.top, 0), min(down + form.bottom, TILE)
    dab.color, dab.stride, dab.blend = form.color - down * form.stride - across, form.stride, mote.blend


@inline
def _piece_before(lens: Lens, scene: Scene, pieces: Array, edges: Array, mote: Record, dab: Record) -> int:
    """One more than the last of the pieces that hide a mote, or 0."""
    for first in range(len(pieces) - 1 & -WIDTH, -1, -WIDTH):
        at = 4 * first
        meets = (load(edges, at) < dab.right) & (load(edges, at + WIDTH) < dab.bottom)
        found = to_bits(
            meets & (load(edges, at + 2 * WIDTH) > dab.left) & (load(edges, at + 3 * WIDTH) > dab.top)
        )
        while found:
            lane = bit_length(found) - 1
            if _hides(lens, scene, pieces[unsigned(first + lane)].item, mote):
                return int64(first + lane + 1)
            found ^= 1 << lane
    return 0


@inline
def _write_edges(scene: Scene, pieces: Array, corner: Corner, edges: Array) -> None:
    """The lefts, tops, rights and bottoms of each eight pieces. Plain ground hides nothing, and has none."""
    for number in range(len(pieces) + WIDTH - 1 & -WIDTH):
        index = pieces[min(number, len(pieces) - 1)].item
        counts = number < len(pieces) and not (
            scene.items[index].flags & BACKDROP and scene.items[index].stage == 0
        )
        for side, origin in enumerate((corner.left, corner.top, corner.left, corner.top)):
            edge = min(max(scene.rects[index, side] - origin, 0), TILE) if counts else 0
            edges[4 * (number & -WIDTH) + side * WIDTH + number % WIDTH] = edge


@inline
def _sort_by_byte(keys: Array, shift: int, source: Array, target: Array, cursors: Array) -> None:
    """One pass of a radix sort, of indices into `keys`."""
    for bucket in range(_BUCKETS + 1):
        cursors[bucket] = 0
    for key in keys:
        cursors[unsigned((key >> shift) % _BUCKETS + 1)] += 1
    for bucket in range(_BUCKETS):
        cursors[bucket + 1] += cursors[bucket]
    for index in source[: len(keys)]:
        bucket = unsigned((element(keys, index) >> shift) % _BUCKETS)
        target[unsigned(cursors[bucket])] = index
        cursors[bucket] += 1


@inline
def _dab(
    tile: int,
    worker: int,
    lens: Lens,
    scene: Scene,
    halves: Array,
    fragments: Fragments,
    motes: Motes,
    shading: Shading,
    dabs: Dabs,
    work: Array,
) -> int:
    places = scratch(4 * WIDTH, np.float32)
    paints = scratch(5 * WIDTH, np.int32)
    cursors = scratch(_BUCKETS + 1, np.int32)
    entries = motes.bins.entries[motes.bins.starts[tile] : motes.bins.starts[tile + 1]]
    pieces = fragments.pieces[fragments.tiles[tile, FIRST] : fragments.tiles[tile, END]]
    records, heads = dabs.records[worker], dabs.heads[worker]
    keys, edges, order, spare = work[worker, 0], work[worker, 1], work[worker, 2], work[worker, 3]
    count, corner = len(entries), corner_of(lens, tile)
    if count > len(records) or (count and 4 * (len(pieces) + WIDTH) > len(edges)):
        return SHORT
    heads[0] = NO_DABS
    if not count:
        return GO_ON
    _write_edges(scene, pieces, corner, edges)
    first_key = int(corner.near * _KEY_STEPS) - _KEYS // 4
    for first in range(0, count, WIDTH):
        for lane in range(WIDTH):
            number = min(first + lane, count - 1)
            index, dab = element(entries, number), records[unsigned(number)]
            ahead = element(entries, min(number + _AHEAD, count - 1)) * _HALVES
            prefetch(halves, ahead)
            prefetch(halves, ahead + _HALVES - 1)
            mote = motes.records[unsigned(index)]
            _cut_out(motes.forms[mote.form], mote, corner, dab)
            dab.piece = _piece_before(lens, scene, pieces, edges, mote, dab)
            near = mote.x * lens.x_axis[1] + mote.y * lens.y_axis[1]
            key = min(max(int(near * _KEY_STEPS) - first_key, 0), _KEYS - 1) + mote.stage * _KEYS
            keys[unsigned(number)], order[unsigned(number)] = key, number
            places[lane] = mote.x * lens.x_axis[0] + mote.y * lens.y_axis[0] - corner.right
            places[WIDTH + lane] = near - corner.near
            places[2 * WIDTH + lane] = mote.z
            paints[lane] = index * _HALVES
        shade(lens, scene, shading, tile, corner, halves, load(paints, 0), places, paints)
        for lane in range(min(count - first, WIDTH)):
            for number in range(5):
                records[unsigned(first + lane)].paint[number] = paints[number * WIDTH + lane]
    _sort_by_byte(keys[:count], 0, order, spare, cursors)
    _sort_by_byte(keys[:count], 8, spare, order, cursors)
    # Thread each piece's dabs together, from the back.
    for number in range(len(pieces) + 1):
        heads[number] = LAST_DAB
    for place in range(count - 1, -1, -1):
        dab = records[unsigned(order[place])]
        dab.next, heads[unsigned(dab.piece)] = heads[unsigned(dab.piece)], order[place]
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _dab, arguments)

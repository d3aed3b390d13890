"""Small particles, which are sorted and shaded as points, and so need no items, masks or pieces.

After a tile's raster, each of its motes finds its place among the pieces and becomes a dab: a rectangle of
texels with one gain. The composite lays each dab just before the piece that it is behind.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, int64, kernel, unsigned
from isoecs.render.air import Air, fog_color, fog_share
from isoecs.render.atlas import Atlas
from isoecs.render.blending import GAIN_UNIT, Wide, added, less, scaled, to_share, wide
from isoecs.render.color import clamp
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    bit_length,
    bits_as_floats,
    element,
    floats,
    gather,
    ints,
    load,
    lowest_bit,
    maximum,
    prefetch,
    scale_halves,
    scratch,
    store,
    to_bits,
    where,
)
from isoecs.render.lighting import SUN, Lights, gain_of, in_shadow, share_of_light
from isoecs.render.native import Arguments, defer
from isoecs.render.order import BY_DEPTH, NEARER, is_nearer, key_of
from isoecs.render.records import (
    BACKDROP,
    END,
    FIGURE,
    FIRST,
    LAST_DAB,
    LOOSE,
    MULTIPLY,
    NO_DABS,
    TAKES_LIGHT,
    TAKES_SHADOWS,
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
from isoecs.render.stopping import shadow_on_points
from isoecs.render.surface import Corner, corner_of, corner_texel
from isoecs.render.veil import brightness_at
from isoecs.render.volumes import Volumes

LARGEST = 2 * WIDTH
"""The most pixels across or down that a mote's stamp may have."""

MOTE = record(
    ("f8", "x", "y", "z"),
    ("u2", "red", "blue", "green", "alpha"),  # the share of each that it loses
    ("i4", "across", "down"),  # the pixel where it stands, from the first tile's corner
    ("u4", "form"),
    ("u2", "flags"),
    ("u1", "stage"),
    ("i1", "blend"),
)
FORM = record(("i8", "color", "serial"), ("i4", "left", "top", "right", "bottom", "stride"))
"""A stamp less any clear border, all from the pixel where it stands."""

_HALVES = MOTE.itemsize // 4
_RED_BLUE, _GREEN_ALPHA, _TRAITS = (MOTE.fields[name][1] // 4 for name in ("red", "green", "flags"))  # type: ignore[index]
_AHEAD = 12
_KEY_STEPS = 32  # to a cell
_KEYS = 1 << 14


Places = tuple[Lanes, Lanes, Lanes]
"""Right, near and z, from a tile's corner."""


class Motes(NamedTuple):
    records: Array
    forms: Array
    bins: Bins


class Shading(NamedTuple):
    lights: Lights
    air: Air
    volumes: Volumes
    volume_bins: Bins
    """Empty where there are no shadows."""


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
            if _hides(lens, scene, pieces[np.uint64(first + lane)].item, mote):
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
def _sort_by(
    keys: Array, shift: int, buckets: int, count: int, source: Array, target: Array, cursors: Array
) -> None:
    """A stable sort of indices by some bits of their keys, which are below `buckets`, a power of two."""
    for bucket in range(buckets + 1):
        cursors[bucket] = 0
    for index in range(count):
        cursors[np.uint32((keys[index] >> shift & buckets - 1) + 1)] += 1
    for bucket in range(buckets):
        cursors[bucket + 1] += cursors[bucket]
    for place in range(count):
        bucket = unsigned(element(keys, source[place]) >> shift & buckets - 1)
        target[np.uint32(cursors[bucket])] = source[place]
        cursors[bucket] += 1


@inline
def _light_on(
    scene: Scene, shading: Shading, tile: int, corner: Corner, places: Places, flags: Lanes, spare: Array
) -> Wide:
    """The gain on eight motes, which face up."""
    (lights, air, volumes, bins), (right, near, z) = shading, places
    gain, painted, takes_light = (
        wide(*air.ambient, 0, GAIN_UNIT),
        wide(1, 1, 1, 0, GAIN_UNIT),
        flags & TAKES_LIGHT != 0,
    )
    if not (air.lit and to_bits(takes_light)):
        return painted
    for entry in range(lights.bins.starts[tile], lights.bins.starts[tile + 1]):
        number, shadow = lights.bins.entries[entry], floats(0)
        light = lights.records[number]
        if light.shadows and len(bins.starts):
            for index in bins.entries[bins.starts[tile] : bins.starts[tile + 1]]:
                if volumes.records[index].light == number:
                    shadow = maximum(
                        shadow_on_points(scene, volumes, index, corner, right, near, z, spare), shadow
                    )
        dark = to_share(where(flags & TAKES_SHADOWS != 0, shadow, 0))
        if number == SUN:
            gain = in_shadow(gain, dark, to_share(floats(air.shadow)))
            continue
        way = (light.right - corner.right) - right, (light.near - corner.near) - near, light.z - z
        share, distance = share_of_light(light, floats(light.per_radius), *way, False)
        share = to_share(where(flags & FIGURE != 0, share, share * clamp(way[2] / distance)))
        share -= scale_halves(share, dark)
        gain = added(gain, scaled(gain_of(light), (share, share)))
    return where(takes_light, gain[0], painted[0]), where(takes_light, gain[1], painted[1])


@inline
def _shade(
    lens: Lens,
    scene: Scene,
    shading: Shading,
    tile: int,
    corner: Corner,
    halves: Array,
    at: Lanes,
    spare: Array,
    paints: Array,
) -> None:
    """Write the paint of eight motes, given where their records are and, in `spare`, where they are."""
    air, places = shading.air, (load(spare, 0), load(spare, WIDTH), load(spare, 2 * WIDTH))
    traits, green_alpha = gather(halves, _TRAITS, at), gather(halves, _GREEN_ALPHA, at)
    gain = _light_on(scene, shading, tile, corner, places, traits, spare)
    gain, fog, blend = (
        less(gain, (gather(halves, _RED_BLUE, at), green_alpha)),
        (ints(0), ints(0)),
        traits >> 24,
    )
    if air.fog_density > 0:
        share = fog_share(air, corner, places[1], places[2])
        gain, fog = less(gain, (share, share)), scaled(fog_color(air, blend), (share, share))
    if air.veil.brightness.size:
        loss = to_share(
            where(blend == MULTIPLY, 0, 1 - brightness_at(lens, air.veil, corner, places[0], places[1]))
        )
        gain, fog = less(gain, (loss, loss)), less(fog, (loss, loss))
    for number, lanes in enumerate((*gain, *fog, green_alpha >> 16 | green_alpha & -0x10000)):
        store(paints, number * WIDTH, lanes)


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
    places, paints, cursors = (
        scratch(4 * WIDTH, np.float32),
        scratch(5 * WIDTH, np.int32),
        scratch(257, np.int32),
    )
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
            places[WIDTH + lane], places[2 * WIDTH + lane], paints[lane] = (
                near - corner.near,
                mote.z,
                index * _HALVES,
            )
        _shade(lens, scene, shading, tile, corner, halves, load(paints, 0), places, paints)
        for lane in range(min(count - first, WIDTH)):
            for number in range(5):
                records[np.uint64(first + lane)].paint[number] = paints[number * WIDTH + lane]
    _sort_by(keys, 0, 256, count, order, spare, cursors)
    _sort_by(keys, 8, 256, count, spare, order, cursors)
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

"""Projecting decals onto the fragments whose material class receives them.

A piece that decals touch gets a patch: its own copy of its colours, with them applied. Patches are kept under
a hash of all that went into them, so a still surface under still decals is painted once, however many there
are, and what is kept can never differ from what would be painted afresh.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, int64, kernel
from isoecs.render.buffers import aligned
from isoecs.render.color import blended, by_alpha, channels, clamp, corners, packed
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    load,
    minimum,
    scratch,
    store,
    to_bits,
    to_floats,
    truncate,
    where,
)
from isoecs.render.parallel import share, take
from isoecs.render.records import (
    ADDITIVE,
    END,
    FIRST,
    NORMAL,
    TAKES_DECALS,
    TILE,
    Bins,
    Fragments,
    Lens,
    Scene,
    record,
)
from isoecs.render.signatures import mix, mix_float
from isoecs.render.surface import Corner, Surface, corner_of, normal, plane_row, position, surface_of

DECAL = record(
    ("f8", "right", "near", "z"),
    ("(3,)f4", "across", "down", "through"),  # from view space to -0.5..0.5 over the image and the reach
    ("(3,)f4", "back"),  # the way to the projector
    ("f4", "red", "green", "blue", "alpha"),
    ("i4", "stamp", "receivers", "blend"),
)

FULL_COSINE, GONE_COSINE = 0.7, 0.15
"""A decal is at full strength on a surface turned up to 45 degrees from it, and gone at 81."""

_PATCH = TILE * TILE
_CHANNEL = TILE * WIDTH
_NOTE = record(("u8", "key"), ("i8", "used"), ("i8", "patch"))
_UNTOUCHED = -1
_PROBES = 8
_NOTES_PER_PATCH = 16


class Decals(NamedTuple):
    """The decals round a view, binned on tiles of their own, which begin at `left` and `top` and outlast a scroll."""

    records: Array
    rects: Array
    bins: Bins
    signatures: Array
    """By tile: a hash of its decals, in order, and of the zoom."""
    receivers: Array
    """[a decal's `receivers`, material]: whether it lands."""
    left: int
    top: int
    columns: int
    smooth: bool


class Patches(NamedTuple):
    """Each band of tiles has its own patches, so that threads need no lock."""

    texels: Array
    owners: Array
    """[band, patch]: the key that it was painted for, and when it was last used."""
    notes: Array
    """[band]: a hash table from keys to patches."""
    hands: Array
    """[band]: where to look for a free patch next, or -1 where none was left."""

    @classmethod
    def new(cls, bands: int, room: int) -> "Patches":
        owners, notes = np.zeros((bands, room), _NOTE), np.zeros((bands, room * _NOTES_PER_PATCH), _NOTE)
        return cls(aligned((bands * room * _PATCH,), np.uint32), owners, notes, np.zeros(bands, np.int64))


def project(
    threads: int, lens: Lens, scene: Scene, fragments: Fragments, decals: Decals, patches: Patches, frame: int
) -> Patches:
    """Point each piece that decals touch at its patch. Returns `patches`, or more of them if these ran out."""
    if len(patches.owners) < lens.rows:
        patches = Patches.new(lens.rows + 1, 2 * lens.columns + 8)
    while True:
        share(threads, _project, lens, scene, fragments, decals, patches, frame)
        if patches.hands.min() >= 0:
            return patches
        patches = Patches.new(len(patches.owners), 2 * patches.owners.shape[1])


@inline
def _key_of(signature: np.uint64, lens: Lens, scene: Scene, index: int, corner: Corner) -> np.uint64:
    item = scene.items[index]
    key = mix(mix(signature, scene.stamps[item.stamp].serial), item.material)
    key = mix(mix(key, lens.left + corner.left), lens.top + corner.top)
    key = mix(mix(key, scene.rects[index, 0] - corner.left), scene.rects[index, 1] - corner.top)
    for number in (
        item.x1,
        item.y1,
        item.z0,
        item.z1,
        np.float64(item.red),
        np.float64(item.green),
        np.float64(item.blue),
    ):
        key = mix_float(key, number)
    return key


@inline
def _note_for(notes: Array, key: np.uint64) -> int:
    """The note that holds a key or, failing that, the stalest of those that might."""
    start = stalest = int64(key % np.uint64(len(notes) - _PROBES))
    for probe in range(start, start + _PROBES):
        if notes[probe].key == key:
            return probe
        if notes[probe].used < notes[stalest].used:
            stalest = probe
    return stalest


@inline
def _free_patch(owners: Array, hand: int, frame: int) -> int:
    """The next patch that neither this frame nor the last has used, or -1."""
    for step in range(len(owners)):
        patch = (hand + step) % len(owners)
        if owners[patch].used < frame - 1:
            return patch
    return -1


@inline
def _dot(vector: Array, right: Lanes, near: Lanes, z: Lanes) -> Lanes:
    return right * vector[0] + near * vector[1] + z * vector[2]


@inline
def _apply(
    lens: Lens,
    scene: Scene,
    decal: Record,
    smooth: bool,
    corner: Corner,
    surface: Surface,
    top: int,
    bottom: int,
    colors: Array,
) -> bool:
    """Blend one decal into some rows of a strip's colours, and say whether it landed on any."""
    stamp, landed = scene.stamps[decal.stamp], False
    right = surface.right - (decal.right - corner.right)
    for row in range(top, bottom):
        near, z = position(surface, scene.texels, row)
        near, height = near - (decal.near - corner.near), z - decal.z
        u, v = _dot(decal.across, right, near, height) + 0.5, _dot(decal.down, right, near, height) + 0.5
        within = absolute(_dot(decal.through, right, near, height)) <= 0.50001
        within &= (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
        if not to_bits(within):
            continue
        normal_right, normal_near, normal_up = normal(lens, surface, scene.texels, row, z)
        cosine = _dot(decal.back, normal_right, normal_near, normal_up)
        strength = (
            where(within, clamp((cosine - GONE_COSINE) * (1 / (FULL_COSINE - GONE_COSINE))), 0) * decal.alpha
        )
        if not to_bits(strength > 0):
            continue
        landed = True
        u, v = u * stamp.width, v * stamp.height
        if not smooth:
            u, v = to_floats(truncate(u)) + 0.5, to_floats(truncate(v)) + 0.5
        four, weights = corners(scene.texels, stamp, stamp.color, u, v)
        weights = by_alpha(four, weights)
        keep = 1 - (weights[0] + weights[1] + weights[2] + weights[3]) * strength
        for channel, tint in enumerate((decal.red, decal.green, decal.blue)):
            at = channel * _CHANNEL + row * WIDTH
            paint, below = blended(four, weights, 8 * channel) * strength * tint, load(colors, at)
            if decal.blend == NORMAL:
                store(colors, at, below * keep + paint)
            elif decal.blend == ADDITIVE:
                store(colors, at, minimum(below + paint, 255))
            else:
                store(colors, at, below * (keep + paint * (1 / 255)))
    return landed


@inline
def _paint(
    lens: Lens,
    scene: Scene,
    decals: Decals,
    tile: int,
    index: int,
    corner: Corner,
    patch: Array,
    colors: Array,
) -> bool:
    """Paint all of an item that lies in a tile, hidden or not, and say whether any decal landed."""
    item, rects, landed = scene.items[index], scene.rects, False
    top, bottom = max(rects[index, 1] - corner.top, 0), min(rects[index, 3] - corner.top, TILE)
    left, right = max(rects[index, 0] - corner.left, 0), min(rects[index, 2] - corner.left, TILE)
    across, down = lens.left + corner.left - decals.left, lens.top + corner.top - decals.top
    for strip in range(left // WIDTH, (right + WIDTH - 1) // WIDTH):
        surface = surface_of(lens, scene, index, corner, strip)
        for row in range(top, bottom):
            red, green, blue, alpha = channels(plane_row(surface, scene.texels, surface.color, row))
            for channel, value in enumerate((red * item.red, green * item.green, blue * item.blue, alpha)):
                store(colors, channel * _CHANNEL + row * WIDTH, value)
        for entry in range(decals.bins.starts[tile], decals.bins.starts[tile + 1]):
            number = decals.bins.entries[entry]
            decal, rect = decals.records[number], decals.rects[number]
            if (
                rect[0] - WIDTH < across + strip * WIDTH < rect[2]
                and decals.receivers[decal.receivers, item.material]
            ):
                first, end = max(rect[1] - down, top), min(rect[3] - down, bottom)
                landed |= _apply(lens, scene, decal, decals.smooth, corner, surface, first, end, colors)
        for row in range(top, bottom):
            at = row * WIDTH
            color = packed(
                load(colors, at),
                load(colors, _CHANNEL + at),
                load(colors, 2 * _CHANNEL + at),
                load(colors, 3 * _CHANNEL + at),
            )
            store(patch, row * TILE + strip * WIDTH, color)
    return landed


@kernel
def _project(
    tickets: Array,
    worker: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    decals: Decals,
    patches: Patches,
    frame: int,
) -> None:
    colors = scratch(4 * _CHANNEL, np.float32)
    while True:
        band = take(tickets)
        if band >= lens.rows:
            return
        home = (lens.top // TILE + band) % len(patches.owners)
        owners, notes = patches.owners[home], patches.notes[home]
        for tile in range(band * lens.columns, (band + 1) * lens.columns):
            corner = corner_of(lens, tile)
            under = (lens.top + corner.top - decals.top) // TILE * decals.columns
            under += (lens.left + corner.left - decals.left) // TILE
            if decals.bins.starts[under] == decals.bins.starts[under + 1]:
                continue
            for piece in fragments.pieces[fragments.tiles[tile, FIRST] : fragments.tiles[tile, END]]:
                if not piece.flags & TAKES_DECALS or patches.hands[home] < 0:
                    continue
                key = _key_of(decals.signatures[under], lens, scene, piece.item, corner)
                note = notes[_note_for(notes, key)]
                if note.key != key or (note.patch != _UNTOUCHED and owners[note.patch].key != key):
                    patch = patches.hands[home] = _free_patch(owners, patches.hands[home], frame)
                    if patch < 0:
                        continue
                    texels = patches.texels[(home * len(owners) + patch) * _PATCH :][:_PATCH]
                    landed = _paint(lens, scene, decals, under, piece.item, corner, texels, colors)
                    note.key, note.patch = key, patch if landed else _UNTOUCHED
                    owners[patch].key = key
                note.used = frame
                if note.patch != _UNTOUCHED:
                    owners[note.patch].used = frame
                    piece.color, piece.stride = (home * len(owners) + note.patch) * _PATCH, TILE
                    piece.patched = True

"""Projecting decals onto the fragments whose material class receives them.

A piece that decals touch gets a patch: its own copy of its colours, with them applied. Patches are kept under
hashes of all that went into them, so a still surface under still decals is painted once, however many there
are, a decal that changes is painted again only where it lies, and what is kept never differs from fresh work.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, int64
from isoecs.render import signatures
from isoecs.render.buffers import aligned
from isoecs.render.color import blended, by_alpha, channels, clamp, corners, packed
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    absolute,
    load,
    minimum,
    scratch,
    store,
    sum_of,
    to_bits,
    to_floats,
    truncate,
    where,
)
from isoecs.render.native import Arguments, atomic_add, atomic_swap, defer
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
from isoecs.render.signatures import NO_KEY, SIGNATURE, mix, mix_float
from isoecs.render.surface import (
    Corner,
    Surface,
    corner_of,
    corner_texel,
    normal,
    plane_row,
    position,
    surface_of,
)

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

_PATCH = TILE * TILE
_CHANNEL = TILE * WIDTH
_NOTE = record(("u8", "key", "decals"), ("i8", "used", "patch"))
_UNTOUCHED = -1
_HAIR = 1e-3
_NOTES = 64  # to a tile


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


class Patches(NamedTuple):
    """A pool that threads share with no lock: whoever first marks a patch as used in a frame has it."""

    texels: Array
    keys: Array
    used: Array
    signatures: Array
    """By patch: the piece that it was painted for, the last frame to use it, and the decals that it shows."""
    hand: Array
    """Where to look for a free patch next."""
    notes: Array
    """[row, column, note], wrapping round the world: which patch each of a tile's pieces had."""

    @classmethod
    def new(cls, lens: Lens, count: int) -> "Patches":
        return cls(
            aligned((count * _PATCH,), np.uint32),
            np.zeros(count, np.uint64),
            np.zeros(count, np.int64),
            aligned((count, SIGNATURE), np.uint64),
            np.zeros(1, np.int64),
            np.zeros((lens.rows + 1, lens.columns + 1, _NOTES), _NOTE),
        )

    def fits(self, lens: Lens, count: int) -> bool:
        return (
            len(self.keys) >= count
            and self.notes.shape[0] >= lens.rows
            and self.notes.shape[1] >= lens.columns
        )


def job(lens: Lens, scene: Scene, fragments: Fragments, decals: Decals, patches: Patches, frame: int) -> Job:
    """Point each of a tile's pieces that decals touch at its patch. `frame` counts runs, from 2."""
    return _bind, (lens, scene, fragments, decals, patches, frame)


@inline
def _key_of(lens: Lens, scene: Scene, index: int, corner: Corner) -> np.uint64:
    """A hash of all that decides a piece's patch, but for the decals."""
    item = scene.items[index]
    # Three short chains, which a processor works on side by side.
    key = mix_float(mix(mix(NO_KEY, item.material), scene.stamps[item.stamp].serial), corner.right)
    key = mix(key, (scene.rects[index, 0] - corner.left << 32) + scene.rects[index, 1] - corner.top)
    box = mix_float(mix_float(mix_float(mix_float(NO_KEY, item.x1), item.y1), item.z0), item.z1)
    tint = mix_float(mix_float(mix_float(mix_float(NO_KEY, corner.near), item.red), item.green), item.blue)
    return mix(mix(key, box), tint)


@inline
def _note_for(notes: Array, key: np.uint64) -> int:
    """The note that holds a key or, failing that, the stalest."""
    stalest = 0
    for number in range(_NOTES):
        if notes[number].key == key or not notes[number].used:
            return number
        if notes[number].used < notes[stalest].used:
            stalest = number
    return stalest


@inline
def _reclaim(patches: Patches, note: Record, frame: int) -> bool:
    """Take back a note's patch, unless it has been given to another piece."""
    if patches.keys[note.patch] != note.key:
        return False
    is_free = note.used == frame or atomic_swap(patches.used, note.patch, frame) != frame
    return bool(is_free and patches.keys[note.patch] == note.key)


@inline
def _claim(patches: Patches, frame: int) -> int:
    """A patch that neither this frame nor the last has used, or -1."""
    for _ in range(len(patches.keys)):
        patch = atomic_add(patches.hand, 0, 1) % len(patches.keys)
        if patches.used[patch] < frame - 1 and atomic_swap(patches.used, patch, frame) != frame:
            return int64(patch)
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
def _paint(
    lens: Lens,
    scene: Scene,
    decals: Decals,
    tile: int,
    index: int,
    corner: Corner,
    area: tuple[int, int, int, int],
    patch: Array,
    colors: Array,
) -> bool:
    """Paint all of an item that lies in an area of a tile, hidden or not, and say whether any decal landed."""
    item, rects, landed = scene.items[index], scene.rects, False
    top, bottom = max(rects[index, 1] - corner.top, area[1]), min(rects[index, 3] - corner.top, area[3])
    left, right = max(rects[index, 0] - corner.left, area[0]), min(rects[index, 2] - corner.left, area[2])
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
                first, end = _rows_reached(lens, scene, item, decal, corner)
                first, end = max(first, rect[1] - down, top), min(end, rect[3] - down, bottom)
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


@inline
def _project(
    tile: int,
    worker: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    decals: Decals,
    patches: Patches,
    frame: int,
) -> int:
    colors, corner = scratch(4 * _CHANNEL, np.float32), corner_of(lens, tile)
    row, column = (lens.top + corner.top) // TILE, (lens.left + corner.left) // TILE
    under = (row - decals.top // TILE) * decals.signatures.shape[1] + column - decals.left // TILE
    if decals.bins.starts[under] == decals.bins.starts[under + 1]:
        return GO_ON
    notes = patches.notes[row % patches.notes.shape[0], column % patches.notes.shape[1]]
    signature = signatures.read(decals.signatures, under)
    digest = sum_of(signature[0])
    for piece in fragments.pieces[fragments.tiles[tile, FIRST] : fragments.tiles[tile, END]]:
        if not piece.flags & TAKES_DECALS:
            continue
        item, key = scene.items[piece.item], _key_of(lens, scene, piece.item, corner)
        note = notes[_note_for(notes, key)]
        has_patch = note.key == key and note.patch != _UNTOUCHED and _reclaim(patches, note, frame)
        if not (note.key == key and note.decals == digest and (has_patch or note.patch == _UNTOUCHED)):
            patch, area = note.patch if has_patch else _claim(patches, frame), (0, 0, TILE, TILE)
            if patch < 0:
                return SHORT
            # A patch rounds a tint, so a tinted piece must lose its patch with its last decal.
            in_part = has_patch and min(item.red, item.green, item.blue) == 1
            if in_part:
                area = signatures.changed(signatures.read(patches.signatures, patch), signature)
            texels = patches.texels[patch * _PATCH :][:_PATCH]
            has_patch = (
                _paint(lens, scene, decals, under, piece.item, corner, area, texels, colors) or in_part
            )
            signatures.write(patches.signatures, patch, signature)
            note.key, note.decals = key, digest
            note.patch, patches.keys[patch] = patch if has_patch else _UNTOUCHED, key
        note.used = frame
        if has_patch:
            piece.color, piece.stride, piece.patched = note.patch * _PATCH, TILE, True
        elif piece.patched:  # a kept piece, by a run that was short of room and had another pool
            stamp = scene.stamps[item.stamp]
            piece.color = corner_texel(scene, piece.item, corner) + stamp.color - stamp.start
            piece.stride, piece.patched = stamp.width, False
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _project, arguments)

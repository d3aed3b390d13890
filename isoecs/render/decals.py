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
from isoecs.render.buffers import aligned, make_ready
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    scratch,
    sum_of,
)
from isoecs.render.native import Arguments, atomic_add, atomic_swap, defer
from isoecs.render.patching import COLORS, Decals, paint
from isoecs.render.records import (
    END,
    FIRST,
    TAKES_DECALS,
    TILE,
    Fragments,
    Lens,
    Scene,
    record,
)
from isoecs.render.signatures import NO_KEY, SIGNATURE, mix, mix_float
from isoecs.render.surface import (
    Corner,
    corner_of,
    corner_texel,
    is_tinted,
)

_PATCH = TILE * TILE
_NOTE = record(("u8", "key", "decals"), ("i8", "used", "patch"))
_UNTOUCHED = -1
_NOTES = 64  # to a tile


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
        texels = aligned((count * _PATCH,), np.uint32)
        make_ready(texels)
        return cls(
            texels,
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
    colors, corner = scratch(COLORS, np.float32), corner_of(lens, tile)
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
            in_part = has_patch and not is_tinted(item)
            if in_part:
                area = signatures.changed(signatures.read(patches.signatures, patch), signature)
            texels = patches.texels[patch * _PATCH :][:_PATCH]
            has_patch = paint(lens, scene, decals, under, piece.item, corner, area, in_part, texels, colors)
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

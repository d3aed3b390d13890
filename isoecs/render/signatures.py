"""Hashes of all that goes into a tile. Where one is as it was in the last frame, so are the pixels under it.

A tile's signature is a hash for each of its strips and then one for each band of eight rows. What has changed
lies where the strips that differ cross the bands that differ.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import fixed_kernel, inline, kernel, unsigned
from isoecs.render.crew import DONE, GO_ON, Job
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    bit_length,
    element,
    load,
    lowest_bit,
    prefetch,
    store,
    sum_of,
    to_bits,
    words,
)
from isoecs.render.native import Arguments, defer
from isoecs.render.records import BACKDROP, ITEM, LINE, TAKES_DECALS, TILE, Bins, Lens, Scene
from isoecs.render.surface import fills, hides, is_tinted

SIGNATURE = 2 * WIDTH
"""In words."""
Signature = tuple[Lanes, Lanes]
NO_KEY = np.uint64(0)

_ITEM_WORDS = ITEM.itemsize // 8
_AHEAD = 8
_ODD = np.uint64(0x9E3779B97F4A7C15)
_SALTS = np.random.default_rng(0).integers(2**64, size=_ITEM_WORDS, dtype=np.uint64) | np.uint64(1)
_STEP = np.repeat(np.array([0, 2**64 - 1], np.uint64), WIDTH)


class Past(NamedTuple):
    """The signatures of the tiles that are on the canvas, whose first is so many tiles before the view's."""

    signatures: Array
    down: int
    across: int


@inline
def mix(key: np.uint64, value: int | np.uint64) -> np.uint64:
    """Begin from NO_KEY, and never from a value: two plain values would cancel, as 4 ^ 1 and 6 ^ 3 do."""
    key = (key ^ np.uint64(value)) * _ODD
    return key ^ key >> np.uint64(29)


@inline
def mix_float(key: np.uint64, value: float) -> np.uint64:
    return mix(key, np.float64(value).view(np.uint64))


def as_words(records: Array) -> Array:
    return records.view(np.uint64).reshape(len(records), records.itemsize // 8)


@inline
def _key_of_row(table: Array, row: int) -> np.uint64:
    key = np.uint64(0)
    for word in range(table.shape[1]):
        key = mix(key, table[row, word])
    return key


@inline
def _products(values: Lanes, salt: int) -> Lanes:
    """Mix eight words at once, each as the product of its salted halves."""
    salted = values + load(_SALTS, salt)
    return (salted & 0xFFFFFFFF) * (salted >> 32)


@inline
def _key_of_item(lens: Lens, scene: Scene, item_words: Array, index: int) -> np.uint64:
    at = index * _ITEM_WORDS
    key = sum_of(_products(load(item_words, at), 0) + _products(load(item_words, at + WIDTH), WIDTH))
    place = (
        (lens.left + element(scene.rects, index * 8) << 32) + lens.top + element(scene.rects, index * 8 + 1)
    )
    return mix(mix(key, scene.stamps[np.uint32(scene.items[unsigned(index)].stamp)].serial), place)


@inline
def _mixed_in(hashes: Lanes, key: np.uint64, start: int, end: int) -> Lanes:
    """Mix a key into the hashes of the eighths of a tile that some pixels touch, so that order counts."""
    first, last = min(max(start >> 3, 0), WIDTH), min(max(end + WIDTH - 1 >> 3, 0), WIDTH)
    return hashes + ((hashes << 2) + key & load(_STEP, WIDTH - first) & ~load(_STEP, WIDTH - last))


@inline
def _signed(signature: Signature, key: np.uint64, rects: Array, index: int, left: int, top: int) -> Signature:
    at = index * rects.shape[1]
    return (
        _mixed_in(signature[0], key, element(rects, at) - left, element(rects, at + 2) - left),
        _mixed_in(signature[1], key, element(rects, at + 1) - top, element(rects, at + 3) - top),
    )


@inline
def read(signatures: Array, tile: int) -> Signature:
    return load(signatures, tile * SIGNATURE), load(signatures, tile * SIGNATURE + WIDTH)


@inline
def write(signatures: Array, tile: int, signature: Signature) -> None:
    store(signatures, tile * SIGNATURE, signature[0])
    store(signatures, tile * SIGNATURE + WIDTH, signature[1])


@inline
def changed(before: Signature, after: Signature) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of what differs, or zeros."""
    strips, bands = to_bits(before[0] != after[0]), to_bits(before[1] != after[1])
    if not (strips and bands):
        return 0, 0, 0, 0
    return (
        lowest_bit(strips) * WIDTH,
        lowest_bit(bands) * WIDTH,
        bit_length(strips) * WIDTH,
        bit_length(bands) * WIDTH,
    )


@kernel
def sign_records(table: Array, keys: Array) -> None:
    for row in range(len(table)):
        keys[row] = _key_of_row(table, row)


@inline
def key_of_words(array: Array) -> np.uint64:
    whole, hashes, key = len(array) & -WIDTH, words(0), NO_KEY
    for at in range(0, whole, WIDTH):
        hashes += (hashes << 2) + _products(load(array, at), 0)
    for word in array[whole:]:
        key = mix(key, word)
    return mix(key, sum_of(hashes * load(_SALTS, WIDTH)))


@kernel
def sign_together(first: Array, second: Array, bins: Bins, signatures: Array) -> None:
    """Mix one key, for all the words of two arrays, into the whole of each tile that has anything binned on it."""
    key = mix(mix(NO_KEY, key_of_words(first)), key_of_words(second))
    for tile in range(len(bins.starts) - 1):
        if bins.starts[tile] < bins.starts[tile + 1]:
            strips, bands = read(signatures, tile)
            write(signatures, tile, (strips + key, bands + key))


@kernel
def sign_tiles(bins: Bins, rects: Array, keys: Array, signatures: Array) -> None:
    """Mix into [row, column] of the signatures the keys of what is binned there."""
    rows, columns, _ = signatures.shape
    for tile in range(rows * columns):
        signature, left, top = read(signatures, tile), tile % columns * TILE, tile // columns * TILE
        for entry in range(bins.starts[tile], bins.starts[tile + 1]):
            index = element(bins.entries, entry)
            signature = _signed(signature, mix(_ODD, element(keys, index)), rects, index, left, top)
        write(signatures, tile, signature)


def job(
    lens: Lens,
    scene: Scene,
    bins: Bins,
    holes: Array,
    mote_starts: Array,
    others: Array,
    past: Past,
    signatures: Array,
    areas: Array,
) -> Job:
    """Sign a tile with its items, after all that is in `others`, and pass on the area that differs from the past.

    `mote_starts` is of the motes' bins, or empty where there are no motes.
    """
    return _bind, (
        lens,
        scene,
        bins,
        scene.items.view(np.uint64),
        holes.view(np.uint64),
        mote_starts,
        others,
        past,
        signatures,
        areas,
    )


@inline
def _compare(
    tile: int,
    worker: int,
    lens: Lens,
    scene: Scene,
    bins: Bins,
    item_words: Array,
    holes: Array,
    mote_starts: Array,
    others: Array,
    past: Past,
    signatures: Array,
    areas: Array,
) -> int:
    row, column, signature = tile // lens.columns, tile % lens.columns, read(others, tile)
    # A decal anywhere on a piece changes how its tint is rounded.
    all_others, last = sum_of(signature[0]), len(bins.entries) - 1
    for entry in range(bins.starts[tile], bins.starts[tile + 1]):
        ahead = element(bins.entries, min(entry + _AHEAD, last))
        prefetch(scene.rects, ahead * 8)
        prefetch(item_words, ahead * _ITEM_WORDS)
        prefetch(item_words, ahead * _ITEM_WORDS + WIDTH)
        index = element(bins.entries, entry)
        item, key = scene.items[unsigned(index)], _key_of_item(lens, scene, item_words, index)
        if item.cut:
            key = mix(key, _key_of_row(holes, item.cut - 1))
        if item.flags & TAKES_DECALS and is_tinted(item):
            key = mix(key, all_others)
        signature = _signed(signature, key, scene.rects, index, column * TILE, row * TILE)
        if item.flags & BACKDROP and hides(item) and fills(scene.rects, index, column * TILE, row * TILE):
            break  # a sea that moves behind the land repaints none of it
    write(signatures, tile, signature)
    area, (rows, columns, _) = areas[tile], past.signatures.shape
    area.left, area.top, area.right, area.bottom = 0, 0, TILE, TILE
    if 0 <= row + past.down < rows and 0 <= column + past.across < columns:
        before = read(past.signatures, (row + past.down) * columns + column + past.across)
        left, top, right, bottom = changed(before, signature)
        # A mote is sorted and shaded as a point, so a piece, light or shadow changes it outside its own rect.
        if not (right and len(mote_starts) and mote_starts[tile] < mote_starts[tile + 1]):
            area.left, area.top, area.right, area.bottom = left & -LINE, top, right + WIDTH & -LINE, bottom
    return GO_ON if area.right else DONE


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _compare, arguments)

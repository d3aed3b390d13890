"""Hashes of all that goes into a tile. Where one is as it was in the last frame, so are the tile's pixels."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.records import ITEM, Bins, Lens, Scene

_ITEM_WORDS = ITEM.itemsize // 8
_ODD = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(key: np.uint64, value: int | np.uint64) -> np.uint64:
    key = (key ^ np.uint64(value)) * _ODD
    return key ^ key >> np.uint64(29)


@inline
def mix_float(key: np.uint64, value: float) -> np.uint64:
    return mix(key, np.float64(value).view(np.uint64))


@inline
def sign_row(words: Array, row: int, count: int) -> np.uint64:
    """Hash one record, of an array that is seen as rows of uint64. The words are mixed apart, and so at once."""
    key = np.uint64(0)
    for word in range(count):
        key += mix(np.uint64(word) * _ODD, words[row, word] ^ words[row, word] >> np.uint64(32)) * np.uint64(
            2 * word + 1
        )
    return key


def as_words(records: Array) -> Array:
    return records.view(np.uint64).reshape(
        len(records), records.strides[0] // 8 if len(records) else records.itemsize // 8
    )


@kernel
def sign_records(words: Array, keys: Array) -> None:
    for row in range(len(words)):
        keys[row] = sign_row(words, row, words.shape[1])


@kernel
def sign_items(lens: Lens, scene: Scene, words: Array, holes: Array, keys: Array) -> None:
    for index, item in enumerate(scene.items):
        key = mix(sign_row(words, index, _ITEM_WORDS), scene.stamps[item.stamp].serial)
        key = mix(mix(key, lens.left + scene.rects[index, 0]), lens.top + scene.rects[index, 1])
        keys[index] = mix(key, sign_row(holes, item.cut - 1, 4)) if item.cut else key


@kernel
def sign_tiles(bins: Bins, keys: Array, signatures: Array) -> None:
    """Mix into each tile's signature the keys of what is binned on it, in order."""
    for tile in range(len(signatures)):
        key = mix(signatures[tile], 1)
        for entry in range(bins.starts[tile], bins.starts[tile + 1]):
            key = mix(key, keys[bins.entries[entry]])
        signatures[tile] = key


@kernel
def compare(signatures: Array, painted: Array, down: int, across: int, stale: Array) -> int:
    """Flag the tiles whose signatures differ from what `painted` holds so far along, and count them."""
    count = 0
    for row in range(signatures.shape[0]):
        for column in range(signatures.shape[1]):
            kept = 0 <= row + down < painted.shape[0] and 0 <= column + across < painted.shape[1]
            stale[row, column] = not (
                kept and painted[row + down, column + across] == signatures[row, column]
            )
            count += stale[row, column]
    return count

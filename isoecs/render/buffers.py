"""Arrays that are kept from frame to frame, since kernels allocate nothing."""

import functools
import math
import threading

import numpy as np
from numpy.typing import DTypeLike

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.native import atomic_add
from isoecs.render.records import Room

_CACHE_LINE = 64
_PAGE = 4096
_WORTH_A_THREAD = 1 << 21  # bytes


class Buffers:
    """Working arrays by name, which grow as they must."""

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}

    def get(self, name: str, count: int, dtype: DTypeLike, *shape: int) -> Array:
        """`count` elements of `shape`, holding whatever they held before or, after growing, zeros."""
        return self.at_least(name, count, dtype, *shape)[:count]

    def at_least(self, name: str, count: int, dtype: DTypeLike, *shape: int) -> Array:
        array = self._arrays.get(name)
        if array is None or len(array) < count:
            array = self._arrays[name] = aligned((count + count // 4 + 1, *shape), dtype)
        return array


def counting(count: int) -> Array:
    """0, 1, 2..., to be read and not written."""
    return _ramp(count.bit_length())[:count]


@functools.cache
def _ramp(bits: int) -> Array:
    return np.arange(1 << bits)


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that begin on a cache line, so that no set of lanes straddles two without need."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    block = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -block.ctypes.data % _CACHE_LINE
    return block[start : start + size].view(dtype).reshape(shape)


def make_ready(array: Array) -> None:
    """Have the system supply an array's memory now, on another thread, and not in the middle of a later frame."""
    words = array.view(np.int64)
    _touch_pages(words[:0], 0)  # compiled here, where an exit cannot cut that short
    if array.nbytes >= _WORTH_A_THREAD:
        threading.Thread(target=_touch_pages, args=(words, 0), name="isoecs").start()


@kernel
def _touch_pages(words: Array, zero: int) -> None:
    """Others may be writing them. A literal 0 would be compiled to a mere read."""
    for word in range(0, len(words), _PAGE // 8):
        atomic_add(words, word, zero)


def grown(array: Array, count: int) -> Array:
    """`array` if it has `count` elements, or else a copy with zeros after it for at least so many."""
    if len(array) >= count:
        return array
    larger = aligned((max(count, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # numpy copies records field by field
    return larger


def joined(arrays: list[Array], dtype: DTypeLike) -> Array:
    """Concatenate records, as plain bytes for speed."""
    return np.concatenate([np.empty(0, np.uint8), *(array.view(np.uint8) for array in arrays)]).view(dtype)


@inline
def first_free(room: Room, worker: int) -> int:
    return int(worker * room.size + (room.used[worker] if len(room.used) else 0))


@inline
def use_up_to(room: Room, worker: int, end: int) -> None:
    if len(room.used):
        room.used[worker] = end - worker * room.size

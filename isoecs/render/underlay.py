"""What lies under the GUI, kept so that a view's canvas can be drawn on and then put back."""

from collections.abc import Hashable

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.errors import InvalidValueError
from isoecs.jit import inline, int64, kernel
from isoecs.render.lanes import WIDTH, load, store

Patch = tuple[Hashable, int, int, int, int]
"""Something drawn over a frame: a token that is equal only for the same drawing, and its edges."""

NOT_KEPT = -1
"""In place of a log's length: what is drawn over need not be kept."""
NO_LOG = np.zeros(0, np.uint32)


class Underlay:
    """A log of runs of pixels, each followed by its place and its length."""

    def __init__(self) -> None:
        self.log, self.length = NO_LOG, 0
        self.patches: list[Patch] = []
        """From back to front."""
        self._words: Array | None = None

    def watch(self, frame: Pixels) -> Array:
        """The frame, flattened. It must be the same one until `restore`."""
        if self._words is None:
            self._words = flattened(frame)
        return self._words

    def reserve(self, words: int) -> Array:
        """The log, with room for so much more."""
        if self.length + words > len(self.log):
            old, self.log = self.log, np.empty(2 * (self.length + words), np.uint32)
            self.log[: self.length] = old[: self.length]
        return self.log

    def restore(self) -> None:
        if self._words is not None:
            _put_back(self._words, self.log, self.length)
        self._words, self.length, self.patches = None, 0, []


def flattened(frame: Pixels) -> Array:
    """A frame as one run of uint32, with whatever lies between its rows."""
    if frame.ndim != 3 or frame.shape[2] != 4 or frame.dtype != np.uint8 or not frame.size:
        raise InvalidValueError(f"a frame must be H x W x 4 uint8, not {frame.shape} {frame.dtype}")
    (height, width, _), (stride, spare) = frame.shape, divmod(frame.strides[0], 4)
    if frame.strides[1:] != (4, 1) or spare or stride < width or not frame.flags.writeable:
        raise InvalidValueError("a frame must be writable, with its rows in order and each in one piece")
    whole, length = frame.base, (height - 1) * stride + width
    if isinstance(whole, np.ndarray) and whole.flags.c_contiguous:  # `as_strided` takes several times as long
        offset = frame.__array_interface__["data"][0] - whole.__array_interface__["data"][0]
        return np.ndarray(length, np.uint32, whole, offset)
    return np.lib.stride_tricks.as_strided(frame.view(np.uint32), (length,), (4,))


@inline
def _copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    if count < WIDTH:
        for step in range(count):
            target[at + step] = source[start + step]
    else:
        for step in range(0, count - WIDTH, WIDTH):
            store(target, at + step, load(source, start + step))
        store(target, at + count - WIDTH, load(source, start + count - WIDTH))


@inline
def close_run(start: int, count: int, log: Array, length: int) -> int:
    """Follow a run that has been copied to the end of a log with its place and length, and give the log's."""
    if length == NOT_KEPT:
        return length
    log[length + count], log[length + count + 1] = start, count
    return length + count + 2


@inline
def keep(words: Array, start: int, count: int, log: Array, length: int) -> int:
    """Add a run to a log, and give its new length."""
    if length != NOT_KEPT:
        _copy(words, start, log, length, count)
    return close_run(start, count, log, length)


@kernel
def _put_back(words: Array, log: Array, length: int) -> None:
    while length:
        start, count = int64(log[length - 2]), int64(log[length - 1])
        length -= count + 2
        _copy(log, length, words, start, count)

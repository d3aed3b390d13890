"""What a game says of cells, over what their tiles do."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.render.layers import MAX_COST, MIN_COST, CellRange
from isoecs.terrain.blocks import NOWHERE, bounds, union, within

_FALSE = -1  # 0 is for no mark, so that the unmarked parts of a large map take no memory


class Marks:
    """An array for each kind of mark that has been made, over the terrain's extent."""

    def __init__(self, extent: CellRange) -> None:
        self.block: CellRange = NOWHERE
        """It holds every cell that has been marked."""
        self._extent = extent
        self._arrays: dict[str, Array] = {}

    def set(self, i: Array, j: Array, marks: dict[str, Array]) -> None:
        self.block = union([self.block, bounds(i, j)])
        for name, values in marks.items():
            if name not in self._arrays:
                self._arrays[name] = _blank(self._extent)
            self._arrays[name][j - self._extent[1], i - self._extent[0]] = np.where(values, values, _FALSE)

    def unset(self, i: Array, j: Array) -> None:
        for array in self._arrays.values():
            array[j - self._extent[1], i - self._extent[0]] = 0

    def move(self, extent: CellRange) -> None:
        """Follow the terrain to another extent, which must hold `block`."""
        for name, old in self._arrays.items():
            self._arrays[name] = _blank(extent)
            self._arrays[name][within(self.block, extent)] = old[within(self.block, self._extent)]
        self._extent = extent

    def found_in(self, block: CellRange) -> Iterator[tuple[str, Array, Array]]:
        """For each kind of mark that is in a block: a mask of where, and the values there."""
        for name, array in self._arrays.items():
            part = array[within(block, self._extent)]
            if (is_marked := part != 0).any():
                yield name, is_marked, np.maximum(part[is_marked], 0)

    def state(self) -> dict[str, tuple[list[int], list[int], list[float]]]:
        state = {}
        for name, is_marked, values in self.found_in(self.block):
            j, i = np.nonzero(is_marked)
            state[name] = (i + self.block[0]).tolist(), (j + self.block[1]).tolist(), values.tolist()
        return state


def _blank(extent: CellRange) -> Array:
    return np.zeros((extent[3] - extent[1], extent[2] - extent[0]), np.float32)


def checked_mark(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = np.asarray(value)
    if name == "cost":
        expected = f"from {MIN_COST:g} to {MAX_COST:g}"
        fits = array.dtype.kind in "iuf" and ((array >= MIN_COST) & (array <= MAX_COST)).all()
    else:
        expected, fits = "True or False", array.dtype.kind in "biuf" and ((array == 0) | (array == 1)).all()
    if not fits or array.shape not in ((), shape):
        raise InvalidValueError(
            f"{name} must be {expected}, once for all the cells or for each, not {value!r}"
        )
    return array

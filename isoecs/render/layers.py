"""Scenery: the tiles and pictures of a map, which are arrays and not entities."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from isoecs import checks
from isoecs.arrays import Array, Color
from isoecs.assets.look import Look
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT

MAX_CELLS = 8192 * 8192
MAX_CELL_HEIGHT = 64
MIN_COST, MAX_COST = 0.125, 1000
MAX_PARALLAX = 1000
MAX_PIXELS = 1e9
_EDITS_REMEMBERED = 1024

CellRange = tuple[int, int, int, int]
"""The first i and j, and one past the last i and j."""


@dataclass(frozen=True)
class Tile:
    """One kind of thing that a layer places.

    Without a `box` it lies flat and hides no entity. With one, centred on its place, entities sort round it.
    """

    look: Look
    box: tuple[float, float, float] | None = None
    material: str = "ground"
    shadow: Literal["box", "silhouette"] | None = None
    keeps_order: bool = True
    """Whether it is drawn in the layers' order against others that keep it, whatever their boxes say."""
    frames: tuple[tuple[Look, float], ...] = ()
    """An animation that replaces `look`: each frame, and its seconds."""
    solid: bool = False
    side: str | None = None
    """An image that repeats over the sides of a raised cell, in place of the tile's mean colour."""
    foot: tuple[float, float] = (0.0, 0.0)
    """How far along x and y the centre of its box is from its place."""
    cost: float | None = None
    """How dear it is for a path to cross, where plain ground is 1."""
    ramp: bool = False
    shaped: bool = False
    """Whether collision shapes of its own stand in for the whole cell, if it is solid."""


@dataclass(eq=False, kw_only=True)
class Layer:
    """What every layer has. All may be assigned during play, but `tiles` may only grow."""

    name: str = ""
    tiles: tuple[Tile, ...]
    visible: bool = True
    on_minimap: bool = True
    alpha: float = 1.0
    tint: Color = (255, 255, 255)
    z: float = 0.0
    """The height that it lies at, which lifts it on the screen."""
    offset: tuple[float, float] = (0.0, 0.0)
    """In pixels at zoom 1."""
    parallax: tuple[float, float] = (1.0, 1.0)
    parallax_origin: tuple[float, float] = (0.0, 0.0)
    """The point of the plane that, when at the centre of the view, leaves the layer unshifted."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "tiles" and tuple(value[: len(old := vars(self).get(name, ()))]) != tuple(old):
            raise InvalidValueError(f'layer "{self.name}": tiles may only be added to, at their end')
        super().__setattr__(name, value)

    def check_settings(self) -> None:
        name = f'layer "{self.name}"'
        checks.number(f"{name}: alpha", self.alpha, 0, 1)
        checks.numbers(f"{name}: tint", self.tint, 3, 0, 255)
        checks.number(f"{name}: z", self.z, -COORDINATE_LIMIT, COORDINATE_LIMIT)
        checks.numbers(f"{name}: parallax", self.parallax, 2, -MAX_PARALLAX, MAX_PARALLAX)
        checks.numbers(f"{name}: offset", self.offset, 2, -MAX_PIXELS, MAX_PIXELS)
        checks.numbers(f"{name}: parallax_origin", self.parallax_origin, 2, -MAX_PIXELS, MAX_PIXELS)


@dataclass(eq=False, kw_only=True)
class PictureLayer(Layer):
    """Tiles at free positions, drawn in the order given: `tiles[kinds[n]]` stands at `positions[n]`."""

    kinds: Array
    positions: Array
    """N x 2, the world's x and y."""
    repeat: tuple[float, float] = (0.0, 0.0)
    """The pixels after which it all repeats, across and down; 0 for never."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("kinds", "positions") and name in vars(self):
            raise InvalidValueError(f'layer "{self.name}": {name} cannot be assigned; make a new layer')
        if name == "kinds":
            value = _frozen(np.array(value, np.int64).ravel())
        elif name == "positions":
            value = _frozen(np.array(value, np.float64).reshape(-1, 2))
        elif name == "repeat":
            value = checks.numbers(f'layer "{self.name}": repeat', value, 2, 0, MAX_PIXELS)
        super().__setattr__(name, value)

    def __post_init__(self) -> None:
        if len(self.positions) != len(self.kinds) or not (np.abs(self.positions) <= COORDINATE_LIMIT).all():
            raise InvalidValueError(
                f'layer "{self.name}": each picture needs a position within {COORDINATE_LIMIT:g} cells'
            )
        if not ((self.kinds >= -1) & (self.kinds < len(self.tiles))).all():
            raise InvalidValueError(f'layer "{self.name}": kinds must be from -1 to {len(self.tiles) - 1}')


@dataclass(eq=False, kw_only=True)
class TileLayer(Layer):
    """Tiles on the grid's cells: `cells[j, i]` indexes `tiles`, or is -1. Change some with `set` or `paste`."""

    cells: Array
    heights: Array | None = None
    """How far each cell is raised, shaped like `cells`."""
    origin: tuple[int, int] = (0, 0)
    """The cell that `cells[0, 0]` is."""
    order: tuple[int, int] = (1, 1)
    """On an orthogonal grid, -1 draws the columns, or the rows, from last to first."""
    revision: int = field(default=0, init=False)
    _edits: list[CellRange] = field(default_factory=list, init=False, repr=False)

    def __setattr__(self, name: str, value: Any) -> None:
        is_edit = name in ("cells", "heights", "origin", "order") and name in vars(self)
        if name == "cells":
            value = _frozen(self._checked_cells(value).astype(np.int32, order="C"))
            if is_edit and value.shape != self.cells.shape:
                raise self._error(f"cells must keep their shape, {self.cells.shape}, not {value.shape}")
        elif name == "heights" and value is not None:
            value = _frozen(self._checked_heights(value, self.cells.shape))
        elif name == "origin":
            value = checks.numbers(
                "origin", value, 2, -2 * COORDINATE_LIMIT, 2 * COORDINATE_LIMIT, whole=True
            )
        super().__setattr__(name, value)
        if is_edit:
            self._record(self.extent)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy, however shallow, has cells of its own, and they are as frozen as the first's."""
        vars(self).update(state, _edits=list(state["_edits"]))
        for name in ("cells", "heights"):
            if state[name] is not None:
                vars(self)[name] = _frozen(state[name].copy())

    @property
    def extent(self) -> CellRange:
        (i, j), (rows, columns) = self.origin, self.cells.shape
        return i, j, i + columns, j + rows

    def get(self, i: int, j: int) -> Tile | None:
        """The tile on a cell, or None where there is none."""
        first_i, first_j, end_i, end_j = self.extent
        kind = self.cells[j - first_j, i - first_i] if first_i <= i < end_i and first_j <= j < end_j else -1
        return self.tiles[kind] if kind >= 0 else None

    def set(self, i: int, j: int, kind: int, *, height: float | None = None) -> None:
        """Put `tiles[kind]` on a cell, or empty it with -1."""
        self.paste(i, j, [[kind]], heights=None if height is None else [[height]])

    def paste(self, i: int, j: int, cells: ArrayLike, *, heights: ArrayLike | None = None) -> None:
        """Replace a block of cells, whose first is (i, j)."""
        if not (isinstance(i, Integral) and isinstance(j, Integral)):
            raise self._error(f"a cell is two whole numbers, not ({i!r}, {j!r})")
        block = self._checked_cells(cells)
        rows, columns = block.shape
        first_i, first_j, end_i, end_j = self.extent
        if not (first_i <= i <= end_i - columns and first_j <= j <= end_j - rows):
            raise self._error(
                f"{columns} x {rows} cells at ({i}, {j}) are outside it: "
                f"it runs from ({first_i}, {first_j}) to ({end_i - 1}, {end_j - 1})"
            )
        where = np.s_[j - first_j : j - first_j + rows, i - first_i : i - first_i + columns]
        if heights is not None:
            raised = self._checked_heights(heights, block.shape)
            if self.heights is None:
                vars(self)["heights"] = _frozen(np.zeros(self.cells.shape))  # which changes no cell
            _write(vars(self)["heights"], where, raised)
        _write(self.cells, where, block)
        self._record((i, j, i + columns, j + rows))

    def edits_since(self, revision: int) -> list[CellRange]:
        """The blocks that may have changed since the layer was at `revision`."""
        count = self.revision - revision
        return self._edits[len(self._edits) - count :] if count <= len(self._edits) else [self.extent]

    def _record(self, edit: CellRange) -> None:
        self.revision += 1
        self._edits.append(edit)
        del self._edits[:-_EDITS_REMEMBERED]

    def _array(self, name: str, values: ArrayLike, kind: type | None = None) -> Array:
        try:
            return np.asarray(values, kind)
        except (TypeError, ValueError):
            raise self._error(f"{name} must be numbers, in rows of one length") from None

    def _checked_cells(self, cells: ArrayLike) -> Array:
        array = self._array("cells", cells)
        if array.ndim != 2 or array.dtype.kind not in "iub":
            raise self._error(
                f"cells must be a 2-D array of integers, not {array.dtype} of shape {array.shape}"
            )
        if array.size > MAX_CELLS:
            raise self._error(f"{array.size:,} cells are more than the limit of {MAX_CELLS:,}")
        if array.size and not -1 <= array.min() <= array.max() < len(self.tiles):
            j, i = np.argwhere((array < -1) | (array >= len(self.tiles)))[0]
            raise self._error(
                f"cells[{j}, {i}] is {array[j, i]}, but must be from -1 to {len(self.tiles) - 1}"
            )
        return array

    def _checked_heights(self, heights: ArrayLike, shape: tuple[int, ...]) -> Array:
        array = self._array("heights", heights, np.float64).copy()
        if array.shape != shape:
            raise self._error(f"heights must have the shape of the cells, {shape}, not {array.shape}")
        if len(wrong := np.argwhere(~((array >= 0) & (array <= MAX_CELL_HEIGHT)))):
            j, i = wrong[0]
            raise self._error(f"heights[{j}, {i}] is {array[j, i]}, but must be from 0 to {MAX_CELL_HEIGHT}")
        return array

    def _error(self, cause: str) -> InvalidValueError:
        return InvalidValueError(f'layer "{self.name}": {cause}' if self.name else cause)


def _frozen(array: Array) -> Array:
    """Kernels trust these arrays, so only the checked methods may write to them."""
    array.flags.writeable = False
    return array


def _write(array: Array, where: tuple[slice, slice], values: Array) -> None:
    array.flags.writeable = True
    array[where] = values
    array.flags.writeable = False

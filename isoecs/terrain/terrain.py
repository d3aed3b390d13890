"""The map's layers, a game's marks and what stands still, summed up cell by cell."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.geometry import Grid
from isoecs.render.layers import MAX_CELLS, CellRange, Layer, Tile, TileLayer
from isoecs.terrain.blocks import NOWHERE, bounds, checked_cells, overlap, patches, union, within
from isoecs.terrain.marks import Marks, checked_mark
from isoecs.terrain.slopes import TALL, cell_shape, ramp_plane

_EDITS_REMEMBERED = 1024
_CELLS_WORTH_A_CALL = 4096
_PATCH = 512
_TRAITS = np.dtype(
    [("filled", "?"), ("solid", "?"), ("ground", "?"), ("ramp", "?"), ("tall", "f8"), ("cost", "f4")]
)


class Map(Protocol):
    @property
    def grid(self) -> Grid: ...
    @property
    def layers(self) -> list[Layer]: ...


class Terrain:
    """What each cell is like. Call `update` before reading the arrays, and do not write to them.

    They are indexed [j, i] from the cell `origin`, and are replaced when layers come and go.
    """

    solid: Array
    """Whether it blocks walking."""
    opaque: Array
    """Whether it blocks sight and shots."""
    floor: Array
    """Whether any layer has a tile there."""
    height: Array
    """The z of its highest flat tile of the class `ground`, or 0."""
    ramp: Array
    """Whether it slopes to join neighbours up to RAMP_REACH higher or lower."""
    cost: Array
    """How dear it is to cross: that of its topmost tile that has a cost, or 1."""
    filled: Array
    """Whether a tile or a mark makes it solid from side to side, as against something that stands on it."""
    wall_height: Array
    """How far above `height` a tile or a mark makes it opaque: 0 if not at all, infinite for a mark."""

    def __init__(self, source: Map) -> None:
        self.grid = source.grid
        self.revision = 0
        self.extent: CellRange = NOWHERE
        self.is_level = True
        """True only if every height is 0."""
        self.has_walls = False
        """False only if every `wall_height` is 0."""
        self.has_costs = False
        """False only if every `cost` is 1."""
        self.before_update: list[Callable[[], None]] = []
        """Called at the start of `update`, to `cover` and `uncover`."""
        self.tiles_of: Callable[[TileLayer], Sequence[Tile]] = lambda layer: layer.tiles
        """Replace it to say more of a layer's tiles than they do themselves."""
        self._source = source
        self._settings: list[Any] = []
        self._seen: dict[TileLayer, int] = {}
        self._edits: list[CellRange] = []
        self._stale: list[CellRange] = []
        self._marks = Marks(NOWHERE)
        self._covers: dict[Hashable, tuple[Array, Array, bool]] = {}
        self._traits: dict[TileLayer, Array] = {}
        self._is_blank = True
        self._allocate(NOWHERE)

    @property
    def origin(self) -> tuple[int, int]:
        return self.extent[0], self.extent[1]

    @property
    def layers(self) -> Collection[TileLayer]:
        """Those that it sums up: all the tile layers that have no parallax."""
        return self._seen.keys()

    def update(self) -> None:
        """Catch up with the layers, the grid and static bodies. It takes microseconds if none has changed."""
        for listener in self.before_update:
            listener()
        layers = [each for each in self._source.layers if isinstance(each, TileLayer)]
        settings = [self._source.grid, *[(each, each.z, each.origin, each.parallax) for each in layers]]
        if settings != self._settings:
            self._rebuild([layer for layer in layers if tuple(layer.parallax) == (1, 1)])
            self._settings = settings
        for layer, revision in self._seen.items():
            if layer.revision != revision:
                self._stale += layer.edits_since(revision)
                self._seen[layer] = layer.revision
        if self._stale:
            stale, self._stale = dict.fromkeys(self._stale), []
            whole = union(stale)
            is_dense = (whole[2] - whole[0]) * (whole[3] - whole[1]) < len(stale) * _CELLS_WORTH_A_CALL
            for block in [whole] if is_dense or whole in stale else stale:
                for patch in patches(block, _PATCH):
                    if not (self._is_blank and self._has_nothing_in(patch)):
                        self._sum_up(patch)
            self._is_blank = False
            for block in [whole] if whole in stale else stale:
                self._record(block)

    def edits_since(self, revision: int) -> list[CellRange]:
        """The blocks of cells that may have changed since the terrain was at `revision`."""
        count = self.revision - revision
        return self._edits[len(self._edits) - count :] if count <= len(self._edits) else [self.extent]

    def set(
        self,
        i: ArrayLike,
        j: ArrayLike,
        *,
        solid: ArrayLike | None = None,
        opaque: ArrayLike | None = None,
        cost: ArrayLike | None = None,
        ramp: ArrayLike | None = None,
    ) -> None:
        """Overrule the tiles on a cell, or on arrays of them. If not given, `opaque` follows `solid`."""
        given = {"solid": solid, "opaque": solid if opaque is None else opaque, "cost": cost, "ramp": ramp}
        i, j = checked_cells(i, j)
        marks = {
            name: checked_mark(name, value, i.shape) for name, value in given.items() if value is not None
        }
        if not i.size:
            return
        self.update()
        block = bounds(i, j)
        if (extent := union([self.extent, block])) != self.extent:
            self._allocate(extent)
        self._marks.set(i, j, marks)
        self._stale.append(block)
        self.update()

    def unset(self, i: ArrayLike, j: ArrayLike) -> None:
        """Take the marks off cells, so that their tiles speak for them again."""
        i, j = self._inside(*checked_cells(i, j))
        if i.size:
            self._marks.unset(i, j)
            self._stale.append(bounds(i, j))
        self.update()

    def unset_all(self) -> None:
        self._marks, self._settings = Marks(self.extent), []

    def cover(self, key: Hashable, i: Array, j: Array, *, opaque: bool) -> None:
        """Have cells count as solid, from the next `update` until `uncover(key)`."""
        self.uncover(key)
        self._covers[key] = i, j, opaque
        self._count(i, j, opaque, 1)

    def uncover(self, key: Hashable) -> None:
        if key in self._covers:
            self._count(*self._covers.pop(key), -1)

    def sample(self, array: Array, i: Array, j: Array) -> Array:
        """What one of the arrays holds for any cells: 0 or False for those off the map."""
        column, row = i - self.extent[0], j - self.extent[1]
        inside = (column >= 0) & (column < array.shape[1]) & (row >= 0) & (row < array.shape[0])
        if not array.size:
            return np.zeros(np.shape(inside), array.dtype)
        return np.asarray(np.where(inside, array[row * inside, column * inside], array.dtype.type(0)))

    def height_at(self, xs: ArrayLike, ys: ArrayLike) -> Array:
        """The z of the ground at points, sloping on ramps, as of the last `update`."""
        x, y = np.broadcast_arrays(np.asarray(xs, float), np.asarray(ys, float))
        i, j = self.grid.cells_at(x, y)
        height, sloping = self.sample(self.height, i, j), self.sample(self.ramp, i, j)
        if sloping.any():
            centers, middle, gradient = self.ramp_planes(np.asarray(i)[sloping], np.asarray(j)[sloping])
            arms = np.column_stack([x[sloping], y[sloping]]) - centers
            height[sloping] = middle + (arms * gradient).sum(axis=1)
        return height

    def point(self, i: int, j: int) -> tuple[float, float, float]:
        """Where to stand on a cell: its centre, at the height that the ground has now."""
        self.update()
        x, y = self.grid.center(i, j)
        return x, y, float(self.height_at(x, y))

    def ramp_planes(self, i: Array, j: Array) -> tuple[Array, Array, Array]:
        """For N cells that are ramps: their centres, the heights there, and their gradients."""
        centers = np.column_stack(self.grid.centers(i, j))
        around = centers[:, None] + cell_shape(self.grid).neighbours
        cells = self.grid.cells_at(around[..., 0], around[..., 1])
        heights, ramps = self.sample(self.height, *cells), self.sample(self.ramp, *cells)
        return centers, *ramp_plane(self.grid, self.sample(self.height, i, j), heights, ramps)

    def state(self) -> dict[str, tuple[list[int], list[int], list[float]]]:
        """The marks, as plain data: for each kind, the i, the j and the values."""
        return self._marks.state()

    def restore(self, state: dict[str, tuple[list[int], list[int], list[float]]]) -> None:
        self.unset_all()
        for name in ("solid", "opaque", "cost", "ramp"):
            if name in state and state[name][0]:
                i, j, values = state[name]
                self.set(i, j, **{name: values})

    def _rebuild(self, layers: list[TileLayer]) -> None:
        self._allocate(union([self._marks.block, *(layer.extent for layer in layers)]))
        self.grid, self._traits = self._source.grid, {}
        self._seen = {layer: layer.revision for layer in layers}

    def _allocate(self, extent: CellRange) -> None:
        shape = rows, columns = extent[3] - extent[1], extent[2] - extent[0]
        if rows * columns > MAX_CELLS:
            raise InvalidValueError(
                f"the terrain would span {columns:,} x {rows:,} cells, more than the limit of {MAX_CELLS:,}"
            )
        self._marks.move(extent)
        self.extent, self.is_level, self.has_walls, self.has_costs = extent, True, False, False
        self.solid, self.opaque, self.floor, self.ramp, self.filled = np.zeros((5, *shape), bool)
        self.height, self.wall_height = np.zeros((2, *shape))
        self.cost = np.ones(shape, np.float32)
        self._covered = np.zeros((2, *shape), np.int32)
        for cover in self._covers.values():
            self._count(*cover, 1)
        self._stale, self._is_blank = [extent], True
        self._edits.clear()  # so that every reader is told of the whole extent

    def _count(self, i: Array, j: Array, opaque: bool, change: int) -> None:
        i, j = self._inside(i, j)
        if i.size:
            self._covered[: 1 + opaque, j - self.extent[1], i - self.extent[0]] += change
            self._stale.append(bounds(i, j))

    def _inside(self, i: Array, j: Array) -> tuple[Array, Array]:
        first_i, first_j, end_i, end_j = self.extent
        inside = (i >= first_i) & (i < end_i) & (j >= first_j) & (j < end_j)
        return i[inside], j[inside]

    def _record(self, block: CellRange) -> None:
        self.revision += 1
        self._edits.append(block)
        del self._edits[:-_EDITS_REMEMBERED]

    def _traits_of(self, layer: TileLayer) -> Array:
        """A record for each kind of tile, and a last one, which -1 finds, for none."""
        if layer not in self._traits or len(self._traits[layer]) <= len(layer.tiles):
            records = [
                (
                    tile.solid and not tile.shaped,
                    tile.solid,
                    tile.box is None and tile.material == "ground",
                    tile.ramp,
                    tile.box[2] if tile.box else 0,
                    tile.cost or 0,
                )
                for tile in self.tiles_of(layer)
            ]
            self._traits[layer] = np.array([*records, (0,) * 6], _TRAITS)
        return self._traits[layer]

    def _has_nothing_in(self, block: CellRange) -> bool:
        """The empty parts of a sparse map are left unwritten, and so take no memory."""
        for layer in self._seen:
            shared = overlap(block, layer.extent)
            if shared and layer.cells[within(shared, layer.extent)].max() >= 0:
                return False
        is_covered = self._covers and self._covered[0][within(block, self.extent)].any()
        return not (is_covered or any(self._marks.found_in(block)))

    def _sum_up(self, block: CellRange) -> None:
        where = within(block, self.extent)
        solid, opaque, floor = self.solid[where], self.opaque[where], self.floor[where]
        ramp, filled, cost = self.ramp[where], self.filled[where], self.cost[where]
        height, top = self.height[where], self.wall_height[where]
        solid[:], floor[:], ramp[:], filled[:], cost[:] = False, False, False, False, 1
        height[:], top[:] = -np.inf, -np.inf
        for layer in self._seen:
            if (shared := overlap(block, layer.extent)) is None:
                continue
            part, own, traits = within(shared, block), within(shared, layer.extent), self._traits_of(layer)
            kinds = layer.cells[own]
            base = layer.z if layer.heights is None else layer.z + layer.heights[own]
            floor[part] |= kinds >= 0
            for name, array in (("filled", filled), ("solid", solid), ("ramp", ramp)):
                if traits[name].any():
                    array[part] |= traits[name][kinds]
            if traits["cost"].any():
                np.copyto(cost[part], costs := traits["cost"][kinds], where=costs > 0)
            if traits["ground"].any():
                np.maximum(height[part], base, out=height[part], where=traits["ground"][kinds])
            if traits["tall"].any():
                tall = traits["tall"][kinds]
                np.maximum(top[part], base + tall, out=top[part], where=tall > 0)
        height[height == -np.inf] = 0
        top -= height
        opaque[:] = solid & (top >= TALL)
        top[~(opaque & filled)] = 0
        for name, is_marked, values in self._marks.found_in(block):
            getattr(self, name)[where][is_marked] = values
            if name == "solid":
                filled[is_marked] = values
            elif name == "opaque":
                top[is_marked] = np.where(values, np.inf, 0)
        if self._covers:
            solid |= self._covered[0][where] > 0
            opaque |= self._covered[1][where] > 0
        self.is_level = self.is_level and not height.any()
        self.has_walls = self.has_walls or bool(top.any())
        self.has_costs = self.has_costs or bool((cost != 1).any())

"""Turning the part of a layer that lies in a rectangle into items."""

import bisect
import itertools
import math
from collections.abc import Hashable

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.geometry import COORDINATE_LIMIT, Grid
from isoecs.render import terrain
from isoecs.render.art import Art
from isoecs.render.layers import CellRange, Layer, PictureLayer, TileLayer
from isoecs.render.materials import GROUND, STAGES, STANDING, Materials
from isoecs.render.records import (
    AUTOMATIC,
    BACKDROP,
    BOX_SHADOW,
    FIGURE,
    FLOOR,
    ITEM,
    NO_SHADOW,
    SILHOUETTE_SHADOW,
    UNRANKED,
)
from isoecs.render.spatial import Rect

_SHADOWS = {None: NO_SHADOW, "box": BOX_SHADOW, "silhouette": SILHOUETTE_SHADOW}
_LAYER_SHIFT = 32
_MOST_REPEATS = 1 << 20


def layer_and_place(identity: int) -> tuple[int, int]:
    """From a tile's id, its layer's number and its flat index among that layer's cells or pictures."""
    return divmod(-1 - identity, 1 << _LAYER_SHIFT)


class Placer:
    """One layer, made ready to draw."""

    def __init__(self, layer: Layer, number: int, grid: Grid, art: Art, materials: Materials) -> None:
        self.layer, self.number = layer, number
        self._grid, self._art = grid, art
        tiles = layer.tiles
        self.images = {
            look.image for tile in tiles for look in (tile.look, *(look for look, _ in tile.frames))
        }
        self.images |= {tile.side for tile in tiles if tile.side}
        self.kinds = kinds = np.zeros(len(tiles), ITEM)
        kinds["look"] = [art.number(tile.look) for tile in tiles]
        kinds["material"] = [materials.number(tile.material) for tile in tiles]
        kinds["shadow"] = [_SHADOWS[tile.shadow] for tile in tiles]
        kinds["rank"] = [0 if tile.keeps_order else UNRANKED for tile in tiles]
        kinds["shading"] = kinds["blend"] = AUTOMATIC
        boxes = [
            checks.numbers(f'layer "{layer.name}": a box', tile.box or (1, 1, 0), 3, 0, COORDINATE_LIMIT)
            for tile in tiles
        ]
        kinds["x1"], kinds["y1"], kinds["z1"] = np.reshape(boxes, (-1, 3)).T * [[0.5], [0.5], [1]]
        kinds["x0"], kinds["y0"] = -kinds["x1"], -kinds["y1"]
        for sides, axis in [(("x0", "x1"), 0), (("y0", "y1"), 1)]:
            for side in sides:
                kinds[side] += [tile.foot[axis] for tile in tiles]
        kinds["flags"] = np.where(
            kinds["z1"] == 0, FLOOR, np.where(kinds["shadow"] == SILHOUETTE_SHADOW, FIGURE, 0)
        )
        self.lies_flat = np.array(
            [tile.box is None and materials[tile.material].stage == STAGES[GROUND] for tile in tiles], bool
        )
        self.has_flat, self._all_flat = bool(self.lies_flat.any()), bool(self.lies_flat.all())
        self._halves = None
        if grid.orientation == "isometric" and grid.tile[1] % 2:
            # Every other diagonal is on a half pixel, which Tiled rounds upward for art that is upside down.
            self._halves = 0.5 - 1e-4 * np.array([sum(tile.look.matrix[2:]) < 0 for tile in tiles])
        self._animations = {
            kind: (
                [art.number(look) for look, _ in tile.frames],
                list(itertools.accumulate(s for _, s in tile.frames)),
            )
            for kind, tile in enumerate(tiles)
            if sum(seconds for _, seconds in tile.frames) > 0
        }
        self.frames: dict[int, int] = {}
        """The look that each animated kind shows now."""
        self._still = 0.0, 0.0  # between these times no animation changes its frame
        looks = [
            *kinds["look"].tolist(),
            *(look for frames, _ in self._animations.values() for look in frames),
        ]
        extents = art.extents[looks or [0]]
        self._reach = np.array([*extents[:, :2].min(axis=0), *extents[:, 2:].max(axis=0)])
        self.casts = bool(kinds["shadow"].any())
        self.widest = float(np.abs(self._reach[::2]).max())
        self._tallest_art = max(-self._reach[1] / grid.projection.rise, float(kinds["z1"].max(initial=0)))
        self.settings: Hashable = None
        """All that may be assigned and changes the items, but for the cells."""
        self.revision = layer.revision if isinstance(layer, TileLayer) else 0
        self.highest = (
            float(layer.heights.max(initial=0))
            if isinstance(layer, TileLayer) and layer.heights is not None
            else 0.0
        )

    def update(self, time: float) -> list[Rect]:
        """Catch up with the layer and the clock, and return the parts of the plane where cells have changed."""
        layer = self.layer
        try:
            points = layer.tint, layer.offset, layer.parallax, layer.parallax_origin
            settings = (
                layer.visible,
                layer.alpha,
                layer.z,
                getattr(layer, "origin", None),
                *map(tuple, points),
            )
        except TypeError:
            layer.check_settings()  # names the one that is no sequence
            raise
        if settings != self.settings:
            layer.check_settings()
            self.settings = settings
            self.kinds["alpha"] = layer.alpha
            self.kinds["red"], self.kinds["green"], self.kinds["blue"] = np.divide(layer.tint, 255)
        if not self._still[0] <= time < self._still[1]:
            wait = math.inf
            for kind, (looks, ends) in self._animations.items():
                phase = (time + 1e-9) % ends[-1]
                frame = min(bisect.bisect_right(ends, phase), len(looks) - 1)
                wait = min(wait, ends[frame] - phase)
                if self.frames.get(kind) != looks[frame]:
                    self.frames[kind] = self.kinds["look"][kind] = looks[frame]
            self._still = time, time + wait - 1e-6
        if not isinstance(layer, TileLayer) or layer.revision == self.revision:
            return []
        edits, self.revision = layer.edits_since(self.revision), layer.revision
        for i, j, end_i, end_j in edits if layer.heights is not None else ():
            left, top = layer.origin
            block = layer.heights[j - top : end_j - top, i - left : end_i - left]  # type: ignore[index]
            self.highest = float(block.max(initial=self.highest))
        return [self._drawn_on(edit) for edit in edits]

    @property
    def has_standing(self) -> bool:
        return self.highest > 0 or self.layer.z > 0 or not self._all_flat

    @property
    def tallest(self) -> float:
        """How high anything in it may cast a shadow from."""
        return float(self.layer.z + self.highest + self._tallest_art * self.casts)

    def shift(self, center: tuple[float, float] | None) -> tuple[float, float]:
        """How far parallax moves the layer on the plane, with `center` at the middle of the view."""
        (across, down), (left, top) = self.layer.parallax, self.layer.parallax_origin
        return (
            (0.0, 0.0)
            if center is None
            else ((center[0] - left) * (1 - across), (center[1] - top) * (1 - down))
        )

    def animated_in(self, rect: Rect) -> list[int]:
        return sorted(set(self._find(rect)[1].tolist()) & set(self.frames)) if self.frames else []

    def ground(self, rect: Rect, material: int | None = None) -> Array:
        """The items that lie flat on the ground, in the layer's order: all, or those of one material class."""
        wanted = self.lies_flat if material is None else self.lies_flat & (self.kinds["material"] == material)
        items = self._items(rect, wanted & (self.layer.z <= 0))[0]
        items = items.compress(items["z0"] <= 0) if self.highest else items
        items["flags"] |= BACKDROP
        return items

    def standing(self, rect: Rect) -> Array:
        """All the other items, in the layer's order."""
        is_raised = self.highest > 0 or self.layer.z > 0
        items, kinds = self._items(rect, ~self.lies_flat | is_raised)
        if not is_raised:
            return items
        raised = self.lies_flat[kinds] & (items["z0"] > 0)
        kept = raised | ~self.lies_flat[kinds]
        items, kinds, raised = items.compress(kept), kinds[kept], raised[kept]
        items["stage"][raised] = STANDING
        items["rank"][raised | (items["z0"] > self.layer.z)] = UNRANKED
        return terrain.with_sides(self._art, self._grid, self.layer, items, kinds, raised)

    def _margins(self) -> Array:
        """How far what is drawn reaches from its place on the ground: left, top, right and bottom."""
        layer, rise = self.layer, self._grid.projection.rise
        lift = np.array([0, layer.z + self.highest, 0, layer.z]) * rise
        return np.asarray(self._reach + np.tile(layer.offset, 2) - lift + [-2, -2, 2, 2])

    def _drawn_on(self, cells: CellRange) -> Rect:
        i, j, end_i, end_j = cells
        across, down = self._grid.center_on_plane([i - 1, end_i, i - 1, end_i], [j - 1, j - 1, end_j, end_j])
        left, top, right, bottom = self._margins() + np.array(
            [across.min(), down.min(), across.max(), down.max()]
        )
        return left, top, right, bottom

    def _find(self, rect: Rect, wanted: Array | None = None) -> tuple[Array, Array, Array, Array]:
        """The flat index, kind and place on the plane of all that may draw on a rectangle, in the layer's order."""
        layer = self.layer
        wanted = np.append(np.ones(len(self.kinds), bool) if wanted is None else wanted, False)  # for -1
        left, top, right, bottom = area = np.subtract(rect, self._margins()[[2, 3, 0, 1]])
        if isinstance(layer, TileLayer):
            j, i = _cells_near(self._grid, layer, area, wanted)
            places, kinds = j * layer.cells.shape[1] + i, layer.cells[j, i]
            across, down = self._grid.center_on_plane(i + layer.origin[0], j + layer.origin[1])
        else:
            assert isinstance(layer, PictureLayer)
            places, across, down = _pictures_near(self._grid, layer, area, wanted)
            kinds = layer.kinds[places]
        chosen = np.flatnonzero((across >= left) & (across <= right) & (down >= top) & (down <= bottom))
        if isinstance(layer, TileLayer):
            ways = layer.order if self._grid.orientation == "orthogonal" else (1, 1)
            chosen = chosen[np.lexsort((across[chosen] * ways[0], down[chosen] * ways[1]))]
        return places[chosen], kinds[chosen], across[chosen], down[chosen]

    def _items(self, rect: Rect, wanted: Array) -> tuple[Array, Array]:
        layer, projection = self.layer, self._grid.projection
        places, kinds, across, down = self._find(rect, wanted & layer.visible)
        items = self.kinds.take(kinds)
        x, y = projection.to_world(across, down)
        z: Array | float = layer.z
        if isinstance(layer, TileLayer):
            left, top = layer.offset  # rounded together with the centres, as Tiled does
            half = 0.5 if self._halves is None else self._halves.take(kinds)
            across, down = np.floor(across + left + 0.5) - left, np.floor(down + top + half) - top
            z = z if layer.heights is None else layer.heights.ravel()[places] + z
        for low, high, place in (("x0", "x1", x), ("y0", "y1", y), ("z0", "z1", z)):
            items[low] += place
            items[high] += place
        items["across"] = across + layer.offset[0]
        items["down"] = down + layer.offset[1] - z * projection.rise
        first = self.number << _LAYER_SHIFT
        items["id"] = -1 - first - places
        # Ranks are compared between the flat and the standing, so both take theirs from the same count.
        items["rank"] = np.where(items["rank"] == UNRANKED, UNRANKED, first + self._ranks(places))
        return items, kinds

    def _ranks(self, places: Array) -> Array:
        layer, grid = self.layer, self._grid
        if not isinstance(layer, TileLayer):
            return places
        rows, columns = layer.cells.shape
        j, i = np.divmod(places, columns)
        if grid.orientation == "isometric":  # by diagonals, each no longer than the shorter side
            return np.asarray((i + j) * min(rows, columns) + (i if columns <= rows else rows - 1 - j))
        if grid.orientation == "orthogonal":
            i, j = (
                n if way > 0 else size - 1 - n
                for n, way, size in zip((i, j), layer.order, (columns, rows), strict=True)
            )
        is_lower = (
            ((i + layer.origin[0]) % 2 == 1) == (grid.lattice.odd_i_down > 0)
            if grid.lattice.odd_i_down
            else 0
        )
        return np.asarray((2 * j + is_lower) * columns + i)


def _cells_near(grid: Grid, layer: TileLayer, area: Array, wanted: Array) -> tuple[Array, Array]:
    """The rows and columns of the wanted cells in a block that holds all those centred in an area of the plane."""
    origin, per_i, per_j, _, _ = grid.lattice
    corners = np.array([area[[0, 2, 0, 2]] - origin[0], area[[1, 1, 3, 3]] - origin[1]])
    steps = np.linalg.solve(np.column_stack([per_i, per_j]), corners) - np.reshape(layer.origin, (2, 1))
    (i, j), (end_i, end_j) = np.maximum(
        [np.floor(steps.min(axis=1)) - 1, np.ceil(steps.max(axis=1)) + 2], 0
    ).astype(int)
    rows, columns = np.nonzero(wanted[layer.cells[j:end_j, i:end_i]])
    return rows + j, columns + i


def _pictures_near(grid: Grid, layer: PictureLayer, area: Array, wanted: Array) -> tuple[Array, Array, Array]:
    """The wanted pictures and their places on the plane, each as often as it repeats within an area."""
    places = np.flatnonzero(wanted[layer.kinds])
    points = list(grid.projection.to_plane(*layer.positions[places].T))
    for axis, period in enumerate(layer.repeat):
        if period and len(places):
            count = min(int((area[axis + 2] - area[axis]) // period) + 1, _MOST_REPEATS // len(places) + 1)
            first = area[axis] + (points[axis] - area[axis]) % period
            points[axis], points[1 - axis] = (
                (first[:, None] + np.arange(count) * period).ravel(),
                points[1 - axis].repeat(count),
            )
            places = places.repeat(count)
    return places, points[0], points[1]

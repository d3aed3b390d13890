"""Turning the part of a layer that lies in a rectangle into items."""

import bisect
import itertools
import math
from collections.abc import Hashable

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.geometry import COORDINATE_LIMIT, Grid, Projection
from isoecs.jit import inline, kernel
from isoecs.render import terrain
from isoecs.render.art import Art
from isoecs.render.finding import spots_in
from isoecs.render.layers import CellRange, Layer, TileLayer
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
_to_world = inline(Projection.to_world)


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
        self._halves = np.full(len(tiles) * isinstance(layer, TileLayer), 0.5)
        if len(self._halves) and grid.orientation == "isometric" and grid.tile[1] % 2:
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
        self._is_animated = np.array([kind in self._animations for kind in range(len(tiles))], bool)
        self.frames: dict[int, int] = {}
        """The look that each animated kind shows now."""
        self._still = 0.0, 0.0  # between these times no animation changes its frame
        looks = [
            *kinds["look"].tolist(),
            *(look for frames, _ in self._animations.values() for look in frames),
        ]
        extents = art.extents[looks or [0]]
        self._reach: list[float] = [
            *extents[:, :2].min(axis=0).tolist(),
            *extents[:, 2:].max(axis=0).tolist(),
        ]
        self.casts = bool(kinds["shadow"].any())
        self.widest = max(map(abs, self._reach[::2]))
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
                bool(layer.visible),
                layer.alpha,
                layer.z,
                getattr(layer, "origin", None),
                getattr(layer, "repeat", None),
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
        return sorted(set(self._spots(rect, self._is_animated)["kind"].tolist())) if self.frames else []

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

    def _margins(self) -> Rect:
        """How far what is drawn reaches from its place on the ground: left, top, right and bottom."""
        (left, top, right, bottom), (across, down) = self._reach, map(float, self.layer.offset)
        rise = self._grid.projection.rise
        down -= float(self.layer.z) * rise
        return left + across - 2, top + down - self.highest * rise - 2, right + across + 2, bottom + down + 2

    def _drawn_on(self, cells: CellRange) -> Rect:
        (i, j, end_i, end_j), (left, top, right, bottom) = cells, self._margins()
        across, down = self._grid.center_on_plane([i - 1, end_i, i - 1, end_i], [j - 1, j - 1, end_j, end_j])
        return across.min() + left, down.min() + top, across.max() + right, down.max() + bottom

    def _spots(self, rect: Rect, wanted: Array) -> Array:
        """All of some kinds that may draw on a rectangle."""
        left, top, right, bottom = self._margins()
        area = rect[0] - right, rect[1] - bottom, rect[2] - left, rect[3] - top
        return spots_in(self._grid, self.layer, area, wanted)

    def _items(self, rect: Rect, wanted: Array) -> tuple[Array, Array]:
        """And the kind of each."""
        layer, spots = self.layer, self._spots(rect, wanted & bool(self.layer.visible))
        heights = getattr(layer, "heights", None)
        lifts = np.zeros(len(spots)) if heights is None else heights.take(spots["place"])
        items, shift = (
            np.empty(len(spots), ITEM),
            (float(layer.offset[0]), float(layer.offset[1]), float(layer.z)),
        )
        _stand(self._grid.projection, self.kinds, spots, lifts, shift, self._halves, self.number, items)
        return items, spots["kind"]


@kernel
def _stand(
    projection: Projection,
    kinds: Array,
    spots: Array,
    lifts: Array,
    shift: tuple[float, float, float],
    halves: Array,
    layer: int,
    items: Array,
) -> None:
    """Put an item of its kind on each spot. `shift` is the layer's offset and z."""
    left, top, first = shift[0], shift[1], layer << _LAYER_SHIFT
    for n, spot in enumerate(spots):
        items[n] = kinds[spot.kind]
        item, across, down = items[n], spot.across + left, spot.down + top
        (x, y), z = _to_world(projection, spot.across, spot.down, 0.0), lifts[n] + shift[2]
        item.x0, item.x1, item.y0, item.y1 = item.x0 + x, item.x1 + x, item.y0 + y, item.y1 + y
        item.z0, item.z1 = item.z0 + z, item.z1 + z
        if len(halves):  # the offset is rounded together with a cell's centre, as Tiled does
            across, down = np.floor(across + 0.5), np.floor(down + halves[spot.kind])
        item.across, item.down, item.id = across, down - z * projection.rise, -1 - first - spot.place
        if item.rank != UNRANKED:  # ranks are compared between layers, and between the flat and the standing
            item.rank = first + spot.rank

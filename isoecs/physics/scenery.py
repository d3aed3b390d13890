"""The map's solids, made chunk by chunk when something first comes near."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from isoecs.arrays import Array
from isoecs.physics.borders import OVERLAP, borders, chunk_cells
from isoecs.physics.covers import Covers
from isoecs.physics.outlines import Outlines
from isoecs.physics.records import CHUNK, SOLID
from isoecs.physics.tiled import MapRules
from isoecs.render.buffers import joined
from isoecs.render.layers import CellRange
from isoecs.terrain import Terrain

if TYPE_CHECKING:
    from isoecs.maps import MapObject

Chunk: TypeAlias = tuple[int, int]
Bounds: TypeAlias = tuple[float, float, float, float]
NOTHING = np.zeros(0, SOLID)
_MOST_KEPT = 4096


class Scenery:
    def __init__(self, terrain: Terrain, outlines: Outlines, covers: Covers) -> None:
        self.objects = NOTHING
        """The solids of the map's objects, which belong to no chunk."""
        self.revision = 0
        """Grows whenever a solid may have changed."""
        self._terrain, self._outlines, self._covers = terrain, outlines, covers
        self._rules: MapRules | None = None
        self._chunks: dict[Chunk, Array] = {}
        self._seen, self._fenced = -1, False
        self._overhang = 1.0
        self._bounds: Bounds = (0, 0, 0, 0)

    def use(self, rules: MapRules | None) -> None:
        if rules is not self._rules:
            for number in range(len(self.objects)):
                self._covers.remove(~number)
            self._rules, self.objects = rules, rules.solids(self._outlines) if rules else NOTHING
            self.revision += 1
            for number in np.flatnonzero(~self.objects["sensor"]).tolist():
                self._covers.add(~number, self.objects[number : number + 1])

    def follow(self, fenced: bool) -> None:
        """Forget the chunks that the terrain's latest edits touch."""
        terrain = self._terrain
        if (terrain.revision, fenced) == (self._seen, self._fenced):
            return
        edits = terrain.edits_since(self._seen)
        if fenced != self._fenced or terrain.extent in edits or len(edits) > len(self._chunks):
            self._chunks.clear()
        for edit in edits if self._chunks else ():
            for chunk in _chunks_in(self._bounds_of(edit), OVERLAP + 1.5):
                self._chunks.pop(chunk, None)
        self._seen, self._fenced, self._bounds = terrain.revision, fenced, self._bounds_of(terrain.extent)
        self.revision += 1
        self._overhang = self._rules.reach if self._rules else 1.0

    def object(self, owner: int) -> "MapObject | None":
        return self._rules.objects[~owner] if self._rules and 0 <= ~owner < len(self._rules.objects) else None

    def chunks_near(self, bounds: Bounds) -> Iterator[Chunk]:
        """The chunks of the map whose solids may reach into a rectangle of the world."""
        own, spare = self._bounds, self._overhang + 2
        low_x, low_y = max(bounds[0], own[0] - spare), max(bounds[1], own[1] - spare)
        high_x, high_y = min(bounds[2], own[2] + spare), min(bounds[3], own[3] + spare)
        if low_x > high_x or low_y > high_y or not self._terrain.solid.size:
            return iter(())
        return _chunks_in((low_x, low_y, high_x, high_y), self._overhang)

    def solids(self, chunk: Chunk) -> Array:
        if chunk not in self._chunks:
            if len(self._chunks) >= _MOST_KEPT:
                del self._chunks[next(iter(self._chunks))]
            edges = borders(self._terrain, chunk, self._outlines, self._fenced)
            self._chunks[chunk] = joined([*edges, *self._tile_shapes(chunk)], SOLID)
        return self._chunks[chunk]

    def _tile_shapes(self, chunk: Chunk) -> Iterator[Array]:
        terrain = self._terrain
        for layer, shapes in self._rules.shapes.items() if self._rules else ():
            if layer not in terrain.layers:
                continue
            i, j, centers = chunk_cells(terrain, chunk, 0)
            first_i, first_j, end_i, end_j = layer.extent
            inside = (i >= first_i) & (i < end_i) & (j >= first_j) & (j < end_j)
            inside &= terrain.sample(terrain.solid, i, j)  # a mark may have opened the cell
            kinds = layer.cells[j[inside] - first_j, i[inside] - first_i]
            for kind, center in zip(kinds.tolist(), centers[inside].tolist(), strict=True):
                for shape in shapes.get(kind, ()):
                    box = layer.tiles[kind].box
                    yield shape.solid(center, layer.z, box[2] if box else 0, self._outlines)

    def _bounds_of(self, block: CellRange) -> Bounds:
        """Round the centres of a block of cells."""
        i, j = [block[0], block[2] - 1] * 2, [block[1]] * 2 + [block[3] - 1] * 2
        (xs, ys), spare = self._terrain.grid.centers(i, j), float(self._terrain.grid.in_rows)
        return xs.min() - spare, ys.min() - spare, xs.max() + spare, ys.max() + spare


def _chunks_in(bounds: Bounds, spare: float) -> Iterator[Chunk]:
    across, down = (
        range(math.floor((low - spare) / CHUNK), math.floor((high + spare) / CHUNK) + 1)
        for low, high in (bounds[::2], bounds[1::2])
    )
    return itertools.product(across, down)

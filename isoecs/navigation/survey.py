"""What is kept between searches, and brought up to date with the terrain."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.navigation import clearance, search
from isoecs.navigation.clearance import Gait
from isoecs.navigation.land import Land
from isoecs.navigation.search import CUT_SHORT, EXHAUSTED, NO_GOAL, Goal, Scratch
from isoecs.navigation.walker import Walker
from isoecs.terrain import Terrain

_WALKERS_REMEMBERED = 32
_FIRST_TRY = 512  # nodes, after which it is worth asking whether the goal is shut in
_LARGEST_POCKET = 1024
_POCKETS_TRIED = 8
_NO_NODES = np.zeros(0, np.int32)


class Survey:
    land: Land
    revision: int
    """The terrain's, as of the last `update`."""
    cheapest: float
    """No cell costs less."""
    _solid: Array
    _traits: tuple[bool, bool]
    """Whether the map has any floor, and any costs. Gaits are made for those."""
    _gaits: dict[Walker, Gait]

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._start_afresh()

    def update(self) -> Land:
        terrain = self.terrain
        terrain.update()
        if terrain.revision != self.revision:
            edits = terrain.edits_since(self.revision)
            if terrain.solid is not self._solid or terrain.extent in edits:
                self._start_afresh()
                return self.land
            if (traits := (bool(terrain.floor.any()), terrain.has_costs)) != self._traits:
                self._gaits, self._traits = {}, traits
            self._forget(np.array(edits, np.int64))
            self.revision, (first_i, first_j) = terrain.revision, terrain.origin
            parts = [
                np.s_[j - first_j : end_j - first_j, i - first_i : end_i - first_i]
                for i, j, end_i, end_j in edits
            ]
            if self.cheapest < 1 or any(terrain.cost[part].min(initial=1) < 1 for part in parts):
                self.cheapest = float(terrain.cost.min(initial=1))
        return self.land

    def gait(self, walker: Walker) -> Gait:
        if not isinstance(walker, Walker):
            raise InvalidValueError(f"walker must be a Walker, such as Walker(radius=1), not {walker!r}")
        if (gait := self._gaits.get(walker)) is None:
            if len(self._gaits) == _WALKERS_REMEMBERED:
                del self._gaits[next(iter(self._gaits))]
            gait = self._gaits[walker] = walker.gait(self.terrain, self._traits[0], self._avoided)
        return gait

    @contextlib.contextmanager
    def avoiding(self, cells: Array) -> Iterator[None]:
        """Have N x 2 cells count as solid."""
        nodes, blocks = self.land.nodes(cells), np.hstack([cells, cells + 1])
        self._avoided[nodes] = True
        self._forget(blocks)
        try:
            yield
        finally:
            self._avoided[nodes] = False
            self._forget(blocks)

    def spread(self, gait: Gait, sources: Array, budget: float, backward: bool) -> Array:
        """The nodes within a budget of the sources, cheapest first. `scratch` has their costs and parents."""
        _, count, _ = search.search(self.land, gait, self.scratch, sources, NO_GOAL, budget, 0, backward)
        return self.scratch.settled[:count].copy()

    def places_near(self, gait: Gait, a: int, b: int, cut_off: Array = _NO_NODES) -> tuple[Array, int]:
        """The nodes nearest to a cell at which a walker fits, and their separation from it."""
        count, near = search.nearest_places(self.land, gait, a, b, cut_off, self._places)
        return self._places[:count], near

    def approach(self, gait: Gait, start: int, a: int, b: int, budget: float) -> int:
        """Search for the reachable node that is nearest to a cell, and return it.

        A goal that is shut in would send the search over all the map, so small pockets are ruled out first:
        a hasty search from the goal toward the start runs out of nodes only in one.
        """
        land, scratch, sources, cut_off = self.land, self.scratch, np.array([start], np.int32), _NO_NODES
        way_out = search.way_out(land, a, b, start)
        for _ in range(_POCKETS_TRIED):
            places, near = self.places_near(gait, a, b, cut_off)
            goal = Goal(a, b, near, self.cheapest)
            ending, _, best = search.search(land, gait, scratch, sources, goal, budget, _FIRST_TRY, False)
            if ending != CUT_SHORT:
                return best
            ending, size, _ = search.search(
                land, gait, scratch, places, way_out, math.inf, _LARGEST_POCKET, True
            )
            if ending != EXHAUSTED or not size:
                break
            cut_off = np.union1d(cut_off, scratch.settled[:size])
        return search.search(land, gait, scratch, sources, goal, budget, 0, False)[2]

    def _forget(self, blocks: Array) -> None:
        for gait in self._gaits.values():
            clearance.forget(self.land, gait, blocks)

    def _start_afresh(self) -> None:
        terrain = self.terrain
        self.land, self.revision, self._solid = Land.of(terrain), terrain.revision, terrain.solid
        self.cheapest = float(terrain.cost.min(initial=1)) if terrain.has_costs else 1.0
        self.scratch = Scratch.of(terrain.solid.size)
        self._traits = bool(terrain.floor.any()), terrain.has_costs
        self._avoided = np.zeros(terrain.solid.size, bool)
        self._places = np.zeros(1024, np.int32)  # more cells than any circle that is searched passes through
        self._gaits = {}

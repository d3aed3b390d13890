"""What searches find."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from isoecs.arrays import Array
from isoecs.navigation import given, search, shaping
from isoecs.navigation.clearance import Gait, Line, off_center
from isoecs.navigation.given import Cell, Point
from isoecs.navigation.land import OFF_MAP, Land
from isoecs.navigation.shaping import SPENT
from isoecs.navigation.survey import Survey


@dataclass(frozen=True, eq=False)
class Path:
    points: Array
    """N x 2: the x and y of the start, of each turn, and of the end."""
    cells: Array
    """M x 2: the i and j of each cell, step by step, before any smoothing."""
    cost: float
    """Along `points`: the length in each cell times that cell's cost."""
    complete: bool
    """False if it ends only as near to the goal as the walker can get."""

    @property
    def length(self) -> float:
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())

    @property
    def end(self) -> Point:
        x, y = self.points[-1].tolist()
        return x, y


def path_through(land: Land, gait: Gait, journey: Line, nodes: Array, smooth: bool) -> Path:
    points = np.empty((len(nodes) + 2, 3))
    count, complete = shaping.lay_out(land, gait, journey, nodes, smooth, points)
    return Path(points[:count, :SPENT].copy(), land.cells(nodes), float(points[count - 1, SPENT]), complete)


def chain_to(survey: Survey, last: int) -> Array:
    """The nodes from the last search's source to one that it settled."""
    parents, nodes = survey.scratch.parent, survey.scratch.heap.nodes
    return nodes[: search.trace(parents, last, nodes)][::-1].copy()


class Reach:
    """The cells that a budget paid for when it was asked, cheapest first. `(i, j) in reach` tests one."""

    def __init__(self, survey: Survey, gait: Gait, nodes: Array) -> None:
        self.cells = survey.land.cells(nodes)
        """N x 2."""
        self.costs = survey.scratch.cost[nodes]
        self._land, self._gait = survey.land, gait
        self._grid = survey.terrain.grid
        self._nodes, self._parents = nodes, survey.scratch.parent[nodes]

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._index)

    def __contains__(self, cell: Any) -> bool:
        return self.cost_to(cell) is not None

    def cost_to(self, cell: Any) -> float | None:
        index = self._find(cell)
        return None if index is None else float(self.costs[index])

    def path_to(self, cell: Any) -> Path | None:
        """The cheapest way there, cell by cell, or None if it is out of reach."""
        if (index := self._find(cell)) is None:
            return None
        chain = [int(self._nodes[index])]
        while (parent := self._parent_of[chain[-1]]) != OFF_MAP:
            chain.append(parent)
        cells = self._land.cells(np.array(chain[::-1]))
        points = np.column_stack(self._grid.centers(*cells.T)) + off_center(self._land, self._gait)
        return Path(points, cells, float(self.costs[index]), True)

    def _find(self, cell: Any) -> int | None:
        i, j = given.point("the cell", cell)
        return self._index.get((i, j))  # type: ignore[arg-type]

    @cached_property
    def _index(self) -> dict[Cell, int]:
        return {(i, j): n for n, (i, j) in enumerate(self.cells.tolist())}

    @cached_property
    def _parent_of(self) -> dict[int, int]:
        return dict(zip(self._nodes.tolist(), self._parents.tolist(), strict=True))

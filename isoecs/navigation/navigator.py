"""Questions about getting from one place to another, and about what can be seen."""

import contextlib
import math
from typing import Any

import numpy as np

from isoecs import checks
from isoecs.arrays import Array
from isoecs.navigation import given, shaping, sight
from isoecs.navigation.clearance import is_clear
from isoecs.navigation.flow import FlowField
from isoecs.navigation.given import Point
from isoecs.navigation.land import OFF_MAP
from isoecs.navigation.paths import Path, Reach, chain_to, path_through
from isoecs.navigation.sight import EYE, MAX_SIGHT
from isoecs.navigation.survey import Survey
from isoecs.navigation.walker import Walker
from isoecs.terrain import Terrain

_ANYONE = Walker()
_ROUNDING = 1e-6  # costs are kept as float32, so three steps at 0.1 come to a little over 0.3


class Navigator:
    """Places are points of the world, (x, y), or anything with an x and a y. Answers follow the terrain's edits."""

    def __init__(self, terrain: Terrain) -> None:
        self.survey = Survey(terrain)

    def path(
        self,
        start: Any,
        goal: Any,
        walker: Walker = _ANYONE,
        *,
        smooth: bool = True,
        nearest: bool = True,
        within: float = math.inf,
        avoid: Any = None,
    ) -> Path | None:
        """The cheapest way to the goal, or failing that to the reachable place that is nearest to it.

        Args:
            smooth: Whether to cut corners wherever that is clear and costs no more.
            nearest: False gives None in place of a path that falls short.
            within: The most that it may cost, which also bounds the search.
            avoid: Cells that count as solid this once, but for the start's own.

        None also means that the walker cannot leave the start.
        """
        journey = *given.point("start", start), *given.point("goal", goal)
        survey, budget = self.survey, _budget("within", within)
        land, gait = survey.update(), survey.gait(walker)
        if not land.solid.size:  # with no map, nothing is in the way
            ends = np.reshape(journey, (2, 2))
            return Path(ends, np.zeros((0, 2), np.int64), math.dist(*ends), True)
        with self._avoiding(avoid, journey[:2]):
            first, a, b = shaping.locate(land, gait, journey)
            if first == OFF_MAP:
                return None
            nodes = chain_to(survey, survey.approach(gait, first, a, b, budget))
            path = path_through(land, gait, journey, nodes, bool(smooth))
        return path if nearest or path.complete else None

    def reach(self, start: Any, budget: float, walker: Walker = _ANYONE, *, avoid: Any = None) -> Reach:
        """The cells that cost no more than `budget` to walk to, from the centre of the start's cell."""
        survey, at, budget = self.survey, given.point("start", start), _budget("budget", budget)
        land, gait = survey.update(), survey.gait(walker)
        with self._avoiding(avoid, at):
            first, _, _ = shaping.locate(land, gait, (*at, *at))
            sources = np.array([] if first == OFF_MAP else [first], np.int32)
            return Reach(survey, gait, survey.spread(gait, sources, budget, backward=False))

    def flow(self, goals: Any, walker: Walker = _ANYONE, *, within: float = math.inf) -> FlowField:
        """A field that leads to a point, or to the cheapest of many, from all that is `within` that cost."""
        self.survey.update()
        return FlowField(self.survey, goals, walker, _budget("within", within))

    def can_walk(self, start: Any, end: Any, walker: Walker = _ANYONE) -> bool:
        """Whether a walker can go in a straight line."""
        line = *given.point("start", start), *given.point("end", end)
        land, gait = self.survey.update(), self.survey.gait(walker)
        return not land.solid.size or is_clear(land, gait, line, gait.radius)

    def line_of_sight(self, start: Any, end: Any, *, eye: float = EYE) -> bool:
        """Whether eyes so far over the ground at two points see each other, or a shot gets through."""
        line = *given.point("start", start), *given.point("end", end)
        return bool(sight.sees_along(self.survey.update(), np.array([line]), _eye(eye))[0])

    def lines_of_sight(self, starts: Any, ends: Any, *, eye: float = EYE) -> Array:
        """`line_of_sight` for arrays of points, ... x 2, which broadcast against each other."""
        lines = given.joined(given.points("starts", starts), given.points("ends", ends))
        seen = sight.sees_along(self.survey.update(), lines.reshape(-1, 4), _eye(eye))
        return seen.reshape(lines.shape[:-1])

    def field_of_view(self, at: Any, radius: float, *, eye: float = EYE) -> Array:
        """N x 2: the cells whose centres are in sight of, and within `radius` of, the centre of a point's cell."""
        land, radius = self.survey.update(), checks.number("radius", radius, 0, MAX_SIGHT)
        return land.cells(sight.field_of_view(land, *given.point("at", at), radius, _eye(eye)))

    def _avoiding(self, avoid: Any, start: Point) -> contextlib.AbstractContextManager[None]:
        if avoid is None:
            return contextlib.nullcontext()
        cells = given.cells("avoid", avoid)
        return self.survey.avoiding(cells[(cells != self.survey.terrain.grid.cell_at(*start)).any(axis=1)])


def _budget(what: str, cost: float) -> float:
    return checks.number(what, cost, 0, math.inf) * (1 + _ROUNDING)


def _eye(eye: float) -> float:
    return checks.number("eye", eye, 0.01, 1024)

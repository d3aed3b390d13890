"""One search that serves a whole crowd."""

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.navigation import given, shaping
from isoecs.navigation.clearance import off_center
from isoecs.navigation.survey import Survey
from isoecs.navigation.walker import Walker


class FlowField:
    """The way from everywhere to the cheapest of some goals. It keeps up with the terrain."""

    def __init__(self, survey: Survey, goals: ArrayLike, walker: Walker, within: float) -> None:
        self._survey, self._walker, self._within = survey, walker, within
        self._made_for: object = None
        survey.gait(walker)  # so that a mistake is raised here
        self.aim(goals)

    @property
    def goals(self) -> Array:
        """N x 2."""
        return self._goals.copy()

    def aim(self, goals: ArrayLike) -> None:
        """Lead to another point, or points. It searches again only if they are nearest to other places to stand."""
        self._goals = given.points("the goals", goals).reshape(-1, 2)

    def directions(self, x: ArrayLike, y: ArrayLike) -> Array:
        """... x 2: unit vectors for any number of points. Zero on a goal, and where none can be reached."""
        return self._sample(x, y)[..., :2]

    def costs(self, x: ArrayLike, y: ArrayLike) -> Array:
        """What is left to pay from each point's cell. Infinite where no goal can be reached."""
        return self._sample(x, y)[..., 2]

    def _sample(self, x: ArrayLike, y: ArrayLike) -> Array:
        points, land = given.paired(x, y), self._survey.update()
        gait, flow = self._survey.gait(self._walker), np.empty((points.size // 2, 3))
        nodes = land.nodes_at(*(self._goals - off_center(land, gait) if gait.offset else self._goals).T)
        # Goals off the map have no nodes by which to tell that they have moved.
        made_for = self._survey.revision, nodes.tobytes(), self._goals[nodes < 0].tobytes()
        if made_for != self._made_for:
            self._search()
            self._made_for = made_for
        shaping.sample_flow(land, gait, self._onward, self._costs, self._goals, points.reshape(-1, 2), flow)
        return flow.reshape(*points.shape[:-1], 3)

    def _search(self) -> None:
        survey = self._survey
        land, gait, goal_of = survey.land, survey.gait(self._walker), {}
        for index, (x, y) in enumerate(self._goals.tolist()):
            _, a, b = shaping.locate(land, gait, (x, y, x, y))
            goal_of.update(dict.fromkeys(survey.places_near(gait, a, b)[0].tolist(), index))
        sources = np.array(list(goal_of), np.int32)
        nodes = survey.spread(gait, sources, self._within, backward=True)
        self._onward, self._costs = np.zeros(len(land.solid), np.int32), np.zeros(len(land.solid))
        self._onward[nodes], self._costs[nodes] = survey.scratch.parent[nodes] + 1, survey.scratch.cost[nodes]
        self._onward[sources] = [-1 - index for index in goal_of.values()]

"""Entities that find their own way to a point."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import esper
import numpy as np

from isoecs.arrays import Array
from isoecs.components import Arrived, Body, Box, Cylinder, Prism, Route, Transform, WalkTo
from isoecs.ecs import World
from isoecs.render.buffers import grown
from isoecs.terrain import STEP

from .rows import NO_ROWS, Members, union

if TYPE_CHECKING:
    from isoecs.navigation import Navigator
    from isoecs.navigation.survey import Survey

_STEERED = ("dynamic", "kinematic")
_TICKS_TO_A_LOOK = 10
_SEARCHES_TO_A_TICK = 16  # after an edit; those that are about to meet it search regardless


class WalkSystem(esper.Processor):
    """Follows each WalkTo's Route, and finds another when the goal moves or the map changes near the way."""

    name = "walk"

    def __init__(self, world: World, navigator: Callable[[], "Navigator"]) -> None:
        self.world, self._navigator = world, navigator
        self._table, self._transforms = world.table(WalkTo), world.table(Transform)
        self._members, self._watcher = Members(self._table), self._table.watch()
        self._rows = NO_ROWS
        self._overdue: dict[int, float] = {}
        self._legs: Array = np.zeros(0)
        self._revision: int | None = None
        self._endings: list[Arrived] = []

    def process(self, dt: float) -> None:
        if not (len(self._table) or len(self._rows)) or dt <= 0:
            return
        survey, bodies = self._catch_up(), self.world.table(Body)
        before, rows = self._rows, self._members.rows()
        self._rows = rows = rows[self._transforms.present[rows]]
        if self._overdue or self._revision != survey.revision:
            self._book_searches(before, dt)
        changed, outdated = self._watcher.take(), self._due(rows, dt)
        self._revision, self._overdue = survey.revision, {}
        if before.tobytes() != rows.tobytes():
            changed = union(changed, np.setxor1d(before, rows, assume_unique=True))
        for row in union(changed, outdated).tolist():
            self._review(row, must_search=row in outdated)
        steered = np.array([kind in _STEERED for kind in bodies.values("kind")] or [False])
        self._legs["has_body"][rows] = has_body = bodies.present[rows] & steered[bodies.columns["kind"][rows]]
        self._advance(rows[self._table.present[rows]] if self._endings else rows, dt)
        self._transforms.touch(rows)
        if len(bodies):
            bodies.touch(rows[has_body])
        if not survey.terrain.is_level and len(loose := rows[~has_body]):
            places = self._transforms.columns
            places["z"][loose] = survey.terrain.height_at(places["x"][loose], places["y"][loose])
        endings, self._endings = self._endings, []
        for ending in endings:  # only now, since a handler may spawn, which replaces the columns
            if ending.entity in self.world:
                self.world.emit(ending)

    def state(self) -> list[tuple[int, float, float, float]]:
        """For each entity on its way: the `walk` that it was last given, and how urgently it needs a new route."""
        if not len(self._rows):
            return []
        self._catch_up()
        state = []
        for row, urgency in zip(self._rows.tolist(), self._urgency(self._rows).tolist(), strict=True):
            entity, leg = self._table.entity(row), self._legs[row]
            if self.world.has(entity, Route):
                state.append((entity, float(leg["walk_x"]), float(leg["walk_y"]), urgency))
        return state

    def restore(self, state: list[tuple[int, float, float, float]]) -> None:
        """Call this once the entities and the terrain are back."""
        state = [each for each in state if self.world.has(each[0], Route)]
        rows, self._revision = self.world.rows([each[0] for each in state]), None
        self._rows, self._overdue = np.sort(rows), {self.world.row(each[0]): float(each[3]) for each in state}
        if state:
            self._revision = self._catch_up().revision
        for row, (entity, walk_x, walk_y, _) in zip(rows.tolist(), state, strict=True):
            self._follow(row, self.world.get(entity, Route))
            self._legs[row]["walk_x"], self._legs[row]["walk_y"] = walk_x, walk_y

    def _catch_up(self) -> "Survey":
        from isoecs.navigation import stepping

        self._legs = grown(self._legs if len(self._legs) else np.zeros(0, stepping.LEG), self.world.capacity)
        survey = self._navigator().survey
        survey.update()
        return survey

    def _advance(self, rows: Array, dt: float) -> None:
        from isoecs.navigation import stepping

        # Of columns that share a name, these are WalkTo's `turns`, and the Transform's `x` and `y`.
        columns = self.world.table(Body).columns | self._table.columns | self._transforms.columns
        walkers = stepping.Walkers(self._legs, *(columns[name] for name in stepping.Walkers._fields[1:]))
        is_new_tick = True
        while len(rows):
            stopped, looks_on = np.empty_like(rows), is_new_tick and self.world.ticks % _TICKS_TO_A_LOOK == 0
            stopped = stopped[: stepping.advance(walkers, rows, float(dt), is_new_tick, looks_on, stopped)]
            for row in stopped.tolist():
                entity, outcome = self._table.entity(row), self._legs[row]["outcome"]
                route = self.world.get(entity, Route)
                if outcome == stepping.STRAYED:
                    self._rejoin(row, route)
                elif outcome == stepping.AT_END and len(route.points) > 2:
                    self._follow(row, replace(route, points=(self._place(row), *route.points[2:])))
                else:
                    self._finish(row, route if outcome == stepping.AT_END else None)
            rows, is_new_tick = stopped[self._table.present[stopped]], False

    def _urgency(self, rows: Array) -> Array:
        """For each row, 0 unless an edit may have closed its way or opened a better one: then 1 / how far it is."""
        survey, urgency = self._navigator().survey, np.zeros(len(rows))
        if self._overdue:
            urgency += [self._overdue.get(row, 0.0) for row in rows.tolist()]
        if self._revision in (None, survey.revision) or not len(rows):
            return urgency
        legs, places = self._legs[rows], self._transforms.columns
        for i, j, end_i, end_j in survey.terrain.edits_since(self._revision or 0):
            xs, ys = survey.terrain.grid.centers([i, end_i, i, end_i], [j, j, end_j, end_j])
            x, y = xs.mean(), ys.mean()
            radius = np.hypot(xs - x, ys - y).max() + 2
            to_it = np.hypot(places["x"][rows] - x, places["y"][rows] - y) - radius
            from_it = np.hypot(legs["goal_x"] - x, legs["goal_y"] - y) - radius
            near = to_it + from_it <= legs["cost"] / survey.cheapest
            urgency = np.maximum(urgency, near / np.maximum(to_it + 2, 1))
        return urgency

    def _book_searches(self, rows: Array, dt: float) -> None:
        """Give turns to the rows with outdated routes: nearest first, and each before it could meet the edit."""
        if not (urgency := self._urgency(rows)).any():
            return
        rows, gaps, columns = rows[urgency > 0], 1 / urgency[urgency > 0] - 1, self._table.columns
        seconds_away = gaps / np.maximum(columns["speed"][rows], 1e-9)
        turns = np.lexsort((self.world.entity_of_row[rows], seconds_away)).argsort() // _SEARCHES_TO_A_TICK
        columns["search_in"][rows] = np.fmin(columns["search_in"][rows], np.minimum(turns * dt, seconds_away))

    def _due(self, rows: Array, dt: float) -> Array:
        """Count the booked searches down, and give the rows whose turn it is."""
        waits = self._table.columns["search_in"]
        if not len(booked := rows[waits[rows] >= 0]):
            return NO_ROWS
        waits[booked] -= dt
        waits[due := booked[waits[booked] < 0]] = math.nan
        return np.asarray(due)

    def _review(self, row: int, must_search: bool) -> None:
        entity = int(self.world.entity_of_row[row])
        if not self.world.has(entity, WalkTo, Transform):
            self._stop(row)
            return
        walk, route = self.world.get(entity, WalkTo), self.world.try_get(entity, Route)
        if route is not None and route.goal != (walk.x, walk.y):
            walk.spare = None
        if (
            must_search
            or route is None
            or (route.goal, route.walker) != ((walk.x, walk.y), self._build(entity))
        ):
            self._search(row)
        else:
            self._follow(row, route)

    def _search(self, row: int) -> None:
        from isoecs.navigation import Walker

        entity = self._table.entity(row)
        walk, build = self.world.get(entity, WalkTo), self._build(entity)
        if (path := self._navigator().path(self._place(row), walk, Walker(*build))) is None:
            self._finish(row, None)
            return
        points = tuple((x, y) for x, y in path.points.tolist())
        route = Route(
            points * 2 if len(points) == 1 else points, (walk.x, walk.y), build, path.cost, path.complete
        )
        self._follow(row, route)

    def _rejoin(self, row: int, route: Route) -> None:
        """After a shove, head for the turn after next, or the next, if nothing is in the way."""
        from isoecs.navigation import Walker

        place, walker = self._place(row), Walker(*route.walker)
        for ahead in (route.points[2:], route.points[1:]) if self._legs[row]["has_body"] else ():
            if ahead and self._navigator().can_walk(place, ahead[0], walker):
                self._follow(row, replace(route, points=(place, *ahead)))
                return
        self._search(row)

    def _follow(self, row: int, route: Route) -> None:
        entity, leg = self._table.entity(row), self._legs[row]
        if self.world.try_get(entity, Route) is not route:
            self.world.add(entity, route)
        (leg["from_x"], leg["from_y"]), (leg["x"], leg["y"]) = route.points[:2]
        leg["goal_x"], leg["goal_y"], leg["is_last"] = *route.goal, len(route.points) == 2
        # An edit counts if it is within the walker's reach of the way, or anywhere if there was no way.
        leg["cost"] = route.cost + 2 * route.walker[0] if route.complete else math.inf

    def _finish(self, row: int, walked: Route | None) -> None:
        entity = self._table.entity(row)
        within = self.world.remove(entity, WalkTo).within
        self._stop(row)
        reached = walked is not None and (
            walked.complete or math.dist(walked.points[-1], walked.goal) <= within
        )
        self._endings.append(Arrived(entity, reached))

    def _stop(self, row: int) -> None:
        entity, leg = int(self.world.entity_of_row[row]), self._legs[row]
        if self.world.try_remove(entity, Route) is not None:
            body = self.world.try_get(entity, Body)
            if body is not None and body.walk == (leg["walk_x"], leg["walk_y"]):  # or the game has taken over
                body.walk = 0, 0

    def _place(self, row: int) -> tuple[float, float]:
        return float(self._transforms.columns["x"][row]), float(self._transforms.columns["y"][row])

    def _build(self, entity: int) -> tuple[float, float, float]:
        """An entity's radius, step and drop."""
        walk, body = self.world.get(entity, WalkTo), self.world.try_get(entity, Body)
        radius, step = (0.25, STEP) if body is None else (_radius(body), body.step)
        step = step if walk.step is None else walk.step
        return radius if walk.radius is None else walk.radius, step, step if walk.drop is None else walk.drop


def _radius(body: Body) -> float:
    from isoecs.navigation.walker import MAX_RADIUS

    match body.shape:
        case Cylinder(radius, _):
            pass
        case Box(x, y, _):
            radius = math.hypot(x, y) / 2
        case Prism(points, _):
            radius = max(math.hypot(*point) for point in points)
    return min(radius, MAX_RADIUS)

"""pymunk's callbacks: which things are level enough to meet, and which have begun or ceased to."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import pymunk

from isoecs.physics.colliders import Colliders
from isoecs.physics.events import Collided, Entered, Left
from isoecs.physics.records import DYNAMIC, FIRST_LEVEL, KINEMATIC, LOOSE, SENSING, Columns

Pair: TypeAlias = tuple[int, int]
_HAIR = 1e-6


class Part(NamedTuple):
    """What a pymunk shape stands for. A part with a `row` has the heights of that body, as they are now."""

    owner: int
    kind: int
    category: int
    sensor: bool
    row: int = -1
    bottom: float = 0.0
    top: float = 0.0

    @property
    def key(self) -> int:
        """Its owner or, for the map's cells, a number for its layer that no object has."""
        return self.owner or -self.category << 32


class Contacts:
    """The callbacks only take notes, since pymunk would swallow an error in a game's handler."""

    def __init__(
        self, space: pymunk.Space, colliders: Colliders, touching: set[Pair], inside: set[Pair]
    ) -> None:
        self._space, self._colliders, self._bodies = space, colliders, colliders.bodies
        self._touching, self._inside = touching, inside
        self._levels: list[int] = []
        self._is_reporting = False
        self._at: Columns | None = None
        self._begun: dict[Pair, Collided] = {}
        self._near: dict[Pair, int] = {}
        self._parting = set(touching)
        self._sensed: dict[tuple[Any, Any], None] = {}
        space.on_collision(LOOSE, None, pre_solve=self._compare_heights)
        space.on_collision(SENSING, None, begin=self._sense, separate=self._cease_sensing)

    def prepare(self) -> None:
        """Before a step. Collisions cost a callback each, so they are noted only once somebody listens."""
        if self._at is not self._bodies.at:
            self._at, states, solids = self._bodies.at, self._bodies.states, self._bodies.solids
            self._bottom, self._top, self._step = solids["bottom"], solids["top"], self._at.step
            self._support, self._ceiling = states["support"], states["ceiling"]
        if not self._is_reporting and self._colliders.world.is_heard(Collided):
            self._is_reporting = True
            self._space.on_collision(None, None, begin=self._begin, separate=self._separate)

    def expect(self, level: int) -> None:
        """Make ready for shapes of a collision type."""
        if level >= FIRST_LEVEL and level not in self._levels:
            for other in self._levels:
                self._space.on_collision(level, other, pre_solve=self._compare_heights)
            self._levels.append(level)

    def events(self) -> Iterator[Collided | Left | Entered]:
        """After a step: what it brought, in the order of the entities' ids."""
        if self._parting:
            self._touching -= {pair for pair in self._parting if pair not in self._near}
            self._parting.clear()
        begun, self._begun = self._begun, {}
        yield from (begun[pair] for pair in sorted(begun))
        if self._sensed or self._inside:
            inside = {
                (body.owner, area.owner) for area, body in self._sensed_parts() if self._overlap(area, body)
            }
            changes = (Left, self._inside - inside), (Entered, inside - self._inside)
            self._inside ^= changes[0][1] | changes[1][1]
            for kind, pairs in changes:
                for entity, area in sorted(pairs):
                    yield kind(entity, area if area > 0 else None, self._colliders.scenery.object(area))

    def _sensed_parts(self) -> Iterator[tuple[Part, Part]]:
        return ((area.part, body.part) for area, body in self._sensed)

    def _heights(self, part: Part) -> tuple[float, float]:
        row = part.row
        return (part.bottom, part.top) if row < 0 else (self._bottom.item(row), self._top.item(row))

    def _overlap(self, one: Part, other: Part) -> bool:
        (bottom, top), (other_bottom, other_top) = self._heights(one), self._heights(other)
        return bottom < other_top and other_bottom < top

    def _compare_heights(self, arbiter: Any, *_: object) -> None:
        first, second = arbiter.shapes
        one, other = first.part, second.part
        if one.sensor or other.sensor:
            return
        meets = not (self._is_over(one, other) or self._is_over(other, one))
        arbiter.process_collision = meets
        if meets and self._is_reporting:
            self._report(arbiter, one, other)

    def _is_over(self, upper: Part, lower: Part) -> bool:
        """If it is, the lower holds the upper up, and the upper keeps the lower down."""
        bottom, top = self._heights(upper)[0], self._heights(lower)[1]
        steps = upper.kind == DYNAMIC and lower.kind != DYNAMIC
        if bottom + (self._step.item(upper.row) if steps else 0) + _HAIR < top:
            return False
        if upper.kind == DYNAMIC and top > self._support.item(upper.row):
            self._support[upper.row] = top
            if lower.kind == KINEMATIC and bottom - top < 0.05:
                rider, platform = self._bodies.states[upper.row], self._bodies.states[lower.row]
                rider["carry_x"], rider["carry_y"] = platform["vx"], platform["vy"]
        if lower.kind == DYNAMIC and upper.kind != DYNAMIC:
            self._ceiling[lower.row] = min(self._ceiling.item(lower.row), bottom)
        return True

    def _begin(self, arbiter: Any, *_: object) -> None:
        first, second = arbiter.shapes
        one, other = first.part, second.part
        if not (one.sensor or other.sensor):
            pair = _pair(one, other)
            self._near[pair] = self._near.get(pair, 0) + 1
            if first.collision_type == second.collision_type != LOOSE:
                self._report(arbiter, one, other)

    def _separate(self, arbiter: Any, *_: object) -> None:
        first, second = arbiter.shapes
        pair = _pair(first.part, second.part)
        if (count := self._near.pop(pair, 0)) > 1:
            self._near[pair] = count - 1
        else:
            self._parting.add(pair)

    def _report(self, arbiter: Any, one: Part, other: Part) -> None:
        if (pair := _pair(one, other)) in self._touching or DYNAMIC not in (one.kind, other.kind):
            return
        self._touching.add(pair)
        contact = arbiter.contact_point_set
        (nx, ny), point = contact.normal, contact.points[0].point_a
        if other.kind != DYNAMIC or (one.kind == DYNAMIC and one.owner < other.owner):
            nx, ny, point = -nx, -ny, contact.points[0].point_b
        else:
            one, other = other, one
        speed, states = 0.0, self._bodies.states
        for part, sign in ((one, -1), (other, 1)):
            if part.row >= 0:
                speed += sign * (states["vx"].item(part.row) * nx + states["vy"].item(part.row) * ny)
        self._begun[one.owner, other.key] = Collided(
            one.owner,
            other.owner if other.owner > 0 else None,
            (point.x, point.y, max(self._heights(one)[0], self._heights(other)[0])),
            (nx, ny, 0.0),
            max(speed, 0.0),
            self._colliders.layers.name(other.category),
            self._colliders.scenery.object(other.owner),
        )

    def _sense(self, arbiter: Any, *_: object) -> None:
        area, body = arbiter.shapes
        if body.part.owner > 0 and not body.part.sensor:
            self._sensed[area, body] = None

    def _cease_sensing(self, arbiter: Any, *_: object) -> None:
        first, second = arbiter.shapes  # here pymunk does not always put the sensor first
        self._sensed.pop((first, second) if first.part.sensor else (second, first), None)


def _pair(one: Part, other: Part) -> Pair:
    a, b = one.key, other.key
    return (a, b) if a < b else (b, a)

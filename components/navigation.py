"""Walking somewhere, and seeing."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from isoecs.ecs import Component, Range
from isoecs.errors import InvalidValueError
from isoecs.geometry import COORDINATE_LIMIT

from .units import Coordinate, Seconds


class WalkTo(Component):
    """Walks its entity to a point, or as near as it can get, and is then taken off. Assign x and y to redirect it.

    With a Body that moves, it sets the body's `walk`. Without one, it moves the Transform itself.

    Attributes:
        speed: In cells a second.
        within: How far short of the point it stops.
        radius: The room that it needs. None is that of its Body, or 0.25.
        step: The rise that it climbs with no ramp. None is that of its Body, or 0.3.
        drop: How far it will jump down. None is the same as `step`.
        turns: Whether it sets the Transform's heading.
        patience: How long a body may be held up by others before it gives up. In a queue it waits
            as long again for every two others who are held up near it, up to ten times.
        stalled: How long it has been held up. It wears off while it makes way.
        spare: What is left of that longer wait, once it has begun.
        search_in: After an edit of the map near its way, the seconds until it looks for another.
    """

    x: Coordinate
    y: Coordinate
    speed: Annotated[float, Range(0, 1000)] = 3
    _: KW_ONLY
    within: Annotated[float, Range(0)] = 0
    radius: Annotated[float | None, Range(0, 8)] = None
    step: Annotated[float | None, Range(0)] = None
    drop: Annotated[float | None, Range(0)] = None
    turns: bool = True
    patience: Seconds = 3
    stalled: Seconds = 0
    spare: Annotated[float | None, Range(0)] = None
    search_in: Annotated[float | None, Range(0)] = None


@dataclass(frozen=True)
class Route:
    """The way that an entity with WalkTo is going. It is added, replaced and removed for you.

    Attributes:
        points: Where its present straight began, each turn ahead, and the end.
        goal: The point that it was found for.
        walker: The radius, step and drop that it was found for.
        cost: That of all of it, when it was found.
        complete: False if it ends short of the goal.
    """

    points: tuple[tuple[float, float], ...]
    goal: tuple[float, float]
    walker: tuple[float, float, float]
    cost: float
    complete: bool

    def __post_init__(self) -> None:
        """A save may hold anything."""
        try:
            radius, *others = *self.walker, self.cost
            is_sound = len(self.points) >= 2 and len(others) == 3 and 0 <= radius <= 8 and min(others) >= 0
            for x, y in (*self.points, self.goal):
                is_sound &= abs(x) <= 2 * COORDINATE_LIMIT >= abs(y)
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise InvalidValueError(f"a Route takes two or more points, and numbers, not {self!r:.200}")


@dataclass(frozen=True)
class Arrived:
    """An event: an entity's WalkTo is over. `reached` is False if it could only get near, or gave up."""

    entity: int
    reached: bool


class Sight(Component):
    """Lifts the fog of war round its entity.

    Attributes:
        radius: How far it sees.
        eye: How far over the ground its eyes are. Higher eyes see over higher ground.
    """

    radius: Annotated[float, Range(0, 128)] = 10
    eye: Annotated[float, Range(0.01, 1024)] = 0.75

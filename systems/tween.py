"""Fields that glide from one value to another."""

import math
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import esper
import numpy as np

from isoecs import checks
from isoecs.animation import TweenFinished
from isoecs.animation.easing import EASINGS, easing_number
from isoecs.animation.sets import TIME_LIMIT
from isoecs.animation.tweening import Lane
from isoecs.arrays import Array
from isoecs.ecs import Component, World
from isoecs.ecs.cells import CodedCells
from isoecs.ecs.fields import Number
from isoecs.ecs.rows import whole_numbers
from isoecs.errors import InvalidValueError

Entities = int | Array | Iterable[int]


class TweenSystem(esper.Processor):
    """An app's tweens. A field of an entity has at most one, which ends when its component is gone."""

    name = "tween"

    def __init__(self, world: World) -> None:
        self._world = world
        self._lanes: dict[tuple[type[Component], str], Lane] = {}
        self._names = CodedCells()

    def start(
        self,
        entities: Entities,
        kind: type[Component],
        field: str,
        to: Any,
        seconds: float,
        *,
        start: Any = None,
        ease: str = "linear",
        delay: float | Array | Iterable[float] = 0,
        repeat: float = 1,
        yoyo: bool = False,
        angle: bool = False,
        name: str = "",
    ) -> None:
        """Move a number or a tuple to `to`, on one entity or many, in place of any tween that it has.

        Args:
            to: One value for all, or one for each; and so are `start` and `delay`.
            seconds: How long one way takes.
            start: It is written at once. By default it is what the field holds when the delay is over.
            ease: "linear", or a name such as "quad_in", "back_out" or "sine_in_out".
            repeat: How many times it plays; `math.inf` for ever.
            yoyo: Whether each play goes there and back.
            angle: Whether it goes the short way round a circle, as for a heading.
            name: What `TweenFinished` is to call it.
        """
        ids, lane = _ids(entities), self._lane(kind, field)
        if len(ids) > 1 and len(np.unique(ids)) < len(ids):
            raise InvalidValueError("a tween's entities must all differ")
        if not (repeat == math.inf or (isinstance(repeat, Integral) and 1 <= repeat <= TIME_LIMIT)):
            raise InvalidValueError(f"repeat must be a whole number, 1 or more, or math.inf, not {repeat!r}")
        if not isinstance(name, str):
            raise InvalidValueError(f"a tween's name must be text, not {name!r}")
        settings = {
            "seconds": checks.number("seconds", seconds, 1e-6 if repeat == math.inf else 0, TIME_LIMIT),
            "elapsed": -_delays(delay, len(ids)),
            "repeat": 0 if repeat == math.inf else repeat,
            "ease": easing_number(ease),
            "name": self._names.code(name),
            "yoyo": bool(yoyo),
            "angle": bool(angle),
            "has_start": start is not None,
        }
        now = self._world.read(ids, kind, field)
        goal = lane.table.encode(field, to, ids)
        first = now if start is None else lane.table.encode(field, start, ids)
        if np.isnan(goal).any() or np.isnan(first).any():
            raise InvalidValueError(f"{kind.__name__}.{field} cannot be tweened from or to None")
        rows = self._world.rows(ids)
        lane.put(rows, first, goal, settings)
        if start is not None:
            lane.table.write(rows, {field: first})

    def cancel(
        self, entities: Entities, kind: type[Component] | None = None, field: str | None = None
    ) -> int:
        """Stop tweens where they are, with no event, and return how many there were."""
        rows = self._living(entities)
        return sum(lane.cancel(rows) for lane in self._chosen(kind, field))

    def is_running(self, entity: int, kind: type[Component] | None = None, field: str | None = None) -> bool:
        rows = self._living(entity)
        return any(len(lane.find(rows)) for lane in self._chosen(kind, field))

    def process(self, dt: float) -> None:
        world, events = self._world, []
        for (kind, field), lane in self._lanes.items():
            for row, name in lane.advance(dt) if lane.count else ():
                events.append(TweenFinished(lane.table.entity(row), kind, field, self._names.values[name]))
        for event in sorted(events, key=lambda event: (event.entity, event.kind.__name__, event.field)):
            if event.entity in world:
                world.emit(event)

    def state(self) -> list[dict[str, Any]]:
        """Every tween, as plain data."""
        easings, state = {number: name for name, number in EASINGS.items()}, []
        for (kind, field), lane in self._lanes.items():
            for at in lane.find(np.flatnonzero(lane.table.present)).tolist():
                tween = dict(zip(lane.tweens.dtype.names or (), lane.tweens[at].item(), strict=True))
                del tween["serial"]
                tween |= {"ease": easings[tween["ease"]], "name": self._names.values[tween["name"]]}
                entity = lane.table.entity(tween.pop("row"))
                state.append(
                    {
                        "entity": entity,
                        "kind": kind.__name__,
                        "field": field,
                        "ends": lane.ends[at].tolist(),
                        **tween,
                    }
                )
        return sorted(state, key=lambda tween: (tween["entity"], tween["kind"], tween["field"]))

    def restore(self, state: list[dict[str, Any]]) -> None:
        """Replace all tweens, once their entities are back. Any whose component is missing is left out."""
        self._lanes, kinds = {}, list(_subclasses(Component))
        for saved in state:
            tween = dict(saved)
            entity, label, field, ends = map(tween.pop, ("entity", "kind", "field", "ends"))
            tween |= {"ease": easing_number(tween["ease"]), "name": self._names.code(tween["name"])}
            for kind in kinds:
                if kind.__name__ == label and self._world.has(entity, kind):
                    self._lane(kind, field).put(self._world.rows([entity]), ends[0], ends[1], tween)

    def _lane(self, kind: type[Component], field: str) -> Lane:
        if (kind, field) not in self._lanes:
            table, declared = self._world.table(kind), kind._field(field)
            if not isinstance(declared, Number):
                raise InvalidValueError(
                    f"{declared.label} cannot be tweened: it is no number or tuple of numbers"
                )
            self._lanes[kind, field] = Lane(table, field, declared)
        return self._lanes[kind, field]

    def _chosen(self, kind: type[Component] | None, field: str | None) -> list[Lane]:
        if kind is not None and field is not None:
            return [self._lane(kind, field)]
        return [
            lane for key, lane in self._lanes.items() if kind in (None, key[0]) and field in (None, key[1])
        ]

    def _living(self, entities: Entities) -> Array:
        return self._world.rows([entity for entity in _ids(entities).tolist() if entity in self._world])


def _ids(entities: Entities) -> Array:
    return whole_numbers([entities] if isinstance(entities, int | np.integer) else entities, "entities")


def _delays(delay: Any, count: int) -> Array:
    if not hasattr(delay, "__len__"):
        return np.array(checks.number("delay", delay, 0, TIME_LIMIT))
    return np.array(checks.numbers("delay", delay, count, 0, TIME_LIMIT))


def _subclasses(kind: type[Component]) -> Iterator[type[Component]]:
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)

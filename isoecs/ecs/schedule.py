"""The order in which systems run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from time import perf_counter
from typing import Any, TypeAlias

import esper

from isoecs.ecs.world import World
from isoecs.errors import InvalidValueError, NotFoundError, unknown

TICK_STAGES = ("input", "update", "physics", "late")
STAGES = (*TICK_STAGES, "frame")

System: TypeAlias = Callable[[Any, float], object] | esper.Processor
"""A function of the world and the time step, or a processor whose `process` takes the time step."""


@dataclass(eq=False)
class _Entry:
    name: str
    stage: str
    system: System
    enabled: bool = True


class Schedule:
    """Named systems in ordered stages: input, update, physics and late each tick, and frame for each frame.

    A system runs with its world current in esper, and the deletions that it defers are carried out after it.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.timings: dict[str, float] = {}
        """The seconds that each system took when it last ran."""
        self._stages: dict[str, list[_Entry]] = {stage: [] for stage in STAGES}
        self._entries: dict[str, _Entry] = {}
        self._in_a_row: tuple[Sequence[System], bool] | None = None

    def add(
        self,
        system: System,
        *,
        stage: str | None = None,
        name: str | None = None,
        before: str | None = None,
        after: str | None = None,
    ) -> str:
        """Add a system at the end of a stage, or next to the one named, and return its name.

        The stage defaults to that of `before` or `after`, else to "update". The name defaults to the
        system's `name` attribute, or its function's or class's, numbered ("burn#2") if that is taken.
        """
        _check_system(system)
        if name is None:
            name = self._free_name(system)
        elif not isinstance(name, str) or not name:
            raise InvalidValueError(f"a system's name must be a string, not {name!r}")
        elif name in self._entries:
            raise InvalidValueError(f'there is already a system named "{name}"; replace it, or pick another')
        if stage is None:
            neighbour = before if before is not None else after
            stage = "update" if neighbour is None else self._entry(neighbour).stage
        place = self._place(stage, before, after)
        self._entries[name] = _Entry(name, stage, system)
        self._stages[stage].insert(place, self._entries[name])
        self._in_a_row = None
        return name

    def replace(self, name: str, system: System) -> None:
        """Put another system in the place of one. It keeps the name, and stays on or off."""
        _check_system(system)
        self._entry(name).system, self._in_a_row = system, None

    def remove(self, name: str) -> System:
        """Take a system out, and return it."""
        self.enable(name, False)  # in case its stage is running
        entry = self._entries.pop(name)
        self._stages[entry.stage].remove(entry)
        return entry.system

    def enable(self, name: str, on: bool = True) -> None:
        """Switch a system on or off."""
        self._entry(name).enabled, self._in_a_row = bool(on), None
        if not on:
            self.timings.pop(name, None)

    def is_enabled(self, name: str) -> bool:
        return self._entry(name).enabled

    def get(self, name: str) -> System:
        return self._entry(name).system

    def names(self, stage: str | None = None) -> list[str]:
        """The systems of a stage, or of all, in the order in which they run."""
        return [entry.name for each in (STAGES if stage is None else [stage]) for entry in self._stage(each)]

    def runs_in_a_row(self, systems: Sequence[System]) -> bool:
        """Whether these very systems are on, and run one after another with none between."""
        if self._in_a_row is None or self._in_a_row[0] is not systems:
            running = [entry.system for stage in STAGES for entry in self._stages[stage] if entry.enabled]
            starts = range(len(running))
            self._in_a_row = systems, any(running[n : n + len(systems)] == list(systems) for n in starts)
        return self._in_a_row[1]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def run_system(self, name: str, dt: float) -> None:
        """Run one system alone, even if it is switched off."""
        with self.world:
            self._run([replace(self._entry(name), enabled=True)], dt)

    def run_stage(self, stage: str, dt: float) -> None:
        """Run a stage's systems that are on. One added to it meanwhile waits for the next run."""
        with self.world:
            self._run(self._stage(stage), dt)

    def tick(self, dt: float) -> None:
        """Run the four tick stages, then advance the world's clock.

        Processors added with `esper.add_processor` run after the update stage, by esper's priorities.
        """
        if not (isinstance(dt, (float, Real)) and 0 <= dt < math.inf):
            raise InvalidValueError(f"dt must be a finite number of seconds, 0 or more, not {dt!r}")
        with self.world:
            for stage in TICK_STAGES:
                self._run(self._stages[stage], dt)
                if stage == "update":
                    esper.process(dt)
        self.world.time += dt
        self.world.ticks += 1

    def _run(self, entries: list[_Entry], dt: float) -> None:
        world, timings = self.world, self.timings
        world.sync()
        start = perf_counter()
        for entry in tuple(entries):
            if not entry.enabled:
                continue
            try:
                if isinstance(system := entry.system, esper.Processor):
                    system.process(dt)
                else:
                    system(world, dt)
            except Exception as error:
                error.add_note(f'in system "{entry.name}"')
                raise
            world.sync()
            end = perf_counter()
            if entry.enabled:  # else it has switched itself off, or been removed
                timings[entry.name] = end - start
            start = end

    def _entry(self, name: str) -> _Entry:
        if name not in self._entries:
            raise NotFoundError(unknown("system", name, self._entries))
        return self._entries[name]

    def _stage(self, stage: str) -> list[_Entry]:
        if stage not in self._stages:
            raise NotFoundError(f"{unknown('stage', stage, STAGES)}; the stages are {', '.join(STAGES)}")
        return self._stages[stage]

    def _place(self, stage: str, before: str | None, after: str | None) -> int:
        """Where in its stage a system goes. A neighbour in another stage must be on the right side."""
        entries = self._stage(stage)
        first, last = 0, len(entries)
        for relation, name, wrong_side in (("after", after, 1), ("before", before, -1)):
            if name is None:
                continue
            other = self._entry(name)
            if (STAGES.index(other.stage) - STAGES.index(stage)) * wrong_side > 0:
                raise InvalidValueError(
                    f'a system in stage "{stage}" cannot run {relation} "{name}", which is in "{other.stage}"'
                )
            if other.stage == stage and relation == "after":
                first = entries.index(other) + 1
            elif other.stage == stage:
                last = entries.index(other)
        if first > last:
            raise InvalidValueError(f'no system can run after "{after}" and before "{before}"')
        return first or last

    def _free_name(self, system: System) -> str:
        named = system.func if isinstance(system, partial) else system
        base = getattr(named, "name", None)
        if not isinstance(base, str):
            base = getattr(named, "__name__", type(named).__name__)
        name, number = str(base), 1
        while name in self._entries:
            number += 1
            name = f"{base}#{number}"
        return name


def _check_system(system: object) -> None:
    if isinstance(system, type):
        raise InvalidValueError(f"{system.__name__} is a class; add an instance, {system.__name__}()")
    if not (callable(system) or isinstance(system, esper.Processor)):
        raise InvalidValueError(f"a system is a function (world, dt) or an esper.Processor, not {system!r}")

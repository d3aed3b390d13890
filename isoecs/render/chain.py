"""The stages' work on a view's tiles, put off so that each tile can go through it all at once."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from isoecs.render import crew
from isoecs.render.crew import Job
from isoecs.render.records import Room

Stage = Callable[[Room], Job]
"""Makes a stage's job, given how much it may use. It is asked again, with more, if that runs short."""

_FIRST_ROOM = Room(256, np.zeros(0, np.int64))
_GROWTH = 4


class Chain:
    def __init__(self) -> None:
        self.stages: dict[str, Stage] = {}
        """Those that wait, in order."""
        self._passing: dict[str, Room] = {}
        self._keeping: dict[str, Room] = {}

    def run(self, threads: int, tiles: int, keeps: bool) -> dict[str, float]:
        """Do the stages that wait, and return each one's share of the seconds that this took.

        Unless it `keeps` what they make, each tile's results give way to the next's.
        """
        stages, self.stages, began = self.stages, {}, perf_counter()
        known = self._keeping if keeps else self._passing
        while True:
            rooms = [known.setdefault(name, _FIRST_ROOM) for name in stages]
            if keeps:
                rooms = [Room(room.size, np.zeros(threads, np.int64)) for room in rooms]
            short, cycles = crew.run(
                threads, tiles, [stage(room) for stage, room in zip(stages.values(), rooms, strict=True)]
            )
            if not short:
                per_cycle = (perf_counter() - began) / (sum(cycles) or 1)
                return {name: taken * per_cycle for name, taken in zip(stages, cycles, strict=True)}
            for number, name in enumerate(stages):
                if short >> number & 1:
                    known[name] = known[name]._replace(size=known[name].size * _GROWTH)

"""Decals that wear off."""

import esper
import numpy as np

from isoecs.components import Attached, Decal, Transform
from isoecs.ecs import World

from .rows import NO_ROWS, union


class DecalLifeSystem(esper.Processor):
    """Counts lifetimes down. At 0 the Decal goes, and its entity too if it was nothing else."""

    name = "decal_life"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, world.table(Decal)
        self._watcher = self._table.watch()
        self._mortal = NO_ROWS

    def process(self, dt: float) -> None:
        table, lifetimes = self._table, self._table.columns["lifetime"]
        rows = union(self._mortal, self._watcher.take())
        if not len(rows):
            return
        rows = self._mortal = rows[table.present[rows] & ~np.isnan(lifetimes[rows])]
        lifetimes[rows] = left = np.maximum(lifetimes[rows] - dt, 0)
        table.touch(rows[left < table.columns["fade"][rows]])  # until then they look the same
        for entity in self._world.entity_of_row[rows[left < 1e-9]].tolist():
            if all(isinstance(each, Decal | Transform | Attached) for each in self._world.components(entity)):
                self._world.despawn(entity)
            else:
                self._world.remove(entity, Decal)

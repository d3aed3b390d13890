"""Entities that move with others."""

from collections.abc import Callable

import esper
import numpy as np

from isoecs.components import Attached, Transform
from isoecs.ecs import World
from isoecs.errors import InvalidValueError

from .rows import Members


class AttachSystem(esper.Processor):
    """Moves each Attached entity to its parent, parents first. One whose parent is despawned goes with it."""

    name = "attach"

    def __init__(self, world: World, on_teleport: list[Callable[[int], None]]) -> None:
        self._world, self._on_teleport = world, on_teleport
        self._teleported: set[int] = set()
        on_teleport.append(self._teleported.add)
        self._members = Members(world.table(Attached))

    def process(self, dt: float) -> None:
        world, table, transforms = self._world, self._members.table, self._world.table(Transform)
        rows = self._members.rows()
        while len(rows):
            entities, parents = world.entity_of_row[rows], table.columns["parent"][rows]
            waits = np.isin(parents, entities)
            if waits.all():
                raise InvalidValueError(f"entity {entities[0]}: Attached.parent leads round in a circle")
            ready, rows = rows[~waits], rows[waits]
            entities, parents = entities[~waits], parents[~waits]
            if self._teleported:
                self._pass_on_teleports(entities[np.isin(parents, list(self._teleported))].tolist())
            alive = world.has_many(parents)
            world.despawn_many(entities[~alive])
            ready, leaders = ready[alive], world.rows(parents[alive])
            placed = transforms.present[ready] & transforms.present[leaders]
            ready, leaders = ready[placed], leaders[placed]
            at = {name: column[leaders] for name, column in transforms.columns.items()}
            turns, (x, y, z) = table.columns["turns"][ready], table.columns["offset"][ready].T
            cosine, sine = np.cos(at["heading"] * turns), np.sin(at["heading"] * turns)
            goal = {
                "x": at["x"] + x * cosine - y * sine,
                "y": at["y"] + x * sine + y * cosine,
                "z": at["z"] + z,
                "heading": np.where(turns, at["heading"], transforms.columns["heading"][ready]),
            }
            # Only what has moved is written, so that a decal on something still stays cached.
            moved = np.any(
                [transforms.columns[name][ready] != values for name, values in goal.items()], axis=0
            )
            if moved.any():
                world.write(
                    world.entity_of_row[ready[moved]],
                    Transform,
                    **{name: values[moved] for name, values in goal.items()},
                )
        self._teleported.clear()

    def _pass_on_teleports(self, children: list[int]) -> None:
        for child in children:
            for listener in self._on_teleport:
                listener(child)

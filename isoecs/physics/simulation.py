"""One tick of the bodies that pymunk moves."""

import numpy as np

from isoecs.arrays import Array
from isoecs.physics import casting, moving, settling
from isoecs.physics.colliders import Colliders
from isoecs.physics.contacts import Pair
from isoecs.physics.events import Landed
from isoecs.physics.freeing import free
from isoecs.physics.records import PATH
from isoecs.physics.space import Space

_LEVEL = np.zeros((3, 0))


class Simulation:
    def __init__(self, colliders: Colliders, touching: set[Pair], inside: set[Pair]) -> None:
        self.space = Space(colliders, touching, inside)
        self._colliders, self._bodies = colliders, colliders.bodies

    def step(self, dt: float) -> list[object]:
        """Move every body, and return the events to emit."""
        space, bodies = self.space, self._bodies
        if bodies.altered:
            space.follow_bodies()
        rows, at, solids, states = space.rows, bodies.at, bodies.solids, bodies.states
        if space.follow_scenery():
            free(bodies, self._colliders.terrain, rows)
        elif bodies.any_placed:
            free(bodies, self._colliders.terrain, rows[states["placed"][rows]])
        bodies.any_placed = False

        wanted = moving.drive(rows, at, solids, states, dt, space.visited, space.forces, space.needs)
        if wanted & ~moving.ALOFT:
            self._see_to(space.needs, wanted)
        solved, is_aloft = space.step(dt), bool(wanted & moving.ALOFT)
        is_due, landed, doubtful = self._settle(rows, solved, dt, is_aloft, trusting=False)
        if len(doubtful):
            held = rows[doubtful]
            solved = self._held_back(held, solved[doubtful])
            landed = [*landed, *self._settle(held, solved, dt, is_aloft, trusting=True)[1]]
        if is_due or len(doubtful) or wanted & moving.RESET:
            space.sound()
        events: list[object] = [*space.contacts.events()]
        if landed:
            events += [Landed(*each) for each in sorted(landed)]
        return events

    def _settle(
        self, rows: Array, solved: Array, dt: float, is_aloft: bool, *, trusting: bool
    ) -> tuple[bool, list[tuple[int, float]], Array]:
        """Write pymunk's results to the world.

        Returns whether to `sound`, each entity that landed and its speed, and the DOUBTFUL places in `rows`.
        """
        colliders, bodies, lists = self._colliders, self._bodies, self.space.lists
        grounds = _LEVEL if colliders.is_flat(is_aloft) else colliders.grounds(solved[:, 0], solved[:, 1])
        solids, states = bodies.solids, bodies.states
        is_due, moved, sped, landed, doubtful = settling.settle(
            rows, solved, grounds, bodies.at, solids, states, dt, trusting, lists
        )
        bodies.report(lists[settling.MOVED, :moved], lists[settling.SPED, :sped])
        landings = [
            (int(solids[row]["owner"]), float(states[row]["landing"]))
            for row in (lists[settling.LANDED, :landed] if landed else ())
        ]
        return is_due, landings, lists[settling.DOUBTFUL, :doubtful]

    def _see_to(self, needs: Array, wanted: int) -> None:
        space = self.space

        def needing(need: int) -> Array:
            return np.flatnonzero(needs & need)

        if wanted & moving.PLACED:
            for row in space.rows[needing(moving.PLACED)].tolist():
                space.forget_overlap(row)
        if wanted & moving.RELEVELLED:
            space.relevel(space.rows[needing(moving.RELEVELLED)])
        if wanted & moving.NEW_CHUNK:
            space.load_round(space.rows[needing(moving.NEW_CHUNK)])
        if wanted & moving.RESET:
            setbacks = np.zeros((len(needs), 2))
            if wanted & moving.RUSHING:
                # Each starts so far back that pymunk's move leaves it just touching, at its whole speed.
                paths = self._cast(space.rows[which := needing(moving.RUSHING)], casting.RUSH)
                setbacks[which] = np.column_stack([paths["dx"], paths["dy"]]) * (1 - paths["t"][:, None])
            space.reset(needing(moving.RESET), setbacks)

    def _held_back(self, rows: Array, solved: Array) -> Array:
        """Undo the moves that squeezed a body into or through something static."""
        paths = self._cast(rows, casting.SQUEEZE)
        stopped = paths["t"] < 1
        solved[stopped, 0], solved[stopped, 1] = paths["x"][stopped], paths["y"][stopped]
        self._bodies.states["astray"][rows[stopped]] = True
        return solved

    def _cast(self, rows: Array, purpose: int) -> Array:
        paths = np.zeros(len(rows), PATH)
        moving.aim(rows, self._bodies.at.step, self._bodies.solids, self._bodies.states, paths)
        if purpose == casting.SQUEEZE:
            paths["radius"] /= 2
        self._colliders.cast(paths, purpose)
        return paths

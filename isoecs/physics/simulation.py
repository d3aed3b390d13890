"""One tick of the bodies that pymunk moves."""

import numpy as np

from isoecs.arrays import Array
from isoecs.physics import casting, moving
from isoecs.physics.colliders import Colliders
from isoecs.physics.contacts import Pair
from isoecs.physics.covers import cells_in, cells_round
from isoecs.physics.events import Landed
from isoecs.physics.records import BARRIER, DYNAMIC, PATH, WALL
from isoecs.physics.space import Space

_FARTHEST_EJECTION = 8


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
        placed = states["placed"][rows]
        if space.follow_scenery():
            self._free(rows)
        elif placed.any():
            self._free(rows[placed])

        needs = np.empty(len(rows), np.int64)
        if wanted := moving.drive(rows, at, solids, states, dt, space.driven, needs):
            self._see_to(needs, wanted)
        solved, contacts, gaps = space.step(dt)
        if count := moving.measure(
            rows, solved, contacts, gaps, space.ids, space.by_id, solids, states, needs
        ):
            self._hold_back(needs[:count], solved)

        grounds = self._colliders.grounds(solved[:, 0], solved[:, 1])
        changed, landings = np.empty((2, len(rows)), np.int64), np.empty(len(rows))
        moved, sped, landed = moving.settle(rows, solved, grounds, at, solids, states, dt, changed, landings)
        if moved:
            bodies.transforms.touch(changed[0, :moved])
        if sped:
            bodies.table.touch(changed[1, :sped])
        events: list[object] = list(space.contacts.events())
        if landed:
            pairs = zip(
                solids["owner"][rows[landings > 0]].tolist(), landings[landings > 0].tolist(), strict=True
            )
            events += [Landed(*pair) for pair in sorted(pairs)]
        return events

    def _see_to(self, needs: Array, wanted: int) -> None:
        space = self.space
        if wanted & moving.PLACED:
            for row in space.rows[needs & moving.PLACED != 0].tolist():
                space.forget_overlap(row)
        if wanted & moving.RELEVELLED:
            space.relevel(space.rows[needs & moving.RELEVELLED != 0])
        if wanted & moving.NEW_CHUNK:
            space.load_round(space.rows[needs & moving.NEW_CHUNK != 0])
        if wanted & moving.RUSHING:
            # Each starts so far back that pymunk's move leaves it just touching, still at its whole speed.
            rushing = np.flatnonzero(needs & moving.RUSHING)
            paths = self._cast(space.rows[rushing], casting.RUSH)
            space.driven[rushing, 1] -= paths["dx"] * (1 - paths["t"])
            space.driven[rushing, 2] -= paths["dy"] * (1 - paths["t"])

    def _hold_back(self, doubtful: Array, solved: Array) -> None:
        """Undo the moves that squeezed a body into or through something static."""
        paths = self._cast(self.space.rows[doubtful], casting.SQUEEZE)
        stopped = paths["t"] < 1
        solved[doubtful[stopped], 0], solved[doubtful[stopped], 1] = paths["x"][stopped], paths["y"][stopped]
        states = self._bodies.states
        states["depth"][self.space.rows[doubtful[stopped]]] = (
            paths["radius"][stopped] * 2
        )  # so it is watched again

    def _cast(self, rows: Array, purpose: int) -> Array:
        paths = np.zeros(len(rows), PATH)
        moving.aim(rows, self._bodies.at, self._bodies.solids, self._bodies.states, paths)
        if purpose == casting.SQUEEZE:
            paths["radius"] /= 2
        self._colliders.cast(paths, purpose)
        return paths

    def _free(self, rows: Array) -> None:
        """Bring bodies that are inside solid cells to the nearest open one, and those under the ground up to it."""
        terrain, solids, at = self._colliders.terrain, self._bodies.solids, self._bodies.at
        rows = rows[solids["kind"][rows] == DYNAMIC]
        if not (len(rows) and terrain.solid.size):
            return
        stuck = rows[self._blocks(rows, *terrain.grid.cells_at(at.x[rows], at.y[rows]))]
        for row in stuck.tolist():
            x, y, reach = at.x[row], at.y[row], _FARTHEST_EJECTION
            i, j = cells_in(cells_round(terrain.grid, x - reach, y - reach, x + reach, y + reach))
            is_open = ~self._blocks(row, i, j) & (terrain.sample(terrain.floor, i, j) | (not terrain.layers))
            xs, ys = terrain.grid.centers(i[is_open], j[is_open])
            if len(xs):
                nearest = np.hypot(xs - x, ys - y).argmin()
                at.x[row], at.y[row] = xs[nearest], ys[nearest]
        ground = terrain.height_at(at.x[rows], at.y[rows])
        if (sunk := at.z[rows] < ground).any() or len(stuck):
            at.z[rows[sunk]] = ground[sunk]
            self._bodies.transforms.touch(np.union1d(stuck, rows[sunk]))
            self._bodies.refresh()

    def _blocks(self, rows: Array | int, i: Array, j: Array) -> Array:
        terrain, at = self._colliders.terrain, self._bodies.at
        wall_height = terrain.sample(terrain.wall_height, i, j)
        layer = np.where(wall_height > 0, WALL, BARRIER) & self._bodies.solids["mask"][rows]
        over = (wall_height > 0) & (
            at.z[rows] + at.step[rows] >= terrain.sample(terrain.height, i, j) + wall_height
        )
        return np.asarray(terrain.sample(terrain.filled, i, j) & (layer != 0) & ~over)

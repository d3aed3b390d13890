"""Everything solid, bodies and map alike, and the questions that can be asked of it.

Answers come from the components and the terrain, not from pymunk's space, so asking never changes a run.
"""

import math
from collections.abc import Iterator

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.ecs import World
from isoecs.geometry import Grid
from isoecs.physics import casting, settling
from isoecs.physics.bodies import Bodies
from isoecs.physics.covers import Covers
from isoecs.physics.events import RayHit
from isoecs.physics.layers import Layers
from isoecs.physics.outlines import Outlines
from isoecs.physics.records import CHUNK, GROUND, WALL
from isoecs.physics.scenery import Bounds, Chunk, Scenery
from isoecs.physics.tiled import MapRules
from isoecs.terrain import Terrain

_SAMPLES = np.linspace(0, 1, 129)
_UNDER = 1e-9
_FEW_PATHS = 32


class Colliders:
    def __init__(self, world: World, terrain: Terrain) -> None:
        self.world, self.terrain, self.outlines, self.layers = world, terrain, Outlines(), Layers()
        self._covers = Covers(terrain, self.outlines)
        self.bodies = Bodies(world, self.outlines, self.layers, self._covers)
        self.scenery = Scenery(terrain, self.outlines, self._covers)

    def refresh(self, grid: Grid, rules: MapRules | None) -> None:
        """Catch up with the bodies and the map's objects, and tell the terrain what they cover."""
        self._covers.follow(grid)
        self.scenery.use(rules)
        self.bodies.refresh()

    def cast(self, paths: Array, purpose: int) -> None:
        """Find the first thing that each PATH meets."""
        casting.cast(paths, self.bodies.solids, self.bodies.targets, self.outlines.edges, purpose)
        for solids in (self.scenery.objects, *map(self.scenery.solids, self._chunks_on(paths))):
            if len(solids):
                casting.cast(paths, solids, np.arange(len(solids)), self.outlines.edges, purpose)
        if purpose in (casting.QUERY, casting.SHOT):
            for index in self._sunk(paths, paths["t"]).nonzero()[0].tolist():
                self._surface(paths[index : index + 1])

    def is_flat(self, counting_walls: bool = True) -> bool:
        return self.terrain.is_level and not (counting_walls and self.terrain.has_walls)

    def grounds(self, x: Array, y: Array) -> Array:
        """Under each point: [0] is the z of the ground, and [1] the height of any wall on it."""
        terrain, found = self.terrain, np.zeros((3, len(x)))
        if not self.is_flat():
            i, j = np.array(terrain.grid.cells_at(x, y) if terrain.grid.in_rows else (x, y), float)
            if settling.look_down(
                i, j, *terrain.origin, terrain.height, terrain.wall_height, terrain.ramp, found
            ):
                sloping = found[2] > 0
                found[0, sloping] = terrain.height_at(x[sloping], y[sloping])
        return found

    def hit(self, path: Record) -> RayHit:
        """What a path whose `t` is under 1 has met."""
        x, y, z, dx, dy, dz, radius, _, t, nx, ny, nz, *_, owner, layer = path.item()
        return RayHit(
            owner if owner > 0 else None,
            (x + dx * t - nx * radius, y + dy * t - ny * radius, z + dz * t),
            (nx, ny, nz),
            t * math.hypot(dx, dy, dz),
            self.layers.name(layer),
            self.scenery.object(owner),
        )

    def near(self, x: float, y: float, radius: float) -> tuple[Array, Array]:
        """The solids of the bodies within `radius` of a point, and how far each is."""
        bodies = self.bodies
        gaps = np.zeros((len(bodies.targets), 1))
        casting.distances(
            bodies.solids, bodies.targets, self.outlines.edges, np.array([x]), np.array([y]), radius, gaps
        )
        within = gaps[:, 0] <= radius
        return bodies.solids[bodies.targets[within]], gaps[within, 0]

    def _chunks_on(self, paths: Array) -> list[Chunk]:
        return sorted(
            {chunk for bounds in _rectangles_over(paths) for chunk in self.scenery.chunks_near(bounds)}
        )

    def _sunk(self, paths: Array, t: Array) -> Array:
        """For each path at the share `t`: GROUND or WALL if it is inside that, or else 0."""
        starts, moves = _vectors(paths)
        x, y, z = starts + moves * t
        ground, wall, _ = self.grounds(x, y)
        over = z + _UNDER - ground
        return np.asarray(np.where(over < 0, GROUND, (over < wall) * WALL) & paths["mask"])

    def _surface(self, one: Array) -> None:
        """Cut a path that ends under the ground, or inside a wall, back to where it went in."""
        path = one[0]
        low, high = 0.0, path["t"]
        for _ in range(3):
            shares = np.append(low + (high - low) * _SAMPLES[:-1], high)
            sunk = self._sunk(one, shares)
            first = int((sunk != 0).argmax())
            low, high, path["layer"] = shares[max(first - 1, 0)], shares[first], sunk[first]
        path["t"], path["owner"], path["nx"], path["ny"], path["nz"] = low, 0, 0, 0, 1


def _vectors(paths: Array) -> tuple[Array, Array]:
    """Each 3 x N: x, y and z, and dx, dy and dz, which are the first fields of a PATH."""
    numbers = paths.view(float).reshape(len(paths), -1).T
    return numbers[:3], numbers[3:6]


def _rectangles_over(paths: Array) -> Iterator[Bounds]:
    """A long path takes several, and many short ones share one for each chunk that they start in."""
    if len(paths) > _FEW_PATHS:
        starts, moves = (each[:2] for each in _vectors(paths))
        is_short = np.abs(moves).max(axis=0) < CHUNK
        starts, ends, radii = starts[:, is_short], (starts + moves)[:, is_short], paths["radius"][is_short]
        order = np.lexsort(chunks := starts // CHUNK)
        firsts = np.flatnonzero(np.diff(chunks[:, order], prepend=np.inf).any(axis=0))
        lows = np.minimum.reduceat((np.minimum(starts, ends) - radii)[:, order], firsts, axis=1)
        highs = np.maximum.reduceat((np.maximum(starts, ends) + radii)[:, order], firsts, axis=1)
        yield from zip(*lows.tolist(), *highs.tolist(), strict=True)
        paths = paths[~is_short]
    for x, y, _, dx, dy, _, radius, *_ in paths.tolist():
        legs = int(max(abs(dx), abs(dy)) / CHUNK) + 1
        reach_x, reach_y = abs(dx) / legs / 2 + radius, abs(dy) / legs / 2 + radius
        for leg in range(legs):
            mid_x, mid_y = x + dx * (leg + 0.5) / legs, y + dy * (leg + 0.5) / legs
            yield mid_x - reach_x, mid_y - reach_y, mid_x + reach_x, mid_y + reach_y

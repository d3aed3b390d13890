"""Particles: made by emitters and bursts, moved each tick, and handed to the renderer."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from isoecs.animation import ParticleKind, swarm
from isoecs.animation.catalog import Catalog
from isoecs.animation.particle_art import DOT, ParticleArt, frames_of
from isoecs.animation.swarm import LANDING, LANDINGS, MOTION, ORDER, PARTICLE
from isoecs.arrays import Array
from isoecs.components import Decal, Emitter, Transform
from isoecs.errors import InvalidValueError, naming
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.render.buffers import Buffers, grown
from isoecs.render.culling import Batch
from isoecs.terrain import RAMP_REACH, Terrain

from .base import RenderSystem
from .renderer import CameraView, Renderer
from .rows import NO_ROWS, Members

_KIND_LIMIT = 2**16
_EMITTER_FIELDS = ("kind", "strength", "offset", "tint", "active", "started", "owed", "last")
_NO_CELLS = np.zeros((0, 0))


class ParticleSystem(RenderSystem):
    name = "particles"

    def __init__(self, renderer: Renderer, terrain: Terrain, kinds: Catalog[ParticleKind]) -> None:
        super().__init__(renderer)
        self.limit, self.dropped = 100_000, 0
        self._terrain, self._kinds, self._revision = terrain, kinds, kinds.revision
        self._emitters, self._transforms = Members(self.world.table(Emitter)), self.world.table(Transform)
        self._members = self._rows = self._kind_of_code = NO_ROWS
        self._numbers: dict[str, int] = {}
        """The kinds that have been used."""
        self._motions, self._pool, self._count = np.zeros(0, MOTION), np.zeros(0, PARTICLE), 0
        self._buffers, self._dt, self._changes = Buffers(), 0.0, 0
        self._ceiling, self._terrain_revision = (_NO_CELLS, 0, 0, 0.0), -1
        self._art: ParticleArt | None = None

    @property
    def particles(self) -> Array:
        """PARTICLE records, oldest first."""
        return self._pool[: self._count]

    @property
    def edition(self) -> object:
        return self._count and (self._changes, self._kinds.revision, self.renderer.motion.blend)

    def process(self, dt: float) -> None:
        if not (self._count or len(self._emitters.table)):
            return
        self._dt, self._changes = dt, self._changes + 1
        self._catch_up()
        self._emit(dt)
        if self._count:
            low = self._buffers.get("low", self._count, np.int64)
            words = self._pool.view(np.uint64)
            self._count, lows = swarm.simulate(
                self.particles, words, dt, self._motions, self._find_ceiling(), low
            )
            if lows:
                self._land(low[:lows])

    def burst(
        self, kind: str, at: Sequence[float], count: int, heading: float, tint: Sequence[float]
    ) -> None:
        self._catch_up()
        self._spawn(np.array([(at, at, tint, heading, 0, 0, self._number(kind), count)], ORDER), count)

    def jump(self, entity: int) -> None:
        """Leave no trail from where an entity was."""
        self._emitters.table.columns["last"][self.world.row(entity)] = np.nan

    def near(self, view: CameraView) -> Batch:
        renderer = self.renderer
        self._catch_up()
        if not (self._art and self._art.holds_for(renderer.art)):
            self._art = ParticleArt(renderer.art)
        for name, number in self._numbers.items():
            if number not in self._art.added:
                with naming(f'particle kind "{name}"'):
                    kind = self._kinds[name]
                    self._art.add(number, kind, renderer.materials.number(kind.material))
        return self._art.show(
            self.particles, view, renderer.materials.table, 1 - renderer.motion.blend, self._dt
        )

    def state(self) -> dict[str, list[Any]]:
        """Every particle, as a list for each field. `kind` indexes `kinds`."""
        used, kinds = np.unique(self.particles["kind"], return_inverse=True)
        fields = {name: self.particles[name].tolist() for name in PARTICLE.names or ()}
        names = list(self._numbers)
        return fields | {"kind": kinds.tolist(), "kinds": [names[number] for number in used]}

    def restore(self, state: dict[str, list[Any]]) -> None:
        """Replace all particles. Those of kinds that are no longer defined are left out."""
        numbers = np.array(
            [self._number(name) if name in self._kinds else -1 for name in state["kinds"]], int
        )
        particles = np.zeros(len(state["kind"]), PARTICLE)
        for name in PARTICLE.names or ():
            particles[name] = state[name]
        particles["kind"] = kinds = numbers[particles["kind"]]
        self._pool = particles[kinds >= 0]
        self._count, self._changes = len(self._pool), self._changes + 1

    def clear(self) -> None:
        self._count = 0

    def _catch_up(self) -> None:
        if self._revision != self._kinds.revision:
            self._motions = np.array([self._motion(name) for name in self._numbers], MOTION)
            self._revision, self._art = self._kinds.revision, None

    def _number(self, name: str) -> int:
        if name not in self._numbers:
            if len(self._numbers) == _KIND_LIMIT:
                raise InvalidValueError(f"no more than {_KIND_LIMIT:,} kinds of particle may be used")
            self._motions = np.append(self._motions, np.array([self._motion(name)], MOTION))
            self._numbers[name] = len(self._numbers)
            if self not in self.renderer.sources:
                self.renderer.sources.append(self)
        return self._numbers[name]

    def _motion(self, name: str) -> tuple[Any, ...]:
        """A kind's record. Its names are checked here, so that a game that draws nothing is told too."""
        kind, assets = self._kinds[name], self.renderer.assets
        with naming(f'particle kind "{name}"'):
            frames_of(assets, kind)
            self.renderer.materials.number(kind.material)
            if kind.decal:
                assets.info(kind.decal.image or DOT)
        x, y, z = kind.direction
        fields = msgspec.structs.asdict(kind) | {
            "push": np.multiply(kind.wind, kind.drag) - (0, 0, kind.gravity),
            "yaw": math.atan2(y, x),
            "pitch": math.atan2(z, math.hypot(x, y)),
            "spread": min(kind.spread, math.pi),
            "stain_chance": kind.decal.chance if kind.decal else 0,
            "landing": LANDINGS.index(kind.landing),
        }
        return tuple(fields.get(name, 0) for name in MOTION.names or ())

    def _emit(self, dt: float) -> None:
        table, transforms = self._emitters.table, self._transforms
        if (members := self._emitters.rows()) is not self._members:
            # By age and not by row, so that a loaded game draws its random numbers in the same order.
            self._rows = members[self.world.entity_of_row[members].argsort()]
            names = table.values("kind")
            self._kind_of_code = grown(self._kind_of_code, len(names))
            for code, row in dict(
                zip(table.columns["kind"][members].tolist(), members.tolist(), strict=True)
            ).items():
                with naming(f"entity {table.entity(row)}: Emitter.kind"):
                    self._kind_of_code[code] = self._number(names[code])
            self._members = members
        if len(members):
            orders = self._buffers.get("orders", 2 * len(members), ORDER)
            emitters: Any = tuple(map(table.columns.get, _EMITTER_FIELDS))
            places: Any = transforms.present, *map(transforms.columns.get, ("x", "y", "z", "heading"))
            count, total = swarm.take_orders(
                self._rows, dt, emitters, places, self._kind_of_code, self._motions, orders
            )
            self._spawn(orders[:count], total)

    def _spawn(self, orders: Array, total: int) -> None:
        count = min(total, max(self.limit - self._count, 0))
        self.dropped += total - count
        if count:
            self._pool = grown(self._pool, self._count + count)
            born = self._pool[self._count : self._count + count]
            swarm.spawn(orders, self._dt, self._motions, self.world.random.random((count, 9)), born)
            self._count, self._changes = self._count + count, self._changes + 1

    def _find_ceiling(self) -> tuple[Array, int, int, float]:
        """Heights that the ground is nowhere above, in a form that the kernel can look up."""
        terrain = self._terrain
        terrain.update()
        if self._terrain_revision != terrain.revision:
            self._terrain_revision = terrain.revision
            heights = _NO_CELLS if terrain.is_level else terrain.height + terrain.ramp * RAMP_REACH
            if terrain.grid.in_rows:
                self._ceiling = _NO_CELLS, 0, 0, float(heights.max(initial=0))
            else:
                self._ceiling = heights, *terrain.origin, 0.0
        return self._ceiling

    def _land(self, low: Array) -> None:
        particles, grounds = self._pool, np.zeros((2, len(low)))
        if not self._terrain.is_level:
            x, y, dx, dy = (particles[name][low] for name in ("x", "y", "dx", "dy"))
            grounds = self._terrain.height_at([x, x - dx], [y, y - dy])
        stains = self._buffers.get("stains", len(low), LANDING)
        chances = self.world.random.random((len(low), 2))
        if count := swarm.land(particles, low, grounds, self._motions, chances, stains):
            self._stain(stains[:count])

    def _stain(self, stains: Array) -> None:
        names = list(self._numbers)
        for x, y, z, heading, number in stains.tolist():
            stain = self._kinds[names[number]].decal
            if stain and max(abs(x), abs(y)) <= COORDINATE_LIMIT:
                decal = Decal(
                    stain.image or DOT,
                    size=(stain.size, stain.size),
                    layer=stain.layer,
                    alpha=stain.alpha,
                    lifetime=stain.lifetime,
                    tint=(stain.tint[0], stain.tint[1], stain.tint[2]),
                    blend=stain.blend,
                )
                self.world.spawn(Transform(x, y, z, heading), decal)

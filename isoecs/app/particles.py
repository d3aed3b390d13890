"""An app's kinds of particle, and the particles themselves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from isoecs import checks
from isoecs.animation import ParticleKind
from isoecs.animation.catalog import Catalog
from isoecs.animation.particle_art import add_dot
from isoecs.animation.particle_kinds import PARTICLE_LIMIT
from isoecs.arrays import Array
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.systems import ParticleSystem

if TYPE_CHECKING:
    from isoecs.app import App


class Particles(Catalog[ParticleKind]):
    """`add` defines a kind by name, for `Emitter` and `burst`."""

    def __init__(self, app: "App") -> None:
        super().__init__("particle kind", ParticleKind)
        system = self._system = ParticleSystem(app.renderer, app.terrain, self)
        self.clear, self.state, self.restore = system.clear, system.state, system.restore
        app.add_system(system, after="attach")
        app.world.on_teleport.append(system.jump)

    def add(self, name: str, definition: ParticleKind | None = None, /, **fields: Any) -> ParticleKind:
        add_dot(self._system.renderer.assets)  # not on first use, as a saved game's decals may show it
        return super().add(name, definition, **fields)

    @property
    def count(self) -> int:
        """How many particles are alive."""
        return len(self._system.particles)

    @property
    def limit(self) -> int:
        """While so many are alive no more are made, and `dropped` counts those."""
        return self._system.limit

    @limit.setter
    def limit(self, count: int) -> None:
        (self._system.limit,) = checks.numbers("limit", [count], 1, 0, PARTICLE_LIMIT, whole=True)

    @property
    def dropped(self) -> int:
        return self._system.dropped

    def positions(self) -> Array:
        """A copy of where they are, N x 3, oldest first."""
        return np.column_stack([self._system.particles[axis] for axis in "xyz"])

    def burst(
        self,
        kind: str,
        x: float,
        y: float,
        z: float = 0,
        *,
        count: int | None = None,
        heading: float = 0,
        tint: Sequence[float] = (255, 255, 255),
    ) -> None:
        """Make `count` particles at a point, now. By default that is the kind's `burst`, or else 1."""
        count = (self[kind].burst or 1) if count is None else count
        self._system.burst(
            kind,
            checks.numbers("a burst's position", (x, y, z), 3, -COORDINATE_LIMIT, COORDINATE_LIMIT),
            checks.numbers("count", [count], 1, 0, PARTICLE_LIMIT, whole=True)[0],
            checks.number("heading", heading, -1e12, 1e12),
            checks.numbers("tint", tint, 3, 0, 255),
        )

"""Moving bodies, and reporting what they meet."""

from typing import TYPE_CHECKING, Protocol

import esper

from isoecs.physics import Collided, Entered, Landed

if TYPE_CHECKING:
    from isoecs.physics.colliders import Colliders
    from isoecs.physics.simulation import Simulation


class _Physics(Protocol):
    generation: int
    touching: set[tuple[int, int]]
    inside: set[tuple[int, int]]

    @property
    def is_used(self) -> bool: ...
    def colliders(self) -> "Colliders": ...


class PhysicsSystem(esper.Processor):
    """Emits events once everything has moved, dropping those about an entity that a handler despawns."""

    name = "physics"

    def __init__(self, physics: _Physics) -> None:
        self.simulation: Simulation | None = None
        self._physics, self._generation = physics, 0

    def process(self, dt: float) -> None:
        physics = self._physics
        if not physics.is_used or dt <= 0:
            return
        colliders = physics.colliders()
        if self._generation != physics.generation:
            self.simulation, self._generation = None, physics.generation
        if self.simulation is None and (len(colliders.bodies.targets) or physics.inside):
            from isoecs.physics.simulation import Simulation

            self.simulation = Simulation(colliders, physics.touching, physics.inside)
        dt = float(dt)  # its fixed kernels would take every later step for an int, if the first were one
        events = self.simulation.step(dt) if self.simulation else []
        shots = []
        if len(colliders.bodies.projectiles):
            from isoecs.physics import projectiles

            shots = projectiles.fly(colliders, dt)
        for event in events:
            if all(entity is None or colliders.world.has(entity) for entity in _needed(event)):
                colliders.world.emit(event)
        for entity, hit in shots:
            projectiles.conclude(colliders, entity, hit)


def _needed(event: object) -> tuple[int | None, ...]:
    """The entities without which an event is stale."""
    if isinstance(event, Collided):
        return event.entity, event.other
    if isinstance(event, Entered):
        return event.entity, event.sensor
    return (event.entity,) if isinstance(event, Landed) else ()

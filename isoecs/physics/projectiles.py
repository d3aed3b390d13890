"""Projectiles, which are swept along their whole path and so pass through nothing at any speed."""

import numpy as np

from isoecs.components import SPEED_LIMIT, Body
from isoecs.physics import casting, flight
from isoecs.physics.colliders import Colliders
from isoecs.physics.events import RayHit, Struck
from isoecs.physics.records import PATH

_SLOWEST_BOUNCE = 0.5  # cells a second; anything less would rattle for ever


def fly(colliders: Colliders, dt: float) -> list[tuple[int, RayHit | None]]:
    """Move every projectile. Returns those that have met something, and with None those that are spent."""
    bodies = colliders.bodies
    rows = bodies.projectiles
    paths, ended = np.zeros(len(rows), PATH), np.empty(len(rows), np.int64)
    flight.launch(rows, bodies.at, bodies.solids, bodies.states, dt, paths)
    colliders.cast(paths, casting.SHOT)
    count = flight.fly(rows, bodies.at, bodies.solids, bodies.states, paths, dt, ended)
    bodies.report(rows, rows)
    entities = bodies.world.entity_of_row
    found = {
        int(entities[rows[n]]): colliders.hit(paths[n]) if paths[n]["t"] < 1 else None for n in ended[:count]
    }
    return sorted(found.items())


def conclude(colliders: Colliders, entity: int, hit: RayHit | None) -> None:
    """Report a hit and despawn the projectile, unless it bounces or a handler makes it something else."""
    world = colliders.world

    def still_flying() -> Body | None:
        body = world.try_get(entity, Body)
        return body if body is not None and body.kind == "projectile" else None

    if (body := still_flying()) is None:
        return
    if hit is None:
        world.despawn(entity)
    elif hit.entity is None or hit.entity in world:  # or an earlier hit has removed it, and this flies on
        velocity = np.array([*body.velocity, body.z_speed])
        speed = max(-float(velocity @ hit.normal), 0.0)
        if bounces := speed * body.bounce > _SLOWEST_BOUNCE:
            velocity += np.multiply(hit.normal, speed * (1 + body.bounce))
            x, y, body.z_speed = velocity.clip(-SPEED_LIMIT, SPEED_LIMIT).tolist()
            body.velocity = x, y
        world.emit(Struck(entity, hit.entity, hit.point, hit.normal, speed, hit.layer, hit.object))
        if not bounces and still_flying() is not None:
            world.despawn(entity)

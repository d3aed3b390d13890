"""Kernels that move projectiles."""

import math

from isoecs.arrays import Array
from isoecs.components import SPEED_LIMIT
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.jit import fixed_kernel
from isoecs.physics.moving import LEAST, clamped, gravity_of, stand
from isoecs.physics.records import Columns


@fixed_kernel
def launch(rows: Array, at: Columns, solids: Array, states: Array, dt: float, paths: Array) -> None:
    """Make a path of each projectile's flight in this tick, which ends where its range does."""
    for n in range(len(rows)):
        row = rows[n]
        solid, path = solids[row], paths[n]
        dx, dy = at.velocity[row, 0] * dt, at.velocity[row, 1] * dt
        dz = (at.z_speed[row] - gravity_of(at.gravity[row], 0.0) * dt / 2) * dt
        share = min(1.0, at.range[row] / max(math.sqrt(dx * dx + dy * dy + dz * dz), LEAST))
        path.x, path.y, path.z, path.t = solid.x, solid.y, solid.bottom, 1.0
        path.dx, path.dy, path.dz = dx * share, dy * share, dz * share
        path.radius = states[row].inner
        path.height = min(states[row].height, 2 * path.radius)
        path.category, path.mask, path.skip, path.other_skip = solid.category, solid.mask, at.owner[row], 0


@fixed_kernel
def fly(rows: Array, at: Columns, solids: Array, states: Array, paths: Array, dt: float, out: Array) -> int:
    """Move projectiles as far as their paths are clear, and list those that struck or are spent."""
    count = 0
    for n in range(len(rows)):
        row, path = rows[n], paths[n]
        at.x[row] = clamped(path.x + path.dx * path.t, COORDINATE_LIMIT)
        at.y[row] = clamped(path.y + path.dy * path.t, COORDINATE_LIMIT)
        at.z[row] = clamped(path.z + path.dz * path.t, COORDINATE_LIMIT)
        stand(solids[row], states[row], at.x[row], at.y[row], at.z[row])
        at.z_speed[row] = clamped(
            at.z_speed[row] - gravity_of(at.gravity[row], 0.0) * dt * path.t, SPEED_LIMIT
        )
        left = at.range[row] - path.t * math.sqrt(path.dx**2 + path.dy**2 + path.dz**2)
        at.range[row] = left if left > LEAST else 0.0
        if path.t < 1 or at.range[row] == 0:
            out[count], count = n, count + 1
    return count

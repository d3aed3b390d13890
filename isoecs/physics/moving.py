"""Kernels that carry bodies from the world's columns to pymunk and back."""

import math

from isoecs.arrays import Array, Record
from isoecs.components.body import SPEED_LIMIT
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.jit import inline, kernel
from isoecs.physics.records import (
    CHUNK,
    DYNAMIC,
    FIRST_LEVEL,
    FLOOR_BRAKING,
    FORM_FIELDS,
    GRAVITY,
    LOOSE,
    SENSING,
    STATIC,
    Columns,
    Forms,
)
from isoecs.terrain.slopes import STEP

PLACED, RELEVELLED, NEW_CHUNK, RUSHING = 1, 2, 4, 8
"""What `drive` finds that a body needs before the step."""
_SAFE_SHARE = 0.8  # of a body's inner radius: a shorter move cannot take its centre through a surface
_LEAST = 1e-7  # less than this is no movement, so that things come to rest
_LEVELS_TO_A_CELL, _LEVELS = 4, 64


@inline
def _level(z: float) -> int:
    quarters = z * _LEVELS_TO_A_CELL
    return FIRST_LEVEL + int(quarters) if 0 <= quarters < _LEVELS and quarters == int(quarters) else LOOSE


@kernel
def level_at(z: float) -> int:
    """The collision type of what stands at `z` and is too high to step on."""
    return _level(z)


@inline
def _clamped(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@inline
def _gravity(at: Columns, row: int, usual: float) -> float:
    return usual if math.isnan(at.gravity[row]) else float(at.gravity[row])


@inline
def _stand(solid: Record, state: Record, x: float, y: float, z: float) -> None:
    solid.x, solid.y, solid.bottom, solid.top = x, y, z, z + state.height


@kernel
def notice(rows: Array, at: Columns, forms: Forms, solids: Array, states: Array, out: Array) -> int:
    """Follow what a game wrote to `rows`, and list those whose bodies came, went or must be described afresh."""
    count = 0
    for row in rows:
        solid, state = solids[row], states[row]
        if not (forms.has_body[row] and forms.has_transform[row]):
            if state.live:
                out[count], count = row, count + 1
            continue
        angle = at.heading[row] if at.turns[row] else 0.0
        moved = at.x[row] != solid.x or at.y[row] != solid.y or at.z[row] != solid.bottom
        changed = not state.live or (solid.kind == STATIC and (moved or angle != state.angle))
        form = (
            float(forms.entity[row]),
            float(forms.shape[row]),
            float(forms.kind[row]),
            float(forms.layer[row]),
            float(forms.hits[row]),
            float(forms.ignores[row]),
            1.0 * forms.sensor[row],
            1.0 * forms.blocks_paths[row],
            1.0 * at.turns[row],
            forms.grip[row],
            at.mass[row],
            at.bounce[row],
        )
        for k in range(FORM_FIELDS):
            changed |= state.form[k] != form[k]
            state.form[k] = form[k]
        if changed:
            out[count], count = row, count + 1
        if moved:
            state.placed = True
            _stand(solid, state, at.x[row], at.y[row], at.z[row])
        if angle != state.angle:
            state.angle, solid.cos, solid.sin = angle, math.cos(angle), math.sin(angle)
    return count


@kernel
def drive(rows: Array, at: Columns, solids: Array, states: Array, dt: float, out: Array, needs: Array) -> int:
    """Write each body's angle, position, velocity and force for pymunk. Returns all the `needs` together.

    pymunk moves a body before it solves, so a velocity that is set would carry it into a wall. Walking is
    therefore a force, and so is a new velocity for a body that touches a wall.
    """
    wanted = 0
    for n in range(len(rows)):
        row = rows[n]
        solid, state = solids[row], states[row]
        vx, vy, walk_x, walk_y = at.velocity[row, 0], at.velocity[row, 1], at.walk[row, 0], at.walk[row, 1]
        change_x, change_y, need = 0.0, 0.0, 0
        if solid.kind == DYNAMIC:
            rate = at.acceleration[row]
            if walk_x == 0 and walk_y == 0:
                falls = not at.grounded[row] and not state.placed and _gravity(at, row, GRAVITY) > 0
                rate = 0.0 if falls else at.friction[row] * FLOOR_BRAKING
            change_x, change_y = walk_x + state.carry_x - vx, walk_y + state.carry_y - vy
            lacking = math.sqrt(change_x * change_x + change_y * change_y)
            if lacking > rate * dt:
                change_x, change_y = change_x * rate * dt / lacking, change_y * rate * dt / lacking
            if state.walled and not state.placed:
                change_x, change_y, vx, vy = (
                    change_x + vx - state.vx,
                    change_y + vy - state.vy,
                    state.vx,
                    state.vy,
                )
            if math.sqrt(vx * vx + vy * vy) * dt + state.depth > _SAFE_SHARE * state.inner:
                need |= RUSHING
            if state.placed:
                need |= PLACED
        else:
            vx, vy = vx + walk_x, vy + walk_y
        state.vx, state.vy, solid.dx, solid.dy = vx, vy, vx * dt, vy * dt
        out[n, 0], out[n, 1], out[n, 2], out[n, 3], out[n, 4] = state.angle, solid.x, solid.y, vx, vy
        out[n, 5], out[n, 6] = change_x * at.mass[row] / dt, change_y * at.mass[row] / dt

        # It stays loose for a tick after a change of height, so that a callback takes up contacts that were off.
        usual = at.step[row] <= STEP if solid.kind == DYNAMIC else state.height > STEP
        level = _level(solid.bottom) if usual and solid.bottom == state.last_z else LOOSE
        level = SENSING if solid.sensor else level
        chunk = int(math.floor(solid.x / CHUNK)) * 2**20 + int(math.floor(solid.y / CHUNK))
        need |= RELEVELLED * (level != solid.level) | NEW_CHUNK * (chunk != state.chunk)
        solid.level, state.chunk, state.last_z = level, chunk, solid.bottom
        state.support, state.ceiling, state.carry_x, state.carry_y = -math.inf, math.inf, 0.0, 0.0
        state.placed = False
        needs[n] = need
        wanted |= need
    return wanted


@kernel
def aim(rows: Array, at: Columns, solids: Array, states: Array, paths: Array) -> None:
    """Make a path of each dynamic body's move in this tick, for the part of it that is above its step."""
    for n in range(len(rows)):
        solid, state, path = solids[rows[n]], states[rows[n]], paths[n]
        step = min(at.step[rows[n]], state.height)
        path.x, path.y, path.z = solid.x, solid.y, solid.bottom + step
        path.dx, path.dy, path.dz, path.t = solid.dx, solid.dy, 0.0, 1.0
        path.radius, path.height = state.inner, state.height - step - _LEAST
        path.category, path.mask, path.skip, path.other_skip = solid.category, solid.mask, solid.owner, 0


@kernel
def measure(
    rows: Array,
    solved: Array,
    contacts: Array,
    gaps: Array,
    ids: Array,
    by_id: Array,
    solids: Array,
    states: Array,
    out: Array,
) -> int:
    """Note how far each body went and how deep it is in walls, and list those that may have gone through one.

    `contacts` are the ids of two bodies and a count of points. `ids` ascend, after that of the static body.
    """
    count = 0
    for n in range(len(rows)):
        solid, state = solids[rows[n]], states[rows[n]]
        solid.dx, solid.dy = solved[n, 0] - solid.x, solved[n, 1] - solid.y
        went = math.sqrt(solid.dx * solid.dx + solid.dy * solid.dy)
        if solid.kind == DYNAMIC and went > 0 and went + state.depth > _SAFE_SHARE * state.inner:
            out[count], count = n, count + 1
        state.depth, state.walled = 0.0, False
    for n in range(len(contacts)):
        if contacts[n, 2] and (contacts[n, 0] == ids[0] or contacts[n, 1] == ids[0]):
            sought, low, high = contacts[n, 0] + contacts[n, 1] - ids[0], 1, len(ids) - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if ids[middle] < sought else (low, middle)
            if low < len(ids) and ids[low] == sought:
                state = states[by_id[low - 1]]
                state.depth, state.walled = max(state.depth, -gaps[n, 0], -gaps[n, 1]), True
    return count


@inline
def _fall(
    at: Columns, row: int, solid: Record, state: Record, ground: float, dt: float
) -> tuple[float, float]:
    """Move a dynamic body up or down. Returns its z, and the speed at which it has landed, or 0."""
    z, speed, gravity = solid.bottom, at.z_speed[row], _gravity(at, row, GRAVITY)
    follows = max(at.step[row], abs(solid.dx) + abs(solid.dy)) + _LEAST
    if at.grounded[row] and speed == 0 and gravity > 0 and z - ground <= follows:
        return ground, 0.0
    after, speed, landing = z + (speed - gravity * dt / 2) * dt, speed - gravity * dt, 0.0
    if after + state.height > state.ceiling:
        after, speed = state.ceiling - state.height, min(speed, 0.0)
    at.grounded[row] = after <= ground and speed <= 0
    if at.grounded[row]:
        if z > ground:
            landing = math.sqrt(at.z_speed[row] ** 2 + 2 * gravity * (z - ground))
        rebound = landing * at.bounce[row]
        speed = rebound if rebound > 2 * gravity * dt else 0.0
    at.z_speed[row] = _clamped(speed, SPEED_LIMIT)
    return max(after, ground), landing


@kernel
def settle(
    rows: Array,
    solved: Array,
    grounds: Array,
    at: Columns,
    solids: Array,
    states: Array,
    dt: float,
    changed: Array,
    landings: Array,
) -> tuple[int, int, bool]:
    """Write pymunk's results to the columns, and move bodies up and down.

    `grounds` holds the z of the ground under each, and that of the top of any wall there. The rows whose
    Transforms changed go in changed[0], and whose Bodies did in changed[1]. Returns how many, and whether any landed.
    """
    moved, sped, landed = 0, 0, False
    for n in range(len(rows)):
        row = rows[n]
        solid, state = solids[row], states[row]
        before = at.velocity[row, 0], at.velocity[row, 1], at.z_speed[row], at.grounded[row]
        x, y, z, landings[n] = solid.x, solid.y, solid.bottom + at.z_speed[row] * dt, 0.0
        if abs(solved[n, 0] - x) + abs(solved[n, 1] - y) > _LEAST:
            x, y = _clamped(solved[n, 0], COORDINATE_LIMIT), _clamped(solved[n, 1], COORDINATE_LIMIT)
        if solid.kind == DYNAMIC:
            moves = abs(solved[n, 2]) + abs(solved[n, 3]) > _LEAST
            state.vx = at.velocity[row, 0] = _clamped(solved[n, 2], SPEED_LIMIT) if moves else 0.0
            state.vy = at.velocity[row, 1] = _clamped(solved[n, 3], SPEED_LIMIT) if moves else 0.0
            ground = grounds[1, n] if grounds[1, n] <= solid.bottom + at.step[row] else grounds[0, n]
            z, landings[n] = _fall(at, row, solid, state, max(ground, state.support), dt)
            landed |= landings[n] > 0
        z = _clamped(z, COORDINATE_LIMIT)
        solid.dx, solid.dy = x - solid.x, y - solid.y
        if x != solid.x or y != solid.y or z != solid.bottom:
            at.x[row], at.y[row], at.z[row] = x, y, z
            _stand(solid, state, x, y, z)
            changed[0, moved], moved = row, moved + 1
        if before != (at.velocity[row, 0], at.velocity[row, 1], at.z_speed[row], at.grounded[row]):
            changed[1, sped], sped = row, sped + 1
    return moved, sped, landed


@kernel
def launch(rows: Array, at: Columns, solids: Array, states: Array, dt: float, paths: Array) -> None:
    """Make a path of each projectile's flight in this tick, which ends where its range does."""
    for n in range(len(rows)):
        row = rows[n]
        solid, path = solids[row], paths[n]
        dx, dy = at.velocity[row, 0] * dt, at.velocity[row, 1] * dt
        dz = (at.z_speed[row] - _gravity(at, row, 0.0) * dt / 2) * dt
        share = min(1.0, at.range[row] / max(math.sqrt(dx * dx + dy * dy + dz * dz), _LEAST))
        path.x, path.y, path.z, path.t = solid.x, solid.y, solid.bottom, 1.0
        path.dx, path.dy, path.dz = dx * share, dy * share, dz * share
        path.radius = states[row].inner
        path.height = min(states[row].height, 2 * path.radius)
        path.category, path.mask, path.skip, path.other_skip = solid.category, solid.mask, at.owner[row], 0


@kernel
def fly(rows: Array, at: Columns, paths: Array, dt: float, out: Array) -> int:
    """Move projectiles as far as their paths are clear, and list the paths of those that struck or are spent."""
    count = 0
    for n in range(len(rows)):
        row, path = rows[n], paths[n]
        at.x[row] = _clamped(path.x + path.dx * path.t, COORDINATE_LIMIT)
        at.y[row] = _clamped(path.y + path.dy * path.t, COORDINATE_LIMIT)
        at.z[row] = _clamped(path.z + path.dz * path.t, COORDINATE_LIMIT)
        at.z_speed[row] = _clamped(at.z_speed[row] - _gravity(at, row, 0.0) * dt * path.t, SPEED_LIMIT)
        left = at.range[row] - path.t * math.sqrt(path.dx**2 + path.dy**2 + path.dz**2)
        at.range[row] = left if left > _LEAST else 0.0
        if path.t < 1 or at.range[row] == 0:
            out[count], count = n, count + 1
    return count

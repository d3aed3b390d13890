"""Kernels that carry bodies from the world's columns toward pymunk's step."""

import math

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, kernel, unsigned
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
from isoecs.terrain.slopes import STEP, TALL

PLACED, RESET, RELEVELLED, NEW_CHUNK, RUSHING, ALOFT = 1, 2, 4, 8, 16, 32
"""What `drive` finds that a body needs. One that is ALOFT is high enough to stand on a wall."""
SAFE_SHARE = 0.9  # of a body's inner radius: a shorter move cannot take its centre through a surface
LEAST = 1e-7  # less than this is no movement, so that things come to rest
VISITED_SIDE = 64
_LEVELS_TO_A_CELL, _LEVELS = 4, 64


def level_at(z: float) -> int:
    """The collision type of what stands at `z` and is too high to step on."""
    quarters = z * _LEVELS_TO_A_CELL
    return FIRST_LEVEL + int(quarters) if 0 <= quarters < _LEVELS and quarters == int(quarters) else LOOSE


_level_at = inline(level_at)


@inline
def clamped(value: float, limit: float) -> float:
    return limit if value > limit else -limit if value < -limit else value


@inline
def gravity_of(own: float, usual: float) -> float:
    return usual if math.isnan(own) else own


@inline
def stand(solid: Record, state: Record, x: float, y: float, z: float) -> None:
    solid.x, solid.y, solid.bottom, solid.top = x, y, z, z + state.height


@fixed_kernel
def notice(
    rows: Array, at: Columns, forms: Forms, solids: Array, states: Array, out: Array
) -> tuple[int, bool]:
    """Follow what a game wrote to `rows`, and list those that came, went or must be described afresh.

    Returns how many, and whether any dynamic body was moved.
    """
    count, placed = 0, False
    for n in range(len(rows)):
        row = unsigned(rows[n])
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
            changed |= forms.known[row, k] != form[k]
            forms.known[row, k] = form[k]
        if changed:
            out[count], count = row, count + 1
        if moved:
            state.placed, placed = True, placed or solid.kind == DYNAMIC
            stand(solid, state, at.x[row], at.y[row], at.z[row])
        if angle != state.angle:
            state.angle, solid.cos, solid.sin = angle, math.cos(angle), math.sin(angle)
            state.astray = True
    return count, placed


@inline
def _level_now(at: Columns, row: int, solid: Record, state: Record) -> int:
    """It stays loose for a tick after a change of height, so that a callback takes up ignored contacts."""
    if solid.sensor:
        return SENSING
    usual = at.step[row] <= STEP if solid.kind == DYNAMIC else state.height > STEP
    return _level_at(solid.bottom) if usual and solid.bottom == state.last_z else LOOSE


@inline
def _explores(solid: Record, visited: Array) -> bool:
    """Whether no body as large has been seen in this chunk. Chunks that share a slot forget each other."""
    across, down = math.floor(solid.x / CHUNK), math.floor(solid.y / CHUNK)
    seen = visited[(across & VISITED_SIDE - 1) * VISITED_SIDE + (down & VISITED_SIDE - 1)]
    if (
        seen.across == across
        and seen.down == down
        and seen.reach >= solid.half_x
        and seen.reach >= solid.half_y
    ):
        return False
    seen.across, seen.down, seen.reach = across, down, max(solid.half_x, solid.half_y)
    return True


@inline
def _striving(at: Columns, row: int, state: Record, dt: float) -> tuple[float, float]:
    """The change that walking, or else the floor, makes to a dynamic body's velocity in a tick."""
    walk_x, walk_y, most = at.walk[row, 0], at.walk[row, 1], at.acceleration[row] * dt
    if walk_x == 0 and walk_y == 0:
        falls = not at.grounded[row] and gravity_of(at.gravity[row], GRAVITY) > 0
        most = 0.0 if falls else at.friction[row] * FLOOR_BRAKING * dt
    x, y = walk_x + state.carry_x - at.velocity[row, 0], walk_y + state.carry_y - at.velocity[row, 1]
    share = most / math.sqrt(x * x + y * y) if x * x + y * y > most * most else 1.0
    return x * share, y * share


@fixed_kernel
def drive(
    rows: Array,
    at: Columns,
    solids: Array,
    states: Array,
    dt: float,
    visited: Array,
    forces: Array,
    needs: Array,
) -> int:
    """Work out each body's force, and what else it `needs`. Returns all the needs together.

    pymunk moves a body before it solves, so a velocity that is set would carry it into a wall. Walking is
    therefore a force, and so is a new velocity for a body that touches a wall.
    """
    wanted, rate = 0, 1 / dt
    for n in range(len(rows)):
        row = unsigned(rows[n])
        solid, state = solids[row], states[row]
        vx, vy, need = at.velocity[row, 0], at.velocity[row, 1], RESET * (state.placed or state.astray)
        if solid.kind == DYNAMIC:
            change_x, change_y = _striving(at, row, state, dt)
            extra_x, extra_y = vx - state.vx, vy - state.vy
            if not state.placed and (state.walled or abs(extra_x) + abs(extra_y) <= LEAST):
                change_x, change_y, vx, vy = change_x + extra_x, change_y + extra_y, state.vx, state.vy
            forces[n, 0], forces[n, 1] = change_x * at.mass[row] * rate, change_y * at.mass[row] * rate
            room = max(SAFE_SHARE * state.inner - state.depth, 0.0) * rate
            need |= ALOFT * (solid.bottom + at.step[row] >= TALL)
            need |= PLACED * state.placed | (RUSHING | RESET) * (vx * vx + vy * vy > room * room)
        else:
            vx, vy = vx + at.walk[row, 0], vy + at.walk[row, 1]
        level = _level_now(at, row, solid, state)
        need |= RESET * (vx != state.vx or vy != state.vy) | RELEVELLED * (level != solid.level)
        need |= NEW_CHUNK * _explores(solid, visited)
        state.vx, state.vy, solid.dx, solid.dy = vx, vy, vx * dt, vy * dt
        solid.level, state.last_z, state.placed, state.astray = level, solid.bottom, False, False
        state.support, state.ceiling, state.carry_x, state.carry_y = -math.inf, math.inf, 0.0, 0.0
        needs[n] = need
        wanted |= need
    return wanted


@kernel
def aim(rows: Array, steps: Array, solids: Array, states: Array, paths: Array) -> None:
    """Make a path of each dynamic body's move in this tick, for the part of it that is above its step."""
    for n in range(len(rows)):
        solid, state, path = solids[rows[n]], states[rows[n]], paths[n]
        step = min(steps[rows[n]], state.height)
        path.x, path.y, path.z = solid.x, solid.y, solid.bottom + step
        path.dx, path.dy, path.dz, path.t = solid.dx, solid.dy, 0.0, 1.0
        path.radius, path.height = state.inner, state.height - step - LEAST
        path.category, path.mask, path.skip, path.other_skip = solid.category, solid.mask, solid.owner, 0

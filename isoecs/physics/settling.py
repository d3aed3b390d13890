"""Kernels that bring the results of pymunk's step back to the world, and move bodies up and down."""

import math

from isoecs.arrays import Array, Record
from isoecs.components import SPEED_LIMIT
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.jit import inline, kernel
from isoecs.physics.moving import LEAST, SAFE_SHARE, clamped, gravity_of, stand
from isoecs.physics.records import DYNAMIC, GRAVITY, Columns

MOVED, SPED, LANDED, DOUBTFUL = range(4)
"""The lists that `settle` makes."""
_SURGE = 1.2  # how much farther than in this tick a body is likely to go in the next


@kernel
def look_down(
    xs: Array, ys: Array, first_i: int, first_j: int, heights: Array, walls: Array, ramps: Array, out: Array
) -> int:
    """Write the ground's z, the wall's height and whether there is a ramp, under points. Counts the ramps."""
    count = 0
    for n in range(len(xs)):
        i, j = math.floor(xs[n]) - first_i, math.floor(ys[n]) - first_j
        if 0 <= j < heights.shape[0] and 0 <= i < heights.shape[1]:
            out[0, n], out[1, n], out[2, n] = heights[j, i], walls[j, i], ramps[j, i]
            count += ramps[j, i]
    return count


@kernel
def sound(rows: Array, contacts: Array, gaps: Array, ids: Array, by_id: Array, states: Array) -> None:
    """Note how deep each body is in anything static.

    `contacts` are the ids of two bodies and a count of points. `ids` ascend, after that of the static body.
    """
    for row in rows:
        state = states[row]  # one that was held back is not where pymunk found its contacts
        state.depth, state.walled = state.inner if state.astray else 0.0, state.astray
    for n in range(len(contacts)):
        if contacts[n, 2] and (contacts[n, 0] == ids[0] or contacts[n, 1] == ids[0]):
            sought, low, high = contacts[n, 0] + contacts[n, 1] - ids[0], 1, len(ids) - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if ids[middle] < sought else (low, middle)
            if low < len(ids) and ids[low] == sought:
                state = states[by_id[low - 1]]
                state.depth, state.walled = max(state.depth, -gaps[n, 0], -gaps[n, 1]), True


@inline
def _fall(at: Columns, row: int, solid: Record, state: Record, ground: float, dt: float) -> float:
    """Move a dynamic body up or down. Returns its z, and notes the speed of any landing."""
    z, speed, gravity = solid.bottom, at.z_speed[row], gravity_of(at, row, GRAVITY)
    follows = max(at.step[row], abs(solid.dx) + abs(solid.dy)) + LEAST
    if at.grounded[row] and speed == 0 and gravity > 0 and z - ground <= follows:
        return ground
    after, speed = z + (speed - gravity * dt / 2) * dt, speed - gravity * dt
    if after + state.height > state.ceiling:
        after, speed = state.ceiling - state.height, min(speed, 0.0)
    at.grounded[row] = after <= ground and speed <= 0
    if at.grounded[row]:
        if z > ground:
            state.landing = math.sqrt(at.z_speed[row] ** 2 + 2 * gravity * (z - ground))
        rebound = state.landing * at.bounce[row]
        speed = rebound if rebound > 2 * gravity * dt else 0.0
    at.z_speed[row] = clamped(speed, SPEED_LIMIT)
    return float(max(after, ground))


@inline
def _list(lists: Array, counts: Array, which: int, value: int) -> None:
    lists[which, counts[which]] = value
    counts[which] += 1


@kernel
def settle(
    rows: Array,
    solved: Array,
    grounds: Array,
    at: Columns,
    solids: Array,
    states: Array,
    dt: float,
    trusting: bool,
    lists: Array,
    counts: Array,
) -> bool:
    """Write positions and velocities to the columns. Returns whether it is time to `sound` the depths again.

    It lists the rows that MOVED, SPED (whose Body changed) or LANDED. Unless it is `trusting` it leaves out
    the bodies that may have gone through a wall, and lists their places in `rows` as DOUBTFUL.
    """
    is_due = False
    for n in range(len(rows)):
        row = rows[n]
        solid, state = solids[row], states[row]
        x, y, z = solid.x, solid.y, solid.bottom + at.z_speed[row] * dt
        solid.dx, solid.dy, state.landing = solved[n, 0] - x, solved[n, 1] - y, 0.0
        went = math.sqrt(solid.dx * solid.dx + solid.dy * solid.dy)
        if went > LEAST:
            x, y = clamped(solved[n, 0], COORDINATE_LIMIT), clamped(solved[n, 1], COORDINATE_LIMIT)
            state.astray |= x != solved[n, 0] or y != solved[n, 1]
        if solid.kind == DYNAMIC:
            room = SAFE_SHARE * state.inner - state.depth - went
            if went > LEAST and room < 0 and not trusting:
                _list(lists, counts, DOUBTFUL, n)
                continue
            state.depth, is_due = state.depth + went, is_due or (went > LEAST and room < went * _SURGE)
            before = at.velocity[row, 0], at.velocity[row, 1], at.z_speed[row], at.grounded[row]
            state.vx, state.vy = solved[n, 2], solved[n, 3]
            moves = abs(state.vx) + abs(state.vy) > LEAST
            at.velocity[row, 0] = clamped(state.vx, SPEED_LIMIT) if moves else 0.0
            at.velocity[row, 1] = clamped(state.vy, SPEED_LIMIT) if moves else 0.0
            top = grounds[0, n] + grounds[1, n]
            ground = top if top <= solid.bottom + at.step[row] else grounds[0, n]
            z = _fall(at, row, solid, state, max(ground, state.support), dt)
            if before != (at.velocity[row, 0], at.velocity[row, 1], at.z_speed[row], at.grounded[row]):
                _list(lists, counts, SPED, row)
            if state.landing > 0:
                _list(lists, counts, LANDED, row)
        if went > LEAST or z != solid.bottom:
            at.x[row], at.y[row], at.z[row] = x, y, clamped(z, COORDINATE_LIMIT)
            stand(solid, state, x, y, at.z[row])
            _list(lists, counts, MOVED, row)
    return is_due

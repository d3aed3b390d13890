"""Kernels that bring the results of pymunk's step back to the world, and move bodies up and down."""

import math

from isoecs.arrays import Array, Record
from isoecs.components import SPEED_LIMIT
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.jit import fixed_kernel, inline, kernel, unsigned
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
    for n in range(len(rows)):
        state = states[unsigned(rows[n])]  # one that was held back is not where pymunk found its contacts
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
def _ground(grounds: Array, n: int, reach: float) -> float:
    """The top of the wall under a body, if it can `reach` so high, or else the ground."""
    top = grounds[0, n] + grounds[1, n]
    return float(top if top <= reach else grounds[0, n])


@inline
def _keeps_footing(at: Columns, row: int, solid: Record, ground: float) -> bool:
    """Whether a body walks on, down any step or slope."""
    if not at.grounded[row] or at.z_speed[row] != 0 or at.gravity[row] == 0:
        return False
    drop = solid.bottom - ground
    return bool(drop <= 0 or drop <= max(at.step[row], abs(solid.dx) + abs(solid.dy)) + LEAST)


@inline
def _fall(at: Columns, row: int, solid: Record, state: Record, ground: float, dt: float) -> float:
    """Move a dynamic body up or down. Returns its z, and notes the speed of any landing."""
    z, speed, gravity = solid.bottom, at.z_speed[row], gravity_of(at.gravity[row], GRAVITY)
    state.landing = 0.0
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
def _take_velocity(at: Columns, row: int, state: Record, vx: float, vy: float) -> bool:
    """Returns whether the Body's has changed."""
    state.vx, state.vy = vx, vy
    if not LEAST < abs(vx) + abs(vy) < SPEED_LIMIT:
        moves = abs(vx) + abs(vy) > LEAST
        vx, vy = (clamped(vx, SPEED_LIMIT), clamped(vy, SPEED_LIMIT)) if moves else (0.0, 0.0)
    has_changed = (at.velocity[row, 0] != vx) | (at.velocity[row, 1] != vy)
    at.velocity[row, 0], at.velocity[row, 1] = vx, vy
    return bool(has_changed)


@fixed_kernel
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
) -> tuple[bool, int, int, int, int]:
    """Write positions and velocities to the columns. `grounds` may be empty, if all is level.

    It lists the rows that MOVED, SPED (whose Body changed) or LANDED. Unless it is `trusting` it leaves out
    the bodies that may have gone through a wall, and lists their places in `rows` as DOUBTFUL.
    Returns whether it is time to `sound` the depths again, and the length of each list.
    """
    is_due, moved, sped, landed, doubtful = False, 0, 0, 0, 0
    for n in range(len(rows)):
        row = unsigned(rows[n])
        solid, state = solids[row], states[row]
        x, y, z, dx, dy = solid.x, solid.y, solid.bottom, solved[n, 0] - solid.x, solved[n, 1] - solid.y
        solid.dx, solid.dy, went = dx, dy, math.sqrt(dx * dx + dy * dy)
        if went > LEAST:
            x, y = solved[n, 0], solved[n, 1]
            if abs(x) > COORDINATE_LIMIT or abs(y) > COORDINATE_LIMIT:
                x, y, state.astray = clamped(x, COORDINATE_LIMIT), clamped(y, COORDINATE_LIMIT), True
        if solid.kind == DYNAMIC:
            room = SAFE_SHARE * state.inner - state.depth - went
            if room < 0 and went > LEAST and not trusting:
                lists[DOUBTFUL, doubtful], doubtful = n, doubtful + 1
                continue
            state.depth += went
            is_due |= (went > LEAST) & (room < went * _SURGE)
            has_changed = _take_velocity(at, row, state, solved[n, 2], solved[n, 3])
            ground = _ground(grounds, n, z + at.step[row]) if grounds.shape[1] else 0.0
            ground = max(ground, state.support)
            if _keeps_footing(at, row, solid, ground):
                z = ground
            else:
                before = at.z_speed[row], at.grounded[row]
                z = _fall(at, row, solid, state, ground, dt)
                has_changed |= before != (at.z_speed[row], at.grounded[row])
                if state.landing > 0:
                    lists[LANDED, landed], landed = row, landed + 1
            lists[SPED, unsigned(sped)], sped = row, sped + has_changed
        else:
            z += at.z_speed[row] * dt
        if z != solid.bottom:
            at.z[row] = clamped(z, COORDINATE_LIMIT)
            stand(solid, state, x, y, at.z[row])
        elif went <= LEAST:
            continue
        at.x[row], at.y[row], solid.x, solid.y = x, y, x, y
        lists[MOVED, unsigned(moved)], moved = row, moved + 1
    return is_due, moved, sped, landed, doubtful

"""The kernels that make, move and land particles, and the records that they work on."""

import math

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.records import record

LANDINGS = ("rest", "vanish", "pass")
REST, VANISH, PASS = range(3)
AIRBORNE, BOUNCED, RESTING = range(3)
_SLOWEST_BOUNCE = 0.3  # cells a second
_SPENT = 1 - 1e-5  # of a life: float32 sums fall a little short

PARTICLE = record(
    ("f8", "x", "y", "z"),
    ("f4", "vx", "vy", "vz"),
    ("f4", "dx", "dy", "dz"),  # how far the last tick moved it
    ("f4", "life"),  # the share that has gone, below 0 until it is born
    ("f4", "pace"),  # the share that goes in a second
    ("u2", "kind"),
    ("u1", "state", "variant", "bulk", "red", "green", "blue"),  # `variant` and `bulk` are random
)
_WORDS = PARTICLE.itemsize // 8
MOTION = record(
    ("(2,)f8", "lifetime", "height", "speed"),
    ("(3,)f8", "push"),  # the acceleration of one that is still
    ("f8", "rate", "radius", "yaw", "pitch", "spread", "drag", "bounce", "stain_chance"),
    ("f8", "decay", "reach", "sag"),  # what `_flight` gives for one tick
    ("i8", "burst", "landing"),
    ("?", "flat"),
)
"""How one kind of particle starts and moves."""
ORDER = record(
    ("(3,)f8", "start", "end", "tint"),
    ("f8", "heading"),
    ("f8", "first", "gap"),  # the share of the tick at which the first is born, and from one to the next
    ("i8", "kind", "count"),
)
"""Particles to be made along a path."""
LANDING = record(("f8", "x", "y", "z", "heading"), ("i8", "kind"))


@kernel
def take_orders(
    rows: Array,
    dt: float,
    emitters: tuple[Array, Array, Array, Array, Array, Array, Array, Array],
    transforms: tuple[Array, Array, Array, Array, Array],
    kind_of_code: Array,
    motions: Array,
    orders: Array,
) -> tuple[int, int]:
    """Fill up to two orders for each emitter, and return how many orders and particles that makes."""
    codes, strengths, offsets, tints, active, started, owed, last = emitters
    placed, xs, ys, zs, headings = transforms
    count = total = 0
    for row in rows:
        if not (active[row] and placed[row]):
            started[row] = False
            continue
        kind = kind_of_code[codes[row]]
        x, y = _turned(offsets[row, 0], offsets[row, 1], headings[row])
        now = xs[row] + x, ys[row] + y, zs[row] + offsets[row, 2]
        has_path = started[row] and not np.isnan(last[row, 0])
        due = motions[kind].rate * strengths[row] * dt
        steady = int(owed[row] + due + 1e-9)
        for is_burst in (True, False):
            order = orders[count]
            if is_burst:
                order.count = 0 if started[row] else int(motions[kind].burst * strengths[row] + 0.5)
                order.first = order.gap = 0
            else:
                order.count, order.first, order.gap = steady, (1 - owed[row]) / due, 1 / due
            if order.count:
                order.kind, order.heading = kind, headings[row]
                for axis in range(3):
                    order.start[axis] = last[row, axis] if has_path else now[axis]
                    order.end[axis], order.tint[axis] = now[axis], tints[row, axis]
                count, total = count + 1, total + order.count
        started[row], owed[row] = True, max(owed[row] + due - steady, 0.0)
        last[row, 0], last[row, 1], last[row, 2] = now
    return count, total


@kernel
def spawn(orders: Array, dt: float, motions: Array, chances: Array, born: Array) -> None:
    """Fill `born` from the orders, as far as it goes. `chances` has nine random shares for each."""
    at = 0
    for order in orders:
        motion = motions[order.kind]
        for n in range(min(order.count, len(born) - at)):
            particle, chance = born[at], chances[at]
            at += 1
            when = min(order.first + n * order.gap, 1.0)
            x, y = _turned(motion.radius * math.sqrt(chance[0]), 0.0, chance[1] * math.tau)
            particle.x = _mix(order.start[0], order.end[0], when) + x
            particle.y = _mix(order.start[1], order.end[1], when) + y
            particle.z = _mix(order.start[2], order.end[2], when) + _mix(
                motion.height[0], motion.height[1], chance[2]
            )
            ahead, aside, up = _launch(motion, chance[3], chance[4])
            speed = _mix(motion.speed[0], motion.speed[1], chance[5])
            particle.vx, particle.vy = _turned(ahead * speed, aside * speed, motion.yaw + order.heading)
            particle.vz = up * speed
            particle.dx = particle.dy = particle.dz = 0
            particle.pace = 1 / _mix(motion.lifetime[0], motion.lifetime[1], chance[6])
            particle.life = -when * dt * particle.pace
            particle.kind, particle.state = order.kind, AIRBORNE
            particle.variant, particle.bulk = int(chance[7] * 256), int(chance[8] * 256)
            particle.red, particle.green, particle.blue = order.tint[0], order.tint[1], order.tint[2]


@kernel
def simulate(
    particles: Array,
    words: Array,
    dt: float,
    motions: Array,
    ceiling: tuple[Array, int, int, float],
    low: Array,
) -> tuple[int, int]:
    """Move particles on, and close up over the dead in order. Returns how many live, and are `low`.

    The low ones are under `ceiling`, and so may have landed. That is a height for each cell, the first cell's
    i and j, and the height for all other places. `words` is `particles` seen as uint64.
    """
    heights, first_i, first_j, elsewhere = ceiling
    for motion in motions:
        motion.decay, motion.reach, motion.sag = _flight(motion.drag, dt)
    alive = lows = 0
    for index in range(len(particles)):
        before = particles[index].life
        life = before + particles[index].pace * np.float32(dt)
        if life >= _SPENT:
            continue
        for word in range(_WORDS):  # quicker than assigning the record
            words[alive * _WORDS + word] = words[index * _WORDS + word]
        particle = particles[alive]
        particle.life = life
        if particle.state == RESTING:
            particle.dx = particle.dy = particle.dz = 0
        else:
            motion = motions[particle.kind]
            decay, reach, sag = motion.decay, motion.reach, motion.sag
            if before < 0:
                decay, reach, sag = _flight(motion.drag, max(particle.life / particle.pace, 0.0))
            push_x, push_y, push_z = motion.push[0], motion.push[1], motion.push[2]
            dx, particle.vx = particle.vx * reach + push_x * sag, particle.vx * decay + push_x * reach
            dy, particle.vy = particle.vy * reach + push_y * sag, particle.vy * decay + push_y * reach
            dz, particle.vz = particle.vz * reach + push_z * sag, particle.vz * decay + push_z * reach
            x, y, z = particle.x + dx, particle.y + dy, particle.z + dz
            particle.x, particle.y, particle.z, particle.dx, particle.dy, particle.dz = x, y, z, dx, dy, dz
            if motion.landing != PASS:
                i, j = x - first_i, y - first_j
                is_inside = 0 <= i < heights.shape[1] and 0 <= j < heights.shape[0]
                if z < (heights[int(j), int(i)] if is_inside else elsewhere):
                    low[lows] = alive
                    lows += 1
        alive += 1
    return alive, lows


@kernel
def land(particles: Array, low: Array, grounds: Array, motions: Array, chances: Array, stains: Array) -> int:
    """Stop low particles at `grounds`, the height under each now and a tick ago. Counts the `stains`."""
    count = 0
    for n, index in enumerate(low):
        particle, ground, before = particles[index], grounds[0, n], grounds[1, n]
        motion = motions[particle.kind]
        if particle.z >= ground:
            continue
        stride = math.hypot(particle.dx, particle.dy)
        if ground > before and particle.z - particle.dz < ground - min(stride, 0.1):  # the side of a step
            particle.x, particle.y, ground = particle.x - particle.dx, particle.y - particle.dy, before
            particle.vx, particle.vy = -particle.vx * motion.bounce, -particle.vy * motion.bounce
            particle.dx = particle.dy = 0
            if particle.z >= ground:
                continue
        elif particle.dz < 0 and ground == before:  # back along its path, to where it met the ground
            beyond = min((particle.z - ground) / particle.dz, 1.0)
            particle.x, particle.y = particle.x - particle.dx * beyond, particle.y - particle.dy * beyond
            particle.dx, particle.dy = particle.dx * (1 - beyond), particle.dy * (1 - beyond)
        fall = ground - particle.z
        # Its speed at the ground and not below it, or every bounce would gain a little and never die down.
        impact = math.sqrt(max(particle.vz**2 + 2 * min(motion.push[2], 0.0) * fall, 0.0))
        particle.z, particle.dz = ground, min(particle.dz + fall, max(particle.dz, 0.0))
        if particle.state == AIRBORNE and chances[n, 0] < motion.stain_chance:
            stain = stains[count]
            stain.x, stain.y, stain.z, stain.kind = particle.x, particle.y, ground, particle.kind
            stain.heading = chances[n, 1] * math.tau
            count += 1
        particle.vx, particle.vy = particle.vx * motion.bounce, particle.vy * motion.bounce
        particle.vz = impact * motion.bounce
        particle.state = BOUNCED if particle.vz > _SLOWEST_BOUNCE else RESTING
        if motion.landing == VANISH:
            particle.life = 1
    return count


@inline
def _flight(drag: float, seconds: float) -> tuple[float, float, float]:
    """What is left of a velocity, how far a unit of it carries, and how far a unit of acceleration does."""
    if drag * seconds < 1e-7:
        return 1.0, seconds, seconds * seconds / 2
    reach = -math.expm1(-drag * seconds) / drag
    return 1 - reach * drag, reach, (seconds - reach) / drag


@inline
def _launch(motion: Record, first: float, second: float) -> tuple[float, float, float]:
    """A direction, evenly over the cone or the fan, before it is turned by the yaw."""
    level, up = math.cos(motion.pitch), math.sin(motion.pitch)
    if motion.flat:
        ahead, aside = _turned(level, 0.0, (2 * first - 1) * motion.spread)
        return ahead, aside, up
    along = _mix(1.0, math.cos(motion.spread), first)
    aside, above = _turned(math.sqrt(1 - along * along), 0.0, second * math.tau)
    return along * level - above * up, aside, along * up + above * level


@inline
def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    cosine, sine = math.cos(angle), math.sin(angle)
    return x * cosine - y * sine, x * sine + y * cosine


@inline
def _mix(first: float, second: float, share: float) -> float:
    return first + (second - first) * share

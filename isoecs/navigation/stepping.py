"""Kernels that move walkers along the legs of their routes, in rows of the world's tables."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline

LEG = np.dtype(
    [(name, float) for name in ("from_x", "from_y", "x", "y", "goal_x", "goal_y", "cost", "walk_x", "walk_y")]
    + [("seconds", float), ("is_last", bool), ("has_body", bool), ("outcome", np.uint8)],
    align=True,
)
"""The straight that a walker is on, its route's goal and cost, what its body was last told, and its time left."""
GOING, AT_END, STRAYED, STUCK = range(4)

_ASTRAY = 0.2  # cells off its line, past which a body looks again at the way ahead
_NEAR_ENOUGH = 0.03
_ROUND_A_TURN = 1.5
_PRESSING = 0.7  # of each second that a body is held up. For the rest it backs off, which loosens a jam
_MOST_WAITS = 10
_QUEUE = 4.0  # cells round a body, within which others who are held up count as a queue


class Walkers(NamedTuple):
    """Columns."""

    legs: Array
    x: Array
    y: Array
    heading: Array
    speed: Array
    within: Array
    turns: Array
    patience: Array
    stalled: Array
    spare: Array
    walk: Array
    velocity: Array
    acceleration: Array


@inline
def _off_line(leg: Record, x: float, y: float) -> float:
    dx, dy, x, y = leg.x - leg.from_x, leg.y - leg.from_y, x - leg.from_x, y - leg.from_y
    along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-30), 0.0), 1.0)
    return math.hypot(x - along * dx, y - along * dy)


@inline
def _steer(at: Walkers, row: int, leg: Record, dx: float, dy: float, left: float, dt: float) -> None:
    """Have a body walk along a unit vector, with so far `left` of its leg, and count how long it is held up."""
    speed, stalled = at.speed[row], at.stalled[row]
    if leg.is_last:  # brake in time to stop there
        speed = min(speed, math.sqrt(min(at.acceleration[row], 40.0) * left), left / dt / 2)
    is_held = at.velocity[row, 0] * dx + at.velocity[row, 1] * dy < 0.1 * speed
    ahead, aside = speed, 0.0
    if is_held and stalled:  # those who meet head on both bear right
        ahead, aside = (0.8 if stalled % 1 < _PRESSING else -0.8) * speed, 0.6 * speed
    leg.walk_x, leg.walk_y = dx * ahead - dy * aside, dy * ahead + dx * aside
    at.walk[row, 0], at.walk[row, 1] = leg.walk_x, leg.walk_y
    # It wears off slowly, or one who shuffles to and fro would never give up.
    at.stalled[row] = max(stalled + (dt if is_held else -dt / 4), 0.0)


@inline
def _waits_on(at: Walkers, rows: Array, row: int, dt: float) -> bool:
    """When a body's patience runs out: whether it is in a queue, and has time to spare for that."""
    if math.isnan(at.spare[row]):
        others = 0
        for other in rows:
            is_near = (at.x[other] - at.x[row]) ** 2 + (at.y[other] - at.y[row]) ** 2 < _QUEUE**2
            others += is_near and other != row and at.stalled[other] > 0
        at.spare[row] = min(others // 2, _MOST_WAITS) * at.patience[row]
    if not at.spare[row]:
        return False
    at.spare[row], at.stalled[row] = max(at.spare[row] - at.stalled[row], 0.0), dt
    return True


@fixed_kernel
def advance(at: Walkers, rows: Array, dt: float, is_new_tick: bool, looks_on: bool, stopped: Array) -> int:
    """Move walkers, or steer their bodies. List and count the rows whose legs have an outcome.

    With `looks_on`, bodies that are held up near a turn count as strayed, so that they may skip it.
    """
    count = 0
    for row in rows:
        leg = at.legs[row]
        leg.seconds, leg.outcome = dt if is_new_tick else leg.seconds, GOING
        dx, dy, speed = leg.x - at.x[row], leg.y - at.y[row], at.speed[row]
        distance = math.hypot(dx, dy)
        short = math.hypot(leg.goal_x - leg.x, leg.goal_y - leg.y)
        left = distance - (max(at.within[row] - short, 0.0) if leg.is_last else 0.0)
        if _off_line(leg, at.x[row], at.y[row]) > (_ASTRAY if leg.has_body else 1e-6):
            leg.outcome = STRAYED
        elif looks_on and leg.has_body and at.stalled[row] and distance < _ROUND_A_TURN and not leg.is_last:
            leg.outcome = STRAYED  # in a crowd, not all can tread on the same point
        elif left <= (
            0.0 if not leg.has_body else _NEAR_ENOUGH if leg.is_last else max(speed * dt, _NEAR_ENOUGH)
        ):
            leg.outcome = AT_END
        else:
            dx, dy = dx / distance, dy / distance
            if at.turns[row] and speed:
                at.heading[row] = math.atan2(dy, dx)
            if leg.has_body:
                _steer(at, row, leg, dx, dy, left, dt)
                if is_new_tick and at.stalled[row] > at.patience[row]:
                    is_nearly_there = leg.is_last and left < _QUEUE
                    leg.outcome = STUCK if is_nearly_there or not _waits_on(at, rows, row, dt) else GOING
            elif speed * leg.seconds < left - 1e-9:
                at.x[row] += dx * speed * leg.seconds
                at.y[row] += dy * speed * leg.seconds
            else:
                at.x[row], at.y[row] = leg.x - dx * (distance - left), leg.y - dy * (distance - left)
                leg.seconds, leg.outcome = max(leg.seconds - left / speed, 0.0) if speed else 0.0, AT_END
        if leg.outcome != GOING:
            stopped[count] = row
            count += 1
    return count

"""Kernels that move walkers along the legs of their routes, in rows of the world's tables."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel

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
    walk: Array
    velocity: Array
    acceleration: Array


@inline
def _off_line(leg: Record, x: float, y: float) -> float:
    dx, dy, x, y = leg.x - leg.from_x, leg.y - leg.from_y, x - leg.from_x, y - leg.from_y
    along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-30), 0.0), 1.0)
    return math.hypot(x - along * dx, y - along * dy)


@kernel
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
                if leg.is_last:  # brake in time to stop there
                    speed = min(speed, math.sqrt(min(at.acceleration[row], 40.0) * left), left / dt / 2)
                is_held = at.velocity[row, 0] * dx + at.velocity[row, 1] * dy < 0.1 * speed
                aside = 0.6 if is_held and at.stalled[row] else 0.0  # those who meet head on both bear right
                ahead = speed * math.sqrt(1 - aside * aside)
                leg.walk_x, leg.walk_y = dx * ahead - dy * speed * aside, dy * ahead + dx * speed * aside
                at.walk[row, 0], at.walk[row, 1] = leg.walk_x, leg.walk_y
                # It wears off slowly, or one who shuffles to and fro would never give up.
                at.stalled[row] = max(at.stalled[row] + (dt if is_held else -dt / 4), 0.0)
                leg.outcome = STUCK if at.stalled[row] > at.patience[row] else GOING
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

"""The records that the physics' kernels share."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array

DYNAMIC, KINEMATIC, STATIC, PROJECTILE = range(4)
KINDS = ("dynamic", "kinematic", "static", "projectile")

MAP_LAYERS = ("wall", "barrier", "cliff", "ground")
WALL, BARRIER, CLIFF, GROUND = 1, 2, 4, 8
EVERY_LAYER = 2**32 - 1

LOOSE, SENSING, FIRST_LEVEL = 0, 1, 2
"""pymunk's collision types. Things of one level surely overlap in height, so they meet with no callback."""
CHUNK = 16
"""The side of the squares of the world by which the map's colliders are made."""
SLOP = 0.001
"""How far things may rest inside one another."""
GRAVITY = 30.0
FLOOR_BRAKING = 40.0


def _record(floats: str, ints: str = "", flags: str = "") -> np.dtype[np.void]:
    groups = ((floats, "f8"), (ints, "i8"), (flags, "?"))
    fields = [(name, kind) for names, kind in groups for name in names.split()]
    return np.dtype(fields, align=True)


SOLID = _record(
    "x y bottom top cos sin half_x half_y radius dx dy",
    "first end outline category mask owner kind level",
    "closed sensor shots_only",
)
"""An outline, turned, placed and raised: a body or a piece of the map.

Its edges are those from `first` to `end`, swollen by `radius`. It moves by (dx, dy) in this tick. `owner` is
an entity, 0 for the map's cells, or ~n for the map's nth object.
"""

FORM_FIELDS = 12
STATE = _record(
    "height inner angle vx vy depth support ceiling carry_x carry_y last_z landing",
    flags="live placed astray walled",
)
"""The rest of what is known of a body.

`inner` is from its centre to its nearest side, and `depth` the most that it can be into anything static.
`vx` and `vy` are as pymunk has them.
A game has moved one that is `placed`. pymunk must be told afresh where one is that is `astray`.
"""

VISIT = _record("reach", "across down")
"""A chunk, and the size of the largest body that has been seen in it."""

PATH = _record("x y z dx dy dz radius height t nx ny nz", "category mask skip other_skip owner layer")
"""A cylinder that moves by (dx, dy, dz), and the first thing that it meets: at the share `t`, if under 1."""


class Columns(NamedTuple):
    """The columns of Transform and Body that say how things move."""

    x: Array
    y: Array
    z: Array
    heading: Array
    velocity: Array
    z_speed: Array
    walk: Array
    acceleration: Array
    mass: Array
    friction: Array
    bounce: Array
    gravity: Array
    step: Array
    turns: Array
    owner: Array
    range: Array
    grounded: Array


class Forms(NamedTuple):
    """The columns that say what things are."""

    has_body: Array
    has_transform: Array
    entity: Array
    shape: Array
    kind: Array
    layer: Array
    hits: Array
    ignores: Array
    sensor: Array
    grip: Array
    blocks_paths: Array
    known: Array
    """For each row, the FORM_FIELDS numbers whose change has its body described afresh."""

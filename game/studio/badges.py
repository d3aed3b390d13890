"""The icons of spells."""

import numpy as np
import PIL.Image
from numpy.random import Generator

from isoecs.arrays import Array

from .brush import ease, over, plane, stroke, with_alpha
from .clay import (
    around,
    mix,
)
from .icons import FINE, shrunk
from .palette import (
    FIRE,
    GOLD,
    ICE,
    INK,
    LIFE,
    MAGIC,
    NAVY,
    PLUM,
    RED,
    TEAL_LEAF,
    WHITE,
    Ramp,
)
from .recipes import picture

_X, _Y, _RADIUS, _ANGLE = plane(FINE)


def _badge(ground: Ramp, light: Ramp, distance: Array) -> Array:
    """A glowing sign on a rounded plate, from each pixel's distance outside the sign."""
    plate = (_X**8 + _Y**8) ** (1 / 8)
    color = over(mix(ground, 1 - _RADIUS * 0.8), light[0], 0.6 * ease(distance, 0.25, -0.05))
    color = over(color, mix(light, 0.35 - distance * 7), ease(distance, 0.015, -0.015))
    color = over(color, mix(GOLD, 0.4 - 0.45 * (_X + _Y)), ease(plate, 0.87, 0.89))
    color = over(color, INK, ease(plate, 0.94, 0.96))
    return shrunk(PIL.Image.fromarray(with_alpha(color, plate < 0.99).astype(np.uint8)))


def _tapered(start: complex, end: complex, first: float, last: float) -> Array:
    """The distance outside a line whose thickness changes."""
    offset = _X + 1j * _Y - start
    along = (offset / (end - start)).real.clip(0, 1)
    return np.asarray(abs(offset - along * (end - start)) - first - (last - first) * along)


@picture("icons")
def fireball_spell(dice: Generator) -> Array:
    tails = [_tapered(-0.22 + 0.22j, tip, 0.38, 0) for tip in (0.68 - 0.68j, 0.1 - 0.66j, 0.66 - 0.1j)]
    return _badge((PLUM[0], RED[0]), FIRE, np.min(tails, axis=0) * 0.55)


@picture("icons")
def heal_spell(dice: Generator) -> Array:
    cross = np.minimum(_tapered(-0.3, 0.3, 0.14, 0.14), _tapered(-0.3j, 0.3j, 0.14, 0.14))
    return _badge(((16, 56, 56), TEAL_LEAF[0]), LIFE, np.minimum(cross, abs(_RADIUS - 0.66) - 0.035))


@picture("icons")
def frost_spell(dice: Generator) -> Array:
    arms = [(0, 0.72), (0.34, 0.55 + 0.2j), (0.34, 0.55 - 0.2j)]
    lines = [_tapered(a * way, b * way, 0.075, 0.03) for way in 1j * np.exp(1j * around(6)) for a, b in arms]
    return _badge(NAVY, (ICE[0], WHITE), np.min(lines, axis=0) * 1.6)


@picture("icons")
def lightning_spell(dice: Generator) -> Array:
    bolt = [
        (-0.2 + 0.02j, 0.25 - 0.72j, 0.15, 0.02),
        (-0.2 + 0.02j, 0.2 - 0.02j, 0.15, 0.15),
        (0.2 - 0.02j, -0.25 + 0.72j, 0.15, 0.02),
    ]
    return _badge((INK, PLUM[1]), (GOLD[1], WHITE), np.min([_tapered(*line) for line in bolt], axis=0) + 0.02)


@picture("icons")
def dash_spell(dice: Generator) -> Array:
    arrows = [
        stroke(_X, _Y, [(x - 0.3, -0.42), (x, 0), (x - 0.3, 0.42)]) - wide
        for x, wide in ((-0.3, 0.04), (0.1, 0.07), (0.55, 0.11))
    ]
    return _badge((NAVY[0], TEAL_LEAF[0]), MAGIC, np.min(arrows, axis=0))

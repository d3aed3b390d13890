"""The icons of spells and of pages."""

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
    BARK,
    BONE,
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


def _page(distance: Array) -> Array:
    return _badge((INK, BARK[0]), (BONE[0], BONE[1]), distance * 4)


def _block(x: float, y: float, width: float, height: float) -> Array:
    """The distance outside a box with round corners, given by its middle and half its sides."""
    across, down = abs(_X - x) - width + 0.06, abs(_Y - y) - height + 0.06
    return np.asarray(np.hypot(across.clip(0), down.clip(0)) + np.maximum(across, down).clip(max=0) - 0.06)


@picture("icons")
def pack_page(dice: Generator) -> Array:
    sack = np.hypot(_X * 0.88, _Y - 0.22) - 0.44
    tuft = np.min([_tapered(-0.3j, tip, 0.1, 0.09) for tip in (-0.24 - 0.58j, -0.62j, 0.24 - 0.58j)], axis=0)
    return _page(np.maximum(np.minimum(sack, tuft), 0.045 - abs(_Y + 0.26)))


@picture("icons")
def crafting_page(dice: Generator) -> Array:
    head = _tapered(-0.08 - 0.48j, 0.48 + 0.08j, 0.13, 0.2)
    return _page(np.minimum(head, _tapered(-0.52 + 0.52j, 0.34 - 0.34j, 0.1, 0.07)))


@picture("icons")
def journal_page(dice: Generator) -> Array:
    sheets = np.minimum(_block(-0.33, 0, 0.29, 0.47), _block(0.33, 0, 0.29, 0.47))
    lines = [_block(x, y, 0.17, 0.04) for x in (-0.33, 0.33) for y in (-0.22, 0, 0.22)]
    return _page(np.maximum(sheets, -np.min(lines, axis=0)))


@picture("icons")
def pause_page(dice: Generator) -> Array:
    cog = _RADIUS - 0.52 - 0.11 * np.tanh(3 * np.cos(8 * _ANGLE))
    return _page(np.maximum(cog, 0.2 - _RADIUS))

"""Palms, trees and undergrowth."""

import math

import numpy as np
from numpy.random import Generator

from isoecs.meshes import Model, shapes

from .clay import (
    Point,
    around,
    ball,
    blade,
    curve,
    foliage,
    grounded,
    join,
    limb,
    mix,
    mossy,
    polar,
    shaded,
    sunny,
)
from .palette import BARK, CORAL, DRIFT, GOLD, GRASS, JUNGLE, LEAF, RED, SHELL, STRAW, TEAL_LEAF, WOOD, Ramp
from .recipes import prop


def _rosette(
    dice: Generator, count: int, reach: float, arch: Point, width: float, color: Ramp, teeth: int = 0
) -> Model:
    """Leaves that spring from the origin. `arch` is their height half way out, and at the tip."""
    leaves = []
    for angle in around(count) + dice.uniform(0, math.tau) + dice.normal(0, 0.16, count):
        far, high = reach * dice.uniform(0.8, 1.1), dice.uniform(0.8, 1.2)
        rib = [(0, 0, 0), polar(angle, far * 0.5, arch[0] * high), polar(angle, far, arch[1] * high)]
        leaves.append(blade(rib, width, color, teeth))
    return join(*leaves)


def _roots(dice: Generator, reach: float) -> Model:
    paths = [
        [polar(angle, 0.1, reach), polar(angle, reach * 0.45, reach * 0.3), polar(angle + 0.3, reach, 0.02)]
        for angle in around(6) + dice.normal(0, 0.25, 6)
    ]
    return join(*(limb(path, (0.13, 0.11, 0.035), BARK) for path in paths))


@prop(0.5, 3.4, variants=4)
def palm(dice: Generator) -> Model:
    top = polar(
        dice.choice([-0.8, 2.3]) + dice.normal(0, 0.4), dice.uniform(0.3, 0.9), dice.uniform(2.7, 3.6)
    )
    ring = np.resize([1, 0.5, 0], 42)
    radii = (np.interp(range(42), (0, 6, 41), (0.2, 0.13, 0.09))) * (1.08 - 0.2 * ring)
    trunk = shapes.tube(curve([(0, 0, -0.06), top * (0.7, 0.7, 0.5), top], 42), radii)
    trunk = trunk.painted(mix((BARK[0], WOOD[1]), np.pad(0.95 - 0.6 * ring, 3, "edge").repeat(10)))
    trunk = grounded(trunk)
    crown = join(
        _rosette(dice, 3, 0.8, (-0.15, -0.8), 0.17, STRAW, 7),
        _rosette(dice, 8, 1.55, (0.25, -0.45), 0.31, (TEAL_LEAF[0], LEAF[1]), 10),
        _rosette(dice, 6, 1.15, (0.55, 0.4), 0.24, LEAF, 8),
        *(ball(polar(angle, 0.19, -0.2), 0.125, BARK) for angle in around(4)),
    )
    return trunk + crown.moved(*top) + sunny(_rosette(dice, 11, 0.45, (0.2, 0.22), 0.045, GRASS))


def _broadleaf(dice: Generator, color: Ramp) -> Model:
    tall = dice.uniform(2.3, 2.9)
    fork = polar(dice.uniform(0, 6), 0.15, tall * 0.55)
    wood = [_roots(dice, 0.65), limb([(0, 0, 0.2), fork * (-0.4, -0.4, 0.5), fork], (0.27, 0.19, 0.19), BARK)]
    leaves = [foliage(dice, (0, 0, tall + 0.7), 0.85, color)]
    for angle in around(6) + dice.normal(0, 0.25, 6):
        end = polar(angle, dice.uniform(0.8, 1.15), tall + dice.uniform(-0.3, 0.3))
        wood.append(limb([fork, (fork + end) * (0.6, 0.6, 0.47), end], (0.14, 0.06), BARK))
        leaves.append(foliage(dice, end, dice.uniform(0.52, 0.72), color))
        vine = [
            end + polar(angle + sway, 0.3, -drop * dice.uniform(0.9, 1.5))
            for sway, drop in enumerate((0, 0.6, 1))
        ]
        leaves.append(limb(vine, (0.016, 0.026), GRASS))
    return join(mossy(join(*wood), 0.8), *leaves)


@prop(0.7, 3.6, variants=3)
def tree(dice: Generator) -> Model:
    return _broadleaf(dice, LEAF)


@prop(0.7, 3.6, variants=2)
def fig_tree(dice: Generator) -> Model:
    return _broadleaf(dice, TEAL_LEAF)


@prop(0.7, 3.2)
def flame_tree(dice: Generator) -> Model:
    return _broadleaf(dice, ((140, 40, 52), (240, 140, 70))).scaled((1, 1, 0.85))


@prop(0.5, 1.8, variants=2)
def banana(dice: Generator) -> Model:
    crown = _rosette(dice, 6, 1.1, (0.42, 0.05), 0.24, TEAL_LEAF) + _rosette(
        dice, 4, 0.6, (0.65, 0.85), 0.19, LEAF
    )
    return limb([(0, 0, 0), (0.04, 0, 1)], (0.13, 0.07), (BARK[1], GRASS[1])) + crown.moved(z=0.95)


_BUSH = [((0, 0, 0.45), 0.4), ((0.28, -0.2, 0.26), 0.3), ((-0.2, 0.3, 0.26), 0.32), ((0.22, 0.2, 0.2), 0.26)]


@prop(0.7, 0.8)
def bush(dice: Generator) -> Model:
    dice = np.random.default_rng(2)  # the same bush with berries and without
    return join(*(foliage(dice, at, radius, LEAF, 0.09) for at, radius in _BUSH))


@prop(0.7, 0.8)
def berry_bush(dice: Generator) -> Model:
    spots = [
        at + polar(angle, radius * 0.85, radius * dice.uniform(0.3, 0.7))
        for at, radius in _BUSH
        for angle in around(5)
    ]
    return join(bush(dice), *(ball(at, 0.062, RED, 8).glowing(0.2) for at in spots))


@prop(0.5, 0.5, variants=3)
def fern(dice: Generator) -> Model:
    low = _rosette(dice, 8, 0.78, (0.34, 0.18), 0.14, (JUNGLE[0], TEAL_LEAF[1]), 6)
    return low + _rosette(dice, 5, 0.45, (0.42, 0.5), 0.1, LEAF, 5)


@prop(0.3, 0.3, variants=3)
def tuft(dice: Generator) -> Model:
    color = GRASS[0], (206, 226, 110)
    clump = _rosette(dice, 9, 0.3, (0.17, 0.2), 0.04, color) + _rosette(
        dice, 5, 0.14, (0.22, 0.36), 0.035, color
    )
    return sunny(clump + clump.scaled(0.7).moved(*polar(dice.uniform(0, 6), 0.3)))


@prop(0.4, 0.8)
def flax(dice: Generator) -> Model:
    """The plant that gives fibre."""
    color = GRASS[0], STRAW[1]
    tips = [polar(angle, 0.17, dice.uniform(0.75, 1)) for angle in around(5)]
    plumes = [
        limb([(0, 0, 0), tip * (0.3, 0.3, 0.5), tip], (0.01, 0.01, 0.012, 0.06, 0.015), STRAW[1])
        for tip in tips
    ]
    return join(sunny(_rosette(dice, 16, 0.5, (0.36, 0.38), 0.045, color)), *plumes)


def _flowers(dice: Generator, color: Ramp) -> Model:
    parts = [sunny(_rosette(dice, 7, 0.28, (0.12, 0.08), 0.06, LEAF))]
    for angle in around(4):
        at = polar(angle + dice.normal(0, 0.4), dice.uniform(0.1, 0.26), dice.uniform(0.2, 0.42))
        parts += [limb([(0, 0, 0), at], 0.012, GRASS), ball(at, 0.035, GOLD, 6)]
        parts += [ball(at + polar(petal, 0.06), (0.045, 0.045, 0.02), color[1], 6) for petal in around(5)]
    return join(*parts)


@prop(0.3, 0.4)
def red_flowers(dice: Generator) -> Model:
    return _flowers(dice, RED)


@prop(0.3, 0.4)
def white_flowers(dice: Generator) -> Model:
    return _flowers(dice, SHELL)


@prop(0.3, 0.4)
def gold_flowers(dice: Generator) -> Model:
    return _flowers(dice, GOLD)


@prop(0.5, 0.45)
def stump(dice: Generator) -> Model:
    rings = shapes.lathe([(radius, 0.46) for radius in np.linspace(0.21, 0, 7)])
    rings = rings.painted(mix((WOOD[1], STRAW[1]), np.resize([1, 0], 7).repeat(16)))
    return (
        mossy(_roots(dice, 0.45).scaled((1, 1, 0.7)), 0.8)
        + shaded(shapes.cylinder(0.27, 0.45, top=0.24), BARK)
        + rings
    )


@prop(0.6, 0.3, variants=2)
def driftwood(dice: Generator) -> Model:
    log = limb(
        [(-0.6, 0, 0.1), (-0.2, 0.07, 0.12), (0.2, -0.06, 0.1), (0.65, 0.06, 0.16)],
        (0.12, 0.1, 0.05),
        DRIFT,
        14,
    )
    twigs = [
        limb([(x, 0, 0.1), (x + 0.1, y, 0.24), (x + 0.28, y * 1.4, 0.3)], (0.055, 0.02), DRIFT)
        for x, y in ((-0.3, 0.15), (0.1, -0.2))
    ]
    return join(log, *twigs).turned(dice.uniform(-2, 0.4))


@prop(0.3, 0.05)
def starfish(dice: Generator) -> Model:
    return join(
        *(limb([(0, 0, 0.03), polar(angle, 0.17, 0.02)], (0.055, 0.018), CORAL) for angle in around(5))
    )

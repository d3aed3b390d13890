"""Rocks, cliffs, the ruins and the cave."""

import itertools
import math

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array
from isoecs.meshes import Model, shapes

from .brush import ease
from .clay import (
    around,
    ball,
    block,
    foliage,
    grounded,
    hoop,
    join,
    limb,
    mix,
    mossy,
    mottle,
    pair,
    polar,
    rock,
    shaded,
    turned,
)
from .palette import (
    BARK,
    CAVE,
    CLIFF,
    CLOTH,
    FLINT,
    GOLD,
    INK,
    LEAF,
    MAGIC,
    PLUM,
    ROCK,
    RUIN,
    WOOD,
    Ramp,
)
from .recipes import prop


def _scree(dice: Generator, count: int, reach: float, color: Ramp) -> Model:
    places = [polar(angle, reach, 0.04) for angle in dice.uniform(-1.2, 2.8, count)]
    return join(*(rock(dice, at, dice.uniform(0.07, 0.17), color, 12) for at in places))


@prop(0.9, 0.8, variants=3)
def boulder(dice: Generator) -> Model:
    big = rock(dice, (0, 0, 0.22), dice.uniform(0.48, 0.64, 3), ROCK, 56)
    return mossy(big + rock(dice, polar(dice.uniform(-1, 2.5), 0.45, 0.1), 0.3, ROCK), 0.5) + _scree(
        dice, 3, 0.65, ROCK
    )


@prop(0.3, 0.15, variants=2)
def pebbles(dice: Generator) -> Model:
    return _scree(dice, 4, 0.2, ROCK)


@prop(0.7, 0.7)
def flint_rock(dice: Generator) -> Model:
    """Chalk, with dark shards breaking out of it."""
    shard = shapes.lathe([(0.1, 0), (0.17, 0.3), (0.1, 0.5), (0, 0.72)], sides=5).flat()
    shard = shard.painted(mix(FLINT, shard.points[:, 2] + shard.normals[:, 1] * 0.45))
    shards = [shard.scaled(dice.uniform(0.6, 0.85)).turned(angle, pitch=-0.75) for angle in around(5)]
    chalk = rock(dice, (0, 0, 0.02), (0.44, 0.44, 0.22), CLOTH)
    return join(chalk, join(shard.turned(roll=0.2), *shards).moved(z=0.08), _scree(dice, 4, 0.52, FLINT))


def _crag(dice: Generator, height: float, color: Ramp) -> Model:
    """Weathered columns, a little wider than a cell."""
    columns = [(np.zeros(2), 0.68, 1.0)]
    columns += [
        (polar(a, 0.48)[:2], dice.uniform(0.3, 0.42), dice.uniform(0.3, 0.85))
        for a in around(5) + dice.random()
    ]
    stack = join(
        *(
            rock(dice, (*at, height * tall * 0.45), (wide, wide, height * tall * 0.68), color, 56, sheer=True)
            for at, wide, tall in columns
        )
    )
    strata = np.sin(stack.points[:, 2] * 15 + 1.5 * mottle(stack.points, 1.5))
    return stack.painted(stack.colors[:, :3] * (1 - 0.16 * ease(strata, 0.5, 1))[:, None])


@prop(1, 1.6, variants=6)
def crag(dice: Generator) -> Model:
    """Stands at the rim of raised ground, and hides its straight edges."""
    ivy = [
        foliage(dice, polar(angle, 0.5, 1.5), 0.25, LEAF, 0.08)
        for angle in dice.uniform(-1, 2.5, dice.integers(3))
    ]
    return join(mossy(_crag(dice, dice.uniform(1.58, 1.72), CLIFF), 1.05), *ivy)


@prop(1, 2)
def cave_mouth(dice: Generator) -> Model:
    """Opens toward +x +y, at the camera."""
    ring = [
        rock(dice, (0.1, 1.05 * math.cos(a), 0.2 + 1.6 * math.sin(a)), (0.7, 0.46, 0.46), CLIFF)
        for a in np.linspace(0, math.pi, 8)
    ]
    teeth = [
        limb([(0.55, y, 1.5 - y * y), (0.6, y, 1.15 - y * y)], (0.1, 0.015), RUIN)
        for y in (-0.45, -0.15, 0.2, 0.45)
    ]
    ivy = [foliage(dice, (0.35, y, 2.1 - y * y * 0.5), 0.3, LEAF, 0.09) for y in (-0.8, -0.3, 0.7)]
    dark = grounded(shapes.sphere((0.35, 1, 1.7), INK))
    return join(mossy(join(*ring), 0.6), dark, *teeth, *ivy).turned(math.pi / 4)


def _masonry(dice: Generator, courses: int, ragged: bool) -> Model:
    """A cell of wall along x."""
    stones = []
    for course in range(courses):
        joints = (-0.5, -0.2, 0.22, 0.5) if course % 2 else (-0.5, dice.uniform(-0.08, 0.08), 0.5)
        for left, right in itertools.pairwise(joints):
            if not (ragged and course == courses - 1 and dice.random() < 0.45):
                at = (left + right) / 2, dice.normal(0, 0.015), 0.16 + course * 0.31
                stones.append(block(at, (right - left, 0.62, 0.32), RUIN, dice.uniform(-0.3, 0.2)))
    return mossy(join(*stones), 0.55)


@prop(1, 1.5, variants=3)
def wall_x(dice: Generator) -> Model:
    return _masonry(dice, 5, ragged=True)


@prop(1, 1.5, variants=3)
def wall_y(dice: Generator) -> Model:
    return wall_x(dice).turned(math.pi / 2)


@prop(1, 0.7, variants=2)
def low_wall_x(dice: Generator) -> Model:
    return _masonry(dice, 2, ragged=True) + _scree(dice, 3, 0.55, RUIN)


@prop(1, 0.7, variants=2)
def low_wall_y(dice: Generator) -> Model:
    return low_wall_x(dice).turned(math.pi / 2)


def _column(dice: Generator, drums: int) -> Model:
    def flute(points: Array) -> Array:
        groove = 1 + 0.05 * np.cos(10 * np.arctan2(points[:, 1:2], points[:, :1]))
        return np.hstack([points[:, :2] * groove, points[:, 2:]])

    profile = [(0, 0), (0.23, 0), (0.27, 0.04), (0.27, 0.25), (0.27, 0.46), (0.23, 0.5), (0, 0.5)]
    drum = shapes.lathe(profile, sides=40).warped(flute)
    shaft = [
        shaded(
            drum.moved(dice.normal(0, 0.012), dice.normal(0, 0.012), 0.28 + 0.5 * up),
            RUIN,
            dice.uniform(-0.1, 0.2),
        )
        for up in range(drums)
    ]
    return join(block((0, 0, 0.11), (0.8, 0.8, 0.22), RUIN), hoop((0, 0, 0.26), 0.28, 0.06, RUIN), *shaft)


@prop(0.7, 2.5)
def pillar(dice: Generator) -> Model:
    ivy = [foliage(dice, polar(z * 3, 0.26, z), 0.14, LEAF, 0.07) for z in np.arange(0.3, 1.5, 0.13)]
    top = hoop((0, 0, 2.26), 0.28, 0.06, RUIN) + block((0, 0, 2.4), (0.74, 0.74, 0.2), RUIN)
    return join(mossy(_column(dice, 4) + top, 0.65), *ivy)


@prop(0.7, 1.3)
def broken_pillar(dice: Generator) -> Model:
    return mossy(
        _column(dice, 1) + rock(dice, (0, 0, 0.85), (0.29, 0.29, 0.25), RUIN, sheer=True), 0.7
    ) + _scree(dice, 5, 0.55, RUIN)


@prop(1, 3.2)
def arch(dice: Generator) -> Model:
    """Spans three cells along x; its legs stand on the outer two."""
    legs = [
        block((x, 0, 0.21 + 0.42 * up), (0.56, 0.62, 0.42), RUIN, dice.uniform(-0.3, 0.2))
        for x in (-1, 1)
        for up in range(4)
    ]
    span = [
        block((0, 0, 1), (0.42, 0.64, 0.5 if step else 0.72), RUIN, dice.uniform(-0.2, 0.2))
        .turned(pitch=step * 0.35)
        .moved(z=1.68)
        for step in range(-4, 5)
    ]
    ivy = [foliage(dice, (x, 0.15, 3 - x * x * 0.62), 0.22, LEAF, 0.08) for x in (-1.15, -0.9, -0.55, 0.75)]
    return join(
        mossy(join(*legs, *span), 0.6), *ivy, ball((0, 0.32, 2.7), (0.1, 0.05, 0.15), MAGIC).glowing()
    )


def gem(height: float, color: Ramp) -> Model:
    """A glowing six-sided crystal that stands on the origin."""
    facets = shapes.lathe(np.multiply([(0, 0), (0.12, 0), (0.18, 0.72), (0, 1)], height), sides=6).flat()
    tone = facets.points[:, 2] / height * 0.6 + facets.normals @ (-0.2, 0.25, 0.3)
    return facets.painted(mix(color, tone)).glowing(0.85)


@prop(1.3, 1.1)
def altar(dice: Generator) -> Model:
    tiers = [
        ((0, 0, 0.09), (1.7, 1.7, 0.18)),
        ((0, 0, 0.48), (1.05, 1.05, 0.66)),
        ((0, 0, 0.88), (1.3, 1.3, 0.2)),
    ]
    glyphs = [
        limb([(0.54, y + dice.uniform(-0.1, 0.1), z) for z in heights], 0.02, MAGIC[0], 4).turned(side)
        for side in (0, math.pi / 2)
        for y in (-0.3, 0, 0.3)
        for heights in ((0.26, 0.42, 0.62), (0.36, 0.5))
    ]
    light = join(*glyphs, hoop((0, 0, 0.98), 0.42, 0.022, MAGIC[0])).glowing()
    stone = mossy(join(*(block(at, size, RUIN) for at, size in tiers)), 0.4)
    return join(
        stone, light, turned([(0.22, 0.95), (0.1, 1.08), (0.24, 1.2)], GOLD), gem(0.65, MAGIC).moved(z=1.12)
    )


@prop(1, 1.8, variants=4, folder="cave")
def cave_wall(dice: Generator) -> Model:
    return _crag(dice, dice.uniform(1.7, 2), CAVE)


@prop(1, 0.6, variants=2, folder="cave")
def low_cave_wall(dice: Generator) -> Model:
    return _crag(dice, 0.65, CAVE)


@prop(0.6, 1.2, variants=2, folder="cave")
def stalagmite(dice: Generator) -> Model:
    spires = [
        (np.zeros(3), dice.uniform(1.1, 1.5)),
        *((polar(a, 0.27), dice.uniform(0.4, 0.8)) for a in around(3) + dice.random()),
    ]
    radii = np.array([0.22, 0.15, 0.16, 0.1, 0.105, 0.05, 0.02])
    return join(
        *(
            limb([at, np.add(at, (0.03, 0, tall))], radii * tall**0.5, (CAVE[0], ROCK[1]), 14)
            for at, tall in spires
        )
    ) + _scree(dice, 4, 0.45, CAVE)


def _cluster(dice: Generator, color: Ramp) -> Model:
    small = [
        gem(dice.uniform(0.45, 0.8), color).turned(angle, pitch=-dice.uniform(0.4, 0.8))
        for angle in around(5)
    ]
    return join(gem(1.15, color).turned(roll=0.1), *small, rock(dice, (0, 0, 0), (0.42, 0.42, 0.2), CAVE))


@prop(0.6, 1.1, folder="cave")
def blue_crystals(dice: Generator) -> Model:
    return _cluster(dice, ((30, 140, 190), MAGIC[1]))


@prop(0.6, 1.1, folder="cave")
def violet_crystals(dice: Generator) -> Model:
    return _cluster(dice, ((124, 64, 200), (250, 196, 255)))


@prop(0.4, 0.4, folder="cave")
def mushrooms(dice: Generator) -> Model:
    cap = turned([(0.3, 0.7), (0.22, 0.88), (0, 0.96)], (PLUM[1], MAGIC[0])).glowing(0.7)
    one = limb([(0, 0, 0), (0, 0, 0.8)], (0.09, 0.06), CLOTH) + cap
    return join(*(one.scaled(dice.uniform(0.25, 0.6)).moved(*polar(angle, 0.2)) for angle in around(4)))


@prop(1, 2.2, folder="cave")
def cave_exit(dice: Generator) -> Model:
    """A ladder that climbs to daylight."""
    ring = [
        rock(dice, (0, 0.85 * math.cos(a), 0.2 + 1.8 * math.sin(a)), (0.5, 0.42, 0.5), CAVE)
        for a in np.linspace(0, math.pi, 8)
    ]
    day = shapes.sphere((0.1, 0.85, 1.1)).moved(z=0.9)
    day = day.painted(mix((BARK[0], GOLD[1]), day.points[:, 2] / 1.5 - 0.1)).glowing()
    rungs = [
        limb([(0.65 - z * 0.3, -0.25, z), (0.65 - z * 0.3, 0.25, z)], 0.03, WOOD)
        for z in np.arange(0.2, 1.6, 0.26)
    ]
    return join(*ring, day, *rungs, pair(limb([(0.65, 0.24, 0), (0.15, 0.24, 1.7)], 0.04, BARK))).turned(
        math.pi / 4
    )

"""Decals, seen from above with +x to the right, and the sprites of particles."""

import math

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array
from isoecs.meshes import Clip

from .brush import cloud, ease, plane, stroke, with_alpha
from .clay import around, ball, flames, mix
from .palette import FIRE, GOLD, ICE, INK, LEAF, LIFE, MOSS, RED, WHITE, Ramp
from .recipes import picture, recipe, write_sheet


def _glowing(distance: Array, width: float, color: Ramp) -> Array:
    """A bright line with a halo, from each pixel's distance to it."""
    core = ease(distance, width * 1.4, width * 0.5)
    return with_alpha(mix(color, core * 0.85), np.maximum(core, 0.55 * ease(distance, width * 5, 0) ** 2))


def _glyph(dice: Generator, x: Array, y: Array) -> Array:
    """The distance to a made-up letter: a stem, and a zigzag across it."""
    rows = np.sort(dice.choice(np.linspace(-0.6, 0.6, 5), 4, replace=False))
    zigzag = np.column_stack([np.roll([0, 0.42, 0, -0.42], dice.integers(4)), rows])
    return np.asarray(np.minimum(stroke(x, y, [(0, -0.65), (0, 0.65)]), stroke(x, y, zigzag)))


@picture("decals")
def footprint(dice: Generator) -> Array:
    x, y, _, _ = plane(32)
    toes = np.min([np.hypot(x - 0.62 + abs(at) * 0.4, y - at) for at in (-0.36, 0, 0.36)], axis=0) + 0.14
    sole = stroke(x, y, [(-0.55, 0), (0.08, 0)]) - 0.12 * x
    return with_alpha((96, 62, 40), 0.42 * ease(np.minimum(toes, sole), 0.38, 0.22))


@picture("decals", variants=3)
def blood(dice: Generator) -> Array:
    _, _, radius, _ = plane(64)
    pool = (0.42 - radius) * 4.5 + 0.5 * cloud(dice, (64, 64), 13) + 0.45 * cloud(dice, (64, 64), 7)
    return with_alpha(
        mix(((112, 20, 34), RED[0]), 1.1 - pool / 2), 0.88 * ease(pool, 0, 0.3) * ease(radius, 1, 0.9)
    )


@picture("decals")
def scorch(dice: Generator) -> Array:
    _, _, radius, angle = plane(96)
    rays = np.interp(angle, around(46), dice.random(46), period=math.tau)
    burn = ease(radius + 0.04 * cloud(dice, (96, 96), 7), 0.62 + 0.33 * rays, 0.15)
    return with_alpha(mix(((92, 58, 36), INK), burn), burn * 0.88)


@picture("decals")
def moss(dice: Generator) -> Array:
    _, _, radius, _ = plane(80)
    grain = cloud(dice, (80, 80), 4)
    growth = (0.55 - radius) * 4 + 0.6 * cloud(dice, (80, 80), 16) + 0.35 * grain
    return with_alpha(mix(MOSS, 0.4 + 0.2 * grain), 0.8 * ease(growth, 0, 1) * ease(radius, 1, 0.8))


@picture("decals", variants=4)
def rune(dice: Generator) -> Array:
    x, y, _, _ = plane(48)
    return _glowing(_glyph(dice, x, y), 0.075, ((10, 130, 150), (96, 255, 236)))


def _magic_circle(dice: Generator, color: Ramp) -> Array:
    _, _, radius, angle = plane(224)
    distance = np.minimum(abs(radius - 0.93), abs(radius - 0.68))
    for at in around(14):
        across = (angle - at + math.pi) % math.tau - math.pi
        distance = np.minimum(distance, _glyph(dice, across * 7, (radius - 0.805) * 8.5) / 8.5)
    return _glowing(distance, 0.012, color)


@picture("decals")
def rune_circle(dice: Generator) -> Array:
    return _magic_circle(dice, ((16, 150, 160), (110, 250, 232)))


def _filled_circle(dice: Generator, color: Ramp, opacity: float) -> Array:
    ring, radius = _magic_circle(dice, color), plane(224)[2]
    ring[..., 3] = np.maximum(ring[..., 3], opacity * radius**2 * (radius < 0.93))
    return ring


@picture("decals")
def heal_ring(dice: Generator) -> Array:
    return _filled_circle(dice, LIFE, 90)


@picture("decals")
def omen_ring(dice: Generator) -> Array:
    return _filled_circle(dice, ((255, 48, 32), (255, 214, 150)), 190)


@picture("decals")
def frost_ring(dice: Generator) -> Array:
    _, _, radius, angle = plane(160)
    reach = radius / np.interp(
        angle, around(60), np.resize([0.72, 0.9], 60) + dice.random(60) * 0.1, period=math.tau
    )
    return with_alpha(
        mix(ICE, reach**3 + 0.15 * cloud(dice, (160, 160), 5)), ease(reach, 1, 0.96) * (0.15 + 0.7 * reach**3)
    )


@picture("decals")
def click(dice: Generator) -> Array:
    _, _, radius, angle = plane(64)
    arcs = np.hypot(radius - 0.62, np.maximum(np.cos(angle * 4) - 0.45, 0) * 0.3)
    return _glowing(np.minimum(arcs, radius - 0.04), 0.07, (GOLD[0], WHITE))


@picture("decals")
def shade(dice: Generator) -> Array:
    """The gloom at the foot of a thing, which seats it on the ground."""
    return with_alpha((24, 40, 52), 0.5 * ease(plane(48)[2], 1, 0.1))


def _star(side: int, color: Ramp) -> Array:
    x, y, radius, _ = plane(side)
    points = ease(abs(x) ** 0.6 + abs(y) ** 0.6, 1.1, 0.6)
    return with_alpha(mix(color, 1.2 - radius * 1.8), np.maximum(points, 0.6 * ease(radius, 1, 0) ** 2))


@picture("particles")
def spark(dice: Generator) -> Array:
    return _star(12, FIRE)


@picture("particles")
def heal_mote(dice: Generator) -> Array:
    return _star(18, LIFE)


@picture("particles")
def glow(dice: Generator) -> Array:
    """White, to be tinted."""
    return with_alpha(WHITE, ease(plane(32)[2], 1, 0) ** 2)


@picture("particles")
def smoke(dice: Generator) -> Array:
    _, y, radius, _ = plane(40)
    billow = cloud(dice, (40, 40), 12)
    color = mix(((150, 144, 156), (240, 236, 230)), 0.55 - 0.5 * y + 0.1 * billow)
    return with_alpha(color, 0.8 * ease(radius - 0.09 * billow, 0.85, 0.3) * ease(radius, 1, 0.85))


@picture("particles")
def flame(dice: Generator) -> Array:
    x, y, _, _ = plane(24)
    heat = 1 - np.hypot((x + 0.1 * np.sin(y * 4)) / (0.4 + 0.28 * y), (y - 0.05) / 0.92)
    return with_alpha(mix(FIRE, heat * 1.3 + y * 0.3), ease(heat, 0, 0.45))


@picture("particles")
def leaf(dice: Generator) -> Array:
    x, y, _, _ = plane(12)
    along, across = (x - y) * 0.6, (x + y) * 0.7
    return with_alpha(mix(LEAF, 0.65 - 0.3 * np.sign(across)), ease(abs(across) + 0.5 * along**2, 0.58, 0.38))


@picture("particles")
def frost_shard(dice: Generator) -> Array:
    x, y, _, _ = plane(18)
    return with_alpha(mix(ICE, 0.6 - 0.35 * np.sign(x) - 0.3 * y), ease(abs(x) * 2.6 + abs(y), 1.08, 0.88))


@recipe(lambda name, clips: write_sheet(name, clips, box=(0.4, 0.4, 0.4)), "particles")
def fireball(dice: Generator) -> dict[str, Clip]:
    """Flies toward its heading, in eight facings."""
    core = ball((0.03, 0, 0.2), 0.17, (FIRE[1], WHITE)).glowing()
    return {
        "fly": Clip(
            lambda phase: core + flames(phase, 0.66).turned(pitch=math.pi / 2).moved(0.06, 0, 0.2),
            0.3,
            frames=4,
        )
    }

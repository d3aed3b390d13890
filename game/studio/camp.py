"""What people have made: fires, fences, barrels, the wreck and the raft."""

import math

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array
from isoecs.meshes import Clip, Model, shapes

from .clay import (
    Point,
    around,
    ball,
    blade,
    block,
    flames,
    grounded,
    hoop,
    join,
    limb,
    mix,
    mottle,
    polar,
    rock,
    shaded,
    striped,
)
from .palette import BARK, CLOTH, FIRE, GOLD, INK, IRON, NAVY, RED, ROCK, STRAW, TEAL_LEAF, WOOD
from .recipes import prop


def log(length: float, radius: float, tone: float = 0) -> Model:
    """Lies along x, centred on the origin, with pale sawn ends."""
    profile = [(radius, z) for z in np.linspace(0, length, 8)]
    bark = shaded(shapes.lathe(profile, sides=10).turned(pitch=-math.pi / 2), (BARK[0], WOOD[1]), tone)
    ends = shapes.cylinder(radius * 0.88, length + 0.02, STRAW[1], sides=10).turned(pitch=-math.pi / 2)
    return (bark + ends.moved(-0.01)).moved(-length / 2)


@prop(0.8, 0.3)
def cold_campfire(dice: Generator) -> Model:
    stones = [rock(dice, polar(angle, 0.44, 0.06), 0.14, ROCK, 14) for angle in around(10)]
    sticks = [
        limb([polar(angle, 0.32, 0.05), polar(angle + 0.6, 0.05, 0.3)], 0.055, (BARK[1], INK))
        for angle in around(5)
    ]
    return join(*stones, *sticks, ball((0, 0, 0), (0.4, 0.4, 0.04), IRON))


@prop(0.8, 0.9)
def campfire(dice: Generator) -> dict[str, Clip]:
    hearth = cold_campfire(dice) + ball((0, 0, 0.03), (0.28, 0.28, 0.05), FIRE[0]).glowing()
    return {"burn": Clip(lambda phase: hearth + flames(phase, 0.72).moved(z=0.14), 0.7, frames=8)}


@prop(0.25, 1.6)
def torch(dice: Generator) -> dict[str, Clip]:
    pole = limb([(0, 0, 0), (0.02, 0, 0.6), (0, 0, 1.15)], 0.045, WOOD)
    basket = [hoop((0, 0, 1.05 + up * 0.05), 0.05 + up * 0.017, 0.03, STRAW) for up in range(4)]
    stand = join(pole, *basket, *(rock(dice, polar(angle, 0.1, 0.03), 0.1, ROCK, 10) for angle in around(3)))
    return {"burn": Clip(lambda phase: stand + flames(phase, 0.38).moved(z=1.2), 0.7, frames=8)}


@prop(1, 1.3)
def palisade_x(dice: Generator) -> Model:
    parts = [log(1.04, 0.045, -0.3).moved(0, 0.13, z) for z in (0.35, 0.8)]
    for x in (-0.375, -0.125, 0.125, 0.375):
        tall = dice.uniform(0.98, 1.18)
        parts.append(
            log(tall, 0.125, dice.uniform(-0.2, 0.2)).turned(pitch=math.pi / 2).moved(x, 0, tall / 2)
        )
        parts.append(shaded(shapes.cylinder(0.125, 0.27, top=0.01), STRAW).moved(x, 0, tall))
        parts += [hoop((x, 0.03, z), 0.135, 0.02, STRAW) for z in (0.35, 0.8)]
    return join(*parts)


@prop(1, 1.3)
def palisade_y(dice: Generator) -> Model:
    return palisade_x(dice).turned(-math.pi / 2)


@prop(0.6, 0.75)
def barrel(dice: Generator) -> Model:
    staves = []
    for angle in around(12):
        grid = [
            [polar(angle + side, 0.25 + 0.06 * math.sin(z * 4.2), z) for side in (-0.24, 0.24)]
            for z in np.linspace(0, 0.75, 7)
        ]
        staves.append(shaded(shapes.patch(grid), WOOD, dice.uniform(-0.25, 0.25)))
    hoops = [hoop((0, 0, z), radius, 0.024, IRON) for z, radius in ((0.14, 0.285), (0.58, 0.29))]
    return join(
        *staves,
        *hoops,
        shaded(shapes.cylinder(0.245, 0.7), WOOD, -0.2),
        hoop((0, 0, 0.74), 0.245, 0.02, WOOD),
    )


def _chest(opened: float) -> Model:
    boards = [
        block((0, 0, 0.07 + 0.13 * up), (0.52, 0.8, 0.135), WOOD, -0.1 * (up % 2) - 0.1, 0.004)
        for up in range(3)
    ]
    boards += [block((0, y, 0.19), (0.56, 0.08, 0.4), GOLD, wear=0) for y in (-0.28, 0.28)]

    def vault(radius: float, width: float, y: float) -> Model:
        drum = shapes.cylinder(radius, width).moved(z=-width / 2).turned(roll=math.pi / 2)
        return grounded(drum.scaled((1, 1, 0.8))).moved(0, y, 0.4)

    bands = [shaded(vault(0.285, 0.08, y), GOLD) for y in (-0.28, 0.28)]
    lid = join(shaded(vault(0.265, 0.8, 0), WOOD), *bands, block((0.27, 0, 0.39), (0.06, 0.13, 0.16), GOLD))
    hoard = [
        ball((x, y, 0.4), (0.1, 0.1, 0.05), GOLD).glowing(0.4) for x in (-0.08, 0.1) for y in (-0.18, 0, 0.18)
    ]
    inside = block((0, 0, 0.39), (0.42, 0.7, 0.03), INK, wear=0)
    return join(*boards, inside, *hoard, lid.turned(pitch=opened, about=(-0.26, 0, 0.4)))


@prop(0.7, 0.6)
def chest(dice: Generator) -> Model:
    return _chest(0)


@prop(0.7, 0.6)
def open_chest(dice: Generator) -> Model:
    return _chest(1.8)


def sail(width: float, height: float, tatters: float = 0) -> Model:
    """Hangs from a yard at the origin, and bellies toward +x."""
    down, across = np.mgrid[0:1:14j, -0.5:0.5:29j]
    drop = down * height * (1 - tatters * np.abs(np.sin(across * 9) * np.sin(across * 23 + 1)))
    belly = 0.06 + 0.22 * width * np.sin(down * 2.4) * np.cos(across * 2) + 0.02 * np.sin(across * 25) * down
    cloth = shaded(shapes.patch(np.dstack([belly, across * width, -drop])), CLOTH)
    cloth = striped(cloth, RED[1], lambda points: np.cos(points[:, 1] / width * math.tau * 2.5) < -0.2)
    return cloth + log(width + 0.25, 0.04).turned(math.pi / 2)


def _rope(start: Point, end: Point) -> Model:
    return limb([start, np.add(start, end) / 2 - (0, 0, 0.1), end], 0.014, STRAW)


@prop(2.6, 1.6)
def shipwreck(dice: Generator) -> Model:
    """The bow half of a ship, heeled over in the sand. It lies along x, about four cells long."""

    def hull(along: Array, up: Array) -> Array:
        beam = np.sqrt(1.0001 - along.clip(0) ** 2.2) * np.sin(0.25 + up * 1.45)
        return np.stack(
            np.broadcast_arrays(along * (1.7 + 0.5 * up), beam, up * (1.3 + 0.5 * along.clip(0) ** 2)), -1
        )

    parts = []
    for side in (1, -1):
        for plank in range(7):
            along = np.linspace(dice.uniform(-0.9, -0.4) + plank * 0.06, 1, 22)[:, None]
            board = shapes.patch(hull(along, (plank + np.array([0, 0.5, 0.93])) / 7)).scaled((1, side, 1))
            color = mix(
                NAVY if plank == 5 else (BARK[0], WOOD[1]),
                dice.uniform(0.35, 0.8) + 0.25 * mottle(board.points, 3),
            )
            parts.append(board.painted(color))
        ribs = [
            hull(np.array(at), np.linspace(0, dice.uniform(0.8, 1.15), 4)) * (1, side * 0.95, 1)
            for at in np.arange(-1, 0.8, 0.22)
        ]
        parts += [limb(rib, (0.07, 0.045), BARK) for rib in ribs]
        parts.append(limb(hull(np.linspace(0, 0.99, 5), np.array(1.0)) * (1, side, 1), 0.06, WOOD, 14))
    for x in np.arange(0.3, 1.9, 0.22):
        parts.append(
            block(
                (x, 0, 1), (0.21, 1.9 * math.sqrt(1 - (x / 2.1) ** 2.2), 0.05), WOOD, dice.uniform(-0.2, 0.3)
            )
        )
    parts += [
        limb([(1.7, 0, 0), (2.2, 0, 1.6), (3, 0, 2.05)], (0.1, 0.09, 0.04), BARK),
        limb([(0.3, 0, 0), (0.2, 0, 3.5)], (0.11, 0.07), WOOD),
    ]
    parts += [
        sail(1.9, 1.5, 0.55).turned(0.5, roll=0.2).moved(0.3, 0, 3.1),
        _rope((0.2, 0, 3.4), (2.9, 0, 2)),
    ]
    ship = join(*parts).turned(roll=0.2, pitch=0.1).moved(0, -0.2, -0.12)
    weed = [
        blade([polar(a, 0.4), polar(a, 0.75, 0.2), polar(a, 1.1, 0.05)], 0.07, TEAL_LEAF)
        for a in dice.uniform(0.8, 2.2, 6)
    ]
    return join(grounded(ship), *weed)


@prop(2, 0.3)
def raft_frame(dice: Generator) -> Model:
    runners = [log(2.3, 0.13).moved(0, y, 0.13) for y in (-0.7, 0.7)]
    beams = [log(1.8, 0.08, 0.2).turned(math.pi / 2).moved(x, 0, 0.3) for x in (-0.85, 0.85)]
    knots = [ball((x, y, 0.3), (0.12, 0.1, 0.12), STRAW) for x in (-0.85, 0.85) for y in (-0.7, 0.7)]
    return join(*runners, *beams, *knots)


@prop(2, 0.55)
def raft_deck(dice: Generator) -> Model:
    rows = np.linspace(-0.72, 0.72, 8)
    deck = [log(dice.uniform(2.1, 2.4), 0.105, dice.uniform(-0.1, 0.3)).moved(0, y, 0.45) for y in rows]
    lashings = [
        hoop((0, 0, 0), 0.105, 0.022, STRAW).turned(pitch=math.pi / 2).moved(x, y, 0.45)
        for x in (-0.8, 0.8)
        for y in rows
    ]
    return join(raft_frame(dice), *deck, *lashings)


@prop(2, 3)
def raft(dice: Generator) -> Model:
    top = (0.1, 0, 3)
    flag = blade([top, (-0.15, 0.2, 3.05), (-0.4, 0.45, 2.95)], 0.09, GOLD, fold=1)
    rigging = [_rope(top, (-0.95, y, 0.55)) for y in (-0.7, 0.7)]
    oar = limb([(-0.6, 0.3, 1), (-1.5, 0.5, 0.15)], (0.03, 0.03, 0.04, 0.11), WOOD)
    mast = limb([(0.1, 0, 0.4), top], (0.075, 0.045), WOOD) + sail(1.7, 1.6).moved(0.14, 0, 2.7)
    return join(
        raft_deck(dice), mast, flag, oar, *rigging, barrel(dice).scaled(0.65).moved(-0.55, 0.45, 0.52)
    )

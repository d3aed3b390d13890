"""The goblin, what he wears, and the enemies that walk on two legs."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from isoecs.meshes import Clip, Model, shapes

from . import gear
from .beasts import wing
from .clay import (
    around,
    ball,
    block,
    eyes,
    flames,
    hoop,
    join,
    limb,
    pair,
    polar,
    shaded,
    striped,
    turned,
)
from .palette import (
    BARK,
    BONE,
    CLOTH,
    CORAL,
    FIRE,
    GOBLIN,
    GOLD,
    INK,
    IRON,
    LIFE,
    MAGIC,
    NAVY,
    PLUM,
    RED,
    SHELL,
    STRAW,
    TEAL_LEAF,
    WOOD,
    Color,
    Ramp,
)
from .recipes import RECIPES, figure, write_sheet
from .rig import CASTER, FIGHTER, HAND, HIP, SHOULDER, biped, clips


def _arm(color: Ramp, girth: float = 0.055, hand: Ramp | None = None) -> Model:
    return limb([SHOULDER, (-0.02, 0.29, 0.62), HAND], (girth * 1.15, girth), color) + ball(
        HAND, 0.078, hand or color
    )


def _leg(color: Ramp, girth: float = 0.055, foot: Ramp | None = None) -> Model:
    shin = limb([HIP, (0.04, 0.125, 0.24), (0, 0.13, 0.07)], (girth * 1.2, girth), color)
    return shin + ball((0.07, 0.135, 0.05), (0.15, 0.08, 0.055), foot or color)


def _skirt(color: Ramp, top: float, hem: float, radius: float, count: int = 14) -> Model:
    strips = [
        limb(
            [
                polar(angle, radius * 0.6, top),
                polar(angle, radius * 0.9, (top + hem) / 2),
                polar(angle, radius, hem + 0.05 * (index % 2)),
            ],
            (0.05, 0.06, 0.02),
            color,
            5,
        )
        for index, angle in enumerate(around(count))
    ]
    return join(*strips)


def _ear(color: Ramp, length: float) -> Model:
    path = np.array([(0, 0.2, 0), (0, 0.2 + length / 2, 0.05), (0, 0.2 + length, 0.17)])
    outer = limb(path, (0.07, 0.115, 0.07, 0.012), color).scaled((0.45, 1, 1))
    inner = limb(path * (1, 0.93, 1), (0.03, 0.065, 0.035, 0.005), SHELL[0]).scaled((0.45, 1, 1)).moved(0.03)
    return (outer + inner).turned(0.2)


def _kerchief(color: Ramp) -> Model:
    tails = [
        limb([(-0.25, 0, 0.1), (-0.36, y, 0.06), (-0.42, y * 1.6, -0.08)], (0.03, 0.05, 0.015), color)
        for y in (-0.05, 0.06)
    ]
    return join(hoop((0, 0, 0.15), 0.2, 0.05, color).turned(pitch=0.2), *tails)


@figure(0.5, 1.4)
def goblin(dice: Generator) -> dict[str, Clip]:
    hair = [
        limb([(x, 0, 0.2), (x, 0, 0.32), (x - 0.08, 0, 0.39)], (0.06, 0.01), CORAL)
        for x in (0.06, -0.02, -0.1)
    ]
    head = join(
        ball((0, 0, 0), (0.26, 0.28, 0.245), GOBLIN, 20),
        ball((0.07, 0, -0.1), (0.21, 0.23, 0.13), GOBLIN),
        limb([(0.22, 0, 0), (0.33, 0, -0.02), (0.39, 0, -0.07)], (0.05, 0.055, 0.025), GOBLIN),
        limb([(0.2, -0.18, -0.06), (0.272, 0, -0.15), (0.2, 0.18, -0.06)], (0.01, 0.02, 0.01), INK),
        pair(_ear(GOBLIN, 0.38) + limb([(0.255, 0.1, -0.14), (0.27, 0.11, -0.08)], (0.022, 0.008), BONE)),
        eyes((0.195, 0.115, 0.045), 0.075, (255, 246, 200)),
        hoop((0, 0, 0), 0.045, 0.014, GOLD).turned(pitch=1.5).moved(-0.05, 0.37, -0.1),
        _kerchief(RED),
        *hair,
    )
    shirt = striped(
        ball((0, 0, 0.64), (0.18, 0.2, 0.25), CLOTH, 40), NAVY[1], lambda p: np.sin(p[:, 2] * 52) > 0.2
    )
    belt = hoop((0, 0, 0.49), 0.165, 0.035, BARK) + ball((0.195, 0, 0.49), (0.02, 0.05, 0.045), GOLD)
    torso = join(
        shirt, belt, ball((0, 0, 0.43), (0.17, 0.2, 0.1), WOOD), ball((-0.17, -0.1, 0.46), 0.085, STRAW)
    )
    shorts = limb([HIP, (0.03, 0.125, 0.3)], 0.088, WOOD)
    return clips(
        biped(head, torso, _arm(GOBLIN) + ball(SHOULDER, 0.08, CLOTH), _leg(GOBLIN) + shorts), CASTER
    )


def _wear(name: str, part: str) -> None:
    """Bake a piece of gear in the goblin's own frames, to be laid over him."""
    model = getattr(gear, name)()
    worn = biped(**{part: model.moved(z=0.2) if part == "head" else model})
    write_sheet(f"figures/goblin_{name}", clips(worn, CASTER, part), inked=True)


_WORN = dict.fromkeys(["club", "spear", "cutlass", "staff"], "weapon") | {
    "shield": "shield",
    "helmet": "head",
}
RECIPES.update({f"figures/goblin_{name}": partial(_wear, name, part) for name, part in _WORN.items()})


def skull(color: Ramp = BONE, glow: Color = FIRE[0]) -> Model:
    socket = (
        ball((0.165, 0.095, 0), (0.06, 0.072, 0.075), INK) + ball((0.21, 0.1, -0.005), 0.034, glow).glowing()
    )
    brow = limb([(0.215, 0.02, 0.035), (0.2, 0.1, 0.075), (0.13, 0.18, 0.115)], 0.034, color)
    teeth = [
        ball(polar(angle, 0.2, -0.16), (0.022, 0.022, 0.04), BONE[1], 6)
        for angle in np.linspace(-0.6, 0.6, 5)
    ]
    jaw = ball((0.07, 0, -0.16), (0.125, 0.13, 0.05), INK) + ball(
        (0.07, 0, -0.22), (0.14, 0.13, 0.045), color
    )
    return join(
        ball((0, 0, 0.02), (0.225, 0.22, 0.2), color, 18),
        pair(socket + brow),
        ball((0.21, 0, -0.07), 0.028, INK),
        jaw,
        *teeth,
    )


@figure(0.5, 1.4)
def skeleton(dice: Generator) -> dict[str, Clip]:
    head = skull() + _kerchief(NAVY) + ball((-0.02, 0, 0.13), (0.21, 0.21, 0.14), NAVY)
    ribs = [
        hoop((0.02, 0, z), radius, 0.023, BONE) for z, radius in ((0.6, 0.11), (0.68, 0.14), (0.76, 0.145))
    ]
    spine = limb([(-0.03, 0, 0.42), (-0.09, 0, 0.68), (0, 0, 0.95)], 0.035, BONE) + limb(
        [(0, -0.2, 0.81), (0, 0.2, 0.81)], 0.035, BONE
    )
    torso = join(
        *ribs,
        spine,
        ball((0, 0, 0.68), 0.09, INK),
        hoop((0, 0, 0.47), 0.12, 0.045, RED),
        _skirt(RED, 0.45, 0.27, 0.19, 9),
    )
    leg = _leg(BONE, 0.032) + ball((0.04, 0.125, 0.24), 0.052, BONE)
    return clips(biped(head, torso, _arm(BONE, 0.03), leg, weapon=gear.cutlass()), FIGHTER)


@figure(0.5, 1.2, scale=0.85)
def imp(dice: Generator) -> dict[str, Clip]:
    skin = RED[0], CORAL[0]
    horn = limb(
        [(0.03, 0.15, 0.14), (0.03, 0.29, 0.28), (0.06, 0.23, 0.48)], (0.07, 0.05, 0.01), (IRON[0], BONE[1])
    )
    face = pair(ball((0.2, 0.1, 0.03), (0.04, 0.065, 0.045), FIRE[1])) + limb(
        [(0.19, -0.12, -0.08), (0.24, 0, -0.12), (0.19, 0.12, -0.08)], 0.022, FIRE[1]
    )
    head = join(
        ball((0, 0, 0), (0.24, 0.26, 0.22), skin),
        pair(horn + _ear(skin, 0.16)),
        face.glowing(),
        flames(0, 0.42).moved(-0.04, 0, 0.13),
    )
    tail = limb(
        [(-0.1, 0, 0.46), (-0.4, 0, 0.35), (-0.58, 0.05, 0.55), (-0.52, 0, 0.78)], (0.05, 0.02), skin
    ) + flames(0.4, 0.22).moved(-0.52, 0, 0.74)
    belly = ball((0, 0, 0.62), (0.19, 0.19, 0.25), skin) + ball(
        (0.09, 0, 0.58), (0.12, 0.13, 0.15), FIRE
    ).glowing(0.7)
    wings = pair(wing(0.62, (PLUM[0], RED[1])).turned(0.6, roll=-0.6).moved(-0.12, 0.05, 0.76))
    body = biped(
        head,
        join(belly, tail, wings).glowing(0.3),
        _arm(skin, 0.042),
        _leg(skin, 0.05, IRON),
        weapon=ball((0, 0, 0.1), 0.1, FIRE).glowing(),
    )
    return clips(body, FIGHTER)


@figure(0.5, 1.4)
def shaman(dice: Generator) -> dict[str, Clip]:
    skin = BARK[0], PLUM[1]
    mask = ball((0.17, 0, 0), (0.1, 0.25, 0.38), WOOD, 44)
    mask = striped(mask, CLOTH[1], lambda p: np.abs(p[:, 2] - 0.08) < 0.11)
    mask = striped(mask, RED[1], lambda p: np.abs(p[:, 2] - 0.24 - np.abs(p[:, 1]) * 0.3) < 0.04)
    eye = (
        ball((0.24, 0.11, 0.08), (0.03, 0.075, 0.065), INK)
        + ball((0.265, 0.11, 0.08), 0.032, LIFE[1]).glowing()
    )
    tusk = limb([(0.25, 0.08, -0.2), (0.31, 0.14, -0.14), (0.3, 0.16, -0.04)], (0.03, 0.01), BONE)
    feathers = [
        limb(
            [(0.08, 0, 0.2), (0.02, 0, 0.68 - 0.04 * abs(at))],
            (0.02, 0.06, 0.07, 0.015),
            (MAGIC, RED, GOLD)[abs(at) % 3],
        ).turned(roll=at * 0.36)
        for at in range(-3, 4)
    ]
    mouth = ball((0.245, 0, -0.17), (0.03, 0.11, 0.05), INK) + limb(
        [(0.26, 0, 0.1), (0.29, 0, -0.04)], (0.025, 0.045), RED
    )
    head = join(ball((-0.02, 0, 0), 0.22, PLUM), mask, pair(eye + tusk), mouth, *feathers)
    torso = join(
        ball((0, 0, 0.65), (0.16, 0.18, 0.24), skin),
        _skirt(STRAW, 0.55, 0.2, 0.28),
        _skirt(TEAL_LEAF, 0.9, 0.66, 0.26, 10),
    )
    body = biped(
        head, torso, _arm(skin, 0.045), _leg(skin, 0.045), weapon=gear.staff(LIFE).turned(pitch=0.55)
    )
    return clips(body, CASTER)


@figure(1.1, 3, scale=2)
def captain(dice: Generator) -> dict[str, Clip]:
    """The boss: a drowned pirate with a beard of weed, a peg leg and a ghostly light inside him."""
    drowned = (112, 160, 150), (204, 232, 208)
    out, angle = np.mgrid[0.1:1:6j, 0 : math.tau : 37j]
    reach, curl = out * (0.35 + 0.08 * np.cos(3 * angle)), out**3 * (0.12 - 0.08 * np.cos(3 * angle))
    brim = np.dstack([reach * np.cos(angle), reach * np.sin(angle) * 1.15, 0.13 + curl])
    plume = limb(
        [(0, 0.14, 0.28), (-0.14, 0.22, 0.48), (-0.38, 0.24, 0.42)], (0.02, 0.07, 0.06, 0.015), CORAL
    )
    hat = join(
        shaded(shapes.patch(brim), (INK, NAVY[0])),
        shapes.tube(brim[-1], 0.018, GOLD[1]),
        ball((0, 0, 0.2), (0.2, 0.21, 0.16), NAVY),
        plume,
    )
    beard = [
        limb(
            [
                polar(a, 0.18, -0.15),
                polar(a * 1.1, 0.27, -0.27),
                polar(a + dice.normal(0, 0.2), 0.27, -0.52 + 0.16 * abs(a)),
            ],
            (0.045, 0.04, 0.012),
            TEAL_LEAF,
        )
        for a in np.linspace(-1.3, 1.3, 9)
    ]
    head = (
        join(skull(drowned, (70, 255, 230)), hat.turned(pitch=0.25), *beard)
        .scaled(0.82)
        .moved(0.03, 0, -0.04)
    )
    coat = turned([(0.31, 0.2), (0.23, 0.48), (0.25, 0.74), (0.06, 0.92)], (PLUM[0], RED[0]), 16, 40)
    coat = coat.warped(
        lambda p: p + np.outer((p[:, 2] < 0.26) * np.sin(p[:, 0] * 47 + p[:, 1] * 31), (0, 0, 0.05))
    )
    coat = striped(coat, GOLD[0], lambda p: (p[:, 0] > 0) & (np.abs(p[:, 1]) < 0.1))
    coat = striped(coat, INK, lambda p: (p[:, 0] > 0) & (np.abs(p[:, 1]) < 0.06))
    barnacles = [
        ball(polar(a, 0.245, dice.uniform(0.3, 0.8)), dice.uniform(0.02, 0.04), drowned, 8)
        for a in dice.uniform(0.8, 5.5, 18)
    ]
    belt = hoop((0, 0, 0.48), 0.22, 0.035, IRON) + block((0.25, 0, 0.48), (0.03, 0.11, 0.09), GOLD, wear=0)
    torso = join(
        coat,
        belt,
        *barnacles,
        ball((0.22, 0, 0.6), 0.05, MAGIC).glowing(),
        pair(_skirt(GOLD, 0.88, 0.78, 0.09, 7).moved(0, 0.23)),
    )
    arm = _arm((PLUM[0], RED[0]), 0.072, drowned) + ball((0.06, 0.31, 0.53), (0.095, 0.095, 0.04), GOLD)
    lantern = join(
        ball((0, 0, -0.24), (0.07, 0.07, 0.09), MAGIC).glowing(),
        *(ball((0, 0, z), (0.08, 0.08, 0.03), IRON) for z in (-0.15, -0.33)),
    )
    peg = limb([HIP, (0, 0.13, 0.02)], (0.08, 0.07, 0.03, 0.03), WOOD)
    return clips(
        biped(head, torso, arm, _leg(IRON, 0.07), left_leg=peg, weapon=gear.cutlass(), shield=lantern), CASTER
    )

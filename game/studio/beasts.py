"""The enemies that scuttle, trot and fly."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from isoecs.meshes import Clip, Figure, Model, placement, shapes

from .clay import ball, eyes, join, limb, mix, pair, polar, shaded, striped
from .palette import BARK, BONE, CLOTH, CORAL, GOLD, INK, IRON, PLUM, RED, SHELL, Ramp
from .recipes import figure
from .rig import Move, Pose, clips, keys, wave


def _add_pair(rig: Figure, name: str, right: Model, joint: tuple[float, float, float]) -> None:
    rig.add(f"right_{name}", right, joint=joint, parent="body")
    rig.add(f"left_{name}", right.mirrored(), joint=np.multiply(joint, (1, -1, 1)), parent="body")


def _both(name: str, heading: float = 0, pitch: float = 0, roll: float = 0) -> Pose:
    """Move a pair of limbs as each other's mirror image."""
    return {
        f"right_{name}": placement(heading=heading, pitch=pitch, roll=roll),
        f"left_{name}": placement(heading=-heading, pitch=pitch, roll=-roll),
    }


def _clips(rig: Figure, *moves: Move) -> dict[str, Clip]:
    return clips(rig, {move.__name__: move for move in moves})


@figure(0.7, 0.6)
def crab(dice: Generator) -> dict[str, Clip]:
    armour = RED[0], (255, 118, 76)
    spikes = [
        limb([polar(a, 0.28, 0.32), polar(a, 0.44, 0.38)], (0.06, 0.01), CORAL) for a in (0.9, 1.35, 1.8)
    ]
    spots = [ball(polar(a, 0.16, 0.45), (0.045, 0.045, 0.025), CLOTH, 8) for a in (1.2, 2.5)]
    stalk = limb([(0.2, 0.09, 0.38), (0.24, 0.11, 0.56)], 0.026, CORAL)
    shell = ball((0, 0, 0.32), (0.29, 0.37, 0.16), armour, 22) + ball(
        (0.02, 0, 0.24), (0.27, 0.31, 0.1), CLOTH
    )
    rig = Figure()
    rig.add(
        "body",
        shell + pair(join(*spikes, *spots, stalk)) + eyes((0.24, 0.11, 0.59), 0.062),
        joint=(0, 0, 0.28),
    )
    claw = join(
        limb([(0.14, 0.27, 0.26), (0.24, 0.45, 0.24), (0.38, 0.45, 0.32)], 0.05, CORAL),
        limb([(0.42, 0.44, 0.35), (0.58, 0.42, 0.46), (0.72, 0.3, 0.42)], (0.12, 0.1, 0.015), armour),
        limb(
            [(0.44, 0.42, 0.28), (0.58, 0.38, 0.22), (0.68, 0.3, 0.28)],
            (0.07, 0.05, 0.012),
            (CORAL[0], CLOTH[1]),
        ),
    )
    _add_pair(rig, "claw", claw, (0.14, 0.27, 0.26))
    for index, angle in enumerate((1.45, 1.95, 2.45)):
        leg = limb(
            [polar(angle, 0.25, 0.24), polar(angle, 0.5, 0.28), polar(angle, 0.62, 0.02)],
            (0.045, 0.04, 0.012),
            CORAL,
        )
        _add_pair(rig, f"leg{index}", leg, (0, 0.2, 0.24))

    def idle(phase: float) -> Pose:
        return {"body": placement((0, 0, 0.012 * wave(phase)))} | _both(
            "claw", 0.12 * wave(phase), 0.15 + 0.1 * wave(phase, 0.2)
        )

    def walk(phase: float) -> Pose:
        pose = {"body": placement(roll=0.06 * wave(phase))} | _both(
            "claw", pitch=0.35 + 0.1 * wave(phase * 2)
        )
        for index in range(3):
            pose |= _both(
                f"leg{index}",
                0.35 * wave(phase, index / 3),
                roll=-0.3 * max(wave(phase, index / 3 + 0.25), 0),
            )
        return pose

    def attack(phase: float) -> Pose:
        at = partial(keys, phase)
        body = placement(
            (at(0, -0.08, 0, 0.22, 0.16, 0.04), 0, at(0, 0.1, 0.12, 0, 0, 0)),
            pitch=at(0.1, 0.4, 0.4, -0.1, -0.05, 0),
        )
        return {"body": body} | _both(
            "claw", at(0.2, 0.6, 0.5, -0.55, -0.45, -0.1), at(0.4, 0.8, 0.8, 0, 0, 0.1)
        )

    def death(phase: float) -> Pose:
        pose = {
            "body": placement(
                (0, 0, keys(phase, 0.05, 0.35, 0.4, 0.1, -0.02, -0.06)), roll=math.pi * min(phase * 1.4, 1)
            )
        }
        for name in ("leg0", "leg1", "leg2"):
            pose |= _both(name, roll=0.8 * phase)
        return pose

    return _clips(rig, idle, walk, attack, death)


@figure(0.9, 0.95)
def boar(dice: Generator) -> dict[str, Clip]:
    hide, bristle = ((92, 60, 54), BARK[1]), (INK, BARK[0])
    mane = [
        limb(
            [(x, y, 0.76 - x * x * 0.5 + x * 0.15), (x - 0.13, y * 2, 1.02 - x * x * 0.9 + x * 0.2)],
            (0.075, 0.012),
            bristle,
        )
        for x, y in zip(np.linspace(-0.4, 0.35, 11), dice.normal(0, 0.025, 11), strict=True)
    ]
    trunk = ball((-0.18, 0, 0.48), (0.38, 0.26, 0.27), hide, 40) + ball(
        (0.12, 0, 0.54), (0.34, 0.3, 0.33), hide, 20
    )
    trunk = striped(
        trunk, BARK[1], lambda p: (p[:, 0] < -0.1) & (p[:, 2] > 0.48) & (np.sin(p[:, 0] * 38) > 0.5)
    )
    tail = limb([(-0.54, 0, 0.56), (-0.66, 0, 0.64), (-0.68, 0.04, 0.78)], (0.025, 0.02, 0.045), bristle)
    tusk = limb([(0.62, 0.11, 0.36), (0.74, 0.21, 0.42), (0.74, 0.22, 0.62)], (0.045, 0.04, 0.01), BONE[1])
    ear = limb(
        [(0.38, 0.15, 0.68), (0.36, 0.25, 0.8), (0.4, 0.3, 0.88)], (0.07, 0.065, 0.012), (BARK[0], SHELL[0])
    )
    head = join(
        limb([(0.4, 0, 0.53), (0.68, 0, 0.42)], (0.245, 0.12), hide),
        ball((0.79, 0, 0.41), (0.045, 0.115, 0.095), SHELL[0]),
        pair(tusk + ear + ball((0.825, 0.045, 0.42), 0.024, INK, 6)),
        eyes((0.575, 0.135, 0.6), 0.045, GOLD[1]),
    )
    rig = Figure()
    rig.add("body", join(trunk, tail, *mane), joint=(0, 0, 0.45))
    rig.add("head", head, joint=(0.3, 0, 0.55), parent="body")
    for name, x in (("fore", 0.2), ("hind", -0.34)):
        leg = limb([(x, 0.17, 0.38), (x - 0.03, 0.18, 0.2), (x, 0.18, 0.07)], (0.11, 0.06, 0.05), hide)
        _add_pair(rig, name, leg + ball((x + 0.015, 0.18, 0.045), (0.07, 0.06, 0.05), IRON), (x, 0.17, 0.38))

    def idle(phase: float) -> Pose:
        return {
            "body": placement(scale=(1, 1 + 0.025 * wave(phase), 1)),
            "head": placement(pitch=0.1 * wave(phase) - 0.08, heading=0.1 * wave(phase, 0.25)),
        }

    def walk(phase: float) -> Pose:
        body = placement((0, 0, 0.04 + 0.04 * wave(phase, 0.1)), pitch=0.09 * wave(phase))
        legs = {"right_fore": 0, "left_fore": 0.12, "right_hind": 0.5, "left_hind": 0.62}
        swung = {leg: placement(pitch=0.75 * wave(phase, lag)) for leg, lag in legs.items()}
        return swung | {"body": body, "head": placement(pitch=-0.1 * wave(phase, 0.1))}

    def attack(phase: float) -> Pose:
        at = partial(keys, phase)
        body = placement(
            (at(-0.05, -0.15, 0.1, 0.3, 0.22, 0.05), 0, at(0, 0, 0, 0.12, 0.1, 0)),
            pitch=at(-0.05, -0.15, -0.12, 0.3, 0.25, 0.05),
        )
        return {"body": body, "head": placement(pitch=at(-0.2, -0.45, -0.4, 0.5, 0.45, 0.1))} | _both(
            "fore", pitch=at(0.2, 0.5, 0, 0.8, 0.6, 0)
        )

    def death(phase: float) -> Pose:
        at = partial(keys, phase)
        body = placement(
            (0, 0, at(0.04, 0.12, 0.02, -0.16, -0.12, -0.17)), roll=at(0.1, 0.5, 1.1, 1.7, 1.85, 1.65)
        )
        return (
            {"body": body, "head": placement(pitch=at(0.4, 0.4, 0.2))}
            | _both("fore", pitch=0.5 * phase)
            | _both("hind", pitch=-0.5 * phase)
        )

    return _clips(rig, idle, walk, attack, death)


def wing(span: float, color: Ramp) -> Model:
    """A bat's right wing, level, from a shoulder at the origin."""
    wrist = np.array([0.22, 0.42, 0.1])
    tips = np.array(
        [(0.08, 1, -0.04), (-0.3, 0.82, -0.08), (-0.42, 0.45, -0.08), (-0.3, 0, -0.04), (0.05, 0, 0)]
    )
    share = np.linspace(0, 1, 5)[:, None]
    rays = np.linspace(tips[:-1], tips[1:], 5, axis=1) - wrist
    rays = (rays * (1 - 0.22 * np.sin(share * math.pi))).reshape(-1, 3)
    skin = shapes.patch([wrist + rays * 0.02, wrist + rays], mix(color, np.repeat([0.2, 1], len(rays))))
    return join(skin, *(limb([wrist, tip], (0.03, 0.014), color[0], 3) for tip in tips[[0, 1, 2, 4]])).scaled(
        span
    )


@figure(0.6, 1.4)
def bat(dice: Generator) -> dict[str, Clip]:
    """Its height is in the art, so its Transform stays on the ground."""
    fur = PLUM[0], (186, 136, 196)
    ear = limb(
        [(0.1, 0.09, 0.2), (0.08, 0.15, 0.34), (0.08, 0.18, 0.48)], (0.06, 0.075, 0.01), (PLUM[1], SHELL[0])
    )
    fang = limb([(0.26, 0.045, 0.04), (0.27, 0.045, -0.04)], (0.02, 0.006), BONE[1])
    eye = ball((0.235, 0.075, 0.16), 0.042, GOLD[1]).glowing()
    foot = limb([(-0.08, 0.06, -0.16), (-0.1, 0.08, -0.32)], (0.03, 0.02), PLUM)
    body = join(
        ball((-0.02, 0, -0.04), (0.16, 0.15, 0.2), fur),
        ball((0.1, 0, 0.12), 0.165, fur),
        ball((0.26, 0, 0.09), 0.04, SHELL),
    )
    rig = Figure()
    rig.add("body", body + pair(join(ear, fang, eye, foot)))
    _add_pair(
        rig,
        "wing",
        shaded(wing(0.8, PLUM), (PLUM[0], (214, 110, 150))).turned(pitch=1.15).moved(0, 0.08, 0.04),
        (0, 0.08, 0.04),
    )

    def fly(beat: float, forward: float, pitch: float, height: float = 1) -> Pose:
        flap = _both("wing", 0.2 * wave(beat, 0.25), roll=0.75 * wave(beat) - 0.15)
        return flap | {"body": placement((forward, 0, height + 0.06 * wave(beat, 0.1)), pitch=pitch)}

    def idle(phase: float) -> Pose:
        return fly(phase, 0, 0.1)

    def walk(phase: float) -> Pose:
        return fly(phase, 0, -0.35)

    def attack(phase: float) -> Pose:
        at = partial(keys, phase)
        return fly(
            phase + 0.5,
            at(0, -0.15, 0.1, 0.4, 0.3, 0.08),
            at(0.2, 0.5, -0.5, -0.4, 0.4, 0.2),
            at(1, 1.2, 1, 0.65, 0.75, 0.95),
        )

    def death(phase: float) -> Pose:
        at = partial(keys, phase)
        body = placement(
            (0, 0, at(1.05, 1, 0.65, 0.16, 0.22, 0.15)),
            heading=phase * 1.2,
            pitch=at(0.4, 0.8, 1.1, 1.1, 1.1),
        )
        return {"body": body} | _both("wing", at(0, -0.6, -0.9, 0, -0.2, 0), at(0, -0.9))

    made = _clips(rig, idle, walk, attack, death)
    return made | {"idle": made["idle"]._replace(duration=0.5), "walk": made["walk"]._replace(duration=0.4)}

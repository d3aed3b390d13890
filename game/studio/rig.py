"""One skeleton and one set of moves for everything that walks on two legs."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from isoecs.arrays import Array
from isoecs.meshes import Clip, Figure, Model, placement

Pose = dict[str, Array]
Move = Callable[[float], Pose]

HEAD, SHOULDER, HAND, HIP = (0.03, 0, 1.1), (0, 0.2, 0.78), (0.1, 0.31, 0.46), (0, 0.11, 0.42)
_TIMING = {"idle": (1.4, 6), "walk": (0.56, 8), "attack": (0.48, 6), "cast": (0.6, 6), "death": (0.7, 6)}


def keys(phase: float, *values: float) -> float:
    """Values spread evenly over a clip, and joined by straight lines."""
    return float(np.interp(phase, np.linspace(0, 1, len(values)), values))


def wave(phase: float, lag: float = 0) -> float:
    return math.sin((phase - lag) * math.tau)


def clips(figure: Figure, moves: dict[str, Move], only: str | None = None) -> dict[str, Clip]:
    """Clips of a whole figure, or of `only` one part."""

    def model(move: Move, phase: float) -> Model:
        return figure.parts(**move(phase))[only] if only else figure.pose(**move(phase))

    return {
        name: Clip(partial(model, move), _TIMING[name][0], name in ("idle", "walk"), _TIMING[name][1])
        for name, move in moves.items()
    }


def biped(
    head: Model | None = None,
    torso: Model | None = None,
    arm: Model | None = None,
    leg: Model | None = None,
    *,
    left_leg: Model | None = None,
    weapon: Model | None = None,
    shield: Model | None = None,
) -> Figure:
    """Head, weapon and shield are modelled round the origin; the torso and the right limbs in place."""
    left = np.array([1, -1, 1])
    figure = Figure()
    figure.add("root")
    figure.add("torso", torso, joint=(0, 0, HIP[2]), parent="root")
    figure.add("head", head and head.moved(*HEAD), joint=(0, 0, 0.88), parent="torso")
    figure.add("right_arm", arm, joint=SHOULDER, parent="torso")
    figure.add("left_arm", arm and arm.mirrored(), joint=SHOULDER * left, parent="torso")
    figure.add(
        "weapon", weapon and weapon.turned(pitch=-0.7, roll=0.42).moved(*HAND), joint=HAND, parent="right_arm"
    )
    figure.add("shield", shield and shield.turned(-0.9).moved(0.15, -0.38, 0.55), parent="left_arm")
    figure.add("right_leg", leg, joint=HIP, parent="root")
    figure.add("left_leg", (left_leg or leg).mirrored() if leg else None, joint=HIP * left, parent="root")
    return figure


def idle(phase: float) -> Pose:
    return {
        "torso": placement((0, 0, 0.014 * wave(phase)), pitch=-0.04),
        "head": placement(pitch=0.16 + 0.04 * wave(phase, 0.15), roll=0.04 * wave(phase, 0.3)),
        "right_arm": placement(pitch=0.15 + 0.06 * wave(phase, 0.2)),
        "left_arm": placement(pitch=0.06 * wave(phase, 0.2)),
    }


def walk(phase: float) -> Pose:
    swing, lift = wave(phase), wave(phase, -0.25)
    return {
        "root": placement((0, 0, 0.05 * swing**2)),
        "torso": placement(pitch=-0.17, heading=0.16 * swing, roll=0.04 * lift),
        "head": placement(pitch=0.26, heading=-0.12 * swing),
        "right_leg": placement((0, 0, 0.08 * max(lift, 0)), pitch=0.85 * swing),
        "left_leg": placement((0, 0, 0.08 * max(-lift, 0)), pitch=-0.85 * swing),
        "right_arm": placement(pitch=0.35 - 0.55 * swing),
        "left_arm": placement(pitch=0.15 + 0.7 * swing),
    }


def attack(phase: float) -> Pose:
    """The blow lands on the fourth frame of six."""
    at = partial(keys, phase)
    return {
        "root": placement((at(0, -0.05, 0.05, 0.18, 0.15, 0.04), 0, at(0, 0.02, 0.07, 0, 0, 0))),
        "torso": placement(
            pitch=at(0.05, 0.22, 0, -0.4, -0.32, -0.1), heading=at(0.25, 0.55, 0.1, -0.5, -0.55, -0.1)
        ),
        "head": placement(pitch=at(0.1, 0, 0.1, 0.35, 0.3, 0.2), heading=at(-0.2, -0.4, 0, 0.4, 0.4, 0.1)),
        "right_arm": placement(pitch=at(1.5, 2.8, 2.5, 1.3, 0.8, 0.4), heading=at(0, 0.2, 0.2, 0.2, 0, 0)),
        "weapon": placement(pitch=at(0, -0.3, -1.1, -1.8, -1.5, -0.4)),
        "left_arm": placement(pitch=at(0.3, 0.8, 0.3, -0.5, -0.4, 0)),
        "right_leg": placement(pitch=at(0, -0.2, 0.3, 0.5, 0.4, 0.1)),
        "left_leg": placement(pitch=at(0, 0.2, -0.3, -0.6, -0.5, -0.1)),
    }


def cast(phase: float) -> Pose:
    at = partial(keys, phase)
    raised, spread = at(0.9, 2.1, 2.5, 1.6, 1.4, 0.5), at(0.2, 0.6, 0.7, 0, 0, 0)
    return {
        "root": placement((0, 0, at(0, 0.06, 0.14, 0.02, 0, 0))),
        "torso": placement(pitch=at(0, 0.18, 0.25, -0.28, -0.2, -0.05)),
        "head": placement(pitch=at(0.15, 0.25, 0.3, 0.3, 0.25, 0.16)),
        "right_arm": placement(pitch=raised, heading=spread),
        "left_arm": placement(pitch=raised, heading=-spread),
        "weapon": placement(pitch=-0.75 * raised),
    }


def death(phase: float) -> Pose:
    at = partial(keys, phase)
    flung = at(0.3, 0.8, 1.1, 1.3, 1.1, 1.15)
    return {
        "root": placement(
            (at(0, 0.05, 0.2, 0.45, 0.5, 0.5), 0, at(0, 0.14, 0.24, 0.17, 0.22, 0.17)),
            pitch=at(0.12, 0.45, 0.95, 1.52, 1.42, 1.52),
        ),
        "head": placement(pitch=at(0.4, 0.3, -0.2, -0.1, -0.3, -0.15), heading=at(0, 0, 0, 0.2, 0.4, 0.5)),
        "right_arm": placement(roll=-flung),
        "left_arm": placement(roll=flung),
        "weapon": placement(pitch=at(0, 0.6, 0.8)),
        "right_leg": placement(pitch=at(0, 0.4, 0.7, 0.5, 0.3, 0), roll=-0.3 * phase),
        "left_leg": placement(pitch=at(0, 0.1, 0.3, 0.7, 0.2, 0), roll=0.3 * phase),
    }


FIGHTER: dict[str, Move] = {"idle": idle, "walk": walk, "attack": attack, "death": death}
CASTER: dict[str, Move] = FIGHTER | {"cast": cast}

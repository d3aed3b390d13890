"""Weapons and armour. A weapon's grip is at the origin, and it points up."""

import numpy as np

from isoecs.meshes import Model, shapes

from .clay import around, ball, blade, hoop, join, limb, mix, polar, shaded
from .palette import BARK, BONE, FLINT, GOLD, MAGIC, NAVY, RED, SHELL, STEEL, STRAW, WOOD, Ramp


def _binding(z: float, radius: float) -> Model:
    return join(*(hoop((0, 0, z + up), radius, 0.018, STRAW) for up in (-0.03, 0, 0.03)))


def club() -> Model:
    studs = [
        limb([(0, 0, z), polar(angle + z * 9, 0.16, z + 0.02)], (0.05, 0.012), BONE)
        for z in (0.42, 0.55)
        for angle in around(4)
    ]
    return join(
        limb([(0, 0, -0.1), (0.02, 0, 0.25), (0, 0, 0.54)], (0.035, 0.04, 0.085, 0.11), WOOD),
        _binding(0.13, 0.04),
        *studs,
    )


def spear() -> Model:
    point = shaded(
        shapes.lathe([(0, 0.72), (0.1, 0.84), (0, 1.14)], sides=4).scaled((1, 0.6, 1)).flat(),
        (FLINT[1], STEEL[0]),
    )
    feather = limb([(0, 0, 0.7), (-0.1, 0, 0.63), (-0.13, 0, 0.5)], (0.012, 0.04, 0.01), RED)
    return join(limb([(0, 0, -0.35), (0, 0, 0.78)], 0.028, WOOD), point, _binding(0.73, 0.03), feather)


def cutlass() -> Model:
    edge = limb(
        [(0, 0, 0.1), (0.025, 0, 0.42), (-0.1, 0, 0.78)], (0.045, 0.055, 0.08, 0.01), STEEL, 10
    ).scaled((1, 0.4, 1))
    guard = limb([(0, 0, 0.09), (0.13, 0, 0.02), (0, 0, -0.11)], 0.022, GOLD) + ball(
        (0, 0, 0.09), (0.11, 0.07, 0.028), GOLD
    )
    return join(edge, guard, limb([(0, 0, -0.1), (0, 0, 0.08)], 0.03, BARK))


def staff(light: Ramp = MAGIC) -> Model:
    prongs = [
        limb([(0, 0, 0.68), polar(angle, 0.12, 0.82), polar(angle, 0.07, 1)], (0.03, 0.012), BONE)
        for angle in around(3)
    ]
    shaft = limb([(0, 0, -0.35), (0.03, 0, 0), (-0.03, 0, 0.4), (0, 0, 0.7)], 0.032, BARK)
    feather = blade([(0, 0, 0.66), (0.05, 0.12, 0.6), (0.05, 0.16, 0.4)], 0.045, RED)
    return join(shaft, *prongs, feather, _binding(0.64, 0.035), ball((0, 0, 0.87), 0.09, light).glowing())


def scallop(color: Ramp = SHELL) -> Model:
    """A ribbed shell that faces +x, about a cell across."""
    out, fan = np.mgrid[0.02:1:8j, -1.15:1.15:43j]
    rib = np.cos(fan * 19)
    reach = out * (0.9 + 0.03 * rib - 0.2 * fan**2)
    grid = np.dstack(
        [
            np.sin(out * 2.7) * np.cos(fan) * 0.2 + 0.02 * rib * out,
            reach * np.sin(fan) * 0.9,
            reach * np.cos(fan) - 0.42,
        ]
    )
    return shapes.patch(grid, mix(color, 0.2 + out * 0.5 + rib * 0.3).reshape(-1, 3)) + ball(
        (0.02, 0, -0.38), (0.06, 0.2, 0.08), color
    )


def shield() -> Model:
    """A giant clam, with a pearl for a boss."""
    rim = scallop(GOLD).scaled(1.1).moved(-0.03)
    return join(scallop((NAVY[1], MAGIC[0])), rim, ball((0.2, 0, 0), 0.11, BONE)).scaled(0.58)


def helmet() -> Model:
    """A spiny conch that tapers up and back, with its rim round the origin."""
    turns = np.linspace(0, 1, 60)
    profile = np.column_stack(
        [0.29 * (1 - turns**1.3) * (0.93 + 0.07 * np.cos(turns * 26)), turns * 0.46 - 0.06]
    )
    cone = shapes.lathe(profile, sides=30)
    x, y, z = cone.points.T
    cone = cone.painted(mix(((190, 104, 56), BONE[1]), 0.7 + np.sin(np.arctan2(y, x) * 7 + z * 14)))
    spines = [
        limb([polar(a, 0.22, 0.06), polar(a, 0.35, 0.14), polar(a, 0.39, 0.28)], (0.06, 0.01), BONE)
        for a in around(5)
    ]
    shell = join(cone.warped(lambda p: p - np.outer(p[:, 2] ** 2, (1.1, 0, 0))), *spines)
    return (shell + hoop((0, 0, -0.05), 0.28, 0.036, SHELL[0])).turned(pitch=0.2)

"""Hand-made looking shapes, and ways to colour them, from which all the models are put together."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.meshes import Material, Model, shapes, unit

from .brush import ease
from .palette import FIRE, INK, MOSS, WHITE, Color, Ramp

Point = Sequence[float] | Array
Line = Sequence[Any] | Array
"""A few points, each a tuple or an array."""
_WAVES = np.random.default_rng(1).normal(size=(3, 9))


def join(*parts: Model) -> Model:
    return Model.join(parts)


def pair(right: Model) -> Model:
    return right + right.mirrored()


def around(count: int) -> Array:
    return np.arange(count) * math.tau / count


def polar(angle: float, radius: float, z: float = 0) -> Array:
    return np.array([radius * math.cos(angle), radius * math.sin(angle), z])


def mottle(points: Array, scale: float = 5) -> Array:
    """Smooth noise through space, mostly within -1..1."""
    return np.asarray(np.sin(points @ _WAVES * scale + np.arange(9) ** 2).sum(axis=-1) / 4)


def mix(ramp: Ramp | tuple[Array, Color], share: ArrayLike) -> Array:
    return np.asarray(ramp[0] + np.subtract(ramp[1], ramp[0]) * np.clip(share, 0, 1)[..., None])


def shaded(model: Model, color: Ramp | Color, tone: float = 0) -> Model:
    """Paint a ramp from bottom to top, with blotches. A single colour is laid on flat."""
    if np.ndim(color) == 1:
        return model.painted(color)
    height = np.interp(model.points[:, 2], model.bounds[:, 2], (0.25, 0.85))
    return model.painted(mix(color, height + tone + 0.22 * mottle(model.points, 7)))  # type: ignore[arg-type]


def mossy(model: Model, amount: float = 0.5, color: Ramp = MOSS) -> Model:
    """Grow moss in patches on what faces up."""
    growth = (
        model.normals[:, 2] + 0.6 * mottle(model.points, 3.5) + 0.2 * mottle(model.points, 17) - 1.5 + amount
    ) * 7
    moss = mix(color, 0.6 + 0.5 * mottle(model.points, 11))
    return model.painted(model.colors[:, :3] + (moss - model.colors[:, :3]) * growth.clip(0, 1)[:, None])


def grounded(model: Model) -> Model:
    """Flatten whatever is below the ground."""
    return model.warped(lambda points: np.maximum(points, (-99, -99, 0)))


def sunny(model: Model) -> Model:
    """Shade thin leaves as if they faced the sky, as the grass round them does."""
    up = unit(model.normals * 0.2 + (0.3, 0.3, 1))
    front = replace(model, normals=up, materials=(Material(two_sided=False),) * len(model.materials))
    return front + replace(front, triangles=front.triangles[:, ::-1])


def ball(at: Point, radius: float | Point, color: Ramp | Color, sides: int = 14) -> Model:
    return shaded(shapes.sphere(radius, sides=sides), color).moved(*at)


def curve(points: Line, count: int) -> Array:
    """A smooth line through a few points."""
    knots = np.asarray(points, float)
    fit = np.polynomial.polynomial.polyfit(np.linspace(0, 1, len(knots)), knots, len(knots) - 1)
    return np.asarray(np.polynomial.polynomial.polyval(np.linspace(0, 1, count), fit).T)


def limb(points: Line, radii: float | Point, color: Ramp | Color, count: int = 8) -> Model:
    """A smooth tube through a few points, with radii spread evenly along it."""
    sizes = np.atleast_1d(radii)
    along = np.interp(np.linspace(0, len(sizes) - 1, count), range(len(sizes)), sizes)
    return shaded(shapes.tube(curve(points, count), along, sides=8), color)


def hoop(at: Point, radius: float, thickness: float, color: Ramp | Color) -> Model:
    path = [polar(angle, radius) for angle in np.linspace(0, math.tau, 17)]
    return shaded(shapes.tube(path, thickness, sides=6), color).moved(*at)


def turned(profile: Line, color: Ramp | Color, count: int = 12, sides: int = 20) -> Model:
    """A lathed shape, smoothed through a few (radius, z) pairs."""
    return shaded(shapes.lathe(curve(profile, count), sides=sides), color)


def block(at: Point, size: Point, color: Ramp | Color, tone: float = 0, wear: float = 0.012) -> Model:
    """A box with worn edges, centred on `at`."""
    cube = shapes.sphere(1, sides=20).warped(lambda p: np.sign(p) * np.abs(p.round(6)) ** 0.22 * size / 2)
    worn = cube.moved(*at).warped(lambda p: p + wear * mottle(p[:, None] + np.eye(3), 6))
    return shaded(worn, color, tone)


def rock(
    dice: Generator, at: Point, radii: float | Point, color: Ramp, sides: int = 36, *, sheer: bool = False
) -> Model:
    """A ball with faces chipped off it. A `sheer` one has steep sides and a flat top."""
    tiers = ((0, 7),) if sheer else ((-0.7, 4), (0.1, 6), (0.9, 4))
    slopes = [polar(angle, 1, up) for up, count in tiers for angle in around(count) + dice.random() * 6]
    faces = np.array([*slopes, (0, 0, 2), (0, 0, -2)])
    faces = unit(faces + dice.normal(0, 0.09 if sheer else 0.2, faces.shape)) / dice.uniform(
        0.72, 0.92, (len(faces), 1)
    )
    sphere = shapes.sphere(1, sides=sides)
    depths = np.maximum(sphere.points @ faces.T, 0).astype(float)
    depth = (depths**50).sum(axis=1, keepdims=True) ** (1 / 50)
    stone = grounded(sphere.warped(lambda points: points / depth * radii + at))
    edge = ease(depth[:, 0] / depths.max(axis=1), 1.0005, 1.008)
    tone = dice.uniform(0.35, 0.65, len(faces))[depths.argmax(axis=1)] + 0.22 * (sphere.points[:, 2] + edge)
    return stone.painted(mix(color, tone + 0.12 * mottle(stone.points, 9)))


def blade(points: Line, width: float, color: Ramp, teeth: int = 0, fold: float = 0.35) -> Model:
    """A leaf along a rib, lighter toward its tip. `teeth` cuts it into leaflets."""
    count = teeth * 3 + 1 if teeth else 9
    rib, along = curve(points, count), np.linspace(0, 1, count)
    side = unit(np.cross(rib[-1] - rib[0] + 1e-4, (0, 0, 1)))
    half = width * np.sin(math.pi * (0.04 + 0.96 * along) ** 0.8).clip(0.01) ** 0.7
    if teeth:
        half *= np.resize([0.22, 1, 0.9], count)
    sweep = unit(np.gradient(rib, axis=0)) * (0.5 if teeth else 0) - (0, 0, fold)
    grid = np.stack([rib + half[:, None] * (sweep * abs(way) + side * way) for way in (1, 0, -1)], axis=1)
    return shapes.patch(grid, mix(color, along[:, None] * 0.65 + (0.1, 0.35, 0.1)).reshape(-1, 3))


def foliage(dice: Generator, at: Point, radius: float, color: Ramp, leaf: float = 0.15) -> Model:
    """A clump of leaves, laid like scales over a dark heart and shaded as one soft ball."""
    out = unit(dice.normal(size=(int(9 * (radius / leaf) ** 2), 3)) + np.array([0, 0, 0.35]))
    facing = unit(out + dice.normal(0, 0.25, out.shape) + (0, 0, 0.5))
    side = unit(np.cross(facing, dice.normal((0, 0, 1), 0.35, out.shape)))
    tip = np.cross(facing, side)
    outline = np.array([(-1, 0), (-0.3, 0.55), (0.4, 0.45), (1.2, 0), (0.4, -0.45), (-0.3, -0.55)]) * leaf
    centres = out * (radius, radius, radius * 0.72) * dice.uniform(0.88, 1.06, (len(out), 1)) + at
    points = centres[:, None] + outline[:, :1] * tip[:, None] + outline[:, 1:] * side[:, None]
    fan = np.arange(len(out))[:, None, None] * 6 + [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)]
    tone = (0.4 + 0.45 * out[:, 2] + dice.normal(0, 0.1, len(out)))[:, None] + outline[:, 0] / leaf * 0.12
    colors, normals = mix(color, tone).reshape(-1, 3), (out + facing).repeat(6, axis=0)
    leaves = Model.of(points.reshape(-1, 3), fan.reshape(-1, 3), colors, normals=normals)
    return leaves + ball(at, np.multiply(radius, (0.86, 0.86, 0.62)), color[0])


def flames(phase: float, size: float, color: Ramp = FIRE) -> Model:
    """Tongues of fire that stand on the origin, and loop as the phase goes from 0 to 1."""
    tongues = []
    for index, angle in enumerate([0, *around(5)]):
        beat = math.tau * (phase + index * 0.37)
        foot, tall = polar(angle, 0.2 * bool(index)), (0.62 if index else 1) + 0.17 * math.sin(beat)
        path = [foot * (1 - up / 3) + polar(beat - up * 3, 0.09 * up, 0.1 + tall * up) for up in (0, 0.5, 1)]
        tongue = limb(path, (0.15, 0.17, 0.08, 0.008), WHITE)
        tongues.append(
            tongue.painted(mix(color, 1.15 - tongue.points[:, 2] / tall * 1.15 - 0.1 * bool(index)))
        )
    return join(*tongues).scaled(size).glowing()


def eyes(at: Point, radius: float, color: Color = WHITE) -> Model:
    """Two eyes that look ahead, of which `at` is the right."""
    pupil = ball(np.add(at, (radius * 0.62, radius * 0.12, radius * 0.15)), radius * 0.56, INK, 8)
    return pair(ball(at, radius, color, 10).glowing(0.35) + pupil)


def striped(model: Model, color: Color, where: Callable[[Array], Array]) -> Model:
    """Paint over the vertices for which `where(points)` holds."""
    return model.painted(np.where(where(model.points)[:, None], color, model.colors[:, :3]))

"""Seamless ground textures, as the camera sees them, and the tiles that are cut from them.

A texture's alpha is its relief: where two meet, the higher parts of the upper one show first.
"""

import json
import math

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array

from .brush import cloud, dabs, ease, over, with_alpha
from .clay import mix
from .palette import (
    CAVE,
    CLIFF,
    CLOTH,
    EARTH,
    GOLD,
    GRASS,
    JUNGLE,
    MOSS,
    RUIN,
    SAND,
    SEA,
    SHELL,
    STRAW,
    Color,
    Ramp,
)
from .recipes import ART, picture, recipe, write_picture

SHAPE = (256, 512)
_TUFT = [
    [0, 0, 0.5, 0, 0, 0],
    [0.5, 0, 0.9, 0, 0, 0.6],
    [0.7, 0.3, 1, 0, 0.8, 0.3],
    [0.2, 0.8, 0.9, 0.5, 0.8, 0],
]
_PEBBLE = [[0.3, 0.9, 0.9, 0.3], [0.7, 1, 1, 0.7]]
_LEAF = [[0, 0, 0.4, 0.9, 1, 0.6], [0.2, 0.9, 1, 1, 0.7, 0], [0.7, 0.9, 0.6, 0.2, 0, 0]]
_STEPS = np.array([2, 2, 4, 12])  # coarser levels make smaller files

texture = recipe(lambda name, pixels: write_picture(name, (pixels / _STEPS).round() * _STEPS), "ground")


def _strewn(dice: Generator, color: Array, count: int, mark: list[list[float]], paint: object) -> Array:
    """Scatter small things, each with a shadow below it."""
    cover = dabs(dice, SHAPE, count, mark)
    return over(color * (1 - 0.2 * np.roll(cover, 2, axis=0))[..., None], np.asarray(paint), cover)


def _turf(dice: Generator, ramp: Ramp, blotches: float) -> tuple[Array, Array]:
    clumps = cloud(dice, SHAPE, 16, 2)
    tone = 0.5 + blotches * cloud(dice, SHAPE, 70, 2) + 0.06 * clumps + 0.05 * cloud(dice, SHAPE, 3, 0.6)
    color = _strewn(dice, mix(ramp, tone), 1500, _TUFT, mix(ramp, tone + 0.2) * 1.03)
    return color, 0.45 + 0.15 * clumps + 0.3 * dabs(dice, SHAPE, 3000, _TUFT)


def _flagstones(dice: Generator, ramp: Ramp, count: int, jitter: float) -> tuple[Array, Array, Array]:
    """Stones, `count` to 8 cells: their colour, the distance from a joint, and a random share for each."""
    down, across = np.indices(SHAPE) + 0.7 * np.array([cloud(dice, SHAPE, 18) for _ in "yx"])
    at = np.stack([down / 256 + across / 512, down / 256 - across / 512], axis=-1) * count
    seeds, shares = 0.5 + dice.uniform(-jitter, jitter, (count, count, 2)), dice.random((count, count))
    cells = at.astype(int)[..., None, :] - (at < 0)[..., None, :] + np.array(list(np.ndindex(3, 3))) - 1
    which = cells[..., 0] % count, cells[..., 1] % count
    distances = np.linalg.norm(cells + seeds[which] - at[..., None, :], axis=-1)
    share = np.take_along_axis(shares[which], distances.argmin(axis=-1)[..., None], -1)[..., 0]
    joint = np.diff(np.sort(distances)[..., :2])[..., 0]
    face = ease(joint, 0.02, 0.2)
    tone = 0.3 + 0.4 * share + 0.07 * cloud(dice, SHAPE, 9, 2) + 0.5 * (face - np.roll(face, 1, axis=0))
    return mix(ramp, tone), joint, share


@texture
def sand(dice: Generator) -> Array:
    ripples = np.sin(np.arange(256)[:, None] * math.tau / 8 + 3.5 * cloud(dice, SHAPE, 90, 2))
    tone = 0.62 + 0.09 * cloud(dice, SHAPE, 80, 2) + 0.05 * cloud(dice, SHAPE, 1.5)
    color = mix(SAND, tone + 0.13 * ripples * ease(cloud(dice, SHAPE, 110, 2), -0.8, 1))
    color = _strewn(dice, _strewn(dice, color, 36, _PEBBLE, CLOTH[1]), 14, _PEBBLE, SHELL[0])
    return with_alpha(color, 0.5 + 0.13 * cloud(dice, SHAPE, 50, 2) + 0.03 * cloud(dice, SHAPE, 8, 2))


@texture
def meadow(dice: Generator) -> Array:
    color, relief = _turf(dice, GRASS, 0.1)
    for petals in (CLOTH[1], GOLD[1]):
        color = _strewn(dice, color, 34, [[0.3, 1, 0.3], [0.8, 1, 0.8]], petals)
    return with_alpha(color, relief)


@texture
def jungle(dice: Generator) -> Array:
    color, relief = _turf(dice, JUNGLE, 0.14)
    color = _strewn(dice, color, 260, _LEAF, MOSS[0])
    return with_alpha(_strewn(dice, color, 70, [row[::-1] for row in _LEAF], STRAW[0]), relief)


@texture
def trail(dice: Generator) -> Array:
    color = mix(EARTH, 0.65 + 0.13 * cloud(dice, SHAPE, 24, 2) + 0.06 * cloud(dice, SHAPE, 2))
    relief = 0.5 + 0.14 * cloud(dice, SHAPE, 20, 2) - 0.3 * dabs(dice, SHAPE, 2500, _TUFT)
    return with_alpha(_strewn(dice, color, 320, _PEBBLE, RUIN[1]), relief)


@texture
def paving(dice: Generator) -> Array:
    color, joint, share = _flagstones(dice, RUIN, 11, 0.17)
    color = over(color * 0.94, mix(MOSS, share), 0.6 * ease(cloud(dice, SHAPE, 34, 2) - joint * 3, 0, 1.2))
    color = over(color, (104, 112, 74), 0.8 * ease(joint, 0.1, 0.02))
    return with_alpha(color, (0.15 + 0.85 * share) * ease(joint, 0, 0.12))


def _write_frames(name: str, frames: list[Array]) -> None:
    write_picture(name, np.vstack(frames))
    height, width = frames[0].shape[:2]
    cuts = [{"frame": {"x": 0, "y": height * at, "w": width, "h": height}} for at in range(len(frames))]
    (ART / f"{name}.json").write_text(json.dumps({"frames": cuts}) + "\n")


@recipe(_write_frames, "ground")
def sea(dice: Generator) -> list[Array]:
    """Frames that repeat every 384 x 192 pixels, with eight more each way to overlap the next."""
    swell, ripple = (np.array([cloud(dice, (192, 384), size, 2.8) for _ in "ab"]) for size in (80, 36))
    frames = []
    for phase in np.arange(16) * math.tau / 16:
        slow, quick = (math.cos(phase) * one + math.sin(phase) * other for one, other in (swell, ripple))
        color = mix(SEA, 0.5 + 0.1 * slow + 0.1 * quick)
        color = over(
            color, (110, 206, 214), 0.16 * ease(np.abs(quick + 0.4 * slow), 0.45, 0) * ease(slow, -1.2, 1)
        )
        color = over(color, (226, 250, 248), 0.7 * ease(quick - np.roll(quick, 2, axis=0) + slow / 4, 1.5, 2))
        frames.append(np.pad(color // 3 * 3, ((0, 8), (0, 8), (0, 0)), "wrap"))
    return frames


@picture("ground")
def lace(dice: Generator) -> Array:
    """Where foam lasts longest."""
    return np.asarray(ease(np.abs(cloud(dice, (128, 256), 17, 2)), 1.1, 0) * 255)


def diamond(color: Array) -> Array:
    y, x = np.mgrid[:32, :64] + 0.5
    return with_alpha(color[:32, :64], np.abs(x - 32) / 32 + np.abs(y - 16) / 16 <= 1.02)


def _write_cells(name: str, colors: dict[str, Color]) -> None:
    for biome, color in colors.items():
        write_picture(f"ground/{biome}_cell", diamond(np.full((32, 64, 3), color)))


@recipe(_write_cells, "ground")
def cells(dice: Generator) -> dict[str, Color]:
    """A plain tile for each biome, which gives it its colour on the minimap."""
    light = {"sea": SEA, "beach": SAND, "meadow": GRASS, "trail": EARTH}
    dark = {"jungle": JUNGLE, "ruins": RUIN, "cliffs": CLIFF}
    return {name: ramp[1] for name, ramp in light.items()} | {name: ramp[0] for name, ramp in dark.items()}


@picture("ground", variants=6)
def highland(dice: Generator) -> Array:
    return diamond(_turf(dice, MOSS, 0)[0])


@picture("ground")
def cliff_side(dice: Generator) -> Array:
    return mix(CLIFF, 0.3 + 0.2 * cloud(dice, (64, 64), 22, 4) + 0.1 * cloud(dice, (64, 64), 5, 0.4))


@picture("cave")
def cave_floor(dice: Generator) -> Array:
    """A tileset of 8 x 8 diamonds. With tile (x % 8, y % 8) on each cell, the floor has no seams."""
    color, joint, _ = _flagstones(dice, CAVE, 7, 0.42)
    color = over(color, (58, 52, 76), 0.6 * ease(joint, 0.08, 0) * ease(cloud(dice, SHAPE, 60, 2), -1.2, 0.6))
    color = over(color, (70, 122, 120), 0.45 * ease(cloud(dice, SHAPE, 44, 2), 0.7, 1.8))
    color = _strewn(dice, color, 220, _PEBBLE, CAVE[1])
    tiles = [
        [diamond(np.roll(color, (-16 * (x + y), 32 * (y - x)), (0, 1))) for x in range(8)] for y in range(8)
    ]
    return np.vstack([np.hstack(row) for row in tiles])

"""An island from a seed, as plain arrays. It knows nothing of the app."""

import enum
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.random import Generator

from isoecs.arrays import Array

SIDE = 108
TIER = 1.5
"""The height of one step of the cliffs."""
RUIN_REACH = 8
"""The cells from the altar to the ruins' walls."""

Place = tuple[float, float]

# Places are complex numbers, x + iy, while the island is made. _FRONT points at the camera.
_CELLS = np.add.outer(np.arange(SIDE) * 1j, np.arange(SIDE)) + 0.5 + 0.5j
_MIDDLE = SIDE / 2 * (1 + 1j)
_FRONT = (1 + 1j) / math.sqrt(2)


class Biome(enum.IntEnum):
    SEA = 0
    BEACH = 1
    MEADOW = 2
    JUNGLE = 3
    TRAIL = 4
    RUINS = 5
    CLIFFS = 6


class Prop(NamedTuple):
    kind: str
    """The name of its art, less any variant's number."""
    x: float
    y: float
    z: float = 0


# By biome, the share of cells that hold each kind. Obstacles block their cell; undergrowth does not.
OBSTACLES = {
    Biome.BEACH: {"palm": 0.035, "boulder": 0.006, "driftwood": 0.012, "flint_rock": 0.004},
    Biome.MEADOW: {
        "palm": 0.012,
        "tree": 0.003,
        "flame_tree": 0.003,
        "bush": 0.014,
        "berry_bush": 0.012,
        "boulder": 0.008,
        "flint_rock": 0.005,
        "stump": 0.003,
    },
    Biome.JUNGLE: {
        "tree": 0.03,
        "fig_tree": 0.034,
        "flame_tree": 0.003,
        "palm": 0.012,
        "banana": 0.05,
        "bush": 0.05,
        "berry_bush": 0.012,
        "boulder": 0.008,
    },
    Biome.CLIFFS: {"palm": 0.02, "fig_tree": 0.008, "banana": 0.04, "bush": 0.08, "boulder": 0.04},
}
UNDERGROWTH = {
    Biome.BEACH: {"starfish": 0.012, "pebbles": 0.015},
    Biome.MEADOW: {
        "tuft": 0.1,
        "flax": 0.016,
        "white_flowers": 0.025,
        "gold_flowers": 0.025,
        "red_flowers": 0.01,
    },
    Biome.JUNGLE: {"fern": 0.16, "tuft": 0.04, "red_flowers": 0.025},
    Biome.RUINS: {"tuft": 0.06, "pebbles": 0.04, "fern": 0.02},
    Biome.CLIFFS: {"fern": 0.12, "tuft": 0.15, "white_flowers": 0.04},
}


@dataclass
class Island:
    """Arrays are indexed [y, x]."""

    shore: Array
    """About how many cells inland each is; negative at sea."""
    cover: dict[Biome, Array]
    """How much each biome lies over those before it, 0..1. It takes a cell at one half."""
    lushness: Array
    """About -1..1: where the grass is dry, and where it is rich."""
    biome: Array
    height: Array
    solid: Array
    """Sea, cliffs and obstacles."""
    start: Place
    camp: Place
    ruins: Place
    cave: Place
    """The open ground before the cave's mouth."""
    props: list[Prop] = field(default_factory=list)

    def put(self, kind: str, at: complex, *, solid: bool = True) -> None:
        cell = int(at.imag), int(at.real)
        self.props.append(Prop(kind, at.real, at.imag, float(self.height[cell])))
        self.solid[cell] |= solid


def generate(seed: int) -> Island:
    """The beach faces the camera and the cliffs are at the back. Clear trails join the landmarks."""
    dice = np.random.default_rng(seed)
    hand = dice.choice([-1, 1])
    ruins = _centred(_MIDDLE + 23 * _FRONT * np.exp(1j * hand * dice.uniform(1.45, 1.7)))
    peak = _centred(_MIDDLE - 23 * _FRONT * np.exp(1j * hand * dice.uniform(0.3, 0.6)))
    mouth, cave = peak + 7 + 7j, peak + 9 + 9j

    shore = 39 - abs(_CELLS - _MIDDLE) + 4 * _noise(dice, 14) + 1.1 * _noise(dice, 6)
    shore = np.maximum(shore, 17 + _noise(dice, 7) - np.minimum(abs(_CELLS - ruins), abs(_CELLS - peak)))
    shore = np.minimum(shore, SIDE / 2 - 7 - abs(_CELLS - _MIDDLE))
    ray = (_MIDDLE + np.arange(SIDE / 2) * _FRONT).astype(complex)
    start = _centred(ray[np.argmax(shore[ray.imag.astype(int), ray.real.astype(int)] < 5.5)])
    camp, fork, gate = (
        start + 1 - 2j,
        _MIDDLE + 6 * _FRONT,
        ruins + (RUIN_REACH + 3) * (1 if hand > 0 else 1j),
    )

    from_mouth = (_CELLS - mouth) / _FRONT
    upland = 10.5 - abs(_CELLS - peak) + 1.6 * _noise(dice, 6) * np.minimum(abs(from_mouth) / 6, 1)
    upland[(from_mouth.real > -1) & (abs(from_mouth.imag) < 2)] = -1
    trails = [
        _trail(dice, *ends) for ends in ((camp - 3 - 3j, fork), (fork, gate), (gate, ruins), (fork, cave))
    ]
    off_trail = np.min(trails, axis=0)
    from_ruins = np.maximum(abs((_CELLS - ruins).real), abs((_CELLS - ruins).imag))
    wildness = _noise(dice, 13) + 0.25 * _noise(dice, 4) + (abs(_CELLS - start) - 26).clip(max=6) / 9
    inland = (
        shore
        - 4.5
        - 0.9 * _noise(dice, 7)
        - 0.4 * _noise(dice, 2.5)
        - (7 - abs(_CELLS - start) / 2).clip(0, 4.5)
    )
    cover = {
        Biome.BEACH: 0.5 + shore,
        Biome.MEADOW: 0.5 + inland / 2.5,
        Biome.JUNGLE: 0.5 + np.minimum(wildness * 0.7, (inland - 2) / 4),
        Biome.TRAIL: np.minimum(1.1 - off_trail * 0.6 + 0.1 * _noise(dice, 2), 0.5 + inland / 3),
        Biome.RUINS: np.minimum((RUIN_REACH + 2.5 - from_ruins) / 4, 0.82)
        + 0.14 * _noise(dice, 3) * (from_ruins < RUIN_REACH + 2),
        Biome.CLIFFS: (upland > 0) * 1.0,
    }
    biome = np.zeros((SIDE, SIDE), np.int8)
    for each, share in cover.items():
        biome[share > 0.5] = each
    tiers = [upland > 0, _inner(_inner(_inner(upland > 0))) & (upland > 4)]
    island = Island(
        shore,
        {each: share.clip(0, 1) for each, share in cover.items()},
        0.8 * _noise(dice, 7) + 0.4 * _noise(dice, 2.5),
        biome,
        TIER * np.sum([_inner(tier) for tier in tiers], axis=0),
        (biome == Biome.SEA) | (biome == Biome.CLIFFS),
        start=(start.real, start.imag),
        camp=(camp.real, camp.imag),
        ruins=(ruins.real, ruins.imag),
        cave=(cave.real, cave.imag),
    )

    rims = np.any([tier & ~_inner(tier) for tier in tiers], axis=0)
    for at in _CELLS[rims].tolist():
        island.put("crag", at)
    island.put("cave_mouth", mouth - 0.4 - 0.4j)
    for offset in (1.7 - 0.4j, -0.4 + 1.7j):
        island.put("torch", mouth + offset, solid=False)
    _build_ruins(dice, island, ruins)
    wreck = _make_camp(island, camp)
    free = ~rims & (abs(_CELLS - camp) > 2.5) & (abs(_CELLS - wreck) > 3.5) & (abs(from_mouth) > 3)
    roomy = (
        (off_trail > 2)
        & (abs(from_mouth - 4) > 6)
        & (from_ruins > RUIN_REACH + 1)
        & (shore > 1.5)
        & (abs(_CELLS - start - 1 - 1j) > 4.5)
    )
    roomy &= abs(_CELLS - ruins - 7 - 9j) > 7  # nothing tall hides the court
    _scatter(dice, island, OBSTACLES, free & roomy, solid=True)
    _scatter(dice, island, UNDERGROWTH, free & (~island.solid | (island.height > 0)), solid=False)
    return island


def _centred(at: complex) -> complex:
    return complex(math.floor(at.real) + 0.5, math.floor(at.imag) + 0.5)


def _noise(dice: Generator, size: float) -> Array:
    """Smooth hills about `size` cells across, mostly within -1..1."""
    coarse = dice.normal(0, 0.8, (round(SIDE / size),) * 2).astype(np.float32)
    return np.asarray(PIL.Image.fromarray(coarse).resize((SIDE, SIDE), PIL.Image.Resampling.BICUBIC))


def _inner(area: Array) -> Array:
    """The cells of an area whose four neighbours are in it too."""
    neighbours = [np.roll(area, step, axis) for step in (-1, 1) for axis in (0, 1)]
    return np.asarray(area & np.all(neighbours, axis=0))


def _trail(dice: Generator, start: complex, end: complex) -> Array:
    """Each cell's distance from a winding line between two places."""
    along = np.linspace(0, 1, 50)
    bend = dice.uniform(-0.1, 0.1) * np.sin(along * math.tau)
    return np.asarray(abs(_CELLS[..., None] - start - (end - start) * (along + 1j * bend)).min(axis=-1))


def _build_ruins(dice: Generator, island: Island, centre: complex) -> None:
    """A walled court with an arch at the front and a breach in each other side."""
    for across, along, axis in ((1j, 1, "x"), (-1j, 1, "x"), (1, 1j, "y"), (-1, 1j, "y")):
        is_near = across in (1, 1j)  # the near walls are the more fallen, so that the court shows
        for step in range(1 - RUIN_REACH, RUIN_REACH):
            standing = abs(step) / RUIN_REACH + dice.uniform(-0.25, 0.25) - 0.3 * is_near
            if abs(step) > 1:
                kind = "wall" if standing > 0.4 else "low_wall"
                island.put(f"{kind}_{axis}", centre + across * RUIN_REACH + along * step)
    for corner in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
        island.put("pillar", centre + corner * RUIN_REACH)
        for offset in (6 + 2j, 2 + 6j):
            at = complex(offset.real * corner.real, offset.imag * corner.imag)
            island.put("pillar" if dice.random() < 0.55 else "broken_pillar", centre + at)
    gate = centre + RUIN_REACH * 1j
    island.put("arch", gate, solid=False)
    island.solid[int(gate.imag), [int(gate.real) - 1, int(gate.real) + 1]] = True
    for offset in (3, -3, 3j, -3j):
        island.put("torch", centre + offset, solid=False)
    island.put("altar", centre)
    island.put("chest", centre - 6 - 6j)


def _make_camp(island: Island, camp: complex) -> complex:
    """Light the fire and beach the wreck, whose place is returned."""
    wreck = complex(_CELLS.flat[np.argmin(abs(_CELLS - camp - 8 + 2j) + 3 * abs(island.shore - 1.2))])
    island.put("campfire", camp)
    island.put("shipwreck", wreck)
    island.solid[abs(_CELLS - wreck) + abs((_CELLS - wreck).imag) * 0.5 < 2.2] = True
    litter = [
        ("barrel", wreck - 1 + 2j),
        ("barrel", wreck - 3 - 1j),
        ("barrel", camp + 2 - 2j),
        ("driftwood", camp - 1 - 2j),
    ]
    for kind, at in litter + [("palm", camp + offset) for offset in (-8 + 3j, -7 + 6j, -5j)]:
        if island.shore[int(at.imag), int(at.real)] > 0.5:
            island.put(kind, at)
    return wreck


def _scatter(
    dice: Generator, island: Island, shares: dict[Biome, dict[str, float]], free: Array, *, solid: bool
) -> None:
    """Put things on free cells, and take those. Obstacles keep a cell apart, to leave ways through."""
    obstacles = island.solid & (island.biome != Biome.CLIFFS)
    for biome, kinds in shares.items():
        for kind, share in kinds.items():
            chosen = free & (island.biome == biome) & (dice.random(free.shape) < share)
            for y, x in np.argwhere(chosen).tolist():
                if not (obstacles[y - 1 : y + 2, x - 1 : x + 2].any() if solid else obstacles[y, x]):
                    jitter = complex(*dice.uniform(-1, 1, 2)) * (0.15 if solid else 0.45)
                    island.put(kind, complex(_CELLS[y, x]) + jitter, solid=solid)
                    free[y, x], obstacles[y, x] = False, solid

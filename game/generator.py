"""Shaping an island from a seed: its shore, biomes, cliffs and trails."""

import math
from collections.abc import Mapping

import numpy as np
import PIL.Image
from numpy.random import Generator

from isoecs.arrays import Array

from .definitions import Habitat, Landmark
from .furnishing import RUIN_REACH, build_ruins, build_shrine, make_camp, populate
from .island import CELLS, SIDE, Biome, Island, inner, on_shore

TIER = 1.5
"""The height of one step of the cliffs."""

_MIDDLE = SIDE / 2 * (1 + 1j)
_FRONT = (1 + 1j) / math.sqrt(2)  # towards the camera


def generate(seed: int, habitats: Mapping[str, Habitat], landmarks: Mapping[str, Landmark]) -> Island:
    """The beach faces the camera and the cliffs are at the back. Clear trails join the landmarks."""
    dice = np.random.default_rng(seed)
    hand = dice.choice([-1, 1])
    ruins = _centred(_MIDDLE + 23 * _FRONT * np.exp(1j * hand * dice.uniform(1.45, 1.7)))
    peak = _centred(_MIDDLE - 23 * _FRONT * np.exp(1j * hand * dice.uniform(0.3, 0.6)))
    mouth, cave = peak + 7 + 7j, peak + 9 + 9j
    glades = [
        _centred(_MIDDLE + distance * _FRONT * np.exp(1j * hand * (turn + dice.uniform(-0.08, 0.08))))
        for distance, turn in ((28, -1.05), (29, -1.85), (27, 2.55))
    ]
    from_glades = np.min([abs(CELLS - glade) for glade in glades], axis=0)

    shore = 39 - abs(CELLS - _MIDDLE) + 4 * _noise(dice, 14) + 1.1 * _noise(dice, 6)
    shore = np.maximum(shore, 17 + _noise(dice, 7) - np.minimum(abs(CELLS - ruins), abs(CELLS - peak)))
    shore = np.maximum(shore, 11 - from_glades)
    shore = np.minimum(shore, SIDE / 2 - 7 - abs(CELLS - _MIDDLE))
    ray = (_MIDDLE + np.arange(SIDE / 2) * _FRONT).astype(complex)
    start = _centred(ray[np.argmax(shore[ray.imag.astype(int), ray.real.astype(int)] < 5.5)])
    camp = start + 1 - 2j
    fork = _MIDDLE + 6 * _FRONT
    gate = ruins + (RUIN_REACH + 3) * (1 if hand > 0 else 1j)

    from_mouth = (CELLS - mouth) / _FRONT
    upland = 10.5 - abs(CELLS - peak) + 1.6 * _noise(dice, 6) * np.minimum(abs(from_mouth) / 6, 1)
    upland[(from_mouth.real > -1) & (abs(from_mouth.imag) < 2)] = -1
    ways = [(camp - 3 - 3j, fork), (fork, gate), (gate, ruins), (fork, cave)]
    ways += [(fork, glades[0]), (glades[0], glades[1]), (_MIDDLE - 2 * _FRONT, glades[2])]
    trails = [_trail(dice, *ends) for ends in ways]
    off_trail = np.min(trails, axis=0)
    from_ruins = np.maximum(abs((CELLS - ruins).real), abs((CELLS - ruins).imag))
    wildness = _noise(dice, 13) + 0.25 * _noise(dice, 4) + (abs(CELLS - start) - 26).clip(max=6) / 9
    wildness -= (7 - from_glades).clip(0, 3)
    inland = (
        shore
        - 4.5
        - 0.9 * _noise(dice, 7)
        - 0.4 * _noise(dice, 2.5)
        - (7 - abs(CELLS - start) / 2).clip(0, 4.5)
    )
    paving = np.maximum(RUIN_REACH + 2.5 - from_ruins, 5.5 - from_glades) / 4
    cover = {
        Biome.BEACH: 0.5 + shore,
        Biome.MEADOW: 0.5 + inland / 2.5,
        Biome.JUNGLE: 0.5 + np.minimum(wildness * 0.7, (inland - 2) / 4),
        Biome.TRAIL: np.minimum(1.1 - off_trail * 0.6 + 0.1 * _noise(dice, 2), 0.5 + inland / 3),
        Biome.RUINS: paving.clip(max=0.82) + 0.14 * _noise(dice, 3) * (paving > 0.1),
        Biome.CLIFFS: (upland > 0) * 1.0,
    }
    biome = np.zeros((SIDE, SIDE), np.int8)
    for each, share in cover.items():
        biome[share > 0.5] = each
    tiers = [upland > 0, inner(inner(inner(upland > 0))) & (upland > 4)]
    places = {"camp": camp, "crossroads": fork, "ruins": ruins, "cave": cave}
    places |= {"dock": on_shore(shore, start - 3 + 6j, 1.3), "cove": on_shore(shore, start + 11 - 11j, 3)}
    places |= dict(zip(("first_glade", "second_glade", "third_glade"), glades, strict=True))
    island = Island(
        shore,
        {each: share.clip(0, 1) for each, share in cover.items()},
        0.8 * _noise(dice, 7) + 0.4 * _noise(dice, 2.5),
        biome,
        TIER * np.sum([inner(tier) for tier in tiers], axis=0),
        (biome == Biome.SEA) | (biome == Biome.CLIFFS),
        start=(start.real, start.imag),
        places={name: (at.real, at.imag) for name, at in places.items()},
    )

    rims = np.any([tier & ~inner(tier) for tier in tiers], axis=0)
    for at in CELLS[rims].tolist():
        island.put("crag", at)
    island.put("cave_mouth", mouth - 0.4 - 0.4j)
    for offset in (1.7 - 0.4j, -0.4 + 1.7j):
        island.put("torch", mouth + offset, solid=False)
    build_ruins(dice, island, ruins)
    for glade in glades:
        build_shrine(dice, island, glade)
    wreck = make_camp(island, camp)
    free = ~rims & (abs(CELLS - camp) > 2.5) & (abs(CELLS - wreck) > 3.5) & (abs(from_mouth) > 3)
    free &= (abs(CELLS - places["dock"]) > 2.5) & (from_glades > 2) & (abs(CELLS - ruins) > 2)
    roomy = (
        (off_trail > 2)
        & (abs(from_mouth - 4) > 6)
        & (from_ruins > RUIN_REACH + 1)
        & (shore > 1.5)
        & (abs(CELLS - start - 1 - 1j) > 4.5)
    )
    roomy &= abs(CELLS - ruins - 7 - 9j) > 7  # nothing tall hides the court
    roomy &= (
        np.minimum(abs(CELLS - camp - 2 - 2j), abs(CELLS - places["dock"] - 1 - 1j)) > 3.5
    )  # or fire, or raft
    roomy &= np.all([abs(CELLS - glade - 1 - 1j) > 6.5 for glade in glades], axis=0)
    populate(dice, island, habitats, landmarks, free, roomy)
    return island


def _centred(at: complex) -> complex:
    return complex(math.floor(at.real) + 0.5, math.floor(at.imag) + 0.5)


def _noise(dice: Generator, size: float) -> Array:
    """Smooth hills about `size` cells across, mostly within -1..1."""
    coarse = dice.normal(0, 0.8, (round(SIDE / size),) * 2).astype(np.float32)
    return np.asarray(PIL.Image.fromarray(coarse).resize((SIDE, SIDE), PIL.Image.Resampling.BICUBIC))


def _trail(dice: Generator, start: complex, end: complex) -> Array:
    """Each cell's distance from a winding line between two places."""
    along = np.linspace(0, 1, 36)
    bend = dice.uniform(-0.1, 0.1) * np.sin(along * math.tau)
    points, middles = start + (end - start) * (along + 1j * bend)[:, None], CELLS[0].real
    across, down = (middles - points.real) ** 2, (middles - points.imag) ** 2
    return np.asarray(np.sqrt((across[:, None] + down[..., None]).min(axis=0)))

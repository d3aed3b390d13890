"""Shaping an island from a seed: its shore, biomes, cliffs and trails."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.random import Generator

from isoecs.arrays import Array

from .definitions import Habitat, Landmark
from .furnishing import RUIN_REACH, build_cliffs, build_ruins, build_shrine, make_camp, populate
from .island import CELLS, SIDE, Biome, Island, inner, on_shore

TIER = 1.5
"""The height of one step of the cliffs."""

_MIDDLE = SIDE / 2 * (1 + 1j)
_FRONT = (1 + 1j) / math.sqrt(2)  # towards the camera
_FORK = _MIDDLE + 6 * _FRONT


class _Plan(NamedTuple):
    """Where things are to be. The beach faces the camera, and the cliffs are at the back."""

    shore: Array
    start: complex
    peak: complex
    ruins: complex
    gate: complex
    glades: list[complex]

    @property
    def camp(self) -> complex:
        return self.start + 1 - 2j

    @property
    def mouth(self) -> complex:
        return self.peak + 7 + 7j

    @property
    def places(self) -> dict[str, complex]:
        dock = on_shore(self.shore, self.start - 3 + 6j, 1.3)
        cove = on_shore(self.shore, self.start + 11 - 11j, 3)
        places = {"camp": self.camp, "crossroads": _FORK, "ruins": self.ruins, "cave": self.mouth + 2 + 2j}
        glades = dict(zip(("first_glade", "second_glade", "third_glade"), self.glades, strict=True))
        return places | {"dock": dock, "cove": cove} | glades

    @property
    def from_mouth(self) -> Array:
        """Real toward the camera, and imaginary to the side."""
        return np.asarray((CELLS - self.mouth) / _FRONT)

    @property
    def from_ruins(self) -> Array:
        return np.asarray(np.maximum(abs((CELLS - self.ruins).real), abs((CELLS - self.ruins).imag)))


def generate(seed: int, habitats: Mapping[str, Habitat], landmarks: Mapping[str, Landmark]) -> Island:
    dice = np.random.default_rng(seed)
    plan = _plan(dice)
    tiers = _tiers(dice, plan)
    off_trail = _off_trail(dice, plan)
    cover = _cover(dice, plan, off_trail) | {Biome.CLIFFS: tiers[0] * 1.0}
    biome = np.zeros((SIDE, SIDE), np.int8)
    for each, share in cover.items():
        biome[share > 0.5] = each
    island = Island(
        plan.shore,
        {each: share.clip(0, 1) for each, share in cover.items()},
        0.8 * _noise(dice, 7) + 0.4 * _noise(dice, 2.5),
        biome,
        TIER * np.sum([inner(tier) for tier in tiers], axis=0),
        (biome == Biome.SEA) | (biome == Biome.CLIFFS),
        start=(plan.start.real, plan.start.imag),
        places={name: (at.real, at.imag) for name, at in plan.places.items()},
    )
    rims = np.any([tier & ~inner(tier) for tier in tiers], axis=0)
    build_cliffs(island, rims, plan.mouth)
    build_ruins(dice, island, plan.ruins)
    for glade in plan.glades:
        build_shrine(dice, island, glade)
    wreck = make_camp(island, plan.camp)
    populate(dice, island, habitats, landmarks, ~rims & _free(plan, wreck), (off_trail > 2) & _roomy(plan))
    return island


def _plan(dice: Generator) -> _Plan:
    hand = dice.choice([-1, 1])

    def toward(distance: float, turn: float) -> complex:
        return _centred(_MIDDLE + distance * _FRONT * np.exp(1j * hand * turn))

    ruins, peak = toward(23, dice.uniform(1.45, 1.7)), toward(-23, dice.uniform(0.3, 0.6))
    ways = (28, -1.05), (29, -1.85), (27, 2.55)
    glades = [toward(distance, turn + dice.uniform(-0.08, 0.08)) for distance, turn in ways]
    shore = 39 - _distance(_MIDDLE) + 4 * _noise(dice, 14) + 1.1 * _noise(dice, 6)
    shore = np.maximum(shore, 17 + _noise(dice, 7) - _distance(ruins, peak))
    shore = np.minimum(np.maximum(shore, 11 - _distance(*glades)), SIDE / 2 - 7 - _distance(_MIDDLE))
    ray = _MIDDLE + np.arange(SIDE / 2, dtype=complex) * _FRONT
    start = _centred(ray[np.argmax(shore[ray.imag.astype(int), ray.real.astype(int)] < 5.5)])
    return _Plan(shore, start, peak, ruins, ruins + (RUIN_REACH + 3) * (1 if hand > 0 else 1j), glades)


def _tiers(dice: Generator, plan: _Plan) -> list[Array]:
    """The cells of each step of the cliffs, which leave a way open to the cave."""
    from_mouth = plan.from_mouth
    upland = 10.5 - _distance(plan.peak) + 1.6 * _noise(dice, 6) * np.minimum(abs(from_mouth) / 6, 1)
    upland[(from_mouth.real > -1) & (abs(from_mouth.imag) < 2)] = -1
    return [upland > 0, inner(inner(inner(upland > 0))) & (upland > 4)]


def _off_trail(dice: Generator, plan: _Plan) -> Array:
    """Each cell's distance from the trails that join the landmarks."""
    first, second, third = plan.glades
    ways = [
        (plan.camp - 3 - 3j, _FORK),
        (_FORK, plan.gate),
        (plan.gate, plan.ruins),
        (_FORK, plan.places["cave"]),
    ]
    ways += [(_FORK, first), (first, second), (_MIDDLE - 2 * _FRONT, third)]
    return np.asarray(np.min([_trail(dice, *ends) for ends in ways], axis=0))


def _cover(dice: Generator, plan: _Plan, off_trail: Array) -> dict[Biome, Array]:
    from_start, from_glades = _distance(plan.start), _distance(*plan.glades)
    wildness = _noise(dice, 13) + 0.25 * _noise(dice, 4) + (from_start - 26).clip(max=6) / 9
    wildness -= (7 - from_glades).clip(0, 3)
    inland = plan.shore - 4.5 - 0.9 * _noise(dice, 7) - 0.4 * _noise(dice, 2.5)
    inland -= (7 - from_start / 2).clip(0, 4.5)
    paving = np.maximum(RUIN_REACH + 2.5 - plan.from_ruins, 5.5 - from_glades) / 4
    return {
        Biome.BEACH: 0.5 + plan.shore,
        Biome.MEADOW: 0.5 + inland / 2.5,
        Biome.JUNGLE: 0.5 + np.minimum(wildness * 0.7, (inland - 2) / 4),
        Biome.TRAIL: np.minimum(1.1 - off_trail * 0.6 + 0.1 * _noise(dice, 2), 0.5 + inland / 3),
        Biome.RUINS: paving.clip(max=0.82) + 0.14 * _noise(dice, 3) * (paving > 0.1),
    }


def _free(plan: _Plan, wreck: complex) -> Array:
    """Where anything may be put."""
    free = (_distance(plan.camp, plan.places["dock"]) > 2.5) & (_distance(plan.ruins, *plan.glades) > 2)
    return np.asarray(free & (_distance(wreck) > 3.5) & (abs(plan.from_mouth) > 3))


def _roomy(plan: _Plan) -> Array:
    """Where a tall thing hides neither the hero nor the cave, the court, the fire, the raft or a shrine."""
    roomy = (plan.shore > 1.5) & (abs(plan.from_mouth - 4) > 6) & (plan.from_ruins > RUIN_REACH + 1)
    roomy &= (_distance(plan.start + 1 + 1j) > 4.5) & (_distance(plan.ruins + 7 + 9j) > 7)
    roomy &= _distance(plan.camp + 2 + 2j, plan.places["dock"] + 1 + 1j) > 3.5
    return np.asarray(roomy & (_distance(*(glade + 1 + 1j for glade in plan.glades)) > 6.5))


def _distance(*places: complex) -> Array:
    """Of each cell from the nearest."""
    return np.asarray(np.min([abs(CELLS - place) for place in places], axis=0))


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

"""An island from a seed, as plain arrays. It knows nothing of the app."""

import enum
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.random import Generator

from isoecs.arrays import Array

from .definitions import Habitat, Landmark

SIDE = 108
TIER = 1.5
"""The height of one step of the cliffs."""
RUIN_REACH = 8
"""The cells from the altar to the ruins' walls."""

_PEACE = 15  # cells round the start where nothing wild lives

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
    prefab: str
    x: float
    y: float
    z: float = 0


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
    places: dict[str, Place]
    """Where each `[landmark]` is."""
    props: list[Prop] = field(default_factory=list)

    def put(self, kind: str, at: complex, *, solid: bool = True) -> None:
        cell = int(at.imag), int(at.real)
        self.props.append(Prop(kind, at.real, at.imag, float(self.height[cell])))
        self.solid[cell] |= solid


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
    from_glades = np.min([abs(_CELLS - glade) for glade in glades], axis=0)

    shore = 39 - abs(_CELLS - _MIDDLE) + 4 * _noise(dice, 14) + 1.1 * _noise(dice, 6)
    shore = np.maximum(shore, 17 + _noise(dice, 7) - np.minimum(abs(_CELLS - ruins), abs(_CELLS - peak)))
    shore = np.maximum(shore, 11 - from_glades)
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
    ways = [(camp - 3 - 3j, fork), (fork, gate), (gate, ruins), (fork, cave)]
    ways += [(fork, glades[0]), (glades[0], glades[1]), (_MIDDLE - 2 * _FRONT, glades[2])]
    trails = [_trail(dice, *ends) for ends in ways]
    off_trail = np.min(trails, axis=0)
    from_ruins = np.maximum(abs((_CELLS - ruins).real), abs((_CELLS - ruins).imag))
    wildness = _noise(dice, 13) + 0.25 * _noise(dice, 4) + (abs(_CELLS - start) - 26).clip(max=6) / 9
    wildness -= (7 - from_glades).clip(0, 3)
    inland = (
        shore
        - 4.5
        - 0.9 * _noise(dice, 7)
        - 0.4 * _noise(dice, 2.5)
        - (7 - abs(_CELLS - start) / 2).clip(0, 4.5)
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
    tiers = [upland > 0, _inner(_inner(_inner(upland > 0))) & (upland > 4)]
    places = {"camp": camp, "crossroads": fork, "ruins": ruins, "cave": cave}
    places |= {"dock": _on_shore(shore, start - 3 + 6j, 1.3), "cove": _on_shore(shore, start + 11 - 11j, 3)}
    places |= dict(zip(("first_glade", "second_glade", "third_glade"), glades, strict=True))
    island = Island(
        shore,
        {each: share.clip(0, 1) for each, share in cover.items()},
        0.8 * _noise(dice, 7) + 0.4 * _noise(dice, 2.5),
        biome,
        TIER * np.sum([_inner(tier) for tier in tiers], axis=0),
        (biome == Biome.SEA) | (biome == Biome.CLIFFS),
        start=(start.real, start.imag),
        places={name: (at.real, at.imag) for name, at in places.items()},
    )

    rims = np.any([tier & ~_inner(tier) for tier in tiers], axis=0)
    for at in _CELLS[rims].tolist():
        island.put("crag", at)
    island.put("cave_mouth", mouth - 0.4 - 0.4j)
    for offset in (1.7 - 0.4j, -0.4 + 1.7j):
        island.put("torch", mouth + offset, solid=False)
    _build_ruins(dice, island, ruins)
    for glade in glades:
        _build_shrine(dice, island, glade)
    wreck = _make_camp(island, camp)
    free = ~rims & (abs(_CELLS - camp) > 2.5) & (abs(_CELLS - wreck) > 3.5) & (abs(from_mouth) > 3)
    free &= (abs(_CELLS - places["dock"]) > 2.5) & (from_glades > 2) & (abs(_CELLS - ruins) > 2)
    roomy = (
        (off_trail > 2)
        & (abs(from_mouth - 4) > 6)
        & (from_ruins > RUIN_REACH + 1)
        & (shore > 1.5)
        & (abs(_CELLS - start - 1 - 1j) > 4.5)
    )
    roomy &= abs(_CELLS - ruins - 7 - 9j) > 7  # nothing tall hides the court
    roomy &= np.all([abs(_CELLS - glade - 1 - 1j) > 6.5 for glade in glades], axis=0)
    kinds = {biome: habitats[biome.name.lower()] for biome in Biome if biome.name.lower() in habitats}
    _scatter(dice, island, {biome: each.obstacles for biome, each in kinds.items()}, free & roomy, solid=True)
    walkable = reachable(island)
    for name, at in places.items():
        if name in landmarks:
            _settle(dice, island, landmarks[name], at, free, walkable)
    plants = {biome: each.undergrowth for biome, each in kinds.items()}
    _scatter(dice, island, plants, free & (walkable | (island.height > 0)), solid=False)
    wild = free & walkable & (abs(_CELLS - start) > _PEACE)
    _scatter(dice, island, {biome: each.creatures for biome, each in kinds.items()}, wild, solid=False)
    return island


def reachable(island: Island) -> Array:
    """The cells that can be walked to from the start."""
    found, count = np.zeros_like(island.solid), 0
    found[int(island.start[1]), int(island.start[0])] = True
    while found.sum() > count:
        count = found.sum()
        found = ~_inner(~found) & ~island.solid
    return found


def _on_shore(shore: Array, near: complex, inland: float) -> complex:
    return complex(_CELLS.flat[np.argmin(abs(_CELLS - near) + 3 * abs(shore - inland))])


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
    island.put("sea_chest", centre - 6 - 6j)


def _build_shrine(dice: Generator, island: Island, centre: complex) -> None:
    for offset in (-4 - 1j, -1 - 4j, 3 - 3j, -3 + 3j):
        island.put("pillar" if dice.random() < 0.5 else "broken_pillar", centre + offset)
    for offset in (2 - 2j, -2 + 2j):
        island.put("torch", centre + offset, solid=False)


def _settle(
    dice: Generator, island: Island, landmark: Landmark, centre: complex, free: Array, walkable: Array
) -> None:
    """Everything gets a cell: within the landmark's radius if there is room, and else as near as can be."""
    if landmark.centre:
        island.put(landmark.centre, centre, solid=False)
    prefabs = [prefab for prefab, count in landmark.around.items() for _ in range(count)]
    cells = np.flatnonzero(free & walkable)
    remoteness = np.maximum(abs(_CELLS.flat[cells] - centre), landmark.radius) + dice.random(len(cells))
    for prefab, cell in zip(prefabs, cells[np.argsort(remoteness)], strict=False):
        island.put(prefab, complex(_CELLS.flat[cell]), solid=False)
        free.flat[cell] = False


def _make_camp(island: Island, camp: complex) -> complex:
    """Beach the wreck, whose place is returned."""
    wreck = _on_shore(island.shore, camp + 8 - 2j, 1.2)
    island.put("shipwreck", wreck)
    island.solid[abs(_CELLS - wreck) + abs((_CELLS - wreck).imag) * 0.5 < 2.2] = True
    litter = [
        ("barrel", wreck - 1 + 2j),
        ("barrel", wreck - 3 - 1j),
        ("barrel", camp + 2 - 2j),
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

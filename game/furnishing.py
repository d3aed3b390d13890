"""What stands on an island: its ruins, shrines and wreck, and all that the TOML strews about."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array

from .definitions import Habitat, Landmark
from .island import CELLS, SIDE, Biome, Island, on_shore, reachable

RUIN_REACH = 8
"""The cells from the altar to the ruins' walls."""
_PEACE = 15  # cells round the start where nothing wild lives


def populate(
    dice: Generator,
    island: Island,
    habitats: Mapping[str, Habitat],
    landmarks: Mapping[str, Landmark],
    free: Array,
    roomy: Array,
) -> None:
    """Things go on `free` cells, and obstacles only on those that are `roomy` too."""
    kinds = {biome: habitats[biome.name.lower()] for biome in Biome if biome.name.lower() in habitats}
    sites = [(landmarks[name], complex(*at)) for name, at in island.places.items() if name in landmarks]
    room = free & roomy & (reachable(island) | (island.height > 0))
    for landmark, at in sites:
        _strew(dice, island, landmark.obstacles, at, landmark.radius, room & ~island.solid, solid=True)
    _sow(dice, island, {biome: each.obstacles for biome, each in kinds.items()}, room, solid=True)
    walkable = reachable(island)
    for landmark, at in sites:
        if landmark.centre:
            island.put(landmark.centre, at, solid=False)
        taken = _strew(dice, island, landmark.around, at, landmark.radius, free & walkable, solid=False)
        free.flat[taken] = False
    plants = {biome: each.undergrowth for biome, each in kinds.items()}
    _sow(dice, island, plants, free & (walkable | (island.height > 0)), solid=False)
    wild = free & walkable & (abs(CELLS - complex(*island.start)) > _PEACE)
    _sow(dice, island, {biome: each.creatures for biome, each in kinds.items()}, wild, solid=False)


def build_cliffs(island: Island, rims: Array, cave_mouth: complex) -> None:
    for at in CELLS[rims].tolist():
        island.put("crag", at)
    island.put("cave_mouth", cave_mouth - 0.4 - 0.4j)
    for offset in (1.7 - 0.4j, -0.4 + 1.7j):
        island.put("torch", cave_mouth + offset, solid=False)


def build_ruins(dice: Generator, island: Island, centre: complex) -> None:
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


def build_shrine(dice: Generator, island: Island, centre: complex) -> None:
    for offset in (-4 - 1j, -1 - 4j, 3 - 3j, -3 + 3j):
        island.put("pillar" if dice.random() < 0.5 else "broken_pillar", centre + offset)
    for offset in (2 - 2j, -2 + 2j):
        island.put("torch", centre + offset, solid=False)


def make_camp(island: Island, camp: complex) -> complex:
    """Beach the wreck, whose place is returned."""
    wreck = on_shore(island.shore, camp + 8 - 2j, 1.2)
    island.put("shipwreck", wreck)
    island.solid[abs(CELLS - wreck) + abs((CELLS - wreck).imag) * 0.5 < 2.2] = True
    barrels = [("barrel", at) for at in (wreck - 1 + 2j, wreck - 3 - 1j, camp + 2 - 2j)]
    palms = [("palm", camp + offset) for offset in (-8 + 3j, -7 + 6j, -5j)]
    for kind, at in barrels + palms:
        if island.shore[int(at.imag), int(at.real)] > 0.5:
            island.put(kind, at)
    return wreck


def _strew(
    dice: Generator,
    island: Island,
    counts: Mapping[str, int],
    centre: complex,
    radius: float,
    free: Array,
    *,
    solid: bool,
) -> list[int]:
    """Give everything a cell: within the radius if there is room, and else as near as can be. Returns those."""
    prefabs = [prefab for prefab, count in counts.items() for _ in range(count)]
    cells, taken = np.flatnonzero(free), list[int]()
    remoteness = np.maximum(abs(CELLS.flat[cells] - centre), radius) + dice.random(len(cells))
    for cell in cells[np.argsort(remoteness)].tolist():
        y, x = divmod(cell, SIDE)
        if len(taken) == len(prefabs):
            break
        if not (solid and island.solid[y - 1 : y + 2, x - 1 : x + 2].any()):
            island.put(prefabs[len(taken)], complex(CELLS[y, x]), solid=solid)
            taken.append(cell)
    return taken


def _sow(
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
                    island.put(kind, complex(CELLS[y, x]) + jitter, solid=solid)
                    free[y, x], obstacles[y, x] = False, solid

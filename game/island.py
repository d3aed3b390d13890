"""An island as plain arrays, which know nothing of the app. generator.py makes one from a seed."""

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array

SIDE = 108
CELLS = np.add.outer(np.arange(SIDE) * 1j, np.arange(SIDE)) + 0.5 + 0.5j
"""The middle of each cell. While an island is made, places are complex numbers: x + iy."""

Place = tuple[float, float]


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

    def put(self, prefab: str, at: complex, *, solid: bool = True) -> None:
        cell = int(at.imag), int(at.real)
        self.props.append(Prop(prefab, at.real, at.imag, float(self.height[cell])))
        self.solid[cell] |= solid


def reachable(island: Island) -> Array:
    """The cells that can be walked to from the start."""
    found, count = np.zeros_like(island.solid), 0
    found[int(island.start[1]), int(island.start[0])] = True
    while (now := int(found.sum())) > count:
        count = now
        found = ~inner(~found) & ~island.solid
    return found


def on_shore(shore: Array, near: complex, inland: float) -> complex:
    return complex(CELLS.flat[np.argmin(abs(CELLS - near) + 3 * abs(shore - inland))])


def inner(area: Array) -> Array:
    """The cells of an area that have no neighbour, of their four, outside it."""
    kept = area.copy()
    kept[1:] &= area[:-1]
    kept[:-1] &= area[1:]
    kept[:, 1:] &= area[:, :-1]
    kept[:, :-1] &= area[:, 1:]
    return kept

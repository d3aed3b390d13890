"""What the outline of a tile's art says about the thing that it shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.look import Look
from isoecs.geometry import Grid
from isoecs.maps.samples import Columns, Lattice
from isoecs.maps.space import Pair

_BATCH = 256  # pictures that are measured together
_FILLED = 0.88
_TOUCHING = 0.15  # cells from the art's nearest edge
_LEAST_SIDE = 0.25


class Silhouette(NamedTuple):
    """Pixels on the plane. A *level* is how far the cell's own outline is lifted to meet the art."""

    width: float = 0.0
    height: float = 0.0
    peak: float = 0.0
    """How far its highest point is above where it is placed."""
    base: float = 0.0
    """The level that its lowest edge rests on."""
    crest: float = 0.0
    """The level that clears all of it."""
    surface: float = math.nan
    """The level of its top face, if it is a floor or a block: something that fills the cell."""
    rim: float = 0.0
    """How much of the cell's outline it touches, as the pieces of a road do and a barrel does not."""
    density: float = 0.0
    cut_below: bool = False
    """Whether it runs off the bottom of its cell, as the upper tile of a tree does."""
    foot: Pair = (0.0, 0.0)
    """The middle of where it meets the ground."""
    side: float = 1.0
    """Of its footprint, in cells."""
    wide: bool = False
    """Whether it spreads over several cells."""

    @property
    def fills(self) -> bool:
        return not math.isnan(self.surface)


def silhouettes(pictures: Sequence[tuple[Pixels, Look]], grid: Grid) -> list[Silhouette]:
    """Measure art that is placed from a cell's centre."""
    found = [Silhouette()] * len(pictures)
    for start in range(0, len(pictures), _BATCH):
        lattices: dict[object, Lattice] = {}
        masks = {}
        for number, (pixels, look) in enumerate(pictures[start : start + _BATCH], start):
            size = pixels.shape[1], pixels.shape[0]
            if (placing := (size, look.offset, look.matrix)) not in lattices:
                lattices[placing] = Lattice.over(look, size, grid.cell_size)
            if np.count_nonzero(mask := lattices[placing].mask(pixels)):
                masks[number] = lattices[placing], mask
        if masks:
            for number, shape in zip(masks, _measured(Columns([*masks.values()]), grid), strict=True):
                found[number] = shape
    return found


def _measured(art: Columns, grid: Grid) -> list[Silhouette]:
    (cell_width, cell_height), each = grid.cell_size, art.owner
    left, right, peak = art.rights[art.first], art.rights[art.last], -art.least(art.tops)
    width, height = right - left + art.across, art.most(art.bottoms) + peak

    # Art that is wider than a cell is measured against a cell of its own width.
    wide = width / cell_width > 1.4
    span = np.where(wide, width, cell_width)
    places = (art.rights - (wide * (left + right) / 2)[each]) / span[each]
    halves = np.interp(np.abs(places), *_outline(grid)) * (span / cell_width)[each]
    levels = -(art.tops + halves)
    base, crest, surface = (
        -art.most(art.bottoms - halves),
        art.most(levels),
        art.ranked(levels, art.count // 5),
    )

    covered = np.minimum(art.count * art.across / span, 1)
    floor = np.minimum(surface, np.where(wide, base, np.maximum(base, 0)))
    solid = art.share(art.step / 2 - halves - surface[each], halves - floor[each] - art.step / 2)
    surface[covered * solid < _FILLED] = math.nan
    # Thin art may be painted for the top of thick ground.
    rim = np.maximum(_rim(art, halves, 0), _rim(art, halves, (crest * (crest <= base))[each])) * covered
    at_sides = art.samples * (np.abs(art.rights) >= (cell_width / 2 - art.across)[each])
    rim = np.maximum(rim, (at_sides[art.first] + at_sides[art.last]) / 2 * art.down / cell_height)
    density = art.total(art.samples) * art.across * art.down / (width * height)
    cut_below = art.total(art.bottoms >= (cell_height - art.step) / 2) > art.count / 2
    ground = base * wide
    fields = width, height, peak, base - ground, crest - ground, surface - ground, rim, density, cut_below
    feet, sides = _footing(art, height, grid)
    return list(map(Silhouette, *(field.tolist() for field in fields), feet, sides, wide.tolist()))


def _outline(grid: Grid) -> tuple[list[float], list[float]]:
    """Half of a cell's height in pixels, at distances from its middle in cell widths."""
    width, height = grid.cell_size
    if grid.orientation == "orthogonal":
        return [0, 0.5], [height / 2, height / 2]
    side = grid.hex_side if grid.orientation == "hexagonal" else 0
    if grid.stagger_axis == "x":
        return [min(side / width / 2, 0.5), 0.5], [height / 2, 0]
    return [0, 0.5], [height / 2, side / 2]


def _rim(art: Columns, halves: Array, level: Array | float) -> Array:
    """The share of its upper and lower edges that lie on the cell's outline, lifted to a level."""
    upper, lower = np.abs([art.tops + level + halves, art.bottoms + level - halves]) <= art.step
    return np.asarray((art.total(upper) + art.total(lower)) / (2 * art.count))


def _footing(art: Columns, height: Array, grid: Grid) -> tuple[list[Pair], list[float]]:
    """Feet and their sides. The lowest edges of the art are the nearest sides of what it stands on."""
    x, y = grid.projection.to_world(art.rights, art.bottoms)
    touching = y >= art.most(y)[art.owner] - _TOUCHING
    if grid.orientation != "orthogonal":
        touching |= x >= art.most(x)[art.owner] - _TOUCHING
    found = np.flatnonzero(touching)
    first, last = found[found.searchsorted(art.first)], found[found.searchsorted(art.last, "right") - 1]
    unit_width, unit_height = grid.projection.footprint(1.0, 1.0)
    side = np.minimum((art.rights[last] - art.rights[first] + art.across) / unit_width, height / unit_height)
    side = np.maximum(side, _LEAST_SIDE)
    if grid.orientation == "orthogonal":
        down = art.most(art.bottoms) - side * unit_height / 2
    else:
        down = (art.bottoms[first] + art.bottoms[last]) / 2
    right = (art.rights[first] + art.rights[last]) / 2
    return list(zip(right.tolist(), down.tolist(), strict=True)), side.tolist()

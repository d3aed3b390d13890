"""What the outline of a tile's art says about the thing that it shows."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.assets.look import Look
from isoecs.geometry import Grid
from isoecs.maps.space import Pair, look_bounds

_COLUMNS, _ROWS = 32, 16  # samples to a cell
_MOST_SAMPLES = 256  # to a side
_SAMPLERS_KEPT = 64
_SOLID = 0.85  # of the art's greatest alpha, which leaves out painted shadows and glows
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


class Silhouettes:
    """Measures art that is placed from a cell's centre. Most tiles of a set share a few outlines."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._samplers: dict[object, _Sampler] = {}
        self._known: dict[object, Silhouette] = {}

    def of(self, pixels: Pixels, look: Look) -> Silhouette:
        height, width = pixels.shape[:2]
        if (placing := (width, height, look.offset, look.matrix)) not in self._samplers:
            if len(self._samplers) == _SAMPLERS_KEPT:
                self._samplers.clear()
            self._samplers[placing] = _sampler(width, height, look, self._grid)
        sampler = self._samplers[placing]
        alpha = pixels[..., 3].take(sampler.places) * sampler.inside
        mask = alpha > int(_SOLID * alpha.max(initial=0))
        if (key := (placing, np.packbits(mask).tobytes())) not in self._known:
            self._known[key] = _measured(mask, sampler.rights, sampler.downs, sampler.step, self._grid)
        return self._known[key]


class _Sampler(NamedTuple):
    """A coarse lattice on the plane, and the pixels of an image that its points fall on."""

    rights: Array
    downs: Array
    step: Pair
    places: Array
    inside: Array


def _measured(mask: Array, rights: Array, downs: Array, step: Pair, grid: Grid) -> Silhouette:
    columns = np.flatnonzero(mask.any(axis=0))
    if not len(columns):
        return Silhouette()
    mask, rights = mask[:, columns], rights[columns]
    tops = downs[mask.argmax(axis=0)] - step[1] / 2
    bottoms = downs[len(downs) - 1 - mask[::-1].argmax(axis=0)] + step[1] / 2
    width, height = rights[-1] - rights[0] + step[0], bottoms.max() - tops.min()

    # Art that is wider than a cell is measured against a cell of its own width.
    scale = width / grid.cell_size[0]
    wide = scale > 1.4
    middle = (rights[0] + rights[-1]) / 2
    places = (rights - middle) / width if wide else rights / grid.cell_size[0]
    halves = np.interp(np.abs(places), *_outline(grid)) * (scale if wide else 1)
    levels = np.sort(-(tops + halves))
    base, crest, surface = -(bottoms - halves).max(), levels[-1], levels[len(levels) // 5]

    def share(tops: Array, bottoms: Array) -> float:
        """How much is solid between two outlines."""
        inside = (downs[:, None] >= tops) & (downs[:, None] <= bottoms)
        whole = (bottoms - tops).sum() / step[1]
        return float(np.count_nonzero(mask & inside) / max(float(whole), int(np.count_nonzero(inside)), 1))

    spans = min(len(columns) * step[0] / max(grid.cell_size[0], width * wide), 1)
    floor = min(surface, base if wide else max(base, 0))
    fills = spans * share(step[1] / 2 - halves - surface, halves - floor - step[1] / 2) >= _FILLED
    lying = (0, crest) if crest <= base else (0,)  # Thin art may be painted for the top of thick ground.
    rim = max(_rim(tops + level, bottoms + level, halves, step[1]) for level in lying) * spans
    at_sides = np.abs(rights[[0, -1]]) >= grid.cell_size[0] / 2 - step[0]
    rim = max(rim, float((mask[:, [0, -1]].sum(axis=0) * at_sides).mean()) * step[1] / grid.cell_size[1])
    if wide:
        base, crest, surface = 0.0, crest - base, surface - base
    return Silhouette(
        float(width),
        float(height),
        float(-tops.min()),
        float(base),
        float(crest),
        float(surface) if fills else math.nan,
        rim,
        float(np.count_nonzero(mask) * step[0] * step[1] / (width * height)),
        bool(np.count_nonzero(bottoms >= (grid.cell_size[1] - step[1]) / 2) > len(columns) / 2),
        *_footing(rights, bottoms, step[0], height, grid),
        bool(wide),
    )


def _sampler(width: int, height: int, look: Look, grid: Grid) -> _Sampler:
    left, top, right, bottom = look_bounds(look, (width, height))
    across = max(grid.cell_size[0] / _COLUMNS, (right - left) / _MOST_SAMPLES)
    down = max(grid.cell_size[1] / _ROWS, (bottom - top) / _MOST_SAMPLES)
    rights, downs = np.arange(left + across / 2, right, across), np.arange(top + down / 2, bottom, down)
    a, b, c, d = look.matrix
    x, y = (rights - look.offset[0]) / (a * d - b * c), (downs[:, None] - look.offset[1]) / (a * d - b * c)
    u, v = (d * x - b * y, a * y - c * x) if b or c else (d * x, a * y)
    u, v = np.floor(u).astype(np.intp), np.floor(v).astype(np.intp)
    u_inside, v_inside = (u >= 0) & (u < width), (v >= 0) & (v < height)
    return _Sampler(rights, downs, (across, down), v * v_inside * width + u * u_inside, u_inside & v_inside)


@cache
def _outline(grid: Grid) -> tuple[list[float], list[float]]:
    """Half of a cell's height in pixels, at distances from its middle in cell widths."""
    width, height = grid.cell_size
    if grid.orientation == "orthogonal":
        return [0, 0.5], [height / 2, height / 2]
    side = grid.hex_side if grid.orientation == "hexagonal" else 0
    if grid.stagger_axis == "x":
        return [min(side / width / 2, 0.5), 0.5], [height / 2, 0]
    return [0, 0.5], [height / 2, side / 2]


def _rim(tops: Array, bottoms: Array, halves: Array, within: float) -> float:
    return np.count_nonzero(np.abs([tops + halves, bottoms - halves]) <= within) / (2 * len(tops))


def _footing(rights: Array, bottoms: Array, step: float, height: float, grid: Grid) -> tuple[Pair, float]:
    """The lowest edges of the art are the nearest sides of what it stands on."""
    projection = grid.projection
    x, y = projection.to_world(rights, bottoms)
    touching = y >= y.max() - _TOUCHING
    if grid.orientation != "orthogonal":
        touching |= x >= x.max() - _TOUCHING
    first, last = np.flatnonzero(touching)[[0, -1]]
    unit_width, unit_height = projection.footprint(1.0, 1.0)
    side = max(min((rights[last] - rights[first] + step) / unit_width, height / unit_height), _LEAST_SIDE)
    if grid.orientation == "orthogonal":
        down = bottoms.max() - side * unit_height / 2
    else:
        down = (bottoms[first] + bottoms[last]) / 2
    return (float(rights[first] + rights[last]) / 2, float(down)), float(side)

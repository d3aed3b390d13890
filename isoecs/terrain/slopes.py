"""The sides of cells, and how ramps slope between them."""

import functools
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Grid

STEP = 0.3
"""The rise that a walker climbs with no ramp, unless it says otherwise."""
TALL = 0.5
"""What is solid and at least this high blocks sight and shots."""
RAMP_REACH = 1.0
"""A ramp joins those of its neighbours that are no more than this higher or lower."""
_PROBES = np.arange(12) * np.pi / 6  # steps of 30 degrees meet every neighbour on every grid


class CellShape(NamedTuple):
    """From a cell's centre, turning from +x toward +y. Side k runs from corner k - 1 to corner k."""

    neighbours: Array
    corners: Array


@functools.cache
def cell_shape(grid: Grid) -> CellShape:
    if grid.orientation != "hexagonal":
        return CellShape(
            np.array([(1.0, 0), (0, 1), (-1, 0), (0, -1)]),
            np.array([(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)]),
        )
    i, j = grid.cells_at(0.5 + np.cos(_PROBES + 0.1), 0.5 + np.sin(_PROBES + 0.1))
    around = np.column_stack(grid.centers(*np.unique([i, j], axis=1))) - 0.5
    around = around[np.argsort(np.arctan2(around[:, 1], around[:, 0]))]
    return CellShape(around, (around + np.roll(around, -1, axis=0)) / 3)


def ramp_plane(grid: Grid, own: Array, around: Array, around_ramp: Array) -> tuple[Array, Array]:
    """The heights at the centres of N ramps, and their gradients. `around` is N x sides.

    A ramp runs between the two opposite sides that differ most. It meets another ramp half way.
    """
    own = own[:, None]
    edges = np.where(around_ramp, (around + own) / 2, around)
    edges = np.where(np.abs(around - own) <= RAMP_REACH, edges, own)
    ahead, behind = np.split(edges, 2, axis=1)
    axis = np.abs(ahead - behind).argmax(axis=1)
    ahead, behind = ahead[np.arange(len(axis)), axis], behind[np.arange(len(axis)), axis]
    return (ahead + behind) / 2, (ahead - behind)[:, None] * cell_shape(grid).neighbours[axis]

import math

import numpy as np
import pytest

from isoecs.errors import InvalidValueError
from isoecs.geometry import Grid

IN_ROWS = [
    Grid((64, 32), orientation, None, axis, index, 16)
    for orientation in ("staggered", "hexagonal")
    for axis in "xy"
    for index in ("odd", "even")
]
GRIDS = [Grid(), Grid((33, 17)), Grid((16, 24), "orthogonal"), Grid((65, 33), "staggered"), *IN_ROWS]
J, I = np.mgrid[-7:8, -7:8]  # noqa: E741


@pytest.mark.parametrize("grid", GRIDS)
def test_a_cell_holds_its_own_centre_and_the_first_is_at_a_half(grid):
    assert grid.center(0, 0) == pytest.approx((0.5, 0.5))
    assert np.array_equal(grid.cells_at(*grid.centers(I, J)), (I, J))


@pytest.mark.parametrize("grid", GRIDS)
def test_a_point_is_in_the_cell_whose_centre_is_nearest(grid):
    x, y = np.random.default_rng(1).uniform(-2, 2, (2, 2000))
    center_x, center_y = (axis.ravel() for axis in grid.centers(I, J))
    nearest = np.hypot(x[:, None] - center_x, y[:, None] - center_y).argmin(axis=1)
    assert np.array_equal(grid.cells_at(x, y), (I.ravel()[nearest], J.ravel()[nearest]))


@pytest.mark.parametrize("grid", IN_ROWS)
def test_neighbours_are_one_apart(grid):
    distances = np.hypot(*np.subtract(grid.centers(I, J), 0.5))
    assert np.isclose(distances, 1).sum() == (6 if grid.orientation == "hexagonal" else 4)


@pytest.mark.parametrize(
    ("grid", "step"),
    [
        (Grid((64, 32)), (0, 32)),
        (Grid((64, 32), "orthogonal"), (64, 32)),
        (Grid((65, 33), "staggered"), (96, 16)),
        (Grid((64, 32), "staggered", stagger_index="even"), (32, 16)),
        (Grid((64, 32), "staggered", stagger_axis="x"), (32, 48)),
        (Grid((14, 12), "hexagonal", hex_side=6), (21, 9)),
        (Grid((60, 52), "hexagonal", stagger_axis="x", stagger_index="even", hex_side=30), (45, 26)),
    ],
)
def test_cells_are_laid_out_as_in_tiled(grid, step):
    assert np.subtract(grid.center_on_plane(1, 1), grid.center_on_plane(0, 0)) == pytest.approx(step)


def test_negative_points_round_down():
    assert Grid().cell_at(-0.01, -1.0) == (-1, -1)


@pytest.mark.parametrize(
    "fields",
    [
        {"tile": (0, 32)},
        {"tile": (64,)},
        {"tile": (64, math.nan)},
        {"tile": (1, 1), "orientation": "staggered"},
        {"orientation": "round"},
        {"rise": math.nan},
        {"hex_side": -1},
        {"stagger_axis": "z"},
        {"stagger_index": "first"},
    ],
)
def test_impossible_grids_are_refused(fields):
    with pytest.raises(InvalidValueError):
        Grid(**fields)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("grid", GRIDS)
def test_neighbours_are_the_nearest_cells_and_distance_counts_steps_between_them(grid, diagonal):
    start, (x, y) = (-1, 1), grid.centers(I, J)
    apart = np.hypot(x - grid.center(*start)[0], y - grid.center(*start)[1])
    near = (apart > 0) & (apart < (1.5 if diagonal else 1.1))
    assert sorted(grid.neighbors(*start, diagonal=diagonal)) == sorted(zip(I[near], J[near], strict=True))
    ring, seen = {start}, {start}
    for steps in range(4):
        assert {grid.distance(start, cell, diagonal=diagonal) for cell in ring} == {steps}
        ring = {each for cell in ring for each in grid.neighbors(*cell, diagonal=diagonal)} - seen
        seen |= ring


@pytest.mark.parametrize("grid", [Grid(), GRIDS[2], *IN_ROWS, Grid((56, 48), "hexagonal", hex_side=10)])
def test_masks_cover_the_plane_with_hardly_any_overlap(grid):
    mask, covered = grid.mask(), np.zeros((1200, 1200), int)
    for right, down in zip(*(each.ravel() for each in grid.center_on_plane(I, J)), strict=True):
        left, top = 600 + int(right) - mask.shape[1] // 2, 600 + int(down) - mask.shape[0] // 2
        covered[top : top + mask.shape[0], left : left + mask.shape[1]] += mask
    middle = covered[550:650, 550:650]
    assert middle.min() == 1
    assert middle.mean() < 1.03

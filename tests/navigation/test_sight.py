import numpy as np
import pytest
from grids import all_cells, along, field, on_every_grid, rough, under, wall

from isoecs.render.layers import Tile


def views(app, radius):
    """N x N: whether each cell is in each cell's field of view."""
    cells, centers = all_cells(app)
    index = {cell: n for n, cell in enumerate(map(tuple, cells.tolist()))}
    seen = np.zeros((len(cells), len(cells)), bool)
    for row, center in zip(seen, centers, strict=True):
        row[[index[i, j] for i, j in app.navigation.field_of_view(center, radius).tolist()]] = True
    return seen


@on_every_grid
def test_sight_agrees_with_a_ray_marched_in_small_steps(grid):
    app, random = rough(grid, 0, walls=0.08, heights=True), np.random.default_rng(0)
    centers, terrain = all_cells(app)[1], app.terrain
    ends = centers[random.integers(len(centers), size=(90, 2))] + random.uniform(-0.3, 0.3, (90, 2, 2))
    expected = []
    for pair in ends:
        points = along(pair, 0.0005)[0]
        cells, ground = np.column_stack(grid.cells_at(*points.T)), under(app, terrain.height, points)
        between = (cells != cells[0]).any(axis=1) & (cells != cells[-1]).any(axis=1)
        is_low = np.linspace(ground[0], ground[-1], len(points)) + 0.6 <= ground
        expected.append(not (between & (under(app, terrain.opaque, points) | is_low)).any())
    assert 10 < sum(expected) < 80
    assert app.navigation.lines_of_sight(ends[:, 0], ends[:, 1], eye=0.6).tolist() == expected
    assert [app.navigation.line_of_sight(end, start, eye=0.6) for start, end in ends] == expected


@on_every_grid
@pytest.mark.parametrize("heights", [False, True])
def test_a_field_of_view_is_symmetric_and_agrees_with_lines_of_sight(grid, heights):
    app = rough(grid, 1, heights=heights)
    centers, free = all_cells(app)[1], ~app.terrain.opaque.ravel()
    seen, centers = views(app, 7)[free][:, free], centers[free]
    in_range = np.linalg.norm(centers[:, None] - centers, axis=2) <= 7 + 1e-9
    assert np.array_equal(seen, seen.T)
    assert np.array_equal(seen, in_range & app.navigation.lines_of_sight(centers[:, None], centers))
    assert 0.1 < seen[in_range].mean() < 0.9


@on_every_grid
def test_all_the_walls_of_a_room_are_seen_and_nothing_beyond(grid):
    app = field(grid, (40, 40))
    (cells, centers), middle = all_cells(app), grid.center(20, 20)
    apart = np.linalg.norm(centers - middle, axis=1)
    wall(app, *cells[(apart > 4.1) & (apart < 5.6)])
    seen = set(map(tuple, app.navigation.field_of_view(middle, 20).tolist()))
    floor = centers[apart <= 4.1]
    lining = np.linalg.norm(centers[:, None] - floor, axis=2).min(axis=1) < 1.01
    assert set(map(tuple, cells[lining].tolist())) <= seen <= set(map(tuple, cells[apart < 5.6].tolist()))


def test_a_corridors_walls_are_seen_to_its_far_end():
    app = field(shape=(3, 30))
    wall(app, *[(i, j) for i in range(30) for j in (0, 2)])
    assert len(app.navigation.field_of_view((0.5, 1.5), 40)) == 90


def test_a_ridge_hides_the_far_side_from_all_but_those_on_it_or_above_it():
    app = field(shape=(1, 9), heights=[[3, 0, 0, 0, 1, 0, 0, 0, 0]])
    sees = app.navigation.line_of_sight
    assert not sees((2.5, 0.5), (7.5, 0.5))
    assert sees((2.5, 0.5), (7.5, 0.5), eye=1.1)
    assert sees((4.5, 0.5), (7.5, 0.5))
    assert sees((0.5, 0.5), (7.5, 0.5))


def test_a_low_wall_is_seen_over_from_a_tower_and_water_from_anywhere():
    app = field(shape=(1, 9), heights=[[3, 0, 0, 0, 0, 0, 0, 0, 0]])
    look = app.layers[0].tiles[3].look
    app.add_tiles([[0]], [Tile(look, (1, 1, 0.6), "wall", solid=True)], origin=(4, 0))
    app.terrain.set(2, 0, solid=True, opaque=False)
    assert not app.navigation.line_of_sight((3.5, 0.5), (7.5, 0.5))
    assert app.navigation.line_of_sight((0.5, 0.5), (7.5, 0.5))
    assert app.navigation.line_of_sight((1.5, 0.5), (3.5, 0.5))

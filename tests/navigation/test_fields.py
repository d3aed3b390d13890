import math

import numpy as np
import pytest
from grids import all_cells, dijkstra, field, links, on_every_grid, overlaps_a_wall, rough, wall

from isoecs.navigation import Walker


@on_every_grid
def test_a_reach_holds_just_the_cells_that_the_budget_pays_for(grid):
    app = rough(grid, 1, walls=0.1, costs=True, heights=True)
    (cells, centers), graph = all_cells(app), links(app, drop=1)
    start = np.isfinite(graph).sum(axis=1).argmax()
    costs = dijkstra(graph, [start])
    reach = app.navigation.reach(centers[start], 6, Walker(drop=1))
    assert set(reach) == set(map(tuple, cells[costs <= 6 + 1e-9].tolist()))
    assert 5 < len(reach) < np.isfinite(costs).sum()
    for cell, center, cost in zip(cells, centers, costs, strict=True):
        if cell in reach:
            path = reach.path_to(cell)
            assert reach.cost_to(cell) == path.cost == pytest.approx(cost)
            assert path.points[[0, -1]] == pytest.approx(np.array([centers[start], center]))
        else:
            assert reach.cost_to(cell) is reach.path_to(cell) is None


@on_every_grid
def test_a_flow_field_costs_what_dijkstra_does_to_the_cheapest_goal(grid):
    app = rough(grid, 2, costs=True, heights=True)
    centers, free = all_cells(app)[1], np.flatnonzero(~app.terrain.solid.ravel())
    goals = free[[5, 40, -7]]
    expected = dijkstra(links(app, drop=1).T, goals)[free]
    assert app.navigation.flow(centers[goals], Walker(drop=1)).costs(*centers[free].T) == pytest.approx(
        expected
    )
    near = app.navigation.flow(centers[goals], Walker(drop=1), within=3.3).costs(*centers[free].T)
    assert near == pytest.approx(np.where(expected <= 3.3, expected, math.inf))


@on_every_grid
@pytest.mark.parametrize(("radius", "walls"), [(0.25, 0.2), (0.9, 0.02)])
def test_a_crowd_that_follows_a_field_arrives_and_crosses_no_wall(grid, radius, walls):
    app = rough(grid, 3, walls=walls, costs=True, shape=(16, 16))
    centers = all_cells(app)[1][~app.terrain.solid.ravel()]
    goal = min(
        (each for each in centers if not overlaps_a_wall(app, [each], 1.6 * radius)),
        key=lambda each: math.dist(each, centers.mean(axis=0)),
    )
    flow = app.navigation.flow(goal, Walker(radius))
    crowd = centers + np.random.default_rng(0).uniform(-0.3, 0.3, centers.shape)
    is_cut_off = np.isinf(flow.costs(*crowd.T))
    assert not flow.directions(*crowd[is_cut_off].T).any()
    crowd = crowd[~is_cut_off]
    assert len(crowd) > 40
    for tick in range(450):
        crowd += flow.directions(*crowd.T) * 0.1
        assert tick % 5 or not overlaps_a_wall(app, crowd, 0)
    assert np.linalg.norm(crowd - goal, axis=1).max() <= 0.1 + 1e-9


def test_a_field_follows_its_goal_and_the_terrain():
    app = field(shape=(3, 9))
    flow = app.navigation.flow((8.5, 0.5))
    assert flow.directions(3.5, 0.5).tolist() == [1, 0]
    wall(app, (4, 0), (4, 1))
    assert flow.directions(3.5, 0.5).tolist() == [0, 1]
    flow.aim((0.5, 0.5))
    assert flow.directions([[3.5], [0.5]], 0.5).tolist() == [[[-1, 0]], [[0, 0]]]


def test_paths_reaches_and_fields_can_be_drawn():
    app = field()
    app.camera.look_at(4.5, 4.5)
    navigation, (x, y) = app.navigation, map(int, app.camera.to_screen(4.5, 4.5))
    for found in (
        navigation.path((2.5, 2.5), (6.5, 6.5)),
        navigation.reach((5, 5), 2),
        navigation.flow((9, 9)),
    ):
        navigation.draw(found, (255, 0, 0))
        assert app.render()[y, x].tolist() == [255, 0, 0, 255]
    assert app.render()[y, x].tolist() == [80, 160, 60, 255]


def test_a_wide_walkers_field_follows_a_goal_that_moves_within_its_cell():
    """It stands on corners, so the two goals are nearest to (5, 5) and to (6, 6)."""
    flow = field().navigation.flow((5.1, 5.1), Walker(0.9))
    assert flow.costs(2, 2) == pytest.approx(3 * math.sqrt(2))
    flow.aim((5.9, 5.9))
    assert flow.costs(2, 2) == pytest.approx(4 * math.sqrt(2))

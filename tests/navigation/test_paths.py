import math

import numpy as np
import pytest
from grids import (
    GRIDS,
    all_cells,
    along,
    dijkstra,
    field,
    links,
    on_each_orientation,
    on_every_grid,
    overlaps_a_wall,
    rough,
    under,
    wall,
)

import isoecs
from isoecs.components import Transform
from isoecs.navigation import Navigator, Walker

SQUARE = [grid for grid in GRIDS.values() if grid.orientation != "hexagonal"]


def free_nodes(app, seed, count):
    return np.random.default_rng(seed).choice(np.flatnonzero(~app.terrain.solid.ravel()), count)


@on_every_grid
@pytest.mark.parametrize("build", [{}, {"diagonal": False}, {"step": 0.5, "drop": 1.0}], ids=str)
def test_a_path_is_as_cheap_as_dijkstras_or_ends_nearest_to_the_goal(grid, build):
    for seed in range(3):
        app = rough(grid, seed, costs=seed > 0, heights=seed > 1)
        (cells, centers), graph = all_cells(app), links(app, **build)
        for start in free_nodes(app, seed, 2):
            costs = dijkstra(graph, [start])
            for goal in range(0, len(cells), 3):
                path = app.navigation.path(centers[start], centers[goal], Walker(**build), smooth=False)
                nodes = [np.flatnonzero((cells == cell).all(axis=1))[0] for cell in path.cells]
                assert nodes[0] == start
                assert graph[nodes[:-1], nodes[1:]].sum() == pytest.approx(costs[nodes[-1]])
                assert path.complete == (costs[goal] < math.inf)
                apart = np.linalg.norm(centers - centers[goal], axis=1)
                assert apart[nodes[-1]] == pytest.approx(apart[costs < math.inf].min())
                if path.complete:
                    assert path.cost == pytest.approx(costs[goal])
                    assert path.end == pytest.approx(tuple(centers[goal]))


@on_every_grid
@pytest.mark.parametrize("radius", [0.05, 0.25, 0.45, 0.8, 1.2])
def test_a_smoothed_path_clears_the_walls_and_costs_no_more(grid, radius):
    app = rough(grid, 4, walls=0.15 if radius < 0.5 else 0.015, costs=True, shape=(24, 24))
    centers, tried = all_cells(app)[1], 0
    random = np.random.default_rng(1)

    def cost_between(start, end):
        (points, spacing), aside = along([start, end]), (end - start)[::-1] * (1e-6, -1e-6)
        return max(under(app, app.terrain.cost, points + way).sum() for way in (aside, -aside)) * spacing

    for start, goal in centers[free_nodes(app, 0, (14, 2))] + random.uniform(-0.3, 0.3, (14, 2, 2)):
        if overlaps_a_wall(app, [start], radius + 0.02):
            continue
        plain = app.navigation.path(start, goal, Walker(radius), smooth=False)
        if plain is None:
            continue
        path, tried = app.navigation.path(start, goal, Walker(radius)), tried + 1
        assert not overlaps_a_wall(app, along(path.points, 0.05)[0], radius - 1e-3)
        assert path.cost == pytest.approx(
            sum(map(cost_between, path.points, path.points[1:])), rel=0.01, abs=0.01
        )
        assert path.cost <= plain.cost * (1 + 1e-5)
        assert (tuple(path.points[0]), path.end) == (tuple(start), plain.end)
    assert tried >= 3


@on_each_orientation
def test_a_smoothed_path_climbs_no_cliff(grid):
    app = rough(grid, 5, walls=0, heights=True, shape=(16, 16))
    terrain, centers = app.terrain, all_cells(app)[1]
    for start, goal in centers[free_nodes(app, 0, (30, 2))]:
        points = along(app.navigation.path(start, goal, Walker(drop=1)).points, 0.01)[0]
        cells = np.column_stack(grid.cells_at(*points.T))
        is_a_side = np.isclose(np.hypot(*np.diff(grid.centers(*cells.T))), 1)  # and not a corner
        ramp, rise = under(app, terrain.ramp, points), np.diff(under(app, terrain.height, points))
        assert ((rise <= 0.3) | ramp[1:] | ramp[:-1])[is_a_side].all()


@on_every_grid
def test_open_ground_is_crossed_in_one_straight_line(grid):
    start, goal = np.add(grid.center(3, 4), (0.2, -0.1)), np.add(grid.center(26, 19), (-0.3, 0.1))
    path = field(grid, (30, 30)).navigation.path(start, Transform(*goal))
    assert path.points == pytest.approx(np.array([start, goal]))
    assert (path.cost, path.length) == pytest.approx([math.dist(start, goal)] * 2)


def test_smoothing_keeps_to_a_road_round_a_swamp():
    app = field(shape=(9, 9))
    app.terrain.set(*np.mgrid[1:9, :8], cost=10)
    path = app.navigation.path((0.5, 0.5), (8.5, 8.5))
    assert 15 < path.cost <= 14 + math.sqrt(2) + 1e-6
    assert path.cost == pytest.approx(path.length)


@pytest.mark.parametrize("grid", SQUARE, ids=str)
@pytest.mark.parametrize("radius", [0, 0.25])
def test_nothing_steps_or_sees_between_walls_that_meet_at_a_corner(grid, radius):
    app, walker = field(grid, (40, 40), origin=(-20, -20)), Walker(radius)
    wall(app, grid.cell_at(1.5, 0.5), grid.cell_at(0.5, 1.5))
    navigation = app.navigation
    for start, goal in [((0.5, 0.5), (1.5, 1.5)), ((1.5, 1.5), (0.5, 0.5))]:
        assert navigation.path(start, goal, walker).length > 4
        assert not navigation.can_walk(start, goal, walker)
        assert grid.cell_at(*goal) not in navigation.reach(start, 4, walker)
        assert navigation.flow(goal, walker).directions(*start) @ np.subtract(goal, start) < 0
        assert not navigation.line_of_sight(start, goal)
        assert list(grid.cell_at(*goal)) not in navigation.field_of_view(start, 5).tolist()


def test_a_corner_that_two_walls_shut_off_cannot_be_left_or_entered():
    app = field()
    wall(app, (1, 0), (0, 1))
    for start, goal in [((0.5, 0.5), (1.5, 1.5)), ((1.5, 1.5), (0.5, 0.5)), ((1, 1), (0.99, 0.99))]:
        assert app.navigation.path(start, goal, nearest=False) is None
        assert not app.navigation.line_of_sight(start, goal)


@pytest.mark.parametrize("gap", [1, 2, 3, 4])
def test_a_walker_passes_a_gap_of_its_own_width_and_no_narrower(gap):
    app = field(shape=(20, 20))
    wall(app, *[(10, j) for j in range(20) if not 8 <= j < 8 + gap])
    for radius, passes in [(gap / 2 - 0.2, True), (gap / 2, True), (gap / 2 + 0.01, False)]:
        assert app.navigation.path((4, 4), (16, 16), Walker(radius)).complete == passes


def test_a_cliff_is_climbed_by_its_ramp_and_left_anywhere_by_one_who_jumps():
    heights = np.zeros((10, 10))
    heights[:, 5:] = 1
    app = field(shape=(10, 10), heights=heights)
    low, high = (2.5, 1.5), (7.5, 1.5)
    assert not app.navigation.path(low, high).complete
    assert app.navigation.path(low, high, Walker(step=1)).length == pytest.approx(5)
    app.terrain.set(4, 8, ramp=True)
    assert [4, 8] in app.navigation.path(low, high, Walker(drop=1)).cells.tolist()
    assert [4, 8] in app.navigation.path(high, low).cells.tolist()
    assert app.navigation.path(high, low, Walker(drop=1)).length == pytest.approx(5)


def test_holes_are_walked_round_unless_the_walker_needs_no_floor():
    app = field()
    app.layers[0].paste(5, 0, np.full((12, 1), -1))
    assert not app.navigation.path((2, 2), (9, 2)).complete
    assert app.navigation.path((2, 2), (9, 2), Walker(needs_floor=False)).complete


def test_a_blocked_goal_is_neared_from_the_walkers_side():
    app = field()
    wall(app, (6, 6))
    assert app.navigation.path((1.5, 6.5), (6.5, 6.5)).end == (5.5, 6.5)
    assert app.navigation.path((6.5, 11.5), (6.5, 6.5)).end == (6.5, 7.5)
    assert app.navigation.path((1.5, 6.5), (500_000, 6.5)).end == (11.5, 6.5)


def test_a_goal_against_a_wall_is_reached_as_nearly_as_the_walker_fits():
    app = field()
    wall(app, (6, 6))
    path = app.navigation.path((1.5, 6.5), (5.95, 6.5), Walker(0.4))
    assert path.complete
    assert path.end == pytest.approx((5.6, 6.5), abs=0.002)


def test_a_walker_that_leans_on_a_wall_or_is_inside_one_walks_off():
    app = field()
    wall(app, *[(i, 6) for i in range(12)])
    assert app.navigation.path((1.7, 5.71), (9.5, 4.5), Walker(0.3)).length == pytest.approx(
        math.hypot(7.8, 1.21)
    )
    assert app.navigation.path((1.5, 6.3), (9.5, 4.5)).complete


def test_a_goal_shut_in_a_room_does_not_send_the_search_over_a_huge_map():
    app = field(shape=(700, 700))
    wall(app, *[(i, j) for i in range(350, 357) for j in range(350, 357) if {i, j} & {350, 356}])
    path = app.navigation.path((300.5, 353.5), (353.5, 353.5))
    assert (path.end, path.complete) == ((349.5, 353.5), False)
    assert np.count_nonzero(app.navigation.survey.scratch.cost) < 10_000


def test_within_bounds_what_a_path_may_cost():
    path = field(shape=(30, 30)).navigation.path((0.5, 0.5), (29.5, 0.5), within=7)
    assert (path.end, path.complete) == ((7.5, 0.5), False)


def test_cells_are_avoided_for_one_question_only():
    app = field(shape=(1, 9))
    others = {(0, 0), (4, 0), (50, 50)}
    assert app.navigation.path((0.5, 0.5), (8.5, 0.5), avoid=others).end == (3.5, 0.5)
    assert list(app.navigation.reach((0.5, 0.5), 20, avoid=others)) == [(i, 0) for i in range(4)]
    assert app.navigation.path((0.5, 0.5), (8.5, 0.5)).complete


@on_every_grid
@pytest.mark.parametrize("radius", [0.25, 1.4])
def test_answers_after_edits_are_those_of_a_new_navigator(grid, radius):
    app, random = rough(grid, 6, walls=0, shape=(30, 30)), np.random.default_rng(0)
    cells, start = all_cells(app)[0], grid.center(12, 10)
    for i, j in random.permutation(cells)[:25].tolist():
        app.navigation.reach(start, math.inf, Walker(radius))
        app.terrain.set(i, j, solid=random.random() < 0.6, cost=random.choice([0.25, 3]))
        app.layers[0].set(*random.choice(cells), 0, height=1)
        kept, new = (
            each.reach(start, math.inf, Walker(radius)) for each in (app.navigation, Navigator(app.terrain))
        )
        assert np.array_equal(kept.cells, new.cells)
        assert np.array_equal(kept.costs, new.costs)


def test_with_no_map_nothing_is_in_the_way():
    navigation = isoecs.App().navigation
    assert navigation.path((0, 0), (3, 4)).length == 5
    assert navigation.line_of_sight((0, 0), (3, 4))
    assert len(navigation.reach((0, 0), 5)) == len(navigation.field_of_view((0, 0), 5)) == 0


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda it: it.path((math.nan, 0), (1, 1)), "start must be a point"),
        (lambda it: it.path((0, 0), (1e300, 1)), "goal must be a point"),
        (lambda it: it.path((0, 0), "home"), "goal must be a point"),
        (lambda it: it.path(7, (1, 1)), "start must be a point"),
        (lambda it: it.path((0, 0), (1, 1), 0.5), "must be a Walker"),
        (lambda it: it.path((0, 0), (1, 1), Walker(9)), "radius must be a number from 0 to 8"),
        (lambda it: it.path((0, 0), (1, 1), avoid=[(0.5, 1)]), "whole numbers"),
        (lambda it: it.reach((0, 0), -1), "budget"),
        (lambda it: it.flow([(0, 0), (1, math.inf)]), "goals must be points"),
        (lambda it: it.flow((0, 0)).directions([1, 2], [1, 2, 3]), "of one shape"),
        (lambda it: it.lines_of_sight(np.zeros((2, 2)), np.zeros((3, 2))), "cannot be paired"),
        (lambda it: it.field_of_view((0, 0), 1e6), "radius"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ask, message):
    with pytest.raises(isoecs.InvalidValueError, match=message):
        ask(field().navigation)


def test_a_cost_that_is_set_after_the_first_search_counts_in_the_next():
    app = field(shape=(1, 9))
    assert app.navigation.path((0.5, 0.5), (8.5, 0.5)).cost == pytest.approx(8)
    app.terrain.set(4, 0, cost=5)
    assert app.navigation.path((0.5, 0.5), (8.5, 0.5)).cost == pytest.approx(12)


def test_walkers_keep_to_a_floor_that_is_laid_after_the_first_search():
    app = field(cells=np.full((5, 5), -1))
    assert app.navigation.path((0.5, 0.5), (4.5, 4.5)).complete
    for i in range(5):
        app.layers[0].set(i, 0, 0)
    path = app.navigation.path((0.5, 0.5), (4.5, 4.5))
    assert (path.complete, path.end) == (False, (4.5, 0.5))

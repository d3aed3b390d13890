import numpy as np
import pytest
from physics_rig import GRIDS, drawn, lay_walls, new_app, spawn

from isoecs import App, InvalidValueError
from isoecs.components import Box, Transform


def cells(app, name):
    app.terrain.update()
    (first_i, first_j), (j, i) = app.terrain.origin, np.nonzero(getattr(app.terrain, name))
    return set(zip((i + first_i).tolist(), (j + first_j).tolist(), strict=True))


def test_water_blocks_walking_and_walls_block_sight_too_even_when_hidden():
    app = drawn(".~#")
    app.layers[1].visible = False
    assert (cells(app, "solid"), cells(app, "opaque")) == ({(1, 0), (2, 0)}, {(2, 0)})


def test_layers_are_summed_wherever_they_lie_and_may_come_and_go():
    app = new_app()
    app.add_tiles([[0, 0]], ["grass"], costs={"grass": 3})
    pond = app.add_tiles([[0, -1, 1]], ["water", "ramp"], origin=(-2, 0), solid="water", costs={"ramp": 0.5})
    assert cells(app, "floor") == {(-2, 0), (0, 0), (1, 0)}
    assert app.terrain.cost.tolist() == [[1, 1, 0.5, 3]]
    app.layers.remove(pond)
    assert (cells(app, "solid"), app.terrain.origin) == (set(), (0, 0))


def test_edits_are_reported_by_block_and_an_idle_update_reports_none():
    app = drawn("....", "....")
    app.terrain.update()
    revision = app.terrain.revision
    app.terrain.update()
    assert app.terrain.edits_since(revision) == []
    app.layers[1].set(2, 1, 0)
    assert cells(app, "solid") == {(2, 1)}
    assert app.terrain.edits_since(revision) == [(2, 1, 3, 2)]
    app.layers.pop()
    app.terrain.update()
    assert app.terrain.edits_since(revision) == [(0, 0, 4, 2)]


def test_marks_overrule_tiles_outlast_new_layers_and_can_be_saved():
    app, other = drawn("##.."), drawn("##..")
    app.terrain.set(0, 0, opaque=False)
    app.terrain.set([1, -3], [0, 5], solid=[False, True])
    app.terrain.set(3, 0, opaque=True, cost=4)
    app.add_tiles([[0]], ["grass"], origin=(-9, -9))
    other.terrain.restore(app.terrain.state())
    for each in (app, other):
        assert (cells(each, "solid"), cells(each, "opaque")) == ({(0, 0), (-3, 5)}, {(3, 0), (-3, 5)})
        assert each.terrain.cost.max() == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda app: app.terrain.set(0.5, 0, solid=True), "whole numbers"),
        (lambda app: app.terrain.set(0, 0, cost=0), "cost must be from"),
        (lambda app: app.terrain.set([0, 1], 0, solid=[True] * 3), "solid must be"),
        (lambda app: app.terrain.set(90_000, 90_000, solid=True), "limit"),
        (lambda app: app.add_tiles([[0]], ["water"], solid=["watr"]), 'did you mean "water"'),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    app = drawn(".#")
    with pytest.raises(InvalidValueError, match=message):
        call(app)
    assert (cells(app, "solid"), app.terrain.extent) == ({(1, 0)}, (0, 0, 2, 1))


def test_a_ramp_of_two_cells_is_one_slope():
    app = new_app()
    app.add_tiles([[0], [1], [1], [0]], ["grass", "ramp"], heights=[[0], [0.3], [0.7], [1]], ramps="ramp")
    app.terrain.update()
    ys = np.linspace(0, 3.9, 40)
    assert app.terrain.height_at(0.2, ys) == pytest.approx(np.clip((ys - 1) / 2, 0, 1))


@pytest.mark.parametrize("grid", GRIDS)
def test_a_static_body_covers_its_cell_while_it_stands(grid):
    app = new_app(grid)
    lay_walls(app, np.zeros((8, 8), bool))
    tree, twin = (spawn(app, app.grid.center(3, 5), 0.3, "static") for _ in range(2))
    spawn(app, app.grid.center(1, 1)), spawn(app, app.grid.center(2, 2), kind="static", sensor=True)
    assert cells(app, "solid") == cells(app, "opaque") == {(3, 5)}
    app.world.teleport(twin, *app.grid.center(6, 2))
    assert cells(app, "solid") == {(3, 5), (6, 2)}
    app.world.despawn(tree)
    assert cells(app, "solid") == {(6, 2)}


def test_a_fence_covers_every_cell_along_it_and_a_low_one_hides_nothing():
    app = drawn(*["....."] * 3)
    fence = spawn(app, (2.5, 1.5), Box(3, 0.1, 0.4), "static")
    assert (cells(app, "solid"), cells(app, "opaque")) == ({(1, 1), (2, 1), (3, 1)}, set())
    app.world.get(fence, Transform).y = 1
    assert cells(app, "solid") == {(i, j) for i in (1, 2, 3) for j in (0, 1)}


def test_a_cells_point_is_on_the_ground_as_it_is_now():
    app = App()
    app.assets.add_image("grass", np.full((32, 64, 4), 255, np.uint8))
    ground = app.add_tiles([[0, 0]], ["grass"], heights=[[0, 2]])
    assert app.terrain.point(1, 0) == (1.5, 0.5, 2)
    ground.set(1, 0, 0, height=0.5)
    assert app.terrain.point(1, 0) == (1.5, 0.5, 0.5)


def test_the_empty_parts_of_a_sparse_map_are_plain_until_they_are_edited():
    app, cells = new_app(), np.full((1100, 1100), -1)
    cells[0, 0] = cells[-1, -1] = 0
    layer = app.add_tiles(cells, ["grass"])
    terrain = app.terrain
    terrain.set(700, 10, solid=True, cost=3)
    assert (terrain.floor.sum(), terrain.solid.sum(), terrain.cost.sum()) == (2, 1, 1100**2 + 2)
    layer.set(0, 0, -1)
    layer.set(10, 700, 0)
    terrain.unset(700, 10)
    assert np.argwhere(terrain.floor).tolist() == [[700, 10], [1099, 1099]]
    assert not terrain.solid.any()

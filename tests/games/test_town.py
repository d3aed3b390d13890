"""The town builder, played with the pointer and the keys."""

import numpy as np
import pytest

from isoecs.components import Mesh, Transform
from isoecs.testing import Cell

GRASS, ROAD, WATER, LOT = range(4)


def point_at(game, x, y):
    game.app.camera.look_at(x, y)
    return game.app.camera.to_screen(x, y)


def test_the_ghost_says_where_a_building_fits_and_only_there_is_it_bought(game, player):
    ghost = game.world.get(game.ghost, Mesh)
    player.click("Tenement")
    for place, objection in [((34, 34.5), "It must touch a road"), ((28, 28.5), "Something is in the way")]:
        player.click(point_at(game, *place))
        player.find(objection)
        assert ghost.tint[0] > ghost.tint[1]
    assert game.coins == 1500
    player.hover(point_at(game, 34, 30.5))
    assert ghost.visible
    assert ghost.tint[1] > ghost.tint[0]
    player.click(point_at(game, 34, 30.5))
    assert game.coins == 1500 - 220
    assert (game.ground.cells[29:32, 32:36] == LOT).all()


def test_a_road_is_dragged_as_far_as_the_money_goes(game, player):
    game.coins = 2 * 7
    player.drag(Cell(29, 33), Cell(33, 38))
    assert game.coins == 0
    assert (game.ground.cells[33, 29:34] == ROAD).all()
    assert game.ground.cells[34:37, 33].tolist() == [ROAD, ROAD, GRASS]


def test_demolition_pays_half_back_and_people_leave(game, player):
    player.until(lambda: len(game.people()) == 40)
    player.press("6")
    player.click(game.building_at(29, 26))
    assert game.coins == 1500 + 30
    assert (game.ground.cells[26:28, 29:31] == GRASS).all()
    player.until(lambda: len(game.people()) == 20)


def test_the_wheel_the_keys_and_the_minimap_move_the_view_and_build_nothing(game, player):
    camera, zoom = game.app.camera, game.app.camera.zoom
    player.scroll(4, over=(640, 360))
    assert camera.zoom == pytest.approx(2 * zoom)
    player.hold("d", seconds=0.25)
    assert camera.to_screen(28, 28)[0] == pytest.approx(640 - 200, abs=1)
    player.click(game.app.minimap.to_screen(10, 40))
    assert camera.to_world(640, 360) == pytest.approx((10, 40), abs=0.5)
    assert game.coins == 1500


def test_taxes_pay_for_a_town_of_a_thousand_who_keep_to_its_roads(game, player):
    homes = [("Tenement", 220, (x, y)) for x in (21, 17, 13, 9, 5) for y in (26.5, 30.5)]
    halls = [("Guildhall", 450, (x, y)) for x, y in [(35, 26), (35, 31), (32, 20)]]
    for kind, cost, place in [*homes[:4], halls[0], *homes[4:], *halls[1:]]:
        player.until(lambda cost=cost: game.coins >= cost, seconds=30)
        player.click(kind)
        player.click(point_at(game, *place))
    player.until(lambda: game.won)
    player.click("Keep building")
    people = game.people()
    before = game.world.read(people, Transform, "x"), game.world.read(people, Transform, "y")
    player.wait(0.5)
    x, y = game.world.read(people, Transform, "x"), game.world.read(people, Transform, "y")
    assert len(people) >= 1000
    assert (np.hypot(x - before[0], y - before[1]) > 0.1).mean() > 0.95
    under = game.ground.cells[y.astype(int), x.astype(int)]
    assert not np.isin(under, (WATER, LOT)).any()
    assert (under == ROAD).mean() > 0.95
    assert game.app.render()[..., :3].std() > 10


def test_a_demolished_bridge_leaves_the_river_and_can_be_laid_again(game, player):
    for key, left in [("6", WATER), ("1", ROAD)]:
        player.press(key)
        player.click(point_at(game, 41.5, 28.5))
        assert game.ground.cells[28, 41] == left

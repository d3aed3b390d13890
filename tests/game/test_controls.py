import math

import pytest
from castaway import decals, give, held, here, pixel, put

from isoecs.components import Animation, DayCycle, Sprite
from isoecs.game.common import heros, nearby, quests, the_hero
from isoecs.game.components import Health, Hearth, Hero, Journal, Returning
from isoecs.game.events import Refused
from isoecs.game.voyage import island_of


def test_a_key_walks_him_that_way_on_the_screen_and_ends_the_first_quest(app, driver):
    goal = here(app, -3.8 / math.sqrt(2), 3.8 / math.sqrt(2))
    driver.hold("a", seconds=1)
    assert here(app) == pytest.approx(goal, abs=0.25)
    assert len(decals(app, "footprint")) >= 3
    driver.hold("d", seconds=1)
    driver.hold("a", seconds=1)
    driver.wait(0.5)
    assert heros(app, Journal).done == [quests(app)["awake"].id]
    assert heros(app, Animation).clip == "idle"


def test_the_sea_stops_him(app, driver):
    start = here(app)
    driver.hold("s", seconds=4)
    assert math.dist(start, here(app)) > 2
    x, y = map(int, here(app))
    assert 0 < island_of(app, 3).shore[y, x] < 1.5


def test_a_click_on_a_tree_fells_it_and_it_grows_back_out_of_sight(app, driver):
    tree = put(app, "tree", -2, 2)
    driver.click(pixel(app, tree))
    driver.until(lambda: tree not in app.world)
    assert held(app) == {"wood": 3}
    ((stump, (returning, sprite)),) = app.world.query(Returning, Sprite)
    assert sprite.image == "stump"
    returning.due = 0
    driver.wait(2.1)
    assert stump in app.world
    app.world.teleport(the_hero(app), *here(app, -14, -14))
    driver.until(lambda: stump not in app.world, seconds=3)


def test_crafting_takes_the_ingredients_and_the_club_shows_in_his_hand(app, driver):
    give(app, wood=4)
    driver.press("c")
    assert app.paused
    assert not driver.find("castaway:spear").enabled
    driver.click("castaway:club")
    driver.press("escape")
    assert app.scenes.stack == ["play"]
    assert held(app) == {"wood": 1}
    assert heros(app, Animation).layers == ("goblin_club",)


def test_gear_is_dragged_on_and_clicked_off(app, driver):
    give(app, helmet=1, wood=1)
    driver.press("i")
    driver.drag("Wood", "helmet")
    assert heros(app, Animation).layers == ()
    driver.drag("Shell helmet", "helmet")
    assert (heros(app, Animation).layers, held(app)) == (("goblin_helmet",), {"wood": 1})
    driver.click("helmet")
    assert (heros(app, Animation).layers, held(app)) == ((), {"wood": 1, "helmet": 1})


def test_meat_roasts_only_by_a_fire_and_heals(app, driver):
    give(app, raw_meat=2)
    driver.press("c")
    driver.click("castaway:roast")
    driver.click("close")
    app.world.despawn(nearby(app, Hearth, here(app))[0])
    driver.press("c")
    assert not driver.find("castaway:roast").enabled
    driver.press("c", "q")
    assert held(app) == {"raw_meat": 1, "roast": 1}  # he is not hurt
    heros(app, Health).lost = 50
    driver.press("q")
    assert (heros(app, Health).lost, held(app)) == (5, {"raw_meat": 1})


def test_a_palisade_goes_where_there_is_room_and_blocks_the_way(app, driver):
    give(app, wood=3)
    driver.press("c")
    driver.click("castaway:palisade")
    driver.click(app.camera.to_screen(*here(app)))
    driver.assert_event(Refused, times=1)
    start = here(app)
    driver.click(app.camera.to_screen(*here(app, -1, 0)))
    driver.click((600, 300), button="mouse_right")
    assert (held(app), heros(app, Hero).placing) == ({"palisade": 1}, "")
    driver.hold("a", "w", seconds=1)
    assert start[0] - here(app)[0] == pytest.approx(0.25, abs=0.05)


def test_the_raft_says_what_it_lacks(app, driver):
    give(app, wood=12, rope=1)
    driver.click(pixel(app, put(app, "raft_site", -1, 1)))
    driver.until(lambda: driver.events(Refused, reason="You still need Rope \N{MULTIPLICATION SIGN}2."))
    assert held(app) == {"wood": 12, "rope": 1}


def test_the_sea_moves_and_the_fire_lights_the_night(app):
    sea = slice(600, 700), slice(0, 400)
    first = app.step()[sea].copy()
    app.tick(15)
    assert (app.step()[sea] != first).any(axis=2).mean() > 0.5

    ((_, (cycle,)),) = app.world.query(DayCycle)
    cycle.hour = 0
    app.tick(31)
    frame, (x, y) = app.step(), map(int, app.camera.to_screen(*here(app, 1, -2)))
    assert frame[y, x - 45, 0] > 2 * frame[y, x - 450, 0].astype(int)


def test_the_pages_turn_by_key_and_by_tab_and_open_from_the_corner(app, driver):
    driver.click("pack")
    assert app.scenes.stack == ["play", "pack"]
    driver.press("c")
    assert app.scenes.stack == ["play", "crafting"]
    driver.click("Journal")
    assert app.scenes.stack == ["play", "journal"]
    driver.press("j")
    assert app.scenes.stack == ["play"]


def test_gains_of_one_item_add_up_on_one_line_which_then_goes(app, driver):
    give(app, wood=2, flint=1)
    give(app, wood=3)
    app.tick()
    assert app.gui.find("Wood \N{MULTIPLICATION SIGN}5 ")
    app.tick(150)
    assert not [each for each in app.gui.showing() if "\N{MULTIPLICATION SIGN}" in each.label]


def test_the_wheel_zooms_in_steps_that_lead_back_to_where_they_began(app):
    zooms = []
    for notch in (1, 1, -1, -1, -1):
        app.input.scroll(notch)
        app.tick()
        zooms.append(app.camera.zoom)
    assert zooms[4] < zooms[3] == 1 < zooms[2] == zooms[0] < zooms[1]


def test_of_two_helmets_that_are_dragged_on_one_stays_in_the_pack(app, driver):
    give(app, helmet=2)
    driver.press("i")
    driver.drag("Shell helmet", "helmet")
    assert (heros(app, Animation).layers, held(app)) == (("goblin_helmet",), {"helmet": 1})
    driver.click("helmet")
    assert held(app) == {"helmet": 2}


def test_wood_that_is_spent_in_the_middle_of_the_work_builds_no_raft(app, driver):
    give(app, wood=12, rope=3)
    driver.click(pixel(app, site := put(app, "raft_site", -1, 1)))
    driver.until(lambda: heros(app, Hero).worked)
    driver.press("c")
    driver.click("castaway:club")
    driver.press("escape")
    driver.until(lambda: not heros(app, Hero).target)
    assert site in app.world
    assert held(app) == {"wood": 9, "rope": 3}


def test_he_gives_up_on_a_tree_that_he_cannot_get_to(app, driver):
    tree, (x, y) = put(app, "tree", -4, -1), map(math.floor, here(app, -4, -1))
    ring = [(x + i, y + j) for i in range(-2, 3) for j in range(-2, 3) if 2 in (abs(i), abs(j))]
    app.terrain.set(*zip(*ring, strict=True), solid=True)
    driver.click(pixel(app, tree))
    assert heros(app, Hero).target == tree
    driver.until(lambda: not heros(app, Hero).target, seconds=5)
    assert tree in app.world

import math

import numpy as np
import pytest
from castaway import decals, dummy, give, held, here, pixel, put, teach

from isoecs.components import DayCycle
from isoecs.game import combat, inventory
from isoecs.game.common import heros, items, place_of, spells, the_hero
from isoecs.game.components import Dashing, Enemy, Fighter, Health, Journal, Mana
from isoecs.game.events import Healed, Hurt, Refused

ANGRY = {"angry": True}


def lost(app, *entities):
    return [app.world.get(entity, Health).lost for entity in entities]


def test_one_click_fights_a_crab_to_its_death_and_its_shell_is_picked_up(app, driver):
    crab = put(app, "crab", -2, 2)
    driver.click(pixel(app, crab))
    driver.until(lambda: "shell" in held(app))
    driver.assert_event(Hurt, entity=crab, amount=4, times=6)
    assert decals(app, "blood")
    driver.until(lambda: crab not in app.world)


def test_armour_multiplies(app):
    give(app, shield=1, helmet=1)
    for gear in ("shield", "helmet"):
        inventory.wear(app, items(app)[gear])
    combat.hit(app, the_hero(app), spells(app)["slash"], 50, (0, 0))
    assert heros(app, Health).lost == pytest.approx(50 * 0.75 * 0.8)


def test_a_fireball_must_be_learned_and_paid_for_and_bursts_on_a_group(app, driver):
    pair, apart = [dummy(app, -3, 3), dummy(app, -3.7, 3)], dummy(app, -3, -1)
    driver.click(pixel(app, pair[0]), button="mouse_right")
    assert heros(app, Mana).spent == 0
    teach(app, "fireball")
    driver.click(pixel(app, pair[0]), button="mouse_right")
    driver.wait(1)
    assert lost(app, *pair, apart, the_hero(app)) == [24, 24, 0, 0]
    assert len(decals(app, "scorch")) == 2  # the other is under the campfire
    heros(app, Mana).spent = 70
    driver.press("1")
    driver.assert_event(Refused, reason="Not enough mana.")


def test_a_palisade_takes_an_imps_fireball(app, driver):
    imp = put(app, "imp", -4, 0, Enemy=ANGRY, Fighter={"speed": 0})
    driver.until(lambda: app.world.get(imp, Fighter).ready_at)
    wall = put(app, "palisade_y", -2, 0)
    driver.wait(2)
    assert lost(app, wall, the_hero(app)) == [7, 0]


def test_a_fireball_scorches_the_side_of_a_wall(app, driver):
    x, y = map(int, here(app, -3, 0))
    app.terrain.set(x, np.arange(y - 1, y + 2), solid=True, opaque=True)
    teach(app, "fireball")
    driver.click(app.camera.to_screen(*here(app, -6, 0)), button="mouse_right")
    driver.wait(1)
    assert pytest.approx((-1, 0, 0)) in [decal.direction for decal in decals(app, "scorch")]


def test_frost_chills_those_near_and_lightning_leaps_on(app, driver):
    row = [dummy(app, -2 - 2.5 * index, 2 + 2 * index) for index in range(3)]
    teach(app, "frost")
    teach(app, "lightning")
    driver.press("3")
    driver.wait(0.5)
    assert [app.world.get(each, Fighter).chilled_until > app.world.time for each in row] == [
        True,
        False,
        False,
    ]
    driver.hover(pixel(app, row[0]))
    driver.press("4")
    driver.wait(0.5)
    assert lost(app, *row) == [18 + 32, 32, 32]


def test_a_dash_cannot_be_hit(app, driver):
    with driver.holding("a"):
        driver.press("space")
        driver.until(lambda: app.world.has(the_hero(app), Dashing), seconds=0.3)
    combat.hit(app, the_hero(app), spells(app)["slash"], 50, (0, 0))
    assert heros(app, Health).lost == 0


def test_a_shaman_heals_its_friends_and_flees(app, driver):
    shaman, friend = put(app, "shaman", -1, -1, Enemy=ANGRY), dummy(app, -3, 0)
    app.world.get(friend, Health).lost = 300
    driver.until(lambda: driver.events(Healed, entity=friend, amount=20), seconds=2)
    driver.until(lambda: math.dist(place_of(app, shaman), here(app)) > 3.5, seconds=5)


def test_a_boar_charges_from_afar_and_a_bat_bites_and_wheels_away(app, driver):
    boar = put(app, "boar", -3, 3, Enemy=ANGRY)
    driver.until(lambda: driver.events(Hurt, amount=16), seconds=2)
    app.world.despawn(boar)
    bat = put(app, "bat", -3, 0, Enemy=ANGRY)
    driver.until(lambda: driver.events(Hurt, amount=5), seconds=4)
    driver.until(lambda: math.dist(place_of(app, bat), here(app)) > 2.2, seconds=1.5)


def test_raiders_come_by_night_and_go_at_dawn(app, driver):
    ((_, (sky,)),) = app.world.query(DayCycle)
    sky.hour = 22
    driver.until(lambda: len(app.world.entities(Enemy)) == 3, seconds=15)
    sky.hour = 6
    driver.wait(1.1)
    assert not len(app.world.entities(Enemy))
    assert heros(app, Journal).tally["do night"] == 1

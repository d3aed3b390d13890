import math

import pytest

from isoecs.components import Animation, DayCycle, Decal, Transform
from isoecs.game import build
from isoecs.game.hero import SPEED, Hero
from isoecs.game.island import Biome, generate

ISLAND = generate(3)


@pytest.fixture
def app():
    return build(3)


def hero(app, kind=Transform):
    ((_, (_, component)),) = app.world.query(Hero, kind)
    return component


def test_a_key_walks_him_that_way_on_the_screen_and_he_leaves_footprints(app):
    at, (x, y) = hero(app), ISLAND.start
    app.input.press("a")
    app.tick(60)
    stride = SPEED / math.sqrt(2)
    assert (at.x, at.y) == pytest.approx((x - stride, y + stride), abs=0.15)
    assert hero(app, Animation).clip == "walk"
    assert sum(decal.image == "footprint" for _, (decal,) in app.world.query(Decal)) >= 3
    app.input.release("a")
    app.tick(30)
    assert hero(app, Animation).clip == "idle"


def test_the_sea_stops_him(app):
    app.input.press("s")
    app.tick(300)
    at = hero(app)
    assert ISLAND.biome[int(at.y), int(at.x)] == Biome.BEACH
    assert ISLAND.shore[int(at.y), int(at.x)] < 1.5


def test_a_click_takes_him_round_the_fire(app):
    goal = ISLAND.camp[0] + 0.5, ISLAND.camp[1] - 1
    app.input.click(*app.camera.to_screen(*goal))
    app.tick(180)
    assert (hero(app).x, hero(app).y) == pytest.approx(goal, abs=0.15)


def test_the_wheel_zooms_and_f3_shows_the_overlay(app):
    app.input.scroll(2)
    app.input.tap("f3")
    app.tick(90)
    assert app.camera.zoom == pytest.approx(1.2**2, abs=0.01)
    assert app.overlay


def test_the_sea_moves_and_the_fire_lights_the_night(app):
    first = app.step()[600:].copy()
    app.tick(30)
    assert (app.step()[600:] != first).any(axis=2).mean() > 0.5
    assert first[..., 2].mean() > 2 * first[..., 0].mean()

    ((_, (cycle,)),) = app.world.query(DayCycle)
    cycle.hour = 0
    app.tick(30)
    frame, (x, y) = app.step(), map(int, app.camera.to_screen(*ISLAND.camp))
    assert frame[y + 20, x, 0] > 2 * frame[y + 20, x - 400, 0].astype(int)

import math

import numpy as np
import pytest
from physics_rig import drawn, heard, new_app, place, spawn, track

from isoecs.components import Body, Box, Cylinder
from isoecs.physics import Collided, Landed


def test_a_jump_reaches_its_height_and_lands_once():
    app = new_app()
    hero, landings = spawn(app, (0, 0)), heard(app, Landed)
    app.tick()
    assert app.physics.jump(hero, 1.5)
    assert not app.physics.jump(hero, 1.5)
    zs = track(app, hero, 60)[:, 2]
    assert zs.max() == pytest.approx(1.5, abs=0.002)
    assert (zs > 0).sum() / 60 == pytest.approx(2 * math.sqrt(2 * 1.5 / 30), abs=1 / 60)
    assert landings == [Landed(hero, pytest.approx(math.sqrt(2 * 30 * 1.5)))]


@pytest.mark.parametrize(
    ("row", "step", "end"),
    [
        ("..44#", 0.3, (1.7, 0)),
        ("..22#", 0.3, (1.7, 0)),
        ("..222~", 0.6, (4.7, 0.5)),
        ("..11~", 0.1, (1.7, 0)),
        (".12344~", 0.3, (5.7, 1)),
        ("../44~", 0.3, (4.7, 1)),
        ("44....#", 0.3, (5.7, 0)),
        ("44488", 0.3, (2.7, 1)),
    ],
)
def test_steps_and_ramps_are_climbed_and_cliffs_are_not(row, step, end):
    app = drawn(row)
    hero = spawn(app, (0.5, 0.5), walk=(3, 0), step=step)
    app.tick(180)
    assert place(app, hero)[::2] == pytest.approx(end, abs=0.005)


@pytest.mark.parametrize("way", [1, -1])
def test_a_walker_keeps_to_the_slope_of_a_ramp(way):
    app = drawn("../44")
    hero = spawn(app, (2.5 - 2 * way, 0.5), walk=(3 * way, 0))
    xs, _, zs = track(app, hero, 75).T
    assert zs == pytest.approx(np.clip(xs - 2, 0, 1))


@pytest.mark.parametrize("obstacle", ["cells", "wall", "static", "dynamic"])
def test_a_jump_lands_on_top_and_a_walk_drops_off_again(obstacle):
    app = drawn({"cells": "..44....", "wall": "..##...."}.get(obstacle, "........"))
    if obstacle in ("static", "dynamic"):
        spawn(app, (3, 0.5), Box(2, 1, 1), obstacle, mass=1e5)
    hero = spawn(app, (1.5, 0.5), walk=(2, 0))
    app.tick(20)
    assert place(app, hero) == pytest.approx((1.7, 0.5, 0), abs=0.005)
    app.physics.jump(hero, 1.4)
    app.tick(50)
    assert place(app, hero)[2] == 1
    assert app.world.get(hero, Body).grounded
    app.tick(90)
    assert place(app, hero)[0] > 5
    assert place(app, hero)[2] == 0


def test_water_cannot_be_jumped():
    app = drawn("..~..")
    hero = spawn(app, (1.5, 0.5, 5), walk=(5, 0))
    assert track(app, hero, 60)[:, 0].max() < 2


@pytest.mark.parametrize(("z", "meets"), [(0.5, True), (0.9, True), (1.1, False), (2, False)])
def test_things_at_different_heights_pass_each_other(z, meets):
    app = new_app()
    events = heard(app, Collided)
    post, bat = spawn(app, (0, 0), mass=1e5), spawn(app, (-1, 0, z), walk=(3, 0), gravity=0)
    app.tick(60)
    assert [(event.entity, event.other) for event in events] == [(post, bat)] * meets
    assert (place(app, bat)[0] < 0, place(app, bat)[2]) == (meets, z)


def test_one_walks_under_a_beam_and_bumps_into_it_from_below():
    app = new_app()
    spawn(app, (3, 0, 1.5), Box(4, 4, 0.5), "static")
    hero = spawn(app, (0, 0), walk=(3, 0))
    app.tick(40)
    app.physics.jump(hero, 3)
    places = track(app, hero, 30)
    assert places[:, 2].max() == pytest.approx(0.5)
    assert np.diff(places[:, 0]) == pytest.approx(3 / 60)


def test_a_platform_lifts_and_carries_its_rider():
    app = new_app()
    raft = spawn(app, (0, 0), Box(2, 2, 0.2), "kinematic", velocity=(2, 0), z_speed=0.5)
    hero = spawn(app, (0, 0, 0.2))
    app.tick(240)
    assert place(app, raft) == pytest.approx((8, 0, 2))
    assert place(app, hero) == pytest.approx((8, 0, 2.2), abs=0.15)


def test_a_dropped_ball_rebounds_by_the_square_of_its_bounce_and_comes_to_rest():
    app = new_app()
    ball = spawn(app, (0, 0, 4), Cylinder(0.1, 0.2), bounce=0.5)
    zs = track(app, ball, 200)[:, 2]
    assert zs[zs.argmin() :].max() == pytest.approx(1, abs=0.01)
    assert not zs[-20:].any()

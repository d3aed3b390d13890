import math

import numpy as np
import pytest
from physics_rig import GRIDS, drawn, heard, lay_walls, new_app, place, spawn, track

from isoecs import InvalidValueError
from isoecs.components import Body, Box, Cylinder, Prism, Transform
from isoecs.physics import Collided

SHAPES = {"circle": Cylinder(0.3, 1), "box": Box(0.6, 0.6, 1)}


def test_a_walker_reaches_its_speed_and_stops_when_it_wishes_to():
    app = new_app()
    hero = spawn(app, (0, 0), walk=(3, 4))
    steps = np.diff(track(app, hero, 30), axis=0)
    assert steps[-1] == pytest.approx((3 / 60, 4 / 60, 0))
    app.world.get(hero, Body).walk = 0, 0
    before = place(app, hero)
    app.tick(30)
    assert math.dist(before, place(app, hero)) == pytest.approx(5**2 / (2 * 40), abs=5 / 60)
    assert app.world.get(hero, Body).velocity == (0, 0)


@pytest.mark.parametrize("speed", [1, 5, 20, 100, 900])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("field", ["walk", "velocity"])
def test_nothing_drives_a_body_through_a_thin_wall(speed, shape, field):
    app = new_app()
    spawn(app, (3, 0), Box(0.1, 10, 1), "static")
    hero = spawn(app, (2, 0), SHAPES[shape])
    app.add_system(lambda world, dt: setattr(world.get(hero, Body), field, (speed, 0)))
    xs = track(app, hero, 90)[:, 0]
    assert xs.max() < 2.95
    assert xs[-1] == pytest.approx(2.95 - 0.3, abs=0.005)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("wall", ["cells", "bodies"])
def test_sliding_along_a_wall_keeps_its_pace_across_seams(shape, wall):
    app = drawn("#" * 70 if wall == "cells" else "." * 70, "." * 70)
    for i in range(70 if wall == "bodies" else 0):
        spawn(app, (i + 0.5, 0.5), Box(1, 1, 1), "static")
    hero = spawn(app, (1, 1.3), SHAPES[shape], walk=(4.1, -3))
    places = track(app, hero, 900)[60:]
    assert np.diff(places[:, 0]) * 60 == pytest.approx(4.1, rel=1e-3 if wall == "cells" else 0.1)
    assert np.diff(places[:, 0]).mean() * 60 == pytest.approx(4.1, rel=0.003)
    assert places[:, 1] == pytest.approx(1.3, abs=0.002 if wall == "cells" else 0.025)


@pytest.mark.parametrize("radius", [0.02, 0.3])
@pytest.mark.parametrize("speed", [3, 200])
@pytest.mark.parametrize("way", [1, -1])
def test_no_step_passes_a_diagonal_gap(radius, speed, way):
    app = drawn(".#", "#.")
    hero = spawn(app, (1 - way / 2,) * 2, radius, walk=(speed * way,) * 2, acceleration=speed * 30)
    assert ((track(app, hero, 60)[:, :2] - 1) * way < 0).all()


@pytest.mark.parametrize("grid", GRIDS)
def test_a_crowd_never_enters_a_wall_on_any_grid(grid):
    app, random = new_app(grid), np.random.default_rng(3)
    walls = random.random((24, 24)) < 0.25
    walls[:2] = walls[-2:] = walls[:, :2] = walls[:, -2:] = True
    lay_walls(app, walls)
    j, i = np.nonzero(~walls)
    xs, ys = app.grid.centers(i[::3], j[::3])
    crowd = app.world.spawn_many(
        len(xs), Transform.many(xs, ys), Body.many(0.25, mass=random.uniform(1, 30, len(xs)))
    )
    for tick in range(240):
        if tick % 40 == 0:
            app.world.write(crowd, Body, walk=random.uniform(-7, 7, 2) + random.uniform(-2, 2, (len(xs), 2)))
            app.physics.push(int(crowd[tick // 40]), random.uniform(-900, 900, 2))
        app.tick()
        i, j = app.grid.cells_at(*(app.world.read(crowd, Transform, axis) for axis in "xy"))
        assert not walls[j, i].any()
    assert np.median(np.abs(app.world.read(crowd, Transform, "x") - xs)) > 0.5


def test_a_body_that_is_crushed_stays_on_its_side_of_the_wall():
    app = new_app()
    spawn(app, (3, 0), Box(0.05, 10, 1), "static")
    spawn(app, (1, 0), Box(1, 10, 1), "kinematic", velocity=(2, 0))
    assert track(app, spawn(app, (2, 0)), 120)[:, 0].max() < 2.975


def test_light_things_are_pushed_and_heavy_ones_stay():
    app = new_app()
    light, heavy = (spawn(app, (1, y), Box(0.8, 0.8, 1), mass=mass) for y, mass in ((0, 1), (5, 1000)))
    for y in (0, 5):
        spawn(app, (0, y), walk=(3, 0))
    app.tick(120)
    assert place(app, light)[0] > 4
    assert place(app, heavy)[0] == pytest.approx(1, abs=0.02)


def test_knockback_goes_by_mass_and_friction():
    app = new_app()
    crate = spawn(app, (0, 0), mass=2, friction=0.25)
    app.tick()
    app.physics.push(crate, (0, 20))
    app.tick(120)
    assert place(app, crate) == pytest.approx((0, 10**2 / (2 * 10), 0), abs=0.1)


@pytest.mark.parametrize("speed", [4, 60])
def test_a_ball_bounces_by_its_share(speed):
    app = drawn("....#")
    ball = spawn(app, (2.5, 0.5), velocity=(speed, 0), friction=0, bounce=0.5)
    app.tick(40)
    assert app.world.get(ball, Body).velocity == pytest.approx((-speed / 2, 0))


def test_fast_bodies_meet_head_on():
    app = new_app()
    one, other = (spawn(app, (x, 0), velocity=(-x * 21, 0), friction=0, bounce=1) for x in (-5, 5))
    app.tick(10)
    assert app.world.get(one, Body).velocity == pytest.approx((-105, 0))
    assert place(app, other)[0] > 0


def test_a_concave_prism_keeps_its_hollow_and_turns_with_its_heading():
    app, cup = new_app(), Prism([(0, -2), (3, -2), (3, 2), (0, 2), (0, 1), (2, 1), (2, -1), (0, -1)], 1)
    app.world.spawn(Transform(0, 0, heading=math.pi / 2), Body(cup, "static", turns=True))
    hero = spawn(app, (0, -1), walk=(0, 4))
    app.tick(90)
    assert place(app, hero) == pytest.approx((0, 1.7, 0), abs=0.005)


def test_layers_decide_who_meets():
    app = drawn("..~..#..")
    spawn(app, (3.5, 0.5), 0.2, "static", layer="ward", hits="undead")
    hero = spawn(app, (0.5, 0.5), walk=(5, 0))
    fish = spawn(app, (0.5, 0.5), walk=(5, 0), ignores=["barrier", "body"])
    ghost = spawn(app, (0.5, 0.5), walk=(5, 0), layer="undead", hits="ward")
    app.tick(90)
    assert [place(app, each)[0] for each in (hero, ghost, fish)] == pytest.approx([1.7, 3, 4.7], abs=0.005)


def test_one_layer_too_many_is_refused_and_the_game_can_go_on():
    app = new_app()
    last = [spawn(app, (n, 0), layer=f"layer {n}") for n in range(29)][-1]
    hero = spawn(app, (0, 5), layer="layer 0", walk=(1, 0))
    with pytest.raises(InvalidValueError, match=f'entity {last}: "layer 28" .* limit of 32'):
        app.tick()
    app.world.despawn(last)
    app.tick(5)
    assert place(app, hero)[0] > 0


def test_a_wall_is_reported_once_however_far_one_slides_along_it():
    app = drawn("#" * 40, "." * 40)
    events, hero = heard(app, Collided), spawn(app, (1, 1.9), walk=(4, -3))
    app.tick(500)
    (event,) = events
    assert (event.entity, event.other, event.layer) == (hero, None, "wall")
    assert (*event.normal, event.point[1], event.speed) == pytest.approx((0, 1, 0, 1, 3))


def test_bodies_that_meet_are_reported_in_order_and_again_after_they_part():
    app = new_app()
    events = heard(app, Collided)
    pairs = [(spawn(app, (-1, -y), walk=(2, 0)), spawn(app, (1, -y), walk=(-2, 0))) for y in range(20)]
    app.tick(60)
    assert [(event.entity, event.other) for event in events] == pairs
    assert (*events[0].normal, events[0].speed) == pytest.approx((-1, 0, 0, 4))
    app.world.teleport(pairs[3][0], -2, -3)
    app.tick(60)
    assert [(event.entity, event.other) for event in events[20:]] == [pairs[3]]


def test_a_handler_may_despawn_and_its_errors_are_not_swallowed():
    app = new_app()
    victim = spawn(app, (0, 0))
    spawn(app, (-0.5, 0)), spawn(app, (0.5, 0))
    events = heard(app, Collided)
    app.world.on(Collided, lambda event: app.world.despawn(victim))
    app.tick(3)
    assert len(events) == 1
    app.world.on(Collided, lambda event: 1 / 0)
    spawn(app, (9, 0)), spawn(app, (9.1, 0))
    with pytest.raises(ZeroDivisionError):
        app.tick()


@pytest.mark.parametrize(
    "fields", [{"shape": 0}, {"shape": "round"}, {"kind": "fixed"}, {"walk": (math.nan, 0)}, {"hits": [3]}]
)
def test_a_bad_field_is_named(fields):
    with pytest.raises(InvalidValueError, match=f"Body.{next(iter(fields))}"):
        Body(**fields)

import math

import numpy as np
import pytest
from grids import field
from physics_rig import GRIDS, drawn, heard, lay_walls, new_app, place, spawn

from isoecs import InvalidValueError
from isoecs.components import Body, Box, Cylinder, Transform
from isoecs.physics import Struck


def shoot(app, start, velocity, radius=0.1, **fields):
    return spawn(app, start, radius, "projectile", velocity=velocity, **fields)


@pytest.mark.parametrize("start", np.linspace(0, 1, 21))
@pytest.mark.parametrize("speed", [60, 1000])
def test_a_fireball_hits_a_thin_wall_once_on_the_near_side(start, speed):
    app = new_app()
    hits, wall = heard(app, Struck), spawn(app, (5, 0), Box(0.1, 4, 1), "static")
    ball, stood = shoot(app, (start, 0, 0.5), (speed, 0)), []
    app.world.on(Struck, lambda hit: stood.append(place(app, ball)))
    app.tick(20)
    assert [(hit.entity, hit.other) for hit in hits] == [(ball, wall)]
    assert (*hits[0].point, *hits[0].normal, hits[0].speed) == pytest.approx((4.95, 0, 0.5, -1, 0, 0, speed))
    assert stood == [pytest.approx((4.85, 0, 0.5))]
    assert ball not in app.world


@pytest.mark.parametrize(("target_y", "count"), [(-0.5, 1), (0.2, 0), (-1.2, 0)])
def test_a_moving_body_is_hit_where_it_is_as_the_shot_passes(target_y, count):
    """Within the one tick the shot crosses x = 0 half way, when the target has gone half a cell."""
    app = new_app()
    hits = heard(app, Struck)
    spawn(app, (0, target_y), 0.1, "kinematic", velocity=(0, 60))
    shoot(app, (-2, 0, 0.5), (240, 0))
    app.tick(3)
    assert len(hits) == count


@pytest.mark.parametrize("way", [1, -1])
def test_no_shot_or_ray_passes_a_diagonal_gap(way):
    app = drawn(".#", "#.")
    hits, start, end = heard(app, Struck), (1 - way / 2,) * 2, (1 + way / 2,) * 2
    shoot(app, start, (60 * way,) * 2, 0.001)
    app.tick(3)
    assert [hit.point[:2] for hit in hits] == [pytest.approx((1, 1), abs=0.02)]
    assert app.physics.ray(start, end).point[:2] == pytest.approx((1, 1), abs=1e-5)


def test_a_shot_passes_its_owner_water_sensors_and_what_is_low():
    app = drawn("..~....#")
    hits, hero = heard(app, Struck), spawn(app, (0.5, 0.5))
    spawn(app, (4, 0.5), Box(1, 1, 0.4), "static"), spawn(app, (5, 0.5), sensor=True)
    shoot(app, (0.5, 0.5, 0.5), (20, 0), owner=hero)
    app.tick(30)
    assert [(hit.other, hit.layer, hit.point[0]) for hit in hits] == [(None, "wall", pytest.approx(7))]


@pytest.mark.parametrize("speed", [1, 100])
def test_a_shot_that_begins_in_a_wall_hits_it_there(speed):
    app = drawn(".#..")
    hits = heard(app, Struck)
    shoot(app, (1.5, 0.5, 0.5), (speed, 0))
    app.tick(60)
    assert [(hit.layer, hit.point[0]) for hit in hits] == [("wall", pytest.approx(1.5))]


@pytest.mark.parametrize(("row", "z"), [("." * 12, 0), ("4" * 12, 1)])
def test_a_lob_comes_down_where_its_parabola_does(row, z):
    app = drawn(row)
    hits = heard(app, Struck)
    shoot(app, (0.5, 0.5, z), (9, 0), z_speed=5.2, gravity=10)
    app.tick(90)
    assert [(hit.layer, hit.normal) for hit in hits] == [("ground", (0, 0, 1))]
    assert hits[0].point == pytest.approx((0.5 + 9 * 2 * 5.2 / 10, 0.5, z), abs=0.002)


def test_the_second_of_two_killing_shots_flies_on_until_its_range_is_spent():
    app = new_app()
    hits = heard(app, Struck)
    app.world.on(Struck, lambda hit: app.world.despawn(hit.other))
    spawn(app, (2, 0))
    first, second = (shoot(app, (0, 0), (60, 0), range=10) for _ in range(2))
    app.tick(10)
    assert [hit.entity for hit in hits] == [first]
    assert second in app.world
    app.tick()
    assert len(app.world) == 0


def test_a_shot_may_ricochet_or_stick():
    app = drawn("#....#")
    hits = heard(app, Struck)
    ball = shoot(app, (3, 0.5, 0.5), (30, 0), bounce=1)
    app.tick(24)
    assert [hit.point[0] for hit in hits] == pytest.approx([5, 1, 5])
    app.world.get(ball, Body).bounce = 0
    app.world.on(Struck, lambda hit: app.world.remove(hit.entity, Body))
    app.tick(30)
    assert (len(hits), place(app, ball)[0]) == (4, pytest.approx(1.1))


@pytest.mark.parametrize("grid", GRIDS)
def test_rays_stop_where_a_march_through_the_cells_does(grid):
    app, random = new_app(grid), np.random.default_rng(5)
    walls = random.random((50, 50)) < 0.06
    walls[:2] = walls[-2:] = walls[:, :2] = walls[:, -2:] = True
    lay_walls(app, walls)
    along = np.arange(0, 90, 0.004)
    for j, i in random.permutation(np.argwhere(~walls))[:25]:
        (x, y), angle = app.grid.center(i, j), random.uniform(0, 2 * math.pi)
        xs, ys = x + along * math.cos(angle), y + along * math.sin(angle)
        columns, rows = app.grid.cells_at(xs, ys)
        expected = along[walls[rows.clip(0, 49), columns.clip(0, 49)].argmax()]
        assert app.physics.ray((x, y), (xs[-1], ys[-1])).distance == pytest.approx(expected, abs=0.005)


def test_rays_see_bodies_by_layer_and_height_before_any_tick():
    app = drawn("..~.......")
    ray = app.physics.ray
    hero, elf = spawn(app, (0.5, 0.5)), spawn(app, (5, 0.5), Cylinder(0.5, 2), layer="elf")
    assert ray((0.5, 0.5), (9, 0.5)).entity == hero
    assert ray((0.5, 0.5), (9, 0.5), skip=hero).distance == pytest.approx(4)
    assert ray((1, 0.5), (9, 0.5), hits="barrier").distance == pytest.approx(1, abs=1e-5)
    assert ray((1, 0.5), (9, 0.5), ignores="elf") is None
    assert ray((1, 1.2), (9, 1.2)) is None
    assert ray((1, 1.2), (9, 1.2), radius=0.25).entity == elf
    assert ray((1, 0.5, 2.1), (9, 0.5, 2.1)) is None
    down = ray((5, 0.5, 9), (5, 0.5, -9))
    assert (down.entity, down.point, down.normal) == (elf, pytest.approx((5, 0.5, 2)), (0, 0, 1))
    with pytest.raises(InvalidValueError, match="end must be"):
        ray((0, 0), (math.nan, 0))


def test_an_area_holds_the_bodies_that_reach_into_it_nearest_first():
    app = new_app()
    far, near = spawn(app, (2.2, 0), layer="elf"), spawn(app, (0, -1))
    plank, bat = spawn(app, (10, 1.6), Box(30, 0.2, 1), "static"), spawn(app, (0, 0, 3), gravity=0)
    trap, _ = spawn(app, (0.5, 0), sensor=True), spawn(app, (-1.7, -1.7))
    within = app.physics.within
    assert within((0, 0), 2) == [bat, near, plank, far]
    assert within((0, 0, 0), 2, sensors=True) == [trap, near, plank, far]
    assert within((0, 0), 2, hits="elf") == [far]
    assert within((20, 1.6)) == [plank]


@pytest.mark.parametrize("speeds", [(20,), (1000,), (20, 1000)], ids=str)
def test_every_shot_of_a_volley_stops_at_a_wall_that_is_chunks_away(speeds):
    app, struck = field(shape=(64, 64)), []
    app.terrain.set(48, np.arange(64), solid=True)
    app.world.on(Struck, struck.append)
    for n in range(120):
        shot = Body(0.1, "projectile", velocity=(speeds[n % len(speeds)], 0))
        app.world.spawn(Transform(1 + n % 7, 1 + n / 2, 0.5), shot)
    app.tick(180)
    assert [event.point[0] for event in struck] == pytest.approx([48] * 120)

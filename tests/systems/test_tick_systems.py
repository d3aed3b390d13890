"""The systems of a tick that serve the picture, each run by itself."""

import math

import numpy as np
import pytest
from small_scenes import BLUE, GREEN, GREY, RED, WHITE, add_block, color_at, new_app, pixel_of, shot

from isoecs import InvalidValueError
from isoecs.components import Attached, DayCycle, Decal, Light, MaterialClass, Reveal, Sprite, Sun, Transform


@pytest.fixture
def app():
    return new_app(floor=GREY)


def place_of(app, entity):
    at = app.world.get(entity, Transform)
    return at.x, at.y, at.z, at.heading


def test_attach_carries_a_chain_in_one_run_whatever_its_order(app):
    tip, fixed, arm = (app.world.spawn(Transform(0, 0)) for _ in range(3))
    body = app.world.spawn(Transform(5, 6, 1, heading=math.pi / 2))
    app.world.add(tip, Attached(arm, (1, 0, 0)))
    app.world.add(arm, Attached(body, (2, 0, 0.5)))
    app.world.add(fixed, Attached(body, (2, 0, 0), turns=False))
    app.schedule.run_system("attach", 0.1)
    assert place_of(app, tip) == pytest.approx((5, 9, 1.5, math.pi / 2))
    assert place_of(app, fixed) == pytest.approx((7, 6, 1, 0))
    app.world.despawn(body)
    app.schedule.run_system("attach", 0.1)
    assert len(app.world) == 0


def test_attach_refuses_a_circle(app):
    first = app.world.spawn(Transform(0, 0))
    app.world.add(first, Attached(app.world.spawn(Transform(0, 0), Attached(first))))
    with pytest.raises(InvalidValueError, match="circle"):
        app.schedule.run_system("attach", 0.1)


def test_an_attached_decal_is_drawn_under_its_parent_in_the_same_tick(app):
    hero = app.world.spawn(Transform(0, 0))
    app.world.spawn(Transform(0, 0), Decal("white"), Attached(hero))
    app.add_system(lambda world, dt: setattr(world.get(hero, Transform), "x", 2), name="stride")
    app.step()
    assert [color_at(app, 0, 0), color_at(app, 2, 0)] == [GREY, WHITE]


def test_decal_life_fades_a_decal_and_then_takes_it_away(app):
    mark = app.world.spawn(Transform(0, 0), Decal("white", tint=(0, 0, 0), lifetime=3, fade=2))
    lamp = app.world.spawn(Transform(50, 0), Decal("white", lifetime=1), Light(RED, 1))
    lasting = app.world.spawn(Transform(50, 0), Decal("white"))
    values = []
    for _ in range(3):
        app.schedule.run_system("decal_life", 1)
        values.append(color_at(app, 0, 0)[0])
    assert values == [0, 100, 200]
    assert not app.world.has(mark)
    assert app.world.has(lamp, Light)
    assert app.world.entities(Decal).tolist() == [lasting]


def test_day_cycle_moves_the_sun_and_colours_the_day(app):
    cycle = DayCycle(length=24, hour=6)
    sky = app.world.spawn(cycle)
    seen = {}
    for _ in range(24):
        app.schedule.run_system("day_cycle", 1)
        sun = app.world.get(sky, Sun)
        seen[round(cycle.hour)] = app.ambient, sun.shadow, app.grid.projection.to_plane(*sun.direction[:2])[0]
        assert sun.direction[2] <= 1e-9
    assert seen[12][:2] == (cycle.day, cycle.shadow)
    assert seen[0][:2] == (cycle.night, cycle.shadow / 2)
    assert seen[8][2] > 0 > seen[16][2]  # shadows fall to the right in the morning


def test_day_cycle_never_jumps(app):
    app.resize((64, 48))
    app.world.spawn(DayCycle(length=360))
    values = []
    for _ in range(361):
        app.schedule.run_system("day_cycle", 1)
        values.append((*app.ambient, 255 * next(app.world.query(Sun))[1][0].shadow))
    assert abs(np.diff(values, axis=0)).max() < 12


@pytest.mark.parametrize("as_tile", [False, True])
def test_reveal_fades_a_wall_while_the_hero_is_behind_it_and_only_then(app, as_tile):
    wall = add_block(app, (0.5, 0.5), (1, 1, 2), RED)
    if as_tile:
        app.world.despawn(wall)
        app.add_tiles([[0]], [f"block {(1, 1, 2)} {RED}"], material="wall", box=(1, 1, 2))
    hero = add_block(app, (0, 0), (0.4, 0.4, 1), BLUE, Reveal(alpha=0.2, seconds=1), material="actor")
    for at, fades in [((1.5, 1.5), False), ((-0.5, -0.5), True), ((-2, 1), False)]:
        app.world.teleport(hero, *at)
        app.schedule.run_system("reveal", 1)
        assert color_at(app, 0.9, 0.1, 2) == ((211, 160, 160) if fades else RED)
        assert (app.pick(*pixel_of(app, 0.9, 0.1, 2)).material == "ground") == fades


def test_reveal_takes_its_time_and_spares_props_and_roofs_that_hide_nothing(app):
    add_block(app, (0, 0, 1.2), (2, 2, 0), RED)
    add_block(app, (2, -1, 1.2), (1, 1, 0), RED)
    add_block(app, (0.5, 0.5), (0.2, 0.2, 1), GREEN, material="prop")
    add_block(app, (0, 0), (0.4, 0.4, 1), BLUE, Reveal(alpha=0, seconds=1), material="actor")
    app.schedule.run_system("reveal", 0.25)
    assert color_at(app, 0.8, -0.8, 1.2) == (241, 50, 50)
    assert [color_at(app, 2, -1, 1.2), color_at(app, 0.6, 0.5, 0.4)] == [RED, GREEN]


def test_reveal_with_a_radius_cuts_a_hole_that_closes_when_the_hero_goes(app):
    add_block(app, (0, 1), (6, 0.2, 3), RED)
    whole = shot(app)
    hero = add_block(app, (0, 0), (0.4, 0.4, 1), BLUE, Reveal(0, radius=1, seconds=0), material="actor")
    app.schedule.run_system("reveal", 0.1)
    assert [color_at(app, 0, 0, 0.5), color_at(app, -2, 1.1, 1)] == [BLUE, RED]
    app.world.despawn(hero)
    app.schedule.run_system("reveal", 0.1)
    assert np.array_equal(shot(app), whole)


@pytest.mark.parametrize("steps", [1, 10])
def test_follow_trails_by_its_lag_at_any_tick_rate(app, steps):
    hero = app.world.spawn(Transform(1, 1))
    app.camera.follow(hero, lag=0.5)
    app.schedule.run_system("follow", 0.1)
    assert app.camera.center == (0, 32)
    app.world.get(hero, Transform).x += 1
    for _ in range(steps):
        app.schedule.run_system("follow", 0.5 / steps)
    assert app.camera.center == pytest.approx((32 - 32 / math.e, 48 - 16 / math.e))
    app.world.teleport(hero, 10, 10)
    app.schedule.run_system("follow", 0.01)
    app.world.despawn(hero)
    app.schedule.run_system("follow", 0.01)
    assert app.camera.center == (0, 320)


@pytest.mark.parametrize(("depth", "fades"), [(0.0, False), (5.0, True)])
def test_reveal_goes_by_a_depth_map_where_the_boxes_intersect(app, depth, fades):
    pixels = np.full((200, 200, 4), 255, np.uint8)
    app.assets.add_image("house", pixels, anchor=(100, 100), depth=np.full((200, 200), depth))
    house = app.world.spawn(Transform(0, 0), Sprite("house", box=(4, 4, 6)), MaterialClass("wall"))
    # By the key alone, the hero would be behind the low house and in front of the high one.
    at = (0.5, 0.5, 0.1) if fades else (-0.5, -0.5, 0.1)
    add_block(app, at, (0.4, 0.4, 1), BLUE, Reveal(), material="actor")
    app.schedule.run_system("reveal", 1)
    assert (house in app.renderer.fading) == fades

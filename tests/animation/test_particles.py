import dataclasses
import math

import msgspec
import numpy as np
import pytest
from animation_rig import add_sheet, small_app

from isoecs import Grid, InvalidValueError, NotFoundError
from isoecs.components import Decal, Emitter, Sprite, Transform

STILL = {"speed": 0, "alpha": 1, "image": "square"}


def stage(**options):
    app = small_app(**options)
    app.assets.add_image("square", np.full((8, 8, 4), 255, np.uint8))
    app.camera.look_at(0, 0)
    return app


def stains(app):
    return np.array([(at.x, at.y, at.z) for _, (at, _) in app.world.query(Transform, Decal)]).reshape(-1, 3)


@pytest.mark.parametrize("rate", [2, 60])
@pytest.mark.parametrize("drag", [0, 1.5])
def test_flight_is_exact_at_any_tick_rate(rate, drag):
    app = stage(tick_rate=rate)
    app.particles.add(
        "stone", lifetime=2, speed=5, direction=(3, 0, 4), spread=0, gravity=6, drag=drag, wind=(0, 2, 0)
    )
    app.particles.burst("stone", 1, 2, 3)
    app.tick(rate)
    velocity, fall = np.array([3, 0, 4]), np.array([0, 0, -6])
    terminal = fall / (drag or 1) + (0, 2, 0)
    moved = terminal + (velocity - terminal) * (1 - math.exp(-drag)) / drag if drag else velocity + fall / 2
    assert app.particles.positions()[0] == pytest.approx(np.add((1, 2, 3), moved), abs=1e-4)


@pytest.mark.parametrize("ticks", [3, 60])
def test_an_emitter_keeps_its_rate_and_bursts_whenever_it_starts(ticks):
    app = stage(tick_rate=ticks)
    app.particles.add("puff", rate=25, burst=7, lifetime=100)
    entity = app.world.spawn(Transform(0, 0), emitter := Emitter("puff"))
    app.tick(2 * ticks)
    assert app.particles.count == 57
    emitter.active = False
    app.tick(ticks)
    emitter.active, emitter.strength = True, 2
    app.tick(ticks)
    app.world.despawn(entity)
    app.tick(ticks)
    assert app.particles.count == 57 + 64


def test_lifetimes_are_spread_between_their_bounds():
    app = stage()
    app.particles.add("spark", burst=4000, lifetime=(0.5, 1))
    app.particles.burst("spark", 0, 0)
    for ticks, expected in [(29, 4000), (16, 2000), (15, 0)]:
        app.tick(ticks)
        assert app.particles.count == pytest.approx(expected, abs=100 * (expected == 2000))


def test_a_cone_and_a_ring_turn_with_the_heading():
    app = stage(tick_rate=1)
    app.particles.add("breath", burst=3000, lifetime=2, direction=(1, 0, 0), spread=0.4, landing="pass")
    app.world.spawn(Transform(0, 0, heading=math.pi / 2), Emitter("breath", offset=(2, 0, 1)))
    app.tick()
    ways = app.particles.positions() - (0, 2, 1)
    assert np.linalg.norm(ways, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.arccos(ways[:, 1]).max() == pytest.approx(0.4, abs=0.005)
    assert ways.mean(axis=0) == pytest.approx((0, (1 + math.cos(0.4)) / 2, 0), abs=0.015)
    app.particles.add("ring", app.particles["breath"], spread=math.pi, flat=True)
    app.particles.clear()
    app.particles.burst("ring", 0, 0)
    app.tick()
    x, y, z = app.particles.positions().T
    assert not z.any()
    assert np.histogram(np.arctan2(y, x), 4)[0] == pytest.approx(750, abs=90)


def test_a_quick_emitter_leaves_an_even_trail_but_none_across_a_teleport():
    app = stage(tick_rate=10)
    app.particles.add("trail", rate=40, lifetime=9, speed=0)
    entity = app.world.spawn(at := Transform(0, 0), Emitter("trail"))
    app.tick()
    at.x = 8
    app.tick()
    app.world.teleport(entity, 50, 0)
    app.tick()
    assert app.particles.positions()[:, 0] == pytest.approx([0] * 4 + [2, 4, 6, 8] + [50] * 4)


def test_past_the_limit_none_are_made_and_they_are_counted():
    app = stage()
    app.particles.limit = 10
    app.particles.add("spark", burst=8, rate=600)
    app.particles.burst("spark", 0, 0)
    app.world.spawn(Transform(0, 0), Emitter("spark"))
    app.tick()
    assert (app.particles.count, app.particles.dropped) == (10, 16)


@pytest.mark.parametrize(
    "grid", [Grid((64, 32)), Grid((64, 32), "staggered"), Grid((56, 48), "hexagonal", hex_side=24)]
)
def test_drops_leave_one_decal_each_on_low_and_raised_cells(grid):
    app = stage(tile=grid)
    app.add_tiles([[0, 0]], ["square"], heights=[[0, 2]])
    app.particles.add("drop", speed=0, gravity=10, bounce=0.5, lifetime=5, decal={"image": "square"})
    for i in (1, 0):
        app.particles.burst("drop", *grid.center(i, 0), 3)
    app.tick(280)
    expected = np.array([(*grid.center(1, 0), 2), (*grid.center(0, 0), 0)])
    assert stains(app) == pytest.approx(expected)
    assert app.particles.positions() == pytest.approx(expected)


def test_a_decal_is_where_the_arc_meets_the_ground_and_is_drawn():
    app = stage()
    app.assets.add_image("floor", np.full((32, 64, 4), 255, np.uint8))
    app.add_tiles(np.zeros((4, 4), int), ["floor"], origin=(-2, -2))
    stain = {"image": "square", "tint": (200, 0, 0), "size": 0.5}
    app.particles.add(
        "drop", speed=5, direction=(3, 0, 4), spread=0, gravity=9, landing="vanish", decal=stain
    )
    app.particles.burst("drop", -2 * 3 * 4 / 9, 0)
    app.tick(55)
    assert stains(app) == pytest.approx(np.zeros((1, 3)), abs=0.002)
    assert (app.particles.count, tuple(app.render()[64, 64])) == (0, (200, 0, 0, 255))


def test_the_side_of_a_raised_cell_stops_a_particle():
    app = stage()
    app.add_tiles([[0, 0]], ["square"], heights=[[0, 2]])
    app.particles.add("drop", speed=6, direction=(1, 0, 0), spread=0, gravity=9, decal={})
    app.particles.burst("drop", 0.2, 0.5, 1)
    app.tick(50)
    assert stains(app) == pytest.approx(np.array([(0.95, 0.5, 0)]), abs=0.051)


def test_a_bounce_keeps_its_share_of_the_speed():
    app, heights = stage(), []
    app.particles.add("ball", speed=0, gravity=10, bounce=0.5, lifetime=9)
    app.particles.burst("ball", 0, 0, 5)
    for _ in range(300):
        app.tick()
        heights.append(app.particles.positions()[0, 2])
    assert (max(heights[62:]), min(heights), heights[-1]) == pytest.approx((5 / 4, 0, 0), abs=0.01)


def test_size_colour_and_alpha_follow_their_curves():
    app = stage(tick_rate=2)
    size = 16 / app.grid.projection.unit_width
    app.particles.add(
        "glow", **STILL | {"size": (size, 3 * size), "alpha": (1, 0.5)}, color=[(200, 0, 0), (0, 200, 0)]
    )
    app.particles.burst("glow", 0, 0, tint=(255, 127.5, 255))
    for draw, width, color in [(app.render, 16, (200, 0, 0)), (app.step, 32, (75, 37.5, 0))]:
        frame = draw()
        assert frame[64, 64, :3] == pytest.approx(color, abs=2)
        assert frame[64, :, 0].sum() / frame[64, 64, 0] == pytest.approx(width, abs=0.5)


def test_effects_add_up_unlit_and_others_are_lit():
    app = stage()
    app.ambient = (51, 51, 51)
    for material, z in (("effect", 0), ("translucent", 1)):
        app.particles.add(material, **STILL, color=(100, 100, 100), material=material)
        app.particles.burst(material, 0, 0, z, count=2)
    assert app.step()[[64, 32], 64, 0].tolist() == [200, 20]


def test_particles_sort_among_sprites_and_are_never_picked():
    app = stage()
    app.assets.add_image("post", np.full((60, 40, 4), (0, 0, 255, 255), np.uint8), anchor=(20, 50))
    post = app.world.spawn(Transform(0, 0), Sprite("post", box=(0.6, 0.6, 1.5)))
    app.particles.add("mote", **STILL, color=(255, 0, 0))
    app.particles.burst("mote", 0.5, 0.5, 0.5)
    app.particles.burst("mote", -0.5, -0.5, 0.5)
    assert app.step()[[64, 32], 64, :3].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert app.pick(64, 64).entity == post


def test_a_sheet_plays_over_a_life_or_gives_variants(tmp_path):
    app = stage(tick_rate=4)
    add_sheet(app, tmp_path, {"pop": (1, 2)}, durations=[100, 300, 200])
    app.particles.add("pop", **STILL | {"image": "hero"}, tag="pop")
    app.particles.burst("pop", 0, 0)
    assert [app.step()[60, 64, 0] for _ in range(4)] == [20, 20, 30, 0]
    app.particles.add("pop", **STILL | {"image": "hero"}, variants=True, radius=1.2)
    app.particles.burst("pop", 0, 0, count=40)
    assert set(np.unique(app.step()[..., 0])) == {0, 10, 20, 30}


def test_frames_between_ticks_show_them_part_of_the_way():
    app = stage(tick_rate=8)
    app.particles.add("rise", **STILL | {"speed": 4}, spread=0)
    app.particles.burst("rise", 0, 0)
    tops = [np.flatnonzero(app.advance(seconds)[:, 64, 0])[0] for seconds in (1 / 8, 1 / 16, 1 / 16, 1 / 32)]
    assert tops == [60, 52, 44, 40]


def test_they_are_drawn_rightly_after_the_grid_changes():
    app = stage()
    app.particles.add("mote", **STILL)
    app.particles.burst("mote", 1, 0)
    assert app.step()[80, 96, 0] == 255
    app.renderer.set_grid(Grid((20, 20), "orthogonal"))
    assert app.step()[64, 84, 0] == 255


def test_drawn_undrawn_and_restored_games_go_on_alike():
    drawn, undrawn, restored = apps = stage(), stage(), stage(seed=9)
    for app in apps:
        app.particles.add(
            "rain", rate=333, gravity=9, radius=1, height=(1, 2), bounce=0.3, decal={"chance": 0.2}
        )
    for app in (drawn, undrawn):
        app.world.spawn(Transform(0, 0), emitter := Emitter("rain"))
    for _ in range(50):
        drawn.step()
    undrawn.tick(50)
    restored.world.spawn(Transform(0, 0), dataclasses.replace(emitter))
    restored.particles.restore(msgspec.json.decode(msgspec.json.encode(undrawn.particles.state())))
    restored.world.random.bit_generator.state = undrawn.world.random.bit_generator.state
    for app in apps:
        app.tick(50)
    assert drawn.particles.state() == undrawn.particles.state() == restored.particles.state()
    assert 20 < len(stains(drawn)) < 120
    assert (stains(drawn)[-len(stains(restored)) :] == stains(restored)).all()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"gravty": 1}, 'did you mean "gravity"'),
        ({"alpha": (1, 255)}, r"alpha\[1\]"),
        ({"lifetime": 0}, "lifetime"),
        ({"speed": math.nan}, "speed"),
        ({"color": (1, 2)}, "color must be"),
        ({"direction": (0, 0, 0)}, "direction"),
        ({"decal": {}, "landing": "pass"}, "never land"),
    ],
)
def test_a_bad_kind_is_refused_by_name(fields, message):
    with pytest.raises(InvalidValueError, match=f'particle kind "spark": .*{message}'):
        stage().particles.add("spark", **fields)


def test_unknown_names_are_reported_without_drawing_and_can_be_put_right():
    app = stage()
    app.particles.add("spark", image="sqare", burst=3)
    app.world.spawn(Transform(0, 0), emitter := Emitter("sprak"))
    with pytest.raises(NotFoundError, match=r'entity 1: Emitter.kind: .*did you mean "spark"'):
        app.tick()
    emitter.kind = "spark"
    with pytest.raises(NotFoundError, match=r'particle kind "spark": .*did you mean "square"'):
        app.tick()
    app.particles.add("spark", burst=3)
    app.tick()
    assert app.particles.count == 3

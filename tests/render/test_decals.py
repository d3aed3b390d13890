import math

import numpy as np
import pytest
from plain_renderer import assert_matches
from small_scenes import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    RED,
    WHITE,
    add_block,
    add_picture,
    color_at,
    disc,
    new_app,
    rectangle,
    shot,
    where,
)

from isoecs.components import Decal, MaterialClass, ShadowCaster, Sun, Transform

PAINTS = {"red": RED, "green": GREEN, "blue": BLUE, "black": BLACK}


@pytest.fixture
def app():
    app = new_app(floor=GREY)
    for name, color in PAINTS.items():
        app.assets.add_image(name, rectangle(color))
    return app


def test_the_newer_decal_is_on_top_from_anywhere_whatever_else_goes(app):
    others = [app.world.spawn(Transform(0, 0), Decal("blue")) for _ in range(4)]
    app.world.spawn(Transform(0.1, 0.1), Decal("red"))
    app.world.despawn(others.pop(0))  # so that the next takes an earlier row
    app.world.spawn(Transform(0, 0), Decal("green"))
    for other, at in zip(others, [(1, 1), (-2, 0), (0.3, -1.7)], strict=True):
        app.world.despawn(other)
        app.camera.look_at(*at)
        assert color_at(app, 0, 0) == GREEN


def test_a_higher_layer_is_on_top_however_old(app):
    app.world.spawn(Transform(0, 0), Decal("red", layer=1))
    newer = app.world.spawn(Transform(0, 0), Decal("green"))
    assert color_at(app, 0, 0) == RED
    app.world.get(newer, Decal).layer = 1
    assert color_at(app, 0, 0) == GREEN


def test_a_decal_on_a_far_wall_leaves_no_halo_round_a_near_one(app):
    add_picture(
        app, (2, 2), disc(WHITE, 40, 40, 12), MaterialClass("wall"), anchor=(20, 84), box=(0.2, 0.2, 3)
    )
    far = add_block(app, (-0.5, 0), (1, 3, 2), RED)
    painted = shot(app)
    app.world.despawn(far)
    add_block(app, (-0.5, 0), (1, 3, 2), BLUE)
    app.world.spawn(Transform(0, 0, 1), Decal("red", (3.1, 2.1), (-1, 0, 0), reach=0.1))
    assert abs(shot(app) - painted)[76:96, 108:148].max() <= 1


def test_a_mark_stays_off_the_hero_and_shows_through_glass(app):
    add_picture(app, (0, 0), disc(GREEN, 24, 40), anchor=(12, 30))
    add_picture(app, (1, 0), rectangle(BLUE, alpha=128), MaterialClass("translucent"))
    hero = where(shot(app), GREEN)
    app.world.spawn(Transform(0, 0), Decal("red", (4, 4), reach=3))
    assert np.array_equal(where(shot(app), GREEN), hero)
    assert color_at(app, 1, 0) == pytest.approx((127, 0, 128), abs=1)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (40, 120, 250)),
        ({"alpha": 0.25}, (160, 180, 212.5)),
        ({"tint": (255, 0, 51)}, (40, 0, 50)),
        ({"blend": "multiply"}, (31.4, 94.1, 196.1)),
        ({"blend": "additive"}, (240, 255, 255)),
        ({"receivers": ["wall"]}, GREY),
        ({"reach": 0.1}, GREY),
        ({"direction": (0, 0, 1)}, GREY),
        ({"direction": (0, 0, -1e-6)}, (40, 120, 250)),
    ],
)
def test_on_sunlit_ground_a_decal_shows_exactly_what_its_fields_say(app, fields, expected):
    app.assets.add_image("paint", rectangle((40, 120, 250)))
    app.world.spawn(Sun((1, 0.5, -0.4)))
    app.world.spawn(Transform(0, 0, 0.2), Decal("paint", **fields))
    assert color_at(app, 0, 0) == pytest.approx(expected, abs=0.5)


def test_a_floor_decals_rows_run_along_x_and_turn_with_its_heading(app):
    app.assets.add_image(
        "flag", np.vstack([np.hstack([rectangle(RED), rectangle(GREEN)]), rectangle(BLUE, 16)])
    )
    flag = app.world.spawn(Transform(0, 0), Decal("flag", (2, 2)))
    corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5)]
    assert [color_at(app, *at) for at in corners] == [RED, GREEN, BLUE]
    app.world.get(flag, Transform).heading = math.pi / 2
    assert [color_at(app, *at) for at in corners] == [BLUE, RED, GREEN]


def test_a_decal_wraps_round_a_corner_but_never_smears_along_a_side(app):
    add_block(app, (0, 0), (1, 1, 1))
    decal = app.world.spawn(Transform(0.5, 0.5, 0.5), Decal("red", (2, 2), (-1, -1, 0), reach=1))
    faces = [(0.5, 0.2, 0.5), (0.2, 0.5, 0.5), (0.2, 0.2, 1)]
    assert [color_at(app, *at) for at in faces] == [RED, RED, WHITE]
    app.world.get(decal, Decal).direction = (0, 0, -1)
    assert [color_at(app, *at) for at in faces] == [WHITE, WHITE, RED]


def test_a_decal_takes_the_surfaces_shadow_and_light(app):
    app.world.spawn(Transform(0, 0), Decal("red", (4, 4)))
    app.world.spawn(Transform(0, 0, 2), ShadowCaster((1, 1, 1)))
    app.world.spawn(Sun((0, 0, -1), shadow=0.8))
    app.ambient = (200, 200, 200)
    assert [color_at(app, x, 0) for x in (0, 1)] == [(40, 0, 0), (200, 0, 0)]


def test_over_a_thousand_decals_stack_in_order(app):
    app.resize((96, 64))
    x, y = np.random.default_rng(0).uniform(-2, 2, (2, 1200))
    for n, name in enumerate(PAINTS):
        app.world.spawn_many(300, Transform(0, 0), Decal(name, (0.3, 0.3), alpha=0.5, layer=-n))
    app.world.write(app.world.entities(Decal), Transform, x=x, y=y)
    assert_matches(app)


def test_a_fine_image_is_averaged_and_does_not_sparkle(app):
    checks = rectangle(WHITE, 512, 512)
    checks[::2, ::2, :3] = checks[1::2, 1::2, :3] = 0
    app.assets.add_image("checks", checks)
    app.world.spawn(Transform(0, 0), Decal("checks", (2, 2)))
    assert abs(shot(app)[86:106, 118:138] - 127.5).max() <= 3

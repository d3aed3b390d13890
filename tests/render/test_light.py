"""Shadows, lamps and fog, in scenes whose colours can be worked out by hand."""

import math

import numpy as np
import pytest
from small_scenes import (
    BLACK,
    BLUE,
    GREY,
    RED,
    WHITE,
    add_block,
    add_picture,
    block,
    color_at,
    disc,
    new_app,
    rectangle,
    shot,
    where,
)

from isoecs.components import (
    Box,
    Cylinder,
    Fog,
    Light,
    MaterialClass,
    Prism,
    ShadowCaster,
    Silhouette,
    Sprite,
    Sun,
    Transform,
)

SHADE = (100, 100, 100)
SQUARE = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]


@pytest.fixture
def app():
    return new_app((320, 240), floor=GREY)


@pytest.mark.parametrize("count", [2, 3, 300])
def test_shadows_never_double(app, count):
    app.world.spawn(Sun((0, 0, -1), shadow=0.5))
    for n in range(count):
        app.world.spawn(Transform(n / count / 2, 0, 1), ShadowCaster(Box(2, 2, 1)))
    assert color_at(app, 0.3, 0) == SHADE
    assert shot(app).min() == 100


@pytest.mark.parametrize("shape", [None, Box(1, 1, 2), Cylinder(0.5, 2), Prism(SQUARE, 2)], ids=repr)
def test_a_posts_shadow_ends_and_spares_its_sunward_face(app, shape):
    add_block(app, (0, 0), (1, 1, 2), RED, ShadowCaster(shape), alpha=1)
    app.world.spawn(Sun((-1, 0, -1)))
    post = where(shot(app), RED)
    assert color_at(app, -0.5 - 1.9, 0) == SHADE
    assert color_at(app, -0.5 - 2.1, 0) == GREY
    app.switches.shadows = False
    assert np.array_equal(where(shot(app), RED), post)
    assert color_at(app, -0.5 - 1.9, 0) == GREY


@pytest.mark.parametrize("material", ["wall", "actor", "translucent"])
def test_a_shadow_climbs_what_is_in_its_way(app, material):
    app.world.spawn(Transform(0, 0), ShadowCaster(Box(1, 1, 2)))
    add_block(app, (-2, 0), (1, 3, 2), GREY, material=material)
    app.world.spawn(Sun((-1, 0, -1)))
    assert [color_at(app, -1.5, 0, z) for z in (0.1, 0.9, 1.1)] == [SHADE, SHADE, GREY]


@pytest.mark.parametrize("shape", [Box(1, 1, 1), Cylinder(0.5, 1), Silhouette()], ids=repr)
def test_a_flying_casters_shadow_parts_from_it(app, shape):
    add_block(app, (0, 0, 2), (1, 1, 1), RED, ShadowCaster(shape))
    app.world.spawn(Sun((0, 1, -1)))
    assert [color_at(app, 0, y) for y in (0, 1.2, 2.5, 4)] == [GREY, GREY, SHADE, GREY]


@pytest.mark.parametrize("turn", np.arange(8) * math.pi / 4)
@pytest.mark.parametrize("kind", ["entity", "tile", "raised", "lamp"])
def test_a_caster_outside_the_view_throws_its_shadow_into_it(app, turn, kind):
    app.resize((32, 32))
    app.camera.look_at(0.5, 0.5)
    i, j = round(12 * math.cos(turn)), round(12 * math.sin(turn))
    if kind == "tile":
        app.assets.add_image("post", *block(RED, (1, 1, 2), app.grid.projection))
        app.add_tiles([[0]], ["post"], material="wall", box=(1, 1, 2), origin=(i, j))
    elif kind == "raised":
        app.layers[0].set(i, j, 0, height=2)
    else:
        add_block(app, (i + 0.5, j + 0.5), (1, 1, 2), RED, ShadowCaster())
    if kind == "lamp":
        app.ambient = (128, 128, 128)
        app.world.spawn(Transform(2 * i + 0.5, 2 * j + 0.5), Light(WHITE, 200, 3, shadows=True))
    else:
        app.world.spawn(Sun((-i, -j, -1)))
    assert color_at(app, 0.5, 0.5) == SHADE
    app.switches.shadows = False
    assert color_at(app, 0.5, 0.5)[0] > 110


@pytest.mark.parametrize("why", ["shadow", "night", "set sun"])
def test_a_soft_sprite_in_the_dark_has_no_bright_rim(app, why):
    add_picture(app, (0, 0), disc(GREY, 60, 80, 15), anchor=(30, 70))
    if why == "night":
        app.ambient = (128, 128, 128)
    else:
        app.world.spawn(
            Transform(0, 0, 20), ShadowCaster(Box(100, 100, 1))
        )  # the camera is inside its volume
        app.world.spawn(Sun((0.1, 0, -1 if why == "shadow" else 0.1)))
    assert abs(shot(app) - SHADE).max() <= 1


@pytest.mark.parametrize(
    "direction", [(-1, -0.2, -1), (0.3, -1, -0.5), (1, 0.4, -1), (-1, 1, -2), (1, 0, -1)]
)
def test_a_row_of_blocks_casts_and_receives_as_one_wall(direction):
    frames = []
    for places, box in [([0], (4, 1, 1)), ([-1.5, -0.5, 0.5, 1.5], (1, 1, 1))]:
        app = new_app(floor=GREY)
        app.world.spawn(Sun(direction))
        for x in places:
            add_block(app, (x, 0), box, RED, ShadowCaster())
        frames.append(shot(app))
    difference = abs(frames[0] - frames[1])
    difference[:, 176:208] = 0  # the end face, on which the other blocks do cast
    assert difference.max() <= 3


def test_a_silhouette_is_the_sprites_current_picture(app):
    app.world.spawn(Sun((-1, -1, -(2**0.5))))
    flag = np.hstack([rectangle(RED, 40, 64), rectangle(RED, 40, 64, alpha=0)])
    entity = add_picture(app, (0, 0), flag, ShadowCaster(), anchor=(40, 64), alpha=0.002)
    left, right = (-0.7 - 0.3, -0.7 + 0.3), (-0.7 + 0.3, -0.7 - 0.3)
    assert [color_at(app, *left), color_at(app, *right)] == [SHADE, GREY]
    app.world.get(entity, Sprite).flip = True
    assert [color_at(app, *left), color_at(app, *right)] == [GREY, SHADE]
    app.world.get(entity, Sprite).visible = False
    assert where(shot(app), GREY).all()


@pytest.mark.parametrize(("softness", "widths"), [(0, range(1, 4)), (0.5, range(28, 37))])
def test_a_shadows_edge_is_smooth_and_as_wide_as_its_softness(app, softness, widths):
    app.world.spawn(Transform(-5, 0, 1), ShadowCaster(Box(10, 30, 1)))
    app.world.spawn(Sun((0, 0, -1), softness=softness))
    row = shot(app)[120, :, 0]
    assert (np.diff(row) >= 0).all()
    assert ((row > 100) & (row < 200)).sum() in widths


def test_a_depth_map_does_not_change_a_silhouette(app):
    app.world.spawn(Sun((1, -0.5, -0.7)))
    frames, pixels = [], disc(RED, 30, 60)
    app.world.spawn(Transform(0, 0), Sprite("figure"), ShadowCaster())
    for depth in (None, np.linspace(1.5, 0, 60)[:, None].repeat(30, axis=1)):
        app.assets.add_image("figure", pixels, (15, 58), depth=depth)
        frames.append(shot(app))
    assert where(frames[0], SHADE).sum() > 300
    assert np.array_equal(*frames)


def test_a_shadow_is_smooth_on_its_sunward_side_too(app):
    app.world.spawn(Transform(-1, 0), ShadowCaster(Box(2, 30, 1)))
    app.world.spawn(Sun((-1, 0, -1)))
    row = shot(app)[120, 150:170, 0]
    assert (row[0], row[-1]) == (100, 200)
    assert ((row > 100) & (row < 200)).any()


def test_a_sharp_corner_throws_no_spike(app):
    app.world.spawn(Transform(0, 0, 1), ShadowCaster(Prism([(0, 0), (-3, 0.2), (-3, -0.2)], 1)))
    app.world.spawn(Sun((0, 0, -1), softness=0.2))
    assert [color_at(app, x, 0) for x in (-0.5, 0.3)] == [SHADE, GREY]


@pytest.mark.parametrize(("falloff", "share"), [("square", 0.5625), ("linear", 0.75), ("smooth", 0.84375)])
def test_a_lamp_adds_its_colour_by_falloff_and_facing(app, falloff, share):
    app.ambient = (0, 0, 51)
    app.world.spawn(Transform(0, 0), Light((255, 102, 0), radius=10, height=1.5, falloff=falloff))
    assert color_at(app, 2, 0) == pytest.approx((200 * share * 0.6, 80 * share * 0.6, 40), abs=1.5)


def test_a_figure_is_lit_from_any_side_and_a_wall_is_not(app):
    app.ambient = BLACK
    app.world.spawn(Transform(-2, -2), Light(WHITE, 100))
    add_block(app, (1, -1), (1, 1, 2), material="actor")
    add_block(app, (-1, 1), (1, 1, 2))
    assert color_at(app, 1.5, -1, 1)[0] > 230
    assert color_at(app, -0.5, 1, 1) == BLACK


def test_each_lamp_has_its_own_shadow_and_its_bearer_casts_none(app):
    app.ambient = BLACK
    app.world.spawn(Transform(0, 0), ShadowCaster(Cylinder(0.3, 3)))
    app.world.spawn(Transform(2, 0), Light(RED, 50, 2, shadows=True), ShadowCaster(Box(1, 1, 1.9)))
    app.world.spawn(Transform(0, 2), Light(BLUE, 50, 2, shadows=True))
    lit = [tuple(channel > 0 for channel in color_at(app, *at)[::2]) for at in [(-2, 0), (0, -2), (-1, -1)]]
    assert lit == [(False, True), (True, False), (True, True)]


def test_a_spot_light_lights_only_its_cone(app):
    app.ambient = BLACK
    app.world.spawn(Transform(0, 0), Light(WHITE, 50, 2, direction=(0, 0, -1), cone=math.pi / 4))
    assert color_at(app, 1.8, 0)[0] > 0
    assert color_at(app, 2.1, 0) == BLACK


def test_flicker_takes_at_most_its_share(app):
    app.resize((8, 8))
    app.ambient = BLACK
    app.world.spawn(Transform(0, 0), Light(WHITE, 256, 0.5, flicker=0.4))
    values = [int(app.step()[4, 4, 0]) for _ in range(90)]
    assert 118 <= min(values) < max(values) - 30
    assert max(values) <= 200


def test_a_normal_map_turns_art_from_the_sun_and_an_emissive_map_glows(app):
    normals = np.zeros((8, 16, 3))
    normals[:, :8], normals[:, 8:] = (-1, 0, 0), (1, 0, 0)
    app.assets.add_image("ridge", rectangle(GREY, 16), (8, 4), normals=normals)
    app.assets.add_image("ember", rectangle(RED), (4, 4), emissive=np.ones((8, 8)))
    app.world.spawn(Transform(0, 0), Sprite("ridge"))
    app.world.spawn(Transform(2, 0), Sprite("ember"))
    app.world.spawn(Sun((1, -1, -1)))  # from the left
    assert shot(app)[120, [156, 164], 0].tolist() == [200, 100]
    app.ambient = BLACK
    assert color_at(app, 2, 0) == RED


def test_an_effect_is_unlit_and_takes_no_shadow(app):
    app.ambient = BLACK
    add_picture(app, (0, 0), rectangle(BLUE), MaterialClass("effect"))
    assert color_at(app, 0, 0) == BLUE


def test_height_fog_lies_low_and_depth_fog_far(app):
    add_block(app, (0, 0), (1, 1, 3), RED)
    fog = app.world.spawn(Fog(BLUE, height=(2, 0)))
    assert color_at(app, 0.5, 0, 2.5) == RED
    assert color_at(app, 0.5, 0, 1) == pytest.approx((127, 0, 127), abs=4)
    app.world.despawn(fog)
    app.world.spawn(Fog(BLUE, 0.5, depth=(0, 2)))
    assert [color_at(app, 3, 0), color_at(app, -4, 0)] == [GREY, pytest.approx((100, 100, 227.5), abs=1)]


def test_each_of_many_shapes_casts_its_own_shadow_from_the_sun():
    def shadow_of(numbers):
        app = new_app((640, 320), floor=GREY)
        app.world.spawn(Sun((1, 1, -1)))
        for n in numbers:
            app.world.spawn(Transform(n - 4, 4 - n), ShadowCaster(Box(0.1 + n / 20, 0.3, 0.2 + n / 10)))
        return shot(app)

    assert np.array_equal(shadow_of(range(9)), np.min([shadow_of([n]) for n in range(9)], axis=0))

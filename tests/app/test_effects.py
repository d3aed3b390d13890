"""Switches, debugging views, effects and users' own passes."""

import math

import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import BLACK, BLUE, GREEN, GREY, RED, WHITE, add_block, color_at, new_app, shot, where

from isoecs.components import Box, Decal, Fog, Light, ShadowCaster, Sun, Transform
from isoecs.errors import IsoecsError
from isoecs.render.listing import shown_pieces


@pytest.fixture
def app():
    return new_app(floor=GREY)


@pytest.mark.parametrize(
    ("switch", "kinds"),
    [("shadows", [ShadowCaster, Sun]), ("decals", [Decal]), ("fog", [Fog]), ("light", [Light])],
)
def test_a_switch_is_as_good_as_taking_its_part_away(switch, kinds):
    app = RandomScene(4).ground().blocks(8, casting=1).decals(6).sun().lights(2, shadows=1).fog().app
    before = shot(app)
    setattr(app.switches, switch, False)
    off = shot(app)
    setattr(app.switches, switch, True)
    assert np.array_equal(shot(app), before)
    for kind in kinds:
        for entity in app.world.entities(kind).tolist():
            app.world.remove(entity, kind)
    if switch == "light":
        app.ambient = WHITE
    assert not np.array_equal(off, before)
    assert abs(shot(app) - off).max() <= 1


def test_without_textures_art_is_one_grey_and_still_lit(app):
    add_block(app, (0, 0), (1, 1, 1), RED)
    app.switches.textures, app.ambient = False, (255, 0, 0)
    assert where(shot(app), (191, 0, 0)).all()
    app.switches.textures, app.ambient = True, WHITE
    assert color_at(app, 0, 0) == RED


def test_the_views_show_how_the_picture_is_made(app):
    add_block(app, (0, 0), (1, 1, 1), RED)
    add_block(app, (-2, 0), (1, 1, 1), BLUE, alpha=0.3)
    app.world.spawn(Transform(2, 0, 1), ShadowCaster(Box(1, 1, 1)))
    app.world.spawn(Sun((0, 0, -1)))
    before = shot(app)
    app.switches.view = "normals"
    assert color_at(app, 0.5, 0, 0.5) == pytest.approx((255, 128, 128), abs=1)
    assert color_at(app, 0, 0, 1) == pytest.approx((128, 128, 255), abs=1)
    app.switches.view = "stencil"
    assert [color_at(app, 2, 0), color_at(app, 0, 2)] == [BLACK, WHITE]
    app.switches.view = "depth"
    assert color_at(app, -3, -1) < color_at(app, 1, -1) < color_at(app, 0, 0, 1)
    app.switches.view = "overdraw"
    assert color_at(app, 0, 0) == color_at(app, 2, 0) != color_at(app, -2, 0)
    app.switches.view = "boxes"
    assert color_at(app, 0.5, 0.5, 0.5) not in (RED, GREY)
    app.switches.view = None
    assert np.array_equal(shot(app), before)


@pytest.mark.parametrize("view", ["depth", "normals", "stencil", "overdraw", "boxes"])
def test_a_view_of_nothing_is_black(view):
    app = new_app()
    app.switches.view = view
    assert where(shot(app), BLACK).all()


def test_brightness_and_fades_apply_once_and_spare_what_is_drawn_over_them(app):
    app.effects.brightness, app.effects.fade, app.effects.fade_color = 0.5, 0.2, BLUE
    assert color_at(app, 2, 0) == color_at(app, 2, 0) == (80, 80, 131)
    app.draw.circle((0, 0, 0), 1, RED, fill=True)
    assert color_at(app, 0, 0) == RED


def test_a_fade_takes_the_time_asked_for(app):
    app.effects.fade_to(1, seconds=0.5)
    app.tick(15)
    assert color_at(app, 0, 0) == (100, 100, 100)
    app.tick(100)
    assert color_at(app, 0, 0) == BLACK


@pytest.mark.parametrize("rate", [10, 60, 500])
def test_motion_blur_depends_on_time_and_not_on_frame_rate(rate):
    app = new_app((9, 9), floor=GREY)
    app.effects.motion_blur = 0.2
    app.render()
    app.ambient = BLACK
    for _ in range(rate // 5):
        frame = app.advance(1 / rate)
    assert frame[4, 4, 0] == pytest.approx(200 / math.e, abs=1)
    app.switches.blur = False
    assert color_at(app, 0, 0) == BLACK


def test_a_pass_changes_each_frame_once_before_the_gui(app):
    def invert(pixels):
        pixels[..., :3] = 255 - pixels[..., :3]

    name = app.add_pass(invert)
    for _ in range(3):
        app.draw.circle((0, 0, 0), 1, RED, fill=True)
        frame = app.step()
        assert [tuple(frame[96, x, :3]) for x in (0, 128)] == [(55, 55, 55), RED]
    app.schedule.remove(name)
    assert where(shot(app), GREY).all()


def test_a_fragment_pass_recolours_before_the_light(app):
    crate = add_block(app, (0, 0), (1, 1, 1), RED)
    app.world.spawn(Transform(2, 0), Decal("white"))
    app.ambient, snow_line = (128, 128, 128), [0.9]

    def snow(fragments):
        high = (fragments.entity == crate) & (fragments.position[:, 2] > snow_line[0])
        return np.where(high[:, None], np.uint8([*GREEN, 255]), fragments.color)

    name = app.add_fragment_pass(snow)
    points = [(0, 0, 1), (0.5, 0, 0.5), (2, 0)]
    assert [color_at(app, *at) for at in points] == [(0, 128, 0), (128, 0, 0), (128, 128, 128)]
    snow_line[0] = 0
    assert color_at(app, 0.5, 0, 0.5) == (0, 128, 0)
    app.schedule.remove(name)
    assert color_at(app, 0, 0, 1) == (128, 0, 0)


def test_a_fragment_pass_that_changes_nothing_changes_nothing():
    app = RandomScene(4).everything().app
    before = shot(app)
    app.add_fragment_pass(lambda fragments: fragments.color)
    assert abs(shot(app) - before).max() <= 2


def test_a_fragment_pass_leaves_no_piece_outside_the_frame_with_a_lost_patch():
    app = RandomScene(1).ground().blocks(30).decals(30).app
    app.resize((20, 20))
    app.add_fragment_pass(lambda fragments: fragments.color)
    app.camera.pan(9, 3)
    app.render()
    (view,) = app.renderer.views
    pieces = view.fragments.pieces[shown_pieces(view.fragments)]
    assert pieces["color"][pieces["patched"]].max() + 64 * 64 <= len(view.patches)


def test_a_fragment_pass_after_the_composite_is_refused(app):
    app.add_fragment_pass(lambda fragments: None, after="composite")
    with pytest.raises(IsoecsError, match='before "composite"'):
        app.render()


def test_the_overlay_comes_and_goes(app):
    app.overlay = True
    assert not where(app.step(), GREY).all()
    app.overlay = False
    assert where(app.step(), GREY).all()

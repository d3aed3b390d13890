"""Each system of the frame, run by itself on what those before it have made."""

import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import BLUE, GREEN, GREY, RED, add_block, add_picture, new_app, pixel_of, rectangle, where

from isoecs import IsoecsError
from isoecs.components import Box, Decal, ShadowCaster, Sun, Transform
from isoecs.gui import Panel

CHAIN = [
    "camera",
    "culling",
    "sort",
    "raster",
    "decal",
    "stencil_shadow",
    "light",
    "composite",
    "post",
    "gui",
]
TO_FRAGMENTS = CHAIN[:4]


def run(app, *names):
    for name in names:
        app.schedule.run_system(name, 0.0)


def fragments(app):
    seen = []
    name = app.add_fragment_pass(seen.append, name="look")
    run(app, name)
    app.schedule.remove(name)
    return seen[0]


def color_at(app, *point):
    x, y = pixel_of(app, *point)
    return tuple(app.renderer.pixels[y, x, :3].tolist())


@pytest.fixture
def app():
    return new_app(floor=GREY)


def test_the_frames_systems_run_in_order(app):
    assert [name for name in app.schedule.names("frame") if name in CHAIN] == CHAIN


def test_one_at_a_time_they_give_the_same_pixels():
    whole, parts = (RandomScene(4).everything().fog().app for _ in range(2))
    run(parts, *CHAIN)
    assert np.array_equal(parts.renderer.pixels, whole.render())


def test_camera_makes_a_view_for_each_camera_that_draws(app):
    inset = app.add_camera((200, 150, 100, 100))
    app.add_camera((300, 0, 10, 10))
    run(app, "camera")
    views = [(view.camera, view.area) for view in app.renderer.views]
    assert views == [(app.camera, (0, 0, 256, 192)), (inset, (200, 150, 256, 192))]


def test_culling_keeps_only_what_reaches_the_view(app):
    inside, tall = add_block(app, (0, 0), (1, 1, 1)), add_block(app, (8, 8), (1, 1, 6))
    add_block(app, (8, 8), (1, 1, 1))
    add_block(app, (0, 0), (1, 1, 1), visible=False)
    run(app, "camera", "culling")
    ids = app.renderer.views[0].items["id"]
    assert sorted(ids[ids > 0]) == [inside, tall]


def test_sort_orders_from_front_to_back(app):
    middle, back, front = (add_block(app, (x, 0), (1, 1, 1)) for x in (0, -1, 1))
    run(app, "camera", "culling", "sort")
    view = app.renderer.views[0]
    assert view.items["id"][view.order][:3].tolist() == [front, middle, back]


def test_raster_keeps_fragments_up_to_the_first_opaque_one(app):
    wall = add_block(app, (0, 0), (1, 1, 1), RED)
    glass = add_block(app, (1, 1), (0.5, 0.5, 2), BLUE, alpha=0.5)
    run(app, *TO_FRAGMENTS)
    found, (x, y) = fragments(app), pixel_of(app, 0.5, 0.25, 0.5)
    here = (found.x == x) & (found.y == y)
    assert found.entity[here].tolist() == [glass, wall]
    assert found.position[here][1] == pytest.approx((0.5, 0.25, 0.5), abs=0.04)
    assert found.normal[here][1] == pytest.approx((1, 0, 0), abs=1e-6)


def test_decal_colours_the_fragments_that_it_lands_on(app):
    app.world.spawn(Transform(0, 0), Decal("white", tint=GREEN))
    run(app, *TO_FRAGMENTS)
    assert where(fragments(app).color, GREY).all()
    run(app, "decal")
    found = fragments(app)
    assert np.array_equal(where(found.color, GREEN), (abs(found.position) < 0.5).all(axis=1))


def test_stencil_shadow_marks_the_fragments_inside_a_volume(app):
    app.world.spawn(Transform(0, 0, 1), ShadowCaster(Box(2, 2, 1)))
    app.world.spawn(Sun((0, 0, -1)))
    run(app, *TO_FRAGMENTS)
    assert not fragments(app).shadow.any()
    run(app, "stencil_shadow")
    found = fragments(app)
    distance = abs(found.position).max(axis=1)
    assert (found.shadow[distance < 1] == 1).all()
    assert (found.shadow[distance > 1.05] == 0).all()


def test_light_shades_and_without_it_art_is_as_painted(app):
    app.ambient = (255, 51, 0)
    run(app, *TO_FRAGMENTS, "composite")
    assert color_at(app, 0, 0) == GREY
    run(app, *TO_FRAGMENTS, "light", "composite")
    assert color_at(app, 0, 0) == (200, 40, 0)


def test_composite_blends_fragments_into_pixels(app):
    add_picture(app, (0, 0), rectangle(RED), alpha=0.5)
    run(app, *TO_FRAGMENTS, "composite")
    assert color_at(app, 0, 0) == pytest.approx((227.5, 100, 100), abs=0.5)


def test_post_changes_the_finished_scene(app):
    app.effects.brightness = 0.5
    run(app, *TO_FRAGMENTS, "composite")
    assert color_at(app, 0, 0) == GREY
    run(app, "post")
    assert color_at(app, 0, 0) == (100, 100, 100)


def test_gui_paints_drawings_and_widgets_over_it(app):
    app.draw.circle((0, 0, 0), 0.5, RED, fill=True)
    panel = app.gui.add(Panel(title="Bag", anchor="top_left"))
    run(app, *TO_FRAGMENTS, "composite", "gui")
    x, y = map(int, panel.rect.center)
    assert color_at(app, 0, 0) == RED
    assert not where(app.renderer.pixels, GREY)[y, x]


@pytest.mark.parametrize("name", ["sort", "decal", "stencil_shadow", "light", "post", "gui"])
def test_a_system_can_be_switched_off_and_on_again(name):
    app = RandomScene(4).everything().app
    app.effects.brightness = 0.8
    app.gui.add(Panel(title="Bag"))
    before = app.render().copy()
    app.schedule.enable(name, False)
    assert not np.array_equal(app.render(), before)
    app.schedule.enable(name)
    assert np.array_equal(app.render(), before)


@pytest.mark.parametrize("name", ["culling", "raster", "composite"])
@pytest.mark.parametrize("frames_before", [0, 1])
def test_a_frame_without_a_system_that_it_needs_is_refused(name, frames_before):
    app, fresh = (RandomScene(4).everything().app for _ in range(2))
    for _ in range(frames_before):
        app.render()
    app.schedule.enable(name, False)
    app.resize((400, 300))
    with pytest.raises(IsoecsError, match=f'"{name}" system'):
        app.render()
    app.schedule.enable(name)
    fresh.resize((400, 300))
    assert np.array_equal(app.render(), fresh.render())


def test_with_no_camera_only_the_background_and_the_gui_are_drawn(app):
    app.cameras.clear()
    app.draw.circle((9, 9), 5, RED, fill=True, screen=True)
    assert app.step()[[9, 99], 9, :3].tolist() == [list(RED), [0, 0, 0]]

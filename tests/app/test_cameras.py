import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import BLUE, GREY, RED, add_block, new_app, shot, where

import isoecs
from isoecs.components import Transform


def test_the_camera_projects_as_the_tile_size_says():
    camera = new_app((200, 100), at=(3, 1, 2)).camera
    assert camera.to_screen(3, 1, 2) == (100, 50)
    assert camera.to_screen(4, 1, 3) == (100 + 32, 50 + 16 - 32)
    camera.zoom = 2
    camera.pan(10, -6)
    assert camera.to_screen(3, 2, 2) == (90 - 64, 56 + 32)
    assert camera.to_world(26, 88, z=2) == pytest.approx((3, 2))


@pytest.mark.parametrize(("asked", "given"), [(0.01, 0.25), (0.7, 0.7), (3, 3), (50, 4)])
def test_zooming_keeps_what_is_under_the_pointer(asked, given):
    camera = new_app(at=(7, -2)).add_camera((30, 20, 150, 100))
    point = camera.to_world(160, 33)
    camera.zoom_at(160, 33, asked)
    assert camera.zoom == given
    assert camera.to_screen(*point) == pytest.approx((160, 33), abs=0.51)


def test_bounds_hold_the_centre_of_the_view_however_it_moves():
    app = new_app(at=(20, 2))
    camera = app.camera
    camera.bounds = (0, 0, 10, 5)
    assert camera.to_world(128, 96) == (10, 2)
    camera.pan(0, -1e6)
    assert camera.to_world(128, 96) == (0, 0)
    camera.follow(app.world.spawn(Transform(4, 99)))
    app.tick()
    assert camera.to_world(128, 96) == (4, 5)


def test_panning_stops_following():
    app = new_app()
    app.camera.follow(app.world.spawn(Transform(1, 1)))
    app.tick()
    app.camera.pan(5, 0)
    app.tick()
    assert app.camera.center == (5, 32)


def test_nearest_sampling_makes_no_new_colours_and_smooth_does():
    app = new_app(floor=BLUE)
    add_block(app, (0, 0), (1, 1, 1), RED)
    app.camera.zoom = 1.37
    for sampling, is_crisp in [("nearest", True), ("smooth", False)]:
        app.camera.sampling = sampling
        assert (where(shot(app), RED) | where(shot(app), BLUE)).all() == is_crisp


def test_each_viewport_shows_what_a_frame_of_its_size_would():
    split, alone = (RandomScene(7).everything().app for _ in range(2))
    split.resize((200, 120))
    split.camera.viewport = (0, 0, 97, 120)
    views = [(split.camera, 1, (-1, 0)), (split.add_camera((100, 7, 100, 90)), 1.6, (1, 1))]
    for camera, zoom, at in views:
        camera.zoom = zoom
        camera.look_at(*at)
    frame = shot(split)
    for camera, zoom, at in views:
        left, top, width, height = camera.viewport
        alone.resize((width, height))
        alone.camera.zoom = zoom
        alone.camera.look_at(*at)
        assert np.array_equal(frame[top : top + height, left : left + width], shot(alone))
        assert split.pick(left + 50, top + 40).position == alone.pick(50, 40).position
    assert where(frame[:, 97:100], split.background[:3]).all()


def test_a_scissor_box_hides_and_moves_nothing():
    app = RandomScene(7).everything().app
    expected = np.full_like(whole := shot(app), app.background[:3])
    expected[11:81, :45] = whole[11:81, :45]
    app.camera.scissor = (-20, 11, 65, 70)
    assert np.array_equal(shot(app), expected)
    assert app.pick(46, 40) is None
    app.camera.scissor = (0, 0, 0, 0)
    assert where(shot(app), app.background[:3]).all()


def test_a_later_camera_is_drawn_and_picked_over_an_earlier_until_it_is_removed():
    app = new_app(floor=GREY)
    far = add_block(app, (100, 100), (4, 4, 0), RED)
    inset = app.add_camera((10, 10, 40, 30))
    inset.look_at(100, 100)
    assert where(shot(app), RED).sum() == 40 * 30
    assert app.pick(20, 20).entity == far
    app.cameras.remove(inset)
    assert where(shot(app), GREY).all()


def test_rise_applies_to_a_whole_grid_too():
    app = isoecs.App(tile=isoecs.Grid((64, 32), "staggered"), rise=20)
    assert app.camera.to_screen(0, 0, 0)[1] - app.camera.to_screen(0, 0, 1)[1] == 20

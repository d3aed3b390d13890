import pytest

import isoecs
from isoecs.testing import Driver


@pytest.fixture
def app():
    return isoecs.App((320, 200))


def test_keys_pan_at_the_speed_given_even_while_paused(app):
    app.steer_camera(speed=300)
    app.paused = True
    Driver(app).hold("d", seconds=0.5)
    assert app.camera.center == pytest.approx((150, 0))


@pytest.mark.parametrize("button", ["mouse_middle", "mouse_right"])
def test_the_ground_stays_under_a_drag(app, button):
    app.steer_camera()
    held = app.camera.to_world(100, 50)
    app.input.drag((100, 50), (160, 90), button)
    app.tick(3)
    assert app.camera.to_world(160, 90) == pytest.approx(held)


def test_the_wheel_zooms_at_the_pointer_and_stops_at_the_limit(app):
    app.steer_camera(zoom=(0.5, 2))
    under, driver = app.camera.to_world(40, 30), Driver(app)
    driver.scroll(20, over=(40, 30))
    driver.wait(1)
    assert app.camera.zoom == 2
    assert app.camera.to_world(40, 30) == pytest.approx(under, abs=0.02)


def test_the_games_own_bindings_are_kept_and_an_idle_player_leaves_the_camera_following(app):
    app.input.bind("pan_right", "l")
    app.steer_camera()
    app.camera.follow(hero := app.world.spawn())
    Driver(app).press("d")
    assert app.camera.target == hero
    Driver(app).press("l")
    assert app.camera.target is None


def test_small_turns_of_the_wheel_add_up_to_a_few_zooms_that_come_round_again(app):
    app.steer_camera()
    zooms = set()
    for notches in [0.25] * 16 + [-0.5] * 8:
        app.input.scroll(notches)
        app.tick()
        zooms.add(app.camera.zoom)
    assert sorted(zooms) == [2 ** (step / 4) for step in range(5)]
    assert app.camera.zoom == 1

import numpy as np
import pytest

from isoecs.components import Sprite, Transform
from isoecs.testing import Cell

pytestmark = pytest.mark.isoecs(size=(400, 300))


@pytest.mark.parametrize("zoom", [0.25, 1, 4])
def test_a_zoom_assigned_later_keeps_the_displays_scale(isoecs_app, isoecs_driver, zoom):
    app = isoecs_app
    app.assets.add_image("dot", np.full((8, 8, 4), 255, np.uint8), anchor=(4, 4))
    dot = app.world.spawn(Transform(0, 0), Sprite("dot"))
    app.display_scale = 2
    app.camera.zoom, app.camera.sampling = zoom, "nearest"
    assert (app.camera.zoom, app.camera.magnification) == (zoom, 2 * zoom)
    assert app.camera.to_screen(1, 0) == (200 + 64 * zoom, 150 + 32 * zoom)
    assert (isoecs_driver.picture()[..., 0] == 255).sum() == (16 * zoom) ** 2
    isoecs_driver.assert_pick(dot, entity=dot)


def test_ground_has_no_seams_at_the_greatest_magnification(isoecs_app, isoecs_driver):
    rows, columns = np.mgrid[:32, :64] + 0.5
    diamond = abs(columns - 32) / 32 + abs(rows - 16) / 16 <= 1
    isoecs_app.assets.add_image("grass", (diamond[..., None] * (0, 200, 0, 255)).astype(np.uint8))
    isoecs_app.add_tiles(np.zeros((8, 8), int), ["grass"])
    isoecs_app.display_scale, isoecs_app.camera.zoom = 3, 4
    isoecs_app.camera.look_at(4.4, 4.4)
    assert (isoecs_driver.picture() == (0, 200, 0, 255)).all()
    isoecs_driver.assert_pick(Cell(4, 4), cell=(4, 4))


def test_a_camera_added_later_has_it_too(isoecs_app):
    isoecs_app.display_scale = 1.5
    assert isoecs_app.add_camera((0, 0, 100, 100)).magnification == 1.5


def test_panning_and_zooming_work_in_the_frames_pixels(isoecs_app):
    camera, isoecs_app.display_scale = isoecs_app.camera, 2
    camera.pan(40, 20)
    assert camera.to_screen(0, 0) == (160, 130)
    camera.zoom_at(160, 130, 3)
    assert camera.to_screen(0, 0) == (160, 130)

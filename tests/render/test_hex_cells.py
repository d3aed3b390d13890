import math

import numpy as np
import pytest

import isoecs
from isoecs.components import Sun


@pytest.fixture
def app():
    app = isoecs.App((300, 240), isoecs.Grid((64, 56), "hexagonal", hex_side=28, rise=32))
    y, x = np.mgrid[:56, :64] + 0.5
    hexagon = np.zeros((56, 64, 4), np.uint8)
    hexagon[abs(y - 28) <= 28 - abs(x - 32) * 14 / 32] = 200, 200, 200, 255
    app.assets.add_image("hexagon", hexagon)
    heights = np.zeros((9, 9))
    heights[4, 4] = 1
    app.add_tiles(np.zeros((9, 9), int), ["hexagon"], heights=heights)
    app.camera.look_at(*app.grid.center(4, 4))
    return app


def test_a_raised_hexagon_throws_a_hexagons_shadow(app):
    app.world.spawn(
        Sun((1, -1, -1))
    )  # straight across the screen, so the top's shadow lies sqrt(2) cells right
    frame, shift = app.render(), round(64 * math.sqrt(2))
    assert [frame[120, 150 + shift + across, 0] for across in (29, 35)] == [100, 200]
    assert [frame[120 + down, 150 + shift + 24, 0] for down in (15, 21)] == [100, 200]


def test_a_raised_hexagons_sides_face_their_own_ways(app):
    unlit = app.screenshot()
    app.world.spawn(Sun((1, -1, -0.5)))
    shares = app.render()[125, [134, 166], 0] / unlit[125, [134, 166], 0]
    assert shares == pytest.approx([1, 0.5], abs=0.03)

import numpy as np
import pytest

import isoecs
from isoecs.components import Sun


@pytest.fixture
def app():
    """Plain cells, and at (4, 4) one whose maps a test gives."""
    app = isoecs.App((200, 120))
    app.assets.add_image("plain", diamond())
    app.camera.look_at(4.5, 4.5)
    return app


def diamond():
    y, x = np.mgrid[:32, :64] + 0.5
    return np.where((abs(x - 32) / 2 + abs(y - 16) <= 16)[..., None], [200, 200, 200, 255], 0).astype(
        np.uint8
    )


def middle_and_beside(app, zoom, **maps):
    app.assets.add_image("special", diamond(), **maps)
    cells = np.zeros((9, 9), int)
    cells[4, 4] = 1
    app.add_tiles(cells, ["plain", "special"])
    app.camera.zoom = zoom
    return app.render()[60, [100, 195], 0].tolist()


@pytest.mark.parametrize("zoom", [1, 1.7])
def test_ground_glows_where_its_emissive_map_says(app, zoom):
    app.ambient = (51, 51, 51)
    assert middle_and_beside(app, zoom, emissive=np.ones((32, 64))) == [200, 40]


@pytest.mark.parametrize("zoom", [1, 1.7])
def test_ground_is_shaded_by_its_normal_map(app, zoom):
    app.world.spawn(Sun((1, -1, -1)))  # from the left of the screen
    facing_right = np.broadcast_to([1.0, 0.0, 0.0], (32, 64, 3))
    assert middle_and_beside(app, zoom, normals=facing_right) == pytest.approx([100, 200], abs=1)

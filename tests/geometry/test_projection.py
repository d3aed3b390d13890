import math

import numpy as np
import pytest

from isoecs.geometry import Projection

PROJECTIONS = [Projection.diamond(64, 32), Projection.diamond(92, 46, 32), Projection.square(16, 24)]


def test_x_runs_down_right_y_down_left_and_z_up():
    assert Projection.diamond(64, 32, 32).to_plane(3, 1, 2) == (32 * (3 - 1), 16 * (3 + 1) - 64)
    assert Projection.square(16, 24).to_plane(3, 1, 2) == (48, 24 - 48)


def test_the_default_rise_is_that_of_a_camera_tilted_30_degrees():
    assert Projection.diamond(64, 32).rise == pytest.approx(64 / math.sqrt(2) * math.cos(math.radians(30)))


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_to_world_undoes_to_plane_at_any_height_and_zoom(projection):
    x, y, z = np.random.default_rng(0).uniform(-1e3, 1e3, (3, 50))
    right, down = projection.to_plane(x, y, z)
    assert np.allclose(projection.zoomed(2.5).to_world(right * 2.5, down * 2.5, z), (x, y))


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_a_footprint_spans_its_corners(projection):
    corners = projection.to_plane(np.array([0, 3, 0, 3]), np.array([0, 0, 2, 2]))
    assert projection.footprint(3, 2) == pytest.approx(np.ptp(corners, axis=1))


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_the_view_axes_point_right_up_and_along_the_ray(projection):
    axes = projection.view_axes()
    right, up, toward = (projection.to_plane(*axis) for axis in axes)
    assert np.allclose(axes @ axes.T, np.eye(3))
    assert right == pytest.approx((projection.unit_width, 0))
    assert up[0] == pytest.approx(0)
    assert up[1] < 0 < axes[2, 2]
    assert toward == pytest.approx((0, 0), abs=1e-9)

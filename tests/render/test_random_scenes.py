"""Seeded scenes must match the plain renderer within 3 of 255. ISOECS_SEEDS=100 tries more of them."""

import os

import numpy as np
import pytest
from plain_renderer import assert_matches
from random_scenes import RandomScene

from isoecs import Grid

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("ISOECS_SEEDS", 3))))


def check(scene, least_settled=0.6):
    app = scene.app
    app.threads = 1
    alone = app.render().copy()
    assert_matches(app, alone, least_settled)
    app.threads = 3
    app.camera.pan(1000, 0)
    app.render()
    app.camera.pan(-1000, 0)
    assert np.array_equal(app.render(), alone)


def test_boxes_appear_as_rays_would_show_them(seed):
    check(RandomScene(seed).ground().walls().blocks(25))


def test_soft_sprites_blend_in_order(seed):
    check(RandomScene(seed).ground().figures(25).blocks(6))


def test_depth_maps_cut_through_what_they_intersect(seed):
    check(RandomScene(seed).figures(20, maps=0.7).blocks(10))


def test_decals_land_in_any_direction(seed):
    check(RandomScene(seed).ground().walls().blocks(10).figures(5, maps=0.6).decals(14))


def test_the_sun_casts_every_shape(seed):
    check(
        RandomScene(seed).ground().walls().blocks(9, casting=0.8).figures(3, casting=0.8, maps=0.4).sun(), 0.4
    )


@pytest.mark.parametrize("height", [np.pi / 2 - 1e-3, 0.05, 0, -0.1])
def test_the_sun_overhead_and_at_the_horizon(seed, height):
    check(RandomScene(seed).ground().blocks(8, casting=0.4).figures(4, maps=0.4).sun(height), 0.3)


def test_soft_shadows_are_right_away_from_their_edges(seed):
    check(RandomScene(seed).ground().blocks(6, casting=0.7).sun(softness=0.1), 0.4)


def test_point_and_spot_lights_add_to_the_ambient_colour(seed):
    check(RandomScene(seed).ground().walls().blocks(8).figures(8, maps=0.5).lights(5))


def test_each_light_has_shadows_of_its_own(seed):
    check(RandomScene(seed).ground().blocks(8, casting=0.7).figures(3, casting=0.7).lights(3, shadows=1), 0.3)


def test_raised_cells_sort_cast_and_receive(seed):
    check(RandomScene(seed).ground(raised=0.15).blocks(4, 0.5).figures(4).decals(6).sun().lights(1, 1), 0.3)


def test_fog_thickens_with_depth_and_near_the_ground(seed):
    check(RandomScene(seed).ground().blocks(10).figures(6, maps=0.4).lights(1).fog())


@pytest.mark.parametrize("center", [(0, 0), (-3000, 2000), (990_000, -990_000), (990_000, 990_000)])
def test_everything_at_once_anywhere_in_the_world(seed, center):
    check(RandomScene(seed + 100, center).everything(), 0.3)


@pytest.mark.parametrize(
    ("zoom", "sampling"), [(0.25, "smooth"), (0.6, "smooth"), (1.7, "smooth"), (2, "nearest"), (4, "smooth")]
)
def test_everything_at_once_at_any_zoom(seed, zoom, sampling):
    check(RandomScene(seed + 200, zoom=zoom, sampling=sampling).everything(), 0.1)


@pytest.mark.parametrize(
    "grid",
    [Grid((64, 32), "staggered"), Grid((56, 48), "hexagonal", hex_side=24), Grid((40, 32), "orthogonal")],
    ids=lambda grid: grid.orientation,
)
def test_everything_at_once_on_any_grid(seed, grid):
    check(RandomScene(seed + 300, tile=grid).everything(), 0.3)

import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import (
    BLUE,
    GREEN,
    RED,
    add_block,
    add_picture,
    diamond,
    disc,
    new_app,
    pixel_of,
    rectangle,
    shot,
)

from isoecs.components import MaterialClass, Transform


@pytest.fixture
def app():
    """Its pixels are counted from the world's origin."""
    app = new_app((400, 300), floor=GREEN)
    app.camera.pan(200, 150)
    assert app.camera.origin == (0, 0)
    return app


@pytest.mark.parametrize(
    ("pixel", "cell"), [((32, 82), (3, 2)), ((3, 96), (3, 2)), ((61, 96), (3, 2)), ((4, 82), (2, 2))]
)
def test_a_pixel_picks_the_cell_that_it_shows(app, pixel, cell):
    hit = app.pick(*pixel)
    assert (hit.entity, hit.cell, hit.material, hit.layer) == (None, cell, "ground", app.layers[0])
    assert app.camera.to_cell(*pixel) == cell
    assert hit.position == pytest.approx((*app.camera.to_world(pixel[0] + 0.5, pixel[1] + 0.5), 0), abs=1e-4)


def test_cells_below_zero_round_down(app):
    assert app.camera.to_cell(0, -16) == (-1, -1)


def test_a_raised_cell_is_picked_on_its_top_and_sides(app):
    app.layers[0].set(5, 5, 0, height=1)
    top, side = app.pick(0, 144), app.pick(16, 168)
    assert top.cell == side.cell == (5, 5)
    assert top.position[2] == 1
    assert side.position == pytest.approx((6, 5.5, 0.5), abs=0.04)


def test_clear_and_faint_pixels_are_picked_through(app):
    behind = add_block(app, (5, 1), (1, 1, 2), RED)
    art = np.hstack([rectangle(BLUE, alpha=alpha) for alpha in (0, 120, 135, 255)])
    front = add_picture(app, (6, 2, 2), art, anchor=(16, 4))
    x, y = pixel_of(app, 6, 2, 2)
    assert [app.pick(x + shift, y).entity for shift in (-12, -4, 4, 12)] == [behind, behind, front, front]


def test_effects_are_skipped_and_classes_can_be_chosen(app):
    wall = add_block(app, (5, 1), (1, 1, 2), RED)
    spark = add_picture(app, (6, 2, 2), disc(BLUE), MaterialClass("effect"))
    pixel = pixel_of(app, 6, 2, 2)
    assert app.pick(*pixel).entity == wall
    assert app.pick(*pixel, materials=["effect"]).entity == spark
    assert app.pick(*pixel, materials="ground").entity is None
    assert app.pick(*pixel, materials=["actor"]) is None


def test_a_pick_sees_the_world_as_it_is_now(app):
    crate = add_block(app, (5, 1), (1, 1, 1), RED)
    app.step()
    app.world.get(crate, Transform).x = 8
    assert app.pick(*pixel_of(app, 5, 1, 0.5)).entity is None
    assert app.pick(*pixel_of(app, 8, 1, 0.5)).entity == crate
    app.world.despawn(crate)
    assert app.pick(*pixel_of(app, 8, 1, 0.5)).entity is None


def test_nothing_is_picked_off_the_map_or_off_the_frame(app):
    assert app.pick(-1, 10) is app.pick(400, 10) is None
    app.layers.clear()
    assert app.pick(10, 10) is None


@pytest.mark.parametrize("zoom", [0.5, 1, 1.7])
def test_what_is_picked_is_what_is_drawn(zoom):
    app, random = new_app((160, 120)), np.random.default_rng(1)
    app.camera.zoom, app.camera.sampling = zoom, "nearest"
    for n in range(4):
        app.assets.add_image(str(n), diamond((0, n + 1, 0)))
    app.add_tiles([[0, 1], [2, 3]], list("0123"))
    drawn = {(0, n + 1, 0): (None, (n % 2, n // 2)) for n in range(4)} | {(0, 0, 0): None}
    for n in range(1, 9):
        at = random.uniform(-2, 1, 2)
        entity = add_block(app, at, tuple(random.uniform(0.2, 1.5, 3)), (n, 0, 0))
        drawn[n, 0, 0] = entity, tuple(np.floor(at))
    frame = shot(app)
    for x, y in random.integers(0, app.size, (120, 2)).tolist():
        hit = app.pick(x, y)
        assert (hit and (hit.entity, hit.cell)) == drawn[tuple(frame[y, x])]


def test_picking_leaves_the_frame_alone():
    app = RandomScene(2).everything().app
    frame = app.step()
    before = frame.copy()
    assert app.pick(80, 60) is not None
    assert np.array_equal(frame, before)
    assert np.array_equal(app.render(), before)

"""Sampling, blending and the images behind them."""

import numpy as np
import pytest
from plain_renderer import assert_matches
from random_scenes import RandomScene
from small_scenes import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    MAGENTA,
    RED,
    WHITE,
    add_picture,
    color_at,
    diamond,
    disc,
    new_app,
    rectangle,
    shot,
    where,
)

from isoecs import Grid
from isoecs.assets import Image
from isoecs.components import Decal, MaterialClass, ShadowCaster, Sprite, Sun, Transform


@pytest.mark.parametrize("sampling", ["smooth", "nearest"])
@pytest.mark.parametrize("height", [0, 1])
@pytest.mark.parametrize("zoom", [0.3, 1, 1.1985, 1.9393, 4])
def test_a_floor_has_no_seams(zoom, height, sampling):
    app = new_app((150, 70), background=MAGENTA)
    app.assets.add_image("floor", diamond(GREEN))
    app.add_tiles(np.zeros((32, 32), int), ["floor"], origin=(-16, -16), heights=np.full((32, 32), height))
    app.camera.zoom, app.camera.sampling = zoom, sampling
    for _ in range(3):
        assert where(shot(app), GREEN).all()
        app.camera.pan(0.25, 0.25)


@pytest.mark.parametrize("zoom", [1, 0.6, 1.37])
def test_a_slow_pan_never_shifts_one_thing_against_another(zoom):
    app = RandomScene(3, zoom=zoom).everything().app
    first, (across, down) = shot(app), app.camera.origin
    for _ in range(25):
        app.camera.pan(0.1, 0.07)
        left, top = across - app.camera.origin[0], down - app.camera.origin[1]
        assert np.array_equal(shot(app)[:100, :150], first[top : top + 100, left : left + 150])
    assert left >= 2


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (150.2, 100, 49.8)),
        ({"alpha": 0.5}, (125.1, 100, 74.9)),
        ({"tint": (0, 255, 0)}, (49.8, 100, 49.8)),
        ({"blend": "additive"}, (200.4, 150.2, 100)),
        ({"blend": "multiply"}, (89.2, 69.5, 49.8)),
        ({"visible": False}, (100, 100, 100)),
    ],
)
def test_a_half_clear_sprite_blends_as_its_fields_say(fields, expected):
    app = new_app(floor=(100, 100, 100))
    add_picture(app, (0, 0), rectangle((200, 100, 0), alpha=128), **fields)
    assert color_at(app, 0, 0) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("alpha", [1, 64, 128, 254])
def test_alpha_is_applied_once(alpha):
    app = new_app()
    add_picture(app, (0, 0), rectangle(WHITE, alpha=alpha))
    assert color_at(app, 0, 0) == (alpha,) * 3


@pytest.mark.parametrize(("scale", "zoom"), [(1.5, 1), (1, 1.5), (0.6, 1), (1.3, 0.7), (7, 3)])
def test_the_colour_of_clear_pixels_never_bleeds(scale, zoom):
    app = new_app(background=WHITE)
    app.camera.zoom = zoom
    add_picture(app, (0, 0), np.pad(rectangle(WHITE), [(2, 2), (2, 2), (0, 0)]), scale=scale)
    assert shot(app).min() >= 254


@pytest.mark.parametrize("count", [32, 500])
@pytest.mark.parametrize("by", ["image", "sprite"])
def test_many_faint_layers_add_up(count, by):
    app = new_app(background=(10, 250, 90))
    app.assets.add_image("haze", rectangle((255, 0, 170), alpha=3 if by == "image" else 255), (4, 4))
    app.world.spawn_many(count, Transform(0, 0), Sprite("haze", alpha=1 if by == "image" else 3 / 255))
    left = (1 - 3 / 255) ** count
    expected = np.multiply((10, 250, 90), left) + np.multiply((255, 0, 170), 1 - left)
    assert color_at(app, 0, 0) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("color", [(40, 130, 220), (100, 100, 100)])
def test_many_faint_layers_keep_their_hue(color):
    app = new_app()
    app.assets.add_image("haze", rectangle(color, alpha=8), (4, 4))
    app.world.spawn_many(32, Transform(0, 0), Sprite("haze"))
    assert color_at(app, 0, 0) == pytest.approx(np.multiply(color, 1 - (1 - 8 / 255) ** 32), abs=3)


def test_the_anchor_stands_on_the_transform_and_a_flip_mirrors_about_it():
    app = new_app((64, 64))
    art = np.random.default_rng(0).integers(0, 256, (9, 13, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    sprite = add_picture(app, (0, 0), art, anchor=(3, 7))
    assert np.array_equal(app.render()[25:34, 29:42], art)
    app.world.get(sprite, Sprite).flip = True
    assert np.array_equal(app.render()[25:34, 22:35], art[:, ::-1])
    app.camera.zoom, app.camera.sampling = 3, "nearest"
    assert np.array_equal(app.render()[11:38, 2:41], art[:, ::-1].repeat(3, 0).repeat(3, 1))


def test_a_block_with_no_anchor_or_box_stands_on_its_cell():
    app = new_app()
    app.assets.add_image("block", rectangle(RED, 64, 96))
    app.world.spawn(Transform(0, 0), Sprite("block"))
    rows, columns = np.nonzero(where(shot(app), RED))
    assert (columns.min(), rows.max() + 1) == (128 - 32, 96 + 16)
    assert app.pick(128, 96 - 64).position[2] == pytest.approx(2)


def test_a_clear_background_gives_a_screenshot_with_straight_alpha():
    app = new_app((16, 16), background=(0, 0, 0, 0))
    add_picture(app, (0, 0), rectangle((200, 100, 50), alpha=128))
    assert app.screenshot()[8, 8] == pytest.approx((200, 100, 50, 128), abs=1)
    assert app.screenshot()[0, 0, 3] == 0


def test_a_replaced_image_shows_wherever_it_is_used():
    app = new_app(floor=RED)
    app.world.spawn(Transform(1, -1), Sprite("white"))
    app.world.spawn(Transform(-1, 1), Decal("white"))
    assert [color_at(app, x, -x) for x in (-1, 0, 1)] == [WHITE, RED, WHITE]
    app.assets.add_image("floor", diamond(GREEN))
    app.assets.add_image("white", rectangle(BLUE, 30, 30), (15, 15))
    assert [color_at(app, x, -x) for x in (-1, 0, 1, 1.2)] == [BLUE, GREEN, BLUE, BLUE]


@pytest.mark.parametrize("zoom", [0.25, 1, 4])
def test_a_huge_image_has_no_joints(zoom):
    app = new_app((130, 70), floor=GREY)
    y, x = np.indices((1100, 1300), np.uint16)
    art = np.dstack([x // 6, y // 5, x // 16 % 2 * 200, x * 0 + 255]).astype(np.uint8)
    add_picture(app, (0, 0), art, ShadowCaster(), anchor=(600, 700))
    app.world.spawn(Sun((1, 0.3, -1)))
    app.camera.zoom, app.camera.sampling = zoom, "nearest"
    columns, rows = (np.floor((np.arange(n) - n // 2 + 0.5) / zoom).astype(int) for n in app.size)
    assert np.array_equal(app.render(), art[rows + 700][:, columns + 600])


def test_a_sprite_at_the_greatest_scale_and_zoom_fills_the_view():
    app = new_app((70, 70))
    add_picture(app, (0, 0), rectangle(RED, 64, 64), scale=256)
    app.camera.zoom = 4
    assert where(shot(app), RED).all()


def test_clear_and_tiny_images_draw_nothing_wrong():
    app = new_app(floor=GREY)
    app.world.spawn(Sun((1, 0, -1)))
    add_picture(app, (0, 0), rectangle(RED, alpha=0), ShadowCaster())
    add_picture(app, (1, 0), rectangle(RED, 1, 1), ShadowCaster(), scale=1 / 256)
    assert (abs(shot(app) - GREY).max(axis=2) > 3).sum() <= 4


@pytest.mark.parametrize("budget", [0, 50_000])
def test_a_tiny_budget_gives_the_same_pictures(budget):
    apps = [RandomScene(8).everything().app for _ in range(2)]
    for app in apps:
        for n in range(6):
            app.assets.add_source(f"lazy {n}", (90, 90), lambda n=n: Image(disc((40 * n, 99, 0), 90, 90)))
            app.world.spawn(Transform(n - 3, 2 - n), Sprite(f"lazy {n}"), ShadowCaster())
    apps[0].assets.budget = budget
    for zoom in (1, 0.5, 2.2, 1, 3, 0.5):
        for app in apps:
            app.camera.zoom = zoom
            app.camera.pan(23, -9)
        assert apps[0].pick(80, 60).position == apps[1].pick(80, 60).position
        assert np.array_equal(*map(shot, apps))


def test_a_material_class_can_be_changed_during_play():
    app = new_app(floor=BLUE)
    app.materials.add("ghost", like="actor")
    add_picture(app, (0, 0), rectangle(RED), MaterialClass("ghost"))
    app.ambient = BLACK
    assert color_at(app, 0, 0) == BLACK
    app.materials.add("ghost", light=False)
    assert color_at(app, 0, 0) == RED
    app.materials.add("ground", light=False)
    app.materials.add("ghost", blend="additive")
    assert color_at(app, 0, 0) == MAGENTA


def test_layers_can_be_edited_and_reassigned():
    scene = RandomScene(9).ground().walls()
    app, (floor, patches, walls) = scene.app, scene.app.layers
    for change in [
        lambda: floor.set(0, 0, -1),
        lambda: floor.paste(-1, 0, [[1, 2], [2, 1]]),
        lambda: walls.set(1, 1, 0),
        lambda: floor.set(-1, -1, 0, height=1),
        lambda: floor.set(-1, -1, 0, height=0),
        lambda: setattr(patches, "visible", False),
        lambda: setattr(floor, "tint", (255, 128, 0)),
        lambda: setattr(walls, "alpha", 0.5),
        lambda: setattr(floor, "origin", (-4, -6)),
        lambda: setattr(floor, "cells", np.ones(floor.cells.shape, int)),
        lambda: app.layers.remove(floor),
    ]:
        before = shot(app)
        change()
        assert not np.array_equal(shot(app), before)
        assert_matches(app)


@pytest.mark.parametrize(
    "grid",
    [
        Grid((64, 32)),
        Grid((64, 32), "staggered"),
        Grid((64, 32), "staggered", stagger_axis="x", stagger_index="even"),
        Grid((56, 48), "hexagonal", hex_side=24),
        Grid((56, 48), "hexagonal", stagger_axis="x", hex_side=28),
        Grid((40, 32), "orthogonal"),
    ],
    ids=lambda grid: f"{grid.orientation} {grid.stagger_axis}",
)
def test_each_cell_is_drawn_and_picked_at_its_centre(grid):
    app = new_app((400, 300), tile=grid, at=grid.center(1, 1))
    for n in range(9):
        app.assets.add_image(str(n), rectangle((n * 20 + 20, 0, 0)), (4, 4))
    app.add_tiles(np.arange(9).reshape(3, 3), list("012345678"))
    for j, i in np.ndindex(3, 3):
        pixel = app.camera.to_screen(*grid.center(i, j))
        assert color_at(app, *grid.center(i, j)) == ((3 * j + i) * 20 + 20, 0, 0)
        assert app.pick(*pixel).cell == app.camera.to_cell(*pixel) == (i, j)

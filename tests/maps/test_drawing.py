"""Maps through the whole frame. Where things land follows from the format's rules."""

import numpy as np
import pytest
from tiled_files import (
    BLUE,
    FLIP_D,
    FLIP_H,
    FLIP_V,
    GREEN,
    RED,
    TURN_120,
    WHITE,
    block,
    element,
    layer,
    numbered,
    objects,
    plain,
    properties,
    tree,
)

import isoecs
from isoecs.components import Sprite, Transform
from isoecs.errors import ContentError

ORIGIN = 128
SQUARES = {"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16}
ART = numbered((10, 24))


def shown(path, **options):
    """An app whose frame has the world's origin at (ORIGIN, ORIGIN)."""
    app = isoecs.App(size=(2 * ORIGIN, 2 * ORIGIN), background=(0, 0, 0, 0))
    app.load_map(path, **options)
    app.camera.center, app.camera.sampling = (0, 0), "nearest"
    return app


def drawn(app):
    """The plane's left and top of all that is drawn, and its pixels."""
    frame = app.render()
    rows, columns = np.nonzero(frame[..., 3])
    pixels = frame[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    return (columns.min() - ORIGIN, rows.min() - ORIGIN), pixels


def color_at(app, right, down):
    return tuple(app.render()[down + ORIGIN, right + ORIGIN])


@pytest.mark.parametrize("flags", range(8))
def test_a_tile_swaps_axes_then_flips_and_keeps_its_bottom_left(folder, flags):
    gid = 1 | flags << 29
    expected = ART.swapaxes(0, 1) if gid & FLIP_D else ART
    expected = expected[:: -1 if gid & FLIP_V else 1, :: -1 if gid & FLIP_H else 1]
    sheet = folder.tileset(ART, body='<tileoffset x="3" y="5"/>')
    corner, pixels = drawn(shown(folder.tmx(sheet, layer([[0, gid]]))))
    assert np.array_equal(pixels, expected)
    assert corner == (0 + 3, 48 + 5 - len(expected))  # cell (1, 0) spans 0..64 and 16..48


def test_on_hexagons_the_two_low_flags_make_a_half_turn(folder):
    path = folder.tmx(folder.tileset(ART), layer([[1 | FLIP_D | TURN_120]]), orientation="hexagonal")
    assert np.array_equal(drawn(shown(path))[1], ART[::-1, ::-1])


def test_diamonds_of_an_odd_height_land_on_the_rows_that_tiled_gives_them(folder):
    dots = folder.tileset(plain(RED, (1, 1)))
    frame = shown(folder.tmx(dots, layer([[1] * 3]), tilewidth=32, tileheight=17, width=3)).render()
    bottoms = np.nonzero(frame[..., 3])[0] + 1 - ORIGIN
    assert bottoms.tolist() == [18, 26, 35]  # as tmxrasterizer 1.8 draws them


@pytest.mark.parametrize(
    ("order", "winner"), [("right-down", WHITE), ("right-up", GREEN), ("left-down", BLUE), ("left-up", RED)]
)
def test_render_order_decides_overlaps_on_squares(folder, order, winner):
    sheet = folder.tileset(*(plain(color, (32, 32)) for color in (RED, GREEN, BLUE, WHITE)))
    assert (
        color_at(shown(folder.tmx(sheet, layer([[1, 2], [3, 4]]), renderorder=order, **SQUARES)), 20, 8)
        == winner
    )


@pytest.mark.parametrize(
    ("fillmode", "corner", "size"), [("stretch", (0, 0), (16, 16)), ("preserve-aspect-fit", (4, 0), (16, 8))]
)
def test_tiles_may_be_drawn_at_the_grids_size(folder, fillmode, corner, size):
    sheet = folder.tileset(plain(RED, (32, 64)), tilerendersize="grid", fillmode=fillmode)
    found, pixels = drawn(shown(folder.tmx(sheet, layer([[1]]), **SQUARES)))
    assert (found, pixels.shape[:2]) == (corner, size)


@pytest.mark.parametrize(
    ("grid", "alignment", "corner"),
    [
        ({}, "unspecified", (-5, 32 - 24)),
        (SQUARES, "unspecified", (32, 32 - 24)),
        (SQUARES, "topright", (22, 32)),
        (SQUARES, "center", (27, 20)),
    ],
)
def test_tile_objects_hang_from_their_alignment(folder, grid, alignment, corner):
    sheet = folder.tileset(ART, objectalignment=alignment)
    found, pixels = drawn(shown(folder.tmx(sheet, objects(element("object", gid=1, x=32, y=32)), **grid)))
    assert found == corner
    assert np.array_equal(pixels, ART)


@pytest.mark.parametrize("z", [0, 2])
def test_a_tile_object_scales_then_turns_about_its_position(folder, z):
    item = element("object", gid=1, x=8, y=4, width=20, height=48, rotation=90)
    corner, pixels = drawn(shown(folder.tmx(folder.tileset(ART), objects(properties(z=z), item), **SQUARES)))
    assert corner == (8, 4)
    assert np.array_equal(pixels, np.rot90(ART.repeat(2, 0).repeat(2, 1), -1))


@pytest.mark.parametrize(("draworder", "winner"), [("topdown", RED), ("index", GREEN)])
def test_objects_are_drawn_by_y_or_as_listed(folder, draworder, winner):
    things = objects(element("object", gid=1, y=20), element("object", gid=2, y=10), draworder=draworder)
    assert (
        color_at(shown(folder.tmx(folder.tileset(plain(RED), plain(GREEN)), things, **SQUARES)), 5, 5)
        == winner
    )


def test_opacity_and_tint_multiply(folder):
    item = element("object", gid=1, y=32, opacity=0.5)
    path = folder.tmx(
        folder.tileset(plain(WHITE)), objects(item, opacity=0.5, tintcolor="#ff8000"), **SQUARES
    )
    assert color_at(shown(path), 5, 5) == pytest.approx((64, 32, 0, 64), abs=1)


def test_an_image_layer_starts_at_the_corner_of_an_isometric_maps_box_and_repeats(folder):
    folder.write("sky.png", ART)
    picture = element("imagelayer", '<image source="sky.png"/>', offsetx=3, offsety=7, repeatx=1)
    corner, pixels = drawn(shown(folder.tmx(picture)))
    assert corner == (-ORIGIN, 7)
    assert np.array_equal(pixels, ART[:, (np.arange(-ORIGIN, ORIGIN) + 64 - 3) % 10])


def test_parallax_shifts_a_layer_by_the_views_distance_from_its_origin(folder):
    far = layer([[1]], parallaxx=0.25)
    app = shown(folder.tmx(folder.tileset(plain(RED, (16, 16))), far, parallaxoriginx=40, **SQUARES))
    assert drawn(app)[0] == (-30, 0)


def test_animations_and_edits_show(folder):
    frames = element("animation", '<frame tileid="0" duration="100"/><frame tileid="1" duration="100"/>')
    sheet = folder.tileset(plain(RED), plain(GREEN), plain(BLUE), body=element("tile", frames, id=0))
    app = shown(folder.tmx(sheet, layer([[1]])))
    assert color_at(app, 0, 16) == RED
    app.tick(9)
    assert color_at(app, 0, 16) == GREEN
    app.level.layers["Layer"].set(0, 0, 3)
    assert color_at(app, 0, 16) == BLUE
    app.level.layers["Layer"].visible = False
    assert color_at(app, 0, 16) == (0, 0, 0, 0)


@pytest.mark.parametrize("thickness", [0, 32])
@pytest.mark.parametrize("orientation", ["isometric", "staggered", "hexagonal", "orthogonal"])
def test_a_figure_is_over_the_ground_and_sorts_round_a_tree(folder, orientation, thickness):
    ground = block(thickness)
    if orientation == "orthogonal":
        ground[-32 - thickness :] = GREEN
    trees = layer(np.pad([[2]], 3))
    app = shown(
        folder.tmx(
            folder.tileset(ground, tree()), layer(np.ones((7, 7), int)), trees, orientation=orientation
        )
    )
    app.assets.add_image("figure", plain(WHITE, (40, 60)), anchor=(20, 60))
    app.camera.look_at(*app.grid.center(3, 3))
    figure = app.world.spawn(Transform(0, 0), Sprite("figure", box=(0.2, 0.2, 1)))
    for down, on_the_trunk in [(-14, None), (14, figure)]:
        x, y = app.camera.to_world(ORIGIN, ORIGIN + down)
        app.world.write([figure], Transform, x=x, y=y)
        assert app.pick(ORIGIN, ORIGIN - 20).entity == on_the_trunk
        assert app.pick(ORIGIN - 15, ORIGIN + down - 1).entity == figure


def test_a_refused_map_leaves_the_app_as_it_was(folder):
    app = shown(folder.tmx(folder.tileset(ART), layer([[1]])))
    before, images = app.render().copy(), list(app.assets)
    with pytest.raises(ContentError):
        app.load_map(folder.tmx(folder.tileset(plain(RED)), layer([[1, 2]]), **SQUARES))
    assert np.array_equal(app.render(), before)
    assert list(app.assets) == images


@pytest.mark.parametrize(("width", "side", "step"), [(32, 15, 23), (33, 15, 24), (33, 16, 24)])
def test_columns_of_hexagons_are_half_of_width_and_side_apart_rounded_down(folder, width, side, step):
    grid = {"orientation": "hexagonal", "staggeraxis": "x", "tilewidth": width, "hexsidelength": side}
    frame = shown(folder.tmx(folder.tileset(plain(RED, (1, 1))), layer([[1] * 4]), **grid)).render()
    assert np.diff(np.flatnonzero(frame[..., 3].any(axis=0))).tolist() == [step] * 3


def test_a_flipped_tile_on_a_half_pixel_keeps_its_place_and_shows_the_earlier_pixel(folder):
    sheet = folder.tileset(ART)
    (corner, _), (flipped_corner, pixels) = (
        drawn(shown(folder.tmx(sheet, layer([[gid]], offsetx=2.5), **SQUARES))) for gid in (1, 1 | FLIP_H)
    )
    assert flipped_corner == corner
    assert pixels[0, :, 0].tolist() == [8, 7, 6, 5, 4, 3, 2, 1, 0, 0]  # as tmxrasterizer 1.8 draws it


def test_upside_down_diamonds_of_an_odd_height_round_the_other_way(folder):
    dots = folder.tileset(plain(RED, (1, 1)))
    frame = shown(folder.tmx(dots, layer([[1 | FLIP_V] * 3]), tilewidth=32, tileheight=17, width=3)).render()
    assert (np.nonzero(frame[..., 3])[0] + 1 - ORIGIN).tolist() == [17, 26, 34]


def test_a_tileset_takes_the_side_maps_next_to_its_image(folder):
    sheet = folder.tileset(plain(RED, (16, 16)), plain(GREEN, (16, 16)))
    folder.write("sheet1.emissive.png", np.uint8([[0] * 16 + [255] * 16] * 16))
    folder.write("sheet1.depth.png", np.uint8([[0] * 16 + [51] * 16] * 16))
    folder.write("sheet1.normals.png", numbered((32, 16)))
    app = shown(folder.tmx(sheet, layer([[1, 2]], properties(height=1.0)), **SQUARES))
    image = app.assets.image(app.level.layers["Layer"].get(1, 0).image)
    assert np.array_equal(image.normals, numbered((32, 16))[:, 16:, :3])
    assert image.depth == pytest.approx(0.8)  # a fifth of 4 cells
    app.ambient = (0, 0, 0)
    assert (color_at(app, 8, 8), color_at(app, 24, 8)) == ((0, 0, 0, 255), GREEN)


def test_a_side_map_of_another_size_is_refused(folder):
    path = folder.tmx(folder.tileset(plain(RED)), layer([[1]]))
    folder.write("sheet1.normals.png", plain(BLUE, (8, 8)))
    with pytest.raises(ContentError, match=r"sheet1.normals.png: its size is \(8, 8\)"):
        shown(path)

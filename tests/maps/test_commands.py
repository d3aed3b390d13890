import numpy as np
import pytest
from PIL import Image
from tiled_files import GREEN, block, element, layer, numbered, plain

from isoecs.cli import run
from isoecs.cli.maps import viewer
from isoecs.errors import IsoecsError

SQUARES = {"orientation": "orthogonal", "tilewidth": 200, "tileheight": 200}


def render(path, *options, output="out.png"):
    arguments = ["render", str(path), "-o", str(path.parent / output), *options]
    run(arguments)
    with Image.open(path.parent / output) as picture:
        return np.array(picture)


def test_a_large_picture_is_whole_and_ignores_parallax_and_the_background(folder):
    art, cells = numbered((200, 200)), np.random.default_rng(0).integers(0, 2, (3, 21))
    far = layer(cells, parallaxx=0.5)
    path = folder.tmx(folder.tileset(art), far, width=21, height=3, backgroundcolor="#ff0000", **SQUARES)
    assert np.array_equal(render(path), np.kron(cells[..., None], art))


def test_the_picture_has_straight_alpha_and_room_for_tall_art(folder):
    picture = render(folder.tmx(folder.tileset(plain((255, 0, 0, 128), (64, 96))), layer([[1]])))
    assert picture.shape == (128, 128, 4)
    assert tuple(picture[0, 32]) == (255, 0, 0, 128)


def test_a_repeating_image_is_drawn_once_unless_asked(folder):
    folder.write("sky.png", plain(GREEN, (10, 10)))
    path = folder.tmx(element("imagelayer", '<image source="sky.png"/>', repeatx=1), **SQUARES)
    assert np.count_nonzero(render(path)[..., 3]) == 10 * 10
    assert np.count_nonzero(render(path, "--repeat")[..., 3]) == 400 * 10


@pytest.mark.parametrize(
    ("side", "output", "message"),
    [
        (5000, "out.png", "past the limit"),
        (1, "out.jpg", "must end in .png"),
        (1, "no/out.png", "cannot save"),
    ],
)
def test_a_refused_picture_leaves_no_file(folder, side, output, message):
    path = folder.tmx(width=side, height=side)
    with pytest.raises(IsoecsError, match=message):
        render(path, output=output)
    assert list(folder.path.iterdir()) == [path]


def test_the_viewer_pans_zooms_about_the_pointer_and_names_the_cell(folder):
    app = viewer(
        folder.tmx(folder.tileset(block(0, height=32)), layer(np.ones((20, 20), int)), width=20, height=20)
    )
    camera = app.camera
    assert camera.to_world(640, 360) == pytest.approx((10, 10))
    grabbed = camera.to_world(600, 400)
    app.input.drag((600, 400), (700, 450))
    app.tick(3)
    assert camera.to_world(700, 450) == pytest.approx(grabbed)
    app.input.scroll(2)
    app.step()
    assert camera.zoom > 1
    assert camera.to_world(700, 450) == pytest.approx(grabbed, abs=0.05)
    assert any("cell (10, 11)" in getattr(root.widget, "text", "") for root in app.gui._roots)
    app.input.press("right")
    app.tick(5)
    assert camera.to_screen(*grabbed)[0] < 650
    app.input.release("right")
    app.input.tap("home")
    app.tick()
    assert (camera.center, camera.zoom) == ((0, 320), 1)

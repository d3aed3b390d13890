import io
import struct
import threading
import zlib

import numpy as np
import PIL.Image
import pytest

from isoecs.assets import Assets, Image, read_pixels
from isoecs.errors import ContentError, InvalidValueError, NotFoundError

SOLID = np.full((4, 6, 4), 255, np.uint8)


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "TGA", "WEBP", "GIF", "BMP", "JPEG"])
def test_each_format_reads(kind):
    pixels = read_pixels(encoded(PIL.Image.new("RGB", (6, 4), (200, 100, 50)), kind, lossless=True))
    assert pixels.shape == (4, 6, 4)
    assert np.abs(pixels.astype(int) - (200, 100, 50, 255)).max() <= (2 if kind == "JPEG" else 0)


def test_palette_grey_and_16_bit_files_keep_their_values():
    palette = PIL.Image.fromarray(np.uint8([[0, 1]]))
    palette.putpalette([9, 8, 7, 1, 2, 3])
    assert read_pixels(encoded(palette, transparency=1)).tolist() == [[[9, 8, 7, 255], [1, 2, 3, 0]]]
    assert read_pixels(encoded(PIL.Image.new("LA", (1, 1), (50, 60)))).tolist() == [[[50, 50, 50, 60]]]
    deep = encoded(PIL.Image.fromarray(np.uint16([[257 * 100, 5]])), transparency=5)
    assert read_pixels(deep).tolist() == [[[100, 100, 100, 255], [0, 0, 0, 0]]]


def claiming(width, height):
    data = encoded(PIL.Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "no such"),
        (b"", "not a PNG"),
        (encoded(PIL.Image.fromarray(SOLID), "TIFF"), "not a PNG"),
        (encoded(PIL.Image.effect_noise((64, 64), 50))[:-500], "truncated"),
        (claiming(9000, 9000), "limit"),
        (claiming(90000, 90000), "limit"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "hero.png").write_bytes(data)
    with pytest.raises(ContentError, match=rf"hero\.png: .*{cause}"):
        read_pixels(tmp_path / "hero.png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rgba": SOLID[..., :3]}, r"H x W x 4 uint8, not shape \(4, 6, 3\)"),
        ({"rgba": SOLID / 255}, "float64"),
        ({"rgba": SOLID[:0]}, "empty"),
        ({"anchor": (1, np.nan)}, "anchor .* nan"),
        ({"box": (1, -1, 1)}, "box .* -1"),
        ({"depth": np.zeros((6, 4))}, "depth must be 4 x 6"),
        ({"depth": np.full((4, 6), np.inf)}, "depth .* inf"),
        ({"emissive": np.full((4, 6), 200.0)}, "emissive .* 200"),
    ],
)
def test_bad_arrays_are_named_with_the_cause(arguments, cause):
    with pytest.raises(InvalidValueError, match=f'image "hero": .*{cause}'):
        Assets().add_image("hero", **{"rgba": SOLID} | arguments)


def test_an_image_is_copied_and_its_maps_converted():
    assets, pixels = Assets(), SOLID.copy()
    pixels[0] = pixels[:, 4:] = 0
    assets.add_image(
        "hero", pixels, (3, 4), normals=np.full((4, 6, 3), (-1.0, 0, 1)), emissive=SOLID[..., 0] > 0
    )
    pixels[:] = 0
    assert assets.info("hero") == ((6, 4), (3, 4), None, (0, 1, 4, 4))
    assert (assets.image("hero").normals == (0, 128, 255)).all()
    assert (assets.image("hero").emissive == 255).all()
    with pytest.raises(NotFoundError, match='did you mean "hero"'):
        assets.image("hreo")


def test_replacing_an_image_is_noted_and_forgets_the_old_one():
    assets = Assets()
    assets.add_source("hero", (6, 4), lambda: Image(SOLID))
    assert (assets.info("hero").size, assets.replaced) == ((6, 4), [])
    assets.add_image("hero", SOLID[:2])
    assert (assets.info("hero").size, assets.replaced, assets.loaded_bytes) == ((6, 2), ["hero"], 0)


def test_the_least_recently_drawn_image_unloads_first():
    assets, loads = Assets(budget=2 * SOLID.nbytes), []
    for name in "abc":
        assets.add_source(name, (6, 4), lambda name=name: loads.append(name) or Image(SOLID))
    assert not loads
    assets.image("a"), assets.info("b")
    assets.touch(["a"])
    assets.image("c"), assets.image("a"), assets.info("b")
    assert loads == ["a", "b", "c"]
    assets.image("b")
    assert (loads[3:], assets.loaded_bytes) == (["b"], assets.budget)
    assets.budget //= 2
    assert assets.loaded_bytes == assets.budget


def test_preloading_reads_files_on_another_thread_and_a_fault_waits_for_its_image(tmp_path):
    for name in ("good", "bad", "old"):
        PIL.Image.fromarray(SOLID).save(tmp_path / f"{name}.png")
    (assets := Assets()).add_folder(tmp_path)
    assets.add_grid("sheet", tmp_path / "good.png", (3, 4))
    assets.add_source("made", (6, 4), lambda: pytest.fail("a game's own function runs on its own thread"))
    (tmp_path / "bad.png").write_text("no picture")
    assets.preload(["bad", "good", "sheet", "old", "made"])
    for thread in threading.enumerate():
        if thread.name.startswith("preload"):
            thread.join()
    (tmp_path / "good.png").unlink()
    assert (assets.image("good").pixels == SOLID).all()
    assert assets.image("sheet/1").size == (3, 4)
    assets.add_image("old", SOLID[:1])
    assert assets.image("old").size == (6, 1)
    with pytest.raises(ContentError, match=r"bad\.png: not a PNG"):
        assets.image("bad")

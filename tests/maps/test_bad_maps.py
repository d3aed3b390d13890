import base64
import re
import zlib

import numpy as np
import pytest
from tiled_files import RED, element, layer, objects, plain

from isoecs.errors import ContentError


def data(text, width=2, height=2, **how):
    return element("layer", element("data", text, **how), name="Floor", width=width, height=height)


def deflated(content, cut=None):
    return data(
        base64.b64encode(zlib.compress(content)[:cut]).decode(), encoding="base64", compression="zlib"
    )


def chunks(*places):
    return data("".join(element("chunk", "1", x=x, y=x, width=1, height=1) for x in places), encoding="csv")


BAD_PARTS = {
    "holds 3 cells, but 2 x 2 is 4": data("1,1,1", encoding="csv"),
    "whole numbers": data("1,1,x,1", encoding="csv"),
    "does not fit in 32 bits": data("1,1,1,99999999999", encoding="csv"),
    'layer "Floor": cell (1, 1): tileset "Sheet": it has no tile 6': data("1,1,1,7", encoding="csv"),
    "broken base64": data("A?A", encoding="base64"),
    'unknown encoding "cvs"': data("1", encoding="cvs"),
    'unknown compression "lzma"': data("AAAA", encoding="base64", compression="lzma"),
    "broken zstd data": data("AAAAAAAA", encoding="base64", compression="zstd"),
    "zlib data is cut short": deflated(bytes(16), cut=-4),
    "holds more than its 2 x 2 cells": deflated(bytes(10**7)),
    "100,000 x 100,000 cells, more than the limit": data("1", 10**5, 10**5, encoding="csv"),
    "spans 400,001 x 400,001": chunks(0, 400_000),
    "\"width\" is '-2'": data("1", width=-2, encoding="csv"),
    "object 3: \"x\" is 'nan'": objects(element("object", id=3, x="nan")),
    "\"y\" is '1e30'": objects(element("object", y="1e30")),
    "beyond the limit": objects(element("object", x="9e7")),
    "its size, 9e+06 x 32": objects(element("object", gid=1, width="9e6")),
    "polygon[1].y": objects(element("object", '<polygon points="0,0 5"/>')),
    "\"opacity\" is 'inf'": layer([[1]], opacity="inf"),
    "'red' is not a colour": layer([[1]], tintcolor="red"),
    'property "n"': '<properties><property name="n" type="int" value="many"/></properties>',
    "gone.png: no such file": element("imagelayer", '<image source="gone.png"/>'),
    "map.tmx: not a PNG": element("imagelayer", '<image source="map.tmx"/>'),
    "gone.tsx: no such file": '<tileset firstgid="5" source="gone.tsx"/>',
    "it holds a 'map', not a Tiled tileset": '<tileset firstgid="5" source="map.tmx"/>',
    "it is not a file": '<tileset firstgid="5" source="."/>',
    "gone.tx: no such file": objects(element("object", template="gone.tx")),
    "must be at least 1": '<tileset firstgid="5" tilewidth="0"><image source="sheet1.png"/></tileset>',
    "nested too deeply": "<group>" * 5000 + "</group>" * 5000,
    "limit of 4,096 layers": "<group/>" * 5000,
}


def refusal(folder, path):
    with pytest.raises(ContentError, match=f"^{re.escape(str(path))}: ") as caught:
        folder.load(path)
    assert not list(folder.assets)
    return str(caught.value)


@pytest.mark.parametrize("cause", BAD_PARTS)
def test_a_broken_part_is_named_and_nothing_is_added(folder, cause):
    assert cause in refusal(folder, folder.tmx(folder.tileset(plain(RED)), layer([[1]]), BAD_PARTS[cause]))


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"orientation": "isometrik"}, 'did you mean "isometric"'),
        ({"orientation": "oblique", "skewx": 8}, "oblique maps with a skew"),
        ({"tilewidth": 0}, "from 1 to 4096"),
        ({"tileheight": 10**6}, "from 1 to 4096"),
        ({"renderorder": "sideways"}, "renderorder"),
    ],
)
def test_a_wrong_grid_is_refused(folder, attributes, cause):
    assert cause in refusal(folder, folder.tmx(**attributes))


def test_a_gid_needs_a_tileset(folder):
    assert "gid 1 is in no tileset" in refusal(folder, folder.tmx(layer([[1]])))


def test_a_file_that_is_cut_short_anywhere_is_refused(folder):
    for path in folder.tmx(objects()), folder.tmj(layers=[]):
        whole = path.read_text()
        for length in range(len(whole)):
            path.write_text(whole[:length])
            assert re.search("broken (XML|JSON)|empty", refusal(folder, path))


def test_entities_are_never_expanded(folder):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    path = folder.write("map.tmx", f'<!DOCTYPE map [<!ENTITY e0 "ha">{laughs}]><map class="&e12;"/>')
    assert "declares entities" in refusal(folder, path)


@pytest.mark.parametrize("cells", [[1.5, 1, 1, 1], [[1, 1], [1, 1]], [None] * 4, {"a": 1}, 7, [2**70] * 4])
def test_json_cells_must_be_a_list_of_gids(folder, cells):
    assert "whole numbers" in refusal(folder, folder.tmj(layers=[{"type": "tilelayer", "data": cells}]))


def test_large_images_are_decoded_ahead_and_a_broken_one_still_names_its_cell(folder):
    noises = np.random.default_rng(0).integers(0, 256, (2, 128, 128, 4), np.uint8)
    path = folder.tmx(folder.tileset(noises[0]), folder.tileset(noises[1], firstgid=2), layer([[1, 2]]))
    whole = (sheet := folder.path / "sheet2.png").read_bytes()
    sheet.write_bytes(whole[:-9000])
    assert re.search(r"cell \(1, 0\): tileset .*sheet2.png: cannot read the image", refusal(folder, path))
    sheet.write_bytes(whole)
    level = folder.load(path)
    assert np.array_equal([folder.pixels(level, i) for i in (0, 1)], noises)

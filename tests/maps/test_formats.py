import base64
import gzip
import sys
import zlib

import numpy as np
import pytest
from tiled_files import BLUE, FLIP_H, GREEN, RED, element, layer, numbered, objects, plain

from isoecs.errors import ContentError
from isoecs.maps import Files

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GIDS = [[1, 0], [2 | FLIP_H, 2]]
COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
JSON_SHEET = {"firstgid": 1, "image": "sheet1.png", "tilewidth": 64, "tileheight": 32}


def packed(gids, compression):
    return base64.b64encode(COMPRESSORS[compression](np.array(gids, "<u4").tobytes())).decode()


def gids_of(level, left=0, top=0):
    cells = level.layers["Layer"]
    return [[getattr(cells.get(left + i, top + j), "gid", 0) for i in range(2)] for j in range(2)]


@pytest.fixture
def sheet(folder):
    return folder.tileset(plain(RED), plain(GREEN))


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_base64_reads_alike_in_xml_and_json(folder, sheet, compression):
    how = {"encoding": "base64", "compression": compression}
    data = element("data", f"\n  {packed(GIDS, compression)}\n ", **how)
    assert gids_of(folder.level(sheet, element("layer", data, name="Layer", width=2, height=2))) == GIDS
    entry = {"type": "tilelayer", "name": "Layer", "data": packed(GIDS, compression), **how}
    assert gids_of(folder.load(folder.tmj(tilesets=[JSON_SHEET], layers=[entry]))) == GIDS


def test_csv_tile_elements_and_json_lists_read_alike(folder, sheet):
    assert gids_of(folder.level(sheet, layer(GIDS))) == GIDS
    data = element("data", f'<tile gid="1"/><tile/><tile gid="{2 | FLIP_H}"/><tile gid="2"/>')
    assert gids_of(folder.level(sheet, element("layer", data, name="Layer", width=2, height=2))) == GIDS
    entry = {"type": "tilelayer", "name": "Layer", "data": [1, 0, 2 - 2**31, 2]}
    assert gids_of(folder.load(folder.tmj(tilesets=[JSON_SHEET], layers=[entry]))) == GIDS


def test_chunks_lie_at_their_own_cells_even_negative_ones(folder, sheet):
    chunks = [
        element("chunk", packed(GIDS, "zlib"), x=x, y=y, width=2, height=2) for x, y in [(-16, 4), (32, -2)]
    ]
    data = element("data", "".join(chunks), encoding="base64", compression="zlib")
    empty = element("layer", element("data", encoding="csv"), name="Empty", width=2, height=2)
    level = folder.level(sheet, element("layer", data, name="Layer"), empty, infinite=1)
    assert gids_of(level, -16, 4) == gids_of(level, 32, -2) == GIDS
    assert gids_of(level) == [[0, 0], [0, 0]]
    assert level.layers["Empty"].get(0, 0) is None


def test_a_gid_belongs_to_the_last_tileset_that_starts_at_or_before_it(folder, sheet):
    level = folder.level(folder.tileset(plain(BLUE), firstgid=2**20), sheet, layer([[2**20, 2]]))
    assert tuple(folder.pixels(level, 0, 0)[0, 0]) == BLUE
    assert tuple(folder.pixels(level, 1, 0)[0, 0]) == GREEN


def test_margin_and_spacing_frame_the_tiles_of_a_sheet(folder):
    sheet = folder.tileset(numbered((20, 30)), tilewidth=4, tileheight=5, margin=3, spacing=2)
    pixels = folder.pixels(folder.level(sheet, layer([[6]])))  # three to a row: the third of the second row
    assert pixels.shape == (5, 4, 4)
    assert tuple(pixels[0, 0, :2]) == (3 + 2 * 6, 3 + 7)


def test_a_collection_has_sub_rectangles_gaps_and_unused_missing_images(folder):
    folder.write("atlas.png", numbered((20, 30)))
    part = element("tile", '<image source="atlas.png"/>', id=7, x=2, y=3, width=5, height=6)
    unused = element("tile", '<image source="gone.png"/>', id=0)
    pixels = folder.pixels(folder.level(element("tileset", unused + part, firstgid=1), layer([[8]])))
    assert np.array_equal(pixels, numbered((20, 30))[3:9, 2:7])


def test_an_embedded_image_with_a_key_colour(folder):
    content = folder.write("x.png", np.hstack([plain(RED, (1, 1)), plain(BLUE, (1, 1))])).read_bytes()
    data = element("data", base64.b64encode(content).decode(), encoding="base64")
    sheet = element("tileset", element("image", data, trans="ff0000"), tilewidth=2, tileheight=1)
    assert folder.pixels(folder.level(sheet, layer([[1]])))[0, :, 3].tolist() == [0, 255]


def test_either_kind_of_map_takes_either_kind_of_tileset(folder):
    folder.write("art/a.png", plain(RED))
    folder.write(
        "sets/a.tsx", element("tileset", '<image source="../art/a.png"/>', tilewidth=64, tileheight=32)
    )
    folder.write("sets/a.tsj", JSON_SHEET | {"image": "../art/a.png", "type": "tileset"})
    xml = folder.level('<tileset firstgid="1" source="sets/a.tsj"/>', layer([[1]]))
    entry = {"type": "tilelayer", "name": "Layer", "data": [1, 0, 0, 0]}
    json = folder.load(folder.tmj(tilesets=[{"firstgid": 1, "source": "sets/a.tsx"}], layers=[entry]))
    assert tuple(folder.pixels(xml)[0, 0]) == tuple(folder.pixels(json)[0, 0]) == RED


def test_paths_may_have_backslashes_and_another_letter_case(folder):
    folder.write("Été art/Grass.png", plain(GREEN))
    sheet = element("tileset", r'<image source=".\été ART\grass.PNG"/>', tilewidth=64, tileheight=32)
    assert tuple(folder.pixels(folder.level(sheet, layer([[1]])))[0, 0]) == GREEN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks_and_crlf(folder, encoding):
    for path in folder.tmx(objects(name="Été")), folder.tmj(layers=[{"type": "group", "name": "Été"}]):
        path.write_text(path.read_text("utf-8") + "\n", encoding, newline="\r\n")
        assert "Été" in folder.load(path).layers


def test_every_file_is_read_through_the_given_files(folder, sheet):
    class NoImages(Files):
        def read(self, path):
            if path.suffix == ".png":
                raise ContentError("not allowed")
            return super().read(path)

    with pytest.raises(ContentError, match=r"sheet1\.png: not allowed"):
        folder.load(folder.tmx(sheet, layer(GIDS)), files=NoImages())


def test_properties_have_their_types_in_both_formats(folder):
    xml = folder.level("""<properties>
      <property name="text">two\nlines</property><property name="n" type="int" value="-3"/>
      <property name="f" type="float" value="1e-05"/><property name="b" type="bool" value="false"/>
      <property name="c" type="color" value="#80ff0010"/><property name="unset" type="color" value=""/>
      <property name="file" type="file" value="a/b.ogg"/><property name="target" type="object" value="7"/>
      <property name="loot" type="list"><item type="int" value="1"/><item value="x"/></property>
      <property name="stats" type="class" propertytype="Stats"><properties>
        <property name="hp" type="int" value="5"/>
        <property name="at" type="class">
          <properties><property name="x" type="float" value="2"/></properties></property>
      </properties></property></properties>""")
    entries = [
        ("text", "string", "two\nlines"),
        ("n", "int", -3),
        ("f", "float", 1e-5),
        ("b", "bool", False),
        ("c", "color", "#80ff0010"),
        ("unset", "color", ""),
        ("file", "file", "a/b.ogg"),
        ("target", "object", 7),
        ("loot", "list", [{"type": "int", "value": 1}, {"type": "string", "value": "x"}]),
        ("stats", "class", {"hp": 5, "at": {"x": 2}}),
    ]
    json = folder.load(
        folder.tmj(
            properties=[{"name": n, "type": t, "value": v, "propertytype": "Stats"} for n, t, v in entries]
        )
    )
    expected = {name: value for name, _, value in entries}
    expected |= {"c": (255, 0, 16, 128), "unset": None, "file": folder.path / "a/b.ogg", "loot": [1, "x"]}
    assert xml.properties == json.properties == expected
    assert xml.properties["stats"].class_name == json.properties["stats"].class_name == "Stats"


def test_old_json_keeps_properties_and_their_types_apart(folder, sheet):
    old = {"tileproperties": {"1": {"cost": "4"}}, "tilepropertytypes": {"1": {"cost": "int"}}}
    entry = {"type": "tilelayer", "name": "Layer", "data": [2, 0, 0, 0], "properties": {"wet": "yes"}}
    tileset = JSON_SHEET | old | {"tiles": {"1": {"type": "Mud"}}}
    cells = folder.load(folder.tmj(tilesets=[tileset], layers=[entry], properties=None)).layers["Layer"]
    assert cells.properties == {"wet": "yes"}
    assert (cells.get(0, 0).class_name, cells.get(0, 0).properties) == ("Mud", {"cost": 4})


def test_a_bare_doctype_and_unknown_elements_are_passed_over(folder):
    path = folder.tmx("<novelty><layer/></novelty>", objects(), backgroundcolor="#102030", class_="Cave")
    path.write_text('<!DOCTYPE map SYSTEM "map.dtd">' + path.read_text())
    level = folder.load(path)
    assert ([entry.name for entry in level.layers], level.class_name) == (["Objects"], "Cave")
    assert level.background == (16, 32, 48, 255)


def test_animations_keep_their_frames_and_seconds(folder):
    frames = '<frame tileid="1" duration="250"/><frame tileid="0" duration="100"/>'
    sheet = folder.tileset(plain(RED), plain(GREEN), body=element("tile", element("animation", frames), id=0))
    tile = folder.level(sheet, layer([[1]])).scenery[0].get(0, 0)
    shown = [(tuple(folder.assets.image(look.image).pixels[0, 0]), seconds) for look, seconds in tile.frames]
    assert shown == [(GREEN, 0.25), (RED, 0.1)]

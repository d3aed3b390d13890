"""Small files that ask for endless work, or hold values that would fail only later."""

import copy
import math
import struct

import numpy as np
import pytest
from fuzzing import (
    BOUNDS,
    CHANGES,
    FONT,
    GLTF,
    KINDS,
    MAP,
    RECORDING,
    THEME,
    THINGS,
    TILESET,
    encoded,
    named,
    new_app,
)
from mod_files import write
from mutations import as_bytes

from isoecs.assets import Assets
from isoecs.assets.look import Look
from isoecs.components import Body, Route, Transform, WalkTo
from isoecs.errors import IsoecsError
from isoecs.input.controls import chords
from isoecs.meshes import load_model
from isoecs.render.layers import PictureLayer, Tile
from isoecs.saves import SaveError

FRAMES = [{"frame": BOUNDS}]
TAG = {"name": "walk", "from": 0, "to": 0}
ZEROS = {"componentType": 5126, "count": 12_000_000}


def changed(tree, *path, to):
    node = tree = copy.deepcopy(tree)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = to
    return tree


def prepare(folder, kind, changes):
    use, files, fixed = KINDS[kind]
    write(folder, {name: as_bytes(name, content) for name, content in (files | fixed | changes).items()})
    return use


CROWD = changed(GLTF, "accessors", 0, to=ZEROS | {"type": "VEC3", "count": 99_999})
CROWD |= {"nodes": [{"mesh": 0}] * 200, "scenes": []}
LONG_TAGS = {"frames": FRAMES * 2000, "meta": {"frameTags": [TAG | {"to": 1999}] * 2000}}
MANY_CLIPS = {"frames": FRAMES, "meta": {"isoecs": {"facings": 2000, "clips": ["a"] * 2000}}}
PAGES = FONT + "".join(f"page id={number} file=large.png\n" for number in range(1, 99))
TRUETYPE = KINDS["truetype"][1]["a.ttf"]
GLYPHS, LENGTH = struct.unpack_from(">II", TRUETYPE, TRUETYPE.index(b"glyf") + 8)
FAULTS = {
    "broken glyphs": (
        "truetype",
        {"a.ttf": TRUETYPE[:GLYPHS] + b"\x7f" * LENGTH + TRUETYPE[GLYPHS + LENGTH :]},
        "a.ttf: cannot be read as a font",
    ),
    "long tags": ("sheet", {"hero.json": LONG_TAGS}, "hero.json: .* 1,000,000 frames"),
    "many clips": ("sheet", {"hero.json": MANY_CLIPS}, "hero.json: .* 1,000,000 frames"),
    "one mesh many times": ("gltf", {"a.gltf": CROWD}, "a.gltf: .* 12,000,000 vertices"),
    "an accessor of no bytes": (
        "gltf",
        {"a.gltf": changed(GLTF, "accessors", 4, to=ZEROS | {"type": "MAT4"})},
        "a.gltf: .* numbers in all",
    ),
    "an endless key": ("content", {"things.toml": "a." * 3000 + "b = 1"}, "things.toml: it is nested too"),
    "an empty name": (
        "content",
        {"things.toml": changed(THINGS, "prefab", "crab", "MaterialClass", to="")},
        "things.toml: .*MaterialClass",
    ),
    "an object at the world's end": (
        "content",
        {
            "mods/frost/a.toml": changed(
                CHANGES, "patch", "map", "map", "objects", "4", "position", to=[1e6, 1]
            )
        },
        "a.toml: .*Transform.x",
    ),
    "a deep theme": ("theme", {"theme.toml": THEME | {"gap": "<deep>"}}, "theme.toml: it is nested too"),
    "a tall font": (
        "theme",
        {"a.fnt": FONT.replace("size=8", "size=1").replace("lineHeight=8", "lineHeight=4096")},
        "a.fnt: at size 16",
    ),
    "many pages": (
        "theme",
        {"a.fnt": PAGES, "large.png": encoded(np.zeros((2048, 2048), np.uint8))},
        "a.fnt: .* pixels in all",
    ),
    "a deep recording": ("recording", {"run.json": RECORDING | {"held": "<deep>"}}, "run.json: it is nested"),
    "another tick": ("recording", {"run.json": RECORDING | {"dt": 1}}, "run.json: .* ticks of 1 s"),
    "a far shape": (
        "json_map",
        {"art.tsj": changed(TILESET, "tileoffset", "y", to=10**6)},
        "map.tmj: .*tile 1: a collision shape",
    ),
    "a vast solid": (
        "json_map",
        {"map.tmj": changed(MAP, "layers", 2, "objects", 3, "width", to=10**7)},
        "map.tmj: object 4: .* 4,096 cells",
    ),
}


@pytest.mark.parametrize(("kind", "changes", "message"), FAULTS.values(), ids=FAULTS)
def test_the_file_and_the_cause_are_named(tmp_path, kind, changes, message):
    use = prepare(tmp_path, kind, changes)
    with pytest.raises(IsoecsError, match=message):
        use(tmp_path)


def test_thousands_of_tags_of_one_name_are_all_kept(tmp_path):
    prepare(tmp_path, "sheet", {"hero.json": {"frames": FRAMES, "meta": {"frameTags": [TAG] * 20_000}}})
    (assets := Assets()).add_folder(tmp_path)
    assert list(assets.sheet("hero").tags) == ["walk", *(f"walk {n}" for n in range(2, 20_001))]


def test_a_modifier_that_is_repeated_counts_once():
    assert chords("ctrl+" * 12 + "s") == [("left_ctrl", "s"), ("right_ctrl", "s")]


def test_a_solid_with_thousands_of_corners_stops_a_body(tmp_path):
    turns = (step * math.tau / 3000 for step in range(3000))
    star = [{"x": math.cos(t) * (96 + n % 2), "y": math.sin(t) * (96 + n % 2)} for n, t in enumerate(turns)]
    layer = {"type": "objectgroup", "objects": [{"polygon": star, "properties": named(solid=True)}]}
    prepare(tmp_path, "json_map", {"map.tmj": MAP | {"layers": [layer]}})
    (app := new_app()).load_map(tmp_path / "map.tmj")
    walker = app.world.spawn(Transform(4, 0), Body(walk=(-3, 0)))
    app.tick(30)
    assert app.world.get(walker, Transform).x == pytest.approx(3 + 0.3, abs=0.08)


def test_a_texture_coordinate_may_be_one_number(tmp_path):
    write(tmp_path, {"a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25\nf 1/1 2/1 3/1"})
    assert load_model(tmp_path / "a.obj").uvs.tolist() == [[0.25, 1]] * 3


def test_a_damaged_level_in_a_save_is_refused_on_entering_and_nothing_changes(tmp_path):
    (app := new_app()).saves.folder = tmp_path
    app.levels.add("cave", lambda: None)
    app.levels.enter("cave")
    entity = app.world.spawn(Transform(1, 2))
    del app.levels.stages["main"].features["cameras"][0]["target"]
    app.saves.save("slot", thumbnail=False)
    app.saves.load("slot")
    with pytest.raises(SaveError, match='entering the level "main"'):
        app.levels.enter("main")
    assert (app.levels.current, app.world.get(entity, Transform).y) == ("cave", 2)


@pytest.mark.parametrize(
    "damage", [{"look": Look("a", (0, "x"))}, {"foot": "ab"}, {"cost": (1,)}, {"material": "absent"}]
)
def test_a_damaged_tile_in_a_save_is_refused_before_it_is_drawn(tmp_path, damage):
    (app := new_app()).saves.folder = tmp_path
    app.layers.append(
        PictureLayer(tiles=(Tile(**{"look": Look("a", (0, 0))} | damage),), kinds=[], positions=[])
    )
    app.saves.save("slot", thumbnail=False)
    (later := new_app()).saves.folder = tmp_path
    with pytest.raises(SaveError, match='"slot" was not loaded'):
        later.saves.load("slot")


@pytest.mark.parametrize("damage", [{"points": (("a", 0), (1, 1))}, {"goal": "ab"}, {"walker": (1, 1, "a")}])
def test_a_damaged_route_in_a_save_is_refused_before_it_is_walked(tmp_path, damage):
    (app := new_app()).saves.folder = tmp_path
    walker = app.world.spawn(Transform(0, 0), WalkTo(9, 9))
    app.tick()
    vars(app.world.get(walker, Route)).update(damage)
    app.saves.save("slot", thumbnail=False)
    with pytest.raises(SaveError, match=r'"slot" was not loaded.*entity 1: a Route takes'):
        app.saves.load("slot")

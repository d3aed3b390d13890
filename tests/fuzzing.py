"""Sound files of each kind, the calls that read them, and a trial of those calls on a damaged copy.

tests/fuzz runs a few seeds of each kind. For more, on Linux: python tests/fuzzing.py KIND FIRST_SEED SECONDS
"""

import base64
import contextlib
import copy
import io
import re
import runpy
import struct
import warnings
import zipfile
import zlib
from pathlib import Path
from random import Random

import msgspec
import numpy as np
from mod_files import declare
from mutations import as_bytes, damaged, mutated_tree
from PIL import Image, ImageFont
from tiled_files import GREEN, block, tree

import isoecs
from isoecs.app.inspecting import inspect
from isoecs.components import Animation, Body, Mesh, Sprite, Transform
from isoecs.errors import IsoecsError, naming
from isoecs.gui import Button, Label, Panel, Theme
from isoecs.mods.library import Inspection
from isoecs.saves import file as save_file

KINDS = {}


def kind(files, fixed=None):
    """Declare a use of some files. Those that are `fixed` are never damaged."""

    def declare_use(use):
        KINDS[use.__name__] = use, files, fixed or {}
        return use

    return declare_use


def trial(name, seed, folder):
    """Whether the files were accepted. With no seed they are left sound. Anything but a clear error raises."""
    use, files, fixed = KINDS[name]
    random = Random(seed)
    victim = None if seed is None else random.choice(list(files))
    for file, content in (files | fixed).items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        if callable(content):
            data = content(random if file == victim else None)
        else:
            data = damaged(file, content, random) if file == victim else as_bytes(file, content)
        (folder / file).write_bytes(data)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            warnings.simplefilter("error", RuntimeWarning)
            use(folder)
    except IsoecsError as error:
        if seed is None or folder.name not in str(error):
            raise AssertionError(f"no file is named, after damage to {victim}: {error!s:.300}") from error
        return False
    return True


def encoded(pixels, form="PNG"):
    Image.fromarray(pixels).save(file := io.BytesIO(), form)
    return file.getvalue()


def damaged_from(start, data, random):
    return data[:start] + damaged("", data[start:], random)


def new_app(**options):
    return isoecs.App(size=(160, 96), threads=1, **options)


def show(app):
    app.step()
    app.pick(80, 48)


def named(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    return [{"name": name, "type": kinds[type(value)], "value": value} for name, value in values.items()]


ART = encoded(np.hstack([block(0), block(32), tree()]))
SMALL = np.full((16, 16, 4), GREEN, np.uint8)
PLACE = {"x": 8, "y": 8, "width": 16, "height": 16, "rotation": 0}
TILESET = {"name": "art", "tilewidth": 64, "tileheight": 128, "margin": 0, "spacing": 0, "image": "art.png"}
TILESET["tileoffset"] = {"x": 0, "y": 0}
TILESET["grid"] = {"orientation": "isometric", "width": 64, "height": 32}
TILESET["tiles"] = [
    {"id": 0, "animation": [{"tileid": 0, "duration": 100}, {"tileid": 1, "duration": 100}]},
    {"id": 1, "properties": named(height=1.0, solid=True, cost=2.0), "objectgroup": {"objects": [PLACE]}},
]
LOOK = {"opacity": 1, "offsetx": 0, "offsety": 0, "parallaxx": 1, "parallaxy": 1, "tintcolor": "#ffffff"}
CHUNK = {"x": 0, "y": 0, "width": 2, "height": 1}
CHUNK["data"] = base64.b64encode(zlib.compress(struct.pack("<2I", 2, 3))).decode()
OBJECTS = [
    {"id": 1, "gid": 3, "opacity": 1, "properties": named(footprint="1 2", z=0.0), **PLACE},
    {"id": 2, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 0}, {"x": 0, "y": 9}], **PLACE},
    {"id": 3, "template": "thing.tx", "x": 4, "y": 4},
    {"id": 4, "ellipse": True, "type": "crab", "properties": named(solid=True, points=3), **PLACE},
]
LAYERS = [
    {"type": "tilelayer", "name": "a", "width": 2, "height": 2, "data": [1, 1, 2, 3], **LOOK},
    {"type": "tilelayer", "encoding": "base64", "compression": "zlib", "chunks": [CHUNK]},
    {"type": "objectgroup", "name": "b", "objects": OBJECTS, "properties": named(z=1.0), **LOOK},
    {
        "type": "group",
        "layers": [{"type": "imagelayer", "image": "art.png", "repeatx": True, **LOOK}],
        **LOOK,
    },
]
MAP = {
    "orientation": "isometric",
    "width": 2,
    "height": 2,
    "tilewidth": 64,
    "tileheight": 32,
    "layers": LAYERS,
}
MAP |= {"hexsidelength": 16, "parallaxoriginx": 0, "tilesets": [{"firstgid": 1, "source": "art.tsj"}]}
TEMPLATE = (
    """<template><tileset firstgid="1" source="art.tsj"/><object gid="2" width="64" height="9"/></template>"""
)
MAP_PARTS = {"art.tsj": TILESET, "thing.tx": TEMPLATE, "art.png": ART}
TMX = """<map orientation="hexagonal" width="2" height="2" tilewidth="64" tileheight="32" hexsidelength="16"
 staggeraxis="x" infinite="0"><tileset firstgid="1" name="art" tilewidth="64" tileheight="128" tilerendersize="grid">
<tileoffset x="0" y="0"/><image source="art.png" trans="ff00ff"/><tile id="1"><animation>
<frame tileid="1" duration="9"/><frame tileid="2" duration="9"/>
</animation><objectgroup><object x="1" y="1"><polyline points="0,0 5,5"/></object>
</objectgroup></tile></tileset><layer name="walls" width="2" height="2" offsetx="0" opacity="1"><properties>
<property name="height" type="float" value="1"/><property name="c" type="class"><properties>
<property name="n" type="int" value="1"/></properties></property><property name="f" type="file" value="a"/></properties>
<data encoding="csv">1,2,3,536870913</data></layer><group offsety="0" parallaxx="1"><objectgroup>
<object id="1" gid="3" x="9" y="9" width="64" height="128" rotation="30"/><object template="thing.tx"/>
<object width="9" height="9"><text>a</text></object></objectgroup><imagelayer repeaty="1"><image source="art.png"/>
</imagelayer></group></map>"""


def play_map(path):
    app = new_app()
    for item in app.load_map(path).objects:
        assert np.isfinite(item.center).all()
    app.world.spawn(Transform(0.5, 0.5), Body())
    app.navigation.path((0.5, 0.5), (1.5, 1.5))
    show(app)


@kind({"map.tmj": MAP, "art.tsj": TILESET}, {"thing.tx": TEMPLATE, "art.png": ART})
def json_map(folder):
    play_map(folder / "map.tmj")


@kind({"map.tmx": TMX}, MAP_PARTS)
def xml_map(folder):
    play_map(folder / "map.tmx")


BOUNDS = {"x": 0, "y": 0, "w": 8, "h": 8}
FRAME = {"frame": BOUNDS, "rotated": False, "spriteSourceSize": dict(BOUNDS), "sourceSize": {"w": 9, "h": 9}}
SHEET = {"frames": {f"hero {n}.ase": copy.deepcopy(FRAME) | {"duration": 100} for n in range(2)}}
SHEET["meta"] = {
    "app": "aseprite",
    "image": "hero.png",
    "frameTags": [{"name": "idle/0", "from": 0, "to": 1, "direction": "pingpong", "repeat": "2"}],
    "slices": [{"name": "hand", "keys": [{"frame": 0, "bounds": dict(BOUNDS), "pivot": {"x": 1, "y": 1}}]}],
    "isoecs": {"anchor": [4, 8], "box": [1, 1, 1], "depth_range": [0, 4], "facings": 1, "clips": ["idle"]},
}
PAGES = {"hero.png": encoded(SMALL), "hero.depth.png": encoded(SMALL), "hero.normals.png": encoded(SMALL)}


def show_art(folder):
    app = new_app()
    app.assets.add_folder(folder)
    for name in list(app.assets):
        app.world.spawn(Transform(0, 0), Sprite(name))
    show(app)
    return app


@kind({"hero.json": SHEET}, PAGES)
def sheet(folder):
    app = show_art(folder)
    if "hero/1" in app.assets and "idle" in app.assets.sheet("hero").clips:
        app.world.spawn(Transform(0, 0), Animation("hero", "idle"))
        app.tick(20)
        show(app)


@kind(
    {f"{form}.{form}": encoded(SMALL, form) for form in ("png", "gif", "bmp", "tga", "webp")}
    | {"a.jpg": encoded(SMALL[..., :3], "jpeg"), "png.depth.png": encoded(np.ones((16, 16), np.uint16))}
)
def images(folder):
    show_art(folder)


OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0 \nv 1 1 0\nv 0 1 1\nvt 0 0\nvt 1 1\nvn 0 0 1\nusemtl red\n"
OBJ += "f 1/1/1 2/2/1 3/1/1 4/2/1\nusemtl skin\nf -1/1 -2/2 -3/1\n"
MTL = "newmtl red\nKd 1 0 0\nKe 0.1 0 0\nd 0.5\nnewmtl skin\nmap_Kd -s 1 1 1 skin.png\n"
POINTS = np.array([0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0.5, 0.5], "<f4").tobytes() + bytes(
    [0, 1, 2, 0, *[0] * 12]
)
SPARSE = {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}}
ATTRIBUTES = {"POSITION": 0, "NORMAL": 0, "COLOR_0": 0, "TEXCOORD_0": 2, "JOINTS_0": 4, "WEIGHTS_0": 5}
GLTF = {
    "asset": {"version": "2.0"},
    "scene": 0,
    "scenes": [{"nodes": [0]}],
    "nodes": [
        {"children": [1], "mesh": 0, "translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
        {"mesh": 0, "skin": 0, "weights": [0.5]},
    ],
    "skins": [{"joints": [0]}],
    "meshes": [
        {"primitives": [{"attributes": ATTRIBUTES, "indices": 1, "material": 0, "targets": [{"POSITION": 0}]}]}
    ],
    "materials": [
        {
            "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0}},
            "emissiveFactor": [0.1, 0, 0],
            "alphaMode": "MASK",
            "alphaCutoff": 0.5,
        }
    ],
    "textures": [{"source": 0, "sampler": 0}],
    "samplers": [{"wrapS": 33648}],
    "images": [{"uri": "skin.png"}],
    "animations": [
        {"channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}], "samplers": [{"input": 3, "output": 0}]}
    ],
    "accessors": [
        {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 3, "type": "VEC3", "sparse": SPARSE},
        {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"},
        {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 3, "type": "SCALAR"},
        {"componentType": 5121, "count": 3, "type": "VEC4"},
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC4"},
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 52}, {"buffer": 0, "byteOffset": 52, "byteLength": 16}],
    "buffers": [{"uri": "a.bin", "byteLength": 68}],
}  # fmt: skip


def show_model(path):
    app = new_app()
    app.models.add("thing", path)
    app.world.spawn(Transform(0, 0), Mesh("thing"))
    show(app)


@kind({"a.obj": OBJ, "a.mtl": MTL}, {"skin.png": encoded(SMALL)})
def obj(folder):
    show_model(folder / "a.obj")


@kind({"a.gltf": GLTF}, {"a.bin": POINTS, "skin.png": encoded(SMALL)})
def gltf(folder):
    show_model(folder / "a.gltf")


def glb_file(random):
    text = as_bytes("", GLTF | {"buffers": [{"byteLength": len(POINTS)}]})
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(POINTS), b"BIN") + POINTS
    )
    data = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
    return damaged_from(random.choice((0, 20 + len(text))), data, random) if random else data


@kind({"a.glb": glb_file}, {"skin.png": encoded(SMALL)})
def glb(folder):
    show_model(folder / "a.glb")


FONT = 'info size=8\ncommon lineHeight=8 base=6 packed=0\npage id=0 file="page.png"\nchars count=2\n'
FONT += "".join(
    f"char id={n} x=0 y=0 width=4 height=6 xoffset=0 yoffset=0 xadvance=5 page=0\n" for n in (97, 63)
)
FONT += "kerning first=97 second=97 amount=-1\n"
XML_FONT = "<font>{}</font>".format(re.sub(r"(.+)", r"<\1/>", re.sub(r"=(-?\d+)", r'="\1"', FONT)))
SKIN = {"fill": "#102030", "border": "#ffffff", "border_width": 1, "radius": 4, "shadow": 3}
THEME = {"font": "a.fnt", "bold_font": "b.xml", "text_size": 8, "gap": 2, "padding": 4, "control_height": 20}
THEME |= {
    "accent": [1, 2, 3],
    "button": SKIN | {"hover": {"radius": 2}},
    "panel": {"image": "page.png", "slices": 4},
}


@kind({"theme.toml": THEME, "a.fnt": FONT, "b.xml": XML_FONT}, {"page.png": encoded(SMALL)})
def theme(folder):
    app = new_app()
    app.gui.theme = Theme.load(folder / "theme.toml")
    app.gui.add(Panel(Label("aa b"), Label("aa", bold=True), Button("aa")))
    app.step()


@kind({"a.ttf": ImageFont.load_default(16).font_bytes}, {"theme.toml": {"font": "a.ttf"}})
def truetype(folder):
    theme(folder)


EVENTS = [
    ["press", "a", 1],
    ["move", 9, 9],
    ["scroll", 1, 0],
    ["text", "a"],
    ["resize", [99, 99], 1],
    ["blur"],
]
RECORDING = {"version": 1, "ticks": 2, "dt": 1 / 60, "bindings": {"jump": ["space"]}, "held": {"b": 1}}
RECORDING |= {"pointer": [1, 1], "events": {"0": EVENTS, "1": [["release", "a"], ["press", "mouse_left"]]}}


@kind({"run.json": RECORDING})
def recording(folder):
    app = new_app()
    app.input.replay(folder / "run.json")
    app.tick(3)


CRAB = {
    "extends": "beast",
    "Sprite": {"image": "hero", "scale": 1, "tint": "#ffffff"},
    "Light": {"color": [255, 0, 0], "radius": 3},
    "Body": {"shape": 0.3},
    "Emitter": "snow",
    "MaterialClass": "ice",
    "Loot": {"drops": [{"item": "shell", "count": 1}]},
}
THINGS = {
    "prefab": {"beast": {"abstract": True, "Health": {"points": 3}, "ShadowCaster": True}, "crab": CRAB},
    "item": {"shell": {"stack": 2, "tags": ["a"], "icon": "hero/0", "cost": {"shell": 1}}},
    "material": {"ice": {"extends": "prop", "shading": 0.5}},
    "particle": {"snow": {"rate": 20, "color": [[255, 255, 255], [0, 0, 255]]}},
    "animation": {"hero": {"clips": {"idle": {"events": {"hit": [1]}}}}},
    "theme": {"default": {"accent": "#80c0ff", "panel": {"image": "hero.png", "slices": 4}}},
    "keys": {"cast": ["q"]},
    "strings": {"en": {"found": "{what:.1f}", "shells": {"one": "a", "other": "{count}"}}},
}
EDIT = {"edit": [{"where": {"item": "shell"}, "set": {"count": 3}}], "append": [{"item": "shell"}]}
MAP_PATCH = {"objects": {"4": {"position": [1, 1], "properties": {"Health.points": 3}}}}
MAP_PATCH["add"] = {"more": {"prefab": "crab", "position": [0.5, 2]}}
CHANGES = {
    "patch": {"prefab": {"crab": {"Loot": {"drops": EDIT}, "unset": ["Light"]}}, "map": {"map": MAP_PATCH}},
    "replace": {"item": {"isle:shell": {"stack": 5}}},
    "remove": {"item": []},
}
MANIFEST = {
    "format": 1,
    "id": "frost",
    "version": "1.0.0",
    "needs": ["isle >= 1.0"],
    "after": ["x"],
    "order": 0,
}
GAME = {"mod.toml": {"id": "isle", "version": "1.2", "language": "en"}, "things.toml": THINGS}
GAME_FILES = {"hero.json": SHEET, "hero.png": PAGES["hero.png"], "map.tmj": MAP, **MAP_PARTS}


def play_content(folder):
    app = declare(new_app(content=folder))
    app.load_map("map")
    for prefab in app.content.prefabs:
        app.content.spawn(prefab, Transform(0, 0))
    show(app)


@kind(
    {"things.toml": THINGS, "mods/frost/a.toml": CHANGES},
    {"mod.toml": GAME["mod.toml"], "mods/frost/mod.toml": MANIFEST} | GAME_FILES,
)
def content(folder):
    play_content(folder)


EXAMINED = {"map.tmj": MAP, "hero.json": SHEET, "a.obj": OBJ, "things.toml": THINGS}
UNTOUCHED = {"mod.toml": GAME["mod.toml"], "a.mtl": MTL, "skin.png": ART, "hero.png": ART, **MAP_PARTS}


@kind(EXAMINED, UNTOUCHED)
def check(folder):
    """What `isoecs check` does, for a game that declares its own kinds."""
    found = inspect(lambda: declare(new_app(content=folder)), Inspection(None, False, False))
    if errors := [str(problem) for problem in found.problems if problem.is_error]:
        raise IsoecsError("\n".join(errors))


def zipped_mod(random):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, table in {"frost/mod.toml": MANIFEST, "frost/a.toml": CHANGES}.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(name, table), zipfile.ZIP_DEFLATED)
    data = file.getvalue()
    directory = data.index(b"PK\1\2")
    return damaged_from(random.choice((0, directory)), data, random) if random else data


@kind(
    {
        "mod.toml": GAME["mod.toml"],
        "mods/frost.zip": zipped_mod,
        "mods/b/mod.toml": MANIFEST | {"id": "b", "before": ["frost"]},
    },
    {"things.toml": THINGS} | GAME_FILES,
)
def packages(folder):
    declare(new_app(content=folder)).content.load()


SAVED = Path(__file__).parent / "saves" / "format_1"
SAVE = next(SAVED.glob("*.save"))


def resealed_save(random):
    """Damaged inside its checksums, as by a faulty release or an editor."""
    contents = save_file.read(io.BytesIO(SAVE.read_bytes()))
    header, body = (
        msgspec.to_builtins(contents.header),
        msgspec.msgpack.decode(save_file.zstd.decompress(contents.body)),
    )
    head = damaged("", header, random) if random and random.random() < 0.1 else as_bytes("", header)
    packed = msgspec.msgpack.encode(body)
    if random and head == as_bytes("", header):
        with contextlib.suppress(OverflowError, UnicodeError):  # MessagePack cannot hold it
            packed = msgspec.msgpack.encode(mutated_tree(body, random))
    parts = head, contents.thumbnail, save_file.zstd.compress(packed)
    front = SAVE.read_bytes()[:12] + b"".join(struct.pack("<II", len(p), zlib.crc32(p)) for p in parts)
    return b"".join([front, struct.pack("<I", zlib.crc32(front)), *parts])


@kind(
    {SAVE.name: resealed_save},
    {each.relative_to(SAVED).as_posix(): each.read_bytes() for each in SAVED.glob("content/**/*.*")},
)
def save(folder):
    app, _ = runpy.run_path(SAVED.with_name("test_format_1.py"))["build"](folder)
    app.saves.folder = folder
    for info in app.saves.list():
        info.thumbnail()
    app.saves.load(folder / SAVE.name)
    app.tick(3)
    show(app)
    for level in app.levels.visited:
        with naming(str(folder)):  # by now it is a level of the running game, and its errors name that
            app.levels.enter(level)
        show(app)


def explore(name, first_seed, seconds):
    """Print each different fault, with its seed, under caps on memory and on the time of a trial."""
    import gc
    import os
    import resource
    import signal
    import tempfile
    import time
    import traceback

    def too_slow(*_):
        raise SystemExit("too slow")  # which no reader catches

    resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
    signal.signal(signal.SIGPROF, too_slow)
    with tempfile.TemporaryDirectory() as root:
        os.environ["ISOECS_HOME"] = root
        trial(name, None, Path(root, "sound"))
        seen, accepted, seed, end = set(), 0, first_seed, time.monotonic() + seconds
        while time.monotonic() < end:
            signal.setitimer(signal.ITIMER_PROF, 3)
            try:
                accepted += trial(name, seed, Path(root, f"seed{seed}"))
            except (Exception, SystemExit) as error:
                frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
                ours = [f"{Path(f.filename).name}:{f.lineno}" for f in frames if "python3" not in f.filename]
                if (fault := (type(error), *ours[-1:])) not in seen:
                    seen.add(fault)
                    print(f"{name} {seed}: {error!r:.330} at {ours[-4:]}", flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
            seed += 1
            gc.collect(1 if seed % 10 else 2)
    print(
        f"{name}: {seed - first_seed} trials, {accepted} accepted, {len(seen)} different faults", flush=True
    )


if __name__ == "__main__":
    import sys

    for each in sys.argv[1].split(","):
        explore(each, int(sys.argv[2]), float(sys.argv[3]))

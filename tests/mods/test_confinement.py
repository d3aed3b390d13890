"""Everything here that is "outside" is a file that the test makes, beside the content in its own folder."""

import json
import py_compile
import stat
import zipfile

import pytest
from mod_files import GREEN, RED, write, zipped
from tiled_files import element, layer

import isoecs
from isoecs.mods import ContentWarning, archives

MANIFEST = {"mod.toml": 'id = "a"'}


@pytest.fixture
def outside(game):
    return write(
        game.root / "outside", {"secret.png": RED, "secret.toml": "[item.secret]", "mod.toml": 'id = "out"'}
    )


@pytest.fixture(params=["../../../outside/secret.png", "..\\..\\..\\outside\\secret.png", "absolute", "link"])
def escape(request, game, outside):
    """A way to name the outside picture from the mod's folder."""
    folder = game.mod("a")
    if request.param == "link":
        (folder / "door").symlink_to(outside)
    return {"absolute": str(outside / "secret.png"), "link": "door/secret.png"}.get(
        request.param, request.param
    )


def test_links_that_lead_out_are_left_out(game, outside):
    folder = game.mod("a", files={"real.png": GREEN})
    for name, target in {"x.png": "secret.png", "x.toml": "secret.toml", "all": "."}.items():
        (folder / name).symlink_to(outside / target)
    (folder / "loop").symlink_to(folder)
    (folder / "twin.png").symlink_to(folder / "real.png")
    (folder.parent / "out").symlink_to(outside)
    app, warnings = game.warnings()
    assert len(warnings) == 5
    assert not app.content.kind("item")
    assert {name for name in app.assets if ":" not in name} == {"real", "twin"}


def test_a_side_map_that_is_a_link_out_is_not_read(game, outside):
    (game.mod("a", files={"real.png": GREEN}) / "real.normals.png").symlink_to(outside / "secret.png")
    assert game.warnings()[0].assets.image("real").normals is None


def test_a_name_cannot_lead_out(game, escape):
    game.mod("a", f"[item.x]\nicon = '{escape}'")
    assert 'item "x": icon: ' in game.errors()[0]


def test_a_theme_cannot_lead_out(game, escape):
    game.mod("a", f"[patch.theme.default]\npanel.image = '{escape}'")
    assert "inside the mod" in game.errors()[0]


def test_a_font_cannot_lead_out(game, escape):
    font = f'common lineHeight=8 base=8\npage id=0 file="{escape}"\n'
    font += "char id=65 x=0 y=0 width=8 height=8 xoffset=0 yoffset=0 xadvance=8"
    game.mod("a", '[patch.theme.default]\nfont = "f.fnt"', files={"f.fnt": font})
    assert "is not in its folder" in game.errors()[0]


def test_a_sheet_cannot_lead_out(game, escape):
    sheet = {"frames": [{"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}], "meta": {"image": escape}}
    game.mod("a", files={"s.json": json.dumps(sheet)})
    assert "is not found" in game.errors()[0]


@pytest.mark.parametrize("part", ["image", "tileset", "template"])
def test_a_map_cannot_lead_out(game, escape, part):
    body = {
        "image": element("tileset", element("image", source=escape), firstgid=1, tilewidth=8, tileheight=8),
        "tileset": element("tileset", firstgid=1, source=escape),
        "template": element("objectgroup", element("object", id=1, template=escape)),
    }[part]
    size = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    game.mod("a", files={"m.tmx": element("map", body + layer([[1]]), orientation="isometric", **size)})
    app = game.warnings()[0] if "door" in escape else game.app()
    for name in ("m", "content/mods/a/m.tmx"):
        with pytest.raises(
            isoecs.ContentError, match=r"content/mods/a/m.tmx: .*(outside|inside) the content folders"
        ):
            app.load_map(name)


@pytest.mark.parametrize(
    "name", ["../slip.txt", "a/../../slip.txt", "..\\slip.txt", "absolute", "C:/slip.txt"]
)
def test_a_zip_cannot_write_outside(game, monkeypatch, name):
    (scratch := game.root / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    zipped(
        game.folder / "mods/a.zip",
        MANIFEST | {str(scratch / "slip.txt") if name == "absolute" else name: "x"},
    )
    assert "leads outside the mod" in game.errors()[0]
    assert not list(scratch.iterdir())


def test_a_zip_may_hold_no_link(game, outside):
    link = zipfile.ZipInfo("x.png")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    zipped(game.folder / "mods/a.zip", MANIFEST | {link: str(outside / "secret.png")})
    assert "is a link" in game.errors()[0]


def test_a_zip_bomb_is_refused_unopened(game):
    zipped(game.folder / "mods/a.zip", MANIFEST | {"zeros.png": bytes(70 * 2**20)})
    assert "would unpack to 73,400,328 bytes" in game.errors()[0]


def test_a_zip_that_understates_its_size_is_refused(game):
    path = zipped(game.folder / "mods/a.zip", MANIFEST | {"zeros.png": bytes(0x123456)})
    path.write_bytes(path.read_bytes().replace(b"\x56\x34\x12\0", b"\x10\0\0\0"))
    assert "cannot be read as a zip" in game.errors()[0]


def test_other_bad_zips_say_what_is_wrong(game, monkeypatch):
    monkeypatch.setattr(archives, "FILE_COUNT_LIMIT", 3)
    zipped(game.folder / "mods/a.zip", dict.fromkeys("abcd", ""))
    zipped(game.folder / "mods/b.zip", MANIFEST, compression=zipfile.ZIP_BZIP2)
    zipped(game.folder / "mods/c.zip", {"readme.txt": ""})
    game.write(files={"mods/d.zip": zipped(game.root / "d.zip", MANIFEST).read_bytes()[:-9]})
    causes = ["past the limit of 3", "Deflate", "has no mod.toml", "cannot be read as a zip"]
    assert all(cause in error for cause, error in zip(causes, game.errors(), strict=True))


SCRIPT = """
    from dataclasses import dataclass
    from pathlib import Path

    from .parts.size import SIZE

    Path("ran").touch()

    @dataclass
    class Aura:
        size: int = SIZE

    def setup(app):
        app.content.component(Aura)
"""


@pytest.fixture
def scripted(game):
    return game.mod(
        "magic", "[prefab.witch]\nAura = {}", files={"mod.py": SCRIPT, "parts/size.py": "SIZE = 3"}
    )


def aura(app):
    return app.content.prefabs["witch"].get(app.content.components["Aura"]).size


def test_python_runs_only_once_it_is_allowed(game, scripted):
    app, (warning,) = game.warnings()
    app.content.enable("magic")
    assert "until the player allows" in warning
    assert (app.content.available[0].status, (game.root / "ran").exists()) == ("not allowed", False)
    app.content.allow("magic")
    assert aura(app) == aura(game.app()) == 3


def test_changed_python_must_be_allowed_again(game, scripted):
    game.warnings()[0].content.allow("magic")
    (game.root / "ran").unlink()
    write(scripted, {"parts/size.py": "SIZE = 4"})
    game.warnings()
    assert not (game.root / "ran").exists()


def test_compiled_python_never_stands_in_for_what_was_allowed(game, scripted):
    other = write(game.root, {"other.py": "SIZE = 666"}) / "other.py"
    mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
    cached = py_compile.compile(scripted / "parts/size.py")
    py_compile.compile(other, cached, invalidation_mode=mode)
    app = game.warnings()[0]
    app.content.allow("magic")
    assert aura(app) == 3


@pytest.mark.parametrize(("answer", "status"), [("Allow", "loaded"), ("Turn it off", "disabled")])
def test_the_player_is_asked(game, scripted, answer, status):
    app = game.warnings()[0]
    app.content.ask()
    app.gui.find(answer).activate()
    assert (app.content.available[0].status, (game.root / "ran").exists()) == (status, status == "loaded")


def test_an_error_in_a_mods_python_names_its_line(game):
    game.mod("a", files={"mod.py": "def setup(app):\n    1 / 0"})
    game.app().content.allow("a")
    assert game.errors() == ["content/mods/a/mod.py: line 2: ZeroDivisionError: division by zero"]


def test_python_that_fails_when_allowed_can_be_mended_and_allowed_again(game):
    folder = game.mod("a", "[item.x]", files={"mod.py": "def setup(app):\n    1 / 0"})
    content = game.warnings()[0].content
    assert not content.allow("a")
    write(folder, {"mod.py": "def setup(app):\n    pass"})
    assert (content.reload(), content.allow("a"), list(content.kind("item"))) == (True, True, ["a:x"])


def test_setup_may_use_content_and_a_later_mod_still_declares_in_time(game, scripted):
    game.mod("a", "[prefab.toad]", files={"mod.py": "def setup(app):\n    app.content.spawn('toad')"})
    app = game.app()
    app.content.allow("a")
    app.content.allow("magic")
    assert (aura(app), len(app.world)) == (3, 1)


def test_python_without_a_mod_py_is_never_run(game):
    game.mod("a", files={"tool.py": "raise SystemExit", "__init__.py": "raise SystemExit"})
    app = game.app()
    app.content.allow("a")
    app.tick()
    assert app.content.available[0].status == "loaded"


def test_a_players_bad_zip_does_not_stop_the_game(game):
    zipped(game.player / "mods/a.zip", MANIFEST | {"../x": ""})
    with pytest.warns(ContentWarning, match="leads outside"):
        game.app().tick()

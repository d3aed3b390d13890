import contextlib
import io
import json
import re
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
from mod_files import RED, SHEET, write, zipped

from isoecs import cli
from isoecs.errors import IsoecsError

GAME = """
    import isoecs
    from mod_files import declare

    def build():
        app = declare(isoecs.App(content="content"))
        app.content.kind("item")["wood"]
        return app
"""


@pytest.fixture
def project(game, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "checked_game", raising=False)
    write(game.root, {"pyproject.toml": '[tool.isoecs]\napp = "checked_game:build"', "checked_game.py": GAME})
    game.write('[item.wood]\nstack = 10\ntags = ["fuel"]\n[prefab.crab]\nHealth.points = 1')
    return game


def run(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        return cli.run(arguments), output.getvalue()


def test_sound_content_passes(project):
    assert run("check") == (0, "isle 1.2: 2 definitions, 0 images, 0 sounds, 0 maps\n0 errors, 0 warnings\n")


def test_every_error_of_every_sort_comes_in_one_run(project):
    point = '<object id="1" type="crab"><properties><property name="points" value="x"/></properties></object>'
    beach = (
        f'<map orientation="isometric" tilewidth="2" tileheight="1"><objectgroup>{point}</objectgroup></map>'
    )
    project.write(files={"a.toml": "[", "b.png": b"?", "c.wav": b"?", "d.tmx": "<map", "e.tmx": beach})
    project.mod("off", "[item.x]\nstak = 1\n[particle.y]\nrate = -1", 'enabled = false\nverison = "1"')
    code, output = run("check")
    files = [
        line.split(": ")[1].removeprefix("content/")
        for line in output.splitlines()
        if line.startswith("error")
    ]
    own = ["mods/off/mod.toml", "mods/off/off.toml", "mods/off/off.toml"]
    assert (code, sorted(files)) == (1, ["a.toml", "b.png", "c.wav", "d.tmx", "e.tmx", *own])
    assert "8 errors" in output


def test_clips_and_tags_are_held_to_their_sheets(project):
    toml = """
        [animation.imp]
        clips.rest.tags = "idle"
        [animation.lame]
        sheet = "imp"
        clips.rest.tags = "idel"
        [prefab]
        good.Animation = { sheet = "imp", clip = "rest" }
        bad.Animation = { sheet = "imp", clip = "rets" }
        [particle]
        good = { image = "imp", tag = "idle" }
        bad = { image = "imp", tag = "ilde" }
    """
    project.mod("a", toml, files={"imp.png": RED, "imp.json": SHEET})
    output = run("check")[1]
    assert re.findall(r'(\w+ "\w+"): .*did you mean "(\w+)"', output) == [
        ('animation "lame"', "idle"),
        ('particle "bad"', "idle"),
        ('prefab "bad"', "rest"),
    ]
    assert "3 errors" in output


def test_a_mod_that_takes_away_what_the_games_code_needs_fails(project):
    project.mod("a", '[remove]\nitem = ["wood"]')
    code, output = run("check")
    assert (code, 'item "wood" was removed by content/mods/a/a.toml' in output) == (1, True)


def test_conflicts_are_shown_and_each_value_is_traced(project):
    project.mod("a", '[patch.item.wood]\nstack = 1\ntags.append = ["wet"]')
    project.mod("b", "[patch.item.wood]\nstack = 2")
    code, output = run("check", "--explain", "item.wood.stack", "--explain", "item.isle:wood.tags")
    assert (code, run("check", "--strict")[0]) == (0, 1)
    assert "warning: content/mods/b/b.toml" in output
    assert re.search(
        r"stack = 2\n +2 from b \(content/mods/b/b.toml.*\n +1 from a .*\n +10 from isle ", output
    )
    assert 'tags = ["fuel", "wet"]' in output


def test_the_players_mods_are_read_only_when_asked(project):
    project.mod("mine", "[item", under=project.player / "mods")
    assert (run("check")[0], run("check", "--player")[0]) == (0, 1)


def test_a_mod_elsewhere_is_checked_against_the_projects_game(project):
    project.mod("off", "[item.x]", "enabled = false")
    zipped(
        project.root / "a.zip",
        {"mod.toml": 'id = "a"\nneeds = ["off"]', "a.toml": "[patch.item.x]\nstak = 1"},
    )
    code, output = run("check", "a.zip")
    assert (code, output.splitlines()[0]) == (
        1,
        'error: a.zip/a.toml: patch item "x": unknown field "stak" (did you mean "stack"?)',
    )


def test_checking_a_mod_runs_none_of_its_code(project, monkeypatch):
    touch = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\ndef setup(app): pass"
    files = {"mod.py": touch, "pyproject.toml": '[tool.isoecs]\napp = "mod:setup"'}
    folder = project.mod("a", files=files, under=project.root)
    assert "it was not run" in run("check", "a")[1]
    monkeypatch.chdir(folder)
    assert (run("check")[0], (folder / "ran").exists()) == (0, False)
    assert (run("check", "--run-python")[0], (folder / "ran").exists()) == (0, True)


def test_a_plain_folder_is_checked_as_a_game(game):
    write(game.root / "art", {"a.png": RED, "b.toml": '[prefab.b]\nSprite = "a"'})
    assert run("check", "art") == (
        0,
        "game 0: 1 definition, 1 image, 0 sounds, 0 maps\n0 errors, 0 warnings\n",
    )
    with pytest.raises(IsoecsError, match="no such folder"):
        run("check", "nothing")


@pytest.mark.parametrize("name", ["frost", "Mön mod 2.0", "isle"])
def test_a_new_mod_passes_and_plays(project, name):
    assert (
        run("new", f"content/mods/{name}", "--mod")[0]
        == run("check", f"content/mods/{name}", "--strict")[0]
        == 0
    )
    app = project.app()
    app.content.spawn(list(app.content.prefabs)[-1], Transform={})
    assert app.step()[..., 2].any()
    with pytest.raises(IsoecsError, match="already there"):
        run("new", f"content/mods/{name}", "--mod")


def test_a_new_mod_passes_against_the_sample_game(game):
    assert run("new", "frost", "--mod")[0] == run("check", "frost")[0] == 0


def test_the_schemas_take_what_loads_and_refuse_slips(project):
    run("check", "--schemas", "out")
    content, manifest = (
        jsonschema.Draft7Validator(json.loads(Path("out", name).read_text("utf-8")))
        for name in ("content.json", "mod.json")
    )
    content.check_schema(content.schema)
    old = Path(__file__).parent / "format_1"
    manifest.validate(tomllib.loads((old / "mod.toml").read_text("utf-8")))
    manual = (Path(__file__).parents[2] / "docs/modding.md").read_text("utf-8")
    for toml in [(old / "things.toml").read_text("utf-8"), *re.findall("(?s)```toml\n(.*?)```", manual)]:
        content.validate(tomllib.loads(toml))
    for slip in (
        "item.a.stak = 1",
        "prefab.a.Sprite.alpha = 2",
        "patch.prefab.a.Helth = {}",
        'material.a.stage = "x"',
    ):
        assert not content.is_valid(tomllib.loads(slip)), slip
    assert not manifest.is_valid({"order": "first"})

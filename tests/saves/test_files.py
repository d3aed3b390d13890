import errno
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import isoecs
from isoecs import InvalidValueError
from isoecs.components import Transform, WalkTo
from isoecs.saves import DamagedSaveError, NewerSaveError, SaveError, file


def save_at(app, x, name="slot"):
    app.world.clear()
    app.world.spawn(Transform(x, 0))
    return app.saves.save(name)


def loaded_x(app, slot="slot"):
    app.saves.load(slot)
    ((_, (at,)),) = app.world.query(Transform)
    return at.x


def on_disk(app):
    return {path.name: path.read_bytes() for path in app.saves.folder.iterdir()}


def reseal(path, change):
    """Edit a save as another tool might, and make its checksums good."""
    contents = file.read(io.BytesIO(path.read_bytes()))
    change(game := file.decode(contents))
    path.write_bytes(file.encode(contents.header, b"", game))


def fail(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def cut_short(descriptor):
    os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)


@pytest.mark.parametrize(
    ("where", "fault", "words"),
    [
        ("os.fsync", fail, "No space"),
        ("os.fsync", cut_short, "did not keep"),
        ("pathlib.Path.replace", fail, "No space"),
    ],
)
def test_a_write_that_fails_is_reported_and_the_last_good_save_loads(app, monkeypatch, where, fault, words):
    save_at(app, 1)
    save_at(app, 2)
    before = on_disk(app)
    with monkeypatch.context() as patch:
        patch.setattr(where, fault)
        with pytest.raises(SaveError, match=f'"slot" was not saved: .*{words}'):
            save_at(app, 3)
    assert (on_disk(app), loaded_x(app), app.told) == (before, 2, [])


def test_a_folder_that_cannot_be_made_is_reported(app, tmp_path):
    (tmp_path / "saves").write_text("in the way")
    with pytest.raises(SaveError, match=r"was not saved: .*saves"):
        app.saves.save("slot")
    assert app.saves.list() == []


def test_a_save_cut_short_later_gives_way_to_the_one_before_it(app):
    save_at(app, 1)
    path = save_at(app, 2).path
    path.write_bytes(path.read_bytes()[:-9])
    before = on_disk(app)
    assert (loaded_x(app), app.saves.load("slot").is_previous, on_disk(app)) == (1, True, before)
    assert re.match(r'"slot" could not be loaded: it is cut short.*the save before it', app.told[0])
    save_at(app, 3)
    assert set(before.values()) < set(on_disk(app).values())


def test_damage_to_any_byte_is_noticed(app):
    data = save_at(app, 1).path.read_bytes()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]):
            with pytest.raises(DamagedSaveError):
                file.read(io.BytesIO(damaged))


@pytest.mark.parametrize(("data", "words"), [(b"", "cut short"), (b"PK\3\4" * 50, "not a saved game")])
def test_what_is_no_save_is_listed_with_its_problem_and_left_alone(app, data, words):
    path = save_at(app, 1).path
    path.write_bytes(data)
    with pytest.raises(DamagedSaveError, match=f"{path.name}.*{words}"):
        app.saves.load("slot")
    (info,) = app.saves.list()
    assert (info.name, words in info.problem, info.thumbnail(), app.saves.latest()) == (
        "slot",
        True,
        None,
        None,
    )
    assert path.read_bytes() == data


def test_a_newer_save_is_neither_loaded_nor_replaced(app, monkeypatch):
    save_at(app, 1)
    with monkeypatch.context() as patch:
        patch.setattr(file, "FORMAT", file.FORMAT + 1)
        save_at(app, 2)
    before = on_disk(app)
    for action in (app.saves.load, app.saves.save):
        with pytest.raises(NewerSaveError, match="newer version of the game"):
            action("slot")
    assert (on_disk(app), "newer" in app.saves.list()[0].problem) == (before, True)


def test_an_older_format_is_upgraded_as_it_is_read(app, monkeypatch):
    app.saves.save("slot")
    monkeypatch.setitem(file.UPGRADES, file.FORMAT, lambda body: body.update(ticks=77))
    monkeypatch.setattr(file, "FORMAT", file.FORMAT + 1)
    app.saves.load("slot")
    assert app.world.ticks == 77


@pytest.mark.parametrize(
    "spoil",
    [
        lambda game: setattr(game, "next_entity", 1),
        lambda game: setattr(game, "next_entity", 2**50),
        lambda game: setattr(game, "rows", game.rows * 0),
        lambda game: setattr(game, "level", "elsewhere"),
        lambda game: setattr(next(game.blocks()), "entities", np.array([7])),
        lambda game: next(game.blocks()).columns.update(x=np.array([np.nan])),
        lambda game: next(game.blocks()).columns.update(x=np.zeros(5)),
        lambda game: game.stages["main"].blocks.append(next(game.blocks())),
        lambda game: game.stages["main"].features.pop("fog"),
    ],
)
def test_a_save_that_another_tool_has_spoilt_is_refused(app, spoil):
    reseal(save_at(app, 1).path, spoil)
    app.world.get(1, Transform).x = 5
    with pytest.raises(SaveError, match="was not loaded"):
        app.saves.load("slot")
    assert (list(app.world), app.world.get(1, Transform).x) == ([1], 5)


def with_layer_setting(app, name, value):
    def change(game):
        settings = game.stages["main"].layers[0].settings["v"]
        next(pair for pair in settings if pair[0] == name)[1] = value

    app.add_tiles(np.zeros((2, 2), int), ["grass"])
    reseal(app.saves.save("slot").path, change)


def test_text_for_a_layers_switch_is_taken_as_on(app):
    with_layer_setting(app, "visible", "yes")
    app.saves.load("slot")
    assert app.layers[0].visible is True


def test_text_for_a_layers_order_is_refused(app):
    with_layer_setting(app, "order", ["a", 1])
    with pytest.raises(SaveError, match=r"was not loaded.*order"):
        app.saves.load("slot")


@pytest.mark.parametrize("where", ["its route", "how long it has waited"])
def test_text_in_what_a_walker_knows_is_refused_and_it_walks_on(app, where):
    def change(game):
        if where == "its route":
            next(block for block in game.blocks() if block.kind == "Route").objects[0]["v"]["cost"] = "far"
        else:
            game.stages["main"].features["walking"][0][3] = "long"

    walker = app.world.spawn(Transform(0, 0), WalkTo(2, 0, speed=4))
    app.tick()
    reseal(app.saves.save("slot").path, change)
    with pytest.raises(SaveError, match="was not loaded"):
        app.saves.load("slot")
    app.tick(60)
    assert app.world.get(walker, Transform).x == pytest.approx(2, abs=0.1)


def test_any_name_makes_a_file_of_its_own_that_every_system_allows(app):
    names = [
        "CON",
        "con",
        "nul.txt",
        "../up",
        "a/b",
        "a\\b",
        "C:",
        ".",
        "..",
        "end.",
        "名前",
        "🦀",
        "x" * 200,
        "a\0b",
    ]
    for x, name in enumerate(names):
        save_at(app, x, name)
    assert all(re.fullmatch(r"[a-z0-9-]{1,40}-[0-9a-f]{12}\.save", name) for name in on_disk(app))
    assert sorted(info.name for info in app.saves.list()) == sorted(names)
    assert [loaded_x(app, name) for name in names] == list(range(len(names)))
    save_at(app, 50, " cafe\u0301 ")
    assert loaded_x(app, "caf\xe9") == 50
    for name in ("", "  ", "x" * 201, 3):
        with pytest.raises(InvalidValueError, match="a save's name"):
            app.saves.save(name)


def test_a_listing_reads_no_bodies_and_puts_the_newest_first(app):
    app.saves.details = lambda: {"day": np.int64(3)}
    app.tick(120)
    first, second = app.saves.save("first"), app.saves.save("second")
    second.path.write_bytes(second.path.read_bytes()[:-20] + bytes(20))
    (app.saves.folder / "._first.save").write_bytes(b"\0\5\x16\7")
    assert app.saves.list() == [second, first]
    assert (first.played, first.level, first.details, first.problem) == (
        pytest.approx(2),
        "main",
        {"day": 3},
        None,
    )


def test_a_file_that_the_player_has_renamed_still_loads(app):
    path = save_at(app, 4).path.rename(app.saves.folder / "my copy.save")
    assert [loaded_x(app, slot) for slot in ("slot", path, app.saves.latest())] == [4, 4, 4]


def test_a_deleted_save_is_gone_with_the_one_before_it(app):
    for name in ("slot", "slot", "other"):
        app.saves.save(name)
    app.saves.delete("slot")
    assert ("slot" in app.saves, "other" in app.saves, len(on_disk(app))) == (False, True, 1)
    with pytest.raises(SaveError, match='did you mean "other"'):
        app.saves.load("otter")


def test_a_thumbnail_is_the_last_frame_made_small(app):
    assert app.saves.save("before any frame").thumbnail() is None
    app.resize((1280, 640))
    app.background = 10, 20, 30
    app.render()
    picture = app.saves.save("slot").thumbnail()
    assert picture.shape == (160, 320, 4)
    assert (picture == (10, 20, 30, 255)).all()


def test_autosave_goes_by_the_games_time_and_waits_for_a_good_moment(app):
    is_safe = [True]
    app.saves.autosave(1, when=lambda: is_safe[0])
    app.tick(60)
    assert "Autosave" not in app.saves
    app.tick()
    is_safe[0] = False
    app.tick(119)
    assert app.saves.latest().played == pytest.approx(1)
    is_safe[0] = True
    app.tick()
    app.saves.autosave(None)
    app.tick(200)
    assert app.saves.latest().played == pytest.approx(3)


def test_an_autosave_that_fails_is_shown_and_the_game_goes_on(isoecs_app, monkeypatch):
    monkeypatch.setattr("os.fsync", fail)
    isoecs_app.saves.autosave(0.5)
    isoecs_app.tick(70)
    assert '"Autosave" was not saved' in isoecs_app.gui.find("save notice").children[-2].text
    assert isoecs_app.world.ticks == 70


def test_saves_go_in_the_players_folder_but_never_under_pytest(tmp_path, monkeypatch, isoecs_app):
    monkeypatch.delenv("ISOECS_HOME", raising=False)
    app = isoecs.App(title="Crab Quest")
    assert app.saves.folder.name.startswith("isoecs-saves-")
    monkeypatch.setenv("ISOECS_HOME", str(tmp_path))
    folder = isoecs.App(title="Crab Quest").saves.folder
    assert (folder.parents[1], folder.parent.name[:10], folder.name) == (tmp_path, "crab-quest", "saves")
    assert isoecs_app.saves.folder.parent == tmp_path.parent


@pytest.mark.skipif(not hasattr(os, "fork"), reason="200 fresh interpreters would take minutes")
def test_a_game_killed_at_200_moments_of_saving_always_leaves_a_save_that_loads(tmp_path):
    command = [sys.executable, str(Path(__file__).with_name("killed_while_saving.py")), str(tmp_path), "200"]
    outcome = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=300).stdout)
    assert outcome["loaded"] == 200
    assert min(outcome["drafts"], outcome["advanced"]) > 0  # some died in a write, and some after one

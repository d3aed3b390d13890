import shutil
from pathlib import Path

import pytest
from mod_files import BLUE, GREEN, RED, SHEET, Drop, Health, Item, Loot, color, write, zipped

import isoecs
from isoecs.components import Animation, Sprite, Transform
from isoecs.mods import ContentWarning

BASE = """
    [item.wood]
    stack = 10
    tags = ["fuel", "dry"]
    [item.stone]
    [prefab.beast]
    Health.points = 5
    [prefab.crab]
    extends = "beast"
    Loot.drops = [{ item = "wood" }, { item = "stone", count = 2 }]
"""


def order(app):
    return [mod.id for mod in app.content.mods]


def statuses(app):
    return {mod.id: mod.status for mod in app.content.available}


def test_a_mod_loads_after_the_one_it_needs_though_it_is_listed_first(game):
    game.mod("b", "[patch.item.x]\nstack = 2", 'needs = ["z"]\norder = -5')
    game.mod("z", "[item.x]")
    app = game.app()
    assert (order(app), app.content.kind("item")["x"].stack) == (["isle", "z", "b"], 2)


def test_the_order_otherwise_goes_by_after_before_order_and_id(game):
    for name, manifest in {
        "a": 'after = ["c", "absent"]',
        "b": "order = 1",
        "c": "",
        "d": 'before = ["c"]',
    }.items():
        game.mod(name, manifest=manifest)
    assert order(game.app()) == ["isle", "d", "c", "a", "b"]


def test_two_mods_that_define_one_name_are_both_named(game):
    game.mod("a", "[item.sickle]\nstack = 1\n[item.kit]\ncost.sickle = 1")
    game.mod("b", "[item.sickle]\nstack = 2")
    app, (warning,) = game.warnings()
    items = app.content.kind("item")
    with pytest.raises(isoecs.NotFoundError) as caught:
        items["sickle"]
    for message in (warning, str(caught.value)):
        assert "content/mods/a/a.toml" in message
        assert "content/mods/b/b.toml" in message
    assert (items["a:sickle"].stack, items["b:sickle"].stack, items["kit"].cost) == (1, 2, {"a:sickle": 1})


def test_saying_that_one_replaces_the_other_settles_it(game):
    game.mod("a", "[item.sickle]\nstack = 1\ndamage = 4")
    game.mod("b", "[replace.item.sickle]\nstack = 2", 'needs = ["a"]')
    assert dict(game.items()) == {"a:sickle": Item("a:sickle", 2)}


def test_a_mod_cannot_take_over_the_games_names_by_accident(game):
    game.write(BASE, {"crab.png": RED})
    game.mod("a", '[item.wood]\nextends = "wood"\ndamage = 1', files={"crab.png": GREEN})
    app, warnings = game.warnings()
    items = app.content.kind("item")
    assert (len(warnings), color(app, "crab"), color(app, "a:crab")) == (2, RED, GREEN)
    assert (items["wood"].damage, items["a:wood"].damage, items["a:wood"].stack) == (0, 1, 10)


def test_one_mod_may_not_define_a_name_twice(game):
    game.write("[item.a]", {"more.toml": "[item.a]"})
    assert game.errors() == ['content/more.toml: item "a": it is already defined in content/game.toml']


def test_patches_to_different_fields_both_hold(game):
    game.write(BASE)
    game.mod("a", '[patch.item.wood]\nstack = 99\ntags.append = ["a"]')
    game.mod("b", '[patch.item.wood]\ndamage = 3\ntags = { remove = ["dry"], prepend = ["b"] }')
    assert game.items()["wood"] == Item("isle:wood", 99, 3, ("b", "fuel", "a"))


def test_patches_to_one_field_conflict_unless_the_later_mod_knows(game):
    game.write(BASE)
    game.mod("a", "[patch.item.wood]\nstack = 1")
    game.mod("b", "[patch.item.wood]\nstack = 2")
    _, warnings = game.warnings()
    assert warnings == [
        'content/mods/b/b.toml: patch item "wood": stack: 2 takes the place of 1 from content/mods/a/a.toml'
    ]
    game.mod("b", manifest='after = ["a"]')
    assert game.items()["wood"].stack == 2


def test_a_patch_reaches_heirs_and_edits_entries_of_lists(game):
    game.write(BASE)
    patch = """
        [item.pearl]
        [patch.prefab.beast]
        Health.armour = 3
        [patch.prefab.crab.Loot.drops]
        remove = [{ item = "isle:wood" }]
        edit = [{ where.item = "stone", set.count = 7 }]
        append = [{ item = "pearl" }]
        [patch.item.wood]
        unset = ["stack"]
    """
    game.mod("a", patch)
    content = game.app().content
    assert content.prefabs["crab"].get(Health) == Health(5, 3)
    assert content.prefabs["crab"].get(Loot).drops == [Drop("isle:stone", 7), Drop("a:pearl")]
    assert content.kind("item")["wood"].stack == 1


def test_an_edit_that_finds_nothing_is_pointed_out(game):
    game.write(BASE)
    game.mod("a", '[patch.item.wood]\ntags.remove = ["wet"]\nunset = ["stak"]')
    _, warnings = game.warnings()
    assert all(warning.startswith("content/mods/a/a.toml") for warning in warnings)
    assert ('did you mean "stack"' in warnings[0], '"wet"' in warnings[1]) == (True, True)


def test_an_error_is_laid_at_the_file_that_set_the_value(game):
    game.write(BASE)
    game.mod("a", '[patch.prefab.beast]\nHealth.points = "x"')
    game.mod("b", "[patch.prefab.crab]\nHealth.armour = 1\n[patch.item.wod]")
    assert game.errors() == [
        'content/mods/b/b.toml: patch item "wod": unknown item "wod" (did you mean "wood"?)',
        'content/mods/a/a.toml: patch prefab "beast": Health.points: must be a number, not "x"',
    ]


def test_what_is_removed_is_gone_and_its_users_are_told_by_whom(game):
    game.write(BASE)
    game.mod("a", '[remove]\nitem = ["stone"]')
    (error,) = game.errors()
    assert error.endswith('drops[1].item: item "stone" was removed by content/mods/a/a.toml')
    game.mod("a", '[remove]\nitem = ["stone"]\nprefab = ["crab"]')
    assert list(game.items()) == ["isle:wood"]


def test_a_patch_for_an_optional_mod_waits_for_it(game):
    game.mod("a", '[patch.item."z:x"]\nstack = 5', 'after = ["z"]')
    assert not game.items()
    game.mod("z", "[item.x]")
    assert game.items()["x"].stack == 5
    game.mod("a")
    assert '"z" loads later' in game.errors()[0]


def test_a_file_in_replace_takes_the_place_of_an_image_or_a_sheet(game):
    game.write(
        '[prefab.a]\nAnimation = "imp"\nSprite = "imp/1"',
        {"art/crab.png": RED, "imp.png": RED, "imp.json": SHEET},
    )
    files = {"replace/Crab.png": GREEN, "replace/isle/imp.png": BLUE, "replace/isle/imp.json": SHEET}
    game.mod("a", files=files)
    app = game.app()
    assert (color(app, "crab"), color(app, "isle:art/crab"), color(app, "imp/1")) == (GREEN, GREEN, BLUE)
    assert (app.content.owner("crab"), app.content.prefabs["a"].get(Animation).sheet) == ("isle", "imp")
    game.mod("a", files={"replace/carb.png": RED})
    assert 'nothing to replace: unknown image "carb" (did you mean "crab"?)' in game.errors()[0]


def test_a_repainted_page_keeps_the_frames_of_the_sheet_it_replaces(game):
    game.write(files={"imp.png": RED, "imp.json": SHEET})
    game.mod("a", files={"replace/imp.png": BLUE})
    app = game.app()
    assert (color(app, "imp/1"), app.assets.image("imp/1").size) == (BLUE, (4, 8))


def test_a_mods_sheet_plays_by_its_rules(game):
    toml = '[animation.imp]\nclips.rest.tags = "idle"\n[prefab.imp]\nAnimation = { sheet = "imp", clip = "rest" }'
    game.mod("a", toml, files={"art/imp.png": BLUE, "art/imp.json": SHEET})
    app = game.app()
    imp = app.content.spawn("imp", Transform(0, 0))
    app.tick(8)
    assert app.world.get(imp, Sprite).image == "a:art/imp/1"


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('needs = ["isel"]', 'unknown mod "isel" (did you mean "isle"?)'),
        ('needs = ["isle >= 1.10"]', 'it needs "isle" >= 1.10, but content is version 1.2'),
        ('needs = ["isle 1.0"]', "is not an id with any versions"),
        ('needs = ["a"]', "no order of loading is possible"),
        ("version = 1.0", "put it in quotes"),
        ('version = "new"', "is not a version"),
        ('neds = ["isle"]', 'did you mean "needs"'),
        ("format = 2", "newer release"),
    ],
)
def test_a_wrong_manifest_says_what_is_wrong(game, manifest, message):
    game.mod("a", manifest=manifest)
    (error,) = game.errors()
    assert error.startswith("content/mods/a/mod.toml: ")
    assert message in error


def test_choices_act_at_once_and_are_remembered(game):
    game.mod("a", "[item.x]", "enabled = false")
    game.mod("b", "[item.y]")
    app = game.app()
    items = app.content.kind("item")
    assert list(items) == ["b:y"]
    app.content.enable("a")
    app.content.disable("b")
    assert list(items) == list(game.items()) == ["a:x"]
    assert statuses(app) == {"a": "loaded", "b": "disabled"}


def test_turning_a_mod_off_brings_back_what_it_replaced_and_rests_those_that_need_it(game):
    game.write(files={"crab.png": RED})
    game.mod("a", files={"replace/crab.png": GREEN})
    game.mod("b", manifest='needs = ["a"]')
    app = game.app()
    app.tick()
    with pytest.warns(ContentWarning, match='needs "a", which is disabled'):
        app.content.disable("a")
    assert (order(app), color(app, "crab")) == (["isle"], RED)


def test_a_choice_that_breaks_the_content_is_not_kept(game):
    game.mod("a", "[item.x]\nstak = 1", "enabled = false")
    app = game.app()
    app.tick()
    assert not app.content.enable("a")
    assert (order(app), statuses(app), len(game.items())) == (["isle"], {"a": "disabled"}, 0)


def test_a_broken_edit_to_a_players_mod_keeps_the_mod(game):
    folder = game.mod("a", "[item.x]", under=game.player / "mods")
    app = game.app()
    app.tick()
    write(folder, {"mod.toml": "id ="})
    assert (app.content.reload(), order(app)) == (False, ["isle", "a"])


def test_damaged_choices_do_not_stop_the_game(game):
    write(game.player, {"mods.json": '{"enabled": '})
    assert "mods.json" in game.warnings()[1][0]


def test_the_players_folder_is_read_but_not_by_tests(game, monkeypatch):
    game.mod("mine", under=game.player / "mods")
    assert order(game.app()) == ["isle", "mine"]
    monkeypatch.delenv("ISOECS_HOME")
    assert game.app().content.library.player_folder is None


@pytest.mark.parametrize("toml", ["[item", "[item.x]\nstak = 1", '[remove]\nitem = ["stone"]'])
def test_the_game_starts_without_a_players_broken_mod(game, toml):
    game.write(BASE)
    for name, text in {"a": "[item.a]", "bad": toml, "c": "[item.c]"}.items():
        game.mod(name, text, under=game.player / "mods")
    app, warnings = game.warnings()
    assert statuses(app) == {"a": "loaded", "bad": "broken", "c": "loaded"}
    assert "bad.toml" in warnings[1]
    assert app.gui.find("content errors")


def test_a_players_mod_is_not_blamed_for_the_games_error(game):
    game.write("[item.x]\nstak = 1")
    game.mod("a", under=game.player / "mods")
    assert game.errors()[0].startswith("content/game.toml")


CLEAN = {
    "mod.toml": b'id = "frost"\n',
    "things.toml": '[item."épée"]\nicon = "armes légères/épée"\nstack = 2\n'.encode(),
}
LITTER = {
    ".DS_Store": b"\0",
    "._things.toml": b"\0\5",
    "__MACOSX/._mod.toml": b"\0",
    "Thumbs.db": b"\xd0",
    "things.toml~": b"[",
}


@pytest.mark.parametrize(
    "packing", ["folder", "folder in folder", "zip", "zip of folder", "backslashes", "mac zip"]
)
def test_a_mod_as_people_save_it_gives_what_a_clean_one_does(game, packing):
    picture = (write(game.root, {"picture": GREEN}) / "picture").read_bytes()
    files = {name.upper(): b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") for name, text in CLEAN.items()}
    files["THINGS.TOML"] = files["THINGS.TOML"].replace(b"s/", b"s\\\\")
    files |= LITTER | {"Armes Le\u0301ge\u0300res/E\u0301pe\u0301e.PNG": picture}
    if packing not in ("folder", "zip"):
        files = {f"Frost 1.0/{name}": content for name, content in files.items()} | {
            "desktop.ini": b"",
            ".DS_Store": b"",
        }
    if "folder" in packing.split()[0]:
        write(game.folder / "Mods" / "mön mod", files)
    else:
        slash = "\\" if packing == "backslashes" else "/"
        path = zipped(
            game.folder / "mods/Frost.ZIP", {name.replace("/", slash): files[name] for name in files}
        )
        if packing == "mac zip":  # UTF-8 names without the flag that says so
            path.write_bytes(path.read_bytes().replace(b"\x14\0\0\x08\x08\0", b"\x14\0\0\0\x08\0"))
    app = game.app()
    sword = app.content.kind("item")["épée"]
    assert (sword.id, sword.stack, color(app, sword.icon)) == ("frost:épée", 2, GREEN)


def test_an_error_in_a_zip_names_the_zip(game):
    zipped(game.folder / "mods/a.zip", {"a/mod.toml": 'id = "a"', "a/x.toml": "[item.x]\nstak = 1"})
    assert game.errors()[0].startswith('content/mods/a.zip/a/x.toml: item "x"')


def test_one_mod_installed_twice_is_named_twice(game):
    game.mod("a")
    zipped(game.folder / "mods/a.zip", {"mod.toml": 'id = "a"'})
    assert game.errors() == ['content/mods/a.zip/mod.toml: id: "a" is also the id of content/mods/a']


def test_a_mod_of_format_1_still_opens(game):
    game.write(BASE, {"crab.png": RED})
    shutil.copytree(Path(__file__).parent / "format_1", game.folder / "mods/old")
    app = game.app()
    content, items = app.content, app.content.kind("item")
    yeti = content.spawn("yeti", Transform(0, 0))
    app.step()
    assert (content.mods[1].id, content.mods[1].version) == ("old", "1.0.0")
    assert app.world.get(yeti, Health) == Health(30, 0)
    assert app.world.get(yeti, Loot).drops == [Drop("old:icicle", 3)]
    assert (items["wood"].tags, items["stone"].stack, "crab" in content.prefabs) == (
        ("fuel", "cold"),
        5,
        False,
    )
    assert (color(app, "crab"), color(app, app.world.get(yeti, Sprite).image)) == (GREEN, BLUE)
    assert (content.text("icicles", count=2), app.input.bindings["freeze"]) == ("2 icicles", ("f",))
    assert (app.particles["snow"].rate, app.materials["ice"].decals, app.gui.theme.accent) == (
        20,
        True,
        "#80c0ff",
    )

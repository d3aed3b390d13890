import sys
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import pytest
from tiled_files import BLUE, RED, Folder, layer, plain

from isoecs import Ref
from isoecs.components import Attached, Decal, Prefab, Sprite, Transform
from isoecs.saves import SaveError

ItemId = Annotated[str, Ref("item")]
SCRIPT = """
from dataclasses import dataclass

@dataclass
class Chill:
    depth: int

def setup(app):
    app.content.component(Chill)
"""


@dataclass(frozen=True)
class Item:
    id: str


@dataclass
class Stack:
    item: ItemId = ""
    count: int = 0


@dataclass
class Pack:
    items: list[ItemId] = field(default_factory=list)
    counts: dict[ItemId, int] = field(default_factory=dict)
    stacks: list[Stack] = field(default_factory=list)
    slots: list[Stack | None] = field(default_factory=list)
    known: set[ItemId] = field(default_factory=set)
    worn: dict[str, ItemId] = field(default_factory=dict)
    weapon: ItemId = ""
    motto: str = ""


@dataclass
class Pickup:
    item: ItemId


@pytest.fixture
def files(tmp_path):
    files = Folder(tmp_path / "content")
    files.write("mod.toml", 'id = "isle"')
    files.write("things.toml", "[item.shell]\n[prefab.crab]")
    files.write("mods/frost/mod.toml", 'id = "frost"\nname = "Deep Frost"')
    files.write("mods/frost/things.toml", '[item.icicle]\n[prefab.yeti]\nSprite = "snow"')
    files.write("mods/frost/snow.png", plain(BLUE))
    return files


@pytest.fixture
def start(new_app, files):
    def start(frost=True):
        new_app(content="content").content.enable("frost", frost)
        app = new_app(content="content")
        app.content.kind("item", Item)
        app.wallet = app.saves.keep("wallet", Pack())
        return app

    return start


@pytest.fixture
def away_and_back(start):
    """Save, then load and save without the mod, and then load with it."""

    def play(app, meanwhile):
        app.saves.save("slot")
        for _ in range(2):
            without = start(frost=False)
            assert without.saves.load("slot").missing == ("frost",)
            assert 'The mod "Deep Frost" (frost) is missing' in without.told[0]
            meanwhile(without)
            without.saves.save("slot")
        back = start()
        assert (back.saves.load("slot").missing, back.told) == ((), [])
        return back

    return play


def test_three_of_a_mods_item_outlast_its_absence(start, away_and_back):
    app = start()
    hero = app.world.spawn(Pack(stacks=[Stack("frost:icicle", 3), Stack("isle:shell", 1)]))

    def gather(app):
        (shells,) = app.world.get(hero, Pack).stacks
        shells.count += 1

    back = away_and_back(app, gather)
    assert back.world.get(hero, Pack).stacks == [Stack("frost:icicle", 3), Stack("isle:shell", 3)]


@pytest.mark.parametrize("ice", ["frost:icicle", "icicle"])
def test_items_are_set_aside_wherever_they_are(start, away_and_back, ice):
    def full():
        stacks = [Stack(ice, 1), Stack("shell", 2)]
        return Pack([ice, "shell", ice, ice], {ice: 3}, [], stacks, {ice}, {"hat": ice}, ice, motto=ice)

    app = start()
    hero, drop = app.world.spawn(full()), app.world.spawn(Pickup(ice), Transform(1, 1))
    vars(app.wallet).update(vars(full()))

    def look(app):
        assert (
            app.world.get(hero, Pack)
            == app.wallet
            == Pack(["shell"], slots=[None, Stack("shell", 2)], motto=ice)
        )
        assert app.world.components(drop) == (Transform(1, 1),)

    back = away_and_back(app, look)
    assert back.world.get(hero, Pack) == back.wallet == full()
    assert back.world.get(drop, Pickup) == Pickup(ice)


def test_an_item_whose_place_was_taken_waits_for_room(start, away_and_back):
    app = start()
    hero = app.world.spawn(Pack(slots=[Stack("frost:icicle", 1), None], weapon="frost:icicle"))

    def take_its_place(app):
        pack = app.world.get(hero, Pack)
        pack.slots[0], pack.weapon = Stack("isle:shell", 1), "isle:shell"

    back = away_and_back(app, take_its_place)
    pack = back.world.get(hero, Pack)
    assert (pack.slots, pack.weapon) == ([Stack("isle:shell", 1), Stack("frost:icicle", 1)], "isle:shell")
    pack.weapon = ""
    back.saves.load(back.saves.save("slot"))
    assert back.world.get(hero, Pack).weapon == "frost:icicle"


def test_a_mods_entities_art_and_tiles_come_back(start, away_and_back):
    app = start()
    app.add_tiles([[0, 1, 1], [2, 2, 2]], ["grass", "frost:snow", "snow"])
    crab, yeti = app.content.spawn("crab", Transform(0, 0)), app.content.spawn("yeti", Transform(0.5, 0.5))
    hat = app.world.spawn(Transform(0, 0), Attached(yeti))
    mark = app.world.spawn(Transform(1, 1), Decal("frost:snow"), Sprite("snow"))

    def look(app):
        frame = app.step()
        assert (list(app.world), app.world.components(mark)) == ([crab, mark], (Transform(1, 1),))
        assert not (frame == BLUE).all(axis=2).any()
        app.layers[0].set(2, 0, 0)

    back = away_and_back(app, look)
    assert list(back.world) == [crab, yeti, hat, mark]
    assert (back.world.get(yeti, Prefab).id, back.world.get(mark, Decal).image) == (
        "frost:yeti",
        "frost:snow",
    )
    images = [back.layers[0].get(*cell).look.image for cell in ((0, 0), (1, 0), (2, 0), (0, 1))]
    assert images == ["grass", "frost:snow", "grass", "snow"]


def test_what_is_set_aside_travels_and_waits_in_levels(start, away_and_back):
    app = start()
    hero, yeti = app.world.spawn(Transform(0, 0), Pack(["frost:icicle"])), app.content.spawn("yeti")
    pet = app.content.spawn("yeti", Transform(0, 0), Attached(hero))

    def travel(app):
        app.levels.add("cave", lambda: None)
        for name in ("cave", "main", "cave"):
            app.levels.enter(name, hero)
            assert (list(app.world), app.world.get(hero, Pack).items) == ([hero], [])

    back = away_and_back(app, travel)
    assert (list(back.world), back.world.get(hero, Pack).items) == ([hero, pet], ["frost:icicle"])
    back.levels.enter("main")
    assert list(back.world) == [yeti]


@pytest.mark.filterwarnings("ignore:.*until the player allows")
def test_a_mods_own_component_is_kept_and_migrated_on_its_return(start, files):
    def with_script(text):
        files.write("mods/frost/mod.py", text)
        (app := start()).content.allow("frost")
        app.content.load()
        return app, sys.modules["isoecs_mod_frost"].Chill

    app, chill = with_script(SCRIPT)
    hero = app.world.spawn(Transform(1, 2), chill(4))
    app.saves.save("slot")
    (without := start(frost=False)).saves.load("slot")
    assert without.world.components(hero) == (Transform(1, 2),)
    without.saves.save("slot")
    step = "    app.saves.migration(1, mod='frost')(lambda save: save.each('Chill')[0].update(depth=40))"
    back, chill = with_script(SCRIPT + step)
    back.saves.load("slot")
    assert back.world.get(hero, chill) == chill(40)


def test_kept_state_goes_on_though_a_required_field_is_set_aside(start):
    def play(frost):
        app = start(frost)
        return app, app.saves.keep("last", Pickup("isle:shell"))

    app, last = play(True)
    last.item = "frost:icicle"
    app.saves.save("slot")
    for frost, item in ((False, "isle:shell"), (True, "frost:icicle")):
        app, last = play(frost)
        app.saves.load("slot")
        app.saves.save("slot")
        assert last.item == item


def test_a_mod_that_left_nothing_behind_is_named_only_once(start):
    start().saves.save("slot")
    without = start(frost=False)
    for _ in range(2):
        assert without.saves.load("slot").missing == ("frost",)
        without.saves.save("slot")
    assert len(without.told) == 1


def test_a_definition_that_a_mod_has_dropped_is_set_aside_too(start, files):
    (app := start()).wallet.items += ["frost:icicle"]
    app.saves.save("slot")
    files.write("mods/frost/things.toml", "")
    (later := start()).saves.load("slot")
    assert later.wallet.items == []
    assert '"Deep Frost" (frost) no longer has' in later.told[0]


def test_a_save_made_on_a_missing_mods_map_names_the_mod(start, files):
    inside = Folder(files.path / "mods/frost")
    inside.tmx(inside.tileset(plain(RED)), layer(np.ones((2, 2), int)))
    (app := start()).load_map("frost:map")
    app.saves.save("slot")
    with pytest.raises(SaveError, match='its map "frost:map" needs the mod "frost"'):
        start(frost=False).saves.load("slot")

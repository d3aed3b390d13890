import enum
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
import pytest
from listening import tone, write_wav
from mod_files import GREEN, RED, Drop, Health, Item, Loot, color, write

import isoecs
from isoecs import Ref
from isoecs.components import (
    Body,
    Box,
    Cylinder,
    Decal,
    Emitter,
    Light,
    MaterialClass,
    Prefab,
    Prism,
    ShadowCaster,
    Silhouette,
    Sprite,
    Transform,
)
from isoecs.ecs import Range
from isoecs.mods.records import record_of

CRAB = """
    [prefab.creature]
    abstract = true
    Health = { armour = 2 }
    ShadowCaster = true
    Light = { color = "#ff8000", radius = 3 }

    [prefab.crab]
    extends = "creature"
    Sprite = "crab"
    Health.points = 10
    Loot.drops = [{ item = "shell", count = 2 }]
    Light = false

    [item.shell]
    stack = 20
"""


@pytest.fixture
def app(game):
    game.write(CRAB, {"art/crab.png": RED})
    return game.app()


def test_a_prefab_has_its_own_components_and_those_that_it_inherits(app):
    crab = app.content.spawn("crab", Transform(3, 4))
    expected = [Sprite("crab"), Health(10, 2), Loot([Drop("isle:shell", 2)]), ShadowCaster(), Transform(3, 4)]
    assert sorted(app.world.components(crab), key=repr) == sorted([*expected, Prefab("isle:crab")], key=repr)


def test_spawned_entities_share_nothing_that_can_change(app):
    first = app.content.spawn("crab")
    app.world.get(first, Loot).drops.clear()
    app.world.get(first, Sprite).alpha = 0.5
    second = app.content.spawn("crab")
    assert (len(app.world.get(second, Loot).drops), app.world.get(second, Sprite).alpha) == (1, 1)


def test_overrides_replace_a_component_or_single_fields(app):
    assert app.world.get(app.content.spawn("crab", Health(3)), Health) == Health(3, 0)
    assert app.world.get(app.content.spawn("crab", Health={"points": 3}), Health) == Health(3, 2)
    with pytest.raises(isoecs.InvalidValueError, match=r'prefab "crab": Health: .*"points"\?'):
        app.content.spawn("crab", Health={"pionts": 3})
    assert len(app.world) == 2


def test_what_cannot_be_spawned_says_why(app):
    with pytest.raises(isoecs.NotFoundError, match='did you mean "crab"'):
        app.content.spawn("carb")
    with pytest.raises(isoecs.NotFoundError, match="abstract"):
        app.content.spawn("creature")


def test_definitions_are_a_mapping_by_id_or_short_name(app):
    items = app.content.kind("item")
    assert dict(items) == {"isle:shell": Item("isle:shell", 20)}
    assert items["shell"] is items["isle:shell"] is items.get("shell")
    assert ("shell" in items, "shel" in items, items.get("shel"), items.id("shell")) == (
        True,
        False,
        None,
        "isle:shell",
    )


def test_a_spawned_prefab_is_drawn(app):
    app.content.spawn("crab", Transform(0, 0))
    app.camera.look_at(0, 0)
    assert (app.step() == RED).all(axis=2).sum() == 64


def test_later_parents_win_and_a_shared_ancestor_counts_once(game):
    game.write("""
        [item]
        root = { tags.append = ["root"], stack = 1 }
        left = { extends = "root", tags.append = ["left"], stack = 2, damage = 2 }
        right = { extends = "root", tags.append = ["right"], stack = 3 }
        both = { extends = ["left", "right"] }
    """)
    assert game.items()["both"] == Item("isle:both", 3, 2, ("thing", "root", "left", "right"))


def test_the_engines_components_take_their_shapes_and_lists(game):
    game.write(
        """
        [prefab]
        a = { Body.shape = 0.4, ShadowCaster.shape = [1, 2, 3], Transform.z = 2 }
        b = { Body.shape = [1, 2, 3], ShadowCaster.shape.type = "Silhouette" }
        c = { Body = { shape = { radius = 1, height = 2 }, hits = "wall" } }
        d = { ShadowCaster.shape = { points = [[0, 0], [1, 0], [0, 1]], height = 2 } }
        e.Decal = { image = "mark", receivers = "wall", lifetime = false }
        e.Light = { color = "#ff8000", radius = 1 }
        """,
        {"mark.png": RED},
    )
    a, b, c, d, e = game.app().content.prefabs.values()
    assert (a.get(Body).shape, a.get(ShadowCaster).shape) == (Cylinder(0.4, 1), Box(1, 2, 3))
    assert a.get(Transform) == Transform(0, 0, 2)
    assert (b.get(Body).shape, b.get(ShadowCaster).shape) == (Box(1, 2, 3), Silhouette())
    assert c.get(Body) == Body(Cylinder(1, 2), hits=["wall"])
    assert d.get(ShadowCaster).shape == Prism([(0, 0), (1, 0), (0, 1)], 2)
    assert (e.get(Decal), e.get(Light).color) == (Decal("mark", receivers=["wall"]), (255, 128, 0))


def test_every_field_of_every_built_in_component_can_be_written_in_toml():
    for name, kind in isoecs.App().content.components.items():
        assert '{"not":{}}' not in msgspec.json.encode(record_of(kind).table_schema({})).decode(), name


class School(enum.Enum):
    FIRE = 1
    FROST = 2


class Cost(NamedTuple):
    mana: int
    gold: int = 0


@dataclass
class Heal:
    amount: float


@dataclass
class Burn:
    amount: float


class Spell(msgspec.Struct, kw_only=True):
    school: School = School.FIRE
    aim: Literal["self", "point"] = "self"
    cost: Cost = Cost(0)
    range: Annotated[int, msgspec.Meta(ge=1)] | tuple[int, int] = 1
    chance: Annotated[float, Range(0, 1)] = 1
    effects: Annotated[list[Heal | Burn], msgspec.Meta(max_length=2)] = []
    levels: dict[int, set[str]] = {}
    then: "Spell | None" = None
    summons: Annotated[str, Ref("prefab")] = ""
    name: Annotated[str, Ref("string")] = ""


def spells(game, toml):
    game.write(toml)
    return game.app().content.kind("spell", Spell)


def test_a_schema_may_use_any_plain_type(game):
    toml = """
        [spell.x]
        school = "frost"
        cost.mana = 3
        range = [2, 5]
        effects = [{ amount = 1 }, { type = "Burn", amount = 2 }]
        levels.2 = ["a"]
        then.aim = "point"
    """
    expected = {
        "range": (2, 5),
        "effects": [Heal(1), Burn(2)],
        "levels": {2: {"a"}},
        "then": Spell(aim="point"),
    }
    assert spells(game, toml)["x"] == Spell(school=School.FROST, cost=Cost(3), **expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('school = "frots"', 'school: must be "fire" or "frost", not "frots" (did you mean "frost"?)'),
        ("shcool = 1", 'unknown field "shcool" (did you mean "school"?)'),
        ("range = 0", "range: must be a whole number (at least 1), or a list of 2 values, not 0"),
        ("range = true", "not true"),
        ("chance = nan", "chance: must be a number (at least 0, at most 1), not nan"),
        ('chance = "0.5"', "leave out the quotes"),
        ("cost = {}", 'cost: the field "mana" is missing'),
        ("cost.mana = 1.5", "cost.mana: must be a whole number"),
        ('effects = [{ amount = 1 }, { amount = "x" }]', "effects[1].amount: must be a number"),
        ("effects = [{ amount = 1 }, { amount = 1 }, { amount = 1 }]", "length <= 2"),
        ('summons = "crab"', 'summons: unknown prefab "crab"'),
        ('name = "nameless"', 'name: unknown string "nameless"'),
        ('extends = "x"', "extends: it extends itself"),
        ('extends = "y"', 'extends: unknown spell "y"'),
        ("extends = 3", "extends: must be a name"),
        ("then" + ".then" * 40 + " = {}", "nested more than 32 deep"),
    ],
)
def test_a_wrong_value_is_one_error_with_its_key(game, line, message):
    with pytest.raises(isoecs.ContentError) as caught:
        len(spells(game, f"[spell.x]\n{line}"))
    (error,) = str(caught.value).splitlines()
    assert error.startswith("content/game.toml: ")
    assert message in error


def test_a_sprite_with_no_image_is_an_error_of_its_file(game):
    game.write('[prefab.ghost]\nSprite = ""')
    with pytest.raises(isoecs.ContentError, match=r'\.toml: prefab "ghost": Sprite.image: it may be empty'):
        game.app().content.load()


def test_all_errors_come_at_once_and_a_parents_error_once(game):
    game.write(
        """
        [prefab.base]
        Health.points = "many"
        [prefab.one]
        extends = "base"
        Sprite = { image = "carb", alpha = 2 }
        [prefab.two]
        extends = "base"
        Helth = {}
        [itme.a]
        [item.b]
        cost = { c = 1 }
        """,
        {"crab.png": RED},
    )
    assert [error.removeprefix("content/game.toml: ") for error in game.errors()] == [
        'itme: unknown kind "itme" (did you mean "item"?)',
        'prefab "base": Health.points: must be a number, not "many"',
        'prefab "one": Sprite.image: unknown image "carb" (did you mean "crab"?)',
        'prefab "one": Sprite.alpha: must be a number (at least 0, at most 1), not 2',
        'prefab "two": unknown component "Helth" (did you mean "Health"?)',
        'item "b": cost: unknown item "c"',
    ]


def test_the_first_tick_finds_errors_that_nothing_has_asked_about(game):
    game.write("[item.a]\nstak = 1")
    with pytest.raises(isoecs.ContentError, match="stak"):
        game.app().tick()


def test_unreadable_files_are_reported_as_the_app_is_made(game):
    game.write("[item.a", {"b.toml": "a = 'é'".encode("latin-1"), "c.toml": '[item.c]\nicon = "art\\c"'})
    with pytest.raises(
        isoecs.ContentError, match=r"(?s)b.toml: .*UTF-8.*c.toml: .*single quotes.*game.toml: .*TOML"
    ):
        isoecs.App(content=game.folder)


def test_a_schemas_own_check_is_reported(game):
    @dataclass
    class Span:
        low: int
        high: int = field(default=0)

        def __post_init__(self):
            if self.low > self.high:
                raise ValueError("low is above high")

    game.write("[span.a]\nlow = 1\n[prefab.b]\nSpan = 1")
    content = game.app().content
    content.kind("span", content.component(Span))
    with pytest.raises(
        isoecs.ContentError, match=r'(?s)"b": Span: low is above high.*"a": low is above high'
    ):
        content.load()


def test_content_may_name_what_the_games_code_makes(game):
    game.write('[particle.dust]\nimage = "dot"\n[prefab.a]\nSprite = "dot"')
    app = game.app()
    app.assets.add_image("dot", np.zeros((1, 1, 4), np.uint8))
    assert app.content.prefabs["a"].get(Sprite).image == app.particles["dust"].image == "dot"
    assert app.content.owner("dot") is None


def test_the_engines_kinds_are_there_before_anything_is_declared(game):
    game.write(
        """
        [material.ice]
        extends = "prop"
        shading = 0.5
        [patch.material.wall]
        fades = false
        [particle.frost]
        rate = 40
        size = [0.1, 0.3]
        color = [[255, 255, 255], "#0080ff"]
        [theme.default]
        accent = "#80c0ff"
        panel = { image = 'ui\\Panel.png', slices = 2 }
        [keys]
        cast = ["q", "ctrl+w"]
        [prefab.late]
        Health = 1
        """,
        {"ui/panel.png": RED},
    )
    app = isoecs.App(content=game.folder)
    assert (app.materials["ice"].decals, app.materials["ice"].shading) == (True, 0.5)
    assert (app.materials["wall"].fades, app.materials["wall"].decals) == (False, True)
    assert (app.particles["frost"].rate, app.particles["frost"].color[1]) == (40, (0, 128, 255))
    assert (app.gui.theme.accent, app.gui.theme.panel.radius) == ("#80c0ff", isoecs.gui.Theme().panel.radius)
    assert app.gui.theme.panel.image == str(game.folder / "ui/panel.png")
    assert app.input.bindings["cast"] == ("q", "ctrl+w")


def test_what_code_sets_outlasts_the_rest_of_the_loading(game):
    game.write('[keys]\ncast = "q"')
    app = game.app()
    app.input.bind("cast", "e")
    app.materials.add("wall", fades=False)
    app.content.load()
    assert (app.input.bindings["cast"], app.materials["wall"].fades) == (("e",), False)


def test_the_engines_kinds_report_their_errors_together(game):
    game.write(
        '[keys]\na = ["spcae"]\n[theme.default]\ntext = "pinkish"\nfont = "none.ttf"\n[material.a]\nstage = 1'
    )
    errors = "\n".join(game.errors())
    assert len(errors.splitlines()) == 4
    for part in ('did you mean "space"', "pinkish", "none.ttf", 'material "a": stage'):
        assert part in errors


def test_a_mods_things_are_stored_under_names_that_say_whose_they_are(game):
    toml = '[particle.snow]\n[material.ice]\n[prefab.a]\nSprite = "yeti"\nEmitter = "snow"\nMaterialClass = "ice"'
    game.mod("frost", toml, files={"art/yeti.png": GREEN})
    app = game.app()
    prefab = app.content.prefabs["a"]
    assert (prefab.get(Sprite).image, prefab.get(Emitter).kind) == ("frost:yeti", "frost:snow")
    assert prefab.get(MaterialClass).name == "frost:ice"
    assert "snow" in app.particles
    assert color(app, "yeti") == color(app, "frost:yeti") == color(app, "frost:art/yeti") == GREEN
    assert {app.content.owner(name) for name in ("yeti", "frost:yeti", "a", "snow")} == {"frost"}
    app.content.spawn("a", Transform(0, 0))
    app.step()


def test_a_sound_has_its_takes_volume_and_pitch(game):
    for name in ("hit_1", "hit_2", "thud"):
        write_wav(game.folder / f"{name}.wav", tone(300, 0.05))
    game.write('[sound.hit]\nfiles = ["hit_1", "hit_2"]\nvolume = 0.5\npitch = 2\n[sound.thud]\nvary = 0.2')
    sound = game.app().sound
    assert {sound.play("hit", volume=0.5).take.path.name for _ in range(30)} == {"hit_1.wav", "hit_2.wav"}
    assert (sound.played[-1].loudness, sound.played[-1].pitch) == (0.25, 2)
    assert len({sound.play("thud").speed for _ in range(5)}) == 5


def test_a_folder_of_images_alone_just_works(tmp_path):
    app = isoecs.App(content=write(tmp_path, {"art/Crab.PNG": RED, "notes.txt": "hello"}))
    app.tick()
    assert color(app, "crab") == color(app, "art/Crab") == RED
    assert [mod.id for mod in app.content.mods] == ["game"]


def test_an_empty_app_imports_none_of_this():
    program = "import isoecs, sys; isoecs.App().tick(); sys.exit('isoecs.mods' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_an_empty_app_reads_nothing_even_when_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.toml": "[", "mods/b/mod.toml": "["}))
    content = isoecs.App().content
    assert (content.mods, len(content.prefabs), content.components["Sprite"]) == ([], 0, Sprite)


STRINGS = """
    [strings.en]
    hello = "Hello, {name}."
    bye = "Bye {{now}}"
    weight = "{kilos:.1f} kg"
    shells = { 0 = "No shells", one = "A shell", other = "{count} shells" }
    [strings.pt]
    hello = "Olá, {name}."
    weight = "{kilos:.2f} kg"
    [strings.pt_BR]
    hello = "Oi, {name}."
"""


def test_strings_fall_back_to_the_parent_language_and_then_the_games(game):
    game.write(STRINGS)
    content = game.app().content
    assert content.text("hello", name="{name}") == "Hello, {name}."
    assert [content.text("shells", count=n) for n in range(3)] == ["No shells", "A shell", "2 shells"]
    content.language = "pt-BR"
    texts = content.text("hello", name="Zé"), content.text("weight", kilos=np.float32(2)), content.text("bye")
    assert texts == ("Oi, Zé.", "2.00 kg", "Bye {now}")
    with pytest.raises(isoecs.NotFoundError, match='did you mean "hello"'):
        content.text("helo")


@pytest.mark.parametrize(
    "text", ["{name.__class__}", "{name[0]}", "{name!r}", "{name:999999999}", "{}", "a {"]
)
def test_a_string_cannot_reach_into_its_values(game, text):
    game.write(f'[strings.en]\nhello = "{text}"')
    assert 'strings "en": hello: cannot use' in game.errors()[0]


def test_a_mod_translates_and_a_slip_in_a_placeholder_is_noticed(game):
    game.write(STRINGS)
    game.mod("german", '[strings.de]\nhello = "Hallo, {nmae}."')
    app, (warning,) = game.warnings()
    app.content.language = "de"
    assert app.content.text("hello", name="A") == "Hallo, {nmae}."
    assert "german.toml" in warning

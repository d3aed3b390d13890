import enum
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
import pytest

import isoecs
from isoecs.components import (
    Animation,
    Attached,
    Body,
    Box,
    Decal,
    Emitter,
    Light,
    MaterialClass,
    Mesh,
    ShadowCaster,
    SoundSource,
    Sprite,
    Sun,
    Transform,
)
from isoecs.ecs import Range
from isoecs.gui import Button, Checkbox, Label, Panel, TextField


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


class Home(NamedTuple):
    x: int
    y: int


@dataclass
class Beast:
    points: int = 10
    speed: Annotated[float, Range(0, 5)] = 1 / 3
    name: str = "Rex"
    tame: bool = False
    mood: Mood = Mood.CALM
    diet: Literal["meat", "grass"] = "meat"
    bag: list[str] = field(default_factory=list)
    tricks: frozenset[str] = frozenset()
    stats: dict[str, float] = field(default_factory=dict)
    target: int | None = None
    home: Home = Home(1, 2)  # noqa: RUF009
    scent: np.ndarray = field(default_factory=lambda: np.zeros((4, 4)))

    def __post_init__(self):
        if self.points < 0:
            raise ValueError("a beast cannot be less than dead")


@dataclass(frozen=True)
class Team:
    number: int


class Purse(msgspec.Struct, frozen=True):
    coins: int


class Plain:
    def __init__(self):
        self.age, self._secret = 3, 4


@pytest.fixture
def app():
    app = isoecs.App(size=(700, 900))
    for name, color in {"red": (255, 0, 0, 255), "blue": (0, 0, 255, 255)}.items():
        app.assets.add_image(name, np.full((40, 40, 4), color, np.uint8), anchor=(20, 20))
    app.camera.pan(200, 0)  # the origin is at (150, 450), clear of the panel
    return app


def find(app, label):
    return app.inspector.gui.find(label)


def click(app, label):
    widget = find(app, label)
    if widget.usable:
        app.inspector.gui.focus(widget)  # which scrolls to it
    app.input.click(*widget.rect.center)
    app.tick()


def enter(app, name, text):
    """Type into a field, and return the error that is shown, if any."""
    click(app, name)
    app.input.tap("ctrl+a")
    app.input.type_text(text)
    app.input.tap("enter")
    app.tick()
    return next((each.text for each in app.inspector.gui.showing() if each.name == f"{name} error"), None)


def test_it_is_off_in_a_new_app_and_a_key_opens_and_closes_it(app):
    plain, systems = app.screenshot(), app.schedule.names()

    def after_f12():
        app.input.tap("f12")
        return app.step()

    assert np.array_equal(after_f12(), plain)
    app.inspector.enable()
    assert not np.array_equal(after_f12(), plain)
    assert np.array_equal(after_f12(), plain)
    assert app.schedule.names() == systems


def test_a_click_selects_and_does_not_reach_the_game(app):
    crate = app.world.spawn(Transform(0, 0), Sprite("red"))
    app.inspector.open()
    app.input.click(150, 450)
    app.tick()
    assert app.inspector.selected == crate
    assert not app.input.pressed("mouse_left")
    assert find(app, "Sprite.image").text == "red"

    app.inspector.close()
    app.input.click(150, 450)
    app.tick()
    assert app.input.pressed("mouse_left")


def test_the_games_widgets_still_work_and_its_menus_do_not_block_it(app):
    clicks = []
    button = Button("Buy", lambda: clicks.append(1))
    app.gui.add(Panel(button, modal=True, anchor="left"))
    app.inspector.open()
    app.input.click(*button.rect.center)
    click(app, "Pause")
    assert (clicks, app.paused) == ([1], True)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("points", " 25 ", 25),
        ("speed", "2", 2.0),
        ("name", 'Zoë "the" 1st', 'Zoë "the" 1st'),
        ("mood", "ANGRY", Mood.ANGRY),
        ("diet", "grass", "grass"),
        ("bag", "['key', 'rope']", ["key", "rope"]),
        ("tricks", "{'sit'}", frozenset({"sit"})),
        ("stats", "{'luck': -1.5}", {"luck": -1.5}),
        ("target", "7", 7),
        ("home", "Home(3, y=4)", Home(3, 4)),
    ],
)
def test_a_dataclass_is_edited_in_place(app, name, text, value):
    app.inspector.open(app.world.spawn(beast := Beast()))
    assert enter(app, f"Beast.{name}", text) is None
    assert (getattr(beast, name), type(getattr(beast, name))) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("Beast.points", "1.5", "int"),
        ("Beast.points", "ten", "int"),
        ("Beast.points", "1 +", "cannot read"),
        ("Beast.points", "-1", "less than dead"),
        ("Beast.points", "print(1)", 'unknown type "print"'),
        ("Beast.speed", "6", "at most 5"),
        ("Beast.mood", "ANGRI", 'did you mean "ANGRY"'),
        ("Beast.bag", "[1]", "str"),
        ("Beast.home", "Home(1)", "y"),
        ("Transform.x", "inf", "finite"),
        ("Sprite.alpha", "255", "at most 1"),
        ("Sprite.image", "bleu", 'did you mean "blue"'),
        ("MaterialClass.name", "wal", 'did you mean "wall"'),
        ("Decal.receivers", "['grund']", "grund"),
        ("Emitter.kind", "smoke", "smoke"),
        ("SoundSource.sound", "hun", 'did you mean "hum"'),
        ("Attached.parent", "99", "no entity 99"),
        ("Attached.parent", "2", "circle"),
        ("Mesh.model", "bal", "bal"),
        ("Animation.clip", "fly", "fly"),
        ("Animation.sheet", "nothing", "nothing"),
        ("Body.kind", "statik", "static"),
    ],
)
def test_a_bad_value_is_explained_and_changes_nothing(app, tmp_path, name, text, complaint):
    from PIL import Image

    from isoecs.meshes import shapes

    Image.new("RGBA", (8, 8), "red").save(tmp_path / "bird.png")
    app.assets.add_grid("bird", tmp_path / "bird.png", (8, 8), tags={"sit": [0]})
    app.particles.add("fire")
    app.sound.add("hum", np.zeros(100))
    app.models.add("ball", shapes.sphere(0.2, (9, 9, 9)))
    parent = app.world.spawn(Transform(0, 0))
    all_kinds = [Beast(), MaterialClass("prop"), Decal("red"), Emitter("fire"), SoundSource("hum")]
    all_kinds += [Attached(parent), Mesh("ball"), Animation("bird", "sit"), Body(kind="static")]
    kind, _, field_name = name.partition(".")
    parts = [Transform(0, 0), Sprite("red"), *(each for each in all_kinds if type(each).__name__ == kind)]
    component = next(each for each in parts if type(each).__name__ == kind)
    app.inspector.open(app.world.spawn(*parts))
    before = getattr(component, field_name)

    assert complaint in enter(app, name, text)
    app.step()
    assert getattr(component, field_name) == before

    app.input.tap("escape")
    app.tick()
    assert find(app, name).text != text


def test_built_in_components_show_their_edits_in_the_next_frame(app):
    crate = app.world.spawn(Transform(0, 0), Sprite("red"), ShadowCaster())
    app.inspector.open(crate)
    assert enter(app, "Sprite.image", "blue") is None
    assert enter(app, "ShadowCaster.shape", "Box(1, 2, height=3)") is None
    assert tuple(app.step()[450, 150]) == (0, 0, 255, 255)
    assert app.world.get(crate, ShadowCaster).shape == Box(1, 2, 3)
    click(app, "Sprite.visible")
    assert tuple(app.step()[450, 150]) == (0, 0, 0, 255)


def test_every_field_of_the_built_in_components_can_be_typed_in(app):
    app.inspector.open(
        app.world.spawn(Transform(0, 0), Sprite("red"), Decal("red"), Body(), Light((1, 2, 3), 2))
    )
    fields = [each for each in app.inspector.gui.showing() if "." in each.name and " " not in each.name]
    assert len(fields) > 40
    assert [each.name for each in fields if not isinstance(each, TextField | Checkbox)] == []


def test_what_is_frozen_is_replaced_on_that_entity_alone(app):
    team = Team(1)
    mine, other = app.world.spawn(team, Home(0, 0), Purse(5), Plain(), Mood.CALM), app.world.spawn(team)
    app.inspector.open(mine)
    for name in ("Team.number", "Home.y", "Purse.coins", "Plain.age"):
        assert enter(app, name, "2") is None
    found = [app.world.get(mine, kind) for kind in (Team, Home, Purse)]
    assert found == [Team(2), Home(0, 2), Purse(2)]
    assert (app.world.get(mine, Plain).age, app.world.get(other, Team)) == (2, Team(1))


def test_an_array_is_only_shown_and_a_rounded_number_is_not_written_back(app):
    app.inspector.open(app.world.spawn(beast := Beast()))
    assert isinstance(find(app, "Beast.scent"), Label)
    assert enter(app, "Beast.speed", find(app, "Beast.speed").text) is None
    assert beast.speed == 1 / 3


def test_fields_follow_the_game_except_while_typed_in(app):
    entity = app.world.spawn(beast := Beast())
    app.inspector.open(entity)
    click(app, "Beast.name")
    app.input.type_text("y")
    app.tick()
    beast.points, beast.name = 4, "Fido"
    app.world.add(entity, Team(3))
    app.tick(15)
    assert [find(app, name).text for name in ("Beast.points", "Beast.name", "Team.number")] == [
        "4",
        "Rexy",
        "3",
    ]

    app.world.despawn(entity)
    app.input.tap("enter")
    app.step()
    find(app, f"{entity} is gone")


def test_step_runs_one_tick_of_a_paused_game(app):
    app.inspector.open()
    click(app, "Pause")
    ticks = app.world.ticks
    app.tick(5)
    for _ in range(3):
        click(app, "Step")
        app.tick(5)
    assert (app.world.ticks, app.paused) == (ticks + 3, True)
    click(app, "Resume")
    app.tick(5)
    assert app.world.ticks == ticks + 8


def test_a_system_is_switched_off_and_on(app):
    runs = []
    app.add_system(lambda world, dt: runs.append(1), name="count")
    app.inspector.open()
    app.inspector.turn_to("Systems")
    click(app, "count")
    app.tick(5)
    assert runs == []
    click(app, "count")
    assert runs == [1]


def test_no_box_leaves_the_game_without_input_or_a_picture(app):
    app.world.spawn(Transform(0, 0), Sprite("red"), ShadowCaster(), Sun((1, 0, -1)), Light((9, 9, 9), 2))
    systems = app.schedule.names()
    app.inspector.open()
    app.inspector.turn_to("Systems")
    for name in systems:
        click(app, name)
        app.step()
    assert set(filter(app.schedule.is_enabled, systems)) == {
        "input",
        "camera",
        "culling",
        "raster",
        "composite",
    }


def test_the_renderers_switches_and_views(app):
    app.inspector.open()
    for label in ("Render", "shadows", "overdraw"):
        click(app, label)
    assert (app.switches.shadows, app.switches.light, app.switches.view) == (False, True, "overdraw")
    click(app, "normal")
    assert app.switches.view is None


def test_what_cannot_be_clicked_is_found_by_its_component(app):
    app.world.spawn_many(300, Transform.many(np.arange(300.0), 50))
    sun = app.world.spawn(Sun((1, 0, -1)))
    app.inspector.open()
    click(app, "World")
    click(app, "search")
    app.input.type_text("sun")
    app.tick()
    app.input.click(*find(app, "entities").row_rect(0).center)
    app.tick()
    assert app.inspector.selected == sun
    assert find(app, "Sun.shadow").text == "0.5"


@pytest.mark.parametrize(("size", "scale"), [((1400, 800), 2), ((40, 10), 1)])
def test_the_panel_follows_the_frame(app, size, scale):
    app.inspector.open(app.world.spawn(Beast()))
    app.resize(size)
    app.display_scale = scale
    app.step()
    assert app.inspector.gui.widgets[0].rect.right <= size[0]
    assert app.inspector.gui.scale == scale


def test_a_key_let_go_while_it_is_closed_is_not_held_when_it_opens(app):
    app.inspector.open()
    app.input.press("shift")
    app.tick()
    app.inspector.close()
    app.input.release("shift")
    app.tick()
    app.inspector.open()
    assert not app.inspector.gui.holds("shift")

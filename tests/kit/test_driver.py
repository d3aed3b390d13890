from dataclasses import dataclass

import numpy as np
import pytest

import isoecs
from isoecs.components import Sprite, Transform
from isoecs.gui import Button, Dialog, Item, Label, Panel, Row, Scroll, Slot, TextField
from isoecs.testing import Cell

pytestmark = pytest.mark.isoecs(size=(480, 320))


@dataclass
class Hurt:
    entity: int
    amount: float


@pytest.fixture
def app(isoecs_app):
    rows, columns = np.mgrid[:32, :64] + 0.5
    diamond = abs(columns - 32) / 32 + abs(rows - 16) / 16 <= 1
    isoecs_app.assets.add_image("grass", (diamond[..., None] * (0, 128, 0, 255)).astype(np.uint8))
    isoecs_app.assets.add_image("post", np.full((60, 20, 4), 255, np.uint8), anchor=(10, 55))
    return isoecs_app


@pytest.fixture
def driver(isoecs_driver):
    return isoecs_driver


@pytest.fixture
def picked(app):
    hits = []
    app.add_system(lambda world, dt: (at := app.input.clicked()) and hits.append(app.pick(*at)))
    return hits


def fails(message):
    return pytest.raises(AssertionError, match=message)


def test_one_system_runs_alone(app, driver):
    ran, names = [], app.schedule.names()
    driver.run_system(lambda world, dt: ran.append(dt), dt=0.5)
    assert app.schedule.names() == names
    app.add_system(lambda world, dt: ran.append(dt), name="chosen")
    app.add_system(lambda world, dt: ran.append("other"))
    driver.run_system("chosen", 2)
    assert ran == [0.5, 1 / 60, 1 / 60]


def test_until_stops_at_the_first_tick_on_which_it_holds(app, driver):
    assert driver.until(lambda: "at once") == "at once"
    assert driver.until(lambda: app.world.ticks >= 30 and app.world.ticks, seconds=0.5) == 30


def test_until_gives_up_and_says_what_it_waited_for(app, driver):
    app.paused = True
    with fails(r"(?s)still False after 2 s \(120 ticks\): .*app.world.time > 1.*The game is paused"):
        driver.until(lambda: app.world.time > 1, seconds=2)


def test_keys_are_held_for_as_long_as_asked(app, driver):
    held = []
    app.input.bind("run", "shift+w")
    app.add_system(lambda world, dt: held.append(app.input.held("run")))
    driver.hold("run", seconds=0.1)
    driver.press("run")
    driver.tick()
    assert held == [True] * 6 + [False, True, False]


def test_a_click_lands_on_a_cell_though_it_is_raised(app, driver, picked):
    heights = np.zeros((4, 4))
    heights[2, 3] = 2
    app.add_tiles(np.zeros((4, 4), int), ["grass"], heights=heights)
    for cell in (Cell(0, 3), Cell(3, 2)):
        driver.click(cell)
    assert [hit.cell for hit in picked] == [(0, 3), (3, 2)]
    with fails(r"cell \(30, 0\) is at \(1200, 656\), outside the frame of 480 x 320"):
        driver.click(Cell(30, 0))


def test_a_click_finds_the_part_of_an_entity_that_shows(app, driver, picked):
    behind = app.world.spawn(Transform(0, 0), Sprite("post"))
    front = app.world.spawn(Transform(0.1, 0.1), Sprite("post"))
    driver.click(behind)
    driver.click(front)
    assert [hit.entity for hit in picked] == [behind, front]
    app.world.get(front, Sprite).scale = 2
    with fails(f"no pixel of entity {behind} can be picked; .*entity={front}"):
        driver.click(behind)


def test_a_click_finds_a_hollow_sprite_with_no_anchor(app, driver, picked):
    ring = np.full((40, 40, 4), 255, np.uint8)
    ring[2:-2, 2:-2] = 0
    app.assets.add_image("ring", ring)
    hoop = app.world.spawn(Transform(1, 0), Sprite("ring", flip=True))
    driver.click(hoop)
    assert picked[0].entity == hoop


def test_a_click_that_a_player_could_not_make_fails_and_says_why(app, driver):
    app.gui.add(Row(Button("Buy", enabled=False), Button("Sell"), hidden := Button("Steal", visible=False)))
    with fails(r'unknown widget "Sel" \(did you mean "Sell"\?\); showing: "Buy", "Sell"'):
        driver.click("Sel")
    with fails('Button "Buy" is disabled'):
        driver.click("Buy")
    with fails('Button "Steal" is not on the screen'):
        driver.click(hidden)
    post = app.world.spawn(Transform(0, 0), Sprite("post"))
    app.gui.add(Dialog("Closed", name="notice"))
    for target in ("Sell", Cell(0, 0), post):
        with fails(", is behind "):
            driver.click(target)


def test_a_button_is_scrolled_to(app, driver):
    chosen = []
    app.gui.add(Scroll(*(Button(f"Save {n}", lambda n=n: chosen.append(n)) for n in range(30)), height=100))
    driver.click("Save 25")
    driver.click("Save 1")
    assert chosen == [25, 1]


def test_typing_dragging_hovering_and_scrolling(app, driver):
    field = TextField("old", name="hero", tooltip="Your name")
    bag, hand = Slot(Item("Axe")), Slot()
    app.gui.add(Panel(field, Row(bag, hand)))
    driver.type("Zoë", into="hero")
    driver.drag(bag, hand)
    assert (field.text, bag.item, hand.item.name) == ("Zoë", None, "Axe")
    driver.hover("hero")
    driver.until(lambda: app.gui.tooltip)
    driver.scroll(2, over=(400, 300))
    assert app.input.wheel == 2


def test_events_are_found_by_their_fields(app, driver):
    for amount in (3, 5, 8):
        app.world.emit(Hurt(1, amount))
    assert driver.assert_event(Hurt, amount=lambda amount: amount > 4, times=2) == [Hurt(1, 5), Hurt(1, 8)]
    driver.assert_event(Hurt, amount=pytest.approx(3.0000001))
    with fails(r"(?s)at least 1 of event Hurt with entity=2, but found 0.*Hurt\(entity=1, amount=8\)"):
        driver.assert_event(Hurt, entity=2)
    with fails("expected 0 of event Hurt, but found 3"):
        driver.assert_event(Hurt, times=0)
    with fails(r"There were: Hurt \(3\)"):
        driver.assert_event(KeyError)
    with pytest.raises(isoecs.InvalidValueError, match='did you mean "amount"'):
        driver.assert_event(Hurt, amuont=3, times=0)
    driver.forget()
    driver.assert_event(Hurt, times=0)


def test_sounds_are_found_by_any_of_their_names(app, driver, tmp_path):
    (tmp_path / "fx").mkdir()
    for name in ("hit", "miss"):
        (tmp_path / f"fx/{name}.wav").touch()
    app.sound.add_folder(tmp_path)
    driver.wait(1)
    app.sound.play("fx/hit", volume=0.5)
    driver.assert_sound("hit", times=1, loudness=0.5, time=pytest.approx(1))
    with fails(r'(?s)sound "miss", but found 0.*There were: fx/hit \(1\)'):
        driver.assert_sound("miss")
    with pytest.raises(isoecs.InvalidValueError, match='did you mean "miss"'):
        driver.assert_sound("mis", times=0)


def test_picks_and_pixels(app, driver):
    app.add_tiles(np.zeros((4, 4), int), ["grass"])
    post = app.world.spawn(Transform(0.5, 0.5), Sprite("post"))
    driver.assert_pick(Cell(2, 1), entity=None, cell=(2, 1), material="ground")
    driver.assert_pixel(Cell(2, 1), "green")
    driver.assert_pixel(post, (250, 250, 250), tolerance=5)
    with fails(rf"a pick with entity=None at \(240, 176\), but found Hit\(entity={post}"):
        driver.assert_pick(Cell(0, 0), entity=None)
    with fails("but found nothing"):
        driver.assert_pick((0, 0))
    with fails(r"is \(255, 255, 255, 255\), not \(250, 250, 250, 255\): off by 5, where 4 is allowed"):
        driver.assert_pixel(post, (250, 250, 250), tolerance=4)
    assert app.world.ticks == 0


def test_a_picture_may_be_of_one_widget(app, driver):
    app.gui.add(Label("Gold", width=70, height=30, anchor="center"))
    assert np.array_equal(driver.picture("Gold"), driver.picture()[145:175, 205:275])


def test_typing_nothing_into_a_field_empties_it(app, driver):
    field = app.gui.add(TextField("Ada"))
    driver.type("", into=field)
    assert field.text == ""

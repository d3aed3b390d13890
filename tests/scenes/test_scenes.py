from types import SimpleNamespace

import numpy as np
import pytest

import isoecs
from isoecs import Scene
from isoecs.components import Sprite, Transform
from isoecs.gui import Button, Dialog, Label, Panel, TextField
from isoecs.platform import window

pytestmark = pytest.mark.isoecs(size=(480, 320))


@pytest.fixture
def game(isoecs_app):
    """A title, a game that notes its input, and a pause menu that Escape opens and closes."""
    app, scenes, log, seen = isoecs_app, isoecs_app.scenes, [], []

    def add(name, *widgets, **options):
        hooks = {"on_enter": lambda: log.append(f"+{name}"), "on_leave": lambda: log.append(f"-{name}")}
        scenes.add(name, Scene(*widgets, **hooks, **options))

    def begin(world, dt):
        if any(map(app.input.pressed, ("space", "mouse_left", "pad_right_trigger"))):
            scenes.switch("play")

    def play(world, dt):
        for ask in ("held", "pressed", "released", "clicked"):
            controls = ("space", "w", "mouse_left", "pad_right_trigger")
            seen.extend((ask, control) for control in controls if getattr(app.input, ask)(control))
        if app.input.pressed("escape"):
            scenes.push("pause")

    def resume(world, dt):
        if app.input.pressed("escape"):
            scenes.pop()

    add("title", Button("Start", lambda: scenes.switch("play")), systems=[begin], pauses=True)
    add("play", Button("Potion", lambda: log.append("drunk"), anchor="bottom_left"), systems=[play])
    menu = Panel(
        Button("Resume", scenes.pop), Button("Quit", lambda: scenes.switch("title")), anchor="center"
    )
    add("pause", menu, systems=[resume], pauses=True)
    return SimpleNamespace(app=app, scenes=scenes, log=log, seen=seen)


def test_a_game_goes_from_its_title_through_a_pause_and_back(game, isoecs_driver):
    systems = game.app.schedule.names()
    game.scenes.switch("title")
    isoecs_driver.click("Start")
    isoecs_driver.press("escape")
    assert game.scenes.stack == ["play", "pause"]
    isoecs_driver.click("Quit")
    assert game.log == ["+title", "-title", "+play", "+pause", "-pause", "-play", "+title"]
    assert [widget.label for widget in game.app.gui.widgets] == ["Start"]
    game.scenes.pop()
    game.app.tick()
    assert (game.scenes.current, game.app.gui.widgets, game.app.schedule.names()) == (None, [], systems)


def test_a_change_waits_for_the_end_of_the_tick(game):
    during = []
    game.app.add_system(lambda world, dt: game.scenes.switch("title"))
    game.app.add_system(lambda world, dt: during.append(game.scenes.current), stage="late")
    game.app.tick()
    assert (during, game.scenes.current) == ([None], "title")


def test_a_picture_taken_by_a_system_or_a_hook_brings_no_change_forward(game):
    during = []

    def save(world, dt):
        game.scenes.push("pause")
        game.scenes.switch("title")
        game.app.render()
        during.append(game.scenes.current)

    game.app.add_system(save)
    game.scenes["pause"].on_enter = lambda: (game.app.render(), during.append(game.scenes.current))
    game.app.tick()
    assert (during, game.scenes.stack) == ([None, "pause"], ["title"])


def test_one_escape_pauses_and_the_next_resumes(game, isoecs_driver):
    game.scenes.switch("play")
    for expected in ("pause", "play", "pause"):
        isoecs_driver.hold("escape", seconds=0.1)
        assert game.scenes.current == expected


@pytest.mark.parametrize("control", ["space", "mouse_left", "pad_right_trigger"])
def test_what_caused_a_switch_does_not_reach_the_next_scene_until_pressed_again(game, isoecs_driver, control):
    game.scenes.switch("title")
    with isoecs_driver.holding(control):
        isoecs_driver.tick(3)
        game.app.input.press(control, 0.9)
        isoecs_driver.tick(3)
    assert (game.scenes.current, game.seen) == ("play", [])
    isoecs_driver.press(control)
    assert ("pressed", control) in game.seen


def test_a_key_held_to_walk_outlasts_a_pause(game, isoecs_driver):
    game.scenes.switch("play")
    with isoecs_driver.holding("w"):
        isoecs_driver.tick()
        isoecs_driver.press("escape", "escape")
        game.seen.clear()
        isoecs_driver.tick()
        assert game.seen == [("held", "w")]


def test_two_clicks_in_one_tick_pop_once(game, isoecs_driver):
    game.scenes.switch("play")
    game.scenes.push("pause")
    game.app.input.click(*isoecs_driver.point("Resume"))
    isoecs_driver.click("Resume")
    isoecs_driver.tick()
    assert (game.scenes.stack, game.seen) == (["play"], [])


def test_the_key_that_opens_a_chat_is_not_typed_into_it(isoecs_app):
    app, field = isoecs_app, TextField()
    app.scenes.add("chat", Scene(field, on_enter=lambda: app.gui.focus(field)))
    app.add_system(lambda world, dt: app.input.pressed("t") and app.scenes.push("chat"))
    for letter in "to":
        app.input.tap(letter)
        app.input.type_text(letter)
        app.tick()
    assert field.text == "o"


def test_a_covered_scenes_widgets_look_the_same_but_take_no_input(game, isoecs_driver):
    game.scenes.switch("play")
    before = isoecs_driver.picture("Potion")
    isoecs_driver.press("escape")
    assert np.array_equal(isoecs_driver.picture("Potion"), before)
    isoecs_driver.click(isoecs_driver.point("Potion"))
    isoecs_driver.press("tab")
    assert game.app.gui.focused.label == "Resume"
    assert "drunk" not in game.log
    isoecs_driver.press("enter")
    isoecs_driver.click("Potion")
    assert "drunk" in game.log


def test_a_scene_over_a_modal_one_gets_the_input_and_gives_the_focus_back(isoecs_app, isoecs_driver):
    scenes = isoecs_app.scenes
    menu = Panel(Button("Resume"), Button("Settings", lambda: scenes.push("settings")), modal=True)
    scenes.add("pause", Scene(menu, pauses=True))
    scenes.add("settings", Scene(Button("Back", scenes.pop, anchor="center")))
    scenes.push("pause")
    isoecs_driver.click("Settings")
    isoecs_driver.click("Back")
    assert (scenes.stack, isoecs_app.gui.focused.label) == (["pause"], "Settings")


def test_a_scene_that_hides_shows_nothing_of_those_under_it(game, isoecs_driver):
    bare = isoecs_driver.picture()
    game.scenes["play"].add(game.app.minimap)
    game.scenes.add("map", Scene(hides=True))
    game.scenes.switch("play")
    playing = isoecs_driver.picture()
    game.scenes.push("map")
    assert np.array_equal(isoecs_driver.picture(), bare)
    game.scenes.pop()
    assert np.array_equal(isoecs_driver.picture(), playing)
    assert not np.array_equal(playing, bare)


def test_systems_run_unless_a_scene_above_them_pauses(isoecs_app):
    scenes, ran = isoecs_app.scenes, []
    for name, pauses in [("play", False), ("bag", False), ("pause", True), ("settings", False)]:
        scene = scenes.add(name, Scene(pauses=pauses))
        scene.add_system(lambda world, dt, name=name: ran.append(name), stage="late")
    scenes["play"].add_system(lambda world, dt: ran.append("drawn"), stage="frame")

    def stepped():
        ran.clear()
        isoecs_app.step()
        return ran

    scenes.push("play")
    scenes.push("bag")
    assert stepped() == ["play", "bag", "drawn"]
    scenes.push("pause")
    scenes.push("settings")
    assert stepped() == ["pause", "settings", "drawn"]
    scenes.pop()
    scenes.pop()
    assert stepped() == ["play", "bag", "drawn"]


def test_what_a_scene_adds_on_entering_lasts_for_that_visit(isoecs_app):
    class Shop(Scene):
        def enter(self):
            self.add(Label("Wares"))
            self.add_system(lambda world, dt: None, name="haggle")

    isoecs_app.scenes.add("shop", Shop())
    for _ in range(3):
        isoecs_app.scenes.switch("shop")
        isoecs_app.tick()
    assert len(isoecs_app.gui.widgets) == 1


def test_a_dialog_that_closed_itself_is_back_on_the_next_visit(isoecs_app, isoecs_driver):
    scenes = isoecs_app.scenes
    scenes.add("ask", Scene(Dialog("Quit?", buttons={"No": scenes.pop}), pauses=True))
    for _ in range(2):
        scenes.push("ask")
        isoecs_driver.click("No")
        assert not isoecs_app.paused


def test_a_pause_stops_the_game_but_not_input_or_fades(isoecs_app):
    app, ran = isoecs_app, set()
    for stage in ("input", "update", "physics", "late"):
        app.add_system(lambda world, dt, stage=stage: ran.add(stage), stage=stage)
    app.paused = True
    app.effects.fade_to(1, 0.5)
    app.input.press("a")
    app.tick(15)
    assert (ran, app.world.time, app.world.ticks) == ({"input"}, 0, 0)
    assert app.effects.fade == pytest.approx(0.5)
    assert app.input.held("a")


def test_a_paused_picture_holds_still_between_ticks_and_keeps_what_the_game_drew(isoecs_app):
    app = isoecs_app
    app.assets.add_image("hero", np.full((20, 10, 4), 255, np.uint8))
    hero = app.world.spawn(Transform(0, 0), Sprite("hero"))
    app.world.spawn(Transform(2, 0), Sprite("hero"))
    app.camera.follow(hero, lag=0.05)

    def walk(world, dt):
        world.get(hero, Transform).x += 0.2
        app.draw.line((10, 20), (90, 20), "red", width=5, screen=True)

    app.add_system(walk)
    assert len({app.advance(0.007).tobytes() for _ in range(10)}) > 5
    app.paused = True
    app.advance(0.02)
    assert len({app.advance(0.007).tobytes() for _ in range(10)}) == 1
    assert app.render()[20, 50].tolist() == [255, 0, 0, 255]


def test_a_recording_goes_through_the_same_scenes(game, isoecs_driver):
    def run(play):
        game.scenes.switch("title")
        game.app.tick()
        game.log.clear()
        game.seen.clear()
        start = game.app.world.ticks
        play()
        return list(game.log), list(game.seen), game.app.world.ticks - start

    def by_hand():
        game.app.input.record()
        isoecs_driver.hold("space", seconds=0.1)
        isoecs_driver.press("w", "escape", "w")
        isoecs_driver.click("Resume")
        isoecs_driver.press("space")

    first = run(by_hand)
    recording = game.app.input.stop_recording()
    assert run(lambda: game.app.tick(game.app.input.replay(recording).ticks)) == first


@pytest.mark.parametrize(("windowed", "reached"), [(False, "play"), (True, "title")])
def test_a_title_can_skip_itself_headless(game, monkeypatch, windowed, reached):
    game.scenes["title"].on_enter = lambda: game.app.headless and game.scenes.switch("play")
    game.scenes.switch("title")
    monkeypatch.setattr(window, "run", lambda host, **options: host.advance(0.1))
    game.app.run() if windowed else game.app.tick()
    assert (game.scenes.current, game.app.headless) == (reached, True)


def test_mistakes_raise_where_they_are_made(game):
    with pytest.raises(isoecs.NotFoundError, match='did you mean "pause"'):
        game.scenes.push("puase")
    with pytest.raises(isoecs.InvalidValueError, match="no scene to pop"):
        game.scenes.pop()
    for name in ("play", "pause", "pause"):
        game.scenes.push(name)
    with pytest.raises(isoecs.InvalidValueError, match='"play" is already on the stack'):
        game.scenes.push("play")
    game.app.tick()
    assert game.scenes.stack == ["play", "pause"]


def test_hooks_that_go_round_in_a_circle_raise(game):
    game.scenes["title"].on_enter = lambda: game.scenes.switch("title")
    game.scenes.switch("title")
    with pytest.raises(isoecs.InvalidValueError, match="in a circle"):
        game.app.tick()


def test_a_hook_that_raises_leaves_the_stack_usable(game):
    game.scenes["pause"].on_leave = lambda: 1 / 0
    game.scenes.push("play")
    game.scenes.push("pause")
    game.scenes.switch("title")
    with pytest.raises(ZeroDivisionError):
        game.app.tick()
    game.app.tick()
    assert (game.scenes.stack, game.scenes.next, game.app.paused) == (["play"], "play", False)


def test_a_pause_leaves_off_a_system_that_was_switched_off(game):
    game.scenes.switch("play")
    game.app.tick()
    for is_on in (False, True):
        game.app.schedule.enable("play", is_on)
        game.scenes.push("pause")
        game.app.tick()
        assert not game.app.schedule.is_enabled("play")
        game.scenes.pop()
        game.app.tick()
        assert game.app.schedule.is_enabled("play") == is_on


def test_a_hidden_scenes_widget_stays_hidden_when_it_follows_something_else(isoecs_app):
    app, label = isoecs_app, Label("Crab", follow=lambda: (50, 50))
    app.scenes.add("play", Scene(label))
    app.scenes.add("map", Scene(hides=True))
    app.scenes.push("play")
    app.scenes.push("map")
    app.tick()
    label.follow = lambda: (90, 90)
    assert list(app.gui.showing()) == []
    app.scenes.pop()
    app.tick()
    assert list(app.gui.showing()) == [label]

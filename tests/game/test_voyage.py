import subprocess
import sys

import pytest
from castaway import begin, give, held, here, pixel, put

from isoecs.components import Light
from isoecs.game import CONTENT, build, combat, things, voyage
from isoecs.game.bot import Bot
from isoecs.game.common import heros, nearby, place_of, prefab_of, spells, the_hero
from isoecs.game.components import Enemy, Fighter, Passage, Usable, Voyage
from isoecs.game.events import Used
from isoecs.testing import Driver


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("ISOECS_HOME", str(tmp_path))
    return begin()


def pass_through(app):
    ((door, _),) = app.world.query(Passage)
    things.use(app, door)
    app.tick()


def test_with_a_window_it_opens_on_the_title_and_settings_last(tmp_path, monkeypatch):
    monkeypatch.setenv("ISOECS_HOME", str(tmp_path))
    for music in (0.6, 0.5):
        app = build(3)
        app.headless, driver = False, Driver(app)
        driver.tick()
        assert app.scenes.current == "title"
        assert app.sound.group("music").volume == pytest.approx(music, abs=0.02)
        driver.click("settings")
        driver.click("music")
        driver.click("back")
    driver.click("new")
    assert (app.scenes.current, heros(app, Voyage).seed) == ("play", 3)


def test_the_cave_is_lit_by_torches_can_be_crossed_and_is_left_as_it_was(app):
    give(app, key=1)
    pass_through(app)
    assert held(app) == {}
    assert sum(light.shadows for _, (light,) in app.world.query(Light)) >= 10
    for entity in nearby(app, Enemy, here(app)) + nearby(app, Usable, here(app)):
        goal = place_of(app, entity)
        assert app.navigation.path(here(app), goal).end == pytest.approx(goal, abs=1.5), prefab_of(
            app, entity
        )
    victim = nearby(app, Enemy, here(app))[0]
    app.world.despawn(victim)
    enemies = len(app.world.entities(Enemy))
    pass_through(app)
    assert app.level is None
    assert nearby(app, Passage, here(app), 4)
    pass_through(app)
    assert len(app.world.entities(Enemy)) == enemies


def test_after_death_a_save_continues_on_its_own_island(app, driver):
    give(app, rope=2)
    before = app.step()[250:400, 300:550].copy()
    driver.press("escape")
    driver.click("save")
    for choice in ("new", "continue"):
        driver.wait(0.4)
        combat.hit(app, the_hero(app), spells(app)["cleave"], 1000, (0, 0))
        driver.wait(0.2)
        assert app.scenes.current == "death"
        driver.click(choice)
        if choice == "new":
            driver.click("Start afresh")
        assert (heros(app, Voyage).seed == 3) == (choice == "continue")
    assert (app.scenes.stack, held(app)) == (["play"], {"rope": 2})
    assert abs(app.step()[250:400, 300:550].astype(int) - before).mean() < 2


def test_launching_the_raft_wins(app, driver):
    give(app, coconut=3)
    driver.click(pixel(app, put(app, "raft", -1, 1)))
    driver.until(lambda: app.scenes.current == "victory")
    driver.wait(1)


def test_headless_play_writes_nothing(app, tmp_path):
    app.input.press("a")
    app.tick(150)
    assert not list(tmp_path.iterdir())


def test_the_example_mod_adds_an_enemy_a_spell_and_a_recipe_with_no_python(app, driver):
    assert not list((CONTENT / "mods").rglob("*.py"))
    assert "charm" not in app.content.kind("recipe")
    app.content.enable("tide")
    assert [prop.prefab for prop in voyage.island_of(app, 3).props].count("tide:king_crab") == 1
    give(app, shell=8, rope=1)
    driver.press("c")
    driver.click("tide:charm")
    driver.click("close")
    assert "tide:breaker" in heros(app, Fighter).spells
    crab = put(app, "king_crab", -1, 1)
    driver.press("6")
    driver.wait(0.6)
    assert crab not in nearby(app, Enemy, here(app), 2.5)


@pytest.mark.slow
def test_a_bot_that_never_crafts_or_heals_dies():
    app = build(1)
    assert not Bot(app, crafts=False, heals=False).play(600)
    assert app.scenes.current == "death"


@pytest.mark.slow
def test_the_bot_wins(tmp_path):
    command = [sys.executable, "-m", "isoecs", "play", "--headless", "--autoplay", "--seed", "1"]
    done = subprocess.run([*command, "--screenshot", tmp_path / "end.png"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("The bot won after")
    assert (tmp_path / "end.png").exists()


def test_the_cave_is_under_fog_and_neither_the_island_nor_a_new_game_is(app):
    def pass_through():
        app.world.emit(Used(next(entity for entity, _ in app.world.query(Passage))))
        app.tick(2)
        return app.fog_of_war.enabled

    app.tick(10)
    assert [pass_through() for _ in range(3)] == [True, False, True]
    assert app.fog_of_war.is_visible(*here(app))
    voyage.set_out(app)
    app.tick()
    assert not app.fog_of_war.enabled


def test_a_fireball_that_bursts_as_he_sails_does_not_kill_him(app, driver):
    give(app, coconut=3)
    driver.click(pixel(app, put(app, "raft", -1, 1)))
    driver.until(lambda: app.scenes.current == "victory")
    combat.hit(app, the_hero(app), spells(app)["fireball"], 1000, (0, 0))
    driver.wait(0.2)
    assert app.scenes.stack == ["victory"]

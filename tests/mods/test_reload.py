import time

import pytest
from mod_files import BLUE, GREEN, RED, Health, color

from isoecs.app.content import ContentReloaded
from isoecs.components import Light, Sprite, Transform
from isoecs.gui import Panel, Picture

CRAB = '[prefab.crab]\nSprite = "crab"\nHealth = { points = 10, armour = 1 }\n[item.shell]\nstack = 2\n'


@pytest.fixture
def app(game):
    game.write(CRAB, {"crab.png": RED, "unseen.png": RED})
    app = game.app()
    app.content.spawn("crab", Transform(0, 0))
    app.camera.look_at(0, 0, 2.5)
    app.step()
    return app


def count(app, rgba):
    return (app.step() == rgba).all(axis=2).sum()


def test_an_edit_is_noticed_and_drawn(game, app):
    app.content.watch()
    game.write(files={"crab.png": GREEN})
    deadline = time.monotonic() + 20
    while not count(app, GREEN) and time.monotonic() < deadline:
        time.sleep(0.01)
    app.content.watch(False)
    assert count(app, GREEN) == 64


def test_entities_follow_their_prefab_but_keep_what_play_has_changed(game, app):
    ((crab, (health,)),) = app.world.query(Health)
    health.points = 4
    events = []
    app.world.on(ContentReloaded, events.append)
    items = app.content.kind("item")
    game.write(
        '[prefab.crab]\nSprite = { image = "crab", scale = 2 }\nHealth = { points = 20, armour = 5 }\n'
        'Light = { color = "#000000", radius = 2 }\n[item.shell]\nstack = 3'
    )
    assert app.content.reload()
    app.tick()
    assert (health, app.world.get(crab, Sprite).scale, app.world.has(crab, Light)) == (Health(4, 5), 2, True)
    assert (items["shell"].stack, len(events)) == (3, 1)
    game.write(CRAB)
    app.content.reload()
    assert (app.world.get(crab, Sprite).scale, app.world.has(crab, Light)) == (1, False)


def test_a_new_image_is_usable_at_once(game, app):
    game.write(CRAB.replace('= "crab"', '= "lobster"'), {"new/lobster.png": BLUE})
    app.content.reload()
    assert count(app, BLUE) == 64


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("game.toml", CRAB + "stak = 3"),
        ("game.toml", "[prefab"),
        ("crab.png", b"\x89PNG half saved"),
        ("mod.toml", "id = "),
    ],
)
def test_a_broken_edit_shows_on_screen_and_changes_nothing_until_it_is_mended(game, app, name, content):
    before, good = app.screenshot(), (game.folder / name).read_bytes()
    game.write(files={name: content, "more.toml": "[item.pearl]"})
    assert not app.content.reload()
    assert name in str(app.content.problems[0])
    assert (app.step()[:60] != before[:60]).any()
    assert (count(app, RED), list(app.content.kind("item"))) == (64, ["isle:shell"])
    game.write(files={name: good})
    assert app.content.reload()
    assert (app.step() == before).all()
    assert "pearl" in app.content.kind("item")


def test_an_image_that_broke_before_it_was_ever_drawn_does_not_end_the_game(game, app):
    game.write(files={"unseen.png": b"nothing"})
    assert not app.content.reload()
    assert color(app, "unseen") == (255, 0, 255, 255)


def test_deleting_an_image_in_use_is_a_broken_edit(game, app):
    (game.folder / "crab.png").unlink()
    assert not app.content.reload()
    assert count(app, RED) == 64


def test_only_what_changed_is_made_again(game, app):
    shell = app.content.kind("item")["shell"]
    game.write(
        files={"more.toml": '[strings.en]\nhi = "Hi"\n[keys]\njump = "j"\n[material.prop]\ndecals = false'}
    )
    app.content.reload()
    assert (app.content.kind("item")["shell"] is shell, app.assets.replaced) == (True, [])
    assert (app.content.text("hi"), app.input.bindings["jump"], app.materials["prop"].decals) == (
        "Hi",
        ("j",),
        False,
    )
    (game.folder / "more.toml").unlink()
    app.content.reload()
    assert app.materials["prop"].decals


def test_a_repainted_icon_shows(game, app):
    app.gui.add(Picture("unseen"))
    assert count(app, RED) == 128
    game.write(files={"unseen.png": BLUE})
    app.content.reload()
    assert count(app, BLUE) == 64


def test_a_repainted_skin_shows(game, app):
    game.write(CRAB + '[theme.default]\npanel.image = "skin.png"', {"skin.png": GREEN})
    app.content.reload()
    app.gui.add(Panel(width=40, height=40))
    assert count(app, GREEN) == 1600
    game.write(files={"skin.png": BLUE})
    app.content.reload()
    assert count(app, BLUE) == 1600

import shutil

import numpy as np
import pytest
from tiled_files import BLUE, GREEN, RED, Folder, element, layer, objects, plain

from isoecs import InvalidValueError, Look, NotFoundError, Tile
from isoecs.app.levels import LevelEntered
from isoecs.components import Attached, Body, Box, Sight, Sprite, Transform, WalkTo
from isoecs.physics import Entered
from isoecs.saves import SaveError


@pytest.fixture
def hero(app):
    app.add_tiles(np.zeros((20, 20), int), ["grass", "stone"])
    app.levels.add("cave", lambda: app.add_tiles(np.zeros((8, 8), int), ["stone"], heights=np.ones((8, 8))))
    return app.world.spawn(Transform(2, 2), Sprite("red"), Sight(3))


def test_a_level_is_found_as_it_was_left(app, hero):
    (ground,), crab = app.layers, app.world.spawn(Transform(5, 5), WalkTo(15, 5))
    ground.set(1, 1, 1)
    app.terrain.set(9, 9, solid=True)
    app.fog_of_war.enable()
    app.ambient = 1, 2, 3
    app.tick(30)
    explored, x = app.fog_of_war.known > 0, app.world.get(crab, Transform).x
    app.levels.enter("cave", hero, at=(6, 6))
    app.ambient = 4, 5, 6
    app.tick(60)
    assert list(app.world) == [hero]
    assert not app.terrain.solid.any()
    assert not app.fog_of_war.is_explored(1.5, 1.5)
    app.levels.enter("main", hero, at=(2, 2))
    assert (app.layers, ground.cells[1, 1], app.ambient, app.terrain.solid[9, 9]) == (
        [ground],
        1,
        (1, 2, 3),
        True,
    )
    assert ((app.fog_of_war.known > 0) == explored).all()
    app.tick(60)
    assert app.world.get(crab, Transform).x == pytest.approx(x + 3)


def test_travellers_bring_what_is_attached_their_tweens_and_the_camera(app, hero):
    torch = app.world.spawn(Transform(0, 0), Attached(hero, (1, 0, 0)))
    flame = app.world.spawn(Transform(0, 0), Attached(torch, (0, 0, 1)))
    sprite = app.world.get(hero, Sprite)
    app.world.add(hero, WalkTo(9, 9))
    app.tweens.start(hero, Sprite, "alpha", 0, 1)
    app.camera.follow(hero, lag=5)
    app.levels.enter("cave", [hero], at=(4, 5))
    assert app.world.get(flame, Transform) == Transform(5, 5, 2)
    assert app.camera.to_screen(4, 5, 1) == pytest.approx((80, 48), abs=1)
    app.tick(30)
    assert (sprite.alpha, app.world.has(hero, WalkTo)) == (pytest.approx(0.5), False)


def test_a_rider_who_leaves_its_mount_behind_lives(app, hero):
    rider = app.world.spawn(Transform(0, 0), Attached(hero))
    app.levels.enter("cave", rider)
    app.tick()
    assert list(app.world) == [rider]


def test_what_is_left_in_another_level_stays_there_and_is_saved(app, hero, reloaded):
    app.levels.enter("cave", hero)
    bat = app.world.spawn(Transform(1, 1))
    app.levels.enter("main")
    later = reloaded(app)
    assert (list(later.world), later.levels.visited) == ([], ["cave", "main"])
    gull = later.world.spawn()
    later.levels.enter("cave", gull)
    assert list(later.world) == [hero, bat, gull]


def test_a_level_is_built_once_until_it_is_forgotten(app, hero):
    heard = []
    app.world.on(LevelEntered, lambda event: heard.append((event.name, event.is_new)))
    for name in ("cave", "main", "cave", "main"):
        app.levels.enter(name)
    app.levels.forget("cave")
    app.levels.enter("cave")
    assert [is_new for name, is_new in heard if name == "cave"] == [True, False, True]
    with pytest.raises(InvalidValueError, match="is running"):
        app.levels.forget("cave")
    with pytest.raises(NotFoundError, match='did you mean "main"'):
        app.levels.enter("mian")


def test_a_level_that_cannot_be_built_changes_nothing(app, hero):
    def build():
        app.world.spawn(Transform(1, 1))
        app.add_tiles([[0]], ["no such image"])

    crab, layers = app.world.spawn(Transform(5, 5)), list(app.layers)
    app.levels.add("pit", build)
    with pytest.raises(NotFoundError, match="no such image"):
        app.levels.enter("pit", hero)
    assert (list(app.world), app.layers, app.levels.visited) == ([hero, crab], layers, ["main"])


def test_a_save_made_while_a_level_is_built_has_the_one_that_was_left(app, hero):
    app.levels.add("pit", lambda: app.saves.save("slot"))
    app.levels.enter("pit")
    app.saves.load("slot")
    app.levels.enter("main")
    assert list(app.world) == [hero]


def test_a_door_can_be_a_sensor_and_does_not_fire_again_on_the_way_back(app, hero):
    door = app.world.spawn(Transform(3.5, 2), Body(Box(1, 1, 1), "static", sensor=True))
    app.world.add(hero, Body(0.2, walk=(3, 0)))
    trips = []

    def go_in(event):
        trips.append(event.sensor)
        app.world.get(hero, Body).walk = 0, 0
        app.levels.enter("cave", hero, at=(4, 4))

    app.world.on(Entered, go_in)
    app.tick(60)
    assert (app.levels.current, app.world.get(hero, Transform).z) == ("cave", 1)
    app.levels.enter("main", hero, at=(3.5, 2))
    app.tick(10)
    assert (trips, app.levels.current) == ([door], "main")


def write_map(folder, cells=((1, 1), (1, 1)), *more):
    files = Folder(folder)
    tiles = files.tileset(plain(RED, (32, 16)), plain(GREEN, (32, 16)), plain(BLUE, (32, 16)))
    marks = objects(
        element("object", element("point"), id=1, name="door", x=24, y=8),
        element("object", element("point"), id=2, type="bat", x=8, y=8),
    )
    files.write("things.toml", "[prefab.bat]")
    return files.tmx(
        tiles, layer(cells, id=1), layer(cells, name="Roof", id=2), marks, *more, tilewidth=32, tileheight=16
    )


def gids(app):
    return [
        [tile and tile.gid for tile in (app.level.layers["Layer"].get(i, j) for i in (0, 1))] for j in (0, 1)
    ]


@pytest.mark.parametrize("content", ["content", None])
def test_a_map_is_found_after_the_game_has_moved_and_keeps_its_edits(new_app, tmp_path, monkeypatch, content):
    write_map(tmp_path / "old/content")
    monkeypatch.chdir(tmp_path / "old")
    app = new_app(content=content)
    level = app.load_map("content/map.tmx", {"Roof": {"solid": True}})
    level.layers["Layer"].set(1, 0, 3)
    level.layers["Layer"].set(0, 1, None)
    level.layers["Roof"].visible = False
    app.add_tiles([[0]], ["red"], name="extra")
    app.saves.save("slot")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    monkeypatch.chdir(tmp_path / "new")
    shutil.rmtree(tmp_path / "old")
    later = new_app(content=content)
    later.saves.load("slot")
    assert (gids(later), later.level.layers["Roof"].visible) == ([[1, 3], [None, 1]], False)
    assert ([each.name for each in later.layers], len(later.world)) == (
        ["Layer", "Roof", "extra"],
        bool(content),
    )
    assert later.terrain.solid.all()
    assert (later.render() == app.render()).all()


def test_a_corrected_map_shows_under_the_edits(new_app, tmp_path):
    app = new_app()
    app.load_map(write_map(tmp_path)).layers["Layer"].set(0, 0, 3)
    app.saves.save("slot")
    write_map(tmp_path, ((2, 2), (2, 1)), layer(((1, 0), (0, 0)), name="New", id=9))
    later = new_app()
    later.saves.load("slot")
    assert (gids(later), [each.name for each in later.layers]) == ([[3, 2], [2, 1]], ["Layer", "Roof", "New"])
    (tmp_path / "map.tmx").unlink()
    with pytest.raises(SaveError, match=r"its map cannot be loaded.*map\.tmx"):
        new_app().saves.load("slot")


def test_a_map_is_a_level_with_its_own_grid_and_objects(new_app, tmp_path):
    write_map(tmp_path / "content")
    app = new_app(content="content")
    hero = app.world.spawn(Transform(0, 0))
    app.levels.add("cave", "map")
    app.levels.enter("cave", hero, at="door")
    level = app.level
    level.layers["Layer"].set(0, 0, 2)
    assert (app.world.get(hero, Transform), app.grid.tile, len(app.world)) == (
        Transform(1.5, 0.5),
        (32, 16),
        2,
    )
    app.saves.save("slot")
    level.layers["Layer"].set(1, 1, 3)
    app.levels.enter("main", hero)
    assert (app.level, app.grid.tile, len(app.world)) == (None, (64, 32), 1)
    app.levels.enter("cave", hero)
    assert (app.level, gids(app), len(app.world)) == (level, [[2, 1], [1, 3]], 2)
    app.saves.load("slot")
    assert (app.level, gids(app)) == (level, [[2, 1], [1, 1]])


def test_a_maps_layer_takes_the_games_own_tiles_among_the_maps(new_app, tmp_path):
    app = new_app()
    cells = app.load_map(write_map(tmp_path)).layers["Layer"]
    cells.scenery.tiles += (own := Tile(Look("red", (0, 0)), solid=True),)
    cells.scenery.set(0, 0, len(cells.scenery.tiles) - 1)
    cells.set(1, 0, 3)
    app.world.spawn(Transform(1, 1), Body(0.2))
    app.tick()
    app.saves.save("slot")
    (later := new_app()).saves.load("slot")
    for each in (app, later):
        assert (gids(each), each.layers[0].get(0, 0)) == ([[None, 3], [1, 1]], own)
        assert each.layers[0].get(1, 0).look.image == each.level.layers["Layer"].get(1, 0).image
        each.terrain.update()
        assert each.terrain.solid.tolist() == [[True, False], [False, False]]

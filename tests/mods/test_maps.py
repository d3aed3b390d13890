import pytest
from mod_files import BLUE, GREEN, RED, Drop, Health, Loot, write, zipped
from tiled_files import element, layer, objects

import isoecs
from isoecs.components import Light, Prefab, Sprite, Transform
from isoecs.mods import ContentWarning

PREFABS = """
    [item.shell]
    [prefab.crab]
    Sprite = "crab"
    Health = { points = 10, armour = 1 }
    [prefab.lamp]
    Light = { color = "#ffffff", radius = 2 }
    Transform.z = 1
"""
TILESET = element("tileset", element("image", source="../tile.png"), firstgid=1, tilewidth=8, tileheight=8)


def thing(number, kind, x, y, *properties, **attributes):
    """On an isometric map, 32 of Tiled's units are a cell."""
    listed = "".join(
        element("property", name=name, type=sort, value=value) for name, sort, value in properties
    )
    return element(
        "object", element("properties", listed), id=number, type=kind, x=x * 32, y=y * 32, **attributes
    )


def tmx(*things, orientation="isometric", tileset=TILESET, **attributes):
    size = {"width": 2, "height": 2, "tilewidth": 64, "tileheight": 32}
    body = tileset + layer([[1, 0], [0, 0]]) + objects(*things, **attributes)
    return element("map", body, orientation=orientation, **size)


def load(game, *things, **options):
    game.write(PREFABS, {"crab.png": RED, "tile.png": GREEN, "maps/beach.tmx": tmx(*things, **options)})
    app = game.app()
    return app, app.load_map("content/maps/beach.tmx")


def places(app):
    found = app.world.query(Prefab, Transform)
    return sorted((prefab.id, round(at.x, 6), round(at.y, 6), at.z) for _, (prefab, at) in found)


def test_an_objects_class_spawns_its_prefab(game):
    things = thing(1, "crab", 1, 2), thing(2, "lamp", 3, 0, width=64, height=32), thing(3, "exit", 0, 0)
    app, level = load(game, *things)
    assert places(app) == [("isle:crab", 1, 2, 0), ("isle:lamp", 4, 0.5, 1)]
    assert {(p.map, p.object) for _, (p,) in app.world.query(Prefab)} == {
        ("isle:maps/beach", n) for n in (1, 2)
    }
    app.load_map("beach", spawn=False)
    assert (len(app.world), len(level.objects), app.content.maps.current) == (2, 3, "isle:maps/beach")


def test_a_map_loads_by_a_path_in_any_case_or_newly_written_or_outside_the_content(game):
    app, _ = load(game, thing(1, "crab", 0, 0))
    text = (game.folder / "maps/beach.tmx").read_text()
    write(game.root, {"content/maps/new.tmx": text, "other/own.tmx": text, "tile.png": GREEN})
    for path in ("content/Maps/BEACH.tmx", "content/maps/new.tmx", "other/own.tmx"):
        app.load_map(path)
    maps = [prefab.map for _, (prefab,) in app.world.query(Prefab)]
    assert (len(maps), maps.count("isle:maps/beach")) == (4, 2)
    with pytest.raises(isoecs.NotFoundError, match='did you mean "beach"'):
        app.load_map("baech")


def test_properties_override_fields(game):
    properties = [
        ("points", "int", 3),
        ("Sprite.box", "string", "1, 1, 2"),
        ("tint", "color", "#ff102030"),
        ("Loot.drops", "string", "{ item = 'shell' }"),
        ("mood", "string", "sour"),
    ]
    app, _ = load(game, thing(1, "crab", 0, 0, *properties))
    ((_, found),) = app.world.query(Health, Sprite, Loot)
    assert found == (Health(3, 1), Sprite("crab", (1, 1, 2), tint=(16, 32, 48)), Loot([Drop("isle:shell")]))


def test_a_class_property_overrides_its_component(game):
    members = element("properties", element("property", name="radius", type="float", value=5))
    light = element(
        "properties", element("property", members, name="Light", type="class", propertytype="Light")
    )
    app, _ = load(game, element("object", light, id=1, type="lamp"))
    assert next(app.world.query(Light))[1] == (Light((255, 255, 255), 5),)


def test_wrong_properties_are_all_reported_and_nothing_is_loaded(game):
    with pytest.raises(isoecs.ContentError) as caught:
        load(
            game,
            thing(1, "crab", 0, 0, ("Health.pionts", "int", 3)),
            thing(2, "crab", 0, 0, ("alpha", "int", 7)),
        )
    assert str(caught.value).splitlines() == [
        'content/maps/beach.tmx: object 1: Health: unknown field "pionts" (did you mean "points"?)',
        "content/maps/beach.tmx: object 2: Sprite.alpha: must be a number (at least 0, at most 1), not 7",
    ]


def test_a_tile_object_is_drawn_by_its_prefab_or_by_the_map_but_not_both(game):
    app, level = load(game, thing(1, "crab", 1, 1, gid=1), thing(2, "lamp", 2, 2, gid=1))
    assert (len(level.layers["Objects"].scenery.kinds), len(app.world)) == (1, 2)


PATCH = """
    [prefab.yeti]
    [patch.map.beach]
    properties.music = "storm"
    objects.gone.removed = true
    objects.2 = { position = [5.25, -3], properties = { "Health.points" = 3 } }
    objects.odd.prefab = "yeti"
    add.new = { prefab = "lamp", position = [7, 8.5] }
"""


@pytest.mark.parametrize("orientation", ["isometric", "orthogonal", "staggered"])
def test_a_mod_patches_objects(game, orientation):
    game.mod("a", PATCH)
    game.mod("b", "[patch.map.beach]\nobjects.2.properties.armour = 9")
    things = (
        thing(1, "crab", 0, 0, name="gone"),
        thing(2, "crab", 0, 0, ("points", "int", 1)),
        thing(3, "crab", 0, 0, name="odd"),
    )
    app, level = load(game, *things, orientation=orientation, offsetx=13, offsety=-7)
    assert [place[0] for place in places(app)] == ["a:yeti", "isle:crab", "isle:lamp"]
    assert places(app)[1:] == [("isle:crab", 5.25, -3, 0), ("isle:lamp", 7, 8.5, 1)]
    assert next(app.world.query(Health))[1] == (Health(3, 9),)
    assert (level.properties["music"], "gone" in level.objects) == ("storm", False)


def test_a_patch_that_misses_or_is_wrong_names_its_own_file(game):
    game.mod("a", "[patch.map.beach]\nobjects.chset.removed = true")
    with pytest.warns(ContentWarning, match='a.toml: .*did you mean "chest"'):
        load(game, thing(1, "crab", 0, 0, name="chest"))
    game.mod("a", '[patch.map.beach]\nobjects.chest.properties.points = "x"')
    with pytest.raises(
        isoecs.ContentError, match=r"a.toml: patch map .*objects.chest: Health.points: must be"
    ):
        game.app().load_map("beach")


def test_a_zipped_mod_replaces_a_map_and_uses_the_games_tiles_as_another_has_repainted_them(game):
    other = tmx(thing(1, "lamp", 1, 1), tileset=TILESET.replace("../tile.png", "isle:Tile.png"))
    zipped(game.folder / "mods/a.zip", {"mod.toml": 'id = "a"', "replace/beach.tmx": other})
    game.mod("b", files={"replace/tile.png": BLUE})
    app, level = load(game, thing(1, "crab", 0, 0))
    assert places(app) == [("isle:lamp", 1, 1, 1)]
    assert tuple(app.assets.image(level.layers["Layer"].get(0, 0).image).pixels[0, 0]) == BLUE


def test_an_edited_map_respawns_only_the_objects_that_changed(game):
    app, _ = load(game, *(thing(number, "crab", number, 0) for number in (1, 2, 3, 4)))
    crabs = {prefab.object: entity for entity, (prefab,) in app.world.query(Prefab)}
    app.world.despawn(crabs[1])
    app.world.get(crabs[2], Transform).y = 9
    edited = thing(1, "crab", 1, 0), thing(2, "crab", 2, 0), thing(3, "crab", 3, 3), thing(5, "crab", 5, 0)
    game.write(files={"maps/beach.tmx": tmx(*edited)})
    assert app.content.reload()
    assert [place[1:3] for place in places(app)] == [(2, 9), (3, 3), (5, 0)]


def test_a_map_is_left_alone_by_other_edits_and_by_a_broken_one(game):
    app, level = load(game, thing(1, "crab", 0, 0))
    game.write(PREFABS + "[item.pearl]")
    assert (app.content.reload(), app.level) == (True, level)
    game.write(files={"maps/beach.tmx": "<map"})
    assert (app.content.reload(), app.level, len(app.world)) == (False, level, 1)
    assert "content/maps/beach.tmx" in str(app.content.problems[0])


def test_a_repainted_tileset_shows(game):
    app, _ = load(game)
    app.camera.look_at(0, 0)
    assert (app.step() == GREEN).all(axis=2).any()
    game.write(files={"tile.png": BLUE})
    app.content.reload()
    assert (app.step() == BLUE).all(axis=2).any()

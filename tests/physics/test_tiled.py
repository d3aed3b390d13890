"""On orthogonal maps of 32-pixel tiles, a pixel is 1/32 of a cell along the world's own axes."""

import pytest
from physics_rig import heard, new_app, place, spawn
from tiled_files import FLIP_D, FLIP_H, GREEN, Folder, element, layer, objects, plain, properties

from isoecs.physics import Collided, Entered

LEFT_QUARTER = element("objectgroup", element("object", id=1, x=0, y=0, width=8, height=32))
WHOLE = element("objectgroup", element("object", id=1, x=0.5, y=0, width=31, height=32))


@pytest.fixture
def load(tmp_path):
    def load(*parts, tile="", overrides=None, orientation="orthogonal"):
        """Tile 1 is plain, and tile 2 has `tile` for its body."""
        app, folder, width = new_app(), Folder(tmp_path), 32 if orientation == "orthogonal" else 64
        tileset = folder.tileset(*[plain(GREEN, (width, 32))] * 2, body=element("tile", tile, id=1))
        path = folder.tmx(tileset, *parts, orientation=orientation, width=6, height=1, tilewidth=width)
        app.load_map(path, overrides)
        return app

    return load


def stop(app, start=(0.5, 0.5), walk=(4, 0)):
    """Where a walker of radius 0.1 is after two seconds."""
    hero = spawn(app, start, 0.1, walk=walk)
    app.tick(120)
    return pytest.approx(place(app, hero)[:2], abs=0.005)


ROW = [[0, 0, 0, 2, 0, 0]]


@pytest.mark.parametrize(
    ("part", "options", "blocks"),
    [
        (layer(ROW), {}, False),
        (layer(ROW, name="Collision", visible=0), {}, True),
        (layer(ROW, properties(solid=True), visible=0), {}, True),
        (element("group", layer(ROW), name="collisions"), {}, True),
        (layer(ROW), {"tile": properties(solid=True)}, True),
        (layer(ROW), {"tile": WHOLE}, True),
        (layer(ROW), {"tile": properties(solid=False) + WHOLE}, False),
        (layer(ROW), {"overrides": {"Layer": {"solid": True}}}, True),
        (layer(ROW, name="Collision"), {"overrides": {"Collision": {"solid": False}}}, False),
    ],
)
def test_what_makes_a_cell_solid(load, part, options, blocks):
    app = load(part, **options)
    assert (stop(app) == (2.9, 0.5)) == blocks
    assert app.terrain.solid[0, 3] == blocks


@pytest.mark.parametrize(
    ("flags", "start", "walk", "end"),
    [
        (0, (5, 0.5), (-4, 0), (3.35, 0.5)),
        (FLIP_H, (0.5, 0.5), (4, 0), (3.65, 0.5)),
        (FLIP_D, (3.5, 3), (0, -4), (3.5, 0.35)),
    ],
)
def test_a_tiles_shape_flips_with_it(load, flags, start, walk, end):
    assert stop(load(layer([[0, 0, 0, 2 | flags, 0, 0]]), tile=LEFT_QUARTER), start, walk) == end


def test_a_shaped_tile_that_is_laid_during_play_collides(load):
    app = load(layer([[1] * 6]), tile=LEFT_QUARTER)
    assert stop(app, (0.5, 0.2), (1, 0)) != (4.65, 0.2)
    app.level.layers["Layer"].set(4, 0, 2 | FLIP_H)
    assert stop(app, (0.5, 0.7)) == (4.65, 0.7)


def test_tiles_give_costs_and_ramps(load):
    app = load(layer(ROW), tile=properties(cost=2.5, ramp=True))
    app.terrain.update()
    assert (app.terrain.cost[0, 2:4].tolist(), app.terrain.ramp[0, 2:4].tolist()) == ([1, 2.5], [False, True])


@pytest.mark.parametrize(
    ("body", "sizes", "end"),
    [
        ("", {"width": 32, "height": 32}, 2.9),
        (element("ellipse"), {"width": 32, "height": 32}, 2.9),
        (element("polyline", points="16,-32 16,64"), {}, 3.4),
        (element("polygon", points="0,0 64,0 64,32 0,32 0,24 32,24 32,8 0,8"), {}, 3.9),
        (element("polygon", points="0,0 0,32 64,0 64,40"), {}, 2.9),  # it crosses itself
    ],
)
@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
def test_shape_objects_are_colliders(load, body, sizes, end, orientation):
    rock = element("object", body, id=1, name="rock", x=96, y=0, **sizes)
    app = load(layer([[1] * 6]), objects(rock, name="Collision"), orientation=orientation)
    events = heard(app, Collided)
    assert stop(app) == (end, 0.5)
    assert [(event.other, event.object.name) for event in events] == [(None, "rock")]
    assert app.terrain.solid[0, 3]
    assert not app.terrain.solid[0, 1]


def test_a_trigger_reports_its_object_and_other_objects_do_nothing(load):
    door = element("object", id=1, name="door", type="trigger", x=64, y=0, width=32, height=32)
    note = element("object", id=2, x=96, y=0, width=32, height=32)
    app = load(objects(door, note))
    events = heard(app, Entered)
    assert stop(app).expected[0] > 8
    assert [(event.sensor, event.object) for event in events] == [(None, app.level.objects["door"])]


def test_a_tile_object_brings_its_shapes_scaled(load):
    app = load(objects(element("object", id=1, gid=2, x=64, y=32, width=64, height=32)), tile=LEFT_QUARTER)
    assert stop(app, (5, 0.5), (-4, 0)) == (2.6, 0.5)


def test_a_solid_picture_with_no_shapes_stands_on_one_cell(load):
    rock = element("object", properties(solid=True), id=1, gid=1, x=128, y=32, width=64, height=128)
    app = load(objects(rock), orientation="isometric")
    assert stop(app) == (2.9, 0.5)
    assert stop(app, (0.5, -0.5)).expected[0] > 8


def test_loading_another_map_takes_the_colliders_away(load, tmp_path):
    rock = element("object", properties(solid=True), id=1, x=96, y=0, width=32, height=32)
    app = load(layer([[1] * 6]), objects(rock))
    assert stop(app) == (2.9, 0.5)
    app.load_map(Folder(tmp_path).tmx(layer([[0] * 6]), width=6, height=1))
    assert stop(app).expected[0] > 8
    assert not app.terrain.solid.any()

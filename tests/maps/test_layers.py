import pytest
from tiled_files import GREEN, RED, block, element, layer, objects, plain, properties

from isoecs.errors import ContentError, InvalidValueError, NotFoundError
from isoecs.maps import MapWarning


@pytest.fixture
def house(folder):
    roof = layer([[1]], name="Roof", offsetx=1, opacity=0.5, tintcolor="#80ff80", parallaxx=0.5)
    group = element(
        "group",
        roof + layer([[1]], name="Secret", visible=0),
        name="House",
        offsetx=2,
        opacity=0.5,
        tintcolor="#33ff80ff",
        parallaxx=0.5,
    )
    return folder.tmx(folder.tileset(block(0), block(64, RED)), layer([[1, 0]], name="Walls"), group)


def test_groups_add_offsets_and_multiply_the_rest(folder, house):
    roof = folder.load(house).layers["House/Roof"].scenery
    assert (roof.offset, roof.tint, roof.parallax) == ((3, 0), (128, 128, 128), (0.25, 1))
    assert roof.alpha == pytest.approx(0.5 * 0.5 * 0.2)


def test_a_group_hides_its_layers_and_they_keep_their_own_switches(folder, house):
    level = folder.load(house)
    level.layers["House"].visible = False
    assert [entry.visible for entry in level.scenery] == [True, False, False]
    level.layers["House"].visible = True
    assert [entry.visible for entry in level.scenery] == [True, True, False]
    with pytest.raises(NotFoundError, match='did you mean "Roof"'):
        level.layers["Rof"]


def test_a_cell_takes_any_tile_of_the_tilesets(folder, house):
    walls = folder.load(house).layers["Walls"]
    walls.set(1, 0, 2)
    walls.set(0, 0, None)
    assert (walls.get(0, 0), walls.get(1, 0).gid) == (None, 2)
    assert walls.scenery.get(1, 0).box is not None
    assert tuple(folder.assets.image(walls.get(1, 0).image).pixels[100, 32]) == RED
    with pytest.raises(ContentError, match="no tile 8"):
        walls.set(0, 0, 9)


def test_overrides_give_material_height_and_solidity(folder, house):
    level = folder.load(
        house, layers={"Walls": {"material": "wall", "height": 2, "solid": True}, "House": "prop"}
    )
    tile = level.layers["Walls"].scenery.get(0, 0)
    assert (tile.box, tile.material, tile.solid) == ((1, 1, 2), "wall", True)
    assert (tile.shadow, tile.keeps_order) == ("box", False)
    assert level.layers["Roof"].scenery.get(0, 0).material == "prop"


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ({"Wals": "wall"}, 'unknown layer "Wals" .did you mean "Walls"'),
        ({"Walls": {"hieght": 1}}, 'did you mean "height"'),
        ({"Walls": {"height": float("nan")}}, '"height" is nan'),
        ({"Walls": "wal"}, 'did you mean "wall"'),
        ({"Walls": 3}, "give a material class or a dict"),
    ],
)
def test_wrong_overrides_are_refused(folder, house, layers, message):
    with pytest.raises(InvalidValueError, match=message):
        folder.load(house, layers=layers, materials=["ground", "wall"])
    assert not list(folder.assets)


def test_the_most_particular_property_wins_and_an_override_beats_all(folder):
    body = properties(height=1, solid=True) + element("tile", properties(height=3, footprint="1, 0.25"), id=1)
    sheet = folder.tileset(block(0), block(0), body=body)
    path = folder.tmx(sheet, layer([[1, 2]], name="A"), layer([[1, 2]], properties(height=2), name="B"))
    boxes = [[tile.box for tile in entry.tiles] for entry in folder.load(path).scenery]
    assert boxes == [[(1, 1, 1), (1, 0.25, 3)], [(1, 1, 2), (1, 0.25, 3)]]
    flattened = folder.load(path, layers={"B": {"height": 0}}).scenery[1].tiles
    assert [(tile.box, tile.solid) for tile in flattened] == [(None, True)] * 2


def test_z_turns_a_layers_offset_into_height_and_moves_no_pixel(folder):
    upstairs = layer([[1]], offsety=-64) + objects(element("object", name="bed", x=16, y=16), offsety=-64)
    path = folder.tmx(folder.tileset(block(0)), element("group", properties(z=2) + upstairs))
    level = folder.load(path, rise=32)
    assert (level.scenery[0].z, level.scenery[0].offset, level.scenery[0].get(0, 0).box) == (2, (0, 0), None)
    assert (*level.objects["bed"].position, level.objects["bed"].z) == pytest.approx((0.5, 0.5, 2))


def test_a_games_own_use_of_the_same_names_only_warns(folder):
    path = folder.tmx(folder.tileset(plain(GREEN)), layer([[1]], properties(material="wood", height="low")))
    with pytest.warns(MapWarning) as caught:
        level = folder.load(path, materials=["ground"])
    assert len(caught) == 2
    assert level.scenery[0].get(0, 0).material == "ground"
    assert level.layers["Layer"].properties == {"material": "wood", "height": "low"}


def test_an_added_layer_glows_and_other_blend_modes_warn(folder):
    sheet = folder.tileset(block(0))
    with pytest.warns(MapWarning, match='no blend mode "soft-light"'):
        level = folder.level(sheet, layer([[1]], mode="add"), layer([[1]], mode="soft-light"))
    assert [entry.get(0, 0).material for entry in level.scenery] == ["effect", "ground"]


def test_bounds_hold_the_grid_and_the_art(folder):
    assert folder.level(folder.tileset(block(0)), layer([[1, 0], [0, 0]])).bounds == (-64, -96, 64, 64)


def test_tiles_carry_what_paths_need(folder):
    sheet = folder.tileset(block(0), block(0), body=element("tile", properties(cost=3, ramp=True), id=1))
    tiles = folder.level(sheet, layer([[1, 2]])).scenery[0].tiles
    assert [(tile.cost, tile.ramp) for tile in tiles] == [(None, False), (3, True)]

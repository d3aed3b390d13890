"""Which tiles are ground, and where the others stand, when only the art says."""

import numpy as np
import pytest
from tiled_files import GREEN, RED, block, element, layer, objects, plain, tree

FIELD = np.ones((8, 8), int)
RING = np.pad(np.zeros((6, 6), int), 1, constant_values=1)
SPOT = np.pad([[1]], ((3, 4), (3, 4)))
DIAMONDS = [
    {},
    {"orientation": "staggered", "staggeraxis": "y"},
    {"orientation": "staggered", "staggeraxis": "x"},
]
SQUARES = {"orientation": "orthogonal", "tilewidth": 32}
HEXAGONS = {"orientation": "hexagonal", "tilewidth": 32, "hexsidelength": 16}


def tall(level):
    return [[tile.box is not None for tile in entry.tiles] for entry in level.scenery]


@pytest.mark.parametrize("grid", DIAMONDS)
@pytest.mark.parametrize("thickness", [0, 8, 32, 48])
def test_a_field_of_blocks_is_ground_and_a_tree_or_a_higher_block_in_it_is_not(folder, grid, thickness):
    sheet = folder.tileset(block(thickness), block(thickness + 32), tree())
    cells = FIELD + SPOT + 2 * SPOT[::-1, ::-1]
    assert tall(folder.level(sheet, layer(cells), **grid)) == [[False, True, True]]


@pytest.mark.parametrize("grid", DIAMONDS)
def test_cubes_are_walls_when_in_lines_or_on_other_ground(folder, grid):
    sheet = folder.tileset(block(32), block(0))
    assert tall(folder.level(sheet, layer(RING), **grid)) == [[True]]
    assert tall(folder.level(sheet, layer(2 - RING, name="Ground"), **grid)) == [[True, False]]
    assert tall(folder.level(sheet, layer(FIELD), layer(FIELD), **grid)) == [[False], [True]]


def test_high_walls_are_never_ground(folder):
    assert tall(folder.level(folder.tileset(block(64)), layer(FIELD))) == [[True]]


def test_land_of_cubes_beside_low_water_is_ground(folder):
    assert tall(folder.level(folder.tileset(block(32), block(4)), layer(FIELD + RING))) == [[False, False]]


def test_tufts_sunken_banks_and_half_tiles_of_road_lie_flat(folder):
    tufted, half = block(0), block(0)
    tufted[88:112, 20:44:4] = GREEN
    half[:, 32:] = 0
    sunken = folder.tileset(block(32), body='<tileoffset x="0" y="32"/>', firstgid=3)
    level = folder.level(
        folder.tileset(tufted, half), sunken, layer(FIELD + 2 * RING), layer(2 * SPOT + RING * 3)
    )
    assert tall(level) == [[False, False], [False, False]]


def test_a_wall_gets_the_box_of_its_art(folder):
    path = folder.tmx(folder.tileset(block(0), block(64)), layer(FIELD + SPOT))
    wall = folder.load(path, rise=32).scenery[0].get(3, 3)
    assert wall.box == pytest.approx((1, 1, 2), abs=0.05)
    assert wall.foot == pytest.approx((0, 0), abs=0.05)
    assert (wall.material, wall.shadow, wall.keeps_order) == ("wall", "box", True)


def test_wide_art_stands_where_its_trunk_is(folder):
    wide = folder.tileset(
        tree((192, 192), foot=(96, 144)), firstgid=2
    )  # 64 right of the centre, and 32 above
    tile = folder.level(folder.tileset(block(0)), wide, layer(FIELD), layer(2 * SPOT)).scenery[1].get(3, 3)
    assert tile.foot == pytest.approx((0, -2), abs=0.1)
    assert tile.box[0] == tile.box[1] < 0.5
    assert (tile.material, tile.shadow) == ("prop", "silhouette")


def test_a_raised_layer_stands_where_it_is_seen_unless_it_is_an_upper_storey(folder):
    sheet = folder.tileset(block(32))
    level = folder.level(sheet, layer(FIELD), layer(RING, offsety=-32), layer(RING, offsety=-64))
    assert np.allclose([entry.get(0, 0).foot for entry in level.scenery[1:]], -1, atol=0.05)


@pytest.mark.parametrize("grid", [SQUARES, HEXAGONS])
def test_seen_from_above_trees_stand_and_roads_lie(folder, grid):
    road = plain(RED, (32, 32))
    road[:6] = road[26:] = 0
    sheets = folder.tileset(plain(GREEN, (32, 32)), road, tree((32, 32), (16, 28)))
    sheets += folder.tileset(tree((32, 64), (16, 56)), firstgid=4)
    level = folder.level(
        sheets, layer(FIELD + 3 * SPOT), layer([[2, 3, 4]]), layer(RING, name="Walls"), **grid
    )
    assert tall(level) == [[False, True], [False, True, True], [True]]


def test_tile_objects_stand_on_their_art_unless_they_are_rugs_or_far_away(folder):
    things = [element("object", gid=gid, x=64, y=64) for gid in (1, 2)]
    level = folder.level(
        folder.tileset(block(0), tree()), objects(*things), objects(things[1], parallaxx=0.5)
    )
    assert tall(level) == [[False, True], [False]]
    assert level.scenery[0].positions[1] + level.scenery[0].tiles[1].foot == pytest.approx(
        (1.5, 1.5), abs=0.1
    )


def test_a_plain_rectangle_as_an_object_is_a_backdrop_unless_its_layer_is_of_walls(folder):
    panel = element("object", gid=1, width=128, height=128)
    level = folder.level(folder.tileset(plain(RED)), objects(panel), objects(panel, name="Walls"), **SQUARES)
    assert tall(level) == [[False], [True]]


def test_art_is_measured_alike_alone_and_among_hundreds_of_other_sizes(folder):
    big = tree((192, 192), foot=(96, 144))
    alone = folder.level(folder.tileset(big), layer([[1]])).scenery[0].get(0, 0)
    others = folder.tileset(*[block(n % 64) for n in range(299)], plain((0, 0, 0, 0), (64, 128)))
    crowded = folder.level(others, folder.tileset(big, firstgid=301), layer([range(301, 0, -1)]))
    among = crowded.scenery[0].get(0, 0)
    assert (among.box, among.foot) == (alone.box, alone.foot)
    assert crowded.scenery[0].get(1, 0).box is None
    assert crowded.scenery[0].get(301 - 64, 0).box[:2] == (1, 1)

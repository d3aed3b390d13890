import math

import numpy as np
import pytest
from tiled_files import FLIP_H, GREEN, RED, element, layer, objects, plain, properties

from isoecs.errors import NotFoundError


def thing(body="", **attributes):
    return element("object", body, **{"id": 1, "name": "it"} | attributes)


def test_isometric_positions_count_tile_heights_on_both_axes(folder):
    level = folder.level(objects(thing(x=1058, y=552)), tilewidth=92, tileheight=46, height=31)
    assert level.objects["it"].position == pytest.approx((23, 12))


@pytest.mark.parametrize(
    ("attributes", "pixel"),
    [
        ({"orientation": "orthogonal"}, (224, 48)),
        ({"orientation": "staggered", "staggeraxis": "y", "staggerindex": "odd"}, (256, 32)),
        ({"orientation": "staggered", "staggeraxis": "y", "staggerindex": "even"}, (224, 32)),
        ({"orientation": "staggered", "staggeraxis": "x", "staggerindex": "odd"}, (128, 64)),
        (
            {"orientation": "hexagonal", "staggeraxis": "x", "staggerindex": "even", "hexsidelength": 32},
            (176, 48),
        ),
        (
            {"orientation": "hexagonal", "staggeraxis": "y", "staggerindex": "odd", "hexsidelength": 16},
            (256, 40),
        ),
    ],
)
def test_an_object_on_the_middle_of_a_cell_is_at_its_centre(folder, attributes, pixel):
    level = folder.level(objects(thing(x=pixel[0], y=pixel[1])), **attributes)
    assert level.objects["it"].position == pytest.approx(level.grid.center(3, 1))


def test_shapes_are_in_cells(folder):
    found = folder.level(
        objects(
            thing(id=1, x=32, y=64, width=64, height=32),
            thing('<polygon points="0,0 32,0 0,-16"/>', id=2, x=32, y=32),
            thing('<polyline points="0,0 32,32"/>', id=3),
            thing("<ellipse/>", id=4, width=64, height=64),
            thing("<point/>", id=5, x=16),
            thing("<capsule/>", id=6, width=96, height=32),
            thing("<text>&lt;b&gt;Hi</text>", id=7, width=9, height=9),
        )
    ).objects
    shapes = ["rectangle", "polygon", "polyline", "ellipse", "point", "capsule", "text"]
    assert [item.shape for item in found] == shapes
    assert np.allclose(found[1].points, [(1, 2), (3, 2), (3, 3), (1, 3)])
    assert found[1].center == pytest.approx((2, 2.5))
    assert np.allclose(found[2].points, [(1, 1), (2, 1), (1, 0.5)])
    assert np.allclose([math.dist(point, (1, 1)) for point in found[4].points], 1)
    assert np.allclose([math.dist((x, y), (np.clip(x, 0.5, 2.5), 0.5)) for x, y in found[6].points], 0.5)
    assert found[7].text == "<b>Hi"


def test_rotation_is_clockwise_about_the_origin_and_offsets_add(folder):
    group = element("group", objects(thing(width=64, height=32, rotation=90), offsetx=32), offsety=64)
    item = folder.level(group, orientation="orthogonal", tilewidth=32).objects["it"]
    assert np.allclose(item.points, [(1, 2), (1, 4), (0, 4), (0, 2)])
    assert item.rotation == pytest.approx(math.pi / 2)


def test_objects_are_found_by_name_id_class_and_layer(folder):
    first = objects(thing(id=4, name="start", type="Spawn"), thing(id=5, name="start"))
    level = folder.level(first, objects(thing(id=6, class_="Spawn"), name="More"))
    assert level.objects["start"] is level.objects[4]
    assert [item.id for item in level.objects.named("start")] == [4, 5]
    assert [item.id for item in level.objects.of_class("Spawn")] == [4, 6]
    assert [item.id for item in level.layers["More"].objects] == [6]
    with pytest.raises(NotFoundError, match='did you mean "start"'):
        level.objects["strat"]


def test_an_instance_overrides_its_template_which_overrides_its_tile(folder):
    folder.write("art.png", np.hstack([plain(RED), plain(GREEN)]))
    tile = element("tile", properties(a=1, b=1, c=1), id=1, type="Chest")
    folder.write("a.tsx", element("tileset", '<image source="art.png"/>' + tile, tilewidth=64, tileheight=32))
    template = {"gid": 11, "name": "chest", "properties": [{"name": key, "value": 2} for key in "bc"]}
    folder.write("kit/a.tj", {"tileset": {"firstgid": 10, "source": "../a.tsx"}, "object": template})
    instance = element("object", properties(c=3), id=9, template="kit/a.tj", x=32, y=64)
    item = folder.level(objects(instance)).objects["chest"]
    assert (item.id, item.class_name, item.properties) == (9, "Chest", {"a": 1, "b": 2, "c": 3})
    assert item.position == pytest.approx((1, 2))
    assert tuple(folder.assets.image(item.tile.image).pixels[0, 0]) == GREEN


def test_an_instance_may_change_its_templates_shape(folder):
    folder.write(
        "a.tx", element("template", element("object", '<polygon points="0,0 1,1"/>', width=8, height=8))
    )
    found = folder.level(objects(thing(template="a.tx"), thing("<ellipse/>", id=2, template="a.tx"))).objects
    assert [item.shape for item in found] == ["polygon", "ellipse"]


def test_collision_shapes_flip_with_their_tile(folder):
    body = element("tile", objects(thing(x=0, y=48, width=8, height=16)), id=0)
    sheet = folder.tileset(plain(RED, (32, 64)), body=body)
    cells = folder.level(sheet, layer([[1, 1 | FLIP_H]]), orientation="orthogonal", tilewidth=32).layers[
        "Layer"
    ]
    assert np.allclose(cells.get(0, 0).shapes[0].points, [(-0.5, 0), (-0.25, 0), (-0.25, 0.5), (-0.5, 0.5)])
    assert np.allclose(cells.get(1, 0).shapes[0].points, [(0.5, 0), (0.25, 0), (0.25, 0.5), (0.5, 0.5)])


def test_collision_shapes_on_an_isometric_tileset_lie_on_the_cell(folder):
    grid = element("grid", orientation="isometric", width=64, height=32)
    sheet = folder.tileset(
        plain(RED, (64, 96)), body=grid + element("tile", objects(thing(width=32, height=8)), id=0)
    )
    (shape,) = folder.level(sheet, layer([[1]])).layers["Layer"].get(0, 0).shapes
    assert np.allclose(shape.points, [(-0.5, -0.5), (0.5, -0.5), (0.5, -0.25), (-0.5, -0.25)])

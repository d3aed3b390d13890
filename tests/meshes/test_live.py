import math
import weakref

import numpy as np
import pytest
import trimesh

import isoecs
from isoecs.components import Box, Decal, Light, MaterialClass, Mesh, ShadowCaster, Sprite, Sun, Transform
from isoecs.meshes import Model, bake, from_trimesh

GROUND = 200


def flat(color, width=8, height=8):
    return np.full((height, width, 4), (*color, 255), np.uint8)


def block(x, y, z, color=(255, 255, 255)):
    """A box that stands on the origin."""
    cube = from_trimesh(trimesh.creation.box((1, 1, 1)), up="z").flat()
    return cube.moved(z=0.5).scaled((x, y, z)).painted(color)


def ball(radius):
    return from_trimesh(trimesh.creation.icosphere(3, radius), up="z").smooth().moved(z=radius)


@pytest.fixture
def app():
    app = isoecs.App((420, 320))
    app.assets.add_image("ground", flat((GROUND,) * 3, 64, 32))
    app.add_tiles(np.zeros((24, 24), int), ["ground"])
    app.camera.look_at(10, 10, 0.5)
    return app


def color_at(app, x, y, z=0.0):
    px, py = app.camera.to_screen(x, y, z)
    return app.render()[int(py), int(px), :3].tolist()


def test_a_mesh_turns_with_its_heading_and_is_picked_on_its_surface(app):
    app.models.add("plank", block(3, 0.4, 0.2, (255, 0, 0)))
    plank = app.world.spawn(Transform(10, 10), Mesh("plank"))
    assert (color_at(app, 11.3, 10, 0.2), color_at(app, 10, 11.3, 0.2)) == ([255, 0, 0], [GROUND] * 3)
    app.world.get(plank, Transform).heading = math.pi / 2
    assert (color_at(app, 11.3, 10, 0.2), color_at(app, 10, 11.3, 0.2)) == ([GROUND] * 3, [255, 0, 0])
    hit = app.pick(*app.camera.to_screen(10, 11.3, 0.2))
    assert hit.entity == plank
    assert hit.position == pytest.approx((10, 11.3, 0.2), abs=0.04)


@pytest.mark.parametrize("mesh_first", [True, False])
def test_a_beam_goes_into_a_sprite_and_comes_out_behind(app, mesh_first):
    app.assets.add_image("post", flat((0, 0, 255), 64, 112))
    app.models.add("beam", block(4, 0.2, 0.2, (255, 0, 0)))
    things = [(Transform(10, 10, 0.8), Mesh("beam")), (Transform(10, 10), Sprite("post", box=(1, 1, 2)))]
    for components in things if mesh_first else things[::-1]:
        app.world.spawn(*components)
    along = [color_at(app, x, 10, 1.0) for x in (8.3, 9.6, 10.3, 10.7, 11.8)]
    assert along == [[255, 0, 0], [0, 0, 255], [0, 0, 255], [255, 0, 0], [255, 0, 0]]


def test_a_table_shades_the_ground_and_itself_by_its_outline(app):
    shelves = Model.join([block(3, 3, 0.1), block(1, 1, 0.1).moved(z=2)]).moved(z=1)
    app.models.add("shelves", shelves)
    app.world.spawn(Transform(10, 10), Mesh("shelves"), ShadowCaster())
    app.world.spawn(Sun((0.5, 0, -1)))
    assert color_at(app, 11, 10, 1.1) == pytest.approx([127.5] * 3, abs=0.5)
    assert color_at(app, 11, 11, 1.1) == color_at(app, 10, 10, 3.1) == [255, 255, 255]
    assert (color_at(app, 11.9, 11.3), color_at(app, 12.2, 11.3)) == ([GROUND // 2] * 3, [GROUND] * 3)


@pytest.mark.parametrize("light_x", [9.2, 6.0], ids=["beside it", "far off"])
def test_a_lamp_throws_a_meshs_shadow(app, light_x):
    app.models.add("post", block(0.4, 0.4, 2))
    app.world.spawn(Transform(10, 10), Mesh("post"), ShadowCaster())
    app.world.spawn(Transform(light_x, 10), Light((255, 255, 255), 20, shadows=True))
    app.ambient = (0, 0, 0)
    assert color_at(app, 11.5, 10) == [0, 0, 0]
    assert min(color_at(app, 11.5, 11.5)) > 10


def test_a_mesh_is_rasterized_only_once_some_of_it_would_show(app):
    app.assets.add_image("wall", flat((0, 0, 255), 200, 200))
    app.models.add("ball", ball(0.4).painted((255, 0, 0)))
    app.world.spawn(Transform(12, 12), Sprite("wall", box=(1, 1, 4)))
    hidden = app.world.spawn(Transform(10, 10), Mesh("ball"))
    app.world.spawn(Transform(200, 10), Mesh("ball", scale=2))
    at, shown = app.world.get(hidden, Transform), []
    for step in range(40):
        at.x, at.y, at.heading = 10 + step * 0.04, 10 - step * 0.04, step * 0.1
        shown.append((app.step()[..., 0] > 230).any())
        assert app.renderer.meshes.rasterized == 0 or step > 30
    # Its right edge, 0.4 cells out, passes the wall's, which is 100 px out, in step 32.
    first = math.ceil((100 - 0.4 * 32 * math.sqrt(2) + 0.5) / (64 * 0.04))
    assert not any(shown[: first - 1])
    assert all(shown[first + 1 :])


def test_a_mesh_that_is_hidden_while_it_turns_soon_costs_nothing(app):
    app.assets.add_image("wall", flat((0, 0, 255), 200, 200))
    app.models.add("plank", block(1, 0.3, 0.3))
    app.world.spawn(at := Transform(10, 10), Mesh("plank"))
    app.step()
    app.world.spawn(Transform(12, 12), Sprite("wall", box=(1, 1, 4)))
    counts = []
    for _ in range(60):
        at.heading += 0.1
        app.step()
        counts.append(app.renderer.meshes.rasterized)
    assert counts[32] == counts[-1]


def test_a_turning_mesh_and_its_shadow_reuse_their_room_in_the_atlas(app):
    app.assets.budget = 16 * 2**20
    app.models.add("plank", block(3, 0.4, 0.2, (255, 0, 0)))
    app.world.spawn(at := Transform(10, 10, 0.5), Mesh("plank"), ShadowCaster())
    app.world.spawn(Sun((1, 0, -1)))
    first = app.screenshot()
    for step in range(1, 301):  # some 50 MB of pictures and depth maps
        at.heading = step / 300 * math.tau
        app.step()
    assert (app.screenshot() == first).all()
    assert app.renderer.art.atlas.generation == 0  # nothing else had to make way


def test_a_huge_mesh_is_drawn_in_blocks_with_no_seam(app):
    app.models.add("slab", block(60, 60, 0.5, (255, 0, 0)))
    app.world.spawn(Transform(10, 10), Mesh("slab"))
    app.camera.zoom = 4
    assert (app.render()[..., :3] == (255, 0, 0)).all()


def test_a_baked_sprite_and_the_live_mesh_take_light_decals_and_shadows_alike(app, tmp_path):
    model = ball(1).painted((220, 180, 120))
    bake(model, tmp_path, name="ball", facings=1)
    app.assets.add_folder(tmp_path)
    app.models.add("ball", model)
    app.assets.add_image("paint", flat((0, 90, 255)))
    app.world.spawn(Transform(10.4, 10.4, 1.5), Decal("paint", size=(0.7, 0.7), reach=1))
    app.world.spawn(Transform(10.2, 12.5), ShadowCaster(Box(0.3, 0.3, 5)))
    app.world.spawn(Sun((0.1, -1, -1)))
    app.world.spawn(Transform(12.5, 9.5), Light((120, 60, 0), 5))
    app.ambient = (180, 180, 180)
    empty, pictures = app.screenshot().astype(int), []
    for body in (Sprite("ball"), Mesh("ball")):
        entity = app.world.spawn(Transform(10, 10), body, MaterialClass("prop"))
        pictures.append(app.render().astype(int))
        app.world.despawn(entity)
    baked, live = pictures
    steps = np.maximum(abs(live - np.roll(live, 1, 0)), abs(live - np.roll(live, 1, 1))).max(axis=2)
    edges = np.any([np.roll(steps > 16, (y, x), (0, 1)) for y in range(-2, 2) for x in range(-2, 2)], axis=0)
    compared = (live != empty).any(axis=2) & ~edges
    assert compared.sum() > 4000
    assert (live[compared][:, 2] > live[compared][:, 0] + 60).sum() > 200  # the decal is among them
    assert abs(baked - live)[compared].max() <= 8


def test_an_unknown_or_broken_model_names_the_entity_and_can_be_put_right(app, tmp_path):
    app.models.add("crate", block(1, 1, 1))
    entity = app.world.spawn(Transform(10, 10), Mesh("crat"))
    with pytest.raises(isoecs.NotFoundError, match=f'entity {entity}: Mesh.model: .*"crat".*"crate"'):
        app.step()
    (tmp_path / "empty.obj").write_text("# nothing\n")
    app.models.add("crat", tmp_path / "empty.obj")
    with pytest.raises(isoecs.ContentError, match=r"entity \d+: Mesh.model: .*empty.obj"):
        app.step()
    app.models.add("crat", block(1, 1, 1, (0, 255, 0)))
    assert color_at(app, 10, 10, 1) == [0, 255, 0]


def test_a_baked_sprite_casts_its_silhouette(app, tmp_path):
    bake(block(0.6, 0.6, 2), tmp_path, name="post", facings=1)
    app.assets.add_folder(tmp_path)
    app.world.spawn(Transform(10, 10), Sprite("post"), ShadowCaster())
    app.world.spawn(Sun((1, -1, -1)))
    assert (color_at(app, 11.2, 8.8), color_at(app, 12.5, 10)) == ([GROUND // 2] * 3, [GROUND] * 3)


def test_a_model_that_is_replaced_is_let_go(app):
    app.world.spawn(Transform(100, 10), Mesh("flag"))  # out of view, so that no picture of it is kept
    models = []
    for size in (1, 2, 3):
        app.models.add("flag", block(size, 1, 1))
        models.append(weakref.ref(app.models["flag"]))
        app.render()
    assert [model() is None for model in models] == [True, True, False]

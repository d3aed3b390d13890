"""What is in front of what, and what is left out."""

import itertools

import numpy as np
import pytest
from plain_renderer import assert_matches
from random_scenes import RandomScene
from small_scenes import (
    BLUE,
    GREEN,
    RED,
    add_block,
    add_picture,
    color_at,
    diamond,
    new_app,
    rectangle,
    shot,
    where,
)

from isoecs.components import MaterialClass, Sprite, Transform

ACTOR = (0.5, 0.5, 1.5)


def covered_by(app, entity):
    """The pixels that an entity draws when it is alone."""
    others = [other for other in app.world.entities(Sprite).tolist() if other != entity]
    app.world.write(others, Sprite, visible=False)
    mask = shot(app).any(axis=2)
    app.world.write(others, Sprite, visible=True)
    return mask


def assert_in_front(app, near, far, color):
    overlap = covered_by(app, near) & covered_by(app, far)
    assert overlap.sum() > 20
    assert where(shot(app), color)[overlap].all()


@pytest.mark.parametrize("way", [1, -1], ids=["along x", "along y"])
@pytest.mark.parametrize("along", [0.5, 1.5, 4.5, 5.5])
def test_actors_pass_either_side_of_a_long_wall(way, along):
    app = new_app((400, 300), at=(3, 3))
    front = add_block(app, (along, 3.5)[::way], ACTOR, GREEN)
    wall = add_block(app, (3, 2.5)[::way], (*(6, 1)[::way], 2), RED)
    back = add_block(app, (6 - along, 1.5)[::way], ACTOR, BLUE)
    assert_in_front(app, front, wall, GREEN)
    app.world.despawn(front)
    assert_in_front(app, wall, back, RED)


@pytest.mark.parametrize("thickness", [0, 0.5])
@pytest.mark.parametrize("corner", list(itertools.product([0.25, 3.75], repeat=2)))
def test_an_actor_is_above_a_platform_at_every_corner(corner, thickness):
    app = new_app((320, 280), at=(1.5, 1.5))
    actor = add_block(app, (*corner, thickness), ACTOR, GREEN)
    assert_in_front(app, actor, add_block(app, (2, 2), (4, 4, thickness), RED), GREEN)


@pytest.mark.parametrize("x", [-2, 0, 2.5])
def test_an_actor_is_under_a_bridge(x):
    app = new_app((320, 280))
    bridge = add_block(app, (0, 0, 1.5), (6, 2, 0.2), RED)
    assert_in_front(app, bridge, add_block(app, (x, 0.3), ACTOR, GREEN), RED)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_three_beams_that_overlap_in_a_cycle_are_each_right(order):
    app = new_app((320, 280), at=(1.5, 1.5, 1))
    beams = [
        ((2.5, 1.5, 0), (1, 1, 3), RED),
        ((1.5, 2.5, 0), (3, 1, 1), GREEN),
        ((1.5, 2, 1), (1, 4, 1), BLUE),
    ]
    spawned = {beams[n][2]: add_block(app, *beams[n]) for n in order}
    masks = {color: covered_by(app, entity) for color, entity in spawned.items()}
    frame = shot(app)
    for near, far, third in [(GREEN, RED, BLUE), (RED, BLUE, GREEN), (BLUE, GREEN, RED)]:
        overlap = masks[near] & masks[far] & ~masks[third]
        assert overlap.sum() > 20
        assert where(frame, near)[overlap].all()


def test_boxes_that_intersect_are_ordered_whole_by_key_and_then_by_entity():
    app = new_app()
    older, newer = add_block(app, (0.25, 0), (1, 1, 2), RED), add_block(app, (0, 0.25), (1, 1, 1), GREEN)
    assert_in_front(app, newer, older, GREEN)
    app.world.get(older, Transform).x += 0.01
    assert_in_front(app, older, newer, RED)


def test_a_passing_sprite_changes_no_pixel_that_it_does_not_touch():
    app = new_app(floor=BLUE)
    add_block(app, (0, 0), (3, 0.6, 1), RED)
    add_block(app, (0.4, 0.2), (0.6, 3, 1.2), GREEN)
    still = shot(app)
    walker = add_picture(app, (0, 0), rectangle((9, 9, 9), 12, 40), anchor=(6, 38), box=(0.3, 0.3, 1.2))
    for along in np.linspace(-2.5, 2.5, 60):
        app.world.teleport(walker, along, 0.3 - along / 2)
        frame = shot(app)
        assert np.array_equal(frame[~where(frame, 9)], still[~where(frame, 9)])


def test_the_order_of_creation_changes_nothing():
    app = RandomScene(5).ground().blocks(20).figures(10).app
    before = shot(app)
    for entity in app.world.entities(Sprite).tolist()[::-1]:
        components = app.world.components(entity)
        app.world.despawn(entity)
        app.world.spawn(*components)
    assert np.array_equal(shot(app), before)


@pytest.mark.parametrize("zoom", [1, 0.7, 2.3])
def test_a_cropped_view_is_a_crop_of_the_whole(zoom):
    app = RandomScene(6, zoom=zoom).everything().app
    whole, (across, down) = shot(app), app.camera.origin
    for size in [(1, 1), (7, 63), (65, 9), (129, 64)]:
        app.resize(size)
        left, top = across - app.camera.origin[0], down - app.camera.origin[1]
        assert np.array_equal(shot(app), whole[top : top + size[1], left : left + size[0]])


def test_the_ground_never_hides_what_stands_on_it():
    app = new_app(floor=BLUE)
    app.add_tiles([[0] * 4] * 4, ["floor"], heights=np.ones((4, 4)), origin=(1, 1))
    add_picture(app, (-2, 0), rectangle(RED, 30, 40))
    add_picture(app, (1.2, 1.2, 1), rectangle(GREEN, 30, 40), anchor=(15, 2))
    app.camera.look_at(0, 0)
    frame = shot(app)
    assert where(frame, GREEN).sum() == 30 * 40
    assert where(frame, RED)[:, :80].sum() == 30 * 40


def test_an_overlay_class_is_over_all_that_stands():
    app = new_app()
    app.materials.add("marker", stage="overlay")
    app.world.spawn(Transform(-1, -1), Sprite("white"), MaterialClass("marker"))
    add_block(app, (0, 0), (1, 1, 3), RED)
    assert color_at(app, -1, -1) == (255, 255, 255)


@pytest.mark.parametrize("zoom", [0.5, 1, 2])
@pytest.mark.parametrize("as_tile", [False, True])
def test_a_tree_rooted_below_the_view_shows_its_top(zoom, as_tile):
    app = new_app((128, 128))
    app.camera.zoom, app.camera.sampling = zoom, "nearest"
    app.assets.add_image("tree", rectangle(GREEN, 32, 256), (16, 256))
    if as_tile:
        app.add_tiles([[0]], ["tree"], material="prop")
    else:
        app.world.spawn(Transform(0.5, 0.5), Sprite("tree"))
    app.camera.look_at(0.5, 0.5)
    app.camera.pan(0, -64 - 200 * zoom)
    assert where(shot(app), GREEN).any(axis=1).sum() == 56 * zoom


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_art_is_culled_by_what_it_draws_and_not_by_its_place(way):
    app = new_app((64, 64))
    anchor = (4 + 5000 * way[0], 4 + 5000 * way[1])
    add_picture(
        app, app.camera.to_world(32 + 5000 * way[0], 32 + 5000 * way[1]), rectangle(RED), anchor=anchor
    )
    assert where(shot(app), RED).sum() == 64


def test_a_sprite_leaves_no_trail_over_a_hole_in_the_map():
    app = new_app(background=BLUE, at=(1.5, 1.5))
    app.assets.add_image("floor", diamond(GREEN))
    app.add_tiles([[0, 0, 0], [0, -1, 0], [0, 0, 0]], ["floor"])
    empty = shot(app)
    sprite = add_picture(app, (0, 1.5), rectangle(RED))
    for x in np.arange(0, 3, 0.11):
        app.world.get(sprite, Transform).x = x
        assert (app.step()[..., :3] != empty).any(axis=2).sum() == 64
    app.world.despawn(sprite)
    assert np.array_equal(shot(app), empty)


def test_scores_of_tangled_translucent_beams_lose_no_fragment():
    app = new_app((96, 64))
    for n in range(80):
        add_block(
            app,
            (0, 0, n * 0.002),
            (2, 0.5, 0.002) if n % 2 else (0.5, 2, 0.002),
            (RED, BLUE)[n % 2],
            alpha=0.02,
        )
    assert_matches(app)

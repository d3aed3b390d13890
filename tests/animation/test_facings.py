import math

import numpy as np
import pytest
from animation_rig import add_sheet, shown, small_app

from isoecs import Grid
from isoecs.components import Animation, Sprite, Transform
from isoecs.meshes import bake, shapes

GRIDS = [
    Grid((64, 32)),
    Grid((32, 32), "orthogonal"),
    Grid((64, 32), "staggered"),
    Grid((56, 48), "hexagonal", hex_side=24),
]
EIGHT = ["e", "se", "s", "sw", "w", "nw", "n", "ne"]
SIXTEEN = ["e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw", "n", "nne", "ne", "ene"]


def heading_to(app, clockwise):
    """The heading that lies so far round the ground from the one that leads to the right of the screen."""
    x, y = app.grid.projection.to_world(1.0, 0.0)
    return math.atan2(y, x) + clockwise


def turn_round(app, count, clip="walk", off=0.0):
    """The frame and the flip on show at `count` even headings, clockwise from the right."""
    entity, seen = app.world.spawn(at := Transform(0, 0), Animation("hero", clip)), []
    for n in range(count):
        at.heading = heading_to(app, math.tau * (n + off) / count) + math.tau * (n % 3 - 1)
        app.tick()
        seen.append((shown(app, entity), app.world.get(entity, Sprite).flip))
    return seen


def one_frame_each(names):
    return {name: (n, n) for n, name in enumerate(names)}


@pytest.mark.parametrize("grid", GRIDS, ids=lambda grid: grid.orientation)
@pytest.mark.parametrize("points", [EIGHT[::2], EIGHT, SIXTEEN], ids=len)
def test_the_nearest_facing_shows_on_every_grid(tmp_path, grid, points):
    app = small_app(tile=grid)
    add_sheet(app, tmp_path, one_frame_each(f"walk_{point}" for point in points))
    for off in (-0.44, 0, 0.44):
        assert turn_round(app, len(points), off=off) == [(n, False) for n in range(len(points))]


@pytest.mark.parametrize(
    "names",
    [
        ["walk-right", "walk-down", "walk-left", "walk-up"],
        ["walk/E", "walk/S", "walk/W", "walk/N"],
        ["walkRight", "walkFront", "walkLeft", "walkBack"],
        [
            f"walk {side}"
            for side in [
                "east",
                "south east",
                "south",
                "south-west",
                "west",
                "northwest",
                "north",
                "NorthEast",
            ]
        ],
        [
            f"walk_{side}"
            for side in ["right", "down_right", "down", "left_down", "left", "upleft", "up", "up_right"]
        ],
        [f"walk_{(n - 1) % 8}" for n in range(8)],
        [f"walk{(n - 2) % 16 + 1:02}" for n in range(16)],
    ],
)
def test_usual_tag_names_need_no_rules(tmp_path, names):
    app = small_app()
    add_sheet(app, tmp_path, one_frame_each(names))
    assert app.animations.clips("hero") == ["walk"]
    assert [frame for frame, _ in turn_round(app, len(names))] == list(range(len(names)))


def test_names_that_only_look_like_facings_stay_clips(tmp_path):
    app, names = small_app(), ["attack_1", "attack_2", "standup", "open", "idle"]
    add_sheet(app, tmp_path, one_frame_each(names))
    assert app.animations.clips("hero") == names


def test_missing_facings_are_mirrored_unless_that_is_forbidden(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, one_frame_each(f"walk_{point}" for point in ["e", "se", "s", "n", "ne"]))
    frames, flips = zip(*turn_round(app, 8), strict=True)
    assert (frames, flips) == ((0, 1, 2, 1, 0, 4, 3, 4), (0, 0, 0, 1, 1, 1, 0, 0))
    app.animations.add("hero", mirror=False)
    assert turn_round(app, 8) == [(frame, False) for frame in (0, 1, 2, 2, 2, 3, 3, 4)]


def test_a_set_maps_tags_and_numbers_to_facings(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, one_frame_each(["run front", "run back", *(f"walk_{n}" for n in range(4))]))
    app.animations.add(
        "hero", numbering=["s", "w", "e", "n"], clips={"run": {"tags": {"sw": "run front", "nw": "run back"}}}
    )
    assert turn_round(app, 4, "run", off=0.5) == [(0, True), (0, False), (1, False), (1, True)]
    assert [frame for frame, _ in turn_round(app, 4)] == [4, 2, 3, 5]


def test_a_heading_between_two_facings_does_not_flicker(tmp_path):
    app = small_app()
    add_sheet(app, tmp_path, one_frame_each(f"walk_{point}" for point in "eswn"))
    for off in (0.499, 0.5, 0.501):
        assert [frame for frame, _ in turn_round(app, 4, off=off)] == [0, 2, 2, 0]


def test_turning_keeps_the_stride_and_a_plain_clip_leaves_flip_alone(tmp_path):
    app = small_app(tick_rate=10)
    add_sheet(app, tmp_path, {"walk_se": (0, 3), "walk_ne": (4, 7), "sit": (8, 8)})
    entity = app.world.spawn(at := Transform(0, 0), animation := Animation("hero"), sprite := Sprite("hero"))
    app.tick()
    at.heading = math.pi
    app.tick()
    assert (shown(app, entity), sprite.flip) == (6, True)
    animation.clip = "sit"
    app.tick()
    assert (shown(app, entity), sprite.flip) == (8, True)


@pytest.mark.parametrize("grid", GRIDS, ids=lambda grid: grid.orientation)
def test_a_baked_figure_points_the_way_that_it_would_move(tmp_path, grid):
    bake(shapes.sphere(0.1, (255, 0, 0)).moved(0.8, 0, 0), tmp_path, "nose", facings=8, supersample=1)
    app = small_app(tile=grid, content=tmp_path)
    app.camera.look_at(0, 0)
    app.world.spawn(at := Transform(0, 0), Animation("nose"))
    for n in range(8):
        at.heading = n * math.tau / 8
        rows, columns = np.nonzero(app.render()[..., 0])
        drawn = np.array([columns.mean(), rows.mean()]) - 63.5
        step = np.array(grid.projection.to_plane(math.cos(at.heading), math.sin(at.heading)))
        assert (np.sign(np.round(drawn / 6)) == np.sign(np.round(step))).all()

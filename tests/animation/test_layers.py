import math

import numpy as np
import pytest
from animation_rig import SIDE, add_sheet, small_app

from isoecs import ContentError, NotFoundError
from isoecs.components import Animation, ShadowCaster, Sprite, Sun, Transform
from isoecs.meshes import bake, shapes

RED, BLUE = (200, 0, 0, 255), (0, 0, 200, 255)
TAGS = {"walk_se": (0, 0), "walk_ne": (1, 1)}


def paint(columns, color):
    frame = np.zeros((SIDE, SIDE, 4), np.uint8)
    frame[:, columns] = color
    return frame


def dressed(tmp_path, shield=BLUE):
    """A body on the left five columns, and a shield on the right five."""
    app = small_app()
    app.camera.look_at(0, 0)
    add_sheet(app, tmp_path, TAGS, pixels=np.hstack([paint(np.s_[:5], RED)] * 2))
    add_sheet(app, tmp_path, TAGS, name="shield", pixels=np.hstack([paint(np.s_[3:], shield)] * 2))
    return app


def row(app):
    return "".join({RED: "r", BLUE: "b"}.get(tuple(pixel), ".") for pixel in app.step()[60, 60:68].tolist())


def test_a_layer_is_before_or_behind_by_facing_and_mirrors_with_the_body(tmp_path):
    app = dressed(tmp_path)
    app.animations.add("shield", behind=["nw", "ne", "sw"])
    app.world.spawn(at := Transform(0, 0), animation := Animation("hero", layers=["shield"]))
    for quarter, expected in enumerate(["rrrbbbbb", "bbbrrrrr", "bbbrrrrr", "rrrrrbbb"]):
        at.heading = quarter * math.pi / 2
        assert row(app) == expected
    animation.layers = ()
    assert row(app) == "rrrrr..."


def test_a_figure_is_drawn_faded_shadowed_and_picked_as_if_painted_whole(tmp_path):
    frames = []
    for look in (Animation("hero", layers="shield"), Animation("whole")):
        app = dressed(tmp_path, shield=(0, 0, 200, 153))
        whole = (
            paint(np.s_[:3], RED) + paint(np.s_[3:5], (80, 0, 120, 255)) + paint(np.s_[5:], (0, 0, 200, 153))
        )
        add_sheet(app, tmp_path, TAGS, name="whole", pixels=np.hstack([whole] * 2))
        app.assets.add_image("floor", np.full((32, 64, 4), 255, np.uint8))
        app.add_tiles(np.zeros((4, 4), int), ["floor"], origin=(-2, -2))
        app.world.spawn(Sun((1, 0.3, -0.4)))
        sprite = Sprite("hero", alpha=0.9, tint=(255, 255, 128))
        entity = app.world.spawn(Transform(0, 0), look, sprite, ShadowCaster())
        frames.append(app.step().copy())
        assert app.pick(61, 60).entity == app.pick(66, 60).entity == entity
    assert (frames[0] == frames[1]).all()


def test_baked_layers_hide_one_another_as_the_joined_model_does(tmp_path):
    body = shapes.cylinder(0.25, 1, (200, 40, 40))
    sword = shapes.tube([(0.7, 0.3, 1.3), (-0.6, 0.1, 0.3)], 0.08, (40, 40, 220))
    for name, model in {"body": body, "sword": sword, "both": body + sword}.items():
        bake(model, tmp_path, name, facings=4, rise=32)
    app = small_app(content=tmp_path)
    app.camera.look_at(0, 0)
    app.world.spawn(Sun((1, 0.3, -1)))
    app.world.spawn(at := Transform(0, 0), animation := Animation("body"))
    for quarter in range(4):
        at.heading, animation.sheet, animation.layers = quarter * math.pi / 2, "body", ["sword"]
        layered = app.render().astype(int)
        animation.sheet, animation.layers = "both", ()
        whole = app.render()
        assert (np.abs(layered - whole).max(axis=2) > 40).sum() < 0.04 * whole[..., :3].any(axis=2).sum()


def test_a_figure_is_made_again_after_an_edit_or_an_unload(tmp_path):
    app = dressed(tmp_path)
    app.assets.budget = 0
    app.world.spawn(Transform(0, 0), Animation("hero", layers=["shield"]))
    assert row(app) == "rrrbbbbb"
    add_sheet(app, tmp_path, TAGS, name="shield", pixels=np.hstack([paint(np.s_[7:], BLUE)] * 2))
    assert row(app) == row(app) == "rrrrr..b"


@pytest.mark.parametrize(
    ("tags", "error", "message"),
    [
        (
            {"walk_se": (0, 0), "walk_nee": (1, 1)},
            NotFoundError,
            'unknown tag "walk_ne" .did you mean "walk_nee"',
        ),
        ({"walk_se": (0, 1), "walk_ne": (1, 1)}, ContentError, '"walk_se" has 2 frames, but the body has 1'),
    ],
)
def test_a_layer_that_does_not_fit_is_named(tmp_path, tags, error, message):
    app = dressed(tmp_path)
    add_sheet(app, tmp_path, tags, name="hat")
    app.world.spawn(Animation("hero", layers=["hat"]))
    with pytest.raises(error, match=rf"entity 1: .*hat\.json: {message}"):
        app.tick()

"""Bad input gets an error that names its cause, and the app draws as before once it is put right."""

import numpy as np
import pytest
from small_scenes import GREY, RED, add_block, new_app, rectangle, shot

import isoecs
from isoecs import IsoecsError
from isoecs.components import (
    Box,
    Cylinder,
    Decal,
    Fog,
    Light,
    MaterialClass,
    Prism,
    ShadowCaster,
    Sprite,
    Sun,
    Transform,
)

NAN, INF = float("nan"), float("inf")


@pytest.fixture
def app():
    app = new_app((96, 64), floor=GREY)
    add_block(app, (0, 0), (1, 1, 1), RED, ShadowCaster())
    app.world.spawn(Sun((1, 0, -1)))
    before = shot(app)
    yield app
    assert np.array_equal(shot(app), before)


REFUSED = [
    ("size", lambda app: isoecs.App((0, 10))),
    ("size", lambda app: app.resize((10**6, 10))),
    ("size", lambda app: app.resize((10.5, 10))),
    ("tile", lambda app: isoecs.App(tile=(64, -1))),
    ("rise", lambda app: isoecs.App(rise=NAN)),
    ("rise", lambda app: isoecs.App(rise="32")),
    ("tick_rate", lambda app: isoecs.App(tick_rate=0)),
    ("threads", lambda app: isoecs.App(threads=0)),
    ("expand", lambda app: isoecs.App(scaling="expnad")),
    ("ticks", lambda app: app.tick(-1)),
    ("seconds", lambda app: app.advance(NAN)),
    ("Transform.x", lambda app: Transform(NAN, 0)),
    ("Transform.z", lambda app: app.world.write([1], Transform, z=[1e30])),
    ("Transform.heading", lambda app: app.world.write([1], Transform, heading=INF)),
    ("Sprite.box", lambda app: Sprite("white", box=(1, -1, 1))),
    ("Sprite.scale", lambda app: Sprite("white", scale=0)),
    ("Sprite.alpha", lambda app: Sprite("white", alpha=255)),
    ("Decal.direction", lambda app: Decal("white", direction=(0, 0, 0))),
    ("Decal.size", lambda app: Decal("white", size=(1, 0))),
    ("Sun.direction", lambda app: Sun((0, 0, 0))),
    ("Light.radius", lambda app: Light(RED, -1)),
    ("Light.direction", lambda app: Light(RED, 1, direction=(0, 0, 0))),
    ("Box.height", lambda app: Box(1, 1, 0)),
    ("Cylinder.radius", lambda app: Cylinder(-1, 1)),
    ("Prism.points", lambda app: Prism([(0, 0), (1, 1), (2, 2)], 1)),
    ("pixels must be", lambda app: app.assets.add_image("white", np.zeros((4, 4, 3), np.uint8))),
    ("depth", lambda app: app.assets.add_image("white", rectangle(RED), depth=np.full((8, 8), NAN))),
    ("2-D", lambda app: app.add_tiles([0, 0], ["floor"])),
    ("cells", lambda app: app.add_tiles([[0, 0], [0]], ["floor"])),
    ("cells", lambda app: app.add_tiles([[1]], ["floor"])),
    ("did you mean .floor", lambda app: app.add_tiles([[0]], ["flor"])),
    ("did you mean .wall", lambda app: app.add_tiles([[0]], ["floor"], material="wal")),
    ("heights", lambda app: app.add_tiles([[0]], ["floor"], heights=[[NAN]])),
    ("heights", lambda app: app.add_tiles([[0]], ["floor"], heights=[["high"]])),
    ("outside", lambda app: app.layers[0].set(99, 0, 0)),
    ("whole", lambda app: app.layers[0].set(0.5, 0, 0)),
    ("ambient", lambda app: setattr(app, "ambient", (1, 2))),
    ("background", lambda app: setattr(app, "background", "red")),
    ("zoom", lambda app: setattr(app.camera, "zoom", 0)),
    ("sampling", lambda app: setattr(app.camera, "sampling", "linear")),
    ("bounds", lambda app: setattr(app.camera, "bounds", (5, 5, 0, 0))),
    ("look at", lambda app: app.camera.look_at(INF, 0)),
    ("pan|center", lambda app: app.camera.pan(NAN, 0)),
    ("follows", lambda app: app.camera.follow("hero")),
    ("viewport", lambda app: app.add_camera((0, 0, -5, 5))),
    ("pick", lambda app: app.pick(NAN, 0)),
    ("did you mean .actor", lambda app: app.pick(0, 0, materials=["acter"])),
    ("did you mean .shadows", lambda app: app.materials.add("ice", shadow=False)),
    ("cannot save", lambda app: app.screenshot("no/such/folder/shot.png")),
]


@pytest.mark.parametrize(("words", "attempt"), REFUSED, ids=[words for words, _ in REFUSED])
def test_it_is_refused_at_once(app, words, attempt):
    with pytest.raises(IsoecsError, match=words):
        attempt(app)


@pytest.mark.parametrize(
    ("words", "make"),
    [
        ('Sprite.image: unknown image "whte" .did you mean "white"', lambda: [Sprite("whte")]),
        ("Decal.image", lambda: [Decal("whte")]),
        ("Decal.receivers", lambda: [Decal("white", receivers=["grond"])]),
        ('did you mean "prop"', lambda: [Sprite("white"), MaterialClass("porp")]),
        ("Fog.depth", lambda: [Fog(RED, depth=(5, 1))]),
        ("Fog.height", lambda: [Fog(RED, height=(0, 1))]),
    ],
)
def test_a_bad_entity_is_named_by_every_frame_until_it_goes(app, words, make):
    entity = app.world.spawn(Transform(0, 0), *make())
    for _ in range(2):
        with pytest.raises(IsoecsError, match=f"entity {entity}: .*{words}"):
            app.step()
    app.world.despawn(entity)


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        ("effects", "brightness", NAN),
        ("effects", "fade", 2),
        ("effects", "motion_blur", -1),
        ("switches", "view", "normal"),
        ("layer", "alpha", NAN),
        ("layer", "z", INF),
        ("layer", "tint", (1, 2)),
        ("layer", "tint", None),
        ("layer", "offset", (NAN, 0)),
        ("layer", "origin", (NAN, 0)),
        ("layer", "cells", np.full((32, 32), 7)),
        ("layer", "heights", np.zeros((2, 2))),
        ("layer", "tiles", ()),
    ],
)
def test_a_bad_setting_is_named_when_it_is_assigned_or_drawn(app, owner, name, value):
    owner = app.layers[0] if owner == "layer" else getattr(app, owner)
    before = getattr(owner, name)
    for _ in range(2):
        with pytest.raises(IsoecsError, match=name):  # noqa: PT012
            setattr(owner, name, value)
            app.step()
    setattr(owner, name, before)


def test_a_pass_that_returns_the_wrong_colours_is_refused(app):
    name = app.add_fragment_pass(lambda fragments: fragments.color[1:])
    with pytest.raises(IsoecsError, match="colours must be"):
        app.step()
    app.schedule.remove(name)


@pytest.mark.parametrize(
    "make",
    [
        lambda: [Transform(1e6, -1e6, 1e6), Sprite("white", (1024, 1024, 1024)), ShadowCaster()],
        lambda: [Transform(0, 0, -1e6), Sprite("white", (0, 0, 0)), ShadowCaster()],
        lambda: [Transform(0, 0, heading=1e300), ShadowCaster(Prism([(0, 0), (1e-5, 0), (0, 1e3)], 1e-9))],
        lambda: [Transform(0, 0), ShadowCaster(Cylinder(1024, 1024))],
        lambda: [Transform(0, 0), Sprite("white", scale=256), ShadowCaster()],
        lambda: [Transform(0, 0), Decal("white", (1e-30, 256), reach=256)],
        lambda: [Transform(0, 0), Light(RED, 1e-30, 0, shadows=True)],
        lambda: [Transform(0.5, 0.5), Light(RED, 256, 1, True, 16, (0, 0, 1e-6), 1e-9, softness=4)],
        lambda: [Sun((1e6, 0, -1e-300), 1, softness=4)],
        lambda: [Fog(RED, depth=(-1e6, 1e6), height=(1e-9, 0))],
    ],
)
@pytest.mark.filterwarnings("error")
def test_values_at_their_limits_are_drawn(app, make):
    entity = app.world.spawn(*make())
    assert (app.step()[..., 3] == 255).all()
    app.world.despawn(entity)

"""Small particles take a path of their own. It must show what a sprite on the same spot would."""

import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import pixel_of

from isoecs.components import MaterialClass, Sprite, Transform
from isoecs.render.veil import Veil

SIDE = 3


def dressed(seed, dress):
    scene = RandomScene(seed).ground().walls().blocks(5, casting=0.8).figures(4, casting=0.5, maps=0.6)
    dress(scene)
    scene.app.assets.add_image("speck", np.full((SIDE, SIDE, 4), 255, np.uint8), anchor=(1, 1))
    return scene


def veiled(scene):
    scene.app.renderer.veil = Veil(scene.random.random((5, 5), np.float32), (-4, -4), step=2)


@pytest.mark.parametrize("material", ["translucent", "effect", "prop", "marker"])
@pytest.mark.parametrize(
    "dress",
    [RandomScene.sun, RandomScene.fog, veiled, lambda scene: scene.lights(3, shadows=0.7)],
    ids=["sun", "fog", "veil", "lights"],
)
def test_a_mote_is_sorted_and_shaded_as_a_sprite_is(dress, material):
    scene, other = dressed(5, dress), dressed(5, dress)
    app, bare = scene.app, scene.app.render().copy()
    spots = [(*scene.place(1.2), scene.random.uniform(0.05, 1.5)) for _ in range(120)]
    app.particles.add("speck", image="speck", speed=0, alpha=0.8, color=(200, 150, 90), material=material)
    for spot in spots:
        app.particles.burst("speck", *spot)
        sprite = Sprite("speck", (1e-5, 1e-5, 0), 0.8, tint=(200, 150, 90))
        other.app.world.spawn(Transform(*spot), sprite, MaterialClass(material))
    x, y = np.array([pixel_of(app, *spot) for spot in spots]).T
    motes, sprites = (each.render()[y, x, :3].astype(int) for each in (app, other.app))
    assert len(set(app.renderer.views[0].motes.bins.entries)) == len(spots)
    assert (np.abs(sprites - bare[y, x, :3]).max(axis=1) > 8).mean() > 0.3
    # A sprite is shaded at each pixel's centre, which may be across a shadow's edge from its foot.
    assert (np.abs(motes - sprites).max(axis=1) <= 4).mean() > 0.9


def test_any_number_may_share_a_tile():
    app = RandomScene(0, background=(0, 0, 0)).app
    app.assets.add_image("speck", np.full((SIDE, SIDE, 4), 255, np.uint8), anchor=(1, 1))
    for name, color, place, count in (("blue", (0, 0, 255), 0.1, 1), ("red", (255, 0, 0), 0, 20_000)):
        app.particles.add(name, image="speck", speed=0, alpha=1, color=color)
        app.particles.burst(
            name,
            place,
            place,
            place * 2 * app.grid.projection.down_per_x / app.grid.projection.rise,
            count=count,
        )
    x, y = pixel_of(app, 0, 0, 0)
    assert app.render()[y, x, :3].tolist() == [0, 0, 255]

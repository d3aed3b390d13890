"""Whatever happens to a scene, the pixels that are kept must be those that a fresh view would paint."""

import os

import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import GREY, RED, add_block, disc, new_app

from isoecs.components import Decal, Emitter, Light, Reveal, Sprite, Sun, Transform
from isoecs.render.veil import Veil
from isoecs.systems import CameraSystem


def repainted_afresh(app):
    """With new views, which have no canvas and no decal patches. The old ones are then put back."""
    camera, decal = app.schedule.get("camera"), app.schedule.get("decal")
    app.schedule.replace("camera", CameraSystem(app.renderer))
    app.schedule.replace("decal", type(decal)(app.renderer))
    fresh = app.render().copy()
    app.schedule.replace("camera", camera)
    app.schedule.replace("decal", decal)
    return fresh


class Changes:
    """Each public method changes one thing in a scene."""

    def __init__(self, scene):
        self.scene, self.app, self.random = scene, scene.app, scene.random

    def _any(self, *kinds):
        entities = sorted(entity for entity, _ in self.app.world.query(*kinds))
        return self.scene.one_of(entities) if entities else None

    def _component(self, kind, *others):
        entity = self._any(kind, *others)
        return entity and self.app.world.get(entity, kind)

    def move(self):
        if at := self._component(Transform):
            step = self.scene.one_of([0.002, 0.05, 1])
            at.x, at.y = at.x + self.random.normal() * step, at.y + self.random.normal() * step

    def lift_and_turn(self):
        if at := self._component(Transform):
            at.z, at.heading = self.random.uniform(0, 1), self.random.uniform(0, 6)

    def restyle(self):
        if sprite := self._component(Sprite):
            name, values = self.scene.one_of(
                [("alpha", [0, 0.4, 1]), ("tint", [(255, 255, 255), (200, 90, 140)]), ("flip", [True, False])]
            )
            setattr(sprite, name, self.scene.one_of(values))

    def spawn(self):
        self.scene.one_of([self.scene.blocks, self.scene.figures])(1, casting=0.5)

    def stain(self):
        self.scene.decals(1)

    def fade_a_decal(self):
        if decal := self._component(Decal):
            decal.alpha = self.random.random()

    def despawn(self):
        if entity := self._any(self.scene.one_of([Sprite, Decal]), Transform):
            self.app.world.despawn(entity)

    def dim_a_light(self):
        if light := self._component(Light):
            light.intensity, light.radius = self.random.random(), self.random.uniform(0.5, 3)

    def turn_the_sun(self):
        if (sun := self._component(Sun)) and self.scene.chance(0.3):
            sun.direction = *self.scene.direction()[:2], -1

    def edit_the_map(self):
        layer = self.scene.one_of(self.app.layers)
        j, i = self.random.integers(layer.cells.shape)
        layer.set(i + layer.origin[0], j + layer.origin[1], self.scene.one_of([-1, 0]))

    def reload_an_image(self):
        if kind := self._component(self.scene.one_of([Sprite, Decal])):
            self.app.assets.add_image(kind.image, disc(self.scene.color(), 30, 40, 3))

    def scroll(self):
        self.app.camera.pan(*self.random.integers(-1, 2, 2) * self.scene.one_of([1, 5, 40]))

    def zoom(self):
        if self.scene.chance(0.3):
            self.app.camera.zoom = self.scene.one_of([0.5, 1, 1.5])

    def tick(self):
        self.app.tick(self.scene.one_of([1, 7]))

    def wait(self):
        pass


def plain(scene):
    scene.ground().walls().blocks(8).figures(8, maps=0.3).decals(8)


def lit(scene):
    scene.everything()


def crowded(scene):
    app = scene.ground(raised=0.1).walls().figures(6, casting=0.5, maps=0.5).decals(4).sun().lights(2, 1).app
    app.world.spawn(Transform(*scene.place()), Sprite("image 1", (0.5, 0.5, 1)), Reveal(radius=1))
    for material in ("effect", "translucent"):
        app.particles.add(material, rate=30, lifetime=1, radius=1, speed=(0, 2), material=material)
        app.world.spawn(Transform(*scene.place(), 0.5), Emitter(material))
    app.renderer.veil = Veil(np.minimum(scene.random.uniform(0.3, 3, (9, 9)), 1).astype(np.float32), (-4, -4))


@pytest.mark.parametrize("seed", range(int(os.environ.get("ISOECS_SEEDS", 3))))
@pytest.mark.parametrize("fill", [plain, lit, crowded])
def test_random_changes_give_the_same_pixels_kept_as_repainted(fill, seed):
    fill(scene := RandomScene(seed))
    app, changes, partly = scene.app, Changes(scene), 0
    names = [name for name in vars(Changes) if not name.startswith("_")] + ["move"] * 5
    app.resize((400, 300))
    for _ in range(80):
        getattr(changes, name := scene.one_of(names))()
        app.threads = scene.one_of([1, 3])
        kept = app.render().copy()
        partly += 0 < app.renderer.views[0].repainted < 30
        assert np.array_equal(kept, repainted_afresh(app)), f"after {name}"
    assert partly > 10, "too little was kept for this to be a test"


def test_a_move_repaints_only_the_tiles_that_it_touches():
    app = new_app((640, 640), floor=GREY)
    block = add_block(app, (0, 0), (0.3, 0.3, 0.3), RED)
    app.render()
    app.render()
    assert app.renderer.views[0].repainted == 0
    app.world.get(block, Transform).x += 0.1
    app.render()
    assert 1 <= app.renderer.views[0].repainted <= 4

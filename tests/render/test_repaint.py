"""Whatever happens to a scene, the pixels that are kept must be those that a fresh view would paint."""

import os

import numpy as np
import pytest
from random_scenes import RandomScene
from small_scenes import GREY, RED, add_block, add_picture, disc, new_app, pixel_of

from isoecs import Look, NotFoundError, PictureLayer, Tile
from isoecs.components import (
    Decal,
    Emitter,
    Fog,
    Light,
    MaterialClass,
    Reveal,
    ShadowCaster,
    Sprite,
    Sun,
    Transform,
)
from isoecs.render.veil import Veil
from isoecs.systems import CameraSystem, DecalSystem


def repainted_afresh(app):
    """With new views, which have no canvas and no decal patches."""
    app.schedule.replace("camera", CameraSystem(app.renderer))
    app.schedule.replace("decal", DecalSystem(app.renderer))
    return app.render()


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

    def change_the_air(self):
        setattr(self.app, self.scene.one_of(["ambient", "background"]), self.scene.color())

    def change_the_fog(self):
        if fog := self._component(Fog):
            fog.density = self.random.random()
        elif self.scene.chance(0.3):
            self.scene.fog()

    def flip_a_switch(self):
        setattr(
            self.app.switches,
            self.scene.one_of(["shadows", "decals", "light", "fog"]),
            self.scene.chance(0.6),
        )

    def change_a_class(self):
        self.app.materials.add("prop", decals=self.scene.chance(0.5), shading=self.random.random())

    def reclass(self):
        self._component(MaterialClass).name = self.scene.one_of(["wall", "effect", "actor"])

    def cast_a_shadow(self):
        self.app.world.add(self._any(Sprite), ShadowCaster())

    def fade_a_layer(self):
        self.scene.one_of(self.app.layers).alpha = self.random.uniform(0.5, 1)

    def conceal(self):
        self.app.renderer.conceal([self.app.world.row(self._any(Sprite))])

    def flicker(self):
        if light := self._component(Light):
            light.flicker = 0.5

    def burst(self):
        self.app.particles.add("spark", lifetime=0.2, color=self.scene.color())
        self.app.particles.burst("spark", *self.scene.place(), 1, count=20)

    def change_the_veil(self):
        if veil := self.app.renderer.veil:
            veil.brightness[tuple(self.random.integers(3, 6, 2))] = self.random.random()
            veil.touch()

    def draw_over(self):
        self.app.draw.circle((*self.scene.place(), 0), 0.5, RED, fill=True)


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
    changes = [Changes(RandomScene(seed)) for _ in range(2)]
    for each in changes:
        fill(each.scene)
        each.app.resize((400, 300))
    (app, fresh), random, partly, rests = (each.app for each in changes), np.random.default_rng(seed), 0, 0
    names = [name for name in vars(Changes) if not name.startswith("_")] + ["move"] * 5
    for name in random.permutation(names * 3):
        for each in changes:
            getattr(each, name)()
        app.threads = int(random.choice([1, 3]))
        assert np.array_equal(app.render(), repainted_afresh(fresh)), f"after {name}"
        partly += 0 < app.renderer.views[0].repainted < 30
        for _ in range(random.choice([0, 2, 2])):
            app.render()
        rests += not app.renderer.views[0].seconds
    assert min(partly, rests) > 10, "too little was kept for this to be a test"


@pytest.mark.parametrize("seed", range(3))
def test_still_motes_are_repainted_whole_when_things_move_among_them(seed):
    changes = Changes(RandomScene(seed).ground().blocks(8, casting=1).sun().lights(2, 1))
    app = changes.app
    app.particles.add("dust", lifetime=9, radius=2, size=0.25, color=RED, material="translucent")
    app.particles.burst("dust", 0, 0, 0.4, count=400)
    app.tick(5)
    for _ in range(40):
        changes.move()
        kept = app.render().copy()
        assert app.renderer.views[0].motes is not None
        app.renderer.views[0].forget()
        assert np.array_equal(kept, app.render())


def test_a_scene_that_rests_at_the_very_start_of_a_glide_still_ends_it():
    app = new_app(floor=GREY)
    block = add_block(app, (0, 0), (0.5, 0.5, 0.5), RED)
    app.add_system(lambda world, dt: world.ticks == 1 and setattr(world.get(block, Transform), "x", 1))
    for seconds in (1 / 60, 1 / 60, 0, 0):
        app.advance(seconds)
    assert tuple(app.advance(1 / 60)[pixel_of(app, 1, 0, 0.5)[::-1]][:3]) == RED


def test_kept_fragments_forget_their_patches_when_the_pool_grows():
    app = new_app(floor=GREY, threads=1)
    add_block(app, (-2, -1), (0.5, 0.5, 0.5), RED)
    gone = app.world.spawn(Transform(-2, -1, 0.5), Decal("white", size=(0.3, 0.3), reach=0.1))
    name = app.add_fragment_pass(lambda fragments: None, after="raster")
    app.render()
    app.world.get(gone, Decal).alpha = 0
    app.world.spawn(Transform(-4, -1), Decal("white", size=(2, 2)))
    app.world.spawn(Transform(1.2, 1, 0.5), Decal("white"))
    for number in range(400):
        add_block(app, (1 + number / 1000, 1), (0.5, 0.5, 0.5), alpha=0.1)
    grown = app.render().copy()
    app.schedule.remove(name)
    assert np.array_equal(grown, repainted_afresh(app))


def test_an_error_is_met_in_every_frame_of_a_still_scene():
    app = new_app(floor=GREY)
    app.render()
    app.world.spawn(Transform(0, 0), Decal("missing"))
    for _ in range(4):
        with pytest.raises(NotFoundError, match="missing"):
            app.render()


def test_a_pass_between_the_stages_runs_in_every_frame_of_a_still_scene():
    app, counts = new_app(floor=GREY), []
    for _ in range(3):
        app.render()
    app.add_fragment_pass(lambda fragments: counts.append(len(fragments.x)))
    for _ in range(4):
        app.render()
    assert counts == [app.size[0] * app.size[1]] * 4


def test_refining_brings_a_hard_edge_near_its_true_coverage_and_leaves_art_alone():
    app = new_app(floor=(0, 0, 0))
    add_picture(app, (-1.5, -1.5), disc(RED, 20, 20, 1))
    app.world.spawn(
        Transform(0, 0, 0, 0.3), Decal("white", size=(1.5, 1.5), tint=(0, 255, 0), receivers=["ground"])
    )
    rough = app.render().copy()
    down, across = (np.arange(side * 8) / 8 + 1 / 16 for side in rough.shape[:2])
    x, y = app.grid.projection.to_world(across - app.camera.origin[0], down[:, None] - app.camera.origin[1])
    inside = np.maximum(abs(x * np.cos(0.3) + y * np.sin(0.3)), abs(y * np.cos(0.3) - x * np.sin(0.3))) < 0.75
    covered = inside.reshape(len(rough), 8, -1, 8).mean(axis=(1, 3)) * 255
    app.switches.refine = True
    for _ in range(8):
        fine = app.render().copy()
    assert np.abs(fine[..., 1] - covered).sum() < np.abs(rough[..., 1] - covered).sum() / 2.5
    assert np.array_equal(fine[..., 0], rough[..., 0])
    assert app.renderer.views[0].repainted == 0
    app.world.spawn(Transform(50, 50))
    assert np.array_equal(app.render(), rough)


def test_a_move_repaints_only_the_tiles_that_it_touches():
    app = new_app((640, 640), floor=GREY)
    block = add_block(app, (0, 0), (0.3, 0.3, 0.3), RED)
    app.render()
    app.render()
    assert app.renderer.views[0].repainted == 0
    app.world.get(block, Transform).x += 0.1
    app.render()
    assert 1 <= app.renderer.views[0].repainted <= 4


@pytest.mark.parametrize("fill", [plain, lit, crowded])
def test_a_long_spell_in_which_all_changes_leaves_no_stale_pixel_during_or_after_it(fill):
    changes = [Changes(RandomScene(5)) for _ in range(2)]
    for each in changes:
        fill(each.scene)
        each.app.resize((400, 300))
    (app, fresh), is_signed = (each.app for each in changes), []
    for frame in range(75):
        for each in changes:
            each.move()
            each.app.camera.pan(5, 3 - frame % 7)
            if frame < 40:
                each.app.ambient = 255 - frame, 255, 255
        assert np.array_equal(app.render(), repainted_afresh(fresh)), f"in frame {frame}"
        is_signed.append("signatures" in app.renderer.views[0].seconds)
    assert sum(is_signed[:40]) < 10
    assert all(is_signed[-5:])


def test_what_changes_no_pixel_repaints_none():
    app = new_app((640, 1100), floor=GREY)
    app.assets.add_image("sea", np.full((1200, 700, 4), 255, np.uint8))
    sea = PictureLayer(tiles=(Tile(Look("sea", (-350, -600))),), kinds=[0], positions=[(0, 0)])
    app.layers.insert(0, sea)
    sun = app.world.get(app.world.spawn(Sun((1, 0, -1), shadow=0)), Sun)
    before = app.render().copy()
    sea.tint, sun.direction = RED, (0, 1, -1)
    after, view = app.render(), app.renderer.views[0]
    assert not view.areas.reshape(view.lens.rows, -1)["right"][5:13, 3:7].any()  # where the floor is whole
    assert np.array_equal(after[..., 1] == 0, before[..., 1] == 255)
    assert (after[0, 0] == (*RED, 255)).all()

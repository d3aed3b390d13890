"""Whatever is kept from frame to frame, the picture depends on the state alone and not on how it came about."""

import os

import numpy as np
import pytest
from random_scenes import BLENDS, CLASSES, RandomScene
from small_scenes import diamond, disc

from isoecs.components import (
    Cylinder,
    Decal,
    Fog,
    Light,
    MaterialClass,
    Reveal,
    ShadowCaster,
    Sprite,
    Sun,
    Transform,
)
from isoecs.gui import Label


class Story(RandomScene):
    """A scene, and the changes that may befall it. The same seed tells the same story."""

    def __init__(self, seed):
        super().__init__(seed)
        self.everything()
        self.app.resize((330, 200))
        self.label = self.app.gui.add(Label("0", anchor="center"))
        self.changes = [getattr(self, name) for name in vars(Story) if name.startswith("change")]

    def go_on(self):
        self.one_of(self.changes)()
        self.app.tick()

    def some(self, kind):
        entities = sorted(self.app.world.entities(kind).tolist())
        return self.one_of(entities) if entities else None

    def edit(self, kind, **fields):
        name = self.one_of(list(fields))
        if entity := self.some(kind):
            setattr(self.app.world.get(entity, kind), name, fields[name])

    def change_place(self):
        at = self.app.world.get(self.some(Transform), Transform)
        name = self.one_of(["x", "y", "z", "heading"])
        setattr(at, name, getattr(at, name) + self.one_of([0.004, -0.1, 0.6, 30]))

    def change_sprite(self):
        looks = {
            "alpha": self.one_of([1, 0.4]),
            "tint": self.color(),
            "blend": self.one_of(BLENDS),
            "scale": 1.5,
        }
        self.edit(Sprite, **looks, flip=True, visible=self.chance(0.5), box=(2, 0.3, 1), image="white")

    def change_class(self):
        if self.chance(0.5):
            self.edit(MaterialClass, name=self.one_of(CLASSES))
        else:
            fields = {self.one_of(["light", "decals", "shadows", "figure"]): self.chance(0.5)}
            self.app.materials.add(self.one_of(["ground", "wall", "prop"]), **fields)

    def change_caster(self):
        if self.app.world.try_remove(entity := self.some(Sprite), ShadowCaster) is None:
            self.app.world.add(entity, ShadowCaster(self.one_of([None, Cylinder(0.4, 3)])))

    def change_decal(self):
        self.edit(
            Decal, alpha=0.3, layer=5, size=(3, 1), tint=self.color(), direction=self.direction(), reach=0.01
        )

    def change_light(self):
        self.edit(
            Light,
            color=self.color(),
            radius=3,
            height=0.4,
            shadows=self.chance(0.5),
            flicker=0.5,
            softness=0.2,
        )

    def change_sun(self):
        self.edit(
            Sun, direction=self.direction(), shadow=self.random.random(), softness=self.one_of([0, 0.3])
        )

    def change_air(self):
        if entity := self.some(Fog):
            self.app.world.despawn(entity)
        elif self.chance(0.5):
            self.fog()
        else:
            self.app.ambient, self.app.background = self.color(), self.color()

    def change_by_spawning(self):
        self.one_of([self.blocks, self.figures, self.decals, self.lights])(1)

    def change_by_despawning(self):
        self.app.world.despawn(self.some(Transform))

    def change_by_revealing(self):
        self.app.world.add(self.some(Sprite), Reveal(radius=self.one_of([None, 1]), seconds=0.05))

    def change_image(self):
        number = self.random.integers(1, self.images + 1)
        pixels = diamond(self.color()) if number <= 3 else disc(self.color(), 40, 50)
        self.app.assets.add_image(f"image {number}", pixels)

    def change_cell(self):
        i, j, kind = self.random.integers(-1, 1, 3).tolist()
        self.one_of(self.app.layers).set(i, j, kind, height=self.one_of([None, None, 0, 0.75]))

    def change_layer(self):
        fields = {
            "visible": self.chance(0.5),
            "alpha": 0.6,
            "tint": self.color(),
            "z": 0.25,
            "offset": (5, -3),
        }
        name, value = self.one_of([*fields.items(), ("parallax", (0.5, 1))])
        setattr(self.one_of(self.app.layers), name, value)

    def change_by_scrolling(self):
        self.app.camera.pan(*self.random.uniform(-1, 1, 2) * self.one_of([2, 20, 90]))

    def change_zoom(self):
        self.app.camera.zoom = self.one_of([1, 1, 0.5, 1.4])
        self.app.camera.sampling = self.one_of(["smooth", "smooth", "nearest"])

    def change_cameras(self):
        if len(self.app.cameras) > 1:
            self.app.cameras.pop()
        elif self.chance(0.5):
            self.app.add_camera((20, 30, 90, 70))
        else:
            self.app.resize(self.random.integers(200, 330, 2))

    def change_switch(self):
        name = self.one_of(["shadows", "decals", "light", "textures", "fog"])
        setattr(self.app.switches, name, self.chance(0.6))
        self.app.switches.view = self.one_of([None] * 4 + ["boxes", "stencil"])

    def change_effects(self):
        self.app.effects.brightness = self.one_of([1, 1, 0.7])

    def change_gui(self):
        self.label.text, self.label.visible = "x" * self.random.integers(1, 30), self.chance(0.7)

    def change_nothing(self):
        pass


def replayed(seed, steps):
    story = Story(seed)
    for _ in range(steps):
        story.go_on()
    return story.app


@pytest.mark.parametrize("seed", range(int(os.environ.get("ISOECS_SEEDS", 3))))
def test_any_run_of_changes_ends_in_the_picture_that_a_fresh_app_draws(seed):
    story = Story(seed)
    for step in range(1, 61):
        story.go_on()
        if step % 4 == 1:
            story.app.draw.circle((step % 3, 0, 0), 1, fill=True)
            story.app.pick(100, 100)
        frame = story.app.render()
        if step % 10 == 0:
            assert np.array_equal(frame, replayed(seed, step).render()), f"after {step} changes"


@pytest.mark.parametrize("name", [name for name in vars(Story) if name.startswith("change")])
def test_each_kind_of_change_shows_at_once_in_a_view_that_was_still(name):
    story, fresh = Story(11), Story(11)
    for _ in range(5):
        story.app.render()
        story.app.render()
        for each in (story, fresh):
            getattr(each, name)()
            each.app.tick()
    assert np.array_equal(story.app.render(), fresh.app.render())

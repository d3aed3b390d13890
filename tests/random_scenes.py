"""Seeded scenes with a bit of everything in them."""

import math

import numpy as np
from small_scenes import block, diamond, disc, new_app

from isoecs.components import (
    Box,
    Cylinder,
    Decal,
    Fog,
    Light,
    MaterialClass,
    Prism,
    ShadowCaster,
    Silhouette,
    Sprite,
    Sun,
    Transform,
)

BLENDS = ["normal", "normal", "additive", "multiply"]
CLASSES = ["wall", "wall", "prop", "prop", "actor", "translucent", "effect", "shaded", "marker"]
OUTLINES = [
    [(-0.5, -0.4), (0.6, -0.2), (0, 0.6)],
    [(-0.6, -0.6), (-0.6, 0.6), (-0.1, 0.6), (-0.1, -0.1), (0.6, -0.1), (0.6, -0.6)],
]
SPAN = 2.6
"""Things stand within this many cells of the scene's centre."""


class RandomScene:
    """Each method adds one kind of thing, and returns the scene."""

    def __init__(self, seed, center=(0, 0), zoom=1, sampling="smooth", **options):
        self.random = random = np.random.default_rng(seed)
        self.center = center
        size = random.integers(170, 230), random.integers(120, 160)
        options = {"rise": self.one_of([32, None]), "background": self.color(0)} | options
        self.app = app = new_app(size, at=self.place(0.5), **options)
        app.camera.zoom, app.camera.sampling = zoom, sampling
        app.materials.add("shaded", like="prop", shading=0.7)
        app.materials.add("marker", stage="overlay", shadows=False)
        self.images = 0

    def one_of(self, choices):
        return choices[self.random.integers(len(choices))]

    def chance(self, share):
        return bool(self.random.random() < share)

    def color(self, least=60):
        return tuple(self.random.integers(least, 256, 3).tolist())

    def place(self, span=SPAN):
        return tuple((self.center + self.random.uniform(-span, span, 2)).tolist())

    def direction(self):
        return tuple(self.random.normal(size=3).tolist())

    def image(self, pixels, anchor=None, **maps):
        """Add an image, speckled so that a shift of one pixel shows."""
        pixels = pixels.copy()
        pixels[..., :3] = pixels[..., :3] * self.random.uniform(0.8, 1, (*pixels.shape[:2], 3))
        self.images += 1
        self.app.assets.add_image(name := f"image {self.images}", pixels, anchor, **maps)
        return name

    def cells(self, kinds, share, side=10):
        cells = self.random.integers(0, kinds, (side, side))
        origin = self.app.grid.cell_at(*self.center)
        return np.where(self.random.random(cells.shape) < share, cells, -1), tuple(
            np.subtract(origin, side // 2)
        )

    def ground(self, raised=0):
        cells, origin = self.cells(3, 0.95)
        names = [self.image(diamond(self.color(), *self.app.grid.tile)) for _ in range(3)]
        heights = self.random.choice([0.5, 1, 1.5], cells.shape) * (self.random.random(cells.shape) < raised)
        self.app.add_tiles(cells, names, origin=origin, heights=heights if raised else None)
        cells, origin = self.cells(1, 0.2)
        layer = self.app.add_tiles(
            cells, [self.image(disc(self.color(), 70, 40, 12), (35, 20))], origin=origin
        )
        layer.alpha, layer.tint = 0.8, self.color(150)
        return self

    def walls(self):
        cells, origin = self.cells(1, 0.12, side=6)
        name = self.image(*block(self.color(), (1, 1, 1.25), self.app.grid.projection))
        self.app.add_tiles(cells, [name], origin=origin, material="wall", box=(1, 1, 1.25))
        return self

    def blocks(self, count, casting=0):
        """Square, oblong, flat, stacked, flying and intersecting boxes."""
        top = None
        for _ in range(count):
            side, long, height = self.random.uniform([0.3, 1.5, 0.2], [1.1, 4, 1.6]).tolist()
            box = self.one_of([(side, side, height)] * 2 + [(long, side / 2, side), (side / 2, long, side)])
            box = (long / 2, side, 0) if self.chance(0.1) else box
            at = *self.place(), self.one_of([0, 0, self.random.uniform(0, 2)])
            if top and self.chance(0.3):
                at = *(top[:2] + self.random.uniform(-0.4, 0.4, 2)), top[2]
            top = at[0], at[1], at[2] + box[2]
            name = self.image(*block(self.color(), box, self.app.grid.projection))
            shapes = [None, None, Box(side, long / 2, height), Cylinder(side / 2, height)]
            shapes += [Prism(outline, height) for outline in OUTLINES]
            self.spawn(at, name, box, casting, self.one_of(shapes))
        return self

    def figures(self, count, casting=0, maps=0):
        """Soft-edged art that overhangs its box."""
        for _ in range(count):
            width, height = self.random.integers((20, 30), (60, 80)).tolist()
            pixels = disc(self.color(), width, height, self.one_of([1, 3, 10]))
            name = self.image(pixels, (width // 2 - 2, height - 6), **self.maps(width, height, maps))
            side = self.random.uniform(0.2, 0.7)
            at = *self.place(), self.one_of([0, 0, 0.7])
            looks = {"flip": self.chance(0.4), "scale": self.one_of([1, 1, 1, 0.75, 1.5])}
            self.spawn(at, name, (side, side, height / 40), casting, Silhouette(), **looks)
        return self

    def maps(self, width, height, share):
        y, x = np.indices((height, width))
        normals = np.dstack([2 * x / width - 1, 1 - 2 * y / height, np.full(x.shape, 0.7)])
        slant = self.random.uniform([0.004, 0], [0.028, 0.01])
        maps = {
            "depth": (height - y) * slant[0] + x * slant[1],
            "normals": normals / np.linalg.norm(normals, axis=2, keepdims=True),
            "emissive": np.clip(2 - 3 * y / height, 0, 1),
        }
        return {name: values for name, values in maps.items() if self.chance(share)}

    def spawn(self, at, image, box, casting, shape, **looks):
        sprite = Sprite(image, box, self.one_of([1, 1, 1, 0.6, 0.25]), **looks)
        sprite.tint = self.color(120) if self.chance(0.3) else sprite.tint
        sprite.blend = self.one_of(BLENDS) if self.chance(0.15) else None
        caster = [ShadowCaster(shape)] if self.chance(casting) else []
        heading = self.random.uniform(0, math.tau)
        self.app.world.spawn(Transform(*at, heading), sprite, MaterialClass(self.one_of(CLASSES)), *caster)

    def decals(self, count):
        for _ in range(count):
            pixels = disc(self.color(0), 12, 10, 2)
            pixels[..., 3] = self.one_of([pixels[..., 3], 255])
            decal = Decal(
                self.image(pixels),
                size=tuple(self.random.uniform(0.8, 3, 2)),
                direction=self.one_of([(0, 0, -1), (0, 0, -1), (-1, 0, 0), (0, -2, 0), self.direction()]),
                reach=self.random.uniform(0.3, 2),
                layer=int(self.random.integers(-1, 2)),
                alpha=self.one_of([1, 1, 0.5]),
                lifetime=self.one_of([None, None, 0.7, 5]),
                tint=self.color(150),
                blend=self.one_of(BLENDS),
                receivers=self.one_of([None, None, None, ["wall", "prop"], ["ground"]]),
            )
            at = Transform(*self.place(), self.one_of([0, 0.4]), self.one_of([0, self.random.uniform(0, 7)]))
            self.app.world.spawn(at, decal)
        return self

    def sun(self, height=None, softness=0):
        turn = self.random.uniform(0, math.tau)
        height = self.random.uniform(0.2, 1.5) if height is None else height
        direction = math.cos(turn) * math.cos(height), math.sin(turn) * math.cos(height), -math.sin(height)
        self.app.world.spawn(Sun(direction, self.random.uniform(0.3, 0.8), softness))
        return self

    def lights(self, count, shadows=0):
        self.app.ambient = tuple(self.random.integers(30, 140, 3).tolist())
        for _ in range(count):
            light = Light(
                self.color(0),
                radius=self.random.uniform(2, 6),
                height=self.random.uniform(0.3, 2.5),
                shadows=self.chance(shadows),
                intensity=self.one_of([1, 0.6, 1.3]),
                falloff=self.one_of(["square", "square", "linear", "smooth"]),
            )
            if self.chance(0.35):
                light.direction, light.cone = (*self.direction()[:2], -1), self.random.uniform(0.5, 1.4)
            self.app.world.spawn(Transform(*self.place()), light)
        return self

    def fog(self):
        depth, height = self.one_of([((-1, 3), None), (None, (1, -0.5)), ((0, 2), (0.6, 0)), (None, None)])
        self.app.world.spawn(Fog(self.color(), self.random.uniform(0.3, 0.9), depth, height))
        return self

    def everything(self):
        self.ground().walls().blocks(7, casting=0.5).figures(5, casting=0.3, maps=0.4)
        return self.decals(6).sun().lights(2, shadows=0.5)

"""The scenes as plain arrays, so that another library can draw the very same ones, and as apps."""

import math
from dataclasses import dataclass

import numpy as np

from isoecs.app import App
from isoecs.arrays import Array
from isoecs.bench.art import ACTORS, GROUNDS, make_art
from isoecs.components import Decal, Light, MaterialClass, ShadowCaster, Sprite, Sun, Transform
from isoecs.geometry import Grid

SCROLL = 3
"""The pixels that the camera moves to the right in each frame."""
NIGHT = (70, 80, 130)
LIGHT_RADIUS = 5
_SECONDS_OF_SUN = 20 * 60


@dataclass(frozen=True)
class Recipe:
    actors: int
    puffs: int = 0
    lights: int = 0
    decals: int = 500
    """How many are in view at any time."""
    cells: int = 256


RECIPES = {
    "village": Recipe(50),
    "crowd": Recipe(2000),
    "horde": Recipe(20_000),
    "smoke": Recipe(50, puffs=300),
    "night": Recipe(2000, lights=32),
}


class Plan:
    """What is where, frame by frame. Everything that moves is in view, and no actor is in a wall or a tree."""

    def __init__(
        self,
        recipe: Recipe,
        frames: int,
        size: tuple[int, int] = (1920, 1080),
        zoom: float = 1,
        seed: int = 0,
    ) -> None:
        self.recipe, self.frames, self.size, self.zoom = recipe, frames, size, zoom
        self.projection = Grid().projection
        self._random = random = np.random.default_rng(seed)
        self.art = make_art(random)
        self.ground = random.integers(len(GROUNDS), size=(recipe.cells,) * 2, dtype=np.int8)
        lots = random.integers(100, size=self.ground.shape, dtype=np.int8)
        self.walls, self.trees = (
            np.argwhere(mask)[:, ::-1] + 0.5 for mask in (lots < 8, (lots >= 8) & (lots < 12))
        )
        self.free = lots >= 12
        self.start = -frames * SCROLL // 2, recipe.cells * 16
        width, height = size
        count = round(recipe.decals * (1 + frames * SCROLL / width))
        spots = random.uniform(
            [-width / 2, -height / 2], [width / 2 + frames * SCROLL, height / 2], (count, 2)
        )
        self.decals = np.column_stack(self.projection.to_world(*np.round(spots / zoom + self.start).T))
        movers = recipe.actors + recipe.puffs + recipe.lights
        self._homes, self._phases = np.full((movers, 2), -1.0), random.uniform(0, math.tau, movers)
        self.images = [ACTORS[n % len(ACTORS)] for n in range(recipe.actors)] + ["puff"] * recipe.puffs
        self.light_colors = random.uniform(90, 255, (recipe.lights, 3))

    def center(self, frame: int) -> tuple[float, float]:
        return self.start[0] + frame * SCROLL / self.zoom, self.start[1]

    def positions(self, frame: int) -> tuple[Array, Array]:
        """Of the actors, puffs and lights. Each circles in its cell, and takes another on leaving the view."""
        center, half = np.array(self.center(frame)), np.divide(self.size, 2 * self.zoom)
        while True:
            shown = np.column_stack(self.projection.to_plane(*self._homes.T)) - center
            cells = np.clip(self._homes.astype(int), 0, len(self.free) - 1)
            astray = (np.abs(shown) > half).any(axis=1) | ~self.free[cells[:, 1], cells[:, 0]]
            if not astray.any():
                break
            spots = self._random.uniform(center - half, center + half, (astray.sum(), 2))
            if frame:  # what drops off the left comes in on the right, so the crowd stays even
                spots[:, 0] = center[0] + half[0] - self._random.uniform(0, 64, len(spots))
            self._homes[astray] = np.floor(np.column_stack(self.projection.to_world(*spots.T))) + 0.5
        turn, radius = self._phases + frame * 0.12, 0.12 + 0.12 * (self._phases * 7 % 1)
        return self._homes[:, 0] + radius * np.cos(turn), self._homes[:, 1] + radius * np.sin(turn)


class Stage:
    """A plan, drawn by isoecs. Walls and trees are entities."""

    def __init__(self, plan: Plan, threads: int | None = None, *, app: App | None = None) -> None:
        """An `app` that is given has its own map."""
        self.plan, self.app = plan, app or App(plan.size, threads=threads)
        world, recipe = self.app.world, plan.recipe
        for name, (pixels, anchor) in plan.art.items():
            self.app.assets.add_image(name, pixels, anchor)
        self.app.camera.zoom = plan.zoom
        casts = [ShadowCaster()] if recipe.lights else []
        if app is None:
            self.app.add_tiles(plan.ground, GROUNDS)
            for name, spots, box, material in (
                ("wall", plan.walls, (1, 1, 64 / plan.projection.rise), "wall"),
                ("tree", plan.trees, (0.6, 0.6, 2.6), "prop"),
            ):
                world.spawn_many(
                    len(spots), Transform.many(*spots.T), Sprite(name, box), MaterialClass(material), *casts
                )
        world.spawn_many(len(plan.decals), Transform.many(*plan.decals.T), Decal("scorch"))
        here = Transform(0, 0)
        self.actors = world.spawn_many(
            recipe.actors, here, Sprite.many(plan.images[: recipe.actors], box=(0.5, 0.5, 1.4)), *casts
        )
        puffs = world.spawn_many(recipe.puffs, here, Sprite("puff"), MaterialClass("translucent"))
        lights = world.spawn_many(recipe.lights, here, Light.many(plan.light_colors, LIGHT_RADIUS))
        self._movers = np.concatenate([self.actors, puffs, lights])
        self._sun = Sun((1, 0, -1))
        if recipe.lights:
            self.app.ambient = NIGHT
            world.spawn(self._sun)

    def draw(self, frame: int, xs: Array, ys: Array) -> Array:
        self.app.world.write(self._movers, Transform, x=xs, y=ys)
        self.app.camera.center = self.plan.center(frame)
        if self.plan.recipe.lights:
            height = math.pi / 4 + frame / self.app.tick_rate / _SECONDS_OF_SUN * math.pi
            self._sun.direction = math.cos(height), -0.3, -math.sin(height)
        return self.app.step()

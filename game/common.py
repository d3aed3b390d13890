"""Small helpers that all the rules share."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np

from isoecs import App, World
from isoecs.components import Decal, Light, Prefab, Sprite, Transform

from .components import Extras, Fleeting, Hero, Lamp, Variants
from .definitions import Item, Quest, Recipe, Spell

Point = tuple[float, float]
T = TypeVar("T")


def add_rule(app: App, rule: Callable[[App, float], None], every: int = 1) -> None:
    """Run `rule(app, seconds)` during play, once in so many ticks."""

    def system(world: World, dt: float) -> None:
        if world.ticks % every == 0:
            rule(app, dt * every)

    app.scenes["play"].add_system(system, name=rule.__name__)


def listen(app: App, kind: type[T], handler: Callable[[App, T], None]) -> None:
    app.world.on(kind, partial(handler, app))


def items(app: App) -> Mapping[str, Item]:
    return app.content.kind("item")


def spells(app: App) -> Mapping[str, Spell]:
    return app.content.kind("spell")


def recipes(app: App) -> Mapping[str, Recipe]:
    return app.content.kind("recipe")


def quests(app: App) -> Mapping[str, Quest]:
    return app.content.kind("quest")


def the_hero(app: App) -> int:
    return next(iter(app.world.query(Hero)))[0]


def heros(app: App, kind: type[T]) -> T:
    """One of the hero's components."""
    return app.world.get(the_hero(app), kind)


def prefab_of(app: App, entity: int) -> str:
    return app.world.get(entity, Prefab).id


def place_of(app: App, entity: int) -> Point:
    at = app.world.get(entity, Transform)
    return at.x, at.y


def bearing(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def ahead(start: Point, heading: float, distance: float) -> Point:
    return start[0] + distance * math.cos(heading), start[1] + distance * math.sin(heading)


def nearby(app: App, kind: type, centre: Point, radius: float = math.inf) -> list[int]:
    """The entities with such a component, nearest first."""
    world = app.world
    found = world.entities(kind, Transform)
    if not len(found):
        return []
    columns, rows = world.table(Transform).columns, world.rows(found)
    distances = np.hypot(columns["x"][rows] - centre[0], columns["y"][rows] - centre[1])
    order = distances.argsort(kind="stable")
    near: list[int] = found[order[distances[order] <= radius]].tolist()
    return near


def is_open(app: App, place: Point) -> bool:
    """Whether there is floor to stand on."""
    terrain = app.terrain
    terrain.update()
    i, j = math.floor(place[0]) - terrain.origin[0], math.floor(place[1]) - terrain.origin[1]
    rows, columns = terrain.solid.shape
    return bool(0 <= i < columns and 0 <= j < rows and terrain.floor[j, i] and not terrain.solid[j, i])


def spot_near(app: App, centre: Point, distance: float) -> Point:
    """Open ground about so far from a place; or that place, if none turns up."""
    for heading in app.world.random.uniform(0, math.tau, 20).tolist():
        if is_open(app, spot := ahead(centre, heading, distance)):
            return spot
    return centre


def spawn(app: App, prefab: str, place: Point, z: float = 0, heading: float = 0, **changes: Any) -> int:
    entity = app.content.spawn(prefab, Transform(*place, z, heading), **changes)
    dress(app, entity)
    return entity


def dress(app: App, entity: int) -> None:
    """Act on the components that matter only as an entity appears."""
    world = app.world
    if variants := world.try_remove(entity, Variants):
        image = one_of(app, variants.images)
        if look := world.try_get(entity, Decal) or world.try_get(entity, Sprite):
            look.image = image
        else:
            world.add(entity, Sprite(image))
    if extras := world.try_remove(entity, Extras):
        for prefab in extras.prefabs:
            spawn(app, prefab, place_of(app, entity))
    if world.has(entity, Light) and (world.has(entity, Fleeting) or world.has(entity, Lamp)):
        world.get(entity, Light).intensity *= darkness(app)
    if (fleeting := world.try_get(entity, Fleeting)) and fleeting.sound:
        app.sound.play(fleeting.sound, at=place_of(app, entity), vary=0.08)


def darkness(app: App) -> float:
    """From 0.1 to 1. Lights add to the daylight, so they are turned down by this much lest they glare."""
    return round(min(max(1 - (app.ambient[1] - 120) / 150, 0.1), 1), 1)


def one_of(app: App, choices: tuple[T, ...]) -> T:
    return choices[app.world.random.integers(len(choices))]

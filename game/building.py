"""Placing campfires and palisades on the grid."""

import math

from isoecs import App
from isoecs.components import Body

from . import inventory
from .common import Point, heros, is_open, items, nearby, place_of, spawn, the_hero
from .components import Hero, Usable
from .events import Did, Refused

REACH = 5


def site(app: App) -> Point:
    """The middle of the cell under the pointer."""
    x, y = app.camera.to_world(*app.input.pointer)
    return math.floor(x) + 0.5, math.floor(y) + 0.5


def fits(app: App, place: Point) -> bool:
    is_near = math.dist(place, place_of(app, the_hero(app))) <= REACH
    return (
        is_near
        and is_open(app, place)
        and not (nearby(app, Body, place, 0.8) or nearby(app, Usable, place, 0.6))
    )


def plan(app: App, place: Point) -> str:
    """The prefab that would go there. A wall stands across the hero's line of sight."""
    x, y = place_of(app, the_hero(app))
    prefabs = items(app)[heros(app, Hero).placing].builds
    return prefabs[-1] if abs(place[0] - x) > abs(place[1] - y) else prefabs[0]


def build(app: App, place: Point) -> None:
    hero = heros(app, Hero)
    if not fits(app, place):
        app.world.emit(Refused(app.content.text("refusal.no_room")))
        return
    spawn(app, plan(app, place), place)
    spawn(app, "built", place)
    inventory.spend(app, {hero.placing: 1})
    app.world.emit(Did("build", hero.placing))
    if not inventory.count(app, hero.placing):
        hero.placing = ""

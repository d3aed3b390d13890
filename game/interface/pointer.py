"""Marks in the world: what the pointer is over, where a building would go, and the way to the next goal."""

import math

import numpy as np

from isoecs import App, World
from isoecs.components import Marker, Sprite, Transform

from .. import building, controls, inventory, quests
from ..common import Point, add_rule, ahead, bearing, heros, place_of, spawn, the_hero
from ..components import Enemy, Ghost, Hero, Named, Usable, Waypoint
from .parts import GOLD, GREEN, RED

_NEAR = 7  # cells, within which the arrow hangs over its goal


def install(app: App) -> None:
    def draw_marks(world: World, dt: float) -> None:
        if app.scenes.current == "play":
            # The hero is drawn between two ticks' places, and marks that went by his Transform would shake.
            if foot := app.gui.locate(the_hero(app), 0):
                _ring_the_hero(app, foot)
                _point_the_way(app, app.camera.to_world(*foot))
            _show_work(app)
            if app.input.pointer_inside and not app.gui.covers(*app.input.pointer):
                _name_the_hovered(app)

    app.scenes["play"].add_system(draw_marks, before="gui")
    add_rule(app, move_waypoint, every=20)
    add_rule(app, move_ghost, every=2)


def move_waypoint(app: App, dt: float) -> None:
    goals = (goal for quest in quests.open_quests(app) for goal in quests.goals_left(app, quest))
    lead = next(filter(None, (quests.lead(app, goal) for goal in goals)), 0)
    for entity, (waypoint,) in app.world.query(Waypoint):
        if waypoint.to == lead and lead:
            app.world.teleport(entity, *place_of(app, lead))
            return
        app.world.despawn(entity)
    if lead:
        marker = Marker((255, 210, 90), size=10, shape="diamond", pinned=True, layer=2)
        app.world.spawn(Waypoint(lead), Transform(*place_of(app, lead)), marker)


def move_ghost(app: App, dt: float) -> None:
    for entity, _ in app.world.query(Ghost):
        app.world.despawn(entity)
    if heros(app, Hero).placing:
        site = building.site(app)
        image = app.content.prefabs[building.plan(app, site)].get(Sprite).image
        tint = (170, 255, 170) if building.fits(app, site) else (255, 90, 80)
        app.world.add(spawn(app, "ghost", site), Ghost(), Sprite(image, alpha=0.65, tint=tint))


def _ring_the_hero(app: App, foot: Point) -> None:
    """To find him in a crowd. It is open at the back, where it would cross his legs."""
    x, y = foot
    turns, width = np.linspace(-0.7, math.pi + 0.7, 14), 20 * app.camera.magnification
    arc = np.column_stack([x + width * np.cos(turns), y + width / 2 * np.sin(turns)])
    app.draw.polygon(arc, "#ffe070c0", width=2, closed=False, screen=True)


def _point_the_way(app: App, hero: Point) -> None:
    bob = 0.1 * math.sin(app.world.time * 5)
    for _, (waypoint,) in app.world.query(Waypoint):
        if not app.world.has(waypoint.to, Transform):
            continue
        goal = place_of(app, waypoint.to)
        if math.dist(hero, goal) > _NEAR:
            heading = bearing(hero, goal)
            tip = ahead(hero, heading, 2.3 + bob)
            corners = [
                tip,
                ahead(tip, heading + 2.6, 0.5),
                ahead(tip, heading, -0.3),
                ahead(tip, heading - 2.6, 0.5),
            ]
            _arrow(app, [app.camera.to_screen(*corner) for corner in corners])
        else:
            x, y = app.camera.to_screen(*goal, _height(app, waypoint.to) + 0.35 + bob)
            size = 11 * app.display_scale
            _arrow(app, [(x, y), (x - size, y - 2 * size), (x, y - 1.5 * size), (x + size, y - 2 * size)])


def _arrow(app: App, corners: list[Point]) -> None:
    app.draw.polygon(corners, GOLD, fill=True, screen=True)
    app.draw.polygon(corners, "#4a2c10", width=1.5, screen=True)


def _show_work(app: App) -> None:
    hero = heros(app, Hero)
    if hero.worked and (usable := app.world.try_get(hero.target, Usable)) and usable.seconds:
        x, y = app.camera.to_screen(*place_of(app, the_hero(app)), 1.9)
        half = 22 * app.display_scale
        for color, share, width in (("#2a1a0e", 1, 8), (GREEN, min(hero.worked / usable.seconds, 1), 4)):
            app.draw.line((x - half, y), (x - half + 2 * half * share, y), color, width=width, screen=True)


def _name_the_hovered(app: App) -> None:
    entity, text = controls.pointed_at(app, app.input.pointer), app.content.text
    if not app.world.has(entity, Named) or heros(app, Hero).placing:
        return
    words, usable = text(app.world.get(entity, Named).name), app.world.try_get(entity, Usable)
    if usable:
        words = text(usable.verb, what=words) + (
            f" ({inventory.listed(app, usable.needs)})" if usable.needs else ""
        )
    app.draw.circle(place_of(app, entity), 0.55, GOLD if usable else RED, width=2)
    if usable or not app.world.get(entity, Enemy).angry:
        app.draw.text(words, (*place_of(app, entity), _height(app, entity) + 0.9))


def _height(app: App, entity: int) -> float:
    named = app.world.try_get(entity, Named)
    return named.height if named else 0.4

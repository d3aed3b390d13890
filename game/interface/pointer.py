"""Marks in the world: what the pointer is over, where a building would go, and the way to the next goal."""

import math

from isoecs import App, World
from isoecs.components import Marker, Sprite, Transform

from .. import building, controls, inventory, quests
from ..common import Point, add_rule, ahead, bearing, heros, place_of, spawn, the_hero
from ..components import Enemy, Ghost, Hero, Named, Usable, Waypoint
from .parts import GOLD, GREEN, RED

_NEAR = 7  # cells, within which the arrow hangs over its goal
_RING = [
    (math.cos(turn), math.sin(turn) / 2) for turn in (-0.7 + (math.pi + 1.4) * n / 11 for n in range(12))
]


def install(app: App) -> None:
    hovered = 0

    def find_hovered(app: App, dt: float) -> None:
        nonlocal hovered
        if any(app.input.pointer_delta) or app.world.ticks % 4 == 0:
            is_free = app.input.pointer_inside and not app.gui.covers(*app.input.pointer)
            is_choosing = is_free and not heros(app, Hero).placing
            hovered = controls.pointed_at(app, app.input.pointer) if is_choosing else 0

    def draw_marks(world: World, dt: float) -> None:
        if app.scenes.current == "play":
            # The hero is drawn between two ticks' places, and marks that went by his Transform would shake.
            if foot := app.gui.locate(hero := the_hero(app), 0):
                _ring_the_hero(app, foot)
                _point_the_way(app, foot)
                _show_work(app, hero)
            if world.has(hovered, Named):
                _name_the_hovered(app, hovered)

    app.scenes["play"].add_system(draw_marks, before="gui")
    add_rule(app, find_hovered)
    add_rule(app, move_waypoint, every=30)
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
        marker = Marker((255, 210, 90), size=10, shape="diamond", shown="always", pinned=True, layer=2)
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
    (x, y), size = foot, 20 * app.camera.magnification
    arc = [(x + size * right, y + size * down) for right, down in _RING]
    app.draw.polygon(arc, "#ffc43ce6", width=2, closed=False, screen=True)


def _point_the_way(app: App, foot: Point) -> None:
    bob = 0.1 * math.sin(app.world.time * 5)
    for _, (waypoint,) in app.world.query(Waypoint):
        if not app.world.has(waypoint.to, Transform):
            continue
        hero, goal = app.camera.to_world(*foot), place_of(app, waypoint.to)
        if math.dist(hero, goal) > _NEAR:
            heading = bearing(hero, goal)
            tip = ahead(hero, heading, 2.3 + bob)
            barbs = ahead(tip, heading + 2.6, 0.5), ahead(tip, heading - 2.6, 0.5)
            _arrow(app, [tip, barbs[0], ahead(tip, heading, -0.3), barbs[1]], screen=False)
        elif not ((enemy := app.world.try_get(waypoint.to, Enemy)) and enemy.angry):
            x, y = app.camera.to_screen(*goal, _height(app, waypoint.to) + 0.35 + bob)
            size = 11 * app.display_scale
            corners = [(x, y), (x - size, y - 2 * size), (x, y - 1.5 * size), (x + size, y - 2 * size)]
            _arrow(app, corners, screen=True)


def _arrow(app: App, corners: list[Point], *, screen: bool) -> None:
    app.draw.polygon(corners, GOLD, fill=True, screen=screen)
    app.draw.polygon(corners, "#4a2c10", width=1.5, screen=screen)


def _show_work(app: App, entity: int) -> None:
    hero = app.world.get(entity, Hero)
    if hero.worked and (usable := app.world.try_get(hero.target, Usable)) and usable.seconds:
        x, y = app.camera.to_screen(*place_of(app, entity), 1.9)
        half = 22 * app.display_scale
        for color, share, width in (("#2a1a0e", 1, 8), (GREEN, min(hero.worked / usable.seconds, 1), 4)):
            app.draw.line((x - half, y), (x - half + 2 * half * share, y), color, width=width, screen=True)


def _name_the_hovered(app: App, entity: int) -> None:
    usable, enemy = app.world.try_get(entity, Usable), app.world.try_get(entity, Enemy)
    if not (usable or enemy):  # it has just died
        return
    place, text = place_of(app, entity), app.content.text
    app.draw.circle(place, 0.55, GOLD if usable else RED, width=2)
    if enemy and enemy.angry:
        return
    words = text(app.world.get(entity, Named).name)
    if usable:
        needs = f" ({inventory.listed(app, usable.needs)})" if usable.needs else ""
        words = text(usable.verb, what=words) + needs
    app.draw.text(words, (*place, _height(app, entity) + 0.9))


def _height(app: App, entity: int) -> float:
    named = app.world.try_get(entity, Named)
    return named.height if named else 0.4

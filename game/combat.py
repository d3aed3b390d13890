"""Wounds, healing and death."""

import math

from isoecs import App
from isoecs.components import Body, Transform, WalkTo

from .common import Point, ahead, bearing, items, place_of, prefab_of
from .components import Casting, Dashing, Enemy, Fighter, Health, Hero, Pack, Side
from .definitions import Spell
from .events import Did, Died, Healed, Hurt


def side_of(app: App, entity: int) -> Side:
    return app.world.get(entity, Health).side


def foes(app: App, side: Side, centre: Point, radius: float) -> list[int]:
    """Nearest first. Buildings count."""
    return _on_side(app, "hero" if side == "enemy" else "enemy", centre, radius)


def friends(app: App, side: Side, centre: Point, radius: float) -> list[int]:
    return [each for each in _on_side(app, side, centre, radius) if is_alive(app, each)]


def is_alive(app: App, entity: int) -> bool:
    return app.world.has(entity, Fighter)


def hit(app: App, victim: int, spell: Spell, power: float, source: Point) -> None:
    """Deal a spell's blow from a place. Armour softens it, and a hero who dashes, or has sailed, is not touched."""
    world = app.world
    health = world.try_get(victim, Health)
    is_away = world.has(victim, Hero) and (world.has(victim, Dashing) or not is_alive(app, victim))
    if health is None or health.points <= 0 or is_away:
        return
    if pack := world.try_get(victim, Pack):
        for worn in pack.worn.values():
            power *= 1 - items(app)[worn].armour
    heading = bearing(source, place_of(app, victim))
    if fighter := world.try_get(victim, Fighter):
        fighter.chilled_until = max(fighter.chilled_until, world.time + spell.chill)
        if spell.push and world.has(victim, Body):
            app.physics.push(victim, ahead((0, 0), heading, spell.push))
    health.lost = min(health.lost + power, health.maximum)
    world.emit(Hurt(victim, power, heading))
    if health.points <= 0:
        _die(app, victim)


def heal(app: App, entity: int, amount: float) -> None:
    health = app.world.get(entity, Health)
    if amount := min(amount, health.lost):
        health.lost -= amount
        app.world.emit(Healed(entity, amount))


def _on_side(app: App, side: Side, centre: Point, radius: float) -> list[int]:
    gaps = {
        entity: math.dist((at.x, at.y), centre)
        for entity, (health, at) in app.world.query(Health, Transform)
        if health.side == side
    }
    return sorted((entity for entity, gap in gaps.items() if gap <= radius), key=gaps.__getitem__)


def _die(app: App, entity: int) -> None:
    world = app.world
    if world.has(entity, Enemy):
        world.emit(Did("slay", prefab_of(app, entity)))
    for kind in (Fighter, Enemy, Casting, Dashing, WalkTo, Body):
        world.try_remove(entity, kind)
    world.emit(Died(entity))
    if not world.has(entity, Hero):
        world.try_remove(entity, Health)

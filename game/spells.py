"""What each `effect` of a spell does. The hero and his enemies share them all."""

import math

from isoecs import App
from isoecs.components import Body, Transform
from isoecs.physics import Struck

from . import combat
from .common import Point, add_rule, ahead, bearing, listen, place_of, spawn, spells, spot_near
from .components import Arc, Dashing, Enemy, Fleeting, Missile
from .definitions import Spell

_SWEEP = 1.2  # radians to either side of a blow
_FAN = 0.28  # radians between bolts
_HAND_HEIGHT = 0.7


def install(app: App) -> None:
    add_rule(app, fly)
    add_rule(app, rush)
    listen(app, Struck, _struck)


def strike(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    place = place_of(app, caster)
    for foe in combat.foes(app, combat.side_of(app, caster), place, spell.reach + 0.4):
        if abs(math.remainder(bearing(place, place_of(app, foe)) - bearing(place, aim), math.tau)) < _SWEEP:
            combat.hit(app, foe, spell, power, place)


def bolt(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    place, side = place_of(app, caster), combat.side_of(app, caster)
    seconds = min(math.dist(place, aim) + 0.5, spell.reach + 1) / spell.speed
    for index in range(spell.count):
        heading = bearing(place, aim) + (index - (spell.count - 1) / 2) * _FAN
        flight = Body(
            0.15,
            "projectile",
            velocity=ahead((0, 0), heading, spell.speed),
            layer="bolt",
            ignores=(side, "bolt"),
        )
        missile = spawn(app, spell.spawns, place, _HAND_HEIGHT, heading)
        app.world.add(missile, flight, Missile(spell.id, side, power, app.world.time + seconds))


def nova(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    place = place_of(app, caster)
    _show(app, spell, place)
    for foe in combat.foes(app, combat.side_of(app, caster), place, spell.radius):
        combat.hit(app, foe, spell, power, place)


def heal(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    place = aim if spell.reach else place_of(app, caster)
    _show(app, spell, place)
    for friend in combat.friends(app, combat.side_of(app, caster), place, spell.radius):
        combat.heal(app, friend, power)


def chain(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    """It leaps to the foe nearest the aim, and on from each to the next."""
    side, stops = combat.side_of(app, caster), [place_of(app, caster)]
    aim = ahead(stops[0], bearing(stops[0], aim), min(math.dist(stops[0], aim), spell.reach))
    struck: list[int] = []
    for _ in range(spell.count):
        foe = next((each for each in combat.foes(app, side, aim, spell.radius) if each not in struck), 0)
        if foe:
            aim = place_of(app, foe)
            struck.append(foe)
            combat.hit(app, foe, spell, power, stops[-1])
        if aim != stops[-1]:
            stops.append(aim)
            _show(app, spell, aim)
    app.world.spawn(Arc([(x, y, _HAND_HEIGHT) for x, y in stops]), Fleeting(0.3))


def dash(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    body = app.world.get(caster, Body)
    body.velocity = body.walk = ahead((0, 0), app.world.get(caster, Transform).heading, spell.speed)
    app.world.add(caster, Dashing(spell.id, app.world.time + spell.reach / spell.speed))


def summon(app: App, caster: int, spell: Spell, power: float, aim: Point) -> None:
    for _ in range(spell.count):
        spot = spot_near(app, place_of(app, caster), spell.radius)
        _show(app, spell, spot)
        if enemy := app.world.try_get(spawn(app, spell.spawns, spot), Enemy):
            enemy.angry = True


EFFECTS = {effect.__name__: effect for effect in (strike, bolt, nova, heal, chain, dash, summon)}


def rush(app: App, dt: float) -> None:
    """A dash with power is a charge, which hurts the first foe in its way."""
    for entity, (dashing, body) in app.world.query(Dashing, Body):
        spell, place = spells(app)[dashing.spell], place_of(app, entity)
        _show(app, spell, place)
        if spell.power and not dashing.has_hit:
            for foe in combat.foes(app, combat.side_of(app, entity), place, spell.radius)[:1]:
                dashing.has_hit = True
                combat.hit(app, foe, spell, spell.power, place)
        if app.world.time >= dashing.until:
            app.world.remove(entity, Dashing)
            body.walk = 0, 0


def fly(app: App, dt: float) -> None:
    for entity, (missile,) in app.world.query(Missile):
        if app.world.time >= missile.bursts_at:
            _burst(app, missile, place_of(app, entity))
            app.world.despawn(entity)


def _struck(app: App, event: Struck) -> None:
    if missile := app.world.try_get(event.entity, Missile):
        place, (x, y, *_) = event.point[:2], event.normal
        _burst(app, missile, place)
        mark = spells(app)[missile.spell].scorches
        if mark and event.other is None and (x or y):
            spawn(app, mark, place, _HAND_HEIGHT, Decal={"direction": (-x, -y, 0), "reach": 0.8})


def _burst(app: App, missile: Missile, place: Point) -> None:
    spell = spells(app)[missile.spell]
    _show(app, spell, place)
    if spell.scorches:
        spawn(app, spell.scorches, place, heading=app.world.random.uniform(0, math.tau))
    for foe in combat.foes(app, missile.side, place, spell.radius):
        combat.hit(app, foe, spell, missile.power, place)


def _show(app: App, spell: Spell, place: Point) -> None:
    for prefab in spell.shows:
        spawn(app, prefab, place)

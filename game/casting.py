"""Starting a spell or a blow, and seeing it through. What each one does is in spells.py."""

from isoecs import App
from isoecs.components import Animation, Body, Transform, WalkTo

from .common import Point, add_rule, bearing, items, place_of, spawn, spells
from .components import Casting, Dashing, Fighter, Mana, Pack
from .definitions import Spell
from .spells import EFFECTS

_CHILLED = 0.4  # the share of its speed that a chilled fighter keeps


def install(app: App) -> None:
    add_rule(app, carry_on_casting)
    add_rule(app, regain_mana, every=6)


def is_busy(app: App, entity: int) -> bool:
    return app.world.has(entity, Casting) or app.world.has(entity, Dashing)


def cooldown_left(app: App, entity: int, spell: Spell) -> float:
    return max(app.world.get(entity, Fighter).ready_at.get(spell.id, 0) - app.world.time, 0)


def can_afford(app: App, entity: int, spell: Spell) -> bool:
    mana = app.world.try_get(entity, Mana)
    return mana is None or mana.points >= spell.mana


def can_cast(app: App, entity: int, spell: Spell) -> bool:
    return not cooldown_left(app, entity, spell) and can_afford(app, entity, spell)


def pace(app: App, fighter: Fighter) -> float:
    return fighter.speed * (_CHILLED if app.world.time < fighter.chilled_until else 1)


def halt(app: App, entity: int) -> None:
    app.world.try_remove(entity, WalkTo)
    app.world.get(entity, Body).walk = 0, 0


def play_clip(app: App, entity: int, clip: str, seconds: float) -> None:
    """Play a clip from its start, so that it lasts just so long."""
    animation = app.world.get(entity, Animation)
    length = sum(app.assets.sheet(animation.sheet).clip(clip)[0].durations)
    animation.clip, animation.time, animation.speed = clip, 0, length / seconds


def stand_or_walk(app: App, entity: int, is_walking: bool) -> None:
    animation, clip = app.world.get(entity, Animation), "walk" if is_walking else "idle"
    if animation.clip != clip:
        animation.clip, animation.speed = clip, 1


def cast(app: App, entity: int, spell: Spell, aim: Point) -> None:
    world, place = app.world, place_of(app, entity)
    heading = world.get(entity, Transform).heading = bearing(place, aim)
    world.get(entity, Fighter).ready_at[spell.id] = world.time + spell.cooldown
    if mana := world.try_get(entity, Mana):
        mana.spent += spell.mana
    halt(app, entity)
    play_clip(app, entity, spell.clip, spell.seconds)
    world.add(entity, Casting(spell.id, aim, world.time))
    if spell.warning:
        spawn(app, spell.warning, place, heading=heading)


def carry_on_casting(app: App, dt: float) -> None:
    world = app.world
    for entity, (casting,) in world.query(Casting):
        spell = spells(app)[casting.spell]
        share = (world.time - casting.began) / spell.seconds
        if share >= 1:
            world.remove(entity, Casting)
        if share >= 0.5 and not casting.landed:
            casting.landed = True
            if spell.sound:
                app.sound.play(spell.sound, at=place_of(app, entity), vary=0.1)
            EFFECTS[spell.effect](app, entity, spell, _power(app, entity, spell), casting.aim)


def regain_mana(app: App, dt: float) -> None:
    for _, (mana,) in app.world.query(Mana):
        mana.spent = max(mana.spent - mana.regain * dt, 0)


def _power(app: App, entity: int, spell: Spell) -> float:
    pack = app.world.try_get(entity, Pack)
    if pack is None or not spell.mana:
        return spell.power
    return spell.power * (1 + sum(items(app)[worn].magic for worn in pack.worn.values()))

"""Turning the player's keys and clicks into what the hero does."""

import bisect
import math

from isoecs import App
from isoecs.components import Arrived, Body, Transform, WalkTo
from isoecs.minimap import MinimapClicked

from . import building, casting, combat, inventory, things
from .common import Point, add_rule, ahead, bearing, heros, listen, nearby, place_of, spawn, spells, the_hero
from .components import Casting, Dashing, Enemy, Fighter, Hero, Named, Usable
from .definitions import Spell
from .events import Did, Refused

HOTBAR_KEYS = 8
_ZOOMS = (0.7, 0.85, 1, 1.25, 1.6, 2)  # a few, since each new one has the art resampled
_STROKE = 0.5  # seconds for each swing of work
_SLACK = 0.45  # cells by which a click may miss


def install(app: App) -> None:
    add_rule(app, obey)
    add_rule(app, zoom)
    listen(app, Arrived, _give_up)
    listen(app, MinimapClicked, lambda app, click: walk_to(app, (click.x, click.y)))


def hotbar(app: App) -> list[Spell]:
    return [spell for spell in spells(app).values() if spell.icon][:HOTBAR_KEYS]


def is_by_pad(app: App) -> bool:
    return any(control.startswith("pad_") for control in app.input.pressed_controls)


def pointed_at(app: App, pixel: Point) -> int:
    """The enemy, or else the usable thing, whose body is at a pixel; or 0. Leaves do not get in the way."""
    x, y = ground = app.camera.to_world(*pixel)
    for kind, slack in ((Enemy, _SLACK * 1.5), (Usable, _SLACK)):
        misses = {}
        for entity in nearby(app, kind, (x + 1.5, y + 1.5), 3.6):  # the feet of what may show there
            (foot_x, foot_y), named = place_of(app, entity), app.world.try_get(entity, Named)
            height = named.height if named else 1
            # Up the screen is towards -x and -y, so the body lies along that diagonal.
            up = min(max((foot_x - x + foot_y - y) / 2, 0), height * 1.1)
            misses[entity] = math.dist(ground, (foot_x - up, foot_y - up)) - 0.1 * height
        for entity in sorted(misses, key=misses.__getitem__):
            if misses[entity] < slack and app.gui.locate(entity, 0):  # which finds nobody who is out of sight
                return entity
    return 0


def obey(app: App, dt: float) -> None:
    entity = the_hero(app)
    if not combat.is_alive(app, entity):
        return
    hero = app.world.get(entity, Hero)
    if app.input.pressed_controls or app.input.held("go"):
        _take_orders(app, entity, hero)
    if casting.is_busy(app, entity):
        return
    right, down = app.input.vector("left", "right", "up", "down")
    body = app.world.get(entity, Body)
    if right or down:
        hero.target = 0
        app.world.try_remove(entity, WalkTo)
        heading = app.world.get(entity, Transform).heading = _on_the_ground(right, down)
        body.walk = ahead((0, 0), heading, _pace(app) * math.hypot(right, down))
    elif hero.target:
        if _pursue(app, entity, hero, dt):
            return
    elif not app.world.has(entity, WalkTo) and any(body.walk):
        body.walk = 0, 0
    casting.stand_or_walk(app, entity, math.hypot(*body.velocity) > 0.5)


def zoom(app: App, dt: float) -> None:
    if app.input.wheel and (step := app.input.pressed("wheel_up") - app.input.pressed("wheel_down")):
        level = bisect.bisect_left(_ZOOMS, app.camera.zoom) + step
        app.camera.zoom = _ZOOMS[min(max(level, 0), len(_ZOOMS) - 1)]


def walk_to(app: App, place: Point) -> None:
    entity = the_hero(app)
    if combat.is_alive(app, entity) and not casting.is_busy(app, entity):
        heros(app, Hero).target = 0
        app.world.add(entity, WalkTo(*place, _pace(app)))


def eat(app: App) -> None:
    if food := inventory.best_food(app):
        inventory.use(app, food)
    else:
        app.world.emit(Refused(app.content.text("refusal.no_food")))


def cast(app: App, spell: Spell, *, at_pointer: bool = True) -> None:
    """A spell cuts short a swing of the weapon. Away from the pointer, it is aimed at the nearest enemy."""
    world, entity = app.world, the_hero(app)
    if not combat.is_alive(app, entity) or spell.id not in heros(app, Fighter).spells:
        return
    doing = world.try_get(entity, Casting)
    if world.has(entity, Dashing) or (doing and not doing.landed and spells(app)[doing.spell].mana):
        return
    if not casting.can_afford(app, entity, spell):
        world.emit(Refused(app.content.text("refusal.no_mana")))
    elif casting.can_cast(app, entity, spell):
        casting.cast(app, entity, spell, _aim(app, entity, spell, at_pointer))
        if spell.effect == "dash":
            world.emit(Did("do", "dash"))


def _take_orders(app: App, entity: int, hero: Hero) -> None:
    pressed, place = app.input.pressed, place_of(app, entity)
    if hero.placing and app.input.pressed_controls:
        if pressed("go"):
            building.build(app, building.site(app))
            app.input.ignore(["mouse_left"])
            return
        if pressed("mouse_right"):
            hero.placing = ""
            return
    for number, spell in enumerate(hotbar(app), 1):
        if pressed(f"spell_{number}"):
            cast(app, spell, at_pointer=not is_by_pad(app))
    if pressed("eat"):
        eat(app)
    if pressed("act"):
        _set_target(hero, next(iter(nearby(app, Enemy, place, 3) or nearby(app, Usable, place, 3)), 0))
    if pressed("go"):
        _set_target(hero, pointed_at(app, app.input.pointer))
        if not hero.target:
            spawn(app, "click", app.camera.to_world(*app.input.pointer))
    if not hero.target and (pressed("go") or (app.input.held("go") and app.world.ticks % 5 == 0)):
        walk_to(app, app.camera.to_world(*app.input.pointer))


def _set_target(hero: Hero, target: int) -> None:
    if target != hero.target:
        hero.target, hero.worked = target, 0


def _pursue(app: App, entity: int, hero: Hero, dt: float) -> bool:
    """Go to the target, and fight it or work at it. True once he is there."""
    world, attack = app.world, inventory.attack(app)
    usable = world.try_get(hero.target, Usable)
    if not (usable or world.has(hero.target, Enemy)):
        hero.target = 0
        casting.halt(app, entity)
        return False
    goal = place_of(app, hero.target)
    if math.dist(place_of(app, entity), goal) > (usable.reach if usable else attack.reach):
        walk = world.try_get(entity, WalkTo)
        if walk is None or math.dist((walk.x, walk.y), goal) > 0.5:
            world.add(entity, WalkTo(*goal, _pace(app)))
        return False
    if usable:
        _work(app, entity, hero, usable, dt)
    else:
        casting.cast(app, entity, attack, goal)
    return True


def _give_up(app: App, event: Arrived) -> None:
    """On a thing that is out of reach from as near as he can get."""
    hero = app.world.try_get(event.entity, Hero)
    if hero and not event.reached and (usable := app.world.try_get(hero.target, Usable)):
        gap = math.dist(place_of(app, event.entity), place_of(app, hero.target))
        hero.target = hero.target if gap <= usable.reach else 0


def _work(app: App, entity: int, hero: Hero, usable: Usable, dt: float) -> None:
    target, goal = hero.target, place_of(app, hero.target)
    if not hero.worked:
        casting.halt(app, entity)
        app.world.get(entity, Transform).heading = bearing(place_of(app, entity), goal)
    # At the end too, since he may have spent what it needs meanwhile.
    if (not hero.worked or hero.worked + dt >= usable.seconds) and (reason := things.objection(app, target)):
        hero.target, hero.worked = 0, 0
        app.world.emit(Refused(reason))
        return
    before, hero.worked = hero.worked, hero.worked + dt
    if usable.seconds and (not before or before // _STROKE != hero.worked // _STROKE):
        casting.play_clip(app, entity, "attack", _STROKE)
    if (before + _STROKE / 2) // _STROKE != (hero.worked + _STROKE / 2) // _STROKE:
        if usable.sound:
            app.sound.play(usable.sound, at=goal, vary=0.15)
        if usable.shows:
            spawn(app, usable.shows, goal)
    if hero.worked >= usable.seconds:
        hero.target, hero.worked = 0, 0
        things.use(app, target)


def _aim(app: App, entity: int, spell: Spell, at_pointer: bool) -> Point:
    place, steer = place_of(app, entity), app.input.vector("left", "right", "up", "down")
    if spell.effect == "dash" and any(steer):
        return ahead(place, _on_the_ground(*steer), spell.reach)
    if at_pointer:
        target = pointed_at(app, app.input.pointer)
        return (
            place_of(app, target) if app.world.has(target, Enemy) else app.camera.to_world(*app.input.pointer)
        )
    for enemy in nearby(app, Enemy, place, spell.reach):
        return place_of(app, enemy)
    return ahead(place, app.world.get(entity, Transform).heading, spell.reach)


def _on_the_ground(right: float, down: float) -> float:
    """The heading of a direction on the screen, which is turned by an eighth of a circle."""
    return math.atan2(down, right) - math.pi / 4


def _pace(app: App) -> float:
    return casting.pace(app, heros(app, Fighter))

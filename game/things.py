"""What comes of using a thing or killing one: loot, lessons, ambushes, and what grows back."""

import math

from isoecs import App
from isoecs.components import Sprite, Transform

from . import combat, inventory
from .common import (
    Point,
    add_rule,
    ahead,
    bearing,
    items,
    listen,
    nearby,
    place_of,
    prefab_of,
    spawn,
    spot_near,
    the_hero,
)
from .components import Ambush, Becomes, Enemy, Health, Loot, Pickup, Returning, Teaches, Usable
from .events import Did, Died, Used

_MAGNET, _MAGNET_SPEED, _GRASP = 3.0, 6.0, 0.6
_UNSEEN = 12  # cells: nothing comes back nearer to the hero than this


def install(app: App) -> None:
    listen(app, Died, _died)
    add_rule(app, collect)
    add_rule(app, bring_back, every=60)
    add_rule(app, rest, every=30)


def gang_near(app: App, place: Point, radius: float) -> list[int]:
    return [each for each in nearby(app, Enemy, place, radius) if not app.world.get(each, Enemy).loner]


def guards(app: App, entity: int) -> list[int]:
    radius = app.world.get(entity, Usable).guarded
    return gang_near(app, place_of(app, entity), radius) if radius else []


def objection(app: App, entity: int) -> str:
    """Why a thing cannot be used now, if it cannot."""
    if guards(app, entity):
        return app.content.text("refusal.guarded")
    if short := inventory.lacking(app, app.world.get(entity, Usable).needs):
        return app.content.text("refusal.needs", items=inventory.listed(app, short))
    return ""


def use(app: App, entity: int) -> None:
    world, place = app.world, place_of(app, entity)
    inventory.spend(app, world.get(entity, Usable).needs)
    world.get(entity, Usable).needs = {}
    for item, amount in _roll(app, entity).items():
        inventory.gain(app, item, amount)
    if teaches := world.try_get(entity, Teaches):
        inventory.learn(app, teaches.spell)
    if ambush := world.try_get(entity, Ambush):
        for prefab, count in ambush.enemies.items():
            for _ in range(count):
                spawn(app, "rising", spot := spot_near(app, place, 5.5))
                spawn(app, prefab, spot, Enemy={"angry": True})
    world.emit(Did("use", prefab_of(app, entity)))
    world.emit(Used(entity))
    if _succeed(app, entity):
        world.despawn(entity)


def collect(app: App, dt: float) -> None:
    """Loot that has come to rest flies to a hero who is near."""
    world, goal = app.world, place_of(app, the_hero(app))
    for entity, (pickup, at) in world.query(Pickup, Transform):
        distance = math.dist(place := (at.x, at.y), goal)
        if distance > _MAGNET or app.tweens.is_running(entity):
            continue
        at.x, at.y = ahead(place, bearing(place, goal), _MAGNET_SPEED * dt)
        if distance < _GRASP:
            inventory.gain(app, pickup.item, pickup.amount)
            world.despawn(entity)


def bring_back(app: App, dt: float) -> None:
    for entity, (returning,) in app.world.query(Returning):
        if app.world.time >= returning.due:
            place = place_of(app, entity)
            if math.dist(place, place_of(app, the_hero(app))) > _UNSEEN:
                app.world.despawn(entity)
                spawn(app, returning.prefab, place)


def rest(app: App, dt: float) -> None:
    hero = the_hero(app)
    if not (combat.is_alive(app, hero) and app.world.get(hero, Health).lost):
        return
    if (fire := inventory.hearth(app)) and not any(enemy.angry for _, (enemy,) in app.world.query(Enemy)):
        combat.heal(app, hero, fire.mends * dt)


def _died(app: App, event: Died) -> None:
    place = place_of(app, event.entity)
    for item, amount in _roll(app, event.entity).items():
        drop = spawn(app, "drop", spot_near(app, place, 0.6))
        app.world.add(
            drop, Pickup(item, amount), Sprite(items(app)[item].icon, scale=0.6, box=(0.3, 0.3, 0.5))
        )
        app.tweens.start(drop, Transform, "z", 0.05, 0.7, start=1.2, ease="bounce_out")
    _succeed(app, event.entity)
    for kind in (Usable, Loot):
        app.world.try_remove(event.entity, kind)


def _roll(app: App, entity: int) -> dict[str, int]:
    loot = app.world.try_get(entity, Loot)
    rolls = {item: int(mean + app.world.random.random()) for item, mean in loot.items.items()} if loot else {}
    return {item: amount for item, amount in rolls.items() if amount}


def _succeed(app: App, entity: int) -> bool:
    """Put in its place what it becomes, if that is said."""
    world = app.world
    if becomes := world.try_get(entity, Becomes):
        place = place_of(app, entity)
        heir = spawn(app, becomes.prefab, place) if becomes.prefab else 0
        if becomes.back:
            returning = Returning(prefab_of(app, entity), world.time + becomes.back)
            world.add(heir or world.spawn(Transform(*place)), returning)
    return becomes is not None

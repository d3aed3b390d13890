"""How enemies notice the hero, move, and choose what to do. Those far from him sleep."""

import math
from typing import NamedTuple

import numpy as np

from isoecs import App
from isoecs.components import Body, Transform, WalkTo

from . import casting, combat
from .common import Point, add_rule, ahead, bearing, listen, nearby, place_of, spells, spot_near, the_hero
from .components import Enemy, Fighter, Health
from .definitions import Spell
from .events import Hurt

_AWAKE = 20  # cells from the hero
_GIVES_UP = 14
_LEASH = 16  # cells from home
_EARSHOT = 4.5


class View(NamedTuple):
    """What an enemy knows of the hero."""

    distance: float
    straight: float
    """The heading at him."""
    way: float
    """The heading of the path to him."""
    is_clear: bool
    is_ready: bool
    """Whether its first spell is."""
    hand: int
    """1 or -1: the way that it likes to circle."""


def chase(view: View) -> float | None:
    """Each behaviour gives the heading to walk in, or None to stand."""
    return view.way if view.distance > 1.1 else None


def sidle(view: View) -> float | None:
    """Closes in a spiral."""
    return view.way + 0.7 * view.hand if view.distance > 1.1 else None


def swoop(view: View) -> float | None:
    """Darts in to bite, and wheels out of reach until it can again."""
    if view.is_ready or view.distance > 4:
        return view.way
    return view.straight + view.hand * (2.4 if view.distance < 2.5 else 1.5)


def kite(view: View) -> float | None:
    """Keeps a throw away, and sidesteps between throws."""
    if not view.is_clear or view.distance > 6.5:
        return view.way
    return view.straight + view.hand * (2.6 if view.distance < 3.5 else 1.5)


def support(view: View) -> float | None:
    """Hangs back, and flees from a hero who comes near."""
    if view.distance < 4:
        return view.straight + view.hand * 2.8
    return view.way if view.distance > 7 else None


BEHAVIOURS = {behaviour.__name__: behaviour for behaviour in (chase, sidle, swoop, kite, support)}


def install(app: App) -> None:
    flow = None

    def think(app: App, dt: float) -> None:
        nonlocal flow
        hero = the_hero(app)
        goal = place_of(app, hero)
        hunters = _rouse(app, goal, combat.is_alive(app, hero))
        if not hunters:
            return
        # One search serves them all, and is repeated only when the hero changes cell.
        flow = flow or app.navigation.flow(goal, within=_AWAKE * 1.5)
        flow.aim(goal)
        places = np.array([place_of(app, each) for each in hunters])
        ways = flow.directions(*places.T).tolist()
        clear = app.navigation.lines_of_sight(places, goal).tolist()
        for entity, way, is_clear in zip(hunters, ways, clear, strict=True):
            _hunt(app, entity, goal, way, is_clear)

    add_rule(app, think, every=5)
    listen(app, Hurt, lambda app, event: _alert(app, event.entity))


def _rouse(app: App, goal: Point, is_hero_alive: bool) -> list[int]:
    """Let enemies notice or forget the hero, and return those that are free to go after him."""
    hunters = []
    for entity, (enemy, at) in app.world.query(Enemy, Transform):
        distance = math.dist(place := (at.x, at.y), goal)
        if (distance > _AWAKE and not enemy.angry) or casting.is_busy(app, entity):
            continue
        enemy.home = enemy.home or place
        has_lost_him = distance > _GIVES_UP or (distance > _EARSHOT and math.dist(place, enemy.home) > _LEASH)
        if enemy.angry and (not is_hero_alive or (has_lost_him and not enemy.raiding)):
            enemy.angry, app.world.get(entity, Health).lost = False, 0
            app.world.add(entity, WalkTo(*enemy.home, app.world.get(entity, Fighter).speed))
        elif enemy.angry:
            hunters.append(entity)
        elif (
            is_hero_alive
            and not has_lost_him
            and distance < enemy.sight
            and app.navigation.line_of_sight(place, goal)
        ):
            _alert(app, entity)
        else:
            _wander(app, entity, enemy.home)
    return hunters


def _alert(app: App, entity: int) -> None:
    """It turns on the hero, and so do its fellows near it."""
    if (enemy := app.world.try_get(entity, Enemy)) and not enemy.angry:
        for other in nearby(app, Enemy, place_of(app, entity), _EARSHOT):
            friend = app.world.get(other, Enemy)
            friend.angry |= other == entity or not (friend.loner or enemy.loner)


def _wander(app: App, entity: int, home: Point) -> None:
    world = app.world
    if not world.has(entity, WalkTo) and world.random.random() < 0.012:
        speed = world.get(entity, Fighter).speed * 0.4
        world.add(entity, WalkTo(*spot_near(app, home, 1.5), speed, patience=1))
    casting.stand_or_walk(app, entity, world.has(entity, WalkTo))


def _hunt(app: App, entity: int, goal: Point, way: Point, is_clear: bool) -> None:
    world, place = app.world, place_of(app, entity)
    fighter, distance, straight = world.get(entity, Fighter), math.dist(place, goal), bearing(place, goal)
    book = spells(app)
    known = [book[each] for each in fighter.spells]
    ready = [spell for spell in known if casting.can_cast(app, entity, spell)]
    for spell in ready:
        if aim := _aim(app, entity, spell, goal if is_clear else None):
            casting.cast(app, entity, spell, aim)
            return
    view = View(
        distance,
        straight,
        way=bearing((0, 0), way) if any(way) and distance > 1.5 else straight,
        is_clear=is_clear,
        is_ready=known[:1] == ready[:1],
        hand=1 if (entity + int(world.time / 3)) % 2 else -1,
    )
    heading = BEHAVIOURS[world.get(entity, Enemy).behaviour](view)
    casting.halt(app, entity)
    casting.stand_or_walk(app, entity, heading is not None)
    world.get(entity, Transform).heading = straight if heading is None else heading
    if heading is not None:
        world.get(entity, Body).walk = ahead((0, 0), heading, casting.pace(app, fighter))


def _aim(app: App, entity: int, spell: Spell, goal: Point | None) -> Point | None:
    """Where a spell is worth casting now, if anywhere. `goal` is the hero, if he is in sight."""
    world, place = app.world, place_of(app, entity)
    if world.get(entity, Health).share > spell.below:
        return None
    if spell.effect == "heal":
        friends = combat.friends(app, "enemy", place, spell.reach)
        return next((place_of(app, each) for each in friends if world.get(each, Health).share < 0.7), None)
    if goal and spell.least <= math.dist(place, goal) <= spell.reach:
        return goal
    if spell.effect == "strike":  # a palisade in the way
        return next((place_of(app, each) for each in combat.foes(app, "enemy", place, spell.reach)), None)
    return None

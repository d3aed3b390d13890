"""The journal: counting deeds, finishing quests, and pointing the way."""

import math
from collections.abc import Iterable

from isoecs import App
from isoecs.components import Transform

from . import inventory
from .common import add_rule, heros, items, listen, nearby, place_of, prefab_of, quests, recipes, the_hero
from .components import Enemy, Health, Journal, Loot, Named, Passage, Pickup, Usable
from .definitions import Goal, Quest, Recipe
from .events import Announced, Did, Progressed

_BERTH = 11  # cells


def install(app: App) -> None:
    listen(app, Did, _count)
    add_rule(app, finish_quests, every=10)


def open_quests(app: App) -> list[Quest]:
    done = set(heros(app, Journal).done)
    return [quest for quest in quests(app).values() if quest.id not in done and done.issuperset(quest.after)]


def progress(app: App, goal: Goal) -> int:
    return min(heros(app, Journal).tally.get(goal.key, 0), goal.amount)


def goals_left(app: App, quest: Quest) -> list[Goal]:
    return [goal for goal in quest.goals if progress(app, goal) < goal.amount]


def describe(app: App, goal: Goal) -> str:
    text = app.content.text
    if goal.deed == "do":
        return text(f"goal.{goal.what}")
    if goal.deed in ("gain", "build"):
        return text(f"goal.{goal.deed}", what=text(items(app)[goal.what].name))
    prefab = app.content.prefabs[goal.what]
    name = text(prefab.get(Named).name) if Named in prefab else goal.what
    return text(prefab.get(Usable).verb if Usable in prefab else "goal.slay", what=name)


def recipe_for(app: App, item: str) -> Recipe | None:
    return next((recipe for recipe in recipes(app).values() if recipe.makes == item), None)


def lead(app: App, goal: Goal) -> int:
    """Where to go next for a goal: to its object, to what that takes, or to the way out. 0 for nowhere."""
    if goal.deed in ("gain", "build"):
        item = next_ingredient(app, goal.what)
        is_in_hand = goal.deed == "build" and inventory.count(app, goal.what)
        return 0 if is_in_hand or recipe_for(app, item) else source_of(app, item)
    if goal.deed == "do":
        return 0
    place = place_of(app, the_hero(app))
    found = nearby(app, Enemy if goal.deed == "slay" else Usable, place)
    return _safest(app, (each for each in found if prefab_of(app, each) == goal.what))


def next_ingredient(app: App, item: str, depth: int = 8) -> str:
    """The first thing to find or make on the way to an item, which may be the item itself."""
    recipe = recipe_for(app, item)
    short = inventory.lacking(app, recipe.needs) if recipe and depth else {}
    return next_ingredient(app, next(iter(short)), depth - 1) if short else item


def source_of(app: App, item: str) -> int:
    """The nearest place where an item lies, or is sure to be had."""
    world, place = app.world, place_of(app, the_hero(app))
    for entity in nearby(app, Pickup, place):
        if world.get(entity, Pickup).item == item:
            return entity
    rich = (each for each in nearby(app, Loot, place) if world.get(each, Loot).items.get(item, 0) >= 1)
    wild = (each for each in rich if not world.has(each, Health, Usable))  # not his own palisades
    return _safest(app, wild)


def finish_quests(app: App, dt: float) -> None:
    journal, text = heros(app, Journal), app.content.text
    journal.seconds += dt
    for quest in open_quests(app):
        if not goals_left(app, quest):
            journal.done.append(quest.id)
            heros(app, Health).maximum += quest.vigour
            for item, amount in quest.reward.items():
                inventory.gain(app, item, amount)
            gains = [
                inventory.listed(app, quest.reward),
                quest.vigour and text("news.vigour", amount=quest.vigour),
            ]
            detail = ", ".join(each for each in gains if each)
            app.world.emit(Announced(text("news.quest", quest=text(quest.name)), detail))
            app.world.emit(Progressed())


def _count(app: App, event: Did) -> None:
    tally, key = heros(app, Journal).tally, Goal(event.deed, event.what, 1).key
    tally[key] = tally.get(key, 0) + event.amount


def _safest(app: App, candidates: Iterable[int]) -> int:
    """The first with no gang near it or half way to it, or else the first; or if there is none, the way out."""
    risky, (x, y) = [], place_of(app, the_hero(app))
    gang = [(at.x, at.y) for _, (enemy, at) in app.world.query(Enemy, Transform) if not enemy.loner]
    for entity in candidates:
        place = place_of(app, entity)
        half_way = (x + place[0]) / 2, (y + place[1]) / 2
        spots = (place, half_way) if math.dist(place, half_way) > _BERTH / 2 else (place,)
        if not any(math.dist(spot, enemy) <= _BERTH for spot in spots for enemy in gang):
            return entity
        risky.append(entity)
    return risky[0] if risky else next((entity for entity, _ in app.world.query(Passage)), 0)

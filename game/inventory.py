"""The hero's pack: gaining, wearing, eating and crafting."""

import math
from collections.abc import Mapping

from isoecs import App
from isoecs.components import Animation, Transform

from . import combat
from .common import heros, items, place_of, spells, the_hero
from .components import Fighter, Health, Hearth, Hero, Pack
from .definitions import Item, Recipe, Spell
from .events import Announced, Did, Refused


def count(app: App, item: str) -> int:
    return heros(app, Pack).items.get(item, 0)


def lacking(app: App, needs: Mapping[str, int]) -> dict[str, int]:
    return {item: short for item, amount in needs.items() if (short := amount - count(app, item)) > 0}


def listed(app: App, amounts: Mapping[str, int]) -> str:
    text = app.content.text
    return ", ".join(
        text("amount", count=amount, item=text(items(app)[item].name)) for item, amount in amounts.items()
    )


def stow(app: App, item: str, amount: int) -> None:
    """Change what the pack holds, with no news of it."""
    held = heros(app, Pack).items
    held[item] = held.get(item, 0) + amount
    if held[item] <= 0:
        del held[item]


def gain(app: App, item: str, amount: int = 1) -> None:
    stow(app, item, amount)
    app.world.emit(Did("gain", item, amount))


def spend(app: App, needs: Mapping[str, int]) -> None:
    for item, amount in needs.items():
        stow(app, item, -amount)


def use(app: App, item: Item) -> None:
    """Do with an item in the pack whatever it is for."""
    if item.slot:
        wear(app, item)
    elif item.builds:
        heros(app, Hero).placing = item.id
    elif item.teaches:
        spend(app, {item.id: 1})
        learn(app, item.teaches)
    elif item.heals and not heros(app, Health).lost:
        app.world.emit(Refused(app.content.text("refusal.not_hurt")))
    elif item.heals:
        spend(app, {item.id: 1})
        combat.heal(app, the_hero(app), item.heals)
        app.sound.play("eat")
        app.world.emit(Did("do", "eat"))


def best_food(app: App) -> Item | None:
    """What comes nearest to healing just the health that he lacks."""
    lost = heros(app, Health).lost
    foods = [item for each in heros(app, Pack).items if (item := items(app)[each]).heals]
    return min(foods, key=lambda food: abs(food.heals - lost), default=None)


def wear(app: App, item: Item) -> None:
    assert item.slot is not None
    take_off(app, item)
    spend(app, {item.id: 1})
    heros(app, Pack).worn[item.slot] = item.id
    show_gear(app)


def take_off(app: App, item: Item) -> None:
    """Put back in the pack whatever is worn where this item goes."""
    if item.slot and (worn := heros(app, Pack).worn.pop(item.slot, None)):
        stow(app, worn, 1)
        show_gear(app)


def attack(app: App) -> Spell:
    weapon = heros(app, Pack).worn.get("weapon")
    return spells(app)[(weapon and items(app)[weapon].attack) or heros(app, Hero).fists]


def learn(app: App, spell_id: str) -> None:
    known, spell, text = heros(app, Fighter).spells, spells(app)[spell_id], app.content.text
    if spell_id not in known:
        known.append(spell_id)
        app.world.emit(Announced(text("news.learned", spell=text(spell.name)), text(spell.about)))


def hearth(app: App) -> Hearth | None:
    """The fire that the hero stands by."""
    place = place_of(app, the_hero(app))
    fires = app.world.query(Hearth, Transform)
    return next((fire for _, (fire, at) in fires if math.dist((at.x, at.y), place) <= fire.radius), None)


def can_craft(app: App, recipe: Recipe) -> bool:
    return not lacking(app, recipe.needs) and (not recipe.at_fire or hearth(app) is not None)


def craft(app: App, recipe: Recipe) -> None:
    """New gear is put on, and a new building is ready to place."""
    if can_craft(app, recipe):
        spend(app, recipe.needs)
        gain(app, recipe.makes, recipe.count)
        app.sound.play("craft")
        if not (made := items(app)[recipe.makes]).heals:
            use(app, made)


def show_gear(app: App) -> None:
    layers = (items(app)[worn].layer for worn in heros(app, Pack).worn.values())
    heros(app, Animation).layers = tuple(sorted(filter(None, layers)))

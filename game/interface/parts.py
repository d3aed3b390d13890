"""Colours and widgets that several screens share."""

from isoecs import App
from isoecs.gui import Column, Item, Label, Span, Widget

from .. import quests
from ..common import items, spells
from ..definitions import Quest

GOLD, GREEN, RED, BLUE, MUTED = "#ffd27a", "#9be37f", "#ff7a66", "#5aa9f0", "#c9b493"


def explained(name: str, *lines: str) -> list[str | Span]:
    return [Span(name, GOLD, bold=True), *(f"\n{line}" for line in lines if line)]


def item_facts(app: App, item_id: str) -> list[str]:
    item, text = items(app)[item_id], app.content.text
    facts = {
        "fact.damage": item.attack and spells(app)[item.attack].power,
        "fact.armour": item.armour * 100,
        "fact.magic": item.magic * 100,
        "fact.heals": item.heals,
    }
    lines = [text(item.about)] if item.about else []
    return lines + [text(key, amount=amount) for key, amount in facts.items() if amount]


def shown_item(app: App, item_id: str, count: int = 1) -> Item:
    item = items(app)[item_id]
    name = app.content.text(item.name)
    return Item(name, item.icon, count, tooltip=explained(name, *item_facts(app, item_id)), data=item_id)


def quest_card(app: App, quest: Quest, *, in_full: bool) -> Widget:
    card = Column(Label(app.content.text(quest.name), color=GOLD, bold=True), gap=2)
    if in_full:
        card.add(Label(app.content.text(quest.about), size=13))
    for goal in quest.goals:
        done = quests.progress(app, goal)
        count = f"  {done}/{goal.amount}" if goal.amount > 1 else ""
        color = GREEN if done == goal.amount else MUTED
        card.add(Label(f"• {quests.describe(app, goal)}{count}", size=13, color=color))
    return card

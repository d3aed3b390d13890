"""Colours and widgets that several screens share."""

from collections.abc import Callable

from isoecs import App
from isoecs.gui import Bar, Column, Item, Label, Slot, Span, Widget

from .. import quests
from ..common import items, spells
from ..components import Health, Mana
from ..definitions import Quest

GOLD, GREEN, RED, BLUE, MUTED = "#ffd27a", "#9be37f", "#ff7a66", "#5aa9f0", "#c9b493"
PAGES = ("pack", "crafting", "journal")


class PageSlot(Slot):
    """A button that looks like the hotbar's slots."""

    def pointer_moved(self, at: tuple[float, float]) -> None:
        """Its picture cannot be dragged away."""


def page_slot(app: App, page: str, open_page: Callable[[str], object]) -> Slot:
    picture = Item(app.content.text(f"page.{page}"), f"{page}_page")
    return PageSlot(
        picture, hint=app.content.text(f"key.{page}"), name=page, on_click=lambda _: open_page(page)
    )


def show_pool(bar: Bar, pool: Health | Mana) -> Bar:
    bar.value = round(pool.points)
    bar.maximum = pool.maximum
    bar.text = f"{pool.points:.0f} / {pool.maximum:.0f}"
    return bar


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

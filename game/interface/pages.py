"""The pack, the crafting list and the journal. Each pauses the game, and is made afresh when it changes."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from isoecs import App, Scene, World
from isoecs.gui import (
    Bar,
    Button,
    Column,
    Grid,
    Item,
    Label,
    Panel,
    Picture,
    Row,
    Scroll,
    Separator,
    Slot,
    Spacer,
    Span,
    Widget,
)

from .. import combat, controls, inventory, quests
from ..common import heros, items, recipes, the_hero
from ..common import quests as all_quests
from ..components import Health, Hero, Journal, Pack
from ..definitions import GearSlot, Recipe
from .parts import GOLD, GREEN, MUTED, PAGES, RED, explained, item_facts, quest_card, show_pool, shown_item

_COLUMNS, _ROWS, _WIDTH = 10, 4, 760


class Page(Scene):
    def __init__(self, app: App, name: str, fill: Callable[["Page"], list[Widget]]) -> None:
        super().__init__(pauses=True, hides=True, systems=[self.turn_page])
        self.app, self._name, self._fill = app, name, fill
        self._is_by_pad = False
        self._panel: Panel = self.add(Panel(anchor="top", offset=(0, 90), width=_WIDTH, gap=12))

    def enter(self) -> None:
        heros(self.app, Hero).placing = ""
        self._is_by_pad = controls.is_by_pad(self.app)
        self._refill()

    def after(self, action: Callable[[], object]) -> None:
        """Do something and show its result; or close, if there is now a building to place."""
        action()
        if heros(self.app, Hero).placing:
            self.app.scenes.pop()
        else:
            self._refill()

    def turn_page(self, world: World, dt: float) -> None:
        if self.app.input.pressed_controls and not self._is_by_pad:  # on a pad, those keys move the focus
            for name in filter(self.app.input.pressed, set(PAGES) - {self._name}):
                self._turn_to(name)
                return
        if self.app.input.pressed("pause") or self.app.input.pressed(self._name):
            self.app.scenes.pop()

    def _turn_to(self, name: str) -> None:
        if self.app.scenes.next == self._name != name:
            self.app.scenes.pop()
            self.app.scenes.push(name)

    def _refill(self) -> None:
        text = self.app.content.text
        tabs = [
            Button(
                text(f"page.{name}"),
                partial(self._turn_to, name),
                icon=f"{name}_page",
                primary=name == self._name,
            )
            for name in PAGES
        ]
        close = Button(text("button.close"), self.app.scenes.pop, name="close")
        self._panel.clear()
        for widget in (Row(*tabs, Spacer(), close), Separator(), *self._fill(self)):
            self._panel.add(widget)
        if self._is_by_pad:
            self.app.gui.focus(self._panel)


def install(app: App) -> None:
    pages = {"pack": _pack, "crafting": _crafting, "journal": _journal}
    for name, fill in pages.items():
        app.scenes.add(name, Page(app, name, fill))

    def open_pages(world: World, dt: float) -> None:
        if app.input.pressed_controls and app.scenes.next == "play" and combat.is_alive(app, the_hero(app)):
            for name in filter(app.input.pressed, [*pages, "pause"]):
                app.scenes.push(name)
                break

    app.scenes["play"].add_system(open_pages)


def _pack(page: Page) -> list[Widget]:
    app, pack, text = page.app, heros(page.app, Pack), page.app.content.text

    def acting(action: Callable[..., None]) -> Callable[[Slot], object]:
        def act(slot: Slot) -> None:
            if slot.item:
                page.after(partial(action, app, items(app)[slot.item.data]))

        return act

    def fits(where: str, item: Item) -> bool:
        return items(app)[item.data].slot == where

    def rearranged(_: Slot) -> None:
        """After a drag, the slots say where everything is."""
        pack.items = {}
        for item in filter(None, (slot.item for slot in slots)):
            pack.items[item.data] = pack.items.get(item.data, 0) + item.count
        pack.worn = {where: slot.item.data for where, slot in gear.items() if slot.item}
        inventory.show_gear(app)
        for pile in (slot.item for slot in gear.values() if slot.item and slot.item.count > 1):
            page.after(partial(inventory.stow, app, pile.data, pile.count - 1))  # he wears only one

    use, take_off = acting(inventory.use), acting(inventory.take_off)
    held: list[Item | None] = [shown_item(app, *each) for each in pack.items.items()]
    held += [None] * max(_COLUMNS * _ROWS - len(held), -len(held) % _COLUMNS)
    slots = [Slot(item, on_click=use, on_use=use, on_change=rearranged) for item in held]
    gear: dict[GearSlot, Slot] = {
        where: Slot(
            shown_item(app, pack.worn[where]) if where in pack.worn else None,
            accepts=partial(fits, where),
            on_click=take_off,
            on_use=take_off,
            on_change=rearranged,
            name=where,
        )
        for where in get_args(GearSlot)
    }
    worn = [Row(slot, Label(text(f"slot.{where}"), color=MUTED)) for where, slot in gear.items()]
    health = show_pool(Bar(height=22), heros(app, Health))
    return [
        Row(
            Column(*worn, Spacer(), health, gap=4),
            Spacer(),
            Grid(*slots, columns=_COLUMNS, gap=4),
            align="stretch",
        ),
        Label(text("page.pack_help"), size=13, color=MUTED),
    ]


def _crafting(page: Page) -> list[Widget]:
    goals = (goal for quest in quests.open_quests(page.app) for goal in quests.goals_left(page.app, quest))
    wanted = {goal.what for goal in goals}
    cards = [_recipe_card(page, recipe, recipe.makes in wanted) for recipe in recipes(page.app).values()]
    return [Grid(*cards, columns=2, gap=14)]


def _recipe_card(page: Page, recipe: Recipe, is_wanted: bool) -> Widget:
    app, text = page.app, page.app.content.text
    made = items(app)[recipe.makes]
    needs = []
    for item, amount in recipe.needs.items():
        held = inventory.count(app, item)
        words = f"{text(items(app)[item].name)} {held}/{amount}   "
        needs.append(Span(words, GREEN if held >= amount else RED))
    if recipe.at_fire:
        needs.append(Span(text("page.at_fire"), GREEN if inventory.hearth(app) else RED))
    name, is_possible = text(made.name), inventory.can_craft(app, recipe)
    note = Span(f"  {text('page.wanted')}", GOLD, size=12)
    craft = partial(page.after, partial(inventory.craft, app, recipe))
    return Row(
        Picture(made.icon, width=40, height=40, tooltip=explained(name, *item_facts(app, made.id))),
        Column(Label([Span(name, bold=True), *[note] * is_wanted]), Label(needs, size=12), gap=0, width=236),
        Button(text("button.craft"), craft, primary=is_possible, enabled=is_possible, name=recipe.id),
        align="center",
    )


def _journal(page: Page) -> list[Widget]:
    app = page.app
    cards = [quest_card(app, quest, in_full=True) for quest in quests.open_quests(app)]
    done = [app.content.text(all_quests(app)[quest].name) for quest in heros(app, Journal).done]
    past = Label(
        [Span(app.content.text("page.done"), GOLD, bold=True), *(f"\n• {name}" for name in done)], size=13
    )
    return [Row(Scroll(Column(*cards, gap=12), height=320), Column(past, width=200), align="start", gap=20)]

"""What is always on the screen during play: vitals, hotbar, quests, clock and minimap."""

from functools import partial

from isoecs import App
from isoecs.components import DayCycle
from isoecs.gui import Bar, Button, Canvas, Column, Item, Label, Panel, Rect, Row, Skin, Slot

from .. import casting, combat, controls, inventory, quests
from ..common import add_rule, heros, listen, the_hero
from ..components import Enemy, Fighter, Health, Journal, Mana, Named, Raids
from ..definitions import Goal
from ..events import Began, Did, Progressed
from .parts import BLUE, GOLD, explained, quest_card, shown_item

_TRACKED = 3
_MINIMAP_FRAME = Skin(fill="#e2b270", fill_to="#8e5c34", border="#40281c", shadow=6)


class SpellSlot(Slot):
    """A slot with a shutter, which sinks as its spell cools down."""

    looks = Slot.looks | {"shut"}
    shut = 0.0

    def paint(self, canvas: Canvas) -> None:
        super().paint(canvas)
        area = canvas.area.inset(canvas.style.px(2))
        height = round(area.height * self.shut)
        canvas.fill(Rect(area.left, area.bottom - height, area.width, height), "#0c0806b0")


class Hud:
    def __init__(self, app: App) -> None:
        self._app, add, text = app, app.scenes["play"].add, app.content.text
        self._tracker = add(Panel(anchor="top_left", width=270, gap=8, padding=10, solid=False, opacity=0.93))
        self._is_stale = True
        self._slots = [
            SpellSlot(hint=str(index + 1), on_click=partial(self._cast, index))
            for index in range(controls.HOTBAR_KEYS)
        ]
        self._food = Slot(hint="Q", name="food", on_click=lambda _: controls.eat(app))
        add(Panel(Row(*self._slots, self._food, gap=5), padding=7, anchor="bottom"))
        self._health = add(Bar(width=170, height=22, anchor="bottom", offset=(-87, -68)))
        self._mana = add(Bar(width=170, height=22, anchor="bottom", offset=(87, -68), color=BLUE))
        self._boss = add(Bar(width=380, height=24, anchor="top", color="#b04ad0", visible=False))
        self._clock = Label(align="center", color=GOLD, bold=True, size=13)
        add(Panel(self._clock, anchor="top_right", offset=(-20, 176), width=130, padding=4, solid=False))
        pages = {"pack": "hide", "crafting": "rope", "journal": "sail", "pause": None}
        buttons = [
            Button(text(f"button.{page}"), partial(app.scenes.push, page), icon=icon, name=page)
            for page, icon in pages.items()
        ]
        add(Column(*buttons, gap=4, anchor="bottom_right"))
        add(app.minimap)
        app.minimap.show(
            round=True, zoom=6, width=170, height=170, outline=False, moves_camera=False, skin=_MINIMAP_FRAME
        )
        app.minimap.close()

    def outdate(self, *_: object) -> None:
        self._is_stale = True

    def refresh_hud(self, app: App, dt: float) -> None:
        health, mana = heros(app, Health), heros(app, Mana)
        for bar, pool in ((self._health, health), (self._mana, mana)):
            bar.value, bar.maximum = round(pool.points), pool.maximum
            bar.text = f"{pool.points:.0f} / {pool.maximum:.0f}"
        if combat.is_alive(app, the_hero(app)):
            self._show_hotbar()
        self._show_boss()
        self._show_clock()
        if self._is_stale:
            self._is_stale = False
            self._show_quests()

    def _cast(self, index: int, _: Slot) -> None:
        controls.cast(self._app, controls.hotbar(self._app)[index], at_pointer=False)

    def _show_hotbar(self) -> None:
        app, hero, text = self._app, the_hero(self._app), self._app.content.text
        spells, known = controls.hotbar(app), heros(app, Fighter).spells
        for index, slot in enumerate(self._slots):
            slot.visible = index < len(spells)
            if not slot.visible or (spell := spells[index]).id not in known:
                slot.item, slot.shut = None, 0
                continue
            if slot.item is None:
                lines = text(spell.about), text("fact.mana", amount=spell.mana) if spell.mana else ""
                slot.item = Item(text(spell.name), spell.icon, tooltip=explained(text(spell.name), *lines))
            wait = casting.cooldown_left(app, hero, spell) / (spell.cooldown or 1)
            slot.shut = round(wait, 1) if casting.can_afford(app, hero, spell) else 1
        food = inventory.best_food(app)
        count, shown = inventory.count(app, food.id) if food else 0, self._food.item
        if food is None:
            self._food.item = None
        elif shown is None or (shown.data, shown.count) != (food.id, count):
            self._food.item = shown_item(app, food.id, count)

    def _show_boss(self) -> None:
        world = self._app.world
        boss = next((entity for entity, (enemy,) in world.query(Enemy) if enemy.boss and enemy.angry), 0)
        self._boss.visible = bool(boss)
        if boss:
            self._boss.value = world.get(boss, Health).share
            self._boss.text = self._app.content.text(world.get(boss, Named).name)

    def _show_clock(self) -> None:
        text = self._app.content.text
        for _, (raids, sky) in self._app.world.query(Raids, DayCycle):
            key = "clock.day" if raids.next_wave is None else "clock.night"
            self._clock.text = text(key, day=raids.survived + 1, hour=int(sky.hour))
            return
        self._clock.text = text("clock.underground")

    def _show_quests(self) -> None:
        tracked = quests.open_quests(self._app)[:_TRACKED]
        self._tracker.clear()
        self._tracker.visible = bool(tracked)
        for quest in tracked:
            self._tracker.add(quest_card(self._app, quest, in_full=quest is tracked[0]))

    def count(self, app: App, event: Did) -> None:
        before = heros(app, Journal).tally[Goal(event.deed, event.what, 1).key] - event.amount
        goals = (goal for quest in quests.open_quests(app) for goal in quest.goals)
        self._is_stale |= any(goal[:2] == (event.deed, event.what) and before < goal.amount for goal in goals)


def install(app: App) -> None:
    hud = Hud(app)
    add_rule(app, hud.refresh_hud, every=4)
    listen(app, Did, hud.count)
    listen(app, Progressed, hud.outdate)
    listen(app, Began, hud.outdate)

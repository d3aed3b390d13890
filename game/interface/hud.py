"""What is always on the screen during play: vitals, hotbar, quests, clock and minimap."""

from functools import partial

from isoecs import App
from isoecs.components import DayCycle
from isoecs.gui import Bar, Canvas, Item, Label, Panel, Rect, Row, Skin, Slot

from .. import casting, combat, controls, inventory, quests
from ..common import add_rule, heros, listen, the_hero
from ..components import Enemy, Fighter, Health, Journal, Mana, Named, Raids
from ..definitions import Goal, Spell
from ..events import Began, Did, Progressed
from .parts import BLUE, GOLD, PAGES, explained, page_slot, quest_card, show_pool, shown_item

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
        self._spells: list[tuple[str, bool]] = []
        self._slots = [
            SpellSlot(on_click=partial(self._cast, index)) for index in range(controls.HOTBAR_KEYS)
        ]
        self._food = Slot(hint=text("key.eat"), name="food", on_click=lambda _: controls.eat(app))
        add(Panel(Row(*self._slots, self._food, gap=5), padding=7, anchor="bottom"))
        self._health = add(Bar(width=170, height=22, anchor="bottom", offset=(-87, -68)))
        self._mana = add(Bar(width=170, height=22, anchor="bottom", offset=(87, -68), color=BLUE))
        self._boss = add(Bar(width=380, height=24, anchor="top", color="#b04ad0", visible=False))
        self._clock = Label(align="center", color=GOLD, bold=True, size=13)
        add(Panel(self._clock, anchor="top_right", offset=(-20, 176), width=130, padding=4, solid=False))
        pages = [page_slot(app, page, app.scenes.push) for page in (*PAGES, "pause")]
        add(Panel(Row(*pages, gap=5), padding=7, anchor="bottom_right"))
        add(app.minimap)
        app.minimap.show(
            round=True, zoom=6, width=170, height=170, outline=False, moves_camera=False, skin=_MINIMAP_FRAME
        )
        app.minimap.close()

    def outdate(self, *_: object) -> None:
        self._is_stale = True

    def refresh_hud(self, app: App, dt: float) -> None:
        show_pool(self._health, heros(app, Health))
        show_pool(self._mana, heros(app, Mana))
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
        app, hero = self._app, the_hero(self._app)
        spells, known = controls.hotbar(app), heros(app, Fighter).spells
        if [(spell.id, spell.id in known) for spell in spells] != self._spells:
            self._spells = [(spell.id, spell.id in known) for spell in spells]
            self._fill_hotbar(spells, known)
        for slot, spell in zip(self._slots, spells, strict=False):
            wait = casting.cooldown_left(app, hero, spell) / (spell.cooldown or 1)
            slot.shut = round(wait, 1) if not slot.item or casting.can_afford(app, hero, spell) else 1
        food = inventory.best_food(app)
        count, shown = inventory.count(app, food.id) if food else 0, self._food.item
        if food is None:
            self._food.item = None
        elif shown is None or (shown.data, shown.count) != (food.id, count):
            self._food.item = shown_item(app, food.id, count)

    def _fill_hotbar(self, spells: list[Spell], known: list[str]) -> None:
        text = self._app.content.text
        for index, slot in enumerate(self._slots):
            slot.visible, slot.item, slot.hint = index < len(spells), None, str(index + 1)
            if slot.visible and (spell := spells[index]).id in known:
                lines = text(spell.about), text("fact.mana", amount=spell.mana) if spell.mana else ""
                slot.item = Item(text(spell.name), spell.icon, tooltip=explained(text(spell.name), *lines))
                slot.hint = text("key.dash") if spell.effect == "dash" else slot.hint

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

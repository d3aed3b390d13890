"""Words and bars that come and go: numbers over heads, enemies' health, gains, news and refusals."""

import itertools

from isoecs import App
from isoecs.gui import Bar, Column, FloatingText, Label, Panel, Picture, Row, Skin, Span, Widget

from .. import inventory
from ..common import add_rule, items, listen
from ..components import Enemy, Health, Hero, Named
from ..events import Announced, Began, Did, Died, Healed, Hurt, Refused
from .parts import GOLD, GREEN, RED

_NEWS_SECONDS = 3.5
_GAIN_SECONDS, _MOST_GAINS = 4, 6
_GAIN_SKIN = Skin(fill="#21150dd0", radius=8)


class Gain(Panel):
    """A line that says how many of an item have lately come into the pack."""

    def __init__(self, app: App, item: str) -> None:
        self._app, self._item, self._amount, self._left = app, item, 0, 0.0
        self._words = Label(size=14)
        icon = Picture(items(app)[item].icon, width=26, height=26)
        super().__init__(Row(icon, self._words, gap=6), skin=_GAIN_SKIN, padding=4, solid=False, name=item)

    def count(self, amount: int) -> None:
        self._amount, self._left = self._amount + amount, _GAIN_SECONDS
        self._words.text = f"{inventory.listed(self._app, {self._item: self._amount})} "

    def update(self, dt: float) -> None:
        self._left -= dt
        if self._left <= 0:
            self.close()


class Feedback:
    def __init__(self, app: App) -> None:
        self._app = app
        self._bars: dict[int, Bar] = {}
        self._news: list[Announced] = []
        self._gains = app.scenes["play"].add(Column(anchor="bottom_left", align="start", gap=4))
        self._next_news = 0.0
        self._sides = itertools.cycle((0, -16, 16))
        self._refusal: Widget | None = None

    def reset(self, app: App, _: Began) -> None:
        self._news, self._next_news = [], 0
        self._gains.clear()

    def hurt(self, app: App, event: Hurt) -> None:
        self._float(
            event.entity, f"{event.amount:.0f}", RED if app.world.has(event.entity, Hero) else "white"
        )
        self._show_bar(event.entity)

    def healed(self, app: App, event: Healed) -> None:
        if event.amount >= 3:
            self._float(event.entity, f"+{event.amount:.0f}", GREEN)
        self._show_bar(event.entity)

    def died(self, app: App, event: Died) -> None:
        if bar := self._bars.pop(event.entity, None):
            bar.close()

    def did(self, app: App, event: Did) -> None:
        if event.deed == "gain":
            lines = {line.name: line for line in self._gains.children if isinstance(line, Gain)}
            (lines.get(event.what) or self._gains.add(Gain(app, event.what))).count(event.amount)
            for line in self._gains.children[:-_MOST_GAINS]:
                line.close()
            app.sound.play("pickup", vary=0.1, volume=0.6)

    def announced(self, app: App, event: Announced) -> None:
        self._news.append(event)

    def refused(self, app: App, event: Refused) -> None:
        if self._refusal:
            self._refusal.close()
        words = FloatingText(
            event.reason, color=RED, lifetime=2.2, rise=14, anchor="bottom", offset=(0, -100)
        )
        self._refusal = app.gui.add(words)

    def tell_news(self, app: App, dt: float) -> None:
        """One line at a time, so that none covers another."""
        now = app.world.time
        if self._news and now >= self._next_news:
            self._next_news, news = now + _NEWS_SECONDS * 0.9, self._news.pop(0)
            words = [Span(news.headline, GOLD, size=26), Span(f"\n{news.detail}", size=16)]
            banner = FloatingText(
                words, lifetime=_NEWS_SECONDS, rise=10, anchor="top", offset=(0, 70), width=640
            )
            app.gui.add(banner).align = "center"
        for entity in list(self._bars):
            self._show_bar(entity)

    def _float(self, entity: int, words: str, color: str) -> None:
        """A little to one side, by turns, so that numbers that come together can be read."""
        above, aside = self._height(entity) + 0.3, (next(self._sides), 0)
        self._app.gui.add(FloatingText(words, color=color, follow=entity, above=above, offset=aside))

    def _show_bar(self, entity: int) -> None:
        """Only the wounded have one."""
        world = self._app.world
        health, enemy = world.try_get(entity, Health), world.try_get(entity, Enemy)
        if not (health and health.lost) or world.has(entity, Hero) or (enemy and enemy.boss):
            self.died(self._app, Died(entity))
        elif entity in self._bars:
            self._bars[entity].value = health.share
        else:
            self._bars[entity] = self._app.gui.add(
                Bar(health.share, follow=entity, above=self._height(entity) + 0.2)
            )

    def _height(self, entity: int) -> float:
        named = self._app.world.try_get(entity, Named)
        return named.height if named else 1


def install(app: App) -> None:
    feedback = Feedback(app)
    listen(app, Began, feedback.reset)
    listen(app, Hurt, feedback.hurt)
    listen(app, Healed, feedback.healed)
    listen(app, Died, feedback.died)
    listen(app, Did, feedback.did)
    listen(app, Announced, feedback.announced)
    listen(app, Refused, feedback.refused)
    add_rule(app, feedback.tell_news, every=5)

"""Words and bars that come and go: numbers over heads, enemies' health, news and refusals."""

from isoecs import App
from isoecs.gui import Bar, FloatingText, Span, Widget

from .. import inventory
from ..common import add_rule, listen, the_hero
from ..components import Enemy, Health, Hero, Named
from ..events import Announced, Began, Did, Died, Healed, Hurt, Refused
from .parts import GOLD, GREEN, RED

_NEWS_SECONDS = 3.5
_LINE_SECONDS = 0.3


class Feedback:
    def __init__(self, app: App) -> None:
        self._app = app
        self._bars: dict[int, Bar] = {}
        self._news: list[Announced] = []
        self._gains: list[str] = []
        self._next_news = self._next_gain = 0.0
        self._refusal: Widget | None = None

    def reset(self, app: App, _: Began) -> None:
        self._news, self._gains, self._next_news, self._next_gain = [], [], 0, 0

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
            self._gains.append(f"+{inventory.listed(app, {event.what: event.amount})}")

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
        if self._gains and now >= self._next_gain:
            self._next_gain = now + _LINE_SECONDS
            self._float(the_hero(app), self._gains.pop(0), GOLD, size=14, lifetime=1.5, rise=60)
            app.sound.play("pickup", vary=0.1, volume=0.6)
        if self._news and now >= self._next_news:
            self._next_news, news = now + _NEWS_SECONDS * 0.9, self._news.pop(0)
            words = [Span(news.headline, GOLD, size=26), Span(f"\n{news.detail}", size=16)]
            banner = FloatingText(
                words, lifetime=_NEWS_SECONDS, rise=10, anchor="top", offset=(0, 70), width=640
            )
            app.gui.add(banner).align = "center"
        for entity in list(self._bars):
            self._show_bar(entity)

    def _float(
        self, entity: int, words: str, color: str, size: float = 18, lifetime: float = 0.9, rise: float = 36
    ) -> None:
        above = self._height(entity) + 0.3
        self._app.gui.add(
            FloatingText(
                words, color=color, size=size, lifetime=lifetime, rise=rise, follow=entity, above=above
            )
        )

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

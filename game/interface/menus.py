"""The title, the pause menu, the settings, and the two endings."""

import itertools
from collections.abc import Callable
from functools import partial

from isoecs import App, IsoecsError, Scene, World
from isoecs.gui import Button, Checkbox, Column, Dialog, Grid, Label, Panel, Row, Separator, Slider, Widget

from .. import settings, voyage
from ..common import heros, listen
from ..components import Escape, Hero, Journal
from ..events import Died, Used
from .parts import GOLD, MUTED, RED


class Menu(Scene):
    """A scene whose one widget is made as it is entered, and so is never out of date."""

    def __init__(self, app: App, make: Callable[[App], Widget], *, pauses: bool = False) -> None:
        super().__init__(pauses=pauses, hides=True, systems=[self.go_back] if pauses else [])
        self._app, self._make = app, make

    def enter(self) -> None:
        self._app.gui.focus(self.add(self._make(self._app)))

    def go_back(self, world: World, dt: float) -> None:
        if self._app.scenes[self._app.scenes.next or "play"] is self and self._app.input.pressed("pause"):
            self._app.scenes.pop()


def install(app: App) -> None:
    for name, make in {"title": _title, "death": _death, "victory": _victory}.items():
        app.scenes.add(name, Menu(app, make))
    for name, make in {"pause": _pause, "settings": _settings}.items():
        app.scenes.add(name, Menu(app, make, pauses=True))
    app.scenes["settings"].on_leave = partial(settings.store, app)
    listen(app, Died, _mourn)
    listen(app, Used, _escape)


def _mourn(app: App, event: Died) -> None:
    if app.world.has(event.entity, Hero):
        app.scenes.push("death")


def _escape(app: App, event: Used) -> None:
    if app.world.has(event.entity, Escape):
        voyage.sail(app, event.entity)


def _button(app: App, name: str, action: Callable[[], object], *, primary: bool = False) -> Button:
    def press() -> None:
        app.sound.play("click", group="interface")
        try:
            action()
        except IsoecsError as error:  # a full disk, or a damaged save
            app.gui.add(Dialog(app.content.text("menu.trouble"), Label(str(error), width=420)))

    return Button(app.content.text(f"button.{name}"), press, primary=primary, name=name, height=38)


def _ways_in(app: App) -> list[Button]:
    """Continue, if there is a save, and a new game."""
    can_resume = voyage.can_resume(app)
    resume = [_button(app, "continue", partial(voyage.resume, app), primary=True)] if can_resume else []
    return [*resume, _button(app, "new", partial(_set_out, app), primary=not can_resume)]


def _set_out(app: App) -> None:
    text, go = app.content.text, partial(voyage.set_out, app)
    if voyage.can_resume(app):
        buttons = {text("button.back"): None, text("button.start_afresh"): go}
        app.gui.add(Dialog(text("button.new"), Label(text("menu.replace")), buttons=buttons))
    else:
        go()


def _screen(headline: Label, words: Widget, *buttons: Button) -> Widget:
    return Column(
        headline,
        Panel(words, Separator(), *buttons, width=290),
        gap=6,
        align="center",
        anchor="left",
        offset=(50, -130),
    )


def _title(app: App) -> Widget:
    text = app.content.text
    return _screen(
        Label(text("title"), size=84, bold=True, color=GOLD),
        Label(text("menu.tagline"), align="center"),
        *_ways_in(app),
        _button(app, "settings", partial(app.scenes.push, "settings")),
        _button(app, "quit", app.quit),
    )


def _death(app: App) -> Widget:
    headline = Label(app.content.text("menu.death"), size=60, bold=True, color=RED)
    return _screen(headline, _story(app), *_ways_in(app), _button(app, "quit", app.quit))


def _victory(app: App) -> Widget:
    headline = Label(app.content.text("menu.victory"), size=60, bold=True, color=GOLD)
    again = _button(app, "new", partial(voyage.set_out, app), primary=True)
    return _screen(headline, _story(app), again, _button(app, "quit", app.quit))


def _story(app: App) -> Widget:
    journal = heros(app, Journal)
    slain = sum(count for key, count in journal.tally.items() if key.startswith("slay "))
    story = app.content.text(
        "menu.story", minutes=journal.seconds / 60, slain=slain, quests=len(journal.done)
    )
    return _table(story, size=15)


def _pause(app: App) -> Widget:
    def save_and(then: Callable[[], object]) -> None:
        voyage.save(app)
        then()

    text = app.content.text
    buttons = Column(
        _button(app, "resume", app.scenes.pop, primary=True),
        _button(app, "save", partial(save_and, app.scenes.pop)),
        _button(app, "settings", partial(app.scenes.push, "settings")),
        _button(app, "to_title", partial(save_and, partial(app.scenes.switch, "title"))),
        _button(app, "save_and_quit", partial(save_and, app.quit)),
    )
    sides = Row(buttons, _table(text("menu.controls"), size=14), gap=28)
    return Panel(sides, title=text("menu.paused"), anchor="center", modal=True)


def _table(lines: str, size: float) -> Widget:
    """A row for each line, cut in two at its bar."""
    rows = [line.partition("|") for line in lines.strip().splitlines()]
    cells = [(Label(left, color=GOLD, size=size, grow=1), Label(right, size=size)) for left, _, right in rows]
    return Grid(*itertools.chain(*cells), columns=2, gap=9)


def _settings(app: App) -> Widget:
    text, chosen = app.content.text, settings.current(app)

    def change(name: str, value: object) -> None:
        setattr(chosen, name, value)
        settings.apply(app, chosen)

    sliders: list[Widget] = []
    for name in ("music", "effects"):
        sliders += (
            Label(text(f"setting.{name}")),
            Slider(getattr(chosen, name), on_change=partial(change, name), name=name),
        )
    boxes = [
        Checkbox(text(f"setting.{name}"), getattr(chosen, name), partial(change, name))
        for name in ("shadows", "overlay")
    ]
    mods = [
        Checkbox(
            mod.name,
            mod.status == "loaded",
            partial(app.content.enable, mod.id),
            tooltip=mod.manifest.description,
        )
        for mod in app.content.available
        if mod.id != app.content.mods[0].id
    ]
    return Panel(
        Grid(*sliders, columns=2),
        *boxes,
        *([Separator(), Label(text("setting.mods"), color=MUTED), *mods] if mods else []),
        _button(app, "back", app.scenes.pop, primary=True),
        title=text("button.settings"),
        anchor="center",
        modal=True,
    )

"""The inspector's panel, and its hold on the game's input and clock."""

from typing import TYPE_CHECKING, Literal

from isoecs.app.inspector.pages import THEME, EntityPage, Page, RenderPage, SystemsPage, WorldPage
from isoecs.components import Transform
from isoecs.errors import InvalidValueError, unknown
from isoecs.gui import Button, Column, Gui, Label, Panel, Row, Separator, Widget
from isoecs.input import controls
from isoecs.input.events import Blur, Event, Move, Press, Release

if TYPE_CHECKING:
    from isoecs.app import App

PageName = Literal["Entity", "World", "Systems", "Render"]

_PAGES: tuple[PageName, ...] = ("Entity", "World", "Systems", "Render")
_WIDTH = 330
_REFRESH_SECONDS = 0.2


class Inspector:
    """Shows and edits entities, pauses and steps the game, and switches its systems."""

    def __init__(self, app: "App") -> None:
        self._app = app
        self.key: str | None = None
        """The key that opens and closes it, if `enable` has given it one."""
        self.selected: int | None = None
        """The entity whose components are shown."""
        self.gui = Gui(app.size, THEME)
        """Its own, so that the game's theme, menus and scenes never get in its way."""
        self.gui.focus_keys, self.gui.copy = set(), app.input.copy
        self._panel: Panel | None = None
        self._clock = Label(name="clock", grow=1, align="center")
        self._holder = Column(grow=1)
        self._page_name: PageName = "Entity"
        self._page: Page = Page(app)
        self._until_refresh = 0.0
        self._games_filter, app.input.filter = app.input.filter, self._filter

    @property
    def is_open(self) -> bool:
        return self._panel is not None

    def enable(self, key: str | None = "f12") -> None:
        """Have a key open and close it; with None, no key does."""
        if key is not None and key not in controls.CONTROLS:
            raise InvalidValueError(unknown("control", key, controls.CONTROLS))
        self.key = key

    def open(self, entity: int | None = None) -> None:
        """Show it, and on it any entity that is given."""
        if self._panel is None:
            self._panel = self.gui.add(self._build())
            self._app.add_system(self._update, name="inspector", stage="input")
            self._app.add_system(self._mark, name="inspector_mark", stage="frame", before="gui")
            self._app.add_system(self._draw, name="inspector_panel", stage="frame")
            self._fit()
        if entity is not None:
            self.selected, self._page_name = entity, "Entity"
        self.turn_to(self._page_name)

    def close(self) -> None:
        """Put it away. What it has changed stays so, and a paused game stays paused."""
        if self._panel is not None:
            self._panel = None
            self.gui.clear()
            for name in ("inspector", "inspector_mark", "inspector_panel"):
                self._app.schedule.remove(name)

    def turn_to(self, page: PageName) -> None:
        """Show "Entity", "World", "Systems" or "Render"."""
        app = self._app
        match page:
            case "Entity":
                self._page = EntityPage(app, self.selected)
            case "World":
                self._page = WorldPage(app, self.open)
            case "Systems":
                self._page = SystemsPage(app)
            case "Render":
                self._page = RenderPage(app)
            case _:
                raise InvalidValueError(unknown("page", page, _PAGES))
        self._page_name = page
        self._holder.clear()
        self._holder.add(self._page)
        self._refresh()

    def step(self) -> None:
        """Let the game have one more tick, and then pause it."""
        app = self._app

        def pause(world: object, dt: float) -> None:
            app.paused = True
            app.schedule.remove("inspector_step")
            self._until_refresh = 0.0

        app.paused = False
        if "inspector_step" not in app.schedule:
            app.add_system(pause, name="inspector_step", stage="late")

    def _build(self) -> Panel:
        app = self._app

        def toggle_pause() -> None:
            app.paused = not app.paused

        def tab(page: PageName) -> Widget:
            return Button(page, lambda: self.turn_to(page), grow=1).watch(
                primary=lambda: page == self._page_name
            )

        def has_clock() -> bool:
            return not app.scenes.pausing

        pause = Button(on_click=toggle_pause, name="pause", width=84)
        pause.watch(text=lambda: "Resume" if app.paused else "Pause", enabled=has_clock)
        return Panel(
            Row(
                pause,
                Button("Step", self.step).watch(enabled=has_clock),
                self._clock,
                Button("Close", self.close),
            ),
            Row(*map(tab, _PAGES), gap=3),
            Separator(),
            self._holder,
            anchor="top_right",
            width=_WIDTH,
        )

    def _filter(self, event: Event) -> bool:
        app = self._app
        if isinstance(event, Press) and event.control == self.key:
            self.close() if self.is_open else self.open()
            return True
        # Even while closed, it must know where the pointer is and what is held.
        if self.is_open or isinstance(event, Move | Release | Blur):
            if self.gui.handle(event):
                self._until_refresh = 0.0
                return True
            at = self.gui.pointer
            if event == Press("mouse_left") and at is not None and not app.gui.covers(*at):
                hit = app.pick(*at)
                self.selected = hit.entity if hit else None
                self.turn_to("Entity")
                return True
        return self._games_filter is not None and self._games_filter(event)

    def _fit(self) -> None:
        app, gui = self._app, self.gui
        if (gui.size, gui.scale) != (app.size, app.display_scale):
            gui.resize(app.size)
            gui.scale = app.display_scale
        if self._panel is not None:
            self._panel.height = max(app.size[1] / gui.scale - 2 * THEME.margin, 1)

    def _update(self, world: object, dt: float) -> None:
        self._until_refresh -= dt
        if self._until_refresh <= 0:
            self._refresh()
        self.gui.update(dt)

    def _refresh(self) -> None:
        self._until_refresh = _REFRESH_SECONDS
        self._clock.text = f"tick {self._app.world.ticks:,}"
        self._page.refresh()

    def _mark(self, world: object, dt: float) -> None:
        app = self._app
        if self.selected is not None and (at := app.world.try_get(self.selected, Transform)):
            for color, width in (("#000000a0", 4), (THEME.accent, 2)):
                app.draw.circle((at.x, at.y, at.z), 0.5, color, width=width)

    def _draw(self, world: object, dt: float) -> None:
        self._fit()
        if (frame := self._app.renderer.frame).pixels is not None:
            self.gui.draw(frame.pixels, frame.underlay)

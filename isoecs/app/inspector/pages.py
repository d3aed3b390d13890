"""The inspector's pages. Each is built when it is turned to, and `refresh` keeps it true."""

import dataclasses
import functools
import itertools
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from isoecs.app.inspector.editing import edit
from isoecs.app.inspector.values import LONGEST, Field, field_names
from isoecs.components import Prefab, Sprite
from isoecs.ecs import World
from isoecs.ecs.schedule import STAGES
from isoecs.errors import IsoecsError
from isoecs.gui import (
    Button,
    Checkbox,
    Column,
    Grid,
    Label,
    ListBox,
    Row,
    Scroll,
    Spacer,
    TextField,
    Theme,
    Widget,
)

if TYPE_CHECKING:
    from isoecs.app import App

_MOST_LISTED = 200
_MOST_SEARCHED = 5000
THEME = Theme(text_size=13, control_height=23, gap=5, padding=10, margin=8)
_ERROR = "#ff9d8f"
_VITAL = {"input", "camera", "culling", "raster", "composite"}
"""Without these there would be no click, or no picture, with which to switch them on again."""


class Page(Column):
    grow: float = 1

    def __init__(self, app: "App") -> None:
        super().__init__()
        self._app = app
        self._readers: list[Callable[[], object]] = []

    def refresh(self) -> None:
        for read in self._readers:
            read()

    def _live(self, widget: Widget, name: str, source: Callable[[], object]) -> Widget:
        """Like `watch`, but a few times a second: each change has the whole panel painted again."""
        self._readers.append(lambda: setattr(widget, name, source()))
        return widget

    def _switch(self, text: str, holder: object, name: str) -> Widget:
        box = Checkbox(text, on_change=functools.partial(setattr, holder, name))
        return self._live(box, "checked", lambda: getattr(holder, name))


class EntityPage(Page):
    def __init__(self, app: "App", entity: int | None) -> None:
        super().__init__(app)
        self._entity = entity
        self._kinds: list[type] | None = None
        self._title = self.add(Label("Click an entity, or find one under World.", bold=entity is not None))
        self._list = self.add(Scroll(gap=3, height=0))

    def refresh(self) -> None:
        world, entity = self._app.world, self._entity
        if entity is None:
            return
        self._title.text = describe(world, entity) if entity in world else f"{entity} is gone"
        components = sorted(world.components(entity) if entity in world else (), key=_place)
        if self._kinds != (kinds := [type(each) for each in components]):
            self._kinds, self._readers = kinds, []
            kept = {row.name: row for row in self._list.content.children}  # one may be being typed in
            self._list.clear()
            for component in components:
                self._list.add(Spacer(height=3))
                self._list.add(_heading(type(component).__name__))
                for name in field_names(component):
                    row = kept.get(f"row {type(component).__qualname__}.{name}")
                    if not (isinstance(row, _FieldRow) and row.field.kind is type(component)):
                        row = _FieldRow(self._app, entity, Field(component, name))
                    self._readers.append(self._list.add(row).refresh)
        super().refresh()


class _FieldRow(Column):
    def __init__(self, app: "App", entity: int, field: Field) -> None:
        super().__init__(gap=2, name=f"row {field.kind.__qualname__}.{field.name}")
        self._app, self._entity, self.field = app, entity, field
        self._filled_with: str | None = None
        name = f"{field.kind.__name__}.{field.name}"
        self._flag = Checkbox(on_change=lambda on: self._submit(str(on)), name=name, grow=1)
        self._text = TextField(on_submit=self._submit, max_length=LONGEST, name=name, grow=1, width=60)
        self._fixed = Label(name=name, color=THEME.muted, grow=1, width=60)
        self._error = Label(color=_ERROR, visible=False, name=f"{name} error")
        self.add(Row(Label(field.name, width=92), self._flag, self._text, self._fixed))
        self.add(self._error)

    def refresh(self) -> None:
        if self._text.focused and self._text.text != self._filled_with:  # it is being typed in
            return
        if not self._flag.visible:
            self._error.visible = False
        value = getattr(self._app.world.get(self._entity, self.field.kind), self.field.name, None)
        if (text := self.field.show(value)) != self._filled_with:
            self._flag.visible = self.field.is_flag
            self._text.visible = not self.field.is_flag and self.field.can_edit(value)
            self._fixed.visible = not (self._flag.visible or self._text.visible)
        self._flag.checked, self._fixed.text = self.field.is_flag and bool(value), text[:120]
        if not self._text.focused:
            self._text.text = self._filled_with = text

    def _submit(self, text: str) -> None:
        try:
            if self.field.is_flag or text != self._filled_with:  # what is shown may have been rounded
                edit(self._app, self._entity, self.field, text)
        except IsoecsError as error:
            self._error.text = str(error).removeprefix(f"entity {self._entity}: ")
            self._error.visible = True
        else:
            self._error.visible = False
            if self.gui is not None:
                self.gui.focus(None)


class WorldPage(Page):
    """Finds what cannot be clicked, such as the sun."""

    def __init__(self, app: "App", select: Callable[[int], object]) -> None:
        super().__init__(app)
        self._found: list[int] = []
        self._search = self.add(
            TextField(placeholder="An id, a component or a prefab", name="search", on_change=self._find)
        )
        self._list = self.add(
            ListBox(on_select=lambda row: select(self._found[row]), name="entities", rows=2)
        )
        self._count = self.add(Label())
        self.add(Button("Look again", lambda: self._find(self._search.text)))
        self._find("")

    def _find(self, text: str) -> None:
        world, text = self._app.world, text.strip().casefold()

        def matches(entity: int) -> bool:
            names = (type(each).__name__ for each in world.components(entity))
            return any(text in each.casefold() for each in (describe(world, entity), *names))

        if text.isdecimal():
            self._found = [int(text)] if int(text) < 2**63 and int(text) in world else []
        else:
            searched = itertools.islice(world, _MOST_SEARCHED)
            self._found = list(itertools.islice(filter(matches, searched), _MOST_LISTED))
        self._list.selected, self._list.items = None, [describe(world, each) for each in self._found]
        limit = f"; the first {_MOST_SEARCHED:,} are searched" * (len(world) > _MOST_SEARCHED)
        self._count.text = f"{len(self._found):,} of {len(world):,} entities{limit}"


class SystemsPage(Page):
    def __init__(self, app: "App") -> None:
        super().__init__(app)
        self._names: list[str] = []
        self._list = self.add(Scroll(gap=3, height=0))

    def refresh(self) -> None:
        schedule = self._app.schedule
        if self._names != (names := [name for name in schedule.names() if not name.startswith("inspector")]):
            self._names, self._readers = names, []
            self._list.clear()
            for stage in STAGES:
                self._list.add(_heading(stage.capitalize()))
                for name in filter(names.__contains__, schedule.names(stage)):
                    self._list.add(self._row(name))
        super().refresh()

    def _row(self, name: str) -> Widget:
        schedule = self._app.schedule

        def taken() -> str:
            return f"{schedule.timings[name] * 1e3:.2f} ms" if name in schedule.timings else ""

        def enable(on: bool) -> None:
            if name in schedule:
                schedule.enable(name, on)

        box = Checkbox(name, on_change=enable, enabled=name not in _VITAL, grow=1)
        self._live(box, "checked", lambda: schedule.is_enabled(name))
        return Row(box, self._live(Label(width=70, align="right", color=THEME.muted), "text", taken))


class RenderPage(Page):
    def __init__(self, app: "App") -> None:
        super().__init__(app)
        switches = app.switches
        parts = [each.name for each in dataclasses.fields(switches) if each.type is bool]
        views = typing.get_args(typing.get_args(typing.get_type_hints(type(switches))["view"])[0])

        def view_button(view: Any) -> Widget:
            button = Button(view or "normal", lambda: setattr(switches, "view", view), grow=1)
            return self._live(button, "primary", lambda: switches.view == view)

        self.add(
            Scroll(
                _heading("Draw"),
                Grid(*(self._switch(name, switches, name) for name in parts), columns=3, gap=8),
                _heading("View"),
                Grid(*map(view_button, (None, *views)), columns=3),
                _heading("Show"),
                self._switch("frame times", app, "overlay"),
                self._switch("colliders", app.physics, "debug"),
                self._switch("routes", app.navigation, "debug"),
                height=0,
            )
        )


def describe(world: World, entity: int) -> str:
    """Its id, and the best name that there is for it."""
    if prefab := world.try_get(entity, Prefab):
        return f"{entity}  {prefab.id}"
    if sprite := world.try_get(entity, Sprite):
        return f"{entity}  {sprite.image}"
    return f"{entity}  {', '.join(sorted(type(each).__name__ for each in world.components(entity)))}"


def _place(component: object) -> tuple[bool, bool, str]:
    """The Transform, then the game's own components, then the rest."""
    kind = type(component)
    return kind.__name__ != "Transform", kind.__module__.startswith("isoecs.components"), kind.__name__


def _heading(text: str) -> Label:
    return Label(text, bold=True, color=THEME.accent)

"""Title, loading, play and pause, as a stack of scenes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from isoecs.ecs import System
from isoecs.errors import InvalidValueError, NotFoundError, unknown
from isoecs.gui import Widget
from isoecs.input.controls import MOUSE_BUTTONS
from isoecs.input.events import Event, Press, Text

if TYPE_CHECKING:
    from isoecs.app import App
    from isoecs.app.loading import Progress

Added = TypeVar("Added", bound=Widget)
Hook = Callable[[], object]

_MOST_CHANGES = 100  # at one go; more means that hooks are sending each other round in a circle


class Scene:
    """Widgets and systems that come and go together.

    Those given to it while it is on the stack, in `on_enter` say, last only until it leaves.

    Args:
        pauses: The game stands still while it is on the stack, and so do the scenes under it.
        hides: The widgets of the scenes under it are hidden, and not merely out of reach.
        on_enter: Called once it is on the stack. A subclass may override `enter` instead.
        on_leave: Called before it comes off. A subclass may override `leave` instead.
    """

    def __init__(
        self,
        *widgets: Widget,
        systems: Iterable[System] = (),
        pauses: bool = False,
        hides: bool = False,
        on_enter: Hook | None = None,
        on_leave: Hook | None = None,
    ) -> None:
        self.pauses, self.hides, self.on_enter, self.on_leave = pauses, hides, on_enter, on_leave
        self._widgets: list[Widget] = []
        self._systems: list[tuple[System, dict[str, Any]]] = []
        self._visit: _Visit | None = None
        for widget in widgets:
            self.add(widget)
        for system in systems:
            self.add_system(system)

    def add(self, widget: Added) -> Added:
        if not isinstance(widget, Widget):
            raise InvalidValueError(f"a scene holds widgets, not {widget!r}")
        if self._visit is None:
            self._widgets.append(widget)
        else:
            self._visit.add(widget)
        return widget

    def add_system(
        self,
        system: System,
        *,
        stage: str | None = None,
        name: str | None = None,
        before: str | None = None,
        after: str | None = None,
    ) -> None:
        """As `App.add_system`."""
        place = {"stage": stage, "name": name, "before": before, "after": after}
        if self._visit is None:
            self._systems.append((system, place))
        else:
            self._visit.add_system(system, place)

    def enter(self) -> None:
        if self.on_enter is not None:
            self.on_enter()

    def leave(self) -> None:
        if self.on_leave is not None:
            self.on_leave()


@dataclass(eq=False)
class _Visit:
    """What a scene has put into the app, during one stay on the stack."""

    app: "App"
    name: str
    scene: Scene
    in_a_pause: bool
    covered: bool = False
    hidden: bool = False
    stopped: bool = False
    focus: Widget | None = None
    widgets: list[Widget] = field(default_factory=list)
    tick_systems: list[str] = field(default_factory=list)
    frame_systems: list[str] = field(default_factory=list)
    suspended: list[str] = field(default_factory=list)
    """Those of `tick_systems` that are off only because it is `stopped`."""

    def add(self, widget: Widget) -> None:
        self.widgets = [each for each in self.widgets if each.gui is not None]  # forget what has closed
        self.widgets.append(self.app.gui.add(widget))
        self.app.gui.set_aside(widget, inert=self.covered, hidden=self.hidden)

    def add_system(self, system: System, place: dict[str, Any]) -> None:
        schedule = self.app.schedule
        name = schedule.add(system, **place)
        if name in schedule.names("frame"):
            self.frame_systems.append(name)
            return
        if self.in_a_pause and name not in schedule.names("input"):  # the only stage that a pause runs
            schedule.add(schedule.remove(name), stage="input", name=name)
        self.tick_systems.append(name)
        self._suspend_or_resume()

    def lie_under(self, above: list[Scene]) -> None:
        gui = self.app.gui
        if above and not self.covered:
            self.focus = gui.focused
        was_covered, self.covered = self.covered, bool(above)
        self.hidden = any(scene.hides for scene in above)
        for widget in self.widgets:
            gui.set_aside(widget, inert=self.covered, hidden=self.hidden)
        if was_covered and not above and self.focus and self.focus.gui is gui and self.focus.usable:
            gui.focus(self.focus)
        self.stopped = any(scene.pauses for scene in above)
        self._suspend_or_resume()

    def _suspend_or_resume(self) -> None:
        schedule = self.app.schedule
        if self.stopped:
            for name in self.tick_systems:
                if name in schedule and schedule.is_enabled(name):
                    schedule.enable(name, False)
                    self.suspended.append(name)
        else:
            while self.suspended:
                if (name := self.suspended.pop()) in schedule:
                    schedule.enable(name)

    def end(self) -> None:
        for widget in self.widgets:
            self.app.gui.remove(widget)
        for name in filter(self.app.schedule.__contains__, self.tick_systems + self.frame_systems):
            self.app.schedule.remove(name)


class Scenes:
    """An app's scenes by name, and the stack of those in use. A change waits for the end of the tick."""

    def __init__(self, app: "App") -> None:
        self.pausing = False
        """Whether any scene on the stack pauses the game."""
        self._app, self._is_changing = app, False
        self._scenes: dict[str, Scene] = {}
        self._visits: list[_Visit] = []
        self._changes: deque[tuple[Literal["push", "pop", "switch"], str]] = deque()
        self._planned: list[str] = []  # the stack as it will be, so that a mistake raises where it is made

    def __getitem__(self, name: str) -> Scene:
        if name not in self._scenes:
            raise NotFoundError(unknown("scene", name, self._scenes))
        return self._scenes[name]

    def __contains__(self, name: object) -> bool:
        return name in self._scenes

    @property
    def stack(self) -> list[str]:
        """From the bottom up."""
        return [visit.name for visit in self._visits]

    @property
    def current(self) -> str | None:
        return self._visits[-1].name if self._visits else None

    @property
    def next(self) -> str | None:
        """What `current` will be, once the changes that are waiting have been made."""
        return self._planned[-1] if self._planned else None

    def add(self, name: str, scene: Scene | None = None) -> Scene:
        """Give a scene, by default an empty one, its name. It replaces any other of that name."""
        scene = Scene() if scene is None else scene
        if not (isinstance(name, str) and isinstance(scene, Scene)):
            raise InvalidValueError(f"add() takes a name and a Scene, not {name!r}, {scene!r}")
        if any(other is scene and other_name != name for other_name, other in self._scenes.items()):
            raise InvalidValueError(f'scene "{name}" is already known by another name')
        self._scenes[name] = scene
        return scene

    def push(self, name: str) -> None:
        """Enter a scene over the current one. If it is on top already, nothing happens."""
        self[name]
        if name in self._planned[:-1]:
            raise InvalidValueError(f'scene "{name}" is already on the stack, under "{self._planned[-1]}"')
        if name not in self._planned:
            self._planned.append(name)
            self._changes.append(("push", name))

    def pop(self) -> None:
        """Leave the current scene for the one under it."""
        if not self._planned:
            raise InvalidValueError("there is no scene to pop")
        self._changes.append(("pop", self._planned.pop()))

    def switch(self, name: str) -> None:
        """Leave every scene on the stack, from the top down, and enter this one."""
        self[name]
        self._planned = [name]
        self._changes.append(("switch", name))

    def load(self, steps: Iterator["Progress"], then: str | None = None, *, text: str = "Loading") -> None:
        """Run a generator behind a progress bar, as the scene "loading". Then switch to `then`, or pop."""
        from isoecs.app.loading import Loading

        if then is not None:
            self[then]
        if "loading" in self._planned:
            raise InvalidValueError(
                'something is loading already; use "yield from" to load more as part of it'
            )
        self.add("loading", Loading(self._app, steps, then, text))
        self.push("loading")

    def withholds(self, event: Event) -> bool:
        """While a change is waiting, presses and text are meant for a scene that is on its way out."""
        return bool(self._changes and self._visits) and isinstance(event, Press | Text)

    def apply(self) -> None:
        """Carry out the changes that are waiting. The app does so round each tick and before each frame."""
        if self._changes and not self._is_changing:  # a hook may draw a frame
            self._is_changing = True
            try:
                self._change()
            finally:
                self._is_changing = False

    def _change(self) -> None:
        for _ in range(_MOST_CHANGES):
            if not self._changes:
                return
            change, name = self._changes.popleft()
            # A key held to walk outlasts a menu that opens and closes, but not a change of the whole stack.
            input = self._app.input
            input.ignore(None if change == "switch" else [*input.pressed_controls, *MOUSE_BUTTONS])
            try:
                with self._app.world:
                    for _ in range({"push": 0, "pop": 1, "switch": len(self._visits)}[change]):
                        self._leave()
                    if change != "pop":
                        self._enter(name)
            except Exception as error:
                self._abandon()
                error.add_note(f'in the {change} of scene "{name}"')
                raise
        self._abandon()
        raise InvalidValueError(f'scenes keep changing, through "{name}": their hooks go round in a circle')

    def _abandon(self) -> None:
        self._changes.clear()
        self._planned = self.stack

    def _enter(self, name: str) -> None:
        scene = self[name]
        scene._visit = visit = _Visit(self._app, name, scene, in_a_pause=self.pausing or scene.pauses)
        self._visits.append(visit)
        self._restack()
        for widget in scene._widgets:
            visit.add(widget)
        for system, place in scene._systems:
            visit.add_system(system, place)
        scene.enter()

    def _leave(self) -> None:
        visit = self._visits[-1]
        try:
            visit.scene.leave()
        finally:
            self._visits.pop().end()
            visit.scene._visit = None
            self._restack()

    def _restack(self) -> None:
        scenes = [visit.scene for visit in self._visits]
        self.pausing = any(scene.pauses for scene in scenes)
        for depth, visit in enumerate(self._visits, 1):
            visit.lie_under(scenes[depth:])

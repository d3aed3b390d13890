"""What the player is doing, as a tick sees it."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

from isoecs.errors import InvalidValueError
from isoecs.input.controls import HELD_FROM, MOUSE_BUTTONS
from isoecs.input.events import Blur, Event, Leave, Move, Point, Press, Release, Resize, Scroll, Text
from isoecs.input.feed import Feed
from isoecs.input.pointer import DRAG_FROM, Drag, Gesture, Smoother
from isoecs.input.recording import Recording


class Screen(Protocol):
    """The frame that the pointer moves over."""

    display_scale: float

    @property
    def size(self) -> tuple[int, int]: ...

    def resize(self, size: tuple[int, int], /) -> None: ...


class _Moment(NamedTuple):
    down: frozenset[str]
    pointer: Point


class Input(Feed):
    """Actions, pointer and text. They change only in `begin_tick`, so every system of a tick sees the same.

    Wherever an action is asked for, the name of a control or a chord serves too.
    """

    def __init__(self, screen: Screen | None = None) -> None:
        super().__init__()
        self.screen = screen
        """Its size and scale are recorded, and put back in a replay."""
        self.filter: Callable[[Event], bool] | None = None
        """Sees each event first. A press, scroll or text for which it returns True never reaches the game."""
        self.smoothing = 0.04
        """The half-life, in seconds, of `smooth_wheel` and `smooth_drag`."""
        self.pointer: Point = (0.0, 0.0)
        self.pointer_inside = False
        self.pointer_delta: Point = (0.0, 0.0)
        self.wheel = self.wheel_right = self.smooth_wheel = 0.0
        self.text = ""
        """The characters entered in this tick."""
        self.copied: str | None = None
        """Text that waits for the window to put it on the clipboard."""
        self.recording: Recording | None = None
        self._recorded_screen: Resize | None = None
        self._replay: Recording | None = None
        self._replay_tick, self._replay_name = 0, ""
        self._moments: list[_Moment]
        self._wheel_smoother: Smoother
        self._ignored: set[str]
        self._restart({})

    def held(self, action: str) -> bool:
        """True while it is down, and for one tick after a tap shorter than a tick."""
        states = self._states(action)
        return states[-1] or (False, True) in itertools.pairwise(states)

    def pressed(self, action: str) -> bool:
        """True in the one tick in which it went down."""
        return self.pressed_at(action) is not None

    def released(self, action: str) -> bool:
        return (True, False) in itertools.pairwise(self._states(action))

    def pressed_at(self, action: str) -> Point | None:
        """Where the pointer was when it went down in this tick, though it may have moved on since."""
        for step, change in enumerate(itertools.pairwise(self._states(action)), 1):
            if change == (False, True):
                return self._moments[step].pointer
        return None

    @property
    def pressed_controls(self) -> list[str]:
        """The controls that went down in this tick, in order: what a screen for rebinding waits for."""
        return [name for old, new in itertools.pairwise(self._moments) for name in new.down - old.down]

    def strength(self, action: str) -> float:
        """0..1: how far a stick or trigger has moved; 0 or 1 for a key."""
        chords = self._chords(action)
        if not self._strengths and len(self._moments) == 1:  # as in most ticks: nothing is down, or has been
            return 0.0
        now = max((min(self._strengths.get(name, 0.0) for name in chord) for chord in chords), default=0.0)
        return 1.0 if now < HELD_FROM and self.pressed(action) else now

    def axis(self, negative: str, positive: str) -> float:
        return self.strength(positive) - self.strength(negative)

    def vector(self, left: str, right: str, up: str, down: str) -> Point:
        """A direction on the screen (right and down positive), never longer than 1."""
        x, y = self.axis(left, right), self.axis(up, down)
        length = max(math.hypot(x, y), 1.0)
        return x / length, y / length

    def clicked(self, action: str = "mouse_left") -> Point | None:
        """Where a mouse button went down, in the tick in which it comes up without having dragged."""
        return next((each.click for each in self._gestures_of(action) if each.click), None)

    def double_clicked(self, action: str = "mouse_left") -> Point | None:
        return next((each.double_click for each in self._gestures_of(action) if each.double_click), None)

    def dragged(self, action: str = "mouse_left") -> Drag | None:
        return next((each.drag for each in self._gestures_of(action) if each.drag), None)

    def smooth_drag(self, action: str = "mouse_left") -> Point:
        """A drag's motion, eased. It runs on after the button is up, until all of it is handed out."""
        glides = [each.glide for each in self._gestures_of(action)]
        return sum(x for x, _ in glides), sum(y for _, y in glides)

    def copy(self, text: str) -> None:
        """Put text on the clipboard, if there is a window."""
        self.copied = text

    def ignore(self, controls: Iterable[str] | None = None) -> None:
        """Forget this tick's presses and gestures, and take these controls, or all, as up until they are."""
        ignored = self._ignored | (self._now().down if controls is None else self._now().down & set(controls))
        self._restart({name: strength for name, strength in self._strengths.items() if name not in ignored})
        self._ignored = set(ignored)

    def record(self) -> Recording:
        """Keep every event from the next tick on, in the recording that is returned."""
        self._restart(self._strengths)
        self._recorded_screen = None
        self.recording = Recording(
            bindings=self.bindings,
            held=dict(self._strengths),
            pointer=self.pointer,
            pointer_inside=self.pointer_inside,
        )
        return self.recording

    def stop_recording(self) -> Recording:
        recording, self.recording = self.recording, None
        if recording is None:
            raise InvalidValueError("nothing is being recorded: call record() first")
        return recording

    def replay(self, source: Recording | str | os.PathLike[str]) -> Recording:
        """Take up a recording's bindings, and play it from the next tick. Live input is ignored meanwhile."""
        recording = source if isinstance(source, Recording) else Recording.load(source)
        self._replay_name = "the recording" if recording is source else f"{source}: the recording"
        if recording is self.recording:
            self.stop_recording()
        self.bind_all(recording.bindings)
        self.pointer, self.pointer_inside = recording.pointer, recording.pointer_inside
        if self.filter is not None:  # or the GUI would miss a click that comes before any move
            self.filter(Move(*self.pointer) if self.pointer_inside else Leave())
        self._restart(recording.held)
        self._replay, self._replay_tick = recording, 0
        return recording

    @property
    def replaying(self) -> bool:
        return self._replay is not None and self._replay_tick < self._replay.ticks

    def begin_tick(self, dt: float) -> None:
        """Forget the last tick's presses, and apply the events that have come since."""
        events = self._next_events(dt)
        if self.recording is not None:
            self._record(self.recording, events, dt)
        self._moments = self._moments[-1:]
        self.wheel = self.wheel_right = 0.0
        self.pointer_delta, self.text = (0.0, 0.0), ""
        for gesture in self._gestures.values():
            gesture.begin_tick(dt)
        for event in events:
            self._apply(event, consumed=self.filter is not None and self.filter(event))
        for gesture in self._gestures.values():
            gesture.end_tick(dt, self.smoothing)
        self._wheel_smoother.add(self.wheel)
        self.smooth_wheel = self._wheel_smoother.take(dt, self.smoothing)

    def _restart(self, strengths: dict[str, float]) -> None:
        """Drop what a recording does not hold, so that it and its replay start alike."""
        self._strengths = dict(strengths)
        self._moments = [self._now()]
        self._gestures: dict[str, Gesture] = {}
        self._wheel_smoother = Smoother()
        self._part_notch = 0.0
        self._ignored = set()

    def _next_events(self, dt: float) -> list[Event]:
        live, self._queue = self._queue, []
        if self._replay is None:
            return live
        if not self.replaying:
            self._replay = None
            return [Blur(), *live]  # nobody is holding what the recording left held
        if not math.isclose(dt, self._replay.dt):
            raise InvalidValueError(
                f"{self._replay_name} has ticks of {self._replay.dt:g} s, and this run {dt:g} s"
            )
        self._replay_tick += 1
        return self._replay.events.get(self._replay_tick - 1, [])

    def _record(self, recording: Recording, events: list[Event], dt: float) -> None:
        if self.screen is not None:
            # A resize takes effect at once, so it comes before everything that was waiting for this tick.
            screen = Resize(self.screen.size, float(self.screen.display_scale))
            if screen != self._recorded_screen:
                self._recorded_screen, events = screen, [screen, *events]
        if events:
            recording.events[recording.ticks] = events
        recording.ticks, recording.dt = recording.ticks + 1, dt

    def _apply(self, event: Event, consumed: bool) -> None:
        match event:
            case Press(control, strength):
                self._set(control, 0.0 if consumed else strength)
            case Release(control):
                self._set(control, 0.0)
            case Move(x, y):
                if self.pointer_inside:
                    across, down = self.pointer_delta
                    self.pointer_delta = across + x - self.pointer[0], down + y - self.pointer[1]
                self.pointer, self.pointer_inside = (x, y), True
                for gesture in self._gestures.values():
                    gesture.move(self.pointer, self._slack)
            case Leave():
                self.pointer_inside = False
            case Scroll(up, right) if not consumed:
                self._turn_wheel(up, right)
            case Text(text) if not consumed:
                self.text += text
            case Blur():
                for gesture in self._gestures.values():
                    gesture.cancel()
                self._strengths.clear()
                self._ignored.clear()
                self._moments.append(self._now())
            case Resize(size, display_scale) if self.screen is not None:
                if self.screen.display_scale != display_scale:
                    self.screen.display_scale = display_scale
                if self.screen.size != size:
                    self.screen.resize(size)

    def _turn_wheel(self, up: float, right: float) -> None:
        self.wheel += up
        self.wheel_right += right
        self._part_notch += up  # a touchpad sends fractions, which work an action once they make a notch
        if abs(self._part_notch) >= 1:
            control = "wheel_up" if self._part_notch > 0 else "wheel_down"
            self._part_notch = math.fmod(self._part_notch, 1)
            self._set(control, 1.0)
            self._set(control, 0.0)

    def _set(self, control: str, strength: float) -> None:
        if control in self._ignored and strength >= HELD_FROM:
            return  # a trigger reports every move while it is held
        self._ignored.discard(control)
        was_down = self._strengths.pop(control, 0.0) >= HELD_FROM
        if strength:
            self._strengths[control] = strength
        if was_down == (strength >= HELD_FROM):
            return
        self._moments.append(self._now())
        if control in MOUSE_BUTTONS:
            gesture = self._gestures.setdefault(control, Gesture())
            if was_down:
                gesture.release(self._slack)
            else:
                gesture.press(self.pointer)

    @property
    def _slack(self) -> float:
        return DRAG_FROM * (1 if self.screen is None else self.screen.display_scale)

    def _now(self) -> _Moment:
        down = frozenset(name for name, strength in self._strengths.items() if strength >= HELD_FROM)
        return _Moment(down, self.pointer)

    def _states(self, action: str) -> list[bool]:
        """Whether an action was down as the tick began, and after each change since."""
        chords = self._chords(action)
        return [any(map(moment.down.issuperset, chords)) for moment in self._moments]

    def _gestures_of(self, action: str) -> Iterator[Gesture]:
        for chord in self._chords(action):
            for button in filter(self._gestures.__contains__, chord):
                if any(moment.down.issuperset({*chord} - {button}) for moment in self._moments):
                    yield self._gestures[button]

"""Checks on what an app has done and what it shows."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError, unknown
from isoecs.gui import Widget
from isoecs.gui.pixels import rgba
from isoecs.sound import Played
from isoecs.testing.aiming import Target, find_widget, pixel_of
from isoecs.testing.snapshots import Snapshots

if TYPE_CHECKING:
    from isoecs import App, Hit

Event = TypeVar("Event")

_KEPT = 1_000_000
_LISTED = 8
_ANY: Any = object()


class Witness:
    """Keeps the events and sounds from when it was made, or from the last `forget`."""

    def __init__(self, app: "App", snapshots: Snapshots | None = None) -> None:
        self.app, self.snapshots = app, snapshots
        self._events: deque[object] = deque(maxlen=_KEPT)
        self._sounds: deque[Played] = deque(app.sound.played, maxlen=_KEPT)
        app.world.on(object, self._events.append)
        app.sound.on_play.append(self._sounds.append)

    def forget(self) -> None:
        """Count only the events and sounds from here on."""
        self._events.clear()
        self._sounds.clear()

    def events(self, kind: type[Event], /, **fields: object) -> list[Event]:
        """Those of a type whose fields are as given: equal to a value, or passed by a function."""
        return [event for event in self._events if isinstance(event, kind) and _matches(event, fields)]

    def sounds(self, name: str | None = None, /, **fields: object) -> list[Played]:
        """The sounds that began, or the playings of one, with fields as for `events`."""
        if name is not None and name not in self.app.sound:
            raise InvalidValueError(unknown("sound", name, self.app.sound.names))
        named = (each for each in self._sounds if name is None or self.app.sound.is_same(name, each.name))
        return [played for played in named if _matches(played, fields)]

    def assert_event(
        self, kind: type[Event], /, *, times: int | None = None, **fields: object
    ) -> list[Event]:
        """Fail unless there was such an event, or exactly `times` of them. Return them."""
        __tracebackhide__ = True
        found = self.events(kind, **fields)
        others = [type(event).__name__ for event in self._events]
        _check_count(f"event {kind.__name__}", fields, times, len(found), self.events(kind), others)
        return found

    def assert_sound(self, name: str, /, *, times: int | None = None, **fields: object) -> list[Played]:
        """Fail unless such a sound began, or did exactly `times`. Return the playings."""
        __tracebackhide__ = True
        found = self.sounds(name, **fields)
        others = [played.name for played in self._sounds]
        _check_count(f'sound "{name}"', fields, times, len(found), self.sounds(name), others)
        return found

    def find(self, label: str) -> Any:
        """The widget with this name or these words. Fails, listing those that show, if there is none."""
        __tracebackhide__ = True
        return find_widget(self.app, label)

    def point(self, target: Target) -> tuple[int, int]:
        """The pixel at which a target shows."""
        __tracebackhide__ = True
        return pixel_of(self.app, target, to_use=False)

    def assert_pick(
        self, target: Target, *, entity: int | None = _ANY, cell: tuple[int, int] = _ANY, material: str = _ANY
    ) -> "Hit":
        """Fail unless something with the given fields is picked there. A tile's `entity` is None."""
        __tracebackhide__ = True
        given = {"entity": entity, "cell": cell, "material": material}
        fields = {name: value for name, value in given.items() if value is not _ANY}
        hit = self.app.pick(*(pixel := self.point(target)))
        if hit is None or not _matches(hit, fields):
            raise AssertionError(f"expected a pick{_with(fields)} at {pixel}, but found {hit or 'nothing'}")
        return hit

    def picture(self, area: str | Widget | tuple[int, int, int, int] | None = None) -> Pixels:
        """The frame now, with straight alpha: all, a widget's part, or (left, top, width, height)."""
        __tracebackhide__ = True
        self.app.render()
        pixels = self.app.screenshot()
        if area is None:
            return pixels
        area = self.find(area) if isinstance(area, str) else area
        left, top, width, height = area.rect if isinstance(area, Widget) else area
        return pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]

    def assert_pixel(self, target: Target, color: str | Sequence[int], *, tolerance: int = 0) -> None:
        """Fail unless the frame has this colour there, give or take `tolerance` in each channel."""
        __tracebackhide__ = True
        (x, y), wanted = self.point(target), rgba(color)
        found = tuple(self.picture()[y, x].tolist())
        if (error := max(abs(a - b) for a, b in zip(found, wanted, strict=True))) > tolerance:
            raise AssertionError(
                f"pixel ({x}, {y}) is {found}, not {wanted}: off by {error}, where {tolerance} is allowed. "
                f"It shows {self.app.gui.widget_at(x, y) or self.app.pick(x, y) or 'nothing to pick'}"
            )

    def assert_snapshot(
        self,
        name: str = "",
        *,
        area: str | Widget | tuple[int, int, int, int] | None = None,
        tolerance: int = 0,
        allowed: int = 0,
    ) -> None:
        """Fail unless the frame, or an area, is like the saved picture: see `Snapshots.assert_match`."""
        __tracebackhide__ = True
        if self.snapshots is None:
            raise InvalidValueError(
                "this driver has no snapshots: make it with Driver(app, isoecs_snapshots)"
            )
        self.snapshots.assert_match(self.picture(area), name, tolerance=tolerance, allowed=allowed)


def _matches(subject: object, fields: dict[str, Any]) -> bool:
    for name in fields:
        if not hasattr(subject, name):  # or a slip of the pen would pass for "it never happened"
            raise InvalidValueError(f"{type(subject).__name__}: {unknown('field', name, dir(subject))}")
    return all(
        wanted(getattr(subject, name)) if _is_test(wanted) else getattr(subject, name) == wanted
        for name, wanted in fields.items()
    )


def _is_test(wanted: object) -> bool:
    return callable(wanted) and not isinstance(wanted, type)


def _with(fields: dict[str, Any]) -> str:
    parts = [f"{name}={'<a test>' if _is_test(value) else repr(value)}" for name, value in fields.items()]
    return f" with {', '.join(parts)}" if parts else ""


def _check_count(
    what: str,
    fields: dict[str, Any],
    times: int | None,
    count: int,
    alike: Sequence[object],
    others: list[str],
) -> None:
    __tracebackhide__ = True
    if count > 0 if times is None else count == times:
        return
    lines = [
        f"expected {'at least 1' if times is None else times} of {what}{_with(fields)}, but found {count}"
    ]
    if alike:
        lines += [
            f"The last {min(len(alike), _LISTED)} of {len(alike)}:",
            *(f"  {each}" for each in alike[-_LISTED:]),
        ]
    else:
        tally = ", ".join(f"{name} ({number})" for name, number in Counter(others).most_common(_LISTED))
        lines.append(f"There were: {tally}" if tally else "There were none of any kind.")
    raise AssertionError("\n".join(lines))

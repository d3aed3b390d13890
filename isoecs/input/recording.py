"""A run's input, by tick."""

import os

from msgspec import Struct

from isoecs.errors import ContentError, InvalidValueError
from isoecs.input import controls
from isoecs.input.events import Bounded, Event, Press, Release, Strength
from isoecs.input.files import read_json, write_json

VERSION = 1


class _Header(Struct):
    version: int


class Recording(Struct, kw_only=True, forbid_unknown_fields=True):
    """How input stood at the start, and every event since, under the number of the tick that saw it."""

    version: int = VERSION
    ticks: int = 0
    dt: float = 0.0
    """The length of a tick: at another, the same events would give another run."""
    bindings: dict[str, tuple[str, ...]] = {}
    held: dict[str, Strength] = {}
    pointer: tuple[Bounded, Bounded] = (0.0, 0.0)
    pointer_inside: bool = False
    events: dict[int, list[Event]] = {}

    def save(self, path: str | os.PathLike[str]) -> None:
        write_json(path, self)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recording":
        if (version := read_json(path, _Header).version) != VERSION:
            raise ContentError(
                f"{path}: a recording of version {version}; this isoecs reads version {VERSION}"
            )
        recording = read_json(path, cls)
        names = {*recording.held}.union(*recording.bindings.values())
        for tick, events in recording.events.items():
            if not 0 <= tick < recording.ticks:
                raise ContentError(
                    f"{path}: events at tick {tick}, in a recording of {recording.ticks} ticks"
                )
            names.update(event.control for event in events if isinstance(event, Press | Release))
        try:
            for name in sorted(names):
                controls.chords(name)
        except InvalidValueError as error:
            raise ContentError(f"{path}: {error}") from None
        return recording

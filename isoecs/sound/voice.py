"""A sound that is playing, and the groups that such sounds belong to."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from isoecs import checks
from isoecs.geometry import COORDINATE_LIMIT

if TYPE_CHECKING:
    from isoecs.sound.clips import Clip
    from isoecs.sound.mixer import Channel

Position = tuple[float, float, float]

LOUDEST = 4
PITCHES = (1 / 16, 16)
REACH = 24
"""The distance, in cells, at which a sound has faded to nothing, unless it is given another."""
LONGEST_FADE = 3600


class Listener(Protocol):
    def locate(self, entity: int) -> Position | None:
        """None once the entity is gone."""

    def hear(self, position: Position) -> tuple[float, float]:
        """How many cells away a point is, and how far to the side: -1 is left and 1 is right."""


class _Checked:
    """Refuses a number outside its limits at the assignment, before it can reach the mixer."""

    __slots__ = ()
    _limits: ClassVar[dict[str, tuple[float, float]]] = {
        "volume": (0, LOUDEST),
        "pitch": PITCHES,
        "pan": (-1, 1),
        "reach": (1e-3, COORDINATE_LIMIT),
        "priority": (-1e9, 1e9),
    }

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._limits:
            value = checks.number(name, value, *self._limits[name])
        elif name == "at" and value is not None:
            point = (*value, 0) if hasattr(value, "__len__") and len(value) == 2 else value
            value = checks.numbers("a sound's place", point, 3, -COORDINATE_LIMIT, COORDINATE_LIMIT)
        object.__setattr__(self, name, value)


class Group(_Checked):
    """Sounds that are turned up, down or off together."""

    __slots__ = ("name", "paused", "pauses_with_game", "volume")

    def __init__(self, name: str, volume: float = 1.0, pauses_with_game: bool = True) -> None:
        self.name, self.volume, self.pauses_with_game = name, volume, pauses_with_game
        self.paused = False


class Voice(_Checked):
    """One playing of a sound. `volume`, `pitch`, `pan`, `at`, `reach` and `paused` may be assigned."""

    volume: float = 1.0
    pitch: float = 1.0
    pan: float = 0.0
    reach: float = REACH
    priority: float = 0
    at: Sequence[float] | None = None
    entity: int | None = None
    paused = False
    playing = True
    """False once it has ended or been stopped. That depends on the device, so game logic must not."""

    held = False
    """The game was paused while it played."""
    take: "Clip"
    """What is heard: the clip itself, or the one that an effect chose."""
    own_volume = own_pitch = 1.0
    """The effect's, which multiply `volume` and `pitch`."""
    channel: "Channel | None" = None
    _fade, _fade_rate = 1.0, 0.0

    def __init__(self, name: str, clip: "Clip", group: Group, *, loop: bool, is_music: bool = False) -> None:
        self.name, self.clip, self.group, self.loop, self.is_music = name, clip, group, loop, is_music

    def __repr__(self) -> str:
        return f'<Voice "{self.name}">'

    @property
    def speed(self) -> float:
        """The pitch that is heard."""
        return min(max(self.pitch * self.own_pitch, PITCHES[0]), PITCHES[1])

    def stop(self, fade: float = 0.0) -> None:
        """End it, now or by fading out over so many seconds."""
        if checks.number("fade", fade, 0, LONGEST_FADE) and self._fade:
            self._fade_rate = -self._fade / fade
        else:
            self.playing = False
            self.release()

    def fade_in(self, seconds: float, *, afresh: bool = True) -> None:
        """Rise from silence, or else from wherever a fade has got to."""
        seconds = checks.number("fade", seconds, 0, LONGEST_FADE)
        self._fade = 1.0 if not seconds else 0.0 if afresh else self._fade
        self._fade_rate = (1 - self._fade) / seconds if seconds else 0.0

    def advance(self, seconds: float) -> None:
        if self._fade_rate:
            self._fade = min(self._fade + self._fade_rate * seconds, 1.0)
            if self._fade_rate < 0 and self._fade < 1e-9:
                self._fade = 0.0
                self.stop()

    def release(self) -> None:
        """Give up its place in the mix."""
        if self.channel is not None:
            self.channel.stopping, self.channel = True, None

    def heard_by(self, listener: Listener) -> tuple[float, float]:
        """Its gain before that of any group, and its pan."""
        # A quarter of a sine keeps the power of a cross-fade level.
        gain, pan = self.volume * self.own_volume * math.sin(self._fade * math.pi / 2), self.pan
        if self.at is not None:
            distance, side = listener.hear((self.at[0], self.at[1], self.at[2]))
            gain, pan = gain * max(1 - distance / self.reach, 0) ** 2, min(max(pan + side, -1), 1)
        return gain, pan

"""Playing effects and music."""

import contextlib
import math
import random
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from isoecs import checks
from isoecs.errors import InvalidValueError, NotFoundError, naming, unknown
from isoecs.sound.clips import Clip, Clips, Effect
from isoecs.sound.tape import Tape
from isoecs.sound.voice import LONGEST_FADE, REACH, Group, Listener, Voice

if TYPE_CHECKING:
    from isoecs.sound.mixer import Mixer

_REMEMBERED = 1000


class Played(NamedTuple):
    """A sound as it began."""

    name: str
    time: float
    """The game's time."""
    loudness: float
    """Its volume, times those of its group and the master, times what distance leaves. Fades do not count."""
    pan: float
    pitch: float
    group: str
    entity: int | None


class Device(Protocol):
    def open(self) -> "Mixer | None":
        """Begin to play what a new mixer makes, or return None if there is nothing to play it on."""

    def close(self) -> None: ...


class Sound(Clips):
    """Effects and music. With no device and no tape, it only keeps track of what would be heard."""

    def __init__(self, listener: Listener, clock: Callable[[], float]) -> None:
        super().__init__()
        self.max_voices = 32
        """The most effects that sound at once."""
        self.max_alike = 6
        """The most of one effect that sound at once."""
        self.played: deque[Played] = deque(maxlen=_REMEMBERED)
        """The last thousand sounds to begin."""
        self.on_play: list[Callable[[Played], object]] = []
        self._listener, self._clock = listener, clock
        self._master = Group("master")
        self._groups = {"master": self._master, "effects": Group("effects")}
        for name in ("music", "interface"):
            self.add_group(name, pauses_with_game=False)
        self._voices: list[Voice] = []
        self._music: Voice | None = None
        self._mixer: Mixer | None = None
        self._unopened: Device | None = None
        self._tape: Tape | None = None
        self._game_is_paused = False
        self._chance = random.Random(0)  # its own, so that the game goes the same with or without sound

    @property
    def voices(self) -> list[Voice]:
        """Those that are playing, oldest first."""
        return [voice for voice in self._voices if voice.playing]

    @property
    def music(self) -> Voice | None:
        """The music that is playing or fading in."""
        return self._music if self._music and self._music.playing else None

    def group(self, name: str) -> Group:
        if name not in self._groups:
            raise NotFoundError(unknown("sound group", name, self._groups))
        return self._groups[name]

    def add_group(self, name: str, volume: float = 1.0, *, pauses_with_game: bool = True) -> Group:
        if name in self._groups:
            raise InvalidValueError(f'there is already a sound group named "{name}"')
        return self._groups.setdefault(name, Group(name, volume, pauses_with_game))

    def play(
        self,
        name: str,
        *,
        volume: float = 1.0,
        pitch: float = 1.0,
        vary: float = 0.0,
        pan: float = 0.0,
        at: Sequence[float] | None = None,
        on: int | None = None,
        reach: float = REACH,
        loop: bool = False,
        fade: float = 0.0,
        group: str = "effects",
        priority: float = 0,
    ) -> Voice:
        """Play an effect: at a point (x, y) or (x, y, z), on an entity, or else evenly everywhere.

        `vary` is the share by which the pitch may differ from one playing to the next.
        """
        voice = Voice(name, self._clip(name), self.group(group), loop=loop)
        with naming(f'sound "{name}"'):
            voice.volume, voice.pitch, voice.pan, voice.reach = volume, pitch, pan, reach
            voice.priority = priority
            if on is not None and at is not None:
                raise InvalidValueError("it can play at a point or on an entity, but not both")
            if on is not None and (at := self._listener.locate(on)) is None:
                raise NotFoundError(f"entity {on} is gone, or has no Transform")
            voice.at, voice.entity = at, on
            checks.number("vary", vary, 0, 1)
            checks.number("fade", fade, 0, LONGEST_FADE)
        return self._start(voice, fade, vary)

    def play_music(self, name: str, *, fade: float = 1.0, volume: float = 1.0, loop: bool = True) -> Voice:
        """Cross-fade to a piece of music. One that is playing, or still fading out, carries on."""
        clip, before = self._clip(name), self.music
        checks.number("fade", fade, 0, LONGEST_FADE)
        known = next((each for each in self.voices if each.is_music and each.clip is clip), None)
        voice = known or Voice(name, clip, self._groups["music"], loop=loop, is_music=True)
        voice.volume = volume
        if known is None:
            self._start(voice, fade)
        elif known is not before:
            known.fade_in(fade, afresh=False)
        if before is not None and before is not voice:
            before.stop(fade)
        self._music = voice
        return voice

    def stop_music(self, fade: float = 1.0) -> None:
        if self._music is not None:
            self._music.stop(fade)
            self._music = None

    def stop(self, group: str = "master", *, fade: float = 0.0) -> None:
        """Stop the sounds of a group, or all."""
        chosen = self.group(group)
        for voice in self._voices:
            if chosen in (self._master, voice.group):
                voice.stop(fade)
                self._music = None if voice is self._music else self._music

    def loudness(self, voice: Voice) -> float:
        """The factor on a voice's samples just now, on its louder side."""
        return self._heard(voice)[0] if voice.playing and not self._is_paused(voice) else 0.0

    def record(self) -> Tape:
        """Mix from now on, a tick at a time, onto the tape that is returned."""
        from isoecs.sound.mixer import Mixer

        if self._tape is None:
            if self._mixer is not None or self._unopened is not None:
                raise InvalidValueError("sound is recorded headless, and not while a window is open")
            self._mixer = Mixer()
        self._tape = Tape()
        return self._tape

    def stop_recording(self) -> None:
        if self._tape is not None:
            self._disconnect()

    @contextlib.contextmanager
    def playing_on(self, device: Device) -> Iterator[None]:
        """Be heard. The device is opened only if, or when, the game has any sounds."""
        self._disconnect()
        self._unopened = device
        try:
            if self._clips:
                self._open()
            yield
        finally:
            device.close()
            self._disconnect()

    def update(self, dt: float, game_is_paused: bool = False) -> None:
        """Follow the entities and the camera, and move fades on. The app calls this after each tick."""
        if game_is_paused != self._game_is_paused:
            self._game_is_paused = game_is_paused
            for voice in self._voices:
                voice.held = game_is_paused and voice.group.pauses_with_game
        if self._voices:
            for voice in self._voices:
                self._follow(voice, dt)
            self._voices = self.voices
            self._allot()
        if self._tape is not None and self._mixer is not None:
            self._tape.append(self._mixer.mix(self._tape.frames_due(dt)))

    def state(self) -> dict[str, Any]:
        """The music, as plain data. Volumes are the player's settings, and no part of a game's state."""
        music = self.music
        return {"music": music.name, "volume": music.volume} if music and music.loop else {}

    def restore(self, state: Mapping[str, Any]) -> None:
        if state.get("music") in self:
            self.play_music(state["music"], volume=state["volume"])
        else:
            self.stop_music()

    def _start(self, voice: Voice, fade: float, vary: float = 0.0) -> Voice:
        self._open()
        effect = Effect.of(voice.clip)
        voice.take, voice.own_volume = self._chance.choice(effect.takes), effect.volume
        voice.own_pitch = effect.pitch * (1 + (vary or effect.vary)) ** self._chance.uniform(-1, 1)
        played = Played(
            voice.name, self._clock(), *self._heard(voice), voice.speed, voice.group.name, voice.entity
        )
        voice.fade_in(fade)
        if self._mixer is None and not (voice.loop or voice.is_music):
            voice.stop()  # nobody hears it, and to learn its length would mean reading it
        else:
            self._voices.append(voice)
        self.played.append(played)
        for listener in self.on_play:
            listener(played)
        return voice

    def _open(self) -> None:
        if self._unopened is not None:
            device, self._unopened = self._unopened, None
            self._mixer = device.open()

    def _disconnect(self) -> None:
        self._mixer = self._tape = self._unopened = None
        for voice in self._voices:
            voice.release() if voice.loop or voice.is_music else voice.stop()

    def _follow(self, voice: Voice, dt: float) -> None:
        if not self._is_paused(voice):
            voice.advance(dt)
        if voice.entity is not None:
            if (position := self._listener.locate(voice.entity)) is None:
                voice.entity = None
                if voice.loop:  # any other plays out where the entity last was
                    voice.stop()
            elif position != voice.at:
                voice.at = position
        if voice.channel is not None and voice.channel.ended:
            if voice.channel.error is not None:
                warnings.warn(str(voice.channel.error), stacklevel=1)  # not worth ending a game for
            voice.stop()

    def _allot(self) -> None:
        """Give the places in the mix to the voices that matter most. A loop with none waits for one."""
        if self._mixer is None:
            return
        heard = [(voice, *self._heard(voice)) for voice in reversed(self._voices) if voice.playing]
        # Between equals a new effect displaces an old one, but loops stay as they are.
        heard.sort(
            key=lambda each: (each[0].priority, each[1], each[0].loop and bool(each[0].channel)), reverse=True
        )
        alike: Counter[Clip] = Counter()
        places = {False: self.max_voices, True: self.max_voices}  # what is paused must not crowd out the rest
        for voice, gain, pan in heard:
            paused = self._is_paused(voice)
            if not voice.is_music:
                is_audible = gain > 0 or voice.at is None or not voice.loop
                if not (is_audible and places[paused] > 0 and (paused or alike[voice.clip] < self.max_alike)):
                    voice.release() if voice.loop else voice.stop()
                    continue
                places[paused] -= 1
                alike[voice.clip] += not paused
            self._send(self._mixer, voice, gain, pan, paused)

    def _send(self, mixer: "Mixer", voice: Voice, gain: float, pan: float, paused: bool) -> None:
        is_new = voice.channel is None
        if voice.channel is None:
            from isoecs.sound.mixer import Channel

            voice.playing = False  # so that a broken file raises once, and not in every tick
            voice.channel = Channel(voice.take, loop=voice.loop, stream=voice.is_music)
            voice.playing = True
        channel, far = voice.channel, gain * math.cos(pan * math.pi / 2)
        channel.gains = (far, gain) if pan > 0 else (gain, far)
        channel.pitch, channel.paused = voice.speed, paused
        if is_new:
            mixer.start(channel)

    def _heard(self, voice: Voice) -> tuple[float, float]:
        gain, pan = voice.heard_by(self._listener)
        return gain * self._master.volume * (1 if voice.group is self._master else voice.group.volume), pan

    def _is_paused(self, voice: Voice) -> bool:
        return voice.paused or voice.held or voice.group.paused or self._master.paused

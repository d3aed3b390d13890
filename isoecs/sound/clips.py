"""Sounds by name, and decoding them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from isoecs import checks
from isoecs.arrays import Array
from isoecs.assets.files import PathLike
from isoecs.assets.folders import files_below, name_in, with_short_names
from isoecs.errors import ContentError, InvalidValueError, NotFoundError, naming, unknown
from isoecs.sound.voice import LOUDEST, PITCHES

RATE = 44100
"""The frames a second at which files are decoded and everything is mixed."""
SUFFIXES = (".wav", ".ogg", ".mp3")
FILE_LIMIT = 256 * 2**20
"""The largest file, in bytes."""
ARRAY_LIMIT = 600
"""The longest array, in seconds."""
KEPT_WHOLE = 10
"""An effect of up to so many seconds is decoded once and kept. A longer one is streamed, like music."""

_CHUNK = 16384  # frames; the most that miniaudio decodes at a time


@dataclass(eq=False)
class Clip:
    """A file, samples (N x 2 float32), or a short file together with its samples."""

    path: Path | None = None
    samples: Array | None = None
    rate: float = RATE
    is_long: bool = False

    def open(self, *, loop: bool, stream: bool) -> tuple[Array, Iterator[Array] | None]:
        """The first samples, and the rest unless those are all. `stream` decodes no more than it must."""
        if self.samples is not None:
            return self.samples, None
        assert self.path is not None
        chunks = _decode(self.path)
        head, frames = [next(chunks)], 0
        for chunk in chunks:
            head.append(chunk)
            frames += len(head[-2])
            if stream or self.is_long or frames + len(chunk) > KEPT_WHOLE * RATE:
                self.is_long |= not stream
                return np.concatenate(head), _rest(self.path, chunks, loop)
        self.samples = np.concatenate(head)
        return self.samples, None


@dataclass(eq=False)
class Effect(Clip):
    """Stands for one of several takes, with a volume and a pitch of its own."""

    takes: tuple[Clip, ...] = ()
    volume: float = 1.0
    pitch: float = 1.0
    vary: float = 0.0

    @classmethod
    def of(cls, clip: Clip) -> "Effect":
        return clip if isinstance(clip, Effect) else cls(takes=(clip,))


class Clips:
    """The sounds that a game has. Adding one reads nothing."""

    def __init__(self) -> None:
        self._clips: dict[str, Clip] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._clips

    @property
    def names(self) -> list[str]:
        return list(self._clips)

    def add(self, name: str, samples: ArrayLike, rate: float = RATE) -> None:
        """Keep a copy of N or N x 2 samples: floats from -1 to 1, or int16."""
        with naming(f'sound "{name}"'):
            rate = checks.number("rate", rate, 1000, 384_000)
            self._add(name, Clip(samples=_as_stereo(samples, rate), rate=rate))

    def add_file(self, name: str, path: PathLike) -> None:
        """Add a WAV, Ogg Vorbis or MP3 file."""
        _check_file(path := Path(path).absolute())
        self._add(name, Clip(path))

    def add_folder(self, path: PathLike) -> None:
        """Add every sound file in a folder and below, by its path there without the suffix.

        The file's bare name works too, unless two files share it. Nothing outside the folder is read.
        """
        folder = Path(path).absolute()
        found: dict[str, Clip] = {}
        # Of the same sound in two formats the better has the name, and the other keeps its suffix.
        for file in sorted(
            files_below(folder, SUFFIXES), key=lambda file: SUFFIXES.index(file.suffix.lower())
        ):
            name = name_in(file, folder)
            found[name + file.suffix if name in found else name] = Clip(file)
        for names, clip in with_short_names(found):
            self._clips |= dict.fromkeys(names, clip)

    def add_clips(self, clips: Mapping[str, Clip]) -> None:
        self._clips |= clips

    def add_aliases(self, name: str, aliases: Iterable[str]) -> None:
        self._clips |= dict.fromkeys(aliases, self._clip(name))

    def add_effect(
        self, name: str, takes: Sequence[str], *, volume: float = 1.0, pitch: float = 1.0, vary: float = 0.0
    ) -> None:
        """Add a sound that plays one of some others at random. `volume` and `pitch` multiply `play`'s."""
        with naming(f'sound "{name}"'):
            if isinstance(takes, str) or not takes:
                raise InvalidValueError(f"its takes must be a list of sounds' names, not {takes!r}")
            effect = Effect(
                takes=self._takes(takes),
                volume=checks.number("volume", volume, 0, LOUDEST),
                pitch=checks.number("pitch", pitch, *PITCHES),
                vary=checks.number("vary", vary, 0, 1),
            )
        self._add(name, effect)

    def preload(self, *names: str) -> None:
        """Decode these sounds, or all, now and not when they first play. A broken file raises."""
        for clip in dict.fromkeys(self._takes(names or self.names)):
            clip.open(loop=False, stream=False)

    def is_same(self, name: str, other: str) -> bool:
        """Whether two names, a short and a full one say, are of one sound."""
        return self._clip(name) is self._clip(other)

    def _takes(self, names: Sequence[str]) -> tuple[Clip, ...]:
        return tuple(take for name in names for take in Effect.of(self._clip(name)).takes)

    def _add(self, name: str, clip: Clip) -> None:
        if not isinstance(name, str) or not name:
            raise InvalidValueError(f"a sound's name must be some text, not {name!r}")
        self._clips[name] = clip

    def _clip(self, name: str) -> Clip:
        if name not in self._clips:
            raise NotFoundError(unknown("sound", name, self._clips))
        return self._clips[name]


def _as_stereo(samples: ArrayLike, rate: float) -> Array:
    try:
        array = np.asarray(samples)
    except ValueError as error:
        raise InvalidValueError(f"its samples are not an array: {error}") from None
    if not array.size or array.ndim == 0 or array.shape[1:] not in ((), (1,), (2,)):
        raise InvalidValueError(f"its samples must have the shape N or N x 2, not {array.shape}")
    if array.dtype.kind != "f" and array.dtype != np.int16:
        raise InvalidValueError(f"its samples must be floats or int16, not {array.dtype}")
    if len(array) > ARRAY_LIMIT * rate:
        raise InvalidValueError(f"its {len(array) / rate:.0f} seconds are past the limit of {ARRAY_LIMIT}")
    if array.dtype == np.int16:
        array = array / np.float32(32768)
    if not (peak := np.abs(array).max()) <= 16:  # a sum of waves may overshoot, but this is another unit
        raise InvalidValueError(f"samples given as floats must be from -1 to 1, not as large as {peak}")
    return np.array(np.broadcast_to(array.reshape(len(array), -1), (len(array), 2)), np.float32, order="C")


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise ContentError(f"{path}: no such sound file")
    if (size := path.stat().st_size) > FILE_LIMIT:
        raise ContentError(f"{path}: its {size:,} bytes are past the limit of {FILE_LIMIT:,}")


def _decode(path: Path) -> Iterator[Array]:
    """A file's samples in chunks, of which there is at least one."""
    import miniaudio

    _check_file(path)
    is_empty = True
    try:
        for chunk in miniaudio.stream_file(str(path), miniaudio.SampleFormat.FLOAT32, 2, RATE, _CHUNK):
            is_empty = False
            yield np.frombuffer(chunk, np.float32).reshape(-1, 2)
    except miniaudio.MiniaudioError:
        raise ContentError(f"{path}: cannot be read as WAV, Ogg Vorbis (not Opus) or MP3") from None
    if is_empty:
        raise ContentError(f"{path}: there is no sound in it")


def _rest(path: Path, chunks: Iterator[Array], loop: bool) -> Iterator[Array]:
    yield from chunks
    while loop:
        yield from _decode(path)

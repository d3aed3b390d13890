"""The sound card. miniaudio is imported only once it is opened."""

import contextlib
import os
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isoecs.sound import RATE

if TYPE_CHECKING:
    from isoecs.sound.mixer import Mixer

_PERIOD = 20  # milliseconds in a block; the device holds three, enough to wait out the game's turn at the GIL


class Speakers:
    """Pulls samples on its own thread, so a slow frame makes no gap. `backends` are miniaudio's names."""

    def __init__(self, title: str = "isoecs", backends: Sequence[str] = ()) -> None:
        self._title, self._backends = title, backends
        self._device: Any = None

    def open(self) -> "Mixer | None":
        import miniaudio

        from isoecs.sound.mixer import Mixer

        backends = [miniaudio.Backend[name] for name in self._backends]
        try:
            with _hushed():
                self._device = miniaudio.PlaybackDevice(
                    miniaudio.SampleFormat.FLOAT32, 2, RATE, _PERIOD, backends=backends, app_name=self._title
                )
            if backends or self._device.backend != "Null":  # miniaudio's stand-in, where it finds nothing
                blocks = _blocks(mixer := Mixer())
                next(blocks)
                self._device.start(blocks)
                return mixer
        except miniaudio.MiniaudioError:
            pass  # a game is still a game in silence
        self.close()
        return None

    def close(self) -> None:
        if self._device is not None:
            self._device.close()
            self._device = None


@contextlib.contextmanager
def _hushed() -> Iterator[None]:
    """ALSA and JACK complain of each device that is not there, from C, straight to the error stream."""
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):  # a program with no console has no such stream
            kept = os.dup(2)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, 2)
            os.dup2(undo.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield


def _blocks(mixer: "Mixer") -> Generator[bytes, int, None]:
    frames = yield b""
    while True:
        frames = yield mixer.mix(frames).tobytes()

"""The sound card. miniaudio is imported only once it is opened."""

from collections.abc import Generator, Sequence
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


def _blocks(mixer: "Mixer") -> Generator[bytes, int, None]:
    frames = yield b""
    while True:
        frames = yield mixer.mix(frames).tobytes()

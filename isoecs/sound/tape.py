"""What a device would have played, kept for a test or a file."""

import wave
from pathlib import Path

import numpy as np

from isoecs.arrays import Array
from isoecs.assets.files import PathLike
from isoecs.errors import IsoecsError
from isoecs.sound.clips import RATE


class Tape:
    def __init__(self) -> None:
        self._blocks = [np.zeros((0, 2), np.float32)]
        self._owed = 0.5

    @property
    def samples(self) -> Array:
        """N x 2 float32, left and right, at `RATE` frames a second."""
        self._blocks = [np.concatenate(self._blocks)]
        return self._blocks[0]

    def frames_due(self, seconds: float) -> int:
        frames, self._owed = divmod(self._owed + seconds * RATE, 1)
        return int(frames)

    def append(self, samples: Array) -> None:
        self._blocks.append(samples)

    def save(self, path: PathLike) -> None:
        """Write a 16-bit WAV file."""
        try:
            with Path(path).open("wb") as file, wave.open(file, "wb") as out:
                out.setparams((2, 2, RATE, 0, "NONE", ""))
                out.writeframes(np.rint(self.samples * 32767).astype(np.int16).tobytes())
        except OSError as error:
            raise IsoecsError(f"{path}: cannot save the sound: {error.strerror}") from None

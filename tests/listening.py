"""Tones to play, and measures of what comes out."""

import wave

import numpy as np

RATE = 44100


def tone(hertz, seconds=1.0, level=0.5, rate=RATE):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def write_wav(path, samples, rate=RATE, width=2):
    samples = np.reshape(samples, (len(samples), -1))
    whole = np.rint(samples * 2 ** (8 * width - 1)).astype("<i4") + (128 if width == 1 else 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], width, rate, 0, "NONE", ""))
        file.writeframes(whole.reshape(-1, 1).view(np.uint8)[:, :width].tobytes())
    return path


def level_of(samples, hertz):
    """The amplitude of one frequency, on the left and on the right."""
    turning = np.exp(-2j * np.pi * hertz * np.arange(len(samples)) / RATE)
    return tuple(2 * abs(turning @ samples) / len(samples))


def listen(app, seconds):
    tape = app.sound.record()
    app.tick(round(seconds * app.tick_rate))
    return tape.samples

"""Oscillators, filters and instruments, as arrays of samples."""

import math
import wave

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array

from ..files import CONTENT

RATE = 22050


def write_sound(name: str, samples: Array, peak: float = 0.7) -> None:
    path = CONTENT / f"{name}.wav"
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples / np.abs(samples).max() * peak * 32767).astype("<i2").tobytes())


def times(seconds: float) -> Array:
    return np.arange(round(seconds * RATE)) / RATE


def swell(seconds: float, attack: float = 0.003, power: float = 3) -> Array:
    """Rises in `attack` seconds and dies away to nothing."""
    time = times(seconds)
    return np.asarray(np.minimum(time / attack, 1) * (1 - time / seconds) ** power)


def tone(seconds: float, *pitches: float, overtones: int = 1) -> Array:
    """Glides through some pitches, in hertz. Overtones make it buzz."""
    time = times(seconds)
    phase = np.cumsum(np.interp(time, np.linspace(0, seconds, len(pitches)), pitches)) * math.tau / RATE
    return np.asarray(sum(np.sin(phase * n) / n for n in range(1, overtones + 1)))


def band(samples: Array, pitch: float, octaves: float = 1) -> Array:
    """Keep what is near a pitch. It wraps round, so a loop stays a loop."""
    away = np.log2(np.fft.rfftfreq(len(samples), 1 / RATE).clip(1) / pitch) / octaves
    kept = np.fft.irfft(np.fft.rfft(samples) * np.exp(-(away**2)), len(samples))
    return np.asarray(kept / kept.std() / 2)


def hiss(dice: Generator, seconds: float, *pitches: float, octaves: float = 1) -> Array:
    """Noise whose colour passes through some pitches."""
    noise = dice.normal(size=len(times(seconds)))
    along = np.linspace(0, len(pitches) - 1, len(noise))
    return np.asarray(
        sum(band(noise, pitch, octaves) * (1 - abs(along - at)).clip(0) for at, pitch in enumerate(pitches))
    )


def hertz(note: float) -> float:
    """Notes are numbered as in MIDI: 60 is middle C."""
    return float(440 * 2 ** ((note - 69) / 12))


def struck(note: float, seconds: float, partials: dict[float, float]) -> Array:
    """The higher a partial, the sooner it dies."""
    audible = {ratio: gain for ratio, gain in partials.items() if hertz(note) * ratio < RATE / 2}
    return np.asarray(
        sum(
            tone(seconds, hertz(note) * ratio) * gain * swell(seconds, power=2 + 2 * ratio)
            for ratio, gain in audible.items()
        )
    )


def marimba(note: float) -> Array:
    return struck(note, 0.8, {1: 1, 4: 0.35, 9.2: 0.1})


def bell(note: float, seconds: float = 1.6) -> Array:
    return struck(note, seconds, {1: 1, 2: 0.3, 2.76: 0.16, 5.4: 0.08})


def pluck(note: float, seconds: float = 0.9) -> Array:
    return struck(note, seconds, {n: 1 / n**1.4 for n in range(1, 7)})


def pad(note: float, seconds: float) -> Array:
    voices = sum(tone(seconds, hertz(note + off), overtones=2) for off in (-0.05, 0.05))
    return np.asarray(voices * np.sin(times(seconds) / seconds * math.pi) ** 2)


def drum(pitch: float, seconds: float = 0.2) -> Array:
    return np.asarray(tone(seconds, pitch * 1.6, pitch, pitch * 0.9, pitch * 0.85) * swell(seconds))


def track(seconds: float, *parts: tuple[float, Array]) -> Array:
    """Mix sounds, each from its time. What runs past the end comes in at the start, as in a loop."""
    mixed = np.zeros(len(times(seconds)))
    for start, samples in parts:
        np.add.at(mixed, (round(start * RATE) + np.arange(len(samples))) % len(mixed), samples)
    return mixed


def echoing(dice: Generator, loop: Array, seconds: float, share: float) -> Array:
    room = hiss(dice, seconds, 1200, 500, octaves=2) * swell(seconds, 0.03)
    wet = np.fft.irfft(np.fft.rfft(loop) * np.fft.rfft(room, len(loop)), len(loop))
    return np.asarray(loop + wet * share * loop.std() / wet.std())

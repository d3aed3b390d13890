"""Sound effects, and loops of surf and music."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from isoecs.arrays import Array

from .recipes import recipe
from .synth import (
    band,
    bell,
    drum,
    echoing,
    hiss,
    marimba,
    pad,
    pluck,
    swell,
    times,
    tone,
    track,
    write_sound,
)

loud = recipe(write_sound, "sounds")
soft = recipe(partial(write_sound, peak=0.3), "sounds")
music = recipe(partial(write_sound, peak=0.5), "sounds")


def _burst(dice: Generator, seconds: float, *pitches: float, attack: float = 0.002) -> Array:
    return np.asarray(hiss(dice, seconds, *pitches) * swell(seconds, attack))


def _voice(dice: Generator, seconds: float, mouth: float, growl: float, *pitches: float) -> Array:
    cords = tone(seconds, *pitches, overtones=14) * (1 + 0.6 * tone(seconds, growl)) + 0.3 * hiss(
        dice, seconds, mouth
    )
    return np.asarray(
        (band(cords, mouth, 0.7) + 0.4 * band(cords, mouth * 2.4, 0.4)) * swell(seconds, seconds / 8, 1.3)
    )


@soft
def step(dice: Generator) -> Array:
    return track(0.12, (0, _burst(dice, 0.12, 600, 1800, attack=0.012)), (0, drum(90, 0.07)))


@soft
def swing(dice: Generator) -> Array:
    return _burst(dice, 0.26, 400, 1700, 600, attack=0.14)


@loud
def hit(dice: Generator) -> Array:
    return track(0.2, (0, drum(95)), (0, _burst(dice, 0.09, 1600, 500)))


@loud
def chop(dice: Generator) -> Array:
    return track(
        0.2, (0, drum(260, 0.12)), (0, drum(610, 0.06) * 0.6), (0, _burst(dice, 0.2, 2400, 900) * 0.35)
    )


@soft
def pickup(dice: Generator) -> Array:
    return track(0.45, (0, bell(79, 0.25)), (0.07, bell(86, 0.38)))


@loud
def craft(dice: Generator) -> Array:
    return track(
        1.2, (0, chop(dice)), (0.16, chop(dice)), (0.36, bell(79, 0.7) * 0.6), (0.44, bell(84, 0.75) * 0.6)
    )


@soft
def eat(dice: Generator) -> Array:
    bites = [(at, _burst(dice, 0.1, 2600, 900, attack=0.01)) for at in (0, 0.15, 0.3)]
    return track(0.6, *bites, (0.46, tone(0.13, 260, 140, 320) * swell(0.13, 0.03, 1)))


@soft
def click(dice: Generator) -> Array:
    return drum(900, 0.045)


@loud
def fireball(dice: Generator) -> Array:
    return np.asarray(_burst(dice, 0.6, 250, 1100, 500, 300, attack=0.12) * (1 + 0.35 * tone(0.6, 40, 22)))


@loud
def blast(dice: Generator) -> Array:
    return np.asarray(
        np.tanh(track(0.9, (0, drum(52, 0.6) * 1.5), (0, _burst(dice, 0.9, 900, 220, 120, 70) * 2)))
    )


@music
def heal(dice: Generator) -> Array:
    return track(
        1.4,
        *((at * 0.08, bell(note, 1)) for at, note in enumerate((72, 76, 79, 84, 88))),
        (0, pad(60, 1.2) * 0.3),
    )


@music
def frost(dice: Generator) -> Array:
    tinkles = [(dice.uniform(0, 0.45), bell(dice.uniform(91, 104), 0.35) * 0.4) for _ in range(14)]
    return track(0.85, (0, _burst(dice, 0.7, 6000, 2500)), *tinkles)


@music
def zap(dice: Generator) -> Array:
    arc = tone(0.35, *dice.uniform(120, 900, 24), overtones=9) * swell(0.35, power=1.5)
    return track(0.6, (0, arc), (0, _burst(dice, 0.6, 4500, 800, 150)))


@loud
def hurt(dice: Generator) -> Array:
    return _voice(dice, 0.24, 950, 45, 380, 440, 250)


@loud
def enemy_death(dice: Generator) -> Array:
    return track(0.6, (0, _voice(dice, 0.45, 700, 30, 280, 190, 80)), (0.34, drum(70, 0.25)))


@loud
def boss_roar(dice: Generator) -> Array:
    return np.asarray(np.tanh(2 * _voice(dice, 1.6, 420, 27, 62, 98, 92, 80, 48)))


@loud
def victory(dice: Generator) -> Array:
    tune = zip((0, 0.15, 0.3, 0.45, 0.75, 0.9), (67, 72, 76, 79, 76, 79), strict=True)
    chord = [(1.2 + at * 0.03, bell(note, 1.8) * 0.6) for at, note in enumerate((48, 60, 67, 76, 84))]
    return track(3.2, *((at, marimba(note) + pluck(note - 12, 0.8) / 2) for at, note in tune), *chord)


@soft
def surf(dice: Generator) -> Array:
    """Two waves, each a rumble and then the hiss of its retreat."""
    turn = times(7) / 7 * math.tau
    rumble, fizz = ((1.15 + np.sin(2 * turn - lag) * (0.85 + 0.15 * np.sin(turn))) ** 2 for lag in (0, 1))
    return np.asarray(
        hiss(dice, 7, 300, octaves=1.5) * rumble + 0.4 * hiss(dice, 7, 2200, octaves=1.4) * fizz
    )


def _tune(notes: str, beat: float) -> list[tuple[float, int]]:
    """Each word is a note or a rest, one beat long."""
    return [(at * beat, int(word)) for at, word in enumerate(notes.split()) if word != "."]


@music
def day_music(dice: Generator) -> Array:
    """A calypso for marimba, strings and bongos."""
    beat = 0.27
    melody = """76 . . 79 . . 76 74   72 . 74 76 . . . .   77 . . 81 . . 77 76   74 . 71 67 . . . .
                76 . . 79 . . 84 83   81 . 79 77 . . 81 .  79 . . 76 74 . 71 74  72 . . . . . 67 72"""
    chords = {"C": (48, 64, 67), "a": (45, 64, 69), "F": (41, 65, 69), "G": (43, 62, 67)}
    parts = [(at, marimba(note)) for at, note in _tune(melody, beat)]
    for bar, name in enumerate("CaFGCFGC"):
        root, *upper = chords[name]
        start = bar * 8 * beat
        parts += [(start + at * beat, pluck(root + up) * 0.7) for at, up in ((0, 0), (3, 7), (6, 12))]
        parts += [(start + at * beat, pluck(note, 0.4) * 0.2) for at in (2, 5, 7) for note in upper]
        parts += [
            (start + at * beat, drum(pitch, 0.12) * 0.3)
            for at, pitch in ((0, 130), (3, 200), (4, 130), (6, 260))
        ]
        parts += [
            (start + at * beat, _burst(dice, 0.08, 6000, attack=0.015) * (0.05 + at % 2 * 0.05))
            for at in range(8)
        ]
    return echoing(dice, track(64 * beat, *parts), 0.9, 0.25)


@music
def night_music(dice: Generator) -> Array:
    """A lullaby over slow chords, with crickets."""
    beat = 0.5
    melody = "76 . . 72 74 . 76 .   72 . . 69 . . . .   67 . 72 . 76 . 79 .   74 . . . 71 . . ."
    parts = [(at, bell(note, 2.2) * 0.7) for at, note in _tune(melody, beat)]
    for bar, chord in enumerate(((45, 57, 64), (41, 57, 60), (48, 55, 64), (43, 55, 62))):
        parts += [((bar * 8 - 2) * beat, pad(note, 12 * beat) * 0.09) for note in chord]
        parts += [((bar * 8 + at * 2) * beat, pluck(note, 2) * 0.3) for at, note in enumerate(chord)]
    chirp = tone(0.04, 4300) * swell(0.04, 0.015, 1) * 0.025
    parts += [(start + at * 0.06, chirp) for start in dice.uniform(0, 16, 14) for at in range(3)]
    return echoing(dice, track(32 * beat, *parts), 1.8, 0.45)


@music
def cave_music(dice: Generator) -> Array:
    """A drone, a heartbeat and dripping water."""
    parts = [
        (at, marimba(note) * 0.6)
        for at, note in _tune("62 . . 63 . . 57 . . . . . 62 . 65 63 . . 58 . 57 . . .", 0.6)
    ]
    parts += [(bar * 3.6, pad(note, 7.2) * 0.13) for bar in range(4) for note in (38, 45 + bar % 2, 50)]
    parts += [
        (bar * 1.8 + at, drum(58, 0.35) * gain) for bar in range(8) for at, gain in ((0, 0.7), (0.3, 0.4))
    ]
    for start, pitch in dice.uniform((0, 900), (14.4, 1600), (9, 2)):
        parts.append((start, tone(0.07, pitch, pitch * 1.8) * swell(0.07) * 0.25))
    return echoing(dice, track(14.4, *parts), 2.6, 0.7)

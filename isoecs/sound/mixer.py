"""Adding channels up into samples. `Mixer.mix` may run on the device's thread; all else on the game's."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import IsoecsError
from isoecs.jit import Function, kernel
from isoecs.sound.clips import RATE, Clip

_RAMP = RATE // 200  # the frames over which a change of gain is spread, so that it makes no click
_RECOVERY = 1 / (0.25 * RATE)  # how much of its gain the limiter wins back in a frame


def _brief_kernel(function: Function) -> Function:
    """A kernel that keeps the GIL: to get it back from a busy game takes longer than a whole mix does."""
    compiled = kernel(function)
    getattr(cast(Any, compiled), "targetoptions", {})["nogil"] = False
    return compiled


@_brief_kernel
def _add(out: Array, samples: Array, at: float, step: float, wraps: bool, gains: Array) -> float:
    """Add samples from `at` on, with gains that go from `gains[0]` to `[1]`. Return where it stopped."""
    count = len(samples)
    for frame in range(len(out)):
        if wraps and at >= count:
            at %= count
        index = int(at)
        if index >= count:
            break
        following = index + 1 if index + 1 < count else 0 if wraps else index
        between, ramped = at - index, min((frame + 1) / min(_RAMP, len(out)), 1.0)
        for side in range(2):
            sample = samples[index, side] + (samples[following, side] - samples[index, side]) * between
            if abs(sample) <= 16:  # a file of floats can hold anything, NaN too
                out[frame, side] += sample * (gains[0, side] + (gains[1, side] - gains[0, side]) * ramped)
        at += step
    return at


@_brief_kernel
def _limit(out: Array, gain: float) -> float:
    """Turn down what would pass full scale, and come back up slowly. Return the gain that it ended on."""
    for frame in range(len(out)):
        peak = max(abs(out[frame, 0]), abs(out[frame, 1]), 1.0)
        gain = min(gain + _RECOVERY, 1 / peak)
        out[frame, 0] *= gain
        out[frame, 1] *= gain
    return gain


class Channel:
    """One sound in the mix. The game sets `gains`, `pitch`, `paused` and `stopping`; the mixer the rest."""

    def __init__(self, clip: Clip, *, loop: bool, stream: bool) -> None:
        self.gains = (0.0, 0.0)
        self.pitch = 1.0
        self.paused = self.stopping = self.ended = False
        self.error: IsoecsError | None = None
        self._samples, self._rest = clip.open(loop=loop, stream=stream)
        self._wraps = loop and self._rest is None
        self._speed = clip.rate / RATE
        self._at = 0.0
        self._last_gains: tuple[float, float] | None = None

    def add_to(self, out: Array) -> None:
        stopping = self.stopping
        is_muted = stopping or self.paused
        gains = (0.0, 0.0) if is_muted else self.gains
        before, self._last_gains = self._last_gains or gains, gains
        if is_muted:
            out = out[: _RAMP if any(before) else 0]
        step = self._speed * self.pitch
        if self._rest is not None:
            self._top_up(self._rest, math.ceil(len(out) * step) + 2)
        self._at = _add(
            out, self._samples, self._at, step, self._wraps, np.array([before, gains], np.float64)
        )
        self.ended = stopping or (not self._wraps and self._at >= len(self._samples))

    def _top_up(self, rest: Iterator[Array], needed: int) -> None:
        while self._rest is not None and len(self._samples) - self._at < needed:
            try:
                self._samples = np.concatenate([self._samples[int(self._at) :], next(rest)])
                self._at %= 1
            except StopIteration:
                self._rest = None
            except IsoecsError as error:
                self._rest, self.error = None, error


class Mixer:
    def __init__(self) -> None:
        self._channels: list[Channel] = []
        self._gain = 1.0
        # The kernels are loaded now, and not while the device waits for them.
        Channel(Clip(samples=np.zeros((1, 2), np.float32)), loop=False, stream=False).add_to(self.mix(1))

    def start(self, channel: Channel) -> None:
        # A new list each time, so that a mix in progress needs no lock.
        self._channels = [*(each for each in self._channels if not each.ended), channel]

    def mix(self, frames: int) -> Array:
        """The next frames: N x 2 float32, from -1 to 1."""
        out = np.frombuffer(bytearray(8 * frames), np.float32).reshape(-1, 2)  # np.zeros would free the GIL
        for channel in self._channels:
            if not channel.ended:
                channel.add_to(out)
        self._gain = _limit(out, self._gain)
        return out

"""What is done to the finished scene before the GUI: brightness, fades and motion blur."""

import math

import numpy as np

from isoecs import checks
from isoecs.arrays import Array, Color
from isoecs.jit import inline, kernel
from isoecs.render.color import channels, packed
from isoecs.render.crew import GO_ON, run
from isoecs.render.frame import Frame
from isoecs.render.lanes import WIDTH, load, minimum, scratch, store
from isoecs.render.native import Arguments, defer
from isoecs.render.underlay import flattened


class Effects:
    """The settings of the pass. At their defaults it is skipped."""

    __slots__ = ("_history", "_rate", "_target", "brightness", "fade", "fade_color", "motion_blur")

    def __init__(self) -> None:
        self.brightness = 1.0
        """A factor on every colour."""
        self.fade = 0.0
        """The share of `fade_color` that covers the scene."""
        self.fade_color: Color = (0, 0, 0)
        self.motion_blur = 0.0
        """The seconds in which the trace of an old picture falls to 1/e, at any frame rate."""
        self._target, self._rate = 0.0, 0.0
        self._history: Array | None = None

    def fade_to(self, share: float, seconds: float, color: Color | None = None) -> None:
        """Move `fade` steadily to a share: 1 fades out, and 0 back in."""
        self._target = checks.number("the share to fade to", share, 0, 1)
        self._rate = abs(self._target - self.fade) / max(checks.number("seconds", seconds, 0, 1e9), 1e-9)
        self.fade_color = self.fade_color if color is None else color

    def advance(self, seconds: float) -> None:
        if self._rate:
            step, left = self._rate * seconds, self._target - self.fade
            self.fade += math.copysign(step, left)
            if step >= abs(left) - 1e-9:
                self.fade, self._rate = self._target, 0.0

    def apply(self, frame: Frame, seconds: float, threads: int, *, blur: bool = True) -> None:
        """Change a frame, which is `seconds` newer than the last."""
        brightness = checks.number("brightness", self.brightness, 0, 64)
        fade = checks.number("fade", self.fade, 0, 1)
        trace = checks.number("motion_blur", self.motion_blur, 0, 3600) * blur
        if not trace:
            self._history = None
            if brightness == 1 and fade == 0:
                return
        assert frame.pixels is not None
        height, width = frame.pixels.shape[:2]
        shape = height * bool(trace), -(-width // WIDTH) * WIDTH * 4
        kept = math.exp(-seconds / trace) if trace else 0.0
        if self._history is None or self._history.shape != shape:
            self._history, kept = np.zeros(shape, np.float32), 0.0
        veil = tuple(
            fade * value for value in (*checks.numbers("fade_color", self.fade_color, 3, 0, 255), 255.0)
        )
        settings = brightness, 1 - fade, veil, kept
        old, new = frame.to_rewrite()
        pixels = flattened(old), old.strides[0] // 4, new.view(np.uint32).reshape(height, width)
        run(threads, height, [(_bind, (*pixels, *settings, self._history))])


@inline
def _apply(
    row: int,
    worker: int,
    source: Array,
    stride: int,
    pixels: Array,
    brightness: float,
    shown: float,
    veil: tuple[float, float, float, float],
    kept: float,
    history: Array,
) -> int:
    width, spare = pixels.shape[1], scratch(WIDTH, np.uint32)
    for left in range(0, width, WIDTH):
        is_whole = left + WIDTH <= width
        for lane in range(0 if is_whole else width - left):
            spare[lane] = source[row * stride + left + lane]
        red, green, blue, alpha = channels(load(source, row * stride + left) if is_whole else load(spare, 0))
        if len(history):
            at = row * history.shape[1] + left * 4
            red += (load(history, at) - red) * kept
            green += (load(history, at + WIDTH) - green) * kept
            blue += (load(history, at + 2 * WIDTH) - blue) * kept
            alpha += (load(history, at + 3 * WIDTH) - alpha) * kept
            for n, lanes in enumerate((red, green, blue, alpha)):
                store(history, at + n * WIDTH, lanes)
        red = minimum(red * brightness, alpha) * shown + veil[0]
        green = minimum(green * brightness, alpha) * shown + veil[1]
        blue = minimum(blue * brightness, alpha) * shown + veil[2]
        result = packed(red, green, blue, alpha * shown + veil[3])
        if is_whole:
            store(pixels, row * width + left, result)
            continue
        store(spare, 0, result)
        for lane in range(width - left):
            pixels[row, left + lane] = spare[lane]
    return GO_ON


@kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _apply, arguments)

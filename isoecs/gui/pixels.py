"""Rectangles, colours and premultiplied pictures: what widgets and shapes are painted with and onto."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.errors import InvalidValueError

Point = tuple[float, float]
Size = tuple[int, int]
Rgba = tuple[int, int, int, int]
Paint = str | tuple[int, ...]
"""A colour: (r, g, b) or (r, g, b, a) from 0 to 255, "#rrggbb", "#rrggbbaa", or a CSS name."""

WHITE: Rgba = (255, 255, 255, 255)


class Rect(NamedTuple):
    """In pixels. The column `right` and the row `bottom` are the first outside it."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def center(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def moved(self, right: int, down: int) -> "Rect":
        return Rect(self.left + right, self.top + down, self.width, self.height)

    def inset(self, by: int) -> "Rect":
        return Rect(self.left + by, self.top + by, max(self.width - 2 * by, 0), max(self.height - 2 * by, 0))

    def overlap(self, other: "Rect") -> "Rect":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(left, top, max(right - left, 0), max(bottom - top, 0))


def rgba(color: Paint | Sequence[int]) -> Rgba:
    """Check a colour, and give it four channels."""
    try:
        return _rgba(color if isinstance(color, str) else tuple(color))
    except (TypeError, ValueError):
        raise InvalidValueError(
            f'a colour is 3 or 4 numbers from 0 to 255, "#rrggbb", "#rrggbbaa" or a CSS name, not {color!r}'
        ) from None


@functools.lru_cache(1024)
def _rgba(color: Paint) -> Rgba:
    if isinstance(color, str):
        from PIL import ImageColor

        color = ImageColor.getrgb(color)
    if len(color) not in (3, 4) or not all(0 <= channel <= 255 for channel in color):
        raise ValueError(color)
    red, green, blue, alpha = (round(channel) for channel in (*color, 255)[:4])
    return red, green, blue, alpha


@functools.lru_cache(1024)
def packed(color: Rgba) -> int:
    """A colour as one premultiplied pixel."""
    return int.from_bytes([*(round(channel * color[3] / 255) for channel in color[:3]), color[3]], "little")


def premultiplied(pixels: Array) -> Pixels:
    """A premultiplied RGBA copy of an RGB or straight-alpha RGBA image."""
    from PIL import Image

    pixels = np.asarray(pixels)
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or pixels.dtype != np.uint8 or not pixels.size:
        raise InvalidValueError(f"an image must be H x W x 3 or 4 uint8, not {pixels.shape} {pixels.dtype}")
    return np.array(Image.fromarray(pixels).convert("RGBA").convert("RGBa"))


def resized(pixels: Pixels, size: Size, smooth: bool = True) -> Pixels:
    from PIL import Image

    if size == (pixels.shape[1], pixels.shape[0]):
        return pixels
    # Neither filter overshoots, so no channel rises above its alpha.
    sampling = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
    picture = Image.frombytes("RGBa", (pixels.shape[1], pixels.shape[0]), pixels.tobytes())
    return np.array(picture.resize(size, sampling))


def tinted(pixels: Pixels, color: Rgba) -> Pixels:
    if color == WHITE:
        return pixels
    factors = np.frombuffer(packed(color).to_bytes(4, "little"), np.uint8).astype(np.uint16)
    return np.asarray((pixels * factors + 127) // 255, np.uint8)


class Stamp(NamedTuple):
    """A premultiplied picture that is ready to be laid on a Surface."""

    pixels: Array
    """H x W uint32."""
    runs: Array
    """The parts of it that are worth blending."""

    @classmethod
    def of(cls, pixels: Pixels) -> "Stamp":
        height, width, _ = pixels.shape
        words = np.require(pixels, np.uint8, ["C", "W"]).view(np.uint32).reshape(height, width)
        return cls(words, np.array([[0, height, 0, width]], np.int32))

    def trimmed(self) -> "Stamp":
        """The same picture, which skips its clear parts: worth it for one that is laid many times."""
        from isoecs.gui.blend import BLOCK, find_runs

        height, width = self.pixels.shape
        runs = np.empty((height * (width // (2 * BLOCK) + 1), 4), np.int32)
        return Stamp(self.pixels, runs[: find_runs(self.pixels, runs)].copy())


Save = Callable[[int, int, int, int], None]
"""Is told the left, top, right and bottom of each part of a frame before that is drawn over."""


class Surface:
    """A frame seen as one flat array of pixels, which kernels vectorise even where rows are strided."""

    def __init__(self, frame: Pixels, save: Save | None = None) -> None:
        from isoecs.gui.blend import blend_runs

        if frame.ndim != 3 or frame.shape[2] != 4 or frame.dtype != np.uint8 or not frame.size:
            raise InvalidValueError(f"a frame must be H x W x 4 uint8, not {frame.shape} {frame.dtype}")
        height, width, _ = frame.shape
        self.stride, spare = divmod(frame.strides[0], 4)
        if frame.strides[1:] != (4, 1) or spare or self.stride < width or not frame.flags.writeable:
            raise InvalidValueError("a frame must be writable, with its rows in order and each in one piece")
        self.bounds = Rect(0, 0, width, height)
        length = (height - 1) * self.stride + width
        self.words = np.lib.stride_tricks.as_strided(frame.view(np.uint32), (length,), (4,))
        self._blend, self.save = blend_runs, save

    def lay(self, stamp: Stamp, x: int, y: int, opacity: float = 1.0, clip: Rect | None = None) -> None:
        """Blend a picture with its corner at x, y. `clip` must lie within `bounds`."""
        left, top, width, height = clip or self.bounds
        rows, columns = stamp.pixels.shape
        if left - columns < x < left + width and top - rows < y < top + height and opacity > 0:
            edges = (left, top, left + width, top + height)
            share = round(min(opacity, 1) * 255)
            if self.save is not None:
                self.save(x, y, x + columns, y + rows)
            self._blend(self.words, self.stride, edges, stamp.pixels, stamp.runs, x, y, share)

    def fill(self, rect: Rect, color: Rgba, opacity: float = 1.0) -> None:
        rect = rect.overlap(self.bounds)
        band = _band(rect.width, color)
        for top in range(rect.top, rect.bottom, len(band.pixels)):
            self.lay(band, rect.left, top, opacity, rect)


@functools.lru_cache(32)
def _band(width: int, color: Rgba) -> Stamp:
    """Rows of one colour: few enough to stay in the processor's cache."""
    return Stamp.of(np.full((32, width, 1), packed(color), np.uint32).view(np.uint8))

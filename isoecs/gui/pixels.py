"""Rectangles, colours and premultiplied pictures: what widgets and shapes are painted with."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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
        left, top, width, height = self
        return left <= x < left + width and top <= y < top + height

    def meets(self, other: "Rect") -> bool:
        (left, top, width, height), (x, y, across, down) = self, other
        return x - width < left < x + across and y - height < top < y + down

    def moved(self, right: int, down: int) -> "Rect":
        return Rect(self.left + right, self.top + down, self.width, self.height)

    def inset(self, by: int) -> "Rect":
        return Rect(self.left + by, self.top + by, max(self.width - 2 * by, 0), max(self.height - 2 * by, 0))

    def overlap(self, other: "Rect") -> "Rect":
        (left, top, width, height), (x, y, across, down) = self, other
        right, bottom = min(left + width, x + across), min(top + height, y + down)
        left, top = max(left, x), max(top, y)
        return Rect(left, top, max(right - left, 0), max(bottom - top, 0))


def from_rounded_box(x: ArrayLike, y: ArrayLike, size: Size, radius: float) -> Array:
    """How far points are from the edge of a rounded box whose corner is the origin: negative inside."""
    across = np.abs(np.subtract(x, size[0] / 2)) - size[0] / 2 + radius
    down = np.abs(np.subtract(y, size[1] / 2)) - size[1] / 2 + radius
    outside = np.hypot(np.maximum(across, 0), np.maximum(down, 0))
    return np.asarray(outside + np.minimum(np.maximum(across, down), 0) - radius)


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

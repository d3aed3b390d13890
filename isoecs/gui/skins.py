"""The backgrounds of widgets: rounded boxes, or nine-slice images, at any size and scale."""

import functools
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from isoecs.arrays import Array, Pixels
from isoecs.assets import read_pixels
from isoecs.errors import ContentError
from isoecs.gui.pixels import Paint, Rgba, Size, from_rounded_box, premultiplied, resized, rgba, tinted
from isoecs.gui.surface import Stamp

Length = Annotated[float, Meta(ge=0, le=512)]

LONGEST_SHADOW = 16
"""How far, in units, anything may be painted outside its widget."""

_LARGEST_CACHED = 1 << 16  # pixels


class Skin(Struct, frozen=True, kw_only=True, cache_hash=True):
    """A rounded box; or, given an `image`, that image with its corners kept and the rest stretched."""

    fill: Paint = "#00000000"
    fill_to: Paint | None = None
    """The colour at the bottom, for a gradient."""
    border: Paint | None = None
    border_width: Length = 1
    shine: Paint | None = None
    """A line of light inside the top edge."""
    radius: Length = 0
    shadow: Annotated[float, Meta(ge=0, le=LONGEST_SHADOW)] = 0

    image: str | None = None
    # No Meta here: msgspec 0.23 crashes on a union of a constrained int and a fixed tuple.
    slices: int | tuple[int, int, int, int] = 0
    """The image's border, in its own pixels: one number, or left, top, right and bottom."""
    image_scale: Annotated[float, Meta(ge=0.05, le=16)] = 1
    """Units to one of the image's pixels: 0.5 for art made for high DPI, 3 for chunky pixels."""
    repeat: bool = False
    """Tile the edges and the middle instead of stretching them."""
    smooth: bool = True

    hover: "Skin | None" = None
    """Without one, the skin is brightened."""
    pressed: "Skin | None" = None
    """Without one, the skin is darkened."""

    def __post_init__(self) -> None:
        for color in (self.fill, self.fill_to, self.border, self.shine):
            if color is not None:
                rgba(color)


def paint_skin(skin: Skin, size: Size, scale: float, tint: Rgba, brightness: float) -> tuple[Stamp, int]:
    """A skin's picture, and how far its shadow reaches past each side of `size`."""
    paint = _cached if size[0] * size[1] <= _LARGEST_CACHED else _cached_large
    return paint(skin, size, scale, tint, brightness)


def _paint(skin: Skin, size: Size, scale: float, tint: Rgba, brightness: float) -> tuple[Stamp, int]:
    width, height = size
    if skin.image:
        reach = 0
        slices = read_slices(skin.image, skin.slices)
        pixels, zoom = _read(skin.image), scale * skin.image_scale
        if not skin.smooth:
            zoom = max(round(zoom), 1)  # uneven pixels spoil pixel art
        left, top, right, bottom = (round(side * zoom) for side in slices)
        whole = (
            max(round(pixels.shape[1] * zoom), left + right + 1),
            max(round(pixels.shape[0] * zoom), top + bottom + 1),
        )
        pixels = resized(pixels, whole, skin.smooth)
        rows = _spread(whole[1], top, bottom, height, skin.repeat)
        columns = _spread(whole[0], left, right, width, skin.repeat)
    else:
        # Only the ends differ from column to column, so a narrow box is worked out and then widened.
        reach = round(min(skin.shadow, LONGEST_SHADOW) * scale)
        end = round(max(skin.radius, skin.border_width) * scale) + reach + 2
        pixels = _box(skin, min(width, 2 * end + 1), height, scale, reach)
        rows = np.arange(len(pixels))
        columns = _spread(pixels.shape[1], end + reach, end + reach, width + 2 * reach, False)
    pixels = tinted(pixels, tint)
    if brightness != 1:
        alpha = pixels[..., 3:]
        pixels = np.dstack([np.minimum(pixels[..., :3] * brightness, alpha).astype(np.uint8), alpha])
    return Stamp.of(pixels.take(rows, axis=0).take(columns, axis=1)), reach


_cached = functools.lru_cache(256)(_paint)
_cached_large = functools.lru_cache(12)(_paint)


@functools.lru_cache(64)
def _read(path: str) -> Pixels:
    return premultiplied(read_pixels(path))


def read_slices(path: str, slices: int | tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, checked against the image."""
    left, top, right, bottom = (slices,) * 4 if isinstance(slices, int) else slices
    height, width, _ = _read(path).shape
    if min(left, top, right, bottom) < 0 or left + right >= width or top + bottom >= height:
        raise ContentError(f"{path}: slices of {slices} do not fit a {width} x {height} image")
    return left, top, right, bottom


def _spread(source: int, head: int, tail: int, length: int, repeat: bool) -> Array:
    """For each of `length` pixels, which of `source` it shows, when both ends are kept as they are."""
    if head + tail >= length:  # the ends meet, and each gives up its share
        head = length * head // (head + tail)
        return np.concatenate([np.arange(head), np.arange(source - length + head, source)])
    steps, middle = np.arange(length - head - tail), source - head - tail
    inner = steps % middle if repeat else (2 * steps + 1) * middle // (2 * len(steps))
    return np.concatenate([np.arange(head), head + inner, np.arange(source - tail, source)])


def _box(skin: Skin, width: int, height: int, scale: float, reach: int) -> Pixels:
    radius = min(skin.radius * scale, width / 2, height / 2)
    x = np.arange(-reach, width + reach, dtype=np.float32)[None, :, None] + 0.5
    y = np.arange(-reach, height + reach, dtype=np.float32)[:, None, None] + 0.5

    def distance(down: float = 0) -> Array:
        """From the edge of the box moved `down`; negative inside."""
        return from_rounded_box(x, y - down, (width, height), radius)

    def color(paint: Paint) -> Array:
        *channels, alpha = rgba(paint)
        return np.array([*channels, 255], np.float32) * (alpha / 255)

    edge = distance()
    border = 0 if skin.border is None else max(round(skin.border_width * scale), 1)
    whole, inside = np.clip(0.5 - edge, 0, 1), np.clip(0.5 - edge - border, 0, 1)
    descent = np.clip(y / height, 0, 1)
    picture = color(skin.fill) * (1 - descent) + color(skin.fill_to or skin.fill) * descent
    if skin.shine is not None:
        shine = color(skin.shine) * np.clip(0.5 + distance(max(round(scale), 1)) + border, 0, 1)
        picture = shine + picture * (1 - shine[..., 3:] / 255)
    picture = picture * inside
    if skin.border is not None:
        picture += color(skin.border) * (whole - inside)
    if reach:
        fade = np.clip(0.6 - distance(reach * 0.25) / (reach * 1.25), 0, 1)
        picture[..., 3:] += 170 * fade**2 * (1 - whole)
    return np.asarray(picture + 0.5, np.uint8)

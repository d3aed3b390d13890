"""An image with its anchor, its box and the maps that give it shape."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.errors import InvalidValueError
from isoecs.geometry.projection import COORDINATE_LIMIT

SIDE_LIMIT = 32768
"""No image may be wider or taller, in pixels."""
AREA_LIMIT = 8192 * 8192
"""No image may have more pixels."""

Anchor = tuple[float, float]
Box = tuple[float, float, float]
Bounds = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels; right and bottom are just outside."""


@dataclass(frozen=True, eq=False)
class Image:
    """Pixels, and what is known of the thing that they show. The arrays are shared, not copied."""

    pixels: Pixels
    """H x W x 4 uint8, straight alpha."""
    anchor: Anchor | None = None
    """The point, from the top-left corner, that stands on the Transform."""
    box: Box | None = None
    """The size in cells, for a sprite that gives none."""
    depth: Array | None = None
    """H x W float32: the surface's height, in cells above the foot."""
    normals: Array | None = None
    """H x W x 3 uint8, in view space: x right, y up, z at the camera."""
    emissive: Array | None = None
    """H x W uint8: at 255 a pixel glows at its painted colour."""

    def __post_init__(self) -> None:
        _check_array("pixels", self.pixels, ("H", "W", 4), np.uint8)
        width, height = self.size
        check_size(width, height)
        if self.depth is not None:
            _check_array("depth", self.depth, (height, width), np.float32)
            for wild in (self.depth.min(), self.depth.max()):
                if not abs(wild) <= COORDINATE_LIMIT:
                    raise InvalidValueError(f"depth must be within {COORDINATE_LIMIT:g} cells, not {wild}")
        if self.normals is not None:
            _check_array("normals", self.normals, (height, width, 3), np.uint8)
        if self.emissive is not None:
            _check_array("emissive", self.emissive, (height, width), np.uint8)
        object.__setattr__(self, "anchor", checked_anchor(self.anchor))
        object.__setattr__(self, "box", checked_box(self.box))

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def nbytes(self) -> int:
        layers = (self.pixels, self.depth, self.normals, self.emissive)
        return sum(layer.nbytes for layer in layers if layer is not None)

    def each_layer(
        self, change: Callable[[Array], Array], anchor: Anchor | None = None, box: Box | None = None
    ) -> "Image":
        """Another image, from the same change to the pixels and to each of the maps."""
        maps = (None if each is None else change(each) for each in (self.depth, self.normals, self.emissive))
        return Image(change(self.pixels), anchor, box, *maps)


class ImageInfo(NamedTuple):
    """What is remembered of an image while its pixels are not in memory."""

    size: tuple[int, int]
    anchor: Anchor | None
    box: Box | None
    content: Bounds
    """Round all pixels that are not clear, or (0, 0, 0, 0). The frames of a sheet share theirs."""


def content_bounds(pixels: Pixels) -> Bounds:
    shown = pixels.view(np.uint32)[..., 0] >= 1 << 24 if pixels.strides[2] == 1 else pixels[..., 3] > 0
    rows, columns = np.flatnonzero(shown.any(axis=1)), np.flatnonzero(shown.any(axis=0))
    if not rows.size:
        return 0, 0, 0, 0
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def to_bytes(shares: Array) -> Array:
    """Turn shares, 0..1, into uint8."""
    return np.asarray(np.rint(np.clip(shares, 0, 1) * 255), np.uint8)


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InvalidValueError(f"an image of {width} x {height} pixels is empty")
    if max(width, height) > SIDE_LIMIT or width * height > AREA_LIMIT:
        raise InvalidValueError(
            f"an image of {width} x {height} pixels is past the limit"
            f" of {SIDE_LIMIT} a side and {AREA_LIMIT:,} in all"
        )


def checked_anchor(anchor: Any) -> Anchor | None:
    if anchor is None:
        return None
    x, y = _numbers("anchor", anchor, 2, -COORDINATE_LIMIT)
    return x, y


def checked_box(box: Any) -> Box | None:
    if box is None:
        return None
    x, y, z = _numbers("box", box, 3, 0)
    return x, y, z


def _numbers(what: str, given: Any, count: int, least: float) -> list[float]:
    try:
        numbers = [] if isinstance(given, str) else [float(number) for number in given]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != count or not all(least <= number <= COORDINATE_LIMIT for number in numbers):
        raise InvalidValueError(
            f"{what} must be {count} numbers from {least:g} to {COORDINATE_LIMIT:g}, not {given!r}"
        )
    return numbers


def _check_array(what: str, array: Any, shape: tuple[int | str, ...], dtype: type) -> None:
    """Letters in `shape` stand for any length."""
    if not isinstance(array, np.ndarray):
        found = type(array).__name__
    elif (
        array.dtype != dtype
        or array.ndim != len(shape)
        or any(want != got for want, got in zip(shape, array.shape, strict=True) if isinstance(want, int))
    ):
        found = f"shape {array.shape} of {array.dtype}"
    else:
        return
    raise InvalidValueError(f"{what} must be {' x '.join(map(str, shape))} {dtype.__name__}, not {found}")

"""Turning an image into the pixels that it shows at one zoom. All scaling, flipping and turning happens here."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image as Pillow

from isoecs.arrays import Array, Pixels
from isoecs.assets import Image
from isoecs.assets.look import Look
from isoecs.geometry import Projection
from isoecs.render import scaling

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""


class Style(NamedTuple):
    zoom: float = 1.0
    smooth: bool = True
    textured: bool = True
    showing: Literal["color", "normals", "emissive"] = "color"
    """A map may stand in for the colour, so that ground's maps are composed just as its colour is."""


class Planes(NamedTuple):
    """An image's maps, all of one size, with `left` and `top` from the pixel where it stands."""

    color: Pixels
    """Straight alpha."""
    left: int = 0
    top: int = 0
    depth: Array | None = None
    normals: Array | None = None
    """H x W x 3, as in a normal map: 127.5 is zero. Any length will do."""
    emissive: Array | None = None
    mapped: bool = False
    to_view: Array = np.eye(3, dtype=np.float32)
    """The ways of the normals' axes, as rows in view space."""
    rise: float = 0.0
    """The pixels to a unit of `depth`."""


LEVEL = 128, 128, 255
"""The normal of level ground, as a colour."""
_UNTEXTURED = 191


def straight(pixels: Pixels) -> Pixels:
    """A copy with straight alpha."""
    height, width = pixels.shape[:2]
    return np.array(Pillow.frombytes("RGBa", (width, height), pixels.tobytes()).convert("RGBA"))


def untextured(color: Pixels) -> Pixels:
    return np.where([True, True, True, False], np.uint8(_UNTEXTURED), color)


def placement(look: Look, zoom: float) -> Array:
    """2 x 3: from the image's pixels to the output's. Where a whole-pixel shift avoids resampling, it is made."""
    matrix = np.reshape(look.matrix, (2, 2))
    offset = np.floor(np.add(look.offset, 0.5)) if _is_lossless(matrix) else np.array(look.offset)
    return np.column_stack([matrix * zoom, offset * zoom])


def extent(affine: Array, bounds: Window, fringe: float = 0.0) -> Window:
    """The output pixels that a rectangle of the image, and `fringe` more of its pixels all round, lands on."""
    left, top, right, bottom = np.add(bounds, [-fringe, -fringe, fringe, fringe])
    corners = affine @ [[left, right, left, right], [top, top, bottom, bottom], [1, 1, 1, 1]]
    low, high = np.floor(corners.min(axis=1) + 1e-6), np.ceil(corners.max(axis=1) - 1e-6)
    return int(low[0]), int(low[1]), int(high[0]), int(high[1])


def drawn_window(look: Look, content: Window, style: Style) -> Window:
    affine = placement(look, style.zoom)
    if not style.smooth or _is_exact(affine):
        return extent(affine, content)
    left, top, right, bottom = extent(affine, content, fringe=0.5)
    return left - 1, top - 1, right + 1, bottom + 1


def planes_of(image: Image, look: Look, style: Style, window: Window, projection: Projection) -> Planes:
    """The part of a look that falls in a window of the output."""
    affine = placement(look, style.zoom)
    # Cut first, so that one block of a huge picture costs only its own pixels.
    inverse = np.linalg.inv(np.vstack([affine, [0, 0, 1]]))[:2]
    left, top, right, bottom = extent(inverse, window, fringe=2)
    part = np.s_[max(top - 2, 0) : max(bottom + 2, 1), max(left - 2, 0) : max(right + 2, 1)]
    affine[:, 2] += affine[:, :2] @ [part[1].start, part[0].start]
    pixels = image.pixels[part]
    if not pixels.size:
        return Planes(np.zeros((1, 1, 4), np.uint8))
    color = warp(pixels, affine, window, style.smooth)
    planes = Planes(color if style.textured else untextured(color), window[0], window[1])
    if image.depth is None and image.normals is None and image.emissive is None:
        return planes

    weight = pixels[..., 3].astype(np.float32)
    coverage = np.maximum(warp(weight, affine, window, style.smooth), 1e-6)

    def warp_map(values: Array) -> Array:
        """Clear pixels hold no meaningful value, so they get no say."""
        return np.asarray(warp(values.astype(np.float32) * weight, affine, window, style.smooth) / coverage)

    if image.emissive is not None:
        planes = planes._replace(emissive=warp_map(image.emissive[part]))
    if image.depth is not None:
        depth = warp_map(image.depth[part]) * np.float32(math.hypot(*look.matrix[2:]))
        planes = planes._replace(depth=depth, rise=projection.rise * style.zoom)
        if image.normals is None:
            return planes._replace(
                normals=_normals_of(depth, color[..., 3] > 0, projection.zoomed(style.zoom))
            )
    if image.normals is not None:
        normals = np.stack([warp_map(image.normals[part][..., axis]) for axis in range(3)], -1)
        a, b, c, d = np.divide(look.matrix, math.sqrt(abs(np.linalg.det(np.reshape(look.matrix, (2, 2))))))
        turn = np.array([[a, -c, 0], [-b, d, 0], [0, 0, 1]], np.float32) @ normal_map_to_view(projection)
        planes = planes._replace(normals=normals, to_view=turn, mapped=True)
    return planes


@functools.lru_cache(8)
def normal_map_to_view(projection: Projection) -> Array:
    """3 x 3: a normal map's right, up and toward, as rows in view space."""
    return np.asarray(projection.view_axes() @ projection.ground_axes().T, np.float32)


def warp(source: Array, affine: Array, window: Window, smooth: bool) -> Array:
    """Resample colour with straight alpha, or one float32 map. Outside the source is clear."""
    left, top, right, bottom = window
    (a, b, across), (c, d, down) = affine
    across, down = across - left, down - top
    width, height = right - left, bottom - top
    if a == d == 0:
        source, a, b, c, d = source.swapaxes(0, 1), b, 0, 0, c
    if b != 0 or c != 0:
        inverse = np.linalg.inv([[a, b, across - a - b], [c, d, down - c - d], [0, 0, 1]])[:2].ravel()
        how = Pillow.Resampling.BILINEAR if smooth else Pillow.Resampling.NEAREST
        padded = _cut(source, -1, -1, source.shape[1] + 1, source.shape[0] + 1)
        return _filtered(
            padded,
            lambda image: image.transform((width, height), Pillow.Transform.AFFINE, tuple(inverse), how),
        )
    if a < 0:
        source, a, across = source[:, ::-1], -a, across + a * source.shape[1]
    if d < 0:
        source, d, down = source[::-1], -d, down + d * source.shape[0]
    box = np.array([-across / a, -down / d, (width - across) / a, (height - down) / d])
    if a == d == 1 and not (box % 1).any():
        return _cut(source, *box.astype(int))
    if smooth and source.ndim == 3:
        return scaling.scale(source, (box[0], box[1]), (a, d), (width, height))
    margin = math.ceil(1 / min(a, d, 1)) + 1
    first, last = np.floor(box[:2]).astype(int) - margin, np.ceil(box[2:]).astype(int) + margin
    source = _cut(source, *first, *last)
    box -= np.tile(first, 2)
    if smooth:
        return _filtered(
            source, lambda image: image.resize((width, height), Pillow.Resampling.BILINEAR, tuple(box))
        )
    # The nudge settles centres that fall exactly between two texels, the same way in every window.
    columns = (box[0] + (np.arange(width) + 0.5) / a + 1e-6).astype(int)
    rows = (box[1] + (np.arange(height) + 0.5) / d + 1e-6).astype(int)
    return np.asarray(source.take(rows, 0).take(columns, 1))


def map_as_color(planes: Planes, showing: str) -> Planes:
    """Normals in view space, or how much each pixel glows, as a picture with the same alpha."""
    picture = np.array(planes.color)
    if showing == "emissive":
        picture[..., :3] = 0 if planes.emissive is None else np.rint(planes.emissive)[..., None]
    elif planes.normals is None or not planes.mapped:
        picture[..., :3] = LEVEL
    else:
        picture[..., :3] = np.rint((planes.normals - 127.5) @ planes.to_view + 127.5).clip(0, 255)
    return Planes(picture, planes.left, planes.top)


def shrunk(color: Pixels, factor: int) -> Pixels:
    """Colour at a fraction of its size, rounded up, covering just what it did."""
    height, width = color.shape[:2]
    size = -(-width // factor), -(-height // factor)
    return color if factor == 1 else _filtered(color, lambda image: image.resize(size, Pillow.Resampling.BOX))


def sealed(planes: Planes) -> Planes:
    """Grow a floor tile by a pixel, so that no gap opens between neighbours that were scaled one by one."""
    height, width = planes.color.shape[:2]
    color = Pillow.new("RGBA", (width + 2, height + 2))
    tile = Pillow.fromarray(np.ascontiguousarray(planes.color))
    for corner in [(0, 1), (2, 1), (1, 0), (1, 2), (1, 1)]:
        color.alpha_composite(tile, corner)
    maps: dict[str, Any] = {
        name: np.pad(values, [(1, 1), (1, 1), (0, 0)][: values.ndim], "edge")
        for name in ("depth", "normals", "emissive")
        if (values := getattr(planes, name)) is not None
    }
    return planes._replace(color=np.asarray(color), left=planes.left - 1, top=planes.top - 1, **maps)


def _is_lossless(matrix: Array) -> bool:
    return sorted(np.abs(matrix).ravel().tolist()) == [0, 0, 1, 1]


def _is_exact(affine: Array) -> bool:
    return _is_lossless(affine[:, :2]) and not (affine[:, 2] % 1).any()


def _cut(source: Array, left: int, top: int, right: int, bottom: int) -> Array:
    """A rectangle of an array, with zeros where it reaches outside."""
    height, width = source.shape[:2]
    if left >= 0 and top >= 0 and right <= width and bottom <= height:
        return source[top:bottom, left:right]
    result = np.zeros((bottom - top, right - left, *source.shape[2:]), source.dtype)
    inside = source[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
    result[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return result


def _filtered(source: Array, change: Callable[[Pillow.Image], Pillow.Image]) -> Array:
    """Filter a map, or colour. Pillow premultiplies colour in eight bits, which is too coarse for faint art."""
    alpha = source[..., -1]
    if source.ndim == 2 or alpha[::4, ::4].sum() >= 128 * np.count_nonzero(alpha[::4, ::4]):
        return np.asarray(change(Pillow.fromarray(np.ascontiguousarray(source))))
    weight = alpha.astype(np.float32)
    alpha = _filtered(weight, change)
    colors = [_filtered(source[..., n] * weight, change) / np.maximum(alpha, 1e-6) for n in range(3)]
    return np.asarray(np.rint(np.dstack([*colors, alpha]).clip(0, 255)), np.uint8)


def _normals_of(depth: Array, shown: Array, projection: Projection) -> Array:
    """Normals from the slope of a depth map, by the gentler side, so that a step does not tilt its edges."""
    padded = np.pad(np.where(shown, depth, np.nan), 1, constant_values=np.nan)
    middle = padded[1:-1, 1:-1]

    def slope(before: Array, after: Array) -> Array:
        back, ahead = middle - before, after - middle
        return np.asarray(np.nan_to_num(np.where(np.isnan(back) | (abs(ahead) < abs(back)), ahead, back)))

    across, down = slope(padded[1:-1, :-2], padded[1:-1, 2:]), slope(padded[:-2, 1:-1], padded[2:, 1:-1])
    normals = [-across * projection.unit_width, -down * projection.unit_depth, 1 + projection.rise * down]
    return np.asarray(np.stack(normals, -1) * 64 + 127.5, np.float32)

"""From an image and a look to the planes, fit and window of a stamp. Rare cases are dealt with on the way."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image as Pillow

from isoecs.arrays import Array, Pixels
from isoecs.assets import Image
from isoecs.assets.look import UPRIGHT, Look, Matrix
from isoecs.geometry import Projection
from isoecs.render.scaling import Fit, Planes
from isoecs.render.stamps import Window as Window

Affine = tuple[float, float, float, float, float, float]
"""(a, b, c, d, across, down): the point (u, v) lands at (a u + b v + across, c u + d v + down)."""


class Style(NamedTuple):
    zoom: float = 1.0
    smooth: bool = True
    textured: bool = True
    showing: Literal["color", "normals", "emissive", "outline"] = "color"
    """A map may stand in for the colour, so that ground's maps are composed just as its colour is.

    An outline is the colour with no maps.
    """


LEVEL = 128, 128, 255
"""The normal of level ground, as a colour."""
UNTEXTURED = 191
_MAPS = "depth", "normals", "emissive"


def straight(pixels: Pixels) -> Pixels:
    """A copy with straight alpha."""
    height, width = pixels.shape[:2]
    return np.array(Pillow.frombytes("RGBa", (width, height), pixels.tobytes()).convert("RGBA"))


def placement(look: Look, zoom: float) -> Affine:
    """From the image's pixels to the output's. Where a whole-pixel shift avoids resampling, it is made."""
    (a, b, c, d), (across, down) = look.matrix, look.offset
    if _is_lossless(a, b, c, d):
        across, down = math.floor(across + 0.5), math.floor(down + 0.5)
    return a * zoom, b * zoom, c * zoom, d * zoom, across * zoom, down * zoom


def extent(affine: Affine, bounds: Window, fringe: float = 0.0) -> Window:
    """The output pixels that a rectangle of the image, and `fringe` more of its pixels all round, lands on."""
    (a, b, c, d, across, down), (left, top, right, bottom) = affine, bounds
    u, v = (left + right) / 2, (top + bottom) / 2
    half_u, half_v = right - u + fringe, bottom - v + fringe
    x, half_x = a * u + b * v + across, abs(a) * half_u + abs(b) * half_v - 1e-6
    y, half_y = c * u + d * v + down, abs(c) * half_u + abs(d) * half_v - 1e-6
    return math.floor(x - half_x), math.floor(y - half_y), math.ceil(x + half_x), math.ceil(y + half_y)


def drawn_window(look: Look, content: Window, style: Style) -> Window:
    affine = placement(look, style.zoom)
    window = extent(affine, content, fringe=0.5) if _is_filtered(affine, style) else extent(affine, content)
    margin = _is_filtered(affine, style) + is_sealed(look, style)
    return window[0] - margin, window[1] - margin, window[2] + margin, window[3] + margin


def is_sealed(look: Look, style: Style) -> bool:
    return look.sealed and style.zoom != 1 and (style.smooth or style.zoom % 1 != 0)


def planes_of(
    image: Image, look: Look, style: Style, window: Window, projection: Projection
) -> tuple[Planes, Fit]:
    """All of a look that reaches a window of the output, and how it is to be scaled."""
    a, b, c, d, across, down = affine = placement(look, style.zoom)
    smooth = _is_filtered(affine, style)
    # Cut first, so that one block of a huge picture costs only its own pixels.
    left, top, right, bottom = extent(_inverse(affine), window, fringe=2)
    left, top = max(left - 2, 0), max(top - 2, 0)
    part = np.s_[top : max(bottom + 2, 1), left : max(right + 2, 1)]
    planes = Planes(image.pixels[part], left, top)
    if not planes.color.size:
        return planes, Fit()
    if style.showing != "outline":
        planes = _with_maps(planes, image, part, look.matrix, projection, style.zoom)
    if style.showing in _MAPS:
        planes = _map_as_color(planes, style.showing)
    elif not style.textured:
        planes = planes._replace(color=np.where([True] * 3 + [False], np.uint8(UNTEXTURED), planes.color))

    if b == c == 0:
        return planes, Fit(a, d, across, down, smooth)
    if a == d == 0:
        planes = _each(planes, lambda values: values.swapaxes(0, 1))
        return planes._replace(left=top, top=left), Fit(b, c, across, down, smooth)
    affine = a, b, c, d, across + a * left + b * top, down + c * left + d * top
    return _turned(planes, affine, window, smooth), Fit()


def warp(source: Array, affine: Affine, window: Window, smooth: bool) -> Array:
    """Resample colour with straight alpha, or one float32 map, at any angle. Outside the source is clear."""
    (a, b, c, d, across, down), (left, top, right, bottom) = affine, window
    a, b, c, d, across, down = _inverse((a, b, c, d, across - left - a - b, down - top - c - d))
    how = Pillow.Resampling.BILINEAR if smooth else Pillow.Resampling.NEAREST
    return _filtered(
        np.pad(source, [(1, 1), (1, 1), (0, 0)][: source.ndim]),
        lambda image: image.transform(
            (right - left, bottom - top), Pillow.Transform.AFFINE, (a, b, across, c, d, down), how
        ),
    )


def shrunk(color: Pixels, factor: int) -> Pixels:
    """Colour at a fraction of its size, rounded up, covering just what it did."""
    height, width = color.shape[:2]
    size = -(-width // factor), -(-height // factor)
    return color if factor == 1 else _filtered(color, lambda image: image.resize(size, Pillow.Resampling.BOX))


def sealed(color: Array, maps: list[Array]) -> Pixels:
    """Grow a floor tile by a pixel, so that no gap opens between neighbours that were scaled one by one.

    Takes a stamp's planes, and returns its new colour. The maps grow in place.
    """
    tile = Pillow.fromarray(color[..., None].view(np.uint8))
    result, known = Pillow.new("RGBA", tile.size), color >> 24 > 0
    for step in [(-1, 0), (1, 0), (0, -1), (0, 1), (0, 0)]:
        result.alpha_composite(tile, step)
        reached = np.roll(color >> 24 > 0, step, (1, 0)) & ~known
        for values in maps:
            values[reached] = np.roll(values, step, (1, 0))[reached]
    return np.asarray(result)


def _is_lossless(a: float, b: float, c: float, d: float) -> bool:
    return (abs(a), abs(b), abs(c), abs(d)) in ((1, 0, 0, 1), (0, 1, 1, 0))


def _is_filtered(affine: Affine, style: Style) -> bool:
    return style.smooth and not (_is_lossless(*affine[:4]) and affine[4] % 1 == affine[5] % 1 == 0)


def _inverse(affine: Affine) -> Affine:
    a, b, c, d, across, down = affine
    area = a * d - b * c
    return (
        d / area,
        -b / area,
        -c / area,
        a / area,
        (b * down - d * across) / area,
        (c * across - a * down) / area,
    )


def _each(planes: Planes, change: Callable[[Array], Array]) -> Planes:
    changed: dict[str, Any] = {
        name: change(values) for name in ("color", *_MAPS) if (values := getattr(planes, name)) is not None
    }
    return planes._replace(**changed)


def _with_maps(
    planes: Planes, image: Image, part: Any, matrix: Matrix, projection: Projection, zoom: float
) -> Planes:
    depth, normals, emissive = (
        None if values is None else values[part] for values in (image.depth, image.normals, image.emissive)
    )
    if depth is not None and matrix[2:] != UPRIGHT[2:]:
        depth = depth * np.float32(math.hypot(*matrix[2:]))
    color, left, top, rise = planes.color, planes.left, planes.top, projection.rise * zoom
    if normals is not None:
        return Planes(color, left, top, depth, normals, emissive, True, _to_view(matrix, projection), rise)
    if depth is not None:
        normals = _normals_of(depth, color[..., 3] > 0, matrix, projection)
    return Planes(color, left, top, depth, normals, emissive, rise=rise)


@functools.lru_cache(256)
def _to_view(matrix: Matrix, projection: Projection) -> tuple[float, ...]:
    """The ways in view space of the right, up and toward of a normal map that is flipped or turned."""
    a, b, c, d = np.divide(matrix, math.sqrt(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2])))
    turn = np.array([[a, -c, 0], [-b, d, 0], [0, 0, 1]]) @ projection.view_axes() @ projection.ground_axes().T
    return tuple(turn.ravel().tolist())


def _normals_of(depth: Array, shown: Array, matrix: Matrix, projection: Projection) -> Array:
    """Normals from the slope of a depth map, by the gentler side, so that a step does not tilt its edges."""
    padded = np.pad(np.where(shown, depth, np.nan), 1, constant_values=np.nan)
    middle = padded[1:-1, 1:-1]

    def slope(before: Array, after: Array) -> Array:
        back, ahead = middle - before, after - middle
        return np.asarray(np.nan_to_num(np.where(np.isnan(back) | (abs(ahead) < abs(back)), ahead, back)))

    per_u, per_v = slope(padded[1:-1, :-2], padded[1:-1, 2:]), slope(padded[:-2, 1:-1], padded[2:, 1:-1])
    a, b, c, d, _, _ = _inverse((*matrix, 0, 0))
    across, down = per_u * a + per_v * c, per_u * b + per_v * d
    ways = [-across * projection.unit_width, -down * projection.unit_depth, 1 + projection.rise * down]
    scale = 127 / np.sqrt(sum(way * way for way in ways))
    return np.stack([(way * scale + 128).astype(np.uint8) for way in ways], -1)


def _map_as_color(planes: Planes, showing: str) -> Planes:
    """Normals in view space, or how much each pixel glows, as a picture with the same alpha."""
    picture = np.array(planes.color)
    if showing == "emissive":
        picture[..., :3] = 0 if planes.emissive is None else planes.emissive[..., None]
    elif planes.normals is None or not planes.mapped:
        picture[..., :3] = LEVEL
    else:
        turned = (planes.normals - 127.5) @ np.reshape(planes.to_view, (3, 3))
        picture[..., :3] = np.rint(turned + 127.5).clip(0, 255)
    return Planes(picture, planes.left, planes.top)


def _turned(planes: Planes, affine: Affine, window: Window, smooth: bool) -> Planes:
    """Resample at an angle. Clear pixels hold no meaningful value, so they get no say."""
    alpha = planes.color[..., 3]

    def turn(values: Array) -> Array:
        if values is planes.color:
            return warp(values, affine, window, smooth)
        if values.ndim == 3:
            return np.dstack([turn(values[..., axis]) for axis in range(3)])
        weight = alpha.astype(np.float32)
        coverage = np.maximum(warp(weight, affine, window, smooth), 1e-6)
        mean = warp(values * weight, affine, window, smooth) / coverage
        return np.asarray(mean if values is planes.depth else np.rint(mean), values.dtype)

    return _each(planes, turn)._replace(left=window[0], top=window[1])


def _filtered(source: Array, change: Callable[[Pillow.Image], Pillow.Image]) -> Array:
    """Filter a map, or colour. Pillow premultiplies colour in eight bits, which is too coarse for faint art."""
    alpha = source[..., -1]
    if source.ndim == 2 or alpha[::4, ::4].sum() >= 128 * np.count_nonzero(alpha[::4, ::4]):
        return np.asarray(change(Pillow.fromarray(np.ascontiguousarray(source))))
    weight = alpha.astype(np.float32)
    alpha = _filtered(weight, change)
    colors = [_filtered(source[..., n] * weight, change) / np.maximum(alpha, 1e-6) for n in range(3)]
    return np.asarray(np.rint(np.dstack([*colors, alpha]).clip(0, 255)), np.uint8)

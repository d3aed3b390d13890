"""Drawing a model into an image, or into a depth map. The baker and live meshes both come through here."""

import functools
import math
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.assets.image import Anchor, Image, check_size
from isoecs.errors import InvalidValueError
from isoecs.geometry.projection import COORDINATE_LIMIT, Projection
from isoecs.render.lanes import WIDTH

from .cover import FAR, cover, project
from .model import Model
from .resolve import PLANE, fit_planes, resolve

SUPERSAMPLE_LIMIT = 8
_BYTE, _FLOAT = np.dtype(np.uint8), np.dtype(np.float32)
_BAND_SAMPLES = 1 << 21  # a large picture is drawn in bands, so that its samples take little memory
_STEP_PIXELS = 6  # a greater change of height within one pixel is one surface ending in front of another


class Canvas(NamedTuple):
    """Contiguous arrays to draw into, with the shapes and types of an `Image`'s."""

    pixels: Array
    depth: Array
    normals: Array
    emissive: Array

    @classmethod
    def of_size(cls, width: int, height: int) -> "Canvas":
        check_size(width, height)
        pixels, normals = np.empty((height, width, 4), _BYTE), np.empty((height, width, 3), _BYTE)
        return cls(pixels, np.empty((height, width), _FLOAT), normals, np.empty((height, width), _BYTE))


class _Scratch(threading.local):
    """Working arrays that each thread keeps from one call to the next."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}

    def get(self, name: str, rows: int, columns: int) -> Array:
        size = rows * columns
        if name not in self.arrays or len(self.arrays[name]) < size:
            array = np.zeros(size + 16, np.float32)
            self.arrays[name] = array[-array.ctypes.data // 4 % 16 :][:size]  # starts on a cache line
        return self.arrays[name][:size].reshape(rows, columns)


_scratch = _Scratch()


def rasterize(
    model: Model, projection: Projection, *, heading: float = 0, scale: float = 1, supersample: int = 1
) -> Image:
    """Draw a model unlit, with depth and normals. Each pixel takes 4 x `supersample` ** 2 samples."""
    size, anchor = extent(model, projection, heading=heading, scale=scale)
    canvas = Canvas.of_size(*size)
    rasterize_into(
        canvas,
        anchor,
        model,
        projection,
        heading=heading,
        scale=scale,
        supersample=supersample,
        premultiplied=False,
    )
    x, y, z = model.box
    emissive = canvas.emissive if model.emissive.any() else None
    return Image(
        canvas.pixels, anchor, (x * scale, y * scale, z * scale), canvas.depth, canvas.normals, emissive
    )


def extent(
    model: Model, projection: Projection, *, heading: float = 0, scale: float = 1
) -> tuple[tuple[int, int], tuple[int, int]]:
    """The size of the least image that holds the model, and the anchor in it, in whole pixels."""
    corners = _scratch.get("corners", len(model.points), 4)
    left, top, right, bottom = project(model.points, _view(projection, heading, scale, (0, 0), 1), corners)
    x, y = math.floor(left + 0.01), math.floor(top + 0.01)  # rounding error adds no empty row
    return (max(math.ceil(right - 0.01) - x, 1), max(math.ceil(bottom - 0.01) - y, 1)), (-x, -y)


def rasterize_into(
    canvas: Canvas,
    anchor: Anchor,
    model: Model,
    projection: Projection,
    *,
    heading: float = 0,
    scale: float = 1,
    supersample: int = 1,
    premultiplied: bool = True,
) -> None:
    """Overwrite all of `canvas` with the model standing at `anchor`. What falls outside is cut off."""
    height, width = canvas.depth.shape[0], canvas.depth.shape[-1]
    _check_target("pixels", canvas.pixels, (height, width, 4), _BYTE)
    _check_target("depth", canvas.depth, (height, width), _FLOAT)
    _check_target("normals", canvas.normals, (height, width, 3), _BYTE)
    _check_target("emissive", canvas.emissive, (height, width), _BYTE)
    if not isinstance(supersample, int) or not 1 <= supersample <= SUPERSAMPLE_LIMIT:
        raise InvalidValueError(f"supersample must be from 1 to {SUPERSAMPLE_LIMIT}, not {supersample!r}")
    stride = math.ceil(width / WIDTH) * WIDTH * 4 * supersample  # kernels take eight pixels at a time
    band = max(_BAND_SAMPLES // max(stride * supersample, 1), 1)
    step = _STEP_PIXELS / projection.rise
    for layer in canvas:
        layer.fill(0)
    for top in range(0, height, band):
        view = _view(projection, heading, scale, (anchor[0], anchor[1] - top), supersample)
        rows = min(band, height - top) * supersample
        corners, depths, owners, drawn = _covered(model, view, supersample, rows, stride)
        planes = _scratch.get("planes", len(drawn) + 1, PLANE)
        fit_planes(model.tables, corners, drawn, _normal_turn(projection, heading), supersample, planes)
        part = slice(top, top + band)
        pixels, normals = canvas.pixels[part].view(np.uint32).ravel(), canvas.normals[part].reshape(-1, 3)
        out = pixels, canvas.depth[part], normals, canvas.emissive[part].ravel()
        resolve(model.tables, planes, depths, owners, supersample, step, premultiplied, out)


def draw_depth(depths: Array, model: Model, matrix: ArrayLike) -> None:
    """Lower H x W float32 `depths` to the model's, wherever it is nearer. Start with them all infinite.

    The 4 x 4 `matrix` takes the model's (x, y, z, 1) to (column w, row w, depth w, w), and a pixel is
    sampled at its centre. Both sides of every triangle count; nothing behind the eye (w <= 0) does.
    """
    matrix = np.asarray(matrix, np.float32)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise InvalidValueError(f"the matrix must be 4 x 4 finite numbers, not {matrix.tolist()}")
    height, width = depths.shape[0], depths.shape[-1]
    _check_target("depths", depths, (height, width), _FLOAT)
    stride = math.ceil(width / WIDTH) * WIDTH
    own = _covered(model, matrix.flatten(), 0, height, stride)[1][:, :width]
    np.minimum(depths, own, out=depths, where=own < FAR)


def _covered(
    model: Model, view: Array, supersample: int, rows: int, stride: int
) -> tuple[Array, Array, Array, Array]:
    corners = _scratch.get("corners", len(model.points), 4)
    depths, owners = _scratch.get("depths", rows, stride), _scratch.get("owners", rows, stride).view(np.int32)
    drawn = np.empty(len(model.triangles), np.int32)
    project(model.points, view, corners)
    count = cover(model.tables, corners, supersample, depths, owners, drawn)
    return corners, depths, owners, drawn[:count]


def _view(projection: Projection, heading: float, scale: float, anchor: Anchor, zoom: int) -> Array:
    """The flat 4 x 4 matrix onto the samples' grid. Depth is minus the height: higher is nearer."""
    if not (0 < scale <= COORDINATE_LIMIT and math.isfinite(heading + anchor[0] + anchor[1])):
        raise InvalidValueError(
            f"cannot draw a model at heading {heading}, scale {scale} and anchor {anchor}"
        )
    if not (projection.rise > 0 and math.isfinite(sum(projection))):
        raise InvalidValueError(
            f"drawing a model needs a finite projection with a rise above 0, not {projection}"
        )
    cos, sin = math.cos(heading) * scale * zoom, math.sin(heading) * scale * zoom
    (front_x, front_y), (right_x, right_y) = projection.to_plane(cos, sin), projection.to_plane(-sin, cos)
    across = (front_x, right_x, 0, anchor[0] * zoom)
    down = (front_y, right_y, -projection.rise * scale * zoom, anchor[1] * zoom)
    return np.array((*across, *down, 0, 0, -scale, 0, 0, 0, 0, 1), np.float32)


@functools.lru_cache(maxsize=16)
def _view_axes(projection: Projection) -> Array:
    """Rows of 8 attributes: what the world's x, y and z are as normals in view space."""
    axes = np.zeros((3, 8), np.float32)
    axes[:, 4:7] = projection.view_axes().T
    return axes


def _normal_turn(projection: Projection, heading: float) -> Array:
    cos, sin = math.cos(heading), math.sin(heading)
    turn = np.array((cos, sin, 0, -sin, cos, 0, 0, 0, 1), np.float32).reshape(3, 3)
    return np.asarray(turn.dot(_view_axes(projection)))


def _check_target(name: str, array: Array, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> None:
    if array.shape != shape or array.dtype != dtype or not array.flags.carray:
        raise InvalidValueError(
            f"{name} must be contiguous, writable, {shape} and {dtype}, not {array.shape} of {array.dtype}"
        )

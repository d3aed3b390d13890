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

from .model import Model

SUPERSAMPLE_LIMIT = 8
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
        return cls(*(np.empty((height, width, *channels), dtype) for channels, dtype in _LAYERS))


_LAYERS = (((4,), np.dtype("u1")), ((), np.dtype("f4")), ((3,), np.dtype("u1")), ((), np.dtype("u1")))


class _Scratch(threading.local):
    """Working arrays that each thread keeps from one call to the next."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self.packed = np.zeros(8, np.uint8)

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
    from .cover import project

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
    from .cover import BLOCK, FOUR_SAMPLES
    from .resolve import PLANE, fit_planes, resolve

    height, width = canvas.depth.shape[0], canvas.depth.shape[-1]
    for name, array, (channels, dtype) in zip(Canvas._fields, canvas, _LAYERS, strict=True):
        _check_target(name, array, (height, width, *channels), dtype)
    if supersample not in range(1, SUPERSAMPLE_LIMIT + 1):
        raise InvalidValueError(f"supersample must be from 1 to {SUPERSAMPLE_LIMIT}, not {supersample!r}")
    stride = math.ceil(4 * width * supersample / BLOCK) * BLOCK
    band = max(_BAND_SAMPLES // max(stride * supersample, 1), 1)
    step = _STEP_PIXELS / projection.rise
    for top in range(0, height, band):
        view = _view(projection, heading, scale, (anchor[0], anchor[1] - top), supersample)
        rows = min(band, height - top) * supersample
        corners, depths, owners, drawn = _covered(model, view, FOUR_SAMPLES, supersample, rows, stride)
        planes = _scratch.get("planes", len(drawn) + 1, PLANE)
        fit_planes(model.tables, corners, drawn, _normal_turn(projection, heading), supersample, planes)
        out = tuple(canvas) if band >= height else tuple(array[top : top + band] for array in canvas)
        resolve(model.tables, planes, depths, owners, supersample, step, premultiplied, out, _scratch.packed)


def draw_depth(depths: Array, model: Model, matrix: ArrayLike) -> None:
    """Lower H x W float32 `depths` to the model's, wherever it is nearer. Start with them all infinite.

    The 4 x 4 `matrix` takes the model's (x, y, z, 1) to (column w, row w, depth w, w), and a pixel is
    sampled at its centre. Both sides of every triangle count; nothing behind the eye (w <= 0) does.
    """
    from .cover import BLOCK, FAR, ONE_SAMPLE

    matrix = np.asarray(matrix, np.float32)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise InvalidValueError(f"the matrix must be 4 x 4 finite numbers, not {matrix.tolist()}")
    height, width = depths.shape[0], depths.shape[-1]
    _check_target("depths", depths, (height, width), np.dtype("f4"))
    stride = math.ceil(width / BLOCK) * BLOCK
    own = _covered(model, matrix.T.copy(), ONE_SAMPLE, 1, height, stride)[1][:, :width]
    np.minimum(depths, own, out=depths, where=own < FAR)


def _covered(
    model: Model, view: Array, pattern: Array, supersample: int, rows: int, stride: int
) -> tuple[Array, Array, Array, Array]:
    from .cover import cover, project

    corners = _scratch.get("corners", len(model.points), 4)
    depths, owners = _scratch.get("depths", rows, stride), _scratch.get("owners", rows, stride)
    drawn = np.empty(len(model.triangles), np.int32)
    project(model.points, view, corners)
    count = cover(model.tables, corners, pattern, supersample, depths, owners, drawn)
    return corners, depths, owners, drawn[:count]


def _view(projection: Projection, heading: float, scale: float, anchor: Anchor, zoom: int) -> Array:
    """Where the model's x, y, z and origin land, a row each. Depth is minus the height: higher is nearer."""
    if not (0 < scale <= COORDINATE_LIMIT and math.isfinite(heading + anchor[0] + anchor[1])):
        raise InvalidValueError(
            f"cannot draw a model at heading {heading}, scale {scale} and anchor {anchor}"
        )
    if not (projection.rise > 0 and math.isfinite(sum(projection))):
        raise InvalidValueError(
            f"drawing a model needs a finite projection with a rise above 0, not {projection}"
        )
    cos, sin = math.cos(heading) * scale * zoom, math.sin(heading) * scale * zoom
    front, right = projection.to_plane(cos, sin), projection.to_plane(-sin, cos)
    up = (0, -projection.rise * scale * zoom, -scale, 0)
    return np.array((*front, 0, 0, *right, 0, 0, *up, anchor[0] * zoom, anchor[1] * zoom, 0, 1), np.float32)


@functools.lru_cache(maxsize=16)
def _view_axes(projection: Projection) -> Array:
    """Rows of 8 attributes: what the world's x, y and z are as normals in view space."""
    axes = np.zeros((3, 8), np.float32)
    axes[:, 4:7] = projection.view_axes().T
    return axes


def _normal_turn(projection: Projection, heading: float) -> Array:
    cos, sin = math.cos(heading), math.sin(heading)
    return (
        np.array((cos, sin, 0, -sin, cos, 0, 0, 0, 1), np.float32).reshape(3, 3).dot(_view_axes(projection))
    )


def _check_target(name: str, array: Array, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> None:
    if array.shape != shape or array.dtype != dtype or not array.flags.carray:
        raise InvalidValueError(
            f"{name} must be a contiguous, writable {shape} array of {dtype}, not {array.shape} of {array.dtype}"
        )

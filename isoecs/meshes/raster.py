"""Drawing one model into an image, or into a depth map."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.assets.image import Anchor, Image, check_size
from isoecs.errors import InvalidValueError
from isoecs.geometry.projection import COORDINATE_LIMIT, Projection
from isoecs.render.crew import available_cores
from isoecs.render.stamps import loose_stamps, planes_in

from .batch import NOTHING, Batch, plane_view
from .model import Model

SUPERSAMPLE_LIMIT = 8

Size = tuple[int, int]


def rasterize(
    model: Model,
    projection: Projection,
    *,
    heading: float = 0,
    scale: float = 1,
    supersample: int = 1,
    frame: tuple[Size, Anchor] | None = None,
) -> Image:
    """Draw a model unlit, with depth and normals. Each pixel takes 4 x `supersample` ** 2 samples.

    `frame` is the image's size and anchor, by default those of `extent`. What falls outside is cut off.
    """
    if not isinstance(supersample, int) or not 1 <= supersample <= SUPERSAMPLE_LIMIT:
        raise InvalidValueError(f"supersample must be from 1 to {SUPERSAMPLE_LIMIT}, not {supersample!r}")
    size, anchor = frame or extent(model, projection, heading=heading, scale=scale)
    check_size(*size)
    memory = loose_stamps(1, *size, (True, True, True, bool(model.emissive.any())))
    floor = min(float(model.bounds[0, 2]) * scale, 0)
    _batch(model, projection, heading, scale, anchor).draw(
        memory, [0], _view_axes(projection), 127.5, floor, projection.rise, supersample
    )
    color, depth, normals, *glow = planes_in(memory, 0)
    x, y, z = model.box
    return Image(
        color.copy()[..., None].view(np.uint8),
        anchor,
        (x * scale, y * scale, z * scale),
        np.where(color >> 24, depth.view(np.float32) + np.float32(floor), 0),
        normals[..., None].view(np.uint8).take([0, 1, 2], axis=2),
        glow[0].astype(np.uint8) if glow else None,
    )


def extent(
    model: Model, projection: Projection, *, heading: float = 0, scale: float = 1
) -> tuple[Size, tuple[int, int]]:
    """The size of the least image that holds the model, and the anchor in it, in whole pixels."""
    ((left, top, right, bottom),) = _batch(model, projection, heading, scale, (0, 0)).windows()
    return (right - left, bottom - top), (-left, -top)


def depth_maps(model: Model, matrices: ArrayLike, size: Size) -> Array:
    """N x H x W float32: the model's least depth at each pixel's centre, or infinity, through N matrices.

    Each is 4 x 4, and takes the model's (x, y, z, 1) to (column w, row w, depth w, w). Both sides of every
    triangle count; nothing behind the eye (w <= 0) does.
    """
    views = np.asarray(matrices, np.float32)
    if views.shape[1:] != (4, 4) or not len(views) or not np.isfinite(views).all():
        raise InvalidValueError(f"the matrices must be N x 4 x 4 finite numbers, not {views.tolist()}")
    check_size(*size)
    memory, slots = loose_stamps(len(views), *size, (False, True, False, False)), list(range(len(views)))
    Batch([model] * len(views), 0, 1, views).draw_depths(memory, slots, -math.inf, available_cores())
    maps = np.array([planes_in(memory, slot)[0] for slot in slots]).view(np.float32)
    maps[maps >= NOTHING] = np.inf
    return maps


def _batch(model: Model, projection: Projection, heading: float, scale: float, anchor: Anchor) -> Batch:
    if not (0 < scale <= COORDINATE_LIMIT and math.isfinite(heading + anchor[0] + anchor[1])):
        raise InvalidValueError(
            f"cannot draw a model at heading {heading}, scale {scale} and anchor {anchor}"
        )
    if not (projection.rise > 0 and math.isfinite(sum(projection))):
        raise InvalidValueError(
            f"drawing a model needs a finite projection with a rise above 0, not {projection}"
        )
    view = plane_view(projection)
    view[:2, 3] = anchor
    return Batch([model], heading, scale, view)


_view_axes = functools.lru_cache(16)(Projection.view_axes)

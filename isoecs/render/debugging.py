"""Pictures of how a view is made, in place of the view itself."""

import numpy as np
from PIL import Image, ImageDraw

from isoecs.arrays import Array, Pixels
from isoecs.errors import InvalidValueError, unknown
from isoecs.render import listing
from isoecs.render.records import BACKDROP, COVER
from isoecs.render.view import View

VIEWS = ("depth", "normals", "stencil", "overdraw", "boxes")

_HEAT = np.array(
    [(0, 0, 0), (24, 48, 128), (0, 160, 96), (240, 220, 40), (240, 120, 0), (220, 0, 0), (255, 255, 255)]
)
_OUTLINE = [
    0b001,
    0b101,
    0b100,
    0b110,
    0b010,
    0b011,
    0b001,
    0b101,
    0b111,
    0b110,
    0b111,
    0b011,
]  # bits are x, y, z


def show(name: str, view: View, pixels: Pixels) -> None:
    if name not in VIEWS:
        raise InvalidValueError(unknown("view", name, VIEWS))
    if name == "boxes":
        _draw_boxes(view, pixels)
        return
    found = listing.read(view)
    pixels[:] = 0, 0, 0, 255
    if name == "overdraw":
        counts = np.bincount(found.y * pixels.shape[1] + found.x, minlength=pixels.shape[0] * pixels.shape[1])
        pixels[..., :3] = _HEAT[np.minimum(counts, len(_HEAT) - 1)].reshape(*pixels.shape[:2], 3)
        return
    if name == "normals":
        colors = (found.normal + 1) / 2
    else:
        colors = (1 - found.shadow if name == "stencil" else _nearness(view, found.position))[:, None]
    solid = np.flatnonzero(found.color[:, 3] * found.opacity >= 127.5)[::-1]  # the front one is written last
    pixels[found.y[solid], found.x[solid], :3] = np.rint(np.clip(colors[solid], 0, 1) * 255)


def _nearness(view: View, positions: Array) -> Array:
    """From 0 for the farthest in view to 1 for the nearest."""
    lens = view.lens
    along = positions @ [lens.x_axis[1] * lens.near_per_z, lens.y_axis[1] * lens.near_per_z, 1]
    return np.asarray((along - along.min()) / max(np.ptp(along), 1e-9) if len(along) else along)


def _draw_boxes(view: View, pixels: Pixels) -> None:
    lens, picture = view.lens, Image.fromarray(np.ascontiguousarray(pixels))
    items = view.items[view.order[::-1]]
    items = items[items["flags"] & (BACKDROP | COVER) == 0]
    x, y, z = (
        np.array([items[f"{axis}{corner >> bit & 1}"] for corner in _OUTLINE]).T
        for axis, bit in zip("xyz", (2, 1, 0), strict=True)
    )
    across = (x * lens.x_axis[0] + y * lens.y_axis[0]) / lens.right_per_pixel - view.window[0]
    down = (
        x * lens.x_axis[1] + y * lens.y_axis[1] - z * lens.near_per_z
    ) / lens.near_per_pixel - view.window[1]
    pen = ImageDraw.Draw(picture)
    for points, identity in zip(
        np.stack([across, down], -1).reshape(len(items), -1 if len(items) else 0).tolist(),
        items["id"],
        strict=True,
    ):
        pen.line(points, (255, 230, 60, 255) if identity > 0 else (90, 220, 255, 255))
    pixels[:] = np.asarray(picture)

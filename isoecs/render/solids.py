"""Live meshes as stamps: their pictures, with depth and normals, and their depths as a light sees them.

Both are kept in the atlas, so a mesh is rasterized again only when it turns, or its light moves.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw

from isoecs import meshes
from isoecs.arrays import Array
from isoecs.geometry import Projection
from isoecs.render import resample
from isoecs.render.resample import Planes, Style, Window

_STEP_PIXELS = 0.75  # the farthest that any point moves from one of the headings that are drawn to the next
_MAP_SIDES = 16, 1024
_CUBE = np.vstack([np.eye(3), -np.eye(3)])
_NOTHING = 1e9


@dataclass(frozen=True, eq=False)
class Solid:
    """A model at one scale."""

    model: meshes.Model
    scale: float

    @cached_property
    def bounds(self) -> tuple[float, float, float]:
        """The radius, and the least and greatest z, of a cylinder that holds it at any heading."""
        x, y, z = self.model.points.T * self.scale
        return float(np.hypot(x, y).max()), float(z.min()), float(z.max())

    def extent(self, projection: Projection) -> tuple[float, float, float, float]:
        radius, low, high = self.bounds
        wide, deep = radius * projection.unit_width, radius * projection.unit_depth
        return -wide, -deep - high * projection.rise, wide, deep - low * projection.rise

    def headings(self, unit_width: float) -> int:
        """How many ways it is drawn facing. A power of two, so that a baked sheet's facings are among them."""
        return 1 << min(
            max(math.ceil(math.log2(math.tau * self.bounds[0] * unit_width / _STEP_PIXELS + 1)), 7), 13
        )

    def picture(self, projection: Projection, style: Style, heading: float, window: Window | None) -> Planes:
        """All of it, or what falls in a window round its foot."""
        zoomed = projection.zoomed(style.zoom)
        if window is None:
            size, anchor = meshes.extent(self.model, zoomed, heading=heading, scale=self.scale)
        else:
            size, anchor = (window[2] - window[0], window[3] - window[1]), (-window[0], -window[1])
        canvas = meshes.Canvas.of_size(*size)
        meshes.rasterize_into(
            canvas, anchor, self.model, zoomed, heading=heading, scale=self.scale, premultiplied=False
        )
        return Planes(
            canvas.pixels if style.textured else resample.untextured(canvas.pixels),
            -anchor[0],
            -anchor[1],
            canvas.depth - np.float32(self.bounds[1]),
            canvas.normals,
            canvas.emissive if self._glows else None,
            mapped=True,
            to_view=resample.normal_map_to_view(projection),
            rise=zoomed.rise,
        )

    def stand_in(self, projection: Projection) -> Planes:
        """Its bounding cylinder: faint, so that it hides nothing, and in front of all that it intersects."""
        left, top, right, bottom = (round(edge) for edge in self.extent(projection))
        picture, deep = (
            Image.new("RGBA", (right - left + 4, bottom - top + 4)),
            round(self.bounds[0] * projection.unit_depth) + 2,
        )
        pen, (width, height) = ImageDraw.Draw(picture), picture.size
        for cap in (0, height - 2 * deep - 1):
            pen.ellipse((0, cap, width - 1, cap + 2 * deep), (0, 0, 0, 1))
        pen.rectangle((0, min(deep, height - deep), width, max(deep, height - deep)), (0, 0, 0, 1))
        return Planes(np.asarray(picture), left - 2, top - 2, np.full((height, width), _NOTHING, np.float32))

    def light_views(self, light: Array, is_sun: bool, texels_per_cell: float) -> list[tuple[Array, int]]:
        """Matrices from view space, about its foot, onto square depth maps of some side that a light sees it in.

        `light` is where the light is, or the way to the sun. Depth grows away from the light.
        """
        radius, low, high = self.bounds
        center, reach = np.array([0, 0, (low + high) / 2]), math.hypot(radius, (high - low) / 2) * 1.05 + 1e-6
        side = int(np.clip(2 * reach * texels_per_cell, *_MAP_SIDES))
        if is_sun:
            across, down, ahead = _axes(-light)
            rows = np.array([across * side / 2 / reach, down * side / 2 / reach, ahead, [0, 0, 0]])
            return [(np.column_stack([rows, np.array([side / 2, side / 2, reach, 1]) - rows @ center]), side)]
        distance = float(np.linalg.norm(center - light))
        # From close by no one map holds it, so the light looks all six ways.
        ways, slope = (
            ([center - light], reach / math.sqrt(distance**2 - reach**2))
            if distance > 1.5 * reach
            else (list(_CUBE), 1.05)
        )
        views = []
        for across, down, ahead in map(_axes, ways):
            rows = np.array(
                [(across / slope + ahead) * side / 2, (down / slope + ahead) * side / 2, ahead, ahead]
            )
            views.append((np.column_stack([rows, -rows @ light - [0, 0, 1e-2, 0]]), side))
        return views

    def depths(self, ground_axes: Array, heading: float, matrix: Array, side: int) -> Planes:
        cosine, sine = math.cos(heading), math.sin(heading)
        turn = np.eye(4)
        turn[:3, :3] = ground_axes @ [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]] * self.scale
        depths = np.full((side, side), _NOTHING, np.float32)
        meshes.draw_depth(depths, self.model, matrix @ turn)
        return Planes(np.zeros((side, side, 4), np.uint8), depth=depths)

    @cached_property
    def _glows(self) -> bool:
        return bool(self.model.emissive.any())


def _axes(ahead: Array) -> tuple[Array, Array, Array]:
    x, y, z = ahead / np.linalg.norm(ahead)
    flat = math.hypot(x, y)
    across = (-y / flat, x / flat, 0.0) if flat > 1e-6 else (1.0, 0.0, 0.0)
    return (
        np.array(across),
        np.array([-z * across[1], z * across[0], x * across[1] - y * across[0]]),
        np.array([x, y, z]),
    )

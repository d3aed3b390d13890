"""Live meshes as stamps: their pictures, with depth and normals, and their depths as a light sees them.

Both are kept in the atlas, so a mesh is rasterized again only when it turns, or its light moves.
"""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw

from isoecs.arrays import Array
from isoecs.geometry import Projection
from isoecs.meshes import Model
from isoecs.meshes.batch import NOTHING, Batch, plane_view
from isoecs.render.atlas import Atlas
from isoecs.render.buffers import grown
from isoecs.render.mesh_volumes import FORMS, forms_of
from isoecs.render.resample import UNTEXTURED, Style, Window
from isoecs.render.scaling import Planes
from isoecs.render.stamps import LEVEL_BYTE, planes_in

_MAP_SIDES = 16, 1024
_CUBE = np.vstack([np.eye(3), -np.eye(3)])
# A depth map serves until the way to the sun, or a lamp's place, moves a step.
_SUN_STEPS, _PLACE_STEPS = 256, 32
_REMEMBERED = 1 << 14
_RECENT_SHARE = 1 / 8  # of the atlas


@dataclass(frozen=True, eq=False)
class Solid:
    """A model at one scale."""

    model: Model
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

    def stand_in(self, projection: Projection) -> Planes:
        """Its bounding cylinder: faint, so that it hides nothing, and in front of all that it intersects."""
        left, top, right, bottom = (round(edge) for edge in self.extent(projection))
        picture = Image.new("RGBA", (right - left + 4, bottom - top + 4))
        deep = round(self.bounds[0] * projection.unit_depth) + 2
        pen, (width, height) = ImageDraw.Draw(picture), picture.size
        for cap in (0, height - 2 * deep - 1):
            pen.ellipse((0, cap, width - 1, cap + 2 * deep), (0, 0, 0, 1))
        pen.rectangle((0, min(deep, height - deep), width, max(deep, height - deep)), (0, 0, 0, 1))
        return Planes(np.asarray(picture), left - 2, top - 2, np.full((height, width), NOTHING, np.float32))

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

    @cached_property
    def glows(self) -> bool:
        return bool(self.model.emissive.any())


Pose = tuple[Solid, float, Style, Window | None]
"""The key of a picture: a solid at a heading, either whole or where it falls in a window round its foot."""


class Easel:
    """Draws solids straight into the atlas, many at once."""

    def __init__(self, atlas: Atlas, projection: Projection) -> None:
        self._atlas, self._projection, self._axes = atlas, projection, projection.ground_axes()
        self._recent: deque[tuple[int, list[Hashable], int]] = deque()  # each batch's frame, keys and bytes
        self._recent_bytes = 0
        self._light_views: dict[Hashable, list[tuple[Array, int]]] = {}
        self._forms = np.zeros((0, *FORMS))  # by the slot of a depth map

    def pictures(self, poses: list[Pose], threads: int) -> None:
        """Stamp poses of one style, none of which is in the atlas yet."""
        atlas, (solids, headings, (style, *_), windows) = self._atlas, zip(*poses, strict=True)
        zoomed = self._projection.zoomed(style.zoom)
        batch = _batch(solids, headings, plane_view(zoomed))
        slots = [
            atlas.reserve(pose, window or whole, (True, True, True, solid.glows), True)
            for pose, solid, window, whole in zip(poses, solids, windows, batch.windows(), strict=True)
        ]
        floors = [solid.bounds[1] for solid in solids]
        batch.draw(atlas.memory, slots, self._axes, LEVEL_BYTE, floors, zoomed.rise, threads=threads)
        for slot in () if style.textured else slots:
            planes_in(atlas.memory, slot)[0][..., None].view(np.uint8)[..., :3] = UNTEXTURED
        self._recycle(list(poses), slots)

    def stand_in(self, solid: Solid, zoom: float) -> int:
        key = solid, zoom
        return self._atlas.find(key) or self._atlas.add(key, solid.stand_in(self._projection.zoomed(zoom)))

    def shadows(
        self, turned: list[tuple[Solid, float]], lights: Array, is_sun: bool, detail: float, threads: int
    ) -> tuple[list[int], Array, Array]:
        """The depth maps of solids at their headings, each with its light as `light_views` takes it.

        Returns, for each map, its solid's place in the list, its stamp, and its volume's forms.
        """
        atlas, steps = self._atlas, _SUN_STEPS if is_sun else _PLACE_STEPS
        if len(self._light_views) > _REMEMBERED:
            self._light_views.clear()
        owners, keys, new = [], [], {}
        for owner, ((solid, heading), light) in enumerate(
            zip(turned, np.rint(lights * steps).tolist(), strict=True)
        ):
            seen_from = solid, tuple(light), is_sun, detail
            if seen_from not in self._light_views:
                self._light_views[seen_from] = solid.light_views(np.divide(light, steps), is_sun, detail)
            for face, (matrix, side) in enumerate(self._light_views[seen_from]):
                key: Hashable = seen_from, heading, face
                if atlas.find(key) is None:
                    new[key] = solid, heading, matrix, side
                owners.append(owner)
                keys.append(key)
        if new:
            self._draw_depths(new, threads)
        slots = np.array([atlas.find(key) for key in keys], np.int64)
        return owners, slots, self._forms[slots]

    def _draw_depths(self, maps: dict[Hashable, tuple[Solid, float, Array, int]], threads: int) -> None:
        """By key: a solid, its heading, and one of its `light_views` with its side."""
        solids, headings, matrices, sides = zip(*maps.values(), strict=True)
        views = np.array(matrices)
        views[..., :3] = views[..., :3] @ self._axes
        slots = [
            self._atlas.reserve(key, (0, 0, side, side), (False, True, False, False))
            for key, side in zip(maps, sides, strict=True)
        ]
        batch = _batch(solids, headings, views)
        batch.draw_depths(self._atlas.memory, slots, 0, threads)
        self._forms = grown(self._forms, max(slots) + 1)
        self._forms[slots] = forms_of(np.array(matrices), batch.bounds(), np.array(sides))
        self._recycle(list(maps), slots)

    def _recycle(self, keys: list[Hashable], slots: list[int]) -> None:
        """What keeps turning would flush the atlas, so stamps that go out of use soon make room for the next."""
        atlas, recent = self._atlas, self._recent
        recent.append((atlas.frame, keys, 4 * int(atlas.stamps["size"][slots].sum())))
        self._recent_bytes += recent[-1][2]
        while self._recent_bytes > atlas.budget * _RECENT_SHARE and recent[0][0] < atlas.frame - 1:
            _, keys, size = recent.popleft()
            self._recent_bytes -= size
            atlas.discard(keys)


def _batch(solids: Sequence[Solid], headings: Sequence[float], views: Array) -> Batch:
    return Batch([solid.model for solid in solids], headings, [solid.scale for solid in solids], views)


def _axes(ahead: Array) -> tuple[Array, Array, Array]:
    x, y, z = ahead / np.linalg.norm(ahead)
    flat = math.hypot(x, y)
    across = (-y / flat, x / flat, 0.0) if flat > 1e-6 else (1.0, 0.0, 0.0)
    return (
        np.array(across),
        np.array([-z * across[1], z * across[0], x * across[1] - y * across[0]]),
        np.array([x, y, z]),
    )

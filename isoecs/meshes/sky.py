"""Soft light from the whole sky, which the baker can paint into a sprite's colour."""

import math
from dataclasses import replace

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Image
from isoecs.geometry.projection import Projection

from .model import Model, placement
from .raster import depth_maps, rasterize
from .surface import unit

_DIRECTIONS = 64
_MAP_SIDE = 128
_BOUNCE = 0.25  # the light that comes up from the ground, as a share of the light from overhead


class Sky:
    """A model's depth maps from all round. They tell how much of the sky each point of it sees."""

    def __init__(self, model: Model) -> None:
        self._model = model
        index = np.arange(_DIRECTIONS)
        up, spin = 1 - (2 * index + 1) / _DIRECTIONS, index * math.pi * (3 - math.sqrt(5))
        level = np.sqrt(1 - up**2)
        self._directions = np.column_stack([level * np.cos(spin), level * np.sin(spin), up])
        self._brightness = np.interp(up, (-0.2, 0.5), (_BOUNCE, 1))
        across = unit(np.cross(self._directions, (0, 0, 1)))
        centre = model.bounds.mean(axis=0)
        self._texel = 2 * float(np.linalg.norm(model.points - centre, axis=1).max() or 1) / _MAP_SIDE
        axes = np.stack([across, np.cross(self._directions, across), -self._directions], axis=1) / self._texel
        self._matrices = np.tile(np.eye(4, dtype=np.float32), (_DIRECTIONS, 1, 1))
        self._matrices[:, :3, :3], self._matrices[:, :3, 3] = axes, _MAP_SIDE / 2 - axes @ centre
        self._maps = depth_maps(model, self._matrices, (_MAP_SIDE, _MAP_SIDE))

    def painted(self, image: Image, projection: Projection, heading: float, strength: float) -> Image:
        """Darken the model's own image where it sees less light than level ground in the open does."""
        # A pixel that mixes two surfaces is a point of neither, so light is found on a finer grid.
        (width, height), (x, y) = image.size, image.anchor or (0, 0)
        finer, frame = projection.zoomed(2), ((2 * width, 2 * height), (2 * x, 2 * y))
        fine = rasterize(self._model, finer, heading=heading, frame=frame)
        assert fine.depth is not None
        assert fine.normals is not None
        shown = rows, columns = np.nonzero(fine.pixels[..., 3])
        z = fine.depth[shown]
        points = np.column_stack([*finer.to_world(columns + 0.5 - 2 * x, rows + 0.5 - 2 * y, z), z])
        normals = unit((fine.normals[shown] / 127.5 - 1) @ finer.view_axes())
        # Lifted off its surface, and toward the camera, no point shades itself or enters another part.
        points += normals * self._texel + finer.view_axes()[2] * (self._texel + 1 / finer.unit_width)
        to_model = placement(heading=heading)[:3, :3]
        dark = self._darkness(points @ to_model, normals @ to_model)
        if fine.emissive is not None:
            dark = dark * (1 - fine.emissive[shown] / 255)
        cover, pixel = fine.pixels[..., 3][shown], rows // 2 * width + columns // 2
        mean = np.bincount(pixel, dark * cover, width * height) / np.bincount(
            pixel, cover, width * height
        ).clip(1)
        pixels = image.pixels.copy()
        pixels[..., :3] = np.rint(pixels[..., :3] * (1 - strength * mean.reshape(height, width, 1)))
        return replace(image, pixels=pixels)

    def _darkness(self, points: Array, normals: Array) -> Array:
        points, normals = (np.ascontiguousarray(each.T, np.float32) for each in (points, normals))
        light = np.maximum(self._directions.astype(np.float32) @ normals, 0)
        for lit, matrix, depths in zip(light, self._matrices, self._maps, strict=True):
            seen = matrix[:3, :3] @ points + matrix[:3, 3:]
            column, row = seen[:2].clip(0, _MAP_SIDE - 1).astype(np.int32)
            lit *= seen[2] <= depths.take(row * _MAP_SIDE + column)
        in_the_open = self._brightness @ np.maximum(self._directions[:, 2], 0)
        return np.asarray(1 - np.minimum(self._brightness @ light / in_the_open, 1))

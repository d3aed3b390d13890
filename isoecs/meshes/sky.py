"""Soft light from the whole sky, which the baker can paint into a sprite's colour."""

import math
from dataclasses import replace

import numpy as np

from isoecs.assets import Image
from isoecs.geometry.projection import Projection

from .model import Model, placement
from .raster import draw_depth
from .surface import unit

_DIRECTIONS = 64
_MAP_SIDE = 128
_BOUNCE = 0.25  # the light that comes up from the ground, as a share of the light from overhead


class Sky:
    """A model's depth maps from all round. They tell how much of the sky each point of it sees."""

    def __init__(self, model: Model) -> None:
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
        self._maps = np.full((_DIRECTIONS, _MAP_SIDE, _MAP_SIDE), np.inf, np.float32)
        for depths, matrix in zip(self._maps, self._matrices, strict=True):
            draw_depth(depths, model, matrix)

    def painted(self, image: Image, projection: Projection, heading: float, strength: float) -> Image:
        """Darken the model's own image where it sees less light than level ground in the open does."""
        assert image.depth is not None and image.normals is not None and image.anchor is not None
        shown = rows, columns = np.nonzero(image.pixels[..., 3])
        z = image.depth[shown]
        x, y = projection.to_world(columns + 0.5 - image.anchor[0], rows + 0.5 - image.anchor[1], z)
        to_model = placement(heading=heading)[:3, :3]
        normals = unit((image.normals[shown] / 127.5 - 1) @ projection.view_axes()) @ to_model
        # Lifted off the surface by more than a texel and a pixel are wide, a point does not shade itself.
        lift = 1.5 * self._texel + 0.5 / projection.unit_width
        points = (np.column_stack([x, y, z]) @ to_model + normals * lift).T.astype(np.float32)
        light = np.zeros(len(z))
        for toward, brightness, matrix, depths in zip(
            self._directions, self._brightness, self._matrices, self._maps, strict=True
        ):
            seen = matrix[:3, :3] @ points + matrix[:3, 3:]
            column, row = seen[:2].astype(int).clip(0, _MAP_SIDE - 1)
            light += (seen[2] <= depths[row, column]) * np.maximum(normals @ toward, 0) * brightness
        dark = 1 - np.minimum(light / (np.maximum(self._directions[:, 2], 0) @ self._brightness), 1)
        if image.emissive is not None:
            dark *= 1 - image.emissive[shown] / 255
        pixels = image.pixels.copy()
        pixels[rows, columns, :3] = np.rint(pixels[rows, columns, :3] * (1 - strength * dark[:, None]))
        return replace(image, pixels=pixels)

"""Soft light from the whole sky, which the baker can paint into a sprite's colour."""

import math
from dataclasses import replace

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Image
from isoecs.geometry.projection import Projection
from isoecs.jit import inline, kernel
from isoecs.render.lanes import WIDTH, Lanes, gather, load, maximum, minimum, store, truncate, where

from .model import Model, placement
from .raster import depth_maps, rasterize
from .surface import product, unit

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
        directions = np.column_stack([level * np.cos(spin), level * np.sin(spin), up])
        brightness = np.interp(up, (-0.2, 0.5), (_BOUNCE, 1))
        in_the_open = brightness @ np.maximum(up, 0)
        self._rays = (directions * brightness[:, None] / in_the_open).astype(np.float32)
        across = unit(np.cross(directions, (0, 0, 1)))
        centre = model.bounds.mean(axis=0)
        self._texel = 2 * float(np.linalg.norm(model.points - centre, axis=1).max() or 1) / _MAP_SIDE
        axes = np.stack([across, np.cross(directions, across), -directions], axis=1) / self._texel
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
        normals = unit(product(fine.normals[shown] / 127.5 - 1, finer.view_axes()))
        # Lifted off its surface, and toward the camera, no point shades itself or enters another part.
        points += normals * self._texel + finer.view_axes()[2] * (self._texel + 1 / finer.unit_width)
        to_model = placement(heading=heading)[:3, :3]
        dark = self._darkness(product(points, to_model), product(normals, to_model))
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
        columns = np.zeros((6, -(-len(points) // WIDTH) * WIDTH), np.float32)
        columns[:3, : len(points)], columns[3:, : len(points)] = points.T, normals.T
        light = np.zeros(columns.shape[1], np.float32)
        _add_light(columns, self._matrices, self._rays, self._maps, light)
        return np.asarray(1 - np.minimum(light[: len(points)], 1))


@kernel
def _add_light(columns: Array, matrices: Array, rays: Array, maps: Array, light: Array) -> None:
    """Add each ray that reaches a point. The rows of `columns` are the points' x, y and z, and their normals'."""
    count = len(light)
    for n in range(len(rays)):
        to_map = matrices[n]
        for at in range(0, count, WIDTH):
            point = load(columns, at), load(columns, count + at), load(columns, 2 * count + at)
            normal = (
                load(columns, 3 * count + at),
                load(columns, 4 * count + at),
                load(columns, 5 * count + at),
            )
            column = truncate(minimum(maximum(_dot(point, to_map[0]) + to_map[0, 3], 0), _MAP_SIDE - 1))
            row = truncate(minimum(maximum(_dot(point, to_map[1]) + to_map[1, 3], 0), _MAP_SIDE - 1))
            nearest = gather(maps, n * _MAP_SIDE**2, row * _MAP_SIDE + column)
            is_open = _dot(point, to_map[2]) + to_map[2, 3] <= nearest
            store(light, at, load(light, at) + where(is_open, maximum(_dot(normal, rays[n]), 0), 0))


@inline
def _dot(vectors: tuple[Lanes, Lanes, Lanes], vector: Array) -> Lanes:
    return vectors[0] * vector[0] + vectors[1] * vector[1] + vectors[2] * vector[2]

"""Reading textures in kernels."""

import math

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.meshes.material import CLAMP, MIRROR
from isoecs.render.lanes import Lanes, element, greatest, load, ramp, to_floats, where

_HALF = np.float32(0.5)


@inline
def mip_level(material: Record, uvs: Array, a: int, b: int, c: int, twice_area: float) -> int:
    """The first level at which a triangle that covers so many pixels has at most two texels to each."""
    u, v = element(uvs, 2 * a), element(uvs, 2 * a + 1)
    across = (element(uvs, 2 * b) - u) * (element(uvs, 2 * c + 1) - v)
    across -= (element(uvs, 2 * c) - u) * (element(uvs, 2 * b + 1) - v)
    level = 0
    while level + 1 < material.levels:
        if abs(across) * material.mips[level, 1] * material.mips[level, 2] <= 2 * twice_area:
            break
        level += 1
    return level


@inline
def _wrapped(index: int, count: int, wrap: int) -> int:
    if 0 <= index < count:
        return index
    if wrap == CLAMP:
        return 0 if index < 0 else count - 1
    index %= 2 * count
    if index < count:
        return index
    return 2 * count - 1 - index if wrap == MIRROR else index - count


@inline
def texel(material: Record, level: int, texels: Array, u: float, v: float) -> Lanes:
    """The 8 factors, 0..1, by which the texture at (u, v) multiplies a vertex's attributes. Give float32s."""
    start, width, height = material.mips[level, 0], material.mips[level, 1], material.mips[level, 2]
    x, y = u * np.float32(width) - _HALF, v * np.float32(height) - _HALF
    column, row = math.floor(x), math.floor(y)
    across, down = x - np.float32(column), y - np.float32(row)
    if material.nearest:
        across, down = np.float32(across >= 0.5), np.float32(down >= 0.5)
    left, right = _wrapped(column, width, material.wrap[0]), _wrapped(column + 1, width, material.wrap[0])
    top = start + width * _wrapped(row, height, material.wrap[1])
    bottom = start + width * _wrapped(row + 1, height, material.wrap[1])
    upper, lower = to_floats(load(texels, 8 * (top + left))), to_floats(load(texels, 8 * (bottom + left)))
    upper = upper + (to_floats(load(texels, 8 * (top + right))) - upper) * across
    lower = lower + (to_floats(load(texels, 8 * (bottom + right))) - lower) * across
    mixed = upper + (lower - upper) * down
    if material.see_through:
        alpha = greatest(where(ramp() == 3, mixed, 1e-3))
        return mixed / where(ramp() < 3, alpha, 255)
    return mixed * (1 / 255)

"""The second half of rasterizing: averaging each pixel's samples into colour, normal, glow and depth.

A vertex's 8 attributes (red, green, blue, alpha, the normal's x, y and z, glow) travel as one vector.
"""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.meshes.cover import FAR, FOUR_SAMPLES, edge, volume
from isoecs.meshes.lanes import Lanes, if_less, load, store
from isoecs.meshes.texture import mip_level, texel

PLANE = 32
"""The floats kept for each drawn triangle: attributes at the origin, per x and per y; then its texture."""
_U, _V, _MATERIAL, _LEVEL = 24, 27, 30, 31

_COLOR = np.array([1, 1, 1, 0, 0, 0, 0, 0], np.float32)
_ALPHA = np.array([0, 0, 0, 1, 0, 0, 0, 0], np.float32)
_NORMAL = np.array([0, 0, 0, 0, 1, 1, 1, 0], np.float32)
_GLOW = np.array([0, 0, 0, 0, 0, 0, 0, 1], np.float32)


@inline
def _in_view(attributes: Array, vertex: int, turn: Array, side: float) -> Lanes:
    own = load(attributes, 8 * vertex, 8)
    normal = load(turn, 0, 8) * own[4] + load(turn, 8, 8) * own[5] + load(turn, 16, 8) * own[6]
    # Alpha has done its work in `cover`; from here on it counts the covered samples.
    return own * (load(_COLOR, 0, 8) + load(_GLOW, 0, 8)) + load(_ALPHA, 0, 8) + normal * side


@kernel
def fit_planes(
    model: tuple[Array, ...], corners: Array, drawn: Array, turn: Array, supersample: int, planes: Array
) -> None:
    """Find how the attributes vary across each drawn triangle. Row 0, for empty samples, is left at 0."""
    _, attributes, uvs, triangles, material_ids, materials, _ = model
    for index in range(len(drawn)):
        triangle, row = drawn[index], index + 1
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        eb, ec = edge(corners, c, a), edge(corners, a, b)
        size = volume(corners, b, eb)
        per_size, side = 1 / size, math.copysign(1.0, size)  # the back of a triangle faces the other way
        bx, by, cx, cy = eb[0] * per_size, eb[1] * per_size, ec[0] * per_size, ec[1] * per_size
        first = _in_view(attributes, a, turn, side)
        to_b, to_c = _in_view(attributes, b, turn, side) - first, _in_view(attributes, c, turn, side) - first
        per_x, per_y = to_b * bx + to_c * cx, to_b * by + to_c * cy
        store(planes, row * PLANE, first - per_x * corners[a, 0] - per_y * corners[a, 1])
        store(planes, row * PLANE + 8, per_x)
        store(planes, row * PLANE + 16, per_y)
        material = materials[material_ids[triangle]]
        planes[row, _MATERIAL] = material_ids[triangle] + 1 if material.levels else 0
        if material.levels:
            planes[row, _LEVEL] = mip_level(material, uvs, a, b, c, abs(size) / supersample**2)
            for axis in range(2):
                db, dc = uvs[b, axis] - uvs[a, axis], uvs[c, axis] - uvs[a, axis]
                dx, dy, at = db * bx + dc * cx, db * by + dc * cy, _U + 3 * axis
                planes[row, at] = uvs[a, axis] - dx * corners[a, 0] - dy * corners[a, 1]
                planes[row, at + 1], planes[row, at + 2] = dx, dy


@inline
def _shaded(model: tuple[Array, ...], planes: Array, owner: int, x: float, y: float) -> Lanes:
    at = owner * PLANE
    value = load(planes, at, 8) + load(planes, at + 8, 8) * x + load(planes, at + 16, 8) * y
    materials, texels = model[5], model[6]
    if texels.size and planes[owner, _MATERIAL]:
        u = planes[owner, _U] + planes[owner, _U + 1] * x + planes[owner, _U + 2] * y
        v = planes[owner, _V] + planes[owner, _V + 1] * x + planes[owner, _V + 2] * y
        factors = texel(
            materials[int(planes[owner, _MATERIAL]) - 1], int(planes[owner, _LEVEL]), texels, u, v
        )
        return value * if_less(0, load(_ALPHA, 0, 8), 1, factors)
    return value


@kernel
def resolve(
    model: tuple[Array, ...],
    planes: Array,
    depths: Array,
    owners: Array,
    supersample: int,
    step: float,
    premultiplied: bool,
    out: tuple[Array, Array, Array, Array],
    packed: Array,
) -> None:
    """Write every pixel of `out`. Where depths differ by over `step`, a pixel takes the nearest, not the mean."""
    pixels, heights, normals, emissive = out
    share = np.float32(1 / (4 * supersample**2))
    color, alpha, normal, glow = (
        load(_COLOR, 0, 8),
        load(_ALPHA, 0, 8),
        load(_NORMAL, 0, 8),
        load(_GLOW, 0, 8),
    )
    for row in range(heights.shape[0]):
        for column in range(heights.shape[1]):
            total = color * 0
            nearest, furthest, depth_sum = FAR, -FAR, np.float32(0)
            for y in range(row * supersample, (row + 1) * supersample):
                for x in range(column * supersample, (column + 1) * supersample):
                    at = y * depths.shape[1] + 4 * x
                    four, owner = load(depths, at, 4), load(owners, at, 4)
                    nearest = min(nearest, min(min(four[0], four[1]), min(four[2], four[3])))
                    furthest = max(furthest, max(max(four[0], four[1]), max(four[2], four[3])))
                    depth_sum += four[0] + four[1] + four[2] + four[3]
                    if nearest < FAR:
                        xs, ys = load(FOUR_SAMPLES, 0, 4) + x, load(FOUR_SAMPLES, 16, 4) + y
                        for sample in range(4):
                            total = total + _shaded(model, planes, int(owner[sample]), xs[sample], ys[sample])
            height = np.float32(0)
            if nearest < FAR:
                height = -depth_sum * share if furthest - nearest < step else -nearest
                length = np.sqrt(total[4] * total[4] + total[5] * total[5] + total[6] * total[6])
                mean = np.float32(1) / total[3]
                to_byte = np.float32(127.5) / max(length, np.float32(1e-9))
                scale = color * (share if premultiplied else mean) + alpha * (share * np.float32(255))
                total = total * (scale + normal * to_byte + glow * mean) + normal * 127.5 + 0.5
                total = if_less(total, 255, if_less(total, 0, 0, total), 255)
            store(packed, 0, total)
            heights[row, column] = height
            for channel in range(4):
                pixels[row, column, channel] = packed[channel]
            for channel in range(3):
                normals[row, column, channel] = packed[4 + channel]
            emissive[row, column] = packed[7]

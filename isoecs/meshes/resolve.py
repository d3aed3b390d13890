"""The second half of rasterizing: averaging each pixel's samples into colour, normal, glow and depth.

A vertex's 8 attributes (red, green, blue, alpha, the normal's x, y and z, glow) travel as one vector.
"""

import math
from typing import cast

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.meshes.cover import FAR, SAMPLE_X, SAMPLE_Y, corner, edge, greater, lesser, signed_size
from isoecs.meshes.material import Tables
from isoecs.meshes.texture import mip_level, texel
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    element,
    floats,
    gather,
    load,
    maximum,
    minimum,
    ramp,
    scratch,
    sqrt,
    store,
    truncate,
    where,
)

PLANE = 40
"""The floats kept for each drawn triangle: attributes at the origin, per x and per y; then its texture."""
_U, _V, _MATERIAL, _LEVEL, _REACH = 24, 27, 30, 31, 32

_ZERO = cast(float, np.float32(0))

Layers = tuple[Array, Array, Array, Array]


@inline
def _in_view(attributes: Array, vertex: int, turn: Array, side: float) -> Lanes:
    at = 8 * vertex
    normal = load(turn, 0) * element(attributes, at + 4) + load(turn, 8) * element(attributes, at + 5)
    normal += load(turn, 16) * element(attributes, at + 6)
    # Alpha has done its work in `cover`; from here on it counts the covered samples.
    own = where(ramp() == 3, 1, load(attributes, at))
    return where((ramp() > 3) & (ramp() < 7), normal * side, own)


@kernel
def fit_planes(
    model: Tables, corners: Array, drawn: Array, turn: Array, supersample: int, planes: Array
) -> None:
    """Find how the attributes vary across each drawn triangle. Row 0, for empty samples, is left at 0."""
    for row in range(1, len(drawn) + 1):
        index = int(element(drawn, row - 1))
        a = corner(model.triangles, corners, 3 * index)
        b = corner(model.triangles, corners, 3 * index + 1)
        c = corner(model.triangles, corners, 3 * index + 2)
        eb, ec, size = edge(c, a), edge(a, b), signed_size(a, b, c)
        per_size, side = 1 / size, math.copysign(1.0, size)  # the back of a triangle faces the other way
        bx, by, cx, cy = eb[0] * per_size, eb[1] * per_size, ec[0] * per_size, ec[1] * per_size
        first = _in_view(model.attributes, a.vertex, turn, side)
        to_b = _in_view(model.attributes, b.vertex, turn, side) - first
        to_c = _in_view(model.attributes, c.vertex, turn, side) - first
        per_x, per_y = to_b * bx + to_c * cx, to_b * by + to_c * cy
        store(planes, row * PLANE, first - per_x * a.x - per_y * a.y)
        store(planes, row * PLANE + 8, per_x)
        store(planes, row * PLANE + 16, per_y)
        material, uvs = model.materials[model.material_ids[index]], model.uvs
        store(planes, row * PLANE + _U, floats(0))
        planes[row, _REACH] = 0
        if material.levels:
            area = abs(size) / supersample**2
            level = mip_level(material, uvs, a.vertex, b.vertex, c.vertex, area)
            planes[row, _MATERIAL], planes[row, _LEVEL] = model.material_ids[index] + 1, level
            if not material.nearest:
                planes[row, _REACH] = 3 / max(material.mips[level, 1], material.mips[level, 2])
            for axis in range(2):
                start, at = uvs[a.vertex, axis], _U + 3 * axis
                db, dc = uvs[b.vertex, axis] - start, uvs[c.vertex, axis] - start
                dx, dy = db * bx + dc * cx, db * by + dc * cy
                planes[row, at], planes[row, at + 1], planes[row, at + 2] = (
                    start - dx * a.x - dy * a.y,
                    dx,
                    dy,
                )


@kernel
def resolve(
    model: Tables,
    planes: Array,
    depths: Array,
    owners: Array,
    supersample: int,
    step: float,
    premultiplied: bool,
    out: Layers,
) -> None:
    """Write all of `out`. Where its depths differ by over `step`, a pixel takes the nearest, not the mean."""
    height, width = out[1].shape
    sums, spread = scratch(64, np.float32), scratch(24, np.float32)
    for row in range(height):
        for start in range(0, width, WIDTH):
            count = min(WIDTH, width - start)
            for lane in range(count):
                if (
                    supersample == 1 and not model.texels.size
                ):  # compiled apart, since live meshes are mostly so
                    total, seen = _pixel(model, planes, depths, owners, row, start + lane, 1, False)
                else:
                    total, seen = _pixel(model, planes, depths, owners, row, start + lane, supersample, True)
                store(sums, 8 * lane, total)
                spread[lane], spread[WIDTH + lane], spread[2 * WIDTH + lane] = seen
            _write(sums, spread, 4 * supersample**2, step, premultiplied, out, row * width + start, count)


@inline
def _pixel(
    model: Tables,
    planes: Array,
    depths: Array,
    owners: Array,
    row: int,
    column: int,
    side: int,
    textured: bool,
) -> tuple[Lanes, tuple[float, float, float]]:
    """The sum of a pixel's samples, and the least, the greatest and the sum of their depths."""
    total, nearest, furthest, depth_sum = floats(0), FAR, -FAR, _ZERO
    for down in range(side):
        for across in range(side):
            x, y = column * side + across, row * side + down
            at = y * depths.shape[1] + 4 * x
            for sample in range(4):
                depth = element(depths, at + sample)
                nearest, furthest, depth_sum = (
                    lesser(nearest, depth),
                    greater(furthest, depth),
                    depth_sum + depth,
                )
            if nearest == FAR:
                continue
            four = floats(0)
            for sample in range(4):
                four += _sample(planes, owners, at, x, y, sample)[0]
            total += (
                _textured(model, planes, owners, at, x, y, four) if textured and model.texels.size else four
            )
    return total, (nearest, furthest, depth_sum)


@inline
def _sample(
    planes: Array, owners: Array, at: int, x: int, y: int, sample: int
) -> tuple[Lanes, int, float, float]:
    """A sample's attributes, where its plane starts, and its u and v."""
    plane = PLANE * int(element(owners, at + sample))
    px, py = np.float32(x) + SAMPLE_X[sample], np.float32(y) + SAMPLE_Y[sample]
    u, v = plane + _U, plane + _V
    return (
        load(planes, plane) + load(planes, plane + 8) * px + load(planes, plane + 16) * py,
        plane,
        element(planes, u) + element(planes, u + 1) * px + element(planes, u + 2) * py,
        element(planes, v) + element(planes, v + 1) * px + element(planes, v + 2) * py,
    )


@inline
def _textured(model: Tables, planes: Array, owners: Array, at: int, x: int, y: int, four: Lanes) -> Lanes:
    """The sum of four samples, textured. Where they lie close together in one texture, it is read once."""
    _, first, u0, v0 = _sample(planes, owners, at, x, y, 0)
    u_sum, v_sum, together = u0, v0, True
    for sample in range(1, 4):
        _, plane, u, v = _sample(planes, owners, at, x, y, sample)
        u_sum, v_sum = u_sum + u, v_sum + v
        together &= element(planes, plane + _MATERIAL) == element(planes, first + _MATERIAL)
        together &= abs(u - u0) + abs(v - v0) <= element(planes, first + _REACH)
    if together:
        return four * _factors(model, planes, first, u_sum * 0.25, v_sum * 0.25)
    total = floats(0)
    for sample in range(4):
        value, plane, u, v = _sample(planes, owners, at, x, y, sample)
        total += value * _factors(model, planes, plane, u, v)
    return total


@inline
def _factors(model: Tables, planes: Array, plane: int, u: float, v: float) -> Lanes:
    material, level = int(element(planes, plane + _MATERIAL)), int(element(planes, plane + _LEVEL))
    if not material:
        return floats(1)
    return where(ramp() == 3, 1, texel(model.materials[material - 1], level, model.texels, u, v))


@inline
def _byte(value: Lanes) -> Lanes:
    return truncate(minimum(maximum(value + 0.5, 0), 255))


@inline
def _write(
    sums: Array,
    spread: Array,
    samples: int,
    step: float,
    premultiplied: bool,
    out: Layers,
    at: int,
    count: int,
) -> None:
    """Finish up to eight pixels, now with a lane for each. Those that are not covered come out as zeros."""
    pixels, heights, normals, emissive = out
    each, share = truncate(ramp() * 8), np.float32(1) / np.float32(samples)
    covered, x, y, z = (
        gather(sums, 3, each),
        gather(sums, 4, each),
        gather(sums, 5, each),
        gather(sums, 6, each),
    )
    mean = 1 / maximum(covered, 1)
    tone, length = floats(share) if premultiplied else mean, 127.5 / sqrt(x * x + y * y + z * z + 1e-12)
    color = _byte(gather(sums, 0, each) * tone) | _byte(gather(sums, 1, each) * tone) << 8
    color |= _byte(gather(sums, 2, each) * tone) << 16 | _byte(covered * share * 255) << 24
    shape = _byte(x * length + 127.5) | _byte(y * length + 127.5) << 8 | _byte(z * length + 127.5) << 16
    nearest = load(spread, 0)
    depth = where(load(spread, WIDTH) - nearest < step, load(spread, 2 * WIDTH) * share, nearest)
    words, glow, height = scratch(16, np.uint32), scratch(8, np.uint8), scratch(8, np.float32)
    store(words, 0, color)
    store(words, WIDTH, where(covered > 0, shape, 0))
    store(glow, 0, _byte(gather(sums, 7, each) * mean))
    store(height, 0, where(covered > 0, 0 - depth, 0))
    if count == WIDTH:
        store(pixels, at, color)
        store(heights, at, load(height, 0))
        store(emissive, at, load(glow, 0))
    for lane in range(count):
        to = np.uint64(at + lane)
        if count < WIDTH:
            pixels[to], heights.flat[to], emissive[to] = words[lane], height[lane], glow[lane]
        normal = element(words, WIDTH + lane)
        normals[to, 0], normals[to, 1], normals[to, 2] = normal, normal >> 8, normal >> 16

"""The second half of rasterizing: averaging each pixel's samples into colour, normal, glow and depth.

A vertex's 8 attributes (red, green, blue, alpha, the normal's x, y and z, glow) travel as one vector.
"""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.meshes.cover import FAR, SAMPLE_X, SAMPLE_Y, corner, edge, signed_size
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
    to_bits,
    truncate,
    where,
)

PLANE = 40
"""The floats kept for each drawn triangle: attributes at the origin, per x and per y; then its texture."""
_U, _V, _MATERIAL, _LEVEL, _REACH = 24, 27, 30, 31, 32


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
                planes[row, at] = start - dx * a.x - dy * a.y
                planes[row, at + 1], planes[row, at + 2] = dx, dy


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
    """Draw on a cleared `out`. A pixel whose depths differ by over `step` takes the nearest, not the mean."""
    height, width = out[1].shape
    sums = scratch(64, np.float32)
    for row in range(height):
        for start in range(0, width, WIDTH):
            if _is_empty(depths, row, start, supersample):
                continue
            if supersample == 1 and not model.texels.size:  # the usual live mesh, compiled apart
                depth = _depth(depths, row, start, 1, step)
                _add_up(model, planes, owners, row, start, 1, False, sums)
            else:
                depth = _depth(depths, row, start, supersample, step)
                _add_up(model, planes, owners, row, start, supersample, model.texels.size > 0, sums)
            color, normal, glow = _averages(sums, 4 * supersample**2, premultiplied)
            at, count, shown = row * width + start, min(WIDTH, width - start), depth < FAR
            _write(out, at, count, color, where(shown, 0 - depth, 0), where(shown, normal, 0), glow)


@inline
def _is_empty(depths: Array, row: int, start: int, side: int) -> bool:
    nearest = floats(FAR)
    for y in range(row * side, (row + 1) * side):
        for block in range(4 * side):
            nearest = minimum(nearest, load(depths, y * depths.shape[1] + 4 * side * start + WIDTH * block))
    return not to_bits(nearest < FAR)


@inline
def _depth(depths: Array, row: int, start: int, side: int, step: float) -> Lanes:
    """Of eight pixels, each `side` x `side` groups of four samples."""
    nearest, furthest, total, each = floats(FAR), floats(-FAR), floats(0), truncate(ramp() * (4 * side))
    for y in range(row * side, (row + 1) * side):
        for sample in range(4 * side):
            depth = gather(depths, y * depths.shape[1] + 4 * side * start + sample, each)
            nearest, furthest, total = minimum(nearest, depth), maximum(furthest, depth), total + depth
    return where((furthest - nearest < step) & (nearest < FAR), total / (4 * side * side), nearest)


@inline
def _add_up(
    model: Tables, planes: Array, owners: Array, row: int, start: int, side: int, textured: bool, sums: Array
) -> None:
    """Store the sum of the attributes at the samples of each of eight pixels."""
    for lane in range(WIDTH):
        total = floats(0)
        for down in range(side):
            for across in range(side):
                x, y = (start + lane) * side + across, row * side + down
                at, four = y * owners.shape[1] + 4 * x, floats(0)
                for sample in range(4):
                    four += _sample(planes, owners, at, x, y, sample)[0]
                total += _textured(model, planes, owners, at, x, y, four) if textured else four
        store(sums, 8 * lane, total)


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
def _averages(sums: Array, samples: int, premultiplied: bool) -> tuple[Lanes, Lanes, Lanes]:
    """Colour, normal and glow as packed bytes, now with a lane for each pixel."""
    each = truncate(ramp() * 8)
    covered, share = gather(sums, 3, each), floats(1) / samples
    x, y, z = gather(sums, 4, each), gather(sums, 5, each), gather(sums, 6, each)
    mean = 1 / maximum(covered, 1)
    tone, length = share if premultiplied else mean, 127.5 / sqrt(x * x + y * y + z * z + 1e-12)
    color = _byte(gather(sums, 0, each) * tone) | _byte(gather(sums, 1, each) * tone) << 8
    color |= _byte(gather(sums, 2, each) * tone) << 16 | _byte(covered * share * 255) << 24
    normal = _byte(x * length + 127.5) | _byte(y * length + 127.5) << 8 | _byte(z * length + 127.5) << 16
    return color, normal, _byte(gather(sums, 7, each) * mean)


@inline
def _write(out: Layers, at: int, count: int, color: Lanes, height: Lanes, normal: Lanes, glow: Lanes) -> None:
    pixels, heights, normals, emissive = out
    words, own_heights = scratch(16, np.uint32), scratch(8, np.float32)
    store(words, 0, normal | glow << 24)
    if count == WIDTH:
        store(pixels, at, color)
        store(heights, at, height)
    else:
        store(words, WIDTH, color)
        store(own_heights, 0, height)
        for lane in range(count):
            pixels[at + lane], heights.flat[at + lane] = words[WIDTH + lane], own_heights[lane]
    for lane in range(count):
        to, word = np.uint64(at + lane), element(words, lane)
        normals[to, 0], normals[to, 1], normals[to, 2], emissive[to] = word, word >> 8, word >> 16, word >> 24

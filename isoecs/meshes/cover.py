"""The first half of rasterizing: which triangle is nearest at each sample, and how deep it is there.

Samples are stored row by row, in blocks of 8 that are tested at once. Edges are found from homogeneous
corners, so a perspective needs no clipping. Two triangles compute their shared edge from the same numbers,
so no sample falls between them.
"""

from typing import NamedTuple, cast

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, int64
from isoecs.meshes.planes import Corner, Line, Triangle, fit_planes
from isoecs.meshes.tables import Tables
from isoecs.meshes.texture import mip_level, texel
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    element,
    floats,
    ints,
    load,
    maximum,
    minimum,
    ramp,
    scratch,
    store,
    where,
)

FAR = cast(float, np.float32(1e30))
SAMPLE_X = np.array([0.375, 0.875, 0.125, 0.625, 1.375, 1.875, 1.125, 1.625], np.float32)
SAMPLE_Y = np.array([0.125, 0.375, 0.625, 0.875] * 2, np.float32)
"""A block of a picture is two pixels. Each has four samples, on a turned grid that softens any slope."""

_THINNEST = 1e-4  # pixels: across anything thinner, depth would be all rounding error


class Samples(NamedTuple):
    """The least depth at each sample, and the number of the triangle that has it, or 0."""

    depths: Array
    owners: Array
    stride: int
    rows: int
    side: int
    """A pixel is `side` x `side` groups of four samples. At 0 it is one sample, as in a depth map."""


@inline
def _lesser(a: float, b: float) -> float:
    """One instruction, where `min` takes several. It is `b` if either is NaN."""
    return a if a < b else b


@inline
def _greater(a: float, b: float) -> float:
    return a if a > b else b


@inline
def _corner(triangles: Array, corners: Array, index: int) -> Corner:
    vertex = int64(element(triangles, index))
    x, y = np.float64(element(corners, 4 * vertex)), np.float64(element(corners, 4 * vertex + 1))
    depth, w = np.float64(element(corners, 4 * vertex + 2)), np.float64(element(corners, 4 * vertex + 3))
    return Corner(vertex, x, y, depth, w)


@inline
def _edge(p: Corner, q: Corner) -> Line:
    """The line through two corners. Its value, over twice the triangle's area, weighs the third."""
    return p.y * q.w - q.y * p.w, p.w * q.x - q.w * p.x, p.x * q.y - q.x * p.y


@inline
def cover(model: Tables, corners: Array, samples: Samples, turn: Array, planes: Array) -> None:
    """Draw each triangle on the samples, and fit its planes. `corners` has each vertex's x w, y w, depth w and w."""
    width, height = samples.stride >> (2 if samples.side else 0), samples.rows
    margin = 0.124 if samples.side else 0.499
    for at in range(0, samples.stride * height, WIDTH):
        store(samples.depths, at, floats(FAR))
        store(samples.owners, at, ints(0))
    count = 0
    for index in range(len(model.material_ids)):
        a = _corner(model.triangles, corners, 3 * index)
        b = _corner(model.triangles, corners, 3 * index + 1)
        c = _corner(model.triangles, corners, 3 * index + 2)
        opposite, number = _edge(b, c), int64(element(model.material_ids, index))
        size, material = opposite[0] * a.x + opposite[1] * a.y + opposite[2] * a.w, model.materials[number]
        is_back = size < 0
        if is_back and (material.two_sided or not samples.side):
            b, c, size = c, b, -size
        if not size > 0:
            continue
        edges = _edge(b, c), _edge(c, a), _edge(a, b)
        if size < _THINNEST * (abs(edges[0][0]) + abs(edges[0][1])) * abs(a.w):
            continue
        if a.w == 1 and b.w == 1 and c.w == 1:
            bounds = _span(a.x, b.x, c.x, width, margin) + _span(a.y, b.y, c.y, height, margin)
        elif a.w > 0 and b.w > 0 and c.w > 0:
            columns = _span(a.x / a.w, b.x / b.w, c.x / c.w, width, margin)
            bounds = columns + _span(a.y / a.w, b.y / b.w, c.y / c.w, height, margin)
        else:  # one that passes the eye may be anywhere
            bounds = 0, width - 1 if a.w > 0 or b.w > 0 or c.w > 0 else -1, 0, height - 1
        if bounds[0] > bounds[1] or bounds[2] > bounds[3]:
            continue
        count += 1
        triangle = Triangle((a, b, c), edges, size, bounds, number, count, is_back)
        if material.see_through:  # LLVM makes a loop for each, which keeps the usual one tight
            _fill(model, triangle, samples, True)
        else:
            _fill(model, triangle, samples, False)
        if samples.side:
            fit_planes(model, triangle, turn, samples.side, planes)


@inline
def _span(p: float, q: float, r: float, count: int, margin: float) -> tuple[int, int]:
    """The first and last pixel, along one axis, that has a sample between the corners."""
    first, last = _lesser(_lesser(p, q), r) + margin, _greater(_greater(p, q), r) - margin + 1
    return int(_lesser(_greater(first, 0.0), float(count))), int(
        _lesser(_greater(last, 0.0), float(count))
    ) - 1


@inline
def _fill(model: Tables, triangle: Triangle, samples: Samples, see_through: bool) -> None:
    depths, owners, stride, _, supersample = samples
    (a, b, c), (ea, eb, ec), (left, right, top, bottom) = triangle.corners, triangle.edges, triangle.bounds
    per_size = 1 / triangle.size
    per_x = (ea[0] * a.depth + eb[0] * b.depth + ec[0] * c.depth) * per_size
    per_y = (ea[1] * a.depth + eb[1] * b.depth + ec[1] * c.depth) * per_size
    # Measured from the triangle's own bounds, a steep slope keeps its precision in float32.
    base = (ea[2] * a.depth + eb[2] * b.depth + ec[2] * c.depth) * per_size + per_x * left + per_y * top
    shift, sample_x, sample_y = 1, load(SAMPLE_X, 0), load(SAMPLE_Y, 0)
    if not supersample:
        shift, sample_x, sample_y = 3, ramp() + 0.5, floats(0.5)
    for block in range(left >> shift, (right >> shift) + 1):
        x, y = sample_x + (block << shift), sample_y + top
        xa, xb, xc = x * ea[0] + ea[2], x * eb[0] + eb[2], x * ec[0] + ec[2]
        x_depth, down = (x - left) * per_x + base, sample_y
        for row in range(top, bottom + 1):
            at = row * stride + block * WIDTH
            wa, wb, wc = y * ea[1] + xa, y * eb[1] + xb, y * ec[1] + xc
            depth, before = down * per_y + x_depth, load(depths, at)
            wins = (minimum(minimum(wa, wb), wc) >= 0) & (depth < before)
            if see_through:
                wins &= _opacity(model, triangle, supersample, wa, wb, wc, wins) >= _needed(
                    model.materials[triangle.material].cutoff, supersample, row, block
                )
            # Storing a bare `where(wins, new, old)` compiles to a masked store, which crawls on AMD chips.
            store(depths, at, where(wins, depth, before) + 0)
            store(owners, at, maximum(where(wins, ints(triangle.owner), 0), load(owners, at)))
            y, down = y + 1, down + 1


@inline
def _opacity(
    model: Tables, triangle: Triangle, supersample: int, wa: Lanes, wb: Lanes, wc: Lanes, wanted: Lanes
) -> Lanes:
    """At the samples that weigh the corners so, 0..1."""
    a, b, c = triangle.corners[0].vertex, triangle.corners[1].vertex, triangle.corners[2].vertex
    material, uvs, attributes = model.materials[triangle.material], model.uvs, model.attributes
    share = where(wanted, 1 / (wa + wb + wc), 0)
    wa, wb, wc = wa * share, wb * share, wc * share
    opacity = (wa * attributes[8 * a + 3] + wb * attributes[8 * b + 3] + wc * attributes[8 * c + 3]) / 255
    if material.levels:
        level = mip_level(material, uvs, a, b, c, triangle.size / max(supersample, 1) ** 2)
        u, v, alpha = scratch(8, np.float32), scratch(8, np.float32), scratch(16, np.float32)
        store(u, 0, wa * uvs[2 * a] + wb * uvs[2 * b] + wc * uvs[2 * c])
        store(v, 0, wa * uvs[2 * a + 1] + wb * uvs[2 * b + 1] + wc * uvs[2 * c + 1])
        for lane in range(WIDTH):
            store(alpha, WIDTH, texel(material, level, model.texels, u[lane], v[lane]))
            alpha[lane] = alpha[WIDTH + 3]
        opacity *= load(alpha, 0)
    return opacity


@inline
def _needed(cutoff: float, supersample: int, row: int, block: int) -> Lanes:
    """How opaque a surface must be to cover each sample. One that blends covers its alpha's share of them."""
    if cutoff >= 0 or not supersample:
        return floats(cutoff if cutoff >= 0 else 0.5)
    first = row % supersample * supersample + 0.5
    part = where(ramp() < 4, first + 2 * block % supersample, first + (2 * block + 1) % supersample)
    return load(SAMPLE_Y, 0) + (part / supersample**2 - 0.5) / 4

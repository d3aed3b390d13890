"""The first half of rasterizing: which triangle is nearest at each sample, and how deep it is there.

Samples are stored row by row, in blocks of 16 that are tested at once. Edges are found from homogeneous
corners, so a perspective needs no clipping. Two triangles compute their shared edge from the same numbers,
so no sample falls between them.
"""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.meshes.lanes import if_less, load, store
from isoecs.meshes.texture import mip_level, texel

BLOCK = 16
FAR = np.float32(1e30)

FOUR_SAMPLES = np.array(
    [np.add.outer(range(4), [0.375, 0.875, 0.125, 0.625]).ravel(), [0.125, 0.375, 0.625, 0.875] * 4],
    np.float32,
)
"""The x and y of a block's samples: four pixels, each with a turned grid that softens edges of any slope."""
ONE_SAMPLE = np.array([np.arange(BLOCK) + 0.5, [0.5] * BLOCK], np.float32)

Line = tuple[float, float, float]
"""(a, b, c), whose value at a point is a x + b y + c."""


@kernel
def project(points: Array, matrix: Array, corners: Array) -> tuple[float, float, float, float]:
    """Fill V x 4 `corners` with (x w, y w, depth w, w). Return the bounds of x w and y w."""
    left = top = math.inf
    right = bottom = -math.inf
    x, y, z, shift = load(matrix, 0, 4), load(matrix, 4, 4), load(matrix, 8, 4), load(matrix, 12, 4)
    for vertex in range(len(points)):
        corner = x * points[vertex, 0] + y * points[vertex, 1] + z * points[vertex, 2] + shift
        store(corners, 4 * vertex, corner)
        left, right = min(left, corner[0]), max(right, corner[0])
        top, bottom = min(top, corner[1]), max(bottom, corner[1])
    return left, top, right, bottom


@inline
def edge(corners: Array, start: int, end: int) -> Line:
    """The line through two corners. Its value, over the triangle's `volume`, weighs the third corner."""
    x0, y0, w0 = np.float64(corners[start, 0]), np.float64(corners[start, 1]), np.float64(corners[start, 3])
    x1, y1, w1 = np.float64(corners[end, 0]), np.float64(corners[end, 1]), np.float64(corners[end, 3])
    return y0 * w1 - y1 * w0, w0 * x1 - w1 * x0, x0 * y1 - x1 * y0


@inline
def volume(corners: Array, corner: int, opposite: Line) -> float:
    """Twice the triangle's area, where w is 1; positive for one that faces the camera."""
    x, y, w = corners[corner, 0], corners[corner, 1], corners[corner, 3]
    return np.float64(opposite[0] * x + opposite[1] * y + opposite[2] * w)


@inline
def _scaled(line: Line, factor: float) -> Line:
    return line[0] * factor, line[1] * factor, line[2] * factor


@inline
def _span(corners: Array, a: int, b: int, c: int, axis: int, count: int, margin: float) -> tuple[int, int]:
    """The first and last pixel, along one axis, that has a sample within the triangle's bounds."""
    p, q, r = corners[a, axis], corners[b, axis], corners[c, axis]
    wa, wb, wc = corners[a, 3], corners[b, 3], corners[c, 3]
    if wa != 1 or wb != 1 or wc != 1:
        if min(wa, wb, wc) <= 0:  # it passes the eye, so it may be anywhere
            return 0, count - 1 if max(wa, wb, wc) > 0 else -1
        p, q, r = p / wa, q / wb, r / wc
    first, last = min(p, q, r) + margin, max(p, q, r) - margin + 1
    return int(min(max(first, 0.0), count)), int(min(max(last, 0.0), count)) - 1


@kernel
def cover(
    model: tuple[Array, ...],
    corners: Array,
    pattern: Array,
    supersample: int,
    depths: Array,
    owners: Array,
    drawn: Array,
) -> int:
    """Leave the least depth at each sample, and in `owners` 1 + its triangle's place in `drawn`, or 0.

    Return how many triangles were drawn. With `ONE_SAMPLE` their backs are drawn too, as shadows need.
    """
    _, attributes, uvs, triangles, material_ids, materials, texels = model
    height, stride = depths.shape
    shift = 4 if pattern[1, 0] == 0.5 else 2  # a block holds 1 << shift pixels
    width, margin = stride // BLOCK << shift, 0.124 if shift == 2 else 0.499
    sample_x, sample_y = load(pattern, 0, 16), load(pattern, BLOCK, 16)
    for at in range(0, depths.size, BLOCK):
        store(depths, at, sample_x * 0 + FAR)
        store(owners, at, sample_x * 0)
    count = 0
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        material = materials[material_ids[triangle]]
        facing_a = edge(corners, b, c)
        size = volume(corners, a, facing_a)
        if not (size > 0 or (size < 0 and (material.two_sided or shift == 4))):
            continue
        left, right = _span(corners, a, b, c, 0, width, margin)
        top, bottom = _span(corners, a, b, c, 1, height, margin)
        if left > right or top > bottom:
            continue
        drawn[count] = triangle
        count += 1
        inward = math.copysign(1.0, size)
        ea = _scaled(facing_a, inward)
        eb, ec = _scaled(edge(corners, c, a), inward), _scaled(edge(corners, a, b), inward)
        per_size = inward / size
        za, zb, zc = corners[a, 2] * per_size, corners[b, 2] * per_size, corners[c, 2] * per_size
        per_x, per_y = ea[0] * za + eb[0] * zb + ec[0] * zc, ea[1] * za + eb[1] * zb + ec[1] * zc
        # Measured from the triangle's own corner, a steep slope keeps its precision in float32.
        base = ea[2] * za + eb[2] * zb + ec[2] * zc + per_x * left + per_y * top
        level = mip_level(material, uvs, a, b, c, abs(size) / supersample**2) if material.see_through else 0
        for block in range(left >> shift, (right >> shift) + 1):
            x = sample_x + (block << shift)
            xa, xb, xc = x * ea[0] + ea[2], x * eb[0] + eb[2], x * ec[0] + ec[2]
            x_depth = (x - left) * per_x + base
            for row in range(top, bottom + 1):
                y = sample_y + row
                wa, wb, wc = xa + y * ea[1], xb + y * eb[1], xc + y * ec[1]
                least = if_less(wa, wb, wa, wb)
                depth = if_less(if_less(least, wc, least, wc), 0, FAR, x_depth + (y - top) * per_y)
                at = row * stride + block * BLOCK
                if not material.see_through:
                    before = load(depths, at, 16)
                    store(owners, at, if_less(depth, before, count, load(owners, at, 16)))
                    store(depths, at, if_less(depth, before, depth, before))
                    continue
                for lane in range(BLOCK):
                    column = block * BLOCK + lane
                    if not depth[lane] < depths[row, column]:
                        continue
                    total = wa[lane] + wb[lane] + wc[lane]
                    p, q, r = wa[lane] / total, wb[lane] / total, wc[lane] / total
                    alpha = (p * attributes[a, 3] + q * attributes[b, 3] + r * attributes[c, 3]) / 255
                    if material.levels:
                        u = p * uvs[a, 0] + q * uvs[b, 0] + r * uvs[c, 0]
                        v = p * uvs[a, 1] + q * uvs[b, 1] + r * uvs[c, 1]
                        alpha *= texel(material, level, texels, u, v)[3]
                    needed = material.cutoff
                    if needed < 0:
                        needed = _threshold(row, column, supersample) if shift == 2 else 0.5
                    if alpha >= needed:
                        depths[row, column], owners[row, column] = depth[lane], count
    return count


@inline
def _threshold(row: int, column: int, supersample: int) -> float:
    """Spread evenly over a pixel's samples, so that a blended surface covers the share that is its alpha."""
    part = row % supersample * supersample + (column >> 2) % supersample
    return ((column & 3) + (part + 0.5) / supersample**2) / 4

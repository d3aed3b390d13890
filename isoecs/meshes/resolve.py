"""The second half of rasterizing: averaging each pixel's samples into colour, normal, glow and depth."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import float32, inline
from isoecs.meshes.cover import FAR, SAMPLE_X, SAMPLE_Y, Samples
from isoecs.meshes.planes import LEVEL, MATERIAL, PLANE, REACH, U, V
from isoecs.meshes.tables import Tables
from isoecs.meshes.texture import texel
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    element,
    floats,
    gather,
    ints,
    load,
    maximum,
    minimum,
    ramp,
    store,
    to_bits,
    truncate,
    where,
)
from isoecs.render.stamps import Memory, packed_normal


class Encoding(NamedTuple):
    """How a picture's maps are written."""

    floor: float
    """The height from which depths are measured."""
    step: float
    """A pixel whose samples differ by more in height takes the nearest, and not their mean."""
    zero: float
    """The byte for a normal's 0."""


@inline
def resolve(
    model: Tables,
    planes: Array,
    samples: Samples,
    encoding: Encoding,
    memory: Memory,
    stamp: Record,
    top: int,
    sums: Array,
) -> None:
    """Write the rows of a stamp that the samples cover, from `top` on."""
    side, width, texels = samples.side, stamp.width, memory.texels
    for row in range(samples.rows // side):
        for left in range(0, width, WIDTH):
            color = normal = glow = ints(0)
            height = floats(0)
            if side == 1:  # compiled apart, with its loops unrolled
                depth = _depth(samples, row, left, 1, encoding.step)
            else:
                depth = _depth(samples, row, left, side, encoding.step)
            if to_bits(depth < FAR):
                if side == 1 and not len(model.texels):  # the usual live mesh, compiled apart
                    _add_up(model, planes, samples, row, left, 1, False, sums)
                else:
                    _add_up(model, planes, samples, row, left, side, len(model.texels) > 0, sums)
                color, normal, glow = _averages(sums, 4 * side * side, encoding.zero)
                height, normal = maximum(-encoding.floor - depth, 0), where(depth < FAR, normal, 0)
            at = stamp.start + (top + row) * width + left
            store(texels, at + stamp.color, color)
            store(memory.floats, at + stamp.depth, height)
            store(texels, at + stamp.normals, normal)
            if stamp.emissive:
                store(texels, at + stamp.emissive, glow)


@inline
def _depth(samples: Samples, row: int, left: int, side: int, step: float) -> Lanes:
    """Of eight pixels."""
    nearest, furthest, total, each = floats(FAR), floats(-FAR), floats(0), truncate(ramp() * (4 * side))
    for y in range(row * side, (row + 1) * side):
        for sample in range(4 * side):
            depth = gather(samples.depths, y * samples.stride + 4 * side * left + sample, each)
            nearest, furthest, total = minimum(nearest, depth), maximum(furthest, depth), total + depth
    return where((furthest - nearest < step) & (nearest < FAR), total / (4 * side * side), nearest)


@inline
def _add_up(
    model: Tables,
    planes: Array,
    samples: Samples,
    row: int,
    left: int,
    side: int,
    textured: bool,
    sums: Array,
) -> None:
    """Store the sum of the attributes at the samples of each of eight pixels."""
    owners = samples.owners
    for lane in range(WIDTH):
        total = floats(0)
        for down in range(side):
            for across in range(side):
                x, y = (left + lane) * side + across, row * side + down
                at, four = y * samples.stride + 4 * x, floats(0)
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
    u, v = plane + U, plane + V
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
        together &= element(planes, plane + MATERIAL) == element(planes, first + MATERIAL)
        together &= abs(u - u0) + abs(v - v0) <= element(planes, first + REACH)
    total = floats(0)
    for sample in range(1 if together else 4):
        value, plane, u, v = _sample(planes, owners, at, x, y, sample)
        if together:
            value, u, v = four, u_sum * 0.25, v_sum * 0.25
        total += value * _factors(model, planes, plane, u, v)
    return total


@inline
def _factors(model: Tables, planes: Array, plane: int, u: float, v: float) -> Lanes:
    material, level = int(element(planes, plane + MATERIAL)), int(element(planes, plane + LEVEL))
    if not material:
        return floats(1)
    return where(
        ramp() == 3, 1, texel(model.materials[material - 1], level, model.texels, float32(u), float32(v))
    )


@inline
def _byte(value: Lanes) -> Lanes:
    return truncate(minimum(maximum(value + 0.5, 0), 255))


@inline
def _averages(sums: Array, samples: int, zero: float) -> tuple[Lanes, Lanes, Lanes]:
    """Colour, normal and glow as packed bytes, now with a lane for each pixel."""
    each = truncate(ramp() * 8)
    covered = gather(sums, 3, each)
    mean = 1 / maximum(covered, 1)
    color = _byte(gather(sums, 0, each) * mean) | _byte(gather(sums, 1, each) * mean) << 8
    color |= _byte(gather(sums, 2, each) * mean) << 16 | _byte(covered * (255 / samples)) << 24
    normal = packed_normal(gather(sums, 4, each), gather(sums, 5, each), gather(sums, 6, each), zero)
    return color, normal, _byte(gather(sums, 7, each) * mean)

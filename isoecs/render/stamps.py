"""How a stamp lies in the atlas: its planes, one after another, and then its bit masks.

A strip may begin before a row or end after it, so each plane has a margin of zeros. The masks are stored by
columns of 64 pixels, with a clear column on either side and clear rows between, so that eight rows of any
shifted copy are two loads.
"""

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.lanes import WIDTH, load, ramp, to_bits
from isoecs.render.records import TILE
from isoecs.render.resample import Planes

SHOWN, OPAQUE = range(2)
_ALIGNMENT = 16


def lay_out(planes: Planes) -> dict[str, int]:
    """The offset of each part of a stamp, in texels, and its size."""
    height, width = planes.color.shape[:2]
    offsets, size = {}, _ALIGNMENT
    for name in ("color", "depth", "normals", "emissive"):
        offsets[name] = 0 if getattr(planes, name) is None else size
        size += _aligned(width * height + WIDTH) if offsets[name] else 0
    mask_words = 2 * ((width + TILE - 1) // TILE + 2) * (height + WIDTH) + WIDTH
    return {
        **offsets,
        "masks": size,
        "size": size + _aligned(2 * mask_words),
        "width": width,
        "height": height,
    }


def write(texels: Array, stamps: Array, slot: int, planes: Planes) -> None:
    """Fill the block that `stamps[slot]` describes."""
    stamp = stamps[slot]
    height, width = planes.color.shape[:2]
    block = texels[stamp["start"] :][: stamp["size"]]
    color_end = stamp["color"] + width * height
    block[: stamp["color"]] = block[color_end:] = 0

    def plane(name: str) -> Array:
        return block[stamp[name] :][: width * height].reshape(height, width)

    plane("color").view(np.uint8).reshape(height, width, 4)[:] = planes.color
    if planes.depth is not None:
        depth = np.maximum(planes.depth, 0, out=plane("depth").view(np.float32))
        stamp["high"], stamp["far"], stamp["near"] = _measure_depth(depth, plane("color"), float(planes.rise))
    if planes.normals is not None:
        _pack_normals(
            np.ascontiguousarray(planes.normals, np.float32), planes.to_view, plane("color"), plane("normals")
        )
    if planes.emissive is not None:
        plane("emissive")[:] = np.rint(planes.emissive)
    _write_masks(texels, texels.view(np.uint8), stamps, slot)


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


@inline
def mask_column(stamp: Record, kind: int, column: int) -> int:
    """Where row 0 of a mask's column is, in the atlas seen as uint64. Column 1 starts at the left edge."""
    columns = (stamp.width + TILE - 1) // TILE + 2
    return int((stamp.start + stamp.masks) // 2 + WIDTH + (kind * columns + column) * (stamp.height + WIDTH))


@kernel
def _write_masks(texels: Array, as_bytes: Array, stamps: Array, slot: int) -> None:
    stamp = stamps[slot]
    stamp.opaque = True
    for row in range(stamp.height):
        for left in range(0, stamp.width, WIDTH):
            pixels = load(texels, stamp.start + stamp.color + row * stamp.width + left)
            inside = to_bits(ramp() < stamp.width - left)
            opaque = to_bits(pixels >> 24 == 255) & inside
            column, byte = left // TILE + 1, left % TILE // WIDTH
            as_bytes[(mask_column(stamp, SHOWN, column) + row) * 8 + byte] = (
                to_bits(pixels >> 24 != 0) & inside
            )
            as_bytes[(mask_column(stamp, OPAQUE, column) + row) * 8 + byte] = opaque
            stamp.opaque &= opaque == inside


@kernel
def _measure_depth(depth: Array, color: Array, rise: float) -> tuple[float, float, float]:
    high, far, near = 0.0, np.inf, -np.inf
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            if color[row, column] >> 24:
                ground = row + 0.5 + depth[row, column] * rise
                high, far, near = max(high, depth[row, column]), min(far, ground), max(near, ground)
    return high, far, near


@kernel
def _pack_normals(normals: Array, to_view: Array, color: Array, packed: Array) -> None:
    """In view space and of unit length, a byte to an axis, with 128 for zero."""
    for row in range(normals.shape[0]):
        for column in range(normals.shape[1]):
            if not color[row, column] >> 24:
                continue
            a, b, c = (
                normals[row, column, 0] - 127.5,
                normals[row, column, 1] - 127.5,
                normals[row, column, 2] - 127.5,
            )
            right = a * to_view[0, 0] + b * to_view[1, 0] + c * to_view[2, 0]
            near = a * to_view[0, 1] + b * to_view[1, 1] + c * to_view[2, 1]
            up = a * to_view[0, 2] + b * to_view[1, 2] + c * to_view[2, 2]
            scale = 127 / (np.sqrt(right * right + near * near + up * up) + 1e-20)
            packed[row, column] = (
                int(right * scale + 128.5) | int(near * scale + 128.5) << 8 | int(up * scale + 128.5) << 16
            )

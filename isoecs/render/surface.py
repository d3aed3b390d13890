"""Where a piece's fragments are in view space, and which way they face.

Depth and normal come from the item's maps, else from its box, whose faces extend to the pixels outside it.
Positions are measured from the ground under the tile's top-left corner, which keeps them small enough for
float32 and the same wherever the camera is.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, int64, unsigned
from isoecs.render.color import channels
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    bits_as_floats,
    element,
    floats,
    load,
    maximum,
    minimum,
    prefetch,
    ramp,
    to_floats,
    where,
)
from isoecs.render.records import BOTTOM, NORMAL, SOLID, STRIPS, TILE, TOP, TRAITS, Fragments, Lens, Scene

_FAR = 1e9
_ROW_CENTRES = np.arange(TILE, dtype=np.float32) + 0.5


class Corner(NamedTuple):
    """A tile's top-left corner: in pixels from the first tile's, and in view space."""

    left: int
    top: int
    right: float
    near: float


class Surface(NamedTuple):
    """One strip of one item."""

    right: Lanes
    wall: Lanes
    """How near the box's upright faces are."""
    on_x_face: Lanes
    z0: np.float32
    z1: np.float32
    near_per_pixel: np.float32
    near_per_z: np.float32
    texel: int
    """Where the strip's row 0 would be in a plane that began at the stamp's start."""
    width: int
    color: int
    depth: int
    normals: int
    emissive: int


class Bounds(NamedTuple):
    """Where a piece's fragments may be, with a strip to each lane."""

    top: Lanes
    bottom: Lanes
    right: Lanes
    half_width: np.float32
    far: Lanes
    far_below_top: Lanes
    near: Lanes
    low: Lanes
    high: Lanes


@inline
def corner_of(lens: Lens, tile: int) -> Corner:
    left, top = tile % lens.columns * TILE, tile // lens.columns * TILE
    across, down = lens.left + left + lens.jitter[0], lens.top + top + lens.jitter[1]
    return Corner(left, top, across * lens.right_per_pixel, down * lens.near_per_pixel)


@inline
def corner_texel(scene: Scene, index: int, corner: Corner) -> int:
    """Where the tile's corner would be in a plane that began at the start of an item's stamp."""
    stamp, rect = scene.stamps[unsigned(scene.items[unsigned(index)].stamp)], scene.rects[unsigned(index)]
    down, across = corner.top - rect[1], corner.left - rect[0]
    return int(stamp.start + down * stamp.width + across)


@inline
def fills(rects: Array, index: int, left: int, top: int) -> bool:
    """Whether an item's stamp is opaque all over a tile."""
    starts_before = rects[index, 0] <= left and rects[index, 1] <= top
    ends_after = rects[index, 2] >= left + TILE and rects[index, 3] >= top + TILE
    return bool(starts_before and ends_after and rects[index, TRAITS] & SOLID)


@inline
def is_tinted(item: Record) -> bool:
    return bool(min(item.red, item.green, item.blue) < 1)


@inline
def hides(item: Record) -> bool:
    """Whether its stamp's opaque pixels are drawn as such."""
    return bool(item.alpha == 1 and item.blend == NORMAL and not item.cut)


@inline
def _face(axis: tuple[float, float], offset: float, corner: Corner, right: Lanes) -> Lanes:
    """How near the upright face is that lies `offset` along a world axis."""
    if axis[1] == 0:  # seen edge on
        return floats(_FAR)
    return (offset - corner.right * axis[0]) * (1 / axis[1]) - corner.near - right * (axis[0] / axis[1])


@inline
def surface_of(lens: Lens, scene: Scene, index: int, corner: Corner, strip: int) -> Surface:
    item = scene.items[unsigned(index)]
    stamp = scene.stamps[unsigned(item.stamp)]
    right = (ramp() + (strip * WIDTH + 0.5)) * lens.right_per_pixel
    x_face, y_face = _face(lens.x_axis, item.x1, corner, right), _face(lens.y_axis, item.y1, corner, right)
    return Surface(
        right,
        minimum(x_face, y_face) if item.z1 > item.z0 else floats(_FAR),
        x_face < y_face,
        np.float32(item.z0),
        np.float32(item.z1),
        np.float32(lens.near_per_pixel),
        np.float32(lens.near_per_z),
        corner_texel(scene, index, corner) + strip * WIDTH,
        stamp.width,
        stamp.color,
        stamp.depth,
        stamp.normals,
        stamp.emissive,
    )


@inline
def load_in_strip(texels: Array, at: int) -> Lanes:
    """No processor foresees a walk down one strip after another, so fetch what the next but one will need."""
    prefetch(texels, at + 2 * WIDTH)
    return load(texels, at)


@inline
def plane_row(surface: Surface, texels: Array, plane: int, row: int) -> Lanes:
    return load_in_strip(texels, surface.texel + plane + row * surface.width)


@inline
def position(surface: Surface, texels: Array, row: int) -> tuple[Lanes, Lanes]:
    """A row's near and z. Nothing lies below its own foot."""
    ground = floats(element(_ROW_CENTRES, row)) * surface.near_per_pixel
    if surface.depth:
        z = bits_as_floats(plane_row(surface, texels, surface.depth, row)) + surface.z0
    else:
        z = (surface.wall - ground) * (np.float32(1) / surface.near_per_z)
        z = minimum(maximum(z, surface.z0), surface.z1)
    return ground + z * surface.near_per_z, z


@inline
def normal(lens: Lens, surface: Surface, texels: Array, row: int, z: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    if surface.normals:
        right, near, up, _ = channels(plane_row(surface, texels, surface.normals, row))
        return (right - 128) * (1 / 127), (near - 128) * (1 / 127), (up - 128) * (1 / 127)
    on_top = z >= surface.z1
    return (
        where(on_top, 0, where(surface.on_x_face, lens.x_axis[0], lens.y_axis[0])),
        where(on_top, 0, where(surface.on_x_face, lens.x_axis[1], lens.y_axis[1])),
        where(on_top, 1, 0),
    )


@inline
def bounds_of(lens: Lens, scene: Scene, fragments: Fragments, piece: int, corner: Corner) -> Bounds:
    index = fragments.pieces[piece].item
    item = scene.items[unsigned(index)]
    stamp = scene.stamps[unsigned(item.stamp)]
    top, bottom = to_floats(spans_of(fragments, piece, TOP)), to_floats(spans_of(fragments, piece, BOTTOM))
    half = np.float32(WIDTH * lens.right_per_pixel / 2)
    right = (ramp() * 2 + 1) * half
    first, last = (top + 0.5) * lens.near_per_pixel, (bottom - 0.5) * lens.near_per_pixel
    ceiling = item.z1
    if stamp.depth:
        foot = (scene.rects[index, 1] - corner.top) * lens.near_per_pixel + item.z0 * lens.near_per_z
        far = floats(foot + stamp.far * lens.near_per_pixel)
        near = floats(foot + stamp.near * lens.near_per_pixel)
        ceiling = item.z0 + stamp.high
    else:
        wall = minimum(_face(lens.x_axis, item.x1, corner, right), _face(lens.y_axis, item.y1, corner, right))
        slack = half * max(abs(lens.y_axis[0] / lens.y_axis[1]), lens.y_axis[1] / max(lens.x_axis[1], 0.1))
        far, near = wall - slack, wall + slack
    low = minimum(maximum((far - last) * (1 / lens.near_per_z), item.z0), ceiling)
    high = minimum(maximum((near - first) * (1 / lens.near_per_z), item.z0), ceiling)
    face = far
    if not stamp.depth:  # above the upright faces is the top, and below them the ground at its foot
        lowest, highest = item.z0 * lens.near_per_z, item.z1 * lens.near_per_z
        face = maximum(far, first + lowest)
        far = minimum(face, first + highest)
        near = minimum(maximum(near, last + lowest), last + highest)
    return Bounds(top, bottom, right, half, far, face, near, low, high)


@inline
def spans_of(fragments: Fragments, piece: int, kind: int) -> Lanes:
    return load(fragments.spans, (piece * 2 + kind) * STRIPS)


@inline
def rows_of(fragments: Fragments, piece: int, strip: int) -> tuple[int, int]:
    at = piece * 2 * STRIPS + strip
    return int64(element(fragments.spans, at + TOP * STRIPS)), int64(
        element(fragments.spans, at + BOTTOM * STRIPS)
    )


@inline
def colors_of(scene: Scene, patches: Array, piece: Record) -> tuple[Array, int]:
    """The array that holds a piece's colours, and where the tile's corner is in it."""
    if piece.patched:
        return patches, piece.color
    return scene.texels, scene.stamps[np.uint32(scene.items[unsigned(piece.item)].stamp)].start + piece.color

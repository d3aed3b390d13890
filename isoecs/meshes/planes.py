"""How a triangle's attributes vary across the picture.

A vertex's 8 attributes (red, green, blue, alpha, the normal's x, y and z, glow) travel as one vector.
"""

from typing import NamedTuple

from isoecs.arrays import Array
from isoecs.jit import inline
from isoecs.meshes.tables import Tables
from isoecs.meshes.texture import mip_level
from isoecs.render.lanes import Lanes, element, floats, load, ramp, store, where

PLANE = 40
"""The floats kept for each drawn triangle: attributes at the origin, per x and per y; then its texture."""
U, V, MATERIAL, LEVEL, REACH = 24, 27, 30, 31, 32

Line = tuple[float, float, float]
"""(a, b, c), whose value at a point is a x + b y + c."""


class Corner(NamedTuple):
    vertex: int
    x: float
    y: float
    depth: float
    w: float


class Triangle(NamedTuple):
    corners: tuple[Corner, Corner, Corner]
    edges: tuple[Line, Line, Line]
    """Opposite each corner, and above 0 inside."""
    size: float
    """Twice its area, where w is 1."""
    bounds: tuple[int, int, int, int]
    """Its first and last column, and row."""
    material: int
    owner: int
    """Its number among those that are drawn, from 1."""
    is_back: bool


@inline
def _in_view(attributes: Array, vertex: int, turn: Array, is_back: bool) -> Lanes:
    at = 8 * vertex
    normal = load(turn, 0) * element(attributes, at + 4) + load(turn, 8) * element(attributes, at + 5)
    normal += load(turn, 16) * element(attributes, at + 6)
    # Alpha has done its work in `cover`; from here on it counts the covered samples.
    own = where(ramp() == 3, 1, load(attributes, at))
    return where((ramp() > 3) & (ramp() < 7), normal * (-1.0 if is_back else 1.0), own)


@inline
def fit_planes(model: Tables, triangle: Triangle, turn: Array, supersample: int, planes: Array) -> None:
    """Fill the triangle's row of `planes`. The three rows of `turn` are where the normal's axes go."""
    (a, b, c), (_, eb, ec), row = triangle.corners, triangle.edges, triangle.owner * PLANE
    per_size = 1 / triangle.size
    bx, by, cx, cy = eb[0] * per_size, eb[1] * per_size, ec[0] * per_size, ec[1] * per_size
    first = _in_view(model.attributes, a.vertex, turn, triangle.is_back)
    to_b = _in_view(model.attributes, b.vertex, turn, triangle.is_back) - first
    to_c = _in_view(model.attributes, c.vertex, turn, triangle.is_back) - first
    per_x, per_y = to_b * bx + to_c * cx, to_b * by + to_c * cy
    store(planes, row, first - per_x * a.x - per_y * a.y)
    store(planes, row + 8, per_x)
    store(planes, row + 16, per_y)
    if not len(model.texels):
        return
    material, uvs = model.materials[triangle.material], model.uvs
    store(planes, row + U, floats(0))
    planes[row + REACH] = 0
    if material.levels:
        level = mip_level(material, uvs, a.vertex, b.vertex, c.vertex, triangle.size / supersample**2)
        planes[row + MATERIAL], planes[row + LEVEL] = triangle.material + 1, level
        if not material.nearest:
            planes[row + REACH] = 3 / max(material.mips[level, 1], material.mips[level, 2])
        for axis in range(2):
            start, at = element(uvs, 2 * a.vertex + axis), row + U + 3 * axis
            db, dc = element(uvs, 2 * b.vertex + axis) - start, element(uvs, 2 * c.vertex + axis) - start
            dx, dy = db * bx + dc * cx, db * by + dc * cy
            planes[at], planes[at + 1], planes[at + 2] = start - dx * a.x - dy * a.y, dx, dy

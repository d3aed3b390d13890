"""Where Tiled puts things, on the plane."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from isoecs.arrays import Array
from isoecs.assets.look import Look
from isoecs.errors import ContentError, InvalidValueError
from isoecs.geometry import Grid
from isoecs.geometry.projection import Number
from isoecs.maps.model import FLIP_ACROSS, FLIP_DOWN, SWAP_AXES, TURN_120, MapData, TileRef, TilesetData

Pair = tuple[float, float]
Bounds = tuple[float, float, float, float]
"""Left, top, right and bottom."""
_CHUNK = 16  # Tiled keeps cells in squares of this side.


class Space:
    """Tiled's *screen* is the plane with another origin. Objects are placed in its *pixels*, which on an
    isometric map run along the cells' edges, a tile's height to a cell."""

    def __init__(self, data: MapData, rise: float | None) -> None:
        if data.orientation == "oblique" and (data.skewx or data.skewy):
            raise ContentError("oblique maps with a skew are not supported")
        orientation = "orthogonal" if data.orientation == "oblique" else data.orientation
        tile, stagger = (data.tilewidth, data.tileheight), (data.staggeraxis, data.staggerindex)
        if orientation == "hexagonal" and data.staggeraxis == "x" and tile[0] % 2 and data.hexsidelength % 2:
            tile = tile[0] + 1, tile[1]  # Its columns are then (width + side) / 2 apart, as in Tiled.
        try:
            Grid(tile, orientation, None, *stagger, data.hexsidelength)
        except InvalidValueError as error:
            raise ContentError(str(error)) from None
        self.grid = Grid(tile, orientation, rise, *stagger, data.hexsidelength)

        width, height = self.grid.cell_size
        first_center = [width / 2, height / 2]
        if orientation == "isometric":
            first_center[0] = data.height * width // 2
        elif self.grid.in_rows and data.staggerindex == "even":
            axis = int(data.staggeraxis == "x")
            first_center[axis] *= 2
        center = self.grid.lattice.origin
        self.origin = center[0] - first_center[0], center[1] - first_center[1]
        """The point of the plane that is Tiled's (0, 0)."""
        self.odd_halves = -(width % 2) / 2, (height % 2) / 2
        """What keeps a cell's bottom-left corner from being whole pixels away from its centre."""

    def pixels_to_screen(self, x: Number, y: Number) -> tuple[Number, Number]:
        if self.grid.orientation != "isometric":
            return x, y
        width, height = self.grid.tile
        x, y = x / height, y / height
        return (x - y) * width / 2 - self.origin[0], (x + y) * height / 2

    def rounding(self, cells: Array, origin: tuple[int, int], tilesets: Collection[TilesetData]) -> Pair:
        """The fraction of a pixel by which to move a layer so that its cells round as in Tiled's pictures.

        With an odd tile size, every other diagonal of diamonds falls between pixels. Tiled walks them in
        whole steps from a corner of the layer, so which way they round depends on where that walk starts.
        """
        width, height = self.grid.tile
        if self.grid.orientation != "isometric" or not (width % 2 or height % 2) or not tilesets:
            return 0.0, 0.0
        j, i = (np.flatnonzero((cells >= 0).any(axis=axis)) for axis in (1, 0))
        first_i, first_j, last_j = np.array([i[0], j[0], j[-1]]) + np.take(origin, [0, 1, 1]) & -_CHUNK
        largest = max(max(each.tilewidth, each.tileheight) for each in tilesets)
        margin_x, margin_y = np.max(
            [(0, 0), *((each.tileoffset.x, each.tileoffset.y) for each in tilesets)], 0
        )
        left = (first_i - last_j - _CHUNK) * width / 2 - (largest + margin_x - width)
        top = (first_i + first_j) * height / 2 - margin_y

        # The top corner of the diamond that the walk starts on, and its errors so far.
        right, down = self.grid.projection.to_plane(*np.floor(self.grid.projection.to_world(left, top)))
        upper, leftward = down + height - top > height // 2, left - right + width // 2 < width // 2
        half = width % 2 / 2
        step = half if leftward else -half
        right, error = right - self.origin[0] - width / 2, half + step * upper
        right += (-width if leftward else width) / 2 * upper
        errors = [math.trunc(right + error) - right]
        step = half if upper != leftward else -half
        right += (-width if upper != leftward else width) / 2
        errors.append(math.trunc(right + error + step) - right)
        return float(min(errors)), height % 2 / 2 * float(upper)

    def slid_axes(self, look: Look, shift: Pair) -> tuple[int, ...]:
        """The axes of an image, 0 for down, that run backward in a layer that is moved by an exact half pixel."""
        varies = self.grid.orientation == "isometric" and self.grid.tile[1] % 2  # The renderer sees to that.
        halves = shift[0] % 1 == 0.5, shift[1] % 1 == 0.5 and not varies
        if look.matrix[1] * look.matrix[2] < 0:  # Tiled draws a plain quarter turn by other means.
            return ()
        rows = zip((look.matrix[:2], look.matrix[2:]), halves, strict=True)
        return tuple(int(row == (-1, 0)) for row, is_half in rows if is_half and row in ((-1, 0), (0, -1)))

    def cell_bounds(self, first_i: int, first_j: int, end_i: int, end_j: int) -> Bounds:
        """What a block of cells spans on the plane."""
        i = np.clip([first_i, first_i + 1, end_i - 2, end_i - 1], first_i, max(end_i - 1, first_i))
        j = np.clip([first_j, first_j + 1, end_j - 2, end_j - 1], first_j, max(end_j - 1, first_j))
        right, down = self.grid.center_on_plane(i, j[:, None])
        across, up = np.divide(self.grid.cell_size, 2)
        return right.min() - across, down.min() - up, right.max() + across, down.max() + up

    def on_cell(self, tile: TileRef, image: str, size: tuple[int, int], drawn: Pair) -> Look:
        """A tile that fills `drawn` pixels, from its cell's centre."""
        width, height = self.grid.cell_size
        return self._look(tile, image, size, drawn, (-width / 2, height / 2 - drawn[1]))

    def as_object(
        self, tile: TileRef, image: str, size: tuple[int, int], drawn: Pair, degrees: float
    ) -> Look:
        """A tile object, from its position."""
        look = self._look(tile, image, size, drawn, self.object_corner(tile, drawn))
        cos, sin = _turn(degrees)
        (a, b, c, d), (right, down) = look.matrix, look.offset
        matrix = cos * a - sin * c, cos * b - sin * d, sin * a + cos * c, sin * b + cos * d
        return Look(image, turned((right, down), degrees), matrix)

    def object_corner(self, tile: TileRef, drawn: Pair) -> Pair:
        """From a tile object's position to its top-left corner, before it is turned."""
        alignment: str = tile.tileset.objectalignment
        if alignment == "unspecified":
            alignment = "bottom" if self.grid.orientation == "isometric" else "bottomleft"
        across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
        down = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
        return -across * drawn[0], -down * drawn[1]

    def _look(self, tile: TileRef, image: str, size: tuple[int, int], drawn: Pair, corner: Pair) -> Look:
        scale_x, scale_y = drawn[0] / size[0], drawn[1] / size[1]
        if tile.tileset.fillmode == "preserve-aspect-fit":
            scale_x = scale_y = min(scale_x, scale_y)
        shift = tile.tileset.tileoffset
        center_x = corner[0] + drawn[0] / 2 + shift.x * scale_x
        center_y = corner[1] + drawn[1] / 2 + shift.y * scale_y
        across, down = -1 if tile.flags & FLIP_ACROSS else 1, -1 if tile.flags & FLIP_DOWN else 1
        if self.grid.orientation == "hexagonal":
            cos, sin = _turn(60 * bool(tile.flags & SWAP_AXES) + 120 * bool(tile.flags & TURN_120))
            scale_x, scale_y = scale_x * across, scale_y * down
            a, b, c, d = cos * scale_x, -sin * scale_y, sin * scale_x, cos * scale_y
        elif tile.flags & SWAP_AXES:
            a, b, c, d = 0.0, across * scale_y, down * scale_x, 0.0
            # Its bottom-left corner stays where it was.
            center_x += (drawn[1] - drawn[0]) / 2
            center_y += (drawn[1] - drawn[0]) / 2
        else:
            a, b, c, d = across * scale_x, 0.0, 0.0, down * scale_y
        offset = center_x - (a * size[0] + b * size[1]) / 2, center_y - (c * size[0] + d * size[1]) / 2
        return Look(image, offset, (a, b, c, d))


def turned(point: Pair, degrees: float) -> Pair:
    """Clockwise on the screen."""
    cos, sin = _turn(degrees)
    return cos * point[0] - sin * point[1], sin * point[0] + cos * point[1]


def placed(look: Look, points: Sequence[Pair]) -> list[Pair]:
    """Where points of a look's image land."""
    (a, b, c, d), (right, down) = look.matrix, look.offset
    return [(right + a * u + b * v, down + c * u + d * v) for u, v in points]


def look_bounds(look: Look, size: tuple[int, int]) -> Bounds:
    rights, downs = zip(*placed(look, [(0, 0), (size[0], 0), (0, size[1]), size]), strict=True)
    return min(rights), min(downs), max(rights), max(downs)


def union(bounds: Sequence[Bounds] | Array) -> Bounds:
    (left, top, _, _), (_, _, right, bottom) = np.min(bounds, axis=0), np.max(bounds, axis=0)
    return float(left), float(top), float(right), float(bottom)


def _turn(degrees: float) -> Pair:
    """Cosine and sine, exact for quarter turns so that those need no resampling."""
    return round(math.cos(math.radians(degrees)), 14), round(math.sin(math.radians(degrees)), 14)

"""A projector for every entity that has a Decal, kept up to date from what has changed."""

import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Decal, Transform
from isoecs.errors import naming
from isoecs.geometry import Projection
from isoecs.jit import fixed_kernel, inline
from isoecs.render import spatial
from isoecs.render.buffers import grown
from isoecs.render.patching import DECAL
from isoecs.render.records import BLENDS
from isoecs.render.spatial import Buckets, Rect, SpatialIndex
from isoecs.render.vectors import Vector, cross, direction_in, minus, row_of, scaled, transformed, unit

from .renderer import Renderer
from .rows import NO_ROWS, showing, union

_STEEP = 0.75  # a projector that points more steeply down than this lies as on a floor
_ALL_KNOWN = -1


class _Columns(NamedTuple):
    image: Array
    size: Array
    direction: Array
    reach: Array
    alpha: Array
    lifetime: Array
    fade: Array
    tint: Array
    blend: Array
    receivers: Array


class _Meanings(NamedTuple):
    """Of the columns' codes. An image or a list of receivers has 0 until its names have been checked."""

    image_sizes: Array
    receivers: Array
    blends: Array


class DecalIndex:
    def __init__(self, renderer: Renderer) -> None:
        self.art = renderer.art
        self.table = renderer.world.table(Decal)
        self.records = np.zeros(0, DECAL)
        """By row."""
        self.edition = 0
        self._renderer = renderer
        self._transforms = renderer.world.table(Transform)
        self._changes, self._moves = self.table.watch(), self._transforms.watch()
        self._index = SpatialIndex()
        self._replaced = len(renderer.assets.replaced)
        self._image_sizes, self._checked_receivers = np.zeros((0, 2)), np.zeros(0, bool)
        self._stale = self._glided = NO_ROWS

    @property
    def extents(self) -> Array:
        """By row: the part of the plane that it may land on."""
        return self._index.buckets.extents

    def refresh(self) -> None:
        table, assets, motion = self.table, self._renderer.assets, self._renderer.motion
        moved, gliding = self._moves.take(), motion.gliding()
        gliding = gliding[table.present[gliding]] if len(gliding) else gliding
        rows = union(self._stale, self._changes.take(), moved[table.present[moved]], self._glided, gliding)
        if self._replaced != len(assets.replaced):
            rows = union(rows, showing(table, set(assets.replaced[self._replaced :])))
            self._image_sizes[:], self._replaced = 0, len(assets.replaced)
        self._stale, self._glided = rows, gliding
        if not len(rows):
            return
        self.records = grown(self.records, len(table.present))
        self._index.reserve(len(table.present))
        self._image_sizes = grown(self._image_sizes, len(table.values("image")))
        self._checked_receivers = grown(self._checked_receivers, len(table.values("receivers")))
        blends = np.array([BLENDS.index(name) for name in table.values("blend")], np.int64)
        given = (
            rows,
            motion.at(rows),
            (table.present, self._transforms.present, self._transforms.columns["heading"]),
            _Columns(*[table.columns[name] for name in _Columns._fields]),
            _Meanings(self._image_sizes, self._checked_receivers, blends),
        )
        view_space = self.art.ground_axes, self.art.projection
        while (
            row := _place(*given, *view_space, self.edition, self.records, self._index.buckets)
        ) != _ALL_KNOWN:
            self._check_names(row)
        self.edition += len(rows)
        self._stale = NO_ROWS

    def near(self, rect: Rect) -> Array:
        """The rows that may land on a rectangle of the plane, lowest in the stack first."""
        rows = self._index.query(rect)
        return np.asarray(rows[np.lexsort((self.table.serial[rows], self.table.columns["layer"][rows]))])

    def _check_names(self, row: int) -> None:
        table = self.table
        image, receivers = table.columns["image"][row], table.columns["receivers"][row]
        with naming(f"entity {table.entity(row)}: Decal.receivers"):
            for name in table.values("receivers")[receivers] or ():
                self._renderer.materials.number(name)
        with naming(f"entity {table.entity(row)}: Decal.image"):
            self._image_sizes[image] = self._renderer.assets.sketch(table.values("image")[image]).size
        self._checked_receivers[receivers] = True


@inline
def _axes(through: Vector, heading: float) -> tuple[Vector, Vector]:
    """The ways, in the world, of an image's rows and columns.

    On a floor its rows run along +x; on a wall it stands upright. Its heading turns it about the projection.
    """
    is_steep = abs(through[2]) > _STEEP
    across = unit(minus((1.0, 0.0, 0.0), through, through[0]) if is_steep else (-through[1], through[0], 0.0))
    down, cosine, sine = cross(across, through), math.cos(heading), math.sin(heading)
    return minus(scaled(across, cosine), down, -sine), minus(scaled(down, cosine), across, sine)


@fixed_kernel
def _place(
    rows: Array,
    at: Array,
    presence: tuple[Array, Array, Array],
    columns: _Columns,
    meanings: _Meanings,
    to_view: Array,
    projection: Projection,
    edition: int,
    records: Array,
    index: Buckets,
) -> int:
    """Write some rows' records and file them, or stop at a row whose names are yet to be checked, and return it."""
    has_decal, has_place, headings = presence
    width = math.hypot(projection.right_per_x, projection.right_per_y)
    depth = math.hypot(projection.down_per_x, projection.down_per_y)
    for n, row in enumerate(rows):
        if not (has_decal[row] and has_place[row]):
            spatial.remove(index, row)
            continue
        decal, image, size = records[row], columns.image[row], columns.size[row]
        if not (meanings.image_sizes[image, 0] and meanings.receivers[columns.receivers[row]]):
            return int(row)
        decal.right, decal.near, decal.z = transformed(to_view, row_of(at, n))
        through = direction_in(columns.direction, row)
        across, down = _axes(through, headings[row])
        half_width = half_height = decal.half_near = decal.half_z = 0.0
        for axis, length, per_length in (
            (across, size[0], decal.across),
            (down, size[1], decal.down),
            (through, 2 * columns.reach[row], decal.through),
        ):
            way = transformed(to_view, axis)
            for part in range(3):
                per_length[part], decal.back[part] = way[part] / max(length, 1e-6), -way[part]
            decal.half_near += abs(way[1]) * length / 2
            decal.half_z += abs(way[2]) * length / 2
            half_width += abs(way[0]) * width * length / 2
            half_height += abs(way[1] * depth - way[2] * projection.rise) * length / 2
        left_to_live = columns.lifetime[row] / max(columns.fade[row], 1e-12)  # NaN if it stays
        decal.alpha = columns.alpha[row] * (left_to_live if left_to_live < 1 else 1.0)
        decal.red, decal.green, decal.blue = scaled(row_of(columns.tint, row), 1 / 255)
        decal.detail = max(meanings.image_sizes[image, 0] / size[0], meanings.image_sizes[image, 1] / size[1])
        decal.image, decal.receivers = image, columns.receivers[row]
        decal.blend, decal.edition = meanings.blends[columns.blend[row]], edition + n
        x, y = decal.right * width, decal.near * depth - decal.z * projection.rise
        spatial.put(index, row, x - half_width, y - half_height, x + half_width, y + half_height)
    return _ALL_KNOWN

"""A projector for every entity that has a Decal, kept up to date from what has changed."""

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Decal, Transform
from isoecs.errors import naming
from isoecs.geometry.projection import unit
from isoecs.render.buffers import grown
from isoecs.render.decals import DECAL
from isoecs.render.records import BLENDS
from isoecs.render.spatial import Rect, SpatialIndex

from .renderer import Renderer
from .rows import NO_ROWS, showing, union

_STEEP = 0.75  # a projector that points more steeply down than this lies as on a floor


class DecalIndex:
    def __init__(self, renderer: Renderer) -> None:
        self.art = renderer.art
        self.table = renderer.world.table(Decal)
        self.records = np.zeros(0, DECAL)
        self.editions = np.zeros(0, np.int64)
        """By row: a number that no other decal, and no earlier state of this one, has had."""
        self.detail = np.zeros(0)
        """By row: its image's texels to a cell."""
        self.edition = 0
        self._renderer = renderer
        self._transforms = renderer.world.table(Transform)
        self._changes, self._moves = self.table.watch(), self._transforms.watch()
        self._index = SpatialIndex()
        self._replaced = len(renderer.assets.replaced)
        self._stale = self._glided = NO_ROWS

    def refresh(self) -> None:
        table, assets = self.table, self._renderer.assets
        moved, gliding = self._moves.take(), self._renderer.motion.gliding()
        gliding = gliding[table.present[gliding]]
        rows = union(self._stale, self._changes.take(), moved[table.present[moved]], self._glided, gliding)
        rows = union(rows, showing(table, set(assets.replaced[self._replaced :])))
        self._stale, self._glided, self._replaced = rows, gliding, len(assets.replaced)
        if not len(rows):
            return
        capacity = len(table.present)
        self.records, self.editions = grown(self.records, capacity), grown(self.editions, capacity)
        self.detail = grown(self.detail, capacity)
        self._index.reserve(capacity)
        live = table.present[rows] & self._transforms.present[rows]
        extents = np.full((len(rows), 4), np.nan)
        if live.any():
            extents[live] = self._project(rows[live])
        self._index.put(rows, extents)
        self.editions[rows] = self.edition + 1 + np.arange(len(rows))
        self.edition += len(rows)
        self._stale = NO_ROWS

    def near(self, rect: Rect) -> tuple[Array, Array]:
        """The rows that may land on a rectangle of the plane, lowest in the stack first, and their extents."""
        rows = self._index.query(rect)
        rows = rows[np.lexsort((self.table.serial[rows], self.table.columns["layer"][rows]))]
        return rows, self._index.buckets.extents.take(rows, axis=0)

    def _project(self, rows: Array) -> Array:
        """Write some rows' records, and return their extents on the plane."""
        table, projection = self.table, self.art.projection
        decals = {name: column.take(rows, axis=0) for name, column in table.columns.items()}
        self.detail[rows] = (self._image_sizes(rows, decals) / decals["size"]).max(axis=1)
        axes = (
            _axes(unit(decals["direction"]), self._transforms.columns["heading"][rows])
            @ self.art.ground_axes.T
        )
        lengths = np.maximum(np.vstack([decals["size"].T, 2 * decals["reach"]]), 1e-6)[..., None]
        center = self._renderer.motion.at(rows) @ self.art.ground_axes.T
        records = np.zeros(len(rows), DECAL)
        records["right"], records["near"], records["z"] = center.T
        records["across"], records["down"], records["through"] = axes / lengths
        records["back"] = -axes[2]
        records["red"], records["green"], records["blue"] = decals["tint"].T / 255
        records["alpha"] = decals["alpha"] * np.fmin(
            decals["lifetime"] / np.maximum(decals["fade"], 1e-12), 1
        )
        records["blend"] = np.array([BLENDS.index(name) for name in table.values("blend")])[decals["blend"]]
        records["receivers"] = decals["receivers"]
        self.records.put(rows, records)
        to_plane = np.array([[projection.unit_width, 0], [0, projection.unit_depth], [0, -projection.rise]])
        half = np.abs(axes * lengths @ to_plane).sum(axis=0) / 2
        return np.hstack([center @ to_plane - half, center @ to_plane + half])

    def _image_sizes(self, rows: Array, decals: dict[str, Array]) -> Array:
        """Each decal's width and height in texels. Every name that the rows use is checked on the way."""
        table, sizes = self.table, []
        for code, first in zip(*np.unique(decals["receivers"], return_index=True), strict=True):
            for name in table.values("receivers")[code] or ():
                with naming(f"entity {table.entity(rows[first])}: Decal.receivers"):
                    self._renderer.materials.number(name)
        codes, firsts, which = np.unique(decals["image"], return_index=True, return_inverse=True)
        for code, first in zip(codes, firsts, strict=True):
            with naming(f"entity {table.entity(rows[first])}: Decal.image"):
                sizes.append(self._renderer.assets.sketch(table.values("image")[code]).size)
        return np.asarray(np.array(sizes)[which])


def _axes(through: Array, headings: Array) -> Array:
    """3 x N x 3: the ways, in the world, of each image's rows and columns and of its projection.

    On a floor its rows run along +x; on a wall it stands upright. Its heading turns it about the projection.
    """
    steep = np.abs(through[:, 2:]) > _STEEP
    across = unit(np.where(steep, [1, 0, 0] - through * through[:, :1], through[:, [1, 0, 2]] * [-1, 1, 0]))
    down = across[:, [1, 2, 0]] * through[:, [2, 0, 1]] - across[:, [2, 0, 1]] * through[:, [1, 2, 0]]
    cosine, sine = np.cos(headings)[:, None], np.sin(headings)[:, None]
    return np.array([across * cosine + down * sine, down * cosine - across * sine, through])

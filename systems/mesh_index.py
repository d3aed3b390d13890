"""Items for the entities that have a Mesh, and the depth maps that their shadows are cast from."""

import math
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

import numpy as np

from isoecs.arrays import Array
from isoecs.assets.models import Models
from isoecs.components import Mesh, ShadowCaster, Silhouette, Transform
from isoecs.ecs import World
from isoecs.errors import naming
from isoecs.render.art import BLOCK, Art
from isoecs.render.culling import Batch
from isoecs.render.records import AUTOMATIC, ITEM, MESH_SHADOW, UNRANKED
from isoecs.render.resample import Style, Window
from isoecs.render.spatial import Rect

from .motion import Motion
from .rows import Members

if TYPE_CHECKING:
    from isoecs.render.solids import Solid

_SUN_STEPS, _PLACE_STEPS = (
    256,
    32,
)  # a depth map serves until the way to the sun, or a lamp's place, moves a step
_REMEMBERED = 1 << 14

Shown = Callable[[Batch, Window], set[int]]
"""The ids of those of some items that would show in a window of the output."""


class MeshIndex:
    def __init__(
        self, world: World, art: Art, models: Models, motion: Motion, materials_of: Callable[[Array], Array]
    ) -> None:
        self.rasterized = 0
        """How many pictures of meshes have been drawn."""
        self._world, self._art, self._models, self._motion = world, art, models, motion
        self._members, self._materials_of = Members(world.table(Mesh)), materials_of
        self._solids: dict[tuple[int, float], Solid] = {}
        self._light_views: dict[Hashable, list[tuple[Array, int]]] = {}
        self._items = np.zeros(0, ITEM)

    def __len__(self) -> int:
        return len(self._items)

    def refresh(self, concealed: Array) -> None:
        world, table, transforms = self._world, self._members.table, self._world.table(Transform)
        if not len(table):
            self._items = self._items[:0]
            return
        rows, columns = self._members.rows(), table.columns
        rows = rows[
            transforms.present[rows]
            & columns["visible"][rows]
            & (columns["alpha"][rows] > 0)
            & ~concealed[rows]
        ]
        kinds = columns["model"][rows].astype(np.int64) << 16 | columns["scale"][rows].astype(
            np.float16
        ).view(np.int16)
        _, firsts, self._kinds = np.unique(kinds, return_index=True, return_inverse=True)
        self._kind_solids = [self._solid(row) for row in rows[firsts].tolist()]
        projection = self._art.projection
        radius, low, high = np.reshape([solid.bounds for solid in self._kind_solids], (-1, 3))[self._kinds].T
        x, y, self._feet = self._motion.at(rows).T
        items = np.zeros(len(rows), ITEM)
        items["x0"], items["x1"], items["y0"], items["y1"] = x - radius, x + radius, y - radius, y + radius
        items["z0"], items["z1"] = self._feet + low, self._feet + high
        items["across"], items["down"] = across, down = projection.to_plane(x, y, self._feet)
        items["red"], items["green"], items["blue"] = columns["tint"][rows].T / 255
        items["alpha"], items["heading"] = (
            columns["alpha"][rows],
            transforms.columns["heading"][rows] % math.tau,
        )
        items["id"], items["rank"], items["shading"], items["blend"] = (
            world.entity_of_row[rows],
            UNRANKED,
            AUTOMATIC,
            AUTOMATIC,
        )
        items["material"] = self._materials_of(rows) if len(rows) else 0
        casters = world.table(ShadowCaster)
        outlines = np.array([*(shape in (None, Silhouette()) for shape in casters.values("shape")), False])
        items["shadow"] = (
            outlines[np.where(casters.present[rows], casters.columns["shape"][rows], -1)] * MESH_SHADOW
        )
        extents = np.reshape([solid.extent(projection) for solid in self._kind_solids], (-1, 4))[self._kinds]
        self._items, self._extents = items, extents + np.column_stack([across, down, across, down])

    @property
    def tallest(self) -> float:
        return float(self._items["z1"].max(initial=0))

    def near(self, rect: Rect, style: Style, shown: Shown) -> Batch:
        """The meshes that may draw on a rectangle of the plane. Each is rasterized only once it would show."""
        atlas, found, slots, unpictured = self._art.atlas, [], [], []
        for index in self._meeting(rect).tolist():
            solid, heading = self._pose(index, style.zoom)
            for window in self._windows(index, rect, style.zoom):
                key = solid, heading, style, window
                if (slot := atlas.find(key)) is None and window is None:
                    unpictured.append((index, key))
                    continue
                found.append(index)
                slots.append(self._picture(*key) if slot is None else slot)
        if unpictured:
            indices = [index for index, _ in unpictured]
            stand_ins = self._batch(indices, [self._stand_in(key[0], style.zoom) for _, key in unpictured])
            low, high = (
                np.maximum(self._extents[indices, :2].min(axis=0), rect[:2]),
                np.minimum(self._extents[indices, 2:].max(axis=0), rect[2:]),
            )
            left, top, right, bottom = (round(edge * style.zoom) for edge in (*low, *high))
            seen = shown(stand_ins, (left - 2, top - 2, right + 2, bottom + 2))
            for index, key in unpictured:
                if self._items["id"][index] in seen:
                    found.append(index)
                    slots.append(self._picture(*key))
        return self._batch(found, slots)

    def casters(self, rect: Rect, light: Array, is_sun: bool, zoom: float) -> tuple[Array, Array, Array]:
        """The items, stamps and matrices of the depth maps for one light, which is a LIGHT record."""
        atlas, axes, found, slots, matrices = self._art.atlas, self._art.ground_axes, [], [], []
        indices = self._meeting(rect)
        items = self._items.take(indices)
        feet = (
            np.column_stack([items["x0"] + items["x1"], items["y0"] + items["y1"], 2 * self._feet[indices]])
            @ axes.T
            / 2
        )
        places = np.array([light["right"], light["near"], light["z"]]) - feet * (not is_sun)
        reached = is_sun | (
            np.hypot(places[:, 0], places[:, 1]) < light["radius"] + items["x1"] - items["x0"]
        )
        casting = reached & (items["shadow"] == MESH_SHADOW) & (items["id"] != light["id"])
        steps = _SUN_STEPS if is_sun else _PLACE_STEPS
        detail = self._art.projection.unit_width * min(zoom, 2) * 1.5 / max(float(light["softness"]) * 20, 1)
        for index, place in zip(
            indices[casting].tolist(), np.rint(places[casting] * steps).tolist(), strict=True
        ):
            solid, heading = self._pose(index, zoom)
            seen_from = solid, tuple(place), is_sun, detail
            if (views := self._light_views.get(seen_from)) is None:
                if len(self._light_views) > _REMEMBERED:
                    self._light_views.clear()
                views = self._light_views[seen_from] = solid.light_views(
                    np.divide(place, steps), is_sun, detail
                )
            for face, (matrix, side) in enumerate(views):
                key = seen_from, heading, face
                slots.append(atlas.find(key) or atlas.add(key, solid.depths(axes, heading, matrix, side)))
                found.append(index)
                matrices.append(matrix)
        forms = np.reshape(matrices, (-1, 4, 4))
        forms[:, :, 3] -= forms[:, :, 2] * self._feet[found, None]  # volumes are measured from the ground
        return self._items.take(found), np.array(slots, np.int64), forms

    def _solid(self, row: int) -> "Solid":
        from isoecs.render.solids import Solid

        table = self._members.table
        name, scale = (
            table.values("model")[table.columns["model"][row]],
            float(np.float16(table.columns["scale"][row])),
        )
        if name not in self._models or (self._models.serial(name), scale) not in self._solids:
            with naming(f"entity {table.entity(row)}: Mesh.model"):
                self._solids[self._models.serial(name), scale] = Solid(self._models[name], scale)
        return self._solids[self._models.serial(name), scale]

    def _meeting(self, rect: Rect) -> Array:
        return np.flatnonzero(
            (self._extents[:, :2] < rect[2:]).all(axis=1) & (self._extents[:, 2:] > rect[:2]).all(axis=1)
        )

    def _pose(self, index: int, zoom: float) -> tuple["Solid", float]:
        solid = self._kind_solids[self._kinds[index]]
        count = solid.headings(self._art.projection.unit_width * zoom)
        return solid, round(
            float(self._items["heading"][index]) / math.tau * count
        ) % count * math.tau / count

    def _windows(self, index: int, rect: Rect, zoom: float) -> list[Window | None]:
        """None for all of a mesh or, for a huge one, the blocks of it that meet a rectangle."""
        left, top, right, bottom = self._extents[index].tolist()
        if (right - left) * (bottom - top) * zoom**2 <= 4 * BLOCK**2:
            return [None]
        part = [max(left, rect[0]), max(top, rect[1]), min(right, rect[2]), min(bottom, rect[3])]
        foot = [self._items["across"][index], self._items["down"][index]] * 2
        left, top, right, bottom = (
            ((np.subtract(part, foot) * zoom + [-2, -2, 2, 2]) // BLOCK).astype(int).tolist()
        )
        return [
            (x * BLOCK, y * BLOCK, (x + 1) * BLOCK, (y + 1) * BLOCK)
            for y in range(top, bottom + 1)
            for x in range(left, right + 1)
        ]

    def _picture(self, solid: "Solid", heading: float, style: Style, window: Window | None) -> int:
        atlas, key = self._art.atlas, (solid, heading, style, window)
        if (slot := atlas.find(key)) is None:
            self.rasterized += 1
            slot = atlas.add(key, solid.picture(self._art.projection, style, heading, window))
        return slot

    def _stand_in(self, solid: "Solid", zoom: float) -> int:
        atlas = self._art.atlas
        return atlas.find((solid, zoom)) or atlas.add(
            (solid, zoom), solid.stand_in(self._art.projection.zoomed(zoom))
        )

    def _batch(self, indices: list[int], slots: list[int]) -> Batch:
        items = self._items.take(indices)
        items["stamp"] = slots
        return Batch(items)

"""Items for the entities that have a Mesh, and the depth maps that their shadows are cast from."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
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
    from isoecs.render.solids import Easel, Pose, Solid

_STEP_PIXELS = 0.75  # the farthest that any point moves from one of the headings that are drawn to the next
_TRUSTED_FRAMES = 32
_WHOLE = (None,)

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
        self._known: dict[tuple[int, float], Solid] = {}
        self._edition = models.edition
        self._items = np.zeros(0, ITEM)
        # Beside each item: its solid, that solid's cylinder, and what it may draw on from where it stands.
        self._solids: list[Solid] = []
        self._bounds, self._reach = np.zeros((0, 3)), np.zeros((0, 4))
        self._solids_state: Hashable = None
        self._trusted: tuple[int, set[int]] = -1, set()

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
        self._find_solids(rows)
        radius, low, high = self._bounds.T
        x, y, self._feet = self._motion.at(rows).T
        items = np.zeros(len(rows), ITEM)
        items["x0"], items["x1"], items["y0"], items["y1"] = x - radius, x + radius, y - radius, y + radius
        items["z0"], items["z1"] = self._feet + low, self._feet + high
        items["across"], items["down"] = across, down = self._art.projection.to_plane(x, y, self._feet)
        items["red"], items["green"], items["blue"] = columns["tint"][rows].T / 255
        items["alpha"] = columns["alpha"][rows]
        items["heading"] = transforms.columns["heading"][rows] % math.tau
        items["id"], items["material"] = world.entity_of_row[rows], self._materials_of(rows)
        items["rank"], items["shading"], items["blend"] = UNRANKED, AUTOMATIC, AUTOMATIC
        casters = world.table(ShadowCaster)
        outlines = np.array([*(shape in (None, Silhouette()) for shape in casters.values("shape")), False])
        items["shadow"] = (
            outlines[np.where(casters.present[rows], casters.columns["shape"][rows], -1)] * MESH_SHADOW
        )
        self._items, self._extents = items, self._reach + np.column_stack([across, down, across, down])

    @property
    def tallest(self) -> float:
        return float(self._items["z1"].max(initial=0))

    def near(self, rect: Rect, style: Style, shown: Shown, threads: int = 1) -> Batch:
        """The meshes that may draw on a rectangle of the plane. Each is rasterized only once it would show."""
        atlas, indices = self._art.atlas, self._meeting(rect)
        sizes = (self._extents[indices, 2:] - self._extents[indices, :2]) * style.zoom
        is_huge = sizes.prod(axis=1) > 4 * BLOCK**2
        wanted: list[tuple[int, Pose]] = [
            (index, (solid, heading, style, window))
            for index, (solid, heading), huge in zip(
                indices.tolist(), self._turned(indices, style.zoom), is_huge.tolist(), strict=True
            )
            for window in (self._blocks(index, rect, style.zoom) if huge else _WHOLE)
        ]
        if new := [(index, pose) for index, pose in wanted if atlas.find(pose) is None]:
            hidden = self._hidden([index for index, pose in new if pose[3] is None], rect, style, shown)
            wanted = [each for each in wanted if each[0] not in hidden]
            if poses := list({pose: None for index, pose in new if index not in hidden}):
                self.rasterized += len(poses)
                self._easel.pictures(poses, threads)
        return self._batch([index for index, _ in wanted], [atlas.find(pose) for _, pose in wanted])

    def casters(
        self, rect: Rect, light: Array, is_sun: bool, zoom: float, threads: int = 1
    ) -> tuple[Array, Array, Array]:
        """The items, stamps and forms of the depth maps for one light, which is a LIGHT record."""
        indices = self._meeting(rect)
        items = self._items.take(indices)
        feet = np.column_stack(
            [(items["x0"] + items["x1"]) / 2, (items["y0"] + items["y1"]) / 2, self._feet[indices]]
        )
        places = np.array([light["right"], light["near"], light["z"]]) - feet @ self._art.ground_axes.T * (
            not is_sun
        )
        reached = is_sun | (
            np.hypot(places[:, 0], places[:, 1]) < light["radius"] + items["x1"] - items["x0"]
        )
        casting = reached & (items["shadow"] == MESH_SHADOW) & (items["id"] != light["id"])
        detail = self._art.projection.unit_width * min(zoom, 2) * 1.5 / max(float(light["softness"]) * 20, 1)
        indices = indices[casting]
        owners, slots, forms = self._easel.shadows(
            self._turned(indices, zoom), places[casting], is_sun, detail, threads
        )
        forms[:, :, 3] -= forms[:, :, 2] * self._feet[indices[owners], None]  # volumes start from the ground
        return self._items.take(indices[owners]), slots, forms

    @functools.cached_property
    def _easel(self) -> "Easel":
        from isoecs.render.solids import Easel

        return Easel(self._art.atlas, self._art.projection)

    def _find_solids(self, rows: Array) -> None:
        columns = self._members.table.columns
        scales = columns["scale"][rows].astype(np.float16)
        codes = columns["model"][rows].astype(np.int64) << 16 | scales.view(np.int16)
        if (state := (self._models.edition, codes.tobytes())) == self._solids_state:
            return
        if self._edition != self._models.edition:  # let go of the models that have been replaced
            self._edition, serials = self._models.edition, set(map(self._models.serial, self._models))
            self._known = {key: solid for key, solid in self._known.items() if key[0] in serials}
        _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
        solids = list(map(self._solid, rows[firsts].tolist(), scales[firsts].tolist()))
        self._solids, self._solids_state = [solids[kind] for kind in kinds.tolist()], state
        self._bounds = np.reshape([solid.bounds for solid in solids], (-1, 3))[kinds]
        self._reach = np.reshape([solid.extent(self._art.projection) for solid in solids], (-1, 4))[kinds]

    def _solid(self, row: int, scale: float) -> "Solid":
        from isoecs.render.solids import Solid

        table = self._members.table
        name = table.values("model")[table.columns["model"][row]]
        if name not in self._models or (self._models.serial(name), scale) not in self._known:
            with naming(f"entity {table.entity(row)}: Mesh.model"):
                self._known[self._models.serial(name), scale] = Solid(self._models[name], scale)
        return self._known[self._models.serial(name), scale]

    def _meeting(self, rect: Rect) -> Array:
        return np.flatnonzero(
            (self._extents[:, :2] < rect[2:]).all(axis=1) & (self._extents[:, 2:] > rect[:2]).all(axis=1)
        )

    def _turned(self, indices: Array, zoom: float) -> list[tuple["Solid", float]]:
        """Each one's solid, and the nearest of the headings that it is drawn at.

        They number a power of two, so that a baked sheet's facings are among them.
        """
        rim = math.tau * self._bounds[indices, 0] * self._art.projection.unit_width * zoom
        counts = 2 ** np.ceil(np.log2(rim / _STEP_PIXELS + 1)).clip(7, 13)
        headings = np.rint(self._items["heading"][indices] / math.tau * counts) % counts * math.tau / counts
        return list(zip([self._solids[index] for index in indices.tolist()], headings.tolist(), strict=True))

    def _hidden(self, indices: list[int], rect: Rect, style: Style, shown: Shown) -> set[int]:
        """Those that would not show. Asking costs more than a picture, so one that did is trusted for a while."""
        if (period := self._art.atlas.frame // _TRUSTED_FRAMES) != self._trusted[0]:
            self._trusted = period, set()
        seen, ids = self._trusted[1], self._items["id"][indices].tolist()
        if doubted := [index for index, entity in zip(indices, ids, strict=True) if entity not in seen]:
            low = np.maximum(self._extents[doubted, :2].min(axis=0), rect[:2])
            high = np.minimum(self._extents[doubted, 2:].max(axis=0), rect[2:])
            left, top, right, bottom = (round(edge * style.zoom) for edge in (*low, *high))
            stand_ins = [self._easel.stand_in(self._solids[index], style.zoom) for index in doubted]
            seen |= shown(self._batch(doubted, stand_ins), (left - 2, top - 2, right + 2, bottom + 2))
        return {index for index, entity in zip(indices, ids, strict=True) if entity not in seen}

    def _blocks(self, index: int, rect: Rect, zoom: float) -> Sequence[Window | None]:
        """The parts of a huge mesh that meet a rectangle."""
        left, top, right, bottom = self._extents[index].tolist()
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

    def _batch(self, indices: list[int], slots: Sequence[int | None]) -> Batch:
        items = self._items.take(indices)
        items["stamp"] = slots
        return Batch(items)

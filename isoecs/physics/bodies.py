"""The world's bodies as records, kept up with whatever a game writes."""

import math

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Body, Transform
from isoecs.ecs import World
from isoecs.errors import naming
from isoecs.physics import casting, moving
from isoecs.physics.covers import Covers
from isoecs.physics.layers import Layers
from isoecs.physics.outlines import Outlines, outline_of
from isoecs.physics.records import (
    BARRIER,
    DYNAMIC,
    FORM_FIELDS,
    KINDS,
    KINEMATIC,
    LOOSE,
    PROJECTILE,
    SENSING,
    SOLID,
    STATE,
    STATIC,
    Columns,
    Forms,
)
from isoecs.render.buffers import grown
from isoecs.terrain import STEP

_ABSENT, _TARGET, _SHOT = range(3)
_THINNEST = 0.01
_ORIGIN = np.zeros(1)


class Bodies:
    """`solids` and `states` are indexed by the world's rows."""

    at: Columns

    def __init__(self, world: World, outlines: Outlines, layers: Layers, covers: Covers) -> None:
        self.world, self.table, self.transforms = world, world.table(Body), world.table(Transform)
        self.solids, self.states = np.zeros(0, SOLID), np.zeros(0, STATE)
        self.altered: set[int] = set()
        """The rows that have come, gone or changed in form. The simulation empties it."""
        self.any_placed = False
        """Whether a game has spawned or moved a dynamic body. The simulation resets it."""
        self.targets = self.projectiles = np.zeros(0, np.int64)
        """The rows of the bodies that are not projectiles, and of those that are."""
        self._outlines, self._layers, self._covers = outlines, layers, covers
        self._watchers = self.table.watch(), self.transforms.watch()
        self._pending: set[int] = set()
        self._roles, self._known = np.zeros(0, np.int8), np.zeros((0, FORM_FIELDS))
        self._inner: dict[int, float] = {}
        self._fetch_columns()

    def refresh(self) -> None:
        if self.at.x is not self.transforms.columns["x"]:
            self._fetch_columns()
        for watcher in self._watchers:
            if watcher.has_news:
                count, placed = moving.notice(
                    watcher.take(), self.at, self._forms, self.solids, self.states, self._found
                )
                self.any_placed |= placed
                if count:
                    self._pending.update(self._found[:count].tolist())
        if self._pending:
            for row in sorted(self._pending):
                self._describe(row)
                self._pending.remove(row)
            self.targets = np.flatnonzero(self._roles == _TARGET)
            self.projectiles = np.flatnonzero(self._roles == _SHOT)

    def report(self, moved: Array, sped: Array) -> None:
        """Tell other watchers of the rows whose Transforms, and whose Bodies, a step has written."""
        self._watchers[0].wrote(sped)
        self._watchers[1].wrote(moved)

    def _fetch_columns(self) -> None:
        columns, capacity = self.transforms.columns | self.table.columns, self.world.capacity
        self.at = Columns(*(columns[name] for name in Columns._fields))
        columns |= {"has_body": self.table.present, "has_transform": self.transforms.present}
        self._known = grown(self._known, capacity)
        columns |= {"entity": self.world.entity_of_row, "known": self._known}
        self._forms = Forms(*(columns[name] for name in Forms._fields))
        self.solids, self.states = grown(self.solids, capacity), grown(self.states, capacity)
        self._roles, self._found = grown(self._roles, capacity), np.zeros(capacity, np.int64)

    def _describe(self, row: int) -> None:
        forms, state = self._forms, self.states[row]
        self.altered.add(row)
        self._covers.remove(row)
        state["live"], self._roles[row] = False, _ABSENT
        if not (forms.has_body[row] and forms.has_transform[row]):
            return
        entity, sensor = int(forms.entity[row]), bool(forms.sensor[row])
        shape, kind_name, layer, hits, ignores = (
            self.table.values(name)[self.table.columns[name][row]]
            for name in ("shape", "kind", "layer", "hits", "ignores")
        )
        kind = KINDS.index(kind_name)
        kind = KINEMATIC if sensor and kind == DYNAMIC else kind
        with naming(f"entity {entity}"):
            category, mask = self._layers.bit(layer), self._layers.mask(hits, ignores)
        if kind == PROJECTILE and hits is None:
            mask &= ~BARRIER

        outline = outline_of(shape)
        self.solids[row : row + 1] = self._outlines.solid(outline)
        solid, z, angle = self.solids[row], self.at.z[row], state["angle"]
        state["inner"] = self._inner_radius(row)
        solid["x"], solid["y"] = self.at.x[row], self.at.y[row]
        solid["bottom"], solid["top"] = z, z + shape.height
        solid["category"], solid["mask"], solid["owner"] = category, mask, entity
        solid["kind"], solid["sensor"], solid["level"] = kind, sensor, SENSING if sensor else LOOSE
        if self.at.turns[row]:
            solid["cos"], solid["sin"] = math.cos(angle), math.sin(angle)
            solid["half_x"] = solid["half_y"] = (
                max(math.hypot(*point) for point in outline.points) + outline.radius
            )
        state["height"], state["last_z"] = shape.height, z
        state["depth"] = state["carry_x"] = state["carry_y"] = 0
        state["live"] = state["placed"] = True
        self.any_placed |= kind == DYNAMIC
        self._roles[row] = _SHOT if kind == PROJECTILE else _TARGET
        if kind == STATIC and not sensor and shape.height > STEP:
            solid["level"] = moving.level_at(z)
            if forms.blocks_paths[row]:
                self._covers.add(row, self.solids[row : row + 1])

    def _inner_radius(self, row: int) -> float:
        """Of a solid that is still at the origin."""
        number = int(self.solids[row]["outline"])
        if number not in self._inner:
            out: Array = np.zeros((1, 1))
            casting.distances(self.solids, np.array([row]), self._outlines.edges, _ORIGIN, _ORIGIN, 0.0, out)
            self._inner[number] = max(-out[0, 0], _THINNEST)
        return self._inner[number]

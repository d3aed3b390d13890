"""Fog of war: which cells are unseen, remembered and visible."""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isoecs import checks
from isoecs.arrays import Array
from isoecs.errors import InvalidValueError, unknown
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.navigation import given, sight, veiling
from isoecs.navigation.land import OFF_MAP, Land
from isoecs.navigation.survey import Survey
from isoecs.navigation.veiling import PATCH, REMEMBERED, SOFTNESS, UNSEEN, VISIBLE, Cells, Moment
from isoecs.render.layers import MAX_CELLS, CellRange
from isoecs.render.veil import Veil
from isoecs.terrain.blocks import NOWHERE, cells_in, cells_round, overlap

__all__ = ["REMEMBERED", "UNSEEN", "VISIBLE", "FogOfWar", "Viewer"]

_MOST_SAMPLES = 1 << 25
_LIMITS = {"unseen": 1, "remembered": 1, "fade": 60}


Viewer = tuple[int, float, float]
"""A node, how far it sees from there, and the height of its eyes."""


class FogOfWar:
    """What is known changes in ticks, and the veil is painted only for frames."""

    enabled = False
    unseen = 0.0
    """The brightness of what has never been seen, from 0 to 1."""
    remembered = 0.45
    """The brightness of what has been seen, but is not now."""
    fade = 0.25
    """The seconds that a cell takes to brighten or dim."""
    hides: frozenset[str] = frozenset({"actor", "effect"})
    """The material classes whose entities are left out wherever nobody sees."""

    cells: Cells
    _seen: dict[Viewer, Array]
    _changed: list[Array]
    """Nodes whose part of the veil is out of date."""
    _veil: Veil | None
    _levels: tuple[float, float, float]
    _revision: int
    _is_new: bool

    def __init__(self, survey: Survey, level: Callable[[], object] = lambda: None) -> None:
        """All is forgotten whenever `level` gives another object."""
        self.revision = 0
        """Grows whenever what is known changes."""
        self._survey, self._current_level, self._time = survey, level, 0.0
        self._allocate(survey.update())

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _LIMITS:
            value = checks.number(f"fog of war: {name}", value, 0, _LIMITS[name])
        elif name == "hides":
            value = frozenset([value] if isinstance(value, str) else value)
        super().__setattr__(name, value)

    def enable(self, **settings: Any) -> None:
        """Turn it on, with any of `unseen`, `remembered`, `fade` and `hides`."""
        for name in settings:
            if name not in (known := (*_LIMITS, "hides")):
                raise InvalidValueError(f"fog of war: {unknown('setting', name, known)}")
        for name, value in {**settings, "enabled": True}.items():
            setattr(self, name, value)

    def at(self, x: ArrayLike, y: ArrayLike) -> Array:
        """UNSEEN, REMEMBERED or VISIBLE for any number of points. With no fog, or no map, all is visible."""
        points = given.paired(x, y)
        return self.look_up(*points.reshape(-1, 2).T).reshape(points.shape[:-1])[()]

    def is_visible(self, x: float, y: float) -> bool:
        return self._at_one(x, y) == VISIBLE

    def is_explored(self, x: float, y: float) -> bool:
        return self._at_one(x, y) != UNSEEN

    @property
    def known(self) -> Array:
        """What `at` gives for each cell, read-only and indexed as the terrain's arrays are."""
        land = self.land()
        known = self.cells.known.reshape(land.rows, land.columns)
        known.flags.writeable = False
        return known

    @property
    def is_active(self) -> bool:
        return self.enabled and len(self.cells.known) > 0

    def explore(self, center: Any = (0, 0), radius: float = math.inf) -> None:
        """Have the cells within `radius` of a point, or all of them, count as seen, whatever is in the way."""
        (x, y), land = given.point("center", center), self.land()
        if checks.number("radius", radius, 0, math.inf) == math.inf:
            self._count(np.flatnonzero(self.cells.known == UNSEEN), 0, self.fade)
            return
        reach = min(radius, 4 * COORDINATE_LIMIT)
        block = overlap(cells_round(self._grid, x - reach, y - reach, x + reach, y + reach), self._extent)
        cells = np.column_stack(cells_in(block or NOWHERE))
        xs, ys = self._grid.centers(*cells.T)
        self._count(land.nodes(cells[np.hypot(xs - x, ys - y) <= radius]), 0, self.fade)

    def forget(self) -> None:
        """Make every cell unseen, until the next tick shows what is in sight."""
        self._allocate(self._survey.update())

    def state(self) -> dict[str, Any]:
        """Whether it is on, and what has been explored, as plain data."""
        explored = zlib.compress(np.packbits(self.known != UNSEEN).tobytes())
        return {"enabled": bool(self.enabled), "extent": list(self._extent), "explored": explored}

    def restore(self, state: Mapping[str, Any]) -> None:
        extent = checks.numbers("the fog's extent", state.get("extent"), 4, -2e6, 2e6, whole=True)
        rows, columns = extent[3] - extent[1], extent[2] - extent[0]
        try:
            if min(rows, columns) < 0 or rows * columns > MAX_CELLS:
                raise ValueError(f"its extent is {extent}")
            bits = zlib.decompressobj().decompress(state["explored"], rows * columns // 8 + 1)
            explored = np.unpackbits(np.frombuffer(bits, np.uint8))[: rows * columns].reshape(rows, columns)
        except (KeyError, TypeError, ValueError, zlib.error) as error:
            raise InvalidValueError(f"the fog's state is damaged: {error}") from None
        self.enabled = bool(state.get("enabled"))
        self.forget()
        self._remember(explored, extent)

    # What follows is for the systems.

    def land(self) -> Land:
        """Catch up with the terrain. Where the map has grown or shrunk, what was explored stays so."""
        land, terrain = self._survey.update(), self._survey.terrain
        if self._level is not self._current_level():
            self._allocate(land)
        elif land is not self._land:
            explored = self.cells.known.reshape(self._land.rows, self._land.columns)
            extent, is_same_grid = self._extent, self._grid == terrain.grid
            self._allocate(land)
            if is_same_grid:
                self._remember(explored, extent)
        return land

    def look_up(self, xs: Array, ys: Array) -> Array:
        """`at`, for N coordinates that have been checked."""
        land = self.land()
        if not self.is_active:
            return np.full(len(xs), VISIBLE, np.uint8)
        nodes = land.nodes_at(xs, ys)
        return np.where(nodes == OFF_MAP, UNSEEN, self.cells.known[nodes])

    def look(self, viewers: Iterable[Viewer], time: float) -> None:
        """Have these, and no others, see. Only those that are new, or near an edit, look afresh."""
        land, survey, self._time = self.land(), self._survey, time
        before, self._seen = self._seen, {}
        edits = survey.terrain.edits_since(self._revision) if survey.revision != self._revision else []
        fade, self._revision, self._is_new = 0.0 if self._is_new else self.fade, survey.revision, False
        for viewer in viewers:
            if viewer in self._seen:
                continue
            if viewer in before and not (edits and _is_near(land, viewer, edits)):
                self._seen[viewer] = before.pop(viewer)
                continue
            node, radius, eye = viewer
            self._seen[viewer] = nodes = sight.field_of_view(land, *sight.center_of(land, node), radius, eye)
            self._count(nodes, 1, fade)
        for nodes in before.values():
            self._count(nodes, -1, fade)

    def veil(self, time: float) -> Veil | None:
        """The brightness over the world, brought up to date."""
        land, moment = self.land(), self._moment(time, self.fade)
        if not self.is_active:
            return None
        if self._veil is None or self._levels != moment.levels:
            self._veil, self._levels = self._blank_veil(), moment.levels
            self._changed = [np.flatnonzero(self.cells.known)]
        if self._changed:
            nodes, (_, x, y, per_cell) = np.concatenate(self._changed), self._veil.samples
            place = x, y, 1 / per_cell
            self._veil.touch()
            veiling.paint(
                land,
                self.cells,
                moment,
                nodes,
                self._veil.brightness,
                place,
                self._patches,
                self._veil.edition,
            )
            since = self.cells.since[nodes]
            fading = nodes[(since > 0) & (time - since < self.fade)]
            self._changed = [fading] if len(fading) else []
        return self._veil

    def _at_one(self, x: float, y: float) -> int:
        x, y = given.point("x and y", (x, y))
        return int(self.look_up(np.array([x]), np.array([y]))[0])

    def _moment(self, time: float, fade: float) -> Moment:
        return Moment(float(time), fade, (self.unseen, self.remembered, 1.0))

    def _count(self, nodes: Array, change: int, fade: float) -> None:
        changed = np.empty(len(nodes), np.int64)
        if count := veiling.count_viewer(self.cells, nodes, change, self._moment(self._time, fade), changed):
            self.revision += 1
            if self._veil is not None:
                self._changed.append(changed[:count].copy())
            if len(self._changed) > 1024:  # no frames are being drawn
                self._veil, self._changed = None, []

    def _remember(self, explored: Array, extent: CellRange) -> None:
        self._count(self._land.nodes(np.argwhere(explored)[:, ::-1] + extent[:2]), 0, 0.0)

    def _allocate(self, land: Land) -> None:
        terrain, kinds = self._survey.terrain, (np.uint8, np.int32, np.float32, np.float64)
        self._land, self._extent = land, terrain.extent
        self._grid, self._revision = terrain.grid, terrain.revision
        self.cells = Cells(*(np.zeros(len(land.solid), kind) for kind in kinds))
        self._seen = {}
        self._changed = []
        self._veil = None
        self._levels = 0.0, 0.0, 0.0
        self._level, self._is_new = self._current_level(), True
        self.revision += 1

    def _blank_veil(self) -> Veil:
        first_i, first_j, end_i, end_j = self._extent
        corners = np.column_stack(self._grid.centers([first_i, end_i] * 2, [first_j] * 2 + [end_j] * 2))
        margin = math.ceil(SOFTNESS) + 1
        low = np.floor(corners.min(axis=0) - margin).clip(-COORDINATE_LIMIT, COORDINATE_LIMIT)
        span, step = corners.max(axis=0) + margin - low, 0.5
        while span.prod() / step**2 > _MOST_SAMPLES:
            step *= 2
        columns, rows = np.ceil(span / step / PATCH).astype(int) + 1
        self._patches = np.zeros((rows, columns), np.int64)
        brightness = np.zeros((rows * PATCH, columns * PATCH), np.float32)
        if self.unseen:  # zeros take no memory until they are written
            brightness[:] = self.unseen
        return Veil(brightness, tuple(low.tolist()), step)


def _is_near(land: Land, viewer: Viewer, edits: list[CellRange]) -> bool:
    row, column = divmod(viewer[0], land.columns)
    i, j, reach = land.first_i + column, land.first_j + row, viewer[1] * 1.5 + 2
    return any(a - reach <= i < c + reach and b - reach <= j < d + reach for a, b, c, d in edits)

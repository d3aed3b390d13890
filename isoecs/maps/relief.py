"""Which tiles are ground and which stand on it, where a map does not say.

A cube is ground in one map and a wall in the next, so the art alone cannot tell. The map's lowest floors set
the *ground level*, and each kind of tile is then judged by its outline and by what lies under it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Grid
from isoecs.maps.silhouette import Silhouette
from isoecs.maps.space import Pair

# In units of a diamond's height.
_STEP = 0.6  # ground may be this uneven, and its tufts this high
_THIN = 0.3  # what is laid on the ground may be this thick
_THICKEST_GROUND = 1.75

_BROAD = 0.25  # the share of all floors that a field of blocks needs to be the ground
_RARE = 0.05  # a few low tiles do not set the ground level
_SAMPLES = 2048
_LAYERS_BENEATH = 8
_WIDEST_OBJECT = 12  # cells; wider ones are backdrops

_GROUND_NAMES = re.compile(r"(?<!fore)(?<!back)ground|floor|terrain|\bland\b", re.IGNORECASE)
_UPRIGHT_NAMES = re.compile(
    r"wall|(?<!s)tree|build|house|roof|fence|solid|obstacle|prop|furnit|above|overhead|foreground|fringe",
    re.IGNORECASE,
)


class Stance(NamedTuple):
    """How a tile would stand, and whether it does. `foot` is on the plane, from where it is placed."""

    tall: bool
    foot: Pair
    side: float
    height: float
    block: bool

    def moved(self, by: Pair) -> "Stance":
        return self._replace(foot=(self.foot[0] + by[0], self.foot[1] + by[1]))


class Sheet(NamedTuple):
    """A tile layer, as far as it matters here."""

    name: str
    visible: bool
    cells: Array
    origin: tuple[int, int]
    lift: float
    """How far its offset moves it up the screen."""
    shapes: Sequence[Silhouette]


class _Survey:
    """Some of a layer's cells, every kind among them, and what lies under those."""

    def __init__(self, sheet: Sheet, beneath: Sequence["_Survey"]) -> None:
        self.sheet = sheet
        flat = sheet.cells.ravel()
        filled = np.flatnonzero(flat >= 0)
        self.count = len(filled)
        if self.count > _SAMPLES:
            picked, examples = np.zeros(self.count, bool), np.zeros(len(sheet.shapes), np.intp)
            examples[flat[filled]] = np.arange(self.count)
            picked[examples] = picked[np.random.default_rng(0).integers(self.count, size=_SAMPLES)] = True
            filled = filled[picked]
        j, i = np.divmod(filled, max(sheet.cells.shape[1], 1))
        self.i, self.j, self.kinds = i + sheet.origin[0], j + sheet.origin[1], flat[filled]
        self.surfaces = np.array([shape.surface for shape in sheet.shapes] + [np.nan])
        self.tall = np.zeros(len(sheet.shapes) + 1, bool)
        self.beneath = [(below, below.kinds_at(self.i, self.j)) for below in beneath]
        self.laid = np.zeros(len(filled), bool)
        for below, kinds in self.beneath:
            self.laid |= ~np.isnan(below.surfaces[kinds])

    def kinds_at(self, i: Array, j: Array) -> Array:
        (rows, columns), i, j = self.sheet.cells.shape, i - self.sheet.origin[0], j - self.sheet.origin[1]
        inside = (i >= 0) & (i < columns) & (j >= 0) & (j < rows)
        return np.where(inside, self.sheet.cells[j * inside, i * inside], -1)

    def mostly(self, flags: Array) -> Array:
        """By kind: whether most of its samples are flagged."""
        return np.bincount(self.kinds, flags - 0.5, len(self.sheet.shapes)) > 0

    def amid_equals(self, within: float) -> Array:
        """By sample: whether it is amid floors or blocks as high, as ground is and a wall is not."""
        rows, columns = self.sheet.cells.shape
        left, top = self.sheet.origin
        if min(rows, columns) < 2 or _UPRIGHT_NAMES.search(self.sheet.name):
            return np.zeros(len(self.kinds), bool)
        round_it = np.arange(-1, 2)[:, None]
        i, j = (self.i - left + round_it).clip(0, columns - 1), (self.j - top + round_it).clip(0, rows - 1)
        surfaces = self.surfaces.take(self.sheet.cells.take(j[:, None] * columns + i))
        return np.asarray((surfaces >= self.surfaces[self.kinds] - within).all(axis=(0, 1)))


class Relief:
    def __init__(self, grid: Grid, sheets: Sequence[Sheet]) -> None:
        self._grid = grid
        self._unit = min(grid.cell_size[1], grid.cell_size[0] / 2)
        self._top_down = grid.orientation in ("orthogonal", "hexagonal")
        surveys: list[_Survey] = []
        shown: list[_Survey] = []
        for sheet in sheets:
            surveys.append(_Survey(sheet, shown))
            if sheet.visible and surveys[-1].count:
                shown = sorted([*shown, surveys[-1]], key=lambda survey: survey.count)[-_LAYERS_BENEATH:]
        self._level = self._ground_level([survey for survey in surveys if survey.sheet.visible] or surveys)
        self._lowest = {survey.sheet.name for survey in surveys if (~survey.laid).sum() > survey.laid.sum()}
        self.stances = [self._stances(survey) for survey in surveys]
        """By sheet, then by kind."""

    def loose_stance(self, shape: Silhouette, layer_name: str) -> Stance:
        """Of a picture that is on no cell."""
        # A plain rectangle is a patch of floor or of sky more often than it is a thing.
        panel = shape.density > 0.95 and shape.fills and not _UPRIGHT_NAMES.search(layer_name)
        backdrop = panel or shape.width > _WIDEST_OBJECT * self._grid.cell_size[0]
        return self._stance(shape, not backdrop and self._stands_on_ground(shape, layer_name), shape.foot)

    def late_stance(self, shape: Silhouette, layer_name: str) -> Stance:
        """Of a tile that is added to a layer during play."""
        bare = layer_name in self._lowest
        tall = self._rises(shape, self._level) if bare else self._stands_on_ground(shape, layer_name)
        return self._stance(shape, tall or self._is_named_upright(shape, layer_name), shape.foot)

    def _ground_level(self, surveys: Sequence[_Survey], *, named: bool = False) -> float:
        """The top of the highest broad field of blocks, or else of the lowest floors if they are thin."""
        parts = [np.zeros((3, 0))]
        for survey in (survey for survey in surveys if survey.count):
            surfaces = survey.surfaces[survey.kinds]
            weights = np.full(len(surfaces), survey.count / len(surfaces))
            broad = survey.amid_equals(_THIN * self._unit) & (surfaces <= _THICKEST_GROUND * self._unit)
            parts.append(
                np.array([surfaces, weights, broad])[:, ~np.isnan(surfaces) & (named | ~survey.laid)]
            )
        floors = np.hstack(parts)
        if not floors.size:
            return 0.0
        surfaces, weights, broad = floors[:, np.argsort(-floors[0])]
        shares = weights / weights.sum()
        if (enough := np.cumsum(shares * broad) >= _BROAD / (1 + named)).any():
            return max(float(surfaces[enough.argmax()]), 0.0)
        lowest = float(surfaces[(np.cumsum(shares) >= 1 - _RARE).argmax()])
        return max(lowest, 0.0) if lowest <= _STEP * self._unit else 0.0

    def _stances(self, survey: _Survey) -> list[Stance]:
        sheet, cell_height = survey.sheet, self._grid.cell_size[1]
        level, laid = self._level, survey.mostly(survey.laid)
        if _GROUND_NAMES.search(sheet.name) and not _UPRIGHT_NAMES.search(sheet.name):
            level, laid = max(level, self._ground_level([survey], named=True)), np.zeros_like(laid)
        lift = np.zeros(len(sheet.shapes))
        for below, kinds in survey.beneath:
            lift = np.maximum(lift, survey.mostly(below.tall[kinds]) * (sheet.lift - below.sheet.lift))
        continued = survey.mostly(survey.kinds_at(survey.i, survey.j + 1) >= 0) if survey.count else laid

        stances = []
        for kind, shape in enumerate(sheet.shapes):
            tall = self._stands_on_ground(shape, sheet.name) if laid[kind] else self._rises(shape, level)
            survey.tall[kind] = tall = tall or self._is_named_upright(shape, sheet.name)
            right, down = (0.0, -max(shape.base, 0.0)) if shape.fills and not shape.wide else shape.foot
            down += lift[kind]  # An upper storey stands where the wall under it does.
            if not shape.wide and down < -level - cell_height / 2 - _THIN * self._unit:
                down = -level  # It hangs above its cell.
            elif self._grid.orientation == "orthogonal" and shape.cut_below and not shape.fills:
                down += cell_height * (continued[kind] and shape.crest <= 0 and shape.rim < 0.5)
            stances.append(self._stance(shape, tall, (right, float(down))))
        return stances

    def _rises(self, shape: Silhouette, level: float) -> bool:
        """Whether a tile with nothing under it is higher than the ground around it."""
        step = _STEP * self._unit
        if not shape.fills:
            return min(shape.crest, shape.peak - self._grid.cell_size[1] / 4) > level + step or (
                self._grid.orientation == "orthogonal"
                and shape.height > self._grid.cell_size[1] + level + step
            )
        tufts = min(shape.crest, shape.peak - self._grid.cell_size[1] / 2) - max(shape.surface, level)
        return shape.surface > level + step or tufts > step

    def _stands_on_ground(self, shape: Silhouette, layer_name: str) -> bool:
        width, height = self._grid.cell_size
        thin = _THIN * self._unit
        if shape.crest - max(shape.base, min(shape.crest, 0)) > thin:
            return True
        if self._grid.orientation == "orthogonal" and shape.height > height + thin:
            return not (shape.fills and _GROUND_NAMES.search(layer_name))
        if shape.base > self._level + height and not shape.fills:
            return True  # It hangs on a wall.
        if shape.fills or shape.rim >= 0.3 or shape.density < 0.33:
            return self._is_named_upright(shape, layer_name)
        if self._top_down:
            return shape.height >= 0.6 * height
        return shape.height > max(1.25 * shape.width * height / width, _STEP * self._unit)

    def _is_named_upright(self, shape: Silhouette, layer_name: str) -> bool:
        """Seen from above, a wall is a square like any floor, and only its layer's name tells them apart."""
        return self._top_down and shape.height > 0 and bool(_UPRIGHT_NAMES.search(layer_name))

    def _stance(self, shape: Silhouette, tall: bool, foot: Pair) -> Stance:
        projection = self._grid.projection
        block = shape.fills and not shape.wide
        block = block and shape.peak - self._grid.cell_size[1] / 2 - shape.surface < _STEP * self._unit
        side = 1.0 if block else min(shape.side, _WIDEST_OBJECT)
        top = shape.surface if block else shape.peak - projection.footprint(side, side)[1] / 2
        height = (top + foot[1]) / projection.rise
        if block and height < _THIN:
            height = 1.0  # A flat square that stands for a wall.
        return Stance(bool(tall), foot, side, min(max(height, 0.25), 1000.0), block)

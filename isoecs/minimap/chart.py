"""The map from above at one scale, in pages that are made as they come into view."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Assets
from isoecs.geometry import Grid, Projection
from isoecs.geometry.lattice import axes_of
from isoecs.gui.pixels import Rect
from isoecs.minimap import survey
from isoecs.minimap.survey import ALPHA, HEIGHT, SAMPLES, Affine
from isoecs.render.layers import CellRange, Layer, PictureLayer, Tile, TileLayer

PAGE = 32
"""The side of a page, in pixels."""
_SPARE_PAGES = 512
_WIDEST_RIM = 3  # pixels
_LEVEL = np.zeros((0, 0))
_LEVEL.flags.writeable = False  # as a layer's heights are, so that the kernel is compiled once

Bounds = tuple[float, float, float, float]
"""Left, top, right and bottom, on the plane."""


class _Key(NamedTuple):
    """A layer, and what its tiles look like from above."""

    layer: Layer
    swatches: Array
    boxes: Array
    """For a layer of pictures, the Bounds of each."""


class Chart:
    """Its pixels are the plane's times a scale. Drawing it costs the same on a map of any size."""

    def __init__(self, assets: Assets) -> None:
        self.bounds: Bounds | None = None
        """Round all the tiles, or failing those the pictures."""
        self.revision = 0
        """Grows whenever the picture may have changed."""
        self._assets, self._grid, self._scale = assets, Grid(), 1.0
        self._keys: list[_Key] = []
        self._settings: object = None
        self._revisions: dict[TileLayer, int] = {}
        self._rows: dict[TileLayer, Array] = {}
        self._pages: dict[tuple[int, int], Array] = {}
        self._inks: dict[str, Array] = {}
        self._replaced = len(assets.replaced)

    def update(self, grid: Grid, layers: list[Layer]) -> None:
        """Catch up with the layers, their edits and the images that have been replaced."""
        if len(self._assets.replaced) != self._replaced:
            replaced, self._replaced = self._assets.replaced[self._replaced :], len(self._assets.replaced)
            if [image for image in replaced if self._inks.pop(image, None) is not None]:
                self._settings = None
        settings = [
            (it, len(it.tiles), it.alpha, *it.tint, it.z, *it.offset, getattr(it, "origin", None))
            for it in layers
            if it.on_minimap and it.visible and it.parallax[0] == it.parallax[1] == 1
        ]
        if settings != self._settings or (grid is not self._grid and grid != self._grid):
            self._start_afresh(grid, [each[0] for each in settings])
            self._settings = settings
        for layer, revision in self._revisions.items():
            if layer.revision != revision:
                for cells in layer.edits_since(revision):
                    self._forget(cells, layer)
                self._revisions[layer] = layer.revision
                self._measure()

    def pages(self, scale: float, wanted: Rect) -> Array:
        """The uint32 pixels of a rectangle that is measured in pages."""
        if scale != self._scale:
            self._scale, self._pages = scale, {}
        pixels = np.empty((wanted.height, PAGE, wanted.width, PAGE), np.uint32)
        for row, column in itertools.product(range(wanted.height), range(wanted.width)):
            place = wanted.left + column, wanted.top + row
            page = self._pages.pop(place) if place in self._pages else self._page(*place)
            pixels[row, :, column] = self._pages[place] = page  # last, as the most lately used
        while len(self._pages) > wanted.width * wanted.height + _SPARE_PAGES:
            del self._pages[next(iter(self._pages))]
        return pixels.reshape(wanted.height * PAGE, -1)

    def _start_afresh(self, grid: Grid, layers: list[Layer]) -> None:
        self._grid = grid
        self._keys = [self._key(layer) for layer in layers if not any(getattr(layer, "repeat", ()))]
        self._revisions = {layer: layer.revision for layer in layers if isinstance(layer, TileLayer)}
        self._rows = {layer: _filled_rows(grid, layer, np.s_[:]) for layer in self._revisions}
        self._pages.clear()
        self._measure()

    def _measure(self) -> None:
        self.bounds, self.revision = None, self.revision + 1
        for boxes in (list(self._rows.values()), [key.boxes for key in self._keys]):
            if (every := np.vstack([np.zeros((0, 4)), *boxes]))[:, 0].min(initial=math.inf) < math.inf:
                self.bounds = *every[:, :2].min(axis=0).tolist(), *every[:, 2:].max(axis=0).tolist()
                return

    def _forget(self, cells: CellRange, layer: TileLayer) -> None:
        first_i, first_j, end_i, end_j = cells
        rows = np.s_[first_j - layer.origin[1] : end_j - layer.origin[1]]
        self._rows[layer][rows] = _filled_rows(self._grid, layer, rows)
        corners = self._grid.center_on_plane([first_i, end_i] * 2, [first_j] * 2 + [end_j] * 2)
        pixels = (np.transpose(corners) + layer.offset) * self._scale
        reach = (
            np.multiply(self._grid.cell_size, self._scale) + 2 * _WIDEST_RIM + 1
        )  # heights shade what is near
        (left, top), (right, bottom) = (
            np.array([pixels.min(axis=0) - reach, pixels.max(axis=0) + reach]) // PAGE
        )
        columns, rows_hit = range(int(left), int(right) + 1), range(int(top), int(bottom) + 1)
        for place in [(x, y) for x, y in self._pages if x in columns and y in rows_hit]:
            del self._pages[place]

    def _key(self, layer: Layer) -> _Key:
        layer.check_settings()
        swatches = np.array([self._swatch(tile) for tile in layer.tiles], np.float32).reshape(-1, 5)
        swatches[:, :4] *= np.array([*layer.tint, 255]) * (layer.alpha / 255)
        swatches[:, HEIGHT] += layer.z
        boxes = np.zeros((0, 4))
        if isinstance(layer, PictureLayer):
            spans = np.array([*map(self._span, layer.tiles), (0, 0, 0, 0)])
            places = np.column_stack(self._grid.projection.to_plane(*layer.positions.T)) + layer.offset
            boxes = np.tile(places, 2) + spans[layer.kinds]
        return _Key(layer, swatches, boxes)

    def _swatch(self, tile: Tile) -> tuple[float, ...]:
        """A tile's mean colour, as opaque as the share of a cell that its art would cover, and its height."""
        image, _, (a, b, c, d), _ = tile.frames[0][0] if tile.frames else tile.look
        if image not in self._inks:
            pixels = self._assets.image(image).pixels.reshape(-1, 4)
            stride = len(pixels) // 65536 | 1
            alphas = pixels[::stride, 3] * (stride / 255)
            self._inks[image] = np.append(alphas @ pixels[::stride, :3] / 255, alphas.sum())
        *ink, area = self._inks[image].tolist()
        per_i, per_j = self._grid.lattice[1:3]
        cell_area = abs(per_i[0] * per_j[1] - per_i[1] * per_j[0])
        cover = min(area * abs(a * d - b * c) / cell_area * 1.15, 1.0)  # a tile a little short is still whole
        return *(channel / (area or 1) * cover for channel in ink), cover, tile.box[2] if tile.box else 0.0

    def _span(self, tile: Tile) -> Bounds:
        """Round a picture that lies flat, or round the foot of one that stands, from its place."""
        projection = self._grid.projection
        if tile.box:
            x, y = projection.to_plane(*tile.foot)
            width, height = projection.footprint(max(tile.box[0], 0.7), max(tile.box[1], 0.7))
            return x - width / 2, y - height / 2, x + width / 2, y + height / 2
        width, height = self._assets.info(tile.look.image).size
        corners = np.reshape(tile.look.matrix, (2, 2)) @ [[0, width, 0, width], [0, 0, height, height]]
        return *(corners.min(1) + tile.look.offset), *(corners.max(1) + tile.look.offset)

    def _page(self, column: int, row: int) -> Array:
        cell = self._grid.projection.unit_width * self._scale
        rim = round(min(max(cell / 4, 1), _WIDEST_RIM) * SAMPLES)
        side, step = PAGE * SAMPLES + 4 * rim, 1 / (self._scale * SAMPLES)
        rights, downs = (
            (np.arange(side) + (n * PAGE * SAMPLES - 2 * rim + 0.5)) * step for n in (column, row)
        )
        samples = np.zeros((side, side, 5), np.float32)
        for key in self._keys:
            if isinstance(layer := key.layer, TileLayer):
                corner = rights[0] - layer.offset[0], downs[0] - layer.offset[1]
                to_world = affine(self._grid.projection, corner, step)
                heights = _LEVEL if layer.heights is None else layer.heights
                first = int(layer.origin[0]), int(layer.origin[1])
                survey.lay_cells(
                    samples, to_world, axes_of(self._grid), first, layer.cells, heights, key.swatches
                )
            elif isinstance(layer, PictureLayer):
                self._lay_pictures(samples, rights, downs, layer, key)
        pixels = np.empty((PAGE, PAGE, 4), np.uint8)
        survey.shade(samples, rim, pixels)
        return pixels.view(np.uint32)[..., 0]

    def _lay_pictures(
        self, samples: Array, rights: Array, downs: Array, layer: PictureLayer, key: _Key
    ) -> None:
        """One that stands is a blot on its foot. One that lies flat is itself."""
        columns, rows = np.searchsorted(rights, key.boxes[:, ::2]), np.searchsorted(downs, key.boxes[:, 1::2])
        for n in np.flatnonzero((columns[:, 0] < columns[:, 1]) & (rows[:, 0] < rows[:, 1])).tolist():
            across, down, tile = slice(*columns[n]), slice(*rows[n]), layer.tiles[layer.kinds[n]]
            left, top, right, bottom = key.boxes[n]
            x, y = rights[across] - (left + right) / 2, downs[down, None] - (top + bottom) / 2
            if tile.box:
                inside = np.hypot(x / (right - left), y / (bottom - top)) < 0.42
                laid = inside[..., None] * key.swatches[layer.kinds[n]]
            else:
                laid = self._texels(tile, x, y) * (*np.divide((*layer.tint, 255), 255) * layer.alpha, 0)
            under = samples[down, across]
            under[..., :4] = laid[..., :4] + under[..., :4] * (1 - laid[..., ALPHA, None])
            under[..., HEIGHT] = np.maximum(under[..., HEIGHT], laid[..., HEIGHT])

    def _texels(self, tile: Tile, x: Array, y: Array) -> Array:
        """Samples of a picture, at points of the plane measured from its middle."""
        pixels, (a, b, c, d) = self._assets.image(tile.look.image).pixels, tile.look.matrix
        (height, width, _), area = pixels.shape, a * d - b * c or math.inf
        u, v = (d * x - b * y) / area + width / 2, (a * y - c * x) / area + height / 2
        texels = np.zeros((*u.shape, 5))
        inside = (u >= 0) & (u < width) & (v >= 0) & (v < height)
        texels[inside, :4] = pixels[v[inside].astype(int), u[inside].astype(int)] / 255
        texels[..., :3] *= texels[..., ALPHA, None]
        return texels


def affine(projection: Projection, corner: tuple[float, float], step: float) -> Affine:
    """To the world, from points of the plane that are `step` apart and start at `corner`."""
    x, y = projection.to_world(float(corner[0]), float(corner[1]))
    return x, y, *projection.to_world(step, 0.0), *projection.to_world(0.0, step)


def _filled_rows(grid: Grid, layer: TileLayer, rows: slice) -> Array:
    """The Bounds of the tiles in each of some rows of a layer's cells: infinite and inside out for none."""
    filled = np.pad(layer.cells[rows] >= 0, ((0, 0), (0, 1)))
    first, last = filled.argmax(axis=1), filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)
    i = np.array([first, np.minimum(first + 1, last), last])  # an odd column may stand out
    j = np.arange(len(layer.cells))[rows]
    centers = np.dstack(grid.center_on_plane(i + layer.origin[0], j + layer.origin[1])) + layer.offset
    half = np.divide(grid.cell_size, 2)
    boxes = np.hstack([centers.min(axis=0) - half, centers.max(axis=0) + half])
    boxes[~filled.any(axis=1)] = math.inf, math.inf, -math.inf, -math.inf
    return boxes

"""Flat ground, composed into pages at its own scale and only then resampled, which leaves no seams."""

import itertools
import math
from collections.abc import Hashable
from typing import Literal, NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.render import resample
from isoecs.render.art import Art
from isoecs.render.atlas import EMPTY
from isoecs.render.culling import Batch
from isoecs.render.materials import MATERIAL
from isoecs.render.placing import Placer
from isoecs.render.records import AUTOMATIC, BACKDROP, FLOOR, ITEM, NORMAL, TILE, UNRANKED
from isoecs.render.resample import Planes, Style, Window
from isoecs.render.spatial import Rect
from isoecs.render.view import View

PAGE_WIDTH, PAGE_HEIGHT = TILE, 4 * TILE  # one tile wide, so that a tile's ground is one run of memory
_MOST_COMPOSED = 2048 * 2048
_PAGES_REMEMBERED = 8192
_PLAIN = np.array([(0, 0, 0, NORMAL)], MATERIAL)
_tokens = itertools.count()

Place = tuple[int, int]


class _Page(NamedTuple):
    token: int
    source: Window
    animated: list[tuple[Placer, int]]

    @property
    def key(self) -> Hashable:
        return "page", self.token, *(placer.frames[kind] for placer, kind in self.animated)


class Sheet:
    """Consecutive layers whose flat tiles share a material class, a height and a parallax."""

    def __init__(self, material: int, art: Art, view: View) -> None:
        self.material = material
        self.parts: list[tuple[Placer, int | None]] = []
        """Each layer, and the one material class to take from it, or None for all."""
        self._art, self._view = art, view
        self._pages: dict[tuple[Style, Place], _Page] = {}
        self._empty: set[Hashable] = set()
        self._slots = np.zeros(0, int)
        self._last: tuple[Hashable, Array] = None, np.zeros(0, ITEM)

    def forget(self, rect: Rect) -> None:
        """Drop the pages that show any of a rectangle."""
        left, top, right, bottom = rect
        self._last = None, self._last[1]
        for key, (_, source, _) in list(self._pages.items()):
            if source[0] < right and source[2] > left and source[1] < bottom and source[3] > top:
                del self._pages[key]

    def items(self, style: Style, window: Window, threads: int) -> Array:
        """An item for each page that shows in a window of the output."""
        columns = range(window[0] // PAGE_WIDTH, (window[2] - 1) // PAGE_WIDTH + 1)
        rows = range(window[1] // PAGE_HEIGHT, (window[3] - 1) // PAGE_HEIGHT + 1)
        atlas, (known, items) = self._art.atlas, self._last
        state = style, columns, rows, *(tuple(placer.frames.values()) for placer, _ in self.parts)
        if (state, atlas.generation) == known:
            atlas.touch(self._slots)
        else:
            items = self._items(style, columns, rows, threads)
            self._last, self._slots = ((state, atlas.generation), items), items["stamp"].astype(int)
        return items

    def _items(self, style: Style, columns: range, rows: range, threads: int) -> Array:
        if len(self._pages) > _PAGES_REMEMBERED:
            self._pages.clear()
            self._empty.clear()
        keys = {(column, row): self._page(style, (column, row)).key for row in rows for column in columns}
        slots = {
            place: EMPTY if key in self._empty else self._art.atlas.find(key) for place, key in keys.items()
        }
        if missing := [place for place, slot in slots.items() if slot is None]:
            slots.update(self._compose(style, missing, threads))
        stamps = [slot for slot in slots.values() if slot != EMPTY]
        items = np.zeros(len(stamps), ITEM)
        z = self.parts[0][0].layer.z
        for name, value in {
            "stamp": stamps,
            "material": self.material,
            "flags": BACKDROP | FLOOR,
            "id": -1,
            "rank": UNRANKED,
            **dict.fromkeys(["z0", "z1"], z),
            **dict.fromkeys(["red", "green", "blue", "alpha"], 1),
            **dict.fromkeys(["shading", "blend"], AUTOMATIC),
        }.items():
            items[name] = value
        return items

    def _page(self, style: Style, place: Place) -> _Page:
        if (page := self._pages.get((style, place))) is None:
            source = _source_of(_window_of([place]), style.zoom)
            animated = [(placer, kind) for placer, _ in self.parts for kind in placer.animated_in(source)]
            page = self._pages[style, place] = _Page(next(_tokens), source, animated)
        return page

    def _compose(self, style: Style, places: list[Place], threads: int) -> dict[Place, int]:
        """Draw some pages, together where that wastes little."""
        left, top, right, bottom = window = _window_of(places)
        area = (right - left) * (bottom - top)
        if len(places) > 1 and (
            area > 2 * len(places) * PAGE_WIDTH * PAGE_HEIGHT or area / style.zoom**2 > _MOST_COMPOSED
        ):
            places = sorted(places, key=lambda place: place if right - left > bottom - top else place[::-1])
            half = len(places) // 2
            return self._compose(style, places[:half], threads) | self._compose(style, places[half:], threads)

        source = _source_of(window, style.zoom)
        affine = np.array([[1, 0, source[0]], [0, 1, source[1]]]) * style.zoom

        def draw(showing: Literal["color", "normals", "emissive"]) -> list[Array]:
            whole = self._draw(style._replace(zoom=1.0, showing=showing), source, threads)
            pages = (resample.warp(whole, affine, _window_of([place]), style.smooth) for place in places)
            return [page.copy() for page in pages]  # the view's canvas is about to be used again

        keys, colors = [self._page(style, place).key for place in places], draw("color")
        if not len(self._view.items):
            self._empty.update(keys)
            return dict.fromkeys(places, EMPTY)
        stamps = self._art.atlas.stamps.take(np.unique(self._view.items["stamp"]))
        pages = [Planes(color, *_window_of([place])[:2]) for place, color in zip(places, colors, strict=True)]
        for n, each in enumerate(draw("normals") if stamps["mapped"].any() else ()):
            if (each[each[..., 3] > 0, :3] != resample.LEVEL).any():
                pages[n] = pages[n]._replace(normals=each[..., :3], mapped=True)
        for n, each in enumerate(draw("emissive") if stamps["emissive"].any() else ()):
            if each[..., 0].any():
                pages[n] = pages[n]._replace(emissive=each[..., 0])
        return {
            place: self._art.atlas.add(key, page)
            for place, key, page in zip(places, keys, pages, strict=True)
        }

    def _draw(self, style: Style, window: Window, threads: int) -> Array:
        """The layers' flat tiles, with straight alpha."""
        view = self._view
        rect = view.aim(self._art, style, window, threads)
        batches = [Batch(placer.ground(rect, material)) for placer, material in self.parts]
        for batch in batches:
            batch.items["material"] = 0  # the page as a whole is blended and lit as its class says
            if style.showing != "color":
                batch.items["red"] = batch.items["green"] = batch.items["blue"] = 1
        view.cull(self._art, _PLAIN, batches)
        view.place_lights()
        view.rasterize()
        composed = view.composite()
        return composed if composed.view(np.uint32).min() >= 0xFF000000 else resample.straight(composed)


def _window_of(places: list[Place]) -> Window:
    columns, rows = zip(*places, strict=True)
    return (
        min(columns) * PAGE_WIDTH,
        min(rows) * PAGE_HEIGHT,
        (max(columns) + 1) * PAGE_WIDTH,
        (max(rows) + 1) * PAGE_HEIGHT,
    )


def _source_of(window: Window, zoom: float) -> Window:
    """The pixels at zoom 1 that resampling reads for a window."""
    margin = 0 if zoom == 1 else math.ceil(1 / zoom) + 2
    left, top = (math.floor(edge / zoom) - margin for edge in window[:2])
    right, bottom = (math.ceil(edge / zoom) + margin for edge in window[2:])
    return left, top, right, bottom

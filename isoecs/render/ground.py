"""Flat ground, composed into pages at its own scale and only then resampled, which leaves no seams."""

import itertools
from collections import deque
from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.render import scaling
from isoecs.render.art import Art
from isoecs.render.atlas import EMPTY
from isoecs.render.culling import MARGIN, Batch
from isoecs.render.materials import MATERIAL
from isoecs.render.pages import (
    AHEAD,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Place,
    Spans,
    beyond,
    hull,
    places_in,
    source_of,
    spans_of,
    spans_reading,
    strips_ahead,
    window_of,
)
from isoecs.render.placing import Placer
from isoecs.render.records import AUTOMATIC, BACKDROP, FLOOR, ITEM, NORMAL, UNRANKED
from isoecs.render.resample import LEVEL, Style, Window
from isoecs.render.scaling import Fit, Planes
from isoecs.render.spatial import Rect
from isoecs.render.view import View

_MOST_COMPOSED = 1024 * 1024  # pixels at once, which then stay in the processor's cache
_STYLES_REMEMBERED, _PAGES_REMEMBERED, _CAMERAS = 24, 2048, 4
_PAGES_TO_A_THREAD = 8
_PAGES_TO_A_STEP = 3
_PIXELS_TO_A_STEP = 8  # of scrolling: a column of pages takes up to seven steps to make
_PLAIN = np.array([(0, 0, 0, NORMAL)], MATERIAL)
_tokens = itertools.count()

Part = tuple[Placer, int | None]
"""A layer, and the one material class to take from it, or None for all."""


class _Page(NamedTuple):
    token: Hashable
    source: Window
    animated: list[tuple[Placer, int]]
    """The kinds of tile in it that have frames, each of which gives it another key."""
    empty: set[Hashable]
    """The keys under which it was found to show nothing."""

    @property
    def key(self) -> Hashable:
        if not self.animated:
            return self.token
        return self.token, *(placer.frames[kind] for placer, kind in self.animated)


class Sheet:
    """Consecutive layers whose flat tiles share a material class, a height and a parallax."""

    def __init__(self, material: int, parts: list[Part], art: Art, view: View) -> None:
        self.material, self.parts, self.art, self._view = material, parts, art, view
        self._styles: dict[Style, _Pages] = {}

    def forget(self, rect: Rect) -> None:
        """Drop the pages that show any of a rectangle."""
        for pages in self._styles.values():
            pages.forget(rect)

    def items(self, style: Style, window: Window, threads: int) -> Array:
        """An item for each page that shows in a window of the output."""
        pages = self._styles.pop(style) if style in self._styles else _Pages(self, style)
        self._styles[style] = pages  # the latest is last
        if len(self._styles) > _STYLES_REMEMBERED:
            del self._styles[next(iter(self._styles))]
        return pages.items(window, threads)

    def tiles(self, source: Window) -> list[Batch]:
        """Each layer's flat tiles that may draw on a window at zoom 1."""
        rect = source[0] - MARGIN, source[1] - MARGIN, source[2] + MARGIN, source[3] + MARGIN
        batches = [Batch(placer.ground(rect, material)) for placer, material in self.parts]
        for batch in batches:
            batch.items["material"] = 0  # the page as a whole is blended and lit as its class says
        return batches

    def draw(self, style: Style, source: Window, tiles: list[Batch], threads: int) -> Planes | None:
        """A window at zoom 1, valid until the next call, or None if nothing is in it."""
        view = self._view

        def picture(showing: Literal["color", "normals", "emissive"]) -> Array:
            view.aim(self.art, style._replace(zoom=1.0, showing=showing), source, threads)
            view.cull(self.art, _PLAIN, tiles)
            if showing != "color":
                view.items["red"] = view.items["green"] = view.items["blue"] = 1
            view.place_lights()
            view.rasterize()
            return view.composite()

        planes = Planes(picture("color"), source[0], source[1], premultiplied=True)
        if not len(view.items):
            return None
        stamps, slots = self.art.atlas.stamps, view.items["stamp"]
        is_mapped, glows = stamps["mapped"].take(slots).any(), stamps["emissive"].take(slots).any()
        if not (is_mapped or glows):
            return planes
        return planes._replace(  # copied, since each picture is painted over the last
            color=planes.color.copy(),
            normals=picture("normals").copy() if is_mapped else None,
            emissive=picture("emissive") if glows else None,
        )


class _Pages:
    """A sheet's pages in one style."""

    def __init__(self, sheet: Sheet, style: Style) -> None:
        self._sheet, self._style, self._atlas = sheet, style, sheet.art.atlas
        self._pages: dict[Place, _Page] = {}
        self._state: Hashable = None  # the atlas's generation and the animations' frames
        self._slots: dict[Place, int] = {}  # of the pages that have been looked up in that state
        self._shown: dict[Spans, Array] = {}  # the items last given to each camera
        self._windows: deque[Window] = deque(maxlen=_CAMERAS)
        self._prepared: deque[tuple[Spans, Spans]] = deque(maxlen=_CAMERAS)  # ways that have all their pages
        self._steps: Iterator[bool] = iter(())

    def forget(self, rect: Rect) -> None:
        columns, rows = spans_reading(rect, self._style.zoom)
        is_small = len(columns) * len(rows) < len(self._pages)
        for place in places_in(columns, rows) if is_small else list(self._pages):
            if place[0] in columns and place[1] in rows:
                self._pages.pop(place, None)
                self._slots.pop(place, None)
        self._start_afresh()

    def items(self, window: Window, threads: int) -> Array:
        spans = spans_of(window)
        if len(self._pages) > _PAGES_REMEMBERED + 4 * len(spans[0]) * len(spans[1]):
            self._pages, self._state = {}, None
        state = self._atlas.generation, *(tuple(placer.frames.values()) for placer, _ in self._sheet.parts)
        if state != self._state:
            self._state, self._slots = state, {}
            self._start_afresh()
        if (items := self._shown.get(spans)) is None:
            items = self._shown[spans] = self._items(places_in(*spans), threads)
            if len(self._shown) > _CAMERAS:
                del self._shown[next(iter(self._shown))]
        else:  # a frame that has new pages to paint has enough to do
            self._atlas.touch(items["stamp"])
            self._look_ahead(window)
        self._windows.append(window)
        return items

    def _start_afresh(self) -> None:
        self._shown, self._steps = {}, iter(())
        self._prepared.clear()

    def _items(self, places: list[Place], threads: int) -> Array:
        """For those pages that are not empty."""
        self._atlas.touch(np.array([self._slots.get(place, EMPTY) for place in places]))
        if missing := self._missing(places):
            self._compose_all(missing, threads)
        slots = np.array([self._slots[place] for place in places])
        page = np.zeros(1, ITEM)
        page["material"], page["flags"] = self._sheet.material, BACKDROP | FLOOR
        page["id"], page["rank"] = -1, UNRANKED
        page["z0"] = page["z1"] = self._sheet.parts[0][0].layer.z
        page["red"] = page["green"] = page["blue"] = page["alpha"] = 1
        page["shading"] = page["blend"] = AUTOMATIC
        items = page.repeat(np.count_nonzero(slots != EMPTY))
        items["stamp"] = slots[slots != EMPTY]
        return items

    def _missing(self, places: list[Place]) -> list[Place]:
        """Look pages up, and return those that are yet to be made."""
        missing = []
        for place in itertools.filterfalse(self._slots.__contains__, places):
            page = self._page(place)
            if (slot := EMPTY if (key := page.key) in page.empty else self._atlas.find(key)) is None:
                missing.append(place)
            else:
                self._slots[place] = slot
        return missing

    def _page(self, place: Place) -> _Page:
        if (page := self._pages.get(place)) is None:
            source = source_of(window_of(place, place), self._style.zoom)
            animated = [
                (placer, kind) for placer, _ in self._sheet.parts for kind in placer.animated_in(source)
            ]
            page = self._pages[place] = _Page(("page", next(_tokens)), source, animated, set())
        return page

    def _look_ahead(self, window: Window) -> None:
        """Do a little toward the pages that a scroll is about to need, so that no one frame makes many."""
        if window in self._windows:
            return
        moves = [(window[0] - before[0], window[1] - before[1]) for before in self._windows]
        across, down = min(moves, key=lambda move: abs(move[0]) + abs(move[1]))
        speed, heading = abs(across) + abs(down), (spans_of(window), spans_of(beyond(window, across, down)))
        if not 0 < speed < AHEAD or heading in self._prepared:
            return
        for _ in range(1 + speed // _PIXELS_TO_A_STEP):
            if next(self._steps, False):
                continue
            unmade = filter(None, map(self._missing, strips_ahead(window, across, down)))
            if (strip := next(unmade, None)) is None:
                self._prepared.append(heading)
                return
            self._steps = self._in_steps(strip)

    def _in_steps(self, strip: list[Place]) -> Iterator[bool]:
        """Make some pages, pausing after each small part of the work."""
        tiles = self._sheet.tiles(source_of(hull(strip), self._style.zoom))
        yield True
        at_once = max(round(_PAGES_TO_A_STEP * min(self._style.zoom, 1) ** 2), 1)
        for first in range(0, len(strip), at_once):
            if places := self._missing(strip[first : first + at_once]):
                self._compose(places, tiles, 1)
                yield True

    def _compose_all(self, places: list[Place], threads: int) -> None:
        """Make some pages, together where that wastes little."""
        left, top, right, bottom = window = hull(places)
        area, zoom = (right - left) * (bottom - top), self._style.zoom
        if len(places) > 1 and (
            area > 2 * len(places) * PAGE_WIDTH * PAGE_HEIGHT or area / zoom**2 > _MOST_COMPOSED
        ):
            places = sorted(places, key=lambda place: place if right - left > bottom - top else place[::-1])
            self._compose_all(places[: len(places) // 2], threads)
            self._compose_all(places[len(places) // 2 :], threads)
        else:
            self._compose(places, self._sheet.tiles(source_of(window, zoom)), threads)

    def _compose(self, places: list[Place], tiles: list[Batch], threads: int) -> None:
        style, pages = self._style, [self._page(place) for place in places]
        planes = self._sheet.draw(style, source_of(hull(places), style.zoom), tiles, threads)
        if planes is None:
            for page in pages:
                page.empty.add(page.key)
            self._slots.update(dict.fromkeys(places, EMPTY))
            return
        for place, page in zip(places, pages, strict=True):
            tilts, glows = _maps_in(planes, page.source)
            parts = True, False, tilts, glows
            self._slots[place] = self._atlas.reserve(page.key, window_of(place, place), parts, tilts)
        fit = Fit(style.zoom, style.zoom, smooth=style.smooth and style.zoom != 1)
        threads = min(threads, 1 + len(places) // _PAGES_TO_A_THREAD)
        scaling.write(self._atlas.memory, [self._slots[place] for place in places], planes, fit, threads)


def _maps_in(planes: Planes, source: Window) -> tuple[bool, bool]:
    """Whether any of a window of composed planes is not level, and whether any glows."""
    left, top, right, bottom = source
    part = np.s_[top - planes.top : bottom - planes.top, left - planes.left : right - planes.left]
    tilts = False
    if planes.normals is not None:
        normals = planes.normals[part]
        tilts = bool((abs(normals[..., :3] - normals[..., 3:] / 255 * LEVEL) >= 1).any())
    return tilts, planes.emissive is not None and bool(planes.emissive[part][..., 0].any())

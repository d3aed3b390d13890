"""Flat ground, composed into pages at its own scale and only then resampled, which leaves no seams."""

import itertools
import math
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.render import scaling
from isoecs.render.art import Art
from isoecs.render.atlas import EMPTY
from isoecs.render.culling import MARGIN, Batch
from isoecs.render.materials import MATERIAL
from isoecs.render.placing import Placer
from isoecs.render.records import AUTOMATIC, BACKDROP, FLOOR, ITEM, NORMAL, TILE, UNRANKED
from isoecs.render.resample import LEVEL, Style, Window
from isoecs.render.scaling import Fit, Planes
from isoecs.render.spatial import Rect
from isoecs.render.view import View

PAGE_WIDTH, PAGE_HEIGHT = TILE, 4 * TILE  # one tile wide, so that a tile's ground is one run of memory
_MOST_COMPOSED = 1024 * 1024  # pixels at once, which then stay in the processor's cache
_PAGES_REMEMBERED = 8192
_PAGES_TO_A_THREAD = 8
_AHEAD = 2 * TILE  # how far beyond a scrolling window pages are made, in pixels
_PIXELS_TO_A_STEP = 6  # of scrolling: a column of pages takes about ten steps to make
_PLAIN = np.array([(0, 0, 0, NORMAL)], MATERIAL)
_tokens = itertools.count()

Place = tuple[int, int]


class _Page(NamedTuple):
    token: Hashable
    source: Window
    animated: list[tuple[Placer, int]]

    @property
    def key(self) -> Hashable:
        if not self.animated:
            return self.token
        return self.token, *(placer.frames[kind] for placer, kind in self.animated)


class _Shown(NamedTuple):
    spans: tuple[range, range] | None
    items: Array
    slots: Array


_NOTHING_SHOWN = _Shown(None, np.zeros(0, ITEM), np.zeros(0, int))


class Sheet:
    """Consecutive layers whose flat tiles share a material class, a height and a parallax."""

    def __init__(self, material: int, art: Art, view: View) -> None:
        self.material = material
        self.parts: list[tuple[Placer, int | None]] = []
        """Each layer, and the one material class to take from it, or None for all."""
        self._art, self._view = art, view
        self._pages: dict[tuple[Style, Place], _Page] = {}
        self._empty: set[Hashable] = set()
        self._state: Hashable = None
        self._slots: dict[Place, int] = {}  # of the pages that have been looked up in that state
        self._shown = _NOTHING_SHOWN
        self._windows: deque[Window] = deque(maxlen=4)  # the latest, from every camera
        self._prepared: Hashable = None  # the last way to have had all its pages made
        self._steps: Iterator[bool] = iter(())

    def forget(self, rect: Rect) -> None:
        """Drop the pages that show any of a rectangle."""
        left, top, right, bottom = rect
        self._state = None
        for key, (_, source, _) in list(self._pages.items()):
            if source[0] < right and source[2] > left and source[1] < bottom and source[3] > top:
                del self._pages[key]

    def items(self, style: Style, window: Window, threads: int) -> Array:
        """An item for each page that shows in a window of the output."""
        atlas, spans = self._art.atlas, _spans(window)
        state = style, atlas.generation, *(tuple(placer.frames.values()) for placer, _ in self.parts)
        if state != self._state:
            self._state, self._slots, self._shown, self._steps = state, {}, _NOTHING_SHOWN, iter(())
        if spans != self._shown.spans:
            slots = self._slots_of(style, _places(*spans), threads)
            self._shown = _Shown(spans, self._items(slots), slots)
        else:  # a frame that has new pages to paint has enough to do
            atlas.touch(self._shown.slots)
            self._look_ahead(style, window)
        self._windows.append(window)
        return self._shown.items

    def _items(self, slots: Array) -> Array:
        page = np.zeros(1, ITEM)
        page["material"], page["flags"] = self.material, BACKDROP | FLOOR
        page["id"], page["rank"] = -1, UNRANKED
        page["z0"] = page["z1"] = self.parts[0][0].layer.z
        page["red"] = page["green"] = page["blue"] = page["alpha"] = 1
        page["shading"] = page["blend"] = AUTOMATIC
        items = page.repeat(len(slots))
        items["stamp"] = slots
        return items

    def _slots_of(self, style: Style, places: list[Place], threads: int) -> Array:
        """The stamps of those pages that are not empty."""
        if len(self._pages) > _PAGES_REMEMBERED:
            self._pages.clear()
            self._empty.clear()
            self._slots.clear()
        self._art.atlas.touch(np.array([self._slots.get(place, EMPTY) for place in places]))
        if missing := self._missing(style, places):
            self._compose_all(style, missing, threads)
        slots = np.array([self._slots[place] for place in places])
        return np.asarray(slots[slots != EMPTY])

    def _missing(self, style: Style, places: list[Place]) -> list[Place]:
        """Look pages up, and return those that are yet to be made."""
        missing = []
        for place in itertools.filterfalse(self._slots.__contains__, places):
            key = self._page(style, place).key
            if (slot := EMPTY if key in self._empty else self._art.atlas.find(key)) is None:
                missing.append(place)
            else:
                self._slots[place] = slot
        return missing

    def _page(self, style: Style, place: Place) -> _Page:
        if (page := self._pages.get((style, place))) is None:
            source = _source_of(_window_of(place, place), style.zoom)
            animated = [(placer, kind) for placer, _ in self.parts for kind in placer.animated_in(source)]
            page = self._pages[style, place] = _Page(("page", next(_tokens)), source, animated)
        return page

    def _look_ahead(self, style: Style, window: Window) -> None:
        """Do a little toward the pages that a scroll is about to need, so that no one frame makes many."""
        if window in self._windows:
            return
        moves = [(window[0] - before[0], window[1] - before[1]) for before in self._windows]
        across, down = min(moves, key=lambda move: abs(move[0]) + abs(move[1]))
        speed = abs(across) + abs(down)
        heading = self._state, _spans(window), _spans(_beyond(window, across, down))
        if not 0 < speed < _AHEAD or heading == self._prepared:
            return
        for _ in range(1 + speed // _PIXELS_TO_A_STEP):
            if not next(self._steps, False):
                strips = (self._missing(style, strip) for strip in _strips_ahead(window, across, down))
                if not (strip := next(filter(None, strips), None)):
                    self._prepared = heading
                    return
                self._steps = self._in_steps(style, strip)

    def _in_steps(self, style: Style, strip: list[Place]) -> Iterator[bool]:
        tiles, source = [], _source_of(_hull(strip), style.zoom)
        for batch in self._tiles(source):
            tiles.append(batch)
            yield True
        for place in strip:
            if self._missing(style, [place]):
                self._compose(style, [place], tiles, 1)
                yield True

    def _compose_all(self, style: Style, places: list[Place], threads: int) -> None:
        """Draw some pages, together where that wastes little."""
        left, top, right, bottom = window = _hull(places)
        area = (right - left) * (bottom - top)
        if len(places) > 1 and (
            area > 2 * len(places) * PAGE_WIDTH * PAGE_HEIGHT or area / style.zoom**2 > _MOST_COMPOSED
        ):
            places = sorted(places, key=lambda place: place if right - left > bottom - top else place[::-1])
            self._compose_all(style, places[: len(places) // 2], threads)
            self._compose_all(style, places[len(places) // 2 :], threads)
        else:
            self._compose(style, places, list(self._tiles(_source_of(window, style.zoom))), threads)

    def _tiles(self, source: Window) -> Iterator[Batch]:
        """Each layer's flat tiles that may draw on a window at zoom 1."""
        left, top, right, bottom = source
        for placer, material in self.parts:
            items = placer.ground((left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN), material)
            items["material"] = 0  # the page as a whole is blended and lit as its class says
            yield Batch(items)

    def _compose(self, style: Style, places: list[Place], tiles: list[Batch], threads: int) -> None:
        atlas, source = self._art.atlas, _source_of(_hull(places), style.zoom)
        pages = [self._page(style, place) for place in places]

        def draw(showing: Literal["color", "normals", "emissive"]) -> Array:
            return self._draw(style._replace(zoom=1.0, showing=showing), source, tiles, threads)

        planes = Planes(draw("color"), source[0], source[1], premultiplied=True)
        if not len(self._view.items):
            self._empty.update(page.key for page in pages)
            self._slots.update(dict.fromkeys(places, EMPTY))
            return
        stamps = self._view.items["stamp"]
        is_mapped, glows = (atlas.stamps[name].take(stamps).any() for name in ("mapped", "emissive"))
        if is_mapped or glows:  # the view's canvas is about to be used again
            planes = planes._replace(
                color=planes.color.copy(),
                normals=draw("normals").copy() if is_mapped else None,
                emissive=draw("emissive") if glows else None,
            )
        for place, page in zip(places, pages, strict=True):
            tilts, glow = _maps_in(planes, page.source) if is_mapped or glows else (False, False)
            self._slots[place] = atlas.reserve(
                page.key, _window_of(place, place), (True, False, tilts, glow), tilts
            )
        fit = Fit(style.zoom, style.zoom, smooth=style.smooth and style.zoom != 1)
        threads = min(threads, 1 + len(places) // _PAGES_TO_A_THREAD)
        scaling.write(atlas.memory, [self._slots[place] for place in places], planes, fit, threads)

    def _draw(self, style: Style, window: Window, tiles: list[Batch], threads: int) -> Array:
        """Premultiplied, and valid until the next call."""
        view = self._view
        view.aim(self._art, style, window, threads)
        view.cull(self._art, _PLAIN, tiles)
        if style.showing != "color":
            view.items["red"] = view.items["green"] = view.items["blue"] = 1
        view.place_lights()
        view.rasterize()
        return view.composite()


def _maps_in(planes: Planes, source: Window) -> tuple[bool, bool]:
    """Whether any of a window of composed planes is not level, and whether any glows."""
    left, top, right, bottom = source
    part = np.s_[top - planes.top : bottom - planes.top, left - planes.left : right - planes.left]
    tilts = False
    if planes.normals is not None:
        normals = planes.normals[part]
        tilts = bool((abs(normals[..., :3] - normals[..., 3:] / 255 * LEVEL) >= 1).any())
    return tilts, planes.emissive is not None and bool(planes.emissive[part][..., 0].any())


def _spans(window: Window) -> tuple[range, range]:
    """The columns and the rows of the pages that a window meets."""
    left, top, right, bottom = window
    return (
        range(left // PAGE_WIDTH, (right - 1) // PAGE_WIDTH + 1),
        range(top // PAGE_HEIGHT, (bottom - 1) // PAGE_HEIGHT + 1),
    )


def _beyond(window: Window, across: int, down: int) -> Window:
    x, y = _AHEAD * ((across > 0) - (across < 0)), _AHEAD * ((down > 0) - (down < 0))
    return window[0] + x, window[1] + y, window[2] + x, window[3] + y


def _strips_ahead(window: Window, across: int, down: int) -> list[list[Place]]:
    """The columns of pages that a window is moving toward, nearest first, and then the row."""
    columns, rows = _spans(window)
    far_columns, far_rows = _spans(_beyond(window, across, down))
    new_columns = [column for column in far_columns if column not in columns][:: -1 if across < 0 else 1]
    return [
        *(_places([column], rows) for column in new_columns),
        *(_places(far_columns, [row]) for row in far_rows if row not in rows),
    ]


def _places(columns: Sequence[int], rows: Sequence[int]) -> list[Place]:
    return [(column, row) for row in rows for column in columns]


def _hull(places: list[Place]) -> Window:
    columns, rows = zip(*places, strict=True)
    return _window_of((min(columns), min(rows)), (max(columns), max(rows)))


def _window_of(first: Place, last: Place) -> Window:
    return (
        first[0] * PAGE_WIDTH,
        first[1] * PAGE_HEIGHT,
        (last[0] + 1) * PAGE_WIDTH,
        (last[1] + 1) * PAGE_HEIGHT,
    )


def _source_of(window: Window, zoom: float) -> Window:
    """The pixels at zoom 1 that resampling reads for a window."""
    left, top, right, bottom = window
    margin = 0 if zoom == 1 else math.ceil(1 / zoom) + 2
    return (
        math.floor(left / zoom) - margin,
        math.floor(top / zoom) - margin,
        math.ceil(right / zoom) + margin,
        math.ceil(bottom / zoom) + margin,
    )

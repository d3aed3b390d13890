"""Cutting frames out of the one big image that holds them."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError

from .image import Anchor, Bounds, Box, Image, ImageInfo, check_size, checked_anchor, content_bounds
from .sheet import Sheet

_checked_anchor = functools.lru_cache(16)(checked_anchor)  # most frames of a sheet have the same


class Cut(NamedTuple):
    """Where a frame's pixels lie on the page, and where they belong in the frame."""

    place: tuple[int, int]
    kept: tuple[int, int]
    """The width and height that trimming left, before any turn."""
    offset: tuple[int, int]
    size: tuple[int, int]
    anchor: Anchor | None = None
    rotated: bool = False
    """It lies on the page turned a quarter clockwise."""
    triangles: tuple[tuple[Anchor, ...], ...] = ()
    """Where frames are packed as polygons, the part of the page that is its own."""

    @property
    def bounds(self) -> Bounds:
        (x, y), (width, height) = self.place, self.kept[::-1] if self.rotated else self.kept
        return x, y, x + width, y + height

    def check(self) -> None:
        check_size(*self.size)
        _checked_anchor(self.anchor)
        (x, y), (width, height) = self.offset, self.kept
        if not (0 <= x <= self.size[0] - width and 0 <= y <= self.size[1] - height):
            raise InvalidValueError(
                f"its {self.kept} pixels at {self.offset} are outside its sourceSize {self.size}"
            )

    def of(self, page: Array) -> Array:
        left, top, right, bottom = self.bounds
        part = page[top:bottom, left:right]
        if self.triangles:
            part = part.copy()
            part[~self._inside()] = 0
        return np.rot90(part) if self.rotated else part

    def _inside(self) -> Array:
        """Which pixels of its bounds have their centres in one of its triangles."""
        left, top, right, bottom = self.bounds
        inside = np.zeros((bottom - top, right - left), bool)
        for corners in np.subtract(self.triangles, (left, top)):
            (x0, y0), (x1, y1) = (
                np.array([np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))])
                .clip(0, inside.shape[::-1])
                .astype(int)
            )
            x, y = np.arange(x0, x1) + 0.5, np.arange(y0, y1)[:, None] + 0.5
            edges = zip(corners, np.roll(corners, 1, axis=0) - corners, strict=True)
            sides = np.array([across * (y - py) - down * (x - px) for (px, py), (across, down) in edges])
            inside[y0:y1, x0:x1] |= (sides >= 0).all(axis=0) | (sides <= 0).all(axis=0)
        return inside


@dataclass(eq=False)
class Atlas:
    """A sheet and the cuts that give its images, by name."""

    sheet: Sheet
    cuts: Mapping[str, Cut]
    read_page: Callable[[], Image]
    box: Box | None = None

    def image(self, name: str) -> Image:
        """A frame at its untrimmed size."""
        page, cut = self.read_page(), self.cuts[name]
        (x, y), (width, height) = cut.offset, cut.kept

        def untrimmed(layer: Array) -> Array:
            frame = np.zeros((cut.size[1], cut.size[0], *layer.shape[2:]), layer.dtype)
            frame[y : y + height, x : x + width] = cut.of(layer)
            return frame

        return page.each_layer(untrimmed, cut.anchor, self.box)

    def info(self, name: str) -> ImageInfo:
        cut = self.cuts[name]
        return ImageInfo(cut.size, cut.anchor, self.box, self._contents[name])

    @functools.cached_property
    def _contents(self) -> dict[str, Bounds]:
        """Frames of one size share their bounds, so as to infer one anchor and box. Slices do not."""
        pixels, slices = self.read_page().pixels, set(self.sheet.slices.values())
        groups = {name: name if name in slices else cut.size for name, cut in self.cuts.items()}
        alike: defaultdict[tuple[object, tuple[int, int], tuple[int, int]], list[Cut]] = defaultdict(list)
        for name, cut in self.cuts.items():
            alike[groups[name], cut.offset, cut.kept].append(cut)
        shared: dict[object, Bounds] = {}
        for (group, (x, y), _), cuts in alike.items():
            left, top, right, bottom = content_bounds(
                functools.reduce(np.maximum, (cut.of(pixels) for cut in cuts))
            )
            if right:
                own = left + x, top + y, right + x, bottom + y
                lefts, tops, rights, bottoms = zip(own, shared.get(group, own), strict=True)
                shared[group] = min(lefts), min(tops), max(rights), max(bottoms)
        return {name: shared.get(group, (0, 0, 0, 0)) for name, group in groups.items()}

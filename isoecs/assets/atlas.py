"""Cutting frames out of the one big image that holds them."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.errors import ContentError, InvalidValueError

from .image import Anchor, Bounds, Box, Image, ImageInfo, check_size, checked_anchor, content_bounds
from .sheet import Sheet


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
    """A sheet and the cuts that give its images, by name. All cuts are checked to be within the page."""

    sheet: Sheet
    cuts: Mapping[str, Cut]
    path: Path
    size: tuple[int, int]
    read_page: Callable[[], Image]
    box: Box | None = None

    def __post_init__(self) -> None:
        for name, cut in self.cuts.items():
            try:
                self._check(cut)
            except InvalidValueError as error:
                frame = name.removeprefix(f"{self.sheet.name}/")
                raise ContentError(f'{self.sheet.origin}: frame "{frame}": {error}') from None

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
                old = shared.get(group, own)
                shared[group] = (
                    min(old[0], own[0]),
                    min(old[1], own[1]),
                    max(old[2], own[2]),
                    max(old[3], own[3]),
                )
        return {name: shared.get(group, (0, 0, 0, 0)) for name, group in groups.items()}

    def _check(self, cut: Cut) -> None:
        check_size(*cut.size)
        checked_anchor(cut.anchor)
        left, top, right, bottom = cut.bounds
        if not (0 <= left <= right <= self.size[0] and 0 <= top <= bottom <= self.size[1]):
            raise InvalidValueError(
                f"it covers x {left}..{right}, y {top}..{bottom}, which is outside {self.path.name}"
                f" ({self.size[0]} x {self.size[1]})"
            )
        if any(
            not 0 <= at <= whole - kept
            for at, kept, whole in zip(cut.offset, cut.kept, cut.size, strict=True)
        ):
            raise InvalidValueError(
                f"its {cut.kept} pixels at {cut.offset} are outside its sourceSize {cut.size}"
            )

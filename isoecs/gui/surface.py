"""Pictures that are ready to be laid, and what they are laid on."""

import functools
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.gui.blend import BLOCK, blend_runs, find_runs
from isoecs.gui.pixels import Rect, Rgba, packed
from isoecs.render.frame import Edges
from isoecs.render.underlay import NO_LOG, NOT_KEPT, Underlay, flattened

_BAND = 32  # rows of one colour: few enough to stay in the processor's cache


class Stamp:
    """A premultiplied picture. It is known by its identity, so one whose pixels change needs a new Stamp."""

    __slots__ = ("height", "pixels", "runs", "width")

    def __init__(self, pixels: Array, runs: Array | None = None) -> None:
        self.pixels = pixels
        """H x W uint32, contiguous."""
        self.height, self.width = pixels.shape
        self.runs = _whole(self.width, self.height) if runs is None else runs
        """The parts of it that are worth blending."""

    @classmethod
    def of(cls, pixels: Pixels) -> "Stamp":
        """It shares the pixels where it can."""
        return cls(np.require(pixels, np.uint8, ["C", "W"]).view(np.uint32).reshape(pixels.shape[:2]))

    def trim(self) -> None:
        """Skip its clear parts from now on: worth it for one that is laid many times."""
        runs = np.empty((self.height * (self.width // (2 * BLOCK) + 1), 4), np.int32)
        self.runs = runs[: find_runs(self.pixels, runs)].copy()


@functools.lru_cache(1024)
def _whole(width: int, height: int) -> Array:
    return np.array([[0, height, 0, width]], np.int32)


class Stroke(NamedTuple):
    """A stamp in its place."""

    stamp: Stamp
    x: int
    y: int
    opacity: int
    """Out of 255."""
    edges: Edges
    """The part of it that shows, which is never empty."""


def stroke(stamp: Stamp, x: int, y: int, clip: Rect, opacity: float = 1.0) -> list[Stroke]:
    """One Stroke, or none if nothing of it would show."""
    (left, top, width, height), edges = clip, (x, y, x + stamp.width, y + stamp.height)
    if x < left or y < top or edges[2] > left + width or edges[3] > top + height:
        edges = max(left, x), max(top, y), min(left + width, edges[2]), min(top + height, edges[3])
    if edges[0] < edges[2] and edges[1] < edges[3] and opacity > 0:
        return [Stroke(stamp, x, y, 255 if opacity >= 1 else round(opacity * 255), edges)]
    return []


def filling(rect: Rect, color: Rgba, opacity: float = 1.0) -> list[Stroke]:
    band = _band(-(-rect.width // 64) * 64, color)
    tops = range(rect.top, rect.bottom, _BAND)
    return [each for top in tops for each in stroke(band, rect.left, top, rect, opacity)]


@functools.lru_cache(64)
def _band(width: int, color: Rgba) -> Stamp:
    return Stamp(np.full((_BAND, width), packed(color), np.uint32))


def extent(strokes: list[Stroke]) -> Edges:
    """Round some strokes, of which there must be one at least."""
    lefts, tops, rights, bottoms = zip(*[each.edges for each in strokes], strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def repaint(pixels: Array, left: int, top: int, strokes: list[Stroke], part: Edges) -> None:
    """Make part of a picture, whose corner is at `left` and `top`, show these strokes and nothing else."""
    x0, y0, x1, y1 = part
    pixels[y0 - top : y1 - top, x0 - left : x1 - left] = 0
    words, stride = pixels.reshape(-1), pixels.shape[1]
    for stamp, x, y, opacity, (first, upper, end, lower) in strokes:
        if first < x1 and x0 < end and upper < y1 and y0 < lower:
            clip = max(first, x0) - left, max(upper, y0) - top, min(end, x1) - left, min(lower, y1) - top
            blend_runs(
                words, stride, clip, stamp.pixels, stamp.runs, x - left, y - top, opacity, NO_LOG, NOT_KEPT
            )


def merged(strokes: list[Stroke]) -> tuple[Stamp, int, int]:
    """Some strokes as one picture, and where its corner is."""
    left, top, right, bottom = part = extent(strokes)
    pixels = np.empty((bottom - top, right - left), np.uint32)
    repaint(pixels, left, top, strokes, part)
    return Stamp(pixels), left, top


class Surface:
    """A frame, whose rows may be strided, and the underlay that keeps what is drawn over."""

    def __init__(self, frame: Pixels, underlay: Underlay | None = None) -> None:
        self.words = flattened(frame) if underlay is None else underlay.watch(frame)
        self.stride, self.underlay = frame.strides[0] // 4, underlay
        self.height, self.width, _ = frame.shape

    @property
    def bounds(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    def lay(self, strokes: list[Stroke]) -> None:
        words, stride, underlay = self.words, self.stride, self.underlay
        for each in strokes:
            stamp, x, y, opacity, edges = each
            left, top, right, bottom = edges
            if left < 0 or top < 0 or right > self.width or bottom > self.height:
                edges = max(left, 0), max(top, 0), min(right, self.width), min(bottom, self.height)
            if underlay is None:
                blend_runs(words, stride, edges, stamp.pixels, stamp.runs, x, y, opacity, NO_LOG, NOT_KEPT)
                continue
            log = underlay.reserve((right - left + 2) * (bottom - top) + 2 * len(stamp.runs))
            underlay.length = blend_runs(
                words, stride, edges, stamp.pixels, stamp.runs, x, y, opacity, log, underlay.length
            )
            underlay.patches.append((each, left, top, right, bottom))

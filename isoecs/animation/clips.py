"""From sheets and their rules to the tables that playback reads."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Assets, Sheet, Tag
from isoecs.errors import ContentError
from isoecs.render.buffers import grown

from . import facings
from .catalog import Catalog
from .facings import View
from .layers import Figures, Stack
from .playback import CLIP, FREE, STEP, TRACK
from .sets import AnimationSet, ClipRule, Mode

_SHORTEST_FRAME = 1e-3
_NO_RULES = AnimationSet()


class Request(NamedTuple):
    """The fields of an Animation that decide what it plays."""

    sheet: str
    clip: str
    mode: Mode | None
    reverse: bool
    layers: tuple[str, ...]


class Cues(NamedTuple):
    clip: str
    events: list[tuple[str, int]]
    """The name and frame of each in one period, in order."""


class Clips:
    """Each clip that has been asked for, by number. `code` turns an image's name into what a step holds."""

    def __init__(self, assets: Assets, sets: Catalog[AnimationSet], code: Callable[[str], int]) -> None:
        self._assets, self._sets, self._code = assets, sets, code
        self._figures = Figures(assets)
        self._sources: set[str] = set()
        self._replaced, self._revision = len(assets.replaced), sets.revision
        self._clear()

    def catch_up(self) -> bool:
        """Start afresh if a sheet or a set has changed, and say whether that made the numbers void."""
        if self._replaced == len(self._assets.replaced) and self._revision == self._sets.revision:
            return False
        replaced = set(self._assets.replaced[self._replaced :])
        is_void = self._revision != self._sets.revision or not replaced.isdisjoint(self._sources)
        self._replaced, self._revision = len(self._assets.replaced), self._sets.revision
        if is_void:
            self._figures.forget(replaced)
            self._clear()
        return is_void

    def names(self, name: str) -> list[str]:
        return facings.clip_names(*self._source(name))

    def number(self, request: Request) -> int:
        if request not in self._numbers:
            self._numbers[request] = self._build(request)
        return self._numbers[request]

    def _clear(self) -> None:
        self.reels = np.zeros(0, CLIP), np.zeros(0, TRACK), np.zeros(0, STEP)
        self.cues: list[Cues] = []
        """By track."""
        self._counts = [0, 0, 0]
        self._numbers: dict[Request, int] = {}

    def _source(self, name: str) -> tuple[Sheet, AnimationSet]:
        rules = self._sets.get(name) or _NO_RULES
        self._sources.add(rules.sheet or name)
        return self._assets.sheet(rules.sheet or name), rules

    def _build(self, request: Request) -> int:
        sheet, rules = self._source(request.sheet)
        name = request.clip or next(iter(facings.clip_names(sheet, rules)), "")
        rule, views = rules.clips.get(name, ClipRule()), facings.views_of(sheet, rules, name)
        edges = facings.boundaries([view.bearing or 0 for view in views])
        angles = [edge * math.tau / facings.TURN for edge in (edges[-1] - facings.TURN, *edges)]
        steps: list[tuple[float, int, int, int]] = []
        tracks, cues = [], []
        for view, low, high in zip(views, angles, angles[1:], strict=False):
            tag = _tag(sheet, view)
            _check_events(sheet, name, rule, len(tag.frames))
            images = [self._code(image) for image in self._images(sheet, view, request.layers)]
            order, count = _order(tag, request.mode or rule.mode, request.reverse != rule.reverse)
            ends = np.cumsum([max(tag.durations[frame], _SHORTEST_FRAME) / rule.speed for frame in order])
            ends = np.maximum(ends, np.arange(1, len(ends) + 1) * _SHORTEST_FRAME / 10)
            periods, last = divmod(count - 1, len(order))
            length = periods * ends[-1] + ends[last] if count else math.inf
            first = self._counts[2] + len(steps)
            flip = FREE if view.bearing is None else view.flip
            tracks.append((low, high, ends[-1], length, first, first + len(order), flip))
            events: list[tuple[str, int]] = []
            for frame, until in zip(order, ends, strict=True):
                events += [(event, frame) for event, frames in rule.events.items() if frame in frames]
                steps.append((until, images[frame], frame, len(events)))
            cues.append(Cues(name, events))
        clip = max(track[3] for track in tracks), self._counts[1], self._counts[1] + len(tracks)
        self.cues += cues
        self.reels = self._append(0, [clip]), self._append(1, tracks), self._append(2, steps)
        return self._counts[0] - 1

    def _append(self, reel: int, records: Sequence[tuple[object, ...]]) -> Array:
        start = self._counts[reel]
        end = self._counts[reel] = start + len(records)
        array = grown(self.reels[reel], end)
        array[start:end] = records
        return array

    def _images(self, body: Sheet, view: View, layers: Sequence[str]) -> list[str]:
        """The image for each frame of a view, with its layers on."""
        frames = _tag(body, view).frames
        behind, before = list[tuple[str, ...]](), [frames]
        for layer in layers:
            sheet, rules = self._source(layer)
            if sheet.clips and body.clips and sheet.facings != body.facings:
                raise ContentError(
                    f"{sheet.origin}: it has {sheet.facings} facings, but the body has {body.facings}"
                )
            if len(own := _tag(sheet, view).frames) not in (1, len(frames)):
                raise ContentError(
                    f'{sheet.origin}: "{view.tag or layer}" has {len(own)} frames,'
                    f" but the body has {len(frames)}"
                )
            is_behind = view.bearing is not None and facings.nearest_point(view.bearing) in rules.behind
            (behind if is_behind else before).append(own * (len(frames) // len(own)))
        for images in (*behind, *before) if layers else ():
            self._sources.update(images)
        stacks = zip(*behind, *before, strict=True)
        return [self._figures.name(Stack(stack, stack[len(behind)])) for stack in stacks]


def _tag(sheet: Sheet, view: View) -> Tag:
    return Tag(sheet.frames, sheet.durations) if view.tag is None else sheet.tag(view.tag)


def _order(tag: Tag, mode: Mode | None, reverse: bool) -> tuple[list[int], int]:
    """The frames of one period, and how many steps are played in all: 0 for no end."""
    order = list(range(len(tag.frames)))[:: -1 if reverse else 1]
    bounces = len(order) > 1 and (mode == "pingpong" or tag.direction.startswith("pingpong"))
    passes = {None: tag.repeat, "once": 2 if bounces else 1}.get(mode, 0)
    if not bounces:
        return order, passes * len(order)
    return order + order[-2:0:-1], passes and passes * (len(order) - 1) + 1  # a turning frame shows once


def _check_events(sheet: Sheet, clip: str, rule: ClipRule, count: int) -> None:
    for event, frames in rule.events.items():
        if max(frames, default=0) >= count:
            raise ContentError(
                f'{sheet.origin}: clip "{clip}": event "{event}" is on frame {max(frames)},'
                f" but its frames run from 0 to {count - 1}"
            )

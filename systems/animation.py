"""Playing each Animation on its Sprite."""

import math

import numpy as np

from isoecs.animation import AnimationFinished, AnimationSet, FrameEvent, playback
from isoecs.animation.catalog import Catalog
from isoecs.animation.clips import Clips, Request
from isoecs.animation.playback import NEWS, NO_CLIP, PLAYHEAD
from isoecs.arrays import Array
from isoecs.components import Animation, Sprite, Transform
from isoecs.errors import naming
from isoecs.render.buffers import grown

from .base import RenderSystem
from .renderer import Renderer
from .rows import NO_ROWS, union

_CODED = ("sheet", "clip", "mode", "layers", "playing")


class AnimationSystem(RenderSystem):
    name = "animation"

    def __init__(self, renderer: Renderer, sets: Catalog[AnimationSet]) -> None:
        super().__init__(renderer)
        self._table, self._sprites = self.world.table(Animation), self.world.table(Sprite)
        self._transforms = self.world.table(Transform)
        self.clips = Clips(renderer.assets, sets, lambda image: self._sprites.code("image", image))
        self._watcher = self._table.watch()
        self._grid = renderer.grid
        self._rows = self._unsettled = NO_ROWS
        self._heads, self._news = np.zeros(0, PLAYHEAD), np.zeros(0, NEWS)
        self._known = np.zeros((0, len(_CODED) + 1), np.int32)
        self._scratch = np.zeros(0, np.int64)

    def process(self, dt: float) -> None:
        if len(self._table) or len(self._rows):
            self.settle()
            self._announce(self._play(self._rows, dt))

    def settle(self) -> None:
        """Start the clips that have been asked for, with no time passing."""
        if not (len(self._table) or len(self._rows)):
            return
        # Kept until they are done, so that a row with a bad name is met again once that is put right.
        rows = self._unsettled = union(self._unsettled, self._watcher.take())
        if self.clips.catch_up() or self._grid is not self.renderer.grid:
            rows = self._unsettled = union(rows, self._rows)
            self._known[:], self._grid = -1, self.renderer.grid
        if not len(rows):
            return
        table, columns = self._table, self._table.columns
        self._reserve(len(table.present))
        codes = tuple(columns[name] for name in _CODED)
        count, turnover = playback.find_stale(
            rows, table.present, codes, columns["reverse"], self._known, self._heads, self._scratch
        )
        if turnover or len(self._rows) != len(table):
            self._rows = np.flatnonzero(table.present)
        if count:
            self._start(self._scratch[:count].copy())
        self._unsettled = NO_ROWS
        rows = rows[table.present[rows]]
        for entity in self.world.entity_of_row[rows[~self._sprites.present[rows]]].tolist():
            self.world.add(entity, Sprite(""))
        self._play(rows, 0.0)

    def _reserve(self, capacity: int) -> None:
        if (before := len(self._heads)) < capacity:
            self._heads, self._known = grown(self._heads, capacity), grown(self._known, capacity)
            self._news, self._scratch = np.zeros(capacity, NEWS), np.zeros(capacity, np.int64)
            self._heads["clip"][before:] = NO_CLIP

    def _start(self, rows: Array) -> None:
        table, columns = self._table, self._table.columns
        sheets, names, modes, layers, playing = map(table.values, _CODED)
        keys = list(zip(*(columns[name][rows].tolist() for name in (*_CODED, "reverse")), strict=True))
        outcomes = {}
        for key, row in dict(zip(keys, rows.tolist(), strict=True)).items():
            sheet, clip, mode, layer, before, reverse = key
            with naming(f"entity {table.entity(row)}: Animation"):
                number = self.clips.number(
                    Request(sheets[sheet], names[clip], modes[mode], reverse, layers[layer])
                )
            restarts = playing[before] not in (None, names[clip])
            outcomes[key] = number, restarts, table.code("playing", names[clip])
        numbers, restarts, columns["playing"][rows] = np.array([outcomes[key] for key in keys]).T
        restarted, heads = rows[restarts > 0], self._heads
        columns["finished"][restarted] = False
        # A time that was written along with the clip is where to start it.
        is_kept = (heads["clip"][restarted] != NO_CLIP) & (
            columns["time"][restarted] != heads["time"][restarted]
        )
        columns["time"][restarted[~is_kept]] = 0
        heads["clip"][rows] = numbers
        self._known[rows] = np.array([columns[name][rows] for name in (*_CODED, "reverse")]).T

    def _play(self, rows: Array, dt: float) -> Array:
        own, sprites, transforms = self._table.columns, self._sprites, self._transforms
        projection = self._grid.projection
        turn = -math.atan2(projection.right_per_y, projection.right_per_x)
        changes, reports = playback.play(
            rows,
            dt,
            (own["time"], own["speed"], own["frame"], own["finished"]),
            (sprites.columns["image"], sprites.columns["flip"]),
            (transforms.present, transforms.columns["heading"], turn),
            self._heads,
            self.clips.reels,
            self._scratch,
            self._news,
        )
        if changes:
            sprites.touch(self._scratch[:changes])
        return self._news[:reports]

    def _announce(self, news: Array) -> None:
        """Oldest entity first. One that a handler has despawned is heard from no more."""
        if not len(news):
            return
        world, events = self.world, list[FrameEvent | AnimationFinished]()
        entities = world.entity_of_row[news["row"]].tolist()
        for entity, (_, track, first, end, finished) in sorted(zip(entities, news.tolist(), strict=True)):
            clip, cues = self.clips.cues[track]
            events += [FrameEvent(entity, clip, *cues[cue % len(cues)]) for cue in range(first, end)]
            if finished:
                events.append(AnimationFinished(entity, clip))
        for event in events:
            if event.entity in world:
                world.emit(event)

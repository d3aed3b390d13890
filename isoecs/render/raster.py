"""Deciding what shows: each tile takes its items from front to back, and an opaque pixel closes its place.

Items come in the key's order. Before one is drawn, any later one that is in fact nearer is drawn first, but
only at the pixels that the two share: a depth-first sort, run on 64 pixels at a time in bit masks. So the
order at a pixel depends on nothing but the items that cover it, and cycles of boxes come out right.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, unsigned
from isoecs.render.buffers import aligned, first_free, use_up_to
from isoecs.render.crew import GO_ON, SHORT, Job
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    equal_bytes,
    ints,
    load,
    load_bytes,
    minimum,
    minimum_bytes,
    prefetch,
    ramp,
    scratch,
    store,
    to_bits,
    where,
    words,
)
from isoecs.render.native import Arguments, defer
from isoecs.render.order import BEHIND, BY_DEPTH
from isoecs.render.records import (
    BOTTOM,
    END,
    FIRST,
    IS_CLOSED,
    MASK_COLUMN,
    MASK_KIND,
    MASKS,
    ONLY_COVERS,
    PIECE,
    STRIPS,
    TILE,
    TOP,
    TRAITS,
    Bins,
    Fragments,
    Lens,
    Room,
    Scene,
)
from isoecs.render.rivals import STEP, SUSPECT, find_suspects, keep_nearer, next_rival
from isoecs.render.stamps import OPAQUE, SHOWN
from isoecs.render.surface import Corner, corner_of, corner_texel, fills, hides

_ROW_NUMBERS = np.arange(TILE + 1, dtype=np.uint64) * np.uint64(0x0101010101010101)
_AHEAD = 4  # entries whose records are fetched while this one is drawn


class _Job(NamedTuple):
    bins: Bins
    areas: Array
    room: Room
    in_doubt: bool
    """Whether the key's order may be wrong anywhere."""
    bits: Array
    """The atlas as uint64."""
    mask_rows: Array
    """The fragments' masks as uint64."""


class _Search(NamedTuple):
    """Working space for one tile, with a row for each worker."""

    steps: Array
    suspects: Array
    wanted: Array
    """[step, row]: the pixels at which each waiting item is to be drawn."""
    taken: Array
    """[entry, row]: the pixels at which each item has been drawn out of its turn."""


class Sheets(NamedTuple):
    """All that the raster writes in."""

    fragments: Fragments
    search: _Search
    mask_rows: Array

    @classmethod
    def new(cls, threads: int, room: int) -> "Sheets":
        count, rows = threads * room, (threads, room, TILE)
        masks, spans = aligned((count, TILE, STRIPS), np.uint8), aligned((count, 2, STRIPS), np.int32)
        fragments = Fragments(np.zeros((0, 3), np.int64), np.zeros(count, PIECE), masks, spans)
        steps, suspects = np.zeros((threads, room), STEP), np.zeros((threads, room), SUSPECT)
        search = _Search(steps, suspects, aligned(rows, np.uint64), aligned(rows, np.uint64))
        return cls(fragments, search, masks.view(np.uint64))

    def fitting(self, tiles: int, threads: int, room: int) -> "Sheets":
        had = self.search.steps.shape
        sheets = (
            self
            if threads <= had[0] and room <= had[1]
            else Sheets.new(max(threads, had[0]), max(room, had[1]))
        )
        if len(sheets.fragments.tiles) == tiles:
            return sheets
        return sheets._replace(fragments=sheets.fragments._replace(tiles=np.zeros((tiles, 3), np.int64)))


def job(
    lens: Lens, scene: Scene, bins: Bins, areas: Array, room: Room, in_doubt: bool, sheets: Sheets
) -> Job:
    """Find the fragments that show in a tile's area. However many there are, none is dropped."""
    work = _Job(bins, areas, room, in_doubt, scene.texels.view(np.uint64), sheets.mask_rows)
    return _bind, (lens, scene, work, sheets.search, sheets.fragments)


@inline
def _mask_of(rects: Array, index: int, corner: Corner, kind: int) -> tuple[int, int, int]:
    """Where the tile's row 0 is in an item's SHOWN or OPAQUE mask, how far on its next column is, and the shift."""
    across, column = corner.left - rects[index, 0] + TILE, rects[index, MASK_COLUMN]
    start = (
        rects[index, MASKS]
        + kind * rects[index, MASK_KIND]
        + (across >> 6) * column
        + corner.top
        - rects[index, 1]
    )
    return start, 0 if fills(rects, index, corner.left, corner.top) else column, across & (TILE - 1)


@inline
def _mask_rows(bits: Array, mask: tuple[int, int, int], row: int) -> Lanes:
    """Eight rows of a mask. One with no next column is known to be full, and is not read."""
    start, column, shift = mask
    if not column:
        return ~words(0)
    return load(bits, start + row) >> shift | load(bits, start + column + row) << 1 << (TILE - 1 - shift)


@inline
def _close_outside(lens: Lens, corner: Corner, area: Record, closed: Array) -> None:
    left, right = max(lens.clip[0] - corner.left, area.left), min(lens.clip[2] - corner.left, area.right)
    top, bottom = max(lens.clip[1] - corner.top, area.top), min(lens.clip[3] - corner.top, area.bottom)
    full = ~np.uint64(0)
    outside = words(~(full << np.uint64(left) & full >> np.uint64(TILE - right)))
    for row in range(0, TILE, WIDTH):
        rows = ramp() + row
        store(closed, row, where((rows >= top) & (rows < bottom), outside, full))


@inline
def _keep(rows: Array, top: int, bottom: int, masks: Array, start: int, flip: int) -> bool:
    """Keep the pixels that are set in another mask or, with a `flip` of -1, clear. Says whether any is left."""
    left = words(0)
    for row in range(top, bottom, WIDTH):
        pixels = load(rows, row) & (load(masks, start + row) ^ flip)
        store(rows, row, pixels)
        left |= pixels
    return bool(to_bits(left != 0))


@inline
def _want(
    scene: Scene, bits: Array, index: int, corner: Corner, closed: Array, step: Record, rows: Array
) -> bool:
    """Narrow a step to an item's rows, write the open pixels that the item has there, and say whether it has any."""
    step.top = top = max(step.top, (scene.rects[index, 1] - corner.top) & -WIDTH)
    step.bottom = bottom = min(step.bottom, scene.rects[index, 3] - corner.top)
    mask, found = _mask_of(scene.rects, index, corner, SHOWN), words(0)
    for row in range(top, bottom, WIDTH):
        pixels = _mask_rows(bits, mask, row) & ~load(closed, row)
        store(rows, row, pixels)
        found |= pixels
    return bool(to_bits(found != 0))


@inline
def _take_out_of_turn(suspect: Record, taken: Array, step: Record, rows: Array) -> bool:
    """Note the pixels that an item is drawn at early, less any where it already was. Says whether any is left."""
    for row in range(0, TILE * (not suspect.has_taken), WIDTH):
        store(taken, row, words(0))
    suspect.has_taken = True
    any_left = _keep(rows, step.top, step.bottom, taken, 0, -1)
    for row in range(step.top, step.bottom, WIDTH):
        store(taken, row, load(taken, row) | load(rows, row))
    return any_left


@inline
def _write_spans(fragments: Fragments, piece: int, firsts: Lanes, lasts: Lanes, spare: Array) -> bool:
    """Record the rows that each strip uses, and say whether there are any.

    Each byte of `firsts` is a candidate for its strip's first row, and of `lasts` for 254 less its last.
    """
    store(spare, 0, firsts)
    store(spare, WIDTH, lasts)
    first = last = ints(255)
    for lane in range(WIDTH):
        first, last = minimum(first, load_bytes(spare, lane)), minimum(last, load_bytes(spare, WIDTH + lane))
    store(fragments.spans, (piece * 2 + TOP) * STRIPS, minimum(first, 255 - last))
    store(fragments.spans, (piece * 2 + BOTTOM) * STRIPS, 255 - last)
    return bool(to_bits(last != 255))


@inline
def _draw(
    scene: Scene,
    job: _Job,
    index: int,
    corner: Corner,
    step: Record,
    rows: Array,
    closed: Array,
    drawn: Record,
    piece: int,
) -> tuple[Lanes, Lanes]:
    """Make a piece of the wanted pixels that are still open, and return what `_write_spans` needs."""
    item = scene.items[unsigned(index)]
    closes = hides(item)
    opaque, firsts, lasts = _mask_of(scene.rects, index, corner, OPAQUE), ~words(0), ~words(0)
    for row in range(step.top, step.bottom, WIDTH):
        pixels = load(rows, row) & ~load(closed, row)
        store(job.mask_rows, piece * TILE + row, pixels)
        if closes:
            store(closed, row, load(closed, row) | pixels & _mask_rows(job.bits, opaque, row))
        numbers, unused = load(_ROW_NUMBERS, row), equal_bytes(pixels, words(0))
        firsts = minimum_bytes(firsts, numbers | unused)
        lasts = minimum_bytes(lasts, ~load(_ROW_NUMBERS, row + 1) | unused)
    stamp = scene.stamps[unsigned(item.stamp)]
    drawn.item, drawn.flags, drawn.patched = index, item.flags, False
    drawn.color, drawn.stride = corner_texel(scene, index, corner) + stamp.color - stamp.start, stamp.width
    return firsts, lasts


@inline
def _is_full(closed: Array) -> bool:
    every = load(closed, 0)
    for row in range(WIDTH, TILE, WIDTH):
        every &= load(closed, row)
    return not to_bits(~every != 0)


@inline
def _raster(
    tile: int, worker: int, lens: Lens, scene: Scene, job: _Job, search: _Search, fragments: Fragments
) -> int:
    steps, suspects = search.steps[worker], search.suspects[worker]
    wanted, taken, closed = search.wanted[worker], search.taken[worker], scratch(TILE, np.uint64)
    spare, corner, area = scratch(2 * WIDTH, np.uint64), corner_of(lens, tile), job.areas[tile]
    entries = job.bins.entries[job.bins.starts[tile] : job.bins.starts[tile + 1]]
    if len(entries) >= job.room.size:
        return SHORT
    tangled = job.in_doubt and find_suspects(scene, entries, suspects)
    _close_outside(lens, corner, area, closed)
    fragments.tiles[tile, FIRST] = piece = first_free(job.room, worker)
    front, depth = -1, -1  # the last entry to have had its turn, and the last step that waits
    while depth >= 0 or front + 1 < len(entries):
        step, rows, verdict = steps[depth + 1], wanted[depth + 1], BEHIND
        if depth < 0:
            front += 1
            ahead = entries[min(front + _AHEAD, len(entries) - 1)]
            prefetch(scene.rects, ahead * 8)
            prefetch(scene.items, ahead)
            step.entry, step.top, step.bottom, step.ranked_only = front, area.top, area.bottom, False
            if scene.rects[entries[front], TRAITS] & ONLY_COVERS:
                continue
        elif tangled:
            verdict = next_rival(lens, scene, entries, suspects, steps[depth], step)
        if depth < 0 or verdict != BEHIND:  # it waits in its turn, if it has any open pixel here
            index = entries[step.entry]
            waits = _want(scene, job.bits, index, corner, closed, step, rows)
            if waits and depth >= 0:
                waits = _keep(rows, step.top, step.bottom, wanted, depth * TILE, 0)
                if waits and verdict == BY_DEPTH:
                    keep_nearer(lens, scene, entries, corner, step, steps[depth], rows)
                waits = waits and _take_out_of_turn(suspects[step.entry], taken[step.entry], step, rows)
            elif waits and tangled and suspects[front].has_taken:
                waits = _keep(rows, step.top, step.bottom, taken, front * TILE, -1)
            step.cursor = front + 1
            depth += waits
            continue
        if piece == (worker + 1) * job.room.size:
            return SHORT
        index, drawn = entries[steps[depth].entry], fragments.pieces[piece]
        firsts, lasts = _draw(scene, job, index, corner, steps[depth], wanted[depth], closed, drawn, piece)
        piece += _write_spans(fragments, piece, firsts, lasts, spare)
        depth -= 1
        if scene.items[index].alpha == 1 and _is_full(closed):
            break
    fragments.tiles[tile, END], fragments.tiles[tile, IS_CLOSED] = piece, _is_full(closed)
    use_up_to(job.room, worker, piece)
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _raster, arguments)

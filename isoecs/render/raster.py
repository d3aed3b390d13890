"""Deciding what shows: each tile takes its items from front to back, and an opaque pixel closes its place.

Items come in the key's order. Before one is drawn, any later one that is in fact nearer is drawn first, but
only at the pixels that the two share: a depth-first sort, run on 64 pixels at a time in bit masks. So the
order at a pixel depends on nothing but the items that cover it, and cycles of boxes come out right.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.buffers import Buffers
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    floats,
    ints,
    load,
    minimum,
    scratch,
    store,
    to_bits,
    where,
    words,
)
from isoecs.render.order import BEHIND, BY_DEPTH, TOUCHING, is_irregular, is_nearer
from isoecs.render.parallel import share, take
from isoecs.render.records import (
    BACKDROP,
    BOTTOM,
    COVER,
    END,
    FIRST,
    GROUP,
    GROUPS,
    NORMAL,
    PIECE,
    STRIPS,
    TILE,
    TOP,
    UNRANKED,
    Bins,
    Fragments,
    Lens,
    Scene,
    record,
)
from isoecs.render.stamps import OPAQUE, SHOWN, mask_column
from isoecs.render.surface import Corner, corner_of, corner_texel, position, surface_of

_STEP = record(("i8", "entry", "cursor", "top", "bottom"), ("?", "ranked_only"))
"""An item that waits for those nearer than it: how far the search has got, and the rows that it wants."""


class _Search(NamedTuple):
    """Working space for one tile, with a row for each worker."""

    steps: Array
    wanted: Array
    """[step, row]: the pixels at which each waiting item is to be drawn."""
    taken: Array
    """[entry, row]: the pixels at which each item is drawn or waiting."""
    next_suspect: Array
    """[entry]: the first entry from it on that may be nearer than an earlier one of regular shape."""


def rasterize(buffers: Buffers, threads: int, lens: Lens, scene: Scene, bins: Bins) -> Fragments:
    """Find the fragments that show. However many there are, none is dropped."""
    counts = np.diff(bins.starts).reshape(lens.rows, lens.columns)
    most, room = int(counts.max()) + 1, int(counts.sum(axis=1).max()) + TILE
    search = _Search(
        buffers.get("steps", threads * most, _STEP).reshape(threads, most),
        buffers.get("wanted", threads * most, np.uint64, TILE).reshape(threads, most, TILE),
        buffers.get("taken", threads * most, np.uint64, TILE).reshape(threads, most, TILE),
        buffers.get("suspects", threads * most, np.int64).reshape(threads, most),
    )
    tiles = buffers.get("tiles", counts.size, np.int64, 3)
    while True:
        total = room * lens.rows
        fragments = Fragments(
            tiles,
            buffers.get("pieces", total, PIECE),
            buffers.get("masks", total, np.uint8, TILE, STRIPS),
            buffers.get("spans", total, np.int32, 3, STRIPS),
        )
        mask_rows, bits = fragments.masks.view(np.uint64), scene.texels.view(np.uint64)
        share(threads, _raster, lens, scene, bits, bins, fragments, mask_rows, search)
        band_ends = tiles[lens.columns - 1 :: lens.columns, END]
        if (band_ends < room * np.arange(1, lens.rows + 1)).all():
            return fragments
        room *= 2  # items that are split between two orders make more pieces than there are entries


@inline
def _mask_rows(scene: Scene, bits: Array, index: int, corner: Corner, kind: int, row: int) -> Lanes:
    """Eight rows of an item's SHOWN or OPAQUE mask, shifted to the tile."""
    stamp = scene.stamps[scene.items[index].stamp]
    across = corner.left - scene.rects[index, 0] + TILE
    down = corner.top - scene.rects[index, 1] + row
    low = load(bits, mask_column(stamp, kind, across // TILE) + down)
    high = load(bits, mask_column(stamp, kind, across // TILE + 1) + down)
    return low >> across % TILE | high << 1 << (TILE - 1 - across % TILE)


@inline
def _rows_of(scene: Scene, index: int, corner: Corner) -> tuple[int, int]:
    return max(scene.rects[index, 1] - corner.top, 0), min(scene.rects[index, 3] - corner.top, TILE)


@inline
def _close_outside(lens: Lens, corner: Corner, closed: Array) -> None:
    left, top, right, bottom = lens.clip
    full = ~np.uint64(0)
    outside = ~(full << max(left - corner.left, 0) & full >> max(corner.left + TILE - right, 0))
    for row in range(TILE):
        closed[row] = outside if top <= corner.top + row < bottom else full


@inline
def _find_suspects(scene: Scene, entries: Array, next_suspect: Array) -> bool:
    """Mark the entries that may be nearer than an earlier one, and say whether the key may be wrong at all."""
    lowest_top, lowest_rank, any_suspect = np.inf, 1 << 62, False
    for entry, index in enumerate(entries):
        item = scene.items[index]
        in_stage = item.stage == scene.items[entries[max(entry - 1, 0)]].stage
        if not in_stage:
            lowest_top, lowest_rank = np.inf, 1 << 62
        above = item.z0 >= lowest_top - TOUCHING and not item.flags & (COVER | BACKDROP)
        suspect = above or item.rank > lowest_rank or is_irregular(item)
        next_suspect[entry] = suspect
        any_suspect |= suspect
        lowest_top = min(lowest_top, item.z1)
        if item.rank != UNRANKED:
            lowest_rank = min(lowest_rank, item.rank)
    next_suspect[len(entries)] = len(entries)
    for entry in range(len(entries) - 1, -1, -1):
        next_suspect[entry] = entry if next_suspect[entry] else next_suspect[entry + 1]
    return any_suspect


@inline
def _overlap(rects: Array, first: int, second: int) -> bool:
    across = (rects[first, 0] < rects[second, 2]) & (rects[second, 0] < rects[first, 2])
    return bool(across & (rects[first, 1] < rects[second, 3]) & (rects[second, 1] < rects[first, 3]))


@inline
def _keep_nearer(
    lens: Lens, scene: Scene, index: int, other: int, wins_ties: bool, corner: Corner, rows: Array
) -> None:
    """Clear the pixels of a mask at which an item is deeper than the other."""
    for strip in range(STRIPS):
        mine = surface_of(lens, scene, index, corner, strip)
        theirs = surface_of(lens, scene, other, corner, strip)
        shift = np.uint64(strip * WIDTH)
        for row in range(TILE):
            if rows[row] >> shift & np.uint64(255):
                lead = position(mine, scene.texels, row)[1] - position(theirs, scene.texels, row)[1]
                deeper = lead < floats(0) if wins_ties else lead <= floats(0)
                rows[row] &= ~(np.uint64(to_bits(deeper)) << shift)


@inline
def _measure(fragments: Fragments, piece: int, top: int, bottom: int, groups: int) -> int:
    """Find the rows that each strip of a piece uses, number them from `groups` on, and return the next number."""
    first, end = ints(TILE), ints(0)
    for row in range(top, bottom):
        used = load(fragments.masks, (piece * TILE + row) * STRIPS) != 0
        first, end = minimum(first, where(used, ints(row), TILE)), where(used, row + 1, end)
    spans = fragments.spans
    store(spans, (piece * 3 + TOP) * STRIPS, minimum(first, end))
    store(spans, (piece * 3 + BOTTOM) * STRIPS, end)
    for strip in range(STRIPS):
        spans[piece, GROUP, strip] = groups - spans[piece, TOP, strip]
        groups += spans[piece, BOTTOM, strip] - spans[piece, TOP, strip]
    return groups


@kernel
def _raster(
    tickets: Array,
    worker: int,
    lens: Lens,
    scene: Scene,
    bits: Array,
    bins: Bins,
    fragments: Fragments,
    mask_rows: Array,
    search: _Search,
) -> None:
    """Fill `fragments`, a band of tiles at a time. A band that runs out of room ends on its last piece."""
    steps, wanted, taken = search.steps[worker], search.wanted[worker], search.taken[worker]
    next_suspect = search.next_suspect[worker]
    closed = scratch(TILE, np.uint64)
    room = len(fragments.pieces) // lens.rows
    while True:
        band = take(tickets)
        if band >= lens.rows:
            return
        piece, last_piece = band * room, (band + 1) * room
        for tile in range(band * lens.columns, (band + 1) * lens.columns):
            corner = corner_of(lens, tile)
            entries = bins.entries[bins.starts[tile] : bins.starts[tile + 1]]
            tangled = _find_suspects(scene, entries, next_suspect)
            for row in range(0, len(entries) * TILE * tangled, WIDTH):
                store(taken, row, words(0))
            _close_outside(lens, corner, closed)
            fragments.tiles[tile, FIRST], groups = piece, 0
            front, depth = -1, -1
            while piece < last_piece:
                # Choose an entry to try: the next in the key's order, or one nearer than the item that waits.
                verdict, ranked_only, top, bottom = BEHIND, False, 0, TILE
                if depth < 0:
                    entry = front = front + 1
                    if entry == len(entries):
                        break
                    if scene.items[entries[entry]].flags & COVER:
                        continue
                else:
                    step = steps[depth]
                    waiting = scene.items[entries[step.entry]]
                    entry = step.cursor if tangled else len(entries)
                    while entry < len(entries):
                        if entry > step.entry and not is_irregular(waiting):
                            entry = next_suspect[entry]
                            if entry == len(entries):
                                break
                        if entry != step.entry and _overlap(scene.rects, entries[entry], entries[step.entry]):
                            rival = scene.items[entries[entry]]
                            verdict = is_nearer(lens, rival, waiting, entry < step.entry)
                            # A tile that covers another by the layers' order lifts no entity up with it.
                            ranked = rival.rank != UNRANKED
                            if verdict != BEHIND and (ranked or not step.ranked_only):
                                lifted = ranked and waiting.rank != UNRANKED and entry > step.entry
                                ranked_only = step.ranked_only or lifted
                                break
                        entry += 1
                    step.cursor, top, bottom = entry + 1, step.top, step.bottom

                if entry < len(entries):  # it waits in its turn, if it has any open pixel here
                    index = entries[entry]
                    own_top, own_bottom = _rows_of(scene, index, corner)
                    top, bottom = max(top, own_top & -WIDTH), min(bottom, own_bottom)
                    mine, found = wanted[depth + 1], words(0)
                    for row in range(0, TILE, WIDTH):
                        pixels = words(0)
                        if top <= row < bottom:
                            pixels = _mask_rows(scene, bits, index, corner, SHOWN, row) & ~load(closed, row)
                            if depth >= 0:
                                pixels &= load(wanted, depth * TILE + row)
                            if tangled:
                                pixels &= ~load(taken, entry * TILE + row)
                        store(mine, row, pixels)
                        found |= pixels
                    if not to_bits(found != 0):
                        continue
                    if verdict == BY_DEPTH:
                        other = steps[depth].entry
                        _keep_nearer(lens, scene, index, entries[other], entry < other, corner, mine)
                    if tangled:
                        found = words(0)
                        for row in range(top, bottom, WIDTH):
                            found |= load(mine, row)
                            store(
                                taken, entry * TILE + row, load(taken, entry * TILE + row) | load(mine, row)
                            )
                        if not to_bits(found != 0):
                            continue
                    depth += 1
                    step = steps[depth]
                    step.entry, step.cursor, step.top, step.bottom = entry, front + 1, top, bottom
                    step.ranked_only = ranked_only
                    continue

                # Nothing else is nearer than the item that waits: draw it.
                index = entries[steps[depth].entry]
                item = scene.items[index]
                closes = item.alpha == 1 and item.blend == NORMAL and not item.cut
                for row in range(top, bottom, WIDTH):
                    pixels = load(wanted, depth * TILE + row) & ~load(closed, row)
                    store(mask_rows, piece * TILE + row, pixels)
                    if closes:
                        opaque = _mask_rows(scene, bits, index, corner, OPAQUE, row)
                        store(closed, row, load(closed, row) | pixels & opaque)
                depth -= 1
                for row in range(0, TILE, WIDTH):
                    if not top <= row < bottom:
                        store(mask_rows, piece * TILE + row, words(0))
                before, groups = groups, _measure(fragments, piece, top, bottom, groups)
                if groups > before:
                    stamp, drawn = scene.stamps[item.stamp], fragments.pieces[piece]
                    drawn.item, drawn.patched = index, False
                    drawn.color, drawn.stride = (
                        corner_texel(scene, index, corner) + stamp.color - stamp.start,
                        stamp.width,
                    )
                    piece += 1
                all_closed = load(closed, 0)
                for row in range(WIDTH, TILE, WIDTH):
                    all_closed &= load(closed, row)
                if not to_bits(~all_closed != 0):
                    break
            fragments.tiles[tile, END], fragments.tiles[tile, GROUPS] = piece, groups

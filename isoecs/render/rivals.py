"""Finding, among a tile's items, those that are nearer than one which the key puts before them."""

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, int64
from isoecs.render.lanes import WIDTH, Lanes, absolute, bits_as_floats, to_bits, where
from isoecs.render.order import BEHIND, TOUCHING, is_irregular, is_nearer
from isoecs.render.records import BACKDROP, COVER, LOOSE, STRIPS, UNRANKED, Lens, Scene, record
from isoecs.render.surface import Corner, Surface, plane_row, position, surface_of

STEP = record(("i8", "entry", "cursor", "top", "bottom"), ("?", "ranked_only"))
"""An item that waits for those nearer than it: how far the search has got, and the rows that it wants."""

SUSPECT = record(("i4", "next", "next_solid"), ("?", "has_taken"))
"""By entry: the first from it on that may be nearer than an earlier one of regular shape; the first that is not
loose, since loose items go by the key alone among themselves; and whether any of it was drawn out of its turn."""

_NO_RANK = 1 << 62
_STEEPEST = 4  # a step in a depth map of more than about so many pixels is an edge, and no slope


@inline
def find_suspects(scene: Scene, entries: Array, suspects: Array) -> bool:
    """Fill in `suspects`, and say whether there are any."""
    lowest_top, lowest_rank, stage = np.inf, _NO_RANK, -1
    for entry, index in enumerate(entries):
        item = scene.items[index]
        if item.stage != stage:
            lowest_top, lowest_rank, stage = np.inf, _NO_RANK, item.stage
        above = item.z0 >= lowest_top - TOUCHING and not item.flags & COVER
        is_suspect = (above or item.rank > lowest_rank or is_irregular(item)) and not item.flags & BACKDROP
        suspect = suspects[entry]
        suspect.next = is_suspect
        suspect.next_solid = item.id != LOOSE and not item.flags & BACKDROP
        suspect.has_taken = False
        lowest_top = min(lowest_top, item.z1)
        if item.rank != UNRANKED:
            lowest_rank = min(lowest_rank, item.rank)
    suspects[len(entries)].next = suspects[len(entries)].next_solid = len(entries)
    for entry in range(len(entries) - 1, -1, -1):
        suspect, after = suspects[entry], suspects[entry + 1]
        suspect.next = entry if suspect.next else after.next
        suspect.next_solid = entry if suspect.next_solid else after.next_solid
    return bool(suspects[0].next < len(entries))


@inline
def _overlap(rects: Array, first: int, second: int) -> bool:
    across = (rects[first, 0] < rects[second, 2]) & (rects[second, 0] < rects[first, 2])
    return bool(across & (rects[first, 1] < rects[second, 3]) & (rects[second, 1] < rects[first, 3]))


@inline
def next_rival(lens: Lens, scene: Scene, entries: Array, suspects: Array, step: Record, found: Record) -> int:
    """Search on for an item nearer than the one that waits. Returns the verdict on it, or BEHIND for none."""
    index, entry = entries[step.entry], step.cursor - 1
    waiting = scene.items[index]
    is_regular, is_loose = not is_irregular(waiting), waiting.id == LOOSE
    while True:
        entry += 1
        if is_loose and entry < len(entries):
            entry = suspects[entry].next_solid
        elif entry > step.entry and is_regular and entry < len(entries):
            entry = suspects[entry].next
        if entry >= len(entries):
            return BEHIND
        if entry == step.entry or not _overlap(scene.rects, entries[entry], index):
            continue
        rival = scene.items[entries[entry]]
        verdict, is_ranked = is_nearer(lens, rival, waiting, entry < step.entry), rival.rank != UNRANKED
        if verdict != BEHIND and (is_ranked or not step.ranked_only):
            step.cursor, found.entry, found.top, found.bottom = entry + 1, entry, step.top, step.bottom
            # A tile that covers another only by the layers' order lifts no entity up with it.
            found.ranked_only = step.ranked_only or (
                is_ranked and waiting.rank != UNRANKED and entry > step.entry
            )
            return verdict


@inline
def _height(lens: Lens, scene: Scene, surface: Surface, row: int) -> Lanes:
    """A row's z. A depth map is followed to where the lens samples, by its slope from the left and from above."""
    z = moved = position(surface, scene.texels, row)[1]
    for share, back in ((lens.jitter[0], 1), (lens.jitter[1], int64(surface.width))):
        if share and surface.depth:
            slope = (
                z - surface.z0 - bits_as_floats(plane_row(surface, scene.texels, surface.depth - back, row))
            )
            moved += where(absolute(slope) < _STEEPEST * lens.near_per_pixel, slope * share, 0)
    return moved


@inline
def keep_nearer(
    lens: Lens, scene: Scene, entries: Array, corner: Corner, step: Record, other: Record, rows: Array
) -> None:
    """Clear the wanted pixels at which one step's item is deeper than another's. The key settles ties."""
    for strip in range(STRIPS):
        mine = surface_of(lens, scene, entries[step.entry], corner, strip)
        theirs = surface_of(lens, scene, entries[other.entry], corner, strip)
        shift = np.uint64(strip * WIDTH)
        for row in range(step.top, step.bottom):
            if rows[row] >> shift & np.uint64(255):
                lead = _height(lens, scene, mine, row) - _height(lens, scene, theirs, row)
                deeper = lead < 0 if step.entry < other.entry else lead <= 0
                rows[row] &= ~(np.uint64(to_bits(deeper)) << shift)

"""From items anywhere in the world to the scene of one view: what is seen, where, and with which stamp."""

import functools
from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.geometry import Projection
from isoecs.jit import fixed_kernel, inline, kernel
from isoecs.render.art import IN_BLOCKS, Art
from isoecs.render.buffers import Buffers, counting
from isoecs.render.records import (
    AUTOMATIC,
    COVER,
    DEEP,
    FIGURE,
    HIDDEN,
    ITEM,
    MASK_COLUMN,
    MASK_KIND,
    MASKS,
    NO_LOOK,
    ONLY_COVERS,
    SOLID,
    TILE,
    TRAITS,
    Lens,
)
from isoecs.render.resample import Style, Window
from isoecs.render.spatial import Rect
from isoecs.render.stamps import OPAQUE, SHOWN, mask_column

MARGIN = 4
"""Output pixels by which rounding and filtering may carry a look past its extent."""


class Batch(NamedTuple):
    """Items that may be in view: all of them or only some `rows`, moved by `shift` on the plane."""

    items: Array
    rows: Array | None = None
    shift: tuple[float, float] = (0.0, 0.0)


@functools.lru_cache(16)
def lens_for(projection: Projection, zoom: float, window: Window) -> Lens:
    """The tiles that cover a window of the output, which is in pixels from the world's origin."""
    left, top = window[0] // TILE * TILE, window[1] // TILE * TILE
    clip = window[0] - left, window[1] - top, window[2] - left, window[3] - top
    width, depth = projection.unit_width, projection.unit_depth
    return Lens(
        left,
        top,
        -(-clip[2] // TILE),
        -(-clip[3] // TILE),
        clip,
        1 / (width * zoom),
        1 / (depth * zoom),
        projection.rise / depth,
        (projection.right_per_x / width, projection.down_per_x / depth),
        (projection.right_per_y / width, projection.down_per_y / depth),
    )


def seen_by(lens: Lens, zoom: float) -> Rect:
    """The part of the plane whose art may reach a view."""
    left, top, right, bottom = lens.clip
    return (
        (lens.left + left - MARGIN) / zoom,
        (lens.top + top - MARGIN) / zoom,
        (lens.left + right + MARGIN) / zoom,
        (lens.top + bottom + MARGIN) / zoom,
    )


def cull(
    buffers: Buffers, art: Art, materials: Array, lens: Lens, style: Style, batches: list[Batch]
) -> tuple[Array, Array]:
    """Copy the items that are seen, in the order given, and settle how and in which rect each is drawn."""
    chosen = [counting(len(batch.items)) if batch.rows is None else batch.rows for batch in batches]
    room = sum(map(len, chosen))
    items, rects = buffers.get("items", room, ITEM), buffers.get("rects", room, np.int64, 8)
    looks = buffers.get("looks", room, np.int64)
    count = 0
    for batch, rows in zip(batches, chosen, strict=True):
        shift = round(batch.shift[0] * style.zoom), round(batch.shift[1] * style.zoom)
        count = _gather(
            lens, float(style.zoom), shift, batch.items, rows, art.extents, items, rects, looks, count
        )
    items, rects = items[:count], rects[:count]
    slots = art.slots(looks[:count], style)
    if art.has_blocks and IN_BLOCKS in slots:
        items, rects, slots = _split_into_blocks(art, lens, style, items, rects, slots)
    _dress(items, rects, slots, art.atlas.stamps, materials)
    return items, rects


def _split_into_blocks(
    art: Art, lens: Lens, style: Style, items: Array, rects: Array, slots: Array
) -> tuple[Array, Array, Array]:
    large = slots == IN_BLOCKS
    blocks = [
        art.blocks(look, style, tuple((lens.clip - np.tile(rect[:2], 2)).tolist()))
        for look, rect in zip(items["look"][large].tolist(), rects[large], strict=True)
    ]
    copies = np.ones(len(items), np.int64)
    copies[large] = [len(found) for found in blocks]
    source = np.repeat(np.arange(len(items)), copies)
    slots = slots[source]
    slots[large[source]] = [slot for found in blocks for slot in found]
    return items.take(source), rects[source], slots


to_plane = inline(Projection.to_plane)


@inline
def pixel_of(lens: Lens, zoom: float, across: float, down: float) -> tuple[int, int]:
    """Rounded against the world and not the view, so that panning moves nothing against anything else."""
    return int(np.floor(across * zoom + 0.5)) - lens.left, int(np.floor(down * zoom + 0.5)) - lens.top


@fixed_kernel
def _gather(
    lens: Lens,
    zoom: float,
    shift: tuple[int, int],
    source: Array,
    rows: Array,
    extents: Array,
    items: Array,
    rects: Array,
    looks: Array,
    count: int,
) -> int:
    """Append the items whose looks meet the view, each with the pixel where it stands in its rect."""
    left, top, right, bottom = lens.clip
    for row in rows:
        item = source[row]
        across, down = pixel_of(lens, zoom, item.across, item.down)
        across, down, look = across + shift[0], down + shift[1], item.look
        outside = look != NO_LOOK and (
            across + extents[look, 0] * zoom - MARGIN >= right
            or across + extents[look, 2] * zoom + MARGIN <= left
            or down + extents[look, 1] * zoom - MARGIN >= bottom
            or down + extents[look, 3] * zoom + MARGIN <= top
        )
        if not (outside or item.flags & HIDDEN or item.alpha == 0):
            items[count], looks[count], rects[count, 0], rects[count, 1] = item, look, across, down
            count += 1
    return count


@kernel
def _dress(items: Array, rects: Array, slots: Array, stamps: Array, materials: Array) -> None:
    for index, item in enumerate(items):
        if item.look != NO_LOOK:
            item.stamp = slots[index]
        stamp, material = stamps[item.stamp], materials[item.material]
        left, top = (rects[index, 0] + stamp.left, rects[index, 1] + stamp.top) if stamp.width else (0, 0)
        rects[index, 0], rects[index, 1] = left, top
        rects[index, 2], rects[index, 3] = left + stamp.width, top + stamp.height
        item.flags |= material.flags | (DEEP if stamp.depth else 0)
        item.stage = max(item.stage, material.stage)
        if item.blend == AUTOMATIC:
            item.blend = material.blend
        if material.shading != AUTOMATIC:
            item.shading = material.shading
        elif item.shading == AUTOMATIC:
            item.shading = stamp.mapped
        if stamp.mapped:
            item.flags &= ~FIGURE
        rects[index, MASKS] = masks = mask_column(stamp, SHOWN, 0)
        rects[index, MASK_COLUMN] = mask_column(stamp, SHOWN, 1) - masks
        rects[index, MASK_KIND] = mask_column(stamp, OPAQUE, 0) - masks
        rects[index, TRAITS] = SOLID * stamp.opaque | (ONLY_COVERS if item.flags & COVER else 0)

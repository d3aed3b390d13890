"""Blending each tile's pieces, back to front, into pixels."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render import lighting
from isoecs.render.air import Air
from isoecs.render.blending import (
    CHANNEL_UNIT,
    STRIP,
    SUMS,
    get,
    narrowed,
    put,
    wide,
    widened,
)
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    ints,
    load,
    maximum,
    minimum,
    prefetch,
    scratch,
    store,
    where,
)
from isoecs.render.lighting import CHANNEL, WORK, Lights
from isoecs.render.parallel import share, take
from isoecs.render.records import (
    BOTTOM,
    END,
    FIRST,
    NORMAL,
    STRIPS,
    TAKES_LIGHT,
    TILE,
    TOP,
    Fragments,
    Lens,
    Scene,
)
from isoecs.render.shading import Work, draw_piece
from isoecs.render.surface import Corner, colors_of, corner_of, spans_of

_CROWDED = 6  # pieces to a tile
_RUN = 4  # tiles to a ticket


class Canvas(NamedTuple):
    """Where a view's tiles go: the first one's corner is `pixels[start]`."""

    pixels: Array
    start: int
    stride: int


def composite(
    threads: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    stale: Array,
    canvas: Canvas,
) -> None:
    """Paint the stale tiles, premultiplied."""
    share(threads, _composite, lens, scene, fragments, patches, lights, air, stale, canvas)


@inline
def _is_backdrop(
    scene: Scene, fragments: Fragments, lights: Lights, air: Air, tile: int, corner: Corner, index: int
) -> bool:
    """Whether a piece's colours fill the tile, opaque and just as they are to be seen, so that they can be copied."""
    piece = fragments.pieces[index]
    item, rects, sun = scene.items[piece.item], scene.rects, lights.bins.starts[tile]
    fills = rects[piece.item, 0] <= corner.left and rects[piece.item, 2] >= corner.left + TILE
    fills &= rects[piece.item, 1] <= corner.top and rects[piece.item, 3] >= corner.top + TILE
    solid = scene.stamps[item.stamp].opaque and item.alpha == 1 and item.blend == NORMAL and not item.cut
    clear = (
        min(item.red, item.green, item.blue) == 1 and air.fog_density == 0 and air.veil.brightness.size == 0
    )
    if air.lit and item.flags & TAKES_LIGHT:
        stencil = lights.stencil_starts[sun] if len(lights.stencil_starts) else lighting.NO_MASK
        shadowed = (
            stencil != lighting.NO_MASK
            and lights.stencils[stencil + index - fragments.tiles[tile, FIRST]] != 0
        )
        clear &= min(air.ambient) == 1 and lights.bins.starts[tile + 1] == sun + 1
        clear &= air.shadow == 0 or not (shadowed or item.shading > 0)
    return bool(fills and solid and clear)


@inline
def _fetch_ahead(
    scene: Scene, fragments: Fragments, patches: Array, canvas: Canvas, at: int, tile: int, index: int
) -> None:
    """While one piece is drawn, fetch the next but one, and a few rows of the next tile's ground and canvas."""
    for row in range(0, TILE, WIDTH):
        prefetch(fragments.masks, ((index - 2) * TILE + row) * STRIPS)
    prefetch(fragments.spans, (index - 2) * 3 * STRIPS)
    prefetch(scene.items, fragments.pieces[max(index - 2, 0)].item)
    after, rows = min(tile + 1, len(fragments.tiles) - 1), (fragments.tiles[tile, END] - index - 2) * WIDTH
    if 0 <= rows < TILE and fragments.tiles[after, FIRST] < fragments.tiles[after, END]:
        ground = fragments.pieces[fragments.tiles[after, END] - 1]
        source, start = colors_of(scene, patches, ground)
        for row in range(rows, rows + WIDTH):
            for across in range(0, TILE, 2 * WIDTH):
                prefetch(source, start + row * ground.stride + across)
                prefetch(canvas.pixels, at + TILE + row * canvas.stride + across)


@inline
def _read(canvas: Canvas, strip: int, row: int) -> Lanes:
    return load(canvas.pixels, canvas.start + row * canvas.stride + strip * WIDTH)


@inline
def _write(canvas: Canvas, strip: int, row: int, texels: Lanes) -> None:
    store(canvas.pixels, canvas.start + row * canvas.stride + strip * WIDTH, texels)


@inline
def _write_rows_under(fragments: Fragments, first: int, end: int, rows: Array) -> None:
    """For each strip the first row that any of some pieces uses, and then for each one past the last."""
    tops, bottoms = ints(TILE), ints(0)
    for index in range(first, end):
        bottom = spans_of(fragments, index, BOTTOM)
        tops = minimum(tops, where(bottom > 0, spans_of(fragments, index, TOP), TILE))
        bottoms = maximum(bottoms, bottom)
    store(rows, 0, tops)
    store(rows, STRIPS, bottoms)


@kernel
def _composite(
    tickets: Array,
    worker: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    stale: Array,
    canvas: Canvas,
) -> None:
    sums, touched = scratch(SUMS, np.int32), scratch(2 * STRIPS, np.int32)
    work = Work(sums, scratch(STRIP, np.int32), scratch(WORK, np.float32), scratch(CHANNEL, np.float32))
    background = wide(*air.background, CHANNEL_UNIT)
    while True:
        run = take(tickets) * _RUN
        if run >= len(stale):
            return
        for tile in range(run, min(run + _RUN, len(stale))):
            if not stale[tile]:
                continue
            corner = corner_of(lens, tile)
            first, end = fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
            at = canvas.start + corner.top * canvas.stride + corner.left
            backed = end > first and _is_backdrop(scene, fragments, lights, air, tile, corner, end - 1)
            end -= backed
            ground = fragments.pieces[end * backed]
            source, start = colors_of(scene, patches, ground) if backed else (patches, 0)
            backdrop, target = Canvas(source, start, ground.stride), Canvas(canvas.pixels, at, canvas.stride)
            # With little lying over it, a backdrop is copied, and only the rows that are drawn on need sums.
            is_sparse = backed and end - first < _CROWDED
            if is_sparse:
                _write_rows_under(fragments, first, end, touched)
                for row in range(TILE):
                    for strip in range(STRIPS):
                        _write(target, strip, row, _read(backdrop, strip, row))
                for strip in range(STRIPS):
                    for row in range(touched[strip], touched[STRIPS + strip]):
                        put(sums, strip, row, widened(_read(backdrop, strip, row)))
            else:
                for row in range(TILE):
                    for strip in range(STRIPS):
                        put(sums, strip, row, widened(_read(backdrop, strip, row)) if backed else background)
            for index in range(end - 1, first - 1, -1):
                _fetch_ahead(scene, fragments, patches, canvas, at, tile, index)
                draw_piece(lens, scene, fragments, patches, lights, air, tile, corner, index, work)
            if is_sparse:
                for strip in range(STRIPS):
                    for row in range(touched[strip], touched[STRIPS + strip]):
                        _write(target, strip, row, narrowed(get(sums, strip, row)))
            else:
                for row in range(TILE):
                    for strip in range(STRIPS):
                        _write(target, strip, row, narrowed(get(sums, strip, row)))

"""Blending each tile's pieces, back to front, into pixels."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import fixed_kernel, inline, unsigned
from isoecs.render.air import Air
from isoecs.render.blending import CHANNEL_UNIT, STRIP, SUMS, Wide, as_sums, get, narrowed, put, wide
from isoecs.render.buffers import aligned
from isoecs.render.crew import GO_ON, Job
from isoecs.render.lanes import WIDTH, prefetch, scratch, stream
from isoecs.render.lighting import CHANNEL, WORK, Lights
from isoecs.render.native import Arguments, defer
from isoecs.render.records import (
    END,
    FIRST,
    IS_CLOSED,
    LAST_DAB,
    NO_DABS,
    STRIPS,
    TILE,
    Dabs,
    Fragments,
    Lens,
    Scene,
)
from isoecs.render.shading import Work, draw_dab, draw_piece
from isoecs.render.surface import Corner, colors_of, corner_of


class Canvas(NamedTuple):
    """Where a view's tiles go: the first one's corner is `pixels[start]`. Rows begin on cache lines."""

    pixels: Array
    start: int
    stride: int


class Kept(NamedTuple):
    """What the composite carries from one tile, or frame, to the next."""

    sums: Array
    """By worker."""
    grounds: Array
    """[tile]: where its farthest piece's colours last were, and whether in a patch. Only ever a guess."""
    lanes_of_byte: Array

    @classmethod
    def new(cls, threads: int, tiles: int) -> "Kept":
        sums, lanes_of_byte = aligned((threads, SUMS), np.int32), aligned((256, WIDTH), np.int32)
        sums[:], lanes_of_byte[:] = -1, -(np.arange(256)[:, None] >> np.arange(WIDTH) & 1)
        return cls(sums, np.zeros((tiles + 1, 2), np.int64), lanes_of_byte)


def job(
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    dabs: Dabs,
    areas: Array,
    canvas: Canvas,
    kept: Kept,
) -> Job:
    """Paint a tile's area, premultiplied."""
    return _bind, (lens, scene, fragments, patches, lights, air, dabs, areas, canvas, kept)


@inline
def _clear(sums: Array, area: Record, color: Wide) -> None:
    for strip in range(area.left // WIDTH, area.right // WIDTH):
        for row in range(area.top, area.bottom):
            put(sums, strip, row, color)


@inline
def _write_out(sums: Array, area: Record, canvas: Canvas, corner: Corner, ground: Array, start: int) -> None:
    """This waits on memory, so the next tile's `ground` is fetched meanwhile, as far as the area may run on."""
    left, right, runs_on = area.left // WIDTH, area.right // WIDTH, area.right == TILE
    for row in range(area.top, area.bottom):
        at = canvas.start + (corner.top + row) * canvas.stride + corner.left
        for line in range(0, STRIPS, 2):
            if left <= line < right:
                prefetch(ground, start + (row * TILE + line * WIDTH) * runs_on)
                for strip in (line, line + 1):
                    stream(canvas.pixels, at + strip * WIDTH, narrowed(get(sums, strip, row)))


@inline
def _composite(
    tile: int,
    worker: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    dabs: Dabs,
    areas: Array,
    canvas: Canvas,
    kept: Kept,
) -> int:
    sums, corner, area = kept.sums[worker], corner_of(lens, tile), areas[tile]
    gains, surface, veil = scratch(STRIP, np.int32), scratch(WORK, np.float32), scratch(CHANNEL, np.float32)
    work = Work(sums, gains, surface, veil, kept.lanes_of_byte)
    first, end = fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
    if not fragments.tiles[tile, IS_CLOSED]:  # else opaque fragments leave no trace of the last tile's sums
        _clear(sums, area, as_sums(wide(*air.background, CHANNEL_UNIT)))
    has_dabs = len(dabs.heads) and dabs.heads[worker, 0] != NO_DABS
    for in_front in range(end - first, -1, -1):
        dab = dabs.heads[worker, in_front] if has_dabs else LAST_DAB
        while dab != LAST_DAB:
            draw_dab(scene.texels, dabs.records[worker, unsigned(dab)], kept.lanes_of_byte, sums)
            dab = dabs.records[worker, unsigned(dab)].next
        if in_front:
            draw_piece(lens, scene, fragments, patches, lights, air, tile, corner, first + in_front - 1, work)
    if end > first:
        _, kept.grounds[tile, 0] = colors_of(scene, patches, fragments.pieces[end - 1])
        kept.grounds[tile, 1] = fragments.pieces[end - 1].patched
    next_ground = patches if kept.grounds[tile + 1, 1] else scene.texels
    _write_out(sums, area, canvas, corner, next_ground, kept.grounds[tile + 1, 0])
    return GO_ON


@fixed_kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _composite, arguments)

"""Blending each tile's pieces, back to front, into pixels."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.air import Air
from isoecs.render.blending import CHANNEL_UNIT, STRIP, SUMS, as_sums, get, narrowed, put, wide
from isoecs.render.buffers import aligned
from isoecs.render.crew import GO_ON, Job
from isoecs.render.lanes import WIDTH, prefetch, scratch, stream
from isoecs.render.lighting import CHANNEL, WORK, Lights
from isoecs.render.native import defer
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
from isoecs.render.surface import colors_of, corner_of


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
    sums, lanes_of_byte, corner, area = (
        kept.sums[worker],
        kept.lanes_of_byte,
        corner_of(lens, tile),
        areas[tile],
    )
    gains, surface, veil = scratch(STRIP, np.int32), scratch(WORK, np.float32), scratch(CHANNEL, np.float32)
    work, background = (
        Work(sums, gains, surface, veil, lanes_of_byte),
        as_sums(wide(*air.background, CHANNEL_UNIT)),
    )
    left, right = area.left // WIDTH, area.right // WIDTH
    if not fragments.tiles[tile, IS_CLOSED]:  # else opaque fragments leave no trace of the last tile's sums
        for strip in range(left, right):
            for row in range(area.top, area.bottom):
                put(sums, strip, row, background)
    first, has_dabs = fragments.tiles[tile, FIRST], len(dabs.heads) and dabs.heads[worker, 0] != NO_DABS
    for left_to_draw in range(fragments.tiles[tile, END] - first, -1, -1):
        dab = dabs.heads[worker, left_to_draw] if has_dabs else LAST_DAB
        while dab != LAST_DAB:
            draw_dab(scene.texels, dabs.records[worker, np.uint32(dab)], lanes_of_byte, sums)
            dab = dabs.records[worker, np.uint32(dab)].next
        if left_to_draw:
            draw_piece(
                lens, scene, fragments, patches, lights, air, tile, corner, first + left_to_draw - 1, work
            )
    if (end := fragments.tiles[tile, END]) > first:
        ground = fragments.pieces[end - 1]
        kept.grounds[tile, 0], kept.grounds[tile, 1] = colors_of(scene, patches, ground)[1], ground.patched
    # Writing waits on memory, so the next tile's ground is read meanwhile, if this one suggests that it is wanted.
    ahead, ahead_start = patches if kept.grounds[tile + 1, 1] else scene.texels, kept.grounds[tile + 1, 0]
    for row in range(area.top, area.bottom):
        at = canvas.start + (corner.top + row) * canvas.stride + corner.left
        for line in range(0, STRIPS, 2):
            if left <= line < right:
                prefetch(ahead, ahead_start + (row * TILE + line * WIDTH) * (right == STRIPS))
                for strip in (line, line + 1):
                    stream(canvas.pixels, at + strip * WIDTH, narrowed(get(sums, strip, row)))
    return GO_ON


@kernel
def _bind(job: Array, *arguments: object) -> None:
    defer(job, _composite, arguments)

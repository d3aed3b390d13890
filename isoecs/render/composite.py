"""Blending each tile's pieces, back to front, into pixels."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline, kernel
from isoecs.render.air import Air
from isoecs.render.blending import CHANNEL_UNIT, STRIP, SUMS, as_sums, get, narrowed, put, wide
from isoecs.render.buffers import aligned
from isoecs.render.crew import GO_ON, Job
from isoecs.render.lanes import WIDTH, scratch, stream
from isoecs.render.lighting import CHANNEL, WORK, Lights
from isoecs.render.native import defer
from isoecs.render.records import (
    END,
    FIRST,
    IS_CLOSED,
    LAST_DAB,
    NO_DABS,
    STRIPS,
    Dabs,
    Fragments,
    Lens,
    Scene,
)
from isoecs.render.shading import Work, draw_dab, draw_piece
from isoecs.render.surface import corner_of

_LANES_OF_BYTE = aligned((256, WIDTH), np.int32)
_LANES_OF_BYTE[:] = -(np.arange(256)[:, None] >> np.arange(WIDTH) & 1)


class Canvas(NamedTuple):
    """Where a view's tiles go: the first one's corner is `pixels[start]`. Rows begin on cache lines."""

    pixels: Array
    start: int
    stride: int


def new_sums(threads: int) -> Array:
    sums = aligned((threads, SUMS), np.int32)
    sums[:] = -1
    return sums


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
    sums: Array,
) -> Job:
    """Paint a tile's area, premultiplied."""
    return _bind, (lens, scene, fragments, patches, lights, air, dabs, areas, canvas, sums, _LANES_OF_BYTE)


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
    all_sums: Array,
    lanes_of_byte: Array,
) -> int:
    sums, corner, area = all_sums[worker], corner_of(lens, tile), areas[tile]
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
    for row in range(area.top, area.bottom):
        at = canvas.start + (corner.top + row) * canvas.stride + corner.left
        for line in range(0, STRIPS, 2):
            if left <= line < right:
                for strip in (line, line + 1):
                    stream(canvas.pixels, at + strip * WIDTH, narrowed(get(sums, strip, row)))
    return GO_ON


@kernel
def _bind(job: Array, *arguments: object) -> None:
    defer(job, _composite, arguments)

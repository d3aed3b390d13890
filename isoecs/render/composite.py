"""Shading each fragment and blending them, back to front, into pixels.

A strip accumulates in float32 and is rounded once, so that many faint layers lose nothing.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels, Record
from isoecs.jit import inline, kernel
from isoecs.render.buffers import Buffers
from isoecs.render.color import Channels, channels, clamp, packed
from isoecs.render.lanes import WIDTH, Lanes, floats, ints, load, minimum, ramp, scratch, sqrt, store, where
from isoecs.render.lighting import CHANNEL, Lights, Strip, illuminate, is_evenly_lit
from isoecs.render.parallel import share, take
from isoecs.render.records import (
    ADDITIVE,
    BOTTOM,
    END,
    FIRST,
    GROUP,
    MULTIPLY,
    NORMAL,
    STRIPS,
    TAKES_LIGHT,
    TILE,
    TOP,
    Fragments,
    Lens,
    Scene,
)
from isoecs.render.surface import Corner, Surface, colors_of, corner_of, position, surface_of, visible

_HOLE_EDGE = 0.3  # the share of a cut-away's radius over which the wall returns
_RUN = 4  # tiles to a ticket


class Air(NamedTuple):
    """What all of a view's fragments share. Colours are shares, but for the background and fog's 0..255."""

    background: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    lit: bool = False
    ambient: tuple[float, float, float] = (1.0, 1.0, 1.0)
    shadow: float = 0.0
    fog_color: tuple[float, float, float] = (0.0, 0.0, 0.0)
    fog_density: float = 0.0
    fog_near: float = 0.0
    """Where depth fog begins."""
    fog_per_depth: float = 0.0
    fog_top: float = 0.0
    fog_per_height: float = 0.0


def composite(
    buffers: Buffers,
    threads: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    holes: Array,
) -> Pixels:
    """The view's picture, premultiplied. `holes` is N x 4: the centre, radius and strength of each cut-away."""
    stride = lens.columns * TILE + 2 * WIDTH  # never a large power of two, which would crowd a few cache sets
    canvas = buffers.get("canvas", lens.rows * TILE * stride, np.uint32).reshape(-1, stride)
    share(threads, _composite, lens, scene, fragments, patches, lights, air, holes, canvas)
    left, top, right, bottom = lens.clip
    return canvas.view(np.uint8).reshape(-1, stride, 4)[top:bottom, left:right]


@inline
def _blend(sums: Array, row: int, color: Channels, blend: int) -> None:
    red, green, blue, alpha = color
    keep = 1 - alpha * (1 / 255)
    at = row * 4 * WIDTH
    below = load(sums, at), load(sums, at + WIDTH), load(sums, at + 2 * WIDTH), load(sums, at + 3 * WIDTH)
    if blend == NORMAL:
        result = (
            red + below[0] * keep,
            green + below[1] * keep,
            blue + below[2] * keep,
            alpha + below[3] * keep,
        )
    elif blend == MULTIPLY:
        result = (
            below[0] * (keep + red * (1 / 255)),
            below[1] * (keep + green * (1 / 255)),
            below[2] * (keep + blue * (1 / 255)),
            below[3],
        )
    else:
        result = (
            minimum(below[0] + red, 255),
            minimum(below[1] + green, 255),
            minimum(below[2] + blue, 255),
            alpha + below[3] * keep,
        )
    _put(sums, row, result)


@inline
def _put(sums: Array, row: int, color: Channels) -> None:
    at = row * 4 * WIDTH
    store(sums, at, color[0])
    store(sums, at + WIDTH, color[1])
    store(sums, at + 2 * WIDTH, color[2])
    store(sums, at + 3 * WIDTH, color[3])


@inline
def _fogged(
    air: Air, corner: Corner, surface: Surface, texels: Array, row: int, color: Channels, blend: int
) -> Channels:
    red, green, blue, alpha = color
    near, z = position(surface, texels, row)
    by_depth = clamp((air.fog_near - corner.near - near) * air.fog_per_depth)
    by_height = clamp((air.fog_top - z) * air.fog_per_height)
    clear = 1 - (1 - (1 - by_depth) * (1 - by_height)) * air.fog_density
    if blend == MULTIPLY:
        return red * clear, green * clear, blue * clear, alpha * clear
    fog = (1 - clear) * alpha * (0 if blend == ADDITIVE else 1 / 255)
    return (
        red * clear + fog * air.fog_color[0],
        green * clear + fog * air.fog_color[1],
        blue * clear + fog * air.fog_color[2],
        alpha,
    )


@inline
def _outside_hole(holes: Array, hole: int, corner: Corner, strip: int, row: int) -> Lanes:
    across = ramp() + (corner.left + strip * WIDTH + 0.5 - holes[hole, 0])
    down = corner.top + row + 0.5 - holes[hole, 1]
    inside = clamp((1 - sqrt(across * across + down * down) * (1 / holes[hole, 2])) * (1 / _HOLE_EDGE))
    return 1 - inside * holes[hole, 3]


@inline
def _tint_of(item: Record, piece: Record) -> tuple[float, float, float]:
    return (
        (np.float32(1), np.float32(1), np.float32(1)) if piece.patched else (item.red, item.green, item.blue)
    )  # type: ignore[return-value]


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
    holes: Array,
    canvas: Array,
) -> None:
    sums, gain = scratch(4 * CHANNEL, np.float32), scratch(3 * CHANNEL, np.float32)
    pixels = scratch(TILE * TILE, np.uint32)
    background = (
        floats(air.background[0]),
        floats(air.background[1]),
        floats(air.background[2]),
        floats(air.background[3]),
    )
    tiles = lens.columns * lens.rows
    while True:
        run = take(tickets) * _RUN
        if run >= tiles:
            return
        for tile in range(run, min(run + _RUN, tiles)):
            corner = corner_of(lens, tile)
            first, end = fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
            for column in range(STRIPS):
                for row in range(TILE):
                    _put(sums, row, background)
                for index in range(end - 1, first - 1, -1):
                    top, bottom = fragments.spans[index, TOP, column], fragments.spans[index, BOTTOM, column]
                    if top == bottom:
                        continue
                    piece = fragments.pieces[index]
                    item = scene.items[piece.item]
                    mask = end - first + fragments.spans[index, GROUP, column] * WIDTH
                    strip = Strip(tile, index - first, column, top, bottom, mask)
                    source, start = colors_of(scene, patches, piece)
                    start, stride = start + column * WIDTH, piece.stride
                    tint = _tint_of(item, piece)
                    lit = air.lit and item.flags & TAKES_LIGHT != 0
                    varies = lit and not is_evenly_lit(
                        lights, air.shadow, item, scene.stamps[item.stamp], strip
                    )
                    even = air.ambient if lit and not varies else (1.0, 1.0, 1.0)
                    red_gain, green_gain, blue_gain = (
                        floats(tint[0] * even[0]),
                        floats(tint[1] * even[1]),
                        floats(tint[2] * even[2]),
                    )
                    opacity = floats(item.alpha)
                    if not (varies or item.cut or air.fog_density or item.blend != NORMAL):
                        red_gain, green_gain, blue_gain = (
                            red_gain * opacity,
                            green_gain * opacity,
                            blue_gain * opacity,
                        )
                        for row in range(top, bottom):
                            texels = where(
                                visible(fragments, index, column, row),
                                load(source, start + row * stride),
                                ints(0),
                            )
                            red, green, blue, alpha = channels(texels)
                            _blend(
                                sums,
                                row,
                                (red * red_gain, green * green_gain, blue * blue_gain, alpha * opacity),
                                NORMAL,
                            )
                        continue
                    surface = surface_of(lens, scene, piece.item, corner, column)
                    if varies:
                        illuminate(
                            lens,
                            air.ambient,
                            air.shadow,
                            lights,
                            item,
                            corner,
                            surface,
                            scene.texels,
                            strip,
                            gain,
                        )
                    for row in range(top, bottom):
                        texels = where(
                            visible(fragments, index, column, row),
                            load(source, start + row * stride),
                            ints(0),
                        )
                        red, green, blue, alpha = channels(texels)
                        red, green, blue = red * red_gain, green * green_gain, blue * blue_gain
                        if varies:  # no brighter than its own alpha allows, or soft edges would glow
                            red = minimum(red * load(gain, row * WIDTH), alpha)
                            green = minimum(green * load(gain, CHANNEL + row * WIDTH), alpha)
                            blue = minimum(blue * load(gain, 2 * CHANNEL + row * WIDTH), alpha)
                        if air.fog_density:
                            red, green, blue, alpha = _fogged(
                                air, corner, surface, scene.texels, row, (red, green, blue, alpha), item.blend
                            )
                        left = (
                            opacity * _outside_hole(holes, item.cut - 1, corner, column, row)
                            if item.cut
                            else opacity
                        )
                        _blend(sums, row, (red * left, green * left, blue * left, alpha * left), item.blend)
                for row in range(TILE):
                    at = row * 4 * WIDTH
                    color = packed(
                        load(sums, at),
                        load(sums, at + WIDTH),
                        load(sums, at + 2 * WIDTH),
                        load(sums, at + 3 * WIDTH),
                    )
                    store(pixels, row * TILE + column * WIDTH, color)
            for row in range(TILE):
                at = (corner.top + row) * canvas.shape[1] + corner.left
                for across in range(0, TILE, WIDTH):
                    store(canvas, at + across, load(pixels, row * TILE + across))

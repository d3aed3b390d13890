"""Shading each fragment and blending them, back to front, into pixels.

A strip accumulates in float32 and is rounded once, so that many faint layers lose nothing.
"""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array, Pixels
from isoecs.jit import inline, kernel
from isoecs.render.buffers import Buffers
from isoecs.render.color import Channels, channels, clamp, packed
from isoecs.render.lanes import WIDTH, Lanes, floats, load, minimum, ramp, scratch, sqrt, store, where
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
from isoecs.render.veil import NO_VEIL, Samples, write_veil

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
    veil: Samples = NO_VEIL
    holes: Array = np.zeros((0, 4))
    """The centre, radius and strength of each cut-away."""


def composite(
    buffers: Buffers,
    threads: int,
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
) -> Pixels:
    """The view's picture, premultiplied."""
    stride = lens.columns * TILE + 2 * WIDTH  # never a large power of two, which would crowd a few cache sets
    canvas = buffers.get("canvas", lens.rows * TILE * stride, np.uint32).reshape(-1, stride)
    share(threads, _composite, lens, scene, fragments, patches, lights, air, canvas)
    left, top, right, bottom = lens.clip
    return canvas.view(np.uint8).reshape(-1, stride, 4)[top:bottom, left:right]


@inline
def _blend(sums: Array, row: int, color: Channels, blend: int) -> None:
    red, green, blue, alpha = color
    keep = 1 - alpha * (1 / 255)
    below = _get(sums, row)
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
def _get(sums: Array, row: int) -> Channels:
    at = row * 4 * WIDTH
    return load(sums, at), load(sums, at + WIDTH), load(sums, at + 2 * WIDTH), load(sums, at + 3 * WIDTH)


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
def _draw_plain(
    fragments: Fragments, index: int, strip: Strip, source: Array, start: int, gain: Channels, sums: Array
) -> None:
    """Blend a strip whose fragments all get the same light, and nothing else."""
    stride = fragments.pieces[index].stride
    for row in range(strip.top, strip.bottom):
        texels = load(source, start + row * stride)
        red, green, blue, alpha = channels(where(visible(fragments, index, strip.strip, row), texels, 0))
        _blend(sums, row, (red * gain[0], green * gain[1], blue * gain[2], alpha * gain[3]), NORMAL)


@inline
def _draw(
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    corner: Corner,
    index: int,
    strip: Strip,
    work: Array,
    sums: Array,
) -> None:
    """Shade one strip of one piece, and blend it over `sums`."""
    piece = fragments.pieces[index]
    item = scene.items[piece.item]
    source, start = colors_of(scene, patches, piece)
    start += strip.strip * WIDTH
    lit = air.lit and item.flags & TAKES_LIGHT != 0
    varies = lit and not is_evenly_lit(lights, air.shadow, item, scene.stamps[item.stamp], strip)
    red_gain, green_gain, blue_gain = air.ambient if lit and not varies else (1.0, 1.0, 1.0)
    if not piece.patched:
        red_gain, green_gain, blue_gain = red_gain * item.red, green_gain * item.green, blue_gain * item.blue
    gain, opacity = (floats(red_gain), floats(green_gain), floats(blue_gain)), floats(item.alpha)
    veiled = air.veil.brightness.size > 0 and item.blend != MULTIPLY
    if not (varies or veiled or item.cut or air.fog_density or item.blend != NORMAL):
        _draw_plain(
            fragments,
            index,
            strip,
            source,
            start,
            (gain[0] * opacity, gain[1] * opacity, gain[2] * opacity, opacity),
            sums,
        )
        return

    surface, veil = surface_of(lens, scene, piece.item, corner, strip.strip), work[3 * CHANNEL :]
    if varies:
        illuminate(lens, air.ambient, air.shadow, lights, item, corner, surface, scene.texels, strip, work)
    veiled = veiled and write_veil(lens, air.veil, corner, surface, strip.top, strip.bottom, veil)
    foggy, cut, blend, stride = air.fog_density > 0, item.cut, item.blend, piece.stride
    for row in range(strip.top, strip.bottom):
        texels = load(source, start + row * stride)
        red, green, blue, alpha = channels(where(visible(fragments, index, strip.strip, row), texels, 0))
        red, green, blue = red * gain[0], green * gain[1], blue * gain[2]
        if varies:  # no brighter than its own alpha allows, or soft edges would glow
            red = minimum(red * load(work, row * WIDTH), alpha)
            green = minimum(green * load(work, CHANNEL + row * WIDTH), alpha)
            blue = minimum(blue * load(work, 2 * CHANNEL + row * WIDTH), alpha)
        if foggy:
            red, green, blue, alpha = _fogged(
                air, corner, surface, scene.texels, row, (red, green, blue, alpha), blend
            )
        shown = opacity * _outside_hole(air.holes, cut - 1, corner, strip.strip, row) if cut else opacity
        bright = shown * load(veil, row * WIDTH) if veiled else shown
        _blend(sums, row, (red * bright, green * bright, blue * bright, alpha * shown), blend)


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
    canvas: Array,
) -> None:
    sums, work = scratch(4 * CHANNEL, np.float32), scratch(4 * CHANNEL, np.float32)
    pixels = scratch(TILE * TILE, np.uint32)
    red, green, blue, alpha = air.background
    background = floats(red), floats(green), floats(blue), floats(alpha)
    tiles, spans = lens.columns * lens.rows, fragments.spans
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
                    top, bottom = spans[index, TOP, column], spans[index, BOTTOM, column]
                    if top < bottom:
                        mask = end - first + spans[index, GROUP, column] * WIDTH
                        strip = Strip(tile, index - first, column, top, bottom, mask)
                        _draw(lens, scene, fragments, patches, lights, air, corner, index, strip, work, sums)
                for row in range(TILE):
                    store(pixels, row * TILE + column * WIDTH, packed(*_get(sums, row)))
            for row in range(TILE):
                at = (corner.top + row) * canvas.shape[1] + corner.left
                for across in range(0, TILE, WIDTH):
                    store(canvas, at + across, load(pixels, row * TILE + across))

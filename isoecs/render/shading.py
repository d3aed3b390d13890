"""Shading one piece and blending it into a tile's sums, each strip by the cheapest way that is right for it."""

from typing import NamedTuple

from isoecs.arrays import Array
from isoecs.jit import float32, inline, int64
from isoecs.render import lighting
from isoecs.render.air import Air, fogged, outside_hole
from isoecs.render.blending import (
    GAIN_UNIT,
    WHOLE,
    Wide,
    alpha_share,
    blend_into,
    dimmed,
    get,
    lit,
    scaled,
    to_share,
    wide,
    widened,
)
from isoecs.render.lanes import WIDTH, Lanes, element, floats, load, lowest_bit, scale_halves, to_bits, where
from isoecs.render.lighting import Lights, Strip, reached_strips, shadow_rows, shadow_share
from isoecs.render.records import (
    BOTTOM,
    END,
    FIGURE,
    FIRST,
    GROUP,
    MULTIPLY,
    NORMAL,
    STRIPS,
    TAKES_LIGHT,
    TOP,
    Fragments,
    Lens,
    Scene,
)
from isoecs.render.surface import Corner, bounds_of, colors_of, position, spans_of, surface_of, visible
from isoecs.render.veil import write_veil


class Work(NamedTuple):
    """A thread's scratch arrays."""

    sums: Array
    gains: Array
    surface: Array
    veil: Array


class _Source(NamedTuple):
    """One piece's colours."""

    texels: Array
    start: int
    stride: int
    masks: Array
    piece: int


@inline
def _texels(source: _Source, strip: int, row: int) -> Lanes:
    texels = load(source.texels, source.start + row * source.stride + strip * WIDTH)
    return where(visible(source.masks, source.piece, strip, row), texels, 0)


@inline
def _strip_of(fragments: Fragments, tile: int, index: int, column: int) -> Strip:
    first, at = fragments.tiles[tile, FIRST], index * 3 * STRIPS + column
    top, bottom = element(fragments.spans, at + TOP * STRIPS), element(fragments.spans, at + BOTTOM * STRIPS)
    mask = fragments.tiles[tile, END] - first + element(fragments.spans, at + GROUP * STRIPS) * WIDTH
    return Strip(index - first, column, int64(top), int64(bottom), mask)


@inline
def _draw_painted(source: _Source, strip: Strip, sums: Array) -> None:
    for row in range(strip.top, strip.bottom):
        texels = _texels(source, strip.strip, row)
        blend_into(sums, strip.strip, row, widened(texels), alpha_share(texels), NORMAL)


@inline
def _draw_in_daylight(
    source: _Source,
    strip: Strip,
    gain: Wide,
    opacity: Lanes,
    blend: int,
    depth: Lanes,
    lights: Lights,
    shadow: tuple[bool, int],
    sums: Array,
) -> None:
    """Blend a strip that has one gain all over, less any of the sun's shadow."""
    for row in range(strip.top, strip.bottom):
        texels = _texels(source, strip.strip, row)
        color = scaled(widened(texels), gain)
        if shadow[0]:
            color = dimmed(color, ~scale_halves(shadow_share(lights, shadow[1], row), depth))
        blend_into(sums, strip.strip, row, color, scale_halves(alpha_share(texels), opacity), blend)


@inline
def _draw_lit(source: _Source, strip: Strip, is_tinted: bool, tint: Wide, opacity: Lanes, work: Work) -> None:
    for row in range(strip.top, strip.bottom):
        texels = _texels(source, strip.strip, row)
        color, alpha = widened(texels), alpha_share(texels)
        if is_tinted:
            color, alpha = scaled(color, tint), scale_halves(alpha, opacity)
        blend_into(work.sums, strip.strip, row, lit(color, get(work.gains, 0, row)), alpha, NORMAL)


@inline
def draw_piece(
    lens: Lens,
    scene: Scene,
    fragments: Fragments,
    patches: Array,
    lights: Lights,
    air: Air,
    tile: int,
    corner: Corner,
    index: int,
    work: Work,
) -> None:
    piece = fragments.pieces[index]
    item = scene.items[piece.item]
    source = _Source(*colors_of(scene, patches, piece), piece.stride, fragments.masks, index)
    strips = to_bits(spans_of(fragments, index, TOP) < spans_of(fragments, index, BOTTOM))
    red, green, blue = (
        (float32(1), float32(1), float32(1)) if piece.patched else (item.red, item.green, item.blue)
    )
    takes_light = air.lit and item.flags & TAKES_LIGHT != 0
    ambient, shadow = (air.ambient, air.shadow) if takes_light else ((1.0, 1.0, 1.0), 0.0)
    as_painted = min(red, green, blue, item.alpha) == 1 and min(ambient) == 1 and item.blend == NORMAL

    sun, end_light = lights.bins.starts[tile], lights.bins.starts[tile + 1] * takes_light
    shading, glows = (
        item.shading * float32(shadow > 0),
        takes_light and scene.stamps[item.stamp].emissive != 0,
    )
    has_veil, foggy = air.veil.brightness.size > 0 and item.blend != MULTIPLY, air.fog_density > 0
    shaded, reached = 255 if shading > 0 or glows or foggy or item.cut else 0, 0
    if end_light > sun + 1:
        bounds = bounds_of(lens, scene, fragments, index, corner)
        for entry in range(sun + 1, end_light):
            found = reached_strips(lights.records[element(lights.bins.entries, entry)], corner, bounds)
            shaded |= found
            if entry - sun <= 8:  # the first eight lights' strips are remembered, a byte each
                reached |= found << 8 * (entry - sun - 1)
    if as_painted and not (shaded or has_veil or (shadow and len(lights.stencil_starts))):
        while strips:
            _draw_painted(source, _strip_of(fragments, tile, index, lowest_bit(strips)), work.sums)
            strips &= strips - 1
        return

    tint, daylight = wide(red, green, blue, 1, WHOLE), wide(*ambient, 0, GAIN_UNIT)
    even_gain = wide(red * ambient[0], green * ambient[1], blue * ambient[2], 1, WHOLE)
    opacity, depth, even = to_share(floats(item.alpha)), to_share(floats(shadow)), item.flags & FIGURE != 0
    while strips:
        strip = _strip_of(fragments, tile, index, lowest_bit(strips))
        strips &= strips - 1
        is_shaded, veiled = shaded >> strip.strip & 1, False
        if is_shaded or has_veil:
            surface = surface_of(lens, scene, piece.item, corner, strip.strip)
            veiled = has_veil and write_veil(
                lens, air.veil, corner, surface, strip.top, strip.bottom, work.veil
            )
        if not (is_shaded or veiled):
            shadowed, rows = shadow_rows(lights, sun, strip)
            if shadowed and shadow:
                _draw_in_daylight(
                    source, strip, even_gain, opacity, item.blend, depth, lights, (True, rows), work.sums
                )
            else:
                _draw_in_daylight(
                    source, strip, even_gain, opacity, item.blend, depth, lights, (False, rows), work.sums
                )
            continue

        if is_shaded:
            lighting.write_surface(lens, surface, scene.texels, strip, shading > 0 or not even, work.surface)
        lighting.write_daylight(daylight, shadow, shading, lights, sun, strip, work.surface, work.gains)
        for entry in range(sun + 1, end_light * is_shaded):
            if entry - sun > 8 or reached >> 8 * (entry - sun - 1) + strip.strip & 1:
                lighting.add_light(
                    lights, entry, corner, surface.right, even, strip, work.surface, work.gains
                )
        if glows:
            lighting.add_glow(surface, scene.texels, strip, work.gains)
        if not (foggy or veiled or item.cut or item.blend != NORMAL):
            if min(red, green, blue, item.alpha) < 1:
                _draw_lit(source, strip, True, tint, opacity, work)
            else:
                _draw_lit(source, strip, False, tint, opacity, work)
            continue
        for row in range(strip.top, strip.bottom):
            texels = _texels(source, strip.strip, row)
            color, alpha = (
                lit(scaled(widened(texels), tint), get(work.gains, 0, row)),
                scale_halves(alpha_share(texels), opacity),
            )
            if foggy:
                color = fogged(air, corner, *position(surface, scene.texels, row), color, item.blend)
            if veiled:
                color = dimmed(color, to_share(load(work.veil, row * WIDTH)))
            if item.cut:
                alpha = scale_halves(
                    alpha, to_share(outside_hole(air.holes, item.cut - 1, corner, strip.strip, row))
                )
            blend_into(work.sums, strip.strip, row, color, alpha, item.blend)

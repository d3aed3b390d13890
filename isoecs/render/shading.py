"""Shading one piece and blending it into a tile's sums, each strip by the cheapest way that is right for it."""

from typing import NamedTuple

from isoecs.arrays import Array, Record
from isoecs.jit import float32, inline, int64, unsigned
from isoecs.render import lighting
from isoecs.render.air import Air, fogged, inside_hole
from isoecs.render.blending import (
    GAIN_UNIT,
    WHOLE,
    Wide,
    added,
    alpha_share,
    as_shares,
    as_sums,
    blend_into,
    dimmed,
    get,
    less,
    lit,
    put,
    scaled,
    to_share,
    wide,
    widened,
)
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    element,
    floats,
    ints,
    load,
    lowest_bit,
    scale_halves,
    to_bits,
)
from isoecs.render.lighting import Lights, Strip, reached_strips, stencil_of
from isoecs.render.records import (
    BOTTOM,
    END,
    FIGURE,
    FIRST,
    IS_CLOSED,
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
from isoecs.render.surface import (
    Corner,
    bounds_of,
    colors_of,
    is_tinted,
    load_in_strip,
    position,
    rows_of,
    spans_of,
    surface_of,
)
from isoecs.render.veil import write_veil


class Work(NamedTuple):
    """A thread's scratch arrays."""

    sums: Array
    gains: Array
    surface: Array
    veil: Array
    lanes_of_byte: Array
    """[a byte of a mask]: all the bits of each lane that it has."""


class _Source(NamedTuple):
    """One piece's colours."""

    texels: Array
    start: int
    stride: int
    masks: Array
    first_mask: int
    lanes_of_byte: Array


class _Paint(NamedTuple):
    """What an item does to its colours. Each is a share that is lost, so that 0 is exact."""

    tint: Wide
    clearness: Lanes
    blend: int


@inline
def _texels(source: _Source, strip: int, row: int) -> Lanes:
    texels = load_in_strip(source.texels, source.start + row * source.stride + strip * WIDTH)
    mask = element(source.masks, source.first_mask + row * STRIPS + strip)
    return texels & load(source.lanes_of_byte, mask * WIDTH)


@inline
def _alpha(texels: Lanes, loss: Lanes) -> Lanes:
    alpha = alpha_share(texels)
    return alpha - scale_halves(alpha, loss)


@inline
def _draw_painted(source: _Source, strip: Strip, sums: Array) -> None:
    for row in range(strip.top, strip.bottom):
        texels = _texels(source, strip.strip, row)
        blend_into(sums, strip.strip, row, widened(texels), alpha_share(texels), NORMAL)


@inline
def _copy_painted(source: _Source, strip: Strip, sums: Array) -> None:
    """For the farthest piece of a closed tile: its fragments are opaque, and so are those that hide the rest of it."""
    for row in range(strip.top, strip.bottom):
        texels = load_in_strip(source.texels, source.start + row * source.stride + strip.strip * WIDTH)
        put(sums, strip.strip, row, as_sums(widened(texels)))


@inline
def _draw_evenly(source: _Source, strip: Strip, gain: Wide, paint: _Paint, sums: Array) -> None:
    for row in range(strip.top, strip.bottom):
        texels = _texels(source, strip.strip, row)
        blend_into(sums, strip.strip, row, lit(texels, gain), _alpha(texels, paint.clearness), paint.blend)


@inline
def _draw_lit(source: _Source, strip: Strip, work: Work) -> None:
    for row in range(strip.top, strip.bottom):
        texels = _texels(source, strip.strip, row)
        blend_into(
            work.sums, strip.strip, row, lit(texels, get(work.gains, 0, row)), alpha_share(texels), NORMAL
        )


@inline
def _lay_dab(texels: Array, dab: Record, lanes_of_byte: Array, sums: Array, only_dims: bool) -> None:
    gain, fog = (ints(dab.paint[0]), ints(dab.paint[1])), (ints(dab.paint[2]), ints(dab.paint[3]))
    clearness, start, stride, blend = ints(dab.paint[4]), dab.color, int64(dab.stride), int64(dab.blend)
    left, right, rows = int64(dab.left), int64(dab.right), range(int64(dab.top), int64(dab.bottom))
    columns, shares = (1 << max(right - left, 0)) - 1 << left % WIDTH, as_shares(gain)
    for strip in range(left // WIDTH, (right + WIDTH - 1) // WIDTH):
        inside, columns = load(lanes_of_byte, (columns & 255) * WIDTH), columns >> WIDTH
        for row in rows:
            shown = load(texels, start + row * stride + strip * WIDTH) & inside
            color = scaled(widened(shown), shares) if only_dims else added(lit(shown, gain), fog)
            blend_into(sums, strip, row, color, _alpha(shown, clearness), blend)


@inline
def draw_dab(texels: Array, dab: Record, lanes_of_byte: Array, sums: Array) -> None:
    brightest = max(dab.paint[0] & WHOLE, dab.paint[0] >> 16 & WHOLE, dab.paint[1] & WHOLE)
    if brightest <= GAIN_UNIT and not (dab.paint[2] | dab.paint[3]):
        _lay_dab(texels, dab, lanes_of_byte, sums, True)
    else:
        _lay_dab(texels, dab, lanes_of_byte, sums, False)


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
    piece, number = fragments.pieces[unsigned(index)], index - element(fragments.tiles, 3 * tile + FIRST)
    item = scene.items[unsigned(piece.item)]
    source = _Source(
        *colors_of(scene, patches, piece),
        piece.stride,
        fragments.masks,
        index * TILE * STRIPS,
        work.lanes_of_byte,
    )
    strips = to_bits(spans_of(fragments, index, TOP) < spans_of(fragments, index, BOTTOM))
    needs_tint = not piece.patched and is_tinted(item)
    is_plain = not needs_tint and item.alpha == 1 and item.blend == NORMAL
    takes_light = air.lit and item.flags & TAKES_LIGHT != 0
    ambient, shadow = (air.ambient, air.shadow) if takes_light else ((1.0, 1.0, 1.0), 0.0)

    sun, end_light = element(lights.bins.starts, tile), element(lights.bins.starts, tile + 1) * takes_light
    stencil, shading = stencil_of(lights, sun, number) if shadow else 0, item.shading * float32(shadow > 0)
    glows = takes_light and scene.stamps[unsigned(item.stamp)].emissive != 0
    has_veil, foggy = air.veil.brightness.size > 0 and item.blend != MULTIPLY, air.fog_density > 0
    shaded, reached = 255 if shading > 0 or glows or foggy or item.cut else 0, 0
    if end_light > sun + 1:
        bounds = bounds_of(lens, scene, fragments, index, corner)
        for entry in range(sun + 1, end_light):
            found = reached_strips(
                lights.records[unsigned(element(lights.bins.entries, entry))], corner, bounds
            )
            shaded |= found
            if entry - sun <= 8:  # the first eight lights' strips are remembered, a byte each
                reached |= found << 8 * (entry - sun - 1)
    if is_plain and min(ambient) == 1 and not (shaded or has_veil or stencil):
        is_farthest = index + 1 == element(fragments.tiles, 3 * tile + END)
        while strips:
            strip = Strip(number, lowest_bit(strips), *rows_of(fragments, index, lowest_bit(strips)))
            if is_farthest and element(fragments.tiles, 3 * tile + IS_CLOSED):
                _copy_painted(source, strip, work.sums)
            else:
                _draw_painted(source, strip, work.sums)
            strips &= strips - 1
        return

    tint = wide(1 - item.red, 1 - item.green, 1 - item.blue, 0, WHOLE * needs_tint)
    paint = _Paint(tint, to_share(floats(1 - item.alpha)), int64(item.blend))
    daylight, even = wide(*ambient, 0, GAIN_UNIT), item.flags & FIGURE != 0
    while strips:
        strip = Strip(number, lowest_bit(strips), *rows_of(fragments, index, lowest_bit(strips)))
        strips &= strips - 1
        is_shaded, veiled = shaded >> strip.strip & 1, False
        if is_shaded or has_veil:
            surface = surface_of(lens, scene, piece.item, corner, strip.strip)
            veiled = has_veil and write_veil(
                lens, air.veil, corner, surface, strip.top, strip.bottom, work.veil
            )
        if not (is_shaded or veiled or stencil >> strip.strip & 1):
            _draw_evenly(source, strip, less(daylight, tint), paint, work.sums)
            continue

        if is_shaded:
            lighting.write_surface(lens, surface, scene.texels, strip, shading > 0 or not even, work.surface)
        lighting.write_daylight(daylight, shadow, shading, lights, stencil, strip, work.surface, work.gains)
        for entry in range(sun + 1, end_light * is_shaded):
            if entry - sun > 8 or reached >> 8 * (entry - sun - 1) + strip.strip & 1:
                lighting.add_light(
                    lights, entry, corner, surface.right, even, strip, work.surface, work.gains
                )
        if glows:
            lighting.add_glow(surface, scene.texels, strip, work.gains)
        if is_plain and not (foggy or veiled or item.cut):
            _draw_lit(source, strip, work)
            continue
        for row in range(strip.top, strip.bottom):
            texels = _texels(source, strip.strip, row)
            color, alpha = lit(texels, less(get(work.gains, 0, row), tint)), _alpha(texels, paint.clearness)
            if foggy:
                color = fogged(air, corner, *position(surface, scene.texels, row), color, item.blend)
            if veiled:
                color = dimmed(color, to_share(load(work.veil, row * WIDTH)))
            if item.cut:
                alpha -= scale_halves(
                    alpha, to_share(inside_hole(air.holes, item.cut - 1, corner, strip.strip, row))
                )
            blend_into(work.sums, strip.strip, row, color, alpha, item.blend)

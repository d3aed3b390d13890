"""The light, shadow, fog and veil on motes, eight at a time."""

from typing import NamedTuple

from isoecs.arrays import Array
from isoecs.jit import inline
from isoecs.render.air import Air, fog_color, fog_share
from isoecs.render.blending import GAIN_UNIT, Wide, added, less, scaled, to_share, wide
from isoecs.render.color import clamp
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    floats,
    gather,
    ints,
    load,
    maximum,
    scale_halves,
    store,
    to_bits,
    where,
)
from isoecs.render.lighting import SUN, Lights, gain_of, in_shadow, share_of_light
from isoecs.render.records import (
    FIGURE,
    MOTE,
    MULTIPLY,
    TAKES_LIGHT,
    TAKES_SHADOWS,
    Bins,
    Lens,
    Scene,
)
from isoecs.render.stopping import shadow_on_points
from isoecs.render.surface import Corner
from isoecs.render.veil import brightness_at
from isoecs.render.volumes import Volumes

_RED_BLUE, _GREEN_ALPHA, _TRAITS = (MOTE.fields[name][1] // 4 for name in ("red", "green", "flags"))  # type: ignore[index]

Places = tuple[Lanes, Lanes, Lanes]
"""Right, near and z, from a tile's corner."""


class Shading(NamedTuple):
    lights: Lights
    air: Air
    volumes: Volumes
    volume_bins: Bins
    """Empty where there are no shadows."""


@inline
def _light_on(
    scene: Scene, shading: Shading, tile: int, corner: Corner, places: Places, flags: Lanes, spare: Array
) -> Wide:
    """The gain on eight motes, which face up."""
    (lights, air, volumes, bins), (right, near, z) = shading, places
    gain = wide(*air.ambient, 0, GAIN_UNIT)
    painted = wide(1, 1, 1, 0, GAIN_UNIT)
    takes_light = flags & TAKES_LIGHT != 0
    if not (air.lit and to_bits(takes_light)):
        return painted
    for entry in range(lights.bins.starts[tile], lights.bins.starts[tile + 1]):
        number, shadow = lights.bins.entries[entry], floats(0)
        light = lights.records[number]
        if light.shadows and len(bins.starts):
            for index in bins.entries[bins.starts[tile] : bins.starts[tile + 1]]:
                if volumes.records[index].light == number:
                    shadow = maximum(
                        shadow_on_points(scene, volumes, index, corner, right, near, z, spare), shadow
                    )
        dark = to_share(where(flags & TAKES_SHADOWS != 0, shadow, 0))
        if number == SUN:
            gain = in_shadow(gain, dark, to_share(floats(air.shadow)))
            continue
        way = (light.right - corner.right) - right, (light.near - corner.near) - near, light.z - z
        share, distance = share_of_light(light, floats(light.per_radius), *way, False)
        share = to_share(where(flags & FIGURE != 0, share, share * clamp(way[2] / distance)))
        share -= scale_halves(share, dark)
        gain = added(gain, scaled(gain_of(light), (share, share)))
    return where(takes_light, gain[0], painted[0]), where(takes_light, gain[1], painted[1])


@inline
def shade(
    lens: Lens,
    scene: Scene,
    shading: Shading,
    tile: int,
    corner: Corner,
    halves: Array,
    at: Lanes,
    spare: Array,
    paints: Array,
) -> None:
    """Write the paint of eight motes, given where their records are and, in `spare`, where they are."""
    air, places = shading.air, (load(spare, 0), load(spare, WIDTH), load(spare, 2 * WIDTH))
    traits, green_alpha = gather(halves, _TRAITS, at), gather(halves, _GREEN_ALPHA, at)
    gain = _light_on(scene, shading, tile, corner, places, traits, spare)
    gain = less(gain, (gather(halves, _RED_BLUE, at), green_alpha))
    fog = (ints(0), ints(0))
    blend = traits >> 24
    if air.fog_density > 0:
        share = fog_share(air, corner, places[1], places[2])
        gain, fog = less(gain, (share, share)), scaled(fog_color(air, blend), (share, share))
    if air.veil.brightness.size:
        loss = to_share(
            where(blend == MULTIPLY, 0, 1 - brightness_at(lens, air.veil, corner, places[0], places[1]))
        )
        gain, fog = less(gain, (loss, loss)), less(fog, (loss, loss))
    for number, lanes in enumerate((*gain, *fog, green_alpha >> 16 | green_alpha & -0x10000)):
        store(paints, number * WIDTH, lanes)

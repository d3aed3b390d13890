"""What all of a view's fragments share: daylight, fog, the veil and cut-aways."""

from typing import NamedTuple

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import inline
from isoecs.render.blending import CHANNEL_UNIT, Wide, added, dimmed, scaled, to_share, wide
from isoecs.render.color import clamp
from isoecs.render.lanes import WIDTH, Lanes, ints, ramp, sqrt, where
from isoecs.render.records import ADDITIVE, NORMAL
from isoecs.render.surface import Corner
from isoecs.render.veil import NO_VEIL, Samples

_HOLE_EDGE = 0.3  # the share of a cut-away's radius over which the wall returns


class Air(NamedTuple):
    """Colours are shares, but for the background and fog's 0..255."""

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


@inline
def fog_share(air: Air, corner: Corner, near: Lanes, z: Lanes) -> Lanes:
    by_depth = clamp((air.fog_near - corner.near - near) * air.fog_per_depth)
    by_height = clamp((air.fog_top - z) * air.fog_per_height)
    return to_share((1 - (1 - by_depth) * (1 - by_height)) * air.fog_density)


@inline
def fog_color(air: Air, blend: Lanes) -> Wide:
    """Fog takes the place of a surface's colour. It only dims what adds, and weakens what multiplies."""
    color, white = wide(*air.fog_color, 0, CHANNEL_UNIT), wide(255, 255, 255, 0, CHANNEL_UNIT)
    return (
        where(blend == NORMAL, color[0], where(blend == ADDITIVE, 0, white[0])),
        where(blend == NORMAL, color[1], where(blend == ADDITIVE, 0, white[1])),
    )


@inline
def fogged(air: Air, corner: Corner, near: Lanes, z: Lanes, color: Wide, blend: int) -> Wide:
    share = fog_share(air, corner, near, z)
    return added(dimmed(color, share), scaled(fog_color(air, ints(blend)), (share, share)))


@inline
def inside_hole(holes: Array, hole: int, corner: Corner, strip: int, row: int) -> Lanes:
    across = ramp() + (corner.left + strip * WIDTH + 0.5 - holes[hole, 0])
    down = corner.top + row + 0.5 - holes[hole, 1]
    inside = clamp((1 - sqrt(across * across + down * down) * (1 / holes[hole, 2])) * (1 / _HOLE_EDGE))
    return inside * holes[hole, 3]

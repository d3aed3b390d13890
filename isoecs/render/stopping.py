"""How much light a shadow volume stops at some points, where its planes alone do not say."""

from isoecs.arrays import Array, Record
from isoecs.jit import inline
from isoecs.render.color import blended, corners, texture_of
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    bits_as_floats,
    element,
    floats,
    maximum,
    minimum,
    store,
    to_bits,
    where,
)
from isoecs.render.planes import BLOCK, FLAT_SCALE
from isoecs.render.records import (
    Scene,
)
from isoecs.render.sifting import planes_from
from isoecs.render.surface import Corner
from isoecs.render.volumes import Volumes


@inline
def _form(forms: Array, lane: int, right: Lanes, near: Lanes, z: Lanes) -> Lanes:
    return (
        right * forms[lane]
        + near * forms[WIDTH + lane]
        + z * forms[2 * WIDTH + lane]
        + forms[3 * WIDTH + lane]
    )


@inline
def stopped(scene: Scene, forms: Array, volume: Record, right: Lanes, near: Lanes, z: Lanes) -> Lanes:
    """The share of the light that a caster's silhouette, or depth map, stops on its way to some points."""
    stamp, is_mesh = scene.stamps[volume.stamp], volume.lift > 0
    per_w = 1 / _form(forms, 2, right, near, z)
    u, v = _form(forms, 0, right, near, z) * per_w, _form(forms, 1, right, near, z) * per_w
    four, weights = corners(scene.texels, texture_of(stamp, stamp.depth if is_mesh else stamp.color), u, v)
    if not is_mesh:
        return blended(four, weights, 24) * (1 / 255)
    depth, stopped = _form(forms, 3, right, near, z) * per_w, floats(0)
    for texel in range(4):
        stopped += where(bits_as_floats(four[texel]) < depth, weights[texel], 0)
    return stopped


@inline
def store_block(planes: Array, block: int, volume: Record, corner: Corner, forms: Array) -> None:
    for n, coefficient in enumerate(planes_from(planes, block, volume, corner)):
        store(forms, n * WIDTH, coefficient)


@inline
def shadow_on_points(
    scene: Scene,
    volumes: Volumes,
    index: int,
    corner: Corner,
    right: Lanes,
    near: Lanes,
    z: Lanes,
    forms: Array,
) -> Lanes:
    """How far any eight points are in one volume's shadow. Below 0 is none."""
    volume = volumes.records[index]
    shadow = where(z < volume.ceiling, 1, 0)
    for block in range(volume.first, volume.end):
        store_block(volumes.planes, block, volume, corner, forms)
        for lane in range(WIDTH):
            scale = element(volumes.planes, block * BLOCK + FLAT_SCALE + lane)
            shadow = minimum(shadow, _form(forms, lane, right, near, z) * scale + 1)
    if volume.stamp and to_bits(shadow > 0):
        store_block(volumes.planes, volume.first - 1, volume, corner, forms)
        shadow = maximum(shadow, 0) * stopped(scene, forms, volume, right, near, z)
    return shadow

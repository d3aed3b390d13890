"""The shadow volumes of meshes, each of which is a depth map and the frustum that the light sees it in."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import kernel
from isoecs.render.lanes import WIDTH
from isoecs.render.lighting import SUN
from isoecs.render.planes import BLOCK, write_form
from isoecs.render.records import Lens
from isoecs.render.signatures import NO_KEY, mix, mix_float
from isoecs.render.volumes import Body, Volumes, foot_of, write_rect

_LIFT = 2.5  # texels by which a mesh's own fragments leave its surface, so as not to shade themselves
_SHARP = 1e3
_MARGIN = 1.5  # texels round a mesh's outline, over which its shadow fades
_BEFORE = 0.02  # cells toward the light from its nearest point
FORMS = 2 * WIDTH, 4
"""A block of the linear forms u * w, v * w, w and depth * w; and one of planes: four sides, and the near end."""


def forms_of(matrices: Array, bounds: Array, sides: Array) -> Array:
    """The FORMS of depth maps. The planes fit the `bounds` of what each shows, since all between them is sampled."""
    (u, v, depth, w), (low, high) = matrices.swapaxes(0, 1), bounds.swapaxes(0, 1)
    is_ahead, sides = low[:, 3:] > 1e-3, sides[:, None]
    first = np.where(is_ahead, low[:, :2] - _MARGIN, 0).clip(0, sides)
    last = np.where(is_ahead, high[:, :2] + _MARGIN, sides).clip(0, sides)
    near = depth - np.maximum(low[:, 2:3] - _BEFORE, 0) * [0, 0, 0, 1]
    planes = u - first[:, :1] * w, v - first[:, 1:] * w, last[:, :1] * w - u, last[:, 1:] * w - v, near
    forms = np.zeros((len(matrices), *FORMS))
    forms[:, :4], forms[:, WIDTH : WIDTH + 5] = np.stack([u, v, w, depth], 1), np.stack(planes, 1) * _SHARP
    return forms


@kernel
def build(
    lens: Lens,
    lights: Array,
    number: int,
    casters: tuple[Array, Array, Array],
    stamps: Array,
    floor: float,
    volumes: Volumes,
) -> bool:
    """Append a volume for each item, stamp and FORMS, or return False if there is no room for them."""
    (items, slots, forms), light, count, at = casters, lights[number], volumes.used[0], volumes.used[1]
    for index, item in enumerate(items):
        if count == len(volumes.records) or (at // WIDTH + 2) * BLOCK > len(volumes.planes):
            return False
        x, y = (item.x0 + item.x1) / 2, (item.y0 + item.y1) / 2
        radius, stamp = (item.x1 - item.x0) / 2, stamps[slots[index]]
        right, near = foot_of(lens, item)
        if not write_rect(
            lens,
            light,
            number == SUN,
            Body(right, near, radius, item.z0, item.z1),
            floor,
            volumes.rects[count],
        ):
            continue
        for form in forms[index]:
            at = write_form(volumes.planes, at, (form[0], form[1], form[2]), form[3])
        volume = volumes.records[count]
        volume.first, volume.end, volume.light, volume.id = at // WIDTH - 1, at // WIDTH, number, item.id
        volume.right, volume.near, volume.stamp = right, near, slots[index]
        volume.x1 = volume.y1 = volume.z1 = np.nan
        volume.ceiling = np.inf
        volume.lift = _LIFT * 2 * np.hypot(radius, (item.z1 - item.z0) / 2) / stamp.width
        key = mix(mix(mix(NO_KEY, item.id), stamp.serial), light.id)
        for value in (x, y, item.z0):
            key = mix_float(key, value)
        volumes.keys[count] = key
        count += 1
    volumes.used[0], volumes.used[1] = count, at
    return True

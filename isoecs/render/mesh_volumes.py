"""The shadow volumes of meshes, each of which is a depth map and the frustum that the light sees it in."""

import numpy as np

from isoecs.arrays import Array
from isoecs.jit import kernel
from isoecs.render.lanes import WIDTH
from isoecs.render.lighting import SUN
from isoecs.render.planes import BLOCK, write_form
from isoecs.render.records import Lens
from isoecs.render.signatures import mix, mix_float
from isoecs.render.volumes import Body, Volumes, write_rect

_LIFT = 2.5  # texels by which a mesh's own fragments leave its surface, so as not to shade themselves
_SHARP = 1e3
# The forms u * w, v * w, w and depth * w; then five planes: four sides, and the near end.
_FORMS = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]], np.float64)
_PLANES = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [-1, 0, 0, 1], [0, -1, 0, 1], [0, 0, 1, 0]], np.float64)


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
    """Append a volume for each item, stamp and 4 x 4 matrix, or return False if there is no room for them."""
    (items, slots, matrices), light, count, at = casters, lights[number], volumes.used[0], volumes.used[1]
    for index, item in enumerate(items):
        if count == len(volumes.records) or (at // WIDTH + 2) * BLOCK > len(volumes.planes):
            return False
        x, y, radius, stamp = (
            (item.x0 + item.x1) / 2,
            (item.y0 + item.y1) / 2,
            (item.x1 - item.x0) / 2,
            stamps[slots[index]],
        )
        right, near = x * lens.x_axis[0] + y * lens.y_axis[0], x * lens.x_axis[1] + y * lens.y_axis[1]
        if not write_rect(
            lens,
            light,
            number == SUN,
            Body(right, near, radius, item.z0, item.z1),
            floor,
            volumes.rects[count],
        ):
            continue
        for sums, side, scale in ((_FORMS, 1.0, 1.0), (_PLANES, float(stamp.width), _SHARP)):
            for lane in range(WIDTH):
                a = b = c = d = 0.0
                for row in range(4 * (lane < len(sums))):
                    share, form = sums[lane, row] * scale * (side if row == 3 else 1.0), matrices[index, row]
                    a, b, c, d = (
                        a + form[0] * share,
                        b + form[1] * share,
                        c + form[2] * share,
                        d + form[3] * share,
                    )
                at = write_form(volumes.planes, at, (a, b, c), d)
        volume = volumes.records[count]
        volume.first, volume.end, volume.light, volume.id = at // WIDTH - 1, at // WIDTH, number, item.id
        volume.right, volume.near, volume.stamp = right, near, slots[index]
        volume.x1 = volume.y1 = volume.z1 = np.nan
        volume.ceiling, volume.lift = (
            np.inf,
            _LIFT * 2 * np.hypot(radius, (item.z1 - item.z0) / 2) / stamp.width,
        )
        key = mix(mix(np.uint64(item.id), stamp.serial), light.id)
        for value in (x, y, item.z0):
            key = mix_float(key, value)
        volumes.keys[count] = key
        count += 1
    volumes.used[0], volumes.used[1] = count, at
    return True

"""Kernels that find which of the things that fade are drawn over an entity."""

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.lanes import WIDTH, ramp, to_bits
from isoecs.render.order import BEHIND, BY_DEPTH, NEARER, is_nearer
from isoecs.render.records import FADES, Lens, Scene
from isoecs.render.surface import Corner, plane_row, position, surface_of

CLEAR, IN_FRONT, HIDES = range(3)


@kernel
def keep_suspects(
    lens: Lens, items: Array, rows: Array, materials: Array, sprites: Array, own_row: int
) -> int:
    """Move to the front, and count, the rows of an entity itself and of what fades and may be nearer than it."""
    own, count = sprites[own_row], 0
    for row in rows:
        item, material = items[row], materials[items[row].material]
        is_later = material.stage > materials[own.material].stage
        if item.id == own.id or (
            material.flags & FADES and (is_later or is_nearer(lens, item, own, True) != BEHIND)
        ):
            rows[count] = row
            count += 1
    return count


@inline
def _key_is_nearer(lens: Lens, item: Record, own: Record) -> bool:
    """As the sort has it: by stage, by how far down the screen the foot is, and then the newer."""
    across, along = item.x0 + item.x1 - own.x0 - own.x1, item.y0 + item.y1 - own.y0 - own.y1
    lead = round(across * lens.x_axis[1] / lens.y_axis[1] + along, 7)
    return bool((item.stage, lead, item.id) > (own.stage, 0.0, own.id))


@inline
def _covers(lens: Lens, scene: Scene, index: int, own: int, by_depth: bool) -> bool:
    """Whether an item shows at any pixel of another's; and with `by_depth`, is the nearer there."""
    rects, texels = scene.rects, scene.texels
    left, right = max(rects[index, 0], rects[own, 0]), min(rects[index, 2], rects[own, 2])
    top, bottom = max(rects[index, 1], rects[own, 1]), min(rects[index, 3], rects[own, 3])
    corner = Corner(
        left, top, (lens.left + left) * lens.right_per_pixel, (lens.top + top) * lens.near_per_pixel
    )
    for strip in range(-((left - right) // WIDTH)):
        theirs = surface_of(lens, scene, index, corner, strip)
        mine = surface_of(lens, scene, own, corner, strip)
        for row in range(bottom - top):
            both = ramp() < right - left - strip * WIDTH
            for surface in (theirs, mine):
                both &= plane_row(surface, texels, surface.color, row) >> 24 != 0
            if by_depth:
                both &= position(theirs, texels, row)[1] > position(mine, texels, row)[1]
            if to_bits(both):
                return True
    return False


@kernel
def judge(lens: Lens, scene: Scene, entity: int, verdicts: Array) -> bool:
    """Say of each item whether it is CLEAR of an entity, IN_FRONT of it or HIDES some of it; and whether any hides."""
    verdicts[:] = CLEAR
    is_hidden = False
    for own, own_item in enumerate(scene.items):  # a huge sprite comes in several blocks
        for index in range(len(scene.items) if own_item.id == entity else 0):
            item = scene.items[index]
            if item.id != entity and verdicts[index] != HIDES:
                order = is_nearer(lens, item, own_item, _key_is_nearer(lens, item, own_item))
                if order != BEHIND and _covers(lens, scene, index, own, order == BY_DEPTH):
                    verdicts[index], is_hidden = HIDES, True
                elif order == NEARER:
                    verdicts[index] = IN_FRONT
    return is_hidden

"""A picture of what collides."""

import numpy as np

from isoecs.arrays import Array
from isoecs.gui import Draw
from isoecs.physics.colliders import Colliders
from isoecs.physics.records import BARRIER, CLIFF, STATIC, WALL
from isoecs.physics.scenery import Bounds
from isoecs.render.buffers import joined

_KIND_COLORS = ((90, 255, 120), (255, 150, 255), (235, 235, 235), (255, 150, 40))
_MAP_COLORS = {WALL: (255, 80, 80), BARRIER: (80, 190, 255), CLIFF: (200, 160, 110)}
_SENSOR_COLOR = (255, 235, 70)
_FARTHEST = 128  # cells each way, beyond which a far zoom would only show a tangle


def draw_colliders(draw: Draw, colliders: Colliders, view: Bounds) -> None:
    """Outline the foot of each solid in a rectangle of the world, and the top of those that have one."""
    bodies, scenery = colliders.bodies, colliders.scenery
    x, y = (view[0] + view[2]) / 2, (view[1] + view[3]) / 2
    reach_x, reach_y = min(view[2] - x, _FARTHEST), min(view[3] - y, _FARTHEST)
    chunks = map(scenery.solids, scenery.chunks_near((x - reach_x, y - reach_y, x + reach_x, y + reach_y)))
    rows = np.append(bodies.targets, bodies.projectiles)
    solids = joined([*chunks, scenery.objects, bodies.solids.take(rows)], bodies.solids.dtype)
    shown = (abs(solids["x"] - x) < reach_x + solids["half_x"]) & (
        abs(solids["y"] - y) < reach_y + solids["half_y"]
    )
    solids = solids[shown]
    feet = _feet(colliders, solids)
    for solid, foot in zip(solids, feet.tolist(), strict=True):
        is_map = solid["owner"] <= 0 and solid["kind"] == STATIC
        color = _MAP_COLORS[solid["category"]] if is_map else _KIND_COLORS[solid["kind"]]
        color = _SENSOR_COLOR if solid["sensor"] else color
        outline = colliders.outlines.all[solid["outline"]]
        turn = (solid["cos"], solid["sin"]), (-solid["sin"], solid["cos"])
        points = np.array(outline.points) @ turn + (solid["x"], solid["y"])
        for z, alpha in ((foot, 255), (solid["top"], 120))[: 1 + np.isfinite(solid["top"])]:
            if outline.radius:
                draw.circle((*points[0], z), outline.radius, (*color, alpha))
            else:
                raised = np.column_stack([points, np.full(len(points), z)])
                draw.polygon(raised, (*color, alpha), closed=outline.closed)


def _feet(colliders: Colliders, solids: Array) -> Array:
    """The cells' edges reach down without end, so they are shown from the ground outside them."""
    outside = colliders.terrain.height_at(
        solids["x"] + solids["sin"] * 0.01, solids["y"] - solids["cos"] * 0.01
    )
    return np.where(np.isfinite(solids["bottom"]), solids["bottom"], outside)

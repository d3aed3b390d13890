"""What is under a pixel."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from isoecs import checks
from isoecs.geometry import Camera
from isoecs.render import listing
from isoecs.render.layers import Layer, TileLayer
from isoecs.render.placing import layer_and_place
from isoecs.render.records import PICKABLE
from isoecs.render.view import View

from .renderer import Renderer, parallax_center


@dataclass(frozen=True)
class Hit:
    entity: int | None
    """None for a map's tile."""
    cell: tuple[int, int]
    """The cell that the entity or tile stands on."""
    position: tuple[float, float, float]
    """The point of its surface that the pixel shows."""
    material: str
    layer: Layer | None = field(default=None, repr=False)


class Picker:
    """Answers from the world as it is now, by rasterizing the one pixel: it needs no frame to have been drawn."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._view = renderer, View()

    def pick(self, px: float, py: float, materials: Collection[str] | str | None = None) -> Hit | None:
        renderer, view = self._renderer, self._view
        px, py = map(math.floor, checks.numbers("the pixel to pick", (px, py), 2, -1e9, 1e9))
        names = [materials] if isinstance(materials, str) else materials
        wanted = None if names is None else [renderer.materials.number(name) for name in names]
        camera = next((camera for camera in reversed(renderer.cameras) if _draws(camera, px, py)), None)
        if camera is None:
            return None
        renderer.refresh()
        style, center = renderer.style_of(camera), parallax_center(camera)
        across, down = px - camera.origin[0], py - camera.origin[1]
        renderer.probe(view, style, (across, down, across + 1, down + 1), center)
        if (hit := self._nearest(wanted)) is not None:
            return hit
        across, down = math.floor((across + 0.5) / style.zoom), math.floor((down + 0.5) / style.zoom)
        rect = view.aim(renderer.art, style._replace(zoom=1.0), (across, down, across + 1, down + 1))
        view.cull(renderer.art, renderer.materials.table, renderer.scenery.flat_tiles(rect, center))
        # Where soft edges meet, no one tile may reach half opacity though the ground is solid.
        return self._nearest(wanted) or self._nearest(wanted, together=True)

    def _nearest(self, wanted: list[int] | None, *, together: bool = False) -> Hit | None:
        renderer, view = self._renderer, self._view
        items = view.items
        counts = items["flags"] & PICKABLE != 0 if wanted is None else np.isin(items["material"], wanted)
        counts[[index for index, _ in renderer.faded(items)]] = False
        view.order = view.order[counts[view.order]]
        if not len(view.order):
            return None
        view.place_lights()
        view.rasterize()
        found = listing.read(view)
        opacity = found.color[:, 3] * found.opacity / 255
        solid = 1 - np.cumprod(1 - opacity) if together else opacity
        if not (solid >= 0.5).any():
            return None
        nearest = int((solid >= 0.5).argmax())
        item = items[view.fragments.pieces["item"][found.piece[nearest]]]
        cell = renderer.grid.cell_at((item["x0"] + item["x1"]) / 2, (item["y0"] + item["y1"]) / 2)
        (x, y, z), material = found.position[nearest].tolist(), list(renderer.materials)[item["material"]]
        if item["id"] > 0:
            return Hit(int(item["id"]), cell, (x, y, z), material)
        layer = renderer.layers[layer_and_place(int(item["id"]))[0]]
        is_picture = not isinstance(layer, TileLayer) and item["z0"] == item["z1"]
        return Hit(None, renderer.grid.cell_at(x, y) if is_picture else cell, (x, y, z), material, layer)


def _draws(camera: Camera, px: int, py: int) -> bool:
    area = camera.shown
    return area is not None and area[0] <= px < area[2] and area[1] <= py < area[3]

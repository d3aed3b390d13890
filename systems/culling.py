"""Finding what each view shows."""

import numpy as np

from isoecs.components import Transform

from .base import RenderSystem
from .lamps import Lamps
from .renderer import CameraView, Renderer, parallax_center


class CullingSystem(RenderSystem):
    """From the world and the layers to each view's `items` and `lights`."""

    name = "culling"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._lamps = Lamps(renderer)

    def process(self, dt: float) -> None:
        renderer = self.renderer
        renderer.refresh()
        lights = self._lamps.gather()
        for view in renderer.views:
            center = parallax_center(view.camera)
            ground = renderer.scenery.ground(view.style, view.window, view.seen, center, view.threads)
            view.cull(
                renderer.art, renderer.materials.table, [*ground, *renderer.standing(view.seen, center)]
            )
            view.place_lights(lights)
            self._fade(view)

    def _fade(self, view: CameraView) -> None:
        holes = []
        for index, fading in self.renderer.faded(view.items):
            strength = fading.progress * (1 - fading.alpha)
            if fading.radius is None or not self.world.has(fading.entity, Transform):
                view.items["alpha"][index] *= 1 - strength
                continue
            item, zoom = self.renderer.sprites.items[self.world.row(fading.entity)], view.style.zoom
            _, top, _, bottom = self.renderer.art.extents[item["look"]]
            across, down = item["across"] * zoom, (item["down"] + (top + bottom) / 2) * zoom
            holes.append(
                (
                    across - view.lens.left,
                    down - view.lens.top,
                    fading.radius / view.lens.right_per_pixel,
                    strength,
                )
            )
            view.items["cut"][index] = len(holes)
        if holes:
            view.holes = np.array(holes)

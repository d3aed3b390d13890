"""Finding what each view shows."""

import numpy as np

from .base import RenderSystem
from .lamps import Lamps
from .renderer import CameraView, Fading, Renderer, parallax_center


class CullingSystem(RenderSystem):
    """From the world and the layers to each view's `items` and `lights`."""

    name = "culling"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._lamps = Lamps(renderer)

    def process(self, dt: float) -> None:
        renderer = self.renderer
        if renderer.is_resting:
            return
        renderer.refresh()
        lights = self._lamps.gather()
        for view in renderer.views:
            center = parallax_center(view.camera)
            ground = renderer.scenery.ground(view.style, view.window, view.seen, center, view.threads)
            loose = [source.near(view) for source in renderer.sources]
            view.cull(
                renderer.art,
                renderer.materials.table,
                [*ground, *renderer.standing(view.seen, view.style, center), *loose],
            )
            view.place_lights(lights)
            if renderer.fading:
                self._fade(view)

    def _fade(self, view: CameraView) -> None:
        holes: dict[int, Fading] = {}
        for index, fading in self.renderer.faded(view.items):
            if fading.radius is None:
                view.items["alpha"][index] *= 1 - fading.strength
            else:
                holes[fading.entity] = max(
                    holes.get(fading.entity, fading), fading, key=lambda each: each.progress
                )
                view.items["cut"][index] = list(holes).index(fading.entity) + 1
        if holes:
            view.air = view.air._replace(
                holes=np.array([self._hole(view, fading) for fading in holes.values()])
            )

    def _hole(self, view: CameraView, fading: Fading) -> tuple[float, float, float, float]:
        """Centred on the middle of the entity's box, where that is shown in this frame."""
        if fading.radius is None or not self.world.has(fading.entity):
            return 0.0, 0.0, 1.0, 0.0
        item, zoom = self.renderer.sprites.items[self.world.row(fading.entity)], view.style.zoom
        half_height = (item["z1"] - item["z0"]) * self.renderer.art.projection.rise / 2
        across = item["across"] * zoom - view.lens.left
        down = (item["down"] - half_height) * zoom - view.lens.top
        return across, down, fading.radius / view.lens.right_per_pixel, fading.strength

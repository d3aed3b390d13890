"""The light and air that each view is shaded by."""

from isoecs.components import Fog
from isoecs.errors import InvalidValueError
from isoecs.render.air import Air
from isoecs.render.lighting import SUN

from .base import RenderSystem
from .renderer import CameraView, Renderer
from .rows import Members


class LightSystem(RenderSystem):
    """From the ambient colour, the sun and any Fog to each view's `air`. Without it, art is drawn as painted."""

    name = "light"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._fogs = Members(self.world.table(Fog))

    def process(self, dt: float) -> None:
        renderer = self.renderer
        red, green, blue = renderer.ambient if renderer.switches.light else (255,) * 3
        for view in renderer.views_to_paint:
            lights, day = view.lights.records, 1.0
            shadow = lights["red"].item(SUN) if renderer.switches.shadows else 0.0
            if lights["z"].item(SUN) < 0:  # the ground hides a sun that has set
                day, shadow = 1 - shadow, 0.0
            ambient = red * day / 255, green * day / 255, blue * day / 255
            view.air = Air(lit=True, ambient=ambient, shadow=shadow, holes=view.air.holes)
            if renderer.switches.fog and (row := self._fogs.newest()) is not None:
                view.air = self._fogged(view, self._fogs.table.entity(row))

    def _fogged(self, view: CameraView, entity: int) -> Air:
        fog, air = self.world.get(entity, Fog), view.air
        red, green, blue = (color * light for color, light in zip(fog.color, air.ambient, strict=True))
        air = air._replace(fog_color=(red, green, blue), fog_density=fog.density)
        if fog.depth is None and fog.height is None:
            return air._replace(fog_top=1e7, fog_per_height=1.0)
        if fog.depth is not None:
            if not fog.depth[0] < fog.depth[1]:
                raise InvalidValueError(
                    f"entity {entity}: Fog.depth must begin nearer than it is thickest, not {fog.depth}"
                )
            center = (view.camera.center[1] + view.camera.drift[1]) / self.renderer.art.projection.unit_depth
            air = air._replace(
                fog_near=center - fog.depth[0], fog_per_depth=1 / max(fog.depth[1] - fog.depth[0], 1e-6)
            )
        if fog.height is not None:
            if not fog.height[0] > fog.height[1]:
                raise InvalidValueError(
                    f"entity {entity}: Fog.height must begin higher than it is thickest, not {fog.height}"
                )
            air = air._replace(
                fog_top=fog.height[0], fog_per_height=1 / max(fog.height[0] - fog.height[1], 1e-6)
            )
        return air

"""Deciding what shows at each pixel."""

from .base import RenderSystem


class RasterSystem(RenderSystem):
    """From each view's `items`, in their `order`, to its `fragments`."""

    name = "raster"

    def process(self, dt: float) -> None:
        for view in self.renderer.views_to_paint:
            view.rasterize()

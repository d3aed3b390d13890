"""Making the frame."""

import numpy as np

from isoecs import checks
from isoecs.render import debugging
from isoecs.render.buffers import Buffers
from isoecs.render.veil import NO_VEIL

from .base import RenderSystem
from .renderer import Renderer


class CompositeSystem(RenderSystem):
    """From each view's `fragments`, `patches`, `lights` and `air` to `renderer.pixels`."""

    name = "composite"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._buffers = Buffers()

    def process(self, dt: float) -> None:
        renderer, (width, height) = self.renderer, self.renderer.size
        *color, alpha = checks.numbers("background", renderer.background, 4, 0, 255)
        background = (*(channel * alpha / 255 for channel in color), alpha)
        pictures, veil = [], NO_VEIL if renderer.veil is None else renderer.veil.samples
        for view in renderer.views:
            view.air = view.air._replace(background=background, veil=veil)
            pictures.append(view.composite())
            if renderer.switches.view is not None:
                debugging.show(renderer.switches.view, view, pictures[-1])
        if [view.area for view in renderer.views] == [(0, 0, width, height)]:
            renderer.pixels = pictures[0]
            return
        renderer.pixels = frame = self._buffers.get("frame", width * height, np.uint8, 4).reshape(
            height, width, 4
        )
        frame.view(np.uint32)[:] = np.round(background).astype(np.uint8).view(np.uint32)
        for view, picture in zip(renderer.views, pictures, strict=True):
            left, top, right, bottom = view.area
            frame[top:bottom, left:right] = picture

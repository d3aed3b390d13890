"""The base of the processors that work on an app's renderer."""

import esper

from .renderer import Renderer


class RenderSystem(esper.Processor):
    name: str
    """What `before=`, `after=` and the schedule know it by."""

    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.world = renderer.world

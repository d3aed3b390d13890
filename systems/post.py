"""Changing the finished scene, before the GUI is drawn over it."""

from .base import RenderSystem


class PostSystem(RenderSystem):
    """Applies `renderer.effects` to `renderer.pixels`."""

    name = "post"

    def process(self, dt: float) -> None:
        renderer = self.renderer
        if renderer.frame.pixels is not None:
            renderer.effects.apply(renderer.frame, dt, int(renderer.threads), blur=renderer.switches.blur)

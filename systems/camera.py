"""The first system of a frame."""

from isoecs.geometry import Camera

from .base import RenderSystem
from .renderer import CameraView, Renderer
from .stillness import Stillness


class CameraSystem(RenderSystem):
    """From the cameras to views: the screen tiles that each is to fill. A still scene keeps the last."""

    name = "camera"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._views: dict[Camera, CameraView] = {}
        self._stillness = Stillness(renderer)

    def process(self, dt: float) -> None:
        renderer, views = self.renderer, self.renderer.views
        if not renderer.may_rest:
            self._stillness.forget()
        is_still = (
            renderer.may_rest
            and self._stillness.holds()
            and bool(views)
            and all(view.can_rest for view in views)
        )
        refines = is_still and renderer.switches.refine and views[0].refinement.jitter is not None
        renderer.is_resting = is_still and not refines
        if renderer.is_resting:
            return
        renderer.art.atlas.frame += 1
        self._views = {camera: self._views.get(camera) or CameraView(camera) for camera in renderer.cameras}
        renderer.views = []
        for camera, view in self._views.items():
            if (area := camera.shown) is not None:
                across, down = camera.origin
                window = area[0] - across, area[1] - down, area[2] - across, area[3] - down
                view.seen = view.aim(renderer.art, renderer.style_of(camera), window, renderer.threads)
                view.area, view.is_recolored = area, False
                view.refine(refines)
                renderer.views.append(view)

"""The first system of a frame."""

from isoecs.geometry import Camera

from .base import RenderSystem
from .renderer import CameraView, Renderer


class CameraSystem(RenderSystem):
    """From the cameras to views: the screen tiles that each is to fill."""

    name = "camera"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._views: dict[Camera, CameraView] = {}

    def process(self, dt: float) -> None:
        renderer = self.renderer
        renderer.art.atlas.frame += 1
        self._views = {camera: self._views.get(camera) or CameraView(camera) for camera in renderer.cameras}
        renderer.views = []
        for camera, view in self._views.items():
            if (area := camera.shown) is not None:
                across, down = camera.origin
                window = area[0] - across, area[1] - down, area[2] - across, area[3] - down
                view.seen = view.aim(renderer.art, renderer.style_of(camera), window, renderer.threads)
                view.area, view.is_recolored = area, False
                renderer.views.append(view)

"""The first system of a frame."""

from isoecs import checks
from isoecs.geometry import Camera
from isoecs.render.parallel import MAX_THREADS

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
        threads = int(checks.number("threads", renderer.threads, 1, MAX_THREADS))
        renderer.art.atlas.frame += 1
        self._views = {camera: self._views.get(camera) or CameraView(camera) for camera in renderer.cameras}
        renderer.views = []
        for camera, view in self._views.items():
            if (area := camera.shown) is not None:
                across, down = camera.origin
                window = area[0] - across, area[1] - down, area[2] - across, area[3] - down
                view.seen = view.aim(renderer.art, renderer.style_of(camera), window, threads)
                view.area, view.is_recolored = area, False
                renderer.views.append(view)

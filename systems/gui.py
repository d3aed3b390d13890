"""Drawing what lies over the scene."""

from isoecs.arrays import Pixels
from isoecs.components import Transform
from isoecs.gui import Draw, Gui

from .base import RenderSystem
from .renderer import Renderer


class GuiSystem(RenderSystem):
    """Gives a GUI the world's entities and images, and paints it on `renderer.frame`, over what was drawn by hand."""

    name = "gui"

    def __init__(self, renderer: Renderer, gui: Gui, drawings: list[Draw]) -> None:
        super().__init__(renderer)
        self._gui, self._drawings = gui, drawings
        self._images_shown: set[str] = set()
        self._replaced = len(renderer.assets.replaced)
        gui.images, gui.locate, gui.alive = self._image, self._locate, self.world.has
        for drawing in drawings:
            drawing.style = lambda: gui.style

    def tick(self, world: object, dt: float) -> None:
        """The system "widgets", which runs whether or not frames are drawn."""
        self._follow_images()
        self._gui.update(dt)

    def process(self, dt: float) -> None:
        self._follow_images()
        if (frame := self.renderer.frame).pixels is not None:
            cameras = self.renderer.cameras
            for drawing in self._drawings:
                drawing.paint(frame.pixels, cameras[0] if cameras else None, frame.underlay)
            self._gui.draw(frame.pixels, frame.underlay)

    def _image(self, name: str) -> Pixels:
        self._images_shown.add(name)
        return self.renderer.assets.image(name).pixels

    def _follow_images(self) -> None:
        if len(replaced := self.renderer.assets.replaced) > self._replaced:
            if not self._images_shown.isdisjoint(replaced[self._replaced :]):
                self._gui.forget_images()
            self._replaced = len(replaced)

    def _locate(self, entity: int, height: float) -> tuple[float, float] | None:
        renderer = self.renderer
        if not (self.world.has(entity, Transform) and renderer.cameras) or renderer.is_concealed(entity):
            return None
        x, y, z = renderer.motion.of(self.world.row(entity))
        return renderer.cameras[0].to_screen(x, y, z + height)

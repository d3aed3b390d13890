"""Drawing what lies over the scene."""

from isoecs.gui import Draw, Gui

from .base import RenderSystem
from .renderer import Renderer


class GuiSystem(RenderSystem):
    """Paints what was drawn by hand, and then the widgets, on `renderer.frame`."""

    name = "gui"

    def __init__(self, renderer: Renderer, gui: Gui, drawings: list[Draw]) -> None:
        super().__init__(renderer)
        self._gui, self._drawings = gui, drawings

    def process(self, dt: float) -> None:
        if (frame := self.renderer.frame).pixels is not None:
            cameras = self.renderer.cameras
            for drawing in self._drawings:
                drawing.paint(frame.pixels, cameras[0] if cameras else None, frame.underlay)
            self._gui.draw(frame.pixels, frame.underlay)

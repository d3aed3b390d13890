"""Painting the fog of war."""

from typing import TYPE_CHECKING

from .base import RenderSystem
from .renderer import Renderer

if TYPE_CHECKING:
    from isoecs.navigation import FogOfWar


class VeilSystem(RenderSystem):
    """Keeps `renderer.veil`, but leaves alone one that the game has put there while the fog is off."""

    name = "veil"

    def __init__(self, renderer: Renderer, fog: "FogOfWar") -> None:
        super().__init__(renderer)
        self._fog, self._was_enabled = fog, False

    def process(self, dt: float) -> None:
        if self._fog.enabled or self._was_enabled:
            self.renderer.veil = self._fog.veil(self.world.time)
        self._was_enabled = self._fog.enabled

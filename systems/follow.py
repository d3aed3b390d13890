"""Cameras that follow entities."""

import math

from isoecs.components import Transform
from isoecs.geometry import Camera

from .base import RenderSystem
from .renderer import Renderer


class FollowSystem(RenderSystem):
    """Moves cameras in ticks, so that what a click means never depends on the frame rate."""

    name = "follow"

    def __init__(self, renderer: Renderer) -> None:
        super().__init__(renderer)
        self._steps: dict[Camera, tuple[float, float]] = {}
        self._followed: dict[Camera, int] = {}

    def process(self, dt: float) -> None:
        followed, self._followed, self._steps = self._followed, {}, {}
        for camera in self.renderer.cameras:
            at = None if camera.target is None else self.world.try_get(camera.target, Transform)
            if camera.target is None or at is None:
                continue
            self._followed[camera] = camera.target
            goal, before = camera.grid.projection.to_plane(at.x, at.y, at.z), camera.center
            glides = followed.get(camera) == camera.target
            left = math.exp(-dt / camera.lag) if camera.lag and glides else 0.0
            camera.center = goal[0] + (before[0] - goal[0]) * left, goal[1] + (before[1] - goal[1]) * left
            if glides:
                self._steps[camera] = camera.center[0] - before[0], camera.center[1] - before[1]

    def jump(self, entity: int) -> None:
        """Have the cameras that follow an entity cut to it."""
        self._followed = {camera: target for camera, target in self._followed.items() if target != entity}

    def resume(self) -> None:
        """Have the cameras glide on from where they are, as in a game that has just been loaded."""
        self._followed = {each: each.target for each in self.renderer.cameras if each.target is not None}
        self._steps = {}

    def show_at(self, blend: float) -> None:
        """Draw cameras back to where they were part of the way through the last tick."""
        for camera in self.renderer.cameras:
            across, down = self._steps.get(camera, (0.0, 0.0))
            camera.drift = across * (blend - 1), down * (blend - 1)

"""The app, which wires everything else together."""

from isoecs.app.app import App
from isoecs.app.scenes import Scene
from isoecs.app.world import World

__all__ = ["App", "Scene", "World"]

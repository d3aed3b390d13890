"""An entity-component-system framework for isometric games."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isoecs.app import App, Scene, World
    from isoecs.assets.look import Look
    from isoecs.errors import ContentError, InvalidValueError, IsoecsError, NotFoundError
    from isoecs.geometry import Camera, Grid
    from isoecs.mods import Ref
    from isoecs.render.layers import PictureLayer, Tile
    from isoecs.systems import Hit

__all__ = [
    "App",
    "Camera",
    "ContentError",
    "Grid",
    "Hit",
    "InvalidValueError",
    "IsoecsError",
    "Look",
    "NotFoundError",
    "PictureLayer",
    "Ref",
    "Scene",
    "Tile",
    "World",
]

_HOMES = {
    "App": "app",
    "Scene": "app",
    "World": "app",
    "Camera": "geometry",
    "Grid": "geometry",
    "Hit": "systems",
    "Ref": "mods",
}
_HOMES |= {"Look": "assets.look", "PictureLayer": "render.layers", "Tile": "render.layers"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that the command's help and other people's test runs never wait for numba."""
        if name not in __all__:
            raise AttributeError(f"module 'isoecs' has no attribute {name!r}")
        return getattr(importlib.import_module(f"isoecs.{_HOMES.get(name, 'errors')}"), name)

    def __dir__() -> list[str]:
        return __all__

"""Tiled maps."""

from isoecs.maps.files import Files
from isoecs.maps.level import Layers, Level, MapLayer
from isoecs.maps.loading import load_level
from isoecs.maps.objects import MapObject, MapTile, Objects
from isoecs.maps.properties import Members
from isoecs.maps.settings import MapWarning

__all__ = [
    "Files",
    "Layers",
    "Level",
    "MapLayer",
    "MapObject",
    "MapTile",
    "MapWarning",
    "Members",
    "Objects",
    "load_level",
]

"""Space: how the world lands on the screen, and how it divides into cells."""

from isoecs.geometry.camera import Camera
from isoecs.geometry.grid import Grid
from isoecs.geometry.projection import COORDINATE_LIMIT, Projection

__all__ = ["COORDINATE_LIMIT", "Camera", "Grid", "Projection"]

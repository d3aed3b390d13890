"""Models of triangles: built in code or read from files, rasterized, and baked into sheets."""

from . import shapes
from .baker import bake
from .figure import Clip, Figure
from .loading import from_trimesh, load_clips, load_model
from .material import Material
from .model import Model, placement
from .raster import Canvas, draw_depth, extent, rasterize, rasterize_into

__all__ = [
    "Canvas",
    "Clip",
    "Figure",
    "Material",
    "Model",
    "bake",
    "draw_depth",
    "extent",
    "from_trimesh",
    "load_clips",
    "load_model",
    "placement",
    "rasterize",
    "rasterize_into",
    "shapes",
]

"""Models of triangles: built in code or read from files, rasterized, and baked into sheets."""

from . import shapes
from .baker import bake
from .figure import Clip, Figure
from .loading import from_trimesh, load_clips, load_model
from .material import Material
from .model import Model, placement
from .raster import depth_maps, extent, rasterize
from .surface import unit

__all__ = [
    "Clip",
    "Figure",
    "Material",
    "Model",
    "bake",
    "depth_maps",
    "extent",
    "from_trimesh",
    "load_clips",
    "load_model",
    "placement",
    "rasterize",
    "shapes",
    "unit",
]

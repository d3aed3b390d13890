"""Plain data that entities carry."""

from .appearance import Decal, MaterialClass, Sprite
from .lighting import Light, ShadowCaster, Sun
from .placement import Attached, Transform
from .shapes import Box, Cylinder, Prism, Shape, Silhouette

__all__ = [
    "Attached",
    "Box",
    "Cylinder",
    "Decal",
    "Light",
    "MaterialClass",
    "Prism",
    "ShadowCaster",
    "Shape",
    "Silhouette",
    "Sprite",
    "Sun",
    "Transform",
]

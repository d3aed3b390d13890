"""Plain data that entities carry."""

from .appearance import Decal, MaterialClass, Reveal, Sprite
from .lighting import DayCycle, Fog, Light, ShadowCaster, Sun
from .placement import Attached, Transform
from .shapes import Box, Cylinder, Prism, Shape, Silhouette

__all__ = [
    "Attached",
    "Box",
    "Cylinder",
    "DayCycle",
    "Decal",
    "Fog",
    "Light",
    "MaterialClass",
    "Prism",
    "Reveal",
    "ShadowCaster",
    "Shape",
    "Silhouette",
    "Sprite",
    "Sun",
    "Transform",
]

"""Plain data that entities carry."""

from .animation import Animation
from .appearance import Decal, MaterialClass, Reveal, Sprite
from .body import Body
from .lighting import DayCycle, Fog, Light, ShadowCaster, Sun
from .minimap import Marker
from .placement import Attached, Transform
from .shapes import Box, Cylinder, Prism, Shape, Silhouette

__all__ = [
    "Animation",
    "Attached",
    "Body",
    "Box",
    "Cylinder",
    "DayCycle",
    "Decal",
    "Fog",
    "Light",
    "Marker",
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

"""Plain data that entities carry."""

from .animation import Animation
from .appearance import Decal, MaterialClass, Reveal, Sprite
from .body import SPEED_LIMIT, Body
from .emitter import Emitter
from .lighting import DayCycle, Fog, Light, ShadowCaster, Sun
from .mesh import Mesh
from .minimap import Marker
from .navigation import Arrived, Route, Sight, WalkTo
from .placement import Attached, Transform
from .prefab import Prefab
from .shapes import Box, Cylinder, Prism, Shape, Silhouette
from .sound import SoundSource

__all__ = [
    "SPEED_LIMIT",
    "Animation",
    "Arrived",
    "Attached",
    "Body",
    "Box",
    "Cylinder",
    "DayCycle",
    "Decal",
    "Emitter",
    "Fog",
    "Light",
    "Marker",
    "MaterialClass",
    "Mesh",
    "Prefab",
    "Prism",
    "Reveal",
    "Route",
    "ShadowCaster",
    "Shape",
    "Sight",
    "Silhouette",
    "SoundSource",
    "Sprite",
    "Sun",
    "Transform",
    "WalkTo",
]

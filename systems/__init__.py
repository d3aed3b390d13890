"""The processors that run each tick and each frame, and what they share."""

from .animation import AnimationSystem
from .attach import AttachSystem
from .camera import CameraSystem
from .composite import CompositeSystem
from .culling import CullingSystem
from .day_cycle import DayCycleSystem
from .decal import DecalSystem
from .decal_life import DecalLifeSystem
from .follow import FollowSystem
from .gui import GuiSystem
from .light import LightSystem
from .minimap import MinimapSystem
from .particles import ParticleSystem
from .physics import PhysicsSystem
from .picking import Hit, Picker
from .post import PostSystem
from .raster import RasterSystem
from .renderer import CameraView, Renderer, Switches
from .reveal import RevealSystem
from .sight import SightSystem
from .sort import SortSystem
from .sound import SoundSystem
from .steer import SteerSystem
from .stencil_shadow import StencilShadowSystem
from .tween import TweenSystem
from .veil import VeilSystem
from .walk import WalkSystem

__all__ = [
    "AnimationSystem",
    "AttachSystem",
    "CameraSystem",
    "CameraView",
    "CompositeSystem",
    "CullingSystem",
    "DayCycleSystem",
    "DecalLifeSystem",
    "DecalSystem",
    "FollowSystem",
    "GuiSystem",
    "Hit",
    "LightSystem",
    "MinimapSystem",
    "ParticleSystem",
    "PhysicsSystem",
    "Picker",
    "PostSystem",
    "RasterSystem",
    "Renderer",
    "RevealSystem",
    "SightSystem",
    "SortSystem",
    "SoundSystem",
    "SteerSystem",
    "StencilShadowSystem",
    "Switches",
    "TweenSystem",
    "VeilSystem",
    "WalkSystem",
]

"""Clips and kinds of particle as data, and the events that animations and tweens send."""

from .events import AnimationFinished, FrameEvent, TweenFinished
from .particle_kinds import ParticleKind, Stain
from .sets import AnimationSet, ClipRule

__all__ = [
    "AnimationFinished",
    "AnimationSet",
    "ClipRule",
    "FrameEvent",
    "ParticleKind",
    "Stain",
    "TweenFinished",
]

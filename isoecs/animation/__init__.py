"""Clips, easings and kinds of particle as data, and the events that they send."""

from .events import AnimationFinished, FrameEvent
from .sets import AnimationSet, ClipRule

__all__ = ["AnimationFinished", "AnimationSet", "ClipRule", "FrameEvent"]

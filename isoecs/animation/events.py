"""What animations and tweens tell the world."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FrameEvent:
    """An Animation has reached a frame on which its clip's rule puts the event `name`."""

    entity: int
    clip: str
    name: str
    frame: int


@dataclass(frozen=True, slots=True)
class AnimationFinished:
    """A clip that does not loop has shown its last frame for that frame's whole duration."""

    entity: int
    clip: str


@dataclass(frozen=True, slots=True)
class TweenFinished:
    """A tween has put its last value in `field` of the entity's component of the type `kind`."""

    entity: int
    kind: type
    field: str
    name: str

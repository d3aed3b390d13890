"""What can happen between two ticks. Positions are in the frame's pixels, from its top-left corner."""

from typing import Annotated

from msgspec import Meta, Struct

Point = tuple[float, float]

FARTHEST = 1_000_000
"""No pointer position or wheel turn may be larger."""

_WITHIN_REACH = Meta(ge=-FARTHEST, le=FARTHEST)
Bounded = Annotated[int, _WITHIN_REACH] | Annotated[float, _WITHIN_REACH]
"""An int stays one, through a file too: to the camera it names a pixel, where a float names a point."""
Strength = Annotated[float, Meta(gt=0, le=1)]
Side = Annotated[int, Meta(ge=1, le=16384)]


class _Event(Struct, frozen=True, array_like=True, tag=str.lower):
    pass


class Press(_Event, frozen=True):
    """A control goes down; or a stick or trigger moves to a new `strength`."""

    control: str
    strength: Strength = 1.0


class Release(_Event, frozen=True):
    control: str


class Move(_Event, frozen=True):
    x: Bounded
    y: Bounded


class Leave(_Event, frozen=True):
    """The pointer leaves the window."""


class Scroll(_Event, frozen=True):
    """The wheel turns, in notches: up and right are positive."""

    up: Bounded
    right: Bounded = 0.0


class Text(_Event, frozen=True):
    text: str


class Blur(_Event, frozen=True):
    """The window loses the keyboard, and will hear of no more releases."""


class Resize(_Event, frozen=True):
    """The frame changes, and with it what a click means. Only recordings hold these."""

    size: tuple[Side, Side]
    display_scale: Annotated[float, Meta(ge=0.25, le=8)]


Event = Press | Release | Move | Leave | Scroll | Text | Blur | Resize

"""What a sheet's file cannot say: which tag shows which facing, and what happens on which frame."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from .catalog import Definition

SPEED_LIMIT = 1000
TIME_LIMIT = 1e9

Mode: TypeAlias = Literal["loop", "once", "pingpong"]
Facing: TypeAlias = Literal[
    "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw", "n", "nne", "ne", "ene"
]
"""A point of the compass, with north up the screen. They are listed clockwise."""


class ClipRule(Definition, frozen=True, kw_only=True):
    """How one clip is made from a sheet's tags."""

    tags: str | dict[Facing, str] = ""
    """The tag for each facing, or the name that the sheet knows the clip by. By default that is its own."""
    mode: Mode | None = None
    """None plays it as the sheet says."""
    reverse: bool = False
    speed: Annotated[float, Meta(ge=1 / SPEED_LIMIT, le=SPEED_LIMIT)] = 1
    events: dict[str, tuple[Annotated[int, Meta(ge=0)], ...]] = {}  # noqa: RUF012  # msgspec copies it
    """Each event's frames, counted from the first of the tag, which is 0."""


class AnimationSet(Definition, frozen=True, kw_only=True):
    """A sheet, and rules for any of its clips."""

    sheet: str = ""
    """By default, the sheet that has the set's own name."""
    clips: dict[str, ClipRule] = {}  # noqa: RUF012
    mirror: bool = True
    """Whether a missing facing is its opposite, flipped left to right."""
    numbering: tuple[Facing, ...] = ()
    """The facings that numbered tags show, lowest first. By default they go clockwise from "se"."""
    behind: tuple[Facing, ...] = ()
    """As a layer without a depth map: the facings in which it lies behind the body."""

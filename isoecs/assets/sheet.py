"""What a sheet holds: frames, how long each lasts, and the tags that make animations of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from isoecs.errors import NotFoundError, unknown

Direction = Literal["forward", "reverse", "pingpong", "pingpong_reverse"]

DEFAULT_DURATION = 0.1
"""The seconds that a frame lasts where its file does not say."""


@dataclass(frozen=True)
class Tag:
    frames: tuple[str, ...]
    """Image names for one pass, in the order that they first play: a reversed tag starts at its end."""
    durations: tuple[float, ...]
    """In seconds."""
    direction: Direction = "forward"
    """With either ping-pong, every second pass runs back."""
    repeat: int = 0
    """How many passes are played; 0 is for ever."""


@dataclass(frozen=True)
class Sheet:
    name: str
    origin: str
    """The file that it came from, for errors to name."""
    frames: tuple[str, ...]
    """Image names, in the file's order."""
    durations: tuple[float, ...]
    """In seconds."""
    tags: Mapping[str, Tag] = field(default_factory=dict)
    slices: Mapping[str, str] = field(default_factory=dict)
    """The image name of each slice."""
    facings: int = 1
    """Facing i of a baked sheet shows the heading i / facings of a full turn."""
    clips: Mapping[str, tuple[Tag, ...]] = field(default_factory=dict)
    """For each clip of a baked sheet, a tag for each facing."""

    def tag(self, name: str) -> Tag:
        if name not in self.tags:
            raise NotFoundError(f"{self.origin}: {unknown('tag', name, self.tags)}")
        return self.tags[name]

    def clip(self, name: str) -> tuple[Tag, ...]:
        """A baked clip's tag for each facing, or else the one tag of that name."""
        if name in self.clips:
            return self.clips[name]
        if name not in self.tags:
            raise NotFoundError(f"{self.origin}: {unknown('clip or tag', name, self.clips or self.tags)}")
        return (self.tags[name],)

"""What happens in the game. The rules emit these; quests, effects and the interface listen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hurt:
    entity: int
    amount: float
    heading: float
    """The way that the blow was going."""


@dataclass(frozen=True)
class Healed:
    entity: int
    amount: float


@dataclass(frozen=True)
class Died:
    entity: int


@dataclass(frozen=True)
class Used:
    entity: int


@dataclass(frozen=True)
class Did:
    """Something that a quest may count."""

    deed: str
    what: str
    amount: int = 1


@dataclass(frozen=True)
class Announced:
    """News for the middle of the screen."""

    headline: str
    detail: str = ""


@dataclass(frozen=True)
class Refused:
    """Why the hero cannot do as he was told."""

    reason: str


@dataclass(frozen=True)
class Progressed:
    """A good moment to save."""


@dataclass(frozen=True)
class Began:
    """A new game or a saved one has taken the place of whatever was running."""

"""What the physics reports."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from isoecs.maps import MapObject

Triple: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Collided:
    """Two things have begun to touch. `entity` is the dynamic one, or the older if both are."""

    entity: int
    other: int | None
    """None for the map."""
    point: Triple
    normal: Triple
    """Out of `other`, toward `entity`."""
    speed: float
    """How fast they were closing."""
    layer: str
    """The collision layer of `other`."""
    object: "MapObject | None" = None
    """The map's object, if it was one."""


@dataclass(frozen=True)
class Struck(Collided):
    """The projectile `entity` has met something, and stands where it did."""


@dataclass(frozen=True)
class Landed:
    entity: int
    speed: float


@dataclass(frozen=True)
class Entered:
    """A body has begun to overlap a sensor: the entity `sensor`, or else the map's `object`."""

    entity: int
    sensor: int | None
    object: "MapObject | None" = None


@dataclass(frozen=True)
class Left:
    """A body no longer overlaps a sensor. Either may have been despawned."""

    entity: int
    sensor: int | None
    object: "MapObject | None" = None


@dataclass(frozen=True)
class RayHit:
    entity: int | None
    """None for the map."""
    point: Triple
    normal: Triple
    distance: float
    layer: str
    object: "MapObject | None" = None

"""The types of field that several components share, with their limits."""

from typing import Annotated, Any, Literal, TypeAlias

from isoecs.ecs import Range
from isoecs.geometry import COORDINATE_LIMIT

SIZE_LIMIT = 1024
"""The longest side, in cells, of a sprite's box or a shadow's shape."""
REACH_LIMIT = 256
"""The farthest, in cells, that a light or a decal reaches."""

Triple: TypeAlias = tuple[float, float, float]
Coordinate: TypeAlias = Annotated[float, Range(-COORDINATE_LIMIT, COORDINATE_LIMIT)]
Offset: TypeAlias = Annotated[Triple, Range(-COORDINATE_LIMIT, COORDINATE_LIMIT)]
Direction: TypeAlias = Annotated[Triple, Range(-COORDINATE_LIMIT, COORDINATE_LIMIT, nonzero=True)]
Reach: TypeAlias = Annotated[float, Range(0, REACH_LIMIT, positive=True)]
Share: TypeAlias = Annotated[float, Range(0, 1)]
Seconds: TypeAlias = Annotated[float, Range(0)]
Softness: TypeAlias = Annotated[float, Range(0, 4)]
Rgb: TypeAlias = Annotated[Triple, Range(0, 255)]
Blend: TypeAlias = Literal["normal", "additive", "multiply"]

WHITE = (255, 255, 255)


def names_of(what: str, given: Any) -> tuple[str, ...]:
    """One name or several, as a tuple. A set is sorted, since its order differs from one process to the next."""
    names = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"it takes the names of {what}")
    return tuple(map(str, sorted(names) if isinstance(given, set | frozenset) else names))

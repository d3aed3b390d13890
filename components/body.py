"""What collides."""

from dataclasses import KW_ONLY
from numbers import Real
from typing import Annotated, Any, Literal, TypeAlias

from isoecs.ecs import Component, Convert, Range
from isoecs.terrain import STEP

from .shapes import Box, Cylinder, Prism
from .units import Share, names_of

SPEED_LIMIT = 1000
"""In cells a second, along each axis."""


def _as_solid(value: Any) -> Box | Cylinder | Prism:
    if isinstance(value, Box | Cylinder | Prism):
        return value
    if isinstance(value, Real):
        return Cylinder(value, 1)  # type: ignore[arg-type]
    if isinstance(value, tuple | list) and len(value) == 3:
        return Box(*value)
    raise ValueError("it takes a radius, a Cylinder, a Box or its three sizes, or a Prism")


def _as_names(value: Any) -> tuple[str, ...]:
    return tuple(sorted(set(names_of("collision layers", value))))


_Names: TypeAlias = Annotated[tuple[str, ...] | str, Convert(_as_names)]
_Velocity: TypeAlias = Annotated[tuple[float, float], Range(-SPEED_LIMIT, SPEED_LIMIT)]
_Rate: TypeAlias = Annotated[float, Range(0, 100_000)]


class Body(Component):
    """An upright solid that stands on its entity's Transform. A number for `shape` is a cylinder's radius.

    A "dynamic" body is stopped and pushed by others. A "kinematic" one goes where it is told and shoves
    dynamic ones aside. A "static" one stands still. A "projectile" flies until it strikes something.
    """

    shape: Annotated[Box | Cylinder | Prism | float, Convert(_as_solid)] = 0.3
    kind: Literal["dynamic", "kinematic", "static", "projectile"] = "dynamic"
    _: KW_ONLY
    velocity: _Velocity = (0, 0)
    z_speed: Annotated[float, Range(-SPEED_LIMIT, SPEED_LIMIT)] = 0
    walk: _Velocity = (0, 0)
    """The velocity that it strives for."""
    acceleration: _Rate = 80
    """How hard it strives, in cells a second squared."""
    mass: Annotated[float, Range(0.001, 1e6)] = 1
    friction: Annotated[float, Range(0, 1000)] = 1
    """How the floor slows it while it does not walk: by 40 cells a second squared, times this."""
    grip: Share = 0
    """Friction against what it rubs on."""
    bounce: Share = 0
    gravity: Annotated[float | None, Range(0, 100_000)] = None
    """In cells a second squared. None is 30 for a dynamic body, and 0 for a projectile."""
    step: Annotated[float, Range(0, 64)] = STEP
    """The rise that it walks up."""
    turns: bool = False
    """Whether its shape turns with the Transform's heading."""
    sensor: bool = False
    """It stops nothing, and reports what enters and leaves it."""
    layer: str = "body"
    hits: Annotated[tuple[str, ...] | str | None, Convert(_as_names)] = None
    """The layers that it meets, or None for all. Two bodies meet only if each meets the other's layer."""
    ignores: _Names = ()
    """Layers that it does not meet, whatever `hits` says."""
    blocks_paths: bool = True
    """Whether the cells under a static body count as solid."""
    owner: Annotated[int, Range(0)] = 0
    """The entity that a projectile never strikes."""
    range: Annotated[float, Range(0)] = 256
    """The cells that a projectile has left to fly, after which it is despawned."""
    grounded: bool = False
    """Whether it stood on something at the end of the last tick."""

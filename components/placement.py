"""Where an entity is."""

from typing import Annotated

from isoecs.ecs import Component, Range

from .units import Coordinate, Offset


class Transform(Component):
    """A place in the world, in cells: the centre of the foot of the entity's box.

    x runs down-right on screen, y down-left and z up. `heading` is in radians, from +x toward +y.
    """

    x: Coordinate
    y: Coordinate
    z: Coordinate = 0
    heading: float = 0


class Attached(Component):
    """Keeps this entity's Transform at `offset` from that of the entity `parent`.

    With `turns`, the offset swings round with the parent's heading.
    """

    parent: Annotated[int, Range(1)]
    offset: Offset = (0, 0, 0)
    turns: bool = True

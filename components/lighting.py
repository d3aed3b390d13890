"""Light, and what stands in its way."""

import math
from typing import Annotated

from isoecs.ecs import Component, Convert, Range

from .shapes import Shape, as_shape
from .units import Coordinate, Direction, Reach, Rgb, Share, Softness, Triple


class Sun(Component):
    """Daylight from one direction. Its entity needs no Transform.

    Attributes:
        direction: The way that the light travels, so z is negative by day. Its length does not matter.
        shadow: The share of daylight that a shadow takes.
        softness: The width of a shadow's edge, in cells.
    """

    direction: Direction
    shadow: Share = 0.5
    softness: Softness = 0


class Light(Component):
    """A lamp above the entity's Transform, which adds to the daylight.

    Attributes:
        color: Its colour at full strength.
        radius: The distance in cells at which it has faded to nothing.
        height: How far above the Transform it is.
        shadows: Whether shadow casters block it.
        intensity: A factor on its colour.
        direction: The way that it points, which makes it a spot light. None shines all round.
        cone: The angle in radians from a spot light's axis to its edge.
        flicker: The share of its strength that comes and goes.
        softness: The width of its shadows' edges, in cells.
    """

    color: Rgb
    radius: Reach
    height: Coordinate = 1
    shadows: bool = False
    intensity: Annotated[float, Range(0, 16)] = 1
    direction: Direction | None = None
    cone: Annotated[float, Range(0, math.pi, positive=True)] = 0.6
    flicker: Share = 0
    softness: Softness = 0


class ShadowCaster(Component):
    """Makes the entity throw shadows.

    `shape` is a Box, Cylinder, Prism or Silhouette; three numbers become a Box. None means the sprite's
    `box` where one was given, else its silhouette.
    """

    shape: Annotated[Shape | Triple, Convert(as_shape)] | None = None

"""Light, and what stands in its way."""

import math
from typing import Annotated, Literal

from isoecs.ecs import Component, Convert, Range
from isoecs.geometry import COORDINATE_LIMIT

from .shapes import Shape, as_shape
from .units import WHITE, Coordinate, Direction, Reach, Rgb, Share, Softness, Triple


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
        falloff: How it fades. With c = 1 - distance / radius, "square" is c * c, "linear" is c, and
            "smooth" is c * c * (3 - 2 * c).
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
    falloff: Literal["square", "linear", "smooth"] = "square"


class DayCycle(Component):
    """Moves the Sun on the same entity, and sets `app.ambient`, as the hours pass.

    Attributes:
        length: The seconds in a whole day and night.
        hour: The time now, from 0 to 24. The sun rises at 6 and sets at 18.
        night: The ambient colour at night.
        twilight: The ambient colour as the sun rises and sets.
        day: The ambient colour by day.
        shadow: The sun's `shadow` by day. It fades at the horizon, and the moon's is half of it.
    """

    length: Annotated[float, Range(0, positive=True)] = 1200
    hour: Annotated[float, Range(0, 24)] = 9
    night: Rgb = (62, 74, 128)
    twilight: Rgb = (244, 170, 140)
    day: Rgb = WHITE
    shadow: Share = 0.45


class Fog(Component):
    """Haze that thickens with distance, near the ground, or both. Its entity needs no Transform.

    Attributes:
        color: Its colour by day; the ambient colour dims it.
        density: The share of a surface that it hides where it is thickest.
        depth: The cells behind the centre of the view at which it begins, and at which it is thickest.
        height: The height at which it begins, and the one, lower, at which it is thickest.
    """

    color: Rgb
    density: Share = 1
    depth: Annotated[tuple[float, float], Range(-COORDINATE_LIMIT, COORDINATE_LIMIT)] | None = None
    height: Annotated[tuple[float, float], Range(-COORDINATE_LIMIT, COORDINATE_LIMIT)] | None = None


class ShadowCaster(Component):
    """Makes the entity throw shadows.

    `shape` is a Box, Cylinder, Prism or Silhouette; three numbers become a Box. None means the sprite's
    `box` where one was given, else its silhouette.
    """

    shape: Annotated[Shape | Triple, Convert(as_shape)] | None = None

"""What an entity looks like."""

from collections.abc import Collection
from functools import partial
from typing import Annotated

from isoecs.ecs import Component, Convert, Range

from .units import (
    REACH_LIMIT,
    SIZE_LIMIT,
    WHITE,
    Blend,
    Direction,
    Reach,
    Rgb,
    Seconds,
    Share,
    Triple,
    names_of,
)


class Sprite(Component):
    """An image that stands at the entity's Transform.

    Attributes:
        image: The name of an image in the app's assets.
        box: The space that it fills along x, y and z, in cells, by which it is sorted and lit.
            None infers the box from the image.
        alpha: Its opacity.
        tint: A colour that multiplies the image's.
        scale: How much it is enlarged, about its anchor.
        flip: Whether it is mirrored left to right.
        visible: Whether it is drawn at all.
        blend: How it mixes with what is behind. None leaves that to its material class.
    """

    image: str
    box: Annotated[Triple, Range(0, SIZE_LIMIT)] | None = None
    alpha: Share = 1
    tint: Rgb = WHITE
    scale: Annotated[float, Range(1 / 256, 256)] = 1
    flip: bool = False
    visible: bool = True
    blend: Blend | None = None


class Decal(Component):
    """An image projected onto the surfaces round the entity's Transform: a scorch mark, a poster.

    Attributes:
        image: The name of an image in the app's assets.
        size: Its width and height in cells, centred on the Transform.
        direction: The way that it is projected. The default is down, onto the floor.
        reach: How far along that direction it lands, to either side of the Transform.
        layer: Higher layers lie on top. Within a layer, so do newer decals.
        alpha: Its opacity.
        lifetime: The seconds that it has left, or None to stay.
        fade: The last seconds of its lifetime, over which it fades out.
        tint: A colour that multiplies the image's.
        blend: How it mixes with the surface.
        receivers: The names of the material classes that it lands on, kept as a tuple.
            None means every class that receives decals.
    """

    image: str
    size: Annotated[tuple[float, float], Range(0, REACH_LIMIT, positive=True)] = (1, 1)
    direction: Direction = (0, 0, -1)
    reach: Reach = 0.5
    layer: int = 0
    alpha: Share = 1
    lifetime: Seconds | None = None
    fade: Seconds = 1
    tint: Rgb = WHITE
    blend: Blend = "normal"
    receivers: Annotated[Collection[str], Convert(partial(names_of, "material classes"))] | None = None


class MaterialClass(Component):
    """The material class that says how an entity is blended, and if it takes decals, shadows and light.

    Built in are "ground", "wall", "prop", "actor", "translucent" and "effect". An entity without this
    component is an "actor".
    """

    name: str


class Reveal(Component):
    """Makes walls and roofs give way while they hide any of this entity's sprite.

    They are the things whose material class `fades`.

    Attributes:
        alpha: The opacity that they fade to.
        radius: None fades each of them whole. A length in cells cuts a round hole of that radius instead.
        seconds: How long they take to fade, and to return.
    """

    alpha: Share = 0.3
    radius: Reach | None = None
    seconds: Seconds = 0.15

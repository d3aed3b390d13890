"""Models that are drawn as they are, and not from a baked sheet."""

from typing import Annotated

from isoecs.ecs import Component, Range

from .units import WHITE, Rgb, Share


class Mesh(Component):
    """A model that stands at the entity's Transform, and turns with its heading.

    Attributes:
        model: The name of one of `app.models`.
        scale: How much it is enlarged, about its foot.
        alpha: Its opacity.
        tint: A colour that multiplies the model's.
        visible: Whether it is drawn at all.
    """

    model: str
    scale: Annotated[float, Range(1 / 256, 256)] = 1
    alpha: Share = 1
    tint: Rgb = WHITE
    visible: bool = True

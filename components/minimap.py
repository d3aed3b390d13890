"""What shows on the minimap."""

from typing import Annotated, Literal

from isoecs.ecs import Component, Range

from .units import WHITE, Rgb


class Marker(Component):
    """A mark on the minimap, at the entity's Transform.

    Attributes:
        color: What it is filled with.
        size: Its width, in the GUI's units.
        shape: An arrow points along the Transform's heading.
        shown: Under fog of war: only while its cell is visible, once its cell has been seen, or always.
        pinned: Whether it stays at the minimap's edge when it is beyond it.
        layer: Higher layers are drawn over lower ones, and then newer markers over older.
    """

    color: Rgb = WHITE
    size: Annotated[float, Range(1, 64)] = 5
    shape: Literal["dot", "square", "diamond", "ring", "arrow"] = "dot"
    shown: Literal["visible", "remembered", "always"] = "visible"
    pinned: bool = False
    layer: int = 0

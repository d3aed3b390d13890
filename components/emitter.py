"""What gives off particles."""

from dataclasses import KW_ONLY
from typing import Annotated

from isoecs.ecs import Component, Range

from .units import WHITE, Offset, Rgb, Share, Triple


class Emitter(Component):
    """Makes particles at the entity's Transform. Those that it has made outlive it.

    Attributes:
        kind: The name of a kind in `app.particles`.
        strength: What the kind's rate and burst are multiplied by.
        offset: Where they start, from the Transform. It swings round with the heading.
        tint: A colour that multiplies theirs.
        active: Whether it makes any. Each time that it starts, it makes the kind's burst.
        started: Kept by the system: whether it was active in the last tick.
        owed: Kept by the system: the share of a particle that is left over.
        last: Kept by the system: where it was, so that a quick emitter leaves an even trail.
    """

    kind: str
    strength: Annotated[float, Range(0, 1000)] = 1
    offset: Offset = (0, 0, 0)
    tint: Rgb = WHITE
    active: bool = True
    _: KW_ONLY
    started: bool = False
    owed: Share = 0
    last: Triple | None = None

"""What changes by itself as time goes by."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated

from isoecs.animation.sets import SPEED_LIMIT, TIME_LIMIT, Mode
from isoecs.ecs import Component, Convert, Range

from .units import names_of

LAYER_LIMIT = 32


def _sheet_names(names: Sequence[str]) -> tuple[str, ...]:
    if isinstance(names, set | frozenset):
        raise ValueError("it takes the names of sheets, in order")
    listed = names_of("sheets", names)
    if len(listed) > LAYER_LIMIT:
        raise ValueError(f"a figure may have up to {LAYER_LIMIT} layers")
    return listed


class Animation(Component):
    """Plays a clip on the entity's Sprite, facing the way of its Transform. A missing Sprite is added.

    Attributes:
        sheet: The name of a sheet, or of a set in `app.animations`.
        clip: What to play; by default the first. Another name starts that clip, and the same changes nothing.
        speed: How fast it plays. 0 pauses it.
        mode: "loop", "once" or "pingpong". None plays it as its rule or its sheet says.
        reverse: Whether it plays from the last frame to the first.
        layers: Sheets with the same tags, such as armour, drawn with it as one figure. Kept as a tuple.
        time: How far into the clip it is, in seconds. Write 0 to start again.
        frame: Kept for you to read: which of the tag's frames shows, from 0.
        finished: Kept for you to read: whether the clip has ended.
        playing: Kept for you to read: the `clip` that the last three are about.
    """

    sheet: str
    clip: str = ""
    speed: Annotated[float, Range(0, SPEED_LIMIT)] = 1
    mode: Mode | None = None
    reverse: bool = False
    layers: Annotated[Sequence[str], Convert(_sheet_names)] = ()
    time: Annotated[float, Range(0, TIME_LIMIT)] = 0
    _: KW_ONLY
    frame: int = 0
    finished: bool = False
    playing: str | None = None

"""What an entity sounds like."""

from typing import Annotated

from isoecs.ecs import Component, Range
from isoecs.geometry import COORDINATE_LIMIT
from isoecs.sound.voice import LOUDEST, PITCHES, REACH


class SoundSource(Component):
    """Loops a sound at the entity's Transform for as long as it has both: a fire, a stream, a hive.

    Attributes:
        sound: The name of one of the app's sounds.
        reach: The distance in cells at which it has faded to nothing.
        group: The volume group that it belongs to.
    """

    sound: str
    volume: Annotated[float, Range(0, LOUDEST)] = 1
    pitch: Annotated[float, Range(*PITCHES)] = 1
    reach: Annotated[float, Range(1e-3, COORDINATE_LIMIT)] = REACH
    group: str = "effects"

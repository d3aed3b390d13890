"""Effects and music: what is playing, how loud, and the samples that come of it."""

from isoecs.sound.clips import RATE
from isoecs.sound.player import Played, Sound
from isoecs.sound.tape import Tape
from isoecs.sound.voice import Group, Voice

__all__ = ["RATE", "Group", "Played", "Sound", "Tape", "Voice"]

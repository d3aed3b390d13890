"""Named actions, the pointer and text, fed by the window or by a test, and recorded by tick."""

from isoecs.input import events
from isoecs.input.controls import CONTROLS
from isoecs.input.pointer import Drag, Smoother
from isoecs.input.recording import Recording
from isoecs.input.state import Input

__all__ = ["CONTROLS", "Drag", "Input", "Recording", "Smoother", "events"]

import numpy as np
import pytest
from listening import RATE, tone


@pytest.fixture
def app(isoecs_app):
    """An app that is being recorded, with tones and with "flat", whose samples show its gain."""
    isoecs_app.sound.add("low", tone(300))
    isoecs_app.sound.add("high", tone(1200))
    isoecs_app.sound.add("flat", np.full(RATE, 0.1))
    isoecs_app.sound.record()
    return isoecs_app

"""pyglet's own Controller, on a made-up device, so that its names and signs are the real ones."""

import pyglet
import pytest

from isoecs.input import Input
from isoecs.platform.controllers import Controllers

pyglet.options.shadow_window = False

MAPPING = "0,Pad,a:b0,leftshoulder:b1,leftstick:b2,dpup:b3,leftx:a0,lefty:a1,righttrigger:a2,"


@pytest.fixture
def pad():
    from pyglet.input import base, controller

    class Device(base.Device):
        def get_controls(self):
            return [*buttons, *axes]

    buttons = [base.Button(str(number)) for number in range(4)]
    axes = [
        base.AbsoluteAxis("x", -100, 100),
        base.AbsoluteAxis("y", -100, 100),
        base.AbsoluteAxis("z", 0, 100),
    ]
    device = base.Controller(Device(None, "Pad"), controller._parse_mapping(MAPPING))
    input = Input()
    controllers = Controllers(input)
    controllers.on_connect(device)
    yield input, buttons, axes, lambda: controllers.on_disconnect(device)
    controllers.close()


def test_buttons_arrive_by_name(pad):
    input, buttons, _, _ = pad
    for button in buttons:
        button.value = True
    input.begin_tick(0.1)
    assert input.pressed_controls == ["pad_a", "pad_left_shoulder", "pad_left_stick", "pad_up"]


def test_a_stick_pushed_away_is_up_and_a_trigger_is_analogue(pad):
    input, _, axes, _ = pad
    axes[1].value, axes[2].value = -100, 40
    input.begin_tick(0.1)
    assert input.axis("pad_left_stick_up", "pad_left_stick_down") == pytest.approx(-1)
    assert input.strength("pad_right_trigger") == pytest.approx(0.4)


def test_unplugging_releases_what_was_held(pad):
    input, buttons, _, unplug = pad
    buttons[0].value = True
    input.begin_tick(0.1)
    unplug()
    input.begin_tick(0.1)
    assert input.released("pad_a")

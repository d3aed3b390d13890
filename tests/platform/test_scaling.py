import pytest

from isoecs.errors import InvalidValueError
from isoecs.platform.scaling import Viewport


@pytest.mark.parametrize(
    ("window", "scaling", "place", "sharp"),
    [
        ((320, 180), "expand", (0, 0, 320, 180), True),
        ((1000, 600), "integer", (20, 30, 960, 540), True),
        ((800, 600), "fit", (0, 75, 800, 450), False),
        ((1000, 360), "fit", (180, 0, 640, 360), True),
        ((160, 200), "integer", (0, 55, 160, 90), False),
        ((1, 1), "fit", (0, 0, 1, 1), False),
    ],
)
def test_the_frame_is_centred_and_keeps_its_shape(window, scaling, place, sharp):
    view = Viewport.of((320, 180), window, scaling)
    assert (view[:4], view.is_sharp) == (place, sharp)


def test_the_bars_are_outside_the_frame():
    view = Viewport.of((320, 180), (1000, 600), "integer")
    assert view.to_frame(20, 30, (1000, 600)) == (0, 0)
    assert view.to_frame(979, 570, (1000, 600)) == (319, 180)
    assert view.to_frame(5, 0, (1000, 600)) == (-5, -10)


@pytest.mark.parametrize("scale", [1, 1.25, 2])
@pytest.mark.parametrize("counts_in_pixels", [True, False])
def test_the_same_click_lands_on_the_same_point_at_any_display_scale(scale, counts_in_pixels):
    unit = scale if counts_in_pixels else 1
    view = Viewport.of((320, 180), (int(800 * scale), int(600 * scale)), "fit")
    assert view.to_frame(200 * unit, 300 * unit, (800 * unit, 600 * unit)) == (80, 90)


def test_an_unknown_scaling_gets_a_suggestion():
    with pytest.raises(InvalidValueError, match='did you mean "integer"'):
        Viewport.of((1, 1), (1, 1), "interger")

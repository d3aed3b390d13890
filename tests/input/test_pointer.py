import random

import pytest

from isoecs.input import Drag, Input, Smoother

DT = 1 / 60


@pytest.fixture
def mouse():
    return Input()


def test_a_click_is_where_the_button_went_down_though_the_pointer_moved_on(mouse):
    mouse.click(10, 20)
    mouse.move_pointer(300, 300)
    mouse.begin_tick(DT)
    assert mouse.pressed_at("mouse_left") == mouse.clicked() == (10, 20)
    assert mouse.pointer == (300, 300)
    assert mouse.dragged() is None
    mouse.begin_tick(DT)
    assert mouse.clicked() is None


def test_a_shaky_hand_still_clicks(mouse):
    mouse.drag((10, 10), (12, 13))
    mouse.begin_tick(DT)
    assert (mouse.clicked(), mouse.dragged()) == ((10, 10), None)


def test_a_drag_reports_all_its_motion_and_is_no_click(mouse):
    mouse.bind("pan", "mouse_middle")
    mouse.move_pointer(10, 10)
    mouse.press("pan")
    mouse.move_pointer(12, 10)
    mouse.begin_tick(DT)
    assert mouse.dragged("pan") is None
    mouse.move_pointer(30, 15)
    mouse.begin_tick(DT)
    assert mouse.dragged("pan") == Drag((10, 10), (30, 15), (20, 5), False)
    mouse.move_pointer(10, 10)
    mouse.release("pan")
    mouse.begin_tick(DT)
    assert mouse.dragged("pan") == Drag((10, 10), (10, 10), (-20, -5), True)
    assert mouse.clicked("pan") is None
    mouse.begin_tick(DT)
    assert mouse.dragged("pan") is None


def test_losing_focus_is_not_a_click(mouse):
    mouse.press("mouse_left")
    mouse.lose_focus()
    mouse.release("mouse_left")
    mouse.begin_tick(DT)
    assert mouse.clicked() is None


@pytest.mark.parametrize(("pause", "x", "expected"), [(0.2, 6, (6, 5)), (0.6, 6, None), (0.2, 50, None)])
def test_a_double_click_is_two_clicks_near_in_time_and_place(mouse, pause, x, expected):
    mouse.click(5, 5)
    mouse.begin_tick(DT)
    mouse.click(x, 5)
    mouse.begin_tick(pause)
    assert mouse.double_clicked() == expected


def test_a_touchpads_fractions_add_up_to_a_notch(mouse):
    seen = []
    for _ in range(8):
        mouse.scroll(-0.25)
        mouse.begin_tick(DT)
        seen.append(mouse.pressed("wheel_down"))
    assert seen == [False, False, False, True] * 2


def test_smoothed_wheel_and_drag_end_exactly_where_the_hand_did(mouse):
    chance, wheel, turned, across, x = random.Random(3), 0, 0, 0, 0
    mouse.press("mouse_left")
    for tick in range(1100):
        if tick < 1000:
            notches, x = chance.choice([-1, 0, 0, 1, 2]), x + chance.randint(-20, 30)
            turned += notches
            mouse.scroll(notches)
            mouse.move_pointer(x, 0)
        elif tick == 1000:
            mouse.release("mouse_left")
        mouse.begin_tick(DT)
        wheel += mouse.smooth_wheel
        across += mouse.smooth_drag()[0]
    assert (wheel, across) == (turned, x)
    assert mouse.smooth_wheel == 0


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_smoothing_takes_the_same_time_at_any_tick_rate(rate):
    smoother = Smoother()
    smoother.add(8)
    assert sum(smoother.take(1 / rate, 0.1) for _ in range(rate // 5)) == pytest.approx(6, abs=0.01)


def test_coming_back_into_the_window_is_no_motion(mouse):
    mouse.move_pointer(5, 5)
    mouse.move_pointer(8, 9)
    mouse.leave()
    mouse.begin_tick(DT)
    assert (mouse.pointer_delta, mouse.pointer_inside) == ((3, 4), False)
    mouse.move_pointer(600, 5)
    mouse.begin_tick(DT)
    assert (mouse.pointer_delta, mouse.pointer_inside) == ((0, 0), True)


@pytest.mark.parametrize("chord", ["shift+mouse_left", "mouse_left+shift"])
def test_a_chord_clicks_in_whichever_order_it_is_written(mouse, chord):
    mouse.click(5, 6)
    mouse.begin_tick(DT)
    assert mouse.clicked(chord) is None
    mouse.press("shift")
    mouse.click(5, 6)
    mouse.begin_tick(DT)
    assert mouse.clicked(chord) == (5, 6)

import numpy as np
import pytest
from gui_rig import Rig

from isoecs.gui import Button, Checkbox, Column, Dialog, Label, ListBox, Panel, Picture, Scroll, Slider


@pytest.mark.parametrize("scale", [1, 1.25, 2])
@pytest.mark.parametrize("button", ["mouse_left", "mouse_right"])
def test_a_panel_takes_clicks_up_to_its_last_pixel_and_no_further(scale, button):
    panel = Panel(width=200, height=100, anchor="center")
    rig = Rig(panel, scale=scale)
    left, top, right, bottom = *panel.rect[:2], panel.rect.right, panel.rect.bottom
    for point in [(left, top), (right - 1, bottom - 1), panel.rect.center]:
        rig.click(point, button)
        assert not rig.input.pressed(button)
        assert rig.input.clicked(button) is None
    for point in [(left - 1, top), (left, top - 1), (right, top), (left, bottom)]:
        rig.click(point, button)
        assert rig.input.clicked(button) == point


def test_labels_bare_layouts_and_hidden_panels_let_clicks_through():
    rig = Rig(Column(Label("Gold", tooltip="Yours")), Panel(anchor="fill", visible=False))
    rig.click("Gold")
    assert rig.input.pressed("mouse_left")


def test_a_press_in_the_world_is_released_over_a_panel():
    clicks = []
    rig = Rig(Button("Go", lambda: clicks.append(1)))
    rig.drag((500, 400), "Go")
    assert (rig.input.released("mouse_left"), clicks) == (True, [])


def test_a_button_fires_on_release_over_it_and_not_when_disabled():
    clicks = []
    panel = Panel(Button("Go", lambda: clicks.append(1)))
    rig = Rig(panel)
    rig.drag("Go", (500, 400))
    rig.click("Go", "mouse_right")
    assert clicks == []
    rig.click("Go")
    assert clicks == [1]
    panel.enabled = False
    rig.click("Go")
    assert (clicks, rig.input.pressed("mouse_left")) == ([1], False)


@pytest.mark.parametrize("interrupt", [lambda rig: rig.input.lose_focus(), lambda rig: rig.gui.clear()])
def test_an_interrupted_press_is_no_click(interrupt):
    clicks = []
    button = Button("Go", lambda: clicks.append(1))
    rig = Rig(button)
    rig.hover("Go")
    rig.input.press("mouse_left")
    rig.tick()
    assert button.pressed
    interrupt(rig)
    rig.input.release("mouse_left")
    rig.tick()
    assert (clicks, button.pressed) == ([], False)


def test_the_front_widget_gets_the_click():
    back, front = Checkbox("Back"), Checkbox("Front")
    rig = Rig(back, front)
    rig.click(back)
    assert (back.checked, front.checked) == (False, True)
    rig.gui.add(back)
    rig.click(back)
    assert (back.checked, front.checked) == (True, True)


def test_a_slider_follows_a_drag_past_its_ends_in_whole_steps():
    values = []
    slider = Slider(0, step=0.1, on_change=values.append)
    rig = Rig(slider)
    rig.drag(slider, (639, 400))
    rig.drag(slider, (0, 400))
    rig.tap("tab", "right", "right", "right")
    slider.value = 0.9
    assert values == [0.5, 1, 0.5, 0, 0.1, 0.2, 0.3]


def test_a_picture_reports_clicks_as_shares_of_its_size():
    clicks = []
    picture = Picture(
        np.zeros((50, 100, 3), np.uint8), width=200, margin=0, on_click=lambda *at: clicks.append(at)
    )
    Rig(picture, scale=2).click((100, 150))
    assert (picture.rect, clicks) == ((0, 0, 400, 200), [(0.25, 0.75)])


def test_a_dialog_shuts_out_the_game_and_other_widgets_until_answered():
    answers, behind = [], Checkbox("Behind")
    rig = Rig(Dialog("Quit?", "Sure?", buttons={"Yes": lambda: answers.append("yes"), "No": None}), behind)
    rig.input.press("w")
    rig.input.scroll(1)
    rig.click(behind)
    assert (behind.checked, rig.input.pressed_controls, rig.input.wheel) == (False, [], 0)
    rig.click("Yes")
    assert (answers, rig.gui.widgets, rig.input.pressed("mouse_left")) == (["yes"], [behind], False)
    rig.tap("s")
    assert rig.input.pressed("s")


def test_a_list_selects_scrolls_and_activates():
    events = []
    names = ListBox(
        [f"Row {number}" for number in range(100_000)],
        on_select=lambda index: events.append(("select", index)),
        on_activate=lambda index: events.append(("activate", index)),
    )
    rig = Rig(names)
    for _ in range(2):
        rig.click(names.row_rect("Row 70000").center)
    assert events == [("select", 70000), ("activate", 70000)]
    before = names.scroll
    rig.input.scroll(2)
    rig.tick()
    assert (before - names.scroll, rig.input.wheel) == (96, 0)
    names.items = ["Only"]
    assert (names.selected, names.scroll) == (None, 0)


def test_what_is_scrolled_out_of_sight_is_neither_seen_nor_clicked():
    boxes = [Checkbox(f"Box {number}") for number in range(12)]
    scroll = Scroll(*boxes, height=100)
    rig = Rig(scroll)
    rig.click(boxes[8])
    assert not boxes[8].checked
    assert not rig.frame()[scroll.rect.bottom :].any()
    rig.drag((scroll.rect.right - 5, scroll.rect.top + 8), (0, 479))
    assert boxes[-1].rect.bottom == scroll.rect.bottom - 2
    rig.click(boxes[-1])
    assert boxes[-1].checked


def test_a_log_follows_its_end_unless_the_player_has_scrolled_back():
    log = Scroll(*(Label("old") for _ in range(20)), height=100, follow_end=True)
    Rig(log)
    assert log.add(Label("new")).rect.bottom <= log.rect.bottom
    log.scroll = 30
    assert log.add(Label("newer")).rect.top > log.rect.bottom
    assert log.scroll == 30


def test_a_tooltip_waits_stays_in_the_frame_and_goes():
    rig = Rig(Button("Go", tooltip="word " * 40, anchor="bottom_right"))
    rig.hover("Go")
    assert rig.gui.tooltip is None
    rig.tick(30)
    tip = rig.gui.tooltip.rect
    assert tip.right <= 640
    assert tip.bottom <= rig.gui.find("Go").rect.top
    assert rig.frame()[tip.top + 5, tip.left + 20, 3] > 240
    rig.hover((5, 5))
    assert rig.gui.tooltip is None


def test_a_replay_clicks_the_button_that_the_pointer_was_on_when_recording_began():
    clicks = []
    played, replayed = (
        Rig(Button("Go", lambda name=name: clicks.append(name))) for name in ("live", "again")
    )
    played.hover("Go")
    recording = played.input.record()
    played.tap("mouse_left")
    replayed.input.replay(recording)
    replayed.tick()
    assert clicks == ["live", "again"]


def test_a_modal_widget_that_has_lost_what_it_follows_blocks_nothing():
    clicks = []
    rig = Rig(Button("Go", lambda: clicks.append(1)), Panel(Button("Talk"), modal=True, follow=lambda: None))
    rig.click("Go")
    assert clicks == [1]


def test_a_button_lights_up_when_it_is_enabled_under_a_still_pointer():
    rig = Rig(button := Button("Buy", enabled=False))
    rig.hover(button)
    for button.enabled in (True, False):
        rig.tick()
        assert button.hovered == button.enabled


def test_the_overlay_is_off_once_the_gui_is_cleared(isoecs_app):
    isoecs_app.overlay = True
    isoecs_app.gui.clear()
    assert not isoecs_app.overlay

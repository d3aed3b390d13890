import math

import pytest

from isoecs.errors import ContentError, InvalidValueError, NotFoundError
from isoecs.input import Input
from isoecs.input.events import Press

DT = 1 / 60


@pytest.fixture
def keys():
    keys = Input()
    keys.bind("jump", "space", "pad_a")
    return keys


def after_tick(keys, action="jump"):
    keys.begin_tick(DT)
    return keys.pressed(action), keys.held(action), keys.released(action)


def test_nothing_changes_until_a_tick_begins(keys):
    keys.press("space")
    assert not keys.held("jump")
    assert after_tick(keys) == (True, True, False)
    assert after_tick(keys) == (False, True, False)
    keys.release("space")
    assert after_tick(keys) == (False, False, True)
    assert after_tick(keys) == (False, False, False)


def test_a_tap_shorter_than_a_tick_is_seen_exactly_once(keys):
    keys.tap("space")
    assert after_tick(keys) == (True, True, True)
    assert keys.strength("jump") == 1
    assert after_tick(keys) == (False, False, False)


def test_an_action_is_held_until_its_last_control_is_up(keys):
    keys.press("space")
    after_tick(keys)
    keys.press("pad_a")
    keys.release("space")
    assert after_tick(keys) == (False, True, False)


def test_a_key_held_while_focus_is_lost_is_released(keys):
    keys.press("space")
    after_tick(keys)
    keys.lose_focus()
    assert after_tick(keys) == (False, False, True)


def test_rebinding_replaces_the_old_controls(keys):
    keys.bind("jump", "W")
    keys.press("space")
    assert after_tick(keys) == (False, False, False)
    keys.press("jump")
    assert after_tick(keys) == (True, True, False)
    assert keys.pressed_controls == ["w"]


def test_an_action_may_share_its_name_with_a_key(keys):
    keys.bind("left", "a", "left")
    keys.press("left")
    keys.begin_tick(DT)
    assert keys.held("left")
    assert not keys.held("a")


def test_a_chord_needs_all_its_keys_and_takes_either_modifier(keys):
    keys.bind("save", "ctrl+s")
    keys.tap("s")
    assert after_tick(keys, "save") == (False, False, False)
    keys.tap("right_ctrl+s")
    assert after_tick(keys, "save") == (True, True, True)


def test_unknown_names_get_a_suggestion(keys):
    with pytest.raises(InvalidValueError, match=r'action "jump".*"spcae".*did you mean "space"'):
        keys.bind("jump", "spcae")
    with pytest.raises(NotFoundError, match='did you mean "jump"'):
        keys.held("jmp")
    assert keys.bindings == {"jump": ("space", "pad_a")}


def test_a_diagonal_is_no_faster(keys):
    keys.press("d")
    keys.press("w")
    keys.begin_tick(DT)
    assert keys.vector("a", "d", "w", "s") == pytest.approx((math.sqrt(0.5), -math.sqrt(0.5)))


@pytest.mark.parametrize(
    ("tilt", "expected"), [((0.1, 0.1), (0, 0)), ((0.36, -0.48), (0.3, -0.4)), ((-3, 4), (-0.6, 0.8))]
)
def test_a_stick_has_a_round_dead_zone_and_keeps_its_direction(keys, tilt, expected):
    keys.tilt("pad_left_stick", *tilt)
    keys.begin_tick(DT)
    assert keys.vector(
        *(f"pad_left_stick_{way}" for way in ("left", "right", "up", "down"))
    ) == pytest.approx(expected)


def test_a_trigger_counts_as_held_from_half_way(keys):
    keys.press("pad_right_trigger", 0.3)
    assert after_tick(keys, "pad_right_trigger") == (False, False, False)
    assert keys.strength("pad_right_trigger") == 0.3
    keys.press("pad_right_trigger", 0.7)
    assert after_tick(keys, "pad_right_trigger") == (True, True, False)


def test_a_filter_takes_presses_but_cannot_leave_a_key_stuck(keys):
    keys.press("space")
    after_tick(keys)
    keys.filter = lambda event: True
    keys.release("space")
    keys.press("pad_a")
    keys.scroll(1)
    keys.type_text("x")
    assert after_tick(keys) == (False, False, True)
    assert (keys.wheel, keys.text) == (0, "")


def test_input_fed_during_a_tick_waits_for_the_next(keys):
    keys.filter = lambda event: keys.press("space") if event == Press("w") else False
    keys.press("w")
    assert after_tick(keys) == (False, False, False)
    assert after_tick(keys) == (True, True, False)


def test_text_lasts_one_tick_and_holds_no_control_codes(keys):
    keys.type_text("Zoë\r\nΩ\x00\ud800")
    keys.type_text("я")
    keys.begin_tick(DT)
    assert keys.text == "Zoë Ωя"
    keys.begin_tick(DT)
    assert keys.text == ""


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e30])
def test_numbers_that_are_not_usable_are_refused(keys, bad):
    for feed in (keys.move_pointer, keys.scroll, lambda x, y: keys.tilt("pad_left_stick", x, y)):
        with pytest.raises(InvalidValueError, match="finite"):
            feed(0, bad)
    with pytest.raises(InvalidValueError, match="strength"):
        keys.press("w", bad)


def test_saved_bindings_load_over_the_defaults(keys, tmp_path):
    keys.save_bindings(tmp_path / "keys.json")
    other = Input()
    other.bind_all({"jump": "w", "duck": ["c"]})
    other.load_bindings(tmp_path / "keys.json")
    assert other.bindings == {"jump": ("space", "pad_a"), "duck": ("c",)}


def test_a_file_with_a_bad_control_changes_no_binding(keys, tmp_path):
    (tmp_path / "keys.json").write_text('\ufeff{"jump": "w", "duck": ["entr"]}', "utf-8")
    with pytest.raises(ContentError, match=r'keys\.json: action "duck".*did you mean "enter"'):
        keys.load_bindings(tmp_path / "keys.json")
    assert keys.bindings == {"jump": ("space", "pad_a")}

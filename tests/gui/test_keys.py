import pytest
from gui_rig import Rig

from isoecs.gui import Button, Checkbox, Column, Dialog, Grid, ListBox, Panel, Scroll, TextField


def visit(rig, *keys):
    labels = []
    for key in keys:
        rig.tap(key)
        labels.append(rig.gui.focused.label)
    return "".join(labels)


def test_tab_goes_round_in_reading_order_past_disabled_widgets():
    rig = Rig(Column(Button("a"), Button("x", enabled=False), Button("b"), Button("c")))
    assert visit(rig, "tab", "tab", "tab", "tab", "shift+tab") == "abcac"


@pytest.mark.parametrize("prefix", ["", "pad_", "pad_left_stick_"])
def test_arrows_and_controllers_move_across_a_grid_and_wrap(prefix):
    rig = Rig(Grid(*map(Button, "abcdefghi"), columns=3, modal=True))
    ways = ["right", "down", "down", "down", "left", "left", "up"]
    assert visit(rig, *(prefix + way for way in ways)) == "behbaci"


def test_keys_stay_with_the_game_until_a_widget_has_the_focus():
    box = Checkbox("a")
    rig = Rig(box)
    rig.click(box)
    rig.tap("space")
    assert (rig.input.pressed("space"), box.checked) == (True, True)
    rig.tap("tab", "space")
    assert (rig.input.pressed("space"), box.checked) == (False, False)
    rig.tap("w")
    assert rig.input.pressed("w")
    rig.tap("pad_b", "pad_a")
    assert (rig.input.pressed("pad_a"), box.checked) == (True, False)


def test_a_held_stick_moves_once_and_then_repeats():
    rows = ListBox(map(str, range(100)), 0, modal=True)
    rig = Rig(rows)
    for tilt in (0.3, 0.7, 0.8, 1.0):
        rig.input.tilt("pad_left_stick", 0, tilt)
        rig.tick()
    assert rows.selected == 1
    rig.tick(60)
    assert 6 <= rows.selected <= 12
    rig.input.lose_focus()
    reached = rows.selected
    rig.tick(60)
    assert rows.selected == reached


def test_dialogs_take_the_focus_and_give_it_back():
    cancelled = []
    second = Dialog("Second", buttons={"z": None}, on_cancel=lambda: cancelled.append(1))
    first = Dialog("First", buttons={"x": None, "y": None})
    rig = Rig(Column(Button("a"), Button("b", lambda: rig.gui.add(first))))
    assert visit(rig, "tab", "tab", "enter", "tab") == "abxy"
    rig.gui.add(second)
    assert visit(rig, "tab", "escape", "pad_a") == "zyb"
    assert cancelled == [1]


def test_escape_passes_a_plain_menu_so_that_the_game_can_close_it():
    rig = Rig(Panel(Button("Resume"), modal=True))
    rig.tap("escape")
    assert rig.input.pressed("escape")


def test_the_focus_scrolls_its_widget_into_sight():
    scroll = Scroll(*map(Button, "abcdefgh"), height=80)
    rig = Rig(scroll)
    rig.tap("shift+tab")
    assert rig.gui.focused.label == "h"
    assert rig.gui.focused.rect.overlap(scroll.rect) == rig.gui.focused.rect


def test_a_hidden_field_gives_the_keys_back():
    field = TextField()
    rig = Rig(field)
    rig.click(field)
    rig.input.press("w")
    rig.type("w")
    assert (field.text, rig.input.held("w"), rig.input.text) == ("w", False, "")
    field.visible = False
    rig.tap("s")
    assert rig.input.pressed("s")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ([], "один two δύω|"),
        (["left", "backspace"], "один two δ|ω"),
        (["home", "backspace", "delete"], "|дин two δύω"),
        (["right", "delete"], "один two δύω|"),
        (["ctrl+backspace"], "один two |"),
        (["home", "ctrl+right", "shift+end"], "один |"),
        (["shift+left", "shift+left", "left"], "один two δ|ύω"),
        (["ctrl+a"], "|"),
    ],
)
def test_a_field_edits_as_others_do(keys, expected):
    field = TextField("один two δύω")
    rig = Rig(field)
    rig.tap("tab", *keys)
    rig.type("|")
    assert field.text == expected


def test_a_field_keeps_its_limit_copies_and_submits():
    sent = []
    rig = Rig(TextField(max_length=5, on_submit=sent.append))
    rig.tap("tab")
    rig.type("<b>hello")
    rig.tap("enter", "shift+left", "ctrl+x", "enter")
    assert (sent, rig.input.copied) == (["<b>he", "<b>h"], "e")


def test_a_secret_is_neither_shown_nor_copied():
    rigs = [Rig(TextField(text, secret=True)) for text in ("iii", "WWW")]
    assert (rigs[0].frame() == rigs[1].frame()).all()
    rigs[0].tap("tab", "ctrl+a", "ctrl+c")
    assert rigs[0].input.copied is None


def test_the_pointer_selects_and_a_long_text_stays_inside_its_field():
    field = TextField("abcdef")
    rig = Rig(field)
    rig.drag((field.rect.left + 2, field.rect.top + 9), field)
    assert field.selection == "abcdef"
    rig.type("long " * 50)
    assert not rig.frame()[:, field.rect.right + 3 :].any()
    rig.click((field.rect.right - 5, field.rect.top + 9))
    rig.type("!")
    assert field.text.endswith("long !")


def test_the_space_that_opens_a_dialog_is_not_typed_into_it():
    field, named = TextField(), []
    dialog = Dialog("Name", field, buttons={"OK": lambda: named.append(field.text)})
    rig = Rig(Button("Rename", lambda: rig.gui.add(dialog)))
    rig.tap("tab")
    rig.input.press("space")
    rig.type(" ")
    rig.type("Old Tom")
    rig.tap("enter")
    assert named == ["Old Tom"]

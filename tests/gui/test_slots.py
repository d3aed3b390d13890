import numpy as np
import pytest
from gui_rig import Rig

from isoecs.gui import Item, Panel, Row, Slot

SWORD = Item("Sword", np.full((8, 8, 4), (255, 0, 0, 255), np.uint8))
HAT = Item("Hat")


def bag(*slots):
    return Rig(Panel(Row(*slots)))


def arrows(count):
    return Item("Arrow", count=count, stack=10)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((SWORD, None), (None, SWORD)),
        ((SWORD, HAT), (HAT, SWORD)),
        ((arrows(3), arrows(4)), (None, arrows(7))),
        ((arrows(8), arrows(7)), (arrows(5), arrows(10))),
    ],
)
@pytest.mark.parametrize("by", ["pointer", "controller"])
def test_items_move_swap_and_pile_up(before, after, by):
    changed = []
    slots = [Slot(item, on_change=changed.append) for item in before]
    rig = bag(*slots)
    if by == "pointer":
        rig.drag(*slots)
    else:
        rig.gui.focus(slots[0])
        rig.tap("pad_a", "pad_right", "pad_a")
    assert (tuple(slot.item for slot in slots), changed, rig.gui.carried) == (after, slots, None)


def test_neither_slot_of_a_swap_gets_what_it_refuses():
    hand, head = Slot(SWORD), Slot(HAT, accepts=lambda item: item.name == "Hat")
    rig = bag(hand, head)
    rig.drag(hand, head)
    rig.drag(head, hand)
    assert (hand.item, head.item) == (SWORD, HAT)


def test_clicks_uses_and_drops_on_the_world_are_told_apart():
    events = []
    slot = Slot(
        SWORD,
        **{f"on_{what}": lambda _, what=what: events.append(what) for what in ("click", "use", "discard")},
    )
    rig = bag(slot)
    rig.click(slot)
    rig.click(slot, "mouse_right")
    rig.drag(slot, (15, 15))
    rig.drag(slot, (500, 400))
    assert (events, slot.item, rig.input.pressed_controls) == (["click", "use", "discard"], SWORD, [])


@pytest.mark.parametrize("interrupt", [lambda input: input.lose_focus(), lambda input: input.tap("escape")])
def test_a_carried_item_is_seen_at_the_pointer_and_survives_an_interruption(interrupt):
    source, target = Slot(SWORD), Slot()
    rig = bag(source, target)
    rig.hover(source)
    rig.input.press("mouse_left")
    rig.hover((400, 300))
    assert rig.frame()[300, 400, 0] > 200
    interrupt(rig.input)
    rig.hover(target)
    rig.input.release("mouse_left")
    rig.tick()
    assert (source.item, target.item) == (SWORD, None)
    assert not rig.frame()[300, 400].any()


def test_using_an_item_may_close_its_panel():
    slot = Slot(HAT, on_use=lambda slot: rig.gui.clear())
    rig = bag(slot)
    rig.click(slot, "mouse_right")
    assert rig.gui.widgets == []
    assert not rig.input.pressed("mouse_right")


def test_putting_an_item_down_with_the_keys_may_close_its_panel():
    source, target = Slot(HAT), Slot(on_change=lambda slot: rig.gui.clear())
    rig = bag(source, target)
    rig.gui.focus(source)
    rig.tap("enter", "right", "enter")
    assert (source.item, target.item, rig.gui.carried) == (None, HAT, None)


def test_an_item_that_changes_while_it_is_carried_is_shown_as_it_is():
    def carrying(item):
        rig = bag(slot := Slot(item))
        rig.gui.focus(slot)
        rig.tap("enter")
        return rig, slot

    rig, slot = carrying(arrows(9))
    rig.frame()
    slot.item = arrows(4)
    assert np.array_equal(rig.frame(), carrying(arrows(4))[0].frame())

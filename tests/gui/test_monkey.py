"""Random input, on every kind of widget at once."""

import random

import numpy as np
import pytest
from gui_rig import Rig

from isoecs import gui

KEYS = "tab shift+tab enter space escape left right up down home end page_down backspace ctrl+a ctrl+x pad_a"


def build():
    rig = Rig(size=(500, 400))
    slots = [gui.Slot(gui.Item("ab"[at % 2], count=at + 1, stack=5) if at < 4 else None) for at in range(6)]
    log = gui.Scroll(gui.Button("Clear", lambda: log.clear()), height=70, follow_end=True)
    bag = gui.Panel(gui.Grid(*slots, columns=3), log, title="Bag", anchor="right")
    rig.gui.add(bag)
    rig.gui.add(
        gui.Panel(
            gui.TextField(on_submit=lambda text: log.add(gui.Checkbox(text))),
            gui.Slider(tooltip="Volume"),
            gui.Checkbox("Bag", True, lambda shown: setattr(bag, "visible", shown)),
            gui.ListBox(map(str, range(30)), rows=3),
            gui.Button("Ask", lambda: rig.gui.add(gui.Dialog("Name", gui.TextField()))),
        )
    )
    return rig, slots


def meddle(input, chance):
    point = chance.uniform(-20, 520), chance.uniform(-20, 420)
    chance.choice([
        lambda: input.move_pointer(*point),
        lambda: input.click(*point),
        lambda: input.press("mouse_left"),
        lambda: input.release("mouse_left"),
        lambda: input.scroll(chance.uniform(-3, 3)),
        lambda: input.type_text(chance.choice(["é", "two words ", "\u0301"])),
        lambda: chance.choice([input.leave, input.lose_focus])(),
        *[lambda: input.tap(chance.choice(KEYS.split()))] * 4,
    ])()  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
def test_no_item_is_lost_and_a_replay_that_draws_nothing_ends_on_the_same_picture(seed):
    (live, slots), chance = build(), random.Random(seed)
    recording = live.input.record()
    for tick in range(900):
        for _ in range(chance.randint(0, 3)):
            meddle(live.input, chance)
        live.tick()
        if tick % 3 == 0:
            live.frame()
    assert sum(slot.item.count for slot in slots if slot.item) == 1 + 2 + 3 + 4

    again, _ = build()
    again.input.replay(recording)
    again.tick(recording.ticks)
    assert np.array_equal(again.frame(), live.frame())
    assert not np.array_equal(build()[0].frame(), live.frame())

"""Random assignments, after which kept sizes and pictures must be as those worked out afresh."""

import os
import random

import numpy as np
import pytest
from grids import field

from isoecs import gui
from isoecs.components import Marker, Transform

WORDS = ["", "Go", "Several words, which may have to wrap", [gui.Span("Red", "red", size=22), " and plain"]]
IMAGES = [None, "grass", np.full((9, 30, 3), 200, np.uint8)]
VALUES = {
    "width": [None, 40, 170],
    "height": [None, 20, 90],
    "grow": [0, 1],
    "anchor": [None, "center", "bottom_right", "top_right", "fill"],
    "offset": [(0, 0), (-30, 25)],
    "margin": [None, 0, 20],
    "follow": [None, None, 1],
    "above": [0, 2],
    "modal": [False, False, True],
    "solid": [False, True],
    "visible": [True, True, False],
    "enabled": [True, False],
    "opacity": [1, 0.5],
    "gap": [None, 0],
    "padding": [None, 6],
    "columns": [1, 3],
    "title": ["", "Bag"],
    "text": WORDS[:3],
    "hint": ["", "Q"],
    "color": [None, "teal"],
    "size": [None, 24],
    "wrap": [True, False],
    "value": [0, 0.3, 1],
    "checked": [False, True],
    "primary": [False, True],
    "icon": IMAGES,
    "image": IMAGES,
    "items": [(), WORDS * 4],
    "rows": [1, 4],
    "item": [None, gui.Item("Hat"), gui.Item("Sod", "grass", 3)],
    "zoom": [None, 30],
    "round": [False, True],
    "border": [0, 9],
}


def played(seed, steps, is_drawn):
    app, chance = field(size=(480, 360)), random.Random(seed)
    app.world.spawn(Transform(2, 2), Marker())
    boxes = [gui.Panel(), gui.Row(), gui.Stack(), gui.Grid(columns=2), gui.Scroll(), gui.Column()]
    widgets = [*boxes, app.minimap, gui.Label(WORDS[3]), gui.Button("Go"), gui.Checkbox("On"), gui.Slider()]
    widgets += [gui.Bar(), gui.Picture("grass"), gui.Slot(), gui.TextField(), gui.ListBox(WORDS)]

    def move(widget):
        box = chance.choice([None, None, *boxes])
        (app.gui if box is None or widget in box.lineage() else box).add(widget)

    for widget in widgets:
        move(widget)
    for _ in range(steps):
        widget, roll = chance.choice(widgets), chance.random()
        if roll < 0.1:
            move(widget)
        elif roll < 0.13:
            app.gui.scale = chance.choice([1, 1.25])
        else:
            name = chance.choice([name for name in VALUES if hasattr(widget, name)])
            setattr(widget, name, chance.choice(VALUES[name]))
        if is_drawn:
            app.render()
    app.gui.focus(None)  # a modal widget moves the focus when it is first drawn
    return app.render()


@pytest.mark.parametrize("seed", [*range(int(os.environ.get("ISOECS_SEEDS", 8))), 233])
def test_drawing_after_each_change_ends_on_the_same_picture_as_drawing_once(seed):
    steps = random.Random(seed).randint(10, 80)
    assert np.array_equal(played(seed, steps, True), played(seed, steps, False))

import math

import numpy as np
import pytest
from gui_rig import Rig, inked

from isoecs.errors import InvalidValueError
from isoecs.gui import (
    Bar,
    Button,
    Column,
    FloatingText,
    Gui,
    Label,
    Overlay,
    Panel,
    Picture,
    Row,
    Scroll,
    Stack,
    Widget,
)


class Counted(Widget):
    paints = 0

    def paint(self, canvas):
        Counted.paints += 1
        canvas.fill(canvas.area, "red")


@pytest.mark.parametrize("offset", [(0, 0), (-37, -21), (70, 50), (5000, 0)])
@pytest.mark.parametrize("opacity", [1, 0.4])
def test_a_picture_is_blended_over_a_strided_frame_and_nothing_round_it_is_touched(offset, opacity):
    chance = np.random.default_rng(1)
    image = chance.integers(0, 256, (40, 75, 4), np.uint8)
    image[:, 16:50, 3] = 0
    buffer = chance.integers(0, 256, (90, 140, 4), np.uint8)
    alpha = image[..., 3:] / 255 * opacity
    layer = np.zeros((200, 5300, 4))
    layer[50 + offset[1] :, 50 + offset[0] :][:40, :75] = np.dstack([image[..., :3] * alpha, alpha * 255])
    layer = layer[50:120, 50:150]
    expected = buffer.astype(float)
    expected[10:80, 20:120] = layer + expected[10:80, 20:120] * (1 - layer[..., 3:] / 255)
    gui = Rig(Picture(image, margin=0, offset=offset, opacity=opacity), size=(100, 70)).gui
    for _ in range(3):  # freshly painted, and then from the kept picture
        result = buffer.copy()
        gui.draw(result[10:80, 20:120])
        assert abs(result - expected).max() < 2


def test_an_empty_gui_draws_nothing():
    assert not Rig().frame().any()


@pytest.mark.parametrize(
    "frame",
    [
        np.zeros((9, 9, 3), np.uint8),
        np.zeros((9, 9, 4), np.float32),
        np.zeros((9, 9, 4), np.uint8)[::-1],
        np.zeros((9, 9, 4), np.uint8)[:, ::2],
        np.broadcast_to(np.zeros((9, 9, 4), np.uint8), (9, 9, 4)),
    ],
)
def test_a_frame_that_a_kernel_could_overrun_is_refused(frame):
    with pytest.raises(InvalidValueError, match="a frame must"):
        Rig(Panel()).gui.draw(frame)


def test_a_widget_is_painted_again_only_when_it_changes():
    label, other = Label("1"), Label("other", anchor="bottom")
    panel = Panel(Counted(height=5), label)
    rig = Rig(panel, other)
    first, Counted.paints = rig.frame(), 0
    label.text, other.text, panel.offset = "1", "changed", (0, 9)
    rig.hover(panel)
    rig.frame()
    assert Counted.paints == 0
    label.text, other.text, panel.offset = "2", "other", (0, 0)
    assert (rig.frame() != first).any()
    assert Counted.paints == 0
    panel.children[1].height = 6
    rig.frame()
    assert Counted.paints == 1


@pytest.mark.parametrize("scale", [1, 1.25, 2])
def test_the_default_look_is_valid_premultiplied_colour(scale):
    frame = Rig(Panel(Button("Go", primary=True), Button("Stop"), Bar(0.5), title="Ω"), scale=scale).frame()
    assert (frame[..., :3] <= frame[..., 3:]).all()
    rig = Rig(panel := Panel(width=100, height=100), scale=scale)
    top_row = rig.frame()[panel.rect.top + 2, panel.rect.left : panel.rect.left + 20, 3].astype(int)
    assert (np.diff(top_row) > -12).all(), "a corner has no holes"


@pytest.mark.parametrize(("value", "pixels"), [(-5, 0), (0.01, 3), (25, 50), (100, 200), (900, 200)])
def test_a_bar_fills_its_share(value, pixels):
    row = Rig(Bar(value, 100, color="red", width=200, height=20, margin=0)).frame()[10]
    assert (row[:, 0].astype(int) > row[:, 2]).sum() == pixels


def test_a_watched_value_is_shown_in_the_next_frame():
    state = {"open": False, "gold": 1}
    label = Label().watch(text=lambda: f"Gold {state['gold']}", visible=lambda: state["open"])
    rig = Rig(Column(label))
    assert not rig.frame().any()
    state.update(open=True, gold=2)
    assert (rig.frame() == Rig(Label("Gold 2")).frame()).all()


def test_a_follower_stands_over_its_entity_hides_with_it_and_goes_with_it():
    places = {7: (300, 200)}
    gui = (rig := Rig()).gui
    gui.locate = lambda entity, above: (at := places.get(entity)) and (at[0], at[1] - 30 * above)
    gui.alive = places.__contains__
    gui.add(Counted(width=40, height=6, follow=7, above=2))
    assert inked(rig.frame()) == (280, 134, 320, 140)
    for nowhere in (None, (math.nan, 0), (1e300, 0)):
        places[7] = nowhere
        assert not rig.frame().any()
    del places[7]
    rig.tick()
    assert gui.widgets == []


def test_a_damage_number_rises_fades_and_outlasts_its_entity():
    places = {7: (300, 200)}
    rig = Rig()
    rig.gui.locate, rig.gui.alive = lambda entity, above: places.get(entity), places.__contains__
    rig.gui.add(FloatingText("12", follow=7, lifetime=1))
    del places[7]
    first = rig.frame()
    rig.tick(50)
    late = rig.frame()
    assert inked(late)[1] < inked(first)[1] - 30
    assert late.max() == pytest.approx(128, abs=2)
    rig.tick(10)
    assert rig.gui.widgets == []


def test_the_overlay_takes_up_new_figures_only_now_and_then():
    overlay = Gui((640, 480)).add(Overlay(interval=1000))
    overlay.show(59.7, {"raster": 0.0012, "gui": 0.0003}, {"entities": 20000})
    overlay.show(1, {}, {})
    assert overlay.label == "60 fps 1.50 ms\nraster 1.20 ms\ngui 0.30 ms\nentities 20,000"
    frame = np.zeros((480, 640, 4), np.uint8)
    overlay.gui.draw(frame)
    assert frame[overlay.rect.bottom - 5, overlay.rect.left + 20, 3] > 200


@pytest.mark.parametrize("seed", range(3))
def test_what_is_kept_and_partly_repainted_equals_a_fresh_painting(seed):
    dice = np.random.default_rng(seed)
    labels = [Label("word"), Label("tall", height=4), Label("wide", width=20, wrap=False)]
    bars, buttons = [Bar(0.5, text="5"), Bar(1)], [Button("A"), Button("B")]
    column = Column(labels[1], bars[1])
    scroll = Scroll(*(Label(f"line {n}") for n in range(9)), buttons[1], height=70)
    panel = Panel(Row(labels[0], buttons[0]), column, bars[0], labels[2], scroll, width=300)
    every, rig = [*labels, *bars, *buttons, column, scroll, panel], Rig(panel)
    changes = [
        (labels + bars + buttons, "text", ["", "one", "one\ntwo\nthree\nfour", "many words " * 9]),
        (labels + bars, "color", ["red", "teal"]),
        (bars, "value", [0, 0.3, 0.9]),
        (every, "opacity", [1, 1, 0.5]),
        (every, "enabled", [True, True, False]),
        (every, "visible", [True, True, True, False]),
        ([panel], "solid", [True, False]),
        ([scroll], "scroll", [0, 30, 500]),
    ]
    for _ in range(150):
        widgets, name, values = changes[dice.integers(len(changes))]
        setattr(widgets[dice.integers(len(widgets))], name, values[dice.integers(len(values))])
        kept = rig.frame()
        if dice.random() < 0.4:
            rig.gui.add(panel)  # which starts it afresh
            assert np.array_equal(rig.frame(), kept)


def test_a_child_that_hangs_outside_its_parent_is_still_hit():
    badge = Button("!", width=20, height=20, offset=(80, 0))
    rig = Rig(Column(Stack(badge, width=40, height=40)))
    assert rig.gui.widget_at(*badge.rect.center) is badge


def test_a_buttons_icon_may_be_assigned():
    red, green = (np.full((8, 8, 3), color, np.uint8) for color in ((255, 0, 0), (0, 255, 0)))
    rig = Rig(button := Button("Go", icon=red))
    rig.frame()
    for button.icon in (green, None):
        assert np.array_equal(rig.frame(), Rig(Button("Go", icon=button.icon)).frame())
    button.icon = green
    assert (rig.frame() == (0, 255, 0, 255)).all(axis=2).any()


def test_a_dict_that_was_changed_in_place_is_news_when_assigned_again():
    class Swatch(Widget):
        def paint(self, canvas):
            canvas.fill(canvas.area, self.paints["fill"])

    swatch = Swatch(width=10, height=10, margin=0)
    swatch.paints = paints = {"fill": "red"}
    rig = Rig(swatch)
    rig.frame()
    paints["fill"] = "blue"
    swatch.paints = paints
    assert tuple(rig.frame()[5, 5]) == (0, 0, 255, 255)


def test_a_tooltip_follows_what_it_watches_and_the_scale():
    def explained(scale):
        rig = Rig(Button("Rest", tooltip=Label().watch(text=lambda: f"{hours[0]} hours")), scale=scale)
        hours[0] += 1
        rig.hover((30, 30))
        rig.tick(60)
        return rig

    hours = [0]
    rig = explained(1)
    assert rig.gui.tooltip.children[-1].text == "1 hours"
    rig.frame()
    rig.gui.scale = 2
    fresh = explained(2)
    rig.tick()
    assert rig.gui.tooltip.children[-1].text == "2 hours"
    assert np.array_equal(rig.frame(), fresh.frame())


def test_a_picture_follows_an_image_that_the_app_replaces(isoecs_app):
    app = isoecs_app
    app.assets.add_image("face", np.full((8, 8, 4), (255, 0, 0, 255), np.uint8))
    picture = app.gui.add(Picture("face", margin=0))
    app.step()
    app.assets.add_image("face", np.full((8, 8, 4), (0, 255, 0, 255), np.uint8))
    assert tuple(app.render()[4, 4]) == (0, 255, 0, 255)
    app.assets.add_image("face", np.full((20, 30, 4), 255, np.uint8))
    app.tick()
    assert picture.rect == (0, 0, 30, 20)

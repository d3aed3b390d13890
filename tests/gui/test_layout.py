import math

import pytest
from gui_rig import Rig

from isoecs.errors import InvalidValueError, NotFoundError
from isoecs.gui import Bar, Button, Column, Grid, Label, Panel, Row, Slot, Spacer, Stack, TextField, Widget


def box(width=None, height=None, **options):
    return Widget(width=width, height=height, **options)


def rects(container):
    return [tuple(child.rect) for child in container.children]


@pytest.mark.parametrize(
    ("anchor", "corner"),
    [("top_left", (12, 12)), ("top", (270, 12)), ("center", (270, 215)), ("bottom_right", (528, 418))],
)
@pytest.mark.parametrize("scale", [1, 2])
def test_anchors_keep_the_margin_at_any_scale(anchor, corner, scale):
    widget = box(100, 50, anchor=anchor, offset=(3, -2))
    Rig(widget, size=(640 * scale, 480 * scale), scale=scale)
    assert widget.rect == tuple(scale * each for each in (corner[0] + 3, corner[1] - 2, 100, 50))


def test_anchors_follow_a_resize():
    widget = box(100, 50, anchor="bottom_right", margin=0)
    rig = Rig(widget)
    assert widget.rect[:2] == (540, 430)
    rig.gui.resize((800, 600))
    assert widget.rect[:2] == (700, 550)


def test_a_column_stacks_stretches_and_skips_what_is_hidden():
    column = Column(box(80, 10), box(99, 99, visible=False), box(None, 20), gap=4, padding=5, margin=0)
    Rig(column)
    assert column.rect == (0, 0, 90, 44)
    assert rects(column)[::2] == [(5, 5, 80, 10), (5, 19, 80, 20)]


def test_a_row_shares_spare_room_without_losing_a_pixel():
    row = Row(box(10, 10), box(None, 30, grow=1), box(None, 30, grow=2), gap=0, width=110, margin=0)
    Rig(row)
    assert rects(row) == [(0, 10, 10, 10), (10, 0, 33, 30), (43, 0, 67, 30)]


def test_a_spacer_pushes_to_the_far_end():
    row = Row(Spacer(), box(10, 10), width=200, margin=0)
    Rig(row)
    assert row.children[1].rect.right == 200


def test_a_grid_lines_up_its_columns_and_rows():
    grid = Grid(box(10, 10), box(20, 30), box(40, 10), columns=2, gap=2, align="start", margin=0)
    Rig(grid)
    assert rects(grid) == [(0, 0, 10, 10), (42, 0, 20, 30), (0, 32, 40, 10)]


def test_a_stack_anchors_its_children_inside_itself():
    stack = Stack(box(10, 10, anchor="right", margin=5), box(anchor="fill"), anchor="fill")
    Rig(stack)
    assert rects(stack) == [(625, 235, 10, 10), (0, 0, 640, 480)]


def test_long_text_in_a_row_wraps_and_leaves_its_neighbour_whole():
    label, icon = Label("word " * 60), box(32, 32)
    Rig(Row(label, icon, width=200, margin=0))
    assert icon.rect.width == 32
    assert icon.rect.right <= 200
    assert label.rect.height > 100


def test_empty_containers_and_a_tiny_frame_draw():
    rig = Rig(Row(), Grid(columns=3), Stack(), Panel(Button("Go"), Bar(), title="Title"), size=(8, 8))
    assert rig.frame().shape == (8, 8, 4)
    assert rig.gui.widgets[0].rect[2:] == (0, 0)


def test_a_widget_has_one_home():
    child, first, second = box(), Column(), Column()
    first.add(child)
    second.add(child)
    assert (first.children, second.children) == ((), (child,))
    with pytest.raises(InvalidValueError, match="inside itself"):
        second.add(Column()).add(second)


def test_find_prefers_a_name_then_a_control_and_suggests():
    button, named = Button("Quit"), Label("x", name="score")
    rig = Rig(Panel(Label("score"), named, button, Button("Hidden", visible=False), title="Quit"))
    assert (rig.gui.find("Quit"), rig.gui.find("score")) == (button, named)
    assert rig.gui.find("Quit", Label) is not button
    with pytest.raises(NotFoundError, match='did you mean "Quit"'):
        rig.gui.find("Quitt")
    with pytest.raises(NotFoundError):
        rig.gui.find("Hidden")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Label(anchor="centre"), 'did you mean "center"'),
        (lambda: Label(width=1e9), "width must be a number from 0"),
        (lambda: Label(color=(300, 0, 0)), "a colour is"),
        (lambda: Label(offset=(math.nan, 0)), "finite"),
        (lambda: Bar(math.nan, name="health"), 'Bar "health": value must be finite'),
        (lambda: Column("text"), "holds widgets"),
        (lambda: Grid(columns=0), "columns"),
        (lambda: setattr(Grid(columns=2), "columns", 0), "columns"),
        (lambda: Label(width="10"), "width must be a number"),
        (lambda: Label(offset=5), "offset must be two finite numbers"),
        (lambda: Label(opacity=None), "opacity must be finite"),
        (lambda: Label(size="big"), "size must be a number"),
        (lambda: Label(follow=(3, 4)), "follow must be an entity or a function"),
        (lambda: Bar(None), "value must be finite"),
        (lambda: Button("Quit", "quit"), "on_click must be a function"),
        (lambda: Panel(skin="red"), "skin must be an instance of Skin"),
        (lambda: Slot("sword"), "item must be an instance of Item"),
        (lambda: TextField(5), "text must be a string"),
        (lambda: Label().rect, "no place"),
    ],
)
def test_mistakes_are_raised_where_they_are_made(make, cause):
    with pytest.raises(InvalidValueError, match=cause):
        make()

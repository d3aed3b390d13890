import math

import numpy as np
import pytest
from gui_rig import inked
from hypothesis import given, settings
from hypothesis import strategies as st

from isoecs.errors import InvalidValueError
from isoecs.geometry import Camera, Grid
from isoecs.gui import Draw

CAMERA = Camera(Grid((64, 32), rise=32), (200, 120))


def to_screen(x, y, z):
    return 100 + 32 * (x - y), 60 + 16 * (x + y) - 32 * z


def painted(method, *arguments, **options):
    """Drawn into the middle of a larger buffer, whose border must stay clear."""
    buffer, draw = np.zeros((140, 220, 4), np.uint8), Draw()
    getattr(draw, method)(*arguments, **options)
    frame = buffer[10:130, 10:210]
    draw.paint(frame, CAMERA)
    assert buffer.sum() == frame.sum()
    return frame


def area(frame):
    return frame[..., 3].sum() / 255


@pytest.mark.parametrize(("width", "rows"), [(1, [20]), (2, [19, 20]), (3, [19, 20, 21])])
def test_a_level_line_on_the_screen_is_sharp(width, rows):
    column = painted("line", (10, 20), (90, 20), (255, 0, 0), width, screen=True)[:, 50]
    assert np.nonzero(column[:, 3])[0].tolist() == rows
    assert (column[rows] == (255, 0, 0, 255)).all()


@pytest.mark.parametrize("end", [(1.3, 0.2, 0), (0, 0, 1.5), (-1, 1, 0), (0.4, -2, 0.3), (0, 0, 0)])
def test_a_line_covers_pixels_by_their_distance_from_it(end):
    start, stop = np.array(to_screen(0, 0, 0), float), np.array(to_screen(*end), float)
    centres = np.dstack(np.mgrid[:120, :200][::-1]) + 0.5
    samples = np.linspace(start, stop, 300)
    distance = np.linalg.norm(centres[:, :, None] - samples, axis=-1).min(axis=-1)
    expected = np.clip(3 - distance, 0, 1) * 255
    assert abs(painted("line", (0, 0), end, width=5)[..., 3] - expected).max() <= 3


def test_a_circle_in_the_world_is_an_ellipse_on_the_ground():
    frame = painted("circle", (0, 0), 1.5, fill=True)
    assert area(frame) == pytest.approx(math.pi * 1.5**2 * 64 * 32 / 2, rel=0.003)
    assert inked(frame) == pytest.approx((100 - 67.9, 60 - 33.9, 100 + 67.9, 60 + 33.9), abs=1.2)


def test_an_outline_is_hollow_and_as_long_as_the_circle():
    frame = painted("circle", (100, 60), 40, width=2, screen=True)
    assert area(frame) == pytest.approx(2 * math.pi * 40 * 2, rel=0.01)
    assert not frame[40:80, 80:120].any()


@pytest.mark.parametrize("order", [1, -1])
def test_a_concave_polygon_covers_its_area_in_either_direction(order):
    corners = [(10.3, 10), (110.3, 10), (60.3, 50), (110.3, 90), (10.3, 90)][::order]
    assert area(painted("polygon", corners, fill=True, screen=True)) == pytest.approx(6000, abs=2)


def test_the_joints_of_a_faint_path_are_no_darker():
    corners = [(10, 10), (90, 20), (20, 80), (100, 100)]
    frame = painted("polygon", corners, (255, 255, 255, 128), 7, closed=False, screen=True)
    assert frame.max() == 128
    assert not frame[73, 70].any()


def test_many_at_once_match_one_by_one_until_cleared():
    starts, ends = np.random.default_rng(2).uniform(-2, 2, (2, 30, 3))
    bulk, single, frames = Draw(), Draw(), np.zeros((3, 120, 200, 4), np.uint8)
    bulk.lines(starts, ends, "red")
    bulk.circles(starts, abs(ends[:, 0]), "blue")
    for start, end in zip(starts, ends, strict=True):
        single.line(start, end, "red")
    for start, end in zip(starts, ends, strict=True):
        single.circle(start, abs(end[0]), "blue")
    bulk.paint(frames[0], CAMERA)
    single.paint(frames[1], CAMERA)
    bulk.clear()
    bulk.paint(frames[2], CAMERA)
    assert frames[0].any()
    assert (frames[0] == frames[1]).all()
    assert not frames[2].any()


@pytest.mark.parametrize("far", [1e3, 1e9, 1e50])
def test_huge_shapes_are_clipped_to_what_is_seen(far):
    near = painted("line", (20, 20), (420, 220), screen=True)
    assert abs(painted("line", (20, 20), (20 + 2 * far, 20 + far), screen=True) - near.astype(int)).max() <= 1
    assert painted("circle", (0, 0), far, fill=True).min() == 255
    assert not painted("circle", (0, 0), far).any()
    assert not painted("text", "far", (far, 0)).any()


@given(
    st.lists(st.tuples(*[st.floats(-300, 300) | st.floats(-1e90, 1e90)] * 2), max_size=5),
    st.floats(0.01, 40),
    st.booleans(),
)
@settings(deadline=None)
def test_no_polygon_writes_outside_the_frame(corners, width, fill):
    frame = painted("polygon", corners, width=width, fill=fill, screen=True)
    assert (frame == frame[..., 3:]).all()


def test_text_is_centred_on_a_point_of_the_world():
    left, top, right, bottom = inked(painted("text", "HH", (1, 0, 1)))
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((132, 44), abs=1.5)


@pytest.mark.parametrize(
    "call",
    [
        ("line", (math.nan, 0), (1, 1)),
        ("line", (0,), (1, 1)),
        ("line", (0, 0), (1, 1), "red", 0),
        ("circle", (0, 0), -1),
        ("circles", [(0, 0)] * 3, [1, 2]),
        ("lines", [(0, 0)], [(1, 1), (2, 2)]),
        ("polygon", [(0, 0), (math.inf, 1), (2, 2)]),
        ("text", "x", (0, 0), "no such colour"),
        ("text", "x", (0, 0), "red", 1e6),
    ],
)
def test_a_bad_shape_is_refused_and_not_kept(call):
    draw = Draw()
    with pytest.raises(InvalidValueError):
        getattr(draw, call[0])(*call[1:])
    assert len(draw) == 0

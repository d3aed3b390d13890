import struct

import fontpkg
import numpy as np
import pytest
from gui_rig import Rig, inked
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from isoecs.errors import ContentError, InvalidValueError
from isoecs.gui import Label, Span, Style, Theme
from isoecs.gui.text import lay_out

STYLE = Style(Theme(), 1)


def lines(text, width):
    return ["".join(piece.text for piece in line.pieces) for line in lay_out(text, STYLE, width).lines]


def picture(text, **options):
    return Rig(
        Label(text, **{"color": "white", "outline": False, "margin": 0} | options), size=(400, 80)
    ).frame()


@pytest.mark.parametrize(
    "text", ["Déjà vu, señor Łoś", "Καλημέρα κόσμε", "Привет, мир", "[b]<i>{x}&amp;%s\\n"]
)
def test_text_is_drawn_as_pillow_draws_it_and_is_never_markup(text):
    face = ImageFont.truetype(fontpkg.path("Noto Sans"), 24, layout_engine=ImageFont.Layout.BASIC)
    face.set_variation_by_axes([400, 100])
    expected = Image.new("L", (400, 80))
    ImageDraw.Draw(expected).text((0, 0), text, 255, face)
    assert (abs(picture(text, size=24)[..., 3] - np.asarray(expected, int)) > 8).sum() < 6


def test_each_script_has_glyphs_of_its_own():
    assert len({picture(letter).tobytes() for letter in "eéŁΩλЖя\U0010fffd"}) == 8


def test_a_separate_accent_joins_its_letter():
    assert (picture("e\u0301") == picture("é")).all()


def test_lines_break_at_spaces_hyphens_and_line_feeds():
    width = STYLE.font().width("one two")
    assert lines("one two  three\r\n\nfour-poster", width) == ["one two", "three", "", "four-", "poster"]


def test_a_word_is_not_broken_where_its_colour_changes():
    assert lines(["go un", Span("der", "red")], STYLE.font().width("under")) == ["go", "under"]


@given(st.lists(st.text("ab W-\né", max_size=30), max_size=3), st.integers(20, 200))
@settings(deadline=None)
def test_wrapping_loses_no_letter_and_overflows_nowhere(parts, width):
    assert "".join("".join(lines(parts, width)).split()) == "".join("".join(parts).split())
    block = lay_out(parts, STYLE, width)
    assert block.width <= width
    assert lay_out(parts, STYLE, block.width).height <= block.height


def test_spans_have_their_own_colours():
    frame = picture([Span("HH", "red"), Span("HH", [0, 0, 255])], size=30)
    reds, blues = (np.nonzero(frame[..., channel])[1] for channel in (0, 2))
    assert reds.max() < blues.min()
    assert not frame[..., 1].any()


def test_alignment_and_scale_move_the_ink():
    left, right = (inked(picture("HH", width=300, align=align)) for align in ("left", "right"))
    assert (left[0] < 3, 297 <= right[2] <= 300) == (True, True)
    doubled = Rig(Label("HH", color="white", outline=False, margin=0), size=(400, 80), scale=2).frame()
    assert (doubled == picture("HH", size=30)).all()


def test_a_very_long_line_is_clipped_and_a_longer_one_refused():
    assert picture("x" * 100_000, wrap=False)[:, 390:].any()
    with pytest.raises(InvalidValueError, match="past the limit"):
        picture("x" * 300_000)


CHARS = [(65, 0, 0, 3, 4, 0, 1, 4, 0, 15), (66, 4, 0, 2, 2, 1, 3, 4, 0, 15), (32, 0, 0, 0, 0, 0, 0, 2, 0, 15)]
FIELDS = ["id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl"]
TAGS = [
    ("info", {"face": "Two Letters", "size": -6}),
    ("common", {"lineHeight": 6, "base": 5}),
    ("page", {"id": 0, "file": "the page.png"}),
    ("chars", {"count": 3}),
    *(("char", dict(zip(FIELDS, char, strict=True))) for char in CHARS),
    ("kerning", {"first": 65, "second": 66, "amount": -1}),
]
TEXT = "\r\n".join(
    " ".join([tag, *(f'{k}="{v}"' if isinstance(v, str) else f"{k}={v}" for k, v in fields.items())])
    for tag, fields in TAGS
)
XML = "<font>{}</font>".format(
    "".join("<{} {}/>".format(tag, " ".join(f'{k}="{v}"' for k, v in fields.items())) for tag, fields in TAGS)
)
BLOCKS = [
    struct.pack("<h12x", -6) + b"Two Letters\0",
    struct.pack("<5H5x", 6, 5, 8, 8, 1),
    b"the page.png\0",
    b"".join(struct.pack("<IHHHHhhhBB", *char) for char in CHARS),
    struct.pack("<IIh", 65, 66, -1),
]
BINARY = b"BMF\3" + b"".join(
    struct.pack("<BI", kind, len(block)) + block for kind, block in enumerate(BLOCKS, 1)
)


def write_font(folder, data, mode="RGBA"):
    page = Image.new(mode, (8, 8))
    page.paste("white", (0, 0, 7, 4))
    page.save(folder / "the page.png")
    (folder / "font.fnt").write_bytes(data)
    return str(folder / "font.fnt")


@pytest.mark.parametrize(
    "data", [TEXT.encode("utf-8-sig"), XML.encode(), BINARY], ids=["text", "xml", "binary"]
)
@pytest.mark.parametrize(("mode", "zoom"), [("RGBA", 1), ("L", 3)])
def test_a_bitmap_font_is_placed_kerned_and_enlarged_sharply(tmp_path, data, mode, zoom):
    expected = np.zeros((6, 14), int)
    expected[1:5, 0:3] = expected[3:5, 4:6] = expected[3:5, 10:12] = 255
    alpha = picture("AB B", font=write_font(tmp_path, data, mode), size=6 * zoom + 1)[..., 3]
    assert (alpha[: 6 * zoom, : 14 * zoom] == expected.repeat(zoom, 0).repeat(zoom, 1)).all()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TEXT.replace("the page", "gone").encode(), "gone.png"),
        (TEXT.replace("width=3", "width=30").encode(), "outside its page"),
        (TEXT.replace("xadvance=4", "xadvance=wide").encode(), "xadvance"),
        (TEXT.partition("char id=66")[0].encode(), "cut short"),
        (BINARY[:-30], "cut short"),
        (XML[:-30].encode(), "line 1"),
        (b"", "common"),
    ],
)
def test_a_broken_bitmap_font_is_named_with_its_cause(tmp_path, data, cause):
    with pytest.raises(ContentError, match=rf"font\.fnt.*{cause}"):
        picture("A", font=write_font(tmp_path, data))

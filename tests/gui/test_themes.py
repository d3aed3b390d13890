import numpy as np
import pytest
from gui_rig import Rig
from PIL import Image

from isoecs.errors import ContentError
from isoecs.gui import Button, Panel, Theme

NINE = np.array([[(40 * x + 9, 40 * y + 9, 0, 255) for x in range(3)] for y in range(3)], np.uint8)


def load(folder, text):
    Image.fromarray(NINE.repeat(4, 0).repeat(4, 1)).save(folder / "frame.png")
    (folder / "theme.toml").write_text(text, "utf-8-sig")
    return Theme.load(folder / "theme.toml")


def test_a_file_changes_only_what_it_names(tmp_path):
    theme = load(tmp_path, "accent = [1, 2, 3]\n[button]\nradius = 2")
    assert (theme.accent, theme.button.radius) == ((1, 2, 3), 2)
    assert (theme.button.fill_to, theme.panel) == (Theme().button.fill_to, Theme().panel)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("repeat", ["true", "false"])
def test_a_nine_slice_keeps_its_corners_and_stretches_the_rest(tmp_path, scale, repeat):
    theme = load(tmp_path, f'[panel]\nimage = "frame.png"\nslices = 4\nsmooth = false\nrepeat = {repeat}')
    frame = Rig(Panel(width=50, height=31, margin=0), theme=theme, scale=scale).frame()
    expected = NINE.repeat(np.array([4, 23, 4]) * scale, 0).repeat(np.array([4, 42, 4]) * scale, 1)
    assert (frame[: 31 * scale, : 50 * scale] == expected).all()


def test_a_nine_slice_smaller_than_its_corners_keeps_their_outer_parts(tmp_path):
    theme = load(tmp_path, '[panel]\nimage = "frame.png"\nslices = 4')
    frame = Rig(Panel(width=4, height=6, margin=0), theme=theme).frame()
    assert (frame[:6, :4] == NINE[::2, ::2].repeat(3, 0).repeat(2, 1)).all()


def test_states_start_from_their_skin_and_a_new_theme_shows_at_once(tmp_path):
    rig = Rig(Button(width=60, margin=0))
    rig.frame()
    rig.gui.theme = load(tmp_path, '[button.hover]\nfill = "lime"\n[button]\nfill = "red"\nradius = 0')
    assert tuple(rig.frame()[16, 30]) == (255, 0, 0, 255)
    rig.hover((30, 16))
    assert tuple(rig.frame()[16, 30]) == (0, 255, 0, 255)
    assert rig.frame()[0, 0, 3] == 255


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("acent = 'red'", 'did you mean "accent"'),
        ("[button]\nradios = 2", r'\[button\].*did you mean "radius"'),
        ("accent = '#12'", "'#12'"),
        ("text_size = 1e9", "text_size"),
        ("gap = nan", "gap"),
        ("font = 'gone.ttf'", r"gone\.ttf.*No such file"),
        ("font = 'frame.png'", "cannot be read as a font"),
        ("[panel]\nimage = 'frame.png'\nslices = 6", "do not fit"),
        ("[panel", "line 1|end of document"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(ContentError, match=rf"theme\.toml: .*({cause})"):
        load(tmp_path, text)

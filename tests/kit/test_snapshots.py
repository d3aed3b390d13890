import numpy as np
import pytest
from PIL import Image

import isoecs
from isoecs.testing import Snapshots

GREY = np.full((6, 8, 4), (90, 90, 90, 255), np.uint8)


@pytest.fixture
def snapshots(tmp_path):
    """Makes what a new run would have, after one that saved GREY as "view"."""

    def make(update=False):
        return Snapshots(tmp_path / "saved", failures=tmp_path / "failed", update=update)

    make(update=True).assert_match(GREY, "view")
    return make


def read(path):
    with Image.open(path) as picture:
        return np.array(picture)


def test_a_difference_fails_with_three_pictures_which_a_pass_clears_away(snapshots, tmp_path):
    changed = GREY.copy()
    changed[2, 3:5, 0] = 92, 97
    with pytest.raises(
        AssertionError, match=r"2 of 48 pixels differ, by up to 7, between \(3, 2\) and \(4, 2\)"
    ):
        snapshots().assert_match(changed, "view")
    assert np.array_equal(read(tmp_path / "failed/view.expected.png"), GREY)
    assert np.array_equal(read(tmp_path / "failed/view.actual.png"), changed)
    marked = (read(tmp_path / "failed/view.difference.png") == (255, 0, 255, 255)).all(axis=2)
    assert np.argwhere(marked).tolist() == [[2, 3], [2, 4]]
    with pytest.raises(AssertionError, match="1 of 48"):
        snapshots().assert_match(changed, "view", tolerance=6)
    snapshots().assert_match(changed, "view", tolerance=2, allowed=1)
    assert list((tmp_path / "failed").iterdir()) == []


def test_another_size_fails_whatever_is_allowed(snapshots):
    with pytest.raises(AssertionError, match="it is 8 x 6, but the picture is 8 x 5"):
        snapshots().assert_match(GREY[:5], "view", tolerance=255, allowed=1000)


def test_a_damaged_snapshot_fails_until_it_is_updated(snapshots, tmp_path):
    (tmp_path / "saved/view.png").write_text("version https://git-lfs")
    with pytest.raises(AssertionError, match=r"view\.png: not a PNG"):
        snapshots().assert_match(GREY, "view")
    snapshots(update=True).assert_match(GREY, "view")
    snapshots().assert_match(GREY, "view")


def test_updating_leaves_a_snapshot_that_is_within_tolerance(snapshots, tmp_path):
    snapshots(update=True).assert_match(GREY - 1, "view", tolerance=1)
    assert np.array_equal(read(tmp_path / "saved/view.png"), GREY)


def test_names_stay_in_the_folder_and_apart(snapshots, tmp_path):
    updating = snapshots(update=True)
    for name in ("../a", "..:a", "é" * 300):
        updating.assert_match(GREY, name)
    assert len(list((tmp_path / "saved").iterdir())) == len(list(tmp_path.rglob("*.png"))) == 4
    with pytest.raises(isoecs.InvalidValueError, match="its own name"):
        updating.assert_match(GREY, "../a")

import io
import pickle

import numpy as np
import pytest
from PIL import Image

import isoecs


@pytest.fixture
def app():
    return isoecs.App(size=(40, 30), background=(200, 100, 0, 128))


def shown(thing):
    return np.asarray(Image.open(io.BytesIO(thing._repr_png_())), int)


@pytest.mark.parametrize("take", [lambda app: app, isoecs.App.step, isoecs.App.screenshot])
def test_an_app_and_its_frames_show_as_pictures_with_straight_alpha(app, take):
    picture = shown(take(app))
    assert picture.shape == (30, 40, 4)
    assert abs(picture - (200, 100, 0, 128)).max() <= 1


def test_a_slice_is_a_picture_only_if_it_looks_like_one(app):
    frame = app.step()
    assert shown(frame[5:15, ::2]).shape == (10, 20, 4)
    assert shown(frame[..., :3]).shape == (30, 40, 3)
    assert [part._repr_png_() for part in (frame[0], frame[..., 0], frame[:0], frame.astype(int))] == [
        None
    ] * 4


def test_a_frame_behaves_as_a_plain_array(app):
    frame = app.step()
    assert not frame.flags.writeable
    assert type(frame.max()) is np.uint8
    assert type((frame == 0).all()) is np.bool
    for made in (frame + 1, frame > 3, frame.mean(axis=2), pickle.loads(pickle.dumps(frame))):
        assert type(made) is np.ndarray
    assert repr(frame[0, 0]) == "array([100,  50,   0, 128], dtype=uint8)"

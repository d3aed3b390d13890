"""What is drawn follows a layer, however the layer is changed or copied."""

import copy
import pickle

import numpy as np
import pytest
from small_scenes import BLACK, GREY, WHITE, color_at, new_app, where

from isoecs import InvalidValueError, Look, PictureLayer, Tile
from isoecs.render import finding


def with_a_picture():
    app = new_app()
    layer = PictureLayer(name="stars", tiles=(Tile(Look("white", (0, 0))),), kinds=[0], positions=[(0, 0)])
    app.layers.append(layer)
    return app, layer


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda layer: pickle.loads(pickle.dumps(layer, 5))]
)
def test_a_copy_of_a_layer_has_its_own_frozen_cells_and_compiles_nothing(copied):
    app = new_app(floor=GREY)
    first = app.layers[0]
    first.set(5, 5, 0, height=1)
    app.render()
    app.layers[0] = second = copied(first)
    assert color_at(app, 0.5, 0.5) == GREY
    assert len(finding._scan.signatures) == 1
    assert not second.cells.flags.writeable
    assert not second.heights.flags.writeable
    second.set(0, 0, -1, height=2)
    assert color_at(app, 0.5, 0.5) == BLACK
    assert first.get(0, 0) is not None
    assert first.heights[16, 16] == 0
    assert first.edits_since(first.revision - 1) == [(5, 5, 6, 6)]


def test_a_new_repeat_shows_at_once():
    app, layer = with_a_picture()
    assert where(app.render(), WHITE).sum() == 8 * 8
    layer.repeat = 32, 0
    assert where(app.render(), WHITE).sum() == 8 * 8 * app.size[0] // 32


@pytest.mark.parametrize(
    ("name", "value"), [("kinds", [-3]), ("positions", [(1, 0)]), ("repeat", (np.nan, 0))]
)
def test_what_a_picture_layer_cannot_take_is_refused(name, value):
    _, layer = with_a_picture()
    with pytest.raises(InvalidValueError, match=f'layer "stars": {name}'):
        setattr(layer, name, value)


def test_any_truth_value_shows_or_hides_a_layer():
    app = new_app(floor=GREY)
    for visitors, color in [([], BLACK), (["someone"], GREY)]:
        app.layers[0].visible = visitors
        assert color_at(app, 0.5, 0.5) == color

"""Pages of ground are made ahead of need, are kept while they are right, and never show what is not."""

import tracemalloc

import numpy as np
import pytest
from small_scenes import RED, diamond

import isoecs
from isoecs.render.ground import _Pages


def field(zoom=1):
    app, random = isoecs.App((500, 600)), np.random.default_rng(0)
    for name in "ab":
        app.assets.add_image(name, random.integers(0, 256, (32, 64, 4), np.uint8))
    app.add_tiles(random.integers(2, size=(80, 80)), ["a", "b"])
    app.camera.zoom, app.camera.center = zoom, (0, 800)
    return app


@pytest.fixture
def made(monkeypatch):
    """How many pages were made together, each time that any were."""
    counts, compose = [], _Pages._compose
    monkeypatch.setattr(_Pages, "_compose", lambda *given: (counts.append(len(given[1])), compose(*given)))
    return counts


def test_a_steady_scroll_makes_a_few_at_a_time_and_shows_the_same(made):
    app, fresh = field(0.75), field(0.75)
    for frame in range(200):
        app.camera.center = frame * 4, 800 + frame * 2
        if frame == 40:
            made.clear()
        if frame == 190:  # under pages that were made ahead
            for each in (app, fresh):
                each.layers[0].cells = 1 - each.layers[0].cells
            assert 1 <= max(made) <= 3
        app.render()
    fresh.camera.center = app.camera.center
    assert np.array_equal(app.render(), fresh.render())


@pytest.mark.parametrize("zoom", [0.25, 0.6, 1, 1.5, 2.5])
def test_an_edit_made_at_another_zoom_remakes_only_the_pages_that_show_it(made, zoom):
    app, fresh = field(zoom), field(zoom)
    before, at_first = app.render().copy(), sum(made)
    app.camera.zoom = 2
    for each in (app, fresh):
        each.layers[0].set(25, 24, 1 - int(each.layers[0].cells[24, 25]))
    app.render()
    app.camera.zoom = zoom
    made.clear()
    after = app.render()
    assert 0 < sum(made) < at_first
    assert not np.array_equal(after, before)
    assert np.array_equal(after, fresh.render())


def test_fading_a_roof_leaves_the_ground_as_it_was_made(made):
    app, fresh = field(), field()
    for each in (app, fresh):
        each.assets.add_image("slate", diamond(RED))
        each.add_tiles(np.zeros((4, 4), int), ["slate"], origin=(24, 24)).z = 2
    before = app.render().copy()
    made.clear()
    app.layers[1].alpha = fresh.layers[1].alpha = 0.5
    assert not np.array_equal(app.render(), before)
    assert not made
    assert np.array_equal(app.render(), fresh.render())


def test_edits_leave_nothing_behind_where_the_ground_is_bare():
    app = field()
    app.layers[0].cells = np.full((80, 80), -1)

    def blocks_held_after_edits():
        for _ in range(150):
            app.layers[0].set(25, 24, -1)
            app.render()
        ours = tracemalloc.Filter(True, "*ground.py")
        return len(tracemalloc.take_snapshot().filter_traces([ours]).traces)

    tracemalloc.start()
    try:
        first, second = blocks_held_after_edits(), blocks_held_after_edits()
    finally:
        tracemalloc.stop()
    assert second - first < 100


def test_what_is_drawn_between_two_viewports_is_gone_in_the_next_frame():
    app = field()
    app.background, app.camera.viewport = (0, 0, 90, 255), (0, 10, 200, 500)
    app.add_camera((230, 0, 270, 400)).center = app.camera.center
    app.draw.line((0, 0), (500, 600), RED, width=900, screen=True)
    assert (app.render()[..., :3] == RED).all()
    between = np.ones((600, 500), bool)
    between[10:510, :200] = between[:400, 230:] = False
    assert (app.render()[between] == app.background).all()

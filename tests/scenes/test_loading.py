import itertools

import pytest

import isoecs
from isoecs.app import loading

pytestmark = pytest.mark.isoecs(size=(480, 320), background=(0, 255, 0))


def test_a_job_runs_a_slice_a_tick_behind_its_bar(isoecs_app, isoecs_driver):
    def job():
        yield 0.25
        yield "Planting"
        yield 0.75, "Watering"
        yield

    app = isoecs_app
    app.scenes.add("play")
    app.scenes.load(job(), then="play", text="Raising")
    for share, text in [(0.25, "Raising"), (0.25, "Planting"), (0.75, "Watering"), (0.75, "Watering")]:
        app.tick()
        assert isoecs_driver.find("progress").value == share
        isoecs_driver.find(text)
    isoecs_driver.assert_pixel((0, 0), "#070910")
    app.tick()
    assert (app.scenes.stack, app.world.time) == (["play"], 0)
    isoecs_driver.assert_pixel((0, 0), (0, 255, 0))


def test_with_nowhere_to_go_it_returns_to_the_scene_under_it(isoecs_app):
    isoecs_app.scenes.add("play")
    isoecs_app.scenes.switch("play")
    isoecs_app.scenes.load(iter([0.5]))
    isoecs_app.tick(2)
    assert isoecs_app.scenes.stack == ["play"]


def test_slow_slices_get_a_frame_each(isoecs_app):
    isoecs_app.scenes.load(job := iter(range(100)))
    isoecs_app.advance(0.25)
    assert next(job) == 1


@pytest.mark.parametrize(("recording", "slices"), [(False, 3), (True, 1)])
def test_in_a_window_quick_slices_share_a_tick_unless_it_must_replay(
    isoecs_app, monkeypatch, recording, slices
):
    monkeypatch.setattr(loading, "perf_counter", itertools.count(0, 0.005).__next__)
    isoecs_app.headless = False
    if recording:
        isoecs_app.input.record()
    isoecs_app.scenes.load(job := iter(range(100)))
    isoecs_app.tick()
    assert next(job) == slices


def test_a_job_that_fails_never_reaches_the_next_scene(isoecs_app):
    isoecs_app.scenes.add("play")
    isoecs_app.scenes.load((1 / n for n in (1, 0)), then="play")
    with pytest.raises(ZeroDivisionError):
        isoecs_app.tick(2)
    isoecs_app.tick(2)
    assert isoecs_app.scenes.stack == []


def test_a_job_may_choose_another_scene_and_is_closed(isoecs_app):
    scenes, closed = isoecs_app.scenes, []

    def job():
        try:
            scenes.switch("title")
            yield
        finally:
            closed.append(True)

    scenes.add("title")
    scenes.add("play")
    scenes.load(job(), then="play")
    isoecs_app.tick(3)
    assert (scenes.stack, closed) == (["title"], [True])


def test_bad_jobs_are_refused(isoecs_app):
    with pytest.raises(isoecs.InvalidValueError, match="running generator"):
        isoecs_app.scenes.load(lambda: (yield))
    with pytest.raises(isoecs.NotFoundError, match='unknown scene "play"'):
        isoecs_app.scenes.load(iter([]), then="play")
    isoecs_app.scenes.load(iter([[1]]))
    with pytest.raises(isoecs.InvalidValueError, match="loading already"):
        isoecs_app.scenes.load(iter([]))
    with pytest.raises(isoecs.InvalidValueError, match="yields a share"):
        isoecs_app.tick()

import os
import subprocess
import sys

import numpy as np
import platformdirs
import pytest
from PIL import Image

pytest_plugins = ["pytester"]

CACHE = os.environ.get("ISOECS_CACHE") or platformdirs.user_cache_dir("isoecs")

GAME = """
import isoecs
from isoecs.gui import Button

def build(seed=3):
    app = isoecs.App(size=(160, 90), content="content", title=f"island {seed}", background=(0, 0, 90))
    app.scenes.add("title", isoecs.Scene(Button("Start"), pauses=True)).on_enter = (
        lambda: app.headless and app.scenes.switch("play")
    )
    app.scenes.add("play").add_system(lambda world, dt: setattr(app, "background", (world.ticks, 0, 0)))
    app.scenes.switch("title")
    return app
"""


@pytest.fixture(autouse=True)
def warm_kernels(monkeypatch):
    """pytester gives its runs an empty home folder, where every kernel would be compiled again."""
    monkeypatch.setenv("ISOECS_CACHE", CACHE)


@pytest.fixture
def project(pytester):
    """A game's folder. pytester puts sys.path and sys.modules back afterwards."""
    import isoecs.app  # noqa: F401  # now, since numba cannot be imported for a second time

    pytester.makepyprojecttoml('[tool.isoecs]\napp = "island:build"\n[tool.pytest.ini_options]\n')
    pytester.makepyfile(island=GAME)
    pytester.mkdir("content")
    return pytester


def isoecs_command(*arguments, folder):
    command = [sys.executable, "-m", "isoecs", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_run_that_does_not_use_it_imports_nothing_heavy(pytester):
    pytester.makepyfile("""
        import sys

        def test_light():
            assert "isoecs.testing.plugin" in sys.modules
            assert not {"numpy", "numba", "PIL", "pyglet", "esper"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=1)


def test_with_no_project_it_gives_an_empty_app_and_imports_no_gl(pytester):
    pytester.makepyfile("""
        import sys
        import isoecs

        def test_empty(isoecs_app, isoecs_driver):
            assert type(isoecs_app) is isoecs.App and isoecs_driver.app is isoecs_app
            assert len(isoecs_app.world) == 0
            isoecs_driver.press("space")
            isoecs_driver.assert_pixel((5, 5), "black")
            assert not {"pyglet", "miniaudio"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_each_test_gets_a_fresh_game_from_the_projects_settings(project):
    tests = """
        import pytest

        @pytest.mark.parametrize("again", [0, 1])
        def test_game(isoecs_app, again):
            assert (isoecs_app.title, isoecs_app.world.ticks) == ("island 3", 0)
            isoecs_app.tick()

        @pytest.mark.isoecs(seed=4)
        class TestOptions:
            def test_outer(self, isoecs_app):
                assert isoecs_app.title == "island 4"

            @pytest.mark.isoecs(seed=5)
            def test_nearest(self, isoecs_app):
                assert isoecs_app.title == "island 5"

        @pytest.mark.isoecs(project=False, size=(32, 16))
        def test_bare(isoecs_app):
            assert (isoecs_app.title, isoecs_app.size) == ("isoecs", (32, 16))
    """
    project.makepyfile(**{"tests/test_island": tests})
    project.runpytest("--strict-markers").assert_outcomes(passed=5)


def test_wrong_settings_fail_only_the_tests_that_need_them(project):
    project.makepyprojecttoml('[tool.isoecs]\napp = "island:biuld"\n')
    project.makepyfile("def test_game(isoecs_app): pass\ndef test_other(): pass")
    result = project.runpytest()
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(['*pyproject.toml: *unknown function "biuld" (did you mean "build"?)'])


def test_a_snapshot_fails_until_it_is_written_and_again_when_the_picture_changes(project):
    test = "def test_sky(isoecs_driver):\n    isoecs_driver.tick({})\n    isoecs_driver.assert_snapshot()"
    saved, failures = project.path / "snapshots/test_view/test_sky.png", project.path / "snapshot-failures"
    project.makepyfile(test_view=test.format(2))
    result = project.runpytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no such snapshot yet", "*--isoecs-update*"])
    assert not saved.exists()

    result = project.runpytest("--isoecs-update")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["isoecs snapshot written: *test_sky.png"])
    project.runpytest().assert_outcomes(passed=1)
    assert list(failures.rglob("*.png")) == []

    project.makepyfile(test_view=test.format(10))
    result = project.runpytest("--isoecs-failures=out")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*14,400 of 14,400 pixels differ, by up to 8*"])
    result.stdout.no_fnmatch_line("*witness.py*")  # the failure points at the test's own line
    assert sorted(path.name for path in (project.path / "out/test_view").iterdir()) == [
        f"test_sky.{kind}.png" for kind in ("actual", "difference", "expected")
    ]


def test_play_headless_runs_the_projects_game_from_any_folder_in_it(project):
    inner = project.mkdir("notes")
    ran = isoecs_command("play", "--headless", "--frames", "40", "--screenshot", "end.png", folder=inner)
    assert ran.returncode == 0, ran.stderr
    with Image.open(inner / "end.png") as picture:
        assert np.array_equal(picture, np.full((90, 160, 4), (39, 0, 0, 255)))


def test_play_names_a_mistake_in_the_settings_without_a_traceback(project):
    project.makepyprojecttoml('[tool.isoecs]\napp = "iland:build"\n')
    ran = isoecs_command("play", "--headless", folder=project.path)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert 'there is no module "iland"' in ran.stderr

import os
import subprocess
import sys
import tomllib
import unicodedata

import pytest

from isoecs import App
from isoecs.cli import run
from isoecs.errors import IsoecsError


def new(name):
    run(["new", str(name)])


def test_a_new_game_checks_plays_and_passes_its_tests(tmp_path):
    new(project := tmp_path / "Zoë's first-game")
    for command in ("isoecs check --strict", "isoecs play --headless --screenshot shot.png", "pytest -q"):
        environment = os.environ | {"ISOECS_HOME": str(tmp_path / "player")}
        subprocess.run([sys.executable, "-m", *command.split()], cwd=project, env=environment, check=True)
    assert (project / "shot.png").stat().st_size > 50_000
    assert (project / ".gitignore").is_file()


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("Crystal Glade", "crystal_glade"),
        ("dungeon-crawl", "dungeon_crawl"),
        ("Café Straße", "cafe_strasse"),
        ("Cafe\u0301", "cafe"),
        ("class", "class_game"),
        ("test", "test_game"),
        ("tests", "tests_game"),
        ("content", "content_game"),
        ("random", "random_game"),
        ("numpy", "numpy_game"),
        ("isoecs", "isoecs_game"),
        ("2048", "game_2048"),
        ("Игра", "my_game"),
        ("my_game 2", "my_game_2"),
        ("C.O.N", "c_o_n"),
        ("🎲 #1 {x}", "game_1_x"),
    ],
)
def test_any_name_gives_a_package_that_hides_nothing(tmp_path, name, package):
    new(project := tmp_path / name)
    settings = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))
    assert settings["tool"]["isoecs"]["app"] == f"{package}:build"
    assert (project / package / "__init__.py").is_file()
    assert f"from {package} import" in (project / "main.py").read_text("utf-8")

    assert App(content=project / "content").content.mods[0].name == unicodedata.normalize("NFC", name)


def test_an_empty_folder_is_used_and_any_other_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new(".")
    (tmp_path / "main.py").write_text("mine")
    for taken in (".", "main.py"):
        with pytest.raises(IsoecsError, match="already there"):
            new(taken)
    assert (tmp_path / "main.py").read_text() == "mine"
    with pytest.raises(IsoecsError, match="cannot be written"):
        new("main.py/game")

import warnings

import pytest
from mod_files import Game

from isoecs.mods import ContentWarning


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ISOECS_HOME", str(tmp_path / "home"))
    with warnings.catch_warnings():
        warnings.simplefilter("error", ContentWarning)
        yield Game(tmp_path)

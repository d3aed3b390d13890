import runpy
from pathlib import Path

import pytest

from isoecs.testing import Driver

GAMES = Path(__file__).parents[2] / "docs" / "games"


@pytest.fixture
def game(request):
    """A new game of the kind that the test's module is named for."""
    name = request.path.stem.removeprefix("test_")
    return runpy.run_path(str(GAMES / f"{name}.py"))[name.title()]()


@pytest.fixture
def player(game):
    driver = Driver(game.app)
    driver.tick()
    return driver

import pytest
from castaway import begin

from isoecs.game import voyage
from isoecs.testing import Driver


@pytest.fixture(scope="session")
def saved_game(tmp_path_factory):
    app = begin()
    app.saves.folder = tmp_path_factory.mktemp("saves")
    voyage.save(app)
    return app


@pytest.fixture
def app(saved_game):
    """Loading is much quicker than building."""
    voyage.resume(saved_game)
    saved_game.tick()
    return saved_game


@pytest.fixture
def driver(app):
    return Driver(app)

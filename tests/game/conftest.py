import pytest

from isoecs.game import build
from isoecs.game.components import Enemy
from isoecs.testing import Driver


@pytest.fixture
def app(tmp_path, monkeypatch):
    """A game that has just begun, on an island with no enemies."""
    monkeypatch.setenv("ISOECS_HOME", str(tmp_path))
    app = build(3)
    app.schedule.enable("reveal", False)
    app.world.despawn_many(app.world.entities(Enemy))
    app.tick(2)
    return app


@pytest.fixture
def driver(app):
    return Driver(app)

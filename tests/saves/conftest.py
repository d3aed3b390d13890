import numpy as np
import pytest

import isoecs

COLORS = {"grass": (40, 160, 40), "stone": (130, 130, 130), "red": (255, 0, 0), "blue": (0, 0, 255)}


@pytest.fixture
def new_app(tmp_path, monkeypatch):
    """Starts the same game afresh, as a player would on another day. `app.told` is what it tells the player."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ISOECS_HOME", str(tmp_path / "home"))

    def start(**options):
        app = isoecs.App(size=(160, 96), **options)
        rows, columns = np.indices((32, 64)) + 0.5
        diamond = abs(columns - 32) / 2 + abs(rows - 16) <= 16
        for name, color in COLORS.items():
            pixels = np.full((32, 64, 4), (*color, 255), np.uint8)
            pixels[..., 3] *= diamond | (name in ("red", "blue"))
            app.assets.add_image(name, pixels)
        app.saves.folder, app.told = tmp_path / "saves", []
        app.saves.notify = app.told.append
        return app

    return start


@pytest.fixture
def app(new_app):
    return new_app(seed=1)


@pytest.fixture
def reloaded(new_app):
    def save_and_load(app, **options):
        app.saves.save("slot")
        later = new_app(**options)
        later.saves.load("slot")
        return later

    return save_and_load

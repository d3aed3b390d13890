"""The pytest plugin. Every test run where isoecs is installed loads it, so it imports nothing until it is used."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from isoecs import App


@pytest.fixture
def isoecs_app(request: pytest.FixtureRequest) -> "App":
    """A fresh copy of the game that `[tool.isoecs] app` names, or else an empty app."""
    from isoecs.app import App
    from isoecs.app.project import build_project

    return build_project(request.path.parent) or App(seed=0)

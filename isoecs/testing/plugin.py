"""The pytest plugin. Every run where isoecs is installed loads it, so it imports nothing until used."""

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from isoecs import App
    from isoecs.testing import Driver, Snapshots

_UPDATED = "isoecs snapshot written"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("isoecs")
    group.addoption(
        "--isoecs-update", action="store_true", help="write the picture snapshots that are missing or differ"
    )
    group.addoption(
        "--isoecs-failures",
        metavar="FOLDER",
        help="where the pictures of a failed snapshot go (default: snapshot-failures, in the root folder)",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "isoecs(project=True, **options): pass options to the project's function, "
        "or with project=False to an empty App",
    )


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    for outcome in ("passed", "failed"):
        for report in terminalreporter.getreports(outcome):
            for name, path in getattr(report, "user_properties", ()):
                if name == _UPDATED:
                    terminalreporter.write_line(f"{name}: {path}")


@pytest.fixture
def isoecs_app(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> "App":
    """A fresh copy of the game that `[tool.isoecs] app` names, or else an empty app."""
    from isoecs.app import App
    from isoecs.app.project import build_project

    options: dict[str, Any] = {}
    for marker in reversed(
        list(request.node.iter_markers("isoecs"))
    ):  # so that the nearest has the last word
        if marker.args:
            pytest.fail(f"the isoecs marker takes only keywords, not {marker.args}", pytrace=False)
        options |= marker.kwargs
    uses_project = options.pop("project", True)
    game = build_project(request.path.parent, **options) if uses_project else None
    options.setdefault("seed", 0)
    app = game or App(**options)
    app.saves.folder = tmp_path_factory.mktemp("saves")
    return app


@pytest.fixture
def isoecs_snapshots(request: pytest.FixtureRequest) -> "Snapshots":
    """This test's saved pictures, in snapshots/MODULE/ next to its file."""
    from isoecs.testing import Snapshots

    config, root = request.config, request.config.rootpath
    chosen = config.getoption("isoecs_failures")
    failures = config.invocation_params.dir / chosen if chosen else root / "snapshot-failures"
    module = request.path.relative_to(root if request.path.is_relative_to(root) else request.path.parent)
    return Snapshots(
        request.path.parent / "snapshots" / request.path.stem,
        prefix=request.node.nodeid.partition("::")[2].replace("::", "."),
        failures=failures / module.with_suffix(""),
        update=config.getoption("isoecs_update"),
        on_write=lambda path: request.node.user_properties.append((_UPDATED, str(path))),
    )


@pytest.fixture
def isoecs_driver(isoecs_app: "App", isoecs_snapshots: "Snapshots") -> "Driver":
    """Plays `isoecs_app` as a player would, and checks what comes of it."""
    from isoecs.testing import Driver

    return Driver(isoecs_app, isoecs_snapshots)

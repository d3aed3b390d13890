"""The player's own mod folder, and which mods they have turned on and allowed."""

import contextlib
import os
from pathlib import Path

import msgspec

from isoecs.errors import ContentError
from isoecs.input.files import read_json, write_json
from isoecs.mods.problems import Problem


def player_folder(game: str) -> Path | None:
    """Where a game keeps a player's files: in ISOECS_HOME if that is set, and under pytest nowhere else."""
    if home := os.environ.get("ISOECS_HOME"):
        return Path(home, game).absolute()
    if "PYTEST_VERSION" in os.environ or "PYTEST_CURRENT_TEST" in os.environ:
        return None
    import platformdirs

    return platformdirs.user_data_path("isoecs", appauthor=False) / game


class _Saved(msgspec.Struct):
    enabled: dict[str, bool] = {}
    allowed: dict[str, str] = {}


class Choices:
    """With no folder, they last only as long as the app."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / "mods.json" if folder else None
        self._saved = _Saved()
        self.problems: list[Problem] = []
        try:
            if self._path and self._path.exists():
                self._saved = read_json(self._path, _Saved)
        except ContentError as error:
            self.problems.append(Problem("", "", "", f"{error}; mods are as when first installed", False))
        self.enabled = self._saved.enabled
        self.allowed = self._saved.allowed
        """The fingerprint of the Python that was allowed, by mod."""

    def save(self) -> None:
        if self._path:
            with contextlib.suppress(OSError):  # the write says what is wrong
                self._path.parent.mkdir(parents=True, exist_ok=True)
            write_json(self._path, self._saved, indent=2)

"""The player's preferences, kept in a file beside the saves."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from isoecs import App

Volume = Annotated[float, msgspec.Meta(ge=0, le=1)]
_log = logging.getLogger(__name__)


@dataclass
class Settings:
    music: Volume = 0.6
    effects: Volume = 1
    shadows: bool = True
    overlay: bool = False


def current(app: App) -> Settings:
    music, effects = (app.sound.group(name).volume for name in ("music", "effects"))
    return Settings(music, effects, app.switches.shadows, app.overlay)


def apply(app: App, settings: Settings) -> None:
    app.sound.group("music").volume, app.sound.group("effects").volume = settings.music, settings.effects
    app.switches.shadows = settings.shadows
    if app.overlay != settings.overlay:
        app.overlay = settings.overlay


def load(app: App) -> None:
    settings = Settings()
    if not app.headless and (path := _path(app)).exists():
        try:
            settings = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            _log.warning("%s: %s; using the default settings", path, error)
    apply(app, settings)


def store(app: App) -> None:
    if not app.headless:
        try:
            _path(app).parent.mkdir(parents=True, exist_ok=True)
            _path(app).write_bytes(msgspec.json.format(msgspec.json.encode(current(app))))
        except OSError as error:
            _log.warning("%s: the settings were not saved: %s", _path(app), error.strerror)


def _path(app: App) -> Path:
    return app.saves.folder / "settings.json"

"""`app.saves`: saving and loading the whole game."""

import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np

from isoecs import checks
from isoecs.app import features, notices
from isoecs.arrays import Pixels
from isoecs.ecs import snapshot
from isoecs.errors import InvalidValueError, naming, unknown
from isoecs.garbage import uncollected
from isoecs.gui import Panel
from isoecs.saves import SaveError, SaveInfo, file, slots
from isoecs.saves.errors import fitting
from isoecs.saves.file import Header, SavedMod
from isoecs.saves.kept import Kept
from isoecs.saves.migrations import Migration, Migrations
from isoecs.saves.model import Game
from isoecs.saves.values import Packer

if TYPE_CHECKING:
    from isoecs.app import App

T = TypeVar("T")
Slot = str | SaveInfo | os.PathLike[str]


@dataclass(frozen=True)
class Saved:
    """The event that follows a save, an automatic one too."""

    info: SaveInfo


@dataclass(frozen=True)
class Loaded:
    """What `load` returns, and the event that follows it."""

    name: str
    missing: tuple[str, ...]
    """The ids of the mods that the save has had and the game has not."""
    is_previous: bool
    """Whether the save was damaged, so that this is the one before it."""


class Saves:
    def __init__(self, app: "App") -> None:
        self._app, self._levels, self._staging = app, app.levels, app.levels.staging
        self.notify: Callable[[str], object] = self._show
        """Tells the player what `save` and `load` cannot by raising. By default it shows a panel."""
        self.details: Callable[[], Mapping[str, Any]] = dict
        """Gives what a menu is to show of each save besides its name: numbers, text, lists and dicts."""
        self._folder: Path | None = None
        self._kept, self._migrations = Kept(), Migrations()
        self._versions: dict[str, int] = {}
        self._last_time = app.world.time
        self._notice: Panel | None = None

    @property
    def folder(self) -> Path:
        """By default the game's own in the platform's user folder; under pytest, a temporary one."""
        if self._folder is None:
            self._folder = self._default_folder()
        return self._folder

    @folder.setter
    def folder(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder).absolute()

    def __contains__(self, name: object) -> bool:
        return (
            isinstance(name, str)
            and 0 < len(name.strip()) <= slots.LONGEST_NAME
            and self._path(name).is_file()
        )

    @uncollected()
    def save(self, name: str, *, thumbnail: Pixels | bool = True) -> SaveInfo:
        """Write the game as it is now. The thumbnail is of the last frame, or of the picture given."""
        name, world, staging = slots.checked_name(name), self._app.world, self._staging
        path = self._path(name)
        with naming(f'"{name}" was not saved'):
            game, picture = self._pack(), self._app.renderer.frame.pixels if thumbnail is True else thumbnail
            png = slots.thumbnail_of(picture) if isinstance(picture, np.ndarray) else b""
            mods = {key: SavedMod(mod.name, mod.version, False) for key, mod in staging.saved_mods.items()}
            mods |= {mod.id: SavedMod(mod.name, mod.version, True) for mod in staging.mods}
            versions = self._versions | self._migrations.versions(self._owners())
            details = _as_json(self.details())
            header = Header(name, time.time(), world.time, game.level, mods, versions, details)
            slots.write(path, file.encode(header, png, game), self._check)
        self._last_time = world.time
        info = slots.describe(path, self._check)
        world.emit(Saved(info))
        return info

    @uncollected()
    def load(self, slot: Slot) -> Loaded:
        """Replace the running game with a saved one, by its name, its `SaveInfo` or its `Path`. All or nothing."""
        path = self._existing(slot)
        with naming(f'"{getattr(slot, "name", slot)}" was not loaded ({path})'):
            contents, damage = slots.read_last_good(path)
            header = contents.header
            self._check(header)
            game = file.decode(contents)
            with fitting():
                self._migrations.run(game, header.versions, self._owners(), self._staging.classes)
                missed = self._start(game, header)
        loaded = {mod.id for mod in self._staging.mods}
        missing = [mod for mod in header.mods if mod not in loaded]
        # One that left nothing behind is mentioned only the first time.
        named = dict.fromkeys([*(mod for mod in missing if header.mods[mod].was_loaded), *missed])
        notes = [self._of_missing(named)] if named else []
        if damage is not None:
            notes.insert(0, f'"{header.name}" could not be loaded: {damage}. This is the save before it.')
        if notes:
            self.notify("\n".join(notes))
        self._app.world.emit(event := Loaded(header.name, tuple(missing), damage is not None))
        return event

    def delete(self, slot: Slot) -> None:
        """Remove a save, and the one before it."""
        path = self._existing(slot)
        try:
            slots.previous(path).unlink(missing_ok=True)
            path.unlink()
        except OSError as error:
            raise SaveError(f"{path} was not deleted: {error.strerror}") from None

    def reset(self) -> None:
        """Get ready for a new game: no entities, layers or levels, the time at 0, and all that is kept as at first."""
        with self._kept.restoring(*self._kept.unpack({}, [], self._staging.unpacker(({}, {})))):
            self._levels.clear()
        self._staging.saved_mods, self._staging.owners, self._versions = {}, {}, {}
        self._app.world.time, self._app.world.ticks, self._last_time = 0.0, 0, 0.0

    def autosave(
        self, every: float | None, name: str = "Autosave", *, when: Callable[[], object] = lambda: True
    ) -> None:
        """Save between two ticks, so many seconds of game time after the last save or load, once `when` is true."""
        app, name = self._app, slots.checked_name(name)
        seconds = math.inf if every is None else checks.number("every", every, 1e-3, math.inf)
        self._last_time = app.world.time

        def autosave(world: object, dt: float) -> None:
            if app.world.time - self._last_time >= seconds - 1e-9 and when():
                self._last_time = app.world.time
                try:
                    self.save(name)
                except SaveError as error:
                    self.notify(str(error))

        if "autosave" in app.schedule:
            app.schedule.remove("autosave")
        if every is not None:
            app.add_system(autosave, name="autosave", before=app.schedule.names()[0])

    def keep(self, name: str, holder: T) -> T:
        """Save a dataclass, dict, list or set too, and load into it; or an object with `state` and `restore`."""
        self._kept.add(name, holder, Packer(self._staging.classes), self._staging.unpacker())
        return holder

    def register(self, cls: type[T], name: str | None = None) -> type[T]:
        """Give a class a name that does not depend on its module. This also lets a plain class be saved."""
        classes, name = self._staging.classes, name or cls.__name__
        if not name.isidentifier() or classes.declared().get(name, cls) is not cls:
            raise InvalidValueError(
                f"{cls.__name__} needs a name that is one word and no other class's, not {name!r}"
            )
        classes.register(cls, name)
        return cls

    def ignore(self, *kinds: type) -> None:
        """Leave these types of component out of saves, and out of levels that are left."""
        self._staging.ignored.update(kinds)

    def migration(self, version: int, *, mod: str = "") -> Callable[[Migration], Migration]:
        """Decorates a function that brings saves from before `version` up to it, for the game or for a mod."""

        def add(step: Migration) -> Migration:
            self._migrations.add(mod, version, step)
            return step

        return add

    def tell_of_missing(self, missed: Iterable[str]) -> None:
        self.notify(self._of_missing(missed))

    def _of_missing(self, missed: Iterable[str]) -> str:
        loaded, lines = {mod.id for mod in self._staging.mods}, []
        for key in missed:
            mod = self._staging.saved_mods[key]
            called = f'"{mod.name:.80}"' + (f" ({key:.80})" if mod.name != key else "")
            cause = f"{called} no longer has all that this save uses"
            if key not in loaded:
                cause = f"The mod {called} is missing"
            lines.append(f"{cause}. What belongs to it is set aside, and will come back with it.")
        return "\n".join(lines)

    def _pack(self) -> Game:
        world, staging, packer = self._app.world, self._staging, Packer(self._staging.classes)
        stages = self._levels.stages | {self._levels.current: staging.pack(staging.now())}
        kept, waiting = self._kept.pack(packer)
        staging.note_owners(packer)
        return Game(
            level=self._levels.current,
            stages=stages,
            time=float(world.time),
            ticks=int(world.ticks),
            random=packer.pack(world.random),
            sound=self._app.sound.state(),
            kept=kept,
            waiting=waiting,
            owners=staging.owners,
            **snapshot.numbering(world)._asdict(),
        )

    def _start(self, game: Game, header: Header) -> Iterable[str]:
        app, world, staging = self._app, self._app.world, self._staging
        game.check()
        before, unpacker = staging.now(), staging.unpacker((header.mods, game.owners))
        new = staging.unpack(
            game.stages.pop(game.level), unpacker, self._levels.at_hand(game.level) or before
        )
        kept, chance = self._kept.unpack(game.kept, game.waiting, unpacker), unpacker.plain(game.random)
        with self._kept.restoring(*kept), staging.undoing(before):
            staging.show(new, numbers=snapshot.Numbering(game.next_entity, game.last_serial, game.rows))
            world.time, world.ticks = game.time, game.ticks
            world.random.bit_generator.state = chance.bit_generator.state
            features.resume(app)
            app.sound.restore(game.sound)
        self._levels.adopt(game.level, game.stages, {self._levels.current: before})
        staging.saved_mods, staging.owners = header.mods, game.owners
        self._versions, self._last_time = header.versions, game.time
        return sorted(unpacker.missed)

    def _owners(self) -> list[str]:
        return ["", *(mod.id for mod in self._staging.mods)]

    def _check(self, header: Header) -> None:
        self._migrations.check(header, self._owners())

    def _path(self, slot: Slot) -> Path:
        if isinstance(slot, SaveInfo | os.PathLike):
            return slot.path if isinstance(slot, SaveInfo) else Path(slot)
        return self.folder / f"{slots.file_name(slots.checked_name(slot))}.save"

    def _existing(self, slot: Slot) -> Path:
        if (path := self._path(slot)).is_file():
            return path
        if not isinstance(slot, str):
            raise SaveError(f"{path}: there is no such save")
        by_name = {info.name: info.path for info in reversed(self.list())}  # a player may rename a file
        if slot not in by_name:
            raise SaveError(f"{self.folder}: {unknown('save', slot, by_name)}")
        return by_name[slot]

    def _default_folder(self) -> Path:
        from isoecs.mods.player import player_folder

        app, script = self._app, getattr(sys.modules.get("__main__"), "__file__", None)
        name = app.title
        if name == "isoecs" and script:  # so many games are a main.py that its folder is named too
            name = " ".join(Path(script).resolve().with_suffix("").parts[-2:])
        home = (app._content and app.content.library.player_folder) or player_folder(slots.file_name(name))
        if home is None:
            self._temporary = tempfile.TemporaryDirectory(prefix="isoecs-saves-")
            return Path(self._temporary.name)
        return home / "saves"

    def _show(self, message: str) -> None:
        gui = self._app.gui
        if self._notice is not None:
            self._notice.close()
        self._notice = gui.add(notices.save_panel(message, gui.size[0] / gui.scale))

    def latest(self) -> SaveInfo | None:
        """The newest save whose header is sound: what "Continue" loads."""
        return next((info for info in self.list() if info.problem is None), None)

    def list(self) -> "list[SaveInfo]":
        """Every save, newest first. Only their headers are read."""
        paths = [
            path for path in self.folder.glob("*.save") if not path.name.startswith(".") and path.is_file()
        ]
        found = [slots.describe(path, self._check) for path in paths]
        return sorted(found, key=lambda info: info.saved_at, reverse=True)


def _as_json(details: Mapping[str, Any]) -> dict[str, Any]:
    try:
        data = msgspec.json.encode(dict(details), enc_hook=lambda value: np.generic.item(value))
        return msgspec.json.decode(data, type=dict[str, Any])
    except (TypeError, ValueError) as error:
        raise SaveError(f"its details must be numbers, text, lists and dicts: {error}") from None

"""An app's content: its own folder and its mods, and all that they define."""

import functools
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

from isoecs.app import notices
from isoecs.app.content_maps import ContentMaps
from isoecs.app.mounting import Mounting
from isoecs.errors import InvalidValueError, IsoecsError, NotFoundError, naming, unknown
from isoecs.gui import Theme, Widget
from isoecs.mods import BrokenContentError, ContentWarning, Definitions, Mod, Problem, Template
from isoecs.mods.build import Build
from isoecs.mods.kinds import component_kinds, game_kind
from isoecs.mods.library import Library
from isoecs.mods.manifest import ID
from isoecs.mods.names import owner_of
from isoecs.mods.records import record_of
from isoecs.mods.scripts import run_setup
from isoecs.mods.watching import Watcher

if TYPE_CHECKING:
    from isoecs.app import App

T = TypeVar("T")


@dataclass(frozen=True)
class ContentReloaded:
    """The event that follows an edit, or a mod's being turned on or off, in a running game."""


class Content:
    """Art and the engine's own kinds are read as the app is made; the rest when anything first needs it.

    So a game declares its components and kinds straight after making its app.
    """

    def __init__(self, app: "App", folder: str | os.PathLike[str] | None = None) -> None:
        self.app, self._mounting = app, Mounting(app)
        self.library = Library(None if folder is None else Path(folder), self._mounting.from_code)
        self.prefabs: Definitions[Template] = Definitions("prefab", self.load)
        self.themes: Definitions[Theme] = Definitions("theme", self.load)
        self.maps = ContentMaps(app, self.load)
        self.problems: list[Problem] = []
        """The warnings of the last reading, and its errors if it failed."""
        self.hot_reload = True
        """Whether `app.run()` watches for edits."""
        self._is_current = self._is_loaded = False
        self._watcher: Watcher | None = None
        self._notice: Widget | None = None
        self._warned: set[Problem] = set()
        if self.library.inspection:
            self.library.inspection.contents.append(self)
        self._read(is_final=False)
        self.language = self._build.mods[0].manifest.language
        """Of `text`: a tag such as "de" or "pt-BR"."""

    @property
    def components(self) -> Mapping[str, type]:
        """Every component that TOML may use, by name."""
        return MappingProxyType(self.library.components)

    @property
    def mods(self) -> list[Mod]:
        """Those that are loaded, in order. The game's own content is the first."""
        return list(self._build.mods) if self.library.folder else []

    @property
    def available(self) -> list[Mod]:
        """All that were found besides the game's own, each with its `status`."""
        return list(self._found)

    @property
    def languages(self) -> list[str]:
        return list(self._build.strings.languages)

    def component(self, cls: type[T], name: str | None = None) -> type[T]:
        """Let TOML use a dataclass or a `Component`, by its class's name or another."""
        record_of(cls)
        name, known = name or cls.__name__, self.library.components
        if known.setdefault(name, cls) is not cls:
            raise InvalidValueError(f'there is already a component "{name}", from {known[name].__module__}')
        self.library.kinds |= component_kinds(known)
        self._is_current = False
        return cls

    def kind(self, name: str, schema: type[T] | None = None) -> Definitions[T]:
        """Declare that `[name.ID]` in TOML makes a `schema`. Without one, get a kind that is declared."""
        kinds = self.library.kinds
        if schema is None and name not in kinds:
            raise NotFoundError(unknown("kind", name, kinds))
        if schema is not None and not (name in kinds and kinds[name].shape is record_of(schema)):
            kinds[name], self._is_current = game_kind(name, schema, kinds), False
        return Definitions(name, self.load)

    def load(self) -> Build:
        """Read all that is not yet read, and raise every error in it at once. The first use does this."""
        if not self._is_current:
            self._start_scripts()
        if not self._is_current:  # a mod's setup may have used content
            self._read(is_final=True)
        return self._build

    def spawn(self, prefab: str, /, *components: object, **changes: Mapping[str, Any]) -> int:
        """Spawn a prefab. `components` replace or join its own; `Health={"points": 5}` changes fields."""
        template = self.prefabs[prefab]
        for name, fields in changes.items():
            with naming(f'prefab "{prefab}"'):
                if name not in self.library.components:
                    raise InvalidValueError(unknown("component", name, self.library.components))
                components = (*components, template.changed(self.library.components[name], fields))
        return self.app.world.spawn(*template.make(components))

    def text(self, key: str, /, **values: object) -> str:
        """A string in the current `language`, with `values` in its {places}. `count` also picks its form."""
        return self._build.strings.text(key, self.language, values)

    def owner(self, name: str) -> str | None:
        """The mod that an id, or the name of an image or anything else, belongs to. None is code."""
        if ":" in name:
            is_drive = name[1:3] == ":/"
            return owner_of(name) if ID.fullmatch(owner_of(name)) and not is_drive else None
        return self.load().owner(name)

    def enable(self, mod: str, on: bool = True) -> bool:
        """Turn a mod on or off, now and for this player from now on. Fails as `reload` does."""
        return self._choose(self.library.choices.enabled, self._available(mod).id, bool(on))

    def disable(self, mod: str) -> bool:
        return self.enable(mod, False)

    def allow(self, mod: str) -> bool:
        """Let a mod's Python run, as it is now. Call this only on the player's word."""
        return self._allow(self._available(mod))

    def ask(self) -> None:
        """Ask the player about each mod that is waiting for its Python to be allowed, as `run` does."""
        for mod in self.available:
            if mod.status == "not allowed":
                allow = functools.partial(self._allow, mod)
                refuse = functools.partial(self.disable, mod.id)
                self.app.gui.add(notices.permission_dialog(mod, allow, refuse))

    def reload(self) -> bool:
        """Take in what has changed on disk. If any is broken, show why, change nothing and return False."""
        self.load()
        try:
            if self.library.awaits_scripts():
                self._reread(is_final=False)
                self._start_scripts()
            build = self._reread(is_final=True)
            for kind, file in self._mounting.changed_files(build):
                build.media.verify(kind, file)
            level = None if build.problems.errors else self.maps.reread(build)
            self.problems = list(build.problems)
        except IsoecsError as error:
            build, level, self.problems = None, None, [Problem("", "", "", str(error))]
        self._is_current = True
        if build is None or build.problems.errors:
            if build is not None:
                self._mounting.hold_changed_art(build)
            self._show("The edit was not taken in", [each for each in self.problems if each.is_error])
            return False
        self._accept(build)
        if level is not None:
            self.maps.refresh(level)
        self.app.world.emit(ContentReloaded())
        return True

    def watch(self, on: bool = True) -> None:
        """Reload, as frames are drawn, whenever a file changes."""
        if self._watcher is not None:
            self._watcher.close()
        folders = [each for each in (self.library.folder, self.library.player_mods) if each and each.is_dir()]
        try:
            self._watcher = Watcher(folders) if on and folders else None
        except OSError as error:
            self._watcher = None
            warnings.warn(f"edits to content will not be noticed: {error}", ContentWarning, stacklevel=2)

    def warn(self, problems: Iterable[Problem]) -> None:
        """Give each warning once in the life of the app."""
        for problem in [each for each in problems if each not in self._warned]:
            self._warned.add(problem)
            warnings.warn(str(problem), ContentWarning, stacklevel=2)

    def before_run(self) -> None:
        self.load()
        self.ask()
        if self.hot_reload:
            self.watch()

    def before_frame(self) -> None:
        self.load()
        if self._watcher is not None and self._watcher.take_edits():
            self.reload()

    def _read(self, *, is_final: bool) -> None:
        build = self._reread(is_final=is_final)
        self.problems = list(build.problems)
        if build.problems.errors and (is_final or not self.library.inspection):
            raise BrokenContentError(build.problems.errors)
        self._accept(build)

    def _reread(self, *, is_final: bool) -> Build:
        kept = [mod.path for mod in self.mods] if self._is_loaded else []
        return self.library.read(is_final=is_final, kept=kept)

    def _accept(self, build: Build) -> None:
        self._build, self._is_current = build, build.is_final
        self._found = [mod for mod in self.library.available if not mod.is_game]
        self._is_loaded |= build.is_final
        self._mounting.mount(build)
        if build.is_final and not self.library.inspection:
            self.warn(self.problems)
            self._show("A mod was left out", self.library.left_out)

    def _start_scripts(self) -> None:
        started, build = self.library.started, self.library.last
        for mod in build.mods if build else ():
            if mod.scripts and mod.id not in started and self.library.may_run(mod):
                started[mod.id] = None  # first, since a setup that uses content comes back here
                self._is_current = False
                started[mod.id] = run_setup(mod, self.app)
                self._is_current = False

    def _choose(self, choices: dict[str, T], mod: str, choice: T) -> bool:
        """A choice that breaks the content is undone, or the game could not be started to undo it."""
        before, choices[mod], is_taken = dict(choices), choice, False
        try:
            if self._is_loaded:
                is_taken = self.reload()
            else:
                self._read(is_final=False)
                is_taken = True
        finally:
            if not is_taken:
                choices.clear()
                choices |= before
        self.library.choices.save()
        return is_taken

    def _allow(self, mod: Mod) -> bool:
        """The Python that was there when the player was asked, and not what may have come since."""
        if self.library.started.get(mod.id):  # it failed, and may have been mended
            del self.library.started[mod.id]
        return self._choose(self.library.choices.allowed, mod.id, mod.fingerprint)

    def _available(self, name: str) -> Mod:
        by_id = {mod.id: mod for mod in reversed(self.available)}
        if name not in by_id:
            raise NotFoundError(unknown("mod", name, by_id))
        return by_id[name]

    def _show(self, title: str, problems: list[Problem]) -> None:
        gui = self.app.gui
        if self._notice is not None:
            self._notice.close()
            self._notice = None
        if problems:
            self._notice = gui.add(notices.error_panel(title, problems, gui.size[0] / gui.scale))

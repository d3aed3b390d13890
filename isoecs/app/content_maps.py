"""Loading a map as content, spawning its objects, and following edits to it."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from isoecs.components import Prefab
from isoecs.errors import ContentError, NotFoundError
from isoecs.mods import BrokenContentError
from isoecs.mods.build import Build

if TYPE_CHECKING:
    from isoecs.app import App
    from isoecs.maps import Level
    from isoecs.mods.maps import MapReading


class LoadedMap(NamedTuple):
    level: "Level"
    reading: "MapReading"
    layers: Mapping[str, Any] | None


class ContentMaps:
    def __init__(self, app: "App", current: Callable[[], Build]) -> None:
        self._app, self._current = app, current
        self._loaded: LoadedMap | None = None

    @property
    def ids(self) -> list[str]:
        return list(self._current().media.history["map"])

    @property
    def current(self) -> str | None:
        """What `load_map` takes to load the app's level again: its id, or its path if it is in no mod."""
        if self._loaded is None or self._loaded.level is not self._app.level:
            return None
        return self._loaded.reading.id or str(self._loaded.reading.path)

    @property
    def loaded(self) -> LoadedMap | None:
        return self._loaded if self.current else None

    def load(self, name: str | os.PathLike[str], layers: Mapping[str, Any] | None, *, spawn: bool) -> "Level":
        self.use(loaded := self.checked(name, layers))
        self._spawn(loaded.reading.placements if spawn else ())
        return loaded.level

    def checked(self, name: str | os.PathLike[str], layers: Mapping[str, Any] | None) -> LoadedMap:
        build = self._current()
        with build.noting() as problems:
            loaded = self.read(build, name if isinstance(name, str) else Path(name), layers)
        if problems.errors:
            raise BrokenContentError(problems.errors)
        self._app.content.warn(problems)
        return loaded

    def read(
        self, build: Build, name: str | Path, layers: Mapping[str, Any] | None, *, is_thorough: bool = False
    ) -> LoadedMap:
        reading = self._reading(build, name)
        try:
            level = self._app.read_level(reading.path, layers, files=reading.files, edit=reading.edit)
        except ContentError as error:
            raise ContentError(build.relabelled(str(error))) from None
        reading.survey(level, is_thorough=is_thorough)
        return LoadedMap(level, reading, layers)

    def reread(self, build: Build) -> LoadedMap | None:
        """The app's level as it now would be, if anything that went into it has changed."""
        if self._loaded is None or (name := self.current) is None:
            return None
        level, old, layers = self._loaded
        try:
            new = self._reading(build, name)
        except NotFoundError:  # its mod was turned off, which is no reason to pull the ground away
            return None
        is_same = (new.path, new.patch) == (old.path, old.patch)
        if is_same and new.files.replacements == old.files.replacements and not old.files.have_changed():
            new.survey(level)
            if new.placements == old.placements:
                return None
        return self.read(build, name, layers)

    def refresh(self, loaded: LoadedMap) -> None:
        """Objects that are as they were keep their entities, alive or gone. The others are spawned anew."""
        assert self._loaded is not None
        old, new, where = self._loaded.reading.placements, loaded.reading.placements, self.current
        changed = {number for number in old.keys() | new.keys() if old.get(number) != new.get(number)}
        for entity, (prefab,) in list(self._app.world.query(Prefab)):
            if prefab.map == where and prefab.object in changed:
                self._app.world.despawn(entity)
        self.use(loaded)
        self._spawn([number for number in new if number in changed])

    def use(self, loaded: LoadedMap) -> None:
        self._app.use_level(loaded.level, loaded.layers)
        self._loaded = loaded

    def _reading(self, build: Build, name: str | Path) -> "MapReading":
        from isoecs.mods.maps import MapReading

        return MapReading(build, name, self._app.content.library.components)

    def _spawn(self, numbers: Iterable[int]) -> None:
        assert self._loaded is not None
        prefabs, where = self._current().values["prefab"], self.current or ""
        for number in numbers:
            placement = self._loaded.reading.placements[number]
            self._app.world.spawn(*placement.components(prefabs[placement.prefab], where, number))

"""What a name refers to, among the definitions and files of the loaded mods."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isoecs.assets.files import find_file
from isoecs.errors import NotFoundError
from isoecs.mods.documents import Written
from isoecs.mods.kinds import Kind
from isoecs.mods.ledger import Ledger
from isoecs.mods.media import Media
from isoecs.mods.names import owner_of
from isoecs.mods.packages import Mod
from isoecs.mods.problems import Problems

ENGINE_NAMED = ("material", "animation", "particle", "sound")
"""Kinds that are handed to the engine, which knows the game's own by their short names."""
FILES_BEHIND = {"image": "image", "animation": "image", "audio": "audio", "sound": "audio", "model": "model"}


@dataclass(eq=False, repr=False)
class References:
    mods: Sequence[Mod]
    kinds: Mapping[str, Kind]
    media: Media
    problems: Problems
    is_final: bool
    """False before a game has declared anything, when a name that is unknown may yet come."""
    from_code: Callable[[str, str], bool]
    """Whether the game's code has made something of this kind and name."""

    def __post_init__(self) -> None:
        self.ledger = Ledger(self.mods, self.kinds, self.media, self.problems)
        self.abstract: set[tuple[str, str]] = set()
        self.files: dict[Path, object] = {}
        """The state of each file that a definition names by its path."""
        self._resolved: dict[tuple[str, str, str], Any] = {}
        self._string_keys: set[str] = set()

    def resolve(self, kind: str, name: str, mod: Mod) -> Any:
        """What is stored for a reference that this mod makes."""
        if kind == "file":
            return self._file(name, mod)
        if (key := (kind, name, mod.id)) not in self._resolved:
            found = self._lookup(kind, name, mod)
            if found is None and self.is_final and not self.from_code(kind, name):
                raise NotFoundError(self._unknown(kind, name))
            self._resolved[key] = found or str(name)
        return self._resolved[key]

    def means(self, kind: str, name: str, stored: str) -> bool:
        """Whether a name, as the game's own, is a reference to this."""
        try:
            return self._lookup(kind, name, self.mods[0]) == stored
        except NotFoundError:
            return False

    def owner(self, name: str) -> str | None:
        """The mod of the image, or failing that of anything else, that the game knows by a short name."""
        with contextlib.suppress(NotFoundError):
            if image := self.media.find_image(name, self.mods[0]):
                return owner_of(image[0])
            for names in (*self.ledger.names.values(), self.media.names["audio"], self.media.names["model"]):
                if full_id := names.find(name, self.mods[0]):
                    return owner_of(full_id)
        return None

    def map_id(self, name: str | Path) -> str | None:
        """Of a map's path or name. None is a path that leads to no mod's map."""
        names, is_file = self.media.names["map"], os.path.isfile(name)  # noqa: PTH113  # it may be no path at all
        if not is_file and (full_id := names.find(str(name), self.mods[0])):
            return full_id
        if not is_file and not Path(name).suffix:
            raise NotFoundError(self.ledger.unknown(names, str(name), is_asked=True))
        spelt = str if is_file else str.casefold
        wanted = spelt(os.path.realpath(name))
        history = self.media.history["map"]
        return next(
            (key for key in history if any(spelt(str(file.path)) == wanted for file in history[key])), None
        )

    def holds(self, path: Path) -> bool:
        return any(mod.label and path.resolve().is_relative_to(mod.folder) for mod in self.mods)

    def relabelled(self, message: str) -> str:
        for mod in reversed(self.mods):
            message = mod.relabelled(message) if mod.label else message
        return message

    @contextlib.contextmanager
    def noting(self) -> Iterator[Problems]:
        """Gather apart the problems that are found meanwhile."""
        usual, self.problems = self.problems, Problems()
        try:
            yield self.problems
        finally:
            self.problems = usual

    def _lookup(self, kind: str, name: str, mod: Mod) -> str | None:
        if kind == "string":
            return str(name) if name in self._string_keys or f"{name}.other" in self._string_keys else None
        options = []
        if kind in self.kinds and (full_id := self.ledger.names[kind].find(name, mod)):
            if (kind, full_id) in self.abstract:
                raise NotFoundError(f'{kind} "{name}" is abstract: it can only be extended')
            options.append((full_id, self.media.plain_name(full_id) if kind in ENGINE_NAMED else full_id))
        if kind in FILES_BEHIND and not (options and owner_of(options[0][0]) == mod.id):
            options += self._files_named(kind, name, mod)
        options.sort(key=lambda option: (owner_of(option[0]) != mod.id, owner_of(option[0]) not in mod.known))
        return options[0][1] if options else None

    def _files_named(self, kind: str, name: str, mod: Mod) -> list[tuple[str, str]]:
        if (behind := FILES_BEHIND[kind]) != "image":
            full_id = self.media.names[behind].find(name, mod)
            return [(full_id, self.media.stored_name(behind, full_id, name))] if full_id else []
        if (found := self.media.find_image(name, mod)) is None:
            return []
        full_id, frame = found
        if kind == "animation" and (frame or self.media.file("image", full_id).layout is None):
            return []
        return [(full_id, self.media.stored_name("image", full_id, name.removesuffix(frame)) + frame)]

    def _file(self, name: str, mod: Mod) -> str:
        folders = [name.source.folder] if isinstance(name, Written) else []
        for folder in (*folders, mod.folder):
            if path := find_file(name, folder, mod.folder):
                self.files[path] = path.stat().st_mtime_ns
                return str(path)
        raise NotFoundError(f"{self.problems.unknown('file', name, mod.files)}: it must be inside the mod")

    def _unknown(self, kind: str, name: str) -> str:
        if kind == "string":
            return self.problems.unknown(kind, name, self._string_keys)
        files = self.media.names.get(FILES_BEHIND.get(kind, ""))
        if (names := self.ledger.names.get(kind, files)) is None:
            return f"its field is marked as naming an {self.problems.unknown('kind', kind, self.kinds)}"
        others = files.suggestions(name) if files and files is not names else []
        return self.ledger.unknown(names, name, [each for each in others if each != name.casefold()])

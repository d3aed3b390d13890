"""Finding mods, in folders and zips, and listing their files."""

import functools
import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from isoecs.assets.files import folded, is_within, read_file
from isoecs.errors import ContentError
from isoecs.mods.archives import is_litter, unpack
from isoecs.mods.documents import FILE_LIMIT, Source
from isoecs.mods.manifest import GAME_ID, MANIFEST, Manifest, read_manifest
from isoecs.mods.problems import Problem, Problems

Stamp = tuple[int, int, int]
"""Differs whenever a file has been written or exchanged."""
Status = Literal["loaded", "disabled", "not allowed", "broken"]

MODS = "mods"
SCRIPT = "mod.py"


@dataclass(eq=False)
class Mod:
    manifest: Manifest
    path: Path
    """Its folder or zip."""
    folder: Path = field(repr=False)
    """Where its files are: for a zip, a temporary folder."""
    label: str = field(repr=False)
    """That folder as it is shown to people."""
    is_game: bool = False
    status: Status = "disabled"
    known: frozenset[str] = field(default=frozenset(), repr=False)
    """The game, and the mods that this one needs or follows, at any remove."""
    problems: list[Problem] = field(default_factory=list, repr=False)

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def version(self) -> str:
        return self.manifest.version

    @property
    def name(self) -> str:
        return self.manifest.name or self.id

    @functools.cached_property
    def files(self) -> dict[str, Stamp]:
        """By their paths within it, in an order that is the same on every system."""
        if not self.label:  # an app with no content
            return {}
        return dict(sorted(self._scan(), key=lambda file: (file[0].casefold(), file[0])))

    @functools.cached_property
    def scripts(self) -> dict[str, bytes]:
        """Its Python, if it has a mod.py. These bytes are both what is allowed and what is run."""
        if self.is_game or not any(name.lower() == SCRIPT for name in self.files):
            return {}
        names = [name for name in self.files if name.lower().endswith(".py")]
        return {SCRIPT if n.lower() == SCRIPT else n: read_file(self.folder / n, FILE_LIMIT) for n in names}

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr(sorted(self.scripts.items())).encode()).hexdigest()

    def spelling(self, name: str) -> str | None:
        """A file's path as it really is, from one in any letter case."""
        return name if name in self.files else self._spellings.get(folded(name))

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        return {folded(name): name for name in self.files}

    def relabelled(self, message: str) -> str:
        """Readers of files know them only by where they really are."""
        return message.replace(f"{self.folder}{os.sep}", f"{self.label}/")

    def source(self, name: str) -> Source:
        return Source(self.id, f"{self.label}/{name}", (self.folder / name).parent)

    def problem(self, name: str, error: object) -> Problem:
        source = self.source(name)
        return source.problem("", self.relabelled(str(error)).removeprefix(f"{source.file}: "))

    def _scan(self) -> Iterator[tuple[str, Stamp]]:
        prefixes = [""]
        for prefix in prefixes:
            for entry in _entries(self.folder / prefix):
                name = prefix + entry.name
                if entry.is_symlink() and not _leads_to_file(Path(entry.path), self.folder):
                    message = "left out, since it is a link that leads to no file inside the mod"
                    self.problems.append(self.source(name).problem("", message, is_error=False))
                elif entry.is_dir() and not (self.is_game and name.lower() == MODS):
                    prefixes += [f"{name}/"] * is_within(Path(entry.path), self.folder)  # or a junction
                elif entry.is_file():
                    try:
                        yield name, _stamp(entry.stat())
                    except OSError:  # an editor is exchanging it this moment
                        continue


class Finder:
    """Opens mods. A zip is unpacked once for as long as it stays the same."""

    def __init__(self) -> None:
        self._unpacked: dict[tuple[Path, Stamp], Path] = {}

    def game(self, path: Path | None, label: str, problems: Problems) -> Mod:
        if path is None:
            return Mod(Manifest(id=GAME_ID), Path(), Path(), "", is_game=True)
        if not path.is_dir():
            raise ContentError(f"{label}: no such folder")
        manifest = None
        if file := _child(path, MANIFEST):
            manifest, found = read_manifest(file, Source("", f"{label}/{file.name}", path), GAME_ID)
            problems.add(*found)
        return Mod(manifest or Manifest(id=GAME_ID), path, path, label, is_game=True)

    def open(self, path: Path) -> tuple[Mod | None, list[Problem]]:
        """A mod, which keeps its own problems; or None, and why."""
        label = shown_path(path)
        try:
            outer = path if path.is_dir() else self._unpack(path)
        except ContentError as error:
            return None, [Problem("", label, "", str(error))]
        folder = mod_root(outer)
        if folder is None or (file := _child(folder, MANIFEST)) is None:
            if outer == path and not _entries(path):
                return None, []
            return None, [Problem("", label, "", f'it has no {MANIFEST}, with id = "NAME"')]
        label = "/".join([label, *folder.relative_to(outer).parts])
        manifest, found = read_manifest(file, Source("", f"{label}/{file.name}", folder), None)
        return (Mod(manifest, path, folder, label, problems=found), []) if manifest else (None, found)

    def _unpack(self, path: Path) -> Path:
        if not path.is_file():
            raise ContentError("no such folder or zip")
        if (key := (path, _stamp(path.stat()))) not in self._unpacked:
            folder = Path(tempfile.mkdtemp(prefix="isoecs-mod-")).resolve()
            discard = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            try:
                unpack(path, folder)
            except ContentError:
                discard()
                raise
            self._unpacked[key] = folder
        return self._unpacked[key]


def mod_paths(folder: Path, problems: Problems) -> Iterator[Path]:
    """The folders and zips in a folder of mods."""
    for entry in _entries(folder):
        path = Path(entry.path)
        if entry.is_symlink():
            message = "left out, since it is a link; put the mod itself here"
            problems.add(Problem("", shown_path(path), "", message, is_error=False))
        elif entry.is_dir() or path.suffix.lower() == ".zip":
            yield path


def has_manifest(folder: Path) -> bool:
    return _child(folder, MANIFEST) is not None


def mod_root(folder: Path) -> Path | None:
    """The folder that has the manifest: this one or, as zipping and unzipping leave it, a lone one inside."""
    while not has_manifest(folder):
        inner = [entry for entry in _entries(folder) if entry.is_dir(follow_symlinks=False)]
        if len(inner) != 1:
            return None
        folder = Path(inner[0].path)
    return folder


def mods_folder(game: Mod) -> Path | None:
    found = (entry for entry in _entries(game.folder) if entry.name.lower() == MODS)
    return next((Path(entry.path) for entry in found if entry.is_dir(follow_symlinks=False)), None)


def shown_path(path: Path) -> str:
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def _child(folder: Path, name: str) -> Path | None:
    paths = (Path(entry.path) for entry in _entries(folder) if entry.name.lower() == name)
    return next((path for path in paths if _leads_to_file(path, folder)), None)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((entry for entry in entries if not is_litter(entry.name)), key=lambda e: e.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise ContentError(f"{shown_path(folder)}: cannot read the folder: {error.strerror}") from None


def _leads_to_file(path: Path, folder: Path) -> bool:
    return path.is_file() and is_within(path, folder)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size

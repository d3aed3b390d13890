"""Finding the art in a folder, and naming it."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from isoecs.errors import ContentError

from .decoding import IMAGE_SUFFIXES, SIDE_MAPS
from .files import is_within
from .layouts import Layout, is_sheet, json_layout

Found = TypeVar("Found")


def files_below(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """The files with these suffixes, in order, but no hidden ones, system litter or links to outside."""
    if not folder.is_dir():
        raise ContentError(f"{folder}: no such folder")
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "__pycache__")))
        for name in sorted(names):
            if name.lower().endswith(suffixes) and not name.startswith("."):
                path = Path(parent, name)
                if path.is_file() and (not path.is_symlink() or is_within(path, folder)):
                    yield path


def art_files(folder: Path) -> list[tuple[list[str], Path | Layout]]:
    """Each image and sheet with its names: the path without suffix and, if unique, its last part."""

    def read_layout(name: str, path: Path) -> Layout | None:
        return json_layout(name, path, folder) if is_sheet(path) else None

    paths = list(files_below(folder, (".json", *IMAGE_SUFFIXES)))
    return with_short_names(art_among(paths, folder, read_layout))


def art_among(
    paths: list[Path], folder: Path, read_layout: Callable[[str, Path], Layout | None]
) -> dict[str, Path | Layout]:
    """The images and sheets among some image and JSON files, by path without suffix."""
    found: dict[str, Path | Layout] = {}
    for path in paths:
        if path.suffix.lower() == ".json":
            name = name_in(path, folder).removesuffix(".aseprite").removesuffix(".ase")
            if layout := read_layout(name, path):
                found[name] = layout
    pages = {os.path.normpath(art.image) for art in found.values() if isinstance(art, Layout)}
    images = [path for path in paths if path.suffix.lower() != ".json"]
    stems = {name_in(path, folder).casefold() for path in images}
    # Of the same picture in two formats the PNG has the name, and the other keeps its suffix.
    for path in sorted(images, key=lambda path: IMAGE_SUFFIXES.index(path.suffix.lower())):
        name = name_in(path, folder)
        owner, _, kind = name.casefold().rpartition(".")
        if os.path.normpath(path) not in pages and not (kind in SIDE_MAPS and owner in stems):
            found[name + path.suffix if name in found else name] = path
    return found


def with_short_names(found: dict[str, Found]) -> list[tuple[list[str], Found]]:
    """Each thing with its name and, if no other has the same, that name's last part."""
    shorts = {name: name.rpartition("/")[2] for name in found}
    uses = Counter(shorts.values())
    return [
        ([name, short] if short != name and uses[short] == 1 else [name], found[name])
        for name, short in shorts.items()
    ]


def name_in(path: Path, folder: Path) -> str:
    # macOS stores accents apart from their letters; keyboards type them as one.
    return unicodedata.normalize("NFC", path.relative_to(folder).with_suffix("").as_posix())

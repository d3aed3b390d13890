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

    def read_layout(name: str, file: str) -> Layout | None:
        return json_layout(name, folder / file, folder) if is_sheet(folder / file) else None

    files = [path.relative_to(folder).as_posix() for path in files_below(folder, (".json", *IMAGE_SUFFIXES))]
    found = art_among(files, folder, read_layout)
    return with_short_names({name: layout or folder / file for name, (file, layout) in found.items()})


def art_among(
    files: list[str], folder: Path, read_layout: Callable[[str, str], Layout | None]
) -> dict[str, tuple[str, Layout | None]]:
    """The images and sheets among a folder's image and JSON files, by path without suffix."""
    found: dict[str, tuple[str, Layout | None]] = {}
    images = []
    for file in files:
        if file.lower().endswith(".json"):
            name = name_of_file(file).removesuffix(".aseprite").removesuffix(".ase")
            if layout := read_layout(name, file):
                found[name] = file, layout
        else:
            images.append((file, name_of_file(file), file[file.rindex(".") :]))
    pages = {os.path.normpath(layout.image) for _, layout in found.values() if layout}
    stems = {name.casefold() for _, name, _ in images}
    # Of the same picture in two formats the PNG has the name, and the other keeps its suffix.
    for file, name, suffix in sorted(images, key=lambda image: IMAGE_SUFFIXES.index(image[2].lower())):
        owner, _, kind = name.casefold().rpartition(".")
        if not (kind in SIDE_MAPS and owner in stems) and os.path.normpath(f"{folder}/{file}") not in pages:
            found[name + suffix if name in found else name] = file, None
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
    return name_of_file(path.relative_to(folder).as_posix())


def name_of_file(file: str) -> str:
    # macOS stores accents apart from their letters; keyboards type them as one.
    return unicodedata.normalize("NFC", file.rpartition(".")[0])

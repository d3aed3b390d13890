"""Finding and reading the files that people write, on whichever system they wrote them."""

import contextlib
import functools
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from isoecs.errors import ContentError

_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){64}""")

PathLike = str | os.PathLike[str]


def read_file(path: Path, limit: int) -> bytes:
    try:
        if (size := path.stat().st_size) > limit:
            raise ContentError(f"{path}: its {size:,} bytes are past the limit of {limit:,}")
        return path.read_bytes()
    except OSError as error:
        raise ContentError(f"{path}: cannot read the file: {error.strerror}") from None


def read_text(path: Path, limit: int) -> str:
    try:
        return read_file(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ContentError(f"{path}: byte {error.start} is not UTF-8 text; save the file as UTF-8") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. tomllib alone takes gigabytes over a key of some thousand parts."""
    with contextlib.suppress(RecursionError):
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
    raise ContentError("it is nested too deeply")


def find_file(reference: str, folder: Path, within: Path | None = None) -> Path | None:
    """Find a file that another names, as any system writes it: by its path from `folder`, or else in it.

    Letter case matters only between files that differ in nothing else. Nothing outside `within` is found.
    """
    parts = Path(reference.replace("\\", "/")).parts
    for way in dict.fromkeys([parts, parts[-1:]]):
        if (path := in_any_case(folder, way)) and os.path.isfile(path) and is_within(path, within):  # noqa: PTH113
            return path
    return None


def in_any_case(folder: Path, parts: Iterable[str]) -> Path | None:
    """What some names lead to from a folder, though Windows or macOS let them be spelt in another letter case."""
    path = str(folder)
    try:
        for part in parts:
            if not os.path.exists(exact := os.path.join(path, part)):  # noqa: PTH110, PTH118
                exact = _spellings(path, os.stat(path).st_mtime_ns)[folded(part)]  # noqa: PTH116
            path = exact
    except (OSError, ValueError, KeyError):
        return None
    return Path(path)


def is_within(path: Path, folder: Path | None) -> bool:
    return folder is None or path.resolve().is_relative_to(folder.resolve())


def folded(name: str) -> str:
    """The same for all spellings of a file's name. macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()


@functools.lru_cache(maxsize=64)  # every image that loads looks for side maps, which are seldom there
def _spellings(folder: str, changed: int) -> dict[str, str]:
    return {folded(entry.name): str(entry) for entry in sorted(Path(folder).iterdir())}

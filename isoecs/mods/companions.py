"""The files that a model draws on, found without parsing it, so that an edit to one of them reloads it."""

import functools
import re
import urllib.parse
from collections import defaultdict
from pathlib import Path

from isoecs.assets.decoding import IMAGE_SUFFIXES
from isoecs.mods.packages import Mod, Stamp

_SUFFIX = re.compile("|".join(map(re.escape, (".mtl", ".bin", *IMAGE_SUFFIXES))))
_PLAIN_END = re.compile(r"[a-z0-9_]*\.\w+$")
_ENDING = 24  # characters
_HEAD = 2**20  # bytes; a model names its files before its bulk


class Companions:
    """Files are matched by how their names end, however the rest is spelt. One too many costs only a reload."""

    def __init__(self, mod: Mod) -> None:
        self._mod = mod
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for name in mod.files:
            for ending in _endings(name):
                self._by_ending[ending].append(name)

    def of(self, model: str) -> list[str]:
        named = self._named_in(model)
        return named + [
            each for name in named if name.lower().endswith(".mtl") for each in self._named_in(name)
        ]

    def _named_in(self, name: str) -> list[str]:
        endings = _endings_in(self._mod.folder / name, self._mod.files[name])
        return [each for ending in endings for each in self._by_ending.get(ending, ())]


@functools.lru_cache(4096)
def _endings_in(path: Path, stamp: Stamp) -> list[str]:
    try:
        with path.open("rb") as file:
            return _endings(urllib.parse.unquote(file.read(_HEAD)))
    except OSError:
        return []


def _endings(text: str) -> list[str]:
    text = re.sub(r"\\u[0-9a-f]{4}", " ", text.lower())  # JSON's way to write an accent
    ends = (text[max(suffix.end() - _ENDING, 0) : suffix.end()] for suffix in _SUFFIX.finditer(text))
    return sorted({ending for end in ends for ending in _PLAIN_END.findall(end)})

"""Translated text. A string can show the values that it is given, and reach nothing else."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from isoecs.errors import NotFoundError, unknown
from isoecs.mods.documents import KeyPath, Table, dotted
from isoecs.mods.merging import leaves, shown
from isoecs.mods.shapes import Reading, Schema, Shape

_PIECE = re.compile(r"\{\{|\}\}|\{(\w+)(?::([<>^]?[+ ]?0?\d{0,2},?(?:\.\d{1,2})?[dfge%]?))?\}|[{}]")


def language_tag(language: str) -> str:
    return language.replace("_", "-").lower()


def flattened(table: Table) -> Table:
    """So that `a.b = ""` and `"a.b" = ""` are one key, and `a` may be a string beside `a.b`."""
    flat: Table = {}
    for path, value in leaves(table):
        if value is None:
            flat.setdefault("unset", []).append(dotted(path))
        elif value != {}:
            flat[dotted(path)] = value
    return flat


def placeholders(text: str) -> set[str]:
    return {found[1] for found in _PIECE.finditer(text) if found[1]}


class Language(Shape):
    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        for key, text in value.items():
            if not isinstance(text, str):
                reading.fail((key,), f"must be text, not {shown(text):.60}")
            elif stray := next((each for each in _PIECE.finditer(text) if each[0] in "{}"), None):
                advice = "write {name} or {name:.1f} for a value, and {{ or }} for a brace"
                reading.fail((key,), f'cannot use "{text[stray.start() :]:.30}": {advice}')
        return {key: str(text) for key, text in value.items() if isinstance(text, str)}

    def schema(self, named: Schema) -> Schema:
        return {"type": "object", "additionalProperties": {"type": ["string", "object", "array"]}}


class Strings:
    def __init__(self, languages: Mapping[str, Mapping[str, str]], fallback: str) -> None:
        self.languages, self.fallback = languages, language_tag(fallback)

    def text(self, key: str, language: str, values: Mapping[str, object]) -> str:
        keys = [key, f"{key}.other"]
        if (count := values.get("count")) is not None:
            keys[:0] = [f"{key}.{count}", *[f"{key}.one"] * (count == 1)]
        for table in self._tables(language):
            for each in keys:
                if each in table:
                    return _PIECE.sub(lambda found: _filled(found, values), table[each])
        known = {name for table in self.languages.values() for name in table}
        raise NotFoundError(unknown("string", key, known))

    def _tables(self, language: str) -> Iterator[Mapping[str, str]]:
        """From pt-BR to pt, to the game's own language, to any that has the string."""
        tag = language_tag(language)
        for each in (tag, tag.partition("-")[0], self.fallback, *self.languages):
            if each in self.languages:
                yield self.languages[each]


def _filled(found: re.Match[str], values: Mapping[str, object]) -> str:
    if not found[1]:
        return found[0][0]
    if found[1] not in values:
        return found[0]
    value = values[found[1]]
    try:  # Only numbers and text see the format, so no object's own __format__ is handed a mod's words.
        return format(value if type(value) in (int, float) else _plain(value), found[2] or "")
    except ValueError:
        return str(value)


def _plain(value: Any) -> object:
    return value.item() if getattr(value, "ndim", None) == 0 else str(value)

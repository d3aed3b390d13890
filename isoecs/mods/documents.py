"""TOML files, read into what each says of each definition."""

import re
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from isoecs.assets.files import parse_toml, read_text
from isoecs.errors import ContentError
from isoecs.mods.problems import Problem

FILE_LIMIT = 16 * 2**20
DEPTH_LIMIT = 32
VERBS = ("define", "replace", "patch", "remove")
"""In the order that they take effect within one mod, whatever its files are called."""
LIST_EDITS = ("remove", "edit", "prepend", "append")

Table = dict[str, Any]
KeyPath = tuple[str | int, ...]


class Source(NamedTuple):
    mod: str
    file: str
    """As it is shown to people."""
    folder: Path

    def problem(self, key: str, message: str, *, is_error: bool = True) -> Problem:
        return Problem(self.mod, self.file, key, message, is_error)


class Written(str):
    """Text that remembers where it was written, since a short name means what it means to that mod."""

    __slots__ = ("source",)
    source: Source


class ListEdit(NamedTuple):
    """Changes to a list: to `base`, or if that is None to the field's default."""

    changes: Table
    base: Any = None


class Layer(NamedTuple):
    """What one file says of one definition."""

    source: Source
    verb: str
    kind: str
    name: str
    table: Table

    def key(self, path: KeyPath = ()) -> str:
        subject = f'{self.kind} "{self.name}"' if self.name else self.kind
        subject = subject if self.verb == "define" else f"{self.verb} {subject}"
        return f"{subject}: {dotted(path)}" if path else subject


class Document(NamedTuple):
    layers: list[Layer]
    problems: list[Problem]


def dotted(path: KeyPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")


def written(text: str, source: Source) -> Written:
    marked = Written(text)
    marked.source = source
    return marked


def read_toml(path: Path) -> Table:
    """Its errors leave out the file's name."""
    try:
        text = unicodedata.normalize("NFC", read_text(path, FILE_LIMIT))
    except ContentError as error:
        raise ContentError(str(error).removeprefix(f"{path}: ")) from None
    try:
        return parse_toml(text)
    except ContentError:
        raise
    except ValueError as error:
        message = f"not valid TOML: {error}"
        if place := re.search(r"at line (\d+), column (\d+)\)$", message):
            line = text.split("\n")[int(place[1]) - 1].rstrip()
            message += f" in {line[max(int(place[2]) - 60, 0) :][:100]!r}"  # which shows what cannot be seen
        if "Unescaped '\\'" in message or "hex value" in message:
            message += "; write a path with /, or between single quotes"
        raise ContentError(message) from None


def read_document(path: Path, source: Source) -> Document:
    document = Document([], [])
    try:
        for key, value in read_toml(path).items():
            if key not in VERBS[1:]:
                _read_section(document, source, "define", key, value)
            elif isinstance(value, dict):
                for kind, section in value.items():
                    _read_section(document, source, key, kind, section)
            else:
                form = '[remove] KIND = ["NAME"]' if key == "remove" else f"[{key}.KIND.NAME]"
                document.problems.append(source.problem(key, f"write it as {form}"))
    except ContentError as error:
        document.problems.append(source.problem("", str(error)))
    return document


def _read_section(document: Document, source: Source, verb: str, kind: str, section: Any) -> None:
    prefix = kind if verb == "define" else f"{verb}.{kind}"
    if verb == "remove":
        names = section if isinstance(section, list) else [section]
        if all(isinstance(name, str) for name in names):
            document.layers.extend(Layer(source, verb, kind, name, {}) for name in names)
        else:
            document.problems.append(source.problem(prefix, f'list the names, as in {kind} = ["NAME"]'))
    elif not isinstance(section, dict):
        document.problems.append(source.problem(prefix, f"a definition starts with a line [{prefix}.NAME]"))
    else:
        for name, table in ({"": section} if kind == "keys" else section).items():
            if isinstance(table, dict):
                fields: Table = {written(key, source): marked(value, source) for key, value in table.items()}
                document.layers.append(Layer(source, verb, kind, name, fields))
            else:
                example = "LANGUAGE" if kind == "strings" else "NAME"
                message = f"it belongs under a line [{prefix}.{example}]"
                document.problems.append(source.problem(f"{prefix}.{name}", message))


def marked(value: Any, source: Source, depth: int = 0) -> Any:
    """A copy in which all text is `Written`, and tables such as {append = [...]} are `ListEdit`s."""
    if isinstance(value, str):
        return written(value, source)
    if not isinstance(value, dict | list):
        return value
    if depth > DEPTH_LIMIT:
        raise ContentError(f"it is nested more than {DEPTH_LIMIT} deep")
    if isinstance(value, list):
        return [marked(each, source, depth + 1) for each in value]
    table: Table = {written(key, source): marked(each, source, depth + 1) for key, each in value.items()}
    is_edit = table and all(key in LIST_EDITS and isinstance(each, list) for key, each in table.items())
    return ListEdit(table) if is_edit else table

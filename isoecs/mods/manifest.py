"""mod.toml: who a mod is, and where it comes in the order."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from isoecs.errors import ContentError
from isoecs.mods.documents import Source, dotted, read_toml
from isoecs.mods.problems import Problem
from isoecs.mods.records import record_of
from isoecs.mods.shapes import Reading

FORMAT = 1
MANIFEST = "mod.toml"
GAME_ID = "game"
"""Of a game whose content has no manifest."""

ID = re.compile(r"\w[\w-]{0,63}")
_NEED = re.compile(r"\s*([\w-]*)(.*)", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Says what a mod is called, which others it needs, and when it loads."""

    id: str
    version: str = "0"
    format: Annotated[int, Meta(ge=1)] = FORMAT
    name: str = ""
    description: str = ""
    authors: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    order: int = 0
    enabled: bool = True
    language: str = "en"

    @property
    def requirements(self) -> dict[str, str]:
        """The versions wanted, as in ">=1.2", of each mod that it needs."""
        return {found[1]: found[2].strip() for need in self.needs if (found := _NEED.match(need))}


def read_manifest(
    path: Path, source: Source, default_id: str | None
) -> tuple[Manifest | None, list[Problem]]:
    """As much of a manifest as is sound, and what is wrong with the rest."""
    try:
        table = read_toml(path)
    except ContentError as error:
        return None, [source.problem("", str(error))]
    if type(table.get("format")) is int and table["format"] > FORMAT:
        message = f"it is made for a newer release of isoecs; this one reads mods of format {FORMAT}"
        return None, [source.problem("format", message)]
    reading = Reading(lambda kind, name: name)
    values = record_of(Manifest).values(({"id": default_id} if default_id else {}) | table, reading, ())
    _check(values, reading)
    sound = {key: values[key] for key in values.keys() - {path[0] for path, *_ in reading.faults if path}}
    manifest = Manifest(**sound) if "id" in sound else None
    source = source._replace(mod=manifest.id) if manifest else source
    return manifest, [source.problem(dotted(path), message) for path, message, _ in reading.faults]


def _check(values: dict[str, object], reading: Reading) -> None:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import InvalidVersion, Version

    name, version, needs = values.get("id"), values.get("version"), values.get("needs")
    if isinstance(name, str) and not ID.fullmatch(name):
        reading.fail(("id",), f'"{name:.80}" will not do: an id is up to 64 letters, digits, _ and -')
    try:
        Version(version if isinstance(version, str) else "0")
    except (InvalidVersion, ValueError):
        reading.fail(("version",), f'"{version!s:.80}" is not a version, such as "1.2.0"')
    for need in filter(None, needs) if isinstance(needs, tuple) else ():
        try:
            SpecifierSet(_NEED.sub(r"\2", need, count=1))
        except InvalidSpecifier:
            reading.fail(("needs",), f'"{need:.80}" is not an id with any versions, such as "frost >= 1.2"')

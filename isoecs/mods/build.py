"""One reading of all the content: every definition merged, checked and made."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isoecs.assets.files import find_file
from isoecs.errors import NotFoundError
from isoecs.mods.documents import Layer, Table, Written, dotted, written
from isoecs.mods.kinds import DIRECTIONS, Kind
from isoecs.mods.ledger import Ledger
from isoecs.mods.media import Media
from isoecs.mods.merging import as_list, author, merged, shown
from isoecs.mods.names import name_of, owner_of
from isoecs.mods.packages import Mod
from isoecs.mods.problems import Problems
from isoecs.mods.shapes import Fault, Reading
from isoecs.mods.strings import Strings, placeholders

ANCESTOR_LIMIT = 64
ENGINE_NAMED = ("material", "animation", "particle", "sound")
"""Kinds that are handed to the engine, which knows the game's own by their short names."""
FILES_BEHIND = {"image": "image", "animation": "image", "audio": "audio", "sound": "audio"}


class _Made(NamedTuple):
    """A sound definition with all that it came from, by which a later build can tell that it still holds."""

    kind: Kind
    layers: list[Layer]
    references: list[tuple[str, str, Mod, Any]]
    value: Any


class Build:
    """`is_final` is False before a game has declared anything, when a name that is unknown may yet come."""

    def __init__(
        self,
        mods: Sequence[Mod],
        kinds: Mapping[str, Kind],
        media: Media,
        problems: Problems,
        *,
        is_final: bool,
        from_code: Callable[[str, str], bool],
    ) -> None:
        self.mods, self.kinds, self.media, self.problems, self.is_final = (
            mods,
            kinds,
            media,
            problems,
            is_final,
        )
        self.ledger = Ledger(mods, kinds, media, problems)
        self.values: dict[str, dict[str, Any]] = {name: {} for name in kinds}
        self.strings = Strings(self.values["strings"], mods[0].manifest.language)
        self.abstract: set[tuple[str, str]] = set()
        self.files: dict[Path, object] = {}
        """The state of each file that a definition names by its path."""
        self._from_code = from_code
        self._made: dict[tuple[str, str], _Made] = {}
        self._resolved: dict[tuple[str, str, str], Any] = {}
        self._string_keys: set[str] = set()

    def read(self, documents: Iterable[list[Layer]], previous: "Build | None") -> None:
        """Take in each mod's layers, and make every definition."""
        for layers in documents:
            self.ledger.enter([layer for layer in layers if self._is_known(layer)])
        self.ledger.note_conflicts(self.media)
        for kind, definitions in self.ledger.layers.items():
            self.abstract |= {
                (kind, key) for key, own in definitions.items() if _last(own, "abstract") is True
            }
        for kind in sorted(self.kinds, key=lambda kind: kind != "strings"):  # others may refer to strings
            for full_id in self.ledger.layers[kind]:
                self._make(
                    self.kinds[kind], full_id, previous._made.get((kind, full_id)) if previous else None
                )
            if kind == "strings":
                self._survey_strings()

    def resolve(self, kind: str, name: str, mod: Mod) -> Any:
        """What is stored for a reference that this mod makes."""
        if kind == "file":
            return self._file(name, mod)
        if (key := (kind, name, mod.id)) not in self._resolved:
            found = self._lookup(kind, name, mod)
            if found is None and self.is_final and not self._from_code(kind, name):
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
            for names in (*self.ledger.names.values(), self.media.names["audio"]):
                if full_id := names.find(name, self.mods[0]):
                    return owner_of(full_id)
        return None

    def map_id(self, name: str | Path) -> str | None:
        """Of a map's path or name. None is a path that leads to no mod's map."""
        if os.path.isfile(name):  # noqa: PTH113  # it takes names that are no paths
            path = Path(name).resolve()
            history = self.media.history["map"]
            return next((key for key, files in history.items() if any(path == f.path for f in files)), None)
        names = self.media.names["map"]
        if (full_id := names.find(str(name), self.mods[0])) is None and not Path(name).suffix:
            raise NotFoundError(self.ledger.unknown(names, str(name), is_asked=True))
        return full_id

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

    def lineage(self, kind: str, full_id: str) -> list[Layer]:
        """Every layer that goes into a definition: its ancestors', each once, and then its own."""
        definitions, order = self.ledger.layers[kind], dict[str, None]()

        def visit(current: str, trail: tuple[str, ...]) -> None:
            if len(trail) + len(order) > ANCESTOR_LIMIT:
                raise NotFoundError(f"it extends more than {ANCESTOR_LIMIT} others")
            for parent in self._parents(kind, current):
                if parent in trail:
                    raise NotFoundError(f"it extends itself: {' extends '.join((*trail, parent))}")
                if parent not in order:
                    visit(parent, (*trail, parent))
            order[current] = None

        if self.kinds[kind].is_shared or _last(definitions[full_id], "extends") is None:
            return definitions[full_id]
        visit(full_id, (full_id,))
        return [layer for each in order for layer in definitions[each]]

    def _parents(self, kind: str, full_id: str) -> list[str]:
        own, names, parents = self.ledger.layers[kind][full_id], self.ledger.names[kind], []
        for name in as_list(_last(own, "extends")):
            try:
                if not isinstance(name, Written):
                    raise NotFoundError(f"must be a name or a list of names, not {shown(name):.60}")
                parent = names.find(name, self.ledger.mods[name.source.mod])
                if parent == full_id:  # a mod's "crab" may extend the game's "crab"
                    parent = names.find(name, self.mods[0])
                if parent is None:
                    raise NotFoundError(self.ledger.unknown(names, name))
                parents.append(parent)
            except NotFoundError as error:
                self._report(own, [Fault(("extends",), str(error))])
                raise _OrphanError from None
        return parents

    def _make(self, kind: Kind, full_id: str, made: _Made | None) -> None:
        own = self.ledger.layers[kind.name][full_id]
        is_partial = (kind.name, full_id) in self.abstract
        try:
            layers = self.lineage(kind.name, full_id)
        except NotFoundError as error:
            layers, is_partial = own, True
            self._report(own, [Fault(("extends",), str(error))])
        except _OrphanError:
            layers, is_partial = own, True  # its own fields can still be checked
        if is_partial or not (made and made.kind is kind and self._still_holds(made, layers)):
            made, reading = self._read(kind, full_id, layers, is_partial)
            self._report(layers, reading.faults)
            self._report(layers, reading.warnings, is_error=False)
            if reading.faults or is_partial:
                return
            if reading.warnings:  # so that they are given again
                self.values[kind.name][full_id] = made.value
                return
        self._made[kind.name, full_id] = made
        self.values[kind.name][full_id] = made.value

    def _read(self, kind: Kind, full_id: str, layers: list[Layer], is_partial: bool) -> tuple[_Made, Reading]:
        references: list[tuple[str, str, Mod, Any]] = []

        def resolve(target: str, name: str) -> Any:
            mod = self.ledger.mods[(name.source if isinstance(name, Written) else layers[-1].source).mod]
            references.append((target, name, mod, self.resolve(target, name, mod)))
            return references[-1][-1]

        reading, table = Reading(resolve, is_partial), Table()
        for layer in layers:
            table = merged(table, layer.table, reading.warn)
        if not kind.is_shared:
            if not isinstance(table.get("abstract", False), bool):
                reading.fail(("abstract",), "must be true or false")
            table = {key: value for key, value in table.items() if key not in DIRECTIONS}
        if kind.named_field and not is_partial:
            source = self.ledger.layers[kind.name][full_id][0].source
            table.setdefault(kind.named_field, written(name_of(full_id), source))
        if kind.has_id:
            if "id" in table:
                reading.fail(("id",), "it comes from the definition's name, so leave it out")
            table["id"] = full_id
        value = kind.shape.read(table, reading, ())
        if kind.name == "strings":
            self._string_keys.update(value)
        return _Made(kind, layers, references, kind.finish(full_id, value)), reading

    def _still_holds(self, made: _Made, layers: list[Layer]) -> bool:
        try:
            return made.layers == layers and all(
                self.resolve(kind, name, self.ledger.mods[mod.id]) == stored
                for kind, name, mod, stored in made.references
            )
        except NotFoundError:
            return False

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
        nearest = min(
            options, key=lambda o: (owner_of(o[0]) != mod.id, owner_of(o[0]) not in mod.known), default=None
        )
        return nearest[1] if nearest else None

    def _files_named(self, kind: str, name: str, mod: Mod) -> list[tuple[str, str]]:
        if FILES_BEHIND[kind] == "audio":
            full_id = self.media.names["audio"].find(name, mod)
            return [(full_id, self.media.stored_name("audio", full_id, name))] if full_id else []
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

    def _is_known(self, layer: Layer) -> bool:
        if layer.kind not in self.kinds and self.is_final:
            message = self.problems.unknown("kind", layer.kind, [*self.kinds, "patch", "replace", "remove"])
            if not message.endswith("?)"):
                message += "; a game declares its kinds with app.content.kind, before it uses any content"
            self.problems.add(layer.source.problem(layer.kind, message))
        return layer.kind in self.kinds

    def _survey_strings(self) -> None:
        languages, usual = self.strings.languages, self.strings.languages.get(self.strings.fallback, {})
        self._string_keys.update(*languages.values())
        for language, table in languages.items():
            faults = [
                Fault((key,), f'the "{self.strings.fallback}" text has no {{{min(extra)}}}')
                for key in table
                if key in usual and table is not usual and "{" in table[key]
                if (extra := placeholders(table[key]) - placeholders(usual[key]) - {"count"})
            ]
            self._report(self.ledger.layers["strings"][language], faults, is_error=False)

    def _report(self, layers: list[Layer], faults: Iterable[Fault], *, is_error: bool = True) -> None:
        for path, message, source in faults:
            layer = author([each for each in layers if each.source == source] or layers, path)
            if path and message.startswith("unknown ") and f'"{dotted(path[-1:])}"' in message:
                path = path[:-1]  # the message has the name already
            self.problems.add(layer.source.problem(layer.key(path), message, is_error=is_error))


class _OrphanError(Exception):
    """A parent is missing, which has been noted."""


def _last(layers: list[Layer], key: str) -> Any:
    for layer in reversed(layers):
        if key in layer.table:
            return layer.table[key]
    return None

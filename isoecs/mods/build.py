"""One reading of all the content: every definition merged, checked and made."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from isoecs.errors import NotFoundError
from isoecs.mods.documents import Layer, Table, Written, dotted, written
from isoecs.mods.kinds import DIRECTIONS, Kind
from isoecs.mods.merging import as_list, author, merged, shown
from isoecs.mods.names import name_of
from isoecs.mods.packages import Mod
from isoecs.mods.references import References
from isoecs.mods.shapes import Fault, Reading
from isoecs.mods.strings import Strings, placeholders

ANCESTOR_LIMIT = 64


class _Made(NamedTuple):
    """A definition with all that it came from, by which a later build can tell that it still holds."""

    kind: Kind
    layers: list[Layer]
    references: list[tuple[str, str, Mod, Any]]
    value: Any


class Build(References):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.values: dict[str, dict[str, Any]] = {name: {} for name in self.kinds}
        """By kind and id, each definition that is sound and is not abstract."""
        self.strings = Strings(self.values["strings"], self.mods[0].manifest.language)
        self._made: dict[tuple[str, str], _Made] = {}
        self._ancestries: dict[tuple[str, str], dict[str, None]] = {}

    def read(self, documents: Iterable[list[Layer]], previous: "Build | None") -> None:
        """Take in each mod's layers, and make every definition."""
        for layers in documents:
            self.ledger.enter([layer for layer in layers if self._is_known(layer)])
        self.ledger.note_conflicts(self.media)
        for kind, definitions in self.ledger.layers.items():
            self.abstract |= {
                (kind, key) for key, own in definitions.items() if _last(own, "abstract") is True
            }
        made = previous._made if previous else {}
        for kind in sorted(self.kinds, key=lambda kind: kind != "strings"):  # others may refer to strings
            for full_id in self.ledger.layers[kind]:
                self._make(self.kinds[kind], full_id, made.get((kind, full_id)))
            if kind == "strings":
                self._survey_strings()

    def lineage(self, kind: str, full_id: str) -> list[Layer]:
        """Every layer that goes into a definition: its ancestors', each once, and then its own."""
        definitions = self.ledger.layers[kind]
        if self.kinds[kind].is_shared or _last(definitions[full_id], "extends") is None:
            return definitions[full_id]
        return [layer for each in self._ancestry(kind, (full_id,)) for layer in definitions[each]]

    def _ancestry(self, kind: str, trail: tuple[str, ...]) -> dict[str, None]:
        """Of the last in a trail of definitions, each of which extends the next."""
        if (kind, trail[-1]) in self._ancestries:
            return self._ancestries[kind, trail[-1]]
        order: dict[str, None] = {}
        for parent in self._parents(kind, trail[-1]):
            if parent in trail:
                raise NotFoundError(f"it extends itself: {' extends '.join((*trail, parent))}")
            if len(trail) <= ANCESTOR_LIMIT:
                order |= self._ancestry(kind, (*trail, parent))
            if max(len(trail), len(order)) > ANCESTOR_LIMIT:
                raise NotFoundError(f"it extends more than {ANCESTOR_LIMIT} others")
        order[trail[-1]] = None
        if len(trail) > 1:
            self._ancestries[kind, trail[-1]] = order
        return order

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
        if kind.name == "strings":  # even if one is faulty, so that references to the rest are not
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

"""Laying one table over another, as patches and inheritance do, and finding out who set what."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from isoecs.errors import unknown
from isoecs.mods.documents import KeyPath, Layer, ListEdit, Table

Complaint = Callable[[KeyPath, str], object]


def merged(base: Table, changes: Table, warn: Complaint, path: KeyPath = ()) -> Table:
    """Tables merge key by key, `unset` takes keys away, and anything else replaces. Neither is altered."""
    result = dict(base)
    for key in as_list(changes.get("unset")):
        if not isinstance(key, str) or result.pop(key, None) is None:
            warn((*path, "unset"), f"nothing to unset: {unknown('key', key, base)}")
    for key, value in changes.items():
        if key == "unset":
            continue
        old = result.get(key)
        if isinstance(value, ListEdit):
            value = value.changes if isinstance(old, dict) else value._replace(base=old)
        if isinstance(value, dict):
            value = merged(old if isinstance(old, dict) else {}, value, warn, (*path, key))
        result[key] = value
    return result


def as_list(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return [] if value is None else list(value) if type(value) in (list, tuple) else [value]


def edited(edit: ListEdit, default: Any, warn: Complaint, path: KeyPath) -> list[Any]:
    """The list that a chain of edits leads to."""
    chain = [edit]
    while isinstance(chain[-1].base, ListEdit):
        chain.append(chain[-1].base)
    entries = as_list(default if chain[-1].base is None else chain[-1].base)
    for changes, _ in reversed(chain):
        for pattern in changes.get("remove", ()):
            kept = [entry for entry in entries if not _matches(entry, pattern)]
            if len(kept) == len(entries):
                warn((*path, "remove"), f"the list has no {shown(pattern)} to remove")
            entries = kept
        for change in changes.get("edit", ()):
            entries = _with_change(entries, change, warn, (*path, "edit"))
        entries = [*changes.get("prepend", ()), *entries, *changes.get("append", ())]
    return entries


def _with_change(entries: list[Any], change: Any, warn: Complaint, path: KeyPath) -> list[Any]:
    if not isinstance(change, dict) or change.keys() != {"where", "set"}:
        warn(path, "each edit is written { where = ..., set = ... }")
        return entries
    where, new = change["where"], change["set"]
    if not any(_matches(entry, where) for entry in entries):
        warn(path, f"the list has no {shown(where)} to edit")

    def changed(entry: Any) -> Any:
        return merged(entry, new, warn, path) if isinstance(entry, dict) and isinstance(new, dict) else new

    return [changed(entry) if _matches(entry, where) else entry for entry in entries]


def _matches(entry: Any, pattern: Any) -> bool:
    """A table matches by the keys that the pattern has, and a short name matches its full id."""
    if isinstance(pattern, dict):
        return isinstance(entry, dict) and all(_matches(entry.get(key), pattern[key]) for key in pattern)
    if isinstance(entry, str) and isinstance(pattern, str):
        return entry == pattern or entry.partition(":")[2] == pattern or pattern.partition(":")[2] == entry
    return bool(entry == pattern)


def leaves(table: Table, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each value that a table sets, with its path. One that it unsets is None."""
    for key, value in table.items():
        if key == "unset":
            yield from (((*path, str(name)), None) for name in as_list(value))
        elif isinstance(value, dict) and value:
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def author(layers: Sequence[Layer], path: KeyPath) -> Layer:
    """The last of the layers that go furthest along a path."""

    def reach(layer: Layer) -> int:
        value: Any = layer.table
        for depth, key in enumerate(path):
            if isinstance(value, ListEdit) and isinstance(key, str):
                value = value.changes
            if not isinstance(value, dict) or key not in value:
                return depth
            value = value[key]
        return len(path)

    return max(reversed(layers), key=reach)


def shown(value: Any) -> str:
    """A value much as TOML has it."""
    if isinstance(value, ListEdit):
        return shown(value.changes)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(shown, value)) + "]"
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, int) and abs(value) > 10**30:
        return "a huge number"
    return "unset" if value is None else str(value).lower()

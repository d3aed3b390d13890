"""Which mod set a value."""

from collections import defaultdict

from isoecs.errors import NotFoundError, unknown
from isoecs.mods.build import Build
from isoecs.mods.documents import KeyPath, Layer, ListEdit, Table, dotted
from isoecs.mods.kinds import DIRECTIONS
from isoecs.mods.merging import edited, leaves, merged, shown
from isoecs.mods.names import Names
from isoecs.mods.strings import language_tag


def explain(build: Build, key: str) -> list[str]:
    """For a key such as "prefab.crab.Health": each value under it, and who said what of it, latest first."""
    kind, _, rest = key.replace('"', "").partition(".")
    if kind in ("image", "model") or (kind == "sound" and not _named(build, build.ledger.names[kind], rest)):
        return _explain_file(build, "audio" if kind == "sound" else kind, rest)
    if kind not in build.kinds:
        raise NotFoundError(
            unknown("kind", kind, [*build.kinds, "image", "model"]) + "; write KIND.NAME.FIELD"
        )
    full_id, wanted = _split(build, kind, rest)
    layers, table = build.lineage(kind, full_id), Table()
    said: dict[KeyPath, list[tuple[Layer, object]]] = defaultdict(list)
    for layer in layers:
        table = merged(table, layer.table, _ignore)
        for path, value in leaves(layer.table):
            said[path].insert(0, (layer, value))
    values = {path: None for path in said if said[path][0][1] is None} | dict(leaves(table))
    lines = []
    for path, value in values.items():
        if path[0] not in DIRECTIONS and (not wanted or f"{dotted(path)}.".startswith(f"{wanted}.")):
            if isinstance(value, ListEdit) and value.base is not None:
                value = edited(value, None, _ignore, ())
            lines.append(f"{dotted(path)} = {shown(value)}")
            for layer, given in said[path]:
                lines.append(
                    f"    {shown(given)} from {layer.source.mod} ({layer.source.file}: {layer.key()})"
                )
    if not lines and wanted:
        known = {dotted(path[:end]) for path in values for end in range(1, len(path) + 1)}
        lines.append(
            f"no mod sets it: if there is such a field, it has its default ({unknown('key', wanted, known)})"
        )
    return [f"{kind} {full_id}".strip(), *lines]


def _split(build: Build, kind: str, rest: str) -> tuple[str, str]:
    """A definition's id, and what is left of the key."""
    definitions, (name, _, wanted) = build.ledger.layers[kind], rest.partition(".")
    if build.kinds[kind].is_shared:
        name, wanted = ("", rest) if kind == "keys" else (language_tag(name), wanted)
        if name not in definitions:
            raise NotFoundError(
                unknown("language", name, definitions) if name else f"there are no such {kind}"
            )
        return name, wanted
    if found := _named(build, build.ledger.names[kind], rest):
        return found
    raise NotFoundError(build.ledger.unknown(build.ledger.names[kind], name, is_asked=True))


def _named(build: Build, names: Names, rest: str) -> tuple[str, str] | None:
    parts = rest.split(".")
    for end in range(1, len(parts) + 1):  # a name may have dots in it
        if full_id := names.find(".".join(parts[:end]), build.mods[0]):
            return full_id, ".".join(parts[end:])
    return None


def _explain_file(build: Build, kind: str, name: str) -> list[str]:
    names = build.media.names[kind]
    if (full_id := names.find(name, build.mods[0])) is None:
        raise NotFoundError(build.ledger.unknown(names, name, is_asked=True))
    files = reversed(build.media.history[kind][full_id])
    return [f"{names.noun} {full_id}", *(f"    from {file.mod.id} ({file.label})" for file in files)]


def _ignore(path: KeyPath, message: str) -> None:
    """The build has made these complaints already."""

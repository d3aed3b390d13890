"""JSON Schemas of the TOML files, for editors. They are draft 7, which is what Taplo reads."""

from collections.abc import Mapping
from pathlib import Path

from isoecs.errors import ContentError
from isoecs.input.files import write_json
from isoecs.mods.kinds import Kind
from isoecs.mods.manifest import Manifest
from isoecs.mods.records import record_of
from isoecs.mods.shapes import Schema

_DRAFT = {"$schema": "http://json-schema.org/draft-07/schema#"}
_NAMES = {"type": ["string", "array"], "items": {"type": "string"}}
_DIRECTIONS = {
    "extends": _NAMES | {"description": "The definitions that this one starts from."},
    "abstract": {"type": "boolean", "description": "Whether it is only there to be extended."},
}


def content_schema(kinds: Mapping[str, Kind]) -> Schema:
    named: Schema = {}
    sections = {}
    for name, kind in kinds.items():
        one = kind.shape.schema(named)
        if not kind.is_shared:
            one = named[one["$ref"].rpartition("/")[2]] if "$ref" in one else one
            fields = {
                key: each for key, each in one["properties"].items() if not (kind.has_id and key == "id")
            }
            one = one | {"properties": fields | _DIRECTIONS}
        named[name] = one if name == "keys" else {"type": "object", "additionalProperties": one}
        sections[name] = {"$ref": f"#/definitions/{name}"}
    verbs = {"patch": _table(sections), "replace": _table(sections)}
    verbs["remove"] = _table({name: _NAMES for name, kind in kinds.items() if not kind.is_shared})
    return _DRAFT | _table(sections | verbs) | {"definitions": named}


def manifest_schema() -> Schema:
    return _DRAFT | record_of(Manifest).table_schema({})


def write_schemas(folder: Path, kinds: Mapping[str, Kind]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ContentError(f"{folder}: cannot make the folder: {error.strerror}") from None
    write_json(folder / "content.json", content_schema(kinds), indent=1)
    write_json(folder / "mod.json", manifest_schema(), indent=1)


def _table(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}

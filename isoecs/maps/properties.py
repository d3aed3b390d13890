"""Tiled's custom properties, as Python values."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from isoecs.errors import ContentError
from isoecs.maps.files import blamed
from isoecs.maps.model import Properties, Raw, checked, checked_parts

PLAIN_TYPES: dict[str, type] = {"int": int, "object": int, "float": float, "bool": bool}


class Members(dict[str, Any]):
    """The value of a class property: those of its members that the file sets."""

    class_name = ""


def parse_color(text: str) -> tuple[int, int, int, int] | None:
    """RGBA from #RRGGBB or #AARRGGBB; None where no colour is set."""
    if not text:
        return None
    if not re.fullmatch("#?([0-9a-fA-F]{2}){3,4}", text):
        raise ContentError(f"{text!r:.40} is not a colour: write #RRGGBB or #AARRGGBB")
    alpha, red, green, blue = bytes.fromhex(text.lstrip("#").rjust(8, "f"))
    return red, green, blue, alpha


def read_properties(owner: Raw, locate: Callable[[str], Path]) -> Properties:
    entries = owner.get("properties")
    if not entries:
        return {}
    if isinstance(entries, dict):  # Before Tiled 1.2, JSON kept the types apart.
        types = checked(owner.get("propertytypes") or {}, Raw, "propertytypes")
        entries = [{"name": name, "value": entries[name], "type": types.get(name)} for name in entries]
    properties = {}
    for entry in checked_parts(entries, "properties"):
        name = str(entry.get("name", ""))
        try:
            properties[name] = _value(entry, locate) if "type" in entry else entry.get("value", "")
        except ContentError as error:
            raise blamed(f'property "{name}"', error) from None
    return properties


def _value(entry: Raw, locate: Callable[[str], Path]) -> Any:
    kind, value = str(entry.get("type")), entry.get("value", "")
    if kind in PLAIN_TYPES:
        return checked(value or 0, PLAIN_TYPES[kind], "value")
    if kind == "color":
        return parse_color(str(value))
    if kind == "file":
        return locate(str(value)) if value else None
    if kind == "list":
        return [_value(item, locate) for item in checked_parts(value, "value")]
    if kind == "class":
        members = _member(checked(value or {}, Raw, "value"), locate)
        members.class_name = str(entry.get("propertytype", ""))
        return members
    return value


def _member(value: Any, locate: Callable[[str], Path]) -> Any:
    """JSON gives no types for the members of a class, so their colours and files stay text."""
    if isinstance(value, dict):
        return Members({name: _member(member, locate) for name, member in value.items()})
    return _value({"type": "list", "value": value}, locate) if isinstance(value, list) else value


def merged(inherited: Properties, own: Properties) -> Properties:
    """Own values replace inherited ones; a class does so member by member."""
    result = {**inherited, **own}
    for name, value in own.items():
        if isinstance(value, Members) and isinstance(inherited.get(name), Members):
            result[name] = Members(merged(inherited[name], value))
            result[name].class_name = value.class_name
    return result

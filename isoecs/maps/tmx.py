"""Tiled's XML files, put into the shape of its JSON ones so that one reader serves both."""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from isoecs.errors import ContentError
from isoecs.maps.model import Raw, checked
from isoecs.maps.properties import PLAIN_TYPES

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_LISTS = {"object": "objects", "tile": "tiles", "tileset": "tilesets"}


def parse_xml(content: bytes) -> Raw:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _refuse_declarations
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError, ValueError) as error:  # The last two: an unknown encoding.
        raise ContentError(f"broken XML: {error}") from None
    root = builder.close()
    return {**_converted(root), "type": root.tag}


def _refuse_declarations(name: str, system: str | None, public: str | None, has_subset: bool) -> None:
    """Entities can grow a few bytes into gigabytes. A bare DOCTYPE, which old versions wrote, is harmless."""
    if has_subset:
        raise ContentError("it declares entities or other markup, which Tiled's files never do")


def _converted(element: Element) -> Raw:
    raw: Raw = dict(element.attrib)
    for child in element:
        tag = child.tag
        if tag == "properties":
            raw[tag] = [
                _property(entry) for group in element.findall(tag) for entry in group.findall("property")
            ]
        elif (element.tag, tag) in (("tile", "objectgroup"), ("template", "object"), ("template", "tileset")):
            raw[tag] = _converted(child)
        elif tag in _LAYER_TYPES:
            _append(raw, "layers", {**_converted(child), "type": _LAYER_TYPES[tag]})
        elif tag in _LISTS:
            _append(raw, _LISTS[tag], _converted(child))
        elif tag == "data":
            raw |= _cells(child)
        elif tag == "image":
            raw["image"], raw["transparentcolor"] = child.get("source"), child.get("trans")
            raw["imagedata"] = child.findtext("data")
        elif tag == "animation":
            raw[tag] = [frame.attrib for frame in child.iterfind("frame")]
        elif tag in ("tileoffset", "grid"):
            raw[tag] = child.attrib
        elif tag in ("point", "ellipse", "capsule"):
            raw[tag] = True
        elif tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            raw[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag == "text":
            raw[tag] = {**child.attrib, "text": child.text or ""}
    return raw


def _append(raw: Raw, key: str, item: Raw) -> None:
    if not isinstance(raw.get(key), list):  # An attribute of that name means nothing.
        raw[key] = []
    raw[key].append(item)


def _cells(data: Element) -> Raw:
    def content(element: Element) -> str:
        if "encoding" in data.attrib:
            return element.text or ""
        return ",".join(tile.get("gid", "0") for tile in element.iterfind("tile"))

    chunks = [{**chunk.attrib, "data": content(chunk)} for chunk in data.iterfind("chunk")]
    return {**data.attrib, "chunks": chunks, "data": content(data)}


def _property(element: Element) -> Raw:
    kind = element.get("type")
    value: Any = element.get("value", element.text or "")
    if kind == "list":
        value = [_property(item) for item in element.iterfind("item")]
    elif kind == "class":
        members = map(_property, element.iterfind("properties/property"))
        value = {member.get("name", ""): _typed(member) for member in members}
    return {**element.attrib, "value": value}


def _typed(member: Raw) -> Any:
    kind = PLAIN_TYPES.get(member.get("type", ""))
    return checked(member["value"] or 0, kind, member.get("name", "")) if kind else member["value"]

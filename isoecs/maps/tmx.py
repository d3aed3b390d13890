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
_SINGLE = {("tile", "objectgroup"), ("template", "object"), ("template", "tileset")}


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
    raw: Raw = element.attrib
    for child in element:
        tag = child.tag
        if tag == "properties":
            _listed(raw, tag).extend([_property(entry) for entry in child if entry.tag == "property"])
        elif (element.tag, tag) in _SINGLE:
            raw[tag] = _converted(child)
        elif tag in _LAYER_TYPES:
            _listed(raw, "layers").append({**_converted(child), "type": _LAYER_TYPES[tag]})
        elif tag in _LISTS:
            _listed(raw, _LISTS[tag]).append(_converted(child))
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


def _listed(raw: Raw, key: str) -> list[Raw]:
    if not isinstance(items := raw.get(key), list):  # An attribute of that name means nothing.
        items = raw[key] = []
    return items


def _cells(data: Element) -> Raw:
    def content(element: Element) -> str:
        if "encoding" in data.attrib:
            return element.text or ""
        return ",".join(tile.get("gid", "0") for tile in element.iterfind("tile"))

    chunks = [{**chunk.attrib, "data": content(chunk)} for chunk in data.iterfind("chunk")]
    return {**data.attrib, "chunks": chunks, "data": content(data)}


def _property(element: Element) -> Raw:
    raw: Raw = element.attrib
    if (kind := raw.get("type")) == "list":
        raw["value"] = [_property(item) for item in element.iterfind("item")]
    elif kind == "class":
        members = map(_property, element.iterfind("properties/property"))
        raw["value"] = {member.get("name", ""): _typed(member) for member in members}
    elif "value" not in raw:
        raw["value"] = element.text or ""
    return raw


def _typed(member: Raw) -> Any:
    kind = PLAIN_TYPES.get(member.get("type", ""))
    return checked(member["value"] or 0, kind, member.get("name", "")) if kind else member["value"]

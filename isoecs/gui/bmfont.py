"""AngelCode's BMFont format, in its text, XML and binary forms."""

import functools
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from xml.etree import ElementTree

import msgspec
import numpy as np

from isoecs.arrays import Pixels
from isoecs.assets import read_pixels
from isoecs.assets.files import find_file
from isoecs.assets.image import AREA_LIMIT
from isoecs.errors import ContentError
from isoecs.gui.fonts import LARGEST_TEXT, Font, Glyph
from isoecs.gui.pixels import premultiplied

LARGEST_FILE = 32 << 20

_Tag = tuple[str, dict[str, Any]]
_Offset = Annotated[int, msgspec.Meta(ge=-4096, le=4096)]
_Count = Annotated[int, msgspec.Meta(ge=0)]
_PAIR = re.compile(r'\b(\w+)\s*=\s*(?:"([^"]*)"|(\S*))')
_CHANNELS = {4: 0, 2: 1, 1: 2, 8: 3}  # from a packed glyph's `chnl`


class _Common(msgspec.Struct, rename="camel"):
    line_height: Annotated[int, msgspec.Meta(ge=1, le=4096)]
    base: _Offset
    packed: int = 0


class _Char(msgspec.Struct):
    id: int
    x: _Count
    y: _Count
    width: _Count
    height: _Count
    xoffset: _Offset
    yoffset: _Offset
    xadvance: _Offset
    page: int = 0
    chnl: int = 15


class _Kerning(msgspec.Struct):
    first: int
    second: int
    amount: _Offset


class _Face(NamedTuple):
    size: int
    common: _Common
    glyphs: dict[int, Glyph]
    kernings: dict[tuple[int, int], int]


def bitmap_font(path: str, size: int) -> Font:
    """The font at the whole multiple of its own size that is nearest to `size`, so that it stays sharp."""
    face = _read(path)
    zoom = max(round(size / face.size), 1)
    if zoom > 1 and zoom * face.common.line_height > 4 * LARGEST_TEXT:
        raise ContentError(f"{path}: at size {size} its lines would be over {4 * LARGEST_TEXT:,} pixels high")
    blank = Glyph(np.zeros((1, 1, 4), np.uint8), 0, 0, face.size // 3)
    missing = face.glyphs.get(-1) or face.glyphs.get(ord("?"), blank)

    def glyph(character: str) -> Glyph:
        pixels, left, top, advance = face.glyphs.get(
            ord(character), blank if character.isspace() else missing
        )
        return Glyph(
            pixels.repeat(zoom, axis=0).repeat(zoom, axis=1), left * zoom, top * zoom, advance * zoom
        )

    def kerning(first: str, second: str) -> int:
        return face.kernings.get((ord(first), ord(second)), 0) * zoom

    return Font(face.common.base * zoom, face.common.line_height * zoom, glyph, kerning)


@functools.lru_cache(16)
def _read(path: str) -> _Face:
    try:
        if Path(path).stat().st_size > LARGEST_FILE:
            raise ValueError(f"larger than the limit of {LARGEST_FILE >> 20} MB")
        return _assemble(_tags(Path(path).read_bytes()), Path(path).parent)
    except KeyError as error:
        raise ContentError(f"{path}: a bitmap font's page needs the field {error}") from None
    except (OSError, ValueError, struct.error, ElementTree.ParseError) as error:
        raise ContentError(f"{path}: cannot be read as a font: {getattr(error, 'strerror', error)}") from None


def _assemble(tags: Iterator[_Tag], folder: Path) -> _Face:
    size, common, pages, chars, kernings, stated, area = 0, None, {}, [], {}, 0, 0
    for name, fields in tags:
        if name == "info":
            size = abs(int(fields.get("size", 0)))
        elif name == "common":
            common = msgspec.convert(fields, _Common, strict=False)
        elif name == "page":
            if (page := find_file(fields["file"], folder, within=folder)) is None:
                raise ValueError(f'its page "{fields["file"]}" is not in its folder')
            pages[int(fields["id"])] = read_pixels(page)
            if (area := area + pages[int(fields["id"])].size // 4) > AREA_LIMIT:
                raise ValueError(f"its pages are past the limit of {AREA_LIMIT:,} pixels in all")
        elif name == "chars":
            stated = int(fields.get("count", 0))
        elif name == "char":
            chars.append(msgspec.convert(fields, _Char, strict=False))
        elif name == "kerning":
            pair = msgspec.convert(fields, _Kerning, strict=False)
            kernings[pair.first, pair.second] = pair.amount
    if common is None or not chars:
        raise ValueError('a BMFont file needs a "common" line and some "char" lines')
    if len(chars) < stated - 1:  # some exporters count one too many
        raise ValueError(f"it is cut short, with {len(chars)} of its {stated} characters")
    if not common.packed:
        pages = {number: _ink(page) for number, page in pages.items()}
    glyphs = {char.id: _cut(char, pages, common) for char in chars}
    return _Face(size or common.line_height, common, glyphs, kernings)


def _ink(page: Pixels) -> Pixels:
    """A page with no transparency is white on black, and its brightness is the coverage."""
    if page[..., 3].min() == 255:
        return np.repeat(page[..., :3].max(axis=2, keepdims=True), 4, axis=2)
    return premultiplied(page)


def _cut(char: _Char, pages: dict[int, Pixels], common: _Common) -> Glyph:
    if char.page not in pages:
        raise ValueError(f"character {char.id} is on page {char.page}, which is not listed")
    pixels = pages[char.page][char.y : char.y + char.height, char.x : char.x + char.width]
    if pixels.shape[:2] != (char.height, char.width):
        raise ValueError(f"character {char.id} lies outside its page")
    if not pixels.size:
        pixels = np.zeros((1, 1, 4), np.uint8)
    elif common.packed:
        pixels = pixels[..., [_CHANNELS[char.chnl]] * 4] if char.chnl in _CHANNELS else premultiplied(pixels)
    return Glyph(pixels, char.xoffset, char.yoffset - common.base, char.xadvance)


def _tags(data: bytes) -> Iterator[_Tag]:
    if data.startswith(b"BMF"):
        yield from _binary_tags(data)
    elif (text := data.decode("utf-8-sig").strip()).startswith("<"):
        yield from ((element.tag, element.attrib) for element in ElementTree.fromstring(text).iter())
    else:
        for line in filter(str.strip, text.splitlines()):
            # Some exporters end a line with letter=""", which is only a comment.
            pairs = _PAIR.findall(line.partition(" letter=")[0])
            yield line.split()[0], {key: quoted or bare for key, quoted, bare in pairs}


def _binary_tags(data: bytes) -> Iterator[_Tag]:
    if data[3:4] != b"\3":
        raise ValueError("only version 3 of the binary format is read")
    at = 4
    while at < len(data):
        kind, length = struct.unpack_from("<BI", data, at)
        block, at = data[at + 5 : at + 5 + length], at + 5 + length
        if len(block) < length:
            raise ValueError("it is cut short")
        if kind == 1:
            yield "info", {"size": struct.unpack_from("<h", block)[0]}
        elif kind == 2:
            line_height, base, bits = struct.unpack_from("<HH6xB", block)
            yield "common", {"lineHeight": line_height, "base": base, "packed": int(bits != 0)}
        elif kind == 3:
            for number, name in enumerate(block.decode().rstrip("\0").split("\0")):
                yield "page", {"id": number, "file": name}
        elif kind in (4, 5):
            tag, shape, layout = ("char", _Char, "<i4H3h2B") if kind == 4 else ("kerning", _Kerning, "<IIh")
            for values in struct.iter_unpack(layout, block):
                yield tag, dict(zip(shape.__struct_fields__, values, strict=True))

"""What Tiled's files hold, checked. Fields have the names and units of Tiled's JSON format."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from isoecs.arrays import Array
from isoecs.errors import ContentError

MAX_PIXELS = 10**8
MAX_CELL_INDEX = 500_000
ID_MASK = 2**28 - 1
FLIP_ACROSS, FLIP_DOWN, SWAP_AXES, TURN_120 = 8, 4, 2, 1

Raw = dict[str, Any]
"""A part of a file before it is checked, in the shape that the JSON format gives it."""
Properties = dict[str, Any]

# The bounds also keep out NaN and infinity.
Offset = Annotated[float, Meta(ge=-MAX_PIXELS, le=MAX_PIXELS)]
Count = Annotated[int, Meta(ge=0, le=ID_MASK)]
CellIndex = Annotated[int, Meta(ge=-MAX_CELL_INDEX, le=MAX_CELL_INDEX)]
Factor = Annotated[float, Meta(ge=-1000, le=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Alignment = Literal[
    "unspecified",
    "topleft",
    "top",
    "topright",
    "left",
    "center",
    "right",
    "bottomleft",
    "bottom",
    "bottomright",
]


class Point(Struct, frozen=True):
    x: Offset = 0.0
    y: Offset = 0.0


class ImageData(NamedTuple):
    source: Path | bytes
    """A file, or the bytes of an image that is embedded."""
    key_color: tuple[int, ...] | None
    """The colour that stands for clear."""


class Described(Struct, kw_only=True, eq=False):
    name: str = ""
    class_name: str = ""
    properties: Properties = {}


class ObjectData(Described):
    id: Count = 0
    x: Offset = 0.0
    y: Offset = 0.0
    width: Offset = 0.0
    height: Offset = 0.0
    rotation: Offset = 0.0
    opacity: Share = 1.0
    visible: bool = True
    point: bool = False
    ellipse: bool = False
    capsule: bool = False
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: Raw | None = None
    gid: Annotated[int, Meta(ge=-(2**31), lt=2**32)] = 0
    tile: Any = None
    """The TileRef that `gid` stands for."""


class Frame(Struct):
    tileid: Count
    duration: Count


class TileData(Described):
    id: Count
    image: Any = None
    """Its ImageData, in a collection of images. The next four fields choose a part of it."""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []
    shapes: list[ObjectData] = []


class TilesetGrid(Struct):
    """The space that collision shapes are drawn in."""

    orientation: str = "orthogonal"
    width: Count = 1
    height: Count = 1


class TilesetData(Described):
    path: Path
    tilewidth: Count = 0
    tileheight: Count = 0
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point = Point()
    objectalignment: Alignment = "unspecified"
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    grid: TilesetGrid = msgspec.field(default_factory=TilesetGrid)
    image: Any = None
    """Its ImageData, unless it is a collection of images."""
    tiles: dict[int, TileData] = {}


class TileRef(NamedTuple):
    tileset: TilesetData
    id: int
    flags: int

    @property
    def data(self) -> TileData:
        return self.tileset.tiles.get(self.id) or TileData(id=self.id)

    @property
    def image(self) -> ImageData | None:
        """Its own, or the sheet that it is on."""
        image: ImageData | None = self.data.image or self.tileset.image
        return image


class Chunk(Struct):
    width: Count
    height: Count
    data: Any
    x: CellIndex = 0
    y: CellIndex = 0


class Numbered(NamedTuple):
    """A tile layer's cells, [j, i]. Each is an index into `gids`, or -1."""

    cells: Array
    gids: list[int]


class LayerData(Described):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"]
    id: Count = 0
    visible: bool = True
    opacity: Share = 1.0
    tintcolor: str = ""
    mode: str = "normal"
    x: Offset = 0.0
    y: Offset = 0.0
    offsetx: Offset = 0.0
    offsety: Offset = 0.0
    parallaxx: Factor = 1.0
    parallaxy: Factor = 1.0

    numbered: Any = None
    """A tile layer's Numbered cells, the first of which is `origin`."""
    origin: tuple[int, int] = (0, 0)

    draworder: Literal["topdown", "index"] = "topdown"
    objects: list[ObjectData] = []

    image: Any = None
    repeatx: bool = False
    repeaty: bool = False

    layers: list["LayerData"] = []


class MapData(Described):
    path: Path
    tilewidth: Count
    tileheight: Count
    orientation: str
    width: Count = 0
    height: Count = 0
    infinite: bool = False
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    hexsidelength: Count = 0
    skewx: Offset = 0.0
    skewy: Offset = 0.0
    parallaxoriginx: Offset = 0.0
    parallaxoriginy: Offset = 0.0
    backgroundcolor: str = ""
    tilesets: dict[int, TilesetData] = {}
    """By first gid."""
    layers: list[LayerData] = []


def find_tile(tilesets: dict[int, TilesetData], gid: int) -> TileRef:
    """The tile that a global id stands for. Only the image tells whether its tileset has that many."""
    number = gid & ID_MASK
    first = -1
    for each in tilesets:
        if first < each <= number:
            first = each
    if first < 0:
        raise ContentError(f"gid {number} is in no tileset")
    return TileRef(tilesets[first], number - first, gid >> 28 & 15)


Checked = TypeVar("Checked")


def checked(raw: object, kind: type[Checked], name: str = "") -> Checked:
    """Convert a part of a file to `kind`, numbers that are written as text included."""
    try:
        return msgspec.convert(raw, kind, strict=False)
    except UnicodeError:
        raise ContentError("it has text that is not valid Unicode") from None
    except msgspec.ValidationError as error:
        cause, _, where = str(error).removesuffix("`").partition(" - at `$")
        cause = re.sub("`|, got `str`$", "", cause[0].lower() + cause[1:])
        cause = cause.replace("object missing required field", "missing").replace("invalid enum", "unknown")
        field = (name + where).lstrip(".")
        value = raw.get(field) if where and isinstance(raw, dict) else raw
        shown = f" is {value!r:.40}" if isinstance(value, str | int | float) else ""
        raise ContentError(f'"{field}"{shown}: {cause}' if field else cause) from None


def checked_parts(raws: object, name: str) -> list[Raw]:
    """There may be thousands of these lists, or thousands in one, which msgspec would copy."""
    if isinstance(raws, list) and all(isinstance(raw, dict) for raw in raws):
        return raws
    return checked(raws or [], list[Raw], name)

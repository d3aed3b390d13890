"""The JSON that Aseprite, TexturePacker and the baker write, and which frames its tags mean."""

import itertools
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec

from .decoding import DEPTH_RANGE
from .image import Box
from .sheet import DEFAULT_DURATION, Direction

FRAME_LIMIT = 100_000

# Aseprite names a frame "{title} ({layer}) #{tag} {frame}.{extension}", without the parts that do not apply.
_AFTER_TITLE = re.compile(r"( \(.*\))?( #.*?)?( \d+)?\.(aseprite|ase|png|gif)$")
_TRIANGLE_LIMIT = 1000  # to a frame
_Number = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]


class _Point(msgspec.Struct):
    x: _Number
    y: _Number


class Size(msgspec.Struct):
    w: int
    h: int


class Rectangle(Size):
    x: int
    y: int


class Frame(msgspec.Struct, rename="camel"):
    frame: Rectangle
    filename: str | int = ""
    rotated: bool = False
    sprite_source_size: Rectangle | None = None
    source_size: Size | None = None
    duration: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = DEFAULT_DURATION * 1000
    pivot: _Point | None = None
    anchor: _Point | None = None  # the pivot, as TexturePacker writes it for PixiJS
    vertices_uv: list[tuple[_Number, _Number]] = msgspec.field(default_factory=list, name="verticesUV")
    triangles: Annotated[list[tuple[int, int, int]], msgspec.Meta(max_length=_TRIANGLE_LIMIT)] = []

    def __post_init__(self) -> None:
        if not all(0 <= corner < len(self.vertices_uv) for corners in self.triangles for corner in corners):
            raise ValueError('a triangle has a corner that is not in "verticesUV"')


class _Tag(msgspec.Struct):
    name: str
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")
    direction: Direction = "forward"
    repeat: Annotated[int, msgspec.Meta(ge=0)] = 0


class SliceKey(msgspec.Struct):
    bounds: Rectangle
    frame: int = 0
    pivot: _Point | None = None


class Slice(msgspec.Struct):
    name: str
    keys: list[SliceKey] = []


class _Own(msgspec.Struct, forbid_unknown_fields=True):
    anchor: tuple[_Number, _Number] | None = None
    box: Box | None = None
    depth_range: tuple[_Number, _Number] = DEPTH_RANGE
    facings: Annotated[int, msgspec.Meta(ge=1, le=FRAME_LIMIT)] = 1
    clips: list[str] = []


class _Meta(msgspec.Struct, rename="camel"):
    app: str = ""
    image: str = ""
    frame_tags: list[_Tag] = []
    slices: list[Slice] = []
    isoecs: _Own = msgspec.field(default_factory=_Own)


class _Page(msgspec.Struct):
    image: str
    frames: list[Frame]


class Document(msgspec.Struct):
    frames: list[Frame] | dict[str, Frame] = []
    textures: list[_Page] = []  # in place of the frames, as TexturePacker writes for Phaser
    meta: _Meta = msgspec.field(default_factory=_Meta)
    animations: dict[str, list[str]] = {}


def tag_spans(keys: Sequence[str], tags: Sequence[_Tag]) -> Iterator[tuple[_Tag, Sequence[int]]]:
    """The frames of each tag. Split by tags, a sheet names its frames for them and `from` and `to` mislead."""
    named: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, key in enumerate(keys):
        parts = key.rpartition(".")[0].split(" #", 4)  # a title or a tag may hold that mark too
        for at in range(1, len(parts)):
            named[" #".join(parts[at:])].append(index)
    tags = [tag for tag in tags if tag.last != tag.first - 1]  # "Ignore Empty" has left these no frames
    for tag, start in zip(tags, _tag_starts(keys, tags), strict=True):
        count = tag.last - tag.first + 1
        if count == 1 and named.get(tag.name):  # a lone frame has no number
            yield tag, [named[tag.name].popleft()]
        elif named.get(f"{tag.name} 0"):
            found = (named.get(f"{tag.name} {number}") for number in range(min(count, len(keys))))
            yield tag, [each.popleft() for each in found if each]
        else:
            yield tag, range(start + tag.first, start + tag.last + 1)


def _tag_starts(keys: Sequence[str], tags: Sequence[_Tag]) -> list[int]:
    """The frame from which each tag counts. In a sheet of several sprites, each one's tags count from 0.

    The file does not say whose a tag is. But frames are named after their sprite, and a sprite's tags are
    listed together and in order: so a tag that goes back belongs to the next sprite that is long enough.
    """
    titles = [_AFTER_TITLE.sub("", key) if "." in key else "" for key in keys]
    starts = [index for index, title in enumerate(titles) if not index or title != titles[index - 1]]
    lengths = [end - start for start, end in itertools.pairwise([*starts, len(keys)])]
    for nested in (False, True):  # whether a tag may begin with the one before it, and lie inside it
        sprite, found = -1, []
        for before, tag in itertools.pairwise([_Tag("", len(keys), 0), *tags]):
            if tag.first < before.first or (
                tag.first == before.first and not (nested and tag.last < before.last)
            ):
                sprite = next((at for at in range(sprite + 1, len(starts)) if tag.last < lengths[at]), -1)
            if sprite < 0 or tag.last >= lengths[sprite]:
                break
            found.append(starts[sprite])
        else:
            return found
    return [0] * len(tags)  # they are not numbered sprite by sprite

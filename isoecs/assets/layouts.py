"""The layouts of sheets: plain grids, and the JSON that Aseprite, TexturePacker and the baker write."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from isoecs.errors import ContentError, InvalidValueError

from .atlas import Cut
from .decoding import DEPTH_RANGE, IMAGE_SUFFIXES, strip_image_suffix
from .files import find_file, read_text
from .image import Anchor, Box, checked_box
from .sheet import DEFAULT_DURATION, Direction, Sheet, Tag

JSON_LIMIT = 64 * 2**20
FRAME_LIMIT = 100_000
TAGGED_LIMIT = 10 * FRAME_LIMIT
"""The frames of all of a sheet's tags together, and the facings of all its clips."""

_FRAME_NUMBER = re.compile(r"( \(.*\))?( #.*?)?( \d+)?\.(aseprite|ase|png|gif)$")  # with its layer and tag
_TRIANGLE_LIMIT = 1000  # to a frame
_Number = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]


class _Point(msgspec.Struct):
    x: _Number
    y: _Number


class _Size(msgspec.Struct):
    w: int
    h: int


class _Rectangle(_Size):
    x: int
    y: int


class _Frame(msgspec.Struct, rename="camel"):
    frame: _Rectangle
    filename: str | int = ""
    rotated: bool = False
    sprite_source_size: _Rectangle | None = None
    source_size: _Size | None = None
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


class _SliceKey(msgspec.Struct):
    bounds: _Rectangle
    frame: int = 0
    pivot: _Point | None = None


class _Slice(msgspec.Struct):
    name: str
    keys: list[_SliceKey] = []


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
    slices: list[_Slice] = []
    isoecs: _Own = msgspec.field(default_factory=_Own)


class _Page(msgspec.Struct):
    image: str
    frames: list[_Frame]


class _Document(msgspec.Struct):
    frames: list[_Frame] | dict[str, _Frame] = []
    textures: list[_Page] = []  # in place of the frames, as TexturePacker writes for Phaser
    meta: _Meta = msgspec.field(default_factory=_Meta)
    animations: dict[str, list[str]] = {}


class Layout(NamedTuple):
    sheet: Sheet
    cuts: dict[str, Cut]
    image: Path
    box: Box | None = None
    depth_range: tuple[float, float] = DEPTH_RANGE


def grid_layout(
    name: str,
    path: Path,
    size: tuple[int, int],
    cell: tuple[int, int],
    margin: int,
    spacing: int,
    duration: float,
    tags: Mapping[str, Iterable[int]],
) -> Layout:
    """Frames of one size, numbered along the rows."""
    whole_numbers = len(cell) == 2 and all(isinstance(each, int) for each in (*cell, margin, spacing))
    if not whole_numbers or min(cell) < 1 or min(margin, spacing) < 0:
        raise InvalidValueError(
            f"{path}: no grid has frames of {cell}, margin {margin} and spacing {spacing}"
        )
    if not 0 < duration < 1e6:
        raise InvalidValueError(f"{path}: a frame's duration must be above 0 seconds, not {duration!r}")
    (width, height), whole = cell, (cell[0], cell[1])
    xs = range(margin, size[0] - width + 1, width + spacing)
    ys = range(margin, size[1] - height + 1, height + spacing)
    if not 0 < len(xs) * len(ys) <= FRAME_LIMIT:
        raise ContentError(
            f"{path}: its {size[0]} x {size[1]} pixels hold {len(xs) * len(ys):,} frames of {cell},"
            f" not 1 to {FRAME_LIMIT:,}"
        )
    places = [(x, y) for y in ys for x in xs]
    cuts = {f"{name}/{index}": Cut(place, whole, (0, 0), whole) for index, place in enumerate(places)}
    frames, durations = tuple(cuts), (duration,) * len(cuts)
    made = {key: _tag(path, key, list(indices), frames, durations) for key, indices in tags.items()}
    return Layout(Sheet(name, str(path), frames, durations, made), cuts, path)


def is_sheet(path: Path) -> bool:
    """Whether JSON is meant as a sheet. This goes by the text, so that a broken one is still reported."""
    with path.open("rb") as file:
        text = file.read(min(path.stat().st_size, JSON_LIMIT)).replace(
            b"\0", b""
        )  # so that UTF-16 is reported too
    return bool(
        re.search(rb'"frames"\s*:\s*[\[{]', text) and re.search(rb'"frame"\s*:\s*{|"frameTags"', text)
    )


def json_layout(name: str, path: Path, within: Path | None) -> Layout:
    try:
        document = msgspec.json.decode(read_text(path, JSON_LIMIT), type=_Document, strict=False)
        box = checked_box(document.meta.isoecs.box)
    except (msgspec.DecodeError, InvalidValueError, RecursionError) as error:
        raise ContentError(f"{path}: cannot read the sheet: {error}") from None
    meta, own = document.meta, document.meta.isoecs
    if len(document.textures) > 1:
        raise ContentError(f"{path}: it has {len(document.textures)} pages; export a JSON file for each")
    for page in document.textures:
        document.frames, meta.image = page.frames, page.image
    if isinstance(document.frames, dict):
        keys, listed = list(document.frames), list(document.frames.values())
    else:
        keys, listed = [str(frame.filename) for frame in document.frames], document.frames
    if not 0 < len(listed) <= FRAME_LIMIT:
        raise ContentError(f"{path}: a sheet needs 1 to {FRAME_LIMIT:,} frames, not {len(listed):,}")
    tagged = sum(min(max(tag.last - tag.first, 0), len(listed)) + 1 for tag in meta.frame_tags)
    if max(tagged, len(own.clips) * own.facings) > TAGGED_LIMIT:
        raise ContentError(f"{path}: its tags or clips are past the limit of {TAGGED_LIMIT:,} frames in all")

    labels = [strip_image_suffix(key) for key in keys]
    if re.search("aseprite|libresprite", meta.app, re.IGNORECASE) or len(set(labels) - {""}) < len(labels):
        labels = [str(index) for index in range(len(labels))]
    frames = tuple(f"{name}/{label}" for label in labels)
    durations = tuple(frame.duration / 1000 for frame in listed)
    anchor = own.anchor or _slice_pivot(meta.slices)
    cuts = {frame: _cut(each, anchor) for frame, each in zip(frames, listed, strict=True)}

    tags: dict[str, Tag] = {}
    free_tag = _unused(tags)
    for tag, span in _tag_spans(keys, meta.frame_tags):
        made = _tag(path, tag.name, span, frames, durations, tag.direction, tag.repeat)
        tags[free_tag(tag.name)] = made
    indices = {key: index for index, key in enumerate(keys)}
    for key, members in document.animations.items():
        if missing := [member for member in members if member not in indices]:
            raise ContentError(f'{path}: animation "{key}": the sheet has no frame "{missing[0]}"')
        tags[free_tag(key)] = _tag(path, key, [indices[member] for member in members], frames, durations)

    slices: dict[str, str] = {}
    free_slice, free_image = _unused(slices), _unused(cuts)
    for each in meta.slices:
        # A key with no area hides its slice from that frame on.
        shown = (key for key in each.keys if min(key.bounds.w, key.bounds.h) > 0)
        if first := next((key for key in shown if 0 <= key.frame < len(frames)), None):
            image = slices[free_slice(each.name)] = free_image(f"{name}/{each.name}")
            cuts[image] = _slice_cut(cuts[frames[first.frame]], first)

    plain = Sheet(name, str(path), frames, durations, tags)
    clips = {
        clip: tuple(plain.tag(f"{clip}/{facing}") for facing in range(own.facings)) for clip in own.clips
    }
    sheet = Sheet(name, str(path), frames, durations, tags, slices, own.facings, clips)
    return Layout(sheet, cuts, _find_image(path, meta.image, within), box, own.depth_range)


def _find_image(path: Path, stated: str, within: Path | None) -> Path:
    """The image that the sheet names or, since files get renamed, the one named like the sheet."""
    stems = dict.fromkeys((path.stem, path.stem.rsplit(".", 1)[0]))
    for reference in (stated, *(stem + suffix for stem in stems for suffix in IMAGE_SUFFIXES)):
        if found := find_file(reference, path.parent, within):
            return found
    place = f' in "{within}"' if within else ""
    raise ContentError(f'{path}: its image "{stated or path.stem + ".png"}" is not found{place}')


def _cut(frame: _Frame, anchor: Anchor | None) -> Cut:
    packed = frame.frame
    kept = frame.sprite_source_size or _Rectangle(packed.w, packed.h, 0, 0)
    width, height = min(kept.w, packed.w), min(kept.h, packed.h)
    # Aseprite counts its inner padding in the packed rectangle, but not in the trimmed one.
    padding = (packed.w - width) // 2, (packed.h - height) // 2
    pad_x, pad_y = padding[::-1] if frame.rotated else padding
    whole = frame.source_size or _Size(kept.x + width, kept.y + height)
    if not anchor and (pivot := frame.pivot or frame.anchor):
        anchor = pivot.x * whole.w, pivot.y * whole.h
    place = packed.x + pad_x, packed.y + pad_y
    triangles = tuple(tuple(frame.vertices_uv[corner] for corner in corners) for corners in frame.triangles)
    return Cut(place, (width, height), (kept.x, kept.y), (whole.w, whole.h), anchor, frame.rotated, triangles)


def _slice_pivot(slices: Sequence[_Slice]) -> Anchor | None:
    """The sheet's anchor: the pivot of the only slice that has one, or of the slice that is named for it."""
    keys = {each.name.lower(): each.keys[0] for each in slices if each.keys and each.keys[0].pivot}
    for name, key in keys.items():
        if key.pivot and (len(keys) == 1 or name in ("anchor", "pivot", "origin")):
            return key.bounds.x + key.pivot.x, key.bounds.y + key.pivot.y
    return None


def _slice_cut(frame: Cut, key: _SliceKey) -> Cut:
    """A slice is given in the untrimmed frame; only what overlaps the trimmed part is on the page."""
    bounds = key.bounds
    x, y = bounds.x - frame.offset[0], bounds.y - frame.offset[1]
    left, top = max(x, 0), max(y, 0)
    width, height = min(x + bounds.w, frame.kept[0]) - left, min(y + bounds.h, frame.kept[1]) - top
    size, anchor = (bounds.w, bounds.h), (key.pivot.x, key.pivot.y) if key.pivot else None
    if width <= 0 or height <= 0:
        return Cut((0, 0), (0, 0), (0, 0), size, anchor)
    across, down = (frame.kept[1] - top - height, left) if frame.rotated else (left, top)
    place = frame.place[0] + across, frame.place[1] + down
    return Cut(place, (width, height), (left - x, top - y), size, anchor, frame.rotated)


def _tag_spans(keys: Sequence[str], tags: Sequence[_Tag]) -> Iterator[tuple[_Tag, range]]:
    """The frames of each tag. Split by tags, a sheet names its frames for them and `from` and `to` mislead."""
    named: dict[str, list[int]] = {}
    for index, key in enumerate(keys):
        if "#" in key and (found := _FRAME_NUMBER.search(key)) and found[2]:
            named.setdefault(found[2][2:], []).append(index)
    tags = [tag for tag in tags if tag.last != tag.first - 1]  # "Ignore Empty" has left these no frames
    for tag, start in zip(tags, _tag_starts(keys, tags), strict=True):
        first, count = start + tag.first, tag.last - tag.first + 1
        if len(own := named.get(tag.name, [])) == count and own[-1] - own[0] == count - 1:
            first = own[0]
        yield tag, range(first, first + count)


def _tag_starts(keys: Sequence[str], tags: Sequence[_Tag]) -> list[int]:
    """The frame from which each tag counts. In a sheet of several sprites, each one's tags count from 0.

    The file does not say whose a tag is. But frames are named after their sprite, and a sprite's tags are
    listed together and in order: so a tag that goes back belongs to the next sprite that is long enough.
    """
    titles = [_FRAME_NUMBER.sub("", key) if "." in key else "" for key in keys]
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


def _tag(
    path: Path,
    name: str,
    indices: Sequence[int],
    frames: Sequence[str],
    durations: Sequence[float],
    direction: Direction = "forward",
    repeat: int = 0,
) -> Tag:
    if not indices:
        raise ContentError(f'{path}: tag "{name}" has no frames')
    for index in indices:
        if index not in range(len(frames)):
            raise ContentError(
                f'{path}: tag "{name}" needs frame {index}, but they run from 0 to {len(frames) - 1}'
            )
    order = indices[::-1] if direction.endswith("reverse") else indices
    return Tag(tuple(frames[at] for at in order), tuple(durations[at] for at in order), direction, repeat)


def _unused(taken: Mapping[str, object]) -> Callable[[str], str]:
    """Names may repeat in a file, and none is to be lost: the second "walk" becomes "walk 2"."""
    counts: dict[str, int] = {}

    def free(name: str) -> str:
        found = name
        while found in taken:
            counts[name] = counts.get(name, 1) + 1
            found = f"{name} {counts[name]}"
        return found

    return free

"""The layouts of sheets: where the frames of a plain grid, or of an exported sheet, are."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from isoecs.errors import ContentError, InvalidValueError

from .atlas import Cut
from .decoding import DEPTH_RANGE, IMAGE_SUFFIXES, read_size, strip_image_suffix
from .exports import FRAME_LIMIT, Document, Frame, Rectangle, Size, Slice, SliceKey, tag_spans
from .files import find_file, read_text
from .image import Anchor, Box, checked_box
from .sheet import Direction, Sheet, Tag

JSON_LIMIT = 64 * 2**20
TAGGED_LIMIT = 10 * FRAME_LIMIT
"""The frames of all of a sheet's tags together, and the facings of all its clips."""


class Layout(NamedTuple):
    sheet: Sheet
    cuts: dict[str, Cut]
    image: Path
    box: Box | None = None
    depth_range: tuple[float, float] = DEPTH_RANGE

    def page_size(self) -> tuple[int, int]:
        """From the image's header. Raises if a frame is off it."""
        width, height = read_size(self.image)
        for name, cut in self.cuts.items():
            left, top, right, bottom = cut.bounds
            if not (0 <= left <= right <= width and 0 <= top <= bottom <= height):
                place = f"x {left}..{right}, y {top}..{bottom}"
                raise self.fault(
                    name, f"it covers {place}, which is outside {self.image.name} ({width} x {height})"
                )
        return width, height

    def fault(self, name: str, cause: object) -> ContentError:
        frame = name.removeprefix(f"{self.sheet.name}/")
        return ContentError(f'{self.sheet.origin}: frame "{frame}": {cause}')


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
    sheet = Sheet(name, str(path), tuple(cuts), (duration,) * len(cuts))
    made = {key: _tag(sheet, key, list(indices)) for key, indices in tags.items()}
    return Layout(replace(sheet, tags=made), cuts, path)


def is_sheet(path: Path) -> bool:
    """Whether JSON is meant as a sheet. This goes by the text, so that a broken one is still reported."""
    with path.open("rb") as file:
        text = file.read(min(path.stat().st_size, JSON_LIMIT))
    text = text.replace(b"\0", b"")  # so that UTF-16 is reported too
    return bool(
        re.search(rb'"frames"\s*:\s*[\[{]', text) and re.search(rb'"frame"\s*:\s*{|"frameTags"', text)
    )


def json_layout(name: str, path: Path, within: Path | None) -> Layout:
    document, keys, listed = _read(path)
    meta, own = document.meta, document.meta.isoecs
    labels = [strip_image_suffix(key) for key in keys]
    if re.search("aseprite|libresprite", meta.app, re.IGNORECASE) or len(set(labels) - {""}) < len(labels):
        labels = [str(index) for index in range(len(labels))]
    frames = tuple(f"{name}/{label}" for label in labels)
    anchor = own.anchor or _slice_pivot(meta.slices)
    cuts = {frame: _cut(each, anchor) for frame, each in zip(frames, listed, strict=True)}

    slices: dict[str, str] = {}
    free_slice, free_image = _unused(slices), _unused(cuts)
    for each in meta.slices:
        # A key with no area hides its slice from that frame on.
        shown = (key for key in each.keys if min(key.bounds.w, key.bounds.h) > 0)
        if first := next((key for key in shown if 0 <= key.frame < len(frames)), None):
            image = slices[free_slice(each.name)] = free_image(f"{name}/{each.name}")
            cuts[image] = _slice_cut(cuts[frames[first.frame]], first)

    sheet = Sheet(name, str(path), frames, tuple(frame.duration / 1000 for frame in listed), slices=slices)
    sheet = replace(sheet, tags=_tags(document, keys, sheet), facings=own.facings)
    clips = {
        clip: tuple(sheet.tag(f"{clip}/{facing}") for facing in range(own.facings)) for clip in own.clips
    }
    page = _find_image(path, meta.image, within)
    layout = Layout(replace(sheet, clips=clips), cuts, page, own.box, own.depth_range)
    for image, cut in cuts.items():
        try:
            cut.check()
        except InvalidValueError as error:
            raise layout.fault(image, error) from None
    return layout


def _read(path: Path) -> tuple[Document, list[str], list[Frame]]:
    """With its frames and their names, wherever it has them."""
    try:
        document = msgspec.json.decode(read_text(path, JSON_LIMIT), type=Document, strict=False)
        meta, own = document.meta, document.meta.isoecs
        own.box = checked_box(own.box)
    except (msgspec.DecodeError, InvalidValueError, RecursionError) as error:
        raise ContentError(f"{path}: cannot read the sheet: {error}") from None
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
    return document, keys, listed


def _tags(document: Document, keys: list[str], sheet: Sheet) -> dict[str, Tag]:
    tags: dict[str, Tag] = {}
    free = _unused(tags)
    for tag, span in tag_spans(keys, document.meta.frame_tags):
        tags[free(tag.name)] = _tag(sheet, tag.name, span, tag.direction, tag.repeat)
    indices = {key: index for index, key in enumerate(keys)}
    for key, members in document.animations.items():
        if missing := [member for member in members if member not in indices]:
            raise ContentError(f'{sheet.origin}: animation "{key}": the sheet has no frame "{missing[0]}"')
        tags[free(key)] = _tag(sheet, key, [indices[member] for member in members])
    return tags


def _find_image(path: Path, stated: str, within: Path | None) -> Path:
    """The image that the sheet names or, since files get renamed, the one named like the sheet."""
    stems = dict.fromkeys((path.stem, path.stem.rsplit(".", 1)[0]))
    for reference in (stated, *(stem + suffix for stem in stems for suffix in IMAGE_SUFFIXES)):
        if found := find_file(reference, path.parent, within):
            return found
    place = f' in "{within}"' if within else ""
    raise ContentError(f'{path}: its image "{stated or path.stem + ".png"}" is not found{place}')


def _cut(frame: Frame, anchor: Anchor | None) -> Cut:
    packed = frame.frame
    kept = frame.sprite_source_size or Rectangle(packed.w, packed.h, 0, 0)
    width, height = min(kept.w, packed.w), min(kept.h, packed.h)
    # Aseprite counts its inner padding in the packed rectangle, but not in the trimmed one.
    padding = (packed.w - width) // 2, (packed.h - height) // 2
    pad_x, pad_y = padding[::-1] if frame.rotated else padding
    whole = frame.source_size or Size(kept.x + width, kept.y + height)
    if not anchor and (pivot := frame.pivot or frame.anchor):
        anchor = pivot.x * whole.w, pivot.y * whole.h
    place = packed.x + pad_x, packed.y + pad_y
    triangles = tuple([tuple(frame.vertices_uv[at] for at in corners) for corners in frame.triangles])
    return Cut(place, (width, height), (kept.x, kept.y), (whole.w, whole.h), anchor, frame.rotated, triangles)


def _slice_pivot(slices: Sequence[Slice]) -> Anchor | None:
    """The sheet's anchor: the pivot of the only slice that has one, or of the slice that is named for it."""
    keys = {each.name.lower(): each.keys[0] for each in slices if each.keys and each.keys[0].pivot}
    for name, key in keys.items():
        if key.pivot and (len(keys) == 1 or name in ("anchor", "pivot", "origin")):
            return key.bounds.x + key.pivot.x, key.bounds.y + key.pivot.y
    return None


def _slice_cut(frame: Cut, key: SliceKey) -> Cut:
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


def _tag(
    sheet: Sheet, name: str, indices: Sequence[int], direction: Direction = "forward", repeat: int = 0
) -> Tag:
    path, frames, durations = sheet.origin, sheet.frames, sheet.durations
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

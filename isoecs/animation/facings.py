"""Which of a sheet's tags shows a clip from which side.

A bearing is in sixteenths of a turn along the ground, clockwise from the right of the screen.
"""

import re
import typing
from collections import defaultdict
from collections.abc import Sequence
from math import cos, sin, tau
from typing import NamedTuple

from isoecs.assets import Sheet
from isoecs.errors import NotFoundError, unknown

from .sets import AnimationSet, ClipRule, Facing

POINTS: tuple[Facing, ...] = typing.get_args(Facing)
TURN = len(POINTS)

_FIRST_NUMBERED = POINTS.index("se")  # where +x points, as the baker sees it
_LEEWAY = 0.05  # by which a facing wins a tie, so that a heading along a grid's axis never flickers
_WORDS = {"north|up|back": "n", "south|down|front": "s", "east|right|side": "e", "west|left": "w"}
_WORD = "|".join(_WORDS)
_BREAK = r"[-_ /.:]+|(?<=[a-z])(?=[A-Z\d])"
_SUFFIX = re.compile(rf"(.+?)(?:{_BREAK})((?i:(?:(?:{_WORD})[-_ ]?){{1,3}}|[nesw]{{1,3}})|\d{{1,3}})")


class View(NamedTuple):
    bearing: float | None
    """None for a clip that looks the same whatever the heading."""
    tag: str | None
    """None for all the frames of a sheet that has no tags."""
    flip: bool = False


def views_of(sheet: Sheet, rules: AnimationSet, clip: str) -> list[View]:
    """A clip's facings, by bearing."""
    tags = rules.clips.get(clip, ClipRule()).tags or clip
    if isinstance(tags, dict):
        views = [View(POINTS.index(facing), tag) for facing, tag in tags.items()]
    elif tags in sheet.clips:
        count = sheet.facings
        bearings = [None] if count == 1 else _evenly(count)
        return sorted(View(bearing, f"{tags}/{number}") for number, bearing in enumerate(bearings))
    elif tags in sheet.tags or not (tags or sheet.tags):
        return [View(None, tags or None)]
    elif not (views := _by_convention(sheet, rules.numbering).get(tags, [])):
        known = [name for name in clip_names(sheet, rules) if name != tags]
        raise NotFoundError(f"{sheet.origin}: {unknown('clip or tag', tags, known)}")
    found = {view.bearing: view for view in views}
    for bearing, tag, _ in views if rules.mirror else ():
        opposite = (TURN / 2 - (bearing or 0)) % TURN
        found.setdefault(opposite, View(opposite, tag, flip=True))
    return sorted(found.values())


def clip_names(sheet: Sheet, rules: AnimationSet) -> list[str]:
    """All that can be played, in the sheet's order. The tags of one clip's facings count as that clip."""
    owners = {
        view.tag: clip for clip, views in _by_convention(sheet, rules.numbering).items() for view in views
    }
    return list(dict.fromkeys([*rules.clips, *(sheet.clips or [owners.get(tag, tag) for tag in sheet.tags])]))


def boundaries(bearings: Sequence[float]) -> list[float]:
    """Where each of these ascending bearings gives way to the next. The last gives way to the first."""
    return [
        (one + other) / 2 + (_LEEWAY if _appeal(one) > _appeal(other) else -_LEEWAY)
        for one, other in zip(bearings, [*bearings[1:], bearings[0] + TURN], strict=True)
    ]


def nearest_point(bearing: float) -> Facing:
    return POINTS[round(bearing) % TURN]


def _appeal(bearing: float) -> tuple[float, ...]:
    """A side view beats others, since foreshortening flattens a diagonal; then a face beats a back."""
    across, down = cos(bearing / TURN * tau), sin(bearing / TURN * tau)
    return round(abs(across), 6), round(down, 6), across


def _evenly(count: int) -> list[float]:
    return [(_FIRST_NUMBERED + number * TURN / count) % TURN for number in range(count)]


def _by_convention(sheet: Sheet, numbering: Sequence[Facing]) -> dict[str, list[View]]:
    """The clips that tags such as "walk_ne", "walk-down", "walkLeft" and "walk_3" add up to."""
    clips: defaultdict[str, list[View]] = defaultdict(list)
    numbered: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for tag in sheet.tags:
        if not (found := _SUFFIX.fullmatch(tag)):
            continue
        clip, suffix = found[1], found[2].lower()
        for words, letter in _WORDS.items():
            suffix = re.sub(rf"({words})[-_ ]?", letter, suffix)
        if suffix.isdecimal():
            numbered[clip][int(suffix)] = tag
        elif point := next((each for each in (suffix, suffix[::-1]) if each in POINTS), None):
            clips[clip].append(View(POINTS.index(point), tag))
    for clip, tags in numbered.items():
        numbers = sorted(tags)
        is_run = numbers[0] in (0, 1) and numbers[-1] - numbers[0] == len(numbers) - 1
        if clip not in clips and is_run and len(numbers) in ([len(numbering)] if numbering else [4, 8, 16]):
            bearings = [*map(POINTS.index, numbering)] or _evenly(len(numbers))
            clips[clip] = [View(bearing, tags[n]) for bearing, n in zip(bearings, numbers, strict=True)]
    return clips

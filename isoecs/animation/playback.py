"""The kernels that play clips, and the records that they read."""

import math

import numpy as np

from isoecs.arrays import Array, Record
from isoecs.jit import inline, kernel
from isoecs.render.records import record

NO_CLIP = -1
FREE = -1
"""The flip of a clip without facings, which leaves `Sprite.flip` to the game."""
_SLACK = 1e-6  # seconds; six sixtieths add up to a hair under a tenth

CLIP = record(("f8", "length"), ("i4", "first", "end"))
"""Its run of tracks, and the seconds that the longest lasts."""
TRACK = record(
    ("f8", "low", "high"),  # the angles that it serves, clockwise from the right of the screen
    ("f8", "period", "length"),  # the seconds until its steps repeat, and until it ends
    ("i4", "first", "end", "flip"),
)
"""A clip from one side."""
STEP = record(("f8", "until"), ("i4", "image", "frame", "cues"))
"""One frame's turn. `cues` counts the track's events up to and with its own."""
PLAYHEAD = record(
    ("f8", "time", "due"),  # as it was left, and when its frame is next to change
    ("f8", "low", "high"),  # the headings between which its facing holds
    ("i4", "clip", "track", "image", "flip"),
)
NEWS = record(("i8", "row", "track", "first", "end"), ("?", "finished"))
"""The cues that a row has passed in one tick, numbered on from one period to the next."""


@kernel
def find_stale(
    rows: Array,
    present: Array,
    codes: tuple[Array, ...],
    reverse: Array,
    known: Array,
    heads: Array,
    stale: Array,
) -> tuple[int, bool]:
    """Of rows that were written, list those that ask for another clip. Also say if any came or went."""
    count, turnover = 0, False
    for row in rows:
        head = heads[row]
        turnover |= present[row] != (head.clip != NO_CLIP)
        head.low = head.high = head.due = -1
        differs = head.clip == NO_CLIP or reverse[row] != known[row, len(codes)]
        for field in range(len(codes)):
            differs |= codes[field][row] != known[row, field]
        if not present[row]:
            head.clip = NO_CLIP
        elif differs:
            stale[count] = row
            count += 1
    return count, turnover


@kernel
def play(
    rows: Array,
    dt: float,
    animations: tuple[Array, Array, Array, Array],
    sprites: tuple[Array, Array],
    transforms: tuple[Array, Array, float],
    heads: Array,
    reels: tuple[Array, Array, Array],
    changed: Array,
    news: Array,
) -> tuple[int, int]:
    """Move time on, and write each new frame to its Sprite. Returns the counts of changes and of news."""
    (times, speeds, frames, finished), (images, flips) = animations, sprites
    (placed, headings, turn), (clips, tracks, steps) = transforms, reels
    changes = reports = 0
    for row in rows:
        head, before = heads[row], times[row]
        heading = headings[row] if placed[row] else 0.0
        now = times[row] = head.time = before if finished[row] else before + dt * speeds[row]
        is_facing = head.low <= heading < head.high
        is_shown = images[row] == head.image and (head.flip == FREE or flips[row] == head.flip)
        if now < head.due and is_facing and is_shown:
            continue

        if not is_facing:
            _face(head, clips[head.clip], tracks, heading, turn)
        track = tracks[head.track]
        is_over = now + _SLACK >= track.length
        at, periods, cues = _locate(track, steps, now)
        step = steps[at]
        head.due = np.inf if is_over else periods * track.period + step.until - 2 * _SLACK
        if is_over:
            times[row] = head.time = clips[head.clip].length
        if now > before:
            first = _locate(track, steps, before)[2] if cues and before > 0 else 0
            if first < cues or is_over:
                report = news[reports]
                report.row, report.track, report.first, report.end = row, head.track, first, cues
                report.finished = is_over
                reports += 1
        elif now == 0:
            head.due = _SLACK * _SLACK  # the first frame's events are still to come
        if is_over and not (finished[row] or now > before):
            head.due = -1  # it is for a tick to announce the end
        finished[row] = is_over and (finished[row] or now > before)

        frames[row], head.image, head.flip = step.frame, step.image, track.flip
        if images[row] != step.image or (track.flip != FREE and flips[row] != track.flip):
            images[row] = step.image
            if track.flip != FREE:
                flips[row] = track.flip != 0
            changed[changes] = row
            changes += 1
    return changes, reports


@inline
def _face(head: Record, clip: Record, tracks: Array, heading: float, turn: float) -> None:
    angle = heading + turn
    angle -= np.floor((angle - tracks[clip.first].low) / math.tau) * math.tau
    head.track = clip.first
    while head.track < clip.end - 1 and angle >= tracks[head.track].high:
        head.track += 1
    track = tracks[head.track]
    leeway = np.inf if track.flip == FREE else 0.0
    head.low, head.high = heading - (angle - track.low) - leeway, heading + (track.high - angle) + leeway


@inline
def _locate(track: Record, steps: Array, time: float) -> tuple[int, float, int]:
    """The step that shows at a time, and how many whole periods and cues have gone by."""
    time = min(time + _SLACK, track.length - _SLACK)
    periods = np.floor(time / track.period)
    time -= periods * track.period
    low, high = track.first, track.end - 1
    while low < high:
        middle = (low + high) // 2
        if time < steps[middle].until:
            high = middle
        else:
            low = middle + 1
    return low, periods, int(periods) * steps[track.end - 1].cues + steps[low].cues

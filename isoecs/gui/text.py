"""Breaking text into lines. Colour and weight come from Span objects: no string is ever read as markup."""

import bisect
import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from isoecs.errors import InvalidValueError
from isoecs.gui.fonts import Font
from isoecs.gui.pixels import Paint, Rgba, rgba
from isoecs.gui.style import Style

LONGEST_TEXT = 200_000
"""Characters in one label."""

_UNSEEN = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\ud800-\udfff\ufeff]")
_BREAK_AFTER = re.compile(r" +|(?<=\w)-(?=\w)")


@dataclass(frozen=True)
class Span:
    """A stretch of text that differs from the rest of its label."""

    text: str
    color: Paint | None = None
    bold: bool = False
    italic: bool = False
    size: float | None = None

    def __post_init__(self) -> None:
        if self.color is not None:
            object.__setattr__(self, "color", rgba(self.color))


RichText = str | Span | Sequence[str | Span]


class Piece(NamedTuple):
    x: int
    font: Font
    text: str
    color: Rgba | None


class Line(NamedTuple):
    top: int
    baseline: int
    width: int
    pieces: tuple[Piece, ...]


class Block(NamedTuple):
    width: int
    height: int
    lines: tuple[Line, ...]


def spans(text: RichText) -> tuple[Span, ...]:
    parts = text if isinstance(text, list | tuple) else [text]
    return tuple(part if isinstance(part, Span) else Span(str(part)) for part in parts)


def plain(text: RichText) -> str:
    return "".join(span.text for span in spans(text))


def printable(text: str) -> str:
    """With accents joined to their letters, and without control codes other than line feeds."""
    return _UNSEEN.sub("", unicodedata.normalize("NFC", text).replace("\t", "    "))


def lay_out(
    text: RichText,
    style: Style,
    width: float = math.inf,
    *,
    size: float | None = None,
    bold: bool = False,
    font: str | None = None,
) -> Block:
    """Break at line feeds, and to fit `width` pixels: at spaces and hyphens, or else inside a word."""
    if type(text) is str and len(text) <= LONGEST_TEXT:
        return _lay_out(((text, style.font(size, bold, False, font), None),), width)
    runs = tuple(
        (
            span.text,
            style.font(span.size or size, span.bold or bold, span.italic, font),
            None if span.color is None else rgba(span.color),
        )
        for span in spans(text) or [Span("")]
    )
    if (length := sum(len(run[0]) for run in runs)) > LONGEST_TEXT:
        raise InvalidValueError(f"a text of {length:,} characters is past the limit of {LONGEST_TEXT:,}")
    return _lay_out(runs, width)


@functools.lru_cache(512)
def _lay_out(runs: tuple[tuple[str, Font, Rgba | None], ...], width: float) -> Block:
    texts = [printable(text) for text, _, _ in runs]
    whole = "".join(texts)
    starts = list(itertools.accumulate(map(len, texts), initial=0))
    steps = itertools.chain(*(font.steps(text) for text, (_, font, _) in zip(texts, runs, strict=True)))
    pen = list(map(round, itertools.accumulate(steps, initial=0.0)))
    lines, top = [], 0
    for start, end in _breaks(whole, pen, width):
        first = min(bisect.bisect_right(starts, start), len(runs)) - 1
        pieces = []
        for index in range(first, max(bisect.bisect_left(starts, end), first + 1)):
            begin, (_, font, color) = max(starts[index], start), runs[index]
            pieces.append(
                Piece(pen[begin] - pen[start], font, whole[begin : min(starts[index + 1], end)], color)
            )
        baseline = top + max(piece.font.ascent for piece in pieces)
        lines.append(Line(top, baseline, pen[end] - pen[start], tuple(pieces)))
        top = baseline + max(piece.font.height - piece.font.ascent for piece in pieces)
    return Block(max(line.width for line in lines), top, tuple(lines))


def _breaks(text: str, pen: list[int], width: float) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends. The spaces at a break belong to neither line."""
    start = 0
    for paragraph in text.split("\n"):
        stop = start + len(paragraph)
        while stop - start > 1 and pen[stop] - pen[start] > width:
            fits = max(bisect.bisect_right(pen, pen[start] + width, start, stop) - 1, start + 1)
            end = fits
            for gap in _BREAK_AFTER.finditer(text, start + 1, fits + 1):
                end = gap.end() if gap[0] == "-" else gap.start()
            yield start, end
            start = end
            while start < stop and text[start] == " ":
                start += 1
        if start < stop or not paragraph:
            yield start, stop
        start = stop + 1

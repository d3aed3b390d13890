"""Fonts as glyphs and advances, so that TrueType and bitmap fonts are laid out and painted alike."""

import contextlib
import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isoecs.arrays import Pixels
from isoecs.errors import ContentError, InvalidValueError
from isoecs.gui.blend import set_glyphs
from isoecs.gui.pixels import Rgba, packed
from isoecs.gui.surface import Stamp

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

LARGEST_TEXT = 1024
"""The greatest size of a font, in pixels."""

_BITMAP_SUFFIXES = (".fnt", ".xml", ".txt")
_BOLD_WEIGHT = 650


class Glyph(NamedTuple):
    pixels: Pixels
    """Premultiplied; white, unless the font has colours of its own."""
    left: int
    top: int
    """From the baseline, so mostly negative."""
    advance: float


class Font:
    """A face at one size."""

    def __init__(
        self, ascent: int, height: int, glyph: Callable[[str], Glyph], kerning: Callable[[str, str], float]
    ) -> None:
        self.ascent, self.height = ascent, height
        self.glyph = functools.lru_cache(4096)(glyph)
        self.ink = functools.lru_cache(4096)(self._ink)
        self._step = functools.lru_cache(16384)(
            lambda first, second: self.glyph(first).advance + kerning(first, second)
        )

    def steps(self, text: str) -> list[float]:
        """How far each character moves the pen."""
        return [*map(self._step, text, text[1:]), self.glyph(text[-1]).advance] if text else []

    def offsets(self, text: str) -> list[int]:
        """Where each character begins, and where the last ends."""
        return list(map(round, itertools.accumulate(self.steps(text), initial=0.0)))

    def width(self, text: str) -> int:
        return round(sum(self.steps(text)))

    def _ink(self, character: str, outline: int) -> tuple[int, int, int, int, bytes]:
        """The left, top, right and bottom of a glyph that is thickened by `outline` pixels, and its pixels."""
        pixels, left, top, _ = self.glyph(character)
        if outline:
            pixels = _thickened(np.pad(pixels, ((outline, outline), (outline, outline), (0, 0))), outline)
        left, top = left - outline, top - outline
        return left, top, left + pixels.shape[1], top + pixels.shape[0], pixels.tobytes()


@functools.lru_cache(1024)
def render(font: Font, text: str, color: Rgba, outline: int = 0) -> tuple[Stamp, int, int]:
    """One line, thickened by `outline` pixels; and where its corner is, from the start of the baseline."""
    lefts, tops, rights, bottoms, texels = zip(*map(font.ink, text, itertools.repeat(outline)), strict=True)
    pens = font.offsets(text)
    lefts, rights = tuple(map(operator.add, lefts, pens)), tuple(map(operator.add, rights, pens))
    left, top = min(lefts), min(tops)
    line = np.zeros((max(bottoms) - top, max(rights) - left), np.uint32)
    edges = np.array([lefts, tops, rights, bottoms])
    set_glyphs(line, left, top, edges, np.frombuffer(b"".join(texels), np.uint32), packed(color))
    return Stamp(line), left, top


def _thickened(pixels: Pixels, by: int) -> Pixels:
    """White, wherever there is ink within about `by` pixels."""
    alpha = np.minimum(pixels[..., 3].astype(np.uint16) * 3 // 2, 255).astype(np.uint8)
    for step in range(by):
        wide = alpha.copy()
        np.maximum(wide[:, 1:], alpha[:, :-1], out=wide[:, 1:])
        np.maximum(wide[:, :-1], alpha[:, 1:], out=wide[:, :-1])
        source = alpha if step % 2 else wide.copy()  # squares and crosses in turn grow an octagon
        np.maximum(wide[1:], source[:-1], out=wide[1:])
        np.maximum(wide[:-1], source[1:], out=wide[:-1])
        alpha = wide
    return np.repeat(alpha[..., None], 4, axis=2)


@functools.lru_cache(64)
def load_font(path: str | None, size: int, bold: bool = False, italic: bool = False) -> Font:
    """A font file, or Noto Sans, `size` pixels to the em. `bold` needs a font of variable weight."""
    if not 1 <= size <= LARGEST_TEXT:
        raise InvalidValueError(f"text must be from 1 to {LARGEST_TEXT} pixels high, not {size}")
    if path is None:
        import fontpkg  # type: ignore[import-untyped]

        path = str(fontpkg.path("Noto Sans", style="italic" if italic else "normal"))
    if Path(path).suffix.lower() in _BITMAP_SUFFIXES:
        from isoecs.gui.bmfont import bitmap_font

        return bitmap_font(path, size)
    with _reading(path):
        return _outline_font(_open_face(path, size, bold), path)


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    """FreeType reads a glyph, and so finds it damaged, only when it is first used."""
    try:
        yield
    except OSError as error:
        raise ContentError(f"{path}: cannot be read as a font: {error.strerror or error}") from None


def _open_face(path: str, size: int, bold: bool) -> "FreeTypeFont":
    from PIL import ImageFont

    with Path(path).open("rb"):  # for the system's own words on a file that is missing
        # The basic layout is in every build of Pillow, so widgets measure the same on every machine.
        face = ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)
    try:
        axes = face.get_variation_axes()
    except OSError:  # it has one weight
        return face
    weight = _BOLD_WEIGHT if bold else 400
    face.set_variation_by_axes(
        [weight if axis["name"] == b"Weight" else axis["default"] or 0 for axis in axes]
    )
    return face


def _outline_font(face: "FreeTypeFont", path: str) -> Font:
    @_reading(path)
    def glyph(character: str) -> Glyph:
        mask, (left, top) = face.getmask2(character, "L", anchor="ls")
        (width, height), ink = mask.size, np.frombuffer(bytes(mask), np.uint8)
        ink = ink.reshape(height, width, 1) if ink.size else np.zeros((1, 1, 1), np.uint8)
        return Glyph(ink.repeat(4, axis=2), left, top, face.getlength(character))

    @_reading(path)
    def kerning(first: str, second: str) -> float:
        return face.getlength(first + second) - font.glyph(first).advance - font.glyph(second).advance

    ascent, descent = face.getmetrics()
    font = Font(ascent, ascent + descent, glyph, kerning)
    return font

"""What a widget paints on."""

import bisect
import contextlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.gui.fonts import Font, render
from isoecs.gui.pixels import WHITE, Paint, Rect, Stamp, Surface, rgba
from isoecs.gui.skins import LONGEST_SHADOW, Skin, paint_skin
from isoecs.gui.style import Style
from isoecs.gui.text import Block

Align = Literal["left", "center", "right"]
State = Literal["normal", "hover", "pressed"]

SHARES = {"left": 0.0, "start": 0.0, "stretch": 0.0, "center": 0.5, "right": 1.0, "end": 1.0}
"""How much of the spare room goes before something that is aligned so."""

_BRIGHTNESS = {"normal": 1.0, "hover": 1.22, "pressed": 0.82}
_SHORT_TEXT = 32  # characters: not worth clipping before they are rendered
_BEYOND_CLIP = 2048  # pixels: a longer skin is cut to this far outside what can be seen


class Canvas(NamedTuple):
    """Positions are in pixels from the top-left corner of the widget."""

    surface: Surface
    style: Style
    place: Rect
    """The widget, on the surface."""
    clip: Rect

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.place.width, self.place.height)

    def within(self, rect: Rect) -> "Canvas":
        """A canvas whose corner is that of `rect`."""
        place = rect.moved(self.place.left, self.place.top)
        return Canvas(self.surface, self.style, place, self.clip)

    def clipped(self, rect: Rect) -> "Canvas":
        """The same canvas, on which nothing outside `rect` is painted."""
        return self._replace(clip=self.clip.overlap(rect.moved(self.place.left, self.place.top)))

    @contextlib.contextmanager
    def faded(self, opacity: float) -> Iterator["Canvas"]:
        """A canvas whose painting fades as one picture, so that its parts do not show through each other."""
        seen = self.place.inset(-self.style.px(LONGEST_SHADOW)).overlap(self.clip)
        pixels = np.zeros((max(seen.height, 1), max(seen.width, 1), 4), np.uint8)
        surface = Surface(pixels)
        yield Canvas(surface, self.style, self.place.moved(-seen.left, -seen.top), surface.bounds)
        self.surface.lay(Stamp.of(pixels), seen.left, seen.top, opacity, seen)

    def stamp(self, stamp: Stamp, x: int, y: int) -> None:
        self.surface.lay(stamp, self.place.left + int(x), self.place.top + int(y), clip=self.clip)

    def picture(self, pixels: Pixels, x: int = 0, y: int = 0) -> None:
        """Lay premultiplied RGBA pixels, one for one."""
        if pixels.ndim != 3 or pixels.shape[2] != 4:
            raise InvalidValueError(f"a picture must be H x W x 4, not {pixels.shape}")
        self.stamp(Stamp.of(pixels), x, y)

    def fill(self, rect: Rect, color: Paint) -> None:
        self.surface.fill(self.clipped(rect).clip, rgba(color))

    def skin(
        self, skin: Skin, rect: Rect | None = None, tint: Paint = WHITE, state: State = "normal"
    ) -> None:
        near = self.clip.inset(-_BEYOND_CLIP).moved(-self.place.left, -self.place.top)
        rect = (rect or self.area).overlap(near)
        if rect.width and rect.height:
            own = {"hover": skin.hover, "pressed": skin.pressed}.get(state)
            brightness = 1.0 if own else _BRIGHTNESS[state]
            size = (rect.width, rect.height)
            stamp, reach = paint_skin(own or skin, size, self.style.scale, rgba(tint), brightness)
            self.stamp(stamp, rect.left - reach, rect.top - reach)

    def text(self, text: str, font: Font, x: int, baseline: int, color: Paint, thicken: int = 0) -> None:
        """One line, as it stands."""
        if len(text) > _SHORT_TEXT:
            offsets, left = font.offsets(text), self.clip.left - self.place.left - x
            first = max(bisect.bisect_left(offsets, left - font.height) - 1, 0)
            end = bisect.bisect_right(offsets, left + self.clip.width + font.height)
            text, x = text[first:end], x + offsets[first]
        if text.strip():
            stamp, left, top = render(font, text, rgba(color), thicken)
            self.stamp(stamp, x + left, baseline + top)

    def block(
        self,
        block: Block,
        rect: Rect | None = None,
        color: Paint | None = None,
        align: Align = "left",
        outline: bool = False,
    ) -> None:
        """Lines from `lay_out`, half way down `rect`."""
        rect, theme = rect or self.area, self.style.theme
        y = rect.top + (rect.height - block.height) // 2
        seen = self.clip.top - self.place.top - y
        first = max(bisect.bisect_left(block.lines, seen, key=lambda line: line.top) - 2, 0)
        end = bisect.bisect_right(block.lines, seen + self.clip.height, key=lambda line: line.top) + 1
        for is_outline in (True, False) if outline else (False,):
            for line in block.lines[first:end]:
                x = rect.left + int((rect.width - line.width) * SHARES[align])
                for piece in line.pieces:
                    ink = theme.outline if is_outline else piece.color or color or theme.text
                    thicken = max(round(piece.font.height / 22), 1) if is_outline else 0
                    self.text(piece.text, piece.font, x + piece.x, y + line.baseline, ink, thicken)

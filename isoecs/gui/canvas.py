"""What a widget paints on."""

import bisect
import contextlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.gui.fonts import Font, render
from isoecs.gui.pixels import WHITE, Paint, Rect, rgba
from isoecs.gui.skins import Skin, paint_skin
from isoecs.gui.style import Style
from isoecs.gui.surface import Stamp, Stroke, filling, merged, stroke
from isoecs.gui.text import Block

Align = Literal["left", "center", "right"]
State = Literal["normal", "hover", "pressed"]

SHARES = {"left": 0.0, "start": 0.0, "stretch": 0.0, "center": 0.5, "right": 1.0, "end": 1.0}
"""How much of the spare room goes before something that is aligned so."""

_BRIGHTNESS = {"normal": 1.0, "hover": 1.22, "pressed": 0.82}
_SHORT_TEXT = 160  # characters: not worth clipping before they are rendered
_BEYOND_CLIP = 2048  # pixels: a longer skin is cut to this far outside what can be seen


class Canvas(NamedTuple):
    """Positions are in pixels from the top-left corner of the widget."""

    strokes: list[Stroke]
    """What has been painted so far."""
    style: Style
    place: Rect
    """The widget, in its root's picture."""
    clip: Rect

    @property
    def area(self) -> Rect:
        return Rect(0, 0, self.place.width, self.place.height)

    def within(self, rect: Rect) -> "Canvas":
        """A canvas whose corner is that of `rect`."""
        place = rect.moved(self.place.left, self.place.top)
        return Canvas(self.strokes, self.style, place, self.clip)

    def clipped(self, rect: Rect) -> "Canvas":
        """The same canvas, on which nothing outside `rect` is painted."""
        clip = self.clip.overlap(rect.moved(self.place.left, self.place.top))
        return Canvas(self.strokes, self.style, self.place, clip)

    @contextlib.contextmanager
    def faded(self, opacity: float) -> Iterator["Canvas"]:
        """A canvas whose painting fades as one picture, so that its parts do not show through each other."""
        group = self._replace(strokes=[])
        yield group
        if group.strokes:
            self.strokes.extend(stroke(*merged(group.strokes), self.clip, opacity))

    def stamp(self, stamp: Stamp, x: int, y: int) -> None:
        self.strokes.extend(stroke(stamp, self.place.left + int(x), self.place.top + int(y), self.clip))

    def picture(self, pixels: Pixels, x: int = 0, y: int = 0) -> None:
        """Lay premultiplied RGBA pixels, one for one."""
        if pixels.ndim != 3 or pixels.shape[2] != 4:
            raise InvalidValueError(f"a picture must be H x W x 4, not {pixels.shape}")
        self.stamp(Stamp.of(pixels.copy()), x, y)

    def fill(self, rect: Rect, color: Paint) -> None:
        self.strokes.extend(filling(self.clipped(rect).clip, rgba(color)))

    def skin(
        self, skin: Skin, rect: Rect | None = None, tint: Paint = WHITE, state: State = "normal"
    ) -> None:
        rect = rect or self.area
        if max(rect.width, rect.height) > _BEYOND_CLIP:
            rect = rect.overlap(self.clip.inset(-_BEYOND_CLIP).moved(-self.place.left, -self.place.top))
        if rect.width > 0 and rect.height > 0:
            own = None if state == "normal" else getattr(skin, state)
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
        lines = block.lines
        if len(lines) > 1:
            seen = self.clip.top - self.place.top - y
            first = max(bisect.bisect_left(lines, seen, key=lambda line: line.top) - 2, 0)
            lines = lines[
                first : bisect.bisect_right(lines, seen + self.clip.height, key=lambda line: line.top) + 1
            ]
        for is_outline in (True, False) if outline else (False,):
            for line in lines:
                x = rect.left + int((rect.width - line.width) * SHARES[align])
                for piece in line.pieces:
                    ink = theme.outline if is_outline else piece.color or color or theme.text
                    thicken = max(round(piece.font.height / 22), 1) if is_outline else 0
                    self.text(piece.text, piece.font, x + piece.x, y + line.baseline, ink, thicken)

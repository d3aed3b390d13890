"""Text that runs by itself: numbers that float up from an entity, and the frame's statistics."""

import itertools
import time
from collections.abc import Mapping
from typing import Unpack

from isoecs.errors import InvalidValueError
from isoecs.gui.canvas import Canvas
from isoecs.gui.display import Label
from isoecs.gui.pixels import Paint, Rect, Size, rgba
from isoecs.gui.style import Style
from isoecs.gui.text import RichText
from isoecs.gui.widget import Options, Widget


class FloatingText(Label):
    """Rises, fades and removes itself. It outlasts the entity that it follows, as a killing blow's must."""

    lingers = True

    def __init__(
        self,
        text: RichText,
        *,
        color: Paint | None = None,
        size: float = 18,
        lifetime: float = 0.9,
        rise: float = 36,
        **options: Unpack[Options],
    ) -> None:
        if not lifetime > 0:
            raise InvalidValueError(f"floating text needs a lifetime above 0, not {lifetime!r}")
        super().__init__(text, color=color, size=size, bold=True, **options)
        self.lifetime, self.rise = lifetime, rise
        self._age, self._start = 0.0, self.offset

    def update(self, dt: float) -> None:
        self._age += dt
        left = 1 - self._age / self.lifetime
        if left <= 1e-9:
            self.close()
        else:
            self.offset = (self._start[0], self._start[1] - self.rise * (1 - left**2))
            if left < 1 / 3:
                self.opacity = left * 3


class Overlay(Widget):
    """Frame rate, time per system, and counts. Its text changes every `interval` seconds, to stay legible."""

    def __init__(self, *, interval: float = 0.25, **options: Unpack[Options]) -> None:
        super().__init__(**options)
        self.interval = interval
        self._due = 0.0
        self._heading = ("", "")
        self._timings: dict[str, float] = {}
        self._counts: dict[str, int] = {}

    @property
    def due(self) -> bool:
        """The next `show` will be taken up, so its figures are worth gathering."""
        return time.monotonic() >= self._due

    @property
    def label(self) -> str:
        return "\n".join(" ".join(row) for row in [self._heading, *itertools.chain(*self._sections())])

    def show(self, fps: float, timings: Mapping[str, float], counts: Mapping[str, int]) -> None:
        """Call in every frame. `timings` are in seconds."""
        if self.due:
            self._due = time.monotonic() + self.interval
            self._timings, self._counts = dict(timings), dict(counts)
            self._heading = (f"{fps:.0f} fps", f"{sum(timings.values()) * 1e3:.2f} ms")
            self.invalidate(layout=True)

    def measure(self, style: Style, room: int) -> Size:
        font, sections = style.font(style.theme.small_size), self._sections()
        names = max((font.width(name) for name, _ in itertools.chain(*sections)), default=0)
        rows = sum(len(section) * font.height + style.px(7) for section in sections if section)
        return max(style.px(190), names + style.px(90)), style.font().height + rows + style.px(14)

    def paint(self, canvas: Canvas) -> None:
        style, theme = canvas.style, canvas.style.theme
        canvas.skin(theme.panel)
        left, right, top = style.px(10), canvas.area.width - style.px(10), style.px(6)
        slowest = max(self._timings.values(), default=0) or 1
        for section in [[self._heading], *filter(None, self._sections())]:
            heading = top == style.px(6)
            font = style.font(bold=True) if heading else style.font(theme.small_size)
            if not heading:
                canvas.fill(Rect(left, top + style.px(3), right - left, style.hairline), theme.line)
                top += style.px(7)
            for name, figure in section:
                if figure.endswith("ms") and not heading:
                    length = round((right - left + style.px(8)) * self._timings[name] / slowest)
                    share = Rect(left - style.px(4), top + 1, length, font.height - 1)
                    canvas.fill(share, (*rgba(theme.accent)[:3], 40))
                canvas.text(name, font, left, top + font.ascent, theme.accent if heading else theme.muted)
                canvas.text(figure, font, right - font.width(figure), top + font.ascent, theme.text)
                top += font.height

    def _sections(self) -> list[list[tuple[str, str]]]:
        return [
            [(name, f"{seconds * 1e3:.2f} ms") for name, seconds in self._timings.items()],
            [(name, f"{count:,}") for name, count in self._counts.items()],
        ]

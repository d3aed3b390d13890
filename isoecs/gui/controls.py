"""Buttons, check boxes and sliders. Their callbacks run for the player's changes, not for assignments."""

import functools
from collections.abc import Callable
from typing import Unpack

import numpy as np

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.gui.attributes import FINITE, FUNCTION
from isoecs.gui.canvas import Canvas
from isoecs.gui.display import ImageAttribute, ScaledImage, needs_outline
from isoecs.gui.draw import Draw
from isoecs.gui.pixels import Paint, Point, Rect, Size
from isoecs.gui.style import ImageSource, Style
from isoecs.gui.text import Block, RichText, lay_out, plain
from isoecs.gui.widget import Options, Widget


class Control(Widget):
    """Worked by a click, Enter, Space or a controller's A."""

    solid = focusable = True
    text: RichText = ""
    _checks = Widget._checks | {"on_click": FUNCTION, "on_change": FUNCTION}

    @property
    def label(self) -> str:
        return plain(self.text)

    def activate(self) -> None:
        """Do what a click does."""

    def pointer_down(self, at: Point, button: str) -> bool:
        return button == "mouse_left"

    def pointer_up(self, at: Point, button: str, inside: bool) -> None:
        if inside:
            self.activate()

    def key_down(self, key: str) -> bool:
        if key in ("enter", "space"):
            self.activate()
        return key in ("enter", "space")


class Button(Control):
    """A `primary` button is in the accent colour."""

    icon = ImageAttribute()
    _icon: ScaledImage | None = None

    def __init__(
        self,
        text: RichText = "",
        on_click: Callable[[], object] | None = None,
        *,
        icon: ImageSource | None = None,
        primary: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self.text, self.on_click, self.icon, self.primary = text, on_click, icon, primary

    def activate(self) -> None:
        if self.on_click is not None:
            self.on_click()

    def measure(self, style: Style, room: int) -> Size:
        block, height = self._block(style, room), style.px(style.theme.control_height)
        width = self._icon_room(style) + block.width + 2 * style.px(16) if self.text else height
        return width, max(height, block.height + style.px(8))

    def paint(self, canvas: Canvas) -> None:
        style, theme, area = canvas.style, canvas.style.theme, canvas.area
        if self.primary:
            canvas.skin(theme.highlight, tint=theme.accent, state=self.state)
        else:
            canvas.skin(theme.button, state=self.state)
        block, icon_room = self._block(style, area.width), self._icon_room(style)
        left = (area.width - block.width - icon_room) // 2
        sunk = style.hairline if self.state == "pressed" else 0
        if self._icon is not None:
            side = style.px(20)
            icon = Rect(left, (area.height - side) // 2, side, side) if self.text else area.inset(style.px(4))
            self._icon.paint(canvas, icon.moved(0, sunk))
        words = Rect(left + icon_room, sunk, block.width, area.height)
        canvas.block(block, words, theme.on_accent if self.primary else None, "center")

    def _icon_room(self, style: Style) -> int:
        return 0 if self._icon is None else style.px(26)

    def _block(self, style: Style, room: int) -> Block:
        return lay_out(self.text, style, room - self._icon_room(style) - style.px(8), bold=self.primary)


class Checkbox(Control):
    looks = Widget.looks | {"checked"}
    _BOX, _INDENT = 20, 28

    def __init__(
        self,
        text: RichText = "",
        checked: bool = False,
        on_change: Callable[[bool], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self.text, self.checked, self.on_change = text, checked, on_change

    def activate(self) -> None:
        self.checked = not self.checked
        if self.on_change is not None:
            self.on_change(self.checked)

    def measure(self, style: Style, room: int) -> Size:
        block = lay_out(self.text, style, room - style.px(self._INDENT))
        width = block.width + style.px(self._INDENT if self.text else self._BOX)
        return width, max(block.height, style.px(self._BOX + 4))

    def paint(self, canvas: Canvas) -> None:
        style, theme, area = canvas.style, canvas.style.theme, canvas.area
        side, indent = style.px(self._BOX), style.px(self._INDENT)
        box = Rect(0, (area.height - side) // 2, side, side)
        if self.checked:
            canvas.skin(theme.highlight, box, theme.accent, self.state)
            canvas.picture(_tick(side, theme.on_accent), box.left, box.top)
        else:
            canvas.skin(theme.well, box, state=self.state)
        block = lay_out(self.text, style, area.width - indent)
        canvas.block(block, area.moved(indent, 0), outline=needs_outline(self))


@functools.lru_cache(8)
def _tick(side: int, color: Paint) -> Pixels:
    pixels, draw = np.zeros((side, side, 4), np.uint8), Draw()
    corners = np.array([(0.28, 0.52), (0.44, 0.68), (0.73, 0.33)]) * side
    draw.polygon(corners, color, width=side / 8.5, closed=False, screen=True)
    draw.paint(pixels)
    return pixels


class Slider(Widget):
    """A number from `minimum` to `maximum`, in whole `step`s from the minimum if one is given."""

    solid = focusable = True
    looks = Widget.looks | {"value"}
    _checks = (
        Widget._checks | dict.fromkeys(("value", "minimum", "maximum"), FINITE) | {"on_change": FUNCTION}
    )

    def __init__(
        self,
        value: float = 0.0,
        minimum: float = 0.0,
        maximum: float = 1.0,
        *,
        step: float | None = None,
        on_change: Callable[[float], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        if not minimum < maximum or not (step is None or 0 < step <= maximum - minimum):
            raise InvalidValueError(f"{self!r}: cannot run from {minimum} to {maximum} in steps of {step}")
        self.minimum, self.maximum, self.step, self.on_change = minimum, maximum, step, on_change
        self.value = min(max(value, minimum), maximum)

    def measure(self, style: Style, room: int) -> Size:
        return style.px(160), style.px(22)

    def paint(self, canvas: Canvas) -> None:
        style, theme, area = canvas.style, canvas.style.theme, canvas.area
        share = min(max((self.value - self.minimum) / (self.maximum - self.minimum or 1), 0), 1)
        side, thickness = self._knob_side(), style.px(8)
        knob = Rect(round((area.width - side) * share), (area.height - side) // 2, side, side)
        track = Rect(0, (area.height - thickness) // 2, area.width, thickness)
        canvas.skin(theme.well, track)
        canvas.clipped(track._replace(width=knob.left + side // 2)).skin(theme.highlight, track, theme.accent)
        canvas.skin(theme.knob, knob, state=self.state)

    def pointer_down(self, at: Point, button: str) -> bool:
        if button == "mouse_left":
            self._slide_to(at[0])
        return button == "mouse_left"

    def pointer_moved(self, at: Point) -> None:
        if self.pressed:
            self._slide_to(at[0])

    def key_down(self, key: str) -> bool:
        step = self.step or (self.maximum - self.minimum) / 20
        targets = {
            "left": self.value - step,
            "right": self.value + step,
            "home": self.minimum,
            "end": self.maximum,
        }
        if key in targets:
            self._change(targets[key])
        return key in targets

    def _knob_side(self) -> int:
        return self._box.height - 2 * (self._box.height // 10)

    def _slide_to(self, x: float) -> None:
        share = (x - self._knob_side() / 2) / max(self._box.width - self._knob_side(), 1)
        self._change(self.minimum + share * (self.maximum - self.minimum))

    def _change(self, value: float) -> None:
        if self.step and value < self.maximum:
            value = self.minimum + round((value - self.minimum) / self.step) * self.step
        value = min(max(round(value, 12), self.minimum), self.maximum)  # three steps of 0.1 are 0.3
        if value != self.value:
            self.value = value
            if self.on_change is not None:
                self.on_change(value)

"""Widgets that show something: labels, pictures and bars."""

import math
from collections.abc import Callable
from typing import Unpack

from isoecs.arrays import Pixels
from isoecs.gui.attributes import COLOR, FINITE, FUNCTION, LENGTH, is_same, one_of
from isoecs.gui.canvas import SHARES, Align, Canvas
from isoecs.gui.pixels import Paint, Point, Rect, Size, resized
from isoecs.gui.style import ImageSource, Style
from isoecs.gui.surface import Stamp
from isoecs.gui.text import Block, RichText, lay_out, plain
from isoecs.gui.widget import Options, Widget


class Label(Widget):
    """Text, wrapped to the room that it has. By default it is outlined if no panel is behind it."""

    looks = Widget.looks | {"color"}
    _checks = Widget._checks | {"color": COLOR, "size": LENGTH, "align": one_of(SHARES)}

    def __init__(
        self,
        text: RichText = "",
        *,
        color: Paint | None = None,
        size: float | None = None,
        bold: bool = False,
        font: str | None = None,
        align: Align = "left",
        wrap: bool = True,
        outline: bool | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self.text, self.color, self.size, self.bold, self.font = text, color, size, bold, font
        self.align, self.wrap, self.outline = align, wrap, outline

    @property
    def label(self) -> str:
        return plain(self.text)

    def measure(self, style: Style, room: int) -> Size:
        return self._block(style, room)[:2]

    def paint(self, canvas: Canvas) -> None:
        block = self._block(canvas.style, canvas.area.width)
        if block.width > canvas.area.width:
            canvas = canvas.clipped(canvas.area)
        outline = needs_outline(self) if self.outline is None else self.outline
        canvas.block(block, color=self.color, align=self.align, outline=outline)

    def _text_size(self, style: Style) -> float | None:
        return self.size

    def _block(self, style: Style, room: int) -> Block:
        width = room if self.wrap else math.inf
        return lay_out(self.text, style, width, size=self._text_size(style), bold=self.bold, font=self.font)


def needs_outline(widget: Widget) -> bool:
    """Nothing but the world is behind it."""
    return widget.parent is None or not any(holder.solid for holder in widget.parent.lineage())


class ScaledImage:
    """An image, and its last resampling."""

    def __init__(self, source: ImageSource) -> None:
        self.source = source
        self._pixels: Pixels | None = None
        self._images: object = None
        self._scaled: tuple[tuple[Size, bool], Stamp] | None = None

    def size(self, style: Style) -> Size:
        height, width, _ = self._load(style).shape
        return width, height

    def paint(self, canvas: Canvas, rect: Rect, smooth: bool | None = None) -> None:
        """As large as fits in `rect`. By default only whole multiples are left unsmoothed."""
        width, height = self.size(canvas.style)
        zoom = min(rect.width / width, rect.height / height)
        size = max(round(width * zoom), 1), max(round(height * zoom), 1)
        key = (size, zoom % 1 != 0 if smooth is None else smooth)
        if self._scaled is None or self._scaled[0] != key:
            self._scaled = key, Stamp.of(resized(self._load(canvas.style), *key))
        left, top = rect.left + (rect.width - size[0]) // 2, rect.top + (rect.height - size[1]) // 2
        canvas.stamp(self._scaled[1], left, top)

    def _load(self, style: Style) -> Pixels:
        if self._pixels is None or self._images is not style.images:
            self._pixels, self._scaled, self._images = style.image(self.source), None, style.images
        return self._pixels


class ImageAttribute:
    """A widget's attribute that takes an ImageSource or None, and keeps a ScaledImage under its name with a "_"."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._private = f"_{name}"

    def __get__(self, widget: Widget | None, owner: type) -> ImageSource | None:
        image: ScaledImage | None = getattr(widget, self._private, None)
        return image.source if image else None

    def __set__(self, widget: Widget, source: ImageSource | None) -> None:
        if not is_same(self.__get__(widget, type(widget)), source):
            setattr(widget, self._private, None if source is None else ScaledImage(source))


class Picture(Widget):
    """An image, one pixel to a unit unless given a size, keeping its proportions.

    `on_click` gets the point as shares of its width and height, and makes it solid.
    """

    image = ImageAttribute()
    """After changing an array in place, assign it again."""
    _image: ScaledImage | None = None
    _checks = Widget._checks | {"on_click": FUNCTION}

    def __init__(
        self,
        image: ImageSource | None = None,
        *,
        smooth: bool | None = None,
        on_click: Callable[[float, float], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.solid = self.solid or on_click is not None
        super().__init__(**options)
        self.image, self.smooth, self.on_click = image, smooth, on_click

    def measure(self, style: Style, room: int) -> Size:
        if self._image is None:
            return 0, 0
        width, height = self._image.size(style)
        zoom = style.scale if self.height is None else style.px(self.height) / height
        zoom = min(zoom, room / width) if self.width is None else room / width
        return round(width * zoom), round(height * zoom)

    def paint(self, canvas: Canvas) -> None:
        if self._image is not None:
            self._image.paint(canvas, canvas.area, self.smooth)

    def pointer_down(self, at: Point, button: str) -> bool:
        if self.on_click is None or button != "mouse_left":
            return False
        self.on_click(at[0] / self._box.width, at[1] / self._box.height)
        return True


class Bar(Widget):
    """Filled to `value` out of `maximum`: health, mana, loading."""

    looks = Widget.looks | {"value", "maximum", "color", "text"}
    _checks = Widget._checks | {"value": FINITE, "maximum": FINITE, "color": COLOR}
    _text: RichText = ""

    def __init__(
        self,
        value: float = 1.0,
        maximum: float = 1.0,
        *,
        color: Paint | None = None,
        text: RichText = "",
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self.value, self.maximum, self.color, self.text = value, maximum, color, text

    @property
    def label(self) -> str:
        return plain(self.text)

    @property
    def text(self) -> RichText:
        return self._text

    @text.setter
    def text(self, text: RichText) -> None:
        if bool(text) != bool(self._text):  # its size depends on no more than this
            self.invalidate(layout=True)
        self._text = text

    @property
    def share(self) -> float:
        return min(max(self.value / self.maximum, 0.0), 1.0) if self.maximum > 0 else 0.0

    def measure(self, style: Style, room: int) -> Size:
        if self._top().follow is not None:
            return style.px(44), style.px(7)
        return style.px(180), style.px(style.theme.small_size + 8 if self.text else 14)

    def paint(self, canvas: Canvas) -> None:
        style, area = canvas.style, canvas.area
        canvas.skin(style.theme.well)
        # A sliver stays while anything is left, so that the living never look dead.
        filled = max(round(area.width * self.share), 3 * style.hairline if self.share else 0)
        canvas.clipped(area._replace(width=filled)).skin(
            style.theme.highlight, tint=self.color or style.theme.bar
        )
        if self.text:
            block = lay_out(self.text, style, size=style.theme.small_size, bold=True)
            canvas.block(block, align="center", outline=True)

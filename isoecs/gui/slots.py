"""Item slots. An item stays in its slot until another takes it, so an interrupted drag loses nothing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from isoecs.gui.attributes import FUNCTION, instance_of
from isoecs.gui.canvas import Canvas
from isoecs.gui.display import ScaledImage
from isoecs.gui.pixels import Point, Rect, Size
from isoecs.gui.style import ImageSource, Style
from isoecs.gui.text import RichText, lay_out
from isoecs.gui.widget import Options, Widget
from isoecs.input.pointer import DRAG_FROM


@dataclass(frozen=True)
class Item:
    """What a slot shows. Items of the same `name` and `data` pile up to `stack`."""

    name: str
    icon: ImageSource | None = field(default=None, compare=False, repr=False)
    count: int = 1
    stack: int = 1
    tooltip: RichText | None = field(default=None, compare=False, repr=False)
    data: Any = None
    """The game's own."""


class Slot(Widget):
    """Holds an item, which is dragged to another slot, or lifted and put down with Enter or A.

    `on_change` gets the slot after the player has changed its item, `on_click` after a click that was no
    drag, `on_use` after a right click or X, and `on_discard` after its item was let go over the world.
    """

    solid = focusable = True
    looks = Widget.looks | {"item"}
    _checks = Widget._checks | {
        "item": instance_of(Item),
        **dict.fromkeys(("accepts", "on_change", "on_click", "on_use", "on_discard"), FUNCTION),
    }

    def __init__(
        self,
        item: Item | None = None,
        *,
        accepts: Callable[[Item], bool] | None = None,
        hint: str = "",
        on_change: Callable[["Slot"], object] | None = None,
        on_click: Callable[["Slot"], object] | None = None,
        on_use: Callable[["Slot"], object] | None = None,
        on_discard: Callable[["Slot"], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(**options)
        self.item, self.accepts, self.hint = item, accepts, hint
        self.on_change, self.on_click, self.on_use, self.on_discard = on_change, on_click, on_use, on_discard
        self._pressed_at: Point | None = None
        self._icon: ScaledImage | None = None

    @property
    def label(self) -> str:
        return self.item.name if self.item else ""

    @property
    def explanation(self) -> "RichText | Widget | None":
        return self.tooltip if self.item is None else self.item.tooltip or self.item.name

    def takes(self, item: Item | None) -> bool:
        return item is None or self.accepts is None or self.accepts(item)

    def give_to(self, target: "Slot") -> bool:
        """Move the item there: onto a pile of its kind, or in exchange. False if either slot refuses."""
        mine, theirs = self.item, target.item
        if mine is None or target is self or not target.takes(mine):
            return False
        if theirs and (theirs.name, theirs.data) == (mine.name, mine.data) and theirs.count < theirs.stack:
            moved = min(mine.count, theirs.stack - theirs.count)
            target.item = replace(theirs, count=theirs.count + moved)
            self.item = replace(mine, count=mine.count - moved) if moved < mine.count else None
        elif self.takes(theirs):
            self.item, target.item = theirs, mine
        else:
            return False
        for slot in (self, target):
            slot._tell(slot.on_change)
        return True

    def measure(self, style: Style, room: int) -> Size:
        return (style.px(style.theme.slot_size),) * 2

    def paint(self, canvas: Canvas) -> None:
        style, theme = canvas.style, canvas.style.theme
        source = self.gui.carried if self.gui else None
        canvas.skin(theme.slot, state="hover" if self.hovered else "normal")
        if source and source is not self and self.takes(source.item) and (self.hovered or self.accepts):
            canvas.skin(theme.selection, canvas.area.inset(style.px(2)), theme.accent)
        if source is self:
            with canvas.faded(0.3) as dim:
                self.paint_item(dim)
        else:
            self.paint_item(canvas)
        if self.hint:
            block = lay_out(self.hint, style, size=theme.small_size - 1, bold=True)
            canvas.block(block, Rect(style.px(4), 0, 0, block.height), theme.text, outline=True)

    def paint_item(self, canvas: Canvas) -> None:
        if self.item is None:
            return
        style, area, small = canvas.style, canvas.area, canvas.style.theme.small_size
        if self.item.icon is None:
            block = lay_out(self.item.name, style, area.width - style.px(4), size=small - 1)
            canvas.clipped(area).block(block, align="center", outline=True)
        else:
            if self._icon is None or self._icon.source is not self.item.icon:
                self._icon = ScaledImage(self.item.icon)
            self._icon.paint(canvas, area.inset(area.height // 6))
        if self.item.count != 1:
            block = lay_out(str(self.item.count), style, size=small, bold=True)
            corner = Rect(0, area.height - block.height - style.px(1), area.width - style.px(5), block.height)
            canvas.block(block, corner, align="right", outline=True)

    def pointer_down(self, at: Point, button: str) -> bool:
        if button == "mouse_right":
            self._tell(self.on_use)
        self._pressed_at = at
        return button == "mouse_left"

    def pointer_moved(self, at: Point) -> None:
        gui = self.gui
        if (
            gui
            and self.pressed
            and self._pressed_at
            and math.dist(at, self._pressed_at) > DRAG_FROM * gui.scale
        ):
            self._pressed_at = None
            gui.carried = self if self.item else None

    def pointer_up(self, at: Point, button: str, inside: bool) -> None:
        if (gui := self.gui) is None:
            return
        dragged, gui.carried = gui.carried is self, None
        if not dragged:
            if inside and self._pressed_at:
                self._tell(self.on_click)
        elif isinstance(gui.hovered, Slot) and gui.hovered.usable:
            self.give_to(gui.hovered)
        elif gui.pointer is not None and not gui.covers(*gui.pointer) and self.item:
            self._tell(self.on_discard)

    def key_down(self, key: str) -> bool:
        gui = self.gui  # now, since `on_change` may close the slot's panel
        assert gui is not None
        if key in ("enter", "space"):
            if (source := gui.carried) is None:
                gui.carried = self if self.item else None
            elif source is self or source.give_to(self):
                gui.carried = None
        elif key in ("pad_x", "x"):
            self._tell(self.on_use)
        else:
            return False
        return True

    def _tell(self, callback: Callable[["Slot"], object] | None) -> None:
        if callback is not None:
            callback(self)


class Ghost(Widget):
    """The item that is being carried."""

    opacity = 0.9

    def __init__(self, slot: Slot) -> None:
        super().__init__(anchor="center")
        self._slot = slot

    def measure(self, style: Style, room: int) -> Size:
        return self._slot._box.width, self._slot._box.height

    def paint(self, canvas: Canvas) -> None:
        self._slot.paint_item(canvas)

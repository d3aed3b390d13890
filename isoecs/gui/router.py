"""Deciding which widget an event is for, and whether the game still gets it."""

from collections.abc import Callable

from isoecs.errors import InvalidValueError
from isoecs.gui import focus
from isoecs.gui.pixels import Point, Size
from isoecs.gui.scene import Scene
from isoecs.gui.slots import Slot
from isoecs.gui.theme import Theme
from isoecs.gui.widget import Widget
from isoecs.input import controls
from isoecs.input.events import Blur, Event, Leave, Move, Press, Release, Scroll, Text

_KEYS = {
    "num_enter": "enter",
    "pad_a": "enter",
    "pad_b": "escape",
    **{f"{part}_{way}": way for part in ("pad", "pad_left_stick") for way in controls.DIRECTIONS},
}
_REPEATING = {*controls.DIRECTIONS, "backspace", "delete", "page_up", "page_down", "tab"}
_REPEAT_DELAY, _REPEAT_INTERVAL = 0.4, 0.06
_ALWAYS_THE_GAMES = {*controls.FUNCTION_KEYS, "escape", "pad_start", "pad_back", "pause"}
"""Unless a widget uses them, these pass even a modal one, so that what opened a menu can close it."""


class Router(Scene):
    def __init__(self, size: Size, theme: Theme | None = None) -> None:
        super().__init__(size, theme)
        self.focus_keys = {"tab"}
        """The controls that give the focus to the first widget when none has it."""
        self.copy: Callable[[str], object] = lambda text: None
        """Puts text on the clipboard."""
        self.pointer: Point | None = None
        self.hovered: Widget | None = None
        self._focused: Widget | None = None
        self._focus_before: dict[Widget, Widget | None] = {}  # by the modal widget that took it
        self._grab: tuple[Widget, str] | None = None
        self._carried: Slot | None = None
        self._down: set[str] = set()
        self._repeat: tuple[str, float] | None = None
        self._space_was_used = False
        self._by_keys = False  # the keyboard or a controller was used more lately than the pointer

    @property
    def focused(self) -> Widget | None:
        self._mend()
        return self._focused

    def focus(self, widget: Widget | None) -> None:
        """Give the keys to a widget, or to the first inside it that takes them; with None, to the game."""
        if widget is not None:
            first = next((each for each in widget.walk() if each.focusable and each.usable), None)
            if first is None or first.gui is not self:
                raise InvalidValueError(f"{widget!r} is not in this GUI, or has nothing that takes the focus")
            widget = first
        self._mend()
        self._set_focus(widget)

    @property
    def carried(self) -> Slot | None:
        """The slot whose item is being moved."""
        return self._carried

    @carried.setter
    def carried(self, slot: Slot | None) -> None:
        if slot is not self._carried:
            self._carried = slot
            for widget in self.showing():
                if isinstance(widget, Slot):
                    widget.invalidate()

    def holds(self, modifier: str) -> bool:
        """Whether "shift", "ctrl", "alt" or "meta" is down."""
        return not self._down.isdisjoint(controls.MODIFIERS[modifier])

    def handle(self, event: Event) -> bool:
        """Act on an event. True means that it was the GUI's, and the game is not to see it."""
        self._mend()
        match event:
            case Move(x, y):
                self.pointer, self._by_keys = (x, y), False
                self._hover()
                if target := self._grab[0] if self._grab else self.hovered:
                    target.pointer_moved(self._local(target))
            case Leave() if not self._grab:
                self.pointer = None
                self._hover()
            case Press(control) if control in controls.MOUSE_BUTTONS:
                return self._pointer_down(control)
            case Press(control, strength):
                return self._press(control, strength >= controls.HELD_FROM)
            case Release(control):
                self._down.discard(control)
                if self._grab and self._grab[1] == control:
                    self._hover()
                    self._let_go(inside=self.hovered is self._grab[0])
            case Scroll(up, _):
                self._hover()
                return self._bubble(self.hovered, lambda each: each.scrolled(up)) or self._blocked()
            case Text(" ") if self._space_was_used:  # it pressed a button, which may have opened a text field
                self._space_was_used = False
                return True
            case Text(text):
                if self._focused and self._focused.takes_text:
                    self._focused.typed(text)
                    return True
                return self.modal is not None
            case Blur():
                self._down.clear()
                self._abandon()
        return False

    def _blocked(self) -> bool:
        return self.modal is not None or (self.pointer is not None and self.covers(*self.pointer))

    def _local(self, widget: Widget) -> Point:
        (x, y), rect = self.pointer or (0, 0), widget.rect
        return x - rect.left, y - rect.top

    def _bubble(self, widget: Widget | None, offer: Callable[[Widget], bool]) -> bool:
        """Offer something to a widget and then to each that holds it, any of which a callback may close."""
        lineage = list(widget.lineage()) if widget else []
        return any(each.gui is self and each.usable and offer(each) for each in lineage)

    def _hover(self) -> None:
        old, new = self.hovered, self.widget_at(*self.pointer) if self.pointer else None
        self.hovered = new
        if old and old is not new and old.hovered:
            old.hovered = False
        if new and new.focusable:  # the rest look the same, and need no painting
            new.hovered = new.usable

    def _pointer_down(self, button: str) -> bool:
        if self._grab:
            return True
        self._hover()
        self.carried, self._by_keys = None, False
        target, blocked = self.hovered, self._blocked()
        if target and target.focusable and target.usable and (target.takes_text or self.modal):
            self._set_focus(target)
        elif not self.modal:
            self._set_focus(None)  # so that a click on the HUD leaves Space and the arrows with the game

        def offer(widget: Widget) -> bool:
            if taken := widget.pointer_down(self._local(widget), button):
                self._grab, widget.pressed = (widget, button), True
            return taken

        return self._bubble(target, offer) or blocked

    def _let_go(self, inside: bool) -> None:
        if self._grab:
            (widget, button), self._grab = self._grab, None
            widget.pressed = False
            widget.pointer_up(self._local(widget) if widget.gui is self else (0, 0), button, inside)

    def _abandon(self) -> None:
        """End a press or a drag as if it had not begun."""
        self.carried = None
        self._let_go(inside=False)

    def _press(self, control: str, is_down: bool) -> bool:
        key = _KEYS.get(control, control)
        # A stick reports every change of its position; only the first past half way is a press.
        is_new = is_down and not (control in controls.PAD and control in self._down)
        (self._down.add if is_down else self._down.discard)(control)
        typing = self._focused is not None and self._focused.takes_text and control in controls.KEYS
        kept = (typing or self.modal is not None) and key not in _ALWAYS_THE_GAMES
        if not is_new:
            return kept or (self._focused is not None and key in focus.STEPS)
        used = self._key(key) if self._focused or self.modal or self.carried else False
        if not used and not self._focused and control in self.focus_keys:
            used = self._move_focus("tab")
        self._repeat = (control, _REPEAT_DELAY) if used and key in _REPEATING else None
        self._by_keys |= used
        self._space_was_used = used and key == "space"
        return used or kept

    def _key(self, key: str) -> bool:
        if key == "escape" and self.carried:
            self._abandon()
            return True
        if self._bubble(self._focused or self.modal, lambda widget: widget.key_down(key)):
            return True
        if key == "escape" and not self.modal:
            self._set_focus(None)
            return True
        return (key == "tab" or key in focus.STEPS) and self._move_focus(key)

    def _repeat_keys(self, dt: float) -> None:
        """Held keys repeat by the tick, not by the system's clock, so that a replay repeats them alike."""
        if self._repeat and self._repeat[0] in self._down and self._focused:
            control, wait = self._repeat
            self._repeat = (control, wait - dt if wait > 0 else _REPEAT_INTERVAL)
            if wait <= 0:
                self._key(_KEYS.get(control, control))
        else:
            self._repeat = None

    def _focusable(self) -> list[Widget]:
        tops = [self.modal] if self.modal else [root.widget for root in self._roots if root.shown]
        return [widget for top in tops for widget in top.walk() if widget.focusable and widget.usable]

    def _move_focus(self, key: str) -> bool:
        if widgets := self._focusable():
            if key == "tab" or self._focused is None:
                self._set_focus(focus.in_order(widgets, self._focused, -1 if self.holds("shift") else 1))
            else:
                self._set_focus(focus.toward(widgets, self._focused, key))
        return bool(widgets)

    def _set_focus(self, widget: Widget | None) -> None:
        if self._focused is not None and self._focused is not widget:
            self._focused.focused = False
        self._focused = widget
        if widget is not None:
            widget.focused = True
            for holder in list(widget.lineage())[1:]:
                if holder.clips:
                    rect, outer = widget.rect.inset(-self.style.px(2)), holder.rect
                    holder.reveal(rect.moved(-outer.left, -outer.top))

    def _reachable(self, widget: Widget | None, modal: Widget | None) -> bool:
        return (
            widget is not None and widget.gui is self and widget.usable and modal in (None, *widget.lineage())
        )

    def _mend(self) -> None:
        """Let go of widgets that are gone, hidden or covered, and hand the focus in and out of dialogs."""
        modal = self.modal
        if not (modal or self._focused or self._focus_before or self._grab or self._carried):
            return
        for closed in reversed(list(self._focus_before)):
            if closed.gui is not self or not closed.visible:
                before = self._focus_before.pop(closed)
                if not self._reachable(self._focused, modal):
                    self._set_focus(before if self._reachable(before, modal) else None)
        if modal:
            self._focus_before.setdefault(
                modal, None if self._reachable(self._focused, modal) else self._focused
            )
        if (self._focused or modal) and not self._reachable(self._focused, modal):
            self._set_focus(next(iter(self._focusable()), None) if modal else None)
        if (self._grab and not self._reachable(self._grab[0], modal)) or (
            self._carried and not (self._carried.item and self._reachable(self._carried, modal))
        ):
            self._abandon()

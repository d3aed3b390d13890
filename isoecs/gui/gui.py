"""The GUI as a game sees it: add widgets, and each tick and frame keeps them up to date."""

from typing import TypeVar

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.gui.display import Label
from isoecs.gui.layout import Panel
from isoecs.gui.pixels import Rect, Size, rgba
from isoecs.gui.root import Root
from isoecs.gui.router import Router
from isoecs.gui.slots import Ghost
from isoecs.gui.style import Style
from isoecs.gui.surface import Stroke, Surface, filling
from isoecs.gui.text import RichText
from isoecs.gui.theme import Theme
from isoecs.gui.widget import Widget
from isoecs.render.underlay import Underlay

Added = TypeVar("Added", bound=Widget)

_TOOLTIP_WIDTH = 280


class Gui(Router):
    """Widgets over the frame. Input works whether or not anything has been drawn."""

    def __init__(self, size: Size, theme: Theme | None = None) -> None:
        super().__init__(size, theme)
        self._tooltip: Root | None = None
        self._explained: tuple[Widget, object, Style] | None = None
        self._dwell = 0.0
        self._ghost: tuple[Widget, Root] | None = None

    def add(self, widget: Added) -> Added:
        """Show a widget, in front of others of its kind. Adding one again brings it forward."""
        if not isinstance(widget, Widget):
            raise InvalidValueError(f"a GUI holds widgets, not {widget!r}")
        old = widget._root
        widget.close()
        root = Root(self, widget)
        if old is not None and old.gui is self:
            root.inert, root.hidden = old.inert, old.hidden
        self._roots.append(root)
        self._sort()
        root.displace()
        root.track()  # now, since an entity may not last until the next frame
        return widget

    def remove(self, widget: Widget) -> None:
        """Take a widget away. One that is already gone stays gone."""
        if (root := widget._root) is None:
            widget.close()
        elif root in self._roots:
            self._roots.remove(root)
            root.displace()
            widget._root = None

    def set_aside(self, widget: Widget, *, inert: bool, hidden: bool = False) -> None:
        """Keep input from a widget that was added, though it looks the same; or hide it too; or neither."""
        if (root := widget._root) is not None:
            root.inert, root.hidden = inert or hidden, hidden
            root.displace()
            self._sort()

    def clear(self) -> None:
        for widget in self.widgets:
            self.remove(widget)

    @property
    def tooltip(self) -> Widget | None:
        """The tooltip that is showing."""
        return self._tooltip.widget if self._tooltip else None

    def update(self, dt: float) -> None:
        """One tick, for what blinks, floats, repeats or waits."""
        self._refresh()
        for widget in [widget for root in self._roots if not root.hidden for widget in root.cast.updating]:
            if widget.visible and (not widget._parent or all(each.visible for each in widget.lineage())):
                widget.update(dt)
        self._mend()
        self._repeat_keys(dt)
        self._space_was_used = False
        self._hover()  # a widget may have come or gone under a still pointer
        self._explain(dt)

    def draw(self, frame: Pixels, underlay: Underlay | None = None) -> None:
        """Lay the widgets over a premultiplied frame, whose rows may be strided."""
        if not self._roots:
            return
        self._refresh()
        self._mend()
        surface, modal = Surface(frame, underlay), self.modal
        strokes: list[Stroke] = []
        for root in self._roots:
            if root.widget.visible and not root.hidden:
                if root.widget is modal:
                    strokes += filling(surface.bounds, rgba(self.theme.backdrop), modal.opacity)
                strokes += root.strokes()
        for extra in (self._tooltip, self._carried_picture()):
            if extra is not None:
                strokes += extra.strokes()
        surface.lay(strokes)

    def _sort(self) -> None:
        self._roots.sort(key=lambda root: (root.widget.modal and not root.inert, root.widget.follow is None))

    def _refresh(self) -> None:
        for root in list(self._roots):
            follow = root.widget.follow
            if follow is None or callable(follow) or root.widget.lingers or self.alive(follow):
                root.refresh()
            else:
                self.remove(root.widget)
        if self._tooltip is not None:
            self._tooltip.refresh()

    def _carried_picture(self) -> Root | None:
        if self._carried is None:
            self._ghost = None
            return None
        if self._ghost is None or self._ghost[0] is not self._carried:
            self._ghost = self._carried, Root(self, Ghost(self._carried))
        ghost = self._ghost[1]
        ghost.widget.invalidate(layout=True)  # it hears of no change to the item, the slot or the style
        if self._grab and self.pointer:
            ghost.hang(*self.pointer)
        else:
            x, y = (self._focused or self._carried).rect.center
            ghost.hang(x + self.style.px(10), y - self.style.px(12))
        return ghost

    def _explain(self, dt: float) -> None:
        """Show a tooltip once the pointer, or the focus, has rested on a widget that has one."""
        under = None if self._grab or self.carried else self._focused if self._by_keys else self.hovered
        owner = next((each for each in under.lineage() if each.explanation), None) if under else None
        explained = (owner, owner.explanation, self.style) if owner else None
        if explained != self._explained:
            if not (owner and self._explained and self._explained[0] is owner):
                self._dwell = 0.0
            self._explained, self._tooltip = explained, None
        self._dwell += dt
        if owner and (content := owner.explanation) and self._dwell >= self.theme.tooltip_delay:
            self._tooltip = self._tooltip or self._tooltip_of(content)
            self._hang(self._tooltip, owner.rect)

    def _tooltip_of(self, content: RichText | Widget) -> Root:
        inner = content if isinstance(content, Widget) else Label(content, size=self.theme.text_size - 1)
        tooltip = Root(self, Panel(inner, skin=self.theme.tooltip, padding=9, anchor="top_left"))
        tooltip.refresh()
        if tooltip.widget.wanted(self.style, self.size[0])[0] > self.style.px(_TOOLTIP_WIDTH):
            tooltip.widget.width = _TOOLTIP_WIDTH
        return tooltip

    def _hang(self, tooltip: Root, beside: Rect) -> None:
        """Under a widget, or over it where there is no room; and always inside the frame."""
        (_, _, width, height), gap = tooltip.widget.rect, self.style.px(6)
        if beside.height > self.style.px(120) and self.pointer and not self._by_keys:
            beside = Rect(int(self.pointer[0]), int(self.pointer[1]), 0, self.style.px(16))
        top = (
            beside.bottom + gap if beside.bottom + gap + height <= self.size[1] else beside.top - gap - height
        )
        tooltip.hang(max(min(beside.left, self.size[0] - width - gap), 0), max(top, 0))

"""Choosing the widget that the keyboard or a controller moves to."""

from isoecs.gui.pixels import Rect
from isoecs.gui.widget import Widget

STEPS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}

_OFF_LINE_COST = 4  # something straight ahead beats something nearer but to the side


def in_order(widgets: list[Widget], current: Widget | None, step: int) -> Widget:
    """The next or the previous, round the ends."""
    if current not in widgets:
        return widgets[0 if step > 0 else -1]
    return widgets[(widgets.index(current) + step) % len(widgets)]


def toward(widgets: list[Widget], current: Widget, direction: str) -> Widget:
    """The nearest in a direction. Past the end of a line comes its other end."""
    start, ahead, behind = _turned(current.rect, direction), [], []
    for order, widget in enumerate(widgets):
        if widget is not current:
            rect = _turned(widget.rect, direction)
            off_line = max(rect.top - start.bottom + 1, start.top - rect.bottom + 1, 0)
            off_centre = abs(rect.center[1] - start.center[1]) if rect.height == start.height else 0
            if rect.left >= start.center[0] and rect.right > start.right:
                ahead.append((rect.left - start.right + _OFF_LINE_COST * off_line, off_centre, order))
            elif not off_line and rect.right <= start.center[0]:
                behind.append((rect.left, off_centre, order))
    return widgets[min(ahead or behind)[2]] if ahead or behind else current


def _turned(rect: Rect, direction: str) -> Rect:
    """The rectangle, in a frame where `direction` is to the right."""
    across, down = STEPS[direction]
    if down:
        rect = Rect(rect.top, rect.left, rect.height, rect.width)
    return rect if across + down > 0 else rect._replace(left=-rect.right)

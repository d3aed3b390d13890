"""Judging what is assigned to a widget: whether it is allowed, and whether it is news."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from isoecs.errors import unknown
from isoecs.gui.canvas import SHARES
from isoecs.gui.pixels import Point, rgba
from isoecs.gui.text import Span

ANCHORS: dict[str, Point] = {
    "top_left": (0, 0), "top": (0.5, 0), "top_right": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottom_left": (0, 1), "bottom": (0.5, 1), "bottom_right": (1, 1),
    "fill": (0, 0),
}  # fmt: skip
LONGEST_SIDE = 16384
"""The most units that a width or a height may be."""

_CHOICES: dict[str, Collection[str]] = {"anchor": ANCHORS, "align": SHARES}
_LENGTHS = ("width", "height", "gap", "padding", "margin", "grow")
_FINITE = ("value", "maximum", "minimum", "opacity", "above", "offset", "size", "scroll")
JUDGED = frozenset({*_CHOICES, *_LENGTHS, *_FINITE, "color"})
"""The names in which `fault` can find any."""
_COMPARABLE = (str, int, float, tuple, list, Span)
_SEQUENCES, _FLOATS, _MUTABLE = (tuple, list), (float, np.floating), (list, np.ndarray)


def fault(name: str, value: Any) -> str | None:
    """What is wrong with a value for the attribute of this name, if anything."""
    if value is None:
        return None
    if name in _CHOICES and value not in _CHOICES[name]:
        return unknown(name, value, _CHOICES[name])
    if name in _LENGTHS and not 0 <= value <= LONGEST_SIDE:
        return f"{name} must be from 0 to {LONGEST_SIDE}, not {value!r}"
    if name in _FINITE and not _is_finite(value):
        return f"{name} must be finite, not {value!r}"
    if name == "color":
        rgba(value)
    return None


def _is_finite(value: object) -> bool:
    """Only numbers are judged: a subclass may keep anything under one of these names."""
    for part in value if isinstance(value, _SEQUENCES) else (value,):
        if isinstance(part, _FLOATS) and not math.isfinite(part):
            return False
    return True


def is_same(old: object, new: object) -> bool:
    """Assigning `new` in place of `old` changes nothing that is painted."""
    if old is new:
        return not isinstance(new, _MUTABLE)  # these may have been changed in place
    try:
        return type(old) is type(new) and isinstance(new, _COMPARABLE) and old == new
    except ValueError:  # they hold arrays
        return False

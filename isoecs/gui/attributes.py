"""Judging what is assigned to a widget: whether it is allowed, and whether it is news."""

import functools
import math
from collections.abc import Callable, Collection
from numbers import Real
from typing import Any

import numpy as np

from isoecs import checks
from isoecs.errors import InvalidValueError, unknown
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

Check = Callable[[str, Any], object]
"""Takes an attribute's name and a value, and raises InvalidValueError if it will not do."""

_COMPARABLE = (str, int, float, tuple, list, Span)
_MUTABLE = (list, dict, set, np.ndarray)


def passes(expected: str, test: Callable[[Any], object]) -> Check:
    def check(name: str, value: Any) -> None:
        if not test(value):
            raise InvalidValueError(f"{name} must be {expected}, not {value!r:.80}")

    return check


def optional(check: Check) -> Check:
    return lambda name, value: value is None or check(name, value)


def between(low: float, high: float) -> Check:
    return functools.partial(checks.number, low=low, high=high)


def one_of(choices: Collection[str]) -> Check:
    def check(name: str, value: Any) -> None:
        if not (isinstance(value, str) and value in choices):
            raise InvalidValueError(unknown(name, value, choices))

    return check


def instance_of(kind: type) -> Check:
    return optional(passes(f"an instance of {kind.__name__}", lambda value: isinstance(value, kind)))


def _is_finite(value: Any) -> bool:
    return isinstance(value, (float, int, Real)) and math.isfinite(value)


def _is_point(value: Any) -> bool:
    return isinstance(value, (tuple, list, np.ndarray)) and len(value) == 2 and all(map(_is_finite, value))


FINITE = passes("finite", _is_finite)
POINT = passes("two finite numbers", _is_point)
COUNT = passes("a whole number, at least 1", lambda value: isinstance(value, int) and value >= 1)
LENGTH = optional(between(0, LONGEST_SIDE))
COLOR = optional(lambda name, value: rgba(value))
FUNCTION = optional(passes("a function", callable))


def is_same(old: object, new: object) -> bool:
    """Assigning `new` in place of `old` changes nothing that is painted."""
    if old is new:
        return not isinstance(new, _MUTABLE)  # these may have been changed in place
    try:
        return type(old) is type(new) and isinstance(new, _COMPARABLE) and old == new
    except ValueError:  # they hold arrays
        return False

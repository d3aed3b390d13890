"""Checks on the numbers that users pass in, made before any of them can reach a kernel."""

from numbers import Integral, Real
from typing import Any

from isoecs.errors import InvalidValueError

# The plain types come first, since asking an abstract one takes ten times as long.
_REAL, _WHOLE = (float, int, Real), (int, Integral)


def number(what: str, value: Any, low: float, high: float) -> float:
    if not (isinstance(value, _REAL) and low <= float(value) <= high):
        raise InvalidValueError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def numbers(what: str, values: Any, count: int, low: float, high: float, *, whole: bool = False) -> Any:
    """`count` floats, or ints, as a tuple."""
    listed = list(values) if hasattr(values, "__len__") and not isinstance(values, str) else []
    kind = _WHOLE if whole else _REAL
    if len(listed) != count or not all(isinstance(n, kind) and low <= float(n) <= high for n in listed):
        noun = "whole numbers" if whole else "numbers"
        raise InvalidValueError(f"{what} must be {count} {noun} from {low:g} to {high:g}, not {values!r}")
    return tuple(map(int if whole else float, listed))

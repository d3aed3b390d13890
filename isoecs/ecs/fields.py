"""The kinds of field that a column can hold: what each accepts, and how it is stored."""

import math
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Annotated, Any, Literal

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.cells import Cells, OptionalCells, VectorCells
from isoecs.errors import InvalidValueError, unknown

_LARGEST_FLOAT = sys.float_info.max
LEAST_NONZERO = 1e-9  # a shorter direction could not be normalised in float32
_LARGEST_INT = 2**53  # every whole number up to here survives a trip through a float


@dataclass(frozen=True)
class Range:
    """Limits a number, or each number of a tuple: `Annotated[float, Range(0, 1)]`.

    `positive` rules out 0 and below. `nonzero` is for directions: a tuple's numbers may not all be 0.
    """

    low: float = -math.inf
    high: float = math.inf
    positive: bool = False
    nonzero: bool = False


@dataclass(frozen=True)
class Convert:
    """Turns what is assigned into the hashable object that is kept: `Annotated[Path, Convert(Path)]`.

    The function refuses a value by raising ValueError or TypeError, and must accept its own results.
    """

    function: Callable[[Any], Any]


class Field:
    """One field of a component. `label` names it in errors, as in "Sprite.alpha"."""

    dtype: type[np.generic]
    shape: tuple[int, ...] = ()
    expected: str

    def __init__(self, label: str, optional: bool = False) -> None:
        self.label = label
        self.optional = optional

    def check(self, value: Any) -> Any:
        """Return the value as it will be read back, or raise InvalidValueError."""
        raise NotImplementedError

    def is_one(self, values: Any) -> bool:
        """In a bulk call, is this one value for all the entities, and not one for each?"""
        return not _is_sequence(values)

    def check_each(self, values: Any) -> Array | None:
        """Check one value for each entity at array speed. None leaves the verdict to `check`."""
        return None

    def cells(self, column: Array) -> Cells:
        return column.data

    def refuse(self, value: Any, hint: str = "") -> InvalidValueError:
        shown = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        expected = self.expected + (", or None" if self.optional else "")
        return InvalidValueError(f"{self.label} must be {expected}, not {reprlib.repr(shown)}{hint}")


class Flag(Field):
    dtype = np.bool_
    expected = "True or False"

    def check(self, value: Any) -> bool:
        if value is True or value is False or (isinstance(value, Integral | np.bool_) and value in (0, 1)):
            return bool(value)
        raise self.refuse(value)

    def check_each(self, values: Any) -> Array | None:
        return _as_array(values, "b", ())


class Number(Field):
    """A float, or with `whole` an int."""

    def __init__(self, label: str, limits: Range, optional: bool = False, whole: bool = False) -> None:
        super().__init__(label, optional)
        largest = _LARGEST_INT if whole else _LARGEST_FLOAT
        self.low, self.high = max(float(limits.low), -largest), min(float(limits.high), largest)
        if limits.positive:
            self.low = max(self.low, math.ulp(0))
        self.nonzero = limits.nonzero
        self.type: Any = int if whole else float
        self.dtype = np.int64 if whole and not optional else np.float64
        self.expected = f"a {'whole' if whole else 'finite'} number{_describe(limits)}"
        self.expected += " other than 0" if limits.nonzero else ""

    def check(self, value: Any) -> Any:
        if (
            (type(value) is int or type(value) is self.type)
            and self.low <= value <= self.high
            and not self.nonzero
        ):
            return self.type(value)
        if value is None and self.optional:
            return None
        number = self._convert(value)
        if number is None or (self.nonzero and abs(number) < LEAST_NONZERO):
            raise self.refuse(value)
        return number

    def _convert(self, value: Any) -> Any:
        """One number of any type as a Python number, or None if it is no number in the range."""
        if type(value) is not int and type(value) is not float:
            if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
                value = value.item()
            if not isinstance(value, Real) or isinstance(value, bool):
                return None
        if not self.low <= value <= self.high or (self.type is int and value % 1):
            return None
        return self.type(value)

    def check_each(self, values: Any) -> Array | None:
        array = _as_array(values, "iu" if self.type is int else "iuf", self.shape)
        if array is None or not self.low <= array.min().item() <= array.max().item() <= self.high:
            return None  # NaN fails the comparison too
        if self.nonzero and np.abs(array).reshape(len(array), -1).max(axis=1).min() < LEAST_NONZERO:
            return None
        return array

    def cells(self, column: Array) -> Cells:
        return OptionalCells(column, self.type) if self.optional else column.data


class Vector(Number):
    """A tuple of `length` numbers."""

    def __init__(
        self, label: str, length: int, limits: Range, optional: bool = False, whole: bool = False
    ) -> None:
        super().__init__(label, limits, optional, whole)
        self.shape = (length,)
        self.expected = f"{length} {'whole' if whole else 'finite'} numbers"
        self.expected += _describe(limits)
        self.expected += ", not all zero" if limits.nonzero else ""

    def check(self, value: Any) -> Any:
        if value is None and self.optional:
            return None
        if (type(value) is tuple or _is_sequence(value)) and len(value) == self.shape[0]:
            numbers, number, low, high = [], self.type, self.low, self.high
            for each in value:
                is_plain = (type(each) is number or type(each) is int) and low <= each <= high
                numbers.append(number(each) if is_plain else self._convert(each))
            if None not in numbers and (not self.nonzero or max(map(abs, numbers)) >= LEAST_NONZERO):
                return tuple(numbers)
        raise self.refuse(value)

    def is_one(self, values: Any) -> bool:
        if not _is_sequence(values):
            return True
        return len(values) > 0 and values[0] is not None and not _is_sequence(values[0])

    def cells(self, column: Array) -> Cells:
        return VectorCells(column, self.type)


class Coded(Field):
    """Any hashable object. Its column holds a code: an index into the table's list of values."""

    dtype = np.int32

    def __init__(self, label: str, hint: Any, convert: Convert | None, optional: bool = False) -> None:
        super().__init__(label, optional)
        self.convert = convert
        self.choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else None
        origin = typing.get_origin(hint) or hint
        if origin in (typing.Union, types.UnionType):
            self.classes = tuple(map(_class_of, typing.get_args(hint)))
        else:
            self.classes = (_class_of(hint),)
        self._takes_any_string = hint is str and convert is None
        if self.choices:
            self.expected = "one of " + ", ".join(map(repr, self.choices))
        elif hint is str:
            self.expected = "a string"
        else:
            self.expected = "a hashable " + " or ".join(kind.__name__ for kind in self.classes)

    def check(self, value: Any) -> Any:
        if value is None and self.optional:
            return None
        if type(value) is str and self._takes_any_string:
            return value
        if isinstance(value, np.generic):
            value = value.item()
        if self.convert is not None:
            try:
                value = self.convert.function(value)
            except (TypeError, ValueError) as error:
                raise InvalidValueError(f"{self.label} cannot be {reprlib.repr(value)}: {error}") from None
        try:
            hash(value)
        except TypeError:
            raise self.refuse(value) from None
        if self.choices and value not in self.choices:
            raise self.refuse(value, ": " + unknown("choice", value, map(str, self.choices)))
        if not isinstance(value, self.classes):
            raise self.refuse(value)
        return value

    def is_one(self, values: Any) -> bool:
        may_be_tuple = not self.choices and self.classes != (str,)
        return not _is_sequence(values) or (may_be_tuple and isinstance(values, tuple))


def field_for(label: str, hint: Any) -> Field:
    """Choose the kind of field that a type annotation asks for."""
    hint, extras, optional = _unwrap(hint)
    limits = next((extra for extra in reversed(extras) if isinstance(extra, Range)), None)
    convert = next((extra for extra in reversed(extras) if isinstance(extra, Convert)), None)
    items = typing.get_args(hint) if typing.get_origin(hint) is tuple else ()
    if convert is None:
        if hint in (int, float):
            return Number(label, limits or Range(), optional, whole=hint is int)
        if items and all(item in (int, float) for item in items):
            return Vector(label, len(items), limits or Range(), optional, whole=float not in items)
        if hint is bool and not optional:
            return Flag(label)
        if _class_of(hint).__hash__ is None:
            raise TypeError(f"{label}: a column cannot hold a {_class_of(hint).__name__}, which can change")
    if limits is not None:
        raise TypeError(f"{label}: a Range applies only to numbers and tuples of numbers, with no Convert")
    return Coded(label, hint, convert, optional)


def _unwrap(hint: Any) -> tuple[Any, list[Any], bool]:
    """Peel off `Annotated` and `| None`: the type left, the annotations, and whether None is allowed."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        hint, extras, optional = _unwrap(arguments[0])
        return hint, [*extras, *arguments[1:]], optional
    if origin in (typing.Union, types.UnionType) and types.NoneType in arguments:
        others = tuple(argument for argument in arguments if argument is not types.NoneType)
        hint, extras, _ = _unwrap(typing.Union[others])  # noqa: UP007
        return hint, extras, True
    return hint, [], False


def _class_of(hint: Any) -> type:
    origin = typing.get_origin(hint) or hint
    return origin if isinstance(origin, type) and origin is not Any else object


def _describe(limits: Range) -> str:
    words = []
    if limits.positive and limits.low <= 0:
        words.append("above 0")
    elif limits.low > -math.inf:
        words.append(f"at least {limits.low:.10g}")
    if limits.high < math.inf:
        words.append(f"at most {limits.high:.10g}")
    return f" ({', '.join(words)})" if words else ""


def _is_sequence(value: Any) -> bool:
    if type(value) is tuple or type(value) is list:
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _as_array(values: Any, kinds: str, shape: tuple[int, ...]) -> Array | None:
    """The values as an array, if they make one of such a kind with rows of that shape."""
    try:
        array = np.asarray(values)
    except ValueError:  # ragged
        return None
    return array if array.size and array.dtype.kind in kinds and array.shape[1:] == shape else None

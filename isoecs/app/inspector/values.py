"""A component's fields as text, and text as their values. Nothing that is typed is ever run."""

import ast
import contextlib
import dataclasses
import enum
import math
import reprlib
import typing
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import numpy as np

from isoecs.ecs import Component, Range
from isoecs.ecs.fields import field_for
from isoecs.errors import InvalidValueError, unknown
from isoecs.mods import field_types

LONGEST = 1000
"""The characters in a value that can be edited."""
_MOST_PARTS = 100
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}


def field_names(value: object) -> list[str]:
    """The public fields of a dataclass, a named tuple, a Struct or any other object."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif isinstance(value, tuple):
        names = list(getattr(value, "_fields", ()))
    else:
        slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
        names = [*getattr(value, "__struct_fields__", slots), *getattr(value, "__dict__", ())]
    return [name for name in dict.fromkeys(names) if not name.startswith("_") and hasattr(value, name)]


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """Take whatever a game's class raises as its refusal of a value."""
    try:
        yield
    except Exception as error:
        raise InvalidValueError(str(error) or type(error).__name__) from None


class Field:
    """One field of a type of component."""

    def __init__(self, component: object, name: str) -> None:
        self.kind, self.name = type(component), name
        value = getattr(component, name)
        try:
            hint = field_types(self.kind)[name]  # type: ignore[arg-type]
        except (NameError, KeyError):  # it has no annotation, or one that only a type checker can read
            hint = float if type(value) is int else type(value) if type(value) in (bool, float, str) else Any
        self.hint = hint
        self._parts = list(_parts(hint))
        self._classes = {
            each.__name__: each for each in (*self._parts, type(value)) if isinstance(each, type)
        }
        bare = typing.get_args(hint)[0] if typing.get_origin(hint) is Annotated else hint
        self.is_flag, self._is_text = bare is bool, bare is str

    def marks(self, kind: type) -> list[Any]:
        """What of this type its annotation carries."""
        return [each for each in self._parts if isinstance(each, kind)]

    def show(self, value: object) -> str:
        return value[: LONGEST + 1] if self._is_text and isinstance(value, str) else _shown(value)

    def can_edit(self, value: object) -> bool:
        """Whether its text says all of a value. That of an array or a function does not."""
        text = self.show(value)
        try:
            return len(text) <= LONGEST and text.isprintable() and self.show(self._parse(text)) == text
        except InvalidValueError:
            return False

    def read(self, text: str) -> Any:
        """The value that a text stands for, checked against the annotation."""
        value = self._parse(text)
        if issubclass(self.kind, Component):  # which checks what it is assigned
            return value
        try:
            value = _converted(value, self.hint)
        except msgspec.ValidationError as error:
            raise InvalidValueError(f"{self.name}: {error}".replace("`", "")) from None
        except (TypeError, NameError):  # msgspec takes no union of several classes, for one
            if not isinstance(value, tuple(each for each in self._classes.values() if each is not Any)):
                raise InvalidValueError(f"{self.name} must be one of {', '.join(self._classes)}") from None
        if any(isinstance(each, Range) for each in getattr(self.hint, "__metadata__", ())):
            field_for(self.name, self.hint).check(value)
        return value

    def _parse(self, text: str) -> Any:
        if self._is_text:
            return text
        try:
            return self._value(ast.parse(text.strip(), mode="eval").body)
        except InvalidValueError:
            raise
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise InvalidValueError(f"cannot read {text!r:.60} as a value") from None

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                return {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)](map(self._value, parts))
            case ast.Dict(keys, values) if all(keys):
                return dict(zip(map(self._value, filter(None, keys)), map(self._value, values), strict=True))
            case ast.Call(ast.Name("set"), [], []):
                return set()
            case ast.Call(ast.Name(name), arguments, keywords):
                records = {key: each for key, each in self._classes.items() if _is_record(each)}
                if name not in records:
                    raise InvalidValueError(unknown("type", name, records))
                named = {str(keyword.arg): self._value(keyword.value) for keyword in keywords}
                with refusing():
                    return records[name](*map(self._value, arguments), **named)
            case ast.Name("inf" | "nan" as name):
                return float(name)
            case ast.UnaryOp(ast.USub(), ast.Name("inf")):
                return -math.inf
            case ast.Name(name) | ast.Attribute(ast.Name(), name):
                enums = (each for each in self._classes.values() if issubclass(each, enum.Enum))
                members = {key: member for each in enums for key, member in each.__members__.items()}
                members |= {word: word for word in self.marks(str)}
                if members and name not in members and str not in self._parts:
                    raise InvalidValueError(unknown("choice", name, members))
                return members.get(name, name)
        return ast.literal_eval(node)


def _converted(value: Any, hint: Any) -> Any:
    try:
        return msgspec.convert(value, hint)
    except msgspec.ValidationError:  # it takes an enum's members only by their values
        return msgspec.convert(msgspec.to_builtins(value), hint)


def _parts(hint: Any) -> Iterator[Any]:
    """All that an annotation mentions, and what its records' annotations do."""
    found = [hint]
    for each in found:
        if typing.get_origin(each) is not None:
            inner = list(typing.get_args(each))
        else:
            yield each
            try:
                inner = list(typing.get_type_hints(each).values()) if _is_record(each) else []
            except NameError:
                inner = []
        found += [part for part in inner if part not in found]


def _is_record(kind: object) -> bool:
    return isinstance(kind, type) and (
        dataclasses.is_dataclass(kind) or issubclass(kind, msgspec.Struct) or hasattr(kind, "_fields")
    )


def _shown(value: Any, depth: int = 4) -> str:
    """As Python would have it written, with floats cut short."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, enum.Enum):
        return str(value.name)
    if isinstance(value, float):
        return repr(float(f"{value:.7g}")).removesuffix(".0")
    if depth and _is_record(type(value)):
        fields = (f"{name}={_shown(getattr(value, name), depth - 1)}" for name in field_names(value))
        return f"{type(value).__name__}({', '.join(fields)})"
    if depth and type(value) is dict and len(value) <= _MOST_PARTS:
        pairs = (f"{_shown(key, depth - 1)}: {_shown(each, depth - 1)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if depth and type(value) in _BRACKETS and len(value) <= _MOST_PARTS:
        parts, brackets = [_shown(each, depth - 1) for each in value], _BRACKETS[type(value)]
        if brackets == "{}" and not parts:
            return "set()"
        comma = "," * (brackets == "()" and len(parts) == 1)
        return brackets[0] + ", ".join(sorted(parts) if brackets == "{}" else parts) + comma + brackets[1]
    if isinstance(value, np.ndarray):
        return f"<{' x '.join(map(str, value.shape))} {value.dtype}>"
    if isinstance(value, str | int | None):
        return repr(value[: LONGEST + 1] if isinstance(value, str) else value)
    return f"<{reprlib.repr(value).strip('<>')}>"

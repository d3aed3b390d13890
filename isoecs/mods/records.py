"""From annotations to shapes: dataclasses, components, msgspec structs and named tuples."""

import collections.abc as abc
import dataclasses
import enum
import functools
import inspect
import math
import types
import typing
from typing import Annotated, Any, Literal

import msgspec

from isoecs.ecs import Component, Convert, Range
from isoecs.errors import InvalidValueError, unknown
from isoecs.mods.documents import KeyPath, ListEdit, Table
from isoecs.mods.refs import Ref, field_types
from isoecs.mods.shapes import (
    Checked,
    Choice,
    Closed,
    Dictionary,
    Either,
    Many,
    Number,
    Reading,
    Row,
    Schema,
    Shape,
    Text,
)

REQUIRED = dataclasses.MISSING
_CONTAINERS: dict[Any, Any] = {list: list, set: set, frozenset: frozenset, tuple: tuple, abc.Set: frozenset}
_CONTAINERS |= dict.fromkeys((abc.Sequence, abc.Collection, abc.Iterable), tuple)


def is_record(cls: Any) -> bool:
    return isinstance(cls, type) and (
        dataclasses.is_dataclass(cls) or issubclass(cls, msgspec.Struct) or hasattr(cls, "_field_defaults")
    )


class Record(Shape):
    """A table of a class's fields. Where several classes would do, `type = "Name"` says which."""

    expected = "a table"

    def __init__(self, cls: type) -> None:
        self.cls = cls
        try:
            self._hints = field_types(cls)
        except NameError as error:
            raise InvalidValueError(f"the annotations of {cls.__name__} cannot be read: {error}") from None
        self.defaults = _defaults(cls)
        self.required = [name for name, default in self.defaults.items() if default is REQUIRED]

    @functools.cached_property
    def fields(self) -> dict[str, Shape]:
        """Made late, for a class may hold others of its own."""
        shapes = {name: shape_of(self._hints.get(name, Any)) for name in self.defaults}
        if issubclass(self.cls, Component):
            return {name: Checked(shape, self.cls._field(name).check) for name, shape in shapes.items()}
        return shapes

    def fits(self, value: Any) -> bool:
        if isinstance(value, dict):
            return "type" in self.defaults or str(value.get("type", self.cls.__name__)) == self.cls.__name__
        return isinstance(value, self.cls)

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        if not isinstance(value, dict):
            return value  # from a default that a patch adds to
        faults = len(reading.faults)
        values = self.values(value, reading, path)
        if reading.is_partial:
            return values
        return reading.attempt(path, lambda: self.cls(**values)) if len(reading.faults) == faults else None

    def values(self, table: Table, reading: Reading, path: KeyPath, *, is_whole: bool = True) -> Table:
        """The arguments of its constructor: all that it needs, unless not `is_whole`."""
        values, fields, suggested = {}, self.fields, ""
        for name, value in table.items():
            if name in fields:
                default = self._default(name) if isinstance(value, ListEdit) else None
                values[str(name)] = reading.read(fields[name], value, (*path, name), default)
            elif name != "type" or not self.fits(table):
                message = unknown("field", name, fields)
                suggested += message
                known = "" if message.endswith("?)") else f"; there are {', '.join(fields) or 'none'}"
                reading.fail((*path, name), message + known)
        for name in self.required if is_whole and not reading.is_partial else ():
            if name not in table and f'"{name}"?' not in suggested:  # one slip is one error
                reading.fail(path, f'the field "{name}" is missing')
        return values

    def schema(self, named: Schema) -> Schema:
        name = f"{self.cls.__module__}.{self.cls.__name__}"
        if name not in named:
            named[name] = {}
            named[name] = self.table_schema(named, type={"const": self.cls.__name__})
        return {"$ref": f"#/definitions/{name}"}

    def table_schema(self, named: Schema, **more: Schema) -> Schema:
        """Nothing in it is required, since any field may be inherited."""
        properties = {"unset": {}, **more, **{name: each.schema(named) for name, each in self.fields.items()}}
        about = inspect.cleandoc(self.cls.__doc__ or "")
        return {
            "type": "object",
            "description": about,
            "properties": properties,
            "additionalProperties": False,
        }

    def _default(self, name: str) -> Any:
        default = self.defaults[name]
        return None if default is REQUIRED else default() if callable(default) else default


_record = functools.lru_cache(1024)(Record)


def record_of(cls: Any) -> Record:
    if not is_record(cls):
        raise InvalidValueError(f"content is described by a dataclass or a msgspec Struct, not by {cls!r}")
    return _record(cls)


def shape_of(hint: Any, *notes: Any) -> Shape:
    """`notes` are the annotations round a type. A `Ref` or a `Range` on a list holds for its entries."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is Annotated:
        handed = [note for note in arguments[1:] if isinstance(note, Ref | Range | msgspec.Meta)]
        shape = shape_of(arguments[0], *notes, *handed)
        return _Converted(shape) if any(isinstance(note, Convert) for note in arguments[1:]) else shape
    if alias := getattr(hint, "__supertype__", None) or getattr(hint, "__value__", None):
        return shape_of(alias, *notes)
    if origin in (typing.Union, types.UnionType):
        return Either([shape_of(each, *notes) for each in sorted(arguments, key=_is_none)])
    if origin in (int, float):
        return _number(origin is int, notes)
    if origin is tuple and arguments[1:] == (...,):
        for meta in notes:
            if isinstance(meta, msgspec.Meta) and meta.min_length and meta.min_length == meta.max_length:
                arguments = arguments[:1] * meta.min_length
    shape = _unlimited(origin, arguments, [note for note in notes if not isinstance(note, msgspec.Meta)])
    for meta in notes:
        if isinstance(meta, msgspec.Meta) and (origin in _CONTAINERS or origin in (str, dict)):
            limited: Any = Annotated[_CONTAINERS.get(origin, origin), meta]
            shape = Checked(shape, functools.partial(msgspec.convert, type=limited))
    return shape


def _unlimited(origin: Any, arguments: tuple[Any, ...], notes: list[Any]) -> Shape:
    if origin is str:
        return Text(next((note.kind for note in notes if isinstance(note, Ref)), None))
    if origin is bool:
        return Choice({True: True, False: False})
    if _is_none(origin):
        return Choice({False: None})  # TOML has no null
    if origin is Literal:
        return Choice({False if each is None else each: each for each in arguments})
    if origin is tuple and arguments and arguments[-1] is not ...:
        return Row([shape_of(each, *notes) for each in arguments])
    if origin in _CONTAINERS:
        return Many(shape_of(arguments[0] if arguments else Any, *notes), _CONTAINERS[origin])
    if origin in (dict, abc.Mapping, abc.MutableMapping):
        keys, values = arguments or (str, Any)
        return Dictionary(shape_of(keys), shape_of(values, *notes))
    if isinstance(origin, enum.EnumType):
        members: Any = origin.__members__
        by_value = {each.value: each for each in members.values() if isinstance(each.value, str)}
        return Choice(by_value | {name.lower(): each for name, each in members.items()})
    if is_record(origin):
        return record_of(origin)
    return Shape() if origin in (Any, object) else Closed()


class _Converted(Either):
    """A field with a `Convert` may take lists that its annotation does not mention."""

    def __init__(self, declared: Shape) -> None:
        super().__init__([declared] if declared.fits([]) else [declared, Many(Shape(), tuple)])
        self.options = [declared, Shape()] if isinstance(declared, Closed) else self.options


def _number(whole: bool, notes: tuple[Any, ...]) -> Number:
    lows, highs = [(-math.inf, False)], [math.inf]
    for note in notes:
        if isinstance(note, Range):
            lows += [(note.low, False), *[(0.0, True)] * note.positive]
            highs.append(note.high)
        elif isinstance(note, msgspec.Meta):
            lows += [(low, above) for low, above in ((note.ge, False), (note.gt, True)) if low is not None]
            highs += [] if note.le is None else [note.le]
            highs += [] if note.lt is None else [note.lt - 1 if whole else math.nextafter(note.lt, -math.inf)]
    low, above = max(lows)
    return Number(whole, low, min(highs), above=above)


def _is_none(hint: Any) -> bool:
    return hint is None or hint is types.NoneType


def _defaults(cls: Any) -> dict[str, Any]:
    """Each field that the constructor takes, with its default, or the factory of that, or REQUIRED."""
    if hasattr(cls, "_field_defaults"):
        return {name: cls._field_defaults.get(name, REQUIRED) for name in cls._fields}
    fields: Any = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else msgspec.structs.fields(cls)
    return {each.name: _default_of(each) for each in fields if getattr(each, "init", True)}


def _default_of(field: Any) -> Any:
    given = (each for each in (field.default, field.default_factory) if each is not REQUIRED)
    return next((each for each in given if each is not msgspec.NODEFAULT), REQUIRED)

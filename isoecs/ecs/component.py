"""Components whose fields live in numpy columns."""

import dataclasses
import typing
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, dataclass_transform

from isoecs.ecs.fields import Field, Number, field_for
from isoecs.errors import InvalidValueError, NotFoundError, unknown

if TYPE_CHECKING:
    from isoecs.ecs.table import Table


class Batch(NamedTuple):
    """The fields of many components of one type, as `Component.many` hands them to `World.spawn_many`."""

    kind: type["Component"]
    values: dict[str, Any]


@dataclass_transform(field_specifiers=(dataclasses.field,))
class _ComponentType(type):
    """Makes each subclass of Component a dataclass whose fields are checked properties."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> Any:
        if bases and "__init__" in namespace:
            raise TypeError(f"{name}: a Component's __init__ is made from its fields; use __post_init__")
        namespace.setdefault("__slots__", ())  # with no __dict__, a misspelt attribute is an error
        kind: Any = super().__new__(cls, name, bases, namespace, **options)
        if bases:
            _declare_fields(dataclasses.dataclass(kind, init=False))
        return kind


class Component(metaclass=_ComponentType):
    """Subclass this, in place of using `@dataclass`, to keep a component's fields in numpy columns.

        class Velocity(Component):
            x: float = 0
            drag: Annotated[float, Range(0, 1)] = 0.1

    While it is on an entity, the object is a handle onto that entity's row; before and after, it holds its
    own values. Every value is checked against the field's annotation as it is assigned.
    """

    __slots__ = ("__weakref__", "_row", "_table", "_values")

    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    _fields: ClassVar[dict[str, Field]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self) -> None:
        self._table: Table | None = None
        self._row = 0
        self._values: Any = []  # a list while it is on no entity

    @classmethod
    def many(cls, *arguments: Any, **values: Any) -> Batch:
        """Describe components for `World.spawn_many`. Each argument is one value for all, or one for each."""
        positional = dict(zip(cls._fields, arguments, strict=False))
        if len(arguments) > len(cls._fields) or positional.keys() & values.keys():
            raise InvalidValueError(f"{cls.__name__}.many takes each of {', '.join(cls._fields)} once")
        values |= positional
        for name in values:
            cls._field(name)
        if missing := [name for name in cls._fields if name not in values and name not in cls._defaults]:
            raise InvalidValueError(f"{cls.__name__}.many needs a value for {', '.join(missing)}")
        return Batch(cls, cls._defaults | values)

    @classmethod
    def _field(cls, name: str) -> Field:
        if name not in cls._fields:
            raise NotFoundError(f"{cls.__name__}: {unknown('field', name, cls._fields)}")
        return cls._fields[name]

    def __copy__(self) -> Self:
        """Skips the checks, which the values have passed already."""
        twin = object.__new__(type(self))
        twin._table = None
        twin._values = list(self._values if self._table is None else self.__getstate__().values())
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle takes the values, and belongs to no entity."""
        return {name: getattr(self, name) for name in self._fields}

    def __setstate__(self, state: dict[str, Any]) -> None:
        values = self._defaults | state
        self._table = None
        self._values = [field.check(values[name]) for name, field in self._fields.items()]


def _declare_fields(kind: Any) -> None:
    hints = typing.get_type_hints(kind, include_extras=True)
    declared = dataclasses.fields(kind)
    kind._fields, kind._defaults = {}, {}
    for index, declaration in enumerate(declared):
        name = declaration.name
        if name.startswith("_") or name in ("many", "self"):
            raise TypeError(f'{kind.__name__}: "{name}" is reserved and cannot name a field')
        field = kind._fields[name] = field_for(f"{kind.__name__}.{name}", hints[name])
        if declaration.default is not dataclasses.MISSING:
            kind._defaults[name] = field.check(declaration.default)
        elif declaration.default_factory is not dataclasses.MISSING:
            raise TypeError(f"{field.label}: give a default, not a factory; a column's values are immutable")
        setattr(kind, name, _property(index, field))
    kind.__init__ = _constructor(kind, declared)


def _float_limits(field: Field) -> tuple[float, float] | None:
    """For a field that takes any float between two limits as it is."""
    if type(field) is Number and field.type is float and not field.nonzero:
        return field.low, field.high
    return None


def _property(index: int, field: Field) -> property:
    check = field.check

    def read(component: Component) -> Any:
        table = component._table
        if table is None:
            return component._values[index]
        return table.cells[index][component._row]

    def write(component: Component, value: Any) -> None:
        table = component._table
        if table is None:
            component._values[index] = check(value)
            return
        row = component._row
        try:
            table.cells[index][row] = check(value)
        except InvalidValueError as error:
            raise InvalidValueError(f"entity {table.entity(row)}: {error}") from None
        table.marked.add(row)

    if (limits := _float_limits(field)) is None:
        return property(read, write)
    low, high = limits

    def write_float(component: Component, value: Any) -> None:
        """The commonest write in a game, without the call to `check`."""
        table = component._table
        if table is not None and type(value) is float and low <= value <= high:
            table.cells[index][component._row] = value
            table.marked.add(component._row)
        else:
            write(component, value)

    return property(read, write_float)


def _constructor(kind: Any, declared: Iterable[dataclasses.Field[Any]]) -> Callable[..., None]:
    """Write `__init__` as source, as dataclasses does, for a true signature and no loop over the fields."""
    scope: dict[str, Any] = {"_type": type, "_float": float}
    positional: list[str] = []
    keywords: list[str] = []
    values = []
    for declaration in declared:
        parameter = name = declaration.name
        value = f"_check_{name}({name})"
        scope[f"_check_{name}"] = kind._fields[name].check
        if limits := _float_limits(kind._fields[name]):
            value = f"{name} if _type({name}) is _float and {limits[0]} <= {name} <= {limits[1]} else {value}"
        if name in kind._defaults:
            scope[f"_default_{name}"] = kind._defaults[name]
            parameter = f"{name}=_default_{name}"
            value = f"{name} if {name} is _default_{name} else {value}"
        elif not declaration.kw_only and positional and "=" in positional[-1]:
            raise TypeError(f"{kind.__name__}.{name} has no default, but follows a field that has one")
        (keywords if declaration.kw_only else positional).append(parameter)
        values.append(value)
    parameters = ["self", *positional, *(["*", *keywords] if keywords else [])]
    lines = [
        f"def __init__({', '.join(parameters)}):",
        "self._table = None",
        f"self._values = [{', '.join(values)}]",
        "self.__post_init__()" if hasattr(kind, "__post_init__") else "",
    ]
    exec("\n    ".join(lines), scope)
    constructor: Callable[..., None] = scope["__init__"]
    constructor.__qualname__ = f"{kind.__qualname__}.__init__"
    return constructor

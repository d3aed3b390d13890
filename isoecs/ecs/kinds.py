"""What a world knows about each mix of components, and which objects may be components."""

import dataclasses
import enum
from collections.abc import Sequence
from typing import Any

from isoecs.ecs.component import Batch, Component
from isoecs.ecs.query import Query
from isoecs.ecs.table import Table
from isoecs.errors import InvalidValueError, NotFoundError


@dataclasses.dataclass(slots=True)
class Makeup:
    """A set of types of component, and all that must hear when an entity with just those comes or goes."""

    kinds: frozenset[type]
    tables: list[tuple[type, Table]]
    plain: list[type]
    """The types that have no table."""
    queries: list[Query]
    adding: dict[type, "Makeup"] = dataclasses.field(default_factory=dict)
    """What it becomes with one more type, so far as that is known."""
    removing: dict[type, "Makeup"] = dataclasses.field(default_factory=dict)
    """And with one fewer."""


def check_component(component: object) -> None:
    """Refuse what can only have been passed by mistake."""
    if isinstance(component, type):
        name = component.__name__
        raise InvalidValueError(f"{name} is a class; a component is an instance, such as {name}(...)")
    if isinstance(component, Batch):
        raise InvalidValueError(f"{component.kind.__name__}.many(...) is for spawn_many")
    if component is None or type(component) in (list, tuple):
        raise InvalidValueError(f"a {type(component).__name__} is not a component; pass each as an argument")


def check_alias(entity: int, kind: type, component: object) -> None:
    """esper can keep a component under a type other than its own."""
    check_component(component)
    if issubclass(kind, Component) or isinstance(component, Component):
        raise InvalidValueError(
            f"entity {entity}: a {type(component).__name__} cannot stand in for {kind.__name__}, "
            "since columns belong to one exact type"
        )


def check_distinct(kinds: Sequence[type]) -> None:
    if len(set(kinds)) != len(kinds):
        name = max(kinds, key=kinds.count).__name__
        raise InvalidValueError(f"an entity can have only one {name}, but was given several")


def is_shareable(component: Any) -> bool:
    """Whether one plain object may be on many entities, because it has nothing that could change."""
    if hasattr(component, "__dataclass_params__"):
        return component.__dataclass_params__.frozen or not dataclasses.fields(component)
    if isinstance(component, enum.Enum | tuple | frozenset | str | int | float):
        return True
    is_tag = type(component).__bases__ == (object,) and not getattr(component, "__slots__", ())
    return is_tag and getattr(component, "__dict__", None) == {}


def lacks(entity: object, kind: object) -> NotFoundError:
    return NotFoundError(f"entity {entity} has no {getattr(kind, '__name__', repr(kind))}")


def taken(component: object, entity: int) -> InvalidValueError:
    return InvalidValueError(
        f"this {type(component).__name__} already belongs to entity {entity}; attach a copy.copy() of it"
    )

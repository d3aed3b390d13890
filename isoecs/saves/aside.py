"""Unpacking values, all but those that belong to a missing mod, and putting those back for the next save."""

import copy
import functools
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from isoecs.saves.classes import Classes, short_name
from isoecs.saves.errors import MissingModError, SaveError
from isoecs.saves.model import Item
from isoecs.saves.values import MAPPINGS, SEQUENCES, Packed, Packer, built, unpack

Absent = Callable[[str, str], str | None]
"""Given a kind of definition and a name, the mod for want of which there is no such thing. Or None."""


class Hint(NamedTuple):
    """What an annotation says of a value."""

    refers_to: str | None = None
    is_optional: bool = False
    inside: tuple["Hint", ...] = ()
    """Of its items; of its keys and values; or, if `is_fixed`, of each item in turn."""
    is_fixed: bool = False

    def at(self, index: int) -> "Hint":
        return self.inside[min(index, len(self.inside) - 1)] if self.inside else NO_HINT


NO_HINT = Hint()


def hint_of(annotation: Any) -> Hint:
    from isoecs.mods import Ref

    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if hasattr(annotation, "__value__") and origin is None:  # a `type` statement, which may be recursive
        is_recursive = annotation.__name__ in repr(annotation.__value__)
        return NO_HINT if is_recursive else hint_of(annotation.__value__)
    if origin is typing.Annotated:
        kind = next((extra.kind for extra in arguments[1:] if isinstance(extra, Ref)), None)
        hint = hint_of(arguments[0])
        return hint._replace(refers_to=kind or hint.refers_to)
    if origin in (typing.Union, types.UnionType):
        arms = list(map(hint_of, arguments))
        return next((arm for arm in arms if arm.inside), NO_HINT)._replace(
            refers_to=next((arm.refers_to for arm in arms if arm.refers_to), None),
            is_optional=types.NoneType in arguments,
        )
    inside = tuple(hint_of(argument) for argument in arguments if argument is not ...)
    return Hint(inside=inside, is_fixed=origin is tuple and ... not in arguments)


class Unpacker:
    """Without `absent` there are no mods to miss, and annotations are never looked at."""

    def __init__(self, classes: Classes, absent: Absent | None) -> None:
        self.classes, self.absent = classes, absent
        self.items: list[Item] = []
        self.missed: set[str] = set()
        """The mods of which anything has been set aside."""
        self._hints: dict[type, Mapping[str, Hint]] = {}
        self._taken: list[tuple[str, Item]] = []
        self._fallback: Packed = None

    def find(self, name: str) -> type:
        if cls := self.classes.find(name):
            return cls
        if self.absent and ":" in name and (mod := self.absent("class", name)):
            raise MissingModError(mod)
        raise SaveError(
            f'it has a {short_name(name)} ("{name}"), and the game defines no such class; import its module '
            "before loading, or rename it in a migration"
        )

    def hints(self, cls: type) -> Mapping[str, Hint]:
        if self.absent and cls not in self._hints:
            from isoecs.mods import field_types

            try:
                self._hints[cls] = {name: hint_of(each) for name, each in field_types(cls).items()}
            except (NameError, TypeError):  # annotations that are only for a type checker
                self._hints[cls] = {}
        return self._hints.get(cls, {})

    def plain(self, node: Packed) -> Any:
        return unpack(node, self._make)

    def whole(self, node: Packed, hint: Hint = NO_HINT) -> Any:
        """Raises MissingModError if any of it would have to be left out."""
        if self.absent is None:
            return self.plain(node)
        self._taken = []
        value = self._value(node, hint, [], True)
        if self._taken:
            raise MissingModError(self._taken[0][0])
        return value

    def most(self, node: Packed, entity: int, holder: str, fallback: Packed = None) -> Any:
        """Notes in `items` what it leaves out. Raises MissingModError if what is left would make no sense.

        The fields of `fallback`, another instance, stand in for any that have no default.
        """
        if self.absent is None:
            return self.plain(node)
        self._taken, self._fallback = [], fallback
        value = self._value(node, NO_HINT, [], False)
        for mod, item in self._taken:
            item.entity, item.holder = entity, holder
            self.items.append(item)
            self.missed.add(mod)
        return value

    def _make(self, name: str, fields: dict[str, Any]) -> Any:
        return self.classes.layout(self.find(name)).build(fields)

    def _value(self, node: Packed, hint: Hint, path: list[Packed], is_item: bool) -> Any:
        if type(node) is list:
            return self._sequence(node, hint, path, is_item)
        if type(node) is not dict:
            if (
                mod := type(node) is str
                and hint.refers_to
                and self.absent
                and self.absent(hint.refers_to, node)
            ):
                raise MissingModError(mod)
            return node
        if node["$"] in SEQUENCES:
            return built(node, self._sequence(node["v"], hint, path, is_item))
        if node["$"] in MAPPINGS:
            return built(node, self._entries(node["v"], hint, path))
        return self.plain(node) if node["$"].startswith("!") else self._instance(node, path, is_item)

    def _sequence(self, nodes: list[Packed], hint: Hint, path: list[Packed], is_item: bool) -> list[Any]:
        values: list[Any] = []
        for index, node in enumerate(nodes):
            own, way, before = hint.at(index), [*path, len(values)], len(self._taken)
            try:
                values.append(self._value(node, own, way, is_item or not hint.is_fixed))
            except MissingModError as missing:
                if hint.is_fixed and not own.is_optional:
                    raise
                self._take(before, missing, Item(0, "", way, "slot" if own.is_optional else "item", node))
                values += [None] * own.is_optional
        return values

    def _entries(self, pairs: list[list[Packed]], hint: Hint, path: list[Packed]) -> list[tuple[Any, Any]]:
        entries = []
        for key_node, node in pairs:
            way, before, key = [*path, key_node], len(self._taken), None
            try:
                key = (self._value(key_node, hint.at(0), way, True),)
                if len(self._taken) > before:  # what is left of a key is another key
                    key, mod = None, self._taken[before][0]
                    raise MissingModError(mod)
                entries.append((key[0], self._value(node, hint.at(1), way, True)))
            except MissingModError as missing:
                self._take(before, missing, Item(0, "", way, "entry", node))
                if key and hint.at(1).is_optional:
                    entries.append((key[0], None))
        return entries

    def _instance(self, node: Packed, path: list[Packed], is_item: bool) -> Any:
        layout, fields = self.classes.layout(self.find(node["$"])), {}
        hints = self.hints(layout.cls)
        for name, child in node["v"].items():
            hint, before = hints.get(name, NO_HINT), len(self._taken)
            try:
                fields[name] = self._value(child, hint, [*path, name], is_item)
            except MissingModError as missing:
                default = layout.defaults.get(name)
                if default is None and not path and self._fallback and name in self._fallback["v"]:
                    default = functools.partial(self.plain, self._fallback["v"][name])
                # Three of nothing is no item, so in a list only what may be None is emptied.
                if not hint.is_optional and (is_item or default is None):
                    raise
                fields[name] = None if hint.is_optional or default is None else default()
                stand_in = Packer(self.classes).pack(fields[name])
                self._take(before, missing, Item(0, "", [*path, name], "field", child, stand_in))
        return layout.build(fields)

    def _take(self, before: int, missing: MissingModError, item: Item) -> None:
        self._taken[before:] = [(missing.mod, item)]  # it includes all that was taken from inside it


def put_back(items: Iterable[Item], holder_of: Callable[[Item], Packed]) -> list[Item]:
    """Put items into the packed values that they came from, and return those for which there is no room."""
    return [item for item in reversed(list(items)) if not _fits(item, holder_of(item))][::-1]


def _fits(item: Item, node: Packed) -> bool:
    *steps, last = item.path
    value = copy.deepcopy(item.value)
    try:
        for step in steps:
            contents = _contents(node)
            node = _entry(contents, step)[1] if _is_mapping(node) else contents[step]
        contents = _contents(node)
        if item.place == "entry" and _is_mapping(node):
            if not any(key == last for key, _ in contents):
                contents.append([last, None])
            contents, last = _entry(contents, last), 1
        elif item.place == "entry" or _is_mapping(node):
            return False
        elif item.place == "item":
            if type(node) is dict and node["$"] == "!deque" and node["x"] == len(contents):
                return False
            contents.insert(last, value)
            return True
        elif item.place == "slot" and contents[last : last + 1] != [None]:
            last = contents.index(None)
        if contents[last] != item.stand_in:
            return False
        contents[last] = value
    except (LookupError, TypeError, ValueError, AttributeError):  # what held it has changed its shape
        return False
    return True


def _contents(node: Packed) -> Any:
    return node["v"] if type(node) is dict else node


def _is_mapping(node: Packed) -> bool:
    return type(node) is dict and node["$"] in MAPPINGS


def _entry(pairs: list[list[Packed]], key: Packed) -> list[Packed]:
    return pairs[[each for each, _ in pairs].index(key)]

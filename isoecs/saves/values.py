"""Python values as MessagePack's plain ones, and back.

None, booleans, numbers, text, bytes and lists stand for themselves. Anything else is a node,
`{"$": tag, "v": contents}`, whose tag is the name of a class, or starts with "!" for one of Python's own.
"""

import collections
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from isoecs.saves.classes import Classes, short_name
from isoecs.saves.errors import SaveError

Packed: TypeAlias = Any

SEQUENCES: dict[str, Any] = {
    "!tuple": tuple,
    "!set": set,
    "!frozenset": frozenset,
    "!deque": collections.deque,
}
MAPPINGS: dict[str, Any] = {
    "!dict": dict,
    "!ordered": collections.OrderedDict,
    "!counter": collections.Counter,
    "!defaultdict": collections.defaultdict,
}
_TAGS = {cls: tag for tag, cls in (SEQUENCES | MAPPINGS).items()}
_FACTORIES = {cls.__name__: cls for cls in (int, float, bool, str, list, set, dict, collections.Counter)}
_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_DEEPEST = 60
AS_THEY_ARE = frozenset({float, bool, type(None), bytes})


class Instance(dict[str, Any]):
    """An object as a migration sees it: a dict of its fields. `kind` is the saved name of its class."""

    def __init__(self, kind: str, /, **fields: Any) -> None:
        super().__init__(fields)
        self.kind = kind

    def __hash__(self) -> int:  # type: ignore[override]  # it may be in a set, or a key
        return id(self)

    def __repr__(self) -> str:
        return f"{short_name(self.kind)}({super().__repr__()})"


class UnsaveableError(SaveError):
    """`path` gathers the way to the value as the error passes up."""

    path = ""


class Packer:
    def __init__(self, classes: Classes, renamed: Mapping[str, str] | None = None) -> None:
        self.texts: set[str] = set()
        """Every string that has been packed."""
        self._classes, self._renamed = classes, renamed or {}

    def pack(self, value: Any, depth: int = 0) -> Packed:
        kind = type(value)
        if kind in AS_THEY_ARE:
            return value
        if kind is int:
            return value if -(2**63) <= value < 2**63 else {"$": "!int", "v": hex(value)}
        if kind is str:
            value = self._renamed.get(value, value)
            self.texts.add(value)
            if value.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in value):
                return value
            return {"$": "!text", "v": value.encode(errors="surrogatepass")}
        if depth > _DEEPEST:
            raise UnsaveableError(f"it holds itself, or is nested more than {_DEEPEST} deep")
        if kind is list:
            return self._each(enumerate(value), "[{}]", depth)
        if (tag := _TAGS.get(kind)) in SEQUENCES:
            node = {"$": tag, "v": self._each(enumerate(value), "[{}]", depth)}
            return node | {"x": value.maxlen} if tag == "!deque" else node
        if tag is not None:
            return self._mapping(tag, value, depth)
        if kind is Instance:
            return self._instance(value.kind, value, depth)
        if kind is np.ndarray or isinstance(value, np.generic):
            return self._array(value)
        if kind is bytearray:
            return {"$": "!bytearray", "v": bytes(value)}
        if kind is complex:
            return {"$": "!complex", "v": [value.real, value.imag]}
        if kind is np.random.Generator:
            return {"$": "!random", "v": self.pack(value.bit_generator.state)}
        try:
            name, fields = self._classes.name(kind), self._classes.layout(kind).read(value)
        except (SaveError, AttributeError) as error:
            raise UnsaveableError(str(error)) from None
        return self._instance(name, fields, depth)

    def _instance(self, name: str, fields: dict[str, Any], depth: int) -> Packed:
        return {"$": name, "v": dict(zip(fields, self._each(fields.items(), ".{}", depth), strict=True))}

    def _each(self, items: Any, step: str, depth: int) -> list[Packed]:
        packed, key = [], None
        try:
            for key, item in items:  # noqa: B007  # the handler uses it
                packed.append(item if type(item) in AS_THEY_ARE else self.pack(item, depth + 1))
        except UnsaveableError as error:
            error.path = step.format(key).replace(".+", ".") + error.path
            raise
        return packed

    def _mapping(self, tag: str, value: Any, depth: int) -> Packed:
        keys = self._each(zip(value, value, strict=True), "[{!r}]", depth)
        items = self._each(value.items(), "[{!r}]", depth)
        node: dict[str, Any] = {"$": tag, "v": list(map(list, zip(keys, items, strict=True)))}
        if (factory := getattr(value, "default_factory", None)) is not None:
            if factory not in _FACTORIES.values():
                raise UnsaveableError(f"a defaultdict can be saved only if it makes {', '.join(_FACTORIES)}")
            node["x"] = factory.__name__
        return node

    def _array(self, value: Any) -> Packed:
        if isinstance(value, np.str_):
            return self.pack(str(value))
        if value.dtype.hasobject:
            raise UnsaveableError("an array of objects cannot be saved; use a list")
        form = [self.pack(dtype_to_descr(value.dtype)), list(value.shape)]
        return {
            "$": "!scalar" if isinstance(value, np.generic) else "!array",
            "v": value.tobytes(),
            "x": form,
        }


def unpack(node: Packed, make: Callable[[str, dict[str, Any]], Any]) -> Any:
    """`make` turns the name of a class, and its fields, into an object."""
    if type(node) is list:
        return [unpack(item, make) for item in node]
    if type(node) is not dict:
        return node
    tag, contents = node["$"], node["v"]
    if not tag.startswith("!"):
        return make(tag, {name: unpack(item, make) for name, item in contents.items()})
    if tag in ("!array", "!scalar"):
        array = np.frombuffer(contents, descr_to_dtype(unpack(node["x"][0], make))).reshape(node["x"][1])
        return array.copy() if tag == "!array" else array.copy()[()]
    return built(node, unpack(contents, make))


def built(node: Packed, contents: Any) -> Any:
    """One of Python's own types, from its node and its contents unpacked."""
    match node["$"]:
        case "!deque":
            return collections.deque(contents, node["x"])
        case "!defaultdict":
            return collections.defaultdict(_FACTORIES.get(node.get("x")), contents)
        case tag if tag in MAPPINGS:
            return MAPPINGS[tag](dict(contents))
        case "!int":
            return int(contents, 16)
        case "!text":
            return contents.decode(errors="surrogatepass")
        case "!bytearray":
            return bytearray(contents)
        case "!complex":
            return complex(*contents)
        case "!random" if contents["bit_generator"] in _GENERATORS:
            source = getattr(np.random, contents["bit_generator"])()
            source.state = contents
            return np.random.Generator(source)
        case tag:
            return SEQUENCES[tag](contents)

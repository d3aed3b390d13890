"""The names that classes have in a save, and taking their instances apart and putting them together."""

import dataclasses
import enum
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import msgspec

from isoecs.ecs import Component
from isoecs.saves.errors import SaveError

Default = Callable[[], Any] | None
_EXTRA = "+"  # before the name of an attribute that is no field


class Classes:
    """A name is `Health` if it was declared, `frost:Chill` for a mod's, and else `game.parts/Health`."""

    def __init__(
        self, declared: Callable[[], Mapping[str, type]], mod_of: Callable[[type], str | None]
    ) -> None:
        self.registered: dict[str, type] = {}
        self._declared, self._mod_of = declared, mod_of
        self._names: dict[type, str] = {}
        self._found: dict[str, type] = {}
        self._layouts: dict[type, Layout] = {}

    def register(self, cls: type, name: str) -> None:
        self.registered[name] = cls
        self._names.pop(cls, None)
        self._layouts.pop(cls, None)

    def name(self, cls: type) -> str:
        if cls not in self._names:
            name = next((name for name, each in self.declared().items() if each is cls), None)
            if mod := self._mod_of(cls):
                name = f"{mod}:{name or cls.__qualname__}"
            name = name or f"{cls.__module__}/{cls.__qualname__}"
            if self._found.setdefault(name, cls) is not cls:
                raise SaveError(f"two classes are called {name}; give each a name with app.saves.register")
            self._names[cls] = name
        return self._names[cls]

    def find(self, name: str) -> type | None:
        """Only a class that the program has already defined: nothing is imported."""
        if name not in self._found and (cls := self._search(name)):
            self._found[name] = cls
        return self._found.get(name)

    def layout(self, cls: type) -> "Layout":
        if cls not in self._layouts:
            self._layouts[cls] = Layout(cls, is_registered=cls in self.registered.values())
        return self._layouts[cls]

    def declared(self) -> dict[str, type]:
        return {**self._declared(), **self.registered}

    def _search(self, name: str) -> type | None:
        mod, _, own_name = name.rpartition(":")
        module, _, qualified = own_name.rpartition("/")
        if (cls := self.declared().get(own_name)) and (not mod or self._mod_of(cls) == mod):
            return cls
        alike = [cls for cls in _every_class() if cls.__qualname__ == qualified]
        if mod:
            return next((cls for cls in reversed(alike) if self._mod_of(cls) == mod), None)
        # The last, since dataclass(slots=True) leaves behind the class that it was given.
        by_module = {str(cls.__module__): cls for cls in alike}
        moved = [cls for home, cls in by_module.items() if _is_near(home, module)]
        return (
            by_module.get(module) or (moved[0] if len(moved) == 1 else None) or self.declared().get(qualified)
        )


def short_name(name: str) -> str:
    return name.replace("/", ".").replace(":", ".").rpartition(".")[2]


def is_engines(cls: type) -> bool:
    return cls.__module__.startswith("isoecs.") and not cls.__module__.startswith("isoecs.game")


class Layout:
    """The fields of a class that is plain data. Making an instance runs none of a game's constructors."""

    def __init__(self, cls: Any, *, is_registered: bool) -> None:
        self.cls = cls
        self.defaults: dict[str, Default] = {}
        """For every field, with None for those that have no default."""
        self._unsaved: dict[str, Default] = {}
        self._takes_extras = is_registered or dataclasses.is_dataclass(cls)
        is_standard = cls.__module__.partition(".")[0] in sys.stdlib_module_names - {"__main__", "builtins"}
        if issubclass(cls, enum.Enum):
            self.defaults = {"value" if issubclass(cls, enum.Flag) else "name": None}
            self._takes_extras = False
        elif not is_registered and (is_standard or hasattr(cls, "__del__")):
            raise _not_data(cls)
        elif issubclass(cls, Component):
            self.defaults = {
                name: _default(cls._defaults.get(name, dataclasses.MISSING)) for name in cls._fields
            }
        elif issubclass(cls, tuple) and hasattr(cls, "_field_defaults"):
            given = cls._field_defaults
            self.defaults = {name: _default(given.get(name, dataclasses.MISSING)) for name in cls._fields}
        elif issubclass(cls, msgspec.Struct):
            self.defaults = {
                f.name: _default(f.default, f.default_factory) for f in msgspec.structs.fields(cls)
            }
        elif dataclasses.is_dataclass(cls):
            for each in dataclasses.fields(cls):
                home = self.defaults if each.metadata.get("save", True) else self._unsaved
                home[each.name] = _default(each.default, each.default_factory)
        elif is_registered and cls.__new__ is object.__new__:
            slots = [vars(base).get("__slots__", ()) for base in cls.__mro__]
            names = [name for each in slots for name in ([each] if isinstance(each, str) else each)]
            self.defaults = dict.fromkeys(name for name in names if not name.startswith("__"))
        elif not (
            cls.__bases__ == (object,) and cls.__init__ is object.__init__ and cls.__new__ is object.__new__
        ):
            raise _not_data(cls)
        self._is_enum = issubclass(cls, enum.Enum)
        self._is_checked = issubclass(cls, tuple | msgspec.Struct) or (
            is_engines(cls) and dataclasses.is_dataclass(cls) and vars(cls)["__dataclass_params__"].frozen
        )
        if not (self._is_enum or self._is_checked):
            try:
                object.__new__(cls)
            except TypeError:  # it is also a list, say, whose items no field holds
                raise _not_data(cls) from None

    def read(self, instance: Any) -> dict[str, Any]:
        fields = {name: getattr(instance, name) for name in self.defaults}
        attributes = () if self._is_enum else getattr(instance, "__dict__", ())
        for name in attributes:
            if name in fields or name in self._unsaved:
                continue
            if not self._takes_extras:
                raise _not_data(self.cls)
            if not isinstance(getattr(self.cls, name, None), functools.cached_property):
                fields[_EXTRA + name] = getattr(instance, name)
        return fields

    def completed(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Fields that the class has gained take their defaults, and those that it has lost are dropped."""
        if fields.keys() == self.defaults.keys():
            return fields
        gained = [name for name in self.defaults if name not in fields]
        lost = [name for name in fields if name not in self.defaults and not name.startswith(_EXTRA)]
        for name in gained:
            if lost or self.defaults[name] is None:
                cause = (
                    f'has "{lost[0]}" but no "{name}"' if lost else f'has no "{name}", nor has that a default'
                )
                raise SaveError(f"the saved {self.cls.__name__} {cause}; it needs a migration")
        kept = {name: value for name, value in fields.items() if name not in lost}
        return kept | {name: default() for name in gained if (default := self.defaults[name])}

    def build(self, fields: dict[str, Any]) -> Any:
        cls, fields = self.cls, self.completed(fields)
        if self._is_enum:
            if "name" in fields and fields["name"] not in cls.__members__:
                raise SaveError(f"{cls.__name__} has no member {fields['name']}; it needs a migration")
            return cls[fields["name"]] if "name" in fields else cls(fields["value"])
        if self._is_checked:
            return cls(**fields)
        instance = object.__new__(cls)
        if isinstance(instance, Component):
            instance.__setstate__(fields)
            return instance
        for name, value in fields.items():
            if not name.startswith(_EXTRA):
                object.__setattr__(instance, name, value)
            elif self._takes_extras and hasattr(instance, "__dict__"):
                vars(instance)[name[1:]] = value
        for name, default in self._unsaved.items():
            object.__setattr__(instance, name, default and default())
        return instance


def _default(value: Any, factory: Any = None) -> Default:
    if callable(factory):
        return factory  # type: ignore[no-any-return]
    return None if value is dataclasses.MISSING or value is msgspec.NODEFAULT else lambda: value


def _not_data(cls: type) -> SaveError:
    return SaveError(
        f"a {cls.__name__} cannot be saved; use plain data or a dataclass, or see app.saves.register and ignore"
    )


def _is_near(home: str, module: str) -> bool:
    """Whether a class may have moved from one module to the other: within a package, or to or from a script."""
    is_library = "site-packages" in (getattr(sys.modules.get(home), "__file__", None) or "")
    if home.partition(".")[0] == module.partition(".")[0]:
        return True
    return (
        not is_library
        and not home.startswith("isoecs.")
        and (home == "__main__" or module in ("__main__", ""))
    )


def _every_class() -> Iterator[type]:
    seen: dict[int, type] = {id(object): object}
    waiting = [object]
    while waiting:
        for cls in type.__subclasses__(waiting.pop()):
            if id(cls) not in seen:
                seen[id(cls)] = cls
                waiting.append(cls)
                yield cls

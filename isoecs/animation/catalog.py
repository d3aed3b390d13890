"""Definitions by name, checked the same way whether they come from code or from a file."""

import re
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from isoecs.errors import InvalidValueError, NotFoundError, unknown


class Definition(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Plain data, whose annotations state its limits."""


D = TypeVar("D", bound=Definition)


class Catalog(Generic[D]):
    def __init__(self, noun: str, schema: type[D]) -> None:
        self.schema = schema
        self.revision = 0
        """Grows with each change."""
        self._noun = noun
        self._definitions: dict[str, D] = {}

    def add(self, name: str, definition: D | None = None, /, **fields: Any) -> D:
        """Define `name`, or replace it. `fields` take the place of those of any `definition`."""
        if not isinstance(name, str) or not name:
            raise InvalidValueError(f"{self._noun}: a name must be some text, not {name!r}")
        try:
            if definition is not None:
                fields = msgspec.structs.asdict(definition) | fields
            checked = msgspec.convert(msgspec.to_builtins(fields, enc_hook=_plain), self.schema)
        except (msgspec.ValidationError, TypeError) as error:
            raise InvalidValueError(f'{self._noun} "{name}": {self._explained(error)}') from None
        self._definitions[name] = checked
        self.revision += 1
        return checked

    def get(self, name: str) -> D | None:
        return self._definitions.get(name)

    def __getitem__(self, name: str) -> D:
        if name not in self._definitions:
            raise NotFoundError(unknown(self._noun, name, self._definitions))
        return self._definitions[name]

    def __contains__(self, name: object) -> bool:
        return name in self._definitions

    def __iter__(self) -> Iterator[str]:
        return iter(self._definitions)

    def _explained(self, error: Exception) -> str:
        cause, _, place = str(error).partition(" - at ")
        if found := re.search("unknown field `(.*)`", cause):
            schemas = msgspec.json.schema(self.schema)["$defs"].values()
            cause = unknown("field", found[1], [name for each in schemas for name in each["properties"]])
        return f"{place.replace('$.', '').replace('`', '')}: {cause}" if place else cause


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"{value!r} is not plain data")

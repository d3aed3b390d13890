"""The shapes that a TOML value may have. Each reads one, finding all its faults, and has a JSON Schema."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from isoecs.errors import IsoecsError, unknown
from isoecs.mods.documents import LIST_EDITS, KeyPath, ListEdit, Source, Written
from isoecs.mods.merging import edited, shown

Schema = dict[str, Any]
LARGEST_WHOLE = 2**63 - 1
_COLOR = re.compile("#([0-9a-fA-F]{2}){3,4}")


class Fault(NamedTuple):
    path: KeyPath
    message: str
    source: Source | None = None
    """Where the value was written, if it knows."""


@dataclass
class Reading:
    """The reading of one definition."""

    resolve: Callable[[str, str], Any]
    """Takes a kind and a name to what is stored, or raises."""
    is_partial: bool = False
    """Tables are checked and left as dicts, and may lack fields."""
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)

    def fail(self, path: KeyPath, message: str, value: object = None) -> None:
        self.faults.append(Fault(path, message, value.source if isinstance(value, Written) else None))

    def warn(self, path: KeyPath, message: str) -> None:
        self.warnings.append(Fault(path, message))

    def read(self, shape: "Shape", value: Any, path: KeyPath, default: Any = None) -> Any:
        """The value as the game will have it, or None after a fault."""
        if isinstance(value, ListEdit):
            value = edited(value, default, self.warn, path) if shape.fits([]) else value.changes
        if shape.fits(value):
            return shape.read(value, self, path)
        self.fail(path, f"must be {shape.expected}, not {shown(value):.60}{shape.hint(value)}", value)
        return None

    def attempt(self, path: KeyPath, action: Callable[[], Any], value: object = None) -> Any:
        """Call what may refuse a value, and note its refusal."""
        try:
            return action()
        except (IsoecsError, ValueError, TypeError) as error:
            self.fail(path, str(error), value)
            return None


class Shape:
    """Any value at all."""

    expected = "anything"

    def fits(self, value: Any) -> bool:
        """Whether it is of the right sort, going by its outside alone."""
        return True

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        if isinstance(value, list):
            return [reading.read(self, each, (*path, index)) for index, each in enumerate(value)]
        if isinstance(value, dict):
            return {str(key): reading.read(self, each, (*path, key)) for key, each in value.items()}
        return str(value) if isinstance(value, str) else value

    def hint(self, value: Any) -> str:
        return ""

    def schema(self, named: Schema) -> Schema:
        """`named` gathers the schemas of classes, which may refer to themselves."""
        return {}


class Closed(Shape):
    """A type that TOML has no way to write."""

    expected = "set from Python"

    def fits(self, value: Any) -> bool:
        return False

    def schema(self, named: Schema) -> Schema:
        return {"not": {}}


class Number(Shape):
    def __init__(
        self, whole: bool, low: float = -math.inf, high: float = math.inf, *, above: bool = False
    ) -> None:
        self.whole, self.low, self.high, self.above = whole, low, high, above
        limits = [f"{'above' if above else 'at least'} {low:.10g}"] * (low > -math.inf)
        limits += [f"at most {high:.10g}"] * (high < math.inf)
        self.expected = ("a whole number" if whole else "a number") + f" ({', '.join(limits)})" * bool(limits)

    def fits(self, value: Any) -> bool:
        if type(value) is int:
            is_number = abs(value) <= LARGEST_WHOLE
        else:
            is_number = type(value) is float and (value.is_integer() if self.whole else math.isfinite(value))
        return is_number and self.low <= value <= self.high and not (self.above and value == self.low)

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        return int(value) if self.whole else float(value)

    def hint(self, value: Any) -> str:
        return ": leave out the quotes" if isinstance(value, str) and re.fullmatch(r"-?[\d.]+", value) else ""

    def schema(self, named: Schema) -> Schema:
        limits = {"exclusiveMinimum" if self.above else "minimum": self.low, "maximum": self.high}
        finite = {key: limit for key, limit in limits.items() if math.isfinite(limit)}
        return {"type": "integer" if self.whole else "number", **finite}


class Text(Shape):
    """A string or, given a `kind`, the name of one of that kind."""

    def __init__(self, kind: str | None = None) -> None:
        self.kind = kind
        self.expected = f"the name of {'an' if kind[0] in 'aeiou' else 'a'} {kind}" if kind else "text"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str)

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        if (kind := self.kind) and value:
            return reading.attempt(path, lambda: reading.resolve(kind, value), value)
        return str(value)

    def hint(self, value: Any) -> str:
        return ": put it in quotes" if type(value) in (int, float) else ""

    def schema(self, named: Schema) -> Schema:
        return {"type": "string"} | ({"description": f"{self.expected.capitalize()}."} if self.kind else {})


class Choice(Shape):
    """One of a few values. `choices` takes what is written to what is kept."""

    def __init__(self, choices: Mapping[Any, Any]) -> None:
        self.choices = choices
        self.expected = " or ".join(map(shown, choices)) if len(choices) < 9 else "one of its choices"

    def fits(self, value: Any) -> bool:
        sort = str if type(value) is Written else type(value)
        return any(sort is type(key) and key == value for key in self.choices) or (
            sort not in (bool, int, str) and any(value is kept for kept in self.choices.values())
        )

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        return self.choices.get(value, value)

    def hint(self, value: Any) -> str:
        suggestion = unknown("", value, map(str, self.choices)).partition('" (')[2]
        return f" ({suggestion}" if suggestion and isinstance(value, str) else ""

    def schema(self, named: Schema) -> Schema:
        return {"enum": list(self.choices)}


class Row(Shape):
    """A list of a fixed length. Three or four numbers may also be written as a colour, "#rrggbb"."""

    def __init__(self, parts: Sequence[Shape]) -> None:
        self.parts, self.expected = parts, f"a list of {len(parts)} values"
        self.is_color = len(parts) in (3, 4) and all(part.fits(255) for part in parts)

    def fits(self, value: Any) -> bool:
        if isinstance(value, str):
            return self.is_color and bool(_COLOR.fullmatch(value))
        return isinstance(value, list | tuple) and len(value) in (0, len(self.parts))

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        if isinstance(value, str):
            value = [*bytes.fromhex(value[1:]), 255][: len(self.parts)]
        if len(value) != len(self.parts):  # an empty list fits, so that a row can be edited
            return reading.fail(path, f"must be {self.expected}, not []")
        return tuple(reading.read(part, value[i], (*path, i)) for i, part in enumerate(self.parts))

    def hint(self, value: Any) -> str:
        return ': a colour is written "#rrggbb"' if self.is_color and isinstance(value, str) else ""

    def schema(self, named: Schema) -> Schema:
        count = len(self.parts)
        row = {"type": "array", "items": [part.schema(named) for part in self.parts]}
        row |= {"minItems": count, "maxItems": count}  # type: ignore[dict-item]
        return (
            {"anyOf": [row, {"type": "string", "pattern": f"^{_COLOR.pattern}$"}]} if self.is_color else row
        )


class Many(Shape):
    """A list of any length. A name on its own stands for a list of one."""

    expected = "a list"

    def __init__(self, part: Shape, container: Callable[[list[Any]], Any]) -> None:
        self.part, self.container = part, container

    def fits(self, value: Any) -> bool:
        return isinstance(value, list | tuple) or (isinstance(value, str) and self.part.fits(value))

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        entries = [value] if isinstance(value, str) else value
        parts = [reading.read(self.part, each, (*path, index)) for index, each in enumerate(entries)]
        return parts if reading.is_partial else reading.attempt(path, lambda: self.container(parts))

    def schema(self, named: Schema) -> Schema:
        entries = {"type": "array", "items": self.part.schema(named)}
        changes = {edit: {"type": "array"} for edit in LIST_EDITS} | {"append": entries, "prepend": entries}
        edits = {"type": "object", "properties": changes, "additionalProperties": False}
        return {"anyOf": [entries, edits, *[entries["items"]] * self.part.fits("")]}


class Dictionary(Shape):
    expected = "a table"

    def __init__(self, keys: Shape, values: Shape) -> None:
        self.keys, self.values = keys, values

    def fits(self, value: Any) -> bool:
        return isinstance(value, dict)

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        result = {}
        for key, each in value.items():
            # TOML's keys are always text.
            is_whole = not self.keys.fits(key) and re.fullmatch(r"-?[0-9]{1,18}", key)
            name = reading.read(self.keys, int(key) if is_whole else key, (*path, key))
            result[name] = reading.read(self.values, each, (*path, key))
        return result

    def schema(self, named: Schema) -> Schema:
        return {
            "type": "object",
            "properties": {"unset": {}},
            "additionalProperties": self.values.schema(named),
        }


class Either(Shape):
    """The first of several that takes the value without a fault."""

    def __init__(self, options: Sequence[Shape]) -> None:
        self.options = options
        self.expected = ", or ".join(dict.fromkeys(option.expected for option in options))

    def fits(self, value: Any) -> bool:
        return any(option.fits(value) for option in self.options)

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        trials = []
        for option in self.options:
            if option.fits(value):
                trial = Reading(reading.resolve, reading.is_partial)
                trials.append((trial, option.read(value, trial, path)))
                if not trial.faults:
                    break
        best, result = min(trials, key=lambda each: len(each[0].faults))
        reading.faults += best.faults
        reading.warnings += best.warnings
        return result

    def hint(self, value: Any) -> str:
        return next(filter(None, (option.hint(value) for option in self.options)), "")

    def schema(self, named: Schema) -> Schema:
        return {"anyOf": [option.schema(named) for option in self.options]}


class Checked(Shape):
    """Another shape, whose faultless results go through `check`, which may refuse or convert them."""

    def __init__(self, inner: Shape, check: Callable[[Any], Any]) -> None:
        self.inner, self.check, self.expected = inner, check, inner.expected

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def read(self, value: Any, reading: Reading, path: KeyPath) -> Any:
        faults = len(reading.faults)
        result = self.inner.read(value, reading, path)
        if len(reading.faults) > faults or (reading.is_partial and isinstance(result, dict | list)):
            return result
        return reading.attempt(path, lambda: self.check(result), value)

    def hint(self, value: Any) -> str:
        return self.inner.hint(value)

    def schema(self, named: Schema) -> Schema:
        return self.inner.schema(named)

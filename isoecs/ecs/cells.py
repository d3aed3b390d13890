"""Columns read and written one row at a time, in plain Python values."""

import math
import struct
from collections import defaultdict
from typing import Any, Protocol

from isoecs.arrays import Array


class Cells(Protocol):
    """One column, by row. For plain numbers this is a memoryview, which is twice as quick as numpy."""

    def __getitem__(self, row: int, /) -> Any: ...
    def __setitem__(self, row: int, value: Any, /) -> None: ...


class CodedCells:
    """A column of codes, and the values that they stand for."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.column: Cells = []
        # By type first, since members of two IntEnums can be equal, as 1 and True are.
        self._codes: defaultdict[type, dict[Any, int]] = defaultdict(dict)

    def code(self, value: Any) -> int:
        codes = self._codes[type(value)]
        if (code := codes.get(value)) is None:
            code = codes[value] = len(self.values)
            self.values.append(value)
        return code

    def __getitem__(self, row: int) -> Any:
        return self.values[self.column[row]]

    def __setitem__(self, row: int, value: Any) -> None:
        code = self._codes[type(value)].get(value)
        self.column[row] = self.code(value) if code is None else code


class OptionalCells:
    """Numbers, with NaN for None."""

    def __init__(self, column: Array, number: type) -> None:
        self._column: Cells = column.data
        self._number = number

    def __getitem__(self, row: int) -> Any:
        value = self._column[row]
        return self._number(value) if value == value else None

    def __setitem__(self, row: int, value: Any) -> None:
        self._column[row] = math.nan if value is None else value


class VectorCells:
    """Tuples of numbers, with NaNs for None."""

    def __init__(self, column: Array, number: type) -> None:
        self._bytes = column.data.cast("B")
        layout = struct.Struct(column.dtype.char * column.shape[1])
        self._pack, self._unpack, self._stride = layout.pack_into, layout.unpack_from, layout.size
        self._none = (math.nan,) * column.shape[1]
        self._whole = number is int

    def __getitem__(self, row: int) -> Any:
        value = self._unpack(self._bytes, row * self._stride)
        if value[0] != value[0]:
            return None
        return tuple(map(int, value)) if self._whole else value

    def __setitem__(self, row: int, value: Any) -> None:
        self._pack(self._bytes, row * self._stride, *(value or self._none))

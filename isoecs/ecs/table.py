"""The columns of one type of component."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from isoecs.arrays import Array
from isoecs.ecs.cells import Cells, CodedCells
from isoecs.ecs.changes import Changes
from isoecs.ecs.component import Component
from isoecs.ecs.fields import Coded, Field
from isoecs.ecs.rows import Rows, Selection, count_of, lengthened, listed, whole_numbers
from isoecs.errors import InvalidValueError


class Table:
    """Every component of one type in a world, as arrays indexed by row.

    An entity has the same row in every table. The arrays are replaced when the world grows, so fetch them
    afresh after anything that may spawn. What a column holds where `present` is false means nothing.
    """

    def __init__(self, kind: type[Component], rows: Rows) -> None:
        self.kind = kind
        self.columns: dict[str, Array] = {
            name: np.zeros((0, *field.shape), field.dtype) for name, field in kind._fields.items()
        }
        self.present: Array = np.zeros(0, np.bool_)
        self.serial: Array = np.zeros(0, np.int64)
        """Grows with each component attached: sorting by it puts the oldest first."""
        self._rows = rows
        self._count = 0
        self._last_serial = 0
        self._coded = {name: CodedCells() for name, field in kind._fields.items() if isinstance(field, Coded)}
        self._changes = Changes()
        self.marked = self._changes.marked
        self.resize()

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<Table of {self._count} {self.kind.__name__}>"

    def values(self, name: str) -> list[Any]:
        """What the codes in a column of strings or other objects stand for. The list only ever grows."""
        return self._coded_cells(name).values

    def code(self, name: str, value: Any) -> int:
        """The code that stands for `value` in a column, which is made if the value is new."""
        return self._coded_cells(name).code(self.kind._field(name).check(value))

    def touch(self, rows: Array | Iterable[int]) -> None:
        """Tell the watchers that these rows of `columns` were written directly."""
        rows = whole_numbers(rows, "rows")
        if len(rows) and rows.view(np.uint64).max() >= len(self.present):  # a negative row is huge, unsigned
            raise InvalidValueError(
                f"rows must be in 0..{len(self.present) - 1}, not {rows.min()}..{rows.max()}"
            )
        self._changes.record(rows)

    @property
    def edition(self) -> int:
        """Goes up whenever a row is attached, written or removed."""
        return self._changes.position()

    def watch(self) -> "Watcher":
        """Start to follow this table's changes."""
        return Watcher(self)

    def entity(self, row: int) -> int:
        return int(self._rows.entity_of_row[row])

    # What follows is for the world, which keeps its tables and esper in step.

    def resize(self) -> None:
        capacity = self._rows.capacity
        self.present = lengthened(self.present, capacity)
        self.serial = lengthened(self.serial, capacity)
        self._present_cells: Cells = self.present.data
        self._serial_cells: Cells = self.serial.data
        self._changes.resize(capacity)
        self.cells: list[Cells] = []
        for name, field in self.kind._fields.items():
            self.columns[name] = lengthened(self.columns[name], capacity)
            cells = field.cells(self.columns[name])
            if name in self._coded:
                self._coded[name].column, cells = cells, self._coded[name]
            self.cells.append(cells)

    def attach(self, component: Component, row: int) -> None:
        """Move the component's values into a row, and make it a handle."""
        values = component._values
        for index, cells in enumerate(self.cells):
            cells[row] = values[index]
        component._table, component._row, component._values = self, row, None
        self._present_cells[row] = True
        self._serial_cells[row] = self._last_serial = self._last_serial + 1
        self._count += 1
        self.marked.add(row)

    def detach(self, row: int, handle: Component | None) -> None:
        """Empty a row, and give its handle its values back."""
        if handle is not None:
            handle._values, handle._table = [cells[row] for cells in self.cells], None
        self._present_cells[row] = False
        self._count -= 1
        self.marked.add(row)

    def handle(self, row: int) -> Component:
        """Make the object for a row that was filled in bulk."""
        component = object.__new__(self.kind)
        component._table, component._row = self, row
        return component

    def attach_many(self, rows: Selection, encoded: Mapping[str, Any]) -> None:
        count = count_of(rows)
        self.present[rows] = True
        self.serial[rows] = np.arange(self._last_serial + 1, self._last_serial + 1 + count)
        self._last_serial += count
        self._count += count
        self.write(rows, encoded)

    def detach_many(self, rows: Selection) -> None:
        """Empty whichever of these rows are present. They have no handles."""
        if not (present := self.present[rows]).all():
            rows = listed(rows)[present]
        self.present[rows] = False
        self._count -= count_of(rows)
        self._changes.record(rows)

    def read(self, rows: Selection, name: str) -> Array:
        self.kind._field(name)
        column = self.columns[name]
        found = column[rows].copy() if isinstance(rows, slice) else column.take(rows, axis=0)
        if name not in self._coded:
            return found
        return np.fromiter(map(self.values(name).__getitem__, found.tolist()), object, len(found))

    def write(self, rows: Selection, encoded: Mapping[str, Any]) -> None:
        for name, values in encoded.items():
            self.columns[name][rows] = values
        self._changes.record(rows)

    def encode(self, name: str, values: Any, entities: Array | range) -> Any:
        """Check one value for all the entities, or one for each, and return what the column stores."""
        field = self.kind._field(name)
        if field.is_one(values):
            return self._encode_one(name, field, values, entities[0] if len(entities) else None)
        if len(values) != len(entities):
            raise InvalidValueError(f"{field.label}: {len(values)} values for {len(entities)} entities")
        if (array := field.check_each(values)) is not None:
            # A view of a column could be overwritten, by the write of another field, before it is read.
            is_apart = array.base is None and id(array) not in map(id, self.columns.values())
            return array if is_apart else array.copy()
        values = values.tolist() if isinstance(values, np.ndarray) else values
        if name in self._coded and set(map(type, values)) == {str}:  # a few names, many times over
            owners = dict(zip(values, range(len(values)), strict=True))
            codes = {text: self._encode_one(name, field, text, entities[at]) for text, at in owners.items()}
            return np.fromiter(map(codes.__getitem__, values), field.dtype, len(values))
        each = [self._encode_one(name, field, *pair) for pair in zip(values, entities, strict=True)]
        return np.array(each, field.dtype).reshape(len(each), *field.shape)

    def _encode_one(self, name: str, field: Field, value: Any, entity: int | None) -> Any:
        try:
            value = field.check(value)
        except InvalidValueError as error:
            raise InvalidValueError(str(error) if entity is None else f"entity {entity}: {error}") from None
        if name in self._coded:
            return self._coded[name].code(value)
        return np.full(field.shape, np.nan) if value is None else value

    def _coded_cells(self, name: str) -> CodedCells:
        if name not in self._coded:
            raise InvalidValueError(f"{self.kind._field(name).label} is stored as it is, not as codes")
        return self._coded[name]


class Watcher:
    """One reader's place in a table's changes."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._position: int | None = None

    def take(self) -> Array:
        """The rows attached, written or removed since the last take: int64, ascending, each once.

        The first take gives every present row.
        """
        changes = self._table._changes
        last, self._position = self._position, changes.position()
        return np.flatnonzero(self._table.present) if last is None else changes.since(last)

    @property
    def has_news(self) -> bool:
        """False only if `take` would give nothing. It is much the quicker."""
        return self._position != self._table._changes.position()

    def wrote(self, rows: Array) -> None:
        """Tell the other watchers of rows that this one's owner wrote, straight after a `take`."""
        if len(rows):
            self._table._changes.record(rows)
            self._position = self._table._changes.position()

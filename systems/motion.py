"""Where entities are shown when a frame falls between two ticks."""

import numpy as np

from isoecs.arrays import Array
from isoecs.components import Transform
from isoecs.ecs import World
from isoecs.jit import kernel
from isoecs.render.buffers import grown

from .rows import NO_ROWS, union


class Motion:
    def __init__(self, world: World) -> None:
        self.blend = 1.0
        """How far the frame is from the last tick's start to its end."""
        self._table = world.table(Transform)
        self._watcher = self._table.watch()
        self._moved = NO_ROWS
        self._before = np.zeros((0, 3))
        self._serial = np.zeros(0, np.int64)

    def begin_tick(self) -> None:
        """Remember where everything is. Only a loop that draws between ticks need call this."""
        rows = self._moved_rows()
        self._before[rows], self._serial[rows] = self._now(rows), self._table.serial[rows]
        self._moved = NO_ROWS

    def jump(self, row: int) -> None:
        """Show a row where it is now, with no glide from where it was."""
        if row < len(self._serial):
            self._serial[row] = 0

    def jump_all(self) -> None:
        self._serial[:] = 0

    def gliding(self) -> Array:
        """The rows that may be shown away from their Transforms."""
        return NO_ROWS if self.blend == 1 else self._moved_rows()

    def at(self, rows: Array) -> Array:
        """N x 3: where rows are shown."""
        now = self._now(rows)
        if self.blend == 1:
            return now
        self._moved_rows()
        known = self._serial[rows] == self._table.serial[rows]
        return np.asarray(now + (self._before[rows] - now) * (known[:, None] * (1 - self.blend)))

    def of(self, row: int) -> tuple[float, float, float]:
        """`at`, for one row, without numpy's cost."""
        columns = self._table.columns
        x, y, z = columns["x"].item(row), columns["y"].item(row), columns["z"].item(row)
        if self.blend == 1 or row >= len(self._serial) or self._serial[row] != self._table.serial[row]:
            return x, y, z
        (old_x, old_y, old_z), back = self._before[row].tolist(), 1 - self.blend
        return x + (old_x - x) * back, y + (old_y - y) * back, z + (old_z - z) * back

    def _now(self, rows: Array) -> Array:
        now, columns = np.empty((len(rows), 3)), self._table.columns
        _gather(columns["x"], columns["y"], columns["z"], rows, now)
        return now

    def _moved_rows(self) -> Array:
        capacity = len(self._table.present)
        self._before, self._serial = grown(self._before, capacity), grown(self._serial, capacity)
        self._moved = union(self._moved, self._watcher.take())
        return self._moved


@kernel
def _gather(xs: Array, ys: Array, zs: Array, rows: Array, places: Array) -> None:
    for n, row in enumerate(rows):
        places[n, 0], places[n, 1], places[n, 2] = xs[row], ys[row], zs[row]

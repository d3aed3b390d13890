"""Drawing many models at once, each into a stamp. The baker and live meshes both come through here."""

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array, Record
from isoecs.geometry.projection import Projection
from isoecs.jit import inline, kernel
from isoecs.meshes.cover import FAR, Samples, cover
from isoecs.meshes.model import Model
from isoecs.meshes.planes import PLANE
from isoecs.meshes.resolve import Encoding, resolve
from isoecs.meshes.tables import MATERIAL_IDS, POINTS, Tables, addresses_of, tables_at
from isoecs.render import crew
from isoecs.render.buffers import Buffers
from isoecs.render.crew import DONE
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    element,
    floats,
    load,
    maximum,
    minimum,
    ramp,
    scratch,
    store,
    where,
)
from isoecs.render.native import Arguments, defer
from isoecs.render.records import record
from isoecs.render.stamps import Memory, Window, finish

NOTHING = 1e9
"""In a depth map, where no triangle is."""

_BAND_SAMPLES = 1 << 21  # a large picture is drawn in bands, so that its samples take little memory
_STEP_PIXELS = 6  # a greater change of height within one pixel is one surface ending in front of another
_TRIANGLES_TO_A_THREAD = 4000
_JOB = record(
    (f"({len(Tables._fields)},2)u8", "tables"),
    ("(4,8)f4", "matrix"),  # what the model's x, y, z and 1 add to a vertex's x w, y w, depth w and w
    ("(3,8)f4", "turn"),  # what a normal's x, y and z add to the eight attributes
    ("f8", "floor"),
    ("i8", "slot"),
)


class _Work(NamedTuple):
    """Each has a row for each thread."""

    corners: Array
    depths: Array
    owners: Array
    planes: Array


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.buffers = Buffers()


_scratch = _Scratch()


def plane_view(projection: Projection) -> Array:
    """The 4 x 4 matrix of a picture. Depth is minus the height: higher is nearer."""
    right_x, down_x, right_y, down_y, rise = projection
    return np.array(
        [(right_x, right_y, 0, 0), (down_x, down_y, -rise, 0), (0, 0, -1, 0), (0, 0, 0, 1)], float
    )


class Batch:
    """Models that are each turned and scaled, and then seen through a 4 x 4 matrix, or all through one.

    It takes (x, y, z, 1) to (column w, row w, depth w, w). Nothing is checked.
    """

    def __init__(self, models: Sequence[Model], headings: ArrayLike, scales: ArrayLike, views: Array) -> None:
        self._models = models  # which keeps their tables where they are
        self._jobs = jobs = np.zeros(len(models), _JOB)
        jobs["tables"] = [addresses_of(model) for model in models]
        self._turns = turns = np.zeros((len(models), 3, 3))
        turns[:, 0, 0] = turns[:, 1, 1] = np.cos(headings)
        turns[:, 0, 1], turns[:, 1, 0], turns[:, 2, 2] = np.sin(headings), -np.sin(headings), 1
        columns = views.swapaxes(-1, -2)
        jobs["matrix"][:, :3, :4] = (turns * np.reshape(scales, (-1, 1, 1))) @ columns[..., :3, :]
        jobs["matrix"][:, 3, :4] = columns[..., 3, :]

    def bounds(self) -> Array:
        """N x 2 x 4: the least and the greatest column, row, depth w and w. The first two need a w above 0."""
        bounds = np.empty((len(self._jobs), 2, WIDTH), np.float32)
        _bound(self._jobs, bounds)
        return bounds[..., :4].astype(float)

    def windows(self) -> list[Window]:
        """The least that holds each, in whole pixels."""
        low, high = self.bounds()[..., :2].swapaxes(0, 1)
        first = np.floor(low + 0.01)  # rounding error adds no empty row
        last = np.maximum(np.ceil(high - 0.01), first + 1)
        return list(map(tuple, np.hstack([first, last]).astype(np.int64).tolist()))

    def draw(
        self,
        memory: Memory,
        slots: list[int],
        axes: Array,
        zero: float,
        floors: ArrayLike,
        rise: float,
        supersample: int = 1,
        threads: int = 1,
    ) -> None:
        """Fill stamps that have colour, depth and normals.

        Normals are along the rows of `axes`, with the byte `zero` for 0. Depths are heights above `floors`.
        """
        self._jobs["turn"][:, :, 4:7] = self._turns @ axes.T
        self._run(memory, slots, floors, supersample, rise, zero, threads)

    def draw_depths(self, memory: Memory, slots: list[int], least: float, threads: int = 1) -> None:
        """Fill the depth planes of stamps, with no depth below `least`. Both sides of every triangle count."""
        self._run(memory, slots, least, 0, 1, 0, threads)

    def _run(
        self,
        memory: Memory,
        slots: list[int],
        floors: ArrayLike,
        side: int,
        rise: float,
        zero: float,
        threads: int,
    ) -> None:
        jobs = self._jobs
        jobs["slot"], jobs["floor"] = slots, floors
        points, triangles = jobs["tables"][:, POINTS, 1], jobs["tables"][:, MATERIAL_IDS, 1]
        threads = min(threads, len(jobs), 1 + int(triangles.sum()) // _TRIANGLES_TO_A_THREAD)
        width, height = (int(memory.stamps[name][slots].max()) for name in ("width", "height"))
        per_row = math.ceil(width / WIDTH) * WIDTH * max(4 * side * side, 1)
        samples = per_row * min(height, max(_BAND_SAMPLES // per_row, 1))

        def rows(name: str, count: int, dtype: type) -> Array:
            count = count + 16 & -16  # each begins on a cache line
            return _scratch.buffers.get(name, threads * count, dtype).reshape(threads, count)

        work = _Work(
            rows("corners", int(points.max()) // 3 * 4 + WIDTH, np.float32),
            rows("depths", samples, np.float32),
            rows("owners", samples, np.int32),
            rows("planes", (int(triangles.max()) + 1) * PLANE, np.float32),
        )
        crew.run(threads, len(jobs), [(_bind, (jobs, memory, work, side, float(rise), float(zero)))])


@inline
def _projected(points: Array, view: tuple[Lanes, Lanes, Lanes, Lanes], at: int) -> Lanes:
    x, y, z = element(points, at), element(points, at + 1), element(points, at + 2)
    return view[0] * x + view[1] * y + view[2] * z + view[3]


@kernel
def _bound(jobs: Array, bounds: Array) -> None:
    for n in range(len(jobs)):
        points, rows = tables_at(jobs[n].tables).points, jobs[n].matrix
        view = load(rows, 0), load(rows, 8), load(rows, 16), load(rows, 24)
        to_w = floats(rows[0, 3]), floats(rows[1, 3]), floats(rows[2, 3]), floats(rows[3, 3])
        has_perspective = rows[0, 3] != 0 or rows[1, 3] != 0 or rows[2, 3] != 0
        low, high = floats(FAR), floats(-FAR)
        for at in range(0, len(points), 3):
            corner = _projected(points, view, at)
            if has_perspective:
                corner /= where(ramp() < 2, _projected(points, to_w, at), 1)
            low, high = minimum(low, corner), maximum(high, corner)
        store(bounds, 2 * n * WIDTH, low)
        store(bounds, (2 * n + 1) * WIDTH, high)


@inline
def _project(points: Array, rows: Array, left: int, top: int, zoom: int, corners: Array) -> None:
    """Onto the grid of samples whose corner is at a pixel."""
    gain = where(ramp() < 2, floats(zoom), 1)
    corner = where(ramp() == 0, floats(left), where(ramp() == 1, floats(top), 0))
    view = (
        (load(rows, 0) - corner * element(rows, 3)) * gain,
        (load(rows, 8) - corner * element(rows, 11)) * gain,
        (load(rows, 16) - corner * element(rows, 19)) * gain,
        (load(rows, 24) - corner * element(rows, 27)) * gain,
    )
    for vertex in range(len(points) // 3):
        store(corners, 4 * vertex, _projected(points, view, 3 * vertex))


@inline
def _copy_depths(samples: Samples, least: float, memory: Memory, stamp: Record, top: int) -> None:
    for row in range(samples.rows):
        for left in range(0, stamp.width, WIDTH):
            depths = minimum(maximum(load(samples.depths, row * samples.stride + left), least), NOTHING)
            store(memory.floats, stamp.start + stamp.depth + (top + row) * stamp.width + left, depths)


@inline
def _draw(
    unit: int, worker: int, jobs: Array, memory: Memory, work: _Work, side: int, rise: float, zero: float
) -> int:
    job, corners = jobs[unit], work.corners[worker]
    planes, sums = work.planes[worker], scratch(64, np.float32)
    model, stamp, zoom = tables_at(job.tables), memory.stamps[job.slot], max(side, 1)
    encoding = Encoding(job.floor, _STEP_PIXELS / rise, zero)
    for at in range(0, PLANE, WIDTH):
        store(planes, at, floats(0))  # for samples that no triangle covers
    stride = (stamp.width + WIDTH - 1) // WIDTH * WIDTH * max(4 * side, 1)
    band = work.depths.shape[1] // (stride * zoom)
    for top in range(0, stamp.height, band):
        rows = min(band, stamp.height - top) * zoom
        samples = Samples(work.depths[worker], work.owners[worker], stride, rows, side)
        _project(model.points, job.matrix, stamp.left, stamp.top + top, zoom, corners)
        cover(model, corners, samples, job.turn, planes)
        if side:
            resolve(model, planes, samples, encoding, memory, stamp, top, sums)
        else:
            _copy_depths(samples, job.floor, memory, stamp, top)
    if side:
        finish(memory, stamp, rise)
    return DONE


@kernel
def _bind(job: Array, arguments: Arguments) -> None:
    defer(job, _draw, arguments)

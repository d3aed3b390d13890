"""Small maps on every kind of grid, and plain geometry to check answers against."""

import heapq
import math

import numpy as np
import pytest

import isoecs
from isoecs import Grid

GRIDS = {
    "isometric": Grid((64, 32)),
    "orthogonal": Grid((32, 32), "orthogonal"),
    **{
        f"{orientation}-{axis}-{index}": Grid((64, height), orientation, None, axis, index, side)
        for orientation, height, side in (("staggered", 32, 0), ("hexagonal", 48, 24))
        for axis in "xy"
        for index in ("odd", "even")
    },
}
on_every_grid = pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
on_each_orientation = pytest.mark.parametrize(
    "grid",
    [GRIDS[name] for name in ("isometric", "orthogonal", "staggered-y-odd", "hexagonal-x-even")],
    ids=lambda grid: grid.orientation,
)
COLORS = {"grass": (80, 160, 60), "sand": (220, 200, 140), "water": (40, 90, 200), "stone": (150, 150, 160)}


def tile_image(grid, color):
    """Exactly the pixels of a cell, in one colour."""
    width, height = grid.cell_size
    down, right = np.mgrid[:height, :width] + 0.5
    middle = grid.center_on_plane(0, 0)
    i, j = grid.cells_at(
        *grid.projection.to_world(right - width / 2 + middle[0], down - height / 2 + middle[1])
    )
    return np.dstack([np.full((height, width, 3), color), ((i == 0) & (j == 0)) * 255]).astype(np.uint8)


def field(grid=GRIDS["isometric"], shape=(12, 12), *, cells=None, size=(320, 240), **layer):
    """An app with one layer, of grass unless `cells` says otherwise."""
    app = isoecs.App(size, grid)
    for name, color in COLORS.items():
        app.assets.add_image(name, tile_image(grid, color))
    app.add_tiles(np.zeros(shape, int) if cells is None else cells, list(COLORS), **layer)
    return app


def wall(app, *cells, solid=True):
    app.terrain.set(*np.array(cells).T, solid=solid)


def all_cells(app):
    """N x 2 cells, in the order of the terrain's flattened arrays, and their N x 2 centres."""
    app.terrain.update()
    first_i, first_j, end_i, end_j = app.terrain.extent
    j, i = np.mgrid[first_j:end_j, first_i:end_i].reshape(2, -1)
    return np.column_stack([i, j]), np.column_stack(app.grid.centers(i, j))


def rough(grid, seed, *, walls=0.2, costs=False, heights=False, shape=(13, 11)):
    """A random map whose first cell is at an odd, negative place."""
    random = np.random.default_rng(seed)
    raised = random.choice([0, 0, 0, 0.25, 0.5, 1.0], shape) if heights else None
    app = field(grid, shape, heights=raised, origin=(-3, -5))
    i, j = all_cells(app)[0].T
    app.terrain.set(i, j, solid=random.random(len(i)) < walls)
    if costs:
        app.terrain.set(i, j, cost=random.choice([0.5, 1, 1, 2, 5], len(i)))
    if heights:
        app.terrain.set(i, j, ramp=random.random(len(i)) < 0.15)
    return app


def links(app, *, step=0.3, drop=0.3, diagonal=True):
    """For a small walker, each cell's neighbours and their costs, from the distances between centres alone."""
    centers, terrain = all_cells(app)[1], app.terrain
    apart = np.linalg.norm(centers[:, None] - centers, axis=2)
    free, ramp, height = (
        (terrain.floor & ~terrain.solid).ravel(),
        terrain.ramp.ravel(),
        terrain.height.ravel(),
    )
    rise, beside = height - height[:, None], np.isclose(apart, 1)
    passable = ((rise <= step) & (rise >= -drop)) | ((ramp | ramp[:, None]) & (abs(rise) <= 1))
    linked = beside & passable & free & free[:, None]
    if diagonal and app.grid.orientation != "hexagonal":
        linked |= np.isclose(apart, math.sqrt(2)) & (linked.astype(int) @ linked.astype(int) == 2)
    cost = terrain.cost.ravel().astype(float)
    return np.where(linked, apart * (cost + cost[:, None]) / 2, math.inf)


def dijkstra(links, sources):
    costs, queue = np.full(len(links), math.inf), [(0.0, source) for source in sources]
    while queue:
        cost, node = heapq.heappop(queue)
        if costs[node] == math.inf:
            costs[node] = cost
            for other in np.flatnonzero(links[node] < math.inf):
                heapq.heappush(queue, (cost + links[node, other], other))
    return costs


def along(points, spacing=0.002):
    """Points evenly along a polyline, and the length that each stands for."""
    ends = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    count = math.ceil(ends[-1] / spacing) or 1
    stops = (np.arange(count) + 0.5) * ends[-1] / count
    return np.column_stack([np.interp(stops, ends, axis) for axis in np.transpose(points)]), ends[-1] / count


def under(app, array, points):
    """What one of the terrain's arrays holds at points."""
    return app.terrain.sample(array, *app.grid.cells_at(points[..., 0], points[..., 1]))


def overlaps_a_wall(app, points, radius):
    """Whether a disc at any of the points reaches a cell that is solid or off the map."""
    turns = np.linspace(0, math.tau, 24, endpoint=False)
    rim = np.asarray(points)[:, None] + radius * np.column_stack([np.cos(turns), np.sin(turns)])
    return not under(app, app.terrain.floor & ~app.terrain.solid, rim).all()

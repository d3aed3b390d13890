"""Laying an island's ground into an app: cells, open sea, painted land and surf."""

import itertools
from functools import partial

import numpy as np

import isoecs
from isoecs import Look, PictureLayer, Tile
from isoecs.arrays import Array

from .island import SIDE, Biome, Island
from .painter import PAGE, SHALLOWS, SURF, SURF_FRAMES, TEXTURES, Painter

ART = ("sand", *TEXTURES.values(), "sea", "lace")
"""What the ground is painted with."""

_Pages = dict[tuple[int, int], tuple[int, int]]
_STOP_BOLTS = ("wall_x", "wall_y", "pillar")
_FRAME_TIME = 0.17
_HIGHLAND_VARIANTS = 6
_SEA_OVERLAP = 8  # pixels
_OPEN_SEA = 32  # cells round the island, enough to fill the minimap
_LEAST_BUDGET, _BUDGET_TO_A_PIXEL = 320 * 2**20, 160  # bytes


def install(app: isoecs.App) -> None:
    def fit_budget(world: isoecs.World, dt: float) -> None:
        """Room for the figures, and for every frame of the surf in view. More would only fill with old surf."""
        if world.ticks % 30 == 0:
            app.assets.budget = max(_LEAST_BUDGET, _BUDGET_TO_A_PIXEL * app.size[0] * app.size[1])

    app.add_system(fit_budget)


def lay_ground(app: isoecs.App, island: Island) -> None:
    paint_ground(app, island)
    _lay_cells(app, island)
    _lay_sea(app)
    _lay_land(app, island)
    _lay_surf(app, island)
    for layer in app.layers[-3:]:
        layer.on_minimap = False
    tall = island.biome == Biome.CLIFFS
    for prop in island.props:
        tall[int(prop.y), int(prop.x)] |= prop.prefab in _STOP_BOLTS
    rows, columns = np.nonzero(island.solid)
    app.terrain.set(columns, rows, solid=True, opaque=tall[rows, columns])


def paint_ground(app: isoecs.App, island: Island) -> None:
    """Name the pages. Each is painted when it first comes into view, so a game that draws nothing paints nothing."""
    painter = Painter(island, app.assets, app.grid.projection)
    add = partial(app.assets.add_source, size=PAGE, content=(0, 0, *PAGE))
    for corner in _land_pages(app, island):
        add(f"land {corner}", load=partial(painter.ground, corner))
    for corner, frame in itertools.product(_surf_pages(app, island), range(SURF_FRAMES)):
        add(f"surf {corner} {frame}", load=partial(painter.surf, corner, frame), keep=False)


def _lay_cells(app: isoecs.App, island: Island) -> None:
    """A tile for each cell, which the minimap shows. On screen, the painting hides all but the raised."""
    names = [f"{biome.name.lower()}_cell" for biome in Biome]
    variants = app.world.random.integers(_HIGHLAND_VARIANTS, size=island.biome.shape)
    cells = np.where(island.height > 0, len(names) + variants, island.biome)
    names += [f"highland_{variant}" for variant in range(_HIGHLAND_VARIANTS)]
    cells, heights = np.pad(cells, _OPEN_SEA), np.pad(island.height, _OPEN_SEA)
    corner = -_OPEN_SEA, -_OPEN_SEA
    app.add_tiles(
        cells, names, heights=heights, sides="cliff_side", origin=corner, solid=["sea_cell"], name="cells"
    )


def _lay_sea(app: isoecs.App) -> None:
    frames = app.assets.sheet("sea").frames
    width, height = app.assets.sketch(frames[0]).size
    tile = _animated([Look(frame, (0, 0)) for frame in frames])
    repeat = width - _SEA_OVERLAP, height - _SEA_OVERLAP
    app.layers.append(
        PictureLayer(name="sea", tiles=(tile,), kinds=np.zeros(1), positions=np.zeros(2), repeat=repeat)
    )


def _lay_land(app: isoecs.App, island: Island) -> None:
    """Pages are tiles, each hung on a cell under it, because tiles meet without seams at any zoom."""
    cells = np.full((SIDE, SIDE), -1)
    tiles: list[Tile] = []
    for (left, top), (x, y) in _land_pages(app, island).items():
        across, down = app.grid.projection.to_plane(x + 0.5, y + 0.5)
        cells[y, x] = len(tiles)
        tiles.append(Tile(Look(f"land {left, top}", (left - across, top - down))))
    app.add_tiles(cells, tiles, name="land")


def _lay_surf(app: isoecs.App, island: Island) -> None:
    corners = list(_surf_pages(app, island))
    tiles = tuple(
        _animated([Look(f"surf {corner} {frame}", (0, 0)) for frame in range(SURF_FRAMES)])
        for corner in corners
    )
    places = np.transpose(app.grid.projection.to_world(*np.transpose(corners)))
    app.layers.append(PictureLayer(name="surf", tiles=tiles, kinds=np.arange(len(tiles)), positions=places))


def _pages(app: isoecs.App, area: Array) -> _Pages:
    """The corner of each page that shows part of an area, and a cell that is on it."""
    y, x = np.nonzero(area)
    corners = np.transpose(app.grid.projection.to_plane(x + 0.5, y + 0.5)).astype(int) // PAGE * PAGE
    return {(left, top): (i, j) for left, top, i, j in np.column_stack([corners, x, y]).tolist()}


def _land_pages(app: isoecs.App, island: Island) -> _Pages:
    return _pages(app, island.shore > SHALLOWS[0])


def _surf_pages(app: isoecs.App, island: Island) -> _Pages:
    return _pages(app, (island.shore > SURF[0]) & (island.shore < SURF[1] + 1))


def _animated(looks: list[Look]) -> Tile:
    return Tile(looks[0], frames=tuple((look, _FRAME_TIME) for look in looks))

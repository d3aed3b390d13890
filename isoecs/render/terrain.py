"""The sides of raised cells, which are drawn from their tops unless the tile names art for them."""

import numpy as np

from isoecs.arrays import Array
from isoecs.assets import Image
from isoecs.assets.look import Look
from isoecs.geometry import Grid
from isoecs.render import resample
from isoecs.render.art import Art
from isoecs.render.layers import Layer, Tile, TileLayer
from isoecs.render.records import BOX_SHADOW

_LEFT_LIGHT, _RIGHT_LIGHT = 0.82, 0.66
_AROUND = np.arange(12) * np.pi / 6  # steps of 30 degrees meet every neighbour on every grid


def with_sides(art: Art, grid: Grid, layer: Layer, items: Array, kinds: Array, raised: Array) -> Array:
    """Put the sides of each raised cell before its top, unless its neighbours are all as high."""
    for kind in np.unique(kinds[raised]).tolist():
        tops = raised & (kinds == kind)
        items["look"][tops] = art.number(art.look(int(items["look"][tops][0]))._replace(sealed=True))
    if not isinstance(layer, TileLayer) or layer.heights is None:
        return items
    walled = raised & (items["z0"] > layer.z)
    tops = items.compress(walled)
    x = tops["x0"][:, None] + 0.5 + np.cos(_AROUND) * 0.9
    y = tops["y0"][:, None] + 0.5 + np.sin(_AROUND) * 0.9
    i, j = np.subtract(grid.cells_at(x, y), np.reshape(layer.origin, (2, 1, 1)))
    inside = (i >= 0) & (i < layer.cells.shape[1]) & (j >= 0) & (j < layer.cells.shape[0])
    around = np.where(
        inside & (layer.cells[j * inside, i * inside] >= 0), layer.heights[j * inside, i * inside], 0
    )
    walled[walled] = (around + layer.z < tops["z0"][:, None]).any(axis=1)

    source = np.repeat(np.arange(len(items)), walled + 1)
    result = items.take(source)
    sides = np.flatnonzero(source[:-1] == source[1:])
    depths = np.ceil((result["z0"][sides] - layer.z) * grid.projection.rise - 1e-6).astype(int)
    keys, which = np.unique(depths * len(layer.tiles) + kinds[source[sides]], return_inverse=True)
    pairs = (divmod(key, len(layer.tiles)) for key in keys.tolist())
    looks = [art.number(_side_look(art, grid, layer.tiles[kind], depth)) for depth, kind in pairs]
    result["look"][sides] = np.array(looks, int)[which]
    result["z0"][sides], result["shadow"][sides], result["shading"][sides] = layer.z, BOX_SHADOW, 1
    if grid.orientation == "hexagonal":
        x, y = np.subtract(grid.center(1, 0), grid.center(0, 0))
        corners = np.arctan2(y, x) + _AROUND[1::2]
        hexagon = list(zip(np.cos(corners) / 3**0.5, np.sin(corners) / 3**0.5, strict=True))
        heights, which = np.unique(result["z1"][sides] - layer.z, return_inverse=True)
        result["shadow"][sides] = np.array(
            [art.shapes.add(hexagon, each, turns=False) for each in heights], int
        )[which]
    return result


def _side_look(art: Art, grid: Grid, tile: Tile, depth: int) -> Look:
    assets, look = art.assets, tile.look
    affine, (width, height) = resample.placement(look, 1.0), assets.info(look.image).size
    left, top, right, bottom = window = resample.extent(affine, (0, 0, width, height))
    editions = art.editions[look.image], art.editions[tile.side or ""]
    name = f"sides of {look} from {tile.side}, {depth} deep, edition {editions}, on {grid}"

    def load() -> Image:
        face = resample.warp(assets.image(look.image).pixels, affine, window, smooth=False)
        texture = None if tile.side is None else assets.image(tile.side).pixels
        pixels, below = _extruded(
            face, texture, depth, -left if grid.orientation != "orthogonal" else right - left
        )
        # A hexagon's sides are not those of its box, so they bring their own depth.
        heights = (
            (depth - 0.5 - below.clip(0)) / grid.projection.rise if grid.orientation == "hexagonal" else None
        )
        return Image(pixels, depth=None if heights is None else heights.astype(np.float32))

    if name not in assets:
        assets.add_source(name, (right - left, bottom - top + depth), load)
    return Look(name, (left, top))


def _extruded(face: Array, texture: Array | None, depth: int, middle: int) -> tuple[Array, Array]:
    """The pixels that a tile sweeps as it sinks by `depth`, and how far each is below its edge.

    They begin behind it, so that no gap can show.
    """
    height, width = face.shape[:2]
    solid = face[..., 3] >= 128
    mean = face[solid].mean(axis=0) if solid.any() else np.zeros(4)
    # A diamond's tips are thinner than a pixel, but the sides below them are not.
    for tips, inner in ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:, 1:], np.s_[:, :-1])):
        solid[tips] |= solid[inner] & ~solid[tips].any(axis=0)
    first, last = solid.argmax(axis=0), height - 1 - solid[::-1].argmax(axis=0)
    rows = np.arange(height + depth)[:, None]
    shown = solid.any(axis=0) & (rows > (first + last) // 2) & (rows <= last + depth)
    if texture is None:
        texture = mean.reshape(1, 1, 4)
    color = texture[
        np.maximum(rows - last - 1, 0) % texture.shape[0], np.arange(width) % texture.shape[1], :3
    ]
    color = color * np.where(np.arange(width) < middle, _LEFT_LIGHT, _RIGHT_LIGHT)[:, None]
    edge = np.convolve(
        np.pad(last, 4, "reflect", reflect_type="odd"), np.full(9, 1 / 9), "valid"
    )  # without its steps
    return np.dstack([color.round(), shown * 255]).astype(np.uint8), rows - edge - 1

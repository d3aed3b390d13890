"""A view's fragments as plain arrays: for picking, for the debugging views and for passes that users write."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import InvalidValueError
from isoecs.jit import int64, kernel
from isoecs.render.color import channels, packed
from isoecs.render.lanes import WIDTH, load, scratch, store
from isoecs.render.lighting import Lights, shadow_rows, stencil_of
from isoecs.render.records import (
    BOTTOM,
    END,
    FIRST,
    STRIPS,
    TILE,
    TOP,
    Fragments,
    Lens,
    Scene,
    record,
)
from isoecs.render.surface import colors_of, corner_of, normal, position, surface_of
from isoecs.render.view import View

_FRAGMENT = record(("(6,)f4", "surface"), ("i4", "x", "y", "piece"), ("(4,)u1", "color"), ("u1", "shadow"))


@dataclass(frozen=True)
class FragmentList:
    """N fragments. Those of one pixel come from front to back."""

    x: Array
    y: Array
    """The pixel, from the top-left corner of what the camera draws."""
    color: Array
    """N x 4 uint8, straight alpha, tinted and unlit."""
    opacity: Array
    """Its sprite's `alpha`, which is not in `color`."""
    position: Array
    normal: Array
    """N x 3, in the world."""
    material: Array
    """The class's place in `list(app.materials)`."""
    entity: Array
    """Negative for a map's tiles."""
    shadow: Array
    """How much of the sun's shadow the stencil has marked, from 0 to 1."""
    piece: Array


def shown_pieces(fragments: Fragments) -> Array:
    """The numbers of all the tiles' pieces."""
    return np.concatenate([np.arange(first, end) for first, end, _ in fragments.tiles.tolist()])


def read(view: View) -> FragmentList:
    view.finish()
    lens = view.lens
    spans = view.fragments.spans[shown_pieces(view.fragments)]
    rows = np.empty(int((spans[:, BOTTOM] - spans[:, TOP]).sum()) * WIDTH, _FRAGMENT)
    rows = rows[: _list(lens, view.scene, view.fragments, view.patches, view.lights, rows)]
    left, top, right, bottom = np.subtract(view.window, (lens.left, lens.top) * 2)
    rows = rows.compress(
        (rows["x"] >= left) & (rows["x"] < right) & (rows["y"] >= top) & (rows["y"] < bottom)
    )
    items = view.fragments.pieces["item"][rows["piece"]]
    to_world = np.array([[*lens.x_axis, 0], [*lens.y_axis, 0], [0, 0, 1]]).T
    corners = np.column_stack(
        [
            (lens.left + rows["x"] // TILE * TILE) * lens.right_per_pixel,
            (lens.top + rows["y"] // TILE * TILE) * lens.near_per_pixel,
            np.zeros(len(rows)),
        ]
    )
    return FragmentList(
        rows["x"] - left,
        rows["y"] - top,
        rows["color"].copy(),
        view.scene.items["alpha"][items],
        (rows["surface"][:, :3] + corners) @ to_world,
        rows["surface"][:, 3:] @ to_world,
        view.scene.items["material"][items],
        view.scene.items["id"][items],
        rows["shadow"] / 255,
        rows["piece"],
    )


def recolor(view: View, listed: FragmentList, color: ArrayLike) -> None:
    """Give the fragments that `read` has just listed new colours: N x 4 uint8, straight alpha."""
    color = np.ascontiguousarray(color)
    if color.shape != listed.color.shape or color.dtype != np.uint8:
        raise InvalidValueError(
            f"the colours must be {listed.color.shape} of uint8, not {color.shape} of {color.dtype}"
        )
    pieces, which = np.unique(listed.piece, return_inverse=True)
    patches = np.zeros((max(len(pieces), 1), TILE, TILE), np.uint32)
    patches[which, (listed.y + view.window[1]) % TILE, (listed.x + view.window[0]) % TILE] = color.view(
        np.uint32
    )[:, 0]
    records, shown = view.fragments.pieces, shown_pieces(view.fragments)
    # Those that are outside the window were not listed, but are painted, and their decals' patches are going.
    records["color"][shown[records["patched"][shown]]] = 0
    records["patched"][pieces], records["stride"][pieces] = True, TILE
    records["color"][pieces] = np.arange(len(pieces)) * TILE * TILE
    view.patches = patches.ravel()


@kernel
def _list(lens: Lens, scene: Scene, fragments: Fragments, patches: Array, lights: Lights, rows: Array) -> int:
    count, values, colors = 0, scratch(6 * WIDTH, np.float32), scratch(WIDTH, np.uint32)
    for tile in range(lens.columns * lens.rows):
        corner = corner_of(lens, tile)
        first, end = fragments.tiles[tile, FIRST], fragments.tiles[tile, END]
        for index in range(first, end):
            piece = fragments.pieces[index]
            item, (source, start) = scene.items[piece.item], colors_of(scene, patches, piece)
            for strip in range(STRIPS):
                surface = surface_of(lens, scene, piece.item, corner, strip)
                shadowed, mask = shadow_rows(
                    stencil_of(lights, lights.bins.starts[tile], index - first), strip
                )
                for row in range(fragments.spans[index, TOP, strip], fragments.spans[index, BOTTOM, strip]):
                    near, z = position(surface, scene.texels, row)
                    for n, lanes in enumerate(
                        (surface.right, near, z, *normal(lens, surface, scene.texels, row, z))
                    ):
                        store(values, n * WIDTH, lanes)
                    red, green, blue, alpha = channels(
                        load(source, start + row * piece.stride + strip * WIDTH)
                    )
                    if not piece.patched:
                        red, green, blue = red * item.red, green * item.green, blue * item.blue
                    store(colors, 0, packed(red, green, blue, alpha))
                    for lane in range(WIDTH):
                        if fragments.masks[index, row, strip] >> lane & 1:
                            listed = rows[count]
                            listed.x = corner.left + strip * WIDTH + lane
                            listed.y = corner.top + row
                            listed.piece = index
                            listed.shadow = int64(lights.stencils[mask + row]) >> 8 * lane if shadowed else 0
                            for n in range(6):
                                listed.surface[n] = values[n * WIDTH + lane]
                            for n in range(4):
                                listed.color[n] = colors[lane] >> 8 * n & 255
                            count += 1
    return count
